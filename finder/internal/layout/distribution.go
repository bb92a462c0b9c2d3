package layout

import (
	"slices"

	"cudapathfinder/finder/internal/model"
)

// debianPrefixes hold the parts of Debian's toolkit that have no place in /usr proper.
var debianPrefixes = []string{"lib/cuda", "lib/nvidia-cuda-toolkit"}

// distributionPrefixes returns the rest of Debian's scattered toolkit, given any one of its prefixes.
func (l *Layout) distributionPrefixes(root string) []string {
	for _, pattern := range debianPrefixes {
		if usr, ok := l.host.CutSuffix(root, pattern); ok {
			return append([]string{usr}, l.expand([]string{usr}, debianPrefixes)...)
		}
	}
	return l.expand([]string{root}, debianPrefixes)
}

// addOnFolders returns where NVIDIA's apt and dnf packages put add-ons such as cuTENSOR: in /usr,
// off the loader's path, in a folder for each CUDA major.
func (l *Layout) addOnFolders(prefixes []string, kind model.Kind) []string {
	usr := slices.IndexFunc(prefixes, func(prefix string) bool { return l.host.Base(prefix) == "usr" })
	if usr < 0 {
		return nil
	}
	return l.expand(l.expand(prefixes[usr:usr+1], l.shape(kind)), []string{"libcu*/1*", "libnv*/1*", "nvshmem*/1*", "nvshmem_1*"})
}
