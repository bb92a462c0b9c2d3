package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
)

// partsOf returns a pick's parts.
func partsOf(p *pick) (parts []*pick) {
	for _, g := range p.needs {
		if g.role == part {
			parts = append(parts, g.answer)
		}
	}
	return parts
}

// addParts schedules a library's parts, unless the loader would reach every one from every other.
// What they link from outside the family is scheduled either way.
func (sc *schedule) addParts(owner *pick) {
	parts := partsOf(owner)
	family := append([]*pick{owner}, parts...)
	unaided := !slices.ContainsFunc(parts, func(p *pick) bool { return !p.Loaded && !sc.reachedUnaided(p.Copy, family) })
	for _, p := range parts {
		p.unaided = unaided && !sc.results[p]
	}
	for _, p := range parts {
		sc.add(p)
	}
}

// addLate schedules the other components that a library opens late, where its own install has them.
func (sc *schedule) addLate(p *pick) {
	if p.id.Library == nil || p.id.Part {
		return
	}
	for _, name := range p.id.Library.Late {
		g := &goal{target: componentTarget(catalog.LibraryNamed(name)), role: late, needer: p}
		known := len(sc.picks)
		if sc.picked(g.target) != nil || !sc.meetLate(g, cmp.Or(p.CUDA, sc.major())) {
			continue
		}
		added := sc.picks[known:]
		g.answer.unaided = sc.reachedUnaided(g.answer.Copy, append(partsOf(p), p))
		sc.add(g.answer)
		for _, other := range added {
			sc.addParts(other)
		}
	}
}

// meetLate tries to add a goal to the finished solution, under the major of the library that opens it.
func (sc *schedule) meetLate(g *goal, major int) bool {
	fixed, pin := sc.fixed, sc.pin
	sc.fixed, sc.pin = major, nil
	defer func() { sc.fixed, sc.pin = fixed, pin }()
	return sc.meet(&agenda{goal: g}) == nil
}
