package facts

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
)

// RootVariables returns the names of those that are set, of the variables that name an install.
func RootVariables(inv *inventory.Inventory) (names []string) {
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

// RelatedVariables returns what a bug report needs. It goes by whole names, since a variable that only
// looks related may hold a secret.
func RelatedVariables(inv *inventory.Inventory) (settings []model.Setting) {
	names := append(RootVariables(inv), "LD_LIBRARY_PATH", "CONDA_PREFIX", "CUDA_VISIBLE_DEVICES",
		envvar.ForcePTX, envvar.DisablePTX, envvar.DisableJIT, envvar.Major, envvar.Prefer, envvar.Engine)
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
