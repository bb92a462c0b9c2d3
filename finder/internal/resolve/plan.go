package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/model"
)

// plan turns a solution into results, steps and warnings.
func (sv *solver) plan() *model.Plan {
	plan := &model.Plan{Major: sv.major()}
	sv.searches.trace.Major = plan.Major
	lateTrouble := sv.meetDelayed()
	results := slices.DeleteFunc(goalsOf(sv.orders, asked, linked, delayed), func(g *goal) bool { return sv.answers[g] == nil })
	plan.Warnings = append(sv.warnings(), lateTrouble...)
	var steps map[*pick]int
	if sv.searches.request.Load {
		plan.Steps, steps = Schedule(sv, results)
	}
	listed := map[*pick]bool{}
	for _, g := range results {
		p := sv.answers[g]
		if g.role == asked || !listed[p] { // Several binaries may link one library.
			found := sv.found(g, p)
			found.Step = steps[p]
			plan.Found = append(plan.Found, found)
		}
		listed[p] = true
	}
	if len(results) > 0 && results[0].Kind == model.Headers {
		plan.Found[0].IncludeDirs = sv.includeDirs(results)
	}
	for _, p := range sv.picks {
		p.verdict.Chosen = true
	}
	return plan
}

// meetDelayed adds the delay imports of the binaries. A DLL loads without them, so one that can't be had
// is only a warning, and not even that for the driver, or where a build for another major was found.
func (sv *solver) meetDelayed() (warnings []model.Warning) {
	unmet := map[*goal]*model.Problem{}
	goals := goalsOf(sv.orders, delayed)
	for _, g := range goals {
		_, unmet[g] = sv.extend(g, cmp.Or(g.ID.CUDA(), sv.major().Number))
	}
	for _, g := range goals {
		if unmet[g] != nil && !g.Driver && sv.picked(sv.inv.LibraryTarget(g.ID.Library)) == nil {
			warnings = append(warnings, model.DelayedMissing{Problem: unmet[g]})
		}
	}
	return warnings
}

func (sv *solver) found(g *goal, p *pick) model.Found {
	name := g.Name
	if g.role != asked && !g.ID.Part {
		name = g.Component
	}
	return sv.inv.Files.Found(g.Kind, name, p.Candidate)
}

// includeDirs returns the folders of the header sets that were asked for, and then of those that they include.
func (sv *solver) includeDirs(results []*goal) (dirs []string) {
	var picks []*pick
	for _, g := range results {
		picks = append(picks, sv.answers[g])
	}
	for _, p := range append(picks, sv.picks...) {
		if !slices.Contains(dirs, p.Folder) {
			dirs = append(dirs, p.Folder)
		}
	}
	return dirs
}

// filesBroughtIn returns what a plan's steps will newly load, and then its binaries with their own libraries.
// A binary that was passed over may never be loaded.
func filesBroughtIn(plan *model.Plan, orders []order) (paths []string) {
	add := func(path string, isLoaded bool) {
		if path != "" && !isLoaded && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	for _, step := range plan.Steps {
		add(step.Path, step.Loaded)
	}
	for _, found := range plan.LeftToLoader {
		add(found.Path, found.Loaded)
	}
	for _, o := range orders {
		if o.binary == nil || slices.ContainsFunc(plan.PassedOver, func(p *model.Problem) bool { return p.Binary == o.path }) {
			continue
		}
		for _, member := range slices.Backward(o.binary.Members) { // The loader relocates dependencies first.
			add(member.Path, member.Loaded)
		}
	}
	return paths
}
