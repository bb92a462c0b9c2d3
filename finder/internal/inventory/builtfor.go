package inventory

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/pydist"
)

// Build is a package, or some binaries alone, whose CUDA major is asked for.
type Build struct {
	Distributions []*pydist.Distribution
	Binaries      []string
	// IgnoreRequirements is for a reader that judges the requirements by the answer.
	IgnoreRequirements bool
	// WorthSearching says whether the answer repays a search of large binaries, or of every package's
	// requirements. Nil means that it does.
	WorthSearching func() bool
}

func (b Build) isWorthSearching() bool { return b.WorthSearching == nil || b.WorthSearching() }

// BuiltFor is the one rule for a package's major. It returns the majors that the package has a build
// for, in order, or nil if nothing tells. Linked says that links told, which is no guess.
//
// The evidence, from the strongest down:
//
//  1. the CUDA libraries that its binaries link, or failing that those that it bundles;
//  2. its own name, such as cupy-cuda12x;
//  3. what it always requires;
//  4. if it links and bundles none, its GPU code, or failing that the file names among its strings;
//  5. what it requires under the extras that are in use.
//
// Weaker evidence only chooses among the majors that stronger evidence leaves.
func (inv *Inventory) BuiltFor(build Build) (majors []int, linked bool) {
	majors = inv.majorsIn(build.Binaries, inv.majorsLinkedBy)
	linked = majors != nil
	if !linked {
		majors = inv.majorsIn(build.Binaries, inv.majorOfBundled)
	}
	hasLibraries := majors != nil
	distributions := slices.DeleteFunc(slices.Clone(build.Distributions), inv.Packages.isLeftover)
	for _, d := range distributions {
		majors = narrow(majors, majorInOwnName(d))
	}
	if build.IgnoreRequirements {
		distributions = nil
	}
	for _, d := range distributions {
		majors = inv.Packages.narrowByRequirements(majors, d)
	}
	if !hasLibraries && len(majors) != 1 {
		majors = narrow(majors, inv.majorsInContents(build))
	}
	for _, d := range distributions {
		if len(majors) != 1 {
			majors = narrow(majors, inv.Packages.majorsOfExtrasInUse(d, build.isWorthSearching))
		}
	}
	return majors, linked
}

func (inv *Inventory) majorsIn(binaries []string, read func(path string) []int) (majors []int) {
	for _, path := range binaries {
		majors = append(majors, read(path)...)
	}
	return known(majors)
}

func (inv *Inventory) majorsLinkedBy(path string) (majors []int) {
	if file := inv.ReadNative(path); file != nil {
		for _, name := range slices.Concat(file.Needed, file.Delayed) {
			majors = append(majors, catalog.Identify(name, inv.Host.Windows).CUDA())
		}
	}
	return majors
}

func (inv *Inventory) majorOfBundled(path string) []int {
	if inv.ReadNative(path) == nil {
		return nil
	}
	return []int{catalog.IdentifyBundled(inv.Host.Base(path), inv.Host.Windows).CUDA()}
}

func (inv *Inventory) majorsInContents(build Build) []int {
	const quickToSearch = 1 << 20
	if inv.sizeOf(build.Binaries) > quickToSearch && !build.isWorthSearching() {
		return nil
	}
	if compiled := inv.majorsIn(build.Binaries, inv.majorOfCode); compiled != nil {
		return compiled
	}
	return inv.majorsIn(build.Binaries, inv.majorsNamedIn)
}

func (inv *Inventory) majorOfCode(path string) []int {
	if file := inv.ReadNative(path); file != nil {
		return []int{fatbin.Read(file).CUDA()}
	}
	return nil
}

// majorsNamedIn passes over our own library, which a wheel may bundle, and which names every major's files.
func (inv *Inventory) majorsNamedIn(path string) (majors []int) {
	if inv.ReadNative(path) == nil || IsOurLibrary(inv.Host.Base(path)) {
		return nil
	}
	for _, t := range inv.NamedIn(path) {
		majors = append(majors, t.ID.CUDA())
	}
	return majors
}

func (inv *Inventory) sizeOf(binaries []string) (size int64) {
	for _, path := range binaries {
		info, _ := inv.Host.Stat(path)
		size += info.Size
	}
	return size
}

// isLeftover reports whether a dist-info has outlived its install: it lists binaries, and all are gone.
func (p *Packages) isLeftover(d *pydist.Distribution) bool {
	binaries := p.BinariesOf(d)
	return len(binaries) > 0 && !slices.ContainsFunc(binaries, p.host.IsFile)
}

func majorInOwnName(d *pydist.Distribution) []int {
	return known([]int{catalog.MajorOfRelease(d.Name(), d.Version)})
}

// known returns majors in order, each once, without the zeros that stand for "unknown".
func known(majors []int) []int {
	return narrow(nil, slices.DeleteFunc(majors, func(major int) bool { return major == 0 }))
}

// narrow returns the allowed majors that weaker evidence also has, in order. Evidence that contradicts
// all of them is passed over, and nil allows any.
func narrow(allowed, weaker []int) []int {
	both := slices.DeleteFunc(slices.Clone(weaker), func(major int) bool { return allowed != nil && !slices.Contains(allowed, major) })
	if len(both) == 0 {
		return allowed
	}
	slices.Sort(both)
	return slices.Compact(both)
}
