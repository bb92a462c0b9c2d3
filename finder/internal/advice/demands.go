package advice

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// demand is a requirement that is in force.
type demand struct {
	pydist.Demand
	// through is the requirement of cuda-toolkit that passes this one on, or nil.
	through *pydist.Requirement
}

// demands answers what the installed packages require of a wheel.
type demands struct {
	*pydist.Demands
	installed *pydist.Environment
	platform  pydist.Platform
}

// on returns the demands on a name. One of cuda-toolkit's counts as that of the package that asks for the toolkit's extra.
func (ds *demands) on(name string) (found []demand) {
	for _, d := range ds.On(name) {
		found = append(found, ds.traced(d))
	}
	return append(found, ds.throughAbsentToolkit(name)...)
}

func (ds *demands) traced(d pydist.Demand) demand {
	if d.By.Name() == catalog.ToolkitWheel {
		for _, request := range ds.On(catalog.ToolkitWheel) {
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
func (ds *demands) throughAbsentToolkit(name string) (found []demand) {
	pkg := catalog.PackageOfWheel(name)
	if pkg == nil || ds.installed.Named(catalog.ToolkitWheel) != nil {
		return nil
	}
	for _, request := range ds.On(catalog.ToolkitWheel) {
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
		each := model.Demand{By: releaseOf(d.By), Requirement: d.String(), Extra: d.Extra}
		if d.through != nil {
			each.Through = d.through.Name + d.through.Range.String()
		}
		if !slices.Contains(described, each) {
			described = append(described, each)
		}
	}
	return described
}

func releaseOf(d *pydist.Distribution) model.Release {
	return model.Release{Name: d.Name(), Version: d.Version}
}
