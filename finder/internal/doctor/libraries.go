package doctor

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// checkFlawed reports files that would fail to load. Another CPU's are normal outside the environment.
func (e *exam) checkFlawed() {
	for _, l := range e.flawed {
		if !e.blamed[l.Path] && (l.Flaw.Failure == model.Unloadable || managed(l.Source) && !e.IsStub(l.Path)) {
			e.reinstall(e.problem("damaged-file", "%s", l.Flaw.Cause), l.Copy)
		}
	}
}

// withParts returns a library and its parts.
func (e *exam) withParts(l library) []*resolve.Copy {
	return append([]*resolve.Copy{l.Copy}, e.Parts(l.Copy)...)
}

// checkDependencies pairs each library with the copy of each dependency that lies nearest. That a
// search could find a better pair further off is no help to programs that don't search.
func (e *exam) checkDependencies() {
	for _, l := range e.libraries {
		for _, needer := range e.withParts(l) {
			if needer.Flaw != nil && !e.blamed[needer.Path] {
				e.reinstall(e.problem("damaged-file", "%s", needer.Flaw.Cause), needer)
			}
			if needer.Flaw != nil {
				continue
			}
			for _, name := range needer.File.Needed {
				if id := catalog.Identify(name, e.Host.Windows); id.Library != nil && !id.Library.Driver {
					e.checkDependency(needer, name, id.Library, cmp.Or(id.CUDA(), l.CUDA))
				}
			}
		}
	}
}

func (e *exam) checkDependency(needer *resolve.Copy, name string, entry *catalog.Library, major int) {
	c := e.nearest(needer, name, major)
	if c == nil {
		if !e.isBlamed(name) {
			finding := e.problem("missing-dependency", "%s needs %s, which was not found", e.Describe(needer), name)
			finding.Fixes = through(needer.Source, e.InstallFix(model.Library, entry.Name, major))
			finding.Advice = adviceWithout(finding.Fixes, "Install "+entry.Name+" beside it.")
		}
		return
	}
	if problem := e.Lacks(needer, c); problem != nil && !e.blamed[c.Path] && !e.blamed[needer.Path] {
		finding := e.problem("mismatch", "%s", problem.Cause)
		if finding.Fixes = through(needer.Source, problem.Fixes...); !managed(needer.Source) && !managed(c.Source) {
			finding.Fixes = nil
		}
		finding.Advice = adviceWithout(finding.Fixes, "Install both from one release.")
	}
}

// adviceWithout returns the advice only where the fixes give no command.
func adviceWithout(fixes []model.Fix, advice string) string {
	if slices.ContainsFunc(fixes, func(fix model.Fix) bool { return len(fix.Wheels)+len(fix.Conda) > 0 }) {
		return ""
	}
	return advice
}

// isBlamed reports whether a finding already covers a file of that name.
func (e *exam) isBlamed(name string) bool {
	for path := range e.blamed {
		if e.Host.Equal(e.Host.Base(path), name) {
			return true
		}
	}
	return slices.ContainsFunc(e.flawed, func(l library) bool { return l.Flaw.Failure == model.Unloadable && e.Host.Equal(l.Name, name) })
}

// nearest returns the sound copy of a file name that lies beside a library, or else comes first.
func (e *exam) nearest(needer *resolve.Copy, name string, major int) *resolve.Copy {
	beside := e.Inspect(e.Host.Join(needer.Folder, name))
	if beside.Source = needer.Source; beside.Flaw == nil {
		return beside
	}
	for _, c := range e.Copies(model.Library, name) {
		if c.Flaw == nil && (c.CUDA == 0 || major == 0 || c.CUDA == major) {
			return c
		}
	}
	return nil
}

// checkFamilies looks for halves of different releases, which their symbols may not reveal.
func (e *exam) checkFamilies() {
	for i, l := range e.libraries {
		for _, other := range e.libraries[i+1:] {
			if l.entry.Family != "" && l.entry.Family == other.entry.Family && l.CUDA == other.CUDA {
				e.compareHalves(l.Copy, other.Copy)
			}
		}
		if l.entry.Package.Toolkit == "" { // The parts of the toolkit's libraries are numbered in their own way.
			for _, part := range e.Parts(l.Copy) {
				e.compareHalves(l.Copy, part)
			}
			e.checkForeignParts(l)
		}
	}
}

func (e *exam) compareHalves(a, b *resolve.Copy) {
	first, second := e.fileVersion(a), e.fileVersion(b)
	if first == "" || second == "" {
		first, second = e.Version(a), e.Version(b)
	}
	if first != "" && second != "" && !sameRelease(first, second) && !e.blamed[a.Path] && !e.blamed[b.Path] {
		e.reinstall(e.problem("mismatch", "%s (%s) and %s (%s) belong together, but are of different releases", a.Path, first, b.Path, second), a)
	}
}

