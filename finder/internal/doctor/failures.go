package doctor

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/trial"
	"cudapathfinder/finder/internal/wants"
)

// failure is a failed load, with what the files add to it.
type failure struct {
	trial.Failure
}

// failureReader joins what one trial saw to the files.
type failureReader struct {
	session *session.Session
	result  *trial.Result
}

func newFailureReader(s *session.Session, result *trial.Result) failureReader {
	return failureReader{s, result}
}

func (r failureReader) failed() (failures []failure) {
	for _, each := range r.result.Failed {
		failures = append(failures, failure{each})
	}
	return failures
}

// isNamedIn reports whether an error speaks of the load. Windows' names only the module.
func (f failure) isNamedIn(text string, h *host.Host) bool {
	module, _, _ := strings.Cut(h.Base(f.Name), ".")
	for _, word := range []string{f.Symbol, h.Base(f.Library), h.Base(f.Name), "importing " + module + ":"} {
		if len(word) > 1 && strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// isOf reports whether a package asked for the load, or its binary was opened.
func (f failure) isOf(inv *inventory.Inventory, p examined) bool {
	return slices.ContainsFunc([]string{f.Name, f.Asker}, func(path string) bool {
		return inv.Host.IsAbs(path) && (slices.Contains(p.Subject.Binaries, path) || slices.Contains(p.Distributions(), inv.Packages.OwnerOf(path)))
	})
}

// isFault reports whether a failed load is a problem even if the package hides it.
func (r failureReader) isFault(p examined, f failure) bool {
	if f.LacksCUDA() {
		return !r.isSpare(p, f) && isDueTo(p, f)
	}
	return f.LacksSymbol() || r.lacksRequirement(p, f)
}

// isSpare reports whether a missing CUDA library is for another build than the package's, or is a bare name such as
// libcudart.so, while the program has that library by another name.
func (r failureReader) isSpare(p examined, f failure) bool {
	inv := r.session.Inventory
	isIt := func(path string) bool { return inv.FileTarget(inv.Host.Base(path)).ID.Library == f.Lacking.ID.Library }
	return (f.Lacking.ID.Number == 0 || p.CUDA != 0 && !f.Lacking.ID.Serves(p.CUDA)) && slices.ContainsFunc(r.result.Loaded, isIt)
}

// isDueTo reports whether a package should have a missing CUDA library: unless it is an add-on that it doesn't require.
func isDueTo(p examined, f failure) bool {
	library, need := f.Lacking.ID.Library, p.need(f.Lacking.Component)
	isRequired := func(account *wants.Account) bool {
		return slices.ContainsFunc(account.For(library), func(w wants.Want) bool { return w.Evidence == model.Required && w.Use != pydist.Unused })
	}
	return library.Package != nil && library.Package.Toolkit != "" || need != nil && !need.Optional || slices.ContainsFunc(p.Accounts, isRequired)
}

// lacksRequirement reports whether a binary lacks a library that is named after a requirement which isn't installed.
func (r failureReader) lacksRequirement(p examined, f failure) bool {
	inv := r.session.Inventory
	for _, d := range p.Distributions() {
		for _, requirement := range d.Requires(inv.Platform()) {
			isIts := func(fault inventory.Fault) bool { return isAbsentLibraryOf(requirement.Name, fault) }
			if inv.Sites.Distributions.Named(requirement.Name) == nil && slices.ContainsFunc(f.Faults, isIts) {
				return true
			}
		}
	}
	return false
}

func isAbsentLibraryOf(distribution string, fault inventory.Fault) bool {
	return fault.Absent() && pydist.IsLibraryOf(distribution, fault.Library)
}

// causeOf returns the problem that accounts for a failed load, or nil. It prefers one that the package's survey has.
func (r failureReader) causeOf(p examined, f failure) *model.Problem {
	at := slices.IndexFunc(f.Faults, func(fault inventory.Fault) bool { return r.accountsFor(fault.Reason, f) })
	culprit := f.Lacking
	if at >= 0 && !f.LacksCUDA() {
		culprit = r.session.Inventory.FileTarget(f.Faults[at].Library)
	}
	if need := p.need(culprit.Component); !culprit.Driver && need != nil && need.IsUnmet() {
		return need.Problem
	}
	for _, problem := range p.Problems() {
		if r.accountsFor(problem.Reason, f) {
			return problem
		}
	}
	switch {
	case at >= 0 && !f.Faults[at].Absent():
		return r.orAnotherCopy(p, f, f.Faults[at].Problem)
	case f.LacksCUDA():
		return r.outOfReach(p, f.Lacking.Name, cmp.Or(f.NeededBy, f.Asker), nil)
	case f.Lacking.Driver:
		return model.Fail(model.NotFound, model.MissingDriverFile{Name: f.Lacking.Name, NeededBy: cmp.Or(f.NeededBy, f.Asker)})
	case at >= 0:
		if held := r.session.Inventory.Packages.Holders(f.Library); len(held) > 0 && !slices.Contains(p.Distributions(), held[0].By) {
			return model.Fail(model.NotFound, model.NotLoadedFirst{NeededBy: f.NeededBy, Name: f.Library, Holder: held[0].By.Name()})
		}
		return f.Faults[at].Problem
	}
	return nil
}

func (r failureReader) accountsFor(reason model.Reason, f failure) bool {
	h := r.session.Inventory.Host
	isCulprit := func(path string) bool { return f.Library != "" && h.Equal(h.Base(path), h.Base(f.Library)) }
	switch reason := reason.(type) {
	case model.Missing:
		return f.Fault == model.NoFile && isCulprit(reason.Target.Name)
	case model.Unreached:
		return reason.Instead != nil && r.accountsFor(reason.Instead, f)
	case model.MissingSymbols:
		return f.LacksSymbol() && (slices.Contains(reason.Symbols, cmp.Or(f.Symbol, f.Version)) || isCulprit(reason.Library.Path))
	case model.UndefinedSymbols:
		return f.Fault == model.NoSymbol
	case model.OldRuntime:
		return f.Fault == model.NoVersion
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
func (r failureReader) orAnotherCopy(p examined, f failure, problem *model.Problem) *model.Problem {
	inv := r.session.Inventory
	if symbols, ok := problem.Reason.(model.MissingSymbols); ok && !symbols.Driver {
		if t := inv.FileTarget(inv.Host.Base(symbols.Library.Path)); !t.IsForeign() {
			other := r.outOfReach(p, t.Name, f.NeededBy, symbols)
			if unreached, ok := other.Reason.(model.Unreached); ok && !inv.Host.Same(unreached.Path, symbols.Library.Path) {
				return other
			}
		}
	}
	return problem
}

// outOfReach returns why a CUDA library wasn't loaded: it is absent, or it is where the loader didn't look.
func (r failureReader) outOfReach(p examined, name, neededBy string, instead model.Reason) *model.Problem {
	resolver := r.session.Resolver
	if p.CUDA != 0 && r.session.Inventory.FileTarget(name).ID.Serves(p.CUDA) {
		resolver = resolver.WithMajor(p.CUDA)
	}
	found, problem := resolver.Find(model.Library, name)
	if problem != nil {
		return problem
	}
	return model.Fail(model.NotFound, model.Unreached{NeededBy: neededBy, Name: name, Path: found.Path, Instead: instead})
}

// need returns the package's need for a component, or nil.
func (p examined) need(component string) *model.Need {
	if at := slices.IndexFunc(p.Libraries, func(need model.Need) bool { return need.Name == component }); at >= 0 {
		return &p.Libraries[at]
	}
	return nil
}
