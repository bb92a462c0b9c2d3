package layout

import (
	"slices"

	"cudapathfinder/finder/internal/model"
)

// hpcPrefixes returns the rest of a toolkit in NVIDIA's HPC SDK, given any one of its prefixes.
// The SDK keeps the core in cuda/X.Y, and more in math_libs/X.Y and comm_libs/X.Y/*.
func (l *Layout) hpcPrefixes(root string) []string {
	for _, pattern := range []string{"cuda/*", "math_libs/*", "comm_libs/*"} {
		if sdk, ok := l.host.CutSuffix(root, pattern); ok && l.isHPCSDK(sdk) {
			return l.hpcRelease(sdk, l.host.Base(root))
		}
	}
	for _, pattern := range []string{"", "cuda", "math_libs", "compilers"} {
		if sdk, ok := l.host.CutSuffix(root, pattern); ok && l.isHPCSDK(sdk) {
			var prefixes []string
			for _, core := range l.host.Expand(sdk, "cuda/1*") {
				prefixes = slices.Concat(prefixes, l.hpcRelease(sdk, l.host.Base(core)))
			}
			return prefixes
		}
	}
	return nil
}

func (l *Layout) isHPCSDK(dir string) bool {
	return l.host.IsDir(l.host.Join(dir, "math_libs")) || l.host.IsDir(l.host.Join(dir, "comm_libs"))
}

func (l *Layout) hpcRelease(sdk, release string) []string {
	return l.expand([]string{sdk}, []string{
		"cuda/" + release, "math_libs/" + release, "comm_libs/" + release + "/nccl", "comm_libs/" + release + "/nvshmem", "profilers/*",
	})
}

// hpcMajor reads the release folder that one of the SDK's prefixes lies in, or returns zero.
func (l *Layout) hpcMajor(root string) int {
	for _, release := range []string{root, l.host.Dir(root)} {
		if group := l.host.Base(l.host.Dir(release)); group == "math_libs" || group == "comm_libs" {
			return majorOf(l.host.Base(release))
		}
	}
	return 0
}

// profilerFolders returns the prefixes that have programs at their top, as Nsight Compute's does.
func (l *Layout) profilerFolders(prefixes []string, kind model.Kind) []string {
	return slices.DeleteFunc(slices.Clone(prefixes), func(prefix string) bool {
		return kind != model.Tool || l.host.Base(l.host.Dir(prefix)) != "profilers"
	})
}
