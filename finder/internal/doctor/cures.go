package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/trial"
)

// Cures gives what the two cures that install nothing would do, so that they can be tried.
type Cures struct {
	// Preload returns the libraries that activate would have loaded for a package.
	Preload func(name string) []string
	// Variables returns those that run would set.
	Variables func() []model.Setting
}

// tryCures takes away a command that only activates, unless a trial shows that it works. Where a failed load is
// no package's, it tries run. The trials need another round.
func (c *trialCheck) tryCures(found *findings, packages []examined) {
	if c.request.Trials == nil {
		return
	}
	for _, f := range found.list {
		if f.Remark || !isOnlyOutOfReach(f.Reason) {
			continue
		}
		hurt := f.among(packages)
		for _, p := range hurt {
			if seen := c.tryPreload(p, f); seen != nil {
				f.triedCure = &model.Cure{Obstacle: model.PreloadFails{Seen: *seen}}
			}
		}
		if len(hurt) == 0 && f.Seen != nil && c.runCures(f.Seen.Load) {
			f.triedCure = &model.Cure{Notes: []model.Reason{model.RunCures{}}}
		}
	}
}

func isOnlyOutOfReach(reason model.Reason) bool {
	if unmet, ok := reason.(model.UnmetNeeds); ok {
		return !slices.ContainsFunc(unmet.Problems, func(problem *model.Problem) bool { return !isOnlyOutOfReach(problem.Reason) })
	}
	switch reason.(type) {
	case model.Unreached, model.RivalCopy:
		return true
	}
	return false
}

// tryPreload returns the error that a package still meets after its preload, or nil.
func (c *trialCheck) tryPreload(p examined, f *finding) *model.Seen {
	order := orderFor(c.session.Inventory, p.Subject)
	order.Preload = c.request.Cures.Preload(p.Package)
	if f.Seen != nil && f.Seen.Load.Asker != "" && f.Seen.Load.NeededBy == "" {
		order.Offers = append(order.Offers, f.Seen.Load.Name) // The request may come only at first use.
	}
	result := c.request.Trials.Result(order)
	if result == nil {
		return nil
	}
	after, reader := &trialCheck{session: c.session, surveyor: c.surveyor}, newFailureReader(c.session, result)
	survey := *p.Survey
	survey.Doubts = slices.Clone(p.Doubts)
	after.judgeImport(examined{Survey: &survey}, reader)
	for _, met := range after.errors {
		if met.seen.Module != "" || met.cause != nil && isOnlyOutOfReach(met.cause.Reason) {
			return &met.seen
		}
	}
	if at := slices.IndexFunc(result.Refused, func(load trial.Failure) bool { return f.Seen != nil && load.Name == f.Seen.Load.Name }); at >= 0 {
		if refused := result.Refused[at]; !refused.Lacking.Driver {
			return &model.Seen{Load: &refused.FailedLoad}
		}
	}
	return nil
}

// runCures reports whether the library that a load lacked can be opened under run's variables.
func (c *trialCheck) runCures(load *model.FailedLoad) bool {
	name := c.session.Inventory.Host.Base(load.Library)
	result := c.request.Trials.Result(trial.Order{Package: name, Offers: []string{name}, Settings: c.request.Cures.Variables()})
	return result != nil && result.Imported && len(result.Refused) == 0
}
