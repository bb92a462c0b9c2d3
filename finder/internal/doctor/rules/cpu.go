package rules

import (
	"slices"

	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
)

var cpuRules = []Rule{
	{"no-cuda", BetweenPackages, namedPackagesWithoutCUDA},
	{"no-cuda", InPackage, buildsForTheCPU},
}

// namedPackagesWithoutCUDA finds a package that the user named, and that has no CUDA in it: jax without its plug-in.
// That is a problem only where it shows that it has a build or a plug-in for the GPU. Without that, one that names some
// of CUDA's files may open them, and so nothing is said.
func namedPackagesWithoutCUDA(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		if !p.IsNamed || p.HasCUDA || p.Distribution() == nil {
			continue
		}
		reason := model.NoCUDABuild{Package: p.Distribution().Release()}
		hasOtherBuild := p.Usages[0].SaysCPU() || fs.Session.Adviser.CureFor(nil, &model.Problem{Reason: reason}).Commands != nil
		mayOpenSome := slices.ContainsFunc(p.Libraries, func(need model.Need) bool { return need.Driver || need.Found != nil })
		if hasOtherBuild || !mayOpenSome {
			found = append(found, remarkIf(!hasOtherBuild || !hasDriver(fs), reason).affects(p))
		}
	}
	return found
}

// buildsForTheCPU finds a package that calls itself one, on a machine with a driver: torch 2.9.0+cpu.
func buildsForTheCPU(fs *facts.Facts) (found []Finding) {
	if fs.AreNamed || !hasDriver(fs) {
		return nil
	}
	for _, d := range fs.Inv.Packages.Installed() {
		if fs.SaysCPU(d) {
			found = append(found, remark(model.NoCUDABuild{Package: d.Release()}).about(cpuBuild(d.Name())))
		}
	}
	return found
}

func hasDriver(fs *facts.Facts) bool { return fs.Inv.Driver().Path != "" || fs.Inv.Driver().Given }
