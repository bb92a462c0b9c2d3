package finder

import (
	"slices"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// Locate returns a component's files of the first of some kinds that it has, or nil if those aren't
// installed. For headers they are the folders to give a compiler.
func (f Finder) Locate(name string, kinds ...Kind) ([]string, error) {
	return inSession(f, func(s *resolve.Session) (paths []string, _ *model.Problem) {
		at := slices.IndexFunc(kinds, func(kind Kind) bool { return resolve.IsName(kind, name) })
		if at < 0 {
			return nil, nil
		}
		plan, _, problem := s.Resolve(Request{Kind: kinds[at], Names: []string{name}, Optional: true, Partial: true})
		switch {
		case problem != nil || len(plan.Found) == 0:
			return nil, problem
		case kinds[at] == Headers:
			return plan.Found[0].IncludeDirs, nil
		}
		return []string{plan.Found[0].Path}, nil
	})
}
