package advice

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// repairer mends distributions that are installed: damaged ones, and those that have the same files.
type repairer struct{ *plan }

// recover serves a need whose wheel is installed already, for which a plain install would do nothing.
// If the file is there and sound, the trouble is not one that an installer can cure.
func (p repairer) recover(d *pydist.Distribution, n need) {
	h := p.inv.Host
	isSound := func(entry pydist.Entry) bool {
		isTarget := n.target.Entry == nil && n.target.MayBeIn(h.Base(entry.Path)) ||
			n.target.Entry != nil && strings.HasSuffix(entry.Path, "/"+n.target.Entry.On(h.Windows))
		if !isTarget {
			return false
		}
		path := h.Join(d.Site, entry.Path)
		return p.isInPlace(d, path) && (n.target.Entry != nil || p.inv.Files.Inspect(path).Flaw == nil)
	}
	if p.installedRival(d) != nil || !slices.ContainsFunc(d.Record(), isSound) {
		p.mend(d)
	}
}

// isInPlace reports whether a file is there, with the size that a wheel gave it.
func (p repairer) isInPlace(d *pydist.Distribution, path string) bool {
	entry, listed := d.Lists(path)
	info, err := p.inv.Host.Stat(path)
	return listed && err == nil && (entry.Size < 0 || entry.Size == info.Size)
}

// installedRival returns another major's wheel that has the same binaries as one, or nil.
func (p repairer) installedRival(d *pydist.Distribution) *pydist.Distribution {
	return p.installed.Named(p.rivalOf(requirement{pkg: catalog.PackageOfWheel(d.Name()), cuda: majorOf(d)}, false))
}

// mend puts a distribution's files back. It may be nil.
func (p repairer) mend(d *pydist.Distribution) {
	if d == nil || slices.Contains(p.remove, d) {
		return
	}
	if rival := p.installedRival(d); rival != nil {
		p.keepOnly(d, rival)
	} else {
		p.putBack(d)
	}
}

// putBack installs the same release again, or else one that the installed packages allow.
func (p repairer) putBack(d *pydist.Distribution) {
	pkg, allowed := catalog.PackageOfWheel(d.Name()), p.allowed(d.Name())
	switch {
	case pkg != nil && !allowed.Contains(d.Version) && !allowed.IsEmpty():
		p.require(requirement{Requirement: pydist.Requirement{Name: d.Name(), Range: allowed}, pkg: pkg, cuda: majorOf(d)})
	case canFetch(d):
		p.reinstall = append(p.reinstall, d)
	default:
		p.hinder(model.NotFromIndex{Package: d.Release()})
	}
}

// canFetch allows for NVIDIA's wheels being on PyPI, even if this copy came from a folder.
func canFetch(d *pydist.Distribution) bool {
	return !isCondas(d) && (d.FromIndex() || catalog.PackageOfWheel(d.Name()) != nil && d.Version.Valid())
}

// endCollision ends a collision, by removing the distribution that has the weaker claim to stay. A build for the CPU that
// another package requires can't go, so the files of the build for the GPU are put back on top of it.
func (p repairer) endCollision(r model.Collision) {
	keep, drop := p.distribution(r.First), p.distribution(r.Second)
	if keep == nil || drop == nil || slices.Contains(p.remove, keep) || slices.Contains(p.remove, drop) {
		return
	}
	if slices.Compare(p.claimToStay(keep, r), p.claimToStay(drop, r)) < 0 {
		keep, drop = drop, keep
	}
	switch {
	case keep.Name() != r.ForGPU || len(p.uses(drop)) == 0:
		p.keepOnly(keep, drop)
	case keep.Name() != r.OnTop:
		p.putBack(keep)
	}
}

// claimToStay is a list of points, the weightiest first.
func (p repairer) claimToStay(d *pydist.Distribution, r model.Collision) []int {
	return []int{
		points(d.Name() == r.ForGPU),
		points(len(p.uses(d)) > 0),
		points(allowedBy(p.inForce(d.Name())).Contains(d.Version)),
		points(majorOf(d) != 0 && slices.Contains(p.installedMajors(), majorOf(d))),
		points(d.Name() == r.OnTop),
	}
}

func points(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// uses returns the demands on a distribution. A CUDA wheel is also in use if an affected package is built for its major,
// declared or not.
func (p repairer) uses(d *pydist.Distribution) []demand {
	uses, isWheel := p.inForce(d.Name()), catalog.IsCUDAWheel(d.Name())
	counted := map[*pydist.Distribution]bool{}
	for _, each := range uses {
		counted[each.By] = true
	}
	for _, affected := range p.affected {
		if !counted[affected] && !p.moving[affected.Name()] && isWheel && !catalog.IsCUDAWheel(affected.Name()) && p.isBuiltFor(affected, majorOf(d)) {
			counted[affected], uses = true, append(uses, demand{Demand: pydist.Demand{By: affected}})
		}
	}
	return uses
}

func (p repairer) isBuiltFor(d *pydist.Distribution, cuda int) bool {
	caller := p.inv.CallerNamed(d.Name())
	return caller != nil && slices.Equal(caller.Majors(func() bool { return true }), []int{cuda})
}

// keepOnly removes one of two distributions that have the same files. That deletes those files, so the other is
// installed again. Two releases of one name are what a failed upgrade leaves, and removing one hurts nobody.
func (p repairer) keepOnly(keep, drop *pydist.Distribution) {
	switch uses := p.uses(drop); {
	case len(uses) > 0 && keep.Name() != drop.Name():
		if keep.Name() > drop.Name() { // One order, however the pair was met.
			keep, drop = drop, keep
		}
		p.hinder(model.BothInUse{First: keep.Name(), Second: drop.Name(), OnFirst: describe(p.uses(keep)), OnSecond: describe(p.uses(drop))})
	case !canFetch(keep):
		p.hinder(model.NotFromIndex{Package: keep.Release()})
	default:
		p.uninstall(drop)
		p.putBack(keep)
	}
}

func (p repairer) removeUnlessRequired(d *pydist.Distribution) {
	if len(p.inForce(d.Name())) == 0 {
		p.uninstall(d)
	}
}

// removeLeftBehind removes a wheel of a package that moves, if it lies over another major's and has no other use.
// No installer would notice that the other's files are overwritten. The wheel may be nil.
func (p repairer) removeLeftBehind(d *pydist.Distribution) {
	if d == nil || slices.Contains(p.remove, d) {
		return
	}
	switch rival := p.installedRival(d); {
	case rival == nil || len(p.uses(d)) > 0:
	case len(p.uses(rival)) > 0:
		p.keepOnly(rival, d)
	default: // The package's new release brings back the one that it needs.
		p.uninstall(d)
		p.uninstall(rival)
	}
}
