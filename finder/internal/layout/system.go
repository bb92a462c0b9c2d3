package layout

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// impliedToolkits finds toolkits from what is visible of them: their nvcc, or one of their
// libraries. That leads to the files that no loader or PATH reaches, such as NVVM.
func (l *Layout) impliedToolkits(Want) []*Install {
	return l.remember("implied", func() (installs []*Install) {
		seen := map[string]bool{}
		add := func(via, path string) {
			for _, file := range []string{path, l.host.Real(path)} {
				if root, ok := l.rootOf(l.host.Dir(file)); ok && !seen[root] {
					seen[root] = true
					installs = append(installs, l.prefixInstall(model.System, via, root))
				}
			}
		}
		if nvcc := l.ProgramOnPath(catalog.FileNamed(catalog.Tools, "nvcc")); nvcc != "" {
			add("nvcc on PATH", l.host.Real(nvcc))
		} else {
			installs = append(installs, skipped("nvcc on PATH", "", "there is none"))
		}
		for _, path := range l.visibleLibraries() {
			add("the toolkit of a library", path)
		}
		return installs
	})
}

// ProgramOnPath returns the copy of a tool that a shell would run, or "".
func (l *Layout) ProgramOnPath(tool *catalog.File) string {
	for _, install := range l.programPath(Want{Kind: model.Tool}) {
		if path := l.host.Join(install.Root, tool.On(l.host.Windows)); install.Skipped == "" && l.host.IsFile(path) {
			return path
		}
	}
	return ""
}

// visibleLibraries returns a toolkit library from each folder that is loaded from, on the library
// path or in the loader's cache.
func (l *Layout) visibleLibraries() (paths []string) {
	seen := map[string]bool{}
	add := func(name, path string) {
		if dir := l.host.Dir(path); !seen[dir] && l.inToolkit(name) && l.siteOf(path) == nil {
			seen[dir] = true
			paths = append(paths, path)
		}
	}
	for _, loaded := range l.process.Loaded {
		add(loaded.Name, l.host.Clean(loaded.Path))
	}
	want := Want{Kind: model.Library}
	for _, install := range l.libraryPath(want) {
		for _, dir := range install.Folders(want) {
			names, _ := l.host.List(dir)
			for _, name := range names {
				add(name, l.host.Join(dir, name))
			}
		}
	}
	for _, entry := range l.cacheEntries() {
		add(entry.Name, entry.Path)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !l.host.IsAbs(path) })
}

func (l *Layout) inToolkit(name string) bool {
	library := catalog.Identify(name, l.host.Windows).Library
	return library != nil && library.Package != nil && library.Package.Toolkit != ""
}

// usualRoots are where installers put CUDA when nobody tells them otherwise.
func (l *Layout) usualRoots(Want) []*Install {
	return l.remember("usual", func() (installs []*Install) {
		top, patterns := "/", []string{
			"usr/local/cuda", "usr/local/cuda-*", "opt/cuda", "opt/cuda-*", "opt/nvidia/hpc_sdk/Linux_*/*", "usr/local", "usr",
		}
		if l.host.Windows {
			top, patterns = l.programFiles(), []string{"NVIDIA GPU Computing Toolkit/CUDA/v*", "NVIDIA/CUDNN/v*"}
		}
		const via = "usual roots"
		for _, pattern := range patterns {
			roots := l.host.Expand(top, pattern)
			if len(roots) == 0 {
				installs = append(installs, skipped(via, l.host.Join(top, pattern), noSuchFolder))
			}
			for _, root := range roots {
				installs = append(installs, l.prefixInstall(model.System, via, root))
			}
		}
		return installs
	})
}

func (l *Layout) programFiles() string {
	return l.host.Clean(cmp.Or(l.process.Getenv("ProgramFiles"), `C:\Program Files`))
}
