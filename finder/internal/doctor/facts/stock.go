package facts

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
)

// Stock is the CUDA that is installed, of the majors under examination.
type Stock struct {
	inv *inventory.Inventory
	// asked is the major of --cuda, or zero. The variable narrows nothing: it is itself something to examine.
	asked int
	// Libraries has the first sound copy of each library for each major, the driver's aside.
	Libraries []Library
	// Flawed has the copies that nothing can use.
	Flawed []Library
}

// Library is one copy of an entry of the catalog.
type Library struct {
	*inventory.Candidate
	Entry *catalog.Library
}

func takeStock(s *session.Session) *Stock {
	st := &Stock{inv: s.Inventory, asked: s.Resolver.Settings().Major}
	for i := range catalog.Libraries {
		entry, seen := &catalog.Libraries[i], map[int]bool{}
		for _, c := range st.Copies(model.Library, entry.Name) {
			switch {
			case entry.Driver || !st.Concerns(c.CUDA):
			case c.Flaw != nil:
				st.Flawed = append(st.Flawed, Library{c, entry})
			case !seen[c.CUDA] && c.File != nil:
				seen[c.CUDA] = true
				st.Libraries = append(st.Libraries, Library{c, entry})
			}
		}
	}
	return st
}

// Copies returns all those of a component, in the search order.
func (st *Stock) Copies(kind model.Kind, name string) []*inventory.Candidate {
	t, _ := st.inv.LookUp(kind, name)
	return st.inv.Candidates.List(t)
}

// Concerns reports whether a major is among those under examination.
func (st *Stock) Concerns(major int) bool { return st.asked == 0 || major == 0 || major == st.asked }

// Majors returns those of the libraries, oldest first.
func (st *Stock) Majors() (majors []int) {
	for _, l := range st.Libraries {
		if l.CUDA != 0 {
			majors = append(majors, l.CUDA)
		}
	}
	slices.Sort(majors)
	return slices.Compact(majors)
}

// WithParts returns a library and its parts.
func (st *Stock) WithParts(l Library) []*inventory.Candidate {
	return append([]*inventory.Candidate{l.Candidate}, st.inv.Files.Parts(l.Candidate)...)
}
