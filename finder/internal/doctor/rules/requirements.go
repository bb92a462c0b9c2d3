package rules

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
)

var requirementRules = []Rule{
	{"broken-requirement", BetweenPackages, brokenRequirementsOfGPUPackages},
	{"broken-requirement", BetweenPackages, brokenRequirementsOfTheirUsers},
	{"broken-requirement", BetweenPackages, copiesPastAPin},
}

// brokenRequirementsOfGPUPackages finds a GPU package that requires another release of one, or one that is absent:
// torchaudio 2.8.0 requires torch==2.8.0, and torch 2.6.0 is installed.
func brokenRequirementsOfGPUPackages(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		for _, d := range p.Subject.Distributions {
			for _, demand := range fs.Inv.Packages.Demands().Of(d) {
				if isBroken(fs, demand) && !catalog.IsCUDAWheel(demand.Name) && isFrameworkOf(fs, p, demand.Name) {
					found = append(found, brokenRequirement(fs, demand.Name, false).stops(p).explains(symptomsOf(fs, p, demand.Name)...))
				}
			}
		}
	}
	return found
}

// brokenRequirementsOfTheirUsers finds the same where the requirer has no CUDA of its own. A plug-in outside its core's
// bounds is a problem, as JAX ignores a jax-cuda12-plugin of another release. Nothing is proved by any other.
func brokenRequirementsOfTheirUsers(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		if p.Distribution() == nil {
			continue
		}
		for _, demand := range fs.Inv.Packages.Demands().On(p.Distribution().Name()) {
			if isBroken(fs, demand) && fs.PackagesOf(demand.By) == nil {
				isCore := pydist.IsPlugInOf(demand.By.Name(), demand.Name)
				found = append(found, brokenRequirement(fs, demand.Name, !isCore).affects(p))
			}
		}
	}
	return found
}

// copiesPastAPin finds a library that a package loads, from a later wheel than it allows: torch 2.6.0 pins
// nvidia-cusparselt-cu12 0.6.2, and 0.8.1 has moved the file out of its reach. An earlier wheel is an unmet need.
func copiesPastAPin(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		for _, need := range p.Libraries {
			if c := loadedCopy(fs, need); c != nil {
				found = append(found, pinsPassed(fs, p, need.Name, c)...)
			}
		}
	}
	return found
}

// loadedCopy returns the copy of a library that a package is known to load, or to fail for, or nil.
func loadedCopy(fs *facts.Facts, need model.Need) *inventory.Candidate {
	if need.Found != nil && (need.AtLoad() || fs.HasLoaded(need.Found.Path)) {
		return fs.Inv.Files.Inspect(need.Found.Path)
	}
	if need.IsUnmet() {
		if unreached, ok := need.Problem.Reason.(model.Unreached); ok {
			return fs.Inv.Files.Inspect(unreached.Path)
		}
	}
	return nil
}

// pinsPassed counts the pins of cuda-toolkit as those of a package that requires it. Its cure moves only the wheel.
func pinsPassed(fs *facts.Facts, p *facts.Package, component string, c *inventory.Candidate) (found []Finding) {
	wheel := fs.Inv.Files.Origin(c).Owner
	if wheel == nil {
		return nil
	}
	for _, demand := range fs.Inv.Packages.Demands().On(wheel.Name()) {
		isOwn := slices.Contains(p.Subject.Distributions, demand.By) ||
			demand.By.Name() == catalog.ToolkitWheel && slices.Contains(requirementsOf(fs.Inv, p), demand.By)
		if isOwn && isBroken(fs, demand) && wheel.Version.Compare(demand.Range.Minimum()) > 0 {
			f := problem(fs.Session.Adviser.BrokenRequirement(wheel.Name())).about(release(wheel.Name())).explains(needOf(p, component))
			f.ToCure = []Lack{{p, model.Fail(model.Conflict, model.OutOfRange{File: fs.Inv.Files.Describe(c), Range: demand.Range.String()})}}
			found = append(found, f.stops(p))
		}
	}
	return found
}

func isBroken(fs *facts.Facts, demand pydist.Demand) bool {
	return demand.Use == pydist.Certain && !fs.Inv.Sites.Distributions.Meets(demand.Requirement)
}

