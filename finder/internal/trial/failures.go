package trial

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// Failure is a failed load, with what the files add to it.
type Failure struct {
	model.FailedLoad
	// Lacking is the library that wasn't found, if that is the fault.
	Lacking inventory.Target
	// Faults are all that the reading has against the binary that was opened. The loader stops at the first.
	Faults []inventory.Fault
	// IsLast says that some process began no load after it.
	IsLast bool
}

// IsMissByName reports whether a program asked for a library and none was found, as opposed to one that a binary links.
func (f Failure) IsMissByName() bool { return f.Fault == model.NoFile && f.NeededBy == "" }

// LacksSymbol reports whether every library was found, and one wasn't the one that was wanted.
func (f Failure) LacksSymbol() bool { return f.Fault == model.NoSymbol || f.Fault == model.NoVersion }

// LacksCUDA reports whether the library that wasn't found is one of CUDA's, other than the driver's.
func (f Failure) LacksCUDA() bool { return f.Lacking.ID.Library != nil && !f.Lacking.Driver }

// loadReader joins the loads that stopped to the files. The auditor sees where a load stopped, and never why.
type loadReader struct {
	inv    *inventory.Inventory
	result *Result
	facts  facts
	// loaded and mapped have files by their names. mapped also has those of the loads that failed.
	loaded, mapped ldso.Preloaded
	// numbers has, for each library that was loaded, the numbers in the names that it was loaded by.
	numbers map[string][]string
	// askers has the Python file that asked for each name. To the loader, all come from the interpreter.
	askers map[string]string
}

func newLoadReader(inv *inventory.Inventory, result *Result, found facts) loadReader {
	r := loadReader{inv: inv, result: result, facts: found, numbers: map[string][]string{}, askers: map[string]string{}}
	r.loaded, r.mapped = inv.ByName(result.Loaded), inv.ByName(slices.Concat(found.all("mapped"), result.Loaded))
	for _, path := range result.Loaded {
		library, number := r.split(path)
		r.numbers[library] = append(r.numbers[library], number)
	}
	for _, request := range r.requests() {
		name := request.text("request")
		r.askers[name] = cmp.Or(r.askers[name], request.text("asker"))
	}
	return r
}

// requests are the loads that Python code asked for. They leave out the offers, which are the script's own.
func (r loadReader) requests() []facts { return r.facts.before("imported").groups("request") }

func (r loadReader) failures() (failures []Failure) {
	isKnown := map[model.FailedLoad]bool{}
	for _, f := range slices.Concat(r.stopped(), r.unmetRequests(), r.lateBindings()) {
		if f = r.completed(f); !isKnown[f.FailedLoad] {
			isKnown[f.FailedLoad], failures = true, append(failures, f)
		}
	}
	return failures
}

// stopped returns the loads that the auditor saw go no further, where that was a failure.
func (r loadReader) stopped() (failures []Failure) {
	for _, stop := range r.facts.groups("stopped") {
		f := Failure{IsLast: stop.has("last")}
		f.Name, f.Asker, f.Library, f.NeededBy = stop.text("name"), stop.text("asker"), stop.text("library"), stop.text("needed-by")
		if !r.wasMet(f) && r.confirm(&f, stop.text("stopped"), stop.text("file")) {
			f.Asker = cmp.Or(r.askers[f.Name], f.Asker)
			failures = append(failures, f)
		}
	}
	return failures
}

// confirm fills in the fault, and reports whether there is one. A load also stops where its process is killed,
// where the program only asks whether a file is loaded, and where it closes a library that it has finished with.
func (r loadReader) confirm(f *Failure, stage, file string) bool {
	if stage == "search" && file == "" {
		f.Fault, f.Faults = model.NoFile, r.faultsOf(r.openedBy(*f), f.Asker == "")
		return !strings.Contains(f.Library, "$") // The loader replaces $ORIGIN and the like after telling us.
	}
	f.Faults = r.faultsOf(file, f.Asker == "")
	isCause := func(fault inventory.Fault) bool { return !fault.Absent() } // Every library was found.
	if stage == "search" {
		isCause = func(fault inventory.Fault) bool { return r.isUnmappable(fault, file) }
	}
	if at := slices.IndexFunc(f.Faults, isCause); at >= 0 {
		f.takeFault(f.Faults[at])
		f.Library = cmp.Or(f.Library, r.inv.Host.Base(file))
		return true
	}
	return stage == "link"
}

