package finder

import (
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
)

// Source is the kind of place that a file came from: "override", "wheel", "conda", "environment" or "system".
type Source = model.Source

// Plan is the answer to a Request.
type Plan struct {
	// Found has one entry for each name, in the order asked, less those passed over.
	Found []Found
	// Steps load the libraries, dependencies first.
	Steps []Step
	// ReadAhead are the files that the steps, and then the binaries, will bring into the process.
	ReadAhead []string
	// Warnings tell of mismatches that aren't known to fail.
	Warnings []string
	// PassedOver says why each optional name was left out.
	PassedOver []*Problem
}

// Found is one file or folder that was found.
type Found struct {
	Name   string
	Path   string
	Source Source
	// Version is the component's own, or empty.
	Version string
	// CUDA is the major, or zero where it can't be told.
	CUDA int
	// Loaded says that the library was in the process already.
	Loaded bool
	// Step is the index of the step that gives a library's handle.
	Step int
	// IncludeDirs is every folder that a compile against a header set needs.
	IncludeDirs []string
}

// Step is one call to the loader.
type Step struct {
	// Name is the SONAME. The step must not add a second copy of it.
	Name string
	// Path is the file to open. If it is empty, the loader searches for Name itself.
	Path string
	// Loaded says that the library must be in the process already.
	Loaded bool
	// Global makes its symbols visible to everything loaded later.
	Global bool
	// Optional says that a failure is to be ignored.
	Optional bool
}

func exportPlan(plan *model.Plan) *Plan {
	return &Plan{
		Found: each(plan.Found, exportFound), Steps: each(plan.Steps, func(step model.Step) Step { return Step(step) }),
		ReadAhead: plan.ReadAhead, Warnings: report.Warnings(plan.Warnings), PassedOver: each(plan.PassedOver, exportProblem),
	}
}

func exportFound(f model.Found) Found {
	return Found{f.Name, f.Path, f.Source, string(f.Version), f.CUDA, f.Loaded, f.Step, f.IncludeDirs}
}
