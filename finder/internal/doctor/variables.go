package doctor

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// rootVariables returns the names of those that are set, of the variables that name an install.
func rootVariables(inv *inventory.Inventory) (names []string) {
	all := append([]string{envvar.Roots}, layout.ToolkitVariables...)
	for p := range catalog.Packages {
		all = append(all, p.Variables...)
	}
	for _, name := range all {
		if inv.Env.IsSet(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// relatedVariables returns what a bug report needs. It goes by whole names, since a variable that only
// looks related may hold a secret.
func relatedVariables(inv *inventory.Inventory) (settings []model.Setting) {
	names := append(rootVariables(inv), "LD_LIBRARY_PATH", "CONDA_PREFIX", "CUDA_VISIBLE_DEVICES",
		envvar.ForcePTX, envvar.DisablePTX, envvar.Major, envvar.Prefer, envvar.Engine)
	for i := range catalog.Libraries {
		names = append(names, envvar.Override(catalog.Libraries[i].Name))
	}
	for _, name := range names {
		if value := inv.Process.Getenv(name); value != "" {
			settings = append(settings, model.Setting{Name: name, Value: value})
		}
	}
	return settings
}

// variableCheck looks for variables that lead nowhere.
type variableCheck struct {
	inv      *inventory.Inventory
	resolver *resolve.Resolver
	stock    *stock
	found    *findings
}

func (e variableCheck) run() {
	for _, name := range rootVariables(e.inv) {
		e.checkRootVariable(name)
	}
	env, h := e.inv.Env, e.inv.Host
	for _, name := range catalog.Names(model.Library) {
		if env.IsSet(envvar.Override(name)) {
			if _, problem := e.resolver.Find(model.Library, name); problem != nil && problem.Variable != "" {
				e.found.problem("stale-variable", model.StaleOverride{Problem: problem})
			}
		}
	}
	if major, majors := e.resolver.Settings().DefaultMajor, e.stock.majors(); major != 0 && len(majors) > 0 && !slices.Contains(majors, major) {
		e.found.problem("stale-variable", model.StaleMajor{Variable: envvar.Major, CUDA: major, Windows: h.Windows})
	}
	home, path := env.Path("CUDA_HOME"), env.Path("CUDA_PATH")
	if h.IsAbs(home) && h.IsAbs(path) && h.IsDir(home) && h.IsDir(path) && !h.Same(home, path) {
		e.found.remark("stale-variable", model.RootsDiffer{Home: home, Path: path})
	}
	for _, dir := range libraryPath(e.inv) {
		// NVIDIA's own images leave such entries, so they are no fault.
		if !h.Exists(dir) && strings.Contains(strings.ToLower(dir), "cuda") {
			e.found.remark("stale-variable", model.StaleEntry{Folder: loaderFolder(e.inv, dir)})
		}
	}
}

func (e variableCheck) checkRootVariable(name string) {
	for _, install := range e.inv.Order.RootsIn(name) {
		fault := install.Skipped.Fault
		if install.IsSearched() && name != envvar.Roots && !e.holdsCUDA(install) { // Roots may be for files outside the catalog.
			fault = model.HoldsNothing
		}
		if fault != model.NoFault {
			e.found.problem("stale-variable", model.StaleRoot{Variable: name, Path: install.Root, Fault: fault, Windows: e.inv.Host.Windows})
		}
	}
}

func (e variableCheck) holdsCUDA(install *layout.Install) bool {
	holds := func(kind model.Kind, wanted func(name string) bool) bool {
		return slices.ContainsFunc(install.Folders(layout.Want{Kind: kind}), func(dir string) bool {
			names, _ := e.inv.Host.List(dir)
			return slices.ContainsFunc(names, func(name string) bool { return wanted(name) && e.inv.Host.IsFile(e.inv.Host.Join(dir, name)) })
		})
	}
	in := func(table []catalog.File) func(string) bool {
		return func(name string) bool {
			return slices.ContainsFunc(table, func(f catalog.File) bool { return e.inv.Host.Equal(f.On(e.inv.Host.Windows), name) })
		}
	}
	nested := func(f catalog.File) bool { // Such as cutlass/cutlass.h.
		return strings.Contains(f.Linux, "/") && e.inv.Host.IsFile(e.inv.Host.Join(install.Root, "include/"+f.Linux))
	}
	return holds(model.Library, func(name string) bool { return catalog.Identify(name, e.inv.Host.Windows).Library != nil }) ||
		holds(model.Headers, in(catalog.Headers)) || holds(model.Tool, in(catalog.Tools)) || holds(model.Bitcode, in(catalog.Bitcode)) ||
		slices.ContainsFunc(catalog.Headers, nested)
}
