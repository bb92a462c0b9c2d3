package doctor

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
)

// causeCheck looks for what lies between packages: a broken requirement, or a build for another framework. Such a
// cause makes libraries and symbols look absent, so it comes first, and takes in the findings that follow from it.
type causeCheck struct {
	inv      *inventory.Inventory
	surveyor *needs.Surveyor
	found    *findings
	// causes are in the order of mending. ofRequired has the broken requirements, by the name that is required.
	causes     []*finding
	ofRequired map[string]*finding
	ofPackage  map[string]*finding
}

// checkCauses runs after the other checks, whose problems tell it which packages fail.
func checkCauses(surveyor *needs.Surveyor, found *findings, packages []examined) {
	c := &causeCheck{found.session.Inventory, surveyor, found, nil, map[string]*finding{}, map[string]*finding{}}
	failing := found.hurtPackages(followsFromCause)
	for _, p := range packages {
		c.checkRequirements(p, failing[p.Package])
	}
	c.mergeRequirements()
	for _, p := range packages {
		if c.ofPackage[p.Package] == nil && len(p.Distributions()) > 0 {
			c.checkFrameworks(p, failing[p.Package])
		}
	}
	c.fold()
}

// followsFromCause holds for the kinds of problem that a cause between packages may account for.
func followsFromCause(f *finding) bool {
	return !f.Remark && slices.Contains([]string{"unmet-need", "mismatch", "missing-dependency", "import-fails", "failed-load"}, f.Check)
}

func (c *causeCheck) add(check string, reason model.Reason) *finding {
	f := c.found.problem(check, reason)
	if !slices.Contains(c.causes, f) {
		c.causes = append(c.causes, f)
	}
	return f
}

func (c *causeCheck) explains(f *finding, p examined) {
	f.hurts(p)
	if c.ofPackage[p.Package] == nil {
		c.ofPackage[p.Package] = f
	}
}

// checkRequirements looks at what a package requires of other GPU packages. CUDA's own wheels are judged by their files.
func (c *causeCheck) checkRequirements(p examined, isFailing bool) {
	for _, d := range p.Distributions() {
		for _, demand := range c.inv.Packages.Demands().Of(d) {
			isBroken := demand.Use == pydist.Certain && !c.inv.Sites.Distributions.Meets(demand.Requirement) && !catalog.IsCUDAWheel(demand.Name)
			if !isBroken || !c.isFrameworkOf(p, demand.Name, isFailing) {
				continue
			}
			if c.ofRequired[demand.Name] == nil {
				c.ofRequired[demand.Name] = c.add("broken-requirement", c.found.session.Adviser.BrokenRequirement(demand.Name))
			}
			c.explains(c.ofRequired[demand.Name], p)
		}
	}
}

// isFrameworkOf reports whether a required name is that of a package which uses CUDA, or which a package links.
// For one that isn't installed, only the names of the libraries that are missed can tell.
func (c *causeCheck) isFrameworkOf(p examined, name string, isFailing bool) bool {
	d := c.inv.Sites.Distributions.Named(name)
	return d != nil && c.surveyor.Wants.UsesCUDA(d) || slices.ContainsFunc(p.Outcomes, func(o *needs.Outcome) bool {
		if d != nil {
			return slices.Contains(o.Frameworks, d)
		}
		return isFailing && slices.ContainsFunc(o.Load.Faults, func(fault inventory.Fault) bool { return isAbsentLibraryOf(name, fault) })
	})
}

// mergeRequirements takes a broken requirement into another, if the other's package is what broke it: by bringing
// the wrong release along, as a downgraded torch does its triton, or by being alone in asking for another.
func (c *causeCheck) mergeRequirements() {
	for _, f := range slices.Clone(c.causes) {
		broken := f.Reason.(model.BrokenRequirement)
		for _, demand := range c.inv.Packages.Demands().On(broken.Required.Name) {
			into := c.ofRequired[demand.By.Name()]
			if into == nil || into == f || !slices.Contains(c.causes, into) {
				continue
			}
			if c.inv.Sites.Distributions.Meets(demand.Requirement) || len(broken.Demands) == 1 && len(into.Packages) > 1 {
				c.ofRequired[broken.Required.Name], c.causes = into, slices.DeleteFunc(c.causes, func(each *finding) bool { return each == f })
				c.found.merge(f, into)
				into.remedy.Also(f.Reason)
				break
			}
		}
	}
}

// checkFrameworks looks for a framework that a package links, and wasn't built for.
func (c *causeCheck) checkFrameworks(p examined, isFailing bool) {
	for _, o := range p.Outcomes {
		for _, d := range o.Frameworks {
			check, reason := "cpu-framework", c.lacksCUDA(p, o, d)
			if reason == nil && isFailing && c.isBuiltOn(p, o, d) {
				check, reason = "other-framework", c.builtForAnother(p, o, d)
			}
			if reason == nil {
				continue
			}
			// A framework that is about to move may well suit the package afterwards.
			if broken := c.ofRequired[d.Name()]; broken != nil {
				broken.remedy.Also(reason)
				c.explains(broken, p)
			} else {
				c.explains(c.add(check, reason), p)
			}
			return
		}
	}
}

