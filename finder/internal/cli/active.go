package cli

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/wants"
)

// activeEnvironment returns the environment that the user works in, and reports whether the command is meant for that
// one. It is where our own only extends it, as under "uv run --with", or has nothing to examine, as under uvx or pipx.
func (in invocation) activeEnvironment() (active model.ActiveEnvironment, isMeant bool) {
	inv := in.session.Inventory
	python := inv.Process.Python
	isSettled := in.arguments.Get("interpreter") != "" || in.arguments.Flag("api") || in.arguments.Get("checkup") != ""
	if python == nil || python.Launcher != "" || isSettled {
		return active, false
	}
	if extended := inv.ExtendedEnvironment(); in.hasPython(extended) {
		return model.ActiveEnvironment{Prefix: extended, Which: "which this temporary one extends"}, true
	}
	const ownIsEmpty = ", since cudapathfinder's own holds nothing of CUDA"
	// A virtual environment may be activated over conda's, but seldom the other way round.
	for _, active := range []model.ActiveEnvironment{
		{Prefix: inv.Env.Path("VIRTUAL_ENV"), Which: "which VIRTUAL_ENV names" + ownIsEmpty},
		{Prefix: in.projectEnvironment(), Which: "the environment of this project" + ownIsEmpty},
		{Prefix: inv.Env.Path("CONDA_PREFIX"), Which: "which CONDA_PREFIX names" + ownIsEmpty},
	} {
		if inv.Host.IsAbs(active.Prefix) {
			return active, in.hasPython(active.Prefix) && !inv.Host.Same(active.Prefix, python.Prefix) && !in.hasNamedPackage() && !in.holdsCUDA()
		}
	}
	return active, false
}

func (in invocation) hasPython(prefix string) bool {
	h := in.session.Inventory.Host
	return h.IsAbs(prefix) && slices.ContainsFunc([]string{"bin/python", "Scripts/python.exe", "python.exe"}, func(name string) bool {
		return h.Exists(h.Join(prefix, name))
	})
}

// projectEnvironment returns the .venv of the working folder, or of the nearest project above that, or "".
func (in invocation) projectEnvironment() string {
	h, cwd := in.session.Inventory.Host, in.arguments.Get("cwd")
	for dir := cwd; h.IsAbs(dir); dir = h.Dir(dir) {
		isProject := h.IsFile(h.Join(dir, "pyproject.toml"))
		if venv := h.Join(dir, ".venv"); (isProject || dir == cwd) && in.hasPython(venv) {
			return venv
		}
		if h.Dir(dir) == dir {
			break
		}
	}
	return ""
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
