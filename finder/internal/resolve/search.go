package resolve

import (
	"iter"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// searches are those of one request. They are kept, since the solver may come back to any of them.
type searches struct {
	constraints
	inv   *inventory.Inventory
	trace *model.Trace
	known map[searchKey]*search
	tries int
}

type searchKey struct {
	kind                     model.Kind
	role                     role
	name, neededBy, relative string
}

func newSearches(inv *inventory.Inventory, c constraints) *searches {
	return &searches{constraints: c, inv: inv, trace: &model.Trace{Major: c.major}, known: map[searchKey]*search{}}
}

// countTry charges one step of the solver to the request's limits.
func (s *searches) countTry(g *goal) *model.Problem {
	s.tries++
	switch {
	case s.tries > model.MaxTries:
		return model.PastLimit(model.OnTries, "", model.MaxTries)
	case g.neededBy != nil && g.neededBy.depth >= model.MaxDepth:
		return model.PastLimit(model.OnDepth, g.neededBy.Path, model.MaxDepth)
	}
	return nil
}

// option is a candidate as one search offers it.
type option struct {
	*inventory.Candidate
	verdict *model.Weighed
	// unaided marks a file that the loader will open by itself, so that it needs no step.
	unaided bool
}

// search finds one goal's candidates. It goes only as far as it is asked to, and records the way.
type search struct {
	record *model.Search
	ranker *ranker
	// offered are the candidates that needed no search, which come first.
	offered []option
	// installs is where to search after those, or nil if there can be no others.
	installs iter.Seq[*layout.Install]
	walk     *inventory.Walk
	found    map[*layout.Install][]option
	// override is set where the user's own variable says which copy.
	override *inventory.Override
}

func (s *searches) newSearch(t inventory.Target, neededBy string) *search {
	record := &model.Search{Target: t.Target, NeededBy: neededBy}
	s.trace.Searches = append(s.trace.Searches, record)
	return &search{record: record, ranker: (*ranker)(s), walk: s.inv.Candidates.Walk(t), found: map[*layout.Install][]option{}}
}

// offer adds candidates that need no search.
func (s *search) offer(via model.Via, candidates ...*inventory.Candidate) {
	s.offered = append(s.offered, s.note(&model.Place{Via: via}, candidates)...)
}

// offerUnaided adds a candidate that the loader finds by itself.
func (s *search) offerUnaided(via model.Via, c *inventory.Candidate) {
	s.offer(via, c)
	s.offered[len(s.offered)-1].unaided = true
}

// note records a place, and gives each of its candidates a verdict to be filled in.
func (s *search) note(place *model.Place, candidates []*inventory.Candidate) (options []option) {
	s.record.Places = append(s.record.Places, place)
	for _, c := range candidates {
		verdict := &model.Weighed{Path: c.Path, CUDA: c.CUDA}
		place.Verdicts = append(place.Verdicts, verdict)
		options = append(options, option{Candidate: c, verdict: verdict})
	}
	return options
}

// all yields the candidates in the search order.
func (s *search) all(yield func(option) bool) {
	yieldAll := func(options []option) bool {
		return !slices.ContainsFunc(options, func(o option) bool { return !yield(o) })
	}
	if !yieldAll(s.offered) || s.installs == nil {
		return
	}
	for install := range s.installs {
		if !yieldAll(s.in(install)) {
			return
		}
	}
}

func (s *search) first() (option, bool) {
	for o := range s.all {
		return o, true
	}
	return option{}, false
}

func (s *search) in(install *layout.Install) []option {
	options, ok := s.found[install]
	if !ok {
		options = s.note(&model.Place{Via: install.Via, Where: install.Root, Skipped: install.Skipped}, s.walk.In(install))
		s.found[install] = options
	}
	return options
}
