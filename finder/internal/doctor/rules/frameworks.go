package rules

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/wants"
)

// A framework is a package whose libraries others link, or whose CUDA they share. Those are its companions.
var frameworkRules = []Rule{
	{"cpu-framework", BetweenPackages, frameworksWithoutCUDA},
	{"other-framework", BetweenPackages, buildsForAnotherFramework},
	{"other-framework", BetweenPackages, companionsForAnotherMajor},
}

// frameworksWithoutCUDA finds a package that links the CUDA half of a framework's build for the CPU: vllm over
// torch 2.9.0+cpu, which has no libtorch_cuda.so.
func frameworksWithoutCUDA(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		for _, framework := range linkedFrameworks(p) {
			halves := absentHalves(p, framework)
			if halves == nil || hasCUDA(fs, framework) || hasBuildForCPU(p, framework) {
				continue
			}
			f := problem(model.FrameworkLacksCUDA{
				Package: p.Distribution().Release(), Framework: framework.Release(), Path: halves[0].NeededBy, Library: halves[0].Target.Name, CUDA: p.CUDA,
			})
			for _, half := range halves {
				f = f.explains(library(half.Target, 0))
			}
			found = append(found, blamingFramework(f, p, framework).explains(cudaOf(p), cpuBuild(framework.Name())))
		}
	}
	return found
}

// absentHalves returns the libraries that are named for CUDA, and that the binaries which link a framework miss.
func absentHalves(p *facts.Package, framework *pydist.Distribution) (halves []model.Missing) {
	for _, o := range p.Outcomes {
		for _, fault := range o.Load.Faults {
			missing, _ := fault.Reason.(model.Missing)
			isHalf := missing.Target.Component == "" && strings.Contains(strings.ToLower(missing.Target.Name), "cuda")
			if isHalf && slices.Contains(o.Frameworks, framework) {
				halves = append(halves, missing)
			}
		}
	}
	return halves
}

func hasCUDA(fs *facts.Facts, d *pydist.Distribution) bool {
	survey := fs.SurveyOf(d)
	return survey == nil || survey.Usages[0].HasCUDA()
}

// hasBuildForCPU reports whether some binary of a package loads with a framework as it is.
func hasBuildForCPU(p *facts.Package, framework *pydist.Distribution) bool {
	return slices.ContainsFunc(p.Outcomes, func(o *needs.Outcome) bool { return o.Load.OK() && slices.Contains(o.Frameworks, framework) })
}

// buildsForAnotherFramework finds a package that fails for want of its framework's symbols, though no requirement
// is broken: a flash-attn that was compiled against last year's torch.
func buildsForAnotherFramework(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		for _, framework := range linkedFrameworks(p) {
			if path, symbols := symbolsLacked(p, framework); symbols != nil && isBuiltOn(fs, p, framework) {
				reason := builtForAnother(fs, p, framework)
				reason.Path, reason.Symbols = path, symbols
				found = append(found, blamingFramework(problem(reason), p, framework))
			}
		}
	}
	return found
}

// symbolsLacked returns the first binary among a package's troubles that lacks some symbols of a framework, and those.
func symbolsLacked(p *facts.Package, framework *pydist.Distribution) (path string, symbols []string) {
	for _, t := range p.Troubles {
		if !slices.Contains(frameworksLackingSymbols(t.Reason()), framework.Release()) {
			continue
		}
		switch r := t.Reason().(type) {
		case model.MissingSymbols:
			return r.NeededBy.Path, r.Symbols
		case model.UndefinedSymbols:
			return r.NeededBy.Path, r.Symbols
		}
	}
	return "", nil
}

// companionsForAnotherMajor finds a package that shares its framework's CUDA, and has no build for that major:
// bitsandbytes 0.45 picks its file by torch's CUDA, and has none for 13. The other major's wheels would cure nothing.
// Where those are installed all the same, it may work, so that is only a remark.
func companionsForAnotherMajor(fs *facts.Facts) (found []Finding) {
	for _, p := range fs.Packages {
		for _, framework := range sharedFrameworks(fs, p) {
			majors, major := p.Usages[0].Majors, majorOf(fs, framework)
			if majors == nil || major == 0 || slices.Contains(majors, major) {
				continue
			}
			f := blamingFramework(remarkIf(p.Troubles == nil, builtForAnother(fs, p, framework)), p, framework)
			found = append(found, f.explains(cudaOf(p)).doubts(p, model.SuitsItsFramework, framework.Name()))
		}
	}
	return found
}

// sharedFrameworks returns those that a package is built on. If it links some of CUDA, and neither its name nor its
// requirements provide for that, it also counts on the GPU packages that it requires to bring it.
func sharedFrameworks(fs *facts.Facts, p *facts.Package) []*pydist.Distribution {
	frameworks := slices.DeleteFunc(linkedFrameworks(p), func(d *pydist.Distribution) bool { return !isBuiltOn(fs, p, d) })
	if frameworks != nil || p.Distribution() == nil || catalog.MajorInName(p.Distribution().Name()) != 0 {
		return frameworks
	}
	isLinked := func(w wants.Want) bool { return w.Evidence.AtLoad() && !w.Target.Driver }
	isRequired := func(w wants.Want) bool { return w.Evidence == model.Required }
	if own := p.Usages[0].Wants; !slices.ContainsFunc(own, isLinked) || slices.ContainsFunc(own, isRequired) {
		return nil
	}
	return slices.DeleteFunc(requirementsOf(fs.Inv, p), func(d *pydist.Distribution) bool { return !fs.UsesCUDA(d) })
}

func builtForAnother(fs *facts.Facts, p *facts.Package, framework *pydist.Distribution) model.BuiltForAnother {
	return model.BuiltForAnother{
		Package: p.Distribution().Release(), Framework: framework.Release(), CUDA: p.Major, FrameworkCUDA: majorOf(fs, framework),
	}
}

// blamingFramework lets a broken requirement on the framework take the finding in, since another release may suit.
func blamingFramework(f Finding, p *facts.Package, framework *pydist.Distribution) Finding {
	return f.stops(p).about(interfaceOf(framework.Name())).explains(linkOf(p, framework.Name()))
}

// linkedFrameworks returns the distributions whose libraries a package's binaries link.
func linkedFrameworks(p *facts.Package) (frameworks []*pydist.Distribution) {
	for _, o := range p.Outcomes {
		for _, d := range o.Frameworks {
			if p.Distribution() != nil && !slices.Contains(frameworks, d) {
				frameworks = append(frameworks, d)
			}
		}
	}
	return frameworks
}

// isBuiltOn tells a framework from a package that only happens to bundle a library of the wanted name.
func isBuiltOn(fs *facts.Facts, p *facts.Package, framework *pydist.Distribution) bool {
	isIts := func(link inventory.Link) bool { return pydist.IsLibraryOf(framework.Name(), link.Target.Name) }
	return fs.Inv.Packages.Requires(p.Distribution(), framework.Name()) ||
		slices.ContainsFunc(p.Outcomes, func(o *needs.Outcome) bool { return slices.ContainsFunc(o.Binary.Links, isIts) })
}
