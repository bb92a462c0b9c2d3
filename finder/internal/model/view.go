package model

// Home is a root that compilers accept.
type Home struct {
	Path string
	// CUDA is its major, or zero where that can't be told.
	CUDA int
	// Warnings tell of libraries that were left out because they don't fit.
	Warnings []string
}

// Variables point a program at one set of CUDA's components.
type Variables struct {
	Settings []Setting
	CUDA     int
	Warnings []string
}

// Flags are arguments for gcc.
type Flags struct{ Compile, Link []string }

// Activation is the outcome of a change to the activation file.
type Activation struct {
	// Path is the file, which after a deactivation may be gone.
	Path string
	// Packages are those that were added or removed.
	Packages []string
	Warnings []string
}
