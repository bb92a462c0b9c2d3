package inventory

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// required returns the libraries of the wheels that a distribution asks for, under any extra.
func (inv *Inventory) required(d *pydist.Distribution) (wants []Want) {
	for _, r := range inv.Packages.Requirements(d) {
		for _, library := range inv.librariesOf(r) {
			want := Want{Target: inv.LibraryTarget(library), Evidence: model.Required, By: d.MetadataPath(), Majors: MajorsOf(r)}
			want.UnderExtra = !r.AppliesTo(inv.Packages.platform, "")
			if want.Target.IsShipped() {
				wants = append(wants, want)
			}
		}
	}
	return wants
}

// librariesOf returns one library to stand for each CUDA wheel that a requirement brings.
func (inv *Inventory) librariesOf(r pydist.Requirement) (libraries []*catalog.Library) {
	add := func(isBrought func(*catalog.Package) bool) {
		if library := inv.libraryFor(isBrought); library != nil {
			libraries = append(libraries, library)
		}
	}
	if r.Name != catalog.ToolkitWheel {
		add(func(p *catalog.Package) bool { return p.HasWheel(r.Name) })
		return libraries
	}
	for _, extra := range r.Extras {
		for _, brought := range catalog.ToolkitExtra(extra) {
			add(func(p *catalog.Package) bool { return p == brought })
		}
	}
	return libraries
}

// libraryFor returns a wheel's first library, unless only a later one is installed, as after
// nvToolsExt became nvtx3interop.
func (inv *Inventory) libraryFor(isBrought func(*catalog.Package) bool) (first *catalog.Library) {
	for i := range catalog.Libraries {
		library := &catalog.Libraries[i]
		if library.Package == nil || !isBrought(library.Package) {
			continue
		}
		if inv.Candidates.Any(inv.LibraryTarget(library)) {
			return library
		}
		if first == nil {
			first = library
		}
	}
	return first
}

// MajorsOf returns the CUDA majors that a requirement allows, or nil if it says nothing of them.
// A name such as libraft-cu12 tells its major, whoever publishes it.
func MajorsOf(r pydist.Requirement) []int {
	if major := catalog.MajorInName(r.Name); major != 0 {
		return []int{major}
	}
	if r.Name == catalog.ToolkitWheel {
		return majorsInRange(r, 0)
	}
	for p := range catalog.Packages {
		switch {
		case p.Wheel13 != r.Name:
		case p.FollowsCUDA:
			return majorsInRange(r, catalog.FirstWithoutSuffix)
		default:
			return []int{catalog.FirstWithoutSuffix}
		}
	}
	return nil
}

// majorsInRange serves a wheel whose version is CUDA's. Its lower bound may be a major that the catalog lacks.
func majorsInRange(r pydist.Requirement, oldest int) []int {
	majors := catalog.Majors()
	if bound := r.Range.Minimum().Major(); bound > majors[len(majors)-1] {
		majors = append(majors, bound)
	}
	return slices.DeleteFunc(majors, func(major int) bool { return major < oldest || !r.Range.AllowsMajor(major) })
}

// DeclaredMajors returns the majors whose wheels a distribution's metadata would install, with any extra, or nil.
// That is what to offer a user who has none. Inventory.BuiltFor says what the package is built for.
func (p *Packages) DeclaredMajors(d *pydist.Distribution) []int {
	var underExtras []int
	for _, r := range p.Requirements(d) {
		if !r.AppliesTo(p.platform, "") {
			underExtras = append(underExtras, majorsToldBy(r)...)
		}
	}
	return narrow(p.narrowByRequirements(majorInOwnName(d), d), underExtras)
}

// narrowByRequirements lets each requirement that always applies narrow some majors.
func (p *Packages) narrowByRequirements(majors []int, d *pydist.Distribution) []int {
	for _, r := range d.Requires(p.platform) {
		majors = narrow(majors, majorsToldBy(r))
	}
	return majors
}

// majorsOfExtrasInUse returns the majors that a distribution's extras tell, of those that are most surely in use.
// They may be alternatives, so each counts.
func (p *Packages) majorsOfExtrasInUse(d *pydist.Distribution, isWorthReadingAll func() bool) []int {
	told := func(demands *pydist.Demands, least pydist.Use) (majors []int) {
		for _, r := range d.Requirements() {
			if its := majorsToldBy(r); its != nil && !r.AppliesTo(p.platform, "") && demands.Weigh(d, r).Use >= least {
				majors = append(majors, its...)
			}
		}
		return known(majors)
	}
	demands := p.installed.Demands(p.platform)
	own := demands.Among([]*pydist.Distribution{d})
	// Which extras other packages ask for takes reading every METADATA.
	evident := told(own, pydist.Evident)
	if len(evident) == 1 || told(own, pydist.Unused) == nil || !isWorthReadingAll() {
		return evident
	}
	return narrow(told(demands, pydist.Evident), told(demands, pydist.Certain))
}

// majorsToldBy is MajorsOf, except that a requirement of tools alone tells nothing of the package that has it.
func majorsToldBy(r pydist.Requirement) []int {
	if majors := MajorsOf(r); len(majors) > 0 && !bringsOnlyTools(r, majors[0]) {
		return majors
	}
	return nil
}

func bringsOnlyTools(r pydist.Requirement, major int) bool {
	if r.Name != catalog.ToolkitWheel {
		return catalog.HasOnlyTools(r.Name)
	}
	for _, extra := range r.Extras {
		for _, brought := range catalog.ToolkitExtra(extra) {
			if !catalog.HasOnlyTools(brought.WheelFor(major)) {
				return false
			}
		}
	}
	return len(r.Extras) > 0
}

// IsOnlyADependency reports whether some installed package always requires a distribution, and none with an extra.
// Its extras are then unlikely to have been asked for.
func (p *Packages) IsOnlyADependency(d *pydist.Distribution) (isRequired bool) {
	name := d.Name()
	for _, other := range p.installed.All() {
		for _, r := range other.Requirements() {
			if other == d || r.Name != name || !r.AppliesTo(p.platform, "") {
				continue
			}
			if len(r.Extras) > 0 {
				return false
			}
			isRequired = true
		}
	}
	return isRequired
}
