package inventory

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/pydist"
)

// What Packages says of installed distributions, as against a package's files.

// OurName is that of our distribution and our module.
const OurName = "cudapathfinder"

// IsOurLibrary also knows the copies that auditwheel renames, such as libcudapathfinder-1a2b3c4d.so.
func IsOurLibrary(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, "lib"), OurName)
}

// OwnerOf returns the distribution that installed a file, or nil.
func (p *Packages) OwnerOf(path string) *pydist.Distribution {
	// The index, once something has needed it, spares a pass over every distribution.
	if holders := p.holders[p.host.Fold(path)]; len(holders) == 1 {
		return holders[0].By
	}
	return p.installed.OwnerOf(path)
}

// Requirements returns those of a distribution's requirements that apply here, under any extra.
func (p *Packages) Requirements(d *pydist.Distribution) []pydist.Requirement {
	return slices.DeleteFunc(slices.Clone(d.Requirements()), func(r pydist.Requirement) bool { return !r.MayApplyTo(p.platform) })
}

// Requires reports whether a distribution always requires another, directly.
func (p *Packages) Requires(d *pydist.Distribution, name string) bool {
	return slices.ContainsFunc(d.Requirements(), func(r pydist.Requirement) bool { return r.Name == name && r.AppliesTo(p.platform, "") })
}

// Demands tells which requirements are in force.
func (p *Packages) Demands() *pydist.Demands { return p.installed.Demands(p.platform) }

// Dependencies returns all that a distribution requires under any extra, if installed, nearest first.
func (p *Packages) Dependencies(d *pydist.Distribution) []*pydist.Distribution {
	return p.installed.Dependencies(d, p.platform, d.Extras()...)
}

// Installed returns the distributions that Python would use: of several with one name, only the first.
func (p *Packages) Installed() (installed []*pydist.Distribution) {
	seen := map[string]bool{}
	for _, d := range p.installed.All() {
		if name := d.Name(); !seen[name] {
			seen[name], installed = true, append(installed, d)
		}
	}
	return installed
}

// BinariesOf returns the libraries and extension modules that a distribution installed. The caller must not change them.
func (p *Packages) BinariesOf(d *pydist.Distribution) []string {
	paths, known := p.binaries[d]
	if known {
		return paths
	}
	mayHaveSome := slices.ContainsFunc(d.Record(), func(entry pydist.Entry) bool { return p.isBinary(entry.Path) })
	if mayHaveSome || len(d.Record()) == 0 || d.Editable() { // Files is costly, and most packages have none.
		for _, path := range d.Files() {
			if p.isBinary(path) {
				paths = append(paths, path)
			}
		}
	}
	p.binaries[d] = slices.Clip(paths)
	return p.binaries[d]
}

// Held is a binary, and the distribution that installed it.
type Held struct {
	Path string
	By   *pydist.Distribution
}

// Holders returns the installed binaries of a file name, or of a whole path. Its first answer reads every RECORD.
func (p *Packages) Holders(name string) []Held {
	if p.holders == nil {
		p.holders = map[string][]Held{}
		for _, d := range p.Installed() {
			for _, path := range p.BinariesOf(d) {
				for _, key := range []string{p.host.Fold(p.host.Base(path)), p.host.Fold(path)} {
					p.holders[key] = append(p.holders[key], Held{path, d})
				}
			}
		}
	}
	return p.holders[p.host.Fold(name)]
}
