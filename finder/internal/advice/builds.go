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

// buildPlanner gets CUDA into a package whose installed build has none.
type buildPlanner struct{ *plan }

// addCUDA installs a package's own plug-in for a major that the machine runs, or else says which build to get.
func (p buildPlanner) addCUDA(d *pydist.Distribution) {
	majors := p.likeliestFirst(p.runnableMajors())
	for _, cuda := range majors {
		if extra := p.plugInExtra(d, cuda); extra != "" && p.canAskFor(d) {
			r := named(d.Name(), p.plugInVersions(d))
			r.Extras = []string{extra}
			p.require(r)
			p.holdUsersOf(cuda)
			return
		}
	}
	const mostNamed = 2
	p.note(model.GetCUDABuild{
		Package: d.Name(), Majors: majors[:min(len(majors), mostNamed)], IsForMachine: p.inv.Driver().Version != "", HomePage: d.HomePage(),
	})
}

// plugInVersions lets an installer keep the installed release, or else step back to an earlier patch of it. An index
// may have a package's latest patch before it has the plug-in's.
func (p buildPlanner) plugInVersions(d *pydist.Distribution) version.Range {
	first := d.Version.Truncate(2)
	if first == "" || first.Compare(d.Version) >= 0 || !d.FromIndex() {
		return exactly(d.Version)
	}
	return preferring(atLeast(first).Intersect(rangeOf("<="+string(d.Version))), p.allowed(d.Name()))
}

// replaceFramework has only advice to give: which index has which build of a framework is in no metadata.
func (p buildPlanner) replaceFramework(framework *pydist.Distribution, cuda int) {
	majors := []int{cuda}
	if cuda == 0 {
		majors = p.likeliestFirst(p.runnableMajors())
	}
	p.note(model.GetCUDABuild{Package: framework.Name(), Majors: majors, HomePage: framework.HomePage()})
}

// likeliestFirst puts the majors that the environment has already ahead of the rest, and the newer ahead of the older.
func (p buildPlanner) likeliestFirst(majors []int) []int {
	installed := p.installedMajors()
	rank := func(major int) []int { return []int{points(slices.Contains(installed, major)), major} }
	return slices.SortedFunc(slices.Values(majors), func(a, b int) int { return slices.Compare(rank(b), rank(a)) })
}

// plugInExtra returns the extra that brings a package's own code for a major, or "". Of several, it prefers one that
// also brings CUDA's libraries, then one that is named for the major, and then the smallest.
func (p buildPlanner) plugInExtra(d *pydist.Distribution, cuda int) (best string) {
	var bestRank []int
	for _, extra := range d.Extras() {
		absent := slices.DeleteFunc(d.AddedBy(p.platform, extra), p.installed.Meets)
		isNamedFor := catalog.MajorInName("-"+extra) == cuda
		isOwnCode := func(r pydist.Requirement) bool { return !catalog.IsCUDAWheel(r.Name) }
		isUnrelated := func(r pydist.Requirement) bool { return !slices.Contains(inventory.MajorsOf(r), cuda) }
		if !slices.ContainsFunc(absent, isOwnCode) || !isNamedFor && slices.ContainsFunc(absent, isUnrelated) {
			continue
		}
		bringsLibraries := slices.ContainsFunc(absent, func(r pydist.Requirement) bool { return len(r.Extras) > 0 || catalog.IsCUDAWheel(r.Name) })
		if rank := []int{points(bringsLibraries), points(isNamedFor), -len(absent), -len(extra)}; slices.Compare(rank, bestRank) > 0 {
			best, bestRank = extra, rank
		}
	}
	return best
}

// holdUsersOf names the packages that limit the versions of a major's installed wheels. What a plug-in requires is
// not known until it is fetched, and an installer heeds only the requirements of the packages that it is given.
func (p buildPlanner) holdUsersOf(cuda int) {
	for _, wheel := range p.installed.All() {
		if !catalog.IsCUDAWheel(wheel.Name()) || cmp.Or(majorOf(wheel), cuda) != cuda {
			continue
		}
		for _, d := range p.inForce(wheel.Name()) {
			if !d.Range.IsAny() && d.Extra == "" && p.canAskFor(d.By) && p.planned(d.By.Name()) == nil && d.By.Name() != catalog.ToolkitWheel {
				p.require(named(d.By.Name(), exactly(d.By.Version)))
			}
		}
	}
}
