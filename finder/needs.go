package finder

import (
	"cudapathfinder/finder/internal/activation"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/session"
)

// Needs reads what a package wants of CUDA, and says what it would get. It may also be a file,
// relative to cwd.
func (f Finder) Needs(name, cwd string) (*Needs, error) {
	return ask(f, exportNeeds, func(s *session.Session) (*model.Needs, *model.Problem) {
		survey, problem := needs.NewSurveyor(s, activation.Modules(s.Inventory)).Explain(name, cwd)
		if problem != nil {
			return nil, problem
		}
		return &survey.Needs, nil
	})
}

// Needs is what a package or a file wants of CUDA.
type Needs struct {
	// Package is the name or path that was given.
	Package string
	// CUDA is the major that it would get, or zero.
	CUDA      int
	Libraries []Need
	Installer Installer
	Loading   Loading
	// Faults are its problems that no entry of Libraries stands for, such as a driver that is too old.
	Faults []*Problem
	// Verdict is "ok", "unverified" where that would rest on a guess, or "problem".
	Verdict string
	// Commands are alternatives, each of which cures all that an installer or a preload can.
	Commands []string
	// Code has the package's own files with GPU code, and Verdicts says how it runs on each known GPU.
	Code     []Code
	Verdicts []GPUVerdict
	// Findings explain the verdicts that are short of "yes".
	Findings []Finding
	// Sites are the folders that packages are installed in.
	Sites []string

	ok    bool
	unmet []Need
}

// Loading is how a package comes by CUDA's libraries: "loader", "own" for its own preloader, or "cudapathfinder".
type Loading = model.Loading

// Code is one file's GPU code: its Path, the count of its Modules, and in Targets the count for each, such as "sm_80".
type Code = model.Code

// GPUVerdict says how a package runs on a GPU.
type GPUVerdict struct {
	GPU GPU
	// Runs is "yes", "jit", "partly", "no", or empty if that is unknown.
	Runs string
}

// OK reports whether the package gets all that it needs, and has code for the GPUs.
func (n *Needs) OK() bool { return n.ok }

// Unmet returns the needs that are problems. An absent driver is none, since no install cures it.
func (n *Needs) Unmet() []Need { return n.unmet }

// Evidence is a way in which a package shows that it wants a library: "linked", "called", "named" or "required".
type Evidence = model.Evidence

// Need is one library that is wanted, and what would answer it.
type Need struct {
	// Name is the component, and File the file name that is wanted, if one is.
	Name, File string
	// Driver marks a library that the GPU driver installs.
	Driver bool
	// Optional says that the package seems able to do without it.
	Optional bool
	// Evidence has each kind that was seen, the strongest first. By is where the first was seen.
	Evidence []Evidence
	By       string
	// One of Found and Problem is nil.
	Found   *Found
	Problem *Problem
}

// Firm reports whether a binary can't even be loaded without the library.
func (n *Need) Firm() bool { return n.Evidence[0].AtLoad() }

func exportNeeds(n *model.Needs) *Needs {
	verdict := func(v model.GPUVerdict) GPUVerdict { return GPUVerdict{exportGPU(v.GPU), string(v.Runs)} }
	return &Needs{
		Package: n.Package, CUDA: n.CUDA, Libraries: each(n.Libraries, exportNeed), Installer: n.Installer, Loading: n.Loading,
		Faults: each(n.Faults, exportProblem), Verdict: string(n.Verdict()), Commands: n.Cure.Commands, Sites: n.Sites,
		Code: n.GPUCode.Code, Verdicts: each(n.GPUCode.Verdicts, verdict), Findings: each(n.GPUCode.Findings, exportFinding),
		ok: n.OK(), unmet: each(n.Unmet(), exportNeed),
	}
}

func exportNeed(n model.Need) Need {
	return Need{n.Name, n.File, n.Driver, n.Optional, n.Evidence, n.By, maybe(n.Found, exportFound), exportProblem(n.Problem)}
}

func exportGPU(gpu model.GPU) GPU { return GPU{gpu.Name, gpu.Capability} }
