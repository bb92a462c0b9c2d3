package resolve

import (
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

// unitOfBinary returns what a binary, with the libraries that came with it, wants of CUDA.
func (s *Session) unitOfBinary(path string) (unit, *model.Problem) {
	if !s.Host.IsAbs(path) {
		return nil, model.Problemf(model.Invalid, "%.200q is not an absolute path", path)
	}
	root := s.Inspect(s.Host.Clean(path))
	if _, err := s.Host.Stat(root.Path); err != nil {
		return nil, &model.Problem{Failure: model.NotFound, Cause: root.Path + " can't be read: " + host.Reason(err), Firm: true}
	}
	if root.File == nil || root.File.Arch != s.Process.Arch || root.File.Windows != s.Host.Windows {
		return nil, &model.Problem{Failure: model.Unloadable, Cause: root.Flaw.Cause}
	}
	own, others, problem := s.closureOf(root)
	goals := s.linkedByAny(own)
	for _, p := range own {
		goals = append(goals, s.undeclared(p, slices.Concat(own, others), goals)...)
		if err := p.File.Err(); err != nil {
			return nil, s.damaged(p.Copy, err)
		}
	}
	return goals, problem
}

// closureOf returns a binary and the libraries outside the catalog that it needs, parted into those
// that came with it and the system's. One that is missing is for its own import to report.
func (s *Session) closureOf(root *Copy) (own, others []*pick, _ *model.Problem) {
	own = []*pick{{Copy: root}}
	seen := map[string]bool{}
	for i := 0; i < len(own); i++ {
		if own[i].depth > model.MaxDepth || i > model.MaxNames {
			return nil, nil, model.Problemf(model.Invalid, "the dependencies of %s are past the limit of %d libraries, %d deep", root.Path, model.MaxNames, model.MaxDepth)
		}
		for _, name := range own[i].File.Needed {
			if seen[name] || s.isLoadersAlone(name) || catalog.Identify(name, s.Host.Windows).Library != nil {
				continue
			}
			seen[name] = true
			switch p := s.foreignPick(name, own[i]); {
			case p == nil:
			case !p.Loaded && (s.isNeighbour(p.Copy, own[i]) || s.Layout.IsWheelFile(p.Path, nil)):
				own = append(own, p)
			default:
				others = append(others, p)
			}
		}
	}
	return own, others, nil
}

func (s *Session) foreignPick(name string, needer *pick) *pick {
	h := s.newTerms(&model.Trace{}).newHunt(s.fileTarget(name), needer.Path)
	if !h.useLoaded() {
		h.useForeign(needer)
	}
	for _, c := range h.first {
		if c.File != nil && c.Flaw == nil {
			return &pick{Copy: c, goal: &goal{needer: needer}, depth: needer.depth + 1}
		}
	}
	return nil
}

func (s *Session) linkedByAny(own []*pick) (goals []*goal) {
	for _, p := range own {
		for _, name := range p.File.Needed {
			if t := s.fileTarget(name); t.id.Library != nil {
				goals = append(goals, &goal{target: t, role: linked, needer: p})
			}
		}
	}
	return goals
}

// undeclared returns the components that a binary calls without linking them. Only the global
// namespace can supply those.
func (s *Session) undeclared(p *pick, closure []*pick, declared []*goal) (goals []*goal) {
	for _, symbol := range p.File.ImportsFrom("") {
		library := catalog.OwnerOf(symbol.Name)
		if library == nil || symbol.Weak || suppliedBy(closure, symbol) ||
			slices.ContainsFunc(declared, func(g *goal) bool { return g.id.Library == library && !g.id.Part && !g.global }) {
			continue
		}
		at := slices.IndexFunc(goals, func(g *goal) bool { return g.id.Library == library })
		if at < 0 {
			at, goals = len(goals), append(goals, &goal{target: componentTarget(library), role: linked, needer: p, global: true})
		}
		goals[at].symbols = append(goals[at].symbols, symbol)
	}
	return goals
}

func suppliedBy(picks []*pick, symbol binfile.Import) bool {
	return slices.ContainsFunc(picks, func(p *pick) bool { return p.File.Supplies(symbol) })
}
