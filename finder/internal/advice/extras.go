package advice

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// installExtra gets a wheel through an extra of an affected package, such as gpu[cu12], and reports whether one would do.
// The package's version is pinned, so that the installer leaves it as it is.
func (p wheelPlanner) installExtra(r requirement) bool {
	alwaysBrings := map[*pydist.Distribution]bool{}
	for _, each := range p.demandsOn(r.Name) {
		alwaysBrings[each.By] = alwaysBrings[each.By] || each.Extra == ""
	}
	for _, d := range p.need.affected {
		if alwaysBrings[d] || !p.canAskFor(d) {
			continue
		}
		for _, extra := range p.smallestFirst(d) {
			if p.installThrough(d, []string{extra}, d.Requires(p.platform, extra), r) {
				return true
			}
		}
	}
	return false
}

// completePackage gets a wheel by asking for an affected package that requires it, if that package lacks other
// requirements too, as after an install with --no-deps. CUDA's wheels alone would leave its import failing.
func (p wheelPlanner) completePackage(r requirement) bool {
	for _, d := range p.need.affected {
		all := d.Requires(p.platform)
		absent := p.demands.Absent(d)
		rest := slices.DeleteFunc(slices.Clone(all), func(declared pydist.Requirement) bool {
			isAbsent := slices.ContainsFunc(absent, func(r pydist.Requirement) bool { return r.Name == declared.Name })
			return isAbsent && declared.URL == "" && inventory.MajorsOf(declared) == nil
		})
		if len(rest) < len(all) && p.canAskFor(d) && p.installThrough(d, nil, rest, r) {
			return true
		}
	}
	return false
}

// installThrough names a package in the command, if its requirements bring a wheel and harm nobody.
func (p wheelPlanner) installThrough(d *pydist.Distribution, extras []string, requirements []pydist.Requirement, r requirement) bool {
	all, ok := p.broughtBy(requirements, r.cuda)
	at := slices.IndexFunc(all, func(brought requirement) bool { return brought.Name == r.Name })
	if !ok || at < 0 || all[at].Range.Intersect(r.Range).IsEmpty() {
		return false
	}
	p.require(requirement{Requirement: pydist.Requirement{Name: d.Name(), Extras: extras, Range: exactly(d.Version)}})
	p.require(all...)
	p.require(r.broughtWithin(p.majorOnly(r)))
	return true
}

// smallestFirst returns a package's extras, with those that the plan has already ahead of the rest.
func (p wheelPlanner) smallestFirst(d *pydist.Distribution) []string {
	size := func(extra string) int {
		if planned := p.planned(d.Name()); planned != nil && slices.Contains(planned.Extras, extra) {
			return -1
		}
		return len(d.AddedBy(p.platform, extra))
	}
	return slices.SortedStableFunc(slices.Values(d.Extras()), func(a, b string) int { return cmp.Compare(size(a), size(b)) })
}

// broughtBy returns what an installer would add for some requirements. It fails unless all of that is CUDA of one
// major, and harms nobody.
func (p wheelPlanner) broughtBy(requirements []pydist.Requirement, cuda int) (all []requirement, ok bool) {
	for _, declared := range requirements {
		if p.installed.Meets(declared) && len(declared.Extras) == 0 || !catalog.IsCUDAWheel(declared.Name) && p.installed.Meets(declared) {
			continue
		}
		if !catalog.IsCUDAWheel(declared.Name) || declared.URL != "" || !slices.Contains(inventory.MajorsOf(declared), cuda) {
			return nil, false
		}
		for _, r := range wheelsIn(declared, cuda) {
			r.Range = r.within.Intersect(p.allowed(r.Name))
			if r.Range.IsEmpty() {
				return nil, false
			}
			if r.pkg == nil {
				all = append(all, r)
				continue
			}
			r.Range = preferring(r.Range, p.inStep(r.pkg, cuda))
			all = append(all, p.withPulls(r)...)
		}
	}
	return all, p.overwritten(all, false) == nil
}

// wheelsIn returns the wheels that a requirement names: itself, and for cuda-toolkit those of its extras.
func wheelsIn(declared pydist.Requirement, cuda int) []requirement {
	own := requirement{Requirement: pydist.Requirement{Name: declared.Name}, pkg: catalog.PackageOfWheel(declared.Name), cuda: cuda}
	all := []requirement{own.broughtWithin(declared.Range)}
	if declared.Name != catalog.ToolkitWheel {
		return all
	}
	all[0].Range = declared.Range
	for _, pkg := range toolkitPackages(declared) {
		if pkg.WheelFor(cuda) != "" {
			all = append(all, wheel(pkg, cuda, version.Range{}).broughtWithin(inToolkit(pkg, declared.Range)))
		}
	}
	return all
}

// declared returns the versions of a wheel that the affected packages name under an extra, which a loose wheel
// keeps to if it can.
func (p wheelPlanner) declared(name string) (versions version.Range) {
	for _, d := range p.need.affected {
		for _, r := range p.inv.Packages.Requirements(d) {
			if r.Name == name {
				versions = preferring(versions, r.Range)
			}
		}
	}
	return versions
}
