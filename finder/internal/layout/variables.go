package layout

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

// RootsVariable lists folders to search first.
const RootsVariable = "CUDAPATHFINDER_ROOTS"

// ToolkitVariables name a toolkit's root. The later ones are set by cluster modules.
var ToolkitVariables = []string{
	"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT",
	"EBROOTCUDA", "EBROOTCUDACORE", "NVHPC_CUDA_HOME", "NVHPC_ROOT", "CUDATOOLKIT_HOME", "CUDAToolkit_ROOT",
}

const notAbsolute, noSuchFolder = "not an absolute path", "no such folder"

func (l *Layout) overrides(Want) []*Install {
	return l.remember("overrides", func() (installs []*Install) {
		override := func(via, root string) *Install { return l.RootInstall(model.Override, via, root) }
		for _, root := range l.roots {
			installs = append(installs, l.checked("roots=", l.folderMeant(l.host.Clean(root)), override))
		}
		return append(installs, l.fromVariable(RootsVariable, override)...)
	})
}

// LibraryPathVariable is the variable through which users steer the loader.
func (l *Layout) LibraryPathVariable() string {
	if l.host.Windows {
		return "PATH"
	}
	return "LD_LIBRARY_PATH"
}

func (l *Layout) libraryPath(want Want) []*Install {
	if want.Kind != model.Library {
		return nil
	}
	return l.remember("library path", func() []*Install { return l.pathInstalls(model.Environment, l.LibraryPathVariable()) })
}

func (l *Layout) programPath(want Want) []*Install {
	if want.Kind != model.Tool {
		return nil
	}
	return l.remember("program path", func() []*Install { return l.pathInstalls(model.System, "PATH") })
}

func (l *Layout) productRoots(want Want) (installs []*Install) {
	if want.Package == nil {
		return nil
	}
	for _, name := range want.Package.Variables {
		installs = append(installs, l.RootsIn(name)...)
	}
	return installs
}

func (l *Layout) toolkitRoots(Want) []*Install {
	return l.remember("toolkit roots", func() (installs []*Install) {
		for _, name := range slices.Concat(ToolkitVariables, l.installerVariables()) {
			installs = append(installs, l.RootsIn(name)...)
		}
		return installs
	})
}

// installerVariables returns the CUDA_PATH_V12_4 and the like of the Windows installer, newest first.
func (l *Layout) installerVariables() (names []string) {
	for _, entry := range l.process.Env {
		if name, _, _ := strings.Cut(entry, "="); l.host.Match("CUDA_PATH_V*", name) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return host.CompareNumbered(b, a) })
	return names
}

// RootsIn returns the installs that a root variable leads to.
func (l *Layout) RootsIn(name string) []*Install {
	return l.remember("$"+name, func() []*Install {
		return l.fromVariable(name, func(via, root string) *Install { return l.RootInstall(model.Environment, via, root) })
	})
}

// RootInstall is the install at a root that a person gave. That may be a prefix, one of a prefix's
// own folders, a folder of loose files or a site-packages.
func (l *Layout) RootInstall(source model.Source, via, root string) *Install {
	parts := []*Install{Folder(source, via, root), l.prefixInstall(source, via, root)}
	prefix, ok := l.rootOf(root)
	if !ok {
		prefix, ok = l.rootOf(l.host.Real(root))
	}
	if ok {
		parts = append(parts, l.prefixInstall(source, via, prefix))
	}
	dir, _ := l.host.CutSuffix(root, wheelNamespace)
	if dir == "" {
		dir = root
	}
	return &Install{Source: source, Via: via, Root: root, folders: func(want Want) (folders []string) {
		for _, part := range parts {
			folders = append(folders, part.Folders(want)...)
		}
		return append(folders, l.packageFolders(l.site(dir), want)...)
	}}
}

// fromVariable makes an install of each root in a variable, taking it as people really set it.
func (l *Layout) fromVariable(name string, install func(via, root string) *Install) (installs []*Install) {
	value := l.process.Getenv(name)
	if strings.TrimSpace(value) == "" {
		return []*Install{skipped(name, "", model.NotSet)}
	}
	for _, root := range l.rootsOf(value) {
		installs = append(installs, l.checked(name, l.folderMeant(root), install))
	}
	return installs
}

// pathInstalls makes an install of each folder in a search path.
func (l *Layout) pathInstalls(source model.Source, name string) (installs []*Install) {
	if l.process.Getenv(name) == "" {
		return []*Install{skipped(name, "", model.NotSet)}
	}
	for _, dir := range l.PathEntries(name) {
		installs = append(installs, l.checked(name, dir, func(via, dir string) *Install { return Folder(source, via, dir) }))
	}
	return installs
}

// PathEntries splits a search path. Its empty and relative entries are kept.
func (l *Layout) PathEntries(name string) []string {
	value := l.process.Getenv(name)
	if value == "" {
		return nil
	}
	entries := strings.Split(value, l.host.ListSeparator())
	if l.host.Windows {
		for i, entry := range entries {
			entries[i] = unquote(entry)
		}
	}
	return entries
}

// checked makes an install of a folder, unless the working directory would decide what that is.
func (l *Layout) checked(via, dir string, install func(via, dir string) *Install) *Install {
	if !l.host.IsAbs(dir) {
		return skipped(via, dir, notAbsolute)
	}
	if dir = l.host.Clean(dir); !l.host.IsDir(dir) {
		return skipped(via, dir, noSuchFolder)
	}
	return install(via, dir)
}
