package resolve

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// warnings tells of what is doubtful in a solution, though not known to fail. A find is quiet about
// what only a load would make matter.
func (sv *solver) warnings() []model.Warning {
	if !sv.searches.request.Load {
		return sv.callerWarnings()
	}
	return slices.Concat(sv.loadedWarnings(), sv.callerWarnings(), sv.guessWarnings(), sv.driverWarnings())
}

// loadedWarnings tells of picks that would have been refused, had the process not been committed to them.
func (sv *solver) loadedWarnings() (warnings []model.Warning) {
	major, toldOf := sv.major().Number, map[string]bool{}
	for _, p := range sv.picks {
		if major == 0 && sv.mixLoaded {
			major = p.CUDA
		}
		if major != 0 && p.CUDA != 0 && p.CUDA != major && p.Committed && !p.ID.Part {
			warnings = append(warnings, model.LoadedOtherMajor{Path: p.Path, Has: p.CUDA, Want: major})
		}
		if stray := sv.loadedFromElsewhere(p.Candidate); stray != nil && !toldOf[p.ID.Library.FamilyName()] {
			toldOf[p.ID.Library.FamilyName()] = true
			warnings = append(warnings, model.LoadedFromElsewhere{Path: p.Path, Loaded: stray.Path})
		}
	}
	return warnings
}

// loadedFromElsewhere returns a loaded member of a library's family that lies in another folder, or nil.
func (sv *solver) loadedFromElsewhere(c *inventory.Candidate) *inventory.Candidate {
	for _, member := range sv.inv.Loaded.Family(c.ID) {
		if c.IsRelativeOf(member) && !sv.inv.Files.SameFolder(c, member) {
			return member
		}
	}
	return nil
}

// callerWarnings tells where the calling package gets other than it was built for.
func (sv *solver) callerWarnings() (warnings []model.Warning) {
	caller, wanted := sv.searches.caller, sv.searches.callersMajor
	if at := slices.IndexFunc(sv.picks, func(p *pick) bool { return wanted != 0 && p.CUDA != 0 && p.CUDA != wanted }); at >= 0 {
		warnings = append(warnings, model.NotCallersMajor{Package: caller.Name, Path: sv.picks[at].Path, Has: sv.picks[at].CUDA, Want: wanted})
	}
	toldOf := map[*catalog.Package]bool{}
	for _, p := range sv.picks {
		if minimum := caller.Minimum(p.Candidate); sv.inv.Files.IsOlder(p.Candidate, minimum) && !toldOf[p.Package] {
			toldOf[p.Package] = true
			warnings = append(warnings, model.OlderThanRequired{Package: caller.Name, File: sv.inv.Files.Describe(p.Candidate), Minimum: minimum})
		}
	}
	return warnings
}

// guessWarnings tells of another major that the same source would have served just as well.
func (sv *solver) guessWarnings() []model.Warning {
	chosen := sv.majorPick
	if chosen == nil || chosen.Committed || chosen.Install == nil {
		return nil
	}
	scratch := newSearches(sv.inv, sv.searches.constraints)
	rivals := scratch.newSearch(chosen.goal.Target, "")
	rivals.installs = slices.Values(sv.inv.Order.Peers(chosen.Install))
	for rival := range rivals.all {
		isOtherMajor := rival.Flaw == nil && rival.CUDA != 0 && rival.CUDA != chosen.CUDA
		if isOtherMajor && rivals.ranker.majorPenalty(rival.CUDA) == rivals.ranker.majorPenalty(chosen.CUDA) && sv.solvableWith(rival.CUDA) {
			return []model.Warning{model.GuessedMajor{Name: chosen.goal.Name, Chosen: chosen.CUDA, Other: rival.CUDA}}
		}
	}
	return nil
}

func (sv *solver) solvableWith(major int) bool {
	c := sv.searches.constraints
	if c.allowed != nil && !slices.Contains(c.allowed, major) {
		return false
	}
	c.major = model.Major{Number: major}
	_, problem := newSearches(sv.inv, c).Solve(sv.orders)
	return problem == nil
}

// driverWarnings tells of a stub that stands in for the driver, or of a driver that can't run what is loaded.
func (sv *solver) driverWarnings() []model.Warning {
	for _, p := range sv.picks {
		if p.IsStub() {
			return []model.Warning{model.StubDriver{Path: p.Path}}
		}
	}
	for _, p := range sv.picks {
		if reason := tooNewForDriver(sv.inv, p.Candidate); reason != nil && !p.Loaded && p.ID.Library != nil {
			return []model.Warning{reason}
		}
	}
	return nil
}

// tooNewForDriver returns why the driver can't run a file's major, or nil.
func tooNewForDriver(inv *inventory.Inventory, c *inventory.Candidate) model.Reason {
	if c.CUDA == 0 { // Or else the driver would be looked for in vain.
		return nil
	}
	return inv.Driver().TooOldFor(c.CUDA, c.Path)
}
