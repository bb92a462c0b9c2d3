package facts

import (
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/trial"
	"cudapathfinder/finder/internal/version"
	"cudapathfinder/finder/internal/wants"
)

// Package is a package under examination. Its doubts are those that its trial has left.
type Package struct {
	needs.Survey
	// Version is empty for a file or a folder.
	Version version.Version
	IsNamed bool
	// HasCUDA says that it, or a dependency to which it leaves CUDA, was built with some. It is known only if IsNamed.
	HasCUDA bool
	// CoveredBy has the packages that the user named, and that require this one.
	CoveredBy []string
	// IsProgram marks the stand-in for whoever made a load in the user's command, and is no package.
	IsProgram bool
	// Trial is nil if it had none. Module is the first that it imports.
	Trial    *trial.Result
	Module   string
	Troubles []Trouble
	// GPUCode is what is wrong with its code for the GPUs here, or worth knowing.
	GPUCode []model.Finding
}

// Trouble is one thing that a package lacks, or one error that it met.
type Trouble struct {
	// Problem is what the files tell of it. It is nil for an error that they can't account for.
	Problem *model.Problem
	// Library is the component of CUDA that the package is left without, or empty.
	Library string
	// Seen is the error that a trial met, or nil.
	Seen *model.Seen
}

// WasTried reports whether its import was begun.
func (p *Package) WasTried() bool {
	return p.Trial != nil && (p.Trial.Imported || p.Trial.Module != "")
}

// Distribution returns its own, or nil if it has none or several.
func (p *Package) Distribution() *pydist.Distribution {
	if len(p.Subject.Distributions) == 1 {
		return p.Subject.Distributions[0]
	}
	return nil
}

// PackagesOf returns the examined packages that a distribution installed.
func (f *Facts) PackagesOf(d *pydist.Distribution) []*Package { return f.owning[d] }

// subject is a package that is to be tried and surveyed.
type subject struct {
	*inventory.Package
	// installed is the distribution that it stands for, unless the user named it or it is only conda's.
	installed *pydist.Distribution
	isNamed   bool
	hasCUDA   bool
	coveredBy []string
	trial     *trial.Result
	module    string
}

// subjects returns the packages that were named, with the GPU packages that those require, or else all that use CUDA.
func (f *Facts) subjects(request Request) ([]*subject, *model.Problem) {
	switch {
	case request.Command != "":
		return nil, nil
	case f.AreNamed:
		return f.namedSubjects(request)
	}
	var subjects []*subject
	installed := f.Inv.Packages.Installed()
	for i, d := range installed {
		request.Progress.At(d.Name(), i, len(installed))
		if f.UsesCUDA(d) {
			subjects = append(subjects, &subject{Package: f.Inv.Packages.Of(d), installed: d})
		}
	}
	for _, conda := range f.Inv.Conda.ForCUDA() {
		// A metapackage, such as cupy over cupy-core, has the name of the distribution that stands for it.
		if len(conda.Distributions) == 0 && f.Inv.Sites.Distributions.Named(conda.Name) == nil {
			subjects = append(subjects, &subject{Package: f.Inv.Packages.OfConda(conda)})
		}
	}
	return subjects, nil
}

func (f *Facts) namedSubjects(request Request) (subjects []*subject, _ *model.Problem) {
	known := map[*pydist.Distribution]*subject{}
	for _, name := range request.Packages {
		p, problem := f.Inv.Packages.Locate(name, request.Cwd)
		if problem != nil {
			return nil, problem
		}
		subjects = append(subjects, &subject{Package: p, isNamed: true})
		for _, d := range p.Distributions {
			known[d] = subjects[len(subjects)-1]
		}
	}
	for _, named := range slices.Clone(subjects) {
		f.company.named = append(f.company.named, named.Distributions...)
		for _, d := range f.coveredBy(named.Package) {
			if known[d] == nil {
				known[d] = &subject{Package: f.Inv.Packages.Of(d), installed: d}
				subjects = append(subjects, known[d])
			}
			if !known[d].isNamed {
				known[d].coveredBy = append(known[d].coveredBy, named.Name)
			}
		}
	}
	return subjects, nil
}

// coveredBy returns the GPU packages that a package requires, directly or not, with its installed plug-ins.
func (f *Facts) coveredBy(p *inventory.Package) (covered []*pydist.Distribution) {
	for _, d := range p.Distributions {
		covered = append(covered, f.company.requiredBy(d)...)
	}
	return slices.DeleteFunc(covered, func(d *pydist.Distribution) bool { return !f.UsesCUDA(d) })
}

func (f *Facts) survey(subjects []*subject, progress *session.Progress) *model.Problem {
	for i, s := range subjects {
		progress.At(s.Name, i, len(subjects))
		survey, problem := f.surveyOf(s)
		if problem != nil {
			return problem
		}
		if survey != nil && (s.isNamed || survey.Usages[0].HasOwnUse()) {
			p := f.add(survey)
			p.IsNamed, p.HasCUDA, p.CoveredBy, p.Trial, p.Module = s.isNamed, s.hasCUDA, s.coveredBy, s.trial, s.module
		}
	}
	for i, p := range f.Packages {
		progress.At(p.Package, i, len(f.Packages))
		f.judge(p)
		p.GPUCode = f.Judge.Findings(p.GPUSubject())
	}
	return nil
}

// surveyOf returns nil for a package that wasn't named, and is of another major than was asked about.
func (f *Facts) surveyOf(s *subject) (*needs.Survey, *model.Problem) {
	if s.installed != nil {
		return f.surveyor.Installed(s.installed), nil
	}
	survey, problem := f.surveyor.Own(s.Package)
	if !s.isNamed {
		return survey, nil
	}
	if problem == nil {
		s.hasCUDA = slices.ContainsFunc(f.surveyor.Wants.WithDependencies(survey.Usages[0]), (*wants.Usage).HasCUDA)
	}
	return survey, problem
}

// add puts a package under examination, with a survey of its own to amend.
func (f *Facts) add(survey *needs.Survey) *Package {
	p := &Package{Survey: *survey}
	p.Doubts = slices.Clone(p.Doubts)
	if d := p.Distribution(); d != nil {
		p.Version = d.Version
	} else if p.Subject.Conda != nil {
		p.Version = p.Subject.Conda.Version
	}
	if f.owning == nil {
		f.owning = map[*pydist.Distribution][]*Package{}
	}
	for _, d := range p.Subject.Distributions {
		f.owning[d] = append(f.owning[d], p)
	}
	f.Packages = append(f.Packages, p)
	return p
}
