package resolve

import (
	"slices"

	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// useForeign offers a dependency outside the catalog. That is the loader's to find, unless the
// needer's own wheel has it, or the loader would find none.
func (h *hunt) useForeign(needer *pick) {
	h.only = true
	name := h.target.fileName
	loaders := h.LoaderCopy(name, h.runPathOf(needer))
	for _, dir := range h.foldersOf(needer.Copy) {
		path := h.Host.Join(dir, name)
		if !h.Host.Exists(path) || loaders != nil && (h.Host.Same(path, loaders.Path) || !h.Layout.IsWheelFile(path, nil)) {
			continue
		}
		neighbour := h.Inspect(path)
		neighbour.Source = needer.Source
		h.offer("beside "+needer.Name, neighbour)
	}
	if loaders == nil {
		h.offer("the loader's own search")
		return
	}
	loaders.unaided = true
	h.offer("the loader's own search", loaders)
}

// LoaderCopy returns the file that the loader would open for a bare name, or nil.
func (s *Session) LoaderCopy(name string, runPath layout.RunPath) *Copy {
	for path := range s.Layout.LoaderTries(name, runPath) {
		// The loader passes over another CPU's file, but stops at a damaged one.
		if c := s.Inspect(path); c.File == nil || c.File.Arch == s.Process.Arch {
			return c
		}
	}
	return nil
}

// runPathOf returns where the loader looks on behalf of a pick.
func (s *Session) runPathOf(p *pick) layout.RunPath {
	if p.File == nil {
		return layout.RunPath{}
	}
	own := s.Layout.RunPathOf(p.Path, p.File)
	if !p.unaided || p.goal == nil || p.goal.needer == nil || len(own.Folders) > 0 && !own.First {
		return own
	}
	// DT_RPATH is handed down to what the loader opens for a file, unless that has a DT_RUNPATH.
	if inherited := s.runPathOf(p.goal.needer); inherited.First {
		own.Folders, own.First = slices.Concat(own.Folders, inherited.Folders), true
		own.Unsure = own.Unsure || inherited.Unsure
	}
	return own
}

// isNeighbour reports whether a file came with its needer, as opposed to being the system's.
func (s *Session) isNeighbour(c *Copy, needer *pick) bool {
	return slices.ContainsFunc(append(s.foldersOf(needer.Copy), s.runPathOf(needer).Folders...), func(dir string) bool {
		return s.Host.Same(dir, c.Folder)
	})
}

// reachedUnaided reports whether each of some libraries, opening a copy by its bare name, would get it.
func (s *Session) reachedUnaided(c *Copy, openers []*pick) bool {
	if s.Host.Windows { // There a library's own folder counts only for its imports.
		return false
	}
	return !slices.ContainsFunc(openers, func(opener *pick) bool {
		runPath := s.Layout.RunPathOf(opener.Path, opener.File)
		loaders := s.LoaderCopy(c.Name, runPath)
		return runPath.Unsafe || runPath.Unsure || loaders == nil || !s.Host.Same(loaders.Path, c.Path)
	})
}

// unreachable catches a dependency that a preload can't stand in for: the loader knows a loaded
// library only by its SONAME.
func (s *Session) unreachable(g *goal, c *Copy) *model.Problem {
	if g.role != linked || g.fileName == "" || c.Loaded || c.unaided || s.Host.Windows || c.File.SOName == g.fileName {
		return nil
	}
	if loaders := s.LoaderCopy(g.fileName, s.runPathOf(g.needer)); loaders != nil && s.Host.Same(loaders.Path, c.Path) {
		return nil
	}
	return model.Problemf(model.Conflict, "%s needs %s, which is not the SONAME of %s", g.needer.Path, g.fileName, c.Path)
}
