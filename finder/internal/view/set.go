package view

import (
	"cmp"
	"fmt"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// set is one copy of each installed component, all of one major.
type set struct {
	*resolve.Session
	major   int
	members []*member
	// steps load the libraries. They include dependencies outside the catalog.
	steps    []model.Step
	warnings []string
}

type member struct {
	kind model.Kind
	model.Found
}

func (set *set) member(kind model.Kind, name string) *member {
	for _, m := range set.members {
		if m.kind == kind && m.Name == name {
			return m
		}
	}
	return nil
}

// choose makes the set: its libraries, and for a build everything else too.
func choose(s *resolve.Session, build bool) (*set, *model.Problem) {
	chosen := &set{major: s.Major()}
	if chosen.major == 0 {
		chosen.major, chosen.warnings = likeliestMajor(s, build)
	}
	chosen.Session = s.WithMajor(chosen.major)
	if problem := chosen.addLibraries(); problem != nil {
		return nil, problem
	}
	for _, kind := range model.Kinds {
		if build && kind != model.Library {
			chosen.addFiles(kind)
		}
	}
	if len(chosen.members) == 0 {
		// The runtime is where any install starts, so its absence stands for that of the rest.
		_, problem := chosen.Choose(model.Library, "cudart")
		return nil, cmp.Or(problem, model.Problemf(model.NotFound, "no CUDA library was found"))
	}
	return chosen, nil
}

// likeliestMajor returns the major of the first source that has any. Within a source, a build follows
// the compiler, and otherwise the catalog's order puts the runtime first.
func likeliestMajor(s *resolve.Session, build bool) (major int, warnings []string) {
	var found []*member
	consider := func(kind model.Kind, names ...string) {
		for _, name := range names {
			if f, _ := s.Choose(kind, name); f != nil && f.CUDA != 0 {
				found = append(found, &member{kind, *f})
			}
		}
	}
	if build && s.FirstLoaded() == nil {
		consider(model.Tool, "nvcc")
	}
	consider(model.Library, installedLibraries(s)...)
	if build {
		consider(model.Headers, "cudart")
	}
	if len(found) == 0 {
		return 0, nil
	}
	best := slices.MinFunc(found, func(a, b *member) int {
		return cmp.Or(
			resolve.TrueFirst(a.Loaded, b.Loaded),
			resolve.TrueFirst(s.Driver().Runs(a.CUDA), s.Driver().Runs(b.CUDA)),
			s.Rank(a.Source)-s.Rank(b.Source),
		)
	})
	return best.CUDA, guessWarnings(s, best)
}

// guessWarnings tells of another major that wheels supply just as well, since the set will leave it out.
func guessWarnings(s *resolve.Session, best *member) []string {
	for _, c := range s.Copies(best.kind, best.Name) {
		usable := c.Flaw == nil && c.CUDA != 0 && s.Driver().Runs(c.CUDA)
		if usable && c.CUDA != best.CUDA && c.Source == model.Wheel && best.Source == model.Wheel {
			return []string{fmt.Sprintf("%s is installed for both CUDA %d and CUDA %d, and CUDA %[2]d was a guess. Pass --cuda %[2]d or --cuda %[3]d.", best.Name, best.CUDA, c.CUDA)}
		}
	}
	return nil
}

// installedLibraries leaves out the driver, which must stay the loader's own.
func installedLibraries(s *resolve.Session) (names []string) {
	for i := range catalog.Libraries {
		if library := &catalog.Libraries[i]; !library.Driver && s.IsPresent(model.Library, library.Name) {
			names = append(names, library.Name)
		}
	}
	return names
}

// addLibraries takes every library that fits with those before it in the catalog.
func (set *set) addLibraries() *model.Problem {
	names := installedLibraries(set.Session)
	plan, _, problem := set.Resolve(model.Request{Names: names, Load: true, Optional: true})
	if problem != nil {
		if plan, problem = set.thoseThatFit(names); problem != nil {
			return problem
		}
	}
	set.steps = plan.Steps
	for _, found := range plan.Found {
		set.members = append(set.members, &member{model.Library, found})
	}
	for _, name := range names {
		if set.member(model.Library, name) == nil {
			set.addIncomplete(name)
		}
	}
	return nil
}

// thoseThatFit fails only where the user's own setting is at fault.
func (set *set) thoseThatFit(names []string) (*model.Plan, *model.Problem) {
	best, kept := &model.Plan{}, []string(nil)
	for _, name := range names {
		plan, _, problem := set.Resolve(model.Request{Names: append(kept, name), Load: true, Optional: true})
		switch {
		case problem == nil:
			best, kept = plan, append(kept, name)
		case problem.Firm:
			return nil, problem
		default:
			set.warnings = append(set.warnings, name+" is left out: "+problem.Cause+".")
		}
	}
	return best, nil
}

// addIncomplete takes a library that only lacks a dependency, such as the driver. It can be linked
// against, and leaving it out would let another major's copy of the same name stand in for it.
func (set *set) addIncomplete(name string) {
	if _, problem := set.Choose(model.Library, name); problem == nil || !problem.Absent() {
		return
	}
	for _, c := range set.Copies(model.Library, name) {
		if c.Flaw == nil && (c.CUDA == 0 || c.CUDA == set.major) {
			set.members = append(set.members, &member{model.Library, set.Found(model.Library, name, c)})
			return
		}
	}
}

func (set *set) addFiles(kind model.Kind) {
	for _, name := range resolve.Names(kind) {
		if found, _ := set.Choose(kind, name); found != nil {
			set.members = append(set.members, &member{kind, *found})
		}
	}
}
