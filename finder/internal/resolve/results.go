package resolve

import (
	"slices"

	"cudapathfinder/finder/internal/model"
)

// describe fills in the plan for the goals that were asked for.
func (s *solver) describe(plan *model.Plan, goals []*goal, load bool) {
	sc := &schedule{solver: s, index: map[*pick]int{}, results: map[*pick]bool{}}
	if load {
		plan.Steps = sc.run(goals)
	}
	listed := map[*pick]bool{}
	for _, g := range goals {
		if g.role == asked || !listed[g.answer] { // Several binaries may link one library.
			plan.Found = append(plan.Found, s.found(g, sc.index[g.answer]))
		}
		listed[g.answer] = true
	}
	if len(goals) > 0 && goals[0].kind == model.Headers {
		plan.Found[0].IncludeDirs = s.includeDirs(goals)
	}
	for _, p := range s.picks {
		p.verdict.Chosen = true
	}
}

func (s *solver) found(g *goal, step int) model.Found {
	found := s.Found(g.kind, g.label, g.answer.Copy)
	if g.needer != nil && !g.id.Part {
		found.Name = g.id.Library.Name
	}
	found.Step = step
	return found
}

// Found describes a copy as a result.
func (s *Session) Found(kind model.Kind, name string, c *Copy) model.Found {
	found := model.Found{Name: name, Path: c.Path, Source: s.sourceOf(kind, c), Version: s.Version(c), CUDA: c.CUDA, Loaded: c.Loaded}
	if kind == model.Headers {
		found.Path = c.Folder
	}
	return found
}

func (s *solver) includeDirs(goals []*goal) (dirs []string) {
	add := func(p *pick) {
		if !slices.Contains(dirs, p.Folder) {
			dirs = append(dirs, p.Folder)
		}
	}
	for _, g := range goals {
		add(g.answer)
	}
	for _, p := range s.picks {
		add(p)
	}
	return dirs
}
