// Package pydist reads the distributions that a Python has installed: their files, what they
// require, and which one owns a file. It runs no Python.
package pydist

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/version"
)

// Environment is the distributions on one sys.path. Like its Host, it serves one request.
type Environment struct {
	host    *host.Host
	sites   []string
	listed  map[string][]*Distribution
	all     lazy[[]*Distribution]
	named   lazy[map[string]*Distribution]
	demands *Demands
	pth     map[string]pthTargets
	buffer  []byte
}

// New reads nothing yet. The sites are absolute, clean folders, in the order of sys.path.
func New(h *host.Host, sites []string) *Environment {
	return &Environment{host: h, sites: sites, listed: map[string][]*Distribution{}, pth: map[string]pthTargets{}}
}

// In returns the distributions in any folder, on the path or not, in no order. It takes one listing.
func (e *Environment) In(site string) []*Distribution {
	found, ok := e.listed[site]
	if !ok {
		found = e.list(site)
		e.listed[site] = found
	}
	return found
}

func (e *Environment) list(site string) []*Distribution {
	names, _ := e.host.List(site)
	count := 0
	for _, name := range names {
		if strings.HasSuffix(name, "-info") {
			count++
		}
	}
	block, found := make([]Distribution, 0, count), make([]*Distribution, 0, count)
	for _, dir := range names {
		name, v := splitDirName(dir)
		if name == "" {
			continue
		}
		block = append(block, Distribution{Site: site, Dir: dir, Version: v, env: e, name: name})
		d := &block[len(block)-1]
		if v == "" { // A source tree has "name.egg-info".
			for _, value := range d.headerValues("Version") {
				d.Version = version.Version(value)
			}
		}
		found = append(found, d)
	}
	return found
}

// All returns the distributions on the path, site by site, and by name within a site.
func (e *Environment) All() []*Distribution {
	return e.all.get(func() (all []*Distribution) {
		for i, site := range e.sites {
			if len(e.In(site)) > 0 && !e.repeatsEarlierSite(i) {
				all = append(all, slices.SortedFunc(slices.Values(e.In(site)), compareDirs)...)
			}
		}
		return slices.DeleteFunc(all, func(d *Distribution) bool { return d.isInSourceTree() && e.Named(d.name) != d })
	})
}

// repeatsEarlierSite holds for a venv's lib64, which is a link to its lib.
func (e *Environment) repeatsEarlierSite(index int) bool {
	return slices.ContainsFunc(e.sites[:index], func(earlier string) bool { return e.host.Same(earlier, e.sites[index]) })
}

func compareDirs(a, b *Distribution) int {
	if order := version.CompareNames(a.Dir, b.Dir); order != 0 {
		return order
	}
	return strings.Compare(a.Dir, b.Dir)
}

// Named returns the first distribution of that name on the path, or nil. Of two in one site, as a
// failed upgrade leaves, it returns the newer.
func (e *Environment) Named(name string) *Distribution {
	return e.named.get(e.indexNames)[NormalizeName(name)]
}

func (e *Environment) indexNames() map[string]*Distribution {
	named := map[string]*Distribution{}
	for _, site := range e.sites {
		for _, d := range e.In(site) {
			earlier := named[d.Name()]
			if earlier == nil || earlier.Site == site && d.supersedes(earlier) || earlier.Site != site && earlier.isInSourceTree() && !d.isInSourceTree() {
				named[d.Name()] = d
			}
		}
	}
	return named
}

// Meets reports whether a release that a requirement allows is installed.
func (e *Environment) Meets(r Requirement) bool {
	d := e.Named(r.Name)
	return d != nil && r.Range.Contains(d.Version)
}

func (d *Distribution) supersedes(other *Distribution) bool {
	order := d.Version.Compare(other.Version)
	return order > 0 || order == 0 && compareDirs(d, other) < 0
}

// isInSourceTree holds for the "name.egg-info" that a build leaves beside a project's sources. It
// gives way to an installed distribution of the same name.
func (d *Distribution) isInSourceTree() bool {
	return d.isEgg() && !strings.Contains(d.Dir, "-"+string(d.Version)) && !isSitePackages(d.env.host, d.Site)
}

// Dependencies returns the installed distributions that one requires, directly or not, nearest
// first. It follows the extras that a requirement names. The distribution itself is never among them.
func (e *Environment) Dependencies(d *Distribution, p Platform, extras ...string) (found []*Distribution) {
	type visit struct {
		distribution *Distribution
		extra        string
	}
	var queue []visit
	queued := map[visit]bool{}
	enqueue := func(next *Distribution, extras []string) {
		for _, extra := range append([]string{""}, extras...) {
			if v := (visit{next, extra}); !queued[v] {
				queued[v] = true
				queue = append(queue, v)
			}
		}
	}
	installed := map[string]*Distribution{d.Name(): d}
	enqueue(d, extras)
	for i := 0; i < len(queue); i++ {
		for _, r := range queue[i].distribution.Requires(p, queue[i].extra) {
			next, seen := installed[r.Name]
			if !seen {
				next = e.Named(r.Name)
				installed[r.Name] = next
			}
			if next == nil {
				continue
			}
			if !seen {
				found = append(found, next)
			}
			enqueue(next, r.Extras)
		}
	}
	return found
}

func (e *Environment) recordBuffer() []byte {
	if e.buffer == nil {
		e.buffer = make([]byte, recordBufferSize)
	}
	return e.buffer
}

func isSitePackages(h *host.Host, dir string) bool {
	name := h.Base(dir)
	return h.Equal(name, "site-packages") || name == "dist-packages"
}
