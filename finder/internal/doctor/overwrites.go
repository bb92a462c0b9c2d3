package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// checkOverwrites looks at the binaries of distributions outside the catalog: for two that install the
// same file, as onnxruntime and onnxruntime-gpu do, and for files that a package which uses CUDA has lost.
func checkOverwrites(inv *inventory.Inventory, found *findings, packages []examined) {
	owning := map[*pydist.Distribution][]examined{}
	for _, p := range packages {
		for _, d := range p.Distributions() {
			owning[d] = append(owning[d], p)
		}
	}
	for _, o := range overwrites(inv, found) {
		hurt := slices.Concat(owning[o.first], owning[o.second])
		isCUDAs := catalog.IsCUDAWheel(o.first.Name()) || catalog.IsCUDAWheel(o.second.Name())
		reason := model.Collision{First: releaseOf(o.first), Second: releaseOf(o.second), Paths: o.paths}
		f := found.add("collision", len(hurt) == 0 && !isCUDAs, reason)
		found.blame(f, o.paths...)
		for _, p := range hurt {
			f.hurts(p)
		}
	}
	for _, p := range packages {
		for _, d := range p.Distributions() {
			if reason := damageOf(inv, found, d); len(reason.Missing)+len(reason.Changed) > 0 {
				f := found.problem("damaged-wheel", reason)
				found.blame(f, slices.Concat(reason.Missing, reason.Changed)...)
				f.hurts(p)
			}
		}
	}
}

// overwrite is the binaries that two distributions both list, with different sizes.
type overwrite struct {
	first, second *pydist.Distribution
	paths         []string
}

func overwrites(inv *inventory.Inventory, found *findings) (all []*overwrite) {
	firstOwner, byPair := map[string]*pydist.Distribution{}, map[[2]*pydist.Distribution]*overwrite{}
	for _, d := range inv.Packages.Installed() {
		for _, path := range inv.Packages.BinariesOf(d) {
			first := firstOwner[path]
			if first == nil {
				firstOwner[path] = d
			}
			if first == nil || first == d || found.isBlamed(path) || recordedSize(first, path) == recordedSize(d, path) {
				continue
			}
			pair := [2]*pydist.Distribution{first, d}
			if byPair[pair] == nil {
				byPair[pair] = &overwrite{first: first, second: d}
				all = append(all, byPair[pair])
			}
			byPair[pair].paths = append(byPair[pair].paths, path)
		}
	}
	return all
}

func recordedSize(d *pydist.Distribution, path string) int64 {
	entry, _ := d.Lists(path)
	return entry.Size
}

// damageOf trusts a changed size only of a file that can't be parsed, since conda and strip change sound ones.
// Conda also moves files without telling RECORD.
func damageOf(inv *inventory.Inventory, found *findings, d *pydist.Distribution) model.DamagedWheel {
	damage := model.DamagedWheel{Wheel: releaseOf(d)}
	for _, path := range inv.Packages.BinariesOf(d) {
		info, absence := inv.Host.Stat(path)
		_, flaw := inv.Loader.Read(path)
		switch _, isInSite := inv.Host.Relative(d.Site, path); {
		case flaw == nil || found.isBlamed(path) || !isInSite || d.Installer() == "conda":
		case absence != nil:
			damage.Missing = append(damage.Missing, path)
		case recordedSize(d, path) > 0 && recordedSize(d, path) != info.Size:
			damage.Changed = append(damage.Changed, path)
		}
	}
	return damage
}

func releaseOf(d *pydist.Distribution) model.Release {
	return model.Release{Name: d.Name(), Version: d.Version}
}
