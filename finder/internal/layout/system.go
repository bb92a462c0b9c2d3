package layout

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/ldcache"
	"cudapathfinder/finder/internal/model"
)

// impliedToolkits finds installs from what is visible of them: their nvcc, or one of their
// libraries. That leads to the files that no loader or PATH reaches, such as NVVM and headers.
func (l *Layout) impliedToolkits(want Want) []*Install {
	installs := l.remember("implied", func() []*Install { return append(l.compilerToolkits(), l.libraryToolkits()...) })
	return slices.DeleteFunc(slices.Clone(installs), func(i *Install) bool { return i.only != nil && i.only != want.Package })
}

func (l *Layout) compilerToolkits() (installs []*Install) {
	const via = "nvcc on PATH"
	for _, path := range l.programsOnPath(catalog.FileNamed(catalog.Tools, "nvcc")) {
		// A link to something else is a wrapper, such as ccache.
		if real := l.host.Real(path); l.host.Match("nvcc*", l.host.Base(real)) {
			if root, ok := l.rootOf(l.host.Dir(real)); ok {
				installs = append(installs, l.prefixInstall(model.System, via, root))
			}
		}
	}
	if len(installs) == 0 {
		return []*Install{{Via: via}}
	}
	return installs
}

// ProgramOnPath returns the copy of a tool that a shell would run, or "".
func (l *Layout) ProgramOnPath(tool *catalog.File) string {
	return cmp.Or(l.programsOnPath(tool)...)
}

func (l *Layout) programsOnPath(tool *catalog.File) (paths []string) {
	for _, install := range l.programPath(Want{Kind: model.Tool}) {
		if path := l.host.Join(install.Root, tool.On(l.host.Windows)); install.Skipped == "" && l.host.IsFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// libraryToolkits trusts an add-on's library to lead only to that add-on's other files.
func (l *Layout) libraryToolkits() (installs []*Install) {
	type place struct {
		dir, root string
		only      *catalog.Package
	}
	seen := map[place]bool{}
	isNew := func(p place) bool { known := seen[p]; seen[p] = true; return !known }
	for _, visible := range l.visibleLibraries() {
		library := catalog.Identify(visible.Name, l.host.Windows).Library
		if library == nil || library.Package == nil || !l.host.IsAbs(visible.Path) {
			continue
		}
		only := library.Package
		if only.Toolkit != "" {
			only = nil
		}
		if !isNew(place{dir: l.host.Dir(visible.Path), only: only}) || l.siteOf(visible.Path) != nil {
			continue
		}
		for _, path := range []string{visible.Path, l.host.Real(visible.Path)} {
			// Where /lib is a link, the real path leads to /usr, which has the rest.
			if root, ok := l.rootOf(l.host.Dir(path)); ok && root != "/" && isNew(place{root: root, only: only}) {
				install := l.prefixInstall(model.System, "the toolkit of a library", root)
				install.only, installs = only, append(installs, install)
			}
		}
	}
	return installs
}

// visibleLibraries returns what is loaded, on the library path or in the loader's cache.
func (l *Layout) visibleLibraries() (files []ldcache.Entry) {
	for _, loaded := range l.process.Loaded {
		files = append(files, ldcache.Entry{Name: loaded.Name, Path: l.host.Clean(loaded.Path)})
	}
	want := Want{Kind: model.Library}
	for _, install := range l.libraryPath(want) {
		for _, dir := range install.Folders(want) {
			names, _ := l.host.List(dir)
			for _, name := range slices.Sorted(slices.Values(names)) {
				files = append(files, ldcache.Entry{Name: name, Path: l.host.Join(dir, name)})
			}
		}
	}
	return append(files, l.cacheEntries()...)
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

// windowsProfilers are installed beside the toolkit, and only their batch files are put on PATH.
func (l *Layout) windowsProfilers(want Want) []*Install {
	if want.Kind != model.Tool || !l.host.Windows {
		return nil
	}
	return l.remember("profilers", func() (installs []*Install) {
		for _, dir := range l.expand([]string{l.programFiles()}, []string{
			"NVIDIA Corporation/Nsight Compute */target/windows-*", "NVIDIA Corporation/Nsight Systems */target-windows-x64",
		}) {
			installs = append(installs, Folder(model.System, "usual roots", dir))
		}
		return installs
	})
}

func (l *Layout) programFiles() string {
	return l.host.Clean(cmp.Or(l.process.Getenv("ProgramFiles"), `C:\Program Files`))
}
