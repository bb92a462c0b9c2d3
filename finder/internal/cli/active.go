package cli

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/wants"
)

// activeEnvironment returns the environment that the user has activated, and reports whether the command
// is meant for that one. It is where our own has nothing to examine, as under uvx or pipx.
func (in invocation) activeEnvironment() (active model.ActiveEnvironment, isMeant bool) {
	inv := in.session.Inventory
	python := inv.Process.Python
	if python == nil || python.Launcher != "" || in.arguments.Get("interpreter") != "" || in.arguments.Flag("api") {
		return active, false
	}
	// A virtual environment may be activated over conda's, but seldom the other way round.
	for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if prefix := inv.Env.Path(variable); inv.Host.IsAbs(prefix) {
			hasPython := slices.ContainsFunc([]string{"bin/python", "Scripts/python.exe", "python.exe"}, func(name string) bool {
				return inv.Host.Exists(inv.Host.Join(prefix, name))
			})
			isMeant = hasPython && !inv.Host.Same(prefix, python.Prefix) && !in.hasNamedPackage() && !in.holdsCUDA()
			return model.ActiveEnvironment{Variable: variable, Prefix: prefix}, isMeant
		}
	}
	return active, false
}

// hasNamedPackage reports whether our own environment has a package that the command names.
func (in invocation) hasNamedPackage() bool {
	return slices.ContainsFunc(in.arguments.All("for"), func(name string) bool {
		found, problem := in.session.Inventory.Packages.Locate(name, "")
		return problem == nil && len(found.Modules)+len(found.Distributions) > 0
	})
}

// holdsCUDA reports whether our own environment has a component of CUDA, or a package that uses one.
func (in invocation) holdsCUDA() bool {
	inv := in.session.Inventory
	isOwn := func(c model.Component) bool {
		if c.Found == nil || c.Found.Source != model.Conda {
			return false
		}
		_, isInside := inv.Host.Relative(inv.Process.Python.Prefix, c.Found.Path)
		return isInside
	}
	installed := inv.Packages.Installed()
	return slices.ContainsFunc(installed, func(d *pydist.Distribution) bool { return catalog.IsCUDAWheel(d.Name()) }) ||
		slices.ContainsFunc(installed, wants.NewReader(inv).UsesCUDA) || slices.ContainsFunc(facts.List(in.session), isOwn)
}
