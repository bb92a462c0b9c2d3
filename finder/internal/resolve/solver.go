package resolve

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"cudapathfinder/finder/internal/model"
)

// pick is a copy that has been chosen for a goal.
type pick struct {
	*Copy
	goal *goal
	// needs are the goals that choosing it added.
	needs []*goal
	depth int
}

// solver searches depth first for picks that satisfy every goal. At a dead end it goes straight back
// to the latest pick that is to blame, so unrelated choices don't multiply.
type solver struct {
	*terms
	asked []*goal
	picks []*pick
	// pin is the pick that set the major, in a request that gave none.
	pin *pick
	// lenient lets loaded libraries of several majors answer one request.
	lenient bool
}

// deadEnd is why the goals can't be met, and the picks that a different choice of might help.
type deadEnd struct {
	problem *model.Problem
	blame   map[*pick]bool
}

// agenda is the list of goals still to meet. Its tails are shared between attempts.
type agenda struct {
	goal *goal
	rest *agenda
}

func prepend(goals []*goal, rest *agenda) *agenda {
	for _, g := range slices.Backward(goals) {
		rest = &agenda{g, rest}
	}
	return rest
}

func (t *terms) solve(units []unit) (*solver, *model.Problem) {
	s := &solver{terms: t, asked: slices.Concat(units...)}
	todo := prepend(s.dependentsFirst(), nil)
	dead := s.meet(todo)
	if dead == nil {
		return s, nil
	}
	if t.fixed == 0 && t.FirstLoaded() != nil {
		if s.lenient = true; s.meet(todo) == nil {
			return s, nil
		}
	}
	return nil, dead.problem
}

// dependentsFirst orders the asked goals so that, whatever order they were given in, a dependency
// that doesn't fit gives way before its dependent does.
func (s *solver) dependentsFirst() []*goal {
	if len(s.asked) < 2 {
		return s.asked
	}
	var needed []string
	for _, g := range s.asked {
		for c := range s.huntFor(g, nil).all {
			if c.File != nil && !c.Loaded {
				needed = append(needed, c.File.Needed...)
			}
			break
		}
	}
	isNeeded := func(g *goal) bool {
		return slices.ContainsFunc(needed, func(name string) bool { return s.matches(g.target, name) })
	}
	ordered := slices.DeleteFunc(slices.Clone(s.asked), isNeeded)
	return append(ordered, slices.DeleteFunc(slices.Clone(s.asked), func(g *goal) bool { return !isNeeded(g) })...)
}

func (s *solver) isAsked(t target) bool {
	return slices.ContainsFunc(s.asked, func(g *goal) bool { return g.role == asked && t.fileName != "" && s.matches(g.target, t.fileName) })
}

// major returns the major that holds now, or zero.
func (s *solver) major() int {
	if s.pin != nil {
		return s.pin.CUDA
	}
	return s.fixed
}

// meet satisfies an agenda. If it can't, it leaves the picks as they were.
func (s *solver) meet(todo *agenda) *deadEnd {
	if todo == nil {
		return nil
	}
	g := todo.goal
	if s.tries++; s.tries > model.MaxTries {
		return &deadEnd{problem: model.Problemf(model.Invalid, "no plan was found within the limit of %d tries", model.MaxTries)}
	}
	if g.needer != nil && g.needer.depth >= model.MaxDepth {
		return &deadEnd{problem: model.Problemf(model.Invalid, "%s is at the end of a chain of dependencies past the limit of %d", g.needer.Path, model.MaxDepth)}
	}
	if p := s.picked(g.target); p != nil {
		return s.reuse(g, p, todo.rest)
	}
	return s.choose(g, todo.rest)
}

// reuse answers a goal with an earlier pick, since a SONAME can have only one.
func (s *solver) reuse(g *goal, p *pick, rest *agenda) *deadEnd {
	if problem := s.lacking(g, p.Copy); problem != nil {
		return &deadEnd{problem, map[*pick]bool{p: true, g.needer: true}}
	}
	g.answer = p
	return s.meet(rest)
}

// picked returns the pick that already answers a target, or nil.
func (s *solver) picked(t target) *pick {
	for _, p := range s.picks {
		if t.entry != nil && p.goal.entry == t.entry || t.entry == nil && s.matches(t, p.Name) {
			return p
		}
	}
	return nil
}

func (s *solver) choose(g *goal, rest *agenda) *deadEnd {
	anchor := s.familyPick(g.target)
	h := s.huntFor(g, anchor)
	blame := map[*pick]bool{g.needer: true, anchor: true}
	var best *model.Problem
	for c := range s.candidates(h) {
		problem, culprit := s.misfit(g, c)
		blame[culprit] = true
		if problem == nil {
			p, dead := s.try(g, c, rest)
			if dead == nil || !dead.blame[p] {
				return dead
			}
			maps.Copy(blame, dead.blame)
			problem = dead.problem
		}
		c.verdict.Reason = problem.Cause
		if best == nil || weight(problem) > weight(best) {
			best = problem
		}
	}
	if g.answer = nil; s.canSpare(g, best) {
		return s.meet(rest)
	}
	return &deadEnd{s.failure(g, h, best), blame}
}

func (s *solver) candidates(h *hunt) iter.Seq[*Copy] {
	if s.major() == 0 {
		return h.ranked
	}
	return h.all
}

// try picks a copy, and goes on to what it needs and then to the rest.
func (s *solver) try(g *goal, c *Copy, rest *agenda) (*pick, *deadEnd) {
	p := &pick{Copy: c, goal: g}
	// A file name may be an alias, for a SONAME that the plan has already given out.
	if earlier := s.picked(s.fileTarget(c.Name)); earlier != nil && g.kind == model.Library {
		return p, s.reuse(g, earlier, rest)
	}
	if g.needer != nil {
		p.depth = g.needer.depth + 1
	}
	// A loaded library whose name two majors share is all there is for either, so it decides nothing.
	if s.major() == 0 && c.CUDA != 0 && (!c.given || c.id.CUDA() != 0 && !s.lenient) {
		s.pin = p
	}
	g.answer, c.verdict.Reason = p, ""
	s.picks = append(s.picks, p)
	p.needs = s.needsOf(p)
	dead := s.meet(prepend(p.needs, rest))
	if dead != nil {
		s.picks = s.picks[:len(s.picks)-1]
		if s.pin == p {
			s.pin = nil
		}
	}
	return p, dead
}

// weight says which of a goal's troubles to report: the first of those that came nearest to working.
func weight(problem *model.Problem) int {
	switch {
	case problem.Failure == model.OtherMajor:
		return 2
	case problem.Failure == model.NotFound && problem.Hunt == nil: // A stub, or another CPU's file.
		return 1
	}
	return 3
}

// failure says why a goal can't be met, given the weightiest trouble among its candidates.
func (s *solver) failure(g *goal, h *hunt, best *model.Problem) *model.Problem {
	if best != nil && best.Hunt != nil { // It is a dependency's, and is complete.
		return best
	}
	var problem model.Problem
	switch {
	case h.failure != nil:
		problem = *cmp.Or(best, h.failure)
		problem.Advice, problem.Fixes, problem.Firm = h.failure.Advice, nil, true
	case best == nil || best.Absent():
		problem = *s.absence(g, best)
	default:
		problem = *best
	}
	problem.Hunt = h.record
	return &problem
}
