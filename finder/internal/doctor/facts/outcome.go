package facts

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/trial"
)

// judge settles a package's troubles and doubts. The survey has already taken each binary that a trial loaded as sound.
func (f *Facts) judge(p *Package) {
	p.takeReading()
	if p.Trial != nil {
		newRun(f, p.Trial).judgeImport(p)
	}
	f.excuseInCompany(p)
}

// Retry returns the troubles that a package meets in another trial, such as one of a cure.
func (f *Facts) Retry(p *Package, result *trial.Result) []Trouble {
	again := &Package{Survey: p.Survey, Trial: result}
	again.Doubts = nil
	newRun(f, result).judgeImport(again)
	return again.Troubles
}

func (p *Package) takeReading() {
	for _, need := range p.Unmet() {
		p.Troubles = append(p.Troubles, Trouble{Problem: need.Problem, Library: need.Name})
	}
	for _, fault := range p.Faults {
		p.Troubles = append(p.Troubles, Trouble{Problem: fault})
	}
}

// excuseInCompany leaves only a doubt where a dependency can't reach a library that its users load.
func (f *Facts) excuseInCompany(p *Package) {
	var left []Trouble
	for _, t := range p.Troubles {
		if miss, ok := t.Reason().(model.Unreached); ok && t.Library != "" && f.isLoadedByCompany(p, miss.Name) {
			p.Doubts = append(p.Doubts, model.Doubt{Guess: model.LoadedByItsUsers, Name: t.Library, Problem: t.Problem})
		} else {
			left = append(left, t)
		}
	}
	p.Troubles = left
}

// Reason returns that of the trouble's problem, or nil.
func (t Trouble) Reason() model.Reason {
	if t.Problem == nil {
		return nil
	}
	return t.Problem.Reason
}

func (r run) judgeImport(p *Package) {
	hidden := slices.DeleteFunc(slices.Clone(r.Failed), func(load trial.Failure) bool {
		return !r.isOf(p, load) || !r.isFault(p, load) || load.LacksSymbol() && r.facts.HasLoaded(load.Name)
	})
	if r.Module != "" && (r.TimedOut == 0 || r.Raised != nil) {
		r.judgeFailedImport(p, hidden)
		return
	}
	r.addFailures(p, model.Seen{}, hidden)
	if r.Imported {
		r.judgeOffers(p)
		p.Doubts = slices.DeleteFunc(p.Doubts, func(doubt model.Doubt) bool {
			return doubt.Guess == model.SeemsOptional && p.isBesideThePoint(doubt.Binary)
		})
	}
}

// isBesideThePoint holds for a binary that has nothing to do with CUDA, such as bitsandbytes' build for AMD's GPUs.
func (p *Package) isBesideThePoint(path string) bool {
	return slices.ContainsFunc(p.Outcomes, func(o *needs.Outcome) bool { return o.Binary.Path == path && !p.Usages[0].UsesCUDA(o.Binary) })
}

func (r run) judgeFailedImport(p *Package, hidden []trial.Failure) {
	seen := model.Seen{Module: r.Module, Raised: r.Raised, RaisedAt: r.RaisedAt, Status: r.Status, LastWords: r.LastWords}
	beneath := r.loadsBeneath(p, seen)
	if at := slices.IndexFunc(beneath, lacksDriver); at >= 0 && r.inv.InstalledDriver().Path == "" {
		p.Doubts = append(p.Doubts, model.Doubt{Guess: model.WaitsForDriver, Name: beneath[at].Lacking.Name})
		r.addFailures(p, model.Seen{}, hidden)
		return
	}
	// No offer was made, and the import's failure is the thing to mend.
	p.Doubts = slices.DeleteFunc(p.Doubts, func(doubt model.Doubt) bool { return doubt.Binary != "" })
	if len(beneath)+len(hidden) > 0 {
		r.addFailures(p, seen, slices.Concat(beneath, hidden))
		return
	}
	if at := slices.IndexFunc(r.Failed, func(load trial.Failure) bool { return load.IsLast && !r.isDriversOwn(load) }); at >= 0 {
		seen.Load = &r.Failed[at].FailedLoad
	}
	p.Troubles = append(p.Troubles, Trouble{Seen: &seen})
}

func lacksDriver(load trial.Failure) bool { return load.Lacking.Driver }

