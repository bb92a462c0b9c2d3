package advice

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// need is a file of the catalog that must be here, in some versions.
type need struct {
	target inventory.Target
	// cuda is zero until the major is settled.
	cuda     int
	versions version.Range
	// near is a file that it must work with, or "". Whatever installed that should install this too.
	near string
	// absent says that no usable copy was found, so a wheel that claims to hold it is damaged.
	absent bool
	// affected are the packages that have the need.
	affected []*pydist.Distribution
}

func (n need) item() catalog.Item {
	return catalog.Item{Library: n.target.ID.Library, File: n.target.Entry, FileName: n.target.FileName}
}

// isPossible rules out such versions as nvJitLink 13.1 for CUDA 12.
func (n need) isPossible(versions version.Range) bool {
	if n.target.Package().FollowsCUDA {
		return versions.AllowsMajor(n.cuda)
	}
	return !versions.IsEmpty()
}

// tasks are all that some problems call for, before anything is weighed against the environment.
type tasks struct {
	affected []*pydist.Distribution
	needs    []need
	// choices each hold several sets of needs, of which the first that can be met will do.
	choices    [][][]need
	mismatches []mismatch
	// activate names the packages to activate. That is of no use while they have problems that no command cures.
	activate    []string
	hasProblems bool
	// variants are packages that collide. The one that goes takes its demands along, so they are settled first.
	variants []model.Collision
	// repairs mend what is installed.
	repairs []func(*plan)
}

// forMajor gives a major to the needs that have none.
func (t tasks) forMajor(cuda int) tasks {
	t.needs = slices.Clone(t.needs)
	for i := range t.needs {
		t.needs[i].cuda = cmp.Or(t.needs[i].cuda, cuda)
	}
	return t
}

// gather adds what the problems of some packages call for. A cause that lies between packages, or in a build, makes
// libraries look absent. Their wheels would cure nothing, so such a cause stands for all the problems.
func (t *tasks) gather(env *environment, affected []*pydist.Distribution, problems []*model.Problem) {
	t.affected, t.hasProblems = append(t.affected, affected...), t.hasProblems || len(problems) > 0
	g := gatherer{env, t, affected, map[needKey]bool{}}
	var others []model.Reason
	hasCause := false
	for _, problem := range problems {
		for _, each := range problem.All() {
			if g.gatherCause(each.Reason) {
				hasCause = true
			} else if each.Variable == "" {
				others = append(others, each.Reason)
			}
		}
	}
	if !hasCause {
		for _, reason := range others {
			g.gather(reason)
		}
	}
}

// gatherer turns the reasons of some affected packages into tasks.
type gatherer struct {
	*environment
	tasks    *tasks
	affected []*pydist.Distribution
	added    map[needKey]bool
}

// needKey is the same for needs that would be met alike. Hundreds of packages may lack one library.
type needKey struct {
	item              catalog.Item
	cuda              int
	versions          string
	absent, nearConda bool
}

// add passes over what no package could hold: the driver, and files outside the catalog.
func (g gatherer) add(n need) {
	key := needKey{n.item(), n.cuda, n.versions.String(), n.absent, g.isCondaFile(n.near)}
	if n.target.Package() != nil && n.target.IsShipped() && !g.added[key] {
		n.affected = g.affected
		g.added[key], g.tasks.needs = true, append(g.tasks.needs, n)
	}
}

func (g gatherer) repair(do func(*plan)) { g.tasks.repairs = append(g.tasks.repairs, do) }

// gatherCause reports whether a reason lies between packages or in a build, and if so adds what it calls for.
func (g gatherer) gatherCause(reason model.Reason) bool {
	switch r := reason.(type) {
	case model.BrokenRequirement:
		g.tasks.mismatches = append(g.tasks.mismatches, mismatch{framework: r.Required.Name})
	case model.BuiltForAnother:
		g.tasks.mismatches = append(g.tasks.mismatches, mismatch{r.Framework.Name, &r})
	case model.FrameworkLacksCUDA:
		if d := g.distribution(r.Framework); d != nil {
			g.repair(func(p *plan) { buildPlanner{p}.replaceFramework(d, r.CUDA) })
		}
	case model.NoCUDABuild:
		if d := g.distribution(r.Package); d != nil {
			g.repair(func(p *plan) { buildPlanner{p}.addCUDA(d) })
		}
	case model.MajorConflict:
		return r.IsOneBinarys()
	default:
		return false
	}
	return true
}

