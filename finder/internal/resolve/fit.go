package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// misfit returns why a copy can't answer a goal, and the earlier pick that is to blame, if one is.
func (s *solver) misfit(g *goal, c *Copy) (*model.Problem, *pick) {
	if c.Flaw != nil {
		return c.Flaw, nil
	}
	if major := s.major(); major != 0 && c.CUDA != 0 && c.CUDA != major && !(c.given && (s.lenient || c.id.Serves(major))) {
		return model.Problemf(model.OtherMajor, "%s is for CUDA %d, not %d", c.Path, c.CUDA, major), s.pin
	}
	if g.kind != model.Library {
		return nil, nil
	}
	// Under another of its names, a library may have a SONAME that the plan has already given out.
	if rival := s.picked(s.fileTarget(c.Name)); rival != nil && !s.Host.Same(rival.Path, c.Path) {
		return model.Problemf(model.Conflict, "%s has the SONAME of %s", c.Path, rival.Path), rival
	}
	if problem, culprit := s.strayFromFamily(c); problem != nil {
		return problem, culprit
	}
	return cmp.Or(s.unreachable(g, c), s.lacking(g, c), s.runtimeTooOld(c)), nil
}

// runtimeTooOld returns a problem if a copy was built against a newer C or C++ runtime than it would get.
func (s *Session) runtimeTooOld(c *Copy) *model.Problem {
	if c.Loaded || c.unaided || s.Host.Windows {
		return nil
	}
	for _, name := range c.File.Needed {
		if !catalog.IsRuntime(name, false) {
			continue
		}
		runtime := s.loadedNamed(name)
		if runtime == nil {
			runtime = s.LoaderCopy(name, s.Layout.RunPathOf(c.Path, c.File))
		}
		if runtime == nil || runtime.File == nil {
			continue
		}
		if lacking := c.File.VersionsLacking(name, runtime.File); len(lacking) > 0 && runtime.File.Err() == nil {
			problem := model.Problemf(model.Conflict, "%s needs %s, which %s lacks", c.Path, lacking[0], runtime.Path)
			problem.Advice = "It was built for a newer system. Install an older release of it, or use a newer " + name + "."
			return problem
		}
	}
	return nil
}

// lacking returns a problem if a copy lacks a symbol that the goal's needer takes from it.
func (s *Session) lacking(g *goal, c *Copy) *model.Problem {
	if g.needer == nil || g.needer.File == nil || c.File == nil || g.role == part || g.role == late {
		return nil
	}
	var missing []string
	for _, symbol := range s.symbolsOf(g) {
		if !c.File.Supplies(symbol) && !(symbol.Version == "" && !s.Host.Windows && s.suppliedElsewhere(symbol, g.needer, c)) {
			missing = append(missing, symbol.Name)
		}
	}
	for _, read := range []*Copy{g.needer.Copy, c} {
		if err := read.File.Err(); err != nil {
			return s.damaged(read, err)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	slices.Sort(missing)
	return s.missingSymbols(g.needer.Copy, c, missing)
}

// symbolsOf returns what a goal's needer takes from it. A symbol with a version names its library.
// One without is put down to a component by its prefix.
func (s *Session) symbolsOf(g *goal) []binfile.Import {
	if g.fileName == "" {
		return g.symbols
	}
	symbols := g.needer.File.ImportsFrom(g.fileName)
	if g.id.Library == nil || g.id.Part {
		return symbols
	}
	for _, symbol := range g.needer.File.ImportsFrom("") {
		if catalog.OwnerOf(symbol.Name) == g.id.Library {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

// suppliedElsewhere guards against a prefix that misleads: another library may define the symbol.
func (s *Session) suppliedElsewhere(symbol binfile.Import, needer *pick, except *Copy) bool {
	var paths []string
	for _, user := range []*pick{needer, {Copy: except}} {
		for _, name := range user.File.Needed {
			if catalog.Identify(name, false) == except.id || s.loadedNamed(name) != nil {
				continue
			}
			paths = append(paths, s.Host.Join(user.Folder, name))
			paths = slices.AppendSeq(paths, s.Layout.LoaderTries(name, s.runPathOf(user)))
		}
	}
	for _, loaded := range s.Process.Loaded {
		if catalog.Identify(loaded.Name, false).Library != except.id.Library {
			paths = append(paths, loaded.Path)
		}
	}
	return slices.ContainsFunc(paths, func(path string) bool {
		file, err := s.parse(path)
		return err == nil && file.Supplies(symbol)
	})
}

func (s *Session) missingSymbols(needer, c *Copy, missing []string) *model.Problem {
	symbols, holder := missing[0], s.describeCopy(c)
	if len(missing) > 1 {
		symbols += fmt.Sprintf(" and %d more", len(missing)-1)
	}
	if c.Loaded {
		holder = "the already loaded " + holder
	}
	problem := model.Problemf(model.Conflict, "%s needs %s, which %s lacks", s.describeCopy(needer), symbols, holder)
	switch {
	case c.id.Library != nil && c.id.Library.Driver:
		problem.Advice = "Update the NVIDIA driver."
	case c.Loaded:
		problem.Fixes = s.upgradeFixes(needer, c, missing)
		problem.Advice = "A loaded library can't be replaced. Restart the process, and preload before whatever loads that copy."
	default:
		problem.Fixes = s.upgradeFixes(needer, c, missing)
	}
	return problem
}

func (s *Session) describeCopy(c *Copy) string {
	if c.pkg == nil || s.Version(c) == "" {
		return c.Path
	}
	return c.Path + " (" + s.Version(c) + ")"
}