// isBuiltOn tells a framework from a package that only happens to bundle a library of the wanted name.
func (c *causeCheck) isBuiltOn(p examined, o *needs.Outcome, framework *pydist.Distribution) bool {
	return c.inv.Packages.Requires(p.Distributions()[0], framework.Name()) ||
		slices.ContainsFunc(o.Binary.Links, func(link inventory.Link) bool { return pydist.IsLibraryOf(framework.Name(), link.Target.Name) })
}

// lacksCUDA returns a reason if a binary misses a library that is named for CUDA, and its framework has none.
func (c *causeCheck) lacksCUDA(p examined, o *needs.Outcome, framework *pydist.Distribution) model.Reason {
	for _, fault := range o.Load.Faults {
		missing, _ := fault.Reason.(model.Missing)
		isHalf := missing.Target.Component == "" && strings.Contains(strings.ToLower(missing.Target.Name), "cuda")
		if isHalf && !c.hasCUDA(framework) && !c.hasBuildForCPU(p, framework) {
			return model.FrameworkLacksCUDA{
				Package: p.Distributions()[0].Release(), Framework: framework.Release(), Path: missing.NeededBy, Library: fault.Library, CUDA: p.CUDA,
			}
		}
	}
	return nil
}

func (c *causeCheck) hasCUDA(d *pydist.Distribution) bool {
	survey := c.surveyor.Installed(d)
	return survey == nil || survey.Accounts[0].HasCUDA()
}

// hasBuildForCPU reports whether some binary of a package loads with a framework as it is.
func (c *causeCheck) hasBuildForCPU(p examined, framework *pydist.Distribution) bool {
	return slices.ContainsFunc(p.Outcomes, func(o *needs.Outcome) bool { return o.Load.OK() && slices.Contains(o.Frameworks, framework) })
}

// builtForAnother returns a reason if a package is of another major than its framework, or lacks a symbol of it.
func (c *causeCheck) builtForAnother(p examined, o *needs.Outcome, framework *pydist.Distribution) model.Reason {
	reason := model.BuiltForAnother{Package: p.Distributions()[0].Release(), Framework: framework.Release(), Path: o.Binary.Path, CUDA: p.Major}
	if survey := c.surveyor.Installed(framework); survey != nil {
		reason.FrameworkCUDA = survey.Major
	}
	for _, fault := range o.Load.Faults {
		if neededBy, symbols := symbolsLackedBy(fault.Reason, reason.Framework); symbols != nil && neededBy.Owner != reason.Framework {
			reason.Path, reason.Symbols = neededBy.Path, symbols
		}
	}
	if reason.Symbols == nil && (reason.CUDA == 0 || reason.FrameworkCUDA == 0 || reason.CUDA == reason.FrameworkCUDA) {
		return nil
	}
	return reason
}

func symbolsLackedBy(fault model.Reason, framework model.Release) (neededBy model.File, symbols []string) {
	switch r := fault.(type) {
	case model.MissingSymbols:
		if r.Library.Owner == framework {
			return r.NeededBy, r.Symbols
		}
	case model.UndefinedSymbols:
		if slices.ContainsFunc(r.Linked, func(file model.File) bool { return file.Owner == framework }) {
			return r.NeededBy, r.Symbols
		}
	}
	return neededBy, nil
}

// fold takes what follows from a cause into it, and puts the causes first.
func (c *causeCheck) fold() {
	if c.causes == nil {
		return
	}
	for _, f := range slices.Clone(c.found.list) {
		if into := c.causeOf(f); into != nil {
			c.found.merge(f, into)
		} else if followsFromCause(f) {
			f.Packages = slices.DeleteFunc(f.Packages, func(name string) bool { return c.ofPackage[name] != nil })
		}
	}
	rest := slices.DeleteFunc(c.found.list, func(f *finding) bool { return slices.Contains(c.causes, f) })
	c.found.list = slices.Concat(c.causes, rest)
}

// causeOf returns the cause that accounts for a whole finding, or nil.
func (c *causeCheck) causeOf(f *finding) *finding {
	if collision, ok := f.Reason.(model.Collision); ok { // A framework of the wrong release brings its own wheels.
		for _, demand := range slices.Concat(c.inv.Packages.Demands().On(collision.First.Name), c.inv.Packages.Demands().On(collision.Second.Name)) {
			if broken := c.ofRequired[demand.By.Name()]; broken != nil {
				return broken
			}
		}
	}
	explained := slices.DeleteFunc(slices.Clone(f.Packages), func(name string) bool { return c.ofPackage[name] == nil })
	// A library that other packages lack too is absent in its own right. An error that they share is not.
	if !followsFromCause(f) || len(explained) == 0 || f.Check == "unmet-need" && len(explained) < len(f.Packages) {
		return nil
	}
	into := c.ofPackage[explained[0]]
	if broken, ok := into.Reason.(model.BrokenRequirement); ok {
		return c.ofRequired[broken.Required.Name]
	}
	return into
}
