// Package model holds the values that pass between the layers: requests, plans, problems and traces.
// They are facts. Package report puts them into words.
package model

import "cudapathfinder/finder/internal/version"

// Kind is a sort of thing that can be looked for.
type Kind string

// The kinds.
const (
	Library Kind = "library"
	Headers Kind = "headers"
	Tool    Kind = "tool"
	Bitcode Kind = "bitcode"
	Static  Kind = "static"
)

// Kinds lists every kind, in the order of reports.
var Kinds = []Kind{Library, Headers, Tool, Bitcode, Static}

// Request says what is wanted. Its fields are described at finder.Request.
type Request struct {
	Kind     Kind
	Names    []string
	Binaries []string
	Load     bool
	Optional bool
	Global   bool
	Partial  bool
}

// Options steer the search, as the user gave them. Their fields are described at finder.Search.
type Options struct {
	CUDA       string
	Prefer     string
	Roots      []string
	Beside     string
	BesideCUDA int
	Caller     string
	GPUs       []string
	Driver     string
}

// Target is a thing to look for.
type Target struct {
	Kind Kind
	// Name is what results and messages call it: "cublas", or "libcublas.so.12".
	Name string
	// Component is its name in the catalog, or empty for a file outside the catalog.
	Component string
	// FileName is set where only a library of that name will do.
	FileName string
	// Minimum is the oldest version that will do, or empty.
	Minimum version.Version
	// Range is the PEP 440 range that followed the name, or empty. Minimum is its lower bound.
	Range string
	// Driver marks a library that the GPU driver installs.
	Driver bool
}
