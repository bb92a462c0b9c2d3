package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/wants"
)

// cpuCheck looks for builds that have no CUDA in them.
type cpuCheck struct {
	surveyor  *needs.Surveyor
	found     *findings
	hasDriver bool
}

// run looks at the packages that were named. If none was, and there is a driver, it looks for any that calls itself
// a build for the CPU.
func (c cpuCheck) run(packages []examined, areNamed bool) {
	if areNamed {
		for _, p := range packages {
			if own := p.Subject.Distributions; len(own) == 1 && !slices.ContainsFunc(p.Accounts, (*wants.Account).HasCUDA) {
				c.checkNamed(p, own[0])
			}
		}
	} else if c.hasDriver {
		for _, d := range c.found.session.Inventory.Packages.Installed() {
			if c.surveyor.Wants.SaysCPU(d) && !isToldOf(c.found, d) {
				c.found.remark("no-cuda", model.NoCUDABuild{Package: d.Release()})
			}
		}
	}
}

// checkNamed makes a problem only where the package shows that it has a build or a plug-in for the GPU. Without that,
// one that names some of CUDA's files may open them, and so nothing is said.
func (c cpuCheck) checkNamed(p examined, d *pydist.Distribution) {
	reason := model.NoCUDABuild{Package: d.Release()}
	hasOtherBuild := p.Accounts[0].SaysCPU() || len(needs.NewRemedy(c.found.session, &model.Problem{Reason: reason}).Cure().Commands) > 0
	if hasOtherBuild || !slices.ContainsFunc(p.Libraries, func(need model.Need) bool { return need.Driver || need.Found != nil }) {
		c.found.add("no-cuda", !hasOtherBuild || !c.hasDriver, reason).hurts(p)
	}
}

func isToldOf(found *findings, d *pydist.Distribution) bool {
	return slices.ContainsFunc(found.list, func(f *finding) bool {
		lacks, _ := f.Reason.(model.FrameworkLacksCUDA)
		return lacks.Framework == d.Release()
	})
}
