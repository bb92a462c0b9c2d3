package wants

import (
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/pydist"
)

// UsesCUDA reports whether a distribution shows some sign of CUDA, far more cheaply than Read could. CUDA's own
// wheels and ours don't count.
func (r *Reader) UsesCUDA(d *pydist.Distribution) bool {
	if _, known := r.usesCUDA[d]; !known {
		r.usesCUDA[d] = false // Packages may require each other.
		r.usesCUDA[d] = !catalog.IsCUDAWheel(d.Name()) && d.Name() != inventory.OurName && r.UsesCUDAApartFrom(d, nil)
	}
	return r.usesCUDA[d]
}

// UsesCUDAApartFrom looks for a sign in a distribution's metadata, and in all but some of its binaries.
func (r *Reader) UsesCUDAApartFrom(d *pydist.Distribution, paths map[string]bool) bool {
	isForCUDA := func(requirement pydist.Requirement) bool { return catalog.IsCUDAWheel(requirement.Name) }
	conda := r.inv.Conda.Installing(d)
	if catalog.MajorInName(d.Name()) != 0 || slices.ContainsFunc(d.Requirements(), isForCUDA) || conda != nil && !conda.IsForCPU() {
		return true
	}
	return slices.ContainsFunc(r.inv.Packages.BinariesOf(d), func(path string) bool {
		return !paths[path] && (r.bringsSign(path) || r.linksFramework(d, path))
	})
}

// HasOwnUse reports whether the package itself has to do with CUDA, or extends a framework that has.
func (a *Usage) HasOwnUse() bool {
	return len(a.Wants) > 0 || slices.ContainsFunc(a.Binaries, a.UsesCUDA)
}

// UsesCUDA tells the package's binaries that have to do with CUDA, or with a framework for it, from its helpers.
func (a *Usage) UsesCUDA(b *inventory.Binary) bool {
	extends := func(d *pydist.Distribution) bool { return a.reader.linksFramework(d, b.Path) }
	return a.reader.bringsSign(b.Path) || slices.ContainsFunc(a.Package.Distributions, extends) ||
		slices.ContainsFunc(a.Wants, func(w Want) bool { return w.Binary == b })
}

// bringsSign reports whether a binary shows a sign, or a library that its run paths lead to.
func (r *Reader) bringsSign(path string) bool {
	file := r.inv.ReadNative(path)
	if file == nil {
		return false
	}
	if r.holdsSign(path, file) {
		return true
	}
	closure, _ := r.inv.Loader.ClosureOf(path, file, ldso.Walk{RunPathsOnly: true})
	return closure != nil && slices.ContainsFunc(closure.Objects[1:], func(o *ldso.Object) bool { return o.File != nil && r.holdsSign(o.Path, o.File) })
}

func (r *Reader) holdsSign(path string, file *binfile.File) bool {
	if _, known := r.signs[file]; !known {
		r.signs[file] = r.searchForSign(path, file)
	}
	return r.signs[file]
}

// searchForSign leaves a large binary's strings unread. One that opens CUDA has some other sign, such as GPU code or a requirement.
func (r *Reader) searchForSign(path string, file *binfile.File) bool {
	const smallText = 1 << 20
	inv := r.inv
	if inventory.IsOurLibrary(inv.Host.Base(path)) {
		return false
	}
	isCUDA := func(name string) bool {
		return !inv.FileTarget(name).IsForeign() || catalog.IsDriverFile(name, inv.Host.Windows)
	}
	if slices.ContainsFunc(file.Needed, isCUDA) || slices.ContainsFunc(file.Delayed, isCUDA) || len(inv.CUDACalls(file)) > 0 {
		return true
	}
	return fatbin.IsIn(file) || inv.SizeOfStrings(path) <= smallText && len(inv.NamedIn(path)) > 0
}

// linksFramework reports whether a binary links a library of another package that uses CUDA. Its own must require that
// one, or the library be named after it, since unrelated wheels bundle libraries of one name, such as libgomp.
func (r *Reader) linksFramework(d *pydist.Distribution, path string) bool {
	file := r.inv.ReadNative(path)
	if file == nil {
		return false
	}
	for _, name := range file.Needed {
		if r.inv.Loader.LeavesNoChoice(name) {
			continue
		}
		for _, held := range r.inv.Packages.Holders(name) {
			isFramework := held.By != d && (r.inv.Packages.Requires(d, held.By.Name()) || pydist.IsLibraryOf(held.By.Name(), name))
			if isFramework && r.UsesCUDA(held.By) {
				return true
			}
		}
	}
	return false
}
