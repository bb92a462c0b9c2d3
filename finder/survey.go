package finder

import (
	"cudapathfinder/finder/internal/doctor"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/resolve"
)

// What a look at the whole machine gives. The fields are described in package model.
type (
	Component = model.Component
	Diagnosis = model.Diagnosis
	Needs     = model.Needs
	// Style renders results as the command line shows them.
	Style = report.Style
)

// List describes every component of the catalog, installed or not, with all its copies.
func (f Finder) List() ([]Component, error) {
	return inSession(f, func(s *resolve.Session) ([]Component, *model.Problem) { return doctor.List(s), nil })
}

// ExplainIn is Explain in one of the command line's styles.
func (f Finder) ExplainIn(style Style, request Request) (text string, ok bool, err error) {
	text, err = inSession(f, func(s *resolve.Session) (string, *model.Problem) {
		plan, trace, problem := s.Resolve(request)
		if ok = problem == nil; !ok && (problem.Failure == ErrInvalid || problem.Failure == ErrUnknownName) {
			return "", problem
		}
		return style.Explanation(plan, problem, trace, s.Layout.Installer()), nil
	})
	return text, ok, err
}

// Needs reads what a package wants of CUDA, and says what it would get. It may also be a file,
// relative to cwd.
func (f Finder) Needs(name, cwd string) (*Needs, error) {
	return inSession(f, func(s *resolve.Session) (*Needs, *model.Problem) {
		survey, problem := needs.Of(s, name, cwd)
		if problem != nil {
			return nil, problem
		}
		return &survey.Needs, nil
	})
}

// Diagnose looks for all that is wrong with the machine's CUDA.
func (f Finder) Diagnose() (*Diagnosis, error) {
	return inSession(f, func(s *resolve.Session) (*Diagnosis, *model.Problem) { return doctor.Examine(s), nil })
}
