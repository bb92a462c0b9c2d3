package resolve

import (
	"maps"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// pick is a candidate that has been chosen for a goal. A member of a binary is a pick too, with no goal.
type pick struct {
	option
	goal *goal
	// needs are the goals that choosing it added.
	needs []*goal
	// runPath is where the loader will look on its behalf.
	runPath ldso.RunPath
	// binary is the one that it was picked for, or nil.
	binary *inventory.Binary
	depth  int
}

// solver searches depth first for picks that satisfy every goal. At a dead end it goes straight back
// to the latest pick that is to blame, so unrelated choices don't multiply. Once it has succeeded, it is the solution.
type solver struct {
	inv      *inventory.Inventory
	searches *searches
	orders   []order

	picks []*pick
	// answers has no entry for a goal that could be spared, and spared has the reason.
	answers map[*goal]*pick
	spared  map[*goal]*model.Problem
	// boundMajor binds every pick. Where it is zero, majorPick is the first pick that has a major, and sets it.
	boundMajor int
	majorPick  *pick
	// mixLoaded lets loaded libraries of several majors answer one request.
	mixLoaded bool
	// excused are targets to do without, to learn what else is missing.
	excused []model.Target
}

// deadEnd is why the goals can't be met, and the picks for which another choice might help.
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

// Solve picks a candidate for every goal of some orders, and for all that those picks need.
func (s *searches) Solve(orders []order) (*solver, *model.Problem) {
	solution, problem := s.solveWithout(orders, nil)
	if problem == nil && solution.gpuMayOverturnMajor() && len(s.inv.GPUs()) > 0 {
		return s.solveWithout(orders, nil) // The ranking now knows the GPUs.
	}
	return solution, problem
}

func (s *searches) solveWithout(orders []order, excused []model.Target) (*solver, *model.Problem) {
	sv := &solver{
		inv: s.inv, searches: s, orders: orders, boundMajor: s.major.Number, excused: excused,
		answers: map[*goal]*pick{}, spared: map[*goal]*model.Problem{},
	}
	// What can be spared comes last, so that it bends to the rest.
	todo := prepend(sv.dependentsFirst(goalsOf(orders, asked, linked)), prepend(goalsOf(orders, ofSystem), nil))
	dead := sv.meet(todo)
	if dead != nil && sv.boundMajor == 0 && s.inv.Loaded.First() != nil {
		sv.mixLoaded = true
		if sv.meet(todo) == nil {
			dead = nil
		}
	}
	if dead != nil {
		return nil, dead.problem
	}
	return sv, nil
}

// dependentsFirst orders goals so that, whatever order they were given in, a dependency that doesn't
// fit gives way before its dependent does.
func (sv *solver) dependentsFirst(goals []*goal) []*goal {
	if len(goals) < 2 {
		return goals
	}
	var needed []string
	for _, g := range goals {
		if first, ok := sv.searchFor(g, nil).first(); ok && first.File != nil && !first.Loaded {
			needed = append(needed, first.File.Needed...)
		}
	}
	var dependents, dependencies []*goal
	for _, g := range goals {
		if slices.ContainsFunc(needed, g.Matches) {
			dependencies = append(dependencies, g)
		} else {
			dependents = append(dependents, g)
		}
	}
	return append(dependents, dependencies...)
}

// major returns the major that holds now. Its number is zero while it is open.
func (sv *solver) major() model.Major {
	switch {
	case sv.majorPick != nil:
		return model.Major{Number: sv.majorPick.CUDA, By: model.BySearchOrder, Subject: sv.majorPick.Path}
	case sv.boundMajor == sv.searches.major.Number:
		return sv.searches.major
	}
	return model.Major{Number: sv.boundMajor}
}

// meet satisfies an agenda. If it can't, it leaves the picks as they were.
func (sv *solver) meet(todo *agenda) *deadEnd {
	if todo == nil {
		return nil
	}
	g := todo.goal
	if problem := sv.searches.countTry(g); problem != nil {
		return &deadEnd{problem: problem}
	}
	delete(sv.answers, g)
	if p := sv.picked(g.Target); p != nil {
		return sv.reuse(g, p, todo.rest)
	}
	if g.role == ofSystem || slices.Contains(sv.excused, g.Target.Target) {
		return sv.meet(todo.rest)
	}
	return sv.choose(g, todo.rest)
}

// picked returns the pick that already answers a target, or nil.
func (sv *solver) picked(t inventory.Target) *pick {
	for _, p := range sv.picks {
		if t.Entry != nil && p.goal.Entry == t.Entry || t.Entry == nil && t.Matches(p.Name) {
			return p
		}
	}
	return nil
}

// reuse answers a goal with an earlier pick, since a SONAME can have only one.
func (sv *solver) reuse(g *goal, p *pick, rest *agenda) *deadEnd {
	if problem := sv.shortfall(g, p.Candidate); problem != nil {
		return &deadEnd{problem, map[*pick]bool{p: true, g.neededBy: true}}
	}
	sv.answers[g] = p
	return sv.meet(rest)
}

// choose tries a goal's candidates in turn, until one lets the rest of the agenda be met.
func (sv *solver) choose(g *goal, rest *agenda) *deadEnd {
	relative := sv.familyPick(g.Target)
	search := sv.searchFor(g, relative)
	blame := map[*pick]bool{g.neededBy: true, relative: true}
	var nearest *model.Problem
	for o := range search.ranked(sv.major().Number == 0) {
		problem, culprit := sv.misfit(g, o)
		blame[culprit] = true
		if problem == nil {
			p, dead := sv.try(g, o, rest)
			if dead == nil || !dead.blame[p] {
				return dead
			}
			maps.Copy(blame, dead.blame)
			problem = dead.problem
		}
		o.verdict.Reason = problem.Reason
		nearest = nearerToWorking(nearest, problem)
	}
	delete(sv.answers, g)
	failure := sv.failure(g, search, nearest)
	if sv.canSpare(g, nearest) {
		sv.spared[g] = failure
		return sv.meet(rest)
	}
	return &deadEnd{failure, blame}
}

// try picks a candidate, and goes on to what it needs and then to the rest.
func (sv *solver) try(g *goal, o option, rest *agenda) (*pick, *deadEnd) {
	p := sv.newPick(g, o)
	// A file name may be an alias, for a SONAME that the plan has already given out.
	if earlier := sv.picked(sv.inv.FileTarget(o.Name)); earlier != nil && g.Kind == model.Library {
		return p, sv.reuse(g, earlier, rest)
	}
	if sv.major().Number == 0 && sv.setsMajor(o.Candidate) {
		sv.majorPick = p
	}
	sv.answers[g], o.verdict.Reason = p, nil
	sv.picks = append(sv.picks, p)
	p.needs = sv.needsOf(p)
	dead := sv.meet(prepend(p.needs, rest))
	if dead != nil {
		sv.picks = sv.picks[:len(sv.picks)-1]
		if sv.majorPick == p {
			sv.majorPick = nil
		}
	}
	return p, dead
}

func (sv *solver) newPick(g *goal, o option) *pick {
	p := &pick{option: o, goal: g}
	if o.File != nil {
		p.runPath = sv.inv.Loader.RunPathOf(o.Path, o.File)
	}
	if parent := g.neededBy; parent != nil {
		p.depth, p.binary = parent.depth+1, parent.binary
		if o.unaided { // Only a file that the loader opens for another inherits its run path.
			p.runPath = p.runPath.Under(parent.runPath)
		}
	}
	return p
}

// setsMajor reports whether picking a candidate settles an open major.
// A loaded libcurand.so.10 doesn't: CUDA 12 and 13 share that SONAME, so it is all there is for either.
func (sv *solver) setsMajor(c *inventory.Candidate) bool {
	nameTellsMajor := c.ID.CUDA() != 0
	return c.CUDA != 0 && (!c.Committed || nameTellsMajor && !sv.mixLoaded)
}

// extend adds a goal to a finished solution, under a major of its own. If it can't, nothing changes.
func (sv *solver) extend(g *goal, major int) (added []*pick, _ *model.Problem) {
	boundMajor, majorPick, known := sv.boundMajor, sv.majorPick, len(sv.picks)
	sv.boundMajor, sv.majorPick = major, nil
	dead := sv.meet(&agenda{goal: g})
	sv.boundMajor, sv.majorPick = boundMajor, majorPick
	if dead != nil {
		return nil, dead.problem
	}
	return sv.picks[known:], nil
}
