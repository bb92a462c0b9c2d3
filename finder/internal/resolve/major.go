package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// MajorClues are what is known about the major before any copy is picked. Any of them may be left out.
type MajorClues struct {
	// Implied are the majors that file names and binaries call for. They must agree.
	Implied []model.Major
	// Package is one that a command was given, and Allowed the majors that it has builds for, or nil for any.
	Package string
	Allowed []int
	// Wanted is what the major is for.
	Wanted []inventory.Target
	// Settle has the search order decide where nothing else does. A load leaves that to the solver,
	// which can go back on it.
	Settle bool

	// caller, which may be nil, stands in for the owner of the calling module if knowsCaller is set.
	caller      *inventory.Caller
	knowsCaller bool
}

// ChooseMajor is the one rule for the CUDA major. The first of these that applies decides:
//
//  1. cuda=, and what file names, binaries and beside= imply;
//  2. the package that a command was given, if it is built for one major;
//  3. CUDAPATHFINDER_CUDA;
//  4. the caller, if it is built for one major;
//  5. the first CUDA library that the process loaded;
//  6. the search order, with the majors that the driver or a GPU can't run last.
//
// The warnings tell of a guess between majors that would serve equally well.
func (r *Resolver) ChooseMajor(clues MajorClues) (model.Major, []model.Warning, *model.Problem) {
	major, problem := r.impliedMajor(clues)
	if problem != nil || major.Number != 0 {
		return major, nil, problem
	}
	for _, rule := range []func(MajorClues) model.Major{packagesMajor, r.variablesMajor, r.callersMajor, r.loadedMajor} {
		if major := rule(clues); major.Number != 0 && clues.allow(major.Number) {
			major, warnings := r.unlessAbsent(major, clues)
			return major, warnings, nil
		}
	}
	if !clues.Settle {
		return model.Major{}, nil, nil
	}
	major, warnings := r.majorBySearchOrder(clues)
	return major, warnings, nil
}

// unlessAbsent gives up the caller's major, which is only a preference, if nothing that is wanted is
// installed for it. A load doesn't settle, and finds that out by trying.
func (r *Resolver) unlessAbsent(major model.Major, clues MajorClues) (model.Major, []model.Warning) {
	if major.By != model.ByCaller || !clues.Settle || len(r.answers(clues.Wanted, []int{major.Number})) > 0 {
		return major, nil
	}
	clues.caller, clues.knowsCaller = nil, true
	other, warnings, _ := r.ChooseMajor(clues)
	if other.Number == 0 {
		return major, nil
	}
	return other, append(warnings, model.NotCallersMajor{Package: major.Subject, Path: other.Subject, Has: other.Number, Want: major.Number})
}

func (c MajorClues) allow(major int) bool {
	return c.Allowed == nil || slices.Contains(c.Allowed, major)
}

func (r *Resolver) impliedMajor(clues MajorClues) (major model.Major, _ *model.Problem) {
	beside, problem := r.besideMajor()
	if problem != nil {
		return major, problem
	}
	for _, each := range slices.Concat([]model.Major{{Number: r.settings.Major, By: model.ByArgument}}, clues.Implied, []model.Major{beside}) {
		switch {
		case each.Number == 0 || each.Number == major.Number:
		case major.Number == 0:
			major = each
		default:
			return major, model.Fail(model.Conflict, model.MajorConflict{First: major, Second: each})
		}
	}
	if major.Number != 0 && !clues.allow(major.Number) {
		return major, model.Fail(model.Conflict, model.Say("%s is built for CUDA %d, not %d", clues.Package, slices.Max(clues.Allowed), major.Number))
	}
	return major, nil
}

func packagesMajor(clues MajorClues) model.Major {
	return model.Major{Number: soleMajor(clues.Allowed), By: model.ByPackage, Subject: clues.Package}
}

func (r *Resolver) variablesMajor(MajorClues) model.Major {
	return model.Major{Number: r.settings.DefaultMajor, By: model.ByVariable, Subject: envvar.Major}
}

