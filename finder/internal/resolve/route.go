package resolve

import (
	"iter"
	"slices"

	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

type huntKey struct {
	kind                  model.Kind
	role                  role
	label, needer, anchor string
}

// huntFor returns a goal's hunt. The anchor, if any, is a pick of the goal's family.
func (s *solver) huntFor(g *goal, anchor *pick) *hunt {
	key := huntKey{kind: g.kind, role: g.role, label: g.label}
	if g.needer != nil {
		key.needer = g.needer.Path
	}
	if anchor != nil {
		key.anchor = anchor.Path
	}
	if s.hunts[key] == nil {
		s.hunts[key] = s.newHunt(g.target, key.needer)
		s.route(s.hunts[key], g, anchor)
	}
	return s.hunts[key]
}

// route decides where a hunt goes.
func (s *solver) route(h *hunt, g *goal, anchor *pick) {
	if g.kind == model.Library && (h.useOverride() || h.useLoaded()) {
		return
	}
	switch {
	case g.role == part:
		h.offer("beside "+g.needer.Name, g.copy)
		h.only = true
	case anchor != nil:
		h.places = slices.Values(s.folderInstalls(anchor.Copy))
	case g.role == late:
		h.places = slices.Values(s.sameInstall(g.needer))
	case g.role == linked && g.kind == model.Library && g.id.Library == nil && !s.isAsked(g.target):
		h.useForeign(g.needer)
	default:
		h.places = s.searchOrder(g)
	}
}

func (s *solver) searchOrder(g *goal) iter.Seq[*layout.Install] {
	family := append(s.besideLoadedFamily(g.target), s.besideOverriddenFamily(g.target)...)
	before, after := slices.Concat(family, s.beside), []*layout.Install(nil)
	if g.needer != nil && !g.isDriver() {
		// What was asked for by name keeps to the search order, whoever else needs it.
		if near := append(s.sameInstall(g.needer), s.runPathInstalls(g.needer)...); s.isAsked(g.target) {
			after = near
		} else {
			before = slices.Concat(family, near, s.beside)
		}
	}
	return func(yield func(*layout.Install) bool) {
		for _, places := range []iter.Seq[*layout.Install]{slices.Values(before), s.Layout.Installs(s.want(g.target)), slices.Values(after)} {
			for install := range places {
				if !yield(install) {
					return
				}
			}
		}
	}
}

func (s *Session) folderInstalls(c *Copy) (installs []*layout.Install) {
	for _, dir := range s.foldersOf(c) {
		installs = append(installs, layout.Folder(c.Source, "beside "+s.Host.Base(c.Path), dir))
	}
	return installs
}

// sameInstall returns a pick's folder, and then the rest of its install.
func (s *Session) sameInstall(p *pick) []*layout.Install {
	installs := s.folderInstalls(p.Copy)
	if p.install != nil && p.Source != model.System {
		installs = append(installs, p.install)
	}
	return append(installs, s.Layout.Around(p.Path, p.Source, "the install of "+s.Host.Base(p.Path))...)
}

func (s *Session) runPathInstalls(p *pick) (installs []*layout.Install) {
	for _, dir := range s.runPathOf(p).Folders {
		installs = append(installs, layout.Folder("", "the run path of "+s.Host.Base(p.Path), s.withoutDots(dir)))
	}
	return installs
}