func (r loadReader) isUnmappable(fault inventory.Fault, file string) bool {
	return fault.Failure == model.Unloadable && (fault.Library == "" || fault.Library == r.inv.Host.Base(file))
}

// unmetRequests stands in for the auditor, on Windows and wherever else there was none. It takes a request to have
// failed if its file isn't loaded in the end.
func (r loadReader) unmetRequests() (failures []Failure) {
	if r.result.Programs != nil || r.result.Loaded == nil {
		return nil
	}
	requests := r.requests()
	for i, request := range requests {
		f := Failure{FailedLoad: model.FailedLoad{Name: request.text("request"), Asker: request.text("asker")}, IsLast: i == len(requests)-1}
		if r.inv.Host.Windows && !strings.Contains(r.inv.Host.Base(f.Name), ".") {
			f.Name += ".dll"
		}
		if !r.isLoaded(f.Name) {
			failures = append(failures, r.byReading(f))
		}
	}
	return failures
}

// byReading has the files say what the loader didn't, such as the DLL or the function behind Windows' errors 126 and 127.
func (r loadReader) byReading(f Failure) Failure {
	path := r.openedBy(f)
	switch f.Faults = r.faultsOf(path, false); {
	case path == "":
		f.Fault, f.Library = model.NoFile, f.Name
	case len(f.Faults) > 0:
		f.takeFault(f.Faults[0])
	}
	return f
}

// lateBindings explains the status with which the loader ends a process whose call finds no symbol. Nothing tells
// the auditor of that.
func (r loadReader) lateBindings() (failures []Failure) {
	const loadersStatus = 127
	if r.result.Status != loadersStatus || r.inv.Host.Windows {
		return nil
	}
	before := inventory.Before{Preloaded: r.loaded, Global: slices.Concat(r.result.Programs, r.result.Loaded)}
	for _, path := range r.facts.all("loaded") {
		f := Failure{FailedLoad: model.FailedLoad{Name: path}, IsLast: true, Faults: r.inv.WouldLoad(path, before).Faults}
		if len(f.Faults) > 0 {
			if f.takeFault(f.Faults[0]); f.Fault == model.NoSymbol {
				failures = append(failures, f)
			}
		}
	}
	return failures
}

// refusal returns an offer that the loader turned down with some words.
func (r loadReader) refusal(path, words string) Failure {
	f := r.byReading(Failure{FailedLoad: model.FailedLoad{Name: path, Said: words}})
	file, message, _ := strings.Cut(words, ": ")
	if symbol, ok := strings.CutPrefix(message, "undefined symbol: "); ok {
		f.Fault, f.Library, f.NeededBy = model.NoSymbol, "", file
		f.Symbol, f.Version, _ = strings.Cut(symbol, ", version ")
	} else if strings.HasPrefix(message, "cannot open shared object file") && file != f.Library {
		f.Fault, f.Library, f.NeededBy = model.NoFile, file, path
	}
	return r.completed(f)
}

// wasMet reports whether the run got what a load asked for. Healthy programs try several names and folders for one
// library, or preload for a binary and try it again. That is no help to a process that then gave up.
func (r loadReader) wasMet(f Failure) bool {
	mayBeOthersCopy := f.NeededBy != "" || r.inv.Host.Base(f.Name) == f.Name
	return f.Asker != "" && r.isLoaded(f.Name) && !(f.IsLast && mayBeOthersCopy && !r.result.EndedWell())
}

