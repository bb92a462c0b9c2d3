package resolve

import (
	"fmt"
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// lacking returns a problem if a copy lacks a symbol that the goal's needer takes from it.
func (s *Session) lacking(g *goal, c *Copy) *model.Problem {
	if g.needer == nil || g.needer.File == nil || c.File == nil || g.role == part || g.role == late {
		return nil
	}
	unmet := slices.DeleteFunc(slices.Clone(s.symbolsOf(g)), c.File.Supplies)
	var missing []string
	for _, symbol := range s.notSuppliedElsewhere(unmet, g.needer, c) {
		missing = append(missing, symbol.Name)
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

// notSuppliedElsewhere guards against a prefix that misleads. In ELF, any library may supply a
// symbol that has no version.
func (s *Session) notSuppliedElsewhere(symbols []binfile.Import, needer *pick, except *Copy) []binfile.Import {
	if s.Host.Windows || !slices.ContainsFunc(symbols, func(symbol binfile.Import) bool { return symbol.Version == "" }) {
		return symbols
	}
	for _, path := range s.otherSuppliers(needer, except) {
		if file, err := s.parse(path); err == nil {
			symbols = slices.DeleteFunc(symbols, func(symbol binfile.Import) bool { return symbol.Version == "" && file.Supplies(symbol) })
		}
	}
	return symbols
}

// otherSuppliers returns the files that the loader may search for a needer's symbols, one aside.
func (s *Session) otherSuppliers(needer *pick, except *Copy) (paths []string) {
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
	return paths
}

func (s *Session) missingSymbols(needer, c *Copy, missing []string) *model.Problem {
	symbols, holder := missing[0], s.Describe(c)
	if len(missing) > 1 {
		symbols += fmt.Sprintf(" and %d more", len(missing)-1)
	}
	if c.Loaded {
		holder = "the already loaded " + holder
	}
	problem := model.Problemf(model.Conflict, "%s needs %s, which %s lacks", s.Describe(needer), symbols, holder)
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

// Describe names a copy with its version, where that is known.
func (s *Session) Describe(c *Copy) string {
	if c.id.Library == nil || s.Version(c) == "" {
		return c.Path
	}
	return c.Path + " (" + s.Version(c) + ")"
}
