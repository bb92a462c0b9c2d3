// Package needs says what a package or a binary would get of what it wants, and how sure that is. It knows no
// package by name, and imports none.
//
// Package wants gives the usage of a package. A survey then passes through these files, in turn:
//
//	surveyor.go    the major, and the steps below
//	binaries.go    whether each binary would load, by itself or after a preload
//	  frameworks.go  what the frameworks that it links have loaded
//	libraries.go   what each of CUDA's libraries is answered with
//	faults.go      which of the loader's other refusals are problems
//	remedy.go      one command for all that is wrong
package needs

import (
	"slices"

	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/wants"
)

// Survey is what was learnt of a package.
type Survey struct {
	model.Needs
	// Subject is the package that was asked about.
	Subject *inventory.Package
	// Major is the CUDA major that the package calls for, or zero if any will do.
	Major int
	// Usages are the subject's, and then those of any dependencies to which it leaves CUDA. Each is of the
	// build for that major.
	Usages []*wants.Usage
	// Outcomes has one entry for each of their binaries.
	Outcomes []*Outcome
	// isIsolated says that its run paths lead to no folder that an installer would put a missing library in.
	isIsolated bool
}

// wants returns those of every usage.
func (survey *Survey) wants() (all []wants.Want) {
	for _, usage := range survey.Usages {
		all = append(all, usage.Wants...)
	}
	return all
}

// Packages returns those that use CUDA: the one that was asked about, or else its dependencies.
func (survey *Survey) Packages() (packages []*inventory.Package) {
	for _, usage := range survey.Usages {
		if len(survey.Usages) == 1 || usage.HasOwnUse() {
			packages = append(packages, usage.Package)
		}
	}
	return packages
}

// Distributions returns those of Packages.
func (survey *Survey) Distributions() (distributions []*pydist.Distribution) {
	for _, p := range survey.Packages() {
		distributions = append(distributions, p.Distributions...)
	}
	return distributions
}

// GPUSubject returns the package as package gpucode judges it, with the binaries of a dependency to which it
// leaves CUDA, as faster-whisper does to ctranslate2.
func (survey *Survey) GPUSubject() gpucode.Subject {
	subject := gpucode.Subject{Name: survey.Package, Binaries: slices.Clone(survey.Subject.Binaries)}
	for _, usage := range survey.Usages[1:] {
		for _, b := range usage.Binaries {
			subject.Binaries = append(subject.Binaries, b.Path)
		}
	}
	for _, need := range survey.Libraries {
		if need.Found != nil && !need.Driver {
			subject.Libraries = append(subject.Libraries, gpucode.Library{Path: need.Found.Path, Optional: need.Optional})
		}
	}
	return subject
}

// UnmetWarnings tell of the needs that aren't met.
func (survey *Survey) UnmetWarnings() (warnings []model.Warning) {
	for _, need := range survey.Unmet() {
		warnings = append(warnings, model.Say("%s wants %s, but %s", survey.Package, need.Name, model.CauseOf{Reason: need.Problem.Reason}).
			Then(`"cudapathfinder needs" gives the fix.`))
	}
	return warnings
}
