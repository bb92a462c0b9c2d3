package rules

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// Subject is something that may be at fault. The functions below make each kind, and only equality matters.
type Subject struct {
	kind, name string
	number     int
}

// file is what a file holds. A search and a run path may reach its folder by different links.
func file(fs *facts.Facts, path string) Subject {
	if h := fs.Inv.Host; h.IsAbs(path) {
		path = h.Join(h.Real(h.Dir(path)), h.Base(path))
	}
	return Subject{kind: "file", name: path}
}

// copyAt is whether a copy of a library can be used, which also depends on what it links.
func copyAt(fs *facts.Facts, path string) Subject {
	return Subject{kind: "copy", name: file(fs, path).name}
}

// dependencyOf is one library's lack of a component.
func dependencyOf(fs *facts.Facts, path, component string) Subject {
	return Subject{kind: "dependency", name: file(fs, path).name + " " + component}
}

// folder is the place of a folder on the loader's path.
func folder(fs *facts.Facts, dir string) Subject {
	return Subject{kind: "folder", name: fs.Inv.Host.Real(dir)}
}

// library is the absence of a component for a major, which is zero for any, or of a file name outside the catalog.
func library(t model.Target, major int) Subject {
	if t.Component == "" {
		return Subject{kind: "library", name: t.Name}
	}
	return Subject{"library", t.Component, major}
}

// librariesAnsweredBy returns the libraries that look absent if a file is lost or damaged.
func librariesAnsweredBy(fs *facts.Facts, path string) []Subject {
	t := fs.Inv.FileTarget(fs.Inv.Host.Base(path))
	subjects := []Subject{library(t.Target, 0)}
	for _, major := range catalog.Majors() {
		if !t.IsForeign() && t.ID.Serves(major) {
			subjects = append(subjects, library(t.Target, major))
		}
	}
	return subjects
}

// release is the choice of a distribution's installed version.
func release(name string) Subject { return Subject{kind: "release", name: name} }

// module is the absence of a Python module that is named as a distribution.
func module(name string) Subject { return Subject{kind: "module", name: pydist.NormalizeName(name)} }

// interfaceOf is the libraries and symbols that a distribution offers to other packages.
func interfaceOf(name string) Subject { return Subject{kind: "interface", name: name} }

// linkOf is the fit between one package and a framework that it links.
func linkOf(p *facts.Package, framework string) Subject {
	return Subject{kind: "link", name: p.Package + " " + framework}
}

// cudaOf is all of CUDA's libraries for the major that a package is built for.
func cudaOf(p *facts.Package) Subject { return Subject{kind: "cuda", name: p.Package} }

// needOf is what a package gets for one of CUDA's components.
func needOf(p *facts.Package, component string) Subject {
	return Subject{kind: "need", name: p.Package + " " + component}
}

// loadingOf is whether a package loads at all.
func loadingOf(p *facts.Package) Subject { return Subject{kind: "loading", name: p.Package} }

// cpuBuild is a distribution's having no CUDA in it.
func cpuBuild(name string) Subject { return Subject{kind: "cpu", name: name} }

func variable(name string) Subject { return Subject{kind: "variable", name: name} }

// driverFor is the driver's being too old for a major.
func driverFor(major int) Subject { return Subject{kind: "driver", number: major} }

// libraryCodeFor is the code that CUDA's libraries have for a GPU.
func libraryCodeFor(gpu model.GPU) Subject {
	return Subject{kind: "code", name: gpu.Capability.Target()}
}

// cuInitError and nvmlError are the driver's answers.
func cuInitError(code int) Subject { return Subject{kind: "cuInit", number: code} }
func nvmlError(code int) Subject   { return Subject{kind: "NVML", number: code} }

var (
	// driverLibrary is whether the loader gets the driver.
	driverLibrary = Subject{kind: "driver library"}
	// cuInitUnanswered is a driver that couldn't be opened or asked.
	cuInitUnanswered = Subject{kind: "cuInit unanswered"}
	// driverStart is any failure of the driver to start.
	driverStart = Subject{kind: "driver start"}
)

