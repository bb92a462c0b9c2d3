// Package doctor looks at a whole machine: what it has, and what is wrong with it.
//
// Each file holds the checks of one subject. They read a stock of what is installed, and add to one list
// of findings. A problem is something that makes a program fail, or use a copy that nobody chose.
// Whatever is only worth knowing is a remark.
package doctor

import (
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
	// CuInit is the driver's answer, or nil if it wasn't asked. Examine has it from Trials.
	CuInit *model.CuInitAnswer
}

// Examine runs every check. Only a package that can't be surveyed is a problem.
func Examine(s *session.Session, request Request) (*model.Diagnosis, *model.Problem) {
	defer request.Progress.End()
	inv := s.Inventory
	judge := gpucode.New(inv, inv.GPUs())
	packages, problem := surveyPackages(s, request)
	if problem != nil {
		return nil, problem
	}
	if request.Trials != nil {
		request.CuInit = askDriver(inv, request.Trials)
	}
	if request.Trials.IsWaiting() {
		return nil, nil
	}
	stock, found := takeStock(s), newFindings(s)
	components := List(s)
	// A cause is told by the first check that meets it, so those that lie deepest come first.
	driverCheck{inv, stock, found, packages, judge, request.CuInit}.run()
	wheelCheck{inv, stock, found}.run()
	checkOverwrites(inv, found, packages)
	libraryCheck{inv, s.Resolver, stock, found}.run()
	shadowCheck{inv, stock, found}.run()
	checkMisnamed(inv, stock, found)
	toolchain := toolchainCheck{inv, s.Resolver, stock, found}
	toolchain.run()
	buildCheck{toolchain, packages, len(request.Packages) > 0}.run()
	variableCheck{inv, s.Resolver, stock, found}.run()
	packageCheck{s, judge, found, map[cause]*finding{}}.run(packages, request.Progress)
	foldDroppedGPUs(found, judge)
	checkUnusable(found, components)

	process, driver := inv.Process, inv.Driver()
	d := &model.Diagnosis{
		OS: process.OS, Arch: process.Arch, Installer: s.Adviser.Installer(), Sites: needs.Sites(inv), GPUs: judge.GPUs,
		DriverPath: driver.Path, DriverVersion: driver.Version, NewestCUDA: driver.NewestMajor(), DriverGiven: driver.Given,
		Variables: relatedVariables(inv), Components: components, Findings: found.withCures(),
	}
	if process.Python != nil {
		d.Prefix = process.Python.Prefix
	}
	for _, p := range packages {
		d.Packages = append(d.Packages, model.Examined{Needs: p.Needs, Version: p.Version})
	}
	return d, nil
}
