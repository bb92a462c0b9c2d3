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
func (o *Order) impliedToolkits(want Want) []*Install {
	installs := o.remember("implied", func() []*Install { return append(o.compilerToolkits(), o.libraryToolkits()...) })
	return slices.DeleteFunc(slices.Clone(installs), func(i *Install) bool { return i.only != nil && i.only != want.Package })
}

func (o *Order) compilerToolkits() (installs []*Install) {
	via := model.Labelled("nvcc on PATH")
	for _, path := range o.programsOnPath(catalog.FileNamed(catalog.Tools, "nvcc")) {
		// A link to something else is a wrapper, such as ccache.
		if real := o.host.Real(path); o.host.Match("nvcc*", o.host.Base(real)) {
			if root, ok := o.shapes.rootOfFolder(o.host.Dir(real)); ok {
				installs = append(installs, o.prefixInstall(model.System, via, root))
			}
		}
	}
	if len(installs) == 0 {
		return []*Install{{Via: via}}
	}
	return installs
}

// ProgramOnPath returns the copy of a tool that a shell would run, or "".
func (o *Order) ProgramOnPath(tool *catalog.File) string {
	return cmp.Or(o.programsOnPath(tool)...)
}

func (o *Order) programsOnPath(tool *catalog.File) (paths []string) {
	for _, install := range o.programPath(Want{Kind: model.Tool}) {
		if path := o.host.Join(install.Root, tool.On(o.host.Windows)); install.IsSearched() && o.host.IsFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// libraryToolkits trusts an add-on's library to lead only to that add-on's other files.
func (o *Order) libraryToolkits() (installs []*Install) {
	type place struct {
		dir, root string
		only      *catalog.Package
	}
	seen := map[place]bool{}
	isNew := func(p place) bool { known := seen[p]; seen[p] = true; return !known }
	for _, visible := range o.visibleLibraries() {
		library := catalog.Identify(visible.Name, o.host.Windows).Library
		if library == nil || library.Package == nil || !o.host.IsAbs(visible.Path) {
			continue
		}
		only := library.Package
		if only.IsToolkits() {
			only = nil
		}
		if !isNew(place{dir: o.host.Dir(visible.Path), only: only}) || o.sites.Of(visible.Path) != "" {
			continue
		}
		for _, path := range []string{visible.Path, o.host.Real(visible.Path)} {
			// Where /lib is a link, the real path leads to /usr, which has the rest.
			if root, ok := o.shapes.rootOfFolder(o.host.Dir(path)); ok && root != "/" && isNew(place{root: root, only: only}) {
				install := o.prefixInstall(model.System, model.Labelled("the toolkit of a library"), root)
				install.only, installs = only, append(installs, install)
			}
		}
	}
	return installs
}

// visibleLibraries returns what is loaded, on the library path or in the loader's cache.
func (o *Order) visibleLibraries() (files []ldcache.Entry) {
	for _, loaded := range o.process.Loaded {
		files = append(files, ldcache.Entry{Name: loaded.Name, Path: o.host.Clean(loaded.Path)})
	}
	want := Want{Kind: model.Library}
	for _, install := range o.libraryPath(want) {
		for _, dir := range install.Folders(want) {
			names, _ := o.host.List(dir)
			for _, name := range slices.Sorted(slices.Values(names)) {
				files = append(files, ldcache.Entry{Name: name, Path: o.host.Join(dir, name)})
			}
		}
	}
	cached, _ := o.loader.Cached(func(string) bool { return true })
	return append(files, cached...)
}

// usualRoots are where installers put CUDA when nobody tells them otherwise.
func (o *Order) usualRoots(Want) []*Install {
	return o.remember("usual", func() (installs []*Install) {
		top, patterns := "/", []string{
			"usr/local/cuda", "usr/local/cuda-*", "opt/cuda", "opt/cuda-*", "opt/nvidia/hpc_sdk/Linux_*/*", "usr/local", "usr",
		}
		if o.host.Windows {
			top, patterns = o.programFiles(), []string{"NVIDIA GPU Computing Toolkit/CUDA/v*", "NVIDIA/CUDNN/v*"}
		}
		via := model.Labelled("usual roots")
		for _, pattern := range patterns {
			roots := o.host.Expand(top, pattern)
			if len(roots) == 0 {
				installs = append(installs, skipped(via, o.host.Join(top, pattern), model.NoSuchFolder))
			}
			for _, root := range roots {
				installs = append(installs, o.prefixInstall(model.System, via, root))
			}
		}
		return installs
	})
}

// windowsProfilers are installed beside the toolkit, and only their batch files are put on PATH.
func (o *Order) windowsProfilers(want Want) []*Install {
	if want.Kind != model.Tool || !o.host.Windows {
		return nil
	}
	return o.remember("profilers", func() (installs []*Install) {
		for _, dir := range o.shapes.Expand([]string{o.programFiles()}, []string{
			"NVIDIA Corporation/Nsight Compute */target/windows-*", "NVIDIA Corporation/Nsight Systems */target-windows-x64",
		}) {
			installs = append(installs, Folder(model.System, model.Labelled("usual roots"), dir))
		}
		return installs
	})
}

func (o *Order) programFiles() string {
	return o.host.Clean(cmp.Or(o.process.Getenv("ProgramFiles"), `C:\Program Files`))
}
