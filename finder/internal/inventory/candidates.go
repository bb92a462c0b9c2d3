package inventory

import (
	"iter"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// Candidates finds the copies of a target.
type Candidates struct {
	host   *host.Host
	env    envvar.Env
	order  *layout.Order
	files  *Inspector
	loaded *Loaded
}

// All yields a target's copies of any major, the flawed ones included: the override's if there is one,
// and otherwise those that are loaded and then those of the search order. A file may come twice.
func (c *Candidates) All(t Target) iter.Seq[*Candidate] {
	return func(yield func(*Candidate) bool) {
		yieldAll := func(found []*Candidate) bool {
			return !slices.ContainsFunc(found, func(each *Candidate) bool { return !yield(each) })
		}
		if override := c.Override(t); override != nil {
			yieldAll(override.Candidates)
			return
		}
		if loaded, only := c.Loaded(t); !yieldAll(loaded) || only {
			return
		}
		walk := c.Walk(t)
		for install := range c.Installs(t) {
			if !yieldAll(walk.In(install)) {
				return
			}
		}
	}
}

// Installs yields a target's search order. The driver's other libraries may also lie beside its libcuda,
// which an override, a link or the process may have taken from a folder that no search leads to.
func (c *Candidates) Installs(t Target) iter.Seq[*layout.Install] {
	return func(yield func(*layout.Install) bool) {
		for install := range c.order.Installs(t.Want()) {
			if !yield(install) {
				return
			}
		}
		for _, install := range c.besideDriver(t) {
			if !yield(install) {
				return
			}
		}
	}
}

func (c *Candidates) besideDriver(t Target) (installs []*layout.Install) {
	if !t.Driver || t.Component == "cuda" {
		return nil
	}
	if driver := c.driverLibrary("cuda"); driver != nil {
		for _, dir := range c.files.Folders(driver) {
			installs = append(installs, layout.Folder(driver.Source, model.Via{Label: driver.Name, Relation: model.BesideFile}, dir))
		}
	}
	return installs
}

func (c *Candidates) driverLibrary(name string) *Candidate {
	for each := range c.All(libraryTarget(catalog.LibraryNamed(name), c.host.Paths)) {
		if each.Flaw == nil && !(each.Loaded && c.files.IsStub(each.Path)) {
			return each
		}
	}
	return nil
}

// List returns what All yields, each file once.
func (c *Candidates) List(t Target) []*Candidate { return distinct(c.host, slices.Collect(c.All(t))) }

// Any reports whether a target has any copy at all, or an override that should lead to one.
func (c *Candidates) Any(t Target) bool {
	for range c.All(t) {
		return true
	}
	return c.Override(t) != nil
}

// Loaded returns a target's copies in the process, and whether the process can get no other.
func (c *Candidates) Loaded(t Target) (loaded []*Candidate, only bool) {
	if t.Kind != model.Library {
		return nil, false
	}
	loaded = c.loaded.Matching(t)
	return loaded, len(loaded) > 0 && (t.FileName != "" || t.Driver)
}

func distinct(h *host.Host, all []*Candidate) (kept []*Candidate) {
	for _, c := range all {
		if !slices.ContainsFunc(kept, func(other *Candidate) bool { return h.Same(c.Path, other.Path) }) {
			kept = append(kept, c)
		}
	}
	return kept
}
