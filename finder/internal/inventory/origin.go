package inventory

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// Origin is what an install says about one of its files.
type Origin struct {
	// CUDA is the major that the file's wheel states, and Hint is what its surroundings suggest.
	CUDA, Hint int
	Version    version.Version
	// Owner is the wheel that wrote it, if one is known to have.
	Owner *pydist.Distribution
}

// Origins reads what wheels, conda and toolkits say about their files.
type Origins struct {
	host     *host.Host
	sites    *layout.Sites
	shapes   *layout.Shapes
	releases *Releases
	known    map[string]Origin
}

// Of returns what is said about a file where it lies, or else where it links to.
// The package is nil outside the catalog.
func (o *Origins) Of(path string, p *catalog.Package) Origin {
	origin, ok := o.known[path]
	if !ok {
		origin = o.throughLinks(path, p)
		if o.known == nil {
			o.known = map[string]Origin{}
		}
		o.known[path] = origin
	}
	return origin
}

// HeaderRelease returns the release of the runtime's headers in a folder, as "12.4", or "".
func (o *Origins) HeaderRelease(dir string) version.Version { return o.releases.ofHeaders(dir) }

func (o *Origins) throughLinks(path string, p *catalog.Package) Origin {
	origin := o.at(path, p)
	if origin.CUDA != 0 && origin.Version != "" {
		return origin
	}
	if real := o.host.Real(path); real != path {
		more := o.at(real, p)
		if origin.Owner == nil && more.Owner != nil {
			return more
		}
		origin.CUDA, origin.Hint = cmp.Or(origin.CUDA, more.CUDA), cmp.Or(more.Hint, origin.Hint)
		origin.Version = cmp.Or(origin.Version, more.Version)
	}
	return origin
}

func (o *Origins) at(path string, p *catalog.Package) Origin {
	if site := o.sites.Of(path); site != "" {
		return o.inSite(site, path, p)
	}
	if site := o.sites.DataSiteOf(path, p); site != "" {
		if owner := o.sites.DataOwner(site, path, p); owner != nil {
			return Origin{CUDA: catalog.MajorInName(owner.Name()), Version: owner.Version, Owner: owner}
		}
	}
	return o.inPrefix(path, p)
}

func (o *Origins) inPrefix(path string, p *catalog.Package) Origin {
	origin := Origin{Hint: o.shapes.FolderMajor(path)}
	if p == nil {
		return origin
	}
	if root, ok := o.shapes.RootOf(path); ok {
		r := o.releases.of(root)
		origin.Version, origin.Hint = r.versionOf(p), cmp.Or(origin.Hint, o.shapes.HPCMajor(root))
		// People copy add-ons of any major into a toolkit. Conda's solver allows no such thing.
		if p.IsToolkits() || origin.Version != "" {
			origin.Hint = cmp.Or(origin.Hint, r.cuda)
		}
	}
	if origin.Hint == 0 && p.IsToolkits() {
		origin.Hint = o.HeaderRelease(o.host.Dir(path)).Major()
	}
	return origin
}

func (o *Origins) inSite(site, path string, p *catalog.Package) Origin {
	relative, _ := o.host.Relative(site, path)
	origin := Origin{CUDA: catalog.MajorInPath(relative), Owner: o.ownerInSite(site, path, p)}
	if origin.Owner != nil {
		origin.CUDA, origin.Version = cmp.Or(origin.CUDA, catalog.MajorInName(origin.Owner.Name())), origin.Owner.Version
	}
	switch {
	case origin.CUDA != 0:
	case strings.HasPrefix(relative, catalog.TorchFolder):
		origin.Hint = o.releases.runtimeMajor([]string{o.host.Dir(path)})
	case p.IsToolkits(): // Bundlers drop dist-info. The runtime with the same layout tells.
		tops := o.host.Expand(site, catalog.WheelNamespace+"/cuda_runtime")
		origin.Hint = o.releases.runtimeMajor(o.shapes.WheelFolders(tops, model.Library))
	}
	return origin
}

// ownerInSite reads only the RECORDs of the wheels that could hold a file.
func (o *Origins) ownerInSite(site, path string, p *catalog.Package) *pydist.Distribution {
	relative, _ := o.host.Relative(site, path)
	var claimants []*pydist.Distribution
	for _, d := range o.possibleOwners(site, p) {
		if _, ok := d.Lists(path); ok || p != nil && len(d.Record()) == 0 && wouldFill(d.Name(), relative, p) {
			claimants = append(claimants, d)
		}
	}
	return o.sites.Distributions.WriterOf(path, claimants)
}

// possibleOwners returns a package's wheels, or outside the catalog all that are named like NVIDIA's.
func (o *Origins) possibleOwners(site string, p *catalog.Package) []*pydist.Distribution {
	if p != nil {
		return o.sites.WheelsOf(site, p)
	}
	return slices.DeleteFunc(slices.Clone(o.sites.Distributions.In(site)), func(d *pydist.Distribution) bool {
		return !d.NameHasPrefix(catalog.WheelNamespace) && catalog.MajorInName(d.Name()) == 0
	})
}

// wouldFill judges by the folder alone, for a wheel whose RECORD was dropped, as Bazel's are.
func wouldFill(wheel, relative string, p *catalog.Package) bool {
	switch cuda := catalog.MajorInPath(relative); {
	case strings.HasPrefix(relative, catalog.TorchFolder):
		return false
	case cuda != 0:
		return wheel == p.WheelFor(cuda)
	}
	return catalog.MajorInName(wheel) != 0 || p.Wheel13 == ""
}
