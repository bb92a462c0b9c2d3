package model

import "cudapathfinder/finder/internal/version"

// Source is the kind of place that a file came from.
type Source string

// The sources, in the default order.
const (
	Override    Source = "override"
	Wheel       Source = "wheel"
	Conda       Source = "conda"
	Environment Source = "environment"
	System      Source = "system"
)

// Found is one file or folder that was found.
type Found struct {
	Name   string
	Path   string
	Source Source
	// Version is the component's own, or empty.
	Version version.Version
	// CUDA is the major, or zero where it can't be told.
	CUDA int
	// Loaded says that the library was in the process already.
	Loaded bool
	// Step is the index of the step that gives a library's handle.
	Step int
	// IncludeDirs is every folder that a compile against a header set needs.
	IncludeDirs []string
	// SOName is the name by which the loader knows a library.
	SOName string
	// Wheel is the distribution that installed the file, or empty.
	Wheel string
}

// Step is one call to the loader. Its fields are described at finder.Step.
type Step struct {
	Name     string
	Path     string
	Loaded   bool
	Global   bool
	Optional bool
}

// Plan is the answer to a Request.
type Plan struct {
	// Found has one entry for each name, in the order asked, less those passed over.
	Found []Found
	// LeftToLoader are the CUDA libraries of the binaries that no step is taken for, as the loader will find them.
	LeftToLoader []Found
	// Major is the one that the plan is for. Its number is zero if no file tells one.
	Major Major
	// Steps load the libraries, dependencies first.
	Steps []Step
	// ReadAhead are the files that the steps, and then the binaries, will bring into the process.
	ReadAhead []string
	Warnings  []Warning
	// PassedOver says why each optional name was left out.
	PassedOver []*Problem
}
