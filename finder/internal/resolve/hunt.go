package resolve

import (
	"cmp"
	"iter"
	"slices"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// hunt is the search for one goal's candidates. It goes only as far as it is asked to, and
// remembers the way, since the solver may come back to it.
type hunt struct {
	*terms
	target target
	record *model.Hunt
	// first are the candidates that need no search. If only is set, there are no others.
	first []*Copy
	only  bool
	// places yields where to search.
	places iter.Seq[*layout.Install]
	found  map[*layout.Install][]*Copy
	seen   map[host.ID]bool
	// failure is set where the user's own override is at fault.
	failure *model.Problem
}

func (t *terms) newHunt(wanted target, needer string) *hunt {
	h := &hunt{
		terms: t, target: wanted, record: &model.Hunt{Want: wanted.String(), NeededBy: needer},
		found: map[*layout.Install][]*Copy{}, seen: map[host.ID]bool{},
	}
	t.trace.Hunts = append(t.trace.Hunts, h.record)
	return h
}

// useLoaded offers the copies in the process, and reports whether no other could be had.
func (h *hunt) useLoaded() bool {
	loaded := h.loadedCopies(h.target)
	slices.SortStableFunc(loaded, func(a, b *Copy) int { return h.rank(a) - h.rank(b) })
	h.offer("already loaded", loaded...)
	h.only = len(loaded) > 0 && (h.target.fileName != "" || h.target.isDriver())
	return h.only
}

// offer adds candidates that need no search.
func (h *hunt) offer(via string, copies ...*Copy) {
	h.first = append(h.first, h.note(&model.Look{Via: via}, copies)...)
}

// note records a look, and gives the hunt copies of its own to pass verdicts on.
func (h *hunt) note(look *model.Look, copies []*Copy) (own []*Copy) {
	h.record.Looks = append(h.record.Looks, look)
	for _, shared := range copies {
		c := *shared
		c.verdict = &model.Verdict{Path: c.Path, CUDA: c.CUDA}
		look.Verdicts = append(look.Verdicts, c.verdict)
		own = append(own, &c)
	}
	return own
}

// all yields the candidates in the search order.
func (h *hunt) all(yield func(*Copy) bool) {
	for _, c := range h.first {
		if !yield(c) {
			return
		}
	}
	if h.only {
		return
	}
	for install := range h.places {
		for _, c := range h.in(install) {
			if !yield(c) {
				return
			}
		}
	}
}

// ranked yields the candidates for a request that has no major yet.
func (h *hunt) ranked(yield func(*Copy) bool) {
	var worse []*Copy
	for c := range h.all {
		if !c.given && h.rank(c) > 0 {
			c.verdict.Reason = cmp.Or(c.verdict.Reason, "another CUDA major is preferred")
			worse = append(worse, c)
		} else if !yield(c) {
			return
		}
	}
	slices.SortStableFunc(worse, func(a, b *Copy) int { return h.rank(a) - h.rank(b) })
	slices.Values(worse)(yield)
}

// in returns an install's candidates, newest first.
func (h *hunt) in(install *layout.Install) []*Copy {
	if copies, ok := h.found[install]; ok {
		return copies
	}
	var copies []*Copy
	for _, dir := range install.Folders(h.want(h.target)) {
		for _, c := range h.inFolder(dir) {
			c.Source, c.install = install.Source, install
			copies = append(copies, h.orLoaded(c))
		}
	}
	slices.SortStableFunc(copies, newestFirst)
	h.found[install] = h.note(&model.Look{Via: install.Via, Where: install.Root, Skipped: install.Skipped}, copies)
	return h.found[install]
}

func newestFirst(a, b *Copy) int {
	known := func(c *Copy) int { return cmp.Or(c.CUDA, a.CUDA, b.CUDA) }
	return cmp.Or(known(b)-known(a), b.id.Number-a.id.Number)
}

// orLoaded accounts for a candidate whose SONAME is taken: nobody can get any but the loaded copy.
func (h *hunt) orLoaded(c *Copy) *Copy {
	if h.target.kind != model.Library || c.Flaw != nil {
		return c
	}
	switch loaded := h.loadedNamed(c.Name); {
	case loaded == nil:
		c.given = h.completesLoadedFamily(c)
	case h.matches(h.target, c.Name):
		c.Flaw = model.Problemf(model.Conflict, "%s can't be had, because %s is loaded from %s", c.Path, c.Name, loaded.Folder)
	default: // It was asked for under another name, such as a link's.
		return loaded
	}
	return c
}
