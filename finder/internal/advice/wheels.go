package advice

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/lists"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// wheelPlanner meets one need with wheels.
type wheelPlanner struct {
	*plan
	need need
}

// meet adds to the plan, or notes what stands in the way. It returns false if no wheel could meet the need.
func (p wheelPlanner) meet() bool {
	n, pkg := p.need, p.need.target.Package()
	offer, ok := n.item().Wheel(n.cuda, p.machine())
	needed := rangeOf(offer.Range).Intersect(n.versions)
	if !ok || !n.isPossible(needed) {
		return false
	}
	versions := needed.Intersect(p.allowed(offer.Name))
	installed := p.installed.Named(offer.Name)
	switch holdsIt := installed != nil && needed.Contains(installed.Version); {
	case holdsIt && (versions.Contains(installed.Version) || versions.IsEmpty()):
		if n.absent {
			repairer{p.plan}.recover(installed, n)
		}
	case versions.IsEmpty():
		p.hinder(model.VersionConflict{Needed: offer.Name + shortest(needed).String(), For: p.hurtNames(), Demands: describe(p.against(offer.Name, needed))})
	case p.installExtra(wheel(pkg, n.cuda, versions)), p.completePackage(wheel(pkg, n.cuda, versions)):
	default:
		p.installLoose(wheel(pkg, n.cuda, preferring(versions, p.declared(offer.Name))))
	}
	return true
}

func (p wheelPlanner) installLoose(r requirement) {
	r.Range = preferring(r.Range, p.inStep(r.pkg, r.cuda))
	all := p.withPulls(r)
	if obstacle := p.overwritten(all, p.need.target.Entry != nil); obstacle != nil {
		p.hinder(obstacle)
		return
	}
	if toolkit, ok := p.toolkitFor(r); ok {
		all[0] = r.broughtWithin(rangeOf(r.pkg.InToolkit(soleRelease(toolkit.Range))).Intersect(p.majorOnly(r)))
		all = slices.Concat([]requirement{toolkit}, all)
	}
	p.require(all...)
	if r.pkg.Stub {
		p.note(model.Say("%s is fetched from NVIDIA's own index as it installs, so a mirror of PyPI is not enough", r.Name))
	}
}

// majorOnly returns the range that only says which major a wheel is for, as "==12.*" does for nvidia-cusparse.
func (p wheelPlanner) majorOnly(r requirement) version.Range {
	for _, t := range p.allTargets() {
		if t.Package() == r.pkg {
			offer, _ := need{target: t}.item().Wheel(r.cuda, p.machine())
			return rangeOf(offer.Range)
		}
	}
	return version.Range{}
}

// toolkitFor returns the requirement of cuda-toolkit that should choose a wheel's version, if there is one.
// Only its metadata knows which cuSPARSE is of release 12.4.
func (p wheelPlanner) toolkitFor(r requirement) (requirement, bool) {
	toolkit := named(catalog.ToolkitWheel, p.allowed(catalog.ToolkitWheel))
	installed := p.installed.Named(catalog.ToolkitWheel)
	for _, d := range p.demandsOn(r.Name) {
		if d.through != nil && installed == nil {
			toolkit.Extras = lists.AppendNew(toolkit.Extras, d.through.Extras...)
		}
	}
	if toolkit.Extras != nil {
		return toolkit, !toolkit.Range.IsEmpty()
	}
	// The newest cuSPARSE would fail to load with the nvJitLink that is here.
	linker := p.wheelOf(catalog.LibraryNamed("nvJitLink").Package, r.cuda)
	if linker == nil || p.moving[linker.Name()] || !r.pkg.NeedsJitLinkOfItsRelease() || !implies(p.majorOnly(r), r.Range) {
		return toolkit, false
	}
	toolkit.Extras = []string{r.pkg.ToolkitExtra()}
	toolkit.Range = toolkit.Range.Intersect(ofRelease(linker.Version.Truncate(2)))
	if installed != nil {
		toolkit.Range = toolkit.Range.Intersect(exactly(installed.Version))
	}
	return toolkit, !toolkit.Range.IsEmpty()
}

// withPulls returns a wheel, and then those that the installer would add, or that must move with it. An installer
// heeds only the requirements that it is given, so each has the range that the installed packages allow.
func (p wheelPlanner) withPulls(r requirement) []requirement {
	all := []requirement{r}
	for _, pkg := range r.pkg.Pulls(r.cuda) {
		pulled := wheel(pkg, r.cuda, p.allowed(pkg.WheelFor(r.cuda)))
		if release := soleRelease(r.Range); r.pkg.IsCompiler() && release != "" {
			pulled.Range = preferring(pulled.Range, rangeOf(pkg.InToolkit(release)))
		}
		installed := p.installed.Named(pulled.Name)
		if !pulled.Range.IsEmpty() && (installed == nil || r.pkg.IsCompiler() && !pulled.Range.Contains(installed.Version)) {
			all = append(all, pulled.broughtWithin(version.Range{}))
		}
	}
	return all
}

// against returns the demands that rule out some versions, or all of them if none does so alone.
func (p wheelPlanner) against(name string, needed version.Range) []demand {
	all := slices.DeleteFunc(p.inForce(name), func(d demand) bool { return d.Range.IsAny() })
	alone := slices.DeleteFunc(slices.Clone(all), func(d demand) bool { return !d.Range.Intersect(needed).IsEmpty() })
	if len(alone) > 0 {
		return alone
	}
	return all
}

// overwritten returns the obstacle if any of some wheels has the files of another major's, or nil. Wheels that
// share only headers get by, unless it is such files that are needed.
func (p wheelPlanner) overwritten(wheels []requirement, countHeaders bool) model.Reason {
	for i, r := range wheels {
		if other := p.rivalOf(r, countHeaders && i == 0); other != "" {
			obstacle := model.WouldOverwrite{Wheel: r.Name, For: p.hurtNames(), Other: other, Demands: describe(p.inForce(other))}
			if i > 0 {
				obstacle.PulledBy = wheels[0].Name
			}
			return obstacle
		}
	}
	return nil
}

// hurtNames leaves out NVIDIA's own wheels, which nobody would put in an environment of their own.
func (p wheelPlanner) hurtNames() (names []string) {
	for _, d := range p.need.affected {
		if catalog.PackageOfWheel(d.Name()) == nil {
			names = append(names, d.Name())
		}
	}
	return names
}

// majorOf returns the major of one of the catalog's wheels, or zero.
func majorOf(d *pydist.Distribution) int {
	majors := inventory.MajorsOf(pydist.Requirement{Name: d.Name(), Range: exactly(d.Version)})
	return cmp.Or(majors...)
}
