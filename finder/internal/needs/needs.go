// Package needs works out what a package or a binary wants of CUDA, by reading it. It knows no
// package by name, and imports none.
//
// subject.go finds its files, and clues.go and requires.go read them. This file weighs the clues.
package needs

import (
	"cmp"
	"fmt"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// Survey is what was learnt of a package.
type Survey struct {
	model.Needs
	// Modules are its import names. A file has none.
	Modules []string
	// Major is the CUDA major that its files call for, or zero if any will do.
	Major int
	// Sources are the files that the answer rests on.
	Sources []string
	// Always is what to load for it, and WithDriver what to add where there is a driver.
	Always, WithDriver Load
}

// Load is the part of a request that says what to load. A binary stands for all that it links or calls.
type Load struct{ Binaries, Names []string }

// Of surveys a package, or a file that may be relative to cwd.
func Of(s *resolve.Session, name, cwd string) (*Survey, *model.Problem) {
	found, problem := locate(s, name, cwd)
	if problem != nil {
		return nil, problem
	}
	clues := inheritedClues(s, found)
	major, problem := majorOf(s, name, clues)
	if problem != nil {
		return nil, problem
	}
	survey := &Survey{Needs: model.Needs{Package: name, Installer: s.Layout.Installer()}, Modules: found.modules, Major: major}
	clues = ofMajor(s, clues, major)
	survey.CUDA = cmp.Or(major, s.Major(), guessMajor(s, clues))
	s = s.WithMajor(survey.CUDA)
	for i := range catalog.Libraries {
		library := &catalog.Libraries[i]
		if own := slices.DeleteFunc(slices.Clone(clues), func(c clue) bool { return c.library != library }); len(own) > 0 {
			survey.Libraries = append(survey.Libraries, needOf(s, own))
		}
	}
	survey.markOptional(clues)
	survey.divide(clues)
	survey.checkBinaries(s)
	return survey, nil
}

// inheritedClues returns a subject's own clues, or if it has none those of its nearest dependencies
// that have any. Most applications leave CUDA to a package below them.
func inheritedClues(s *resolve.Session, first *subject) (clues []clue) {
	seen := map[string]bool{}
	for level := []*subject{first}; len(level) > 0 && len(clues) == 0; {
		var next []*subject
		for _, each := range level {
			clues = append(clues, ownClues(s, each, each == first)...)
			next = append(next, dependencies(s, each, seen)...)
		}
		level = next
	}
	return clues
}

func ownClues(s *resolve.Session, of *subject, readScripts bool) []clue {
	clues := binaryClues(s, of.binaries)
	// Python that comes with CUDA binaries names many libraries in passing, so it is a last resort.
	if len(clues) == 0 && readScripts {
		for _, script := range slices.Compact(slices.Sorted(slices.Values(of.scripts))) {
			clues = append(clues, namedClues(s, script)...)
		}
	}
	for _, d := range of.distributions {
		clues = append(clues, requiredClues(s, d)...)
	}
	return clues
}

// majorOf returns the major that the firmest clues allow. Weaker ones only choose among several.
func majorOf(s *resolve.Session, name string, clues []clue) (int, *model.Problem) {
	var allowed []int
	for _, evidence := range []model.Evidence{model.Linked, model.Named, model.Required} {
		var majors []int
		for _, c := range clues {
			if c.evidence == evidence && c.major != 0 && (allowed == nil || slices.Contains(allowed, c.major)) {
				majors = append(majors, c.major)
			}
		}
		if slices.Contains(majors, s.AskedMajor()) {
			return s.AskedMajor(), nil
		}
		if len(majors) > 0 {
			allowed = slices.Compact(slices.Sorted(slices.Values(majors)))
		}
	}
	switch {
	case len(allowed) == 0:
		return 0, nil
	case s.AskedMajor() != 0:
		return 0, model.Problemf(model.Conflict, "%s is built for CUDA %d, not %d", name, slices.Max(allowed), s.AskedMajor())
	case slices.Contains(allowed, s.Major()):
		return s.Major(), nil
	}
	slices.Reverse(allowed)
	return slices.MaxFunc(allowed, func(a, b int) int { return merit(s, clues, a) - merit(s, clues, b) }), nil
}

// merit says how well a major would do: it counts for most to be installed, and then to be runnable.
func merit(s *resolve.Session, clues []clue, major int) (points int) {
	if slices.ContainsFunc(clues, func(c clue) bool { return c.major == major && c.isMet(s.WithMajor(major)) }) {
		points += 2
	}
	if s.Driver().Runs(major) {
		points++
	}
	return points
}

func (c clue) name() string { return cmp.Or(c.file, c.library.Name) }

func (c clue) isMet(s *resolve.Session) bool {
	found, _ := s.Choose(model.Library, c.name())
	return found != nil
}

// ofMajor drops the clues to other majors, and all that a binary built for another major says.
func ofMajor(s *resolve.Session, clues []clue, major int) []clue {
	fits := func(c clue) bool {
		return major == 0 || (c.major == 0 || c.major == major) && catalog.Identify(c.file, s.Host.Windows).Serves(major)
	}
	foreign := map[string]bool{}
	for _, c := range clues {
		foreign[c.by] = foreign[c.by] || c.evidence == model.Linked && c.major != 0 && !fits(c)
	}
	return slices.DeleteFunc(clues, func(c clue) bool { return foreign[c.by] || !c.firm() && !fits(c) })
}

// guessMajor returns the major that a search settles on, for clues that suit any.
func guessMajor(s *resolve.Session, clues []clue) int {
	for _, c := range clues {
		if found, _ := s.Choose(model.Library, c.name()); found != nil && found.CUDA != 0 {
			return found.CUDA
		}
	}
	return 0
}

// needOf sums up the clues to one library.
func needOf(s *resolve.Session, clues []clue) model.Need {
	order := []model.Evidence{model.Linked, model.Called, model.Named, model.Required}
	slices.SortStableFunc(clues, func(a, b clue) int {
		return cmp.Or(slices.Index(order, a.evidence)-slices.Index(order, b.evidence), len(b.file)-len(a.file))
	})
	best := clues[0]
	// A package may try several file names. The one to report is one that it would find.
	if at := slices.IndexFunc(clues, func(c clue) bool { return c.evidence == best.evidence && c.isMet(s) }); at >= 0 {
		best = clues[at]
	}
	need := model.Need{Name: best.library.Name, File: best.file, Driver: best.library.Driver, By: best.by}
	for _, c := range clues {
		need.Evidence = slices.Compact(append(need.Evidence, c.evidence))
	}
	need.Found, need.Problem = s.Choose(model.Library, best.name())
	return need
}

// markOptional picks out two kinds of library that a package can do without: one that it only names,
// beside others that it would get, and one that only a plugin links and that its wheels leave out.
func (survey *Survey) markOptional(clues []clue) {
	anyFound := slices.ContainsFunc(survey.Libraries, func(need model.Need) bool { return need.Found != nil && !need.Driver })
	listsWheels := slices.ContainsFunc(clues, func(c clue) bool { return c.evidence == model.Required })
	for i := range survey.Libraries {
		need, users := &survey.Libraries[i], map[string]bool{}
		for _, c := range clues {
			users[c.by] = users[c.by] || c.library.Name == need.Name
		}
		switch {
		case need.Driver || slices.Contains(need.Evidence, model.Required):
		case need.Firm():
			need.Optional = listsWheels && slices.ContainsFunc(clues, func(c clue) bool { return c.firm() && !users[c.by] })
		default:
			need.Optional = anyFound
		}
	}
}

// divide sorts what to load by whether it is of any use without a driver.
func (survey *Survey) divide(clues []clue) {
	bound := map[string]bool{}
	for _, c := range clues {
		bound[c.by] = bound[c.by] || c.library.Driver && c.firm()
		if !slices.Contains(survey.Sources, c.by) {
			survey.Sources = append(survey.Sources, c.by)
		}
	}
	anyBound := slices.ContainsFunc(clues, func(c clue) bool { return bound[c.by] })
	for _, c := range clues {
		load := &survey.Always
		// Requires-Dist doesn't say which binary it speaks for, so it waits for the driver if any does.
		if bound[c.by] || anyBound && c.evidence == model.Required {
			load = &survey.WithDriver
		}
		need := survey.Libraries[slices.IndexFunc(survey.Libraries, func(need model.Need) bool { return need.Name == c.library.Name })]
		switch name := cmp.Or(need.File, need.Name); {
		case c.firm() && !slices.Contains(load.Binaries, c.by):
			load.Binaries = append(load.Binaries, c.by)
		case !c.firm() && !need.Driver && !slices.Contains(load.Names, name):
			load.Names = append(load.Names, name)
		}
	}
}

// checkBinaries corrects the answers for what each binary takes from a library, which the first
// copy may lack.
func (survey *Survey) checkBinaries(s *resolve.Session) {
	for _, binary := range slices.Concat(survey.Always.Binaries, survey.WithDriver.Binaries) {
		plan, _, problem := s.Resolve(model.Request{Binaries: []string{binary}})
		for i := range survey.Libraries {
			need := &survey.Libraries[i]
			if problem == nil {
				if at := slices.IndexFunc(plan.Found, func(f model.Found) bool { return f.Name == need.Name }); at >= 0 && need.Problem == nil {
					need.Found = &plan.Found[at]
				}
			} else if !problem.Absent() && problem.Hunt != nil && problem.Hunt.Want == cmp.Or(need.File, need.Name) {
				need.Found, need.Problem = nil, problem
			}
		}
	}
}

// Warnings tell of the needs that aren't met.
func (survey *Survey) Warnings() (warnings []string) {
	for _, need := range survey.Unmet() {
		warnings = append(warnings, fmt.Sprintf("%s wants %s, but %s. \"cudapathfinder needs\" gives the fix.", survey.Package, need.Name, need.Problem.Cause))
	}
	return warnings
}
