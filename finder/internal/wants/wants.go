// Package wants is the one reading of what a Python package wants of CUDA, its usage. It goes by the package's own
// files, and not by what is installed to answer them. Packages needs, doctor, check and view all read it.
//
//	census.go        which installed packages have to do with CUDA at all
//	binaries.go      what the binaries link, call and name
//	requirements.go  what the metadata requires
//	cpu.go           whether it is a build for the CPU
//	optional.go      which libraries the package may do without (a guess)
//	preloader.go     whether its Python loads CUDA by itself (a guess)
package wants

import (
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// Want is one sign that a package wants a CUDA library.
type Want struct {
	// Target is the library, or one file name of it. It is never a part.
	Target   inventory.Target
	Evidence model.Evidence
	// By is the file that holds the sign, and Binary the one that brings that file in, if any does.
	By     string
	Binary *inventory.Binary
	// RunPath is where the loader looks on behalf of By, if that is a binary.
	RunPath ldso.RunPath
	// Majors are those that the sign allows, or nil for any.
	Majors []int
	// Minimum and Use belong to a requirement: the oldest version that it allows, and how surely it is in force.
	Minimum version.Version
	Use     pydist.Use
}

// IsCertainRequirement leaves out the requirements under an extra that may not be in use.
func (w Want) IsCertainRequirement() bool {
	return w.Evidence == model.Required && w.Use == pydist.Certain
}

// Usage is all that one package shows of what it wants.
type Usage struct {
	Package *inventory.Package
	Wants   []Want
	// Binaries are the outermost: no other brings them in, and together they bring in the rest.
	Binaries []*inventory.Binary
	// Unread has a problem for each binary that can't be read. Those for other platforms don't count.
	Unread []*model.Problem
	// Majors are those that it has builds for, or nil for any.
	Majors []int

	reader *Reader
}

// Reader reads the usages of one machine's packages.
type Reader struct {
	inv *inventory.Inventory
	// These remember answers.
	signs      map[*binfile.File]bool
	usesCUDA   map[*pydist.Distribution]bool
	preloaders map[*inventory.Package]*Preloader
}

// NewReader returns a reader, and reads nothing yet.
func NewReader(inv *inventory.Inventory) *Reader {
	return &Reader{inv, map[*binfile.File]bool{}, map[*pydist.Distribution]bool{}, map[*inventory.Package]*Preloader{}}
}

// Read returns a package's own usage. Only a single binary that can't be read is a problem.
func (r *Reader) Read(p *inventory.Package) (*Usage, *model.Problem) {
	a := &Usage{Package: p, reader: r}
	a.readBinaries()
	if p.IsFile && len(a.Binaries) == 0 {
		_, problem := r.inv.ReadBinary(p.Binaries[0])
		return nil, problem
	}
	// Python that comes with CUDA binaries names many libraries in passing, so it is a last resort.
	if len(a.Wants) == 0 {
		for _, script := range slices.Compact(slices.Sorted(slices.Values(p.Scripts))) {
			a.addNamedBy(script)
		}
	}
	if a.SaysCPU() { // It shares its names with the build for CUDA, and opens none.
		a.Wants = slices.DeleteFunc(a.Wants, func(w Want) bool { return w.Evidence == model.Named })
	}
	a.readRequirements()
	a.Majors, _ = r.inv.BuiltFor(inventory.Build{Distributions: p.Distributions, Binaries: a.files()})
	return a, nil
}

// WithDependencies returns a package's usage and, unless that has a want of its own, those of its nearest
// dependencies that have one. Most applications leave CUDA to a package below them.
func (r *Reader) WithDependencies(own *Usage) []*Usage {
	usages, seen := []*Usage{own}, map[*pydist.Distribution]bool{}
	for level := own.Package.Distributions; len(level) > 0 && !slices.ContainsFunc(usages, (*Usage).hasOwnWant); {
		level = r.nextLevel(level, seen)
		for _, d := range level {
			if !r.UsesCUDA(d) {
				continue
			}
			if a, _ := r.Read(r.inv.Packages.Of(d)); a.hasOwnWant() {
				usages = append(usages, a)
			}
		}
	}
	return usages
}

// hasOwnWant doesn't count a name in Python, which JAX has beside the plug-in that does its work.
func (a *Usage) hasOwnWant() bool {
	return slices.ContainsFunc(a.Wants, func(w Want) bool { return w.Binary != nil || w.Evidence == model.Required })
}

// nextLevel returns the installed distributions that some others require, less those in seen.
// Only the first level counts extras, since a plug-in may be installed through one.
func (r *Reader) nextLevel(level []*pydist.Distribution, seen map[*pydist.Distribution]bool) (next []*pydist.Distribution) {
	isFirst := len(seen) == 0
	for _, d := range level {
		seen[d] = true
	}
	for _, d := range level {
		requirements := d.Requires(r.inv.Platform())
		if isFirst {
			requirements = r.inv.Packages.Requirements(d)
		}
		for _, requirement := range requirements {
			if found := r.inv.Sites.Distributions.Named(requirement.Name); found != nil && !seen[found] {
				seen[found], next = true, append(next, found)
			}
		}
	}
	return next
}

// ForMajor returns the usage of one build: without the binaries that link only other majors, and without
// the names and requirements that are for another.
func (a *Usage) ForMajor(major int) *Usage {
	build := *a
	build.Binaries = slices.DeleteFunc(slices.Clone(a.Binaries), func(b *inventory.Binary) bool {
		linked := b.LinkedMajors()
		return linked != nil && !slices.Contains(linked, major)
	})
	build.Wants = slices.DeleteFunc(slices.Clone(a.Wants), func(w Want) bool {
		suits := (w.Majors == nil || slices.Contains(w.Majors, major)) && w.Target.ID.Serves(major)
		return w.Binary != nil && !slices.Contains(build.Binaries, w.Binary) || !w.Evidence.AtLoad() && !suits
	})
	return &build
}

// For returns the wants of one library.
func (a *Usage) For(library *catalog.Library) (wants []Want) {
	for _, w := range a.Wants {
		if w.Target.ID.Library == library {
			wants = append(wants, w)
		}
	}
	return wants
}
