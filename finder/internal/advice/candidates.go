package advice

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// GeneralMoves returns the changes that may cure a package whatever ails it: its absent requirements, its newest release,
// an older one, and a reinstall on top. Each holds the packages that it requires, and that the caller calls frameworks, where they are.
func (a *Adviser) GeneralMoves(name string, isFramework func(*pydist.Distribution) bool) (moves []*model.Fix) {
	d := a.env.installed.Named(name)
	if d == nil || !canFetch(d) {
		return nil
	}
	var held []string
	for _, required := range a.env.installed.Dependencies(d, a.env.platform) {
		if isFramework(required) && a.env.canAskFor(required) {
			held = append(held, required.Pin())
		}
	}
	if len(a.env.demands.Absent(d)) > 0 { // An installer then adds what it requires.
		moves = append(moves, &model.Fix{Action: model.Install, Wheels: append([]string{d.Pin()}, held...)})
	}
	for _, versions := range []version.Range{above(d.Version), below(d.Version)} {
		if versions = versions.Intersect(allowedBy(a.env.demandsOn(name))); !versions.IsEmpty() {
			moves = append(moves, &model.Fix{Action: model.Install, Wheels: append([]string{named(name, shortest(versions)).String()}, held...)})
		}
	}
	return append(moves, &model.Fix{Action: model.Reinstall, Wheels: []string{d.Pin()}})
}

// EitherVariant returns the changes that leave each of two colliding distributions alone, and then each on top.
func (a *Adviser) EitherVariant(r model.Collision) (moves []*model.Fix) {
	var onTop []*model.Fix
	for _, pair := range [][2]model.Release{{r.First, r.Second}, {r.Second, r.First}} {
		keep, drop := a.env.distribution(pair[0]), a.env.distribution(pair[1])
		if keep == nil || drop == nil || !canFetch(keep) {
			continue
		}
		putBack := &model.Fix{Action: model.Reinstall, Wheels: []string{keep.Pin()}}
		if len(a.env.demandsOn(drop.Name())) == 0 {
			moves = append(moves, &model.Fix{Action: model.Uninstall, Wheels: []string{drop.Name()}, Then: putBack})
		} else if !catalog.IsCUDAWheel(keep.Name()) {
			onTop = append(onTop, putBack)
		}
	}
	return append(moves, onTop...)
}

// Script is a change in the words of an environment's installer.
type Script struct {
	// Line is the command for a person to paste.
	Line  string
	Steps []Step
}

// Step is one program to run, with the variables that it is to have besides the user's, as NAME=value.
type Step struct{ Variables, Words []string }

// WhyNotCopied returns why no cure can be tried on a copy of this environment, or nil.
func (a *Adviser) WhyNotCopied() model.Reason {
	switch m := a.env.manager(); {
	case m.windows:
		return model.Say("--fix can't copy an environment on Windows")
	case m.installer == model.Pixi:
		return model.Say("--fix can't try pixi's commands on a copy")
	case !m.isVenv && !m.isConda():
		return model.Say("%s is neither a virtual environment nor conda's, so it can't be copied", m.prefix)
	}
	return nil
}

// ScriptOnCopy returns the steps that make a change, which may be nil, in a copy of the environment, and then activate
// some packages there. No project's files or lists of environments are touched.
func (a *Adviser) ScriptOnCopy(prefix string, fix *model.Fix, activate []string) Script {
	m := a.env.manager()
	m.prefix, m.python, m.isElsewhere, m.isProject = prefix, prefix+"/bin/python", true, false
	if m.linksFromUV {
		m.installer = model.UV
	} else if !m.isConda() {
		m.installer = model.Pip
	}
	return a.script(m, m, fix, activate)
}

// ScriptHere is ScriptOnCopy for the environment itself, in its project's own form.
func (a *Adviser) ScriptHere(fix *model.Fix, activate []string) Script {
	named := a.env.manager()
	named.isElsewhere = true // The user's shell may lead to another.
	return a.script(a.env.manager(), named, fix, activate)
}

func (a *Adviser) script(shown, run manager, fix *model.Fix, activate []string) (s Script) {
	printed := shown.steps(fix)
	for _, words := range run.steps(fix) {
		s.Steps = append(s.Steps, a.unattended(words))
	}
	if len(activate) > 0 {
		words := step{run.python, "-m", "cudapathfinder", "activate"}.with(activate...)
		// With the user's own site in reach, it could write there.
		s.Steps = append(s.Steps, Step{[]string{"PYTHONNOUSERSITE=1"}, words})
		if shown.activate(activate) != nil {
			words = shown.activate(activate)
		}
		printed = append(printed, words)
	}
	s.Line, _ = shown.command(printed)
	return s
}

// unattended has a step ask nothing, and finds a tool that is only a function of the user's shell.
func (a *Adviser) unattended(words step) Step {
	variables := []string{"CONDA_ALWAYS_YES=true", "MAMBA_ALWAYS_YES=true", "CONDA_REGISTER_ENVS=false", "MAMBA_REGISTER_ENVS=false", "PIP_NO_INPUT=1"}
	if strings.HasPrefix(words[0], condaCache) {
		variables, words = append(variables, words[0]), words[1:]
	}
	for _, name := range []string{"CONDA_EXE", "MAMBA_EXE", "UV"} {
		if path := a.env.inv.Env.Path(name); path != "" && a.env.inv.Host.Base(path) == words[0] {
			words = slices.Concat(step{path}, words[1:])
		}
	}
	return Step{variables, words}
}

// IsProject reports whether a lock file rules the environment, and records all that a command names.
func (a *Adviser) IsProject() bool { return a.env.manager().isProject }

// CanActivate reports whether a preload can be set up in the environment, which must be able to import cudapathfinder.
func (a *Adviser) CanActivate() bool {
	m := a.env.manager()
	return m.hasUs || !m.isElsewhere
}
