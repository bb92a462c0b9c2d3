package facts

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/trial"
)

// causeOf returns the problem that accounts for a failed load, or nil. It prefers one that the package's survey has.
func (r run) causeOf(p *Package, load trial.Failure) *model.Problem {
	var fault *inventory.Fault
	if at := slices.IndexFunc(load.Faults, func(each inventory.Fault) bool { return r.accountsFor(each.Reason, load) }); at >= 0 {
		fault = &load.Faults[at]
	}
	if foretold := r.foretold(p, load, fault); foretold != nil {
		return foretold
	}
	asker := cmp.Or(load.NeededBy, load.Asker)
	switch {
	case fault != nil && !fault.Absent():
		return r.orAnotherCopy(p, load, fault.Problem)
	case load.LacksCUDA():
		return r.outOfReach(p, load.Lacking.Name, asker, nil)
	case load.Lacking.Driver:
		return model.Fail(model.NotFound, model.MissingDriverFile{Name: load.Lacking.Name, NeededBy: asker})
	case fault == nil:
		return nil
	}
	if held := r.inv.Packages.Holders(load.Library); len(held) > 0 && !slices.Contains(p.Subject.Distributions, held[0].By) {
		return model.Fail(model.NotFound, model.NotLoadedFirst{NeededBy: load.NeededBy, Name: load.Library, Holder: held[0].By.Name()})
	}
	return fault.Problem
}

// foretold returns the survey's problem with the library at fault, or any other of its problems that fits, or nil.
func (r run) foretold(p *Package, load trial.Failure, fault *inventory.Fault) *model.Problem {
	culprit := load.Lacking
	if fault != nil && !load.LacksCUDA() {
		culprit = r.inv.FileTarget(fault.Library)
	}
	if need := p.Need(culprit.Component); !culprit.Driver && need != nil && need.IsUnmet() {
		return need.Problem
	}
	for _, problem := range p.Problems() {
		if r.accountsFor(problem.Reason, load) {
			return problem
		}
	}
	return nil
}

func (r run) accountsFor(reason model.Reason, load trial.Failure) bool {
	h := r.inv.Host
	isCulprit := func(path string) bool { return load.Library != "" && h.Equal(h.Base(path), h.Base(load.Library)) }
	switch reason := reason.(type) {
	case model.Missing:
		return load.Fault == model.NoFile && isCulprit(reason.Target.Name)
	case model.Unreached:
		return reason.Instead != nil && r.accountsFor(reason.Instead, load)
	case model.MissingSymbols:
		return load.LacksSymbol() && (slices.Contains(reason.Symbols, cmp.Or(load.Symbol, load.Version)) || isCulprit(reason.Library.Path))
	case model.UndefinedSymbols:
		return load.Fault == model.NoSymbol
	case model.OldRuntime:
		return load.Fault == model.NoVersion
	case model.Damaged:
		return isCulprit(reason.Path)
	case model.NotShared:
		return isCulprit(reason.Path)
	case model.ExecStack:
		return isCulprit(reason.File.Path)
	}
	return false
}

// orAnotherCopy returns a problem, unless the CUDA library that lacks a symbol only stands in the way of a better copy.
func (r run) orAnotherCopy(p *Package, load trial.Failure, problem *model.Problem) *model.Problem {
	h := r.inv.Host
	if symbols, ok := problem.Reason.(model.MissingSymbols); ok && !symbols.Driver {
		if t := r.inv.FileTarget(h.Base(symbols.Library.Path)); !t.IsForeign() {
			other := r.outOfReach(p, t.Name, load.NeededBy, symbols)
			if unreached, ok := other.Reason.(model.Unreached); ok && !h.Same(unreached.Path, symbols.Library.Path) {
				return other
			}
		}
	}
	return problem
}

func (r run) outOfReach(p *Package, name, neededBy string, instead model.Reason) *model.Problem {
	return needs.OutOfReach(r.facts.Session, r.majorOf(p), model.Unreached{NeededBy: neededBy, Name: name, Instead: instead})
}
