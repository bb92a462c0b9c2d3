package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// foldSymptoms takes into a problem what only follows from it further up. A package whose libraries can't be loaded
// leaves them unloaded for every package above it, and its preloader stops short.
func foldSymptoms(inv *inventory.Inventory, found *findings, packages []examined) {
	if !slices.ContainsFunc(found.list, keepsFromLoading) {
		return
	}
	for _, f := range slices.Clone(found.list) {
		if root := rootOf(inv, found, packages, f); !f.Remark && root != nil {
			found.merge(f, root)
		}
	}
}

// keepsFromLoading holds for a problem with some package's own files, or with what it requires.
func keepsFromLoading(f *finding) bool {
	_, isSymptom := f.Reason.(model.NotLoadedFirst)
	return !f.Remark && !isSymptom && !isOnlyOutOfReach(f.Reason) && slices.Contains([]string{
		"broken-requirement", "other-framework", "cpu-framework", "unmet-need", "missing-dependency", "mismatch", "collision",
		"damaged-wheel", "damaged-file",
	}, f.Check)
}

// rootOf returns the problem that a finding is a symptom of, or nil.
func rootOf(inv *inventory.Inventory, found *findings, packages []examined, f *finding) *finding {
	var isRoot func(root *finding) bool
	switch reason := f.Reason.(type) {
	case model.NotLoadedFirst:
		isRoot = func(root *finding) bool { return root.names(reason.Holder) }
	case model.UnmetNeeds:
		isRoot = func(root *finding) bool {
			return bringsAll(inv, root, reason.Problems) || isOnlyOutOfReach(reason) && root.liesBelowAll(inv, f.among(packages))
		}
	case model.ImportFails:
		isRoot = func(root *finding) bool {
			return reason.Seen.LacksModule() && root.Check == "unmet-need" && root.installsRequirementsOf(inv, f.among(packages))
		}
	default:
		return nil
	}
	at := slices.IndexFunc(found.list, func(root *finding) bool { return root != f && keepsFromLoading(root) && isRoot(root) })
	if at < 0 {
		return nil
	}
	return found.list[at]
}

// bringsAll reports whether some absent libraries are all those of the package that a broken requirement is for.
func bringsAll(inv *inventory.Inventory, root *finding, problems []*model.Problem) bool {
	broken, isBroken := root.Reason.(model.BrokenRequirement)
	return isBroken && !slices.ContainsFunc(problems, func(problem *model.Problem) bool {
		missing, isMissing := problem.Reason.(model.Missing)
		return !isMissing || !inv.FileTarget(missing.Target.Name).IsForeign() || !pydist.IsLibraryOf(broken.Required.Name, missing.Target.Name)
	})
}

// liesBelowAll reports whether a finding hurts something that each of some packages requires.
func (f *finding) liesBelowAll(inv *inventory.Inventory, packages []examined) bool {
	isAbove := func(d *pydist.Distribution) bool {
		return slices.ContainsFunc(d.Requires(inv.Platform()), func(r pydist.Requirement) bool { return f.names(r.Name) })
	}
	return len(packages) > 0 && !slices.ContainsFunc(packages, func(p examined) bool { return !slices.ContainsFunc(p.Distributions(), isAbove) })
}

// installsRequirementsOf reports whether a finding hurts a package that was installed without its requirements.
// Its cure then installs those too.
func (f *finding) installsRequirementsOf(inv *inventory.Inventory, packages []examined) bool {
	isAbsent := func(r pydist.Requirement) bool {
		return !catalog.IsCUDAWheel(r.Name) && inv.Sites.Distributions.Named(r.Name) == nil
	}
	return slices.ContainsFunc(f.among(packages), func(p examined) bool {
		return slices.ContainsFunc(p.Distributions(), func(d *pydist.Distribution) bool { return slices.ContainsFunc(d.Requires(inv.Platform()), isAbsent) })
	})
}

func (f *finding) names(distribution string) bool {
	return slices.ContainsFunc(f.Packages, func(name string) bool { return pydist.NormalizeName(name) == distribution })
}

// among returns those of some packages that a finding hurts.
func (f *finding) among(packages []examined) []examined {
	return slices.DeleteFunc(slices.Clone(packages), func(p examined) bool { return !slices.Contains(f.Packages, p.Package) })
}
