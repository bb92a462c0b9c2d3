package advice

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// manager is the tool that manages an environment.
type manager struct {
	installer model.Installer
	// isProject says that the tool keeps the environment in step with a lock file, and would undo a plain install.
	isProject bool
	// isLocked reports whether that file has an installed distribution.
	isLocked func(name string) bool
	// conda is the program that takes conda's commands, and condaMajor the CUDA major that it has installed, or zero.
	conda      string
	condaMajor int
}

func (m manager) isConda() bool { return m.installer == model.CondaTool || m.installer == model.Pixi }

// managerFinder tells the manager from the marks that it leaves.
type managerFinder struct{ inv *inventory.Inventory }

func findManager(inv *inventory.Inventory) manager {
	a := managerFinder{inv}
	h, prefix := a.inv.Host, a.prefix()
	m := manager{installer: model.Pip, conda: "conda"}
	if !h.IsAbs(prefix) {
		return m
	}
	isUV := strings.Contains("\n"+h.Text(h.Join(prefix, "pyvenv.cfg"), 4096), "\nuv =")
	isConda := a.inv.Shapes.IsConda(prefix)
	if isConda {
		m.conda, m.condaMajor = a.condaProgram(prefix), a.condaMajor(prefix)
	}
	switch uvLock := a.besideVenv(prefix, "uv.lock"); {
	case isConda && h.Exists(h.Join(prefix, "conda-meta/pixi")):
		m.installer, m.isProject, m.isLocked = model.Pixi, true, a.installedBy("uv-pixi")
	case uvLock != "" && (isUV || a.besideVenv(prefix, "poetry.lock") == ""):
		m.installer, m.isProject = model.UV, true
		m.isLocked = func(name string) bool { return strings.Contains(h.Text(uvLock, maxLockSize), "\nname = \""+name+"\"") }
	case a.isPoetrys(prefix):
		m.installer, m.isProject, m.isLocked = model.Poetry, true, a.installedBy("Poetry")
	case isUV:
		m.installer = model.UV
	case isConda:
		m.installer = model.CondaTool
	}
	return m
}

const maxLockSize = 16 << 20

func (a managerFinder) prefix() string {
	if python := a.inv.Process.Python; python != nil {
		return a.inv.Host.Clean(python.Prefix)
	}
	return cmp.Or(a.inv.Env.Path("VIRTUAL_ENV"), a.inv.Env.Path("CONDA_PREFIX"))
}

// besideVenv returns the path of a file in the project that an environment is the ".venv" of, or "".
func (a managerFinder) besideVenv(prefix, name string) string {
	h := a.inv.Host
	if path := h.Join(h.Dir(prefix), name); h.Base(prefix) == ".venv" && h.IsFile(path) {
		return path
	}
	return ""
}

// isPoetrys allows for Poetry keeping most environments in its cache, far from their projects.
func (a managerFinder) isPoetrys(prefix string) bool {
	h := a.inv.Host
	isInCache := h.Base(h.Dir(prefix)) == "virtualenvs" && strings.Contains(prefix, "pypoetry")
	return isInCache || a.besideVenv(prefix, "poetry.lock") != "" || a.installedBy("Poetry")("cudapathfinder")
}

func (a managerFinder) installedBy(tool string) func(name string) bool {
	return func(name string) bool { return wasInstalledBy(a.inv.Sites.Distributions.Named(name), tool) }
}

func wasInstalledBy(d *pydist.Distribution, tool string) bool {
	return d != nil && strings.HasPrefix(d.Installer(), tool)
}

// condaProgram returns the program that made an environment, since a user of micromamba has no conda.
// The history starts with a line such as "# cmd: /usr/bin/micromamba create -n gpu".
func (a managerFinder) condaProgram(prefix string) string {
	h := a.inv.Host
	_, command, _ := strings.Cut(h.Text(h.Join(prefix, "conda-meta/history"), 4096), "# cmd: ")
	program, _, _ := strings.Cut(command, " ")
	if name := strings.TrimSuffix(h.Base(program), ".exe"); name == "micromamba" || name == "mamba" {
		return name
	}
	return "conda"
}

func (a managerFinder) condaMajor(prefix string) int {
	records, _ := a.inv.Host.List(a.inv.Host.Join(prefix, "conda-meta"))
	for _, name := range []string{"cuda-version-", "cudatoolkit-"} {
		if at := slices.IndexFunc(records, func(record string) bool { return strings.HasPrefix(record, name) }); at >= 0 {
			return version.Version(strings.TrimPrefix(records[at], name)).Major()
		}
	}
	return 0
}
