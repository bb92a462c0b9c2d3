package catalog

import "slices"

// otherDriverFiles come with the driver, but are not components that can be asked for by name.
var otherDriverFiles = []Stems{
	{"libnvoptix", "nvoptix"},
	{"libnvidia-fbc", "NvFBC64"},
	{"libcudadebugger", "nvcudadebugger"},
	{"libnvidia-opencl", "nvopencl64"},
	{"libnvidia-ptxjitcompiler", "nvptxJitCompiler64"},
	{"libnvidia-api", "nvapi64"},
	{Linux: "libnvidia-nvvm"},
	{Linux: "libnvidia-nvvm70"},
	{Linux: "libnvidia-gpucomp"},
	{Linux: "libnvidia-cfg"},
	{Linux: "libnvidia-ngx"},
}

// DriverSOName is the name by which programs open the driver on Linux.
const DriverSOName = "libcuda.so.1"

// IsDriverFile reports whether the GPU driver installs a library of that file name, such as
// libcuda.so.1 or libnvcuvid.so.1. No wheel or conda package has one.
func IsDriverFile(name string, windows bool) bool {
	if library := Identify(name, windows).Library; library != nil {
		return library.Driver
	}
	split, ok := Split(name, windows)
	return ok && slices.ContainsFunc(otherDriverFiles, split.Is)
}

// DriverPart is a library that Linux's libcuda.so.1 opens late, by its SONAME.
type DriverPart struct {
	Name string
	// Since is the first branch that has it, such as 470. Zero means every branch that runs CUDA 11.
	Since int
	// Purpose is what fails without it.
	Purpose string
	// IsSeldomUsed says that most programs work without it, and Debian is the package that has it there.
	IsSeldomUsed bool
	Debian       string
}

// DriverParts lists them. Debian packages each apart from libcuda, and a container may lack either.
var DriverParts = []DriverPart{
	{Name: "libnvidia-ptxjitcompiler.so.1", Purpose: "compiling PTX", Debian: "libnvidia-ptxjitcompiler1"},
	{Name: "libnvidia-nvvm.so.4", Since: 470, Purpose: "link-time optimisation", IsSeldomUsed: true, Debian: "libnvidia-nvvm4"},
}
