package advice

import (
	"slices"
	"sync"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// environment is what is installed, and what that demands. Making a cure only reads it.
type environment struct {
	inv       *inventory.Inventory
	installed *pydist.Environment
	platform  pydist.Platform
	demands   *pydist.Demands
	manager   func() manager
}

func newEnvironment(inv *inventory.Inventory) *environment {
	installed, platform := inv.Sites.Distributions, inv.Platform()
	return &environment{inv, installed, platform, installed.Demands(platform), sync.OnceValue(func() manager { return findManager(inv) })}
}

func (e *environment) machine() catalog.Platform {
	return catalog.Platform{OS: e.inv.Process.OS, Arch: e.inv.Process.Arch}
}

// runnableMajors returns the majors that the driver runs, and that have not dropped a GPU that is known.
func (e *environment) runnableMajors() []int {
	return slices.DeleteFunc(catalog.Majors(), func(major int) bool { return !e.inv.Driver().Runs(major) || e.inv.GPUDroppedBy(major) != nil })
}

// installedMajors returns the majors that the environment has the basic libraries of.
func (e *environment) installedMajors() []int {
	majors := []int{e.manager().condaMajor}
	for _, name := range []string{"cudart", "cublas", "nvrtc"} {
		for _, d := range e.inv.Sites.Wheels(catalog.LibraryNamed(name).Package) {
			majors = append(majors, catalog.MajorOf(d.Version))
		}
	}
	return majors
}

// wheelOf returns a package's installed wheel for a major, or nil. A placeholder doesn't count.
func (e *environment) wheelOf(pkg *catalog.Package, cuda int) *pydist.Distribution {
	d := e.installed.Named(pkg.WheelFor(cuda))
	if d == nil || pkg.FollowsCUDA && d.Version.Major() != cuda {
		return nil
	}
	return d
}

// distribution returns an installed release, or nil.
func (e *environment) distribution(release model.Release) *pydist.Distribution {
	for _, d := range e.installed.All() {
		if d.Version == release.Version && d.Name() == pydist.NormalizeName(release.Name) {
			return d
		}
	}
	return nil
}

func (e *environment) allTargets() (targets []inventory.Target) {
	for i := range catalog.Libraries {
		targets = append(targets, e.inv.LibraryTarget(&catalog.Libraries[i]))
	}
	for _, kind := range model.Kinds {
		for _, entry := range catalog.TableOf(kind) {
			targets = append(targets, e.target(kind, entry.Name))
		}
	}
	return targets
}

func (e *environment) target(kind model.Kind, name string) inventory.Target {
	t, _ := e.inv.LookUp(kind, name)
	return t
}

// canAskFor reports whether a command may name an installed package. pip takes the installed copy, wherever that
// came from, but a project's tool would look for it on the index.
func (e *environment) canAskFor(d *pydist.Distribution) bool {
	return d.Version.Valid() && !isCondas(d) && catalog.PackageOfWheel(d.Name()) == nil && (d.FromIndex() || !e.manager().isProject)
}

// demand is a requirement that is in force.
type demand struct {
	pydist.Demand
	// through is the requirement of cuda-toolkit that passes this one on, or nil.
	through *pydist.Requirement
}

// demandsOn returns the demands on a name. One of cuda-toolkit's counts as that of the package that asks for the toolkit's extra.
func (e *environment) demandsOn(name string) (found []demand) {
	if name == "" {
		return nil
	}
	for _, d := range e.demands.On(name) {
		found = append(found, e.traced(d))
	}
	return append(found, e.throughAbsentToolkit(name)...)
}

func (e *environment) traced(d pydist.Demand) demand {
	if d.By.Name() == catalog.ToolkitWheel {
		for _, request := range e.demands.On(catalog.ToolkitWheel) {
			if slices.Contains(request.Extras, d.Extra) {
				return passedOn(request, d.Requirement)
			}
		}
	}
	return demand{Demand: d}
}

func passedOn(request pydist.Demand, r pydist.Requirement) demand {
	return demand{pydist.Demand{Requirement: r, By: request.By, Extra: request.Extra, Use: request.Use}, &request.Requirement}
}

// throughAbsentToolkit stands in for the metadata of a cuda-toolkit that is required, but not installed.
func (e *environment) throughAbsentToolkit(name string) (found []demand) {
	pkg := catalog.PackageOfWheel(name)
	if pkg == nil || e.installed.Named(catalog.ToolkitWheel) != nil {
		return nil
	}
	for _, request := range e.demands.On(catalog.ToolkitWheel) {
		for _, cuda := range inventory.MajorsOf(request.Requirement) {
			if slices.ContainsFunc(toolkitPackages(request.Requirement), func(p *catalog.Package) bool { return p.WheelFor(cuda) == name }) {
				found = append(found, passedOn(request, pydist.Requirement{Name: name, Range: inToolkit(pkg, request.Range)}))
			}
		}
	}
	return found
}

func toolkitPackages(r pydist.Requirement) (packages []*catalog.Package) {
	for _, extra := range r.Extras {
		packages = append(packages, catalog.ToolkitExtra(extra)...)
	}
	return packages
}

// inToolkit returns what some versions of cuda-toolkit are known to allow of a package.
func inToolkit(pkg *catalog.Package, toolkit version.Range) version.Range {
	if release := soleRelease(toolkit); release != "" {
		return rangeOf(pkg.InToolkit(release))
	}
	return version.Range{}
}

func allowedBy(demands []demand) (allowed version.Range) {
	for _, d := range demands {
		allowed = allowed.Intersect(d.Range)
	}
	return allowed
}

// describe returns demands as a reason holds them.
func describe(demands []demand) (described []model.Demand) {
	for _, d := range demands {
		each := model.Demand{By: d.By.Release(), Requirement: d.String(), Extra: d.Extra}
		if d.through != nil {
			each.Through = d.through.Name + d.through.Range.String()
		}
		described = append(described, each)
	}
	return slices.Compact(described)
}
