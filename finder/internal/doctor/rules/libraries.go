package rules

import (
	"cmp"
	"iter"
	"slices"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/version"
)

// These rules look at CUDA's own libraries, whether or not a package uses them.
var libraryRules = []Rule{
	{"damaged-file", InFiles, damagedLibraries},
	{"missing-dependency", BetweenLibraries, librariesWithoutTheirDependencies},
	{"missing-dependency", InPackage, bundledLibrariesWithoutTheirParts},
	{"mismatch", BetweenLibraries, librariesThatLackEachOthersSymbols},
	{"mismatch", BetweenLibraries, mixedFamilies},
	{"unusable", Unexplained, unusableComponents},
}

// damagedLibraries finds files that would fail to load, as one that is cut short. Another CPU's are normal outside the environment.
func damagedLibraries(fs *facts.Facts) (found []Finding) {
	for _, l := range fs.Stock.Flawed {
		if l.Flaw.Failure == model.Unloadable || managed(l.Source) && !fs.Inv.Files.IsStub(l.Path) {
			found = append(found, brokenInstall(l.Flaw.Reason, l.Candidate).about(file(fs, l.Path)).blames(fs, l.Path))
		}
	}
	for _, l := range fs.Stock.Libraries {
		for _, part := range fs.Inv.Files.Parts(l.Candidate) {
			if part.Flaw != nil {
				found = append(found, brokenInstall(part.Flaw.Reason, part).about(file(fs, part.Path)).blames(fs, part.Path))
			}
		}
	}
	return found
}

// brokenInstall tells of a copy that is not as its package had it.
func brokenInstall(reason model.Reason, c *inventory.Candidate) Finding {
	broken := model.BrokenInstall{Reason: reason}
	if !managed(c.Source) {
		broken.Folder = c.Folder
	}
	return problem(broken)
}

// link is one of CUDA's libraries, and another that it links.
type link struct {
	from   *inventory.Candidate
	target inventory.Target
	major  int
	// nearest is the copy that lies nearest, or nil. That a search could find a better one further off is no help to
	// programs that don't search.
	nearest *inventory.Candidate
}

func links(fs *facts.Facts) iter.Seq[link] {
	return func(yield func(link) bool) {
		for _, l := range fs.Stock.Libraries {
			for _, from := range fs.Stock.WithParts(l) {
				if from.Flaw != nil {
					continue
				}
				for _, name := range from.File.Needed {
					t := fs.Inv.FileTarget(name)
					major := cmp.Or(t.ID.CUDA(), l.CUDA)
					if !t.IsForeign() && !t.Driver && !yield(link{from, t, major, nearest(fs, from, name, major)}) {
						return
					}
				}
			}
		}
	}
}

// nearest returns the sound copy of a file name that lies beside a library, or else comes first.
func nearest(fs *facts.Facts, from *inventory.Candidate, name string, major int) *inventory.Candidate {
	if beside := fs.Inv.Files.Inspect(fs.Inv.Host.Join(from.Folder, name)); beside.Flaw == nil {
		return beside.From(from.Source)
	}
	for _, c := range fs.Stock.Copies(model.Library, name) {
		if c.Flaw == nil && (c.CUDA == 0 || major == 0 || c.CUDA == major) {
			return c
		}
	}
	return nil
}

// librariesWithoutTheirDependencies finds a cuSPARSE that was installed with --no-deps, and so has no nvJitLink.
func librariesWithoutTheirDependencies(fs *facts.Facts) (found []Finding) {
	for l := range links(fs) {
		if l.nearest != nil {
			continue
		}
		absent := library(l.target.Target, l.major)
		reason := model.MissingDependencies{NeededBy: fs.Inv.Files.Describe(l.from), Names: []string{l.target.Name}}
		isHarmless := isLeftToUsers(fs, l) && !isUsed(fs, l.from.ID.Library.Name)
		f := remarkIf(isHarmless, reason).about(absent, file(fs, l.from.Path)).explains(copyAt(fs, l.from.Path), dependencyOf(fs, l.from.Path, l.target.Component))
		f.Kin = []Subject{copyAt(fs, l.from.Path)}
		found = append(found, f.reaches(fs, l.from.Path))
	}
	return found
}

func isUsed(fs *facts.Facts, component string) bool {
	return slices.ContainsFunc(fs.Packages, func(p *facts.Package) bool {
		need := p.Need(component)
		return need != nil && (!need.Optional || need.AtLoad())
	})
}

// isLeftToUsers holds for an add-on's wheel that doesn't require what one of its libraries links, as cuTENSOR's
// doesn't NCCL. That is a problem only once a package uses the library.
func isLeftToUsers(fs *facts.Facts, l link) bool {
	owner := fs.Inv.Files.Origin(l.from).Owner
	bringsIt := func(r pydist.Requirement) bool { return slices.Contains(advice.PackagesOf(r), l.target.Package()) }
	return owner != nil && l.from.Package != nil && !l.from.ID.Library.IsToolkits() && !slices.ContainsFunc(owner.Requires(fs.Inv.Platform()), bringsIt)
}

// librariesThatLackEachOthersSymbols finds a cuSPARSE that needs __nvJitLinkCreate_12_9, beside nvJitLink 12.4.
func librariesThatLackEachOthersSymbols(fs *facts.Facts) (found []Finding) {
	for l := range links(fs) {
		if l.nearest == nil {
			continue
		}
		if unfit := fs.Session.Resolver.Lacks(l.from, l.nearest); unfit != nil {
			f := problem(model.UnfitPair{Reason: unfit.Reason}).about(file(fs, l.nearest.Path), file(fs, l.from.Path))
			found = append(found, f.explains(file(fs, l.nearest.Path), copyAt(fs, l.from.Path)).reaches(fs, l.from.Path))
		}
	}
	return found
}

