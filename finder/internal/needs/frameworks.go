package needs

import (
	"maps"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// beforeLoading returns what a binary can count on: the libraries of each framework that it links, with what
// those bring. An extension of torch has no run path, since "import torch" comes first.
func (r *reading) beforeLoading(o *Outcome) inventory.Before {
	before := inventory.Before{Preloaded: ldso.Preloaded{}, Aid: func(link ldso.Link) string { return r.installedCopy(o.Binary, link.Name) }}
	for _, d := range o.Frameworks {
		before.Preloaded.Add(r.broughtBy(d))
	}
	return before
}

// installedCopy returns some package's copy of a library outside the catalog, or "". That of a package which is
// required comes first. Many extensions don't require their framework, and leave it to their users to import that.
func (r *reading) installedCopy(b *inventory.Binary, name string) string {
	if r.inv.Loader.LeavesNoChoice(name) || !r.inv.FileTarget(name).IsForeign() {
		return ""
	}
	if object := b.Closure.Named(name); object != nil {
		return object.Path
	}
	for _, held := range r.inv.Packages.Holders(name) {
		if r.inv.ReadNative(held.Path) != nil {
			return held.Path
		}
	}
	return ""
}

// frameworksOf returns the other distributions whose libraries, outside the catalog, a binary's own files link.
func (r *reading) frameworksOf(b *inventory.Binary) (frameworks []*pydist.Distribution) {
	for _, m := range b.Members {
		if !m.Own || r.otherOwner(m.Path) != nil {
			continue
		}
		for _, name := range m.File.Needed {
			if owner := r.otherOwner(r.installedCopy(b, name)); owner != nil {
				frameworks = lists.AppendNew(frameworks, owner)
			}
		}
	}
	return frameworks
}

// otherOwner returns the distribution that installed a binary, unless that is the package's own.
func (r *reading) otherOwner(path string) *pydist.Distribution {
	if path == "" {
		return nil
	}
	holders := r.inv.Packages.Holders(r.inv.Tidy(path))
	isOwn := func(held inventory.Held) bool { return slices.Contains(r.usage.Package.Distributions, held.By) }
	if len(holders) == 0 || slices.ContainsFunc(holders, isOwn) {
		return nil
	}
	return holders[0].By
}

// broughtBy returns the libraries that a distribution's sound binaries bring into the process.
func (sv *Surveyor) broughtBy(d *pydist.Distribution) ldso.Preloaded {
	if survey := sv.Installed(d); survey != nil && sv.brought[d] == nil {
		sv.brought[d] = sv.broughtByEach(survey.Outcomes)
	}
	return sv.brought[d]
}

func (sv *Surveyor) broughtByEach(outcomes []*Outcome) ldso.Preloaded {
	inv, brought := sv.session.Inventory, ldso.Preloaded{}
	for _, o := range outcomes {
		if o.Load != nil && len(o.lacks) == 0 && sv.onlyWaitForDriver(o.faults...) {
			brought.Add(ldso.Preloaded{inv.Host.Fold(o.Binary.Name): o.Binary.Path})
			brought.Add(o.Load.Closure.AsPreloaded())
		}
	}
	return brought
}

// mayBeLoadedFirst reports whether something other than a preload of ours may supply a library that the loader
// would miss: the package's own preloader, another of its binaries, or a package that it requires or links.
func (r *reading) mayBeLoadedFirst(t inventory.Target) bool {
	if _, known := r.loadedFirst[t.Name]; !known {
		r.loadedFirst[t.Name] = r.findFirstLoad(t)
	}
	return r.loadedFirst[t.Name]
}

func (r *reading) findFirstLoad(t inventory.Target) bool {
	// On Windows a package may add any folder to the search.
	if r.preloader.Loading != model.ByLoader || r.inv.Host.Windows {
		return true
	}
	return r.isReachedByOwnBinary(t) || r.isBroughtByNeighbour(t)
}

// isReachedByOwnBinary reports whether one of the package's binaries links a library and finds it. Once that has
// loaded, the others have it too, as OpenMM's plug-ins do.
func (r *reading) isReachedByOwnBinary(t inventory.Target) bool {
	for _, o := range r.outcomes {
		for _, m := range o.Binary.Members {
			isOwn := m != o.Binary.Member && slices.Contains(r.usage.Package.Binaries, r.inv.Tidy(m.Path))
			findsIt := func(name string) bool {
				c := r.inv.LoadersCopy(name, m.RunPath)
				return t.Matches(name) && c != nil && slices.ContainsFunc(m.RunPath.Folders, func(dir string) bool { return r.inv.Host.Same(dir, c.Folder) })
			}
			if isOwn && slices.ContainsFunc(m.File.Needed, findsIt) {
				return true
			}
		}
	}
	return isAmong(r.broughtByEach(r.outcomes), t)
}

func isAmong(loaded ldso.Preloaded, t inventory.Target) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(loaded)), t.Matches)
}

// isBroughtByNeighbour reports whether a package that this one requires or links loads a library, or may.
func (r *reading) isBroughtByNeighbour(t inventory.Target) bool {
	neighbours := slices.DeleteFunc(r.neighbours(nil), func(d *pydist.Distribution) bool { return !r.Wants.UsesCUDA(d) })
	for _, o := range r.outcomes {
		for _, d := range o.Frameworks {
			neighbours = lists.AppendNew(neighbours, d)
		}
	}
	mayLoadIt := func(doubt model.Doubt) bool { return doubt.Guess == model.LoadedByOwnCode && doubt.Name == t.Component }
	return slices.ContainsFunc(neighbours, func(d *pydist.Distribution) bool {
		survey := r.Installed(d)
		return survey != nil && slices.ContainsFunc(survey.Doubts, mayLoadIt) || isAmong(r.broughtBy(d), t)
	})
}

// neighbours returns the distributions that the package requires directly, and the owners of some files.
func (r *reading) neighbours(files []model.File) (neighbours []*pydist.Distribution) {
	var names []string
	for _, d := range r.usage.Package.Distributions {
		for _, requirement := range d.Requires(r.inv.Platform()) {
			names = append(names, requirement.Name)
		}
	}
	for _, file := range files {
		names = append(names, file.Owner.Name)
	}
	for _, name := range names {
		if d := r.inv.Sites.Distributions.Named(name); d != nil {
			neighbours = lists.AppendNew(neighbours, d)
		}
	}
	return neighbours
}
