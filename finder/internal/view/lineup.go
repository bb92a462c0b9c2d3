package view

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
)

// lineup decides which copy each SONAME stands for, since a library path can offer only one.
type lineup struct {
	inv      *inventory.Inventory
	loader   *ldso.Loader
	runPaths *runPaths
	// givenMajor is that of --cuda, or zero.
	givenMajor int

	// entries are in order of precedence, and no two have one SONAME.
	entries []*entry
	// keptOff and outranking tell of the libraries that a view and a package's run path both offer.
	keptOff, outranking []model.Warning
}

// entry is one library of a set.
type entry struct {
	*inventory.Candidate
	major int
	// links are the other entries of its set that it or its parts link.
	links []*entry
	// wantedBy is the first named package that wants it, or is empty.
	wantedBy string
	// needed says that a named package wants it, and has no run path that leads to a copy.
	needed bool
	// leftOut says that it gets no place in the view.
	leftOut bool
}

// fill places what the named packages want, and then all else that doesn't clash with that.
func (l *lineup) fill(demands []*demand) *model.Problem {
	var wanted, rest []*entry
	for _, d := range demands {
		for _, e := range l.entriesOf(d) {
			if e.wantedBy != "" {
				wanted = append(wanted, e)
			} else {
				rest = append(rest, e)
			}
		}
	}
	for _, e := range append(wanted, rest...) {
		problem := l.place(e)
		if problem != nil {
			return problem
		}
	}
	for _, e := range l.entries {
		l.spareRunPaths(e)
	}
	// A library in a view has lost its $ORIGIN, and so can't find a dependency that the view lacks.
	l.entries = slices.DeleteFunc(l.entries, func(e *entry) bool {
		return slices.ContainsFunc(e.closure(), func(other *entry) bool { return other.leftOut })
	})
	return nil
}

func (l *lineup) entriesOf(d *demand) (entries []*entry) {
	for _, library := range d.set.libraries(l.inv) {
		entries = append(entries, &entry{Candidate: library, major: d.set.major})
	}
	for _, e := range entries {
		for _, file := range withParts(l.inv, e.Candidate) {
			for _, other := range entries {
				if file.File != nil && slices.Contains(file.File.Needed, other.Name) {
					e.links = append(e.links, other)
				}
			}
		}
	}
	for _, survey := range d.packages {
		for _, e := range entries {
			l.markIfWanted(e, survey)
		}
	}
	return entries
}

func (l *lineup) markIfWanted(e *entry, survey *needs.Survey) {
	isMetByEntry := func(need model.Need) bool {
		return need.Found != nil && e.ID.Library != nil && need.Name == e.ID.Library.Name
	}
	if !slices.ContainsFunc(survey.Libraries, isMetByEntry) {
		return
	}
	findsItself := slices.ContainsFunc(l.runPaths.claimsOn(e.Name), func(c claim) bool { return c.pkg == survey.Package })
	for _, each := range e.closure() {
		each.wantedBy, each.needed = cmp.Or(each.wantedBy, survey.Package), each.needed || !findsItself
	}
}

// closure returns an entry, and all that it links, directly or not.
func (e *entry) closure() []*entry {
	all := []*entry{e}
	for i := 0; i < len(all); i++ {
		for _, other := range all[i].links {
			if !slices.Contains(all, other) {
				all = append(all, other)
			}
		}
	}
	return all
}

// place gives an entry its SONAME, unless another major's copy has it.
func (l *lineup) place(e *entry) *model.Problem {
	at := slices.IndexFunc(l.entries, func(other *entry) bool { return other.Name == e.Name })
	switch {
	case at < 0:
		l.entries = append(l.entries, e)
	case l.inv.Host.Same(l.entries[at].Path, e.Path):
	case e.wantedBy != "":
		return model.Fail(model.Conflict, model.Say("%s wants the %s of CUDA %d, and %s that of CUDA %d, but a process can load only one", l.entries[at].wanter().Package, e.Name, l.entries[at].wanter().CUDA, e.wanter().Package, e.wanter().CUDA).
			Then("Run them apart, each with its own --for."))
	default:
		e.leftOut = true
	}
	return nil
}

func (e *entry) wanter() model.Wanter { return model.Wanter{Package: e.wantedBy, CUDA: e.major} }

// spareRunPaths keeps an entry from hiding a copy that a package finds through its DT_RUNPATH. Where that
// copy will do for everyone, it takes the entry's place.
func (l *lineup) spareRunPaths(e *entry) {
	if l.isReached(e.Candidate) {
		return
	}
	hidden := l.runPaths.hiddenBy(e.Name, e.Path)
	if len(hidden) == 0 {
		return
	}
	pkg, own := hidden[0].pkg, l.inv.Files.Inspect(hidden[0].path)
	isOtherMajor := own.CUDA != 0 && own.CUDA != e.major
	switch {
	case e.needed || e.Source == model.Override || isOtherMajor && l.givenMajor != 0:
		l.outranking = append(l.outranking, model.Say("%s would get the %s that was asked for, and not its own %s", pkg, e.Name, own.Path))
	case !isOtherMajor && own.Flaw == nil && len(l.runPaths.hiddenBy(e.Name, own.Path)) == 0:
		e.Candidate = own
	default:
		e.leftOut = true
		l.keptOff = append(l.keptOff, model.Say("%s is left out, so that %s keeps %s", e.Name, pkg, own.Path).
			Then("Name a package that needs it with --for."))
	}
}

// isReached reports whether the loader finds a library and its parts with no view. Such a library is
// best left where it is: there it keeps its $ORIGIN, and outranks no run path that it didn't before.
func (l *lineup) isReached(library *inventory.Candidate) bool {
	return !slices.ContainsFunc(withParts(l.inv, library), func(file *inventory.Candidate) bool { return !l.reaches(file.Name, file.Path) })
}

// reaches is never true on Windows, where a DLL's search depends on how the program asks for it.
func (l *lineup) reaches(name, path string) bool {
	found := l.loader.Find(name, ldso.RunPath{})
	return !l.inv.Host.Windows && found != "" && l.inv.Host.Same(found, path)
}

// programsLoader returns the loader of a program that this process starts, which won't have Python's run path.
func programsLoader(inv *inventory.Inventory) *ldso.Loader {
	process := *inv.Process
	process.LoaderPath, process.Loaded = nil, nil
	return ldso.New(inv.Host, &process)
}
