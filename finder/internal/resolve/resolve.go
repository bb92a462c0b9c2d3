// Package resolve holds all the policy: which copy of each file a request gets, and why.
// Package inventory supplies the facts.
//
// A request passes through these files in turn:
//
//	resolve.go   the steps below, and what to try when they fail
//	goal.go      names and binaries become goals
//	major.go     ChooseMajor settles the CUDA major, or which to try first
//	solver.go    Solve picks a candidate for each goal, and backs out of dead ends
//	  search.go    a goal's candidates, in the order of route.go and rank.go
//	  fit.go       whether a candidate fits, with family.go and symbols.go
//	  needs.go     the goals that a pick brings with it
//	  failure.go   why a goal can't be met
//	schedule.go  Schedule puts the picks into the order of loading
//	plan.go      the picks become results and warnings
//	refused.go   a copy that the loader refuses gives way to the next
//	lastword.go  where no set passes, a binary is left to the loader
package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// Resolver answers requests from one inventory, under one set of options.
type Resolver struct {
	inv      *inventory.Inventory
	settings Settings
}

// New returns a resolver.
func New(inv *inventory.Inventory, settings Settings) *Resolver { return &Resolver{inv, settings} }

// Settings returns the options that the resolver works under.
func (r *Resolver) Settings() Settings { return r.settings }

// WithMajor returns a resolver that works as if cuda= had been given. Zero means that it wasn't.
func (r *Resolver) WithMajor(major int) *Resolver {
	other := *r
	other.settings.Major = major
	return &other
}

// Find returns the copy of one name that a request would get, whether or not its companions are there.
func (r *Resolver) Find(kind model.Kind, name string) (*model.Found, *model.Problem) {
	plan, _, problem := r.Resolve(model.Request{Kind: kind, Names: []string{name}, Partial: true})
	if problem != nil {
		return nil, problem
	}
	return &plan.Found[0], nil
}

// Resolve makes the plan for a request. The trace is complete whether or not there is a problem.
func (r *Resolver) Resolve(request model.Request) (*model.Plan, *model.Trace, *model.Problem) {
	request.Kind = cmp.Or(request.Kind, model.Library)
	orders, problem := r.ordersOf(request)
	if problem != nil {
		return nil, &model.Trace{}, problem
	}
	plan, trace, problem := r.resolveOrders(request, orders)
	if problem != nil {
		var otherTrace *model.Trace
		plan, otherTrace, problem = r.leaveToLoader(request, orders, problem)
		trace = cmp.Or(otherTrace, trace)
	}
	if problem == nil && request.Load {
		plan.ReadAhead = filesBroughtIn(plan, orders)
	}
	return plan, trace, problem
}

// resolveOrders holds some orders to all our checks.
func (r *Resolver) resolveOrders(request model.Request, orders []order) (*model.Plan, *model.Trace, *model.Problem) {
	var complaints []model.Warning
	for _, o := range orders {
		switch {
		case o.complaint != nil && o.binary == nil:
			return nil, &model.Trace{}, o.complaint
		case o.complaint != nil:
			complaints = append(complaints, model.Say("some libraries may not have been preloaded, since by our reading %s", model.CauseOf{Reason: o.complaint.Reason}))
		}
	}
	plan, trace, problem := r.solveOrders(request, orders)
	if plan, problem = r.unlessRefused(request, plan, problem); problem == nil {
		plan.Warnings = append(plan.Warnings, complaints...)
	}
	return plan, trace, problem
}

func (r *Resolver) solveOrders(request model.Request, orders []order) (*model.Plan, *model.Trace, *model.Problem) {
	c, problem := r.constraintsOf(request, orders)
	if problem != nil {
		if request.Optional && problem.Absent() {
			return &model.Plan{PassedOver: []*model.Problem{problem}}, &model.Trace{}, nil
		}
		return nil, &model.Trace{}, problem
	}
	first := newSearches(r.inv, c)
	plan, problem := first.plan(orders)
	if c.major.By != model.ByCaller || !isAbsent(plan, problem) {
		return plan, first.trace, problem
	}
	// The caller's major is only a preference: where it isn't installed, another will do.
	second := newSearches(r.inv, r.withoutCallersMajor(c))
	if other, otherProblem := second.plan(orders); otherProblem == nil && len(other.Found) > 0 {
		return other, second.trace, nil
	}
	return plan, first.trace, problem
}

// isAbsent reports whether an attempt failed, or came up empty, because something is not installed.
func isAbsent(plan *model.Plan, problem *model.Problem) bool {
	if problem != nil {
		return problem.Absent()
	}
	return len(plan.Found) == 0 && len(plan.PassedOver) > 0
}

// plan solves some orders together. An optional request passes over those that are absent.
func (s *searches) plan(orders []order) (*model.Plan, *model.Problem) {
	solution, problem := s.Solve(orders)
	var passedOver []*model.Problem
	if problem != nil && s.request.Optional {
		orders, passedOver, problem = s.withoutAbsent(orders, problem)
		if problem == nil {
			solution, problem = s.Solve(orders)
		}
	}
	if problem != nil {
		return nil, s.withAllMissing(orders, problem)
	}
	plan := solution.plan()
	plan.PassedOver = passedOver
	return plan, nil
}

// withoutAbsent sorts out the orders that are absent even when asked for alone. Any other trouble stands.
func (s *searches) withoutAbsent(orders []order, together *model.Problem) (kept []order, absent []*model.Problem, _ *model.Problem) {
	for _, o := range orders {
		problem := together
		if len(orders) > 1 {
			_, problem = s.Solve([]order{o})
		}
		switch {
		case problem == nil:
			kept = append(kept, o)
		case problem.Absent():
			problem.Binary = o.path
			absent = append(absent, s.withAllMissing([]order{o}, problem))
		default:
			return nil, nil, problem
		}
	}
	return kept, absent, nil
}

// withAllMissing adds to a problem those that would follow it, so that one error names all that is missing.
func (s *searches) withAllMissing(orders []order, first *model.Problem) *model.Problem {
	const mostNamed = 64
	var excused []model.Target
	for last := first; len(orders) > 0 && len(excused) < mostNamed; {
		missing, isMissing := last.Reason.(model.Missing)
		if !isMissing || slices.Contains(excused, missing.Target) {
			break
		}
		excused = append(excused, missing.Target)
		_, last = s.solveWithout(orders, excused)
		if last == nil || last.Failure == model.Invalid {
			break
		}
		first.More = append(first.More, last)
	}
	return first
}
