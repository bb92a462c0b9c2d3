// Package resolve holds all the policy: which copy of each file a request gets, and why.
//
// A request becomes goals (names.go, binaries.go). The solver (solver.go) takes each goal's
// candidates (hunt.go) in the search order (route.go), keeps the first that fits (fit.go), and adds
// what that copy needs as further goals (needs.go). The picks then become a plan (results.go, steps.go).
package resolve

import (
	"slices"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// Session answers requests from one process at one moment. It reads each file at most once.
type Session struct {
	Host    *host.Host
	Layout  *layout.Layout
	Process *model.Process

	search model.Search
	// major is that of cuda=, and defaultMajor that of the variable.
	major, defaultMajor int

	binaries    map[host.ID]parsed
	facts       map[string]layout.Facts
	loaded      map[string]*Copy
	driver      *Driver
	firstLoaded *Copy
	wheelMajors []int
}

// New checks a search's options, and returns a session for it.
func New(h *host.Host, process *model.Process, search model.Search) (*Session, *model.Problem) {
	s := &Session{
		Host: h, Process: process, search: search,
		binaries: map[host.ID]parsed{}, facts: map[string]layout.Facts{}, loaded: map[string]*Copy{},
	}
	preferSystem, problem := s.readOptions()
	s.Layout = layout.New(h, process, search.Roots, preferSystem)
	return s, problem
}

// Resolve makes the plan for a request. The trace is complete whether or not there is a problem.
func (s *Session) Resolve(request model.Request) (*model.Plan, *model.Trace, *model.Problem) {
	trace := &model.Trace{}
	plan, problem := s.resolve(request, trace)
	return plan, trace, problem
}

func (s *Session) resolve(request model.Request, trace *model.Trace) (*model.Plan, *model.Problem) {
	units, problem := s.unitsOf(request)
	if problem != nil {
		return nil, problem
	}
	plan := &model.Plan{}
	terms, problem := s.termsOf(request, units, trace)
	if problem != nil {
		if request.Optional && problem.Absent() {
			return &model.Plan{PassedOver: []*model.Problem{problem}}, nil
		}
		return nil, problem
	}
	solution, problem := terms.solve(units)
	if problem != nil && request.Optional {
		if units, plan.PassedOver, problem = terms.present(units, problem); problem == nil {
			solution, problem = terms.solve(units)
		}
	}
	if problem != nil {
		return nil, problem
	}
	solution.describe(plan, slices.Concat(units...), request.Load)
	if request.Load {
		plan.Warnings = solution.warnings(units)
	}
	return plan, nil
}

// present sorts out the units that are absent even when asked for alone. Any other trouble stands.
func (t *terms) present(units []unit, together *model.Problem) (kept []unit, absent []*model.Problem, _ *model.Problem) {
	for _, u := range units {
		problem := together
		if len(units) > 1 {
			_, problem = t.solve([]unit{u})
		}
		switch {
		case problem == nil:
			kept = append(kept, u)
		case problem.Absent():
			absent = append(absent, problem)
		default:
			return nil, nil, problem
		}
	}
	return kept, absent, nil
}
