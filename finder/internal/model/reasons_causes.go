package model

// Causes that lie between packages, or in how a package was built. They make libraries look absent, but no
// wheel of CUDA's cures them.
type (
	// BrokenRequirement: installed packages require a release of another that is not the installed one.
	BrokenRequirement struct {
		// Required has no version if none is installed.
		Required Release
		// Demands are the ones that it doesn't meet.
		Demands []Demand
	}
	// BuiltForAnother: a package was built for another release, or another CUDA major, of the framework that it links.
	BuiltForAnother struct {
		Package, Framework Release
		// Path is the package's binary that shows it, and Symbols are those of the framework's that it lacks, if any.
		Path    string
		Symbols []string
		// CUDA and FrameworkCUDA are the majors of the two. Zero is unknown.
		CUDA, FrameworkCUDA int
	}
	// FrameworkLacksCUDA: a package links the CUDA half of a framework, whose installed build is for the CPU.
	FrameworkLacksCUDA struct {
		Package, Framework Release
		// Path is the package's binary, and Library the file name that it links and the framework lacks.
		Path, Library string
		// CUDA is the package's major, or zero.
		CUDA int
	}
	// NoCUDABuild: the installed build of a package has no CUDA in it.
	NoCUDABuild struct{ Package Release }
)

// Notes that stand in for a command, where no installer can be told which build to take.
type (
	// GetCUDABuild: a package must be replaced by a build for one of some majors.
	GetCUDABuild struct {
		Package string
		// Majors is empty if no major suits both the driver and the GPU.
		Majors []int
		// IsForMachine says that the driver and the GPU chose the majors, and not another package.
		IsForMachine bool
		// HomePage is from the package's metadata, and may be empty.
		HomePage string
	}
	// GetMatchingBuild: a package must be replaced by a build for the installed framework.
	GetMatchingBuild struct {
		Package   string
		Framework Release
		HomePage  string
	}
)
