package model

import (
	"slices"

	"cudapathfinder/finder/internal/version"
)

// Component is one entry of the catalog, as a listing shows it.
type Component struct {
	Kind Kind
	Name string
	// Found is the copy that a request would get, or nil.
	Found *Found
	// Problem is why none of the copies will do. It is nil if there are none.
	Problem *Problem
	// Others are the rest of the copies, in the search order.
	Others []Other
}

// Other is a copy that a request would not get.
type Other struct {
	Found
	// Flaw is why no request can use it, or nil.
	Flaw Reason
}

// Diagnosis is all that the doctor has to say.
type Diagnosis struct {
	OS, Arch, Prefix string
	Installer        Installer
	// DriverPath is empty if there is no driver, and NewestCUDA zero if its version is unknown.
	DriverPath    string
	DriverVersion version.Version
	NewestCUDA    int
	// DriverGiven says that DriverVersion is the user's word, for another machine.
	DriverGiven bool
	GPUs        []GPU
	// Variables are those that bear on CUDA, and are set.
	Variables []Setting
	// Sites are the folders that packages are installed in. A report leaves them out of paths.
	Sites []string
	// OnlyCUDA is the major that the user asked about, whose packages alone were examined, or zero.
	OnlyCUDA   int
	Packages   []Examined
	Components []Component
	// Findings has the problems first, in the order of mending.
	Findings []Finding
	// Cure is one for all the problems that have a command.
	Cure Cure
	// Command is set if the user's own command was watched.
	Command *WatchedCommand
}

// Examined is an installed package that uses CUDA.
type Examined struct {
	Needs
	Version version.Version
	// Tried says that its import was tried.
	Tried bool
	// Module is the first that was to be imported. Imported says that all were, and Hung that the time ran out.
	Module         string
	Imported, Hung bool
}

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	// Check names the kind of finding, for programs.
	Check string
	// Remark marks what needs no action.
	Remark bool
	// Ignored marks a remark that would be a problem, but for the user's word.
	Ignored bool
	// Packages are those that it hurts.
	Packages []string
	Reason   Reason
	Cure     Cure
	// Seen is the error that a trial met for this reason, or nil.
	Seen *Seen
	// AtFault are the distributions of which another release, or another install, may cure it.
	AtFault []string
}

// Problems counts the findings that are more than remarks.
func (d *Diagnosis) Problems() (count int) {
	for _, finding := range d.Findings {
		if !finding.Remark {
			count++
		}
	}
	return count
}

// Unverified counts the packages with that verdict.
func (d *Diagnosis) Unverified() (count int) {
	for _, p := range d.Packages {
		if d.VerdictOf(p) == Unverified {
			count++
		}
	}
	return count
}

// OK reports whether there is no problem, and any watched command succeeded.
func (d *Diagnosis) OK() bool {
	return d.Problems() == 0 && (d.Command == nil || d.Command.Status == 0)
}

// ProblemsOf counts the problems that hurt a package.
func (d *Diagnosis) ProblemsOf(name string) (count int) {
	for _, finding := range d.Findings {
		if !finding.Remark && slices.Contains(finding.Packages, name) {
			count++
		}
	}
	return count
}

// VerdictOf returns the verdict on a package, which agrees with the findings.
func (d *Diagnosis) VerdictOf(p Examined) Verdict {
	switch {
	case d.ProblemsOf(p.Package) > 0:
		return HasProblem
	case len(p.Doubts) > 0:
		return Unverified
	}
	return Sound
}
