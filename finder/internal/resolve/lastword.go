package resolve

import (
	"errors"
	"io/fs"
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// Our checks choose among copies, and explain a failure. They must not cause one: they are stricter than the
// loader, and a reader can be wrong. So where no set passes, a binary is left to the loader. Only the user's
// own demand, and a file that would crash the loader, are refused first.

// WithLastWord returns a resolver that leaves binaries to another last word.
func (r *Resolver) WithLastWord(lastWord model.LastWord) *Resolver {
	other := *r
	other.settings.LastWord = lastWord
	return &other
}

// objection is why an order can't join the plan.
type objection struct {
	order
	problem *model.Problem
}

// leaveToLoader plans a request that has failed once more, without the orders that we object to. It returns
// the request's own problem where that must stand.
func (r *Resolver) leaveToLoader(request model.Request, orders []order, problem *model.Problem) (*model.Plan, *model.Trace, *model.Problem) {
	if len(request.Binaries) == 0 || r.isDemand(problem) {
		return nil, nil, problem
	}
	plan, trace := &model.Plan{}, &model.Trace{}
	var kept []order
	var objections []objection
	for _, o := range orders {
		more, moreTrace, why := (*model.Plan)(nil), trace, problem
		if len(orders) > 1 {
			more, moreTrace, why = r.resolveOrders(request, append(slices.Clone(kept), o))
		}
		switch {
		case why == nil:
			kept, plan, trace = append(kept, o), more, moreTrace
		case r.isDemand(why) || o.hasRange():
			return nil, nil, why
		case r.settings.LastWord == model.Reading && !r.loadsWith(o, nil):
			return nil, nil, problem
		default:
			objections = append(objections, objection{o, why})
		}
	}
	if at := slices.IndexFunc(objections, func(each objection) bool { return r.isSpoiltBy(plan, each.order) }); at >= 0 {
		if r.settings.LastWord == model.Reading {
			return nil, nil, problem
		}
		plan = &model.Plan{}
		for _, o := range kept {
			objections = append(objections, objection{o, objections[at].problem})
		}
	}
	for _, each := range objections {
		if refusal := r.addObjection(request, plan, each, problem); refusal != nil {
			return nil, nil, refusal
		}
	}
	return plan, trace, nil
}

// addObjection tells a plan of an order that it leaves out, or returns the problem that forbids leaving it out.
func (r *Resolver) addObjection(request model.Request, plan *model.Plan, o objection, whole *model.Problem) *model.Problem {
	o.problem.Binary = o.path
	if r.loadsWith(o.order, nil) {
		plan.Warnings = append(plan.Warnings, model.LeftToLoader{Path: o.path, Problem: o.problem})
		plan.LeftToLoader = append(plan.LeftToLoader, r.loadersCopies(o.binary)...)
		return nil
	}
	if o.path != "" {
		if r.settings.LastWord == model.Reading || r.wasRefused(o.path) != nil {
			return whole
		}
		if hazard := r.hazardOf(o.order, o.problem); hazard != nil && !r.mayNotBeImported(request) {
			return hazard
		}
	}
	if o.path != "" && r.settings.LastWord == model.TrialLoad {
		// The trial comes first, so that a failure leaves none of our libraries loaded.
		prependSteps(plan, r.trialSteps(o.order))
		plan.Warnings = append(plan.Warnings, model.LeftToLoader{Path: o.path, Problem: o.problem})
		return nil
	}
	plan.PassedOver = append(plan.PassedOver, o.problem)
	plan.Warnings = append(plan.Warnings, model.NotPreloaded{Problem: o.problem})
	return nil
}

// mayNotBeImported reports whether a request is only in case its binaries are imported later. Then even a hazard
// is no reason to fail: the program may never come near it.
func (r *Resolver) mayNotBeImported(request model.Request) bool {
	return request.Optional && r.settings.LastWord == model.CallersImport
}

// isDemand reports whether a problem comes of the user's own words: a mistake in the call, an override, or
// a major. A binary that isn't there is such a mistake, and one that can't be read is not.
func (r *Resolver) isDemand(problem *model.Problem) bool {
	return slices.ContainsFunc(problem.All(), func(p *model.Problem) bool {
		switch reason := p.Reason.(type) {
		case model.MajorConflict:
			return !isByFile(reason.First) || !isByFile(reason.Second)
		case model.Unreadable:
			return p.Variable != "" || p.NeverOptional && errors.Is(reason.Err, fs.ErrNotExist)
		}
		return p.NeverOptional || p.IsMistake() || p.Failure == model.OtherMajor && r.settings.CUDA != ""
	})
}

func isByFile(major model.Major) bool { return major.By == model.ByBinary }

// loadsWith reports whether the files show that an order's binary loads, after some steps and no others.
// They don't once the loader has refused what they took for sound.
func (r *Resolver) loadsWith(o order, steps []model.Step) bool {
	return o.binary != nil && len(r.settings.Refused) == 0 && r.inv.WouldLoad(o.path, r.after(steps)).OK()
}

// isSpoiltBy reports whether a plan would give a binary that loads unaided a library that doesn't suit it.
func (r *Resolver) isSpoiltBy(plan *model.Plan, o order) bool {
	return len(plan.Steps) > 0 && r.loadsWith(o, nil) && !r.loadsWith(o, plan.Steps)
}

// after describes the process once some steps have been taken.
func (r *Resolver) after(steps []model.Step) inventory.Before {
	before := inventory.Before{Preloaded: ldso.Preloaded{}}
	for _, step := range steps {
		if name := r.inv.Host.Fold(step.Name); step.Path != "" && before.Preloaded[name] == "" {
			before.Preloaded[name] = step.Path
		}
		if step.Global {
			before.Global = append(before.Global, step.Path)
		}
	}
	return before
}

// hazardOf returns a problem if the loader can't be let near a binary: it would die of a file that is cut
// short, or wait for ever on one such as a FIFO.
func (r *Resolver) hazardOf(o order, objection *model.Problem) *model.Problem {
	if r.hazardIn(o.path) != nil {
		return objection
	}
	for _, object := range r.inv.WouldLoad(o.path, r.after(r.frameworkSteps(o.binary))).Closure.Objects {
		if hazard := r.hazardIn(object.Path); hazard != nil && !object.Loaded {
			return hazard
		}
	}
	return nil
}

func (r *Resolver) hazardIn(path string) *model.Problem {
	_, err := r.inv.Loader.Read(path)
	if errors.Is(err, binfile.ErrCutShort) || err != nil && r.inv.Host.Exists(path) && !r.inv.Host.IsFile(path) {
		return r.inv.Files.Inspect(path).Flaw
	}
	return nil
}

// hazardAmongMembers looks at the libraries outside the catalog that a binary brings, which no plan replaces.
func (r *Resolver) hazardAmongMembers(b *inventory.Binary) *model.Problem {
	for _, object := range b.Closure.Objects[1:] {
		isMembers := slices.ContainsFunc(b.Members, func(m *inventory.Member) bool { return m.Path == object.NeededBy.Path })
		if object.File == nil && !object.Loaded && isMembers && r.inv.FileTarget(r.inv.Host.Base(object.Path)).IsForeign() {
			if hazard := r.hazardIn(object.Path); hazard != nil {
				return hazard
			}
		}
	}
	return nil
}

// trialSteps open a binary, after the libraries of a framework that it links.
func (r *Resolver) trialSteps(o order) []model.Step {
	// Extensions of different packages share file names, so the step claims a name that no library has.
	return append(r.frameworkSteps(o.binary), model.Step{Name: "(binary)", Path: o.path})
}

// frameworkSteps open what a binary links of the wheels that its package requires, dependencies first.
// Importing those packages would do the same.
func (r *Resolver) frameworkSteps(b *inventory.Binary) (steps []model.Step) {
	seen := map[*ldso.Object]bool{}
	var visit func(name string, object *ldso.Object)
	visit = func(name string, object *ldso.Object) {
		if object == nil || object.File == nil || object.Loaded || seen[object] {
			return
		}
		seen[object] = true
		for _, needed := range object.File.Needed {
			visit(needed, b.Closure.Named(needed))
		}
		if object.Aided {
			steps = append(steps, model.Step{Name: name, Path: object.Path, Optional: true})
		}
	}
	if b != nil {
		visit("", b.Closure.Objects[0])
	}
	return steps
}

// prependSteps puts steps ahead of a plan's own, and keeps each result pointing at its step.
func prependSteps(plan *model.Plan, steps []model.Step) {
	for i := range plan.Found {
		plan.Found[i].Step += len(steps)
	}
	plan.Steps = append(steps, plan.Steps...)
}

func (r *Resolver) loadersCopies(b *inventory.Binary) (found []model.Found) {
	for _, link := range b.Links {
		if object := b.Closure.Named(link.Target.Name); link.Kind == inventory.Declared && object != nil {
			found = append(found, r.inv.Files.Found(model.Library, link.Target.Component, r.inv.Files.Inspect(object.Path)))
		}
	}
	return found
}
