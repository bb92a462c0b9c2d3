package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/doctor/rules"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/trial"
)

// Cures gives what the two cures that install nothing would do, so that they can be tried.
type Cures struct {
	// Preload returns the libraries that activate would have loaded for a package.
	Preload func(name string) []string
	// Variables returns those that run would set.
	Variables func() []model.Setting
}

type curer struct {
	*facts.Facts
	request Request
}

// cure returns the findings as they are reported, each with its cure, and one cure for all the problems that have a command.
func (c curer) cure(found []*finding) (reported []model.Finding, forAll model.Cure) {
	var troubles, guessed []advice.Trouble
	for _, f := range found {
		remedy := c.remedyFor(f)
		cure, isTried := c.triedCure(f)
		if !isTried {
			cure = remedy.Cure()
		}
		if !f.IsRemark && len(cure.Commands) > 0 {
			troubles = append(troubles, remedy.Trouble())
		} else if !f.IsRemark && cure.Guess != nil {
			guessed = append(guessed, remedy.Trouble())
		}
		reported = append(reported, model.Finding{
			Check: f.check, Remark: f.IsRemark, Ignored: f.isIgnored, Packages: packagesNamedBy(f), Reason: f.Reason, Cure: cure, Seen: f.Seen,
			AtFault: atFault(f),
		})
	}
	// What is a guess by itself may be sure beside the rest, as when a package that is in the way is to be removed.
	if forAll = c.Session.Adviser.Cure(slices.Concat(troubles, guessed)...); forAll.Guess != nil {
		return reported, c.Session.Adviser.Cure(troubles...)
	}
	for i, f := range reported {
		if !f.Remark && f.Cure.Guess != nil {
			reported[i].Cure = forAll
		}
	}
	return reported, forAll
}

// packagesNamedBy adds, to those that a problem affects, the packages that the user named and that require them.
func packagesNamedBy(f *finding) []string {
	names := namesOf(f.Affected)
	for _, p := range f.Affected {
		for _, name := range p.CoveredBy {
			if !f.IsRemark && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// atFault returns the distributions that a finding affects, unless its cause lies in the machine or in CUDA's own files.
func atFault(f *finding) (names []string) {
	isPackages := f.depth == rules.BetweenPackages || f.depth >= rules.InPackage
	for _, p := range f.Affected {
		if d := p.Distribution(); isPackages && d != nil && !slices.Contains(names, d.Name()) {
			names = append(names, d.Name())
		}
	}
	return names
}

func (c curer) remedyFor(f *finding) *needs.Remedy {
	remedy := needs.NewRemedy(c.Session)
	for _, p := range f.Affected {
		remedy.Serve(&p.Survey)
	}
	for _, lack := range f.ToCure {
		if lack.Package == nil {
			remedy.Also(lack.Problem)
		} else {
			remedy.Add(&lack.Package.Survey, lack.Problem)
		}
	}
	return remedy
}

// triedCure takes away a command that only activates, unless a trial shows that it works. Where a failed load is
// no package's, it tries run. The trials need another round.
func (c curer) triedCure(f *finding) (_ model.Cure, isTried bool) {
	needsInstall := func(lack rules.Lack) bool { return !model.IsOutOfReach(lack.Problem.Reason) }
	if c.request.Trials == nil || f.IsRemark || slices.ContainsFunc(f.ToCure, needsInstall) {
		return model.Cure{}, false
	}
	var obstacle model.Reason
	isTriedFor := map[*facts.Package]bool{}
	for _, lack := range f.ToCure {
		if p := lack.Package; !p.IsProgram && !isTriedFor[p] {
			isTriedFor[p] = true
			if seen := c.tryPreload(p, f.Seen); seen != nil {
				obstacle = model.Say("A preload was tried, and is no cure: %s", *seen)
			}
		}
	}
	if len(isTriedFor) == 0 && c.runCures(f.Seen.Load) {
		return model.Cure{Notes: []model.Reason{model.Say(`It loads if the command is started with "cudapathfinder run -- COMMAND"`)}}, true
	}
	return model.Cure{Obstacle: obstacle}, obstacle != nil
}

// tryPreload returns the error that a package still meets after its preload, or nil. It met another before, or nil.
func (c curer) tryPreload(p *facts.Package, before *model.Seen) *model.Seen {
	order := facts.OrderFor(c.Inv, p.Subject)
	order.Preload = c.request.Cures.Preload(p.Package)
	if before != nil && before.Load.Asker != "" && before.Load.NeededBy == "" {
		order.Offers = append(order.Offers, before.Load.Name) // The request may come only at first use.
	}
	result := c.request.Trials.Result(order)
	if result == nil {
		return nil
	}
	for _, t := range c.Retry(p, result) {
		if t.Seen.Module != "" || model.IsOutOfReach(t.Reason()) {
			return t.Seen
		}
	}
	for _, load := range result.Refused {
		if before != nil && load.Name == before.Load.Name && !load.Lacking.Driver {
			return &model.Seen{Load: &load.FailedLoad}
		}
	}
	return nil
}

// runCures reports whether the library that a load lacked can be opened under run's variables.
func (c curer) runCures(load *model.FailedLoad) bool {
	name := c.Inv.Host.Base(load.Library)
	result := c.request.Trials.Result(trial.Order{Package: name, Offers: []string{name}, Settings: c.request.Cures.Variables()})
	return result != nil && result.Imported && len(result.Refused) == 0
}
