package inventory

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// Limits on the walk through one package. Each is far above the largest real one.
const maxFiles, maxDepth = 200_000, 32

// Package is a Python package, a folder or a single binary, as it lies on the disk.
type Package struct {
	// Name is as it was given.
	Name string
	// Modules are its import names. A folder or a binary has none.
	Modules       []string
	Distributions []*pydist.Distribution
	// Conda is the conda package that installed it, if that depends on CUDA.
	Conda    *CondaPackage
	Binaries []string
	Scripts  []string

	// IsFile marks a single binary, which must be readable.
	IsFile bool
	walked int
}

// Packages finds the files of installed packages. It imports none.
type Packages struct {
	host      *host.Host
	python    *model.Python
	platform  pydist.Platform
	installed *pydist.Environment
	conda     *Conda
	// binaries remembers BinariesOf, and holders is the index behind Holders.
	binaries map[*pydist.Distribution][]string
	holders  map[string][]Held
}

// Locate takes a name for a module, a distribution or a path that may be relative to cwd, in that order.
func (p *Packages) Locate(name, cwd string) (*Package, *model.Problem) {
	switch {
	case name == "":
		return nil, model.Fail(model.Invalid, model.EmptyName{OfPackage: true})
	case len(name) > model.MaxPathLength:
		return nil, model.PastLimit(model.OnPathLength, "", model.MaxPathLength)
	}
	isPath := strings.Contains(name, "/") || p.host.Windows && strings.Contains(name, `\`)
	if !isPath {
		if found := p.installedAs(name); found != nil {
			found.Name = name
			return found, nil
		}
	}
	path := p.host.Clean(name)
	if !p.host.IsAbs(name) && cwd != "" {
		path = p.host.Join(cwd, path)
	}
	switch {
	case p.host.IsAbs(path) && p.host.IsDir(path):
		found := &Package{Name: name}
		p.walk(found, path, 0)
		return found, nil
	case p.host.IsAbs(path) && p.host.Exists(path):
		return &Package{Name: name, Binaries: []string{path}, IsFile: true}, nil
	case isPath:
		return nil, model.Fail(model.NotFound, model.Say("%s does not exist", path))
	}
	return nil, model.Fail(model.NotFound, model.NoSuchPackage{Name: name})
}

func (p *Packages) installedAs(name string) *Package {
	if found := p.module(name); found != nil {
		return found
	}
	if d := p.installed.Named(name); d != nil {
		return p.Of(d)
	}
	// An editable install may reach its modules through an import hook, and not through sys.path.
	for _, d := range p.installed.All() {
		if d.Editable() && slices.Contains(d.Modules(), name) {
			return p.Of(d)
		}
	}
	for _, each := range p.conda.ForCUDA() {
		if each.Name == name {
			return p.OfConda(each)
		}
	}
	return nil
}

// OfConda returns the binaries of a conda package as a package.
func (p *Packages) OfConda(conda *CondaPackage) *Package {
	return &Package{Name: conda.Name, Conda: conda, Binaries: conda.binaries}
}

// Of returns the package that a distribution installed.
func (p *Packages) Of(d *pydist.Distribution) *Package {
	found := &Package{Name: d.Name(), Modules: d.Modules()}
	p.addDistribution(found, d)
	return found
}

// module finds a package or a module as Python's import would.
func (p *Packages) module(name string) *Package {
	if p.python == nil || slices.Contains(strings.Split(name, "."), "") {
		return nil
	}
	relative := strings.ReplaceAll(name, ".", "/")
	var namespace *Package
	for _, site := range p.python.Path {
		site = p.host.Clean(site)
		if !p.host.IsAbs(site) {
			continue
		}
		path := p.host.Join(site, relative)
		found, files := &Package{Modules: []string{name}}, p.moduleFiles(path)
		switch inits := p.moduleFiles(p.host.Join(path, "__init__")); {
		case len(inits) > 0:
			p.walk(found, path, 0)
			p.addOwners(found, site, relative+"/", inits[0])
			return found
		case len(files) > 0:
			p.addFiles(found, files)
			p.addOwners(found, site, relative+".", files[0])
			return found
		case p.host.IsDir(path): // Python takes a namespace package only where it finds nothing better.
			if namespace == nil {
				namespace = found
			}
			p.walk(namespace, path, 0)
			p.addOwners(namespace, site, relative+"/", "")
		}
	}
	return namespace
}

// moduleFiles returns the files that Python would import for a path with no extension.
func (p *Packages) moduleFiles(path string) (files []string) {
	dir, stem := p.host.Dir(path), p.host.Base(path)+"."
	names, _ := p.host.List(dir)
	for _, name := range names {
		if strings.HasPrefix(name, stem) && (name == stem+"py" || p.isBinary(name)) {
			files = append(files, p.host.Join(dir, name))
		}
	}
	return files
}

// addOwners adds the distributions of a site that installed a file whose path starts with a prefix.
// Where none did, the module's own file may be that of an editable install.
func (p *Packages) addOwners(found *Package, site, prefix, moduleFile string) {
	for _, d := range p.installed.In(site) {
		if slices.ContainsFunc(d.Record(), func(entry pydist.Entry) bool { return strings.HasPrefix(entry.Path, prefix) }) {
			p.addDistribution(found, d)
		}
	}
	if len(found.Distributions) == 0 && moduleFile != "" {
		if d := p.OwnerOf(moduleFile); d != nil {
			p.addDistribution(found, d)
		}
	}
}

func (p *Packages) addDistribution(found *Package, d *pydist.Distribution) {
	found.Distributions = append(found.Distributions, d)
	p.addFiles(found, d.Files())
	if conda := p.conda.Installing(d); conda != nil { // Conda keeps a package's libraries outside site-packages.
		found.Conda, found.Binaries = conda, append(found.Binaries, conda.binaries...)
	}
}

func (p *Packages) walk(found *Package, dir string, depth int) {
	names, _ := p.host.List(dir)
	for _, name := range slices.Sorted(slices.Values(names)) {
		found.walked++
		if found.walked > maxFiles {
			return
		}
		path := p.host.Join(dir, name)
		if !p.addFile(found, path) && depth < maxDepth && name != "__pycache__" && p.host.IsDir(path) {
			p.walk(found, path, depth+1)
		}
	}
}

func (p *Packages) addFiles(found *Package, paths []string) {
	for _, path := range paths {
		p.addFile(found, path)
	}
}

// addFile keeps a file if it is of a kind that may tell something.
func (p *Packages) addFile(found *Package, path string) bool {
	switch {
	case p.isBinary(path):
		found.Binaries = append(found.Binaries, path)
	case strings.HasSuffix(path, ".py"):
		found.Scripts = append(found.Scripts, path)
	default:
		return false
	}
	return true
}

func (p *Packages) isBinary(path string) bool {
	name := path[strings.LastIndexAny(path, `/\`)+1:]
	if !p.host.Windows && !strings.Contains(name, ".so") {
		return false
	}
	_, isLibrary := catalog.Split(name, p.host.Windows)
	return isLibrary || p.host.Windows && strings.HasSuffix(strings.ToLower(name), ".pyd")
}
