package pydist

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
)

// Use says whether a requirement or an extra is in force, and how surely. No installer notes which extras it was asked for.
type Use int

// The uses, from the weakest.
const (
	Unused Use = iota
	// Evident is a guess: what is installed looks as if an extra had been asked for.
	Evident
	// Certain is of a requirement that always applies, and of an extra that a certain requirement asks for.
	Certain
)

// Demand is a requirement that is in force.
type Demand struct {
	Requirement
	By *Distribution
	// Extra is the extra of By that has the requirement, or "" if the requirement always applies.
	Extra string
	Use   Use
}

// Demands tells what the installed distributions require of each other. Its first answer reads the headers of
// every METADATA, and asking about all of them costs little more.
type Demands struct {
	env      *Environment
	platform Platform
	among    func() []*Distribution

	// requirers maps a name to the distributions that have a requirement of it, whatever its marker.
	requirers map[string][]*Distribution
	// requested holds the extras that requirements ask for.
	requested map[extraOf]Use
	evident   map[extraOf]bool
	on        map[string][]Demand
}

type extraOf struct{ name, extra string }

// Demands returns the demands of all distributions. Every caller gets the same index.
func (e *Environment) Demands(p Platform) *Demands {
	if e.demands == nil || e.demands.platform != p {
		e.demands = &Demands{env: e, platform: p, among: e.All}
	}
	return e.demands
}

// Among returns the demands of only some distributions, and reads no others.
func (ds *Demands) Among(distributions []*Distribution) *Demands {
	return &Demands{env: ds.env, platform: ds.platform, among: func() []*Distribution { return distributions }}
}

// On returns what other distributions demand of a normalized name.
func (ds *Demands) On(name string) []Demand {
	ds.read()
	found, ok := ds.on[name]
	if !ok {
		for _, d := range ds.requirers[name] {
			found = append(found, ds.inForce(d, func(r Requirement) bool { return r.Name == name })...)
		}
		ds.on[name] = found
	}
	return found
}

// Of returns what a distribution demands of others.
func (ds *Demands) Of(d *Distribution) []Demand {
	return ds.inForce(d, func(Requirement) bool { return true })
}

func (ds *Demands) inForce(d *Distribution, isWanted func(Requirement) bool) (found []Demand) {
	for _, r := range d.Requirements() {
		if r.Name == d.Name() || !isWanted(r) {
			continue
		}
		if demand := ds.Weigh(d, r); demand.Use != Unused {
			found = append(found, demand)
		}
	}
	return found
}

// Weigh tells whether one of a distribution's requirements is in force, and by which extra.
func (ds *Demands) Weigh(d *Distribution, r Requirement) Demand {
	demand := Demand{Requirement: r, By: d}
	if r.AppliesTo(ds.platform, "") {
		demand.Use = Certain
		return demand
	}
	for _, extra := range d.Extras() {
		if r.AppliesTo(ds.platform, extra) && ds.UseOf(d, extra) > demand.Use {
			demand.Extra, demand.Use = extra, ds.UseOf(d, extra)
		}
	}
	if demand.Use != Certain && ds.isBoundOnPlugIn(d, r) {
		at := slices.IndexFunc(d.Extras(), func(extra string) bool { return r.AppliesTo(ds.platform, extra) })
		if at >= 0 {
			demand.Extra, demand.Use = d.Extras()[at], Certain
		}
	}
	return demand
}

// isBoundOnPlugIn holds for a core's requirement of its own plug-in, once that is installed: whichever extra brought it,
// the core then uses it. Of bounds under several extras, those that it meets count, if there are any.
func (ds *Demands) isBoundOnPlugIn(core *Distribution, r Requirement) bool {
	if !IsPlugInOf(core.Name(), r.Name) || catalog.IsCUDAWheel(r.Name) || ds.env.Named(r.Name) == nil {
		return false
	}
	isMet := func(other Requirement) bool {
		return other.Name == r.Name && other.MayApplyTo(ds.platform) && ds.env.Meets(other)
	}
	return isMet(r) || !slices.ContainsFunc(core.Requirements(), isMet)
}

// Absent returns what a distribution always requires that isn't installed, other than CUDA's wheels.
func (ds *Demands) Absent(d *Distribution) []Requirement {
	return slices.DeleteFunc(d.Requires(ds.platform), func(r Requirement) bool { return catalog.IsCUDAWheel(r.Name) || ds.env.Named(r.Name) != nil })
}

// UseOf tells whether one of a distribution's extras is in use.
func (ds *Demands) UseOf(d *Distribution, extra string) Use {
	ds.read()
	use := ds.requested[extraOf{d.Name(), extra}]
	if use == Unused && ds.isEvident(d, extra) {
		return Evident
	}
	return use
}

// isEvident reports whether most of an extra's CUDA wheels are installed as it asks, and all else that it names.
// A later install may have moved or removed a few.
func (ds *Demands) isEvident(d *Distribution, extra string) bool {
	key := extraOf{d.Name(), extra}
	if _, ok := ds.evident[key]; !ok {
		metWheels, unmetWheels, lacksOthers := 0, 0, false
		for _, r := range d.AddedBy(ds.platform, extra) {
			switch isMet := ds.env.Meets(r); {
			case !catalog.IsCUDAWheel(r.Name):
				lacksOthers = lacksOthers || !isMet
			case isMet:
				metWheels++
			default:
				unmetWheels++
			}
		}
		ds.evident[key] = !lacksOthers && metWheels > unmetWheels
	}
	return ds.evident[key]
}

// read builds the index. It parses whole requirements only of the few distributions that ask for an extra.
func (ds *Demands) read() {
	if ds.requirers != nil {
		return
	}
	ds.requirers, ds.on = map[string][]*Distribution{}, map[string][]Demand{}
	ds.requested, ds.evident = map[extraOf]Use{}, map[extraOf]bool{}
	for _, d := range ds.among() {
		names, asksForExtra := d.requiredNames()
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			ds.requirers[name] = append(ds.requirers[name], d)
		}
		if !asksForExtra {
			continue
		}
		ds.request(d.Requires(ds.platform), Certain)
		for _, extra := range d.Extras() {
			if ds.isEvident(d, extra) {
				ds.request(d.AddedBy(ds.platform, extra), Evident)
			}
		}
	}
}

// request notes the extras that some requirements ask for, and those that the extras ask for in turn.
func (ds *Demands) request(requirements []Requirement, use Use) {
	for _, r := range requirements {
		for _, extra := range r.Extras {
			if key := (extraOf{r.Name, extra}); ds.requested[key] < use {
				ds.requested[key] = use
				if d := ds.env.Named(r.Name); d != nil {
					ds.request(d.AddedBy(ds.platform, extra), use)
				}
			}
		}
	}
}

// requiredNames returns the names in all of a distribution's requirements. It keeps none of the METADATA.
func (d *Distribution) requiredNames() (names []string, asksForExtra bool) {
	if d.isEgg() || d.known != nil && d.known.requirements.done {
		for _, r := range d.Requirements() {
			names, asksForExtra = append(names, r.Name), asksForExtra || len(r.Extras) > 0
		}
		return names, asksForExtra
	}
	for _, line := range valuesOf(parseHeaders(readHeaders(d.env.host, d.MetadataPath())), "Requires-Dist") {
		name, rest := cutName(line)
		names, asksForExtra = append(names, NormalizeName(name)), asksForExtra || strings.HasPrefix(rest, "[")
	}
	return names, asksForExtra
}
