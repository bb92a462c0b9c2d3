package layout

import (
	"slices"

	"cudapathfinder/finder/internal/model"
)

// shape returns where a prefix keeps one kind of file. It covers NVIDIA's toolkit, conda, /usr and
// the add-ons' archives alike, because a folder is judged only by whether the wanted file is in it.
// An element such as "1*" is a folder named for a CUDA release.
func (l *Layout) shape(kind model.Kind) []string {
	if l.host.Windows {
		return windowsShape(kind)
	}
	switch kind {
	case model.Headers:
		return slices.Concat([]string{"include"}, l.targets("include"),
			[]string{"include/" + l.triplet(), "nvvm/include", "extras/CUPTI/include"})
	case model.Tool:
		return []string{"bin", "nvvm/bin"}
	case model.Bitcode:
		return append([]string{"nvvm/libdevice", "libdevice"}, l.shape(model.Library)...)
	default:
		return slices.Concat([]string{"lib64", "lib"}, l.targets("lib"),
			[]string{"lib/" + l.triplet(), "lib/1*", "nvvm/lib64", "nvvm/lib", "extras/CUPTI/lib64"})
	}
}

func windowsShape(kind model.Kind) []string {
	switch kind {
	case model.Headers:
		return []string{"include", "include/targets/x64", "include/1*", "nvvm/include", "extras/CUPTI/include"}
	case model.Tool:
		return []string{"bin", "nvvm/bin"}
	case model.Bitcode:
		return []string{"nvvm/libdevice", "bin", "lib"}
	case model.Static:
		return []string{"lib/x64", "lib", "lib/1*/x64", "lib/1*"}
	default:
		return []string{
			"bin", "bin/x64", "bin/x86_64", "bin/1*", "bin/1*/x64", "lib", "lib/1*",
			"nvvm/bin", "nvvm/bin/x64", "extras/CUPTI/lib64",
		}
	}
}

// targets returns a folder under each of the toolkit's targets for this CPU. On Arm those are the
// servers' and Jetson's.
func (l *Layout) targets(folder string) []string {
	if l.process.Arch == "arm64" {
		return []string{"targets/sbsa-linux/" + folder, "targets/aarch64-linux/" + folder}
	}
	return []string{"targets/x86_64-linux/" + folder}
}

func (l *Layout) triplet() string {
	if l.process.Arch == "arm64" {
		return "aarch64-linux-gnu"
	}
	return "x86_64-linux-gnu"
}

// prefixInstall returns the install at a root, with the other prefixes that its kind spreads over.
func (l *Layout) prefixInstall(source model.Source, via, root string) *Install {
	return &Install{Source: source, Via: via, Root: root, folders: byKind(func(kind model.Kind) []string {
		prefixes := slices.Concat([]string{root}, l.condaLibrary(root), l.hpcPrefixes(root), l.distributionPrefixes(root))
		return slices.Concat(l.expand(prefixes, l.shape(kind)), l.addOnFolders(prefixes, kind), l.profilerFolders(prefixes, kind))
	})}
}

// rootOf returns the prefix that a folder belongs to, by the longest ending that it knows.
func (l *Layout) rootOf(dir string) (root string, found bool) {
	if l.endings == nil {
		l.endings = []string{"targets/*", "nvvm", "extras/CUPTI", "compute-sanitizer", "nsight-compute-*"}
		for _, kind := range model.Kinds {
			l.endings = append(l.endings, l.shape(kind)...)
		}
	}
	if l.host.Base(dir) == "stubs" {
		dir = l.host.Dir(dir)
	}
	for _, pattern := range l.endings {
		if cut, ok := l.host.CutSuffix(dir, pattern); ok && (!found || len(cut) < len(root)) {
			root, found = cut, true
		}
	}
	return root, found
}

// rootOfFile is rootOf for a path that lies in such a folder, or a few levels below one.
func (l *Layout) rootOfFile(path string) (string, bool) {
	const levels = 5 // As deep as include/cccl/cuda/std/version.
	for range levels {
		if root, ok := l.rootOf(path); ok && l.host.IsDir(path) {
			return root, true
		}
		path = l.host.Dir(path)
	}
	return "", false
}

// RootOf returns the prefix that a file lies in, if it is not a wheel's.
func (l *Layout) RootOf(path string) (string, bool) {
	if l.siteOf(path) != nil {
		return "", false
	}
	return l.rootOfFile(path)
}
