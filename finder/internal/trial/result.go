package trial

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

// Result is what one trial, or the user's command, saw.
type Result struct {
	// Imported says that every import returned. Otherwise Module is the one that didn't, if any began.
	Imported bool
	Module   string
	// Raised is that import's exception and then its causes.
	Raised []string
	// TimedOut is the seconds after which the trial was ended, or zero.
	TimedOut int
	// Status is how the process ended. On Linux a negative one is a signal.
	Status int
	// LastWords is the last line of its standard error.
	LastWords string

	// Loaded are the files that the imports or the command loaded, and Offered those that the offers then did.
	Loaded, Offered []string
	// Failed are the loads that failed in the imports or the command, in order, unless the program went on to
	// load the same library by another name or path.
	Failed []model.FailedLoad
	// Last are those of Failed after which their program loaded nothing more.
	Last []model.FailedLoad
	// Refused are the offers that failed.
	Refused []model.FailedLoad
	// LastErrors are the symbols whose failed look-up is the last that is known of a process: in a lazy binding, or a dlsym.
	LastErrors []model.FailedLoad
	// DLLFolders are those that were added to Windows' search.
	DLLFolders []string
	// IsWatched says that some process told of its loads, and IsCut that some of that was past the limits.
	IsWatched, IsCut bool
}

func read(h *host.Host, folder string) *Result {
	files := newReader(h)
	facts := files.record(folder)
	r := &Result{
		Imported: facts.text("imported") != "", Raised: facts.all("raised"),
		LastWords: files.lastWords(folder),
	}
	r.TimedOut, _ = facts.number("timed-out")
	r.Status, _ = facts.number("status")
	if modules := facts.all("import"); len(modules) > 0 && !r.Imported {
		r.Module = modules[len(modules)-1]
	}
	r.addRecord(h, facts)
	refusals := map[string]model.FailedLoad{}
	names, _ := h.List(folder)
	for _, name := range slices.Sorted(slices.Values(names)) {
		if path := h.Join(folder, name); strings.HasPrefix(name, "loader.") {
			r.addLog(h, readLog(files.text(path)), facts, refusals)
		} else if strings.HasPrefix(name, "python.") {
			r.addRecord(h, files.record(path))
		}
	}
	r.addOffers(facts.offers(), refusals)
	r.Loaded, r.Failed, r.IsCut = withoutRepeats(r.Loaded), withoutRepeats(r.Failed), files.isCut
	return r
}

func (r *Result) addRecord(h *host.Host, facts record) {
	loaded := facts.all("loaded")
	r.Loaded, r.DLLFolders = append(r.Loaded, loaded...), append(r.DLLFolders, facts.all("dll-folder")...)
	if h.Windows && len(loaded) > 0 {
		r.IsWatched = true
		r.addFailures(h, historyOnWindows(h, facts.requests(), loaded))
	}
}

// addLog adds a program and its forks. It puts the failed load of each offer into refusals, by the offer's path.
func (r *Result) addLog(h *host.Host, processes []*process, facts record, refusals map[string]model.FailedLoad) {
	var program history
	offers := facts.offers()
	for _, p := range processes {
		r.IsWatched = true
		if at := slices.IndexFunc(offers, func(o offer) bool { return o.process == p.id }); at >= 0 {
			r.Offered = append(r.Offered, p.loaded...)
			if own := slices.IndexFunc(p.failed, func(s step) bool { return s.Name == offers[at].path }); own >= 0 {
				refusals[offers[at].path] = p.failed[own].FailedLoad
			}
			continue
		}
		program.add(p.history)
		if p.lastError != nil && p.lastError.Fault == model.NoSymbol {
			r.LastErrors = append(r.LastErrors, *p.lastError)
		}
	}
	r.Loaded = append(r.Loaded, program.loaded...)
	program.nameAskers(facts.requests())
	r.addFailures(h, program)
}

func (r *Result) addFailures(h *host.Host, program history) {
	end := 0
	for _, s := range slices.Concat(program.opened, program.failed) {
		end = max(end, s.line)
	}
	for _, s := range program.unsatisfied(h) {
		r.Failed = append(r.Failed, s.FailedLoad)
		if s.line == end {
			r.Last = append(r.Last, s.FailedLoad)
		}
	}
}

func withoutRepeats[T comparable](items []T) []T {
	isKnown := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		isRepeat := isKnown[item]
		isKnown[item] = true
		return isRepeat
	})
}

func (r *Result) addOffers(offers []offer, refusals map[string]model.FailedLoad) {
	for _, o := range offers {
		if o.isOpened {
			r.Offered = append(r.Offered, o.path)
		} else if o.refusal != "" {
			load := refusals[o.path]
			load.Asker, load.Name, load.Said = "", o.path, cmp.Or(load.Said, o.refusal)
			r.Refused = append(r.Refused, load)
		}
	}
}
