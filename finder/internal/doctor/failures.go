package doctor

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/trial"
	"cudapathfinder/finder/internal/wants"
)

// failure is a failed load, with what the files add to it.
type failure struct {
	model.FailedLoad
	// lacking is the library that wasn't found, if that is the fault.
	lacking inventory.Target
	// faults are the reading's for the binary that was opened, given what the trial had loaded.
	faults []inventory.Fault
	// isLast says that the program loaded nothing after it.
	isLast bool
}

// failureReader joins what one trial saw to the files.
type failureReader struct {
	session *session.Session
	result  *trial.Result
	before  inventory.Before
}

func newFailureReader(s *session.Session, result *trial.Result) failureReader {
	h, loaded := s.Inventory.Host, needs.ByName(s.Inventory, result.Loaded)
	inDLLFolder := func(link ldso.Link) string {
		at := slices.IndexFunc(result.DLLFolders, func(dir string) bool { return h.IsFile(h.Join(dir, link.Name)) })
		if at < 0 {
			return ""
		}
		return h.Join(result.DLLFolders[at], link.Name)
	}
	return failureReader{s, result, inventory.Before{Preloaded: loaded, Aid: inDLLFolder}}
}

// failed returns the loads that failed in the imports or the command. It leaves out a request that only asked
// whether a library was loaded, which the log shows as a miss.
func (r failureReader) failed() (failures []failure) {
	for _, load := range slices.Concat(r.result.Failed, slices.DeleteFunc(slices.Clone(r.result.LastErrors), r.isLookUp)) {
		if f := r.read(load); f.Fault != model.NoFile || f.NeededBy != "" || !r.isLoadable(f.Name, f.Asker) {
			f.isLast = slices.Contains(r.result.Last, load) || slices.Contains(r.result.LastErrors, load)
			failures = append(failures, f)
		}
	}
	return failures
}

// isLookUp tells a dlsym that found nothing from a lazy binding, which is of a symbol that the file imports.
func (r failureReader) isLookUp(load model.FailedLoad) bool {
	file := r.session.Inventory.ReadNative(load.Name)
	isIt := func(symbol binfile.Import) bool { return symbol.Name == load.Symbol && !symbol.Weak }
	return file == nil || !slices.ContainsFunc(append([]string{""}, file.Needed...), func(library string) bool {
		return slices.ContainsFunc(file.ImportsFrom(library), isIt)
	})
}

func (r failureReader) isLoadable(name, asker string) bool {
	path := r.fileFor(name, asker)
	return path != "" && r.session.Inventory.ReadNative(path) != nil
}

// fileFor returns the file that the loader would open for a request, or "".
func (r failureReader) fileFor(name, asker string) string {
	inv := r.session.Inventory
	switch {
	case inv.Host.Base(name) == name:
		return cmp.Or(r.before.Aid(ldso.Link{Name: name}), inv.Loader.Find(name, inv.Loader.RunPathOf(asker, inv.ReadNative(asker))))
	case inv.Host.IsAbs(name) && inv.Host.IsFile(name):
		return name
	}
	return ""
}

func (r failureReader) read(load model.FailedLoad) failure {
	inv, f := r.session.Inventory, failure{FailedLoad: load}
	if path := r.fileFor(load.Name, load.Asker); path != "" {
		f.faults = inv.WouldLoad(inv.Tidy(path), r.before).Faults
	} else if inv.Host.Windows {
		f.Fault, f.Library = model.NoFile, f.Name
	}
	if f.Fault == model.Untold && len(f.faults) > 0 {
		f.takeFault(f.faults[0])
	}
	for _, path := range []*string{&f.Asker, &f.Name, &f.NeededBy, &f.Library} {
		if inv.Host.IsAbs(*path) {
			*path = inv.Tidy(*path)
		}
	}
	if f.Fault == model.NoFile {
		f.lacking = inv.FileTarget(inv.Host.Base(f.Library))
		f.lacking.Driver = f.lacking.Driver || catalog.IsDriverFile(f.lacking.Name, inv.Host.Windows)
	}
	return f
}

// takeFault has the reading say what the loader didn't: the DLL or the function behind Windows' errors 126 and 127.
func (f *failure) takeFault(fault inventory.Fault) {
	f.Library = fault.Library
	switch reason := fault.Reason.(type) {
	case model.Missing:
		f.Fault, f.NeededBy = model.NoFile, reason.NeededBy
	case model.MissingSymbols:
		f.Fault, f.NeededBy, f.Symbol = model.NoSymbol, reason.NeededBy.Path, reason.Symbols[0]
	default:
		f.Fault = model.Unmappable
	}
}

func (f failure) lacksSymbol() bool { return f.Fault == model.NoSymbol || f.Fault == model.NoVersion }

// lacksCUDA reports whether the library that wasn't found is one of CUDA's, other than the driver's.
func (f failure) lacksCUDA() bool { return f.lacking.ID.Library != nil && !f.lacking.Driver }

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
	if f.lacksCUDA() {
		return !r.isSpare(p, f) && isDueTo(p, f)
	}
	return f.lacksSymbol() || r.lacksRequirement(p, f)
}

// isSpare reports whether a missing CUDA library is for another build than the package's, or is a bare name such as
// libcudart.so, while the program has that library by another name.
func (r failureReader) isSpare(p examined, f failure) bool {
	inv := r.session.Inventory
	isIt := func(path string) bool { return inv.FileTarget(inv.Host.Base(path)).ID.Library == f.lacking.ID.Library }
	return (f.lacking.ID.Number == 0 || p.CUDA != 0 && !f.lacking.ID.Serves(p.CUDA)) && slices.ContainsFunc(r.result.Loaded, isIt)
}

// isDueTo reports whether a package should have a missing CUDA library: unless it is an add-on that it doesn't require.
func isDueTo(p examined, f failure) bool {
	library, need := f.lacking.ID.Library, p.need(f.lacking.Component)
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
			if inv.Sites.Distributions.Named(requirement.Name) == nil && slices.ContainsFunc(f.faults, isIts) {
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
	at := slices.IndexFunc(f.faults, func(fault inventory.Fault) bool { return r.accountsFor(fault.Reason, f) })
	culprit := f.lacking
	if at >= 0 && !f.lacksCUDA() {
		culprit = r.session.Inventory.FileTarget(f.faults[at].Library)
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
	case at >= 0 && !f.faults[at].Absent():
		return r.orAnotherCopy(p, f, f.faults[at].Problem)
	case f.lacksCUDA():
		return r.outOfReach(p, f.lacking.Name, cmp.Or(f.NeededBy, f.Asker), nil)
	case f.lacking.Driver:
		return model.Fail(model.NotFound, model.MissingDriverFile{Name: f.lacking.Name, NeededBy: cmp.Or(f.NeededBy, f.Asker)})
	case at >= 0:
		if held := r.session.Inventory.Packages.Holders(f.Library); len(held) > 0 && !slices.Contains(p.Distributions(), held[0].By) {
			return model.Fail(model.NotFound, model.NotLoadedFirst{NeededBy: f.NeededBy, Name: f.Library, Holder: held[0].By.Name()})
		}
		return f.faults[at].Problem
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
		return f.lacksSymbol() && (slices.Contains(reason.Symbols, cmp.Or(f.Symbol, f.Version)) || isCulprit(reason.Library.Path))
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
