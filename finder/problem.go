package finder

import (
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
)

// Failure is a class of error, for errors.Is.
type Failure = model.Failure

// The classes of error.
const (
	// ErrNotFound: no usable copy exists.
	ErrNotFound = model.NotFound
	// ErrConflict: a copy exists, but doesn't fit what is loaded or asked for.
	ErrConflict = model.Conflict
	// ErrOtherMajor: it is installed for another major only. This is also an ErrNotFound and an ErrConflict.
	ErrOtherMajor = model.OtherMajor
	// ErrLoad: the file is damaged, or the loader refused it.
	ErrLoad = model.Unloadable
	// ErrUnknownName: the name is neither a component nor a file name.
	ErrUnknownName = model.UnknownName
	// ErrInvalid: an argument is malformed, or past a limit.
	ErrInvalid = model.Invalid
	// ErrBroken: the search itself could not be run.
	ErrBroken = model.Broken
	// ErrUnwritable: a file of ours could not be written.
	ErrUnwritable = model.Unwritable
)

// Error is every error of this package. Its message leads with the cause and the fix.
type Error struct {
	Failure Failure
	Message string
}

func (e *Error) Error() string { return e.Message }

// Is reports whether the error is of a class.
func (e *Error) Is(class error) bool {
	return class == e.Failure || e.Failure == ErrOtherMajor && (class == ErrNotFound || class == ErrConflict)
}

// Refused returns the error for a step that the loader refused, after it had accepted those in kept.
func Refused(path, loaderSaid string, kept []string) error {
	return &Error{ErrLoad, report.Problem(model.Fail(ErrLoad, model.LoaderRefused{Path: path, Said: loaderSaid, Kept: kept}))}
}

// Problem is why a name was passed over, or a library can't be used.
type Problem struct {
	Failure Failure
	// Cause is one sentence, with no full stop.
	Cause string
	// Fixes are alternatives, of which any one cures it. Commands are the same, as a shell takes them.
	Fixes    []Fix
	Commands []string
	// Advice is a cure that is not an install command, or why no command can cure it without harm.
	Advice string
	// Hunt is the search that came to nothing, if there was one.
	Hunt *Hunt
	// Firm marks a miss that is the user's own setting at fault, which no request passes over.
	Firm bool
}

// Absent reports whether an optional request passes over the problem.
func (p *Problem) Absent() bool {
	return (&model.Problem{Failure: p.Failure, NeverOptional: p.Firm}).Absent()
}

// Fix is a change to the installed packages.
type Fix struct {
	Action Action
	// Wheels and Conda are requirements. Only the one that suits the environment is set.
	Wheels, Conda []string
	// Then is a change that must follow this one.
	Then *Fix
}

// Action is what an installer is asked to do.
type Action int

// The actions.
const (
	Install Action = iota
	Upgrade
	Reinstall
	Uninstall
)

// Hunt is the search for one thing.
type Hunt struct {
	Want string
	// NeededBy is the file that wants it, or empty if it was asked for.
	NeededBy string
	Looks    []*Look
}

// Look is one place that a Hunt came to.
type Look struct {
	// Via is what led there: a variable, "sys.path", "already loaded".
	Via string
	// Where is a folder or a root. It is empty if Via led nowhere.
	Where string
	// Skipped says why the place wasn't searched.
	Skipped  string
	Verdicts []*Verdict
}

// Verdict is what became of one file in a Look.
type Verdict struct {
	Path string
	CUDA int
	// Chosen is set on a member of the plan. Otherwise Reason is why not, if it was weighed at all.
	Chosen bool
	Reason string
}

func exportProblem(p *model.Problem) *Problem {
	if p == nil {
		return nil
	}
	return &Problem{
		Failure: p.Failure, Cause: report.Cause(p.Reason), Fixes: each(p.Cure.Fixes, exportFix), Commands: p.Cure.Commands,
		Advice: report.Advice(p), Hunt: maybe(p.Search, exportSearch), Firm: p.NeverOptional,
	}
}

func exportFix(fix model.Fix) Fix {
	return Fix{Action(fix.Action), fix.Wheels, fix.Conda, maybe(fix.Then, exportFix)}
}

func exportSearch(search model.Search) Hunt {
	verdict := func(v *model.Weighed) *Verdict {
		return &Verdict{v.Path, v.CUDA, v.Chosen, report.CauseOrNothing(v.Reason)}
	}
	look := func(p *model.Place) *Look {
		return &Look{report.Via(p.Via), p.Where, report.Skip(p.Skipped), each(p.Verdicts, verdict)}
	}
	return Hunt{report.Target(search.Target), search.NeededBy, each(search.Places, look)}
}
