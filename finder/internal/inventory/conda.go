package inventory

import (
	"encoding/json"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// Conda reads conda-meta, where a conda environment has a record of each package.
type Conda struct {
	host     *host.Host
	packages *Packages
	// forCUDA is filled in on first use, and byInfo has those packages by the metadata folders that they installed.
	forCUDA []*CondaPackage
	byInfo  map[string]*CondaPackage
}

// CondaPackage is one installed conda package.
type CondaPackage struct {
	Name    string
	Version version.Version
	Build   string
	// Record is its file in conda-meta.
	Record string
	// Distributions are the names of the Python distributions that it installed, which then stand for it.
	Distributions []string

	depends, binaries []string
}

// Depends returns the names of the packages that it depends on.
func (p *CondaPackage) Depends() []string { return p.depends }

// IsForCPU reports whether its build is the one without CUDA, such as cpu_mkl_py312_h1a2b_100.
func (p *CondaPackage) IsForCPU() bool { return slices.Contains(strings.Split(p.Build, "_"), "cpu") }

// CondaPackagesIn goes by the records' names alone, which are NAME-VERSION-BUILD.json.
func CondaPackagesIn(h *host.Host, prefix string) (packages []*CondaPackage) {
	meta := h.Join(prefix, "conda-meta")
	names, _ := h.List(meta)
	for _, name := range slices.Sorted(slices.Values(names)) {
		if fields := strings.Split(name, "-"); len(fields) >= 3 && strings.HasSuffix(name, ".json") {
			last := len(fields) - 2
			packages = append(packages, &CondaPackage{
				Name: strings.Join(fields[:last], "-"), Version: version.Version(fields[last]),
				Build: strings.TrimSuffix(fields[last+1], ".json"), Record: h.Join(meta, name),
			})
		}
	}
	return packages
}

// ForCUDA returns the packages of the Python's environment that depend on CUDA's own, and the Python
// packages that were built to do without it.
func (c *Conda) ForCUDA() []*CondaPackage {
	if c.byInfo == nil {
		c.byInfo = map[string]*CondaPackage{}
		if c.packages.python != nil {
			c.forCUDA = slices.DeleteFunc(CondaPackagesIn(c.host, c.packages.python.Prefix), func(p *CondaPackage) bool { return !c.read(p) })
		}
	}
	return c.forCUDA
}

// Installing returns the package among ForCUDA that installed a distribution, or nil.
func (c *Conda) Installing(d *pydist.Distribution) *CondaPackage {
	if len(c.ForCUDA()) == 0 {
		return nil
	}
	return c.byInfo[c.host.Fold(d.Dir)]
}

// read fills in a package and reports true, if it belongs among ForCUDA.
func (c *Conda) read(p *CondaPackage) bool {
	const largestRecord = 64 << 20
	record := c.host.Text(p.Record, largestRecord)
	for _, spec := range listIn(record, "depends") {
		p.depends = append(p.depends, spec[:strings.IndexAny(spec+" ", " =<>[")])
	}
	if !slices.ContainsFunc(p.depends, catalog.IsCondaPackage) && !p.IsForCPU() {
		return false
	}
	for _, file := range listIn(record, "files") {
		if c.packages.isBinary(file) {
			p.binaries = append(p.binaries, c.host.Join(c.packages.python.Prefix, file))
		} else if _, inSite, ok := strings.Cut(file, "site-packages/"); ok {
			if top, _, _ := strings.Cut(inSite, "/"); strings.HasSuffix(top, "-info") && c.byInfo[c.host.Fold(top)] != p {
				name, _, _ := strings.Cut(strings.TrimSuffix(top, ".egg-info"), "-")
				c.byInfo[c.host.Fold(top)], p.Distributions = p, append(p.Distributions, pydist.NormalizeName(name))
			}
		}
	}
	return p.Distributions != nil || !catalog.IsCondaPackage(p.Name) && !p.IsForCPU()
}

// listIn decodes one list of a record. The rest, which has a hash for each file, may run to megabytes.
func listIn(record, key string) (list []string) {
	_, value, _ := strings.Cut(record, `"`+key+`":`)
	_ = json.NewDecoder(strings.NewReader(value)).Decode(&list) // A damaged record tells nothing.
	return list
}
