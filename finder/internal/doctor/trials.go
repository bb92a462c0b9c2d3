package doctor

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/trial"
)

// trialCheck judges the errors that trials met. What they loaded is the surveyor's to know. After the other
// checks, each error goes to the finding that tells its cause, or makes one.
//
//	orders.go    what to try
//	failures.go  why a load failed, and whether that matters
//	trials.go    the verdict on an import, and on the binaries that were offered after it
//	command.go   the verdict on the user's own command
//	seen.go      which finding tells each error
//	cures.go     trying a cure before it is printed
type trialCheck struct {
	session  *session.Session
	request  Request
	surveyor *needs.Surveyor
	// results are by the package's name. Command is the user's own, which is watched in their place.
	results map[string]*trial.Result
	command *commandCheck
	errors  []metError
}

func newTrialCheck(s *session.Session, request Request) *trialCheck {
	return &trialCheck{session: s, request: request, surveyor: needs.NewSurveyor(s, request.Activated), results: map[string]*trial.Result{}}
}

// metError is an error that a trial met.
type metError struct {
	p    examined
	seen model.Seen
	// cause is what the files tell of it, or nil. Component is set if that is the lack of one of CUDA's libraries.
	cause     *model.Problem
	component string
	// remark is its reason if it is no problem, and check the name of that.
	remark model.Reason
	check  string
}

// hasTried reports whether a package's import was begun.
func (c *trialCheck) hasTried(name string) bool {
	result := c.results[name]
	return result != nil && (result.Imported || result.Module != "")
}

// survey returns the packages to examine, and notes the errors that they met.
func (c *trialCheck) survey() ([]examined, *model.Problem) {
	if c.command != nil {
		return c.command.judge(), nil
	}
	packages, problem := surveyPackages(c.session, c.surveyor, c.request)
	for _, p := range packages {
		if result := c.results[p.Package]; result != nil {
			c.judgeImport(p, newFailureReader(c.session, result))
		}
	}
	return packages, problem
}

func (c *trialCheck) judgeImport(p examined, r failureReader) {
	result, failures := r.result, r.failed()
	hidden := slices.DeleteFunc(slices.Clone(failures), func(f failure) bool {
		return !f.isOf(c.session.Inventory, p) || !r.isFault(p, f) || f.LacksSymbol() && c.surveyor.HasLoaded(f.Name)
	})
	seen := model.Seen{Module: result.Module, Raised: result.Raised, RaisedAt: result.RaisedAt, Status: result.Status, LastWords: result.LastWords}
	switch {
	case result.Unmade != "":
		c.errors = append(c.errors, metError{p: p, remark: model.TrialsUnmade{Why: result.Unmade}, check: "no-trial"})
	case result.Imported:
		c.addFailures(p, r, model.Seen{}, hidden)
		c.judgeOffers(p, r)
		for _, fatal := range result.Fatal {
			c.addRemark(p, "unverified", fatal)
		}
		if result.Exiting && (result.Status != 0 || result.TimedOut != 0) {
			c.addRemark(p, "unverified", model.BadExit{Seen: seen, Hangs: result.TimedOut != 0})
		}
	case result.TimedOut != 0 && result.Raised == nil:
		c.addRemark(p, "import-hangs", model.ImportHangs{Seconds: result.TimedOut})
		c.addFailures(p, r, model.Seen{}, hidden)
	case result.Module == "":
		c.addRemark(p, "no-trial", model.NoTrial{Seen: seen})
	default:
		c.judgeFailedImport(p, r, seen, failures, hidden)
	}
}

func (c *trialCheck) addRemark(p examined, check string, reason model.Reason) {
	c.errors = append(c.errors, metError{p: p, remark: reason, check: check})
	p.Doubts = append(p.Doubts, model.Doubt{Guess: model.WouldImport, Problem: &model.Problem{Reason: reason}})
}

