package facts

import (
	"maps"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/pydist"
)

// Wheels are CUDA's own, and every other distribution that has a binary.
type Wheels struct {
	All        []*Wheel
	Collisions []*Collision
}

// Wheel is an installed distribution.
type Wheel struct {
	*pydist.Distribution
	// Listed is its entry in the catalog, or nil.
	Listed *catalog.Package
	// Sizes has the recorded size of all the files of one of CUDA's wheels, and of any other's binaries and
	// topmost __init__.py.
	Sizes map[string]int64
	// Shared has those of them that it collides over.
	Shared map[string]bool
}

// Collision is two wheels that install the same files.
type Collision struct {
	First, Second *Wheel
	Paths         []string
}

func readWheels(inv *inventory.Inventory, stock *Stock) Wheels {
	var all []*Wheel
	seen := map[*pydist.Distribution]bool{}
	for p := range catalog.Packages {
		for _, d := range inv.Sites.Wheels(p) {
			if !seen[d] && stock.Concerns(catalog.MajorInName(d.Name())) {
				all = append(all, &Wheel{d, p, payloadOf(inv, d), map[string]bool{}})
			}
			seen[d] = true
		}
	}
	for _, d := range inv.Packages.Installed() {
		if binaries := inv.Packages.BinariesOf(d); !seen[d] && binaries != nil {
			w := &Wheel{d, nil, map[string]int64{}, map[string]bool{}}
			for _, path := range binaries {
				entry, _ := d.Lists(path)
				w.Sizes[path] = entry.Size
			}
			w.addInits(inv)
			all = append(all, w)
		}
	}
	return Wheels{all, collisionsAmong(all)}
}

// addInits lets a collision be seen between variants whose binaries have different names, as faiss-cpu's and faiss-gpu's
// have. The __init__.py of a namespace, which many wheels may share, holds next to nothing.
func (w *Wheel) addInits(inv *inventory.Inventory) {
	const largestOfNamespace = 2 << 10
	for _, entry := range w.Record() {
		if _, name, _ := strings.Cut(entry.Path, "/"); name == "__init__.py" && entry.Size > largestOfNamespace {
			w.Sizes[inv.Host.Join(w.Site, entry.Path)] = entry.Size
		}
	}
}

// payloadOf leaves out Python's files, since NVIDIA's wheels all share the same empty ones.
func payloadOf(inv *inventory.Inventory, d *pydist.Distribution) map[string]int64 {
	payload := map[string]int64{}
	for _, entry := range d.Record() {
		python := strings.HasSuffix(entry.Path, ".py") || strings.HasSuffix(entry.Path, ".pyc")
		// "pip install --target" moves the files that lie outside the site, and leaves their lines as they were.
		if !python && !strings.Contains(entry.Path, ".dist-info/") && !strings.HasPrefix(entry.Path, "../") {
			payload[inv.Host.Join(d.Site, entry.Path)] = entry.Size
		}
	}
	return payload
}

func collisionsAmong(wheels []*Wheel) (collisions []*Collision) {
	earlier, ofPair := map[string][]*Wheel{}, map[[2]*Wheel]*Collision{}
	for _, w := range wheels {
		for _, path := range slices.Sorted(maps.Keys(w.Sizes)) {
			for _, first := range earlier[path] {
				if !collide(first, w, path) {
					continue
				}
				pair := [2]*Wheel{first, w}
				if ofPair[pair] == nil {
					ofPair[pair] = &Collision{First: first, Second: w}
					collisions = append(collisions, ofPair[pair])
				}
				ofPair[pair].Paths = append(ofPair[pair].Paths, path)
				first.Shared[path], w.Shared[path] = true, true
			}
			earlier[path] = append(earlier[path], w)
		}
	}
	return collisions
}

// collide takes a file of the same size for the same file, except between two majors' wheels of one component.
func collide(a, b *Wheel, path string) bool {
	if a.Listed != nil && b.Listed != nil {
		return a.Listed == b.Listed
	}
	return a.Sizes[path] != b.Sizes[path]
}
