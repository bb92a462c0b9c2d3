package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// misfit returns why a candidate can't answer a goal, and the earlier pick that is to blame, if one is.
// These are all the rules of fit, in the order in which they are reported.
func (sv *solver) misfit(g *goal, o option) (*model.Problem, *pick) {
	c := o.Candidate
	if c.Flaw != nil && !sv.stubServes(g, c) {
		return c.Flaw, nil
	}
	if refusal := refusalOf(sv.inv.Host, sv.searches.refused, c.Path); refusal != nil {
		return refusal, nil
	}
	if !sv.suitsMajor(c) {
		return model.Fail(model.OtherMajor, model.Say("%s is for CUDA %d, not %d", c.Path, c.CUDA, sv.wantedMajor())), sv.majorPick
	}
	if g.Kind != model.Library {
		return sv.shortfall(g, c), nil
	}
	if problem, culprit := sv.apartFromFamily(c); problem != nil {
		return problem, culprit
	}
	if c.Loaded || o.unaided { // We won't be the ones to load it.
		return sv.shortfall(g, c), nil
	}
	return cmp.Or(sv.unknownToLoader(g, c), sv.shortfall(g, c), runtimeTooOld(sv.inv, c)), nil
}

// stubServes reports whether a stub may stand in for the driver: there is no real one, something links
// it, and the user has put the stub where the loader would take it, as for an import test.
func (sv *solver) stubServes(g *goal, c *inventory.Candidate) bool {
	if !c.IsStub() || !g.Driver || g.role != linked || g.isUnderPart() || sv.inv.DriverLibrary(g.Component) != nil {
		return false
	}
	loaders := sv.inv.Loader.Find(c.Name, g.neededBy.runPath)
	return loaders != "" && sv.inv.Host.Same(loaders, c.Path)
}

func (sv *solver) suitsMajor(c *inventory.Candidate) bool {
	major, allowed := sv.major().Number, sv.searches.allowed
	switch {
	case c.CUDA == 0 || c.CUDA == major:
		return true
	case major == 0:
		return allowed == nil || slices.Contains(allowed, c.CUDA)
	}
	// The process can get no other file of that name, so this one has to serve every major that uses the name.
	return c.Committed && (sv.mixLoaded || c.ID.Serves(major))
}

func (sv *solver) wantedMajor() int {
	if major := sv.major().Number; major != 0 {
		return major
	}
	return slices.Max(sv.searches.allowed)
}

// shortfall returns a problem if a candidate gives a goal too little: a version out of range, or too few symbols.
func (sv *solver) shortfall(g *goal, c *inventory.Candidate) *model.Problem {
	failure := model.NotFound
	if c.Loaded { // Installing another wouldn't help this process.
		failure = model.Conflict
	}
	switch files := sv.inv.Files; {
	case files.IsOlder(c, g.Minimum):
		return model.Fail(failure, model.TooOld{File: files.Describe(c), Minimum: g.Minimum})
	case files.IsOutside(c, g.Range):
		return model.Fail(failure, model.OutOfRange{File: files.Describe(c), Range: g.Range})
	}
	return lackOfSymbols(sv.inv, g, c)
}

// unknownToLoader catches a dependency that a preload can't stand in for, since the loader knows a
// loaded library only by its SONAME.
func (sv *solver) unknownToLoader(g *goal, c *inventory.Candidate) *model.Problem {
	if !g.hasRole(linked, aided) || g.FileName == "" || sv.inv.Host.Windows || c.File.SOName == g.FileName {
		return nil
	}
	if loaders := sv.inv.Loader.Find(g.FileName, g.neededBy.runPath); loaders != "" && sv.inv.Host.Same(loaders, c.Path) {
		return nil
	}
	return model.Fail(model.Conflict, model.Say("%s needs %s, which is not the SONAME of %s", g.neededBy.Path, g.FileName, c.Path))
}

// runtimeTooOld returns a problem if a library was built against a newer C or C++ runtime than it would get.
func runtimeTooOld(inv *inventory.Inventory, c *inventory.Candidate) *model.Problem {
	for _, name := range c.File.Needed {
		if inv.Host.Windows || !catalog.IsRuntime(name, false) {
			continue
		}
		runtime := inv.Bound(name, inv.Loader.RunPathOf(c.Path, c.File))
		if runtime == nil || runtime.File == nil {
			continue
		}
		if lacking := c.File.VersionsLacking(name, runtime.File); len(lacking) > 0 && runtime.File.Err() == nil {
			return model.Fail(model.Conflict, model.OldRuntime{Path: c.Path, Version: lacking[0], Runtime: runtime.Path, RuntimeName: name})
		}
	}
	return nil
}
