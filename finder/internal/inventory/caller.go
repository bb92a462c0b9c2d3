package inventory

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// Caller is the package that a request is made for. This is on the path of every first preload, so it
// reads as little as answers each question.
type Caller struct {
	Name string

	inv *Inventory
	// distribution is nil for a binary that no package installed.
	distribution *pydist.Distribution
	binaries     []string
}

// CallerOf returns the distribution that owns the first of some binaries, or else the calling module.
// A binary that nobody owns stands for itself. A script has no caller, and gives nil.
func (inv *Inventory) CallerOf(binaries []string, module string) *Caller {
	if module == "" && inv.isVendored() {
		module = inv.Process.Self
	}
	for _, path := range append(slices.Clone(binaries[:min(1, len(binaries))]), module) {
		if !inv.Host.IsAbs(path) {
			continue
		}
		if d := inv.Packages.OwnerOf(inv.Host.Clean(path)); d != nil {
			return &Caller{Name: d.Name(), inv: inv, distribution: d}
		}
	}
	if len(binaries) > 0 {
		return &Caller{Name: inv.Host.Base(binaries[0]), inv: inv, binaries: binaries}
	}
	return nil
}

// CallerNamed returns an installed distribution as a caller, or nil.
func (inv *Inventory) CallerNamed(name string) *Caller {
	if d := inv.Sites.Distributions.Named(name); d != nil {
		return &Caller{Name: d.Name(), inv: inv, distribution: d}
	}
	return nil
}

// isVendored reports whether our library is the copy that auditwheel put into another package's wheel.
func (inv *Inventory) isVendored() bool {
	_, inLibs := inv.Host.CutSuffix(inv.Host.Clean(inv.Process.Self), "*.libs/*")
	return inLibs && inv.Process.Python == nil
}

// Majors returns the majors that the caller is built for, or nil. Large binaries are searched only if the
// answer matters.
func (c *Caller) Majors(matters func() bool) []int {
	build := Build{Binaries: c.binaries, WorthSearching: matters}
	if d := c.distribution; d != nil {
		build.Distributions, build.Binaries = []*pydist.Distribution{d}, c.inv.Packages.BinariesOf(d)
	}
	majors, _ := c.inv.BuiltFor(build)
	return majors
}

// MajorsIfLarge returns what the metadata alone tells of a package with so many files that listing its binaries
// would double the time of a preload. For any other it returns nil.
func (c *Caller) MajorsIfLarge() []int {
	const quickToParse = 64 << 10
	d, h := c.distribution, c.inv.Host
	if d == nil {
		return nil
	}
	if record, _ := h.Stat(h.Join(d.Site, d.Dir+"/RECORD")); record.Size <= quickToParse {
		return nil
	}
	return c.inv.Packages.narrowByRequirements(majorInOwnName(d), d)
}

// Minimum returns the oldest version of a file's package that the caller requires, or "".
func (c *Caller) Minimum(file *Candidate) version.Version {
	if c == nil || c.distribution == nil {
		return ""
	}
	return c.inv.Packages.Minimum(c.distribution, file.Package, file.CUDA)
}

// Minimum returns the oldest version of a CUDA package that a distribution requires under a major, or "".
// Of requirements under several extras, which may be alternatives, the lowest counts.
func (p *Packages) Minimum(d *pydist.Distribution, wanted *catalog.Package, cuda int) version.Version {
	var always, underExtras version.Version
	for _, r := range p.Requirements(d) {
		if wanted == nil || !wanted.HasWheel(r.Name) || cuda != 0 && !slices.Contains(MajorsOf(r), cuda) {
			continue
		}
		switch minimum := r.Range.Minimum(); {
		case r.AppliesTo(p.platform, ""):
			always = newer(always, minimum)
		case underExtras == "" || minimum.Compare(underExtras) < 0:
			underExtras = minimum
		}
	}
	if always != "" {
		return always
	}
	return underExtras
}

func newer(a, b version.Version) version.Version {
	if a.Compare(b) < 0 {
		return b
	}
	return a
}
