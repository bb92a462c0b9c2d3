package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// wheelCheck compares the installed distributions with each other, and with their RECORDs. It looks at all
// the files of CUDA's own wheels, and at the binaries of the rest.
type wheelCheck struct {
	inv   *inventory.Inventory
	stock *stock
	found *findings
	// owning has the examined packages of each distribution.
	owning map[*pydist.Distribution][]examined
}

// wheel is an installed distribution, and the recorded size of each file that is looked at.
type wheel struct {
	*pydist.Distribution
	// pkg is nil outside the catalog.
	pkg   *catalog.Package
	sizes map[string]int64
}

func checkWheels(stock *stock, found *findings, packages []examined) {
	e := wheelCheck{stock.inv, stock, found, map[*pydist.Distribution][]examined{}}
	for _, p := range packages {
		for _, d := range p.Distributions() {
			e.owning[d] = append(e.owning[d], p)
		}
	}
	wheels := e.wheels()
	collided := e.checkCollisions(wheels)
	for _, w := range wheels {
		if isOfInterest := w.pkg != nil || e.owning[w.Distribution] != nil; isOfInterest && !e.checkPlaceholder(w) && !collided[w] {
			e.checkDamage(w)
		}
	}
}

func (e wheelCheck) wheels() (wheels []*wheel) {
	seen := map[*pydist.Distribution]bool{}
	for p := range catalog.Packages {
		for _, d := range e.inv.Sites.Wheels(p) {
			if !seen[d] && e.stock.concerns(catalog.MajorInName(d.Name())) {
				wheels = append(wheels, &wheel{d, p, e.payloadOf(d)})
			}
			seen[d] = true
		}
	}
	for _, d := range e.inv.Packages.Installed() {
		if binaries := e.inv.Packages.BinariesOf(d); !seen[d] && binaries != nil {
			w := &wheel{Distribution: d, sizes: map[string]int64{}}
			for _, path := range binaries {
				entry, _ := d.Lists(path)
				w.sizes[path] = entry.Size
			}
			wheels = append(wheels, w)
		}
	}
	return wheels
}

// payloadOf leaves out Python's files, since NVIDIA's wheels all share the same empty ones.
func (e wheelCheck) payloadOf(d *pydist.Distribution) map[string]int64 {
	payload := map[string]int64{}
	for _, entry := range d.Record() {
		python := strings.HasSuffix(entry.Path, ".py") || strings.HasSuffix(entry.Path, ".pyc")
		// "pip install --target" moves the files that lie outside the site, and leaves their lines as they were.
		if !python && !strings.Contains(entry.Path, ".dist-info/") && !strings.HasPrefix(entry.Path, "../") {
			payload[e.inv.Host.Join(d.Site, entry.Path)] = entry.Size
		}
	}
	return payload
}

// checkCollisions reports the pairs that install one file, as onnxruntime and onnxruntime-gpu do, and returns their wheels.
func (e wheelCheck) checkCollisions(wheels []*wheel) map[*wheel]bool {
	var pairs [][2]*wheel
	earlier, shared := map[string][]*wheel{}, map[[2]*wheel][]string{}
	for _, w := range wheels {
		for _, path := range slices.Sorted(maps.Keys(w.sizes)) {
			for _, first := range earlier[path] {
				if pair := [2]*wheel{first, w}; collide(first, w, path) {
					if shared[pair] = append(shared[pair], path); len(shared[pair]) == 1 {
						pairs = append(pairs, pair)
					}
				}
			}
			earlier[path] = append(earlier[path], w)
		}
	}
	collided := map[*wheel]bool{}
	for _, pair := range pairs {
		a, b := pair[0], pair[1]
		reason := model.Collision{First: a.Release(), Second: b.Release(), Paths: e.librariesFirst(shared[pair])}
		isRemark := cmp.Or(a.pkg, b.pkg) == nil && e.owning[a.Distribution] == nil && e.owning[b.Distribution] == nil
		e.blame(e.found.add("collision", isRemark, reason), reason.Paths, a, b)
		collided[a], collided[b] = a.pkg != nil, b.pkg != nil
	}
	return collided
}

// collide takes a file of the same size for the same file, except between two majors' wheels of one component.
func collide(a, b *wheel, path string) bool {
	if a.pkg != nil && b.pkg != nil {
		return a.pkg == b.pkg
	}
	return a.sizes[path] != b.sizes[path]
}

func (e wheelCheck) blame(f *finding, paths []string, wheels ...*wheel) {
	e.found.blame(f, paths...)
	for _, w := range wheels {
		for _, p := range e.owning[w.Distribution] {
			f.hurts(p)
		}
	}
}

// checkPlaceholder reports a wheel that only reserves its name on PyPI.
func (e wheelCheck) checkPlaceholder(w *wheel) bool {
	if len(w.sizes) > 0 {
		return false
	}
	inName, majors := catalog.MajorInName(w.Name()), e.stock.majors()
	if majors == nil {
		majors = catalog.Majors()
	}
	major := cmp.Or(inName, slices.Max(majors))
	real := w.pkg.WheelFor(major)
	if real == "" || !strings.HasPrefix(string(w.Version), "0.0") && (inName == 0 || real == w.Name()) {
		return false
	}
	e.found.problem("placeholder", model.Placeholder{Wheel: w.Release(), CUDA: major, Real: real})
	return true
}

// checkDamage compares a wheel's files with its RECORD. Sizes tell enough, and take no reading.
func (e wheelCheck) checkDamage(w *wheel) {
	var missing, changed []string
	for path, size := range w.sizes {
		switch info, err := e.inv.Host.Stat(path); {
		case e.found.isBlamed(path) || w.pkg == nil && e.mayDiffer(w, path):
		case err != nil:
			missing = append(missing, path)
		case size >= 0 && info.Size != size:
			changed = append(changed, path)
		}
	}
	if len(missing)+len(changed) > 0 {
		reason := model.DamagedWheel{Wheel: w.Release(), Missing: e.librariesFirst(missing), Changed: e.librariesFirst(changed)}
		e.blame(e.found.problem("damaged-wheel", reason), slices.Concat(missing, changed), w)
	}
}

// mayDiffer excuses a binary that can still be read, since strip changes sound ones. Conda changes and moves
// files without telling RECORD.
func (e wheelCheck) mayDiffer(w *wheel, path string) bool {
	_, flaw := e.inv.Loader.Read(path)
	_, isListed := w.Lists(path)
	_, isInSite := e.inv.Host.Relative(w.Site, path)
	return flaw == nil || !isListed || !isInSite || w.Installer() == "conda"
}

// librariesFirst sorts paths so that the one to name is the one that matters most.
func (e wheelCheck) librariesFirst(paths []string) []string {
	slices.Sort(paths)
	if at := slices.IndexFunc(paths, func(path string) bool { return !e.inv.FileTarget(e.inv.Host.Base(path)).IsForeign() }); at > 0 {
		paths[0], paths[at] = paths[at], paths[0]
	}
	return paths
}
