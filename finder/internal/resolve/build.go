package resolve

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/fatbin"
	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// build is one alternative of a choice, and what is known of it.
type build struct {
	model.Alternative
	index int
	// binary is nil unless it is a file that can be read.
	binary *inventory.Binary
	// usesGPU also holds where that can't be told.
	usesGPU, loaded bool
	major           int
	// problem is why it would not run, once it has been judged, and obstacle is of what kind that is.
	problem  *model.Problem
	obstacle obstacle
}

// obstacle says what an import of a build that would not run can show.
type obstacle int

const (
	inFiles   obstacle = iota + 1 // by our reading it would not load, which an import settles
	atRunTime                     // it may load, but the driver, the GPU or a library that it opens late fails it
	final                         // it must not be tried: it is absent, against the user's demand, or would crash the loader
)

// readBuilds tells the builds that use the GPU from those that don't. Where the call names libraries that are
// opened late and no build shows a sign of CUDA, each is taken to open them.
func (r *Resolver) readBuilds(alternatives []model.Alternative, opensLate bool) (builds []*build) {
	signs, buildsWith, readable := map[*build][]string{}, map[string]int{}, 0
	for i, alternative := range alternatives {
		b := &build{Alternative: alternative, index: i, usesGPU: alternative.Form != model.InPython}
		if builds = append(builds, b); b.Form == model.Compiled {
			b.binary, _ = r.inv.ReadBinary(b.Path) // Judging it meets the problem again.
		}
		if b.binary == nil {
			continue
		}
		readable++
		signs[b] = r.filesUsingCUDA(b.binary)
		for _, path := range signs[b] {
			buildsWith[path]++
		}
		if majors, _ := r.inv.BuiltFor(inventory.Build{Binaries: signs[b]}); majors != nil {
			b.major = majors[0]
		}
		b.loaded = slices.ContainsFunc(r.inv.Process.Loaded, func(l model.Loaded) bool {
			return r.inv.Host.Equal(r.inv.Host.Base(l.Path), r.inv.Host.Base(b.Path)) && r.inv.Host.Same(l.Path, b.Path)
		})
	}
	// A framework that every build links, the CPU's too, doesn't set them apart.
	isDistinct := func(path string) bool { return buildsWith[path] < readable }
	anyDistinct := slices.ContainsFunc(builds, func(b *build) bool { return slices.ContainsFunc(signs[b], isDistinct) })
	for b, paths := range signs {
		b.usesGPU = slices.ContainsFunc(paths, isDistinct) || !anyDistinct && (len(paths) > 0 || opensLate)
	}
	return builds
}

// filesUsingCUDA returns those members of a binary that link or call CUDA, or hold GPU code. The binary's own
// strings count too, since CUDA's static runtime opens the driver by name.
func (r *Resolver) filesUsingCUDA(binary *inventory.Binary) (paths []string) {
	isCUDA := func(name string) bool {
		return catalog.IdentifyBundled(name, r.inv.Host.Windows).Library != nil || catalog.IsDriverFile(name, r.inv.Host.Windows)
	}
	for _, m := range binary.Members {
		calls := slices.ContainsFunc(binary.Links, func(l inventory.Link) bool { return l.From == m && !l.Target.IsForeign() })
		if calls || fatbin.IsIn(m.File) || slices.ContainsFunc(m.File.Needed, isCUDA) || m == binary.Member && len(r.inv.NamedIn(m.Path)) > 0 {
			paths = append(paths, r.inv.Host.Real(m.Path))
		}
	}
	return paths
}

// reachesDriver reports whether a build's own run path leads to a driver, which our search need not know of.
func (r *Resolver) reachesDriver(b *build) bool {
	return b.binary != nil && b.usesGPU && slices.ContainsFunc(b.binary.Members, func(m *inventory.Member) bool {
		return r.inv.HasDriverOn(m.RunPath)
	})
}

// judge finds why a build would not run here, if it would not.
func (r *Resolver) judge(b *build, also []string, judge *gpucode.Judge) {
	switch {
	case b.Form == model.NotInstalled:
		b.problem, b.obstacle = &model.Problem{Failure: model.NotFound, Reason: model.Say("No module named '%s'", b.Path), NeverOptional: true}, final
		return
	case b.Form == model.InPython || b.loaded:
		return
	case !b.usesGPU:
		also = nil
	}
	request := model.Request{Binaries: []string{b.Path}, Names: also, Load: true}
	plan, _, missing := r.Resolve(request)
	if missing == nil {
		missing = r.loadProblem(b.binary, plan)
	}
	// The driver and the GPU come first: it is no use to install what is missing for a build that they can't run.
	unfit := r.machineProblem(b, plan, judge)
	b.problem, b.obstacle = cmp.Or(unfit, missing), atRunTime
	if unfit != nil && mayServeSomeGPU(unfit) && missing != nil {
		b.problem, unfit = missing, nil
	}
	if missing == nil {
		return
	}
	switch lacksLate, isDemanded := r.lateTrouble(b, also); {
	case isDemanded || r.isDemand(missing) || r.hazardOf(order{path: b.Path, binary: b.binary}, missing) != nil:
		b.obstacle = final
	case unfit == nil && !lacksLate:
		b.obstacle = inFiles
	}
}

// lateTrouble reports whether a build lacks a library that it opens late, and whether a range demands that library.
func (r *Resolver) lateTrouble(b *build, also []string) (lacks, isDemanded bool) {
	if len(also) == 0 {
		return false, false
	}
	plan, _, problem := r.WithLastWord(model.CallersImport).Resolve(model.Request{Binaries: []string{b.Path}, Names: also, Load: true})
	if problem != nil {
		return true, true
	}
	return slices.ContainsFunc(plan.PassedOver, func(p *model.Problem) bool { return p.Binary == "" }), false
}

// loadProblem returns why a binary would not load after a plan, or nil. A preload leaves such things as a missing
// library outside the catalog for the import to report, but a choice must see them.
func (r *Resolver) loadProblem(binary *inventory.Binary, plan *model.Plan) *model.Problem {
	for _, fault := range r.inv.WouldLoad(binary.Path, r.after(plan.Steps)).Faults {
		if !fault.Unsure {
			return fault.Problem
		}
	}
	return nil
}

// machineProblem returns a problem if the driver is too old for a build, or a GPU has no code in it or in a
// CUDA library that it would get. The plan may be nil.
func (r *Resolver) machineProblem(b *build, plan *model.Plan, judge *gpucode.Judge) *model.Problem {
	if b.binary == nil || !b.usesGPU {
		return nil
	}
	major, subject := b.major, gpucode.Subject{Name: b.Path, Binaries: []string{b.Path}}
	if plan != nil {
		major = cmp.Or(major, plan.Major.Number)
		for _, found := range slices.Concat(plan.Found, plan.LeftToLoader) {
			subject.Libraries = append(subject.Libraries, gpucode.Library{Path: found.Path})
		}
	}
	if reason := r.inv.Driver().TooOldFor(major, b.Path); reason != nil {
		if judge.AllDroppedBy(major) { // No newer driver would help.
			reason = judge.Dropped(major, judge.GPUs[0])
		}
		return model.Fail(model.Conflict, reason)
	}
	if reason := judge.WhyNot(subject); reason != nil {
		return model.Fail(model.Conflict, reason)
	}
	return nil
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