func (r *Resolver) callersMajor(clues MajorClues) model.Major {
	caller := clues.caller
	if !clues.knowsCaller {
		caller = r.inv.CallerOf(nil, r.settings.Caller)
	}
	if caller == nil {
		return model.Major{}
	}
	// Where just the major that a large package declares is installed, its links could not lead to another copy.
	majors := caller.MajorsIfLarge()
	if len(majors) != 1 || !slices.Equal(majors, r.installedMajors(clues.Wanted)) {
		majors = caller.Majors(func() bool { return len(r.installedMajors(clues.Wanted)) > 1 })
	}
	return model.Major{Number: soleMajor(majors), By: model.ByCaller, Subject: caller.Name}
}

func (r *Resolver) loadedMajor(MajorClues) model.Major {
	if first := r.inv.Loaded.First(); first != nil {
		return model.Major{Number: first.CUDA, By: model.ByLoaded, Subject: first.Name}
	}
	return model.Major{}
}

func soleMajor(majors []int) int {
	if len(majors) == 1 {
		return majors[0]
	}
	return 0
}

// installedMajors returns the majors of some targets' copies, and stops at the second.
func (r *Resolver) installedMajors(targets []inventory.Target) (majors []int) {
	for _, t := range targets {
		for c := range r.inv.Candidates.All(t) {
			if c.CUDA != 0 && !slices.Contains(majors, c.CUDA) {
				majors = append(majors, c.CUDA)
			}
			if len(majors) > 1 {
				return majors
			}
		}
	}
	return majors
}

// majorBySearchOrder takes the major of the best answer: one that runs here, from the earliest
// source, for the earliest target.
func (r *Resolver) majorBySearchOrder(clues MajorClues) (model.Major, []model.Warning) {
	answers := r.answers(clues.Wanted, clues.Allowed)
	if len(answers) == 0 {
		return model.Major{Number: r.newestRunnable(clues.Allowed), By: model.ByPackage, Subject: clues.Package}, nil
	}
	best := slices.MinFunc(answers, func(a, b answer) int {
		return cmp.Or(r.tooNew(a.CUDA)-r.tooNew(b.CUDA), r.inv.Order.Rank(a.Source)-r.inv.Order.Rank(b.Source))
	})
	return best.solution.major(), best.solution.guessWarnings()
}

// answer is a solution, and the file that set its major.
type answer struct {
	solution *solver
	model.Found
}

// answers solves for each target alone, and keeps the solutions that have a major.
func (r *Resolver) answers(targets []inventory.Target, allowed []int) (answers []answer) {
	for _, t := range targets {
		c := constraints{request: model.Request{Kind: t.Kind, Partial: true}, allowed: allowed, beside: r.besideInstalls()}
		solution, _ := newSearches(r.inv, c).Solve([]order{{goals: []*goal{{Target: t}}}})
		if solution != nil && solution.majorPick != nil {
			answers = append(answers, answer{solution, r.inv.Files.Found(t.Kind, t.Name, solution.majorPick.Candidate)})
		}
	}
	return answers
}

// tooNew is 2 for a major that the driver can't run, 1 for one that has dropped a GPU here, and otherwise 0.
func (r *Resolver) tooNew(major int) int {
	switch {
	case !r.inv.Driver().Runs(major):
		return 2
	case r.inv.GPUDroppedBy(major) != nil:
		return 1
	}
	return 0
}

// gpuMayOverturnMajor reports whether NVML is worth its time: only the search order chose the major, the
// driver runs GPUs that this major has dropped, and an older major would serve the request too.
func (sv *solver) gpuMayOverturnMajor() bool {
	chosen := sv.majorPick
	if chosen == nil || chosen.Committed || chosen.CUDA == sv.searches.preferred.Number || sv.inv.KnowsGPUs() {
		return false
	}
	driver := sv.inv.Driver()
	if driver.Path == "" || !catalog.OldestGPUFor(chosen.CUDA).MayDropWith(driver.Version.Major()) {
		return false
	}
	return slices.ContainsFunc(catalog.Majors(), func(major int) bool { return major < chosen.CUDA && sv.solvableWith(major) })
}

// newestRunnable chooses among majors of which nothing is installed.
func (r *Resolver) newestRunnable(majors []int) int {
	if len(majors) == 0 {
		return 0
	}
	return slices.MinFunc(majors, func(a, b int) int { return cmp.Or(r.tooNew(a)-r.tooNew(b), b-a) })
}
