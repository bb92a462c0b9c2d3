package resolve

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// needsOf returns the goals that a pick brings with it.
func (s *solver) needsOf(p *pick) []*goal {
	if p.goal.entry != nil {
		return s.headerNeeds(p)
	}
	return append(s.linkedNeeds(p), s.partNeeds(p)...)
}

func (s *solver) linkedNeeds(p *pick) (goals []*goal) {
	// What a loaded library links is bound already, and what a system library links is the loader's.
	if p.Loaded || p.unaided && !s.isNeighbour(p.Copy, p.goal.needer) {
		return nil
	}
	for _, name := range p.File.Needed {
		if !s.isLoadersAlone(name) {
			goals = append(goals, &goal{target: s.fileTarget(name), role: linked, needer: p})
		}
	}
	return goals
}

// isLoadersAlone reports whether a needed name leaves us no choice to make.
func (s *Session) isLoadersAlone(name string) bool {
	return name == "" || catalog.IsRuntime(name, s.Host.Windows) || strings.ContainsAny(name, `/\`)
}

// partNeeds returns a library's parts. Which there are differs by release, so the folder tells.
func (s *solver) partNeeds(p *pick) (goals []*goal) {
	if p.id.Library == nil || p.id.Part {
		return nil
	}
	for _, stems := range p.id.Library.Parts {
		for _, c := range s.partsBeside(p.Copy, stems) {
			goals = append(goals, &goal{target: s.fileTarget(c.Name), role: part, needer: p, copy: c})
		}
	}
	return goals
}

func (s *Session) partsBeside(owner *Copy, stems catalog.Stems) (parts []*Copy) {
	for _, path := range s.siblings(owner, stems) {
		c := s.Inspect(path)
		// A link with no number may lead to another release's part, or nowhere.
		if c.id.Number != owner.id.Number && c.id.Number != 0 || !s.Host.IsFile(path) {
			continue
		}
		c.Source, c.given = owner.Source, owner.given
		switch at := slices.IndexFunc(parts, func(other *Copy) bool { return other.Name == c.Name || s.Host.Same(other.Path, path) }); {
		case at < 0:
			parts = append(parts, c)
		case s.Host.Base(path) == c.Name:
			parts[at] = c
		}
	}
	return parts
}

func (s *solver) headerNeeds(p *pick) (goals []*goal) {
	for _, name := range p.goal.entry.Needs {
		if t, ok := s.lookUp(model.Headers, name); ok {
			goals = append(goals, &goal{target: t, role: linked, needer: p})
		}
	}
	return goals
}

// canSpare reports whether a plan can do without a goal that nothing answers.
func (s *solver) canSpare(g *goal, trouble *model.Problem) bool {
	switch {
	case g.role != linked:
		return false
	case g.entry != nil:
		return s.partial || !s.includes(g.needer, g.entry)
	}
	return g.id.Library == nil && trouble == nil && s.runPathOf(g.needer).Unsure
}

// includes reports whether a header set refers to another. That differs by release, so its files tell.
func (s *Session) includes(set *pick, other *catalog.File) bool {
	const reach = 1 << 20
	for _, header := range append([]string{set.Name}, set.goal.entry.Entries...) {
		for line := range strings.Lines(s.Host.Text(s.Host.Join(set.Folder, header), reach)) {
			directive, ok := strings.CutPrefix(strings.TrimLeft(line, "# \t"), "include")
			included := strings.TrimLeft(directive, " \t\"<")
			if ok && slices.ContainsFunc(other.Provides, func(prefix string) bool { return strings.HasPrefix(included, prefix) }) {
				return true
			}
		}
	}
	return false
}
