package doctor

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/model"
)

// tell runs after the packages' check, whose findings it shares.
func (c *trialCheck) tell(check packageCheck) {
	c.addUnmet(check)
	for _, met := range c.errors {
		if met.remark != nil {
			check.found.remark(met.check, met.remark).hurts(met.p)
			continue
		}
		f := findingFor(check, met)
		f.Remark = false
		f.hurts(met.p)
		f.see(&met.seen)
	}
}

// addUnmet makes one finding, with one command, of the CUDA libraries that only a trial found a package to lack.
func (c *trialCheck) addUnmet(check packageCheck) {
	var packages []examined
	untold := map[examined][]model.Need{}
	for _, met := range c.errors {
		if met.component != "" && check.unmet[cause{met.component, met.p.CUDA}] == nil && met.toldBy(check.found) == nil {
			if untold[met.p] == nil {
				packages = append(packages, met.p)
			}
			untold[met.p] = append(untold[met.p], model.Need{Name: met.component, Problem: met.cause})
		}
	}
	for _, p := range packages {
		check.addUnmet(p, untold[p])
	}
}

// toldBy returns the finding about the error's cause, or about a file of the load that failed, or nil.
func (met metError) toldBy(found *findings) *finding {
	if met.cause == nil {
		return nil
	}
	return cmp.Or(found.explaining(met.cause), found.about(met.seen.Load.NeededBy), found.about(met.seen.Load.Name))
}

// findingFor returns the finding that tells the cause of an error. It makes one if there is none.
func findingFor(check packageCheck, met metError) *finding {
	found := check.found
	if f := met.toldBy(found); f != nil {
		return f
	}
	if met.cause == nil {
		return unexplained(found, met.seen)
	}
	if f := check.unmet[cause{met.component, met.p.CUDA}]; f != nil {
		if !slices.Contains(f.Packages, met.p.Package) {
			f.remedy.Add(met.p.Survey, met.cause)
		}
		return f
	}
	_, lacksDriver := met.cause.Reason.(model.MissingDriverFile)
	for _, f := range found.list {
		unmet, _ := f.Reason.(model.UnmetNeeds)
		if slices.Contains(unmet.Problems, met.cause) || lacksDriver && f.Check == "unreached-driver" {
			return f
		}
	}
	if unreached, ok := met.cause.Reason.(model.Unreached); ok {
		return inTheWay(found, met, unreached)
	}
	return found.problem(checkOf(met.cause.Reason), met.cause.Reason)
}

// inTheWay returns the finding about a copy that the loader takes in place of a better one.
func inTheWay(found *findings, met metError, unreached model.Unreached) *finding {
	if f := found.explaining(&model.Problem{Reason: unreached.Instead}); f != nil {
		return f
	}
	f := found.problem("unmet-need", unreached)
	f.remedy.Add(met.p.Survey, met.cause)
	return f
}

// unexplained returns the finding of an error for which the files have no cause. Packages that fail alike, as a
// framework's companions do when it fails, share one.
func unexplained(found *findings, seen model.Seen) *finding {
	if seen.Module == "" {
		return found.problem("failed-load", model.LoadsFailed{Loads: []model.FailedLoad{*seen.Load}})
	}
	for _, f := range found.list {
		if other, ok := f.Reason.(model.ImportFails); ok && errorText(other.Seen) == errorText(seen) && other.Seen.Status == seen.Status {
			return f
		}
	}
	return found.problem("import-fails", model.ImportFails{Seen: seen})
}
