package finder

import (
	"os"
	"runtime"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// Kind is a sort of thing that can be looked for.
type Kind = model.Kind

// The kinds.
const (
	Library Kind = "library"
	Headers Kind = "headers"
	Tool    Kind = "tool"
	Bitcode Kind = "bitcode"
	Static  Kind = "static"
)

// Request says what is wanted.
type Request struct {
	// Kind is Library when empty.
	Kind Kind
	// Names are components or file names. Each may carry a PEP 440 range, as "cudnn>=9.8,<10" does.
	Names []string
	// Binaries are the absolute paths of files whose CUDA libraries are wanted. They are read, and not loaded.
	Binaries []string
	// Load asks for the steps that load the libraries, and not only for their paths.
	Load bool
	// Optional passes over what is absent.
	Optional bool
	// Global makes the symbols of Names visible to everything loaded later.
	Global bool
	// Partial accepts a header set whose companions are missing.
	Partial bool
}

// Search steers where a Request is looked for.
type Search struct {
	// CUDA is the major, as "12", "cu12" or "12.4".
	CUDA string
	// Prefer is "wheels" or "system".
	Prefer string
	// Roots are absolute folders to search first.
	Roots []string
	// Beside is a loaded library's name, or an absolute path.
	Beside string
	// BesideCUDA is the major of Beside, where the caller knows it.
	BesideCUDA int
	// Caller is the absolute path of a file of the Python package that asks. The major that the
	// package is built for is then preferred.
	Caller string
	// GPUs, each as "sm_86", "8.6" or "86", and Driver, as "535.104", stand in for this machine's own.
	// They steer the choice of a major or a build, and the verdicts on GPU code.
	GPUs   []string
	Driver string
}

// Process is all that a Finder knows of the process that asks.
type Process struct {
	// OS and Arch are spelt as GOOS and GOARCH are.
	OS, Arch string
	// Env holds "NAME=value" entries.
	Env []string
	// Loaded lists the libraries in the process, in the order of loading.
	Loaded []Loaded
	// LoaderPath is where the loader looks for a bare name, its cache aside. It was fixed when the
	// process started, so it can differ from Env. If it is nil, Env and the usual folders stand in.
	LoaderPath []string
	// Self is the path of libcudapathfinder.
	Self string
	// Python is nil when the caller is not Python.
	Python *Python
}

// Python describes the interpreter that asks.
type Python struct {
	// Path is sys.path.
	Path []string
	// Prefix is sys.prefix, and BasePrefix sys.base_prefix.
	Prefix, BasePrefix string
	// Version, such as "3.12.4", and Implementation, such as "cpython", decide which requirements
	// apply. Either may be empty.
	Version, Implementation string
}

// Loaded is a library that is in the process.
type Loaded struct {
	// Name is its SONAME, or on Windows its file name.
	Name string
	Path string
}

// CurrentProcess describes this process, less its loaded libraries, which only dl.Process can see.
func CurrentProcess() *Process {
	process := &Process{OS: runtime.GOOS, Arch: runtime.GOARCH}
	// A setuid program's environment is its invoker's, who must not choose what it loads.
	if os.Getuid() == os.Geteuid() && os.Getgid() == os.Getegid() {
		process.Env = os.Environ()
	}
	return process
}

// Windows reports whether the process runs on Windows.
func (p *Process) Windows() bool { return p.internal().Windows() }

// Getenv returns a variable's value, or "".
func (p *Process) Getenv(name string) string { return p.internal().Getenv(name) }

// SameName compares the names of two variables or two files, as the process's system does.
func (p *Process) SameName(a, b string) bool { return p.internal().SameName(a, b) }

func (p *Process) internal() *model.Process {
	process := &model.Process{
		OS: p.OS, Arch: p.Arch, Env: p.Env, LoaderPath: p.LoaderPath, Self: p.Self,
		Loaded: each(p.Loaded, func(l Loaded) model.Loaded { return model.Loaded(l) }),
	}
	if python := p.Python; python != nil {
		process.Python = &model.Python{
			Path: python.Path, Prefix: python.Prefix, BasePrefix: python.BasePrefix,
			Version: version.Version(python.Version), Implementation: python.Implementation,
		}
	}
	return process
}

// each converts the items of a slice.
func each[From, To any](items []From, convert func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// maybe converts what a pointer leads to, if it leads to anything.
func maybe[From, To any](item *From, convert func(From) To) *To {
	if item == nil {
		return nil
	}
	converted := convert(*item)
	return &converted
}
