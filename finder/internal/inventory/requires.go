package inventory

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/pydist"
)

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
			underExtras = append(underExtras, MajorsToldBy(r)...)
		}
	}
	return narrow(p.narrowByRequirements(majorInOwnName(d), d), underExtras)
}

// narrowByRequirements lets each requirement that always applies narrow some majors.
func (p *Packages) narrowByRequirements(majors []int, d *pydist.Distribution) []int {
	for _, r := range d.Requires(p.platform) {
		majors = narrow(majors, MajorsToldBy(r))
	}
	return majors
}

// majorsOfExtrasInUse returns the majors that a distribution's extras tell, of those that are most surely in use.
// They may be alternatives, so each counts.
func (p *Packages) majorsOfExtrasInUse(d *pydist.Distribution, isWorthReadingAll func() bool) []int {
	told := func(demands *pydist.Demands, least pydist.Use) (majors []int) {
		for _, r := range d.Requirements() {
			if its := MajorsToldBy(r); its != nil && !r.AppliesTo(p.platform, "") && demands.Weigh(d, r).Use >= least {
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

// MajorsToldBy is MajorsOf, except that a requirement of tools alone tells nothing of the package that has it.
func MajorsToldBy(r pydist.Requirement) []int {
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
