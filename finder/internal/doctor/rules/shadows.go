package rules

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// These rules look for other installs' files that the loader would take in place of the environment's own.
var shadowRules = []Rule{
	{"shadowed", OnLibraryPath, shadowedLibraries},
	{"foreign-part", OnLibraryPath, foreignParts},
}

// shadow is a copy of the environment's, and the one that the loader would take.
type shadow struct{ own, other *inventory.Candidate }

// shadowedLibraries finds each folder with such files, as an old toolkit's lib64 on LD_LIBRARY_PATH.
func shadowedLibraries(fs *facts.Facts) (found []Finding) {
	var folders []string
	inFolder := map[string][]shadow{}
	for _, l := range fs.Stock.Libraries {
		for _, own := range fs.Stock.WithParts(l) {
			if other := shadowOf(fs, own); other != nil {
				if inFolder[other.Folder] == nil {
					folders = append(folders, other.Folder)
				}
				inFolder[other.Folder] = append(inFolder[other.Folder], shadow{own, other})
			}
		}
	}
	for _, dir := range folders {
		found = append(found, shadowingFolder(fs, dir, inFolder[dir]))
	}
	return found
}

func shadowOf(fs *facts.Facts, own *inventory.Candidate) *inventory.Candidate {
	if !managed(own.Source) && own.Source != model.Override {
		return nil
	}
	// On Windows the loader may not search PATH, but many packages add it to the search.
	var runPath ldso.RunPath
	if fs.Inv.Host.Windows {
		runPath.Folders = libraryPath(fs.Inv)
	}
	other := fs.Inv.LoadersCopy(own.Name, runPath)
	if other == nil || fs.Inv.Host.Same(other.Path, own.Path) || fs.Inv.Files.IsStub(other.Path) || isLinkToOwn(fs, other) {
		return nil
	}
	return other
}

// isLinkToOwn recognises a view's links. They may well be to another major, but somebody chose that.
func isLinkToOwn(fs *facts.Facts, link *inventory.Candidate) bool {
	h := fs.Inv.Host
	isTarget := func(c *inventory.Candidate) bool { return h.Same(c.Path, link.Path) }
	return slices.ContainsFunc(fs.Stock.Libraries, func(l facts.Library) bool {
		return managed(l.Source) && !h.Same(l.Folder, link.Folder) && slices.ContainsFunc(fs.Stock.WithParts(l), isTarget)
	})
}

// shadowingFolder makes a problem only of another release on the library path, since that outranks most run paths.
// The machine's own folders win only for a package that has none.
func shadowingFolder(fs *facts.Facts, dir string, shadows []shadow) Finding {
	files := fs.Inv.Files
	at := slices.IndexFunc(shadows, func(s shadow) bool { return !files.Version(s.own).SameRelease(files.Version(s.other)) })
	words := shadowWords(fs, shadows[max(at, 0)], shadows)
	if at < 0 || !onLibraryPath(fs.Inv, dir) {
		return remark(words.Then(`If a package fails for that, "cudapathfinder run --for PACKAGE -- COMMAND" puts the right copies first.`))
	}
	f := problem(words.Then(`%s Or else "cudapathfinder run --for PACKAGE -- COMMAND" puts the right copies first.`, howToHide(fs.Inv, dir)))
	f = f.explains(folder(fs, dir))
	for _, s := range shadows {
		f = f.explains(file(fs, s.other.Path))
		for _, use := range usesOf(fs, []string{s.own.Path}) {
			// No run path shows which copy a package would get of a library that it opens late.
			if !use.need.AtLoad() && use.p.Loading != model.ByPreload && !fs.HasLoaded(s.own.Path) {
				f = f.doubts(use.p, model.AvoidsTrouble, use.need.Name)
			}
		}
	}
	return f
}

func shadowWords(fs *facts.Facts, first shadow, all []shadow) model.Words {
	const format = "Without a preload, the loader would take %s in place of %s"
	other, own := fs.Inv.Files.Describe(first.other), fs.Inv.Files.Describe(first.own)
	var more model.Few
	for _, s := range all {
		if s.other.Name != first.other.Name && !slices.Contains(more, s.other.Name) {
			more = append(more, s.other.Name)
		}
	}
	if more == nil {
		return model.Say(format, other, own)
	}
	return model.Say(format+", and likewise %s", other, own, more)
}

// foreignParts finds a part that only another release has, such as an engine of a later cuDNN. A library opens its
// parts by bare name, so it gets that one, and having none of its own to preload, we can't stop it.
func foreignParts(fs *facts.Facts) (found []Finding) {
	for _, l := range fs.Stock.Libraries {
		if l.Entry.IsToolkits() {
			continue
		}
		for _, dir := range loaderFolders(fs.Inv, l.Name) {
			for _, part := range foreignPartsIn(fs, dir, l) {
				words := model.Say("%s has no %s, and may open %s, which is of another release", fs.Inv.Files.Describe(l.Candidate), part.Name, fs.Inv.Files.Describe(part))
				f := problem(words.Then("A preload can't prevent that. %s", howToHide(fs.Inv, part.Folder)))
				found = append(found, f.about(folder(fs, part.Folder)).explains(folder(fs, part.Folder)))
			}
		}
	}
	return found
}

func foreignPartsIn(fs *facts.Facts, dir string, l facts.Library) (parts []*inventory.Candidate) {
	h := fs.Inv.Host
	names, _ := h.List(dir)
	for _, name := range slices.Sorted(slices.Values(names)) {
		id := catalog.Identify(name, h.Windows)
		if !id.Part || id.Library != l.Entry || id.Number != catalog.Identify(l.Name, h.Windows).Number {
			continue
		}
		isOwn := func(own *inventory.Candidate) bool { return h.Equal(own.Name, name) }
		c := fs.Inv.LoadersCopy(name, ldso.RunPath{Folders: []string{dir}})
		if c != nil && c.Name == name && !slices.ContainsFunc(fs.Stock.WithParts(l), isOwn) {
			parts = append(parts, c)
		}
	}
	return parts
}

// loaderFolders returns the folders where the loader would look for the relatives of a file name.
func loaderFolders(inv *inventory.Inventory, name string) []string {
	dirs := libraryPath(inv)
	for path := range inv.Loader.Tries(name, ldso.RunPath{}) {
		dirs = append(dirs, inv.Host.Dir(path))
	}
	return dirs
}
