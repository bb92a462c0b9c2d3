package model

import "cudapathfinder/finder/internal/version"

// Findings about the driver's own answer.
type (
	// DriverFails: NVML returned an error, or cuInit didn't succeed. CuInit is nil if it wasn't called.
	DriverFails struct {
		NVML   int
		CuInit *CuInitAnswer
	}
	// HiddenGPUs: CUDA_VISIBLE_DEVICES has a Value that leaves none of the machine's Count visible.
	HiddenGPUs struct {
		Value string
		Count int
	}
)

// Findings about files that somebody put on the loader's path.
type (
	// ForeignDriverFile: the loader would take a file of the driver's from another release than Driver.
	ForeignDriverFile struct {
		File   File
		Driver version.Version
	}
	// MisnamedLibrary: a link or a copy gives a library the name of another release's. SOName is its real name.
	MisnamedLibrary struct{ Path, SOName string }
)

// Findings about the nvcc that a build would take.
type (
	// NoBuildCompiler: a package ships CUDA sources, and a build would find no nvcc. Elsewhere is one that we find.
	NoBuildCompiler struct{ Elsewhere string }
	// OtherBuildCompiler: that nvcc, which Variable leads to, doesn't suit the environment's Own piece,
	// or if that is absent, the major that its packages are built for.
	OtherBuildCompiler struct {
		Variable      string
		Compiler, Own ToolchainPiece
		CUDA          int
	}
	// CannotTarget: that nvcc is older than a GPU, which it needs release First for, or else has dropped it.
	CannotTarget struct {
		Compiler ToolchainPiece
		GPU      GPU
		First    version.Version
	}
	// HostCompilerTooNew: that nvcc refuses any GCC after Newest, and the one at Path is of major Has.
	HostCompilerTooNew struct {
		Compiler    ToolchainPiece
		Path        string
		Has, Newest int
	}
)

// Works reports whether cuInit was called, and succeeded.
func (a *CuInitAnswer) Works() bool { return a != nil && a.Answered && a.Code == 0 }

// Returned reports whether cuInit was called, and returned a code.
func (a *CuInitAnswer) Returned(code int) bool { return a != nil && a.Answered && a.Code == code }
