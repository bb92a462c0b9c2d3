package model

import "cudapathfinder/finder/internal/version"

// LoaderFolder is a folder that the loader reaches, and should not.
type LoaderFolder struct {
	Dir string
	// Variable is the search path that has it, or empty where the loader's own settings do.
	Variable string
}

// Release is one version of a distribution.
type Release struct {
	Name    string
	Version version.Version
}

// Doubted is a package, and some of its doubts.
type Doubted struct {
	Name   string
	Doubts []Doubt
}

// Findings about the driver.
type (
	// NoDriver: there is no driver library.
	NoDriver struct{}
	// DamagedDriver: a driver library can't be loaded.
	DamagedDriver struct{ Flaw Reason }
	// KernelMismatch: the driver's library and its kernel module are of different versions.
	KernelMismatch struct {
		Library File
		Kernel  version.Version
	}
	// DriverUnderWSL: a Linux driver may be loaded in place of the one from Windows.
	DriverUnderWSL struct {
		Stray File
		Own   string
	}
	// CompatDriver: a forward-compatibility driver is in use. Newer is the machine's, if that is newer.
	CompatDriver struct {
		Library File
		Newer   version.Version
		// Refused says that the GPU is of a sort that no such driver serves.
		Refused bool
		Folder  LoaderFolder
	}
	// StubsOnPath: the loader would take stubs from a folder on the library path.
	StubsOnPath struct{ Folder LoaderFolder }
	// StubAsDriver: the loader would take a stub from one of its own folders for the driver.
	StubAsDriver struct{ Path string }
	// UnreachedDriver: the driver lies where the loader doesn't look. Variable steers the loader.
	UnreachedDriver struct{ Folder, Variable string }
	// MissingDriverFile: the driver is here without one of its files. NeededBy links the file, or else
	// the driver itself opens it, for Purpose.
	MissingDriverFile struct{ Name, NeededBy, Purpose string }
	// PTXTooNew: a compiler writes PTX that the driver can't compile. Reaches is the driver's own release.
	PTXTooNew struct {
		Compiler        ToolchainPiece
		Driver, Reaches version.Version
	}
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
	// NotVerified: some packages' binaries load, or get the right copies, only if a guess holds.
	NotVerified struct{ Packages []Doubted }
	// RivalCopy: a package's own preloader may take another major's libraries, which have the same SONAMEs.
	RivalCopy struct {
		Preloader string
		Paths     []string
		Has, Want int
		// IsSeen says that a trial saw it do so.
		IsSeen bool
	}
	// Unusable: a component is installed, but no request can have it.
	Unusable struct {
		Name    string
		Problem *Problem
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
	// ForeignPart: a library lacks a part, and may open another release's.
	ForeignPart struct {
		Library, Part File
		Name          string
		Folder        LoaderFolder
	}
	// Shadowed: without a preload, the loader would take Other in place of Own, and likewise More.
	Shadowed struct {
		Own, Other File
		More       []string
		// Folder is set where it should be taken off the library path.
		Folder LoaderFolder
	}
)

// Findings about wheels.
type (
	// Collision: two wheels install the same files.
	Collision struct {
		First, Second Release
		Paths         []string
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

// Findings about variables.
type (
	// StaleRoot: a variable that names an install leads nowhere, or to nothing of CUDA.
	StaleRoot struct {
		Variable, Path string
		Fault          PathFault
		Windows        bool
	}
	// StaleOverride: CUDAPATHFINDER_LIB_<NAME> makes every request for its library fail.
	StaleOverride struct{ Problem *Problem }
	// StaleMajor: a variable asks for a major that is not installed.
	StaleMajor struct {
		Variable string
		CUDA     int
		Windows  bool
	}
	// RootsDiffer: CUDA_HOME and CUDA_PATH name different folders.
	RootsDiffer struct{ Home, Path string }
	// StaleEntry: the library path has a CUDA folder that doesn't exist.
	StaleEntry struct{ Folder LoaderFolder }
)
