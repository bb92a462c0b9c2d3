// Package doctor looks at a whole machine: what it has, and what is wrong with it.
//
// Each file holds the checks of one subject. They read a stock of what is installed, and add to one list
// of findings. A problem is something that makes a program fail, or use a copy that nobody chose.
// Whatever is only worth knowing is a remark.
package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/trial"
)

// Request says what to examine.
type Request struct {
	// Packages are names as for needs, which may be relative to Cwd. With none, all that use CUDA are examined.
	Packages []string
	Cwd      string
	// Activated are the modules whose import sets off a preload of ours.
	Activated []string
	Progress  *session.Progress
	// Trials is nil if the packages are only to be read. While it waits for some, there is no diagnosis.
	Trials *trial.Set
	// Command is the first word of the user's own command, which is watched in place of the imports.
	Command string
	// Cures is needed only with Trials.
	Cures Cures
	// CuInit is the driver's answer, or nil if it wasn't asked. Examine has it from Trials.
	CuInit *model.CuInitAnswer
}

// Examine runs every check. Only a package that can't be surveyed is a problem.
func Examine(s *session.Session, request Request) (*model.Diagnosis, *model.Problem) {
	defer request.Progress.End()
	trials := newTrialCheck(s, request)
	if problem := trials.gather(); problem != nil {
		return nil, problem
	}
	if request.Trials != nil {
		request.CuInit = askDriver(s.Inventory, request.Trials)
	}
	if request.Trials.IsWaiting() {
		return nil, nil
	}
	e := &examination{session: s, request: request, trials: trials, judge: gpucode.New(s.Inventory, s.Inventory.GPUs()), found: newFindings(s)}
	var problem *model.Problem
	if e.packages, problem = trials.survey(); problem != nil {
		return nil, problem
	}
	e.components = List(s)
	e.check()
	if trials.tryCures(e.found, e.packages); request.Trials.IsWaiting() {
		return nil, nil
	}
	return e.diagnosis(), nil
}

// examination is the last round of Examine, in which every trial has been run.
type examination struct {
	session    *session.Session
	request    Request
	trials     *trialCheck
	judge      *gpucode.Judge
	packages   []examined
	components []model.Component
	found      *findings
	command    *model.WatchedCommand
}

// check goes from the machine to the packages. A cause is told by the first check that meets it, so those that lie
// deepest come first.
func (e *examination) check() {
	inv, resolver, found, stock := e.session.Inventory, e.session.Resolver, e.found, takeStock(e.session)
	areNamed := len(e.request.Packages) > 0
	driverCheck{inv, stock, found, e.packages, e.judge, e.request.CuInit}.run()
	aboutDriver := slices.Clone(found.list)
	checkWheels(stock, found, e.packages)
	libraryCheck{inv, resolver, stock, found}.run()
	shadowCheck{inv, stock, found, e.trials.surveyor, e.packages}.run()
	checkMisnamed(inv, stock, found)
	toolchain := toolchainCheck{inv, resolver, stock, found}
	toolchain.run()
	buildCheck{toolchain, e.packages, areNamed}.run()
	variableCheck{inv, resolver, stock, found}.run()

	packages := packageCheck{e.session, e.judge, found, map[cause]*finding{}}
	packages.run(e.packages, e.request.Progress)
	e.trials.tell(packages)
	checkCauses(e.trials.surveyor, found, e.packages)
	foldSymptoms(inv, found, e.packages)
	cpuCheck{e.trials.surveyor, found, inv.Driver().Path != "" || inv.Driver().Given}.run(e.packages, areNamed)
	foldDroppedGPUs(found, e.judge)
	checkUnusable(found, e.components)
	tellDoubts(found, e.packages)
	e.command = e.trials.narrowToCommand(found, aboutDriver)
}

func (e *examination) diagnosis() *model.Diagnosis {
	inv := e.session.Inventory
	process, driver := inv.Process, inv.Driver()
	d := &model.Diagnosis{
		OS: process.OS, Arch: process.Arch, Installer: e.session.Adviser.Installer(), Sites: needs.Sites(inv), GPUs: e.judge.GPUs,
		DriverPath: driver.Path, DriverVersion: driver.Version, NewestCUDA: driver.NewestMajor(), DriverGiven: driver.Given,
		Variables: relatedVariables(inv), Components: e.components, Command: e.command, OnlyCUDA: e.session.Resolver.Settings().Major,
		Findings: e.found.withCures(), Cure: e.found.cureForAll(),
	}
	if process.Python != nil {
		d.Prefix = process.Python.Prefix
	}
	for _, p := range e.packages {
		d.Packages = append(d.Packages, model.Examined{Needs: p.Needs, Version: p.Version, Tried: e.trials.hasTried(p.Package)})
	}
	return d
}
