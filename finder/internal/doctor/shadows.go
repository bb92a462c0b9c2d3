package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
)

// shadowCheck looks for other installs' files that the loader would take in place of the environment's own.
type shadowCheck struct {
	inv      *inventory.Inventory
	stock    *stock
	found    *findings
	surveyor *needs.Surveyor
	packages []examined
}

func (e shadowCheck) run() {
	for _, l := range e.stock.libraries {
		if l.entry.Package.Toolkit == "" {
			e.checkForeignParts(l)
		}
	}
	e.checkShadows()
}

// checkForeignParts looks for a part that only another release has. A library opens its parts by bare
// name, so it gets that one, and having none of its own to preload, we can't stop it.
func (e shadowCheck) checkForeignParts(l library) {
	own := e.stock.withParts(l)
	for _, dir := range e.loaderFolders(l.Name) {
		names, _ := e.inv.Host.List(dir)
		for _, name := range slices.Sorted(slices.Values(names)) {
			id := catalog.Identify(name, e.inv.Host.Windows)
			if !id.Part || id.Library != l.entry || id.Number != catalog.Identify(l.Name, e.inv.Host.Windows).Number {
				continue
			}
			c := e.inv.LoadersCopy(name, ldso.RunPath{Folders: []string{dir}})
			if c == nil || c.Name != name || slices.ContainsFunc(own, func(mine *inventory.Candidate) bool { return e.inv.Host.Equal(mine.Name, name) }) {
				continue
			}
			e.found.problem("foreign-part", model.ForeignPart{Library: e.inv.Files.Describe(l.Candidate), Part: e.inv.Files.Describe(c), Name: name, Folder: loaderFolder(e.inv, c.Folder)})
		}
	}
}

// loaderFolders returns the folders where the loader would look for the relatives of a file name.
func (e shadowCheck) loaderFolders(name string) []string {
	dirs := libraryPath(e.inv)
	for path := range e.inv.Loader.Tries(name, ldso.RunPath{}) {
		dirs = append(dirs, e.inv.Host.Dir(path))
	}
	return dirs
}

func (e shadowCheck) checkShadows() {
	var folders []string
	hidden := map[string][]shadow{}
	for _, l := range e.stock.libraries {
		for _, own := range e.stock.withParts(l) {
			if other := e.shadowOf(own); other != nil {
				if hidden[other.Folder] == nil {
					folders = append(folders, other.Folder)
				}
				hidden[other.Folder] = append(hidden[other.Folder], shadow{own, other})
			}
		}
	}
	for _, dir := range folders {
		e.reportShadows(dir, hidden[dir])
	}
}

type shadow struct{ own, other *inventory.Candidate }

func (e shadowCheck) shadowOf(own *inventory.Candidate) *inventory.Candidate {
	if !managed(own.Source) && own.Source != model.Override {
		return nil
	}
	// On Windows the loader may not search PATH, but many packages add it to the search.
	var runPath ldso.RunPath
	if e.inv.Host.Windows {
		runPath.Folders = libraryPath(e.inv)
	}
	other := e.inv.LoadersCopy(own.Name, runPath)
	if other == nil || e.inv.Host.Same(other.Path, own.Path) || e.inv.Files.IsStub(other.Path) || e.isLinkToOwn(other) {
		return nil
	}
	return other
}

// isLinkToOwn recognises a view's links. They may well be to another major, but somebody chose that.
func (e shadowCheck) isLinkToOwn(link *inventory.Candidate) bool {
	return slices.ContainsFunc(e.stock.libraries, func(l library) bool {
		return managed(l.Source) && !e.inv.Host.Same(l.Folder, link.Folder) &&
			slices.ContainsFunc(e.stock.withParts(l), func(c *inventory.Candidate) bool { return e.inv.Host.Same(c.Path, link.Path) })
	})
}

// reportShadows makes a problem only of a folder on the library path, since that outranks most run
// paths. The machine's own folders win only for a package that has none.
func (e shadowCheck) reportShadows(dir string, shadows []shadow) {
	files := e.inv.Files
	at := slices.IndexFunc(shadows, func(s shadow) bool { return !files.Version(s.own).SameRelease(files.Version(s.other)) })
	first := shadows[max(at, 0)]
	reason := model.Shadowed{Own: files.Describe(first.own), Other: files.Describe(first.other)}
	for _, s := range shadows {
		if s.other.Name != first.other.Name && !slices.Contains(reason.More, s.other.Name) {
			reason.More = append(reason.More, s.other.Name)
		}
	}
	isRemark := at < 0 || !onLibraryPath(e.inv, dir)
	if !isRemark {
		reason.Folder = loaderFolder(e.inv, dir)
	}
	e.found.add("shadowed", isRemark, reason)
	for _, s := range shadows {
		if !isRemark && !e.surveyor.HasLoaded(s.own.Path) {
			e.doubtOpenersOf(s.own, &model.Problem{Reason: reason})
		}
	}
}

// doubtOpenersOf marks the packages that may open a library late. No run path of theirs shows which copy they would get.
func (e shadowCheck) doubtOpenersOf(own *inventory.Candidate, problem *model.Problem) {
	for _, p := range e.packages {
		for _, need := range p.Libraries {
			if need.Found != nil && !need.AtLoad() && p.Loading != model.ByPreload && e.inv.Host.Same(need.Found.Path, own.Path) {
				p.Doubts = append(p.Doubts, model.Doubt{Guess: model.AvoidsTrouble, Name: need.Name, Problem: problem})
			}
		}
	}
}
