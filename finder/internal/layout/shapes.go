package layout

import (
	"slices"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// Shapes knows the folders inside a prefix, on one system and CPU. One shape covers NVIDIA's toolkit,
// conda, /usr and the add-ons' archives alike, because a folder is judged only by whether the wanted
// file is in it.
type Shapes struct {
	host *host.Host
	arch string
	// endings are all the ways in which a folder may lie below its prefix.
	endings []string
}

// NewShapes returns the shapes for a CPU, spelt as GOARCH is.
func NewShapes(h *host.Host, arch string) *Shapes { return &Shapes{host: h, arch: arch} }

// Of returns the patterns of the folders where a prefix keeps one kind of file. An element such as "1*"
// is a folder named for a CUDA release.
func (s *Shapes) Of(kind model.Kind) []string {
	if s.host.Windows {
		return s.onWindows(kind)
	}
	switch kind {
	case model.Headers:
		return slices.Concat([]string{"include"}, s.Targets("include"),
			[]string{"include/" + ldso.Triplet(s.arch), "nvvm/include", "extras/CUPTI/include"})
	case model.Tool:
		return []string{"bin", "nvvm/bin"}
	case model.Bitcode:
		return append([]string{"nvvm/libdevice", "libdevice"}, s.Of(model.Library)...)
	default: // "build/lib" is a source tree's, as NCCL_HOME often names.
		return slices.Concat([]string{"lib64", "lib"}, s.Targets("lib"),
			[]string{"lib/" + ldso.Triplet(s.arch), "lib/1*", "nvvm/lib64", "nvvm/lib", "extras/CUPTI/lib64", "build/lib"})
	}
}

func (s *Shapes) onWindows(kind model.Kind) []string {
	cpu := s.windowsCPU()
	switch kind {
	case model.Headers:
		return []string{"include", "include/targets/" + cpu, "include/1*", "nvvm/include", "extras/CUPTI/include"}
	case model.Tool:
		return []string{"bin", "nvvm/bin"}
	case model.Bitcode:
		return []string{"nvvm/libdevice", "bin", "lib"}
	case model.Static:
		return []string{"lib/" + cpu, "lib", "lib/1*/" + cpu, "lib/1*"}
	default:
		return []string{
			"bin", "bin/" + cpu, "bin/x86_64", "bin/1*", "bin/1*/" + cpu, "lib", "lib/1*",
			"nvvm/bin", "nvvm/bin/" + cpu, "extras/CUPTI/lib64", "extras/CUPTI/lib/" + cpu,
		}
	}
}

// windowsCPU is how the Windows toolkit names a CPU's folder. CUDA 13's wheels say x86_64 for x64.
func (s *Shapes) windowsCPU() string {
	if s.arch == "arm64" {
		return "arm64"
	}
	return "x64"
}

// ImportLibraryFolder returns where a Windows toolkit keeps what only the linker opens.
func (s *Shapes) ImportLibraryFolder() string { return "lib/" + s.windowsCPU() }

// Targets returns a folder under each of the toolkit's targets for this CPU. On Arm those are the
// servers' and Jetson's.
func (s *Shapes) Targets(folder string) []string {
	if s.arch == "arm64" {
		return []string{"targets/sbsa-linux/" + folder, "targets/aarch64-linux/" + folder}
	}
	return []string{"targets/x86_64-linux/" + folder}
}

// foldersOf returns the folders of one kind in a prefix, and in the others that its install spreads over.
func (s *Shapes) foldersOf(root string, kind model.Kind) []string {
	prefixes := slices.Concat([]string{root}, s.condaLibrary(root), s.hpcPrefixes(root), s.DistributionPrefixes(root))
	return slices.Concat(s.Expand(prefixes, s.Of(kind)), s.addOnFolders(prefixes, kind), s.profilerFolders(prefixes, kind))
}

// WheelFolders returns where wheels keep one kind of file, under their own top folders.
func (s *Shapes) WheelFolders(tops []string, kind model.Kind) (folders []string) {
	shape := s.ofWheel(kind)
	for _, top := range tops {
		found := s.Expand([]string{top}, shape)
		if len(found) == 0 { // A few have a level for the major, as nvidia/cublasmp/cu12 does.
			found = s.Expand(s.host.Expand(top, "cu1*"), shape)
		}
		folders = append(folders, found...)
	}
	return folders
}

func (s *Shapes) ofWheel(kind model.Kind) []string {
	libraries := []string{"lib", "lib64", "nvvm/lib64"}
	if s.host.Windows {
		libraries = []string{"bin", "bin/x86_64", "bin/" + s.windowsCPU(), "nvvm/bin", "lib", s.ImportLibraryFolder()}
	}
	switch kind {
	case model.Headers:
		return []string{"nvvm/include", "include"}
	case model.Tool:
		return []string{"bin", "nvvm/bin"}
	case model.Bitcode:
		return append(libraries, "nvvm/libdevice")
	}
	return libraries
}

// Expand returns the folders that match any pattern under any root.
func (s *Shapes) Expand(roots, patterns []string) (folders []string) {
	for _, root := range roots {
		for _, pattern := range patterns {
			folders = append(folders, s.host.Expand(root, pattern)...)
		}
	}
	return folders
}
