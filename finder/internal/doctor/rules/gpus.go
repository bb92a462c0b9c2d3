package rules

import (
	"slices"

	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/model"
)

// These rules compare the packages and the majors with the GPUs and the driver. Package gpucode judges the code.
var gpuRules = []Rule{
	{gpucode.CheckDropped, InDriver, majorsThatDroppedTheGPU},
	{gpucode.CheckOldDriver, InDriver, majorsTooNewForTheDriver},
	gpuCodeRule(gpucode.CheckDropped, InDriver),    // torch for CUDA 13 on a V100
	gpuCodeRule(gpucode.CheckOldDriver, InPackage), // a package with CUDA 13 linked in, over driver 550
	gpuCodeRule(gpucode.CheckNoCode, InPackage),    // torch for CUDA 12.4 on an RTX 5090
	gpuCodeRule(gpucode.CheckIgnored, InPackage),   // CUDA_FORCE_PTX_JIT=1, and a package with no PTX
	gpuCodeRule(gpucode.CheckInPart, InPackage),    // vllm has some kernels only for Hopper
	gpuCodeRule(gpucode.CheckCompiled, InPackage),  // only PTX serves the GPU, so the first call is slow
}

// majorsThatDroppedTheGPU finds CUDA 13 on a machine whose only GPU is a V100.
func majorsThatDroppedTheGPU(fs *facts.Facts) (found []Finding) {
	for _, major := range fs.Stock.Majors() {
		if fs.Judge.AllDroppedBy(major) {
			gpu := fs.Judge.GPUs[0]
			found = append(found, withSymptoms(fs, remarkIf(isOutOfTheWay(fs, major) || gpu.Guessed, fs.Judge.Dropped(major, gpu))))
		}
	}
	return found
}

// majorsTooNewForTheDriver finds CUDA 13 over driver 550.
func majorsTooNewForTheDriver(fs *facts.Facts) (found []Finding) {
	for _, major := range fs.Stock.Majors() {
		if reason := fs.Inv.Driver().TooOldFor(major, ""); reason != nil {
			found = append(found, remarkIf(isOutOfTheWay(fs, major), reason).about(driverFor(major)))
		}
	}
	return found
}

// isOutOfTheWay holds for a toolkit of the machine's that this environment never reaches, beside a major that runs.
func isOutOfTheWay(fs *facts.Facts, major int) bool {
	runs := func(other int) bool { return fs.Inv.Driver().Runs(other) && !fs.Judge.AllDroppedBy(other) }
	isOwn := func(l facts.Library) bool { return l.CUDA == major && managed(l.Source) }
	return slices.ContainsFunc(fs.Stock.Majors(), runs) && !slices.ContainsFunc(fs.Stock.Libraries, isOwn)
}

// withSymptoms has a dropped GPU account for the advice of a newer driver, and for each library's having no code.
func withSymptoms(fs *facts.Facts, f Finding) Finding {
	switch r := f.Reason.(type) {
	case model.MajorDropsGPU:
		if fs.Judge.AllDroppedBy(r.CUDA) {
			f = f.explains(driverFor(r.CUDA))
		}
		return f.explains(libraryCodeFor(r.GPU))
	case model.NoCodeForGPU:
		if r.Optional {
			return f.about(libraryCodeFor(r.GPU))
		}
	}
	return f
}

func gpuCodeRule(check string, depth Depth) Rule {
	return Rule{check, depth, func(fs *facts.Facts) (found []Finding) {
		for _, p := range fs.Parties() {
			for _, judged := range p.GPUCode {
				if judged.Check != check {
					continue
				}
				f := withSymptoms(fs, remarkIf(judged.Remark || fs.Command != nil && fs.Command.EndedWell(), judged.Reason)).affects(p)
				if lack, ok := judged.Reason.(model.NoCodeForGPU); ok && hasOnlySpecialKernels(fs, p, lack) {
					f = remark(model.Say("It has kernels only for newer GPUs than %s, which the packages that require it may do without", lack.GPU)).affects(p)
				}
				f.IsMet = fs.Command != nil && !judged.Remark
				found = append(found, f)
			}
		}
		return found
	}}
}

// hasOnlySpecialKernels holds for a dependency whose code is all for newer GPUs, as torchao's is on an A10. Those who
// use it do without. They can't do without a framework that they link.
func hasOnlySpecialKernels(fs *facts.Facts, p *facts.Package, lack model.NoCodeForGPU) bool {
	isOlder := func(served model.Served) bool { return served.Capability.Compare(lack.GPU.Capability) <= 0 }
	if lack.Library != nil || len(lack.Served) == 0 || slices.ContainsFunc(lack.Served, isOlder) || fs.IsChosen(p) {
		return false
	}
	return !slices.ContainsFunc(fs.Packages, func(other *facts.Package) bool {
		return slices.Contains(linkedFrameworks(other), p.Distribution())
	})
}
