package advice

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// manager is the tool that manages an environment, and what a command needs to reach that environment.
type manager struct {
	installer model.Installer
	windows   bool
	// prefix is the environment's folder, name is that folder's own, and python is its interpreter.
	prefix, name, python string
	// isElsewhere says that the user's shell doesn't lead to the environment, so a command must name it.
	isElsewhere bool
	// isTools marks an environment that "uv tool" or pipx made for one program.
	isTools bool
	// isVenv marks a virtual environment, and isSystems a Python that leaves its packages to the system (PEP 668).
	isVenv, isSystems bool
	// isOnPath says that its programs are on PATH, as when it is activated.
	isOnPath bool
	// hasPip and hasUs say whether pip and cudapathfinder are installed, and linksFromUV that "uv pip" does pip's job.
	hasPip, hasUs, linksFromUV bool

	// isProject says that the tool keeps the environment in step with a lock file, and would undo a plain install.
	isProject bool
	// project is the project's folder, where that is known.
	project string

	// conda is the program that takes conda's commands, and condaMajor the CUDA major that it has installed, or zero.
	conda      string
	condaMajor int
}

func (m manager) isConda() bool { return m.installer == model.CondaTool || m.installer == model.Pixi }

// managerFinder tells the manager from the marks that it leaves in and beside an environment.
type managerFinder struct {
	inv *inventory.Inventory
	manager
}

func findManager(inv *inventory.Inventory) manager {
	f := managerFinder{inv, manager{installer: model.Pip, conda: "conda", windows: inv.Host.Windows}}
	f.prefix = cmp.Or(inv.Env.Path("VIRTUAL_ENV"), inv.Env.Path("CONDA_PREFIX"))
	if python := inv.Process.Python; python != nil {
		f.prefix, f.python, f.isElsewhere = inv.Host.Clean(python.Prefix), python.Executable, python.Launcher != ""
	}
	if inv.Host.IsAbs(f.prefix) {
		f.readEnvironment()
		f.chooseInstaller()
	}
	return f.manager
}

func (f *managerFinder) readEnvironment() {
	h, installed := f.inv.Host, f.inv.Sites.Distributions
	f.name, f.hasPip, f.hasUs = h.Base(f.prefix), installed.Named("pip") != nil, installed.Named(inventory.OurName) != nil
	f.isTools = f.has("uv-receipt.toml") || f.has("pipx_metadata.json")
	f.isElsewhere, f.isVenv = f.isElsewhere || f.isTools, f.has("pyvenv.cfg")
	if python := f.inv.Process.Python; python != nil && !f.isVenv {
		f.isSystems = slices.ContainsFunc(python.Path, func(dir string) bool { return h.IsAbs(dir) && h.IsFile(h.Join(dir, "EXTERNALLY-MANAGED")) })
	}
	if f.windows {
		f.python = cmp.Or(f.python, h.Join(f.prefix, "Scripts/python.exe"))
	}
	f.python = cmp.Or(f.python, h.Join(f.prefix, "bin/python"))
	f.isOnPath = slices.ContainsFunc(f.inv.Env.Folders("PATH"), func(dir string) bool { return h.Same(dir, h.Dir(f.python)) })
	if f.inv.Shapes.IsConda(f.prefix) {
		f.installer, f.conda, f.condaMajor = model.CondaTool, f.condaProgram(), f.installedCondaMajor()
	}
}

func (f *managerFinder) chooseInstaller() {
	h := f.inv.Host
	isUVs := strings.Contains("\n"+h.Text(h.Join(f.prefix, "pyvenv.cfg"), 4096), "\nuv =")
	switch {
	case f.has("conda-meta/pixi"):
		f.usePixi()
	case f.has("pipx_metadata.json"):
		f.installer = model.Pipx
	case f.isBeside("uv.lock") && (isUVs || !f.isBeside("poetry.lock") && !f.isBeside("pdm.lock")):
		f.useLockFile(model.UV)
	case f.isBeside("pdm.lock"):
		f.useLockFile(model.PDM)
	case f.isPoetrys():
		f.installer, f.project = model.Poetry, h.Dir(f.prefix)
		// Poetry would change whichever environment is active, and its cache doesn't tell an environment's project.
		isAnyActive := cmp.Or(f.inv.Env.Path("VIRTUAL_ENV"), f.inv.Env.Path("CONDA_PREFIX")) != ""
		f.isProject = !f.isElsewhere || f.isBeside("poetry.lock") && !isAnyActive
	case isUVs:
		f.installer = model.UV
	}
	f.linksFromUV = f.installer == model.UV || f.installer == model.Pipx && isUVs
}

func (f *managerFinder) has(file string) bool {
	return f.inv.Host.Exists(f.inv.Host.Join(f.prefix, file))
}

// isBeside reports whether the environment is the ".venv" of a project that has a file.
func (f *managerFinder) isBeside(file string) bool {
	h := f.inv.Host
	return f.name == ".venv" && h.IsFile(h.Join(h.Dir(f.prefix), file))
}

func (f *managerFinder) useLockFile(installer model.Installer) {
	f.installer, f.isProject, f.project = installer, true, f.inv.Host.Dir(f.prefix)
}

// usePixi reads the environment's record. Without one, it is the default environment, in PROJECT/.pixi/envs.
func (f *managerFinder) usePixi() {
	h := f.inv.Host
	var record struct {
		Manifest    string `json:"manifest_path"`
		Environment string `json:"environment_name"`
	}
	_ = json.Unmarshal([]byte(h.Text(h.Join(f.prefix, "conda-meta/pixi"), 4096)), &record) // Older records are not JSON.
	f.installer, f.isProject, f.name = model.Pixi, true, cmp.Or(record.Environment, "default")
	f.project = cmp.Or(record.Manifest, h.Dir(h.Dir(h.Dir(f.prefix))))
}

// isPoetrys allows for Poetry keeping most environments in its cache, far from their projects.
func (f *managerFinder) isPoetrys() bool {
	h := f.inv.Host
	isInCache := h.Base(h.Dir(f.prefix)) == "virtualenvs" && strings.Contains(f.prefix, "pypoetry")
	ours := f.inv.Sites.Distributions.Named(inventory.OurName)
	return isInCache || f.isBeside("poetry.lock") || ours != nil && strings.HasPrefix(ours.Installer(), "Poetry")
}

// condaProgram returns the program that made an environment, since a user of micromamba has no conda.
// The history starts with a line such as "# cmd: /usr/bin/micromamba create -n gpu".
func (f *managerFinder) condaProgram() string {
	h := f.inv.Host
	_, command, _ := strings.Cut(h.Text(h.Join(f.prefix, "conda-meta/history"), 4096), "# cmd: ")
	program, _, _ := strings.Cut(command, " ")
	if name := strings.TrimSuffix(h.Base(program), ".exe"); name == "micromamba" || name == "mamba" {
		return name
	}
	return "conda"
}

func (f *managerFinder) installedCondaMajor() int {
	for _, p := range inventory.CondaPackagesIn(f.inv.Host, f.prefix) {
		if p.Name == "cuda-version" || p.Name == "cudatoolkit" {
			return p.Version.Major()
		}
	}
	return 0
}