// gather adds what one reason calls for. Most reasons call for nothing that an installer can do.
func (g gatherer) gather(reason model.Reason) {
	switch r := reason.(type) {
	case model.Missing:
		t, _ := g.inv.LookUp(r.Target.Kind, r.Target.Name)
		g.add(need{target: t, cuda: cmp.Or(r.CUDA, t.ID.CUDA()), versions: versionsOf(r.Target), near: r.NeededBy, absent: true})
	case model.MissingDependencies:
		for _, name := range r.Names {
			t := g.inv.FileTarget(name)
			g.add(need{target: t, cuda: cmp.Or(t.ID.CUDA(), g.inv.Files.Inspect(r.NeededBy.Path).CUDA), near: r.NeededBy.Path, absent: true})
		}
	case model.TooOld:
		g.add(g.inPlaceOf(r.File.Path, atLeast(r.Minimum)))
	case model.OutOfRange:
		g.add(g.inPlaceOf(r.File.Path, rangeOf(r.Range)))
	case model.OlderThanRequired:
		g.add(g.inPlaceOf(r.File.Path, atLeast(r.Minimum)))
	case model.MissingSymbols:
		g.gatherSymbols(r)
	case model.UnfitPair:
		g.gather(r.Reason)
	case model.Damaged:
		g.gatherFlawed(r.Path)
	case model.BrokenInstall:
		if r.Folder == "" {
			g.gatherFlawed(flawedPath(r.Reason))
		}
	case model.DamagedWheel:
		g.repair(func(p *plan) { repairer{p}.mend(g.distribution(r.Wheel)) })
	case model.Collision:
		if catalog.IsCUDAWheel(r.First.Name) {
			g.repair(func(p *plan) { repairer{p}.endCollision(r) })
		} else {
			g.tasks.variants = append(g.tasks.variants, r)
		}
	case model.CondaFilesGone:
		g.repair(func(p *plan) { condaPlanner{p}.restore(r) })
	case model.Placeholder:
		g.gatherPlaceholder(r)
	default:
		g.gatherToolchain(reason)
	}
}

// inPlaceOf returns the need for another release of a library.
func (g gatherer) inPlaceOf(path string, versions version.Range) need {
	c := g.inv.Files.Inspect(path)
	if c.ID.Library == nil {
		return need{}
	}
	return need{target: g.inv.LibraryTarget(c.ID.Library), cuda: c.CUDA, versions: versions, near: path}
}

// gatherSymbols cures a pair of libraries that are of different releases. One that has strayed from what
// the installed packages require goes back. Otherwise the library that lacks the symbols goes forward.
func (g gatherer) gatherSymbols(r model.MissingSymbols) {
	dependent, library := g.inv.Files.Inspect(r.NeededBy.Path), g.inv.Files.Inspect(r.Library.Path)
	if catalog.Related(dependent.ID, library.ID) {
		if !r.Library.Loaded {
			g.gatherFlawed(dependent.Path)
		}
		return
	}
	if library.Package == nil {
		return
	}
	n := need{target: g.inv.FileTarget(library.Name), cuda: cmp.Or(library.CUDA, dependent.CUDA), near: library.Path}
	if g.inv.Sites.IsWheelFile(dependent.Path, dependent.Package) {
		n.near = dependent.Path
	}
	switch release := releaseIn(r.Symbols); {
	case g.hasStrayed(dependent):
		g.add(g.inPlaceOf(dependent.Path, version.Range{}))
		return
	case release != "" && library.Package.FollowsCUDA:
		n.versions = atLeast(release)
	case !g.hasStrayed(library) && r.Library.Version.Valid():
		n.versions = above(r.Library.Version)
	}
	g.add(n)
}

// hasStrayed reports whether a library's wheel is of a version that some installed package rules out.
func (g gatherer) hasStrayed(c *inventory.Candidate) bool {
	owner := g.inv.Files.Origin(c).Owner
	return c.Package != nil && owner != nil && !allowedBy(g.demandsOn(owner.Name())).Contains(owner.Version)
}

// releaseIn reads the release from the name of a symbol such as __nvJitLinkCreate_12_9.
func releaseIn(symbols []string) version.Version {
	for _, symbol := range symbols {
		if words := strings.Split(symbol, "_"); len(words) > 2 {
			if release := version.Version(strings.Join(words[len(words)-2:], ".")); release.IsNumeric() && release.Len() == 2 {
				return release
			}
		}
	}
	return ""
}

// gatherFlawed puts a file back as its package has it. A file that no installer manages gets a wheel, which
// comes ahead of it in the search.
func (g gatherer) gatherFlawed(path string) {
	if path == "" {
		return
	}
	owner := cmp.Or(g.inv.Files.Origin(g.inv.Files.Inspect(path)).Owner, g.inv.Packages.OwnerOf(path))
	switch n := g.inPlaceOf(path, version.Range{}); {
	case owner != nil:
		g.repair(func(p *plan) { repairer{p}.mend(owner) })
	case n.cuda != 0 && g.isCondaFile(path):
		g.repair(func(p *plan) { condaPlanner{p}.mend(n) })
	case n.cuda != 0:
		g.add(n)
	}
}

func flawedPath(reason model.Reason) string {
	switch r := reason.(type) {
	case model.Damaged:
		return r.Path
	case model.Unreadable:
		return r.Path
	case model.WrongOS:
		return r.Path
	case model.WrongCPU:
		return r.Path
	case model.NotShared:
		return r.Path
	case model.NotRegular:
		return r.Path
	case model.Impostor:
		return r.Path
	case model.MixedFamily:
		return r.First.Path
	}
	return ""
}

// gatherPlaceholder swaps a wheel that only reserves its name for the real one.
func (g gatherer) gatherPlaceholder(r model.Placeholder) {
	if placeholder := g.distribution(r.Wheel); placeholder != nil && r.Real != r.Wheel.Name {
		g.repair(func(p *plan) { repairer{p}.removeUnlessRequired(placeholder) })
	}
	for _, t := range g.allTargets() {
		n := need{target: t, cuda: r.CUDA}
		if offer, ok := n.item().Wheel(r.CUDA, g.machine()); ok && offer.Name == r.Real {
			g.add(n)
			return
		}
	}
}

// versionsOf returns the versions that will do for a target.
func versionsOf(t model.Target) version.Range {
	if t.Range != "" {
		return rangeOf(t.Range)
	}
	return atLeast(t.Minimum)
}