// subjectsOf returns what may be at fault for a problem, whoever has it.
func subjectsOf(fs *facts.Facts, problem *model.Problem) []Subject {
	if problem.Variable != "" {
		return []Subject{variable(problem.Variable)}
	}
	switch r := problem.Reason.(type) {
	case model.Damaged:
		return []Subject{file(fs, r.Path)}
	case model.NotShared:
		return []Subject{file(fs, r.Path)}
	case model.TooOld:
		return []Subject{file(fs, r.File.Path)}
	case model.MissingSymbols:
		return []Subject{file(fs, r.Library.Path), file(fs, r.NeededBy.Path)}
	case model.UndefinedSymbols:
		subjects := []Subject{file(fs, r.NeededBy.Path)}
		for _, linked := range r.Linked {
			subjects = append(subjects, file(fs, linked.Path))
		}
		return subjects
	case model.Missing:
		return subjectsOfMissing(fs, r)
	case model.Unreached:
		if r.Instead != nil {
			return subjectsOf(fs, &model.Problem{Reason: r.Instead})
		}
	case model.NotLoadedFirst:
		return []Subject{interfaceOf(r.Holder)}
	case model.MissingDriverFile:
		return []Subject{driverLibrary}
	case model.DriverTooOld:
		return []Subject{driverFor(r.CUDA)}
	}
	return nil
}

func subjectsOfMissing(fs *facts.Facts, r model.Missing) (subjects []Subject) {
	if r.Target.Kind == model.Library {
		subjects = append(subjects, library(r.Target, cmp.Or(fs.Inv.FileTarget(r.Target.Name).ID.CUDA(), r.CUDA)))
	}
	if r.NeededBy != "" {
		subjects = append(subjects, file(fs, r.NeededBy), dependencyOf(fs, r.NeededBy, r.Target.Component))
	}
	if r.Nearest != nil {
		subjects = append(subjects, subjectsOf(fs, r.Nearest)...)
	}
	return subjects
}

// subjectsOfTrouble adds what may be at fault between a package and others.
func subjectsOfTrouble(fs *facts.Facts, p *facts.Package, t facts.Trouble) []Subject {
	subjects := subjectsOf(fs, t.Problem)
	for _, framework := range frameworksLackingSymbols(t.Problem.Reason) {
		subjects = append(subjects, interfaceOf(framework.Name), linkOf(p, framework.Name))
	}
	if t.Library != "" {
		subjects = append(subjects, needOf(p, t.Library), cudaOf(p))
	}
	for _, other := range wouldHaveLoadedIt(fs, p, t) {
		subjects = append(subjects, loadingOf(other))
	}
	return subjects
}

// frameworksLackingSymbols returns the other distributions that should have had the symbols which a binary lacks.
func frameworksLackingSymbols(reason model.Reason) (frameworks []model.Release) {
	var neededBy model.File
	var libraries []model.File
	switch r := reason.(type) {
	case model.MissingSymbols:
		neededBy, libraries = r.NeededBy, []model.File{r.Library}
	case model.UndefinedSymbols:
		neededBy, libraries = r.NeededBy, r.Linked
	}
	for _, each := range libraries {
		if each.Owner.Name != "" && each.Owner != neededBy.Owner && !catalog.IsCUDAWheel(each.Owner.Name) {
			frameworks = append(frameworks, each.Owner)
		}
	}
	return frameworks
}

// wouldHaveLoadedIt returns the packages whose import, if it worked, would bring a library that is out of reach.
func wouldHaveLoadedIt(fs *facts.Facts, p *facts.Package, t facts.Trouble) (loaders []*facts.Package) {
	switch r := t.Problem.Reason.(type) {
	case model.NotLoadedFirst:
		return fs.PackagesOf(fs.Inv.Sites.Distributions.Named(r.Holder))
	case model.Unreached:
		for _, d := range requirementsOf(fs.Inv, p) {
			loaders = append(loaders, fs.PackagesOf(d)...)
		}
	}
	return slices.DeleteFunc(loaders, func(other *facts.Package) bool { return other.Need(t.Library) == nil })
}

// requirementsOf returns the installed distributions that a package always requires, directly.
func requirementsOf(inv *inventory.Inventory, p *facts.Package) (required []*pydist.Distribution) {
	for _, own := range p.Subject.Distributions {
		for _, r := range own.Requires(inv.Platform()) {
			if d := inv.Sites.Distributions.Named(r.Name); d != nil {
				required = append(required, d)
			}
		}
	}
	return required
}