// isLoaded holds for a library that was loaded from any folder. One of CUDA's must have the same number, since a
// package that wants cuBLAS 12 gains nothing from its neighbour's 13.
func (r loadReader) isLoaded(name string) bool {
	library, number := r.split(name)
	numbers := r.numbers[library]
	if catalog.Identify(r.inv.Host.Base(name), r.inv.Host.Windows).Library == nil || number == "" {
		return numbers != nil
	}
	return slices.Contains(numbers, number)
}

// split returns what the copies of a library have in common, and the first number in its name. An extension module
// has only its path, since many packages have a _C.so.
func (r loadReader) split(path string) (library, number string) {
	h := r.inv.Host
	name := h.Fold(h.Base(path))
	if parts, ok := catalog.Split(name, h.Windows); ok && (h.Windows || strings.HasPrefix(name, "lib")) {
		number, _, _ = strings.Cut(parts.Number, ".")
		return parts.Stem, number
	}
	if h.IsAbs(path) {
		return h.Fold(h.Real(path)), ""
	}
	return name, ""
}

// openedBy returns the file that a load opened first, or "".
func (r loadReader) openedBy(f Failure) string {
	h := r.inv.Host
	switch {
	case h.IsAbs(f.Name) && h.IsFile(f.Name):
		return f.Name
	case h.Base(f.Name) != f.Name || f.IsMissByName():
		return ""
	}
	return cmp.Or(r.mapped[h.Fold(f.Name)], r.inDLLFolder(ldso.Link{Name: f.Name}), r.inv.Loader.Find(f.Name, r.inv.Loader.RunPathOf(f.Asker, r.inv.ReadNative(f.Asker))))
}

func (r loadReader) inDLLFolder(link ldso.Link) string {
	for _, dir := range r.facts.all("dll-folder") {
		if path := r.inv.Host.Join(dir, link.Name); r.inv.Host.IsFile(path) {
			return path
		}
	}
	return ""
}

// faultsOf reads a binary with the copies that the run had. Which of those were global isn't known, so all count.
func (r loadReader) faultsOf(path string, isProgram bool) []inventory.Fault {
	if path == "" {
		return nil
	}
	before := inventory.Before{Mapped: r.mapped, Aid: r.inDLLFolder}
	if isProgram {
		return r.inv.WouldLoad(r.inv.Tidy(path), before).Faults
	}
	before.Preloaded, before.Global = r.loaded, slices.Concat(r.result.Programs, r.result.Loaded)
	return r.inv.WouldLoad(r.inv.Tidy(path), before).Faults
}

func (f *Failure) takeFault(fault inventory.Fault) {
	f.Library = fault.Library
	switch reason := fault.Reason.(type) {
	case model.Missing:
		f.Fault, f.NeededBy = model.NoFile, reason.NeededBy
	case model.MissingSymbols:
		f.Fault, f.NeededBy, f.Symbol = model.NoSymbol, reason.NeededBy.Path, reason.Symbols[0]
	case model.UndefinedSymbols:
		f.Fault, f.NeededBy, f.Symbol = model.NoSymbol, reason.NeededBy.Path, reason.Symbols[0]
	case model.OldRuntime:
		f.Fault, f.NeededBy, f.Version = model.NoVersion, reason.Path, reason.Version
	default:
		f.Fault = model.Unmappable
	}
}

// completed tidies a failure's paths, and looks up the library that it lacks.
func (r loadReader) completed(f Failure) Failure {
	for _, path := range []*string{&f.Asker, &f.Name, &f.NeededBy, &f.Library} {
		if r.inv.Host.IsAbs(*path) {
			*path = r.inv.Tidy(*path)
		}
	}
	if f.Fault == model.NoFile {
		f.Lacking = r.inv.FileTarget(r.inv.Host.Base(f.Library))
		f.Lacking.Driver = f.Lacking.Driver || catalog.IsDriverFile(f.Lacking.Name, r.inv.Host.Windows)
	}
	return f
}
