package advice

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// step is a program, and its arguments.
type step []string

func words(text string, more ...string) step { return append(strings.Fields(text), more...) }

func (s step) with(more ...string) step { return slices.Concat(s, more) }

// steps returns what carries out a fix, which may be nil, and those that follow it.
func (m manager) steps(fix *model.Fix) (steps []step) {
	for ; fix != nil; fix = fix.Then {
		switch {
		case fix.Action == model.Uninstall:
			steps = append(steps, m.uninstall().with(fix.Wheels...))
		case m.installer == model.Pixi:
			steps = append(steps, m.withPixi(*fix)...)
		case len(fix.Conda) > 0:
			steps = append(steps, m.withConda(*fix)...)
		case fix.Action == model.Reinstall: // The versions stay as they are, so a lock file has nothing to undo.
			steps = append(steps, m.reinstall().with(fix.Wheels...))
		case m.isProject:
			steps = append(steps, m.inProject("add").with(fix.Wheels...))
		case m.installer == model.Pipx: // What runpip installs is lost at the next upgrade.
			steps = append(steps, words("pipx inject --force", m.name).with(fix.Wheels...))
		default:
			steps = append(steps, m.pip("install").with(fix.Wheels...))
		}
	}
	usesPip := func(s step) bool { return s[0] == "python" }
	if m.lacksPip() && slices.ContainsFunc(steps, usesPip) {
		return slices.Insert(steps, 0, words("python -m ensurepip"))
	}
	return steps
}

// pip returns a command of pip's, or of "uv pip", that reaches the environment.
func (m manager) pip(verb string) step {
	switch {
	case m.installer == model.UV && m.isElsewhere:
		return words("uv pip", verb, "--python", m.python)
	case m.installer == model.UV:
		return words("uv pip", verb)
	case m.installer == model.Pipx:
		return words("pipx runpip", m.name, verb)
	case m.isElsewhere || m.installer == model.PDM:
		if m.hasPip && m.canStart(m.python) {
			return step{m.python, "-m", "pip", verb}
		}
		return words("pip --python", m.python, verb)
	}
	if m.lacksPip() {
		return words("python -m pip", verb)
	}
	return m.run().with("pip", verb)
}

// lacksPip holds for an activated venv that was made without pip, where a bare "pip" would be another Python's.
func (m manager) lacksPip() bool {
	return m.installer == model.Pip && m.isVenv && m.isOnPath && !m.hasPip && !m.isElsewhere
}

// run returns the words that start one of the environment's programs. A project's are not on PATH.
func (m manager) run() step {
	switch {
	case !m.isProject:
		return nil
	case m.installer == model.UV:
		return m.inProject("run").with("--no-sync") // A sync could undo the steps before it.
	}
	return m.inProject("run").with(m.pixiEnvironment()...)
}

// inProject returns a command of the project's tool.
func (m manager) inProject(verb string) step {
	command := step{string(m.installer), verb}
	switch {
	case !m.isElsewhere:
		return command
	case m.installer == model.Pixi:
		return command.with("--manifest-path", m.project)
	}
	return command.with("--project", m.project)
}

// reinstall passes over uv's cache. An installed file is a hard link to the cached one, so both are damaged.
func (m manager) reinstall() step {
	command := m.pip("install").with("--force-reinstall", "--no-deps")
	if m.linksFromUV {
		return command.with("--no-cache")
	}
	return command
}

// uninstall leaves a project's own lists alone. Only its user knows which of them should lose a package.
func (m manager) uninstall() step {
	if m.linksFromUV {
		return m.pip("uninstall")
	}
	return m.pip("uninstall").with("-y")
}

// withConda reinstalls by way of a removal. --force-reinstall would link the damaged file from the cache again, and
// where the cache lacks the package, micromamba 2.9 would only delete it. The install then takes a cache of its own,
// since "clean" spares a package that another environment links. It names no version, to which conda would hold every
// later solve.
func (m manager) withConda(fix model.Fix) []step {
	var here []string
	if m.isElsewhere {
		here = []string{"--prefix", m.prefix}
	}
	install := words(m.conda+" install -c conda-forge", here...)
	damaged := slices.DeleteFunc(slices.Clone(fix.Conda), func(spec string) bool { return !strings.Contains(spec, "==") })
	if fix.Action != model.Reinstall || len(damaged) == 0 {
		return []step{install.with(fix.Conda...)}
	}
	for _, spec := range fix.Conda {
		name, _, _ := strings.Cut(spec, "==")
		install = install.with(name)
	}
	remove := words(m.conda+" remove --force", here...).with(NamesIn(damaged)...)
	if m.windows { // Its shells can't set a variable for one command.
		return []step{remove, words(m.conda + " clean --packages"), install}
	}
	return []step{remove, step{condaCache + m.prefix + "/.pkgs"}.with(install...)}
}

// condaCache starts the word that sets a variable for one step.
const condaCache = "CONDA_PKGS_DIRS="

// withPixi empties a cache before a reinstall, since pixi links files from there, and has no way to pass it over.
func (m manager) withPixi(fix model.Fix) []step {
	if fix.Action == model.Reinstall {
		cache, names := "--pypi", NamesIn(fix.Wheels)
		if len(fix.Conda) > 0 {
			cache, names = "--conda", NamesIn(fix.Conda[:len(fix.Conda)-1]) // The last is cuda-version.
		}
		return []step{words("pixi clean cache", cache), m.inProject("reinstall").with(m.pixiEnvironment()...).with(names...)}
	}
	add := m.inProject("add").with(fix.Conda...)
	if len(fix.Wheels) > 0 {
		add = add.with("--pypi").with(fix.Wheels...)
	}
	if environment := m.pixiEnvironment(); environment != nil { // "pixi add" installs only the default one.
		return []step{add, m.inProject("install").with(environment...)}
	}
	return []step{add}
}

func (m manager) pixiEnvironment() []string {
	if m.installer != model.Pixi || m.name == "default" {
		return nil
	}
	return []string{"--environment", m.name}
}

// activate returns the step that activates some packages, or nil if the environment can't run it.
func (m manager) activate(packages []string) step {
	switch {
	case !m.isElsewhere:
		return m.run().with("cudapathfinder", "activate").with(packages...)
	case m.hasUs && m.canStart(m.python):
		return step{m.python, "-m", "cudapathfinder", "activate"}.with(packages...)
	}
	return nil
}

// canStart is false on Windows for a program whose path needs quotes, as PowerShell would only print it.
func (m manager) canStart(program string) bool {
	quoted, _ := quote(program, m.windows)
	return !m.windows || quoted == program
}

// command joins steps into one line for sh or cmd.exe, or returns the word that can't be in one.
func (m manager) command(steps []step) (line string, obstacle model.Reason) {
	var texts []string
	for _, s := range steps {
		quoted := make([]string, len(s))
		for i, word := range s {
			value, isSetting := strings.CutPrefix(word, condaCache)
			var ok bool
			if quoted[i], ok = quote(value, m.windows); isSetting {
				quoted[i] = condaCache + quoted[i]
			}
			if !ok {
				return "", model.Say("No command is given, as a shell would not take %q as text", word)
			}
		}
		texts = append(texts, strings.Join(quoted, " "))
	}
	return strings.Join(texts, model.StepSeparator), nil
}

// NamesIn returns the distributions that some requirements name.
func NamesIn(requirements []string) (names []string) {
	for _, requirement := range requirements {
		names = append(names, requirement[:strings.IndexAny(requirement+"=", "<>=!~[")])
	}
	return names
}
