package check

import (
	"slices"
	"strings"
	"sync"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/wants"
)

// declarations are a wheel's requirements on its own platform, under any extra.
type declarations struct {
	contents *contents
	// nvidia are those for the catalog's wheels, and others the rest.
	nvidia []nvidiaRequirement
	others []pydist.Requirement
	// carriers remembers findCarriers, which reads every Python file.
	carriers func() []pydist.Requirement
}

// nvidiaRequirement is a requirement for one of the catalog's wheels, or for some through cuda-toolkit.
type nvidiaRequirement struct {
	pydist.Requirement
	packages []*catalog.Package
}

func readDeclarations(c *contents) *declarations {
	d := &declarations{contents: c}
	d.carriers = sync.OnceValue(d.findCarriers)
	for _, r := range c.inv.Packages.Requirements(c.distribution) {
		r.Name = catalog.WholeWheel(r.Name)
		switch packages := advice.PackagesOf(r); {
		case packages != nil || r.Name == catalog.ToolkitWheel:
			d.nvidia = append(d.nvidia, nvidiaRequirement{r, packages})
		case r.Name != c.distribution.Name():
			d.others = append(d.others, r)
		}
	}
	return d
}

func (r nvidiaRequirement) names(u *use) bool { return slices.Contains(r.packages, u.item.Package()) }

// fits reports whether the requirement names a use's package, and allows a release that would do.
func (r nvidiaRequirement) fits(u *use) bool {
	switch {
	case !r.names(u) || !allows(r.Requirement, u.major):
		return false
	case r.Name == catalog.ToolkitWheel: // Where a symbol sets a minimum, the package's version is the toolkit's.
		return u.symbol == "" || !r.Range.Intersect(u.needed.Range).IsEmpty()
	}
	return u.needed.Name == "" || r.Name == u.needed.Name && !r.Range.Intersect(u.needed.Range).IsEmpty()
}

// pulls reports whether the requirement's wheels require a use's wheel in turn, as cuDNN's does cuBLAS's.
func (r nvidiaRequirement) pulls(u *use) bool {
	return allows(r.Requirement, u.major) &&
		slices.ContainsFunc(r.packages, func(p *catalog.Package) bool { return slices.Contains(p.Pulls(u.major), u.item.Package()) })
}

func allows(r pydist.Requirement, major int) bool {
	majors := inventory.MajorsOf(r)
	return majors == nil || slices.Contains(majors, major)
}

// supplies reports whether installing the wheel, with some extra, is known to bring a library.
func (d *declarations) supplies(u *use) bool {
	return slices.ContainsFunc(d.nvidia, func(r nvidiaRequirement) bool { return r.fits(u) || r.pulls(u) && !r.names(u) })
}

// findings compares the requirements with what the binaries use.
func (d *declarations) findings(u *uses) (findings []model.Finding) {
	blamed, told := map[string]bool{}, map[string]bool{}
	// A package's libraries share one finding, which is for the one with the strongest evidence.
	for _, evidence := range []model.Evidence{model.Linked, model.Called, model.Named} {
		for _, each := range u.all {
			if each.Evidence != evidence || each.Requirement != "" && told[each.Requirement] {
				continue
			}
			told[each.Requirement] = true
			if wrong := d.wrongFor(each, u); wrong != "" {
				blamed[wrong] = true
				reason := model.WrongRelease{WheelUse: each.WheelUse, Declared: wrong}
				findings = append(findings, model.Finding{Check: "wrong-major", Remark: !evidence.AtLoad(), Reason: reason})
			} else if d.supplies(each) {
				findings = append(findings, d.looseMinimum(each)...)
			} else {
				findings = append(findings, d.undeclared(each))
			}
		}
	}
	return append(findings, d.forOtherMajors(u, blamed)...)
}

// wrongFor returns a requirement that names a use's package and suits none of the wheel's builds, or "".
// One under an extra may be an alternative, but not if the binaries link the library.
func (d *declarations) wrongFor(one *use, u *uses) string {
	isSupplied := slices.ContainsFunc(d.nvidia, func(r nvidiaRequirement) bool { return r.fits(one) })
	for _, r := range d.nvidia {
		if r.names(one) && !slices.ContainsFunc(u.all, r.fits) && (one.Evidence.AtLoad() || !isSupplied) {
			return r.String()
		}
	}
	return ""
}

