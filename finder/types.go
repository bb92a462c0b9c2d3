package finder

import (
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
)

// What goes in and comes out. The fields are described in package model.
type (
	Kind    = model.Kind
	Request = model.Request
	Search  = model.Search
	Process = model.Process
	Python  = model.Python
	Loaded  = model.Loaded
	Plan    = model.Plan
	Found   = model.Found
	Step    = model.Step
	Source  = model.Source
	Failure = model.Failure
)

// The kinds of thing that can be found.
const (
	Library = model.Library
	Headers = model.Headers
	Tool    = model.Tool
	Bitcode = model.Bitcode
	Static  = model.Static
)

// The classes of error, for errors.Is.
const (
	ErrNotFound = model.NotFound
	ErrConflict = model.Conflict
	// ErrOtherMajor is also an ErrNotFound and an ErrConflict.
	ErrOtherMajor  = model.OtherMajor
	ErrLoad        = model.Unloadable
	ErrUnknownName = model.UnknownName
	ErrInvalid     = model.Invalid
	ErrBroken      = model.Broken
	ErrUnwritable  = model.Unwritable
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
	return &Error{ErrLoad, report.Refusal(path, loaderSaid, kept)}
}