// mixedFamilies finds halves of different releases, which their symbols may not reveal: cuBLAS 12.9 with cuBLASLt 12.4.
func mixedFamilies(fs *facts.Facts) (found []Finding) {
	for i, l := range fs.Stock.Libraries {
		var halves []*inventory.Candidate
		for _, other := range fs.Stock.Libraries[i+1:] {
			if l.Entry.Family != "" && l.Entry.Family == other.Entry.Family && l.CUDA == other.CUDA {
				halves = append(halves, other.Candidate)
			}
		}
		if !l.Entry.IsToolkits() { // The parts of the toolkit's libraries are numbered in their own way.
			halves = append(halves, fs.Inv.Files.Parts(l.Candidate)...)
		}
		for _, half := range halves {
			if reason, isMixed := compareHalves(fs.Inv, l.Candidate, half); isMixed {
				f := brokenInstall(reason, l.Candidate).about(file(fs, l.Path), file(fs, half.Path))
				found = append(found, f.explains(file(fs, l.Path), copyAt(fs, l.Path), copyAt(fs, half.Path)).reaches(fs, l.Path))
			}
		}
	}
	return found
}

func compareHalves(inv *inventory.Inventory, a, b *inventory.Candidate) (_ model.MixedFamily, isMixed bool) {
	first, second := fileVersion(inv, a), fileVersion(inv, b)
	if first == "" || second == "" {
		first, second = inv.Files.Version(a), inv.Files.Version(b)
	}
	reason := model.MixedFamily{First: model.File{Path: a.Path, Version: first}, Second: model.File{Path: b.Path, Version: second}}
	return reason, first != "" && second != "" && !first.SameRelease(second)
}

// fileVersion returns the version in a library's real file name, which no stale metadata can hide.
func fileVersion(inv *inventory.Inventory, c *inventory.Candidate) version.Version {
	if inName := inv.Files.VersionInName(c); inName.Len() > 2 {
		return inName
	}
	return ""
}

// bundledLibrariesWithoutTheirParts finds a repair that took a front library, and none of the parts which that opens
// at first use: ctranslate2 4.4 bundles cuDNN 8's, and aborts. Parts that are installed out of reach may yet be preloaded.
func bundledLibrariesWithoutTheirParts(fs *facts.Facts) (found []Finding) {
	for _, c := range bundledLibraries(fs) {
		parts := partsNamedBy(fs, c)
		if parts == nil || c.of == nil || slices.ContainsFunc(parts, func(name string) bool { return isWithinReach(fs, c, name) }) {
			continue
		}
		p := c.of[0]
		lack := needs.OutOfReach(fs.Session, p.CUDA, model.Unreached{NeededBy: c.path, Name: parts[0]})
		_, isInstalled := lack.Reason.(model.Unreached)
		words := model.Say("%s is bundled without its parts, such as %s, which it opens at first use, and %s", c.path, parts[0], partsWhereabouts(isInstalled))
		f := remarkIf(isInstalled, words.OrElse("Another release of %s may not need them.", p.Package))
		f.ToCure = []Lack{{p, lack}}
		found = append(found, f.affects(p).doubts(p, model.LoadedByOwnCode, c.library.Name))
	}
	return found
}

func partsWhereabouts(isInstalled bool) string {
	if isInstalled {
		return "the loader doesn't look where they are installed"
	}
	return "they are not installed"
}

// partsNamedBy returns the whole file names of its own parts that a bundled library holds.
func partsNamedBy(fs *facts.Facts, c bundled) (names []string) {
	for _, t := range fs.Inv.NamedIn(c.path) {
		if t.ID.Part && t.ID.Library == c.library && t.ID.Number != 0 {
			names = append(names, t.Name)
		}
	}
	return names
}

func isWithinReach(fs *facts.Facts, c bundled, part string) bool {
	runPath := fs.Inv.Loader.RunPathOf(c.path, fs.Inv.ReadNative(c.path))
	isOwn := func(path string) bool { return fs.Inv.Host.Equal(fs.Inv.Host.Base(path), part) }
	return fs.Inv.Loader.Find(part, runPath) != "" || fs.Inv.Loader.Find(part, ldso.RunPath{}) != "" || slices.ContainsFunc(c.of[0].Subject.Binaries, isOwn)
}

// unusableComponents finds whatever list calls unusable, such as a cuDNN 8 with no zlib. A driver that has only stubs is no driver.
func unusableComponents(fs *facts.Facts) (found []Finding) {
	for _, c := range fs.Components {
		if c.Problem == nil || c.Problem.Asked.Driver {
			continue
		}
		// A toolkit holds other CPUs' files and stubs, which are all that it has of some components.
		isReal := func(other model.Other) bool { return other.Flaw == nil || managed(other.Source) }
		words := model.Say("%s is installed, but unusable: %s", c.Name, model.CauseOf{Reason: c.Problem.Reason}).OrElse("%s", model.AdviceOf{Problem: c.Problem})
		f := remarkIf(!slices.ContainsFunc(c.Others, isReal), words).about(subjectsOf(fs, c.Problem)...)
		for _, other := range c.Others {
			f = f.about(copyAt(fs, other.Path)).explains(file(fs, other.Path))
		}
		f.ToCure = []Lack{{Problem: c.Problem}}
		found = append(found, f)
	}
	return found
}
