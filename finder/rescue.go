package finder

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/activation"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/resolve"
	"cudapathfinder/finder/internal/view"
)

// What serves programs that can't ask for themselves. The fields are described in package model.
type (
	Home       = model.Home
	Variables  = model.Variables
	Flags      = model.Flags
	Activation = model.Activation
)

// Home returns a root that nvcc, CMake and setup.py accept. It is a folder of links in dir, or if dir is
// empty in the user's cache, unless a toolkit is whole as it stands.
func (f Finder) Home(dir string) (*Home, error) {
	return inSession(f, func(s *resolve.Session) (*Home, *model.Problem) { return view.Home(s, dir) })
}

// Flags returns what gcc needs to compile against components, to link them, or both.
func (f Finder) Flags(names []string, compile, link bool) (*Flags, error) {
	return inSession(f, func(s *resolve.Session) (*Flags, *model.Problem) { return view.Flags(s, names, compile, link) })
}

// Environment returns the variables under which a program gets one consistent set, of the major that
// some packages need. They may also be files, relative to cwd.
func (f Finder) Environment(packages []string, cwd string, build bool) (*Variables, error) {
	return inSession(f, func(s *resolve.Session) (*Variables, *model.Problem) {
		s, warnings, problem := sessionFor(s, packages, cwd)
		if problem != nil {
			return nil, problem
		}
		variables, problem := view.Environment(s, build)
		if problem == nil {
			variables.Warnings = append(warnings, variables.Warnings...)
		}
		return variables, problem
	})
}

// sessionFor settles the major for some packages. One that would get nothing that it wants is a problem.
func sessionFor(s *resolve.Session, packages []string, cwd string) (_ *resolve.Session, warnings []string, _ *model.Problem) {
	guess := 0
	for _, name := range packages {
		survey, problem := needs.Of(s, name, cwd)
		if problem != nil {
			return nil, nil, problem
		}
		met := slices.ContainsFunc(survey.Libraries, func(need model.Need) bool { return need.Found != nil && !need.Driver })
		if unmet := survey.Unmet(); len(unmet) > 0 && !met {
			return nil, nil, unmet[0].Problem
		}
		s, guess = s.WithMajor(cmp.Or(survey.Major, s.AskedMajor())), cmp.Or(guess, survey.CUDA)
		warnings = append(warnings, survey.Warnings()...)
	}
	return s.WithMajor(cmp.Or(s.AskedMajor(), guess)), warnings, nil
}

// Activate has a Python preload for packages as they are imported. Sites are where it reads .pth files.
func (f Finder) Activate(sites, packages []string) (*Activation, error) {
	return inSession(f, func(s *resolve.Session) (*Activation, *model.Problem) {
		return activation.Activate(s, f.Search, sites, packages)
	})
}

// Deactivate undoes Activate for some packages, or with none named for all.
func (f Finder) Deactivate(sites, packages []string) (*Activation, error) {
	return inSession(f, func(s *resolve.Session) (*Activation, *model.Problem) {
		return activation.Deactivate(s, sites, packages)
	})
}

// PlanActivated plans the load for an entry of the activation file, whose search replaces f's.
func (f Finder) PlanActivated(format, text string) (*Plan, error) {
	entry, problem := activation.ParseEntry(format, text)
	if problem == nil {
		f.Search = entry.Search
	}
	request, err := inSession(f, func(s *resolve.Session) (Request, *model.Problem) {
		if problem != nil {
			return Request{}, problem
		}
		request, major, problem := entry.Request(s)
		f.Search.CUDA = cmp.Or(major, f.Search.CUDA)
		return request, problem
	})
	if err != nil {
		return nil, err
	}
	return f.Plan(request)
}
