package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// ChooseBuild returns the index of the first of several binaries that would run here. Also names the
// libraries that each of them opens late. What can't be known passes.
//
// A build should have code for every visible GPU. If none has, one that serves some of them will do, since
// the rest may be there only to drive a display.
func (r *Resolver) ChooseBuild(binaries, also []string) (int, *model.Problem) {
	switch {
	case len(binaries) == 0:
		return 0, model.Fail(model.Invalid, model.NoBinaries{})
	case len(binaries) > model.MaxNames:
		return 0, model.PastLimit(model.OnNames, "", model.MaxNames)
	}
	gpus := r.inv.GivenGPUs()
	if len(binaries) > 1 { // Where there is no choice, NVML isn't worth its time.
		gpus = r.inv.GPUs()
	}
	judge := gpucode.New(r.inv, gpus)
	var builds []model.Build
	for i, path := range binaries {
		problem := r.whyNot(path, also, judge)
		if problem == nil || problem.Failure == model.Invalid || problem.Failure == model.UnknownName {
			return i, problem
		}
		builds = append(builds, model.Build{Path: path, Problem: problem})
	}
	if at := slices.IndexFunc(builds, func(b model.Build) bool { return mayServeSomeGPU(b.Problem) }); at >= 0 {
		return at, nil
	}
	failure := model.Conflict
	if slices.ContainsFunc(builds, func(b model.Build) bool { return b.Problem.Absent() || b.Problem.Failure == model.NotFound }) {
		failure = model.NotFound // Installing what is missing would let that build run.
	}
	return 0, model.Fail(failure, model.NoBuildRuns{Builds: builds})
}

// mayServeSomeGPU reports whether a problem is only a lack of code for one GPU of several.
func mayServeSomeGPU(problem *model.Problem) bool {
	switch reason := problem.Reason.(type) {
	case model.NoCodeForGPU:
		return reason.OthersRun || reason.GPU.Guessed
	case model.MajorDropsGPU:
		return reason.OthersRun || reason.GPU.Guessed
	}
	return false
}

// whyNot returns why one build would not run here, or nil.
func (r *Resolver) whyNot(path string, also []string, judge *gpucode.Judge) *model.Problem {
	binary, problem := r.inv.ReadBinary(path)
	if problem != nil {
		return problem
	}
	plan, _, problem := r.Resolve(model.Request{Binaries: []string{path}, Names: also, Load: true})
	// The driver and the GPU come first: it is no use to install what is missing for a build that they can't run.
	if tooNew := r.driverProblem(binary, plan); tooNew != nil {
		return tooNew
	}
	missing, noCode := cmp.Or(problem, r.unmetLink(binary, plan)), codeProblem(path, plan, judge)
	if noCode != nil && !mayServeSomeGPU(noCode) {
		return noCode
	}
	return cmp.Or(missing, noCode)
}

func (r *Resolver) driverProblem(binary *inventory.Binary, plan *model.Plan) *model.Problem {
	if r.inv.Driver().Version == "" {
		return nil
	}
	built := *binary.Candidate
	var files []string
	for _, member := range binary.Members {
		files = append(files, member.Path)
	}
	if majors, _ := r.inv.BuiltFor(inventory.Build{Binaries: files}); majors != nil {
		built.CUDA = majors[0]
	}
	if plan != nil {
		built.CUDA = cmp.Or(built.CUDA, plan.Major.Number)
	}
	if reason := tooNewForDriver(r.inv, &built); reason != nil {
		return model.Fail(model.Conflict, reason)
	}
	return nil
}

// codeProblem returns a problem if a build, or a CUDA library that it would get, has no code for a GPU.
func codeProblem(path string, plan *model.Plan, judge *gpucode.Judge) *model.Problem {
	subject := gpucode.Subject{Name: path, Binaries: []string{path}}
	if plan != nil {
		for _, found := range slices.Concat(plan.Found, plan.LeftToLoader) {
			subject.Libraries = append(subject.Libraries, gpucode.Library{Path: found.Path})
		}
	}
	if reason := judge.WhyNot(subject); reason != nil {
		return model.Fail(model.Conflict, reason)
	}
	return nil
}

// unmetLink returns a problem if a binary links a library outside the catalog that nothing supplies.
// A preload leaves that for the import to report, but a choice must see it.
func (r *Resolver) unmetLink(binary *inventory.Binary, plan *model.Plan) *model.Problem {
	for _, link := range binary.Links {
		if plan == nil || link.Kind != inventory.Unmet || link.From.RunPath.Unsure || link.From.RunPath.Unsafe {
			continue
		}
		if !slices.ContainsFunc(plan.Steps, func(step model.Step) bool { return link.Target.Matches(step.Name) }) {
			missing := model.Missing{Target: link.Target.Target, NeededBy: link.From.Path, Shipped: true, LibraryPath: r.inv.Env.LibraryPath()}
			missing.Target.Driver = catalog.IsDriverFile(link.Target.Name, r.inv.Host.Windows)
			return model.Fail(model.NotFound, missing)
		}
	}
	return nil
}
