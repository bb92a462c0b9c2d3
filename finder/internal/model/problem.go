package model

import "fmt"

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

// Problem is why a request, or one copy of a file, was turned down.
type Problem struct {
	Failure Failure
	// Cause is one sentence, with no full stop.
	Cause string
	// Fixes are alternatives, of which any one cures it.
	Fixes []Fix
	// Advice is a cure that is not an install command.
	Advice string
	// Hunt is the search that came to nothing, if there was one.
	Hunt *Hunt
	// Firm marks a miss that is the user's own setting at fault, which no request passes over.
	Firm bool
}

// Problemf makes a Problem with no cure.
func Problemf(failure Failure, format string, args ...any) *Problem {
	return &Problem{Failure: failure, Cause: fmt.Sprintf(format, args...)}
}

// Absent reports whether an optional request passes over the problem.
func (p *Problem) Absent() bool {
	return !p.Firm && (p.Failure == NotFound || p.Failure == OtherMajor)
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

// Fix is a change to the installed packages, in the terms of both pip and conda.
type Fix struct {
	Action Action
	// Wheels and Conda are requirements. Either is empty if that installer can't do it.
	Wheels, Conda []string
	// Then is a change to the wheels that must follow this one.
	Then *Fix
}

// Installer is the tool that manages an environment.
type Installer string

// The installers.
const (
	Pip       Installer = "pip"
	UV        Installer = "uv"
	CondaTool Installer = "conda"
)
