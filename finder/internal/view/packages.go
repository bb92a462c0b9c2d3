package view

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/session"
)

// demand is one major's set, and the named packages that it serves.
type demand struct {
	set      *set
	packages []*needs.Survey
}

// demandsOf returns a demand for each major that the packages call for. There is always at least one.
func demandsOf(s *session.Session, purpose Purpose) (demands []*demand, warnings []model.Warning, _ *model.Problem) {
	surveys, problem := surveyTogether(s, purpose)
	if problem != nil {
		return nil, nil, problem
	}
	for _, survey := range surveys {
		isMet := func(need model.Need) bool { return need.Found != nil && !need.Driver }
		if unmet := survey.Unmet(); len(unmet) > 0 && !slices.ContainsFunc(survey.Libraries, isMet) {
			return nil, nil, unmet[0].Problem
		}
		warnings = slices.Concat(warnings, survey.Warnings, survey.UnmetWarnings())
	}
	for i, major := range majorsFor(s, surveys) {
		chosen, problem := choose(s.WithMajor(major), purpose.Build && i == 0)
		if problem != nil {
			return nil, nil, problem
		}
		isOthers := func(survey *needs.Survey) bool { return survey.Major != major && (survey.Major != 0 || i > 0) }
		demands = append(demands, &demand{chosen, slices.DeleteFunc(slices.Clone(surveys), isOthers)})
		warnings = append(warnings, chosen.warnings...)
	}
	return demands, warnings, nil
}

// surveyTogether surveys the packages under one major, if there is one that all are built for.
func surveyTogether(s *session.Session, purpose Purpose) ([]*needs.Survey, *model.Problem) {
	alone, problem := surveyEach(s, purpose)
	if problem != nil || len(alone) < 2 {
		return alone, problem
	}
	for _, major := range majorsFor(s, alone) {
		if !slices.ContainsFunc(alone, func(survey *needs.Survey) bool { return survey.CUDA != major }) {
			break
		}
		together, problem := surveyEach(s.WithMajor(major), purpose)
		if problem == nil {
			return together, nil
		}
	}
	return alone, nil
}

func surveyEach(s *session.Session, purpose Purpose) (surveys []*needs.Survey, _ *model.Problem) {
	for _, name := range purpose.Packages {
		survey, problem := needs.Of(s, name, purpose.Cwd)
		if problem != nil {
			return nil, problem
		}
		surveys = append(surveys, survey)
	}
	return surveys, nil
}

// majorsFor returns the majors that some packages are built for, or else the one that they would get.
// That is zero where nothing has settled it yet.
func majorsFor(s *session.Session, surveys []*needs.Survey) (majors []int) {
	otherwise := s.Resolver.Settings().Major
	for _, survey := range surveys {
		otherwise = cmp.Or(otherwise, survey.CUDA)
		if survey.Major != 0 && !slices.Contains(majors, survey.Major) {
			majors = append(majors, survey.Major)
		}
	}
	if majors == nil {
		return []int{otherwise}
	}
	return majors
}

// isAnyBuiltForOther reports whether an installed package, as a caller, would be given another major.
func isAnyBuiltForOther(inv *inventory.Inventory, major int) bool {
	return slices.ContainsFunc(installedPackages(inv), func(d *pydist.Distribution) bool {
		// Searching large binaries for strings is worth it only in a package that calls us.
		callsUs := func() bool { return inv.Packages.Requires(d, inventory.OurName) }
		majors := inv.CallerNamed(d.Name()).Majors(callsUs)
		return len(majors) > 0 && !slices.Contains(majors, major)
	})
}

// installedPackages returns the installed distributions, apart from CUDA's own wheels.
func installedPackages(inv *inventory.Inventory) []*pydist.Distribution {
	return slices.DeleteFunc(slices.Clone(inv.Sites.Distributions.All()), func(d *pydist.Distribution) bool { return catalog.IsCUDAWheel(d.Name()) })
}
