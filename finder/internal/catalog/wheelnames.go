package catalog

import (
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/version"
)

// Folders of site-packages that hold CUDA's files, besides those of single packages.
const (
	// WheelNamespace is the folder that most of NVIDIA's wheels fill.
	WheelNamespace = "nvidia"
	// TorchFolder holds a whole set of CUDA's libraries in torch's Windows and older Linux wheels.
	TorchFolder = "torch/lib"
)

// FirstWithoutSuffix is the major from which the toolkit's wheels have no "-cu13" in their names.
const FirstWithoutSuffix = 13

// SplitMajor takes the "-cu12" out of a wheel's normalized name, such as nvidia-nccl-cu12 or tensorrt-cu12-libs.
func SplitMajor(name string) (base string, cuda int) {
	for rest := name; strings.Contains(rest, "-cu"); {
		_, rest, _ = strings.Cut(rest, "-cu")
		digits, _, _ := strings.Cut(rest, "-")
		if cuda, err := strconv.Atoi(digits); err == nil && cuda > 0 && cuda < 100 {
			return name[:len(name)-len(rest)-len("-cu")] + rest[len(digits):], cuda
		}
	}
	return name, 0
}

// MajorInName returns the major in a normalized name such as nvidia-nccl-cu12 or cupy-cuda12x, or zero.
func MajorInName(name string) int {
	if _, cuda := SplitMajor(name); cuda != 0 {
		return cuda
	}
	for word := range strings.SplitSeq(name, "-") {
		if number, ok := strings.CutPrefix(word, "cuda"); ok {
			if digits := version.Version(strings.TrimSuffix(number, "x")); digits.IsNumeric() {
				return MajorOf(digits)
			}
		}
	}
	return 0
}

// MajorOfRelease returns the major that a distribution's name or version states, or zero. NVIDIA's
// packages that stand for CUDA as a whole have its version for theirs.
func MajorOfRelease(name string, release version.Version) int {
	if name == ToolkitWheel || name == "cuda-bindings" || name == "cuda-python" {
		return MajorOf(release)
	}
	return MajorInName(name)
}

// MajorInPath returns the major that a path inside site-packages is named for, as nvidia/cu13 is, or zero.
func MajorInPath(relative string) int {
	for element := range strings.SplitSeq(relative, "/") {
		if base, cuda := SplitMajor("-" + element); base == "" {
			return cuda
		}
	}
	return 0
}

// HasWheel reports whether a normalized name is that of the package's wheel, for any major.
func (p *Package) HasWheel(name string) bool {
	base, _ := SplitMajor(name)
	isBaseOf := func(wheel string) bool {
		before, after, _ := strings.Cut(wheel, "-cu{cuda}")
		return len(base) == len(before)+len(after) && strings.HasPrefix(base, before) && strings.HasSuffix(base, after)
	}
	return base != "" && (isBaseOf(p.Wheel) || isBaseOf(p.Wheel13))
}

// PackageOfWheel returns the first package that has a wheel of a normalized name, or nil.
func PackageOfWheel(name string) *Package {
	for p := range Packages {
		if p.HasWheel(name) {
			return p
		}
	}
	return nil
}

// IsCUDAWheel reports whether a normalized name is that of a wheel in the catalog, or of cuda-toolkit.
func IsCUDAWheel(name string) bool { return name == ToolkitWheel || PackageOfWheel(name) != nil }

// WheelFolders returns the folders of a site below which a major's wheel may keep its libraries. It serves where that
// wheel isn't installed. From CUDA 13 the toolkit's wheels share one folder, and some add-ons have followed.
func (p *Package) WheelFolders(cuda int) []string {
	const firstShared = 13
	name, _ := SplitMajor(strings.TrimPrefix(p.WheelFor(cuda), WheelNamespace+"-"))
	own, shared := WheelNamespace+"/"+strings.ReplaceAll(name, "-", "_"), WheelNamespace+"/cu"+strconv.Itoa(cuda)
	switch {
	case p.Toolkit == "":
		return append([]string{own, shared}, p.Folders...)
	case cuda >= firstShared:
		return []string{shared}
	}
	return []string{own}
}

// WholeWheel returns the wheel of which one is a slim build with the same libraries' names, as nvidia-cudnn-jit-cu13 is
// of nvidia-cudnn-cu13. It returns any other name as it is.
func WholeWheel(name string) string {
	if major, isSlim := strings.CutPrefix(name, "nvidia-cudnn-jit-cu"); isSlim {
		return "nvidia-cudnn-cu" + major
	}
	return name
}
