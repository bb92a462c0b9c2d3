package check

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
	"cudapathfinder/finder/internal/wants"
)

// use is one of CUDA's libraries, under one major, that a wheel takes from outside itself.
type use struct {
	// WheelUse has the strongest evidence, and the files that give it.
	model.WheelUse
	item  catalog.Item
	major int
	// optional says that the package can be imported without it.
	optional bool
	// needed is what the binaries can't be loaded without, and advised also has the build's own release
	// as a minimum. Their names are empty if no wheel is known.
	needed, advised advice.Declaration
	// symbol is the import that sets the minimum of needed, if one does.
	symbol string
}

// uses is all that a wheel takes from CUDA's packages, in order of major.
type uses struct {
	all []*use
	// majors are those that the binaries show. They are certain if links show them, and not just strings.
	majors  []int
	certain bool
}

// usesOf sums up a wheel's wants. The given major, which may be zero, serves where the binaries show none.
func usesOf(c *contents, declared *declarations, given int) *uses {
	u := &uses{}
	build := inventory.Build{Distributions: c.usage.Package.Distributions, Binaries: c.usage.Package.Binaries, IgnoreRequirements: true}
	u.majors, u.certain = c.inv.BuiltFor(build)
	majors := u.majors
	if majors == nil {
		majors = assumedMajors(c, given)
	}
	for _, w := range c.wants {
		if w.Target.Package() == nil { // The driver is no wheel's to install.
			continue
		}
		for _, major := range majorsOf(w, majors) {
			u.add(c, w, major)
		}
	}
	slices.SortStableFunc(u.all, func(a, b *use) int {
		return cmp.Or(a.major-b.major, strings.Compare(a.item.Library.Name, b.item.Library.Name))
	})
	for _, each := range u.all {
		each.By = sortedSet(each.By)
		each.declare(c)
		each.optional = c.usage.SeemsOptional(each.item.Library, each.major, c.links) && !declared.supplies(each)
	}
	return u
}

// compiledBy returns the oldest toolkit release that could have written some PTX, or "".
func compiledBy(code fatbin.Code) version.Version {
	isas := code.PTXVersions()
	if len(isas) == 0 {
		return ""
	}
	release, _ := catalog.ReleaseForPTX(isas[len(isas)-1])
	return release.CUDA
}

// assumedMajors serves a wheel that links only such libraries as libcurand.so.10, which every major has.
func assumedMajors(c *contents, given int) []int {
	if given != 0 {
		return []int{given}
	}
	return c.inv.Packages.DeclaredMajors(c.distribution)
}

// majorsOf returns those of a wheel's majors that a want is under. A string may suit none of them.
func majorsOf(w wants.Want, ofWheel []int) []int {
	if w.Evidence == model.Linked && w.Majors != nil {
		return w.Majors
	}
	if linked := w.Binary.LinkedMajors(); linked != nil {
		ofWheel = linked[:1]
	}
	suiting := func(majors []int) []int {
		return slices.DeleteFunc(slices.Clone(majors), func(major int) bool {
			return !w.Target.ID.Serves(major) || w.Majors != nil && !slices.Contains(w.Majors, major)
		})
	}
	if majors := suiting(ofWheel); len(majors) > 0 || ofWheel != nil && !w.Evidence.AtLoad() {
		return majors
	}
	majors := suiting(catalog.Majors())
	return majors[max(0, len(majors)-1):] // Nothing tells, so take the newest.
}

func (u *uses) add(c *contents, w wants.Want, major int) {
	next := &use{
		WheelUse: model.WheelUse{Library: w.Target.Name, By: []string{c.name(w.By)}, Evidence: w.Evidence},
		item:     catalog.Item{Library: w.Target.ID.Library, FileName: w.Target.FileName}, major: major,
	}
	at := slices.IndexFunc(u.all, func(each *use) bool { return each.item.Library == next.item.Library && each.major == major })
	strength := []model.Evidence{model.Named, model.Called, model.Linked}
	switch {
	case at < 0:
		u.all = append(u.all, next)
	case slices.Index(strength, w.Evidence) > slices.Index(strength, u.all[at].Evidence):
		u.all[at] = next
	case w.Evidence == u.all[at].Evidence:
		u.all[at].By = append(u.all[at].By, next.By...)
		if w.Evidence == model.Named && next.Library != u.all[at].Library { // It tries several names, so any release may do.
			u.all[at].Library, u.all[at].item.FileName = next.item.Library.Name, ""
		}
	}
}

// declare works out the requirement for a use.
func (u *use) declare(c *contents) {
	var bySymbols, byCode version.Version
	for _, b := range c.own {
		if !slices.Contains(u.By, c.name(b.Path)) {
			continue
		}
		if release, symbol := u.newestSymbol(b); release.Compare(bySymbols) > 0 {
			bySymbols, u.symbol = release, symbol
		}
		// Kernels register themselves with the runtime. The other packages' versions are not the toolkit's.
		if release := compiledBy(c.code[b]); u.item.Library.Name == "cudart" && u.isMinimum(release) && release.Compare(byCode) > 0 {
			byCode = release
		}
	}
	u.needed, _ = advice.Declare(u.item, u.major, c.machine.platform, bySymbols)
	u.advised, _ = advice.Declare(u.item, u.major, c.machine.platform, slices.MaxFunc([]version.Version{bySymbols, byCode}, version.Version.Compare))
	u.Requirement = u.advised.String()
}

// newestSymbol finds the import whose name carries the latest release, as __nvJitLinkCreate_12_9 does.
func (u *use) newestSymbol(b *inventory.Binary) (newest version.Version, name string) {
	for _, symbol := range slices.Concat(b.File.ImportsFrom(u.item.FileName), b.File.ImportsFrom("")) {
		release := advice.MinimumFor(symbol.Name)
		if !symbol.Weak && u.isMinimum(release) && release.Compare(newest) > 0 && catalog.OwnerOf(symbol.Name) == u.item.Library {
			newest, name = release, symbol.Name
		}
	}
	return newest, name
}

// isMinimum reports whether a release of CUDA says more of the library's version than the major does.
func (u *use) isMinimum(release version.Version) bool {
	return u.item.Package().FollowsCUDA && release.Major() == u.major && release.Minor() > 0
}

// requirements returns the Requires-Dist lines that the wheel needs, and those that only a part of it may use.
func (u *uses) requirements() (requires, optional []string) {
	var firm, loose []advice.Declaration
	for _, each := range u.all {
		switch {
		case each.advised.Name == "":
		case each.optional:
			loose = append(loose, each.advised)
		default:
			firm = append(firm, each.advised)
		}
	}
	severalMajors := len(u.majors) > 1 || len(u.all) > 0 && u.all[0].major != u.all[len(u.all)-1].major
	// The lines keep their order, so those past the firm ones name the wheels that no firm line does.
	requires = advice.RequiresDist(firm, severalMajors)
	return requires, advice.RequiresDist(slices.Concat(firm, loose), severalMajors)[len(requires):]
}