// brokenRequirement tells all the demands on a name that aren't met. The wrong release of a package also accounts for
// the releases that only it asks for, as a downgraded torch does for its triton and its CUDA wheels.
func brokenRequirement(fs *facts.Facts, name string, isRemark bool) Finding {
	f := remarkIf(isRemark, fs.Session.Adviser.BrokenRequirement(name)).about(release(name))
	d := fs.Inv.Sites.Distributions.Named(name)
	if isRemark {
		return f
	}
	if d == nil {
		return f.explains(module(name))
	}
	demands := fs.Inv.Packages.Demands()
	for _, own := range demands.Of(d) {
		isOthersBroken := func(other pydist.Demand) bool { return other.By != d && isBroken(fs, other) }
		if !isBroken(fs, own) || !slices.ContainsFunc(demands.On(own.Name), isOthersBroken) {
			f.Explains = append(f.Explains, release(own.Name))
		}
	}
	return f
}

// isFrameworkOf reports whether a required name is that of a package which uses CUDA, or which a package links or plugs into.
// For one that isn't installed, only the names of the libraries that are missed can tell.
func isFrameworkOf(fs *facts.Facts, p *facts.Package, name string) bool {
	d := fs.Inv.Sites.Distributions.Named(name)
	if d == nil {
		return p.Troubles != nil && absentLibrariesOf(fs, p, name) != nil
	}
	isItsCore := func(own *pydist.Distribution) bool { return pydist.IsPlugInOf(name, own.Name()) }
	return fs.UsesCUDA(d) || slices.ContainsFunc(p.Subject.Distributions, isItsCore) ||
		slices.ContainsFunc(p.Outcomes, func(o *needs.Outcome) bool { return slices.Contains(o.Frameworks, d) })
}

// absentLibrariesOf returns the libraries that a package's binaries miss, and that are named after a distribution.
func absentLibrariesOf(fs *facts.Facts, p *facts.Package, name string) (subjects []Subject) {
	for _, o := range p.Outcomes {
		for _, fault := range o.Load.Faults {
			if fault.Absent() && pydist.IsLibraryOf(name, fault.Library) {
				subjects = append(subjects, library(fs.Inv.FileTarget(fault.Library).Target, 0))
			}
		}
	}
	return subjects
}

// symptomsOf returns what the wrong release of a framework, or none, makes look broken in a package that requires it.
func symptomsOf(fs *facts.Facts, p *facts.Package, framework string) []Subject {
	symptoms := []Subject{interfaceOf(framework), cpuBuild(framework)}
	if absent := absentLibrariesOf(fs, p, framework); absent != nil {
		symptoms = slices.Concat(symptoms, absent, absentBeside(fs, p, framework))
	}
	if majorOf(fs, fs.Inv.Sites.Distributions.Named(framework)) != p.Major {
		symptoms = append(symptoms, cudaOf(p))
	}
	return symptoms
}

// absentBeside returns all the foreign libraries that a package's binaries miss along with one that is named after an
// absent framework. torch would also bring libc10.so, and no name tells that.
func absentBeside(fs *facts.Facts, p *facts.Package, framework string) (subjects []Subject) {
	isIts := func(fault inventory.Fault) bool {
		return fault.Absent() && pydist.IsLibraryOf(framework, fault.Library)
	}
	for _, o := range p.Outcomes {
		for _, fault := range o.Load.Faults {
			isUnnumbered := fault.Absent() && fs.Inv.FileTarget(fault.Library).IsForeign() && !hasNumber(fs, fault.Library)
			if isUnnumbered && slices.ContainsFunc(o.Load.Faults, isIts) {
				subjects = append(subjects, library(fs.Inv.FileTarget(fault.Library).Target, 0))
			}
		}
	}
	return subjects
}

// hasNumber tells a library of the system's, such as libnuma.so.1, from one that a Python package keeps to itself.
func hasNumber(fs *facts.Facts, name string) bool {
	split, _ := catalog.Split(name, fs.Inv.Host.Windows)
	return split.Number != ""
}

// majorOf returns the major that an installed distribution is built for, or zero. The distribution may be nil.
func majorOf(fs *facts.Facts, d *pydist.Distribution) int {
	if d == nil || fs.SurveyOf(d) == nil {
		return 0
	}
	return fs.SurveyOf(d).Major
}
