package rules

import (
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/trial"
)

// These rules tell what a trial met, where the files show no cause.
var trialRules = []Rule{
	{"import-fails", Unexplained, failedImports},
	{"failed-load", Unexplained, failedLoads},
	{"import-hangs", Unexplained, ofEachTrial(model.WouldImport, importThatHangs)},
	{"no-trial", Unexplained, ofEachTrial(model.WouldImport, pythonThatDoesNotStart)},
	{"no-trial", Unexplained, trialsThatCouldNotBeMade},
	{"unverified", Unexplained, ofEachTrial(model.SurvivesItsBinaries, fatalOffers)},
	{"unverified", Unexplained, ofEachTrial(model.EndsWell, badExit)},
}

// failedImports finds an error outside CUDA and the loader, such as too new a NumPy. Packages that fail alike, as a
// framework's companions do when it fails, are kin.
func failedImports(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		for _, t := range p.Troubles {
			if t.Problem == nil && t.Seen.Module != "" {
				f := problem(model.ImportFails{Seen: *t.Seen}).about(module(t.Seen.AbsentModule())).stops(p)
				f.Seen, f.Kin = t.Seen, []Subject{{"error", t.Seen.ErrorText(), t.Seen.Status}}
				found = append(found, f)
			}
		}
	}
	return found
}

// failedLoads finds one that the files can't account for, such as "cannot allocate memory in static TLS block".
func failedLoads(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Parties() {
		for _, t := range p.Troubles {
			if t.Problem == nil && t.Seen.Module == "" {
				f := problem(model.LoadsFailed{Loads: []model.FailedLoad{*t.Seen.Load}}).stops(p)
				f.Seen = t.Seen
				found = append(found, f)
			}
		}
	}
	return found
}

// ofEachTrial makes remarks of what each package's trial shows, which leave the package resting on a guess.
func ofEachTrial(guess model.Guess, find func(*trial.Result) []model.Words) func(*facts.Facts) []Finding {
	return func(fs *facts.Facts) (found []Finding) {
		for _, p := range fs.Packages {
			if p.Trial == nil || p.Trial.Unmade != "" {
				continue
			}
			for _, words := range find(p.Trial) {
				found = append(found, remark(words).affects(p).doubts(p, guess, ""))
			}
		}
		return found
	}
}

// importThatHangs finds one that compiles kernels for minutes, or waits for a lock.
func importThatHangs(r *trial.Result) []model.Words {
	if r.Imported || r.TimedOut == 0 || r.Raised != nil {
		return nil
	}
	return []model.Words{model.Say("The import did not end in %d s, so it is not verified", r.TimedOut).Then("CUDAPATHFINDER_TIMEOUT sets the limit.")}
}

// pythonThatDoesNotStart finds a trial that ended before it came to the import, as for a sitecustomize that exits.
func pythonThatDoesNotStart(r *trial.Result) []model.Words {
	if r.Imported || r.Module != "" || r.TimedOut != 0 {
		return nil
	}
	return []model.Words{model.Say("The import could not be tried, as Python %s", model.Ending{Status: r.Status, LastWords: r.LastWords})}
}

// fatalOffers finds a binary that crashes or hangs as it loads, as one built for another CPU's instructions.
func fatalOffers(r *trial.Result) (found []model.Words) {
	for _, offer := range r.Fatal {
		if offer.Hangs {
			found = append(found, model.Say("Loading %s after the import did not end in time", offer.Path))
		} else {
			found = append(found, model.Say("If %s is loaded after the import, the process %s", offer.Path, model.Ending{Status: offer.Status}))
		}
	}
	return found
}

// badExit finds a destructor that crashes, or a thread that never ends.
func badExit(r *trial.Result) []model.Words {
	switch {
	case r.Exiting && r.TimedOut != 0:
		return []model.Words{model.Say("The import works, but Python then hangs as it exits")}
	case r.Exiting && r.Status != 0:
		return []model.Words{model.Say("The import works, but Python then %s", model.Ending{Status: r.Status, LastWords: r.LastWords})}
	}
	return nil
}

// trialsThatCouldNotBeMade finds a read-only container, with nowhere for a scratch folder.
func trialsThatCouldNotBeMade(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		if p.Trial != nil && p.Trial.Unmade != "" {
			words := model.Say("No import was tried, so the packages were only read: %s", p.Trial.Unmade)
			found = append(found, remark(words.Then("Trials need a temporary folder, which TMPDIR can name.")).affects(p))
		}
	}
	return found
}
