package model

import "cudapathfinder/finder/internal/version"

// File is a file as a reason names it. Its version is empty where that is unknown.
type File struct {
	Path    string
	Version version.Version
	Loaded  bool
	// Owner is the distribution that installed it, where that is known and matters.
	Owner Release
}

// Reasons why no request can use a file.
type (
	// Unreadable: it is absent, or may not be read.
	Unreadable struct {
		Path string
		Err  error
	}
	// Damaged: it is cut short, or is no binary.
	Damaged struct {
		Path string
		Err  error
	}
	// WrongOS: it is a DLL on Linux, or an ELF file on Windows.
	WrongOS struct{ Path string }
	// WrongCPU: it is built for another CPU.
	WrongCPU struct{ Path, Has, Want string }
	// NotShared: it is a program or an object file.
	NotShared struct{ Path string }
	// Stub: it is one of the toolkit's link-time stand-ins.
	Stub struct{ Path string }
	// NotRegular: it is a folder, a device or the like.
	NotRegular struct{ Path string }
	// Impostor: its file name is one library's, and its SONAME another's.
	Impostor struct{ Path, SOName string }
)

// Reasons why a sound file doesn't fit one request.
type (
	// TooOld: it is older than the minimum that was asked for.
	TooOld struct {
		File    File
		Minimum version.Version
	}
	// OutOfRange: it is new enough, but not in the range that was asked for.
	OutOfRange struct {
		File  File
		Range string
	}
	// Outranked: it was put off in favour of other copies, and one of those served.
	Outranked struct{ By Preference }
	// SplitFamily: it lies apart from Other, which it is released together with.
	SplitFamily struct{ Path, Other string }
	// MissingSymbols: Library lacks symbols that NeededBy takes from it.
	MissingSymbols struct {
		NeededBy, Library File
		Symbols           []string
		// Driver says that Library is the driver's.
		Driver bool
	}
	// UndefinedSymbols: nothing supplies some symbols that name no library. Linked are the likely ones.
	UndefinedSymbols struct {
		NeededBy File
		Symbols  []string
		Linked   []File
	}
	// ExecStack: it asks for an executable stack, which this glibc refuses.
	ExecStack struct{ File File }
	// OldRuntime: it needs a symbol version, such as GLIBCXX_3.4.32, that the C or C++ runtime lacks.
	OldRuntime struct{ Path, Version, Runtime, RuntimeName string }
)

// Preference is why one copy is tried before another.
type Preference int

// The preferences.
const (
	ForMajor       Preference = iota // another major is preferred
	ForNewer                         // the caller requires a newer version
	ForNoExecStack                   // the loader refuses an executable stack
)

// Reasons why a request fails.
type (
	// Missing: no usable copy of a target was found.
	Missing struct {
		Target Target
		// CUDA is the major that it was wanted for, or zero.
		CUDA int
		// NeededBy is the file that wants it, or empty if it was asked for.
		NeededBy string
		// Beside is the name of the member of its family that it had to lie with, or empty.
		Beside string
		// Nearest is why the copy that came nearest to working was turned down, or nil.
		Nearest *Problem
		// MajorFrom is the file whose major ruled Nearest out, where the request gave no major.
		MajorFrom string
		// Shipped says that NVIDIA ships the component for this operating system.
		Shipped bool
		// LibraryPath is the variable that steers this system's loader.
		LibraryPath string
	}
	// BadOverride: CUDAPATHFINDER_LIB_<NAME> leads to no copy of its library.
	BadOverride struct {
		Variable, Path string
		Target         Target
		Fault          PathFault
	}
	// MajorConflict: two parts of one request call for different majors.
	MajorConflict struct{ First, Second Major }
	// DriverTooOld: the driver can't run a major. For a load, that is only a warning.
	DriverTooOld struct {
		// Path is a file that is built for the major, or empty.
		Path string
		// Minimum is the oldest driver that runs CUDA, and Newest the newest major that this one runs, if any.
		CUDA, Minimum, Newest int
		Driver                version.Version
	}
	// NoBuildRuns: each of some binaries has a problem.
	NoBuildRuns struct{ Builds []Build }
	// LoaderRefused: the loader refused a step, after it had accepted those in Kept.
	LoaderRefused struct {
		Path, Said string
		Kept       []string
	}
)

// Build is one of several binaries that do the same job, and why it would not run.
type Build struct {
	Path    string
	Problem *Problem
}

// Nearest returns the problem of the first build that only lacks something, or nil.
func (r NoBuildRuns) Nearest() *Problem {
	for _, build := range r.Builds {
		if build.Problem.Absent() {
			return build.Problem
		}
	}
	return nil
}

// PathFault is what is wrong with a path from a variable or a search path.
type PathFault int

// The faults.
const (
	NoFault PathFault = iota
	NotSet
	NotAbsolute
	NoSuchFolder
	DoesNotExist
	HoldsNothing
	NotConda
	CantBeRead
)

// Warnings of a plan.
type (
	// LoadedOtherMajor: a file of another major is used, since it or its family was loaded already.
	LoadedOtherMajor struct {
		Path      string
		Has, Want int
	}
	// LoadedFromElsewhere: a file is paired with a member of its family from another folder.
	LoadedFromElsewhere struct{ Path, Loaded string }
	// GuessedMajor: nothing said which of two majors is meant.
	GuessedMajor struct {
		Name          string
		Chosen, Other int
	}
	// NotCallersMajor: the calling package is built for a major that is not installed.
	NotCallersMajor struct {
		Package, Path string
		Has, Want     int
	}
	// OlderThanRequired: the calling package requires a newer version than any that can be had.
	OlderThanRequired struct {
		Package string
		File    File
		Minimum version.Version
	}
	// StubDriver: with no real driver, the stub on the loader's path serves what links the driver.
	StubDriver struct{ Path string }
	// NotPreloaded: a binary's libraries, or one that it opens late, were left out.
	NotPreloaded struct{ Problem *Problem }
	// DoubtfulBuild: a build is taken that needs no CUDA in place of those in Problem, or else though it is among them.
	DoubtfulBuild struct {
		Path      string
		Problem   *Problem
		StepsDown bool
	}
	// LeftToLoader: no set of libraries passed our checks, but the loader can load the binary unaided.
	LeftToLoader struct {
		Path    string
		Problem *Problem
	}
	// DelayedMissing: a library that a DLL loads on its first use can't be had.
	DelayedMissing struct{ Problem *Problem }
)
