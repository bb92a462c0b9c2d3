package rules

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

var variableRules = []Rule{
	{"stale-variable", InVariables, rootsThatLeadNowhere},
	{"stale-variable", InVariables, overridesThatFail},
	{"stale-variable", InVariables, majorThatIsNotInstalled},
	{"stale-variable", InVariables, rootsThatDiffer},
	{"stale-variable", InVariables, absentFoldersOnLibraryPath},
}

func howToUnset(inv *inventory.Inventory, name string) string {
	if inv.Host.Windows {
		return "Correct it, or remove it in the system's settings."
	}
	return `Correct it, or run "unset ` + name + `".`
}

// rootsThatLeadNowhere finds a CUDA_HOME, or the like, that names a toolkit which has since been removed.
func rootsThatLeadNowhere(fs *facts.Facts) (found []Finding) {
	for _, name := range facts.RootVariables(fs.Inv) {
		for _, install := range fs.Inv.Order.RootsIn(name) {
			var words model.Words
			switch {
			case install.IsSearched() && name != envvar.Roots && !holdsCUDA(fs.Inv, install): // Roots may be for files outside the catalog.
				words = model.Say("%s names %s, which holds nothing of CUDA", name, install.Root)
			case install.Skipped.Fault != model.NoFault:
				words = model.Say("%s names %s: %s", name, install.Root, model.Skip{Fault: install.Skipped.Fault})
			default:
				continue
			}
			found = append(found, problem(words.Then("%s", howToUnset(fs.Inv, name))))
		}
	}
	return found
}

func holdsCUDA(inv *inventory.Inventory, install *layout.Install) bool {
	h := inv.Host
	holds := func(kind model.Kind, wanted func(name string) bool) bool {
		return slices.ContainsFunc(install.Folders(layout.Want{Kind: kind}), func(dir string) bool {
			names, _ := h.List(dir)
			return slices.ContainsFunc(names, func(name string) bool { return wanted(name) && h.IsFile(h.Join(dir, name)) })
		})
	}
	in := func(table []catalog.File) func(string) bool {
		return func(name string) bool {
			return slices.ContainsFunc(table, func(f catalog.File) bool { return h.Equal(f.On(h.Windows), name) })
		}
	}
	nested := func(f catalog.File) bool { // Such as cutlass/cutlass.h.
		return strings.Contains(f.Linux, "/") && h.IsFile(h.Join(install.Root, "include/"+f.Linux))
	}
	return holds(model.Library, func(name string) bool { return catalog.Identify(name, h.Windows).Library != nil }) ||
		holds(model.Headers, in(catalog.Headers)) || holds(model.Tool, in(catalog.Tools)) || holds(model.Bitcode, in(catalog.Bitcode)) ||
		slices.ContainsFunc(catalog.Headers, nested)
}

// overridesThatFail finds a CUDAPATHFINDER_LIB_CUBLAS, or the like, that makes every request for its library fail.
func overridesThatFail(fs *facts.Facts) (found []Finding) {
	for _, name := range catalog.Names(model.Library) {
		if !fs.Inv.Env.IsSet(envvar.Override(name)) {
			continue
		}
		if _, failure := fs.Session.Resolver.Find(model.Library, name); failure != nil && failure.Variable != "" {
			words := model.Say("%s", model.CauseOf{Reason: failure.Reason}).Then("%s", model.AdviceOf{Problem: failure})
			found = append(found, problem(words).explains(variable(failure.Variable)))
		}
	}
	return found
}

// majorThatIsNotInstalled finds a CUDAPATHFINDER_CUDA=12 that has outlived an upgrade to 13.
func majorThatIsNotInstalled(fs *facts.Facts) []Finding {
	major, installed := fs.Session.Resolver.Settings().DefaultMajor, fs.Stock.Majors()
	if major == 0 || len(installed) == 0 || slices.Contains(installed, major) {
		return nil
	}
	return one(problem(model.Say("%s asks for CUDA %d, which is not installed", envvar.Major, major).Then("%s", howToUnset(fs.Inv, envvar.Major))))
}

// rootsThatDiffer finds a CUDA_HOME and a CUDA_PATH with different toolkits. torch follows the one, and CuPy the other.
func rootsThatDiffer(fs *facts.Facts) []Finding {
	h, home, path := fs.Inv.Host, fs.Inv.Env.Path("CUDA_HOME"), fs.Inv.Env.Path("CUDA_PATH")
	if !h.IsAbs(home) || !h.IsAbs(path) || !h.IsDir(home) || !h.IsDir(path) || h.Same(home, path) {
		return nil
	}
	return one(remark(model.Say("CUDA_HOME (%s) and CUDA_PATH (%s) differ, and programs disagree on which to follow", home, path).
		Then("Set both to the same folder.")))
}

// absentFoldersOnLibraryPath finds an entry for a CUDA that isn't there. NVIDIA's own images leave some, so it is no fault.
func absentFoldersOnLibraryPath(fs *facts.Facts) (found []Finding) {
	for _, dir := range libraryPath(fs.Inv) {
		if !fs.Inv.Host.Exists(dir) && strings.Contains(strings.ToLower(dir), "cuda") {
			name := fs.Inv.Env.LibraryPath()
			found = append(found, remark(model.Say("%s has %s, which does not exist", name, dir).Then("Take %s out of %s.", dir, name)))
		}
	}
	return found
}
