package model

import "cudapathfinder/finder/internal/version"

// Reasons why a description of another machine is turned down.
type (
	// BadGPU: an option or a variable holds no compute capability.
	BadGPU struct{ Setting, Value string }
	// BadDriver: an option or a variable holds no version of the driver.
	BadDriver struct{ Setting, Value string }
)

// Reasons why GPU code won't run, or won't run well. Subject is a package's name, or a binary's path.
type (
	// NoCodeForGPU: Subject's own code doesn't serve a GPU. If Library is set, it is that CUDA library's that doesn't.
	NoCodeForGPU struct {
		Subject string
		GPU     GPU
		Library *File
		// Optional says that Subject may well run without calling Library.
		Optional bool
		Served   []Served
		TooNew   TooNewCode
		// OthersRun says that another of this machine's visible GPUs is served.
		OthersRun bool
	}
	// CompressedTooNew: a wheel's own code is for the GPU, but the driver can't unpack it.
	CompressedTooNew struct{ NoCodeForGPU }
	// MajorDropsGPU: a major no longer supports a GPU. Last is the major to take, or zero if none in the catalog will do.
	MajorDropsGPU struct {
		CUDA, Last int
		GPU        GPU
		OthersRun  bool
	}
	// IgnoredCode: a variable has the driver ignore all PTX, or else all machine code, and too little is left.
	IgnoredCode struct {
		Variable string
		PTX      bool
	}
	// CodeInPart: only Served of Subject's Modules serve a GPU. Without are its files in which none does.
	CodeInPart struct {
		Subject         string
		GPU             GPU
		Served, Modules int
		Without         []string
		// Disjoint says that one of its files has no GPU that all its modules serve.
		Disjoint bool
		TooNew   TooNewCode
	}
	// CodeToCompile: the driver must compile Subject's own code for a GPU, or else that of some CUDA Libraries.
	CodeToCompile struct {
		Subject   string
		GPU       GPU
		Libraries []string
	}
)

// TooNewCode is code that would serve a GPU under a newer driver. The zero value is for none.
type TooNewCode struct {
	// ISA is the version of PTX that Driver doesn't know. If it is empty, what is too new is the code's compression.
	ISA, Driver version.Version
	// Minimum is the oldest driver that takes it, or zero if that isn't known.
	Minimum int
}
