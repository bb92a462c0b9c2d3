package catalog

import (
	"slices"

	"cudapathfinder/finder/internal/version"
)

// Release is a release of CUDA, and the driver branch that came with it.
type Release struct {
	CUDA version.Version
	// Driver is the branch's first number, on Linux and Windows alike: 550.54 and 552.22 are both of 550.
	Driver int
	// PTX is the ISA version that the release's compilers write, and the newest that its driver compiles.
	PTX version.Version
}

// branchWidth is how many numbers a branch of the driver spans.
const branchWidth = 5

// Releases is in order of age. It follows the release history in NVIDIA's PTX manual.
var Releases = []Release{
	{"10.1", 418, "6.4"},
	{"10.2", 440, "6.5"},
	{"11.0", 450, "7.0"},
	{"11.1", 455, "7.1"},
	{"11.2", 460, "7.2"},
	{"11.3", 465, "7.3"},
	{"11.4", 470, "7.4"},
	{"11.5", 495, "7.5"},
	{"11.6", 510, "7.6"},
	{"11.7", 515, "7.7"},
	{"11.8", 520, "7.8"},
	{"12.0", 525, "8.0"},
	{"12.1", 530, "8.1"},
	{"12.2", 535, "8.2"},
	{"12.3", 545, "8.3"},
	{"12.4", 550, "8.4"},
	{"12.5", 555, "8.5"},
	{"12.6", 560, "8.5"},
	{"12.7", 565, "8.6"}, // There was a driver, but no toolkit.
	{"12.8", 570, "8.7"},
	{"12.9", 575, "8.8"},
	{"13.0", 580, "9.0"},
	{"13.1", 590, "9.1"},
	{"13.2", 595, "9.2"},
	{"13.3", 610, "9.3"},
	{"13.4", 615, "9.4"},
	{"13.5", 620, "9.5"},
}

// ReleaseOfDriver returns the newest release that a driver such as "550.54.14" is known to reach, or a zero Release.
// Unless that is exact, the driver is of a branch that Releases lacks, and may reach further.
func ReleaseOfDriver(driver version.Version) (release Release, exact bool) {
	number := driver.Major()
	for _, each := range Releases {
		if each.Driver <= number {
			release, exact = each, number < each.Driver+branchWidth
		}
	}
	return release, exact
}

// NewestPTX returns the newest PTX ISA that a driver compiles, or "" if that isn't known.
func NewestPTX(driver version.Version) version.Version {
	release, exact := ReleaseOfDriver(driver)
	if !exact {
		return ""
	}
	return release.PTX
}

// PTXOfRelease returns the newest PTX ISA of a release such as "12.4", or "" for one that Releases lacks.
func PTXOfRelease(cuda version.Version) version.Version { return releaseOf(cuda).PTX }

func releaseOf(cuda version.Version) Release {
	for _, each := range Releases {
		if each.CUDA == cuda {
			return each
		}
	}
	return Release{}
}

// ReleaseForPTX returns the oldest release whose driver compiles a PTX ISA. There is none for an ISA newer than Releases.
func ReleaseForPTX(isa version.Version) (release Release, known bool) {
	for _, each := range Releases {
		if each.PTX.Compare(isa) >= 0 {
			return each, true
		}
	}
	return Release{}, false
}

// The releases whose drivers were the first to take a sort of code.
const (
	// ReadsZstd is for what nvcc compresses with --compress-mode=size or balance, and from CUDA 13 by default.
	ReadsZstd version.Version = "12.4"
	// UnifiesTegra is for another GPU's machine code, on a Jetson.
	UnifiesTegra version.Version = "13.2"
)

// DriverOfRelease returns the branch that came with a release such as "12.4", or zero.
func DriverOfRelease(cuda version.Version) int { return releaseOf(cuda).Driver }

// GPU is a compute capability that real GPUs have.
type GPU struct {
	Major, Minor int
	// Examples names the best known of those GPUs.
	Examples string
	// Tegra marks the GPU of a Jetson, which NVIDIA doesn't promise to run another GPU's machine code.
	Tegra bool
	// Since is the first release whose nvcc can target it, or empty if that is older than CUDA 11.
	Since version.Version
}

// GPUs is in order of capability, from the oldest that CUDA 11 supports.
var GPUs = []GPU{
	{3, 5, "Tesla K40", false, ""},
	{3, 7, "Tesla K80", false, ""},
	{5, 0, "GTX 750", false, ""},
	{5, 2, "GTX 900", false, ""},
	{5, 3, "Jetson Nano", true, ""},
	{6, 0, "P100", false, ""},
	{6, 1, "GTX 10", false, ""},
	{6, 2, "Jetson TX2", true, ""},
	{7, 0, "V100", false, ""},
	{7, 2, "Jetson Xavier", true, ""},
	{7, 5, "T4, RTX 20", false, ""},
	{8, 0, "A100", false, "11.0"},
	{8, 6, "A10, RTX 30", false, "11.1"},
	{8, 7, "Jetson Orin", true, "11.4"},
	{8, 9, "L4, RTX 40", false, "11.8"},
	{9, 0, "H100, H200", false, "11.8"},
	{10, 0, "B200", false, "12.8"},
	{10, 3, "B300", false, "12.9"},
	{10, 7, "Rubin", false, "13.4"},
	{11, 0, "Jetson Thor", true, "12.8"},
	{12, 0, "RTX 50", false, "12.8"},
	{12, 1, "DGX Spark", false, "12.9"},
}

// IsForSomeGPUs reports whether a library serves a feature that only some GPUs have, such as cuSPARSELt's sparse
// tensor cores. A framework links it for every user, and calls it only on those GPUs.
func IsForSomeGPUs(library *Library) bool {
	return slices.Contains([]string{"cusparseLt", "nvshmem_host", "cufile", "cupti"}, library.Name)
}