func (d *declarations) looseMinimum(u *use) []model.Finding {
	var declared []string
	for _, r := range d.nvidia {
		if r.fits(u) && r.Range.Minimum().Compare(u.needed.Range.Minimum()) >= 0 {
			return nil
		}
		if r.fits(u) || r.pulls(u) {
			declared = append(declared, r.String())
		}
	}
	if u.symbol == "" {
		return nil
	}
	return []model.Finding{remark("minimum", model.LooseMinimum{WheelUse: u.WheelUse, Declared: declared[0], Symbol: u.symbol})}
}

// undeclared is a problem only where the wheel alone shows that an install leaves the package broken.
func (d *declarations) undeclared(u *use) model.Finding {
	if u.Requirement == "" {
		return remark("undeclared", model.NoWheelToDeclare{WheelUse: u.WheelUse})
	}
	if u.optional || !u.Evidence.AtLoad() {
		return remark("undeclared", model.LeftToUsers{WheelUse: u.WheelUse})
	}
	for _, carrier := range d.carriers() {
		if allows(carrier, u.major) {
			return remark("undeclared", model.LeftToDependency{WheelUse: u.WheelUse, Dependency: carrier.Name})
		}
	}
	return problem("undeclared", model.NotDeclared{WheelUse: u.WheelUse})
}

func (d *declarations) requires(name string) bool {
	return slices.ContainsFunc(d.others, func(r pydist.Requirement) bool { return r.Name == name })
}

// forOtherMajors finds the requirements that every user gets, and that are for a major which no binary links.
func (d *declarations) forOtherMajors(u *uses, blamed map[string]bool) (findings []model.Finding) {
	for _, r := range d.contents.distribution.Requires(d.contents.inv.Platform()) {
		suits := slices.ContainsFunc(u.majors, func(major int) bool { return allows(r, major) })
		if u.certain && !suits && !blamed[r.String()] && inventory.MajorsToldBy(r) != nil {
			blamed[r.String()] = true
			findings = append(findings, problem("wrong-major", model.RequiresOtherMajor{Name: r.Name, Declared: r.String(), For: inventory.MajorsOf(r), Built: u.majors}))
		}
	}
	return findings
}

// findCarriers returns the dependencies that may bring CUDA's libraries. Their own requirements are not in this
// wheel, so the signs are these: the requirement speaks of CUDA, as libraft-cu12 and jax[cuda12] do; a binary
// links a library of that name, such as libtorch_cuda.so; or the Python code uses the likes of torch.cuda.
func (d *declarations) findCarriers() []pydist.Requirement {
	linked := map[string]bool{}
	for _, b := range d.contents.own {
		for _, link := range linksOf(b, inventory.Unmet) {
			linked[d.supplierOf(link.Target.Name)] = true
		}
	}
	modules := d.contents.cudaModules()
	return slices.DeleteFunc(slices.Clone(d.others), func(r pydist.Requirement) bool {
		return !speaksOfCUDA(r) && !linked[r.Name] && !modules[r.Name]
	})
}

func speaksOfCUDA(r pydist.Requirement) bool {
	isForCUDA := func(extra string) bool {
		return containsAny(extra, "cuda", "gpu", "ctk") || catalog.MajorInName("x-"+extra) != 0
	}
	return inventory.MajorsOf(r) != nil || slices.ContainsFunc(r.Extras, isForCUDA)
}

// supplierOf returns the dependency that a library from outside the wheel is named after, or "":
// torch for libtorch_cuda.so, and libraft-cu12 for libraft.so.
func (d *declarations) supplierOf(library string) string {
	for _, r := range d.others {
		if pydist.IsLibraryOf(r.Name, library) {
			return r.Name
		}
	}
	return ""
}

// cudaModules returns the normalized names that ".cuda" follows in the Python code, as "torch" in torch.cuda.
func (c *contents) cudaModules() map[string]bool {
	names := map[string]bool{}
	for _, path := range c.scripts {
		pieces := strings.Split(wants.CodeOf(c.inv.Host, path), ".cuda")
		for _, before := range pieces[:len(pieces)-1] {
			names[pydist.NormalizeName(before[len(strings.TrimRightFunc(before, isInName)):])] = true
		}
	}
	return names
}
