// Package doctor looks at a whole machine: what it has, and what is wrong with it. It takes four steps:
//
//	facts/   gathers what is installed, and what trials saw. Nothing changes that afterwards
//	rules/   each is a function from the facts to findings, and sees no other finding
//	fold.go  the only code that compares two findings, or changes one
//	cure.go  a command for each, and a trial of those that install nothing
package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/doctor/rules"
	"cudapathfinder/finder/internal/ignore"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/session"
)

// Request says what to examine.
type Request struct {
	facts.Request
	// Ignored are the problems that are to be remarks.
	Ignored ignore.List
	// Cures is needed only with Trials.
	Cures Cures
}

// Examine returns nil while it waits for trials. Only a package that can't be surveyed is a problem.
func Examine(s *session.Session, request Request) (*model.Diagnosis, *model.Problem) {
	return examineBy(rules.All(), s, request)
}

func examineBy(all []rules.Rule, s *session.Session, request Request) (*model.Diagnosis, *model.Problem) {
	defer request.Progress.End()
	fs, problem := facts.Gather(s, request.Request)
	if fs == nil {
		return nil, problem
	}
	var found []*finding
	for _, rule := range all {
		for _, f := range rule.Find(fs) {
			found = append(found, &finding{Finding: f, check: rule.Check, depth: rule.Depth})
		}
	}
	found = fold(fs, found, request.Ignored)
	d := describe(fs, found)
	if d.Findings, d.Cure = (curer{fs, request}).cure(found); request.Trials.IsWaiting() {
		return nil, nil
	}
	return d, nil
}

// describe returns a diagnosis with all but the findings.
func describe(fs *facts.Facts, found []*finding) *model.Diagnosis {
	inv := fs.Inv
	process, driver := inv.Process, inv.Driver()
	d := &model.Diagnosis{
		OS: process.OS, Arch: process.Arch, Installer: fs.Session.Adviser.Installer(), Sites: needs.Sites(inv), GPUs: fs.Judge.GPUs,
		DriverPath: driver.Path, DriverVersion: driver.Version, NewestCUDA: driver.NewestMajor(), DriverGiven: driver.Given,
		Variables: facts.RelatedVariables(inv), Components: fs.Components, OnlyCUDA: fs.Session.Resolver.Settings().Major,
	}
	if process.Python != nil {
		d.Prefix = process.Python.Prefix
	}
	if c := fs.Command; c != nil {
		d.Command = &model.WatchedCommand{Status: c.Status, FailedLoads: c.FailedLoads, IsWatched: c.IsWatched, HasGaps: c.Gaps != nil}
	}
	doubts := map[*facts.Package][]model.Doubt{}
	for _, f := range found {
		for _, doubted := range f.Doubted {
			doubts[doubted.Package] = append(doubts[doubted.Package], doubted.Doubt)
		}
	}
	for _, p := range fs.Packages {
		examined := model.Examined{Needs: p.Needs, Version: p.Version, Tried: p.WasTried()}
		examined.Doubts = slices.Concat(p.Doubts, doubts[p])
		if p.WasTried() {
			examined.Module, examined.Imported, examined.Hung = p.Module, p.Trial.Imported, p.Trial.TimedOut != 0
		}
		d.Packages = append(d.Packages, examined)
	}
	return d
}
