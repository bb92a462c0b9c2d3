package resolve

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// A family is the files that are released together and share private interfaces, such as cuBLAS and
// cuBLASLt. They come from one folder, because their symbols don't reveal every mismatch.

// related reports whether two names are of one family. A number of zero stands for any.
func related(a, b catalog.Identity) bool {
	return a.Library != nil && b.Library != nil && a.Library.FamilyName() == b.Library.FamilyName() &&
		(a.Library.Family != "" || len(a.Library.Parts) > 0) &&
		(a.Number == b.Number || a.Number == 0 || b.Number == 0)
}

// halves reports whether two copies are different members of one family and one SONAME number.
func halves(a, b *Copy) bool {
	return a.Name != b.Name && a.id.Number == b.id.Number && related(a.id, b.id)
}

func (s *Session) sameFolder(a, b *Copy) bool {
	return s.Host.Same(a.Folder, b.Folder) || slices.ContainsFunc(s.foldersOf(a), func(dir string) bool {
		return slices.ContainsFunc(s.foldersOf(b), func(other string) bool { return s.Host.Same(dir, other) })
	})
}

// familyPick returns a pick, not yet loaded, that settles a target's folder.
func (s *solver) familyPick(t target) *pick {
	for _, p := range s.picks {
		if !p.Loaded && related(p.id, t.id) && (t.id.Number == 0 || p.id.Number != 0) {
			return p
		}
	}
	return nil
}

// loadedFamily returns the loaded members of a name's family.
func (s *Session) loadedFamily(id catalog.Identity) (members []*Copy) {
	if !related(id, id) {
		return nil
	}
	for _, loaded := range s.Process.Loaded {
		if related(id, catalog.Identify(loaded.Name, s.Host.Windows)) {
			members = append(members, s.loadedNamed(loaded.Name))
		}
	}
	return members
}

// besideLoadedFamily returns the folders of a target's loaded relatives, which may be on no search path.
func (s *Session) besideLoadedFamily(t target) (installs []*layout.Install) {
	for _, member := range s.loadedFamily(t.id) {
		if !s.matches(t, member.Name) {
			installs = append(installs, s.folderInstalls(member)...)
		}
	}
	return installs
}

func (s *Session) completesLoadedFamily(c *Copy) bool {
	return slices.ContainsFunc(s.loadedFamily(c.id), func(member *Copy) bool { return halves(c, member) && s.sameFolder(c, member) })
}

// strayFromFamily refuses a copy that lies apart from its other halves, if it could lie with them.
func (s *solver) strayFromFamily(c *Copy) (*model.Problem, *pick) {
	if c.given {
		return nil, nil
	}
	stray := func(other *Copy) *model.Problem {
		return model.Problemf(model.Conflict, "%s must come from the same folder as %s", c.Path, other.Path)
	}
	for _, p := range s.picks {
		if !p.Loaded && halves(c, p.Copy) {
			if s.sameFolder(c, p.Copy) {
				return nil, nil
			}
			return stray(p.Copy), p
		}
	}
	for _, member := range s.loadedFamily(c.id) {
		for _, dir := range s.foldersOf(member) {
			if halves(c, member) && s.Inspect(s.Host.Join(dir, c.Name)).Flaw == nil {
				return stray(member), nil
			}
		}
	}
	return nil, nil
}

// siblings returns the files of a stem that lie beside a copy and share its number, or have none.
// Shorter names come first, so a SONAME precedes the full name that it links to.
func (s *Session) siblings(c *Copy, stems catalog.Stems) (paths []string) {
	for _, dir := range s.foldersOf(c) {
		names, _ := s.Host.List(dir)
		for _, name := range names {
			if split, ok := catalog.Split(name, s.Host.Windows); ok && split.Is(stems) {
				if number := catalog.Identify(name, s.Host.Windows).Number; number == c.id.Number || number == 0 {
					paths = append(paths, s.Host.Join(dir, name))
				}
			}
		}
		if len(paths) > 0 {
			break
		}
	}
	slices.SortFunc(paths, host.CompareNumbered)
	return paths
}
