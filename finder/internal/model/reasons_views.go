package model

// Store is a thing that we keep on the user's disk.
type Store int

// The stores.
const (
	NamedView Store = iota
	CachedView
	ActivationFile
)

// Wanter is a package, and the major that it calls for.
type Wanter struct {
	Package string
	CUDA    int
}

// Reasons why a view or the activation file can't be kept.
type (
	// CantWrite: the file system refused.
	CantWrite struct {
		Path  string
		Err   error
		Store Store
	}
	// InTheWay: a file that we didn't make has a name that we need.
	InTheWay struct {
		Path  string
		Store Store
	}
	// NotAView: a folder holds files, and no manifest.
	NotAView struct{ Dir string }
	// BadManifest: a view's manifest can't be understood.
	BadManifest struct {
		Path, Dir string
		// OtherFormat says that its first line is not that of our format.
		OtherFormat bool
	}
	// NoCacheFolder: no variable leads to a place for views.
	NoCacheFolder struct{}
)

// Warnings of a view or an activation.
type (
	// NoCompiler: a build has no nvcc of its major. OnPath is another's, which it would run, or empty.
	NoCompiler struct {
		CUDA   int
		OnPath string
		Cure   Cure
	}
	// UnmatchedCompiler: two pieces of a build's toolchain are of different releases.
	UnmatchedCompiler struct {
		Mismatch Reason
		Cure     Cure
	}
)
