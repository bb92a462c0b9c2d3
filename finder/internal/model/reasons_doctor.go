package model

import "cudapathfinder/finder/internal/version"

// Release is one version of a distribution.
type Release struct {
	Name    string
	Version version.Version
}

// Findings about the driver.
type (
	// MissingDriverFile: the driver is here without a file that NeededBy links or opens.
	MissingDriverFile struct{ Name, NeededBy string }
)

// Findings about packages.
type (
	// UnmetNeeds: packages don't get what they want.
	UnmetNeeds struct{ Problems []*Problem }
	// Unreached: a library is installed, but the loader would not find it for NeededBy, or would take
	// another copy, whose trouble is Instead.
	Unreached struct {
		NeededBy, Name, Path string
		Instead              Reason
	}
	// RivalCopy: a package's own preloader was seen to take another major's libraries, which have the same SONAMEs.
	RivalCopy struct {
		Path      string
		Has, Want int
	}
)

// Findings about libraries.
type (
	// BrokenInstall: a file is not as it was released. Folder is set where no installer manages it.
	BrokenInstall struct {
		Reason Reason
		Folder string
	}
	// MissingDependencies: one of CUDA's libraries links others that are absent.
	MissingDependencies struct {
		NeededBy File
		Names    []string
	}
	// UnfitPair: a library doesn't fit the nearest copy of one that it links.
	UnfitPair struct{ Reason Reason }
	// MixedFamily: two members of a family are of different releases.
	MixedFamily struct{ First, Second File }
)

// Findings about wheels.
type (
	// Collision: two wheels install the same files.
	Collision struct {
		First, Second Release
		Paths         []string
		// OnTop names the one whose files are there now, and ForGPU the one that uses CUDA if the other doesn't. Either may be empty.
		OnTop, ForGPU string
	}
	// CondaFilesGone: conda lists a package whose Python Distribution is no longer installed.
	CondaFilesGone struct {
		Package      Release
		Distribution string
	}
	// Placeholder: a wheel only reserves its name. Real is the one for the major.
	Placeholder struct {
		Wheel Release
		CUDA  int
		Real  string
	}
	// DamagedWheel: files are missing, or haven't the size in RECORD.
	DamagedWheel struct {
		Wheel            Release
		Missing, Changed []string
	}
)

// ToolchainPart is what a piece of a toolchain is.
type ToolchainPart int

// The pieces of a toolchain.
const (
	NVCC ToolchainPart = iota
	PTXAS
	NVVM
	NVRTC
	Runtime
	RuntimeHeaders
	CompilerHeaders
)

// ToolchainPiece is one installed piece of a toolchain. Its release is as "13.2", or empty.
type ToolchainPiece struct {
	Part    ToolchainPart
	Path    string
	Release version.Version
}

// Differs reports whether two pieces are known to be of different releases.
func (p ToolchainPiece) Differs(other ToolchainPiece) bool {
	return p.Release != "" && other.Release != "" && p.Release != other.Release
}

// Findings about toolchains.
type (
	// CompilerMismatch: nvcc and another piece are of different releases.
	CompilerMismatch struct{ Compiler, Other ToolchainPiece }
	// AssemblerMismatch: NVVM and ptxas are of different releases.
	AssemblerMismatch struct{ NVVM, PTXAS ToolchainPiece }
	// HeadersMismatch: NVRTC would include another release's headers. Outside says that they aren't the environment's.
	HeadersMismatch struct {
		NVRTC, Headers ToolchainPiece
		Outside        bool
	}
)

// IsOutOfReach holds for a library that is installed, and that a preload would give.
func IsOutOfReach(reason Reason) bool {
	switch reason.(type) {
	case Unreached, RivalCopy:
		return true
	}
	return false
}

// LibrariesOf returns the names or the paths of the libraries that a reason is about.
func LibrariesOf(reason Reason) []string {
	switch r := reason.(type) {
	case Missing:
		return []string{r.Target.Name}
	case MissingDependencies:
		return r.Names
	case MissingDriverFile:
		return []string{r.Name}
	case MissingSymbols:
		return []string{r.Library.Path}
	case Unreached:
		return []string{r.Name}
	case UnfitPair:
		return LibrariesOf(r.Reason)
	case BrokenRequirement:
		return []string{r.Required.Name}
	}
	return nil
}
