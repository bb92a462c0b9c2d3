package model

import (
	"slices"
	"strings"
)

// Failure is a class of problem. Each is an error, for errors.Is.
type Failure string

// The failures.
const (
	// NotFound: no usable copy exists.
	NotFound Failure = "not-found"
	// Conflict: a copy exists, but doesn't fit what is loaded or asked for.
	Conflict Failure = "conflict"
	// OtherMajor: it is installed, but not for the major asked for. That is both of the above.
	OtherMajor Failure = "other-major"
	// Unloadable: the file is damaged, or the loader refused it.
	Unloadable Failure = "load"
	// UnknownName: the name is neither a component nor a file name.
	UnknownName Failure = "unknown-name"
	// Invalid: an argument is malformed, or past a limit.
	Invalid Failure = "invalid"
	// Broken: the search itself could not be run.
	Broken Failure = "resolver"
	// Unwritable: a file of ours could not be written.
	Unwritable Failure = "write"
)

func (f Failure) Error() string { return string(f) }

// Reason is the facts of one kind of trouble: a value of a type in this package's reasons_*.go files.
// Package report has the words for each, and a test holds it to that.
type Reason any

// Warning is a Reason that is not known to make anything fail.
type Warning = Reason

// Problem is why a request, or one copy of a file, was turned down.
type Problem struct {
	Failure Failure
	Reason  Reason
	// Asked is the target, of those that the request asked for, that can't be had because of this.
	Asked Target
	// Binary is the path of the binary, of those in the request, that was left out because of this, or empty.
	Binary string
	// Search is the search that came to nothing, if there was one.
	Search *Search
	// Variable is the user's own setting that is at fault, or empty.
	Variable string
	// NeverOptional marks a miss that is the user's own mistake, which no request passes over.
	NeverOptional bool
	// More are the problems that the same request would meet next, if this one were cured.
	More []*Problem
	// Cure serves this problem and More together. Package advice fills it in.
	Cure Cure
}

// Fail makes a Problem.
func Fail(failure Failure, reason Reason) *Problem { return &Problem{Failure: failure, Reason: reason} }

// Absent reports whether an optional request passes over the problem.
func (p *Problem) Absent() bool {
	return !p.NeverOptional && (p.Failure == NotFound || p.Failure == OtherMajor)
}

// IsMistake reports whether the call's own arguments are malformed. A variable of ours that is mistyped, or a
// machine that is past a limit, is no fault of the caller's: the search merely can't run.
func (p *Problem) IsMistake() bool {
	isVariable := func(setting string) bool { return setting == strings.ToUpper(setting) }
	switch reason := p.Reason.(type) {
	case BadMajor:
		return !isVariable(reason.Setting)
	case BadPreference:
		return !isVariable(reason.Setting)
	case BadGPU:
		return !isVariable(reason.Setting)
	case BadDriver:
		return !isVariable(reason.Setting)
	case OverLimit:
		isOnPaths := reason.Limit == OnPathLength || reason.Limit == OnPathEntries
		return reason.Limit == OnNames || reason.Limit == OnNameLength || isOnPaths && !isVariable(reason.Subject)
	}
	return p.Failure == Invalid || p.Failure == UnknownName
}

// All returns the problem, and then More.
func (p *Problem) All() []*Problem { return append([]*Problem{p}, p.More...) }

// Missing returns the names of all that is missing: components, and files outside the catalog.
func (p *Problem) Missing() (names []string) {
	if choice, ok := p.Reason.(NoBuildRuns); ok && choice.Nearest() != nil {
		return choice.Nearest().Missing()
	}
	for _, each := range p.All() {
		missing, ok := each.Reason.(Missing)
		name := missing.Target.Component
		if name == "" {
			name = missing.Target.Name
		}
		if ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
