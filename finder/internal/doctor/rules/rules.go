// Package rules has all that the doctor can find. A rule is a function from the facts to findings. It sees no other
// finding, so the order of the rules doesn't matter. Package doctor folds what they return.
//
// A problem stops something that the user chose, and was seen or proved. Anything less is a remark.
//
// To add a finding, write its function in the file of its subject, and give it a row in the table at the top of that file.
package rules

import (
	"slices"

	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
)

// Rule finds one kind of thing.
type Rule struct {
	// Check is the name of its findings, for programs. Several rules may share one.
	Check string
	Depth Depth
	Find  func(*facts.Facts) []Finding
}

// All returns every rule.
func All() []Rule {
	return slices.Concat(
		requirementRules, frameworkRules, cpuRules, driverRules, startupRules, strayRules, variableRules, wheelRules, libraryRules,
		shadowRules, toolchainRules, buildRules, packageRules, gpuRules, trialRules, commandRules, doubtRules,
	)
}

// Checks returns the names of the findings, in the order of the alphabet.
func Checks() (names []string) {
	for _, rule := range All() {
		names = append(names, rule.Check)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Depth says where a cause lies. A finding explains only those that lie no deeper, and the deepest is to be mended first.
type Depth int

// The depths, the deepest first.
const (
	BetweenPackages Depth = iota
	InDriver
	InVariables
	InWheels
	InFiles
	OnLibraryPath
	BetweenLibraries
	InPackage
	Unexplained
)

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	Reason   model.Reason
	IsRemark bool
	// About has the things that may be at fault. The finding follows from any other that explains one of them.
	About []Subject
	// Explains has the things that it makes look broken.
	Explains []Subject
	// Kin has keys. Findings of one check and severity that share a key are told as one, with one command.
	Kin []Subject

	// Affected are the packages that it names. Doubted are those that it may affect, and so keeps from being "ok".
	Affected []*facts.Package
	Doubted  []Doubted
	// ToCure is what a command is to cure. If it is empty, that is the reason itself.
	ToCure []Lack
	// Seen is the error that a trial met for this reason, or nil.
	Seen *model.Seen
	// IsMet says that a watched command met it, though with no error.
	IsMet bool
}

// Doubted is a package, and the guess that its working rests on.
type Doubted struct {
	Package *facts.Package
	model.Doubt
}

// Lack is a problem, and the package whose own it is, or nil.
type Lack struct {
	Package *facts.Package
	Problem *model.Problem
}

func problem(reason model.Reason) Finding { return Finding{Reason: reason} }
func remark(reason model.Reason) Finding  { return Finding{Reason: reason, IsRemark: true} }

func remarkIf(isRemark bool, reason model.Reason) Finding {
	return Finding{Reason: reason, IsRemark: isRemark}
}

// one returns a rule's only finding.
func one(f Finding) []Finding { return []Finding{f} }

func (f Finding) about(subjects ...Subject) Finding {
	f.About = slices.Concat(f.About, subjects)
	return f
}

func (f Finding) explains(subjects ...Subject) Finding {
	f.Explains = slices.Concat(f.Explains, subjects)
	return f
}

func (f Finding) affects(packages ...*facts.Package) Finding {
	f.Affected = slices.Concat(f.Affected, packages)
	return f
}

// stops is affects, for a problem that keeps packages from loading, and so from loading libraries for others.
func (f Finding) stops(packages ...*facts.Package) Finding {
	for _, p := range packages {
		if !f.IsRemark {
			f = f.explains(loadingOf(p))
		}
	}
	return f.affects(packages...)
}

// blames makes the finding stand for all other trouble with some files, and names the packages that get those.
func (f Finding) blames(fs *facts.Facts, paths ...string) Finding {
	for _, path := range paths {
		f.Explains = append(f.Explains, file(fs, path), copyAt(fs, path))
		f.Explains = append(f.Explains, librariesAnsweredBy(fs, path)...)
	}
	return f.reaches(fs, paths...)
}

// reaches names the packages that load any of some files, and doubts those that may open one.
func (f Finding) reaches(fs *facts.Facts, paths ...string) Finding {
	for _, use := range usesOf(fs, paths) {
		if !use.need.Optional || use.need.AtLoad() {
			f = f.stops(use.p)
		} else if !f.IsRemark {
			f = f.doubts(use.p, model.AvoidsTrouble, use.need.Name)
		}
	}
	return f
}

func (f Finding) doubts(p *facts.Package, guess model.Guess, name string) Finding {
	f.Doubted = append(slices.Clip(f.Doubted), Doubted{p, model.Doubt{Guess: guess, Name: name}})
	return f
}

// use is a package's need that some file answers.
type use struct {
	p    *facts.Package
	need model.Need
}

func usesOf(fs *facts.Facts, paths []string) (uses []use) {
	isAmong := map[Subject]bool{}
	for _, path := range paths {
		isAmong[file(fs, path)] = true
	}
	for _, p := range fs.Packages {
		for _, need := range p.Libraries {
			if need.Found != nil && isAmong[file(fs, need.Found.Path)] {
				uses = append(uses, use{p, need})
			}
		}
	}
	return uses
}
