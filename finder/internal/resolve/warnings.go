package resolve

import (
	"fmt"
	"slices"

	"cudapathfinder/finder/internal/model"
)

// warnings tells of what is doubtful in a solution, though not known to fail.
func (s *solver) warnings(units []unit) (warnings []string) {
	major, families := s.major(), map[string]bool{}
	for _, p := range s.picks {
		if p.goal.role == late {
			break // What comes from here on is opened late, if ever.
		}
		if major == 0 && s.lenient {
			major = p.CUDA
		}
		if major != 0 && p.CUDA != 0 && p.CUDA != major && !p.id.Part {
			warnings = append(warnings, fmt.Sprintf(
				"%s is for CUDA %d, not %d. It is used because it, or its other half, was already loaded.", p.Path, p.CUDA, major))
		}
		if stray := s.loadedStray(p.Copy); stray != nil && !families[p.id.Library.FamilyName()] {
			families[p.id.Library.FamilyName()] = true
			warnings = append(warnings, fmt.Sprintf(
				"%s is paired with %s, which was already loaded from another folder and may be of another release.", p.Path, stray.Path))
		}
	}
	if other := s.otherGuess(units); other != 0 {
		warnings = append(warnings, fmt.Sprintf(
			"%s is installed for both CUDA %d and CUDA %d, and CUDA %[2]d was a guess. Pass cuda=%[2]d or cuda=%[3]d, or set %s.",
			s.pin.goal.label, s.pin.CUDA, other, MajorVariable))
	}
	return warnings
}

// loadedStray returns a loaded half of a copy's family that lies in another folder.
func (s *Session) loadedStray(c *Copy) *Copy {
	for _, member := range s.loadedFamily(c.id) {
		if halves(c, member) && !s.sameFolder(c, member) {
			return member
		}
	}
	return nil
}

// otherGuess returns a major that the same source would have served just as well, or zero.
func (s *solver) otherGuess(units []unit) int {
	pin := s.pin
	if pin == nil || pin.given || pin.install == nil {
		return 0
	}
	rivals := s.newTerms(&model.Trace{}).newHunt(pin.goal.target, "")
	rivals.places = slices.Values(s.Layout.SameSource(pin.install))
	for c := range rivals.all {
		if c.Flaw == nil && c.CUDA != 0 && c.CUDA != pin.CUDA && rivals.rank(c) == rivals.rank(pin.Copy) && s.solvableWith(c.CUDA, units) {
			return c.CUDA
		}
	}
	return 0
}

func (s *solver) solvableWith(major int, units []unit) bool {
	t := s.newTerms(&model.Trace{})
	t.fixed, t.beside = major, s.beside
	var fresh unit
	for _, g := range slices.Concat(units...) {
		again := *g
		fresh = append(fresh, &again)
	}
	_, problem := t.solve([]unit{fresh})
	return problem == nil
}
