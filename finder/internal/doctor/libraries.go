package doctor

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/resolve"
	"cudapathfinder/finder/internal/version"
)

// libraryCheck looks at CUDA's own libraries, whether or not a package uses them.
type libraryCheck struct {
	inv      *inventory.Inventory
	resolver *resolve.Resolver
	stock    *stock
	found    *findings
}

func (e libraryCheck) run() {
	e.checkFlawed()
	e.checkDependencies()
	e.checkFamilies()
}

// checkFlawed reports files that would fail to load. Another CPU's are normal outside the environment.
func (e libraryCheck) checkFlawed() {
	for _, l := range e.stock.flawed {
		if !e.found.isBlamed(l.Path) && (l.Flaw.Failure == model.Unloadable || managed(l.Source) && !e.inv.Files.IsStub(l.Path)) {
			e.found.broken("damaged-file", l.Flaw.Reason, l.Candidate)
		}
	}
}

// checkDependencies pairs each library with the copy of each dependency that lies nearest. That a
// search could find a better pair further off is no help to programs that don't search.
func (e libraryCheck) checkDependencies() {
	for _, l := range e.stock.libraries {
		for _, dependent := range e.stock.withParts(l) {
			if dependent.Flaw != nil && !e.found.isBlamed(dependent.Path) {
				e.found.broken("damaged-file", dependent.Flaw.Reason, dependent)
			}
			if dependent.Flaw != nil {
				continue
			}
			e.checkDependenciesOf(dependent, l.CUDA)
		}
	}
}

func (e libraryCheck) checkDependenciesOf(dependent *inventory.Candidate, major int) {
	missing, isRemark := model.MissingDependencies{NeededBy: e.inv.Files.Describe(dependent)}, true
	for _, name := range dependent.File.Needed {
		t := e.inv.FileTarget(name)
		if t.IsForeign() || t.Driver {
			continue
		}
		if c := e.nearest(dependent, name, cmp.Or(t.ID.CUDA(), major)); c != nil {
			e.checkPair(dependent, c)
		} else if e.found.blaming(t) == nil {
			missing.Names, isRemark = append(missing.Names, name), isRemark && e.isLeftToUsers(dependent, t)
		}
	}
	if missing.Names != nil {
		e.found.blame(e.found.add("missing-dependency", isRemark, missing), dependent.Path)
	}
}

// isLeftToUsers holds for an add-on's wheel that doesn't require what one of its libraries links, as cuTENSOR's
// doesn't NCCL. That is a problem only once a package uses the library.
func (e libraryCheck) isLeftToUsers(dependent *inventory.Candidate, t inventory.Target) bool {
	owner := e.inv.Files.Origin(dependent).Owner
	return owner != nil && dependent.Package != nil && dependent.Package.Toolkit == "" &&
		!slices.ContainsFunc(owner.Requires(e.inv.Platform()), func(r pydist.Requirement) bool {
			return slices.Contains(advice.PackagesOf(r), t.Package())
		})
}

func (e libraryCheck) checkPair(dependent, c *inventory.Candidate) {
	if problem := e.resolver.Lacks(dependent, c); problem != nil && !e.found.isBlamed(c.Path) && !e.found.isBlamed(dependent.Path) {
		e.found.blame(e.found.problem("mismatch", model.UnfitPair{Reason: problem.Reason}), dependent.Path)
	}
}

// nearest returns the sound copy of a file name that lies beside a library, or else comes first.
func (e libraryCheck) nearest(dependent *inventory.Candidate, name string, major int) *inventory.Candidate {
	beside := e.inv.Files.Inspect(e.inv.Host.Join(dependent.Folder, name))
	if beside.Flaw == nil {
		return beside.From(dependent.Source)
	}
	for _, c := range e.stock.copies(model.Library, name) {
		if c.Flaw == nil && (c.CUDA == 0 || major == 0 || c.CUDA == major) {
			return c
		}
	}
	return nil
}

// checkFamilies looks for halves of different releases, which their symbols may not reveal.
func (e libraryCheck) checkFamilies() {
	for i, l := range e.stock.libraries {
		for _, other := range e.stock.libraries[i+1:] {
			if l.entry.Family != "" && l.entry.Family == other.entry.Family && l.CUDA == other.CUDA {
				e.compareHalves(l.Candidate, other.Candidate)
			}
		}
		if l.entry.Package.Toolkit == "" { // The parts of the toolkit's libraries are numbered in their own way.
			for _, part := range e.inv.Files.Parts(l.Candidate) {
				e.compareHalves(l.Candidate, part)
			}
		}
	}
}

func (e libraryCheck) compareHalves(a, b *inventory.Candidate) {
	first, second := e.fileVersion(a), e.fileVersion(b)
	if first == "" || second == "" {
		first, second = e.inv.Files.Version(a), e.inv.Files.Version(b)
	}
	if first != "" && second != "" && !first.SameRelease(second) && !e.found.isBlamed(a.Path) && !e.found.isBlamed(b.Path) {
		e.found.broken("mismatch", model.MixedFamily{First: model.File{Path: a.Path, Version: first}, Second: model.File{Path: b.Path, Version: second}}, a)
	}
}

// fileVersion returns the version in a library's real file name, which no stale metadata can hide.
func (e libraryCheck) fileVersion(c *inventory.Candidate) version.Version {
	if inName := e.inv.Files.VersionInName(c); inName.Len() > 2 {
		return inName
	}
	return ""
}
