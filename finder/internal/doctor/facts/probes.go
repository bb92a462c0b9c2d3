package facts

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/trial"
	"cudapathfinder/finder/internal/wants"
)

// run is one trial, or the user's command, beside the files.
type run struct {
	*trial.Result
	facts *Facts
	inv   *inventory.Inventory
	// libraries are those of CUDA's that it loaded, and major is theirs if they have one between them.
	libraries []*inventory.Candidate
	major     int
}

func newRun(f *Facts, result *trial.Result) run {
	r := run{Result: result, facts: f, inv: f.Inv}
	majors := map[int]bool{}
	for _, path := range result.Loaded {
		if t := r.inv.FileTarget(r.inv.Host.Base(path)); !t.IsForeign() && !t.Driver {
			c := r.inv.Files.Inspect(path)
			r.libraries = append(r.libraries, c)
			if c.CUDA != 0 {
				majors[c.CUDA], r.major = true, c.CUDA
			}
		}
	}
	if len(majors) > 1 {
		r.major = 0
	}
	return r
}

// majorOf returns the major that a package is built for, or failing that the run's, or zero.
func (r run) majorOf(p *Package) int { return cmp.Or(p.Major, r.major, p.CUDA) }

// wentOn reports whether a failed load is known not to have ended its process.
func (r run) wentOn(load trial.Failure) bool { return r.EndedWell() || !load.IsLast }

// isProbe reports whether a package only looked to see if one of CUDA's libraries is here, as cuDNN's frontend does for
// each major's runtime. Package trial has already left out the requests that the run met in the end.
func (r run) isProbe(p *Package, load trial.Failure) bool {
	return load.IsMissByName() && load.LacksCUDA() && r.isOfOtherMajor(p, load) && (r.wentOn(load) || r.hasLibraryOf(load))
}

func (r run) isOfOtherMajor(p *Package, load trial.Failure) bool {
	major := r.majorOf(p)
	return major != 0 && !load.Lacking.ID.Serves(major)
}

// hasLibraryOf reports whether the run loaded, under any number, the library that a load lacked.
func (r run) hasLibraryOf(load trial.Failure) bool {
	return slices.ContainsFunc(r.libraries, func(c *inventory.Candidate) bool { return c.ID.Library == load.Lacking.ID.Library })
}

// isDriversOwn holds for the driver's look at one of its parts. cuInit tries several that healthy machines lack.
func (r run) isDriversOwn(load trial.Failure) bool {
	return load.IsMissByName() && catalog.IsDriverFile(r.inv.Host.Base(load.Asker), r.inv.Host.Windows)
}

// isFault reports whether a failed load is a problem, even if the package hid it and went on.
func (r run) isFault(p *Package, load trial.Failure) bool {
	switch {
	case !load.LacksCUDA():
		return load.LacksSymbol() || r.lacksRequirement(p, load)
	case r.isProbe(p, load):
		return false
	case load.IsMissByName():
		isOwnBinarys := r.inv.ReadNative(load.Asker) != nil && r.isFileOf(p, load.Asker)
		return r.isInstalled(p, load) || isRequired(p, load) || isOwnBinarys && load.Lacking.ID.Library.IsToolkits()
	case r.isOfOtherMajor(p, load) && r.hasLibraryOf(load): // It has a build for each major, and another loaded.
		return false
	}
	return isRequired(p, load) || load.Lacking.ID.Library.IsToolkits()
}

// isInstalled reports whether the library that a load lacked is only out of the loader's reach.
func (r run) isInstalled(p *Package, load trial.Failure) bool {
	_, isUnreached := r.outOfReach(p, load.Lacking.Name, "", nil).Reason.(model.Unreached)
	return isUnreached
}

// isRequired reports whether a package requires the library that a load lacked, or can't do without it.
func isRequired(p *Package, load trial.Failure) bool {
	if need := p.Need(load.Lacking.Component); need != nil && !need.Optional {
		return true
	}
	isInForce := func(w wants.Want) bool { return w.Evidence == model.Required && w.Use != pydist.Unused }
	return slices.ContainsFunc(p.Usages, func(usage *wants.Usage) bool {
		return slices.ContainsFunc(usage.For(load.Lacking.ID.Library), isInForce)
	})
}

// lacksRequirement reports whether a binary lacks a library that is named after a requirement which isn't installed.
func (r run) lacksRequirement(p *Package, load trial.Failure) bool {
	for _, d := range p.Subject.Distributions {
		for _, absent := range r.inv.Packages.Demands().Absent(d) {
			isIts := func(fault inventory.Fault) bool {
				return fault.Absent() && pydist.IsLibraryOf(absent.Name, fault.Library)
			}
			if slices.ContainsFunc(load.Faults, isIts) {
				return true
			}
		}
	}
	return false
}
