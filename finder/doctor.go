package finder

import (
	"slices"

	"cudapathfinder/finder/internal/activation"
	"cudapathfinder/finder/internal/doctor"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
)

// List describes every component of the catalog, installed or not, with all its copies.
func (f Finder) List() ([]Component, error) {
	return ask(f, same, func(s *session.Session) ([]Component, *model.Problem) {
		return each(facts.List(s), exportComponent), nil
	})
}

// Diagnose looks for all that is wrong with the machine's CUDA, and with the installed packages that use it.
// It only reads, as "doctor --no-import" does.
func (f Finder) Diagnose() (*Diagnosis, error) { return f.DiagnosePackages(nil, "") }

// DiagnosePackages is Diagnose for only some packages, which are named as for Needs.
func (f Finder) DiagnosePackages(names []string, cwd string) (*Diagnosis, error) {
	return ask(f, exportDiagnosis, func(s *session.Session) (*model.Diagnosis, *model.Problem) {
		return doctor.Examine(s, doctor.Request{Request: facts.Request{Packages: names, Cwd: cwd, Activated: activation.Modules(s.Inventory)}})
	})
}

// Component is one entry of the catalog, as a listing shows it.
type Component struct {
	Kind Kind
	Name string
	// Found is the copy that a request would get, or nil.
	Found *Found
	// Problem is why none of the copies will do. It is nil if there are none.
	Problem *Problem
	// Others are the rest of the copies, in the search order.
	Others []Other
}

// Other is a copy that a request would not get.
type Other struct {
	Found
	// Flaw is why no request can use it, or empty.
	Flaw string
}

// Installer is the tool that manages an environment, such as "pip", "uv" or "conda".
type Installer = model.Installer

// Diagnosis is all that the doctor has to say.
type Diagnosis struct {
	OS, Arch, Prefix string
	Installer        Installer
	// DriverPath is empty if there is no driver, and NewestCUDA zero if its version is unknown.
	DriverPath, DriverVersion string
	NewestCUDA                int
	// Variables are those that bear on CUDA, and are set.
	Variables  []Setting
	Components []Component
	Findings   []Finding
	// Packages are those that were examined. Their problems have no commands: the findings have those.
	Packages []Examined
	GPUs     []GPU
	// DriverGiven says that DriverVersion is from Search.Driver or its variable.
	DriverGiven bool
	// Sites are the folders that packages are installed in.
	Sites []string
}

// Examined is an installed package that uses CUDA.
type Examined struct {
	Needs
	Version string
}

// Problems counts the findings that are more than remarks.
func (d *Diagnosis) Problems() int {
	return len(slices.DeleteFunc(slices.Clone(d.Findings), func(f Finding) bool { return f.Remark }))
}

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	// Check names the kind of finding, for programs.
	Check string
	// Remark marks what needs no action.
	Remark bool
	// Cause is one sentence, with no full stop.
	Cause string
	// Fixes, Commands and Advice are as in a Problem.
	Fixes    []Fix
	Commands []string
	Advice   string
	// Packages are those that it hurts.
	Packages []string
}

func exportComponent(c model.Component) Component {
	other := func(o model.Other) Other { return Other{exportFound(o.Found), report.CauseOrNothing(o.Flaw)} }
	return Component{c.Kind, c.Name, maybe(c.Found, exportFound), exportProblem(c.Problem), each(c.Others, other)}
}

func exportDiagnosis(d *model.Diagnosis) *Diagnosis {
	examined := func(p model.Examined) Examined {
		needs := exportNeeds(&p.Needs)
		needs.Verdict = string(d.VerdictOf(p))
		return Examined{*needs, string(p.Version)}
	}
	return &Diagnosis{
		OS: d.OS, Arch: d.Arch, Prefix: d.Prefix, Installer: d.Installer,
		DriverPath: d.DriverPath, DriverVersion: string(d.DriverVersion), NewestCUDA: d.NewestCUDA,
		Variables: each(d.Variables, exportSetting), Components: each(d.Components, exportComponent), Findings: each(d.Findings, exportFinding),
		GPUs: each(d.GPUs, exportGPU), DriverGiven: d.DriverGiven, Sites: d.Sites,
		Packages: each(d.Packages, examined),
	}
}

func exportFinding(f model.Finding) Finding {
	cause, advice := report.FindingWords(f)
	return Finding{Check: f.Check, Remark: f.Remark, Cause: cause, Fixes: each(f.Cure.Fixes, exportFix), Commands: f.Cure.Commands, Advice: advice, Packages: f.Packages}
}
