package model

// ArchiveFlaw is why a wheel was not unpacked. The values are those that Python sends.
type ArchiveFlaw string

// The flaws.
const (
	ArchiveUnreadable ArchiveFlaw = "unreadable"
	ArchiveDamaged    ArchiveFlaw = "damaged"
	EntryEscapes      ArchiveFlaw = "escapes"
	EntryEncoded      ArchiveFlaw = "encoded"
	EntryTooLarge     ArchiveFlaw = "entry-size"
	EntryNameTooLong  ArchiveFlaw = "name-length"
	ArchiveTooLarge   ArchiveFlaw = "total-size"
	TooManyEntries    ArchiveFlaw = "entries"
)

// Why a wheel can't be checked.
type (
	// BadArchive: the archive was refused. Detail is an entry's name, or an error's words.
	BadArchive struct {
		Flaw          ArchiveFlaw
		Detail, Limit string
	}
	// NotAWheel: the archive doesn't have exactly one dist-info folder with a METADATA.
	NotAWheel struct{ Found int }
)

// WheelUse is a CUDA library that a wheel's binaries use, and the requirement that would supply it.
type WheelUse struct {
	// Library is a file name, or a component where the binaries give none.
	Library  string
	By       []string
	Evidence Evidence
	// Requirement is empty if no wheel is known to hold the library.
	Requirement string
}

// Findings about what a wheel requires.
type (
	// NotDeclared: nothing that the wheel requires supplies a library.
	NotDeclared struct{ WheelUse }
	// LeftToUsers: the library isn't declared, and the package can be imported without it.
	LeftToUsers struct{ WheelUse }
	// LeftToDependency: the library isn't declared, and a dependency that uses CUDA may bring it.
	LeftToDependency struct {
		WheelUse
		Dependency string
	}
	// NoWheelToDeclare: no wheel is known to hold the library, for this major and platform.
	NoWheelToDeclare struct{ WheelUse }
	// WrongRelease: the requirement for a library's package allows no release that would do.
	WrongRelease struct {
		WheelUse
		Declared string
	}
	// LooseMinimum: the requirement also allows releases that lack a symbol.
	LooseMinimum struct {
		WheelUse
		Declared, Symbol string
	}
	// ImportsUndeclared: a Python file imports a module that the wheel doesn't require.
	ImportsUndeclared struct{ Module, By string }
	// RequiresOtherMajor: a requirement is for a major that no binary was built for.
	RequiresOtherMajor struct {
		Name, Declared string
		For            []int
		Built          []int
	}
)

// Findings about a wheel's binaries.
type (
	// NeverLoaded: a binary calls a library that it doesn't link, and that nothing in the wheel loads.
	// Through is a library that it does link, and that may bring the other in.
	NeverLoaded struct {
		Binary, Library string
		Symbols         []string
		Through         string
	}
	// NotReached: no run path leads to the wheels of some libraries that are linked and declared. IsUnsure says that they
	// may be loaded first all the same.
	NotReached struct {
		Libraries, By []string
		IsUnsure      bool
	}
	// LinksOutside: some libraries that are not CUDA's are in neither the wheel nor, by their names, a dependency.
	LinksOutside struct{ Libraries, By []string }
	// AsksExecStack: some libraries ask for an executable stack.
	AsksExecStack struct{ Binaries []string }
	// TwoMajorsLinked: one binary brings in the libraries of two majors.
	TwoMajorsLinked struct{ Binary, First, Second string }
	// BuildRunPath: a run path names a folder that only the build machine is likely to have.
	BuildRunPath struct {
		Folder string
		By     []string
	}
	// SystemRunPath: a run path names some of the system's folders, such as /usr/local/cuda/lib64.
	SystemRunPath struct{ Folders, By []string }
	// RelativeRunPath: a run path has an entry that starts from the working directory.
	RelativeRunPath struct {
		Folder string
		By     []string
	}
	// ForOtherPlatform: some binaries aren't for the wheel's own system and CPU.
	ForOtherPlatform struct {
		Paths    []string
		OS, Arch string
		// AreAll says that the wheel has no other.
		AreAll bool
	}
)

// Findings about a wheel's GPU code.
type (
	// NoCommonGPU: no GPU is served by all of a binary's modules.
	NoCommonGPU struct{ Code Code }
	// GPUNotServed: the packager's own code doesn't serve a GPU that the user named.
	GPUNotServed struct{ NoCodeForGPU }
)
