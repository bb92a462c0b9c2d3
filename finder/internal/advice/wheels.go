package advice

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// installWheel meets a need, or notes what stands in the way. It returns false if no wheel could meet it.
func (p *plan) installWheel(n need) bool {
	pkg := n.target.Package()
	offer, ok := n.item().Wheel(n.cuda, p.platform())
	needed := rangeOf(offer.Range).Intersect(n.versions)
	if !ok || !n.isPossible(needed) {
		return false
	}
	versions := needed.Intersect(p.allowed(offer.Name))
	installed := p.demands.installed.Named(offer.Name)
	switch holdsIt := installed != nil && needed.Contains(installed.Version); {
	case holdsIt && (versions.Contains(installed.Version) || versions.IsEmpty()):
		if n.absent {
			p.recover(installed, n)
		}
	case versions.IsEmpty():
		p.hinder(model.VersionConflict{Needed: offer.Name + shortest(needed).String(), For: p.hurtNames(), Demands: describe(p.against(offer.Name, needed))})
	case p.installExtra(wheel(pkg, n.cuda, versions)), p.completePackage(wheel(pkg, n.cuda, versions)):
	default:
		p.installLoose(wheel(pkg, n.cuda, preferring(versions, p.declared(offer.Name))), n)
	}
	return true
}

func (p *plan) installLoose(r requirement, n need) {
	r.Range = preferring(r.Range, p.inStep(r.pkg, r.cuda))
	all := p.withPulls(r)
	if obstacle := p.overwritten(all, n.target.Entry != nil); obstacle != nil {
		p.hinder(obstacle)
		return
	}
	if toolkit, ok := p.toolkitFor(r); ok {
		all[0] = r.broughtWithin(rangeOf(r.pkg.InToolkit(soleRelease(toolkit.Range))).Intersect(p.majorOnly(r)))
		all = slices.Concat([]requirement{toolkit}, all)
	}
	p.require(all...)
	if r.pkg.Stub {
		p.notes = appendNew(p.notes, model.Reason(model.FetchedFromNVIDIA{Wheel: r.Name}))
	}
}

// majorOnly returns the range that only says which major a wheel is for, as "==12.*" does for nvidia-cusparse.
func (p *plan) majorOnly(r requirement) version.Range {
	for _, t := range p.allTargets() {
		if t.Package() == r.pkg {
			offer, _ := need{target: t}.item().Wheel(r.cuda, p.platform())
			return rangeOf(offer.Range)
		}
	}
	return version.Range{}
}

// toolkitFor returns the requirement of cuda-toolkit that should choose a wheel's version, if there is one.
// Only its metadata knows which cuSPARSE is of release 12.4.
func (p *plan) toolkitFor(r requirement) (requirement, bool) {
	toolkit := requirement{Requirement: pydist.Requirement{Name: catalog.ToolkitWheel, Range: p.allowed(catalog.ToolkitWheel)}}
	installed := p.demands.installed.Named(catalog.ToolkitWheel)
	for _, d := range p.demands.on(r.Name) {
		if d.through != nil && installed == nil {
			toolkit.Extras = appendNew(toolkit.Extras, d.through.Extras...)
		}
	}
	if toolkit.Extras != nil {
		return toolkit, !toolkit.Range.IsEmpty()
	}
	// The newest cuSPARSE would fail to load with the nvJitLink that is here.
	linker := p.wheelOf(catalog.LibraryNamed("nvJitLink").Package, r.cuda)
	if linker == nil || p.moves(linker.Name()) || !r.pkg.NeedsJitLinkOfItsRelease() || !implies(p.majorOnly(r), r.Range) {
		return toolkit, false
	}
	toolkit.Extras = []string{r.pkg.ToolkitExtra()}
	toolkit.Range = toolkit.Range.Intersect(ofRelease(linker.Version.Truncate(2)))
	if installed != nil {
		toolkit.Range = toolkit.Range.Intersect(rangeOf("==" + string(installed.Version)))
	}
	return toolkit, !toolkit.Range.IsEmpty()
}

// withPulls returns a wheel, and then those that the installer would add, or that must move with it. An installer
// heeds only the requirements that it is given, so each has the range that the installed packages allow.
func (p *plan) withPulls(r requirement) []requirement {
	all := []requirement{r}
	for _, pkg := range r.pkg.Pulls(r.cuda) {
		pulled := wheel(pkg, r.cuda, p.allowed(pkg.WheelFor(r.cuda)))
		if release := soleRelease(r.Range); r.pkg.IsCompiler() && release != "" {
			pulled.Range = preferring(pulled.Range, rangeOf(pkg.InToolkit(release)))
		}
		installed := p.demands.installed.Named(pulled.Name)
		if !pulled.Range.IsEmpty() && (installed == nil || r.pkg.IsCompiler() && !pulled.Range.Contains(installed.Version)) {
			all = append(all, pulled.broughtWithin(version.Range{}))
		}
	}
	return all
}

// allowed returns the versions of a wheel that the installed packages, and the plan so far, allow.
func (p *plan) allowed(name string) version.Range {
	allowed := allowedBy(p.inForce(name))
	if planned := p.planned(name); planned != nil {
		return allowed.Intersect(planned.Range)
	}
	return allowed
}

// inForce returns the demands on a wheel that outlast the plan.
func (p *plan) inForce(name string) []demand {
	return slices.DeleteFunc(slices.Clone(p.demands.on(name)), func(d demand) bool {
		return slices.Contains(p.remove, d.By) || p.moves(d.By.Name())
	})
}

// moves reports whether a need calls for another version of an installed wheel.
func (p *plan) moves(name string) bool {
	return slices.ContainsFunc(p.needs, func(n need) bool {
		if n.target.Package().WheelFor(n.cuda) != name {
			return false
		}
		installed := p.demands.installed.Named(name)
		return installed != nil && !n.versions.Contains(installed.Version)
	})
}

// against returns the demands that rule out some versions, or all of them if none does so alone.
func (p *plan) against(name string, needed version.Range) []demand {
	all := slices.DeleteFunc(p.inForce(name), func(d demand) bool { return d.Range.IsAny() })
	alone := slices.DeleteFunc(slices.Clone(all), func(d demand) bool { return !d.Range.Intersect(needed).IsEmpty() })
	if len(alone) > 0 {
		return alone
	}
	return all
}

// wheelOf returns a package's installed wheel for a major, or nil. A placeholder doesn't count.
func (a *Adviser) wheelOf(pkg *catalog.Package, cuda int) *pydist.Distribution {
	d := a.demands.installed.Named(pkg.WheelFor(cuda))
	if d == nil || pkg.FollowsCUDA && d.Version.Major() != cuda {
		return nil
	}
	return d
}

// majorOf returns the major of one of the catalog's wheels, or zero.
func majorOf(d *pydist.Distribution) int {
	majors := inventory.MajorsOf(pydist.Requirement{Name: d.Name(), Range: rangeOf("==" + string(d.Version))})
	return cmp.Or(majors...)
}
