package resolve

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// schedule puts a solution's picks into the order of loading.
type schedule struct {
	*solver
	steps []model.Step
	// index is each pick's step, or -1 for one that has been seen and needs none.
	index map[*pick]int
	// results are the picks whose handles the caller gets.
	results map[*pick]bool
	// optional is set while scheduling what may fail without harm.
	optional bool
}

func (sc *schedule) run(goals []*goal) []model.Step {
	for _, g := range goals {
		sc.results[g.answer] = true
	}
	for _, g := range goals {
		sc.add(g.answer)
	}
	for _, g := range goals {
		// A binary's undeclared symbols need no global library if what it does link brings that in.
		if g.global && (g.needer == nil || !linksAny(goals, g.answer)) {
			sc.steps[sc.index[g.answer]].Global = true
		}
	}
	for i := 0; i < len(sc.picks); i++ {
		sc.addParts(sc.picks[i])
	}
	sc.optional = true
	for i := 0; i < len(sc.picks); i++ { // The picks grow, as late libraries have late libraries.
		sc.addLate(sc.picks[i])
	}
	return sc.steps
}

// linksAny reports whether a pick is among those that some goals link, directly or not.
func linksAny(goals []*goal, wanted *pick) bool {
	seen := map[*pick]bool{}
	for todo := slices.Clone(goals); len(todo) > 0; todo = todo[1:] {
		if g := todo[0]; g.role == linked && g.fileName != "" && g.answer != nil && !seen[g.answer] {
			seen[g.answer] = true
			todo = append(todo, g.answer.needs...)
		}
	}
	return seen[wanted]
}

// add schedules a pick after what it links.
func (sc *schedule) add(p *pick) {
	if _, seen := sc.index[p]; seen {
		return
	}
	sc.index[p] = -1
	sc.addLinked(p)
	if sc.results[p] || !p.Loaded && !p.unaided {
		sc.index[p] = len(sc.steps)
		sc.steps = append(sc.steps, model.Step{Name: sc.Host.Base(p.Name), Path: p.Path, Loaded: p.Loaded, Optional: sc.optional})
	}
}

func (sc *schedule) addLinked(p *pick) {
	for _, g := range p.needs {
		if g.role == linked && g.answer != nil {
			sc.add(g.answer)
		}
	}
	if runPath := sc.runPathOf(p); runPath.Unsafe && !p.Loaded {
		sc.shutOutWorkingDirectory(p)
	}
}

// shutOutWorkingDirectory opens what is left for the loader to find for a pick, ahead of it, since
// the pick's own run path would have the loader try the working directory.
func (sc *schedule) shutOutWorkingDirectory(p *pick) {
	for _, name := range p.File.Needed {
		scheduled := slices.ContainsFunc(sc.steps, func(step model.Step) bool { return step.Name == name })
		if scheduled || sc.loadedNamed(name) != nil || catalog.Identify(name, false).Library != nil {
			continue
		}
		step := model.Step{Name: name, Optional: sc.optional}
		if c := sc.LoaderCopy(name, sc.runPathOf(p)); c != nil && sc.isNeighbour(c, p) {
			step.Path = c.Path
		}
		sc.steps = append(sc.steps, step)
	}
}
