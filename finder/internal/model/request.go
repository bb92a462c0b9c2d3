// Package model holds the values that pass between the layers: requests, plans, problems and traces.
package model

import "strings"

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

// Request says what is wanted.
type Request struct {
	// Kind is Library when empty.
	Kind Kind
	// Names are components or file names.
	Names []string
	// Binaries are files whose CUDA libraries are wanted. They are read, and not loaded.
	Binaries []string
	// Load asks for the steps that load the libraries, and not only for their paths.
	Load bool
	// Optional passes over what is absent.
	Optional bool
	// Global makes the symbols of Names visible to everything loaded later.
	Global bool
	// Partial accepts a header set whose companions are missing.
	Partial bool
}

// Search steers where a Request is looked for.
type Search struct {
	// CUDA is the major, as "12", "cu12" or "12.4".
	CUDA string
	// Prefer is "wheels" or "system".
	Prefer string
	// Roots are absolute folders to search first.
	Roots []string
	// Beside is a loaded library's name, or an absolute path.
	Beside string
	// BesideCUDA is the major of Beside, where the caller knows it.
	BesideCUDA int
}

// Process is all that the resolver knows of the process that asks.
type Process struct {
	// OS and Arch are spelt as GOOS and GOARCH are.
	OS, Arch string
	// Env holds "NAME=value" entries.
	Env []string
	// Loaded lists the libraries in the process, in the order of loading.
	Loaded []Loaded
	// LoaderPath is where the loader looks for a bare name, its cache aside. It was fixed when the
	// process started, so it can differ from Env. If it is nil, Env and the usual folders stand in.
	LoaderPath []string
	// Self is the path of libcudapathfinder.
	Self string
	// Python is nil when the caller is not Python.
	Python *Python
}

// Python describes the interpreter that asks.
type Python struct {
	Path               []string
	Prefix, BasePrefix string
}

// Loaded is a library that is in the process.
type Loaded struct {
	// Name is its SONAME, or on Windows its file name.
	Name string
	Path string
}

// Windows reports whether the process runs on Windows.
func (p *Process) Windows() bool { return p.OS == "windows" }

// Getenv returns a variable's value, or "".
func (p *Process) Getenv(name string) string {
	for _, entry := range p.Env {
		if len(entry) > len(name) && entry[len(name)] == '=' && p.SameName(entry[:len(name)], name) {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// SameName compares the names of two variables or two files, as the process's system does.
func (p *Process) SameName(a, b string) bool {
	return a == b || p.Windows() && strings.EqualFold(a, b)
}
