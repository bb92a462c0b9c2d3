package wants

import (
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// readRequirements adds the libraries of the wheels that the package asks for under any extra, and of the conda
// packages that it depends on.
func (a *Usage) readRequirements() {
	inv := a.reader.inv
	for _, d := range a.Package.Distributions {
		for _, r := range inv.Packages.Requirements(d) {
			for _, library := range a.librariesOf(r) {
				w := Want{By: d.MetadataPath(), Majors: inventory.MajorsOf(r), Use: inv.Packages.Demands().Weigh(d, r).Use}
				if r.Name != catalog.ToolkitWheel { // Its version is not the library's.
					w.Minimum = r.Range.Minimum()
				}
				a.require(library, w)
			}
		}
	}
	if conda := a.Package.Conda; conda != nil {
		for _, name := range conda.Depends() {
			if library := a.libraryFor(func(p *catalog.Package) bool { return p.Conda == name }); library != nil {
				a.require(library, Want{By: conda.Record, Use: pydist.Certain})
			}
		}
	}
}

func (a *Usage) require(library *catalog.Library, w Want) {
	if w.Target, w.Evidence = a.reader.inv.LibraryTarget(library), model.Required; w.Target.IsShipped() {
		a.Wants = append(a.Wants, w)
	}
}

// librariesOf returns one library to stand for each CUDA wheel that a requirement brings.
func (a *Usage) librariesOf(r pydist.Requirement) (libraries []*catalog.Library) {
	add := func(isBrought func(*catalog.Package) bool) {
		if library := a.libraryFor(isBrought); library != nil {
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
func (a *Usage) libraryFor(isBrought func(*catalog.Package) bool) (first *catalog.Library) {
	for i := range catalog.Libraries {
		library := &catalog.Libraries[i]
		if library.Package == nil || !isBrought(library.Package) {
			continue
		}
		if inv := a.reader.inv; inv.Candidates.Any(inv.LibraryTarget(library)) {
			return library
		}
		if first == nil {
			first = library
		}
	}
	return first
}
