package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

// The loader may refuse a file that passed our checks. The call is then planned again, without that file.

// refusalOf returns the loader's refusal of a file in this call, or nil.
func refusalOf(h *host.Host, refused []model.LoaderRefused, path string) *model.Problem {
	for _, refusal := range refused {
		if refusal.Path == path || h.IsAbs(path) && h.IsAbs(refusal.Path) && h.Same(refusal.Path, path) {
			return model.Fail(model.Unloadable, refusal)
		}
	}
	return nil
}

func (r *Resolver) wasRefused(path string) *model.Problem {
	return refusalOf(r.inv.Host, r.settings.Refused, path)
}

// unlessRefused returns the outcome of planning again. Where no other copy will do, the loader's first
// refusal is the cause, and not whatever is wrong with the rest.
func (r *Resolver) unlessRefused(request model.Request, plan *model.Plan, problem *model.Problem) (*model.Plan, *model.Problem) {
	first := slices.IndexFunc(r.settings.Refused, func(each model.LoaderRefused) bool { return !slices.Contains(request.Binaries, each.Path) })
	repeatsRefusal := func(step model.Step) bool {
		return !step.Optional && r.wasRefused(cmp.Or(step.Path, step.Name)) != nil
	}
	if first < 0 || problem == nil && !slices.ContainsFunc(plan.Steps, repeatsRefusal) {
		return plan, problem
	}
	refusal := model.Fail(model.Unloadable, r.settings.Refused[first])
	if problem != nil {
		refusal.Asked, refusal.NeverOptional = problem.Asked, problem.NeverOptional
	}
	return nil, refusal
}
