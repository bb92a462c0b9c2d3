package doctor

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// rootVariables returns the names of those that are set, of the variables that name an install.
func (e *exam) rootVariables() (names []string) {
	all := append([]string{layout.RootsVariable}, layout.ToolkitVariables...)
	for p := range catalog.Packages {
		all = append(all, p.Variables...)
	}
	for _, name := range all {
		if strings.TrimSpace(e.Process.Getenv(name)) != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// relatedVariables returns what a bug report needs. It goes by whole names, since a variable that only
// looks related may hold a secret.
func (e *exam) relatedVariables() (settings []model.Setting) {
	names := append(e.rootVariables(), "LD_LIBRARY_PATH", "CONDA_PREFIX", "CUDA_VISIBLE_DEVICES",
		resolve.MajorVariable, resolve.PreferVariable, "CUDAPATHFINDER_ENGINE")
	for i := range catalog.Libraries {
		names = append(names, resolve.OverrideOf(&catalog.Libraries[i]))
	}
	for _, name := range names {
		if value := e.Process.Getenv(name); value != "" {
			settings = append(settings, model.Setting{Name: name, Value: value})
		}
	}
	return settings
}

func (e *exam) checkVariables() {
	for _, name := range e.rootVariables() {
		e.checkRootVariable(name)
	}
	for i := range catalog.Libraries {
		if entry := &catalog.Libraries[i]; e.Process.Getenv(resolve.OverrideOf(entry)) != "" {
			if _, problem := e.Choose(model.Library, entry.Name); problem != nil && problem.Firm {
				e.problem("stale-variable", "%s", problem.Cause).Advice = problem.Advice
			}
		}
	}
	if majors := e.majors(); e.AskedMajor() == 0 && e.Major() != 0 && len(majors) > 0 && !slices.Contains(majors, e.Major()) {
		e.problem("stale-variable", "%s asks for CUDA %d, which is not installed", resolve.MajorVariable, e.Major()).Advice = e.howToUnset(resolve.MajorVariable)
	}
	home, path := e.Layout.Tidy(e.Process.Getenv("CUDA_HOME")), e.Layout.Tidy(e.Process.Getenv("CUDA_PATH"))
	if e.Host.IsAbs(home) && e.Host.IsAbs(path) && e.Host.IsDir(home) && e.Host.IsDir(path) && !e.Host.Same(home, path) {
		e.remark("stale-variable", "CUDA_HOME (%s) and CUDA_PATH (%s) differ, and programs disagree on which to follow", home, path).Advice = "Set both to the same folder."
	}
	for _, dir := range e.libraryPath() {
		// NVIDIA's own images leave such entries, so they are no fault.
		if !e.Host.Exists(dir) && strings.Contains(strings.ToLower(dir), "cuda") {
			e.remark("stale-variable", "%s has %s, which does not exist", e.Layout.LibraryPathVariable(), dir).Advice = e.howToHide(dir)
		}
	}
}

func (e *exam) checkRootVariable(name string) {
	for _, install := range e.Layout.RootsIn(name) {
		switch {
		case install.Skipped != "":
			e.problem("stale-variable", "%s names %s: %s", name, install.Root, install.Skipped).Advice = e.howToUnset(name)
		case name != layout.RootsVariable && !e.holdsCUDA(install): // Roots may be for files outside the catalog.
			e.problem("stale-variable", "%s names %s, which holds nothing of CUDA", name, install.Root).Advice = e.howToUnset(name)
		}
	}
}

func (e *exam) holdsCUDA(install *layout.Install) bool {
	holds := func(kind model.Kind, wanted func(name string) bool) bool {
		return slices.ContainsFunc(install.Folders(layout.Want{Kind: kind}), func(dir string) bool {
			names, _ := e.Host.List(dir)
			return slices.ContainsFunc(names, func(name string) bool { return wanted(name) && e.Host.IsFile(e.Host.Join(dir, name)) })
		})
	}
	in := func(table []catalog.File) func(string) bool {
		return func(name string) bool {
			return slices.ContainsFunc(table, func(f catalog.File) bool { return e.Host.Equal(f.On(e.Host.Windows), name) })
		}
	}
	nested := func(f catalog.File) bool { // Such as cutlass/cutlass.h.
		return strings.Contains(f.Linux, "/") && e.Host.IsFile(e.Host.Join(install.Root, "include/"+f.Linux))
	}
	return holds(model.Library, func(name string) bool { return catalog.Identify(name, e.Host.Windows).Library != nil }) ||
		holds(model.Headers, in(catalog.Headers)) || holds(model.Tool, in(catalog.Tools)) || holds(model.Bitcode, in(catalog.Bitcode)) ||
		slices.ContainsFunc(catalog.Headers, nested)
}

// libraryPath returns the absolute entries of the variable that steers the loader.
func (e *exam) libraryPath() (dirs []string) {
	for _, entry := range e.Layout.PathEntries(e.Layout.LibraryPathVariable()) {
		if e.Host.IsAbs(entry) {
			dirs = append(dirs, e.Host.Clean(entry))
		}
	}
	return dirs
}

func (e *exam) onLibraryPath(dir string) bool {
	return slices.ContainsFunc(e.libraryPath(), func(entry string) bool { return e.Host.Same(entry, dir) })
}

// howToHide says how to keep the loader out of a folder.
func (e *exam) howToHide(dir string) string {
	if e.onLibraryPath(dir) {
		return "Take " + dir + " out of " + e.Layout.LibraryPathVariable() + "."
	}
	return "Remove the package that installed it, or take " + dir + " out of /etc/ld.so.conf.d and run ldconfig."
}

func (e *exam) howToUnset(name string) string {
	if e.Host.Windows {
		return "Correct it, or remove it in the system's settings."
	}
	return "Correct it, or run: unset " + name
}
