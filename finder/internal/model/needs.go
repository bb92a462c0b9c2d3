package model

import "slices"

// Evidence is a way in which a package shows that it wants a library.
type Evidence string

// The kinds of evidence, the strongest first.
const (
	Linked   Evidence = "linked"   // in DT_NEEDED or an import table
	Called   Evidence = "called"   // an undefined symbol that nothing linked supplies
	Named    Evidence = "named"    // a file name held as a string, or a delay import
	Required Evidence = "required" // in Requires-Dist
)

// AtLoad reports whether a binary that gives this evidence can't even be loaded without the library.
func (e Evidence) AtLoad() bool { return e == Linked || e == Called }

// Needs is what a package or a file wants of CUDA.
type Needs struct {
	// Package is the name or path that was given.
	Package string
	// CUDA is the major that it would get, or zero.
	CUDA      int
	Libraries []Need
	// Loading is how it comes by those libraries.
	Loading Loading
	// Faults are its problems that no entry of Libraries stands for, such as a driver that is too old.
	Faults []*Problem
	// Doubts are the guesses that its working rests on.
	Doubts []Doubt
	// Cure serves all of Problems together.
	Cure      Cure
	GPUCode   GPUCode
	Installer Installer
	// Sites are the folders that packages are installed in. A report leaves them out of paths.
	Sites    []string
	Warnings []Warning
}

// Loading is how a package comes by CUDA's libraries.
type Loading string

// The ways.
const (
	ByLoader       Loading = "loader"         // the system's loader finds them, by run paths and its own folders
	ByOwnPreloader Loading = "own"            // the package loads what the loader would miss
	ByPreload      Loading = "cudapathfinder" // it calls us, or is activated
)

// Need is one library that is wanted, and what would answer it.
type Need struct {
	// Name is the component, and File the file name that is wanted, if one is.
	Name, File string
	Driver     bool
	// Optional says that the package seems able to do without it.
	Optional bool
	// Evidence has each kind that was seen, the strongest first. By is where the first was seen.
	Evidence []Evidence
	By       string
	// One of Found and Problem is nil.
	Found   *Found
	Problem *Problem
}

// AtLoad reports whether a binary can't even be loaded without the library.
func (n *Need) AtLoad() bool { return n.Evidence[0].AtLoad() }

// IsUnmet reports whether the need is a problem. An absent driver is none, since no install cures it. Nor is an
// optional library, unless a binary links a copy that is here and won't do.
func (n *Need) IsUnmet() bool {
	switch {
	case n.Problem == nil:
		return false
	case n.Problem.Absent():
		return !n.Driver && !n.Optional
	}
	return !n.Optional || n.AtLoad()
}

// Need returns the need for a component, or nil.
func (n *Needs) Need(component string) *Need {
	if at := slices.IndexFunc(n.Libraries, func(need Need) bool { return need.Name == component }); at >= 0 {
		return &n.Libraries[at]
	}
	return nil
}

// Unmet returns the needs that are problems.
func (n *Needs) Unmet() (unmet []Need) {
	for _, need := range n.Libraries {
		if need.IsUnmet() {
			unmet = append(unmet, need)
		}
	}
	return unmet
}

// Problems returns all that keeps the package from working.
func (n *Needs) Problems() (problems []*Problem) {
	for _, need := range n.Unmet() {
		problems = append(problems, need.Problem)
	}
	return append(problems, n.Faults...)
}

// OK reports whether the package has no problem, and has code for the GPUs. It may still be unverified.
func (n *Needs) OK() bool { return len(n.Problems()) == 0 && !n.GPUCode.HasProblem() }

// Verdict returns the verdict that the package's own needs give.
func (n *Needs) Verdict() Verdict {
	switch {
	case !n.OK():
		return HasProblem
	case len(n.Doubts) > 0:
		return Unverified
	}
	return Sound
}
