package finder

import (
	"cudapathfinder/finder/internal/activation"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/view"
)

// Home is a root that compilers accept.
type Home struct {
	Path string
	// CUDA is its major, or zero where that can't be told.
	CUDA int
	// Warnings tell of a guess between majors, and of libraries that were left out because they don't fit.
	Warnings []string
}

// Home returns a root that nvcc, CMake and setup.py accept. It is a folder of links in dir, or if dir is
// empty in the user's cache, unless a toolkit is whole as it stands.
func (f Finder) Home(dir string) (*Home, error) {
	export := func(home *model.Home) *Home { return &Home{home.Path, home.CUDA, report.Warnings(home.Warnings)} }
	return ask(f, export, func(s *session.Session) (*model.Home, *model.Problem) { return view.Home(s, dir) })
}

// Flags are arguments for gcc.
type Flags struct{ Compile, Link []string }

// Flags returns what gcc needs to compile against components, to link them, or both.
func (f Finder) Flags(names []string, compile, link bool) (*Flags, error) {
	return f.flags(names, view.FlagOptions{Compile: compile, Link: link})
}

// FlagsWithoutRunPath is Flags for a binary that must hold no path of this machine, such as a wheel's.
func (f Finder) FlagsWithoutRunPath(names []string, compile, link bool) (*Flags, error) {
	return f.flags(names, view.FlagOptions{Compile: compile, Link: link, NoRunPath: true})
}

func (f Finder) flags(names []string, options view.FlagOptions) (*Flags, error) {
	export := func(flags *model.Flags) *Flags { return &Flags{flags.Compile, flags.Link} }
	return ask(f, export, func(s *session.Session) (*model.Flags, *model.Problem) { return view.Flags(s, names, options) })
}

// Variables point a program at one set of CUDA's components.
type Variables struct {
	Settings []Setting
	// CUDA and Warnings are as in a Home.
	CUDA     int
	Warnings []string
}

// Setting is a variable and its value.
type Setting struct{ Name, Value string }

func exportSetting(s model.Setting) Setting { return Setting(s) }

// Environment returns the variables under which a program gets one consistent set, of the major that
// some packages need. They may also be files, relative to cwd.
func (f Finder) Environment(packages []string, cwd string, build bool) (*Variables, error) {
	export := func(v *model.Variables) *Variables {
		return &Variables{each(v.Settings, exportSetting), v.CUDA, report.Warnings(v.Warnings)}
	}
	return ask(f, export, func(s *session.Session) (*model.Variables, *model.Problem) {
		return view.Environment(s, view.Purpose{Packages: packages, Cwd: cwd, Build: build})
	})
}

// Activation is the outcome of a change to the activation file.
type Activation struct {
	// Path is the file, which after a deactivation may be gone.
	Path string
	// Packages are those that were added or removed.
	Packages []string
	// Warnings tell of libraries that a package wants, and would not get.
	Warnings []string
}

func exportActivation(a *model.Activation) *Activation {
	return &Activation{a.Path, a.Packages, report.Warnings(a.Warnings)}
}

// Activate has a Python preload for packages as they are imported. Sites are where it reads .pth files.
func (f Finder) Activate(sites, packages []string) (*Activation, error) {
	return ask(f, exportActivation, func(s *session.Session) (*model.Activation, *model.Problem) {
		return activation.Activate(s, sites, packages)
	})
}

// Deactivate undoes Activate for some packages, or with none named for all.
func (f Finder) Deactivate(sites, packages []string) (*Activation, error) {
	return ask(f, exportActivation, func(s *session.Session) (*model.Activation, *model.Problem) {
		return activation.Deactivate(s, sites, packages)
	})
}

// PlanActivated plans the load for an entry of the activation file, whose search replaces f's.
func (f Finder) PlanActivated(format, text string) (*Plan, error) {
	plan, problem := activation.Plan(f.call(), format, text)
	return exportOrError(exportPlan, plan, problem)
}