// judgeFailedImport looks for the load beneath an import's error: one that the error names, or else the last.
func (c *trialCheck) judgeFailedImport(p examined, r failureReader, seen model.Seen, failures, hidden []failure) {
	inv, text := c.session.Inventory, errorText(seen)
	beneath := slices.DeleteFunc(slices.Clone(failures), func(f failure) bool { return !f.isNamedIn(text, inv.Host) })
	if len(beneath) == 0 {
		beneath = slices.DeleteFunc(slices.Clone(failures), func(f failure) bool {
			if f.Lacking.Driver { // CUDA's libraries probe for it in every import.
				return !f.IsLast && !strings.Contains(strings.ToLower(text), "driver")
			}
			return !f.IsLast || !r.isFault(p, f) && f.Fault != model.Unmappable
		})
	}
	if at := slices.IndexFunc(beneath, func(f failure) bool { return f.Lacking.Driver }); at >= 0 && inv.InstalledDriver().Path == "" {
		p.Doubts = append(p.Doubts, model.Doubt{Guess: model.WaitsForDriver, Name: beneath[at].Lacking.Name, Problem: &model.Problem{Reason: model.NoDriver{}}})
		c.addFailures(p, r, model.Seen{}, hidden)
		return
	}
	// No offer was made, and the import's failure is the thing to mend.
	p.Doubts = slices.DeleteFunc(p.Doubts, func(doubt model.Doubt) bool { return doubt.Binary != "" })
	if len(beneath)+len(hidden) > 0 {
		c.addFailures(p, r, seen, slices.Concat(beneath, hidden))
		return
	}
	if at := slices.IndexFunc(failures, func(f failure) bool { return f.IsLast }); at >= 0 {
		seen.Load = &failures[at].FailedLoad
	}
	c.errors = append(c.errors, metError{p: p, seen: seen})
}

func errorText(seen model.Seen) string {
	if seen.Raised == nil {
		return seen.LastWords
	}
	return strings.Join(seen.Raised, "\n")
}

// addFailures makes a problem of each library or binary that failed, in place of the reading's doubts about it.
// Of several names of one CUDA library, it takes one that suits the package's major.
func (c *trialCheck) addFailures(p examined, r failureReader, seen model.Seen, failures []failure) {
	suits := func(f failure) bool { return f.Lacking.ID.Number != 0 && f.Lacking.ID.Serves(p.CUDA) }
	isAdded := map[string]bool{}
	for _, f := range failures {
		isBetter := func(other failure) bool { return other.Lacking.Component == f.Lacking.Component && suits(other) }
		if f.LacksCUDA() && (isAdded[f.Lacking.Component] || !suits(f) && slices.ContainsFunc(failures, isBetter)) {
			continue
		}
		met := metError{p: p, seen: seen, cause: r.causeOf(p, f)}
		met.seen.Load = &f.FailedLoad
		if f.LacksCUDA() {
			met.component, isAdded[f.Lacking.Component] = f.Lacking.Component, true
		}
		c.errors = append(c.errors, met)
		p.Doubts = slices.DeleteFunc(p.Doubts, func(doubt model.Doubt) bool {
			return doubt.Binary == f.Name || met.component != "" && doubt.Name == met.component
		})
	}
}

// judgeOffers takes a refusal for a problem only where an installed library lacks a symbol or a version. Many
// binaries don't open out of turn, so any other leaves the reading's verdict, but keeps the package from being "ok".
func (c *trialCheck) judgeOffers(p examined, r failureReader) {
	for _, load := range r.result.Refused {
		isRead := slices.ContainsFunc(p.Outcomes, func(o *needs.Outcome) bool { return o.Binary.Path == load.Name })
		if !isRead || c.surveyor.HasLoaded(load.Name) {
			continue
		}
		f := failure{load}
		cause := r.causeOf(p, f)
		switch {
		case f.Lacking.Driver:
		case cause != nil && (slices.Contains(p.Problems(), cause) || isLibrarysFault(cause.Reason)):
			c.addFailures(p, r, model.Seen{}, []failure{f})
		case !slices.ContainsFunc(p.Doubts, func(doubt model.Doubt) bool { return doubt.Binary == load.Name }):
			problem := &model.Problem{Reason: model.LoadsFailed{Loads: []model.FailedLoad{f.FailedLoad}}}
			p.Doubts = append(p.Doubts, model.Doubt{Guess: model.LoadedByOwnCode, Name: c.session.Inventory.Host.Base(f.Library), Binary: load.Name, Problem: problem})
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
