// Package catalog holds what is known about CUDA's components, as data.
//
// It says what things are called and who ships them. It holds no search policy, and no load
// order: that is read from the files. Every table is a literal, so it costs nothing at start-up.
package catalog

// Package is one of NVIDIA's units of distribution, under the names that installers give it.
type Package struct {
	// Wheel is the name on PyPI, where "{cuda}" stands for the major. Empty if there is none.
	Wheel string
	// Wheel13 is the name from CUDA 13 on, where it differs.
	Wheel13 string
	// Since is the first major that has a wheel; zero means 11.
	Since int
	// Stub says that PyPI has only a source distribution, whose build fetches the wheel from NVIDIA.
	Stub bool
	// Folders are the top-level folders of site-packages, other than "nvidia", that it fills.
	Folders []string
	// Conda and CondaDev are the conda-forge packages with its run-time files and its headers.
	Conda, CondaDev string
	// Toolkit is its key in a toolkit's version.json. It is empty for a product sold apart.
	Toolkit string
	// FollowsCUDA says that its own version begins with the CUDA major.
	FollowsCUDA bool
	// Variables name a root of this product alone, as CUDNN_PATH does.
	Variables []string
}

// Stems are the part of a library's file name before its number, on each system:
// "libcublas" for libcublas.so.12, "cublas64" for cublas64_12.dll. One "*" matches any text.
// A stem is empty where the library doesn't exist.
type Stems struct{ Linux, Windows string }

// Library is a shared library that can be asked for by name.
type Library struct {
	Name    string
	Stems   Stems
	Package *Package
	// Numbers maps a CUDA major to the first number in the file name. Where it is nil, that number
	// is the major itself if the package follows CUDA, and otherwise tells nothing.
	Numbers []Number
	// Family is shared by libraries that must come from one folder.
	Family string
	// Parts are its own files, in its own folder, that it opens late.
	Parts []Stems
	// Late names the other libraries that it opens late.
	Late []string
	// Symbols are the prefixes of its functions. A capital letter or "_" follows the prefix.
	Symbols []string
	// DistinctPart is the part that tells which wheel wrote it, where its own file is the same in all.
	DistinctPart Stems
	// MajorMarker is a last resort for learning the major.
	MajorMarker MajorMarker
	// Driver marks a library that the GPU driver installs.
	Driver bool
}

// Number is the first number in a library's file name under one CUDA major.
type Number struct{ CUDA, File int }

// MajorMarker is text that the CUDA major follows, early in the library or in one of its parts.
type MajorMarker struct {
	Stem string
	Text string
}

// File is a header set, a tool, a bitcode library or a static library.
type File struct {
	Name string
	// Linux and Windows are the file to look for, relative to a folder of its kind; for a header
	// set, a header that no other set has. A name is empty where the file doesn't exist.
	Linux, Windows string
	Package        *Package
	// Below are the folders, under a folder of its kind, that hold it in some installs.
	Below []string
	// Conda is its conda-forge package, where that isn't the one its Package gives.
	Conda string

	// Needs names the header sets that a compile against this set may also need.
	Needs []string
	// Entries are more headers of this set that programs include directly.
	Entries []string
	// Provides are the prefixes by which other sets' #include lines refer to this one.
	Provides []string
}

// MinimumDriver is the oldest driver that runs each CUDA major, oldest major first.
var MinimumDriver = []struct{ CUDA, Driver int }{{11, 450}, {12, 525}, {13, 580}}