// fileVersion returns the version in a library's real file name, which no stale metadata can hide.
func (e *exam) fileVersion(c *resolve.Copy) string {
	if split, _ := catalog.Split(e.Host.Base(e.Host.Real(c.Path)), e.Host.Windows); strings.Count(split.Number, ".") >= 2 {
		return split.Number
	}
	return ""
}

// sameRelease compares versions as far as the shorter goes, since a file name may leave out the build.
func sameRelease(a, b string) bool {
	return a != "" && b != "" && (strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+"."))
}

// checkForeignParts looks for a part that only another release has. A library opens its parts by bare
// name, so it gets that one, and having none of its own to preload, we can't stop it.
func (e *exam) checkForeignParts(l library) {
	own := e.withParts(l)
	for _, dir := range e.loaderFolders(l.Name) {
		names, _ := e.Host.List(dir)
		for _, name := range slices.Sorted(slices.Values(names)) {
			id := catalog.Identify(name, e.Host.Windows)
			if !id.Part || id.Library != l.entry || id.Number != catalog.Identify(l.Name, e.Host.Windows).Number {
				continue
			}
			c := e.LoaderCopy(name, layout.RunPath{Folders: []string{dir}})
			if c == nil || c.Name != name || slices.ContainsFunc(own, func(mine *resolve.Copy) bool { return e.Host.Equal(mine.Name, name) }) {
				continue
			}
			finding := e.problem("foreign-part", "%s has no %s, and may open %s, which is of another release", e.Describe(l.Copy), name, e.Describe(c))
			finding.Advice = "A preload can't prevent that. " + e.howToHide(c.Folder)
		}
	}
}

// loaderFolders returns the folders where the loader would look for the relatives of a file name.
func (e *exam) loaderFolders(name string) []string {
	dirs := e.libraryPath()
	for path := range e.Layout.LoaderTries(name, layout.RunPath{}) {
		dirs = append(dirs, e.Host.Dir(path))
	}
	return dirs
}

// checkShadows looks for copies that the loader would take in place of the environment's own.
func (e *exam) checkShadows() {
	var folders []string
	hidden := map[string][]shadow{}
	for _, l := range e.libraries {
		for _, own := range e.withParts(l) {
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

type shadow struct{ own, other *resolve.Copy }

func (e *exam) shadowOf(own *resolve.Copy) *resolve.Copy {
	if !managed(own.Source) && own.Source != model.Override {
		return nil
	}
	// On Windows the loader may not search PATH, but many packages add it to the search.
	var runPath layout.RunPath
	if e.Host.Windows {
		runPath.Folders = e.libraryPath()
	}
	other := e.LoaderCopy(own.Name, runPath)
	if other == nil || e.Host.Same(other.Path, own.Path) || e.IsStub(other.Path) || e.isLinkToOwn(other) {
		return nil
	}
	return other
}

// isLinkToOwn recognises a view's links. They may well be to another major, but somebody chose that.
func (e *exam) isLinkToOwn(link *resolve.Copy) bool {
	return slices.ContainsFunc(e.libraries, func(l library) bool {
		return managed(l.Source) && !e.Host.Same(l.Folder, link.Folder) &&
			slices.ContainsFunc(e.withParts(l), func(c *resolve.Copy) bool { return e.Host.Same(c.Path, link.Path) })
	})
}

// reportShadows makes a problem only of a folder on the library path, since that outranks most run
// paths. The machine's own folders win only for a package that has none.
func (e *exam) reportShadows(dir string, shadows []shadow) {
	at := slices.IndexFunc(shadows, func(s shadow) bool { return !sameRelease(e.Version(s.own), e.Version(s.other)) })
	first, more := shadows[max(at, 0)], ""
	var names []string
	for _, s := range shadows {
		if s.other.Name != first.other.Name && !slices.Contains(names, s.other.Name) {
			names = append(names, s.other.Name)
		}
	}
	if len(names) > 0 {
		more = ", and likewise " + strings.Join(names, ", ")
	}
	finding := e.problem("shadowed", "Without a preload, the loader would take %s in place of %s%s", e.Describe(first.other), e.Describe(first.own), more)
	const rescue = `"cudapathfinder run -- COMMAND" puts the right copies first.`
	if finding.Remark = at < 0 || !e.onLibraryPath(dir); finding.Remark {
		finding.Advice = "If a package fails for that, " + rescue
	} else {
		finding.Advice = e.howToHide(dir) + " Or else " + rescue
	}
}