// loadsBeneath returns the failed loads that an import's error names, or else the last load, if that is a fault.
func (r run) loadsBeneath(p *Package, seen model.Seen) []trial.Failure {
	var named, last []trial.Failure
	text := seen.ErrorText()
	for _, load := range r.Failed {
		switch {
		case r.isNamedIn(text, load):
			named = append(named, load)
		case r.isDriversOwn(load):
		case load.Lacking.Driver: // CUDA's libraries look for the driver in every import, and most do without it.
			if load.IsLast || strings.Contains(strings.ToLower(text), "driver") {
				last = append(last, load)
			}
		case load.IsLast && (r.isFault(p, load) || load.Fault == model.Unmappable):
			last = append(last, load)
		}
	}
	if named != nil {
		return named
	}
	return last
}

// isNamedIn reports whether an error speaks of a load. Windows' names only the module.
func (r run) isNamedIn(text string, load trial.Failure) bool {
	h := r.inv.Host
	module, _, _ := strings.Cut(h.Base(load.Name), ".")
	for _, word := range []string{load.Symbol, h.Base(load.Library), h.Base(load.Name), "importing " + module + ":"} {
		if len(word) > 1 && strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// isOf reports whether a package asked for a load, or its binary was opened.
func (r run) isOf(p *Package, load trial.Failure) bool {
	return r.isFileOf(p, load.Name) || r.isFileOf(p, load.Asker)
}

func (r run) isFileOf(p *Package, path string) bool {
	return r.inv.Host.IsAbs(path) &&
		(slices.Contains(p.Subject.Binaries, path) || slices.Contains(p.Subject.Distributions, r.inv.Packages.OwnerOf(path)))
}

// addFailures makes a trouble of each load that failed, in place of the reading's doubts about it. Of several names of
// one CUDA library, it takes one that suits the package's major.
func (r run) addFailures(p *Package, seen model.Seen, loads []trial.Failure) {
	suits := func(load trial.Failure) bool {
		return load.Lacking.ID.Number != 0 && load.Lacking.ID.Serves(r.majorOf(p))
	}
	isAdded := map[string]bool{}
	for _, load := range loads {
		t := Trouble{Problem: r.causeOf(p, load), Seen: new(seen)}
		t.Seen.Load = &load.FailedLoad
		if load.LacksCUDA() {
			t.Library = load.Lacking.Component
			isBetter := func(other trial.Failure) bool { return other.Lacking.Component == t.Library && suits(other) }
			if isAdded[t.Library] || !suits(load) && slices.ContainsFunc(loads, isBetter) {
				continue
			}
			isAdded[t.Library] = true
		}
		p.meet(t)
	}
}

// meet adds a trouble that was seen, or joins its error to the one that the reading foretold.
func (p *Package) meet(t Trouble) {
	p.Doubts = slices.DeleteFunc(p.Doubts, func(doubt model.Doubt) bool {
		return doubt.Binary == t.Seen.Load.Name || t.Library != "" && doubt.Name == t.Library
	})
	at := slices.IndexFunc(p.Troubles, func(known Trouble) bool { return t.Problem != nil && known.Problem == t.Problem })
	if at < 0 {
		p.Troubles = append(p.Troubles, t)
	} else if p.Troubles[at].Seen == nil {
		p.Troubles[at].Seen = t.Seen
	}
}

// judgeOffers takes a refusal for a trouble only where the reading foretold it, or an installed library lacks a symbol
// or a version. Many binaries don't open out of turn, so any other refusal only keeps the package from being "ok".
func (r run) judgeOffers(p *Package) {
	for _, load := range r.Refused {
		isRead := slices.ContainsFunc(p.Outcomes, func(o *needs.Outcome) bool { return o.Binary.Path == load.Name })
		if !isRead || r.facts.HasLoaded(load.Name) || load.Lacking.Driver {
			continue
		}
		if cause := r.causeOf(p, load); cause != nil && (slices.Contains(p.Problems(), cause) || isLibrarysFault(cause.Reason)) {
			r.addFailures(p, model.Seen{}, []trial.Failure{load})
		} else if !slices.ContainsFunc(p.Doubts, func(doubt model.Doubt) bool { return doubt.Binary == load.Name }) {
			p.Doubts = append(p.Doubts, model.Doubt{Guess: model.LoadedByOwnCode, Name: r.inv.Host.Base(load.Library), Binary: load.Name})
		}
	}
}

func isLibrarysFault(reason model.Reason) bool {
	switch reason := reason.(type) {
	case model.MissingSymbols, model.OldRuntime:
		return true
	case model.Unreached:
		return reason.Instead != nil
	}
	return false
}
