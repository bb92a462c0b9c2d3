package inventory

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// Walk looks for one target in one install after another. It enters each folder only once.
type Walk struct {
	host    *host.Host
	files   *Inspector
	loaded  *Loaded
	target  Target
	entered map[host.ID]bool
}

// Walk starts a walk for a target.
func (c *Candidates) Walk(t Target) *Walk {
	return &Walk{host: c.host, files: c.files, loaded: c.loaded, target: t, entered: map[host.ID]bool{}}
}

// In returns an install's candidates, newest first.
func (w *Walk) In(install *layout.Install) []*Candidate {
	found := w.onDisk(install)
	for i, c := range found {
		found[i] = w.inProcess(c)
	}
	return found
}

// onDisk is In, whatever the process has loaded.
func (w *Walk) onDisk(install *layout.Install) (found []*Candidate) {
	for _, dir := range install.Folders(w.target.Want()) {
		for _, c := range w.inFolder(dir) {
			c.Source, c.Install = install.Source, install
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, newestFirst)
	return found
}

func newestFirst(a, b *Candidate) int {
	known := func(c *Candidate) int { return cmp.Or(c.CUDA, a.CUDA, b.CUDA) }
	return cmp.Or(known(b)-known(a), b.ID.Number-a.ID.Number)
}

// inProcess accounts for what is loaded. Once a SONAME is taken, nobody can get any but the loaded copy.
func (w *Walk) inProcess(c *Candidate) *Candidate {
	if w.target.Kind != model.Library || c.Flaw != nil {
		return c
	}
	switch holder := w.loaded.Named(c.Name); {
	case holder == nil:
		c.Committed = w.loaded.liesWithItsFamily(c)
		return c
	case w.target.Matches(c.Name):
		return c.withFlaw(model.Conflict, model.Say("%s can't be had, because %s is loaded from %s", c.Path, c.Name, holder.Folder))
	default: // It was asked for under another name, such as a link's.
		return holder
	}
}

func (w *Walk) inFolder(dir string) []*Candidate {
	if name := w.exactName(); name != "" && !w.host.Exists(w.host.Join(dir, name)) {
		return nil // This is the usual case, and needs no look at the folder itself.
	}
	info, _ := w.host.Stat(dir)
	if !info.IsDir || w.entered[info.ID] {
		return nil
	}
	w.entered[info.ID] = true
	if w.target.Entry != nil {
		return w.filesIn(dir)
	}
	return w.librariesIn(dir)
}

func (w *Walk) librariesIn(dir string) []*Candidate {
	// A library usually has several names. The SONAME is the one to keep, so those come first.
	var bySOName, others []*Candidate
	for _, name := range w.libraryNamesIn(dir) {
		c := w.files.Inspect(w.host.Join(dir, name))
		if !w.target.Matches(name) && (c.Flaw != nil || !w.target.Matches(c.Name)) {
			continue
		}
		if c.Flaw == nil && isImpostor(w.target, c) {
			c = c.withFlaw(model.NotFound, model.Impostor{Path: c.Path, SOName: c.Name})
		}
		if name == c.Name {
			bySOName = append(bySOName, c)
		} else {
			others = append(others, c)
		}
	}
	return distinct(w.host, append(bySOName, others...))
}

// isImpostor reports whether a file has the target's name, and another library's SONAME.
// Outside the catalog, a name may be an alias of anything.
func isImpostor(t Target, c *Candidate) bool {
	isOtherMajor := t.ID.CUDA() != 0 && !c.ID.Serves(t.ID.CUDA())
	return !t.IsForeign() && (t.ID.Library != c.ID.Library || t.ID.Part != c.ID.Part || isOtherMajor)
}

func (w *Walk) libraryNamesIn(dir string) (names []string) {
	if name := w.exactName(); name != "" {
		return []string{name}
	}
	all, _ := w.host.List(dir)
	prefix, _, _ := strings.Cut(cmp.Or(w.target.FileName, w.target.ID.Library.Stems.On(w.host.Windows)), ".")
	prefix, _, _ = strings.Cut(prefix, "*")
	for _, name := range all {
		if len(name) > len(prefix) && w.host.Equal(name[:len(prefix)], prefix) && w.target.MayBeIn(name) {
			names = append(names, name)
		}
	}
	slices.SortFunc(names, func(a, b string) int { return version.CompareNames(b, a) })
	return names
}

// exactName returns the one file name to try, where a listing would find no other. The driver's full
// names, such as libcuda.so.550.54.15, are left out, because those of removed drivers linger.
func (w *Walk) exactName() string {
	switch t := w.target; {
	case t.Entry != nil:
		return ""
	case t.IsForeign():
		return t.FileName
	case !t.Driver:
		return ""
	case w.host.Windows:
		return cmp.Or(t.FileName, t.ID.Library.Stems.Windows+".dll")
	default:
		return cmp.Or(t.FileName, t.ID.Library.Stems.Linux+".so.1")
	}
}

func (w *Walk) filesIn(dir string) (found []*Candidate) {
	name := w.target.Entry.On(w.host.Windows)
	for _, folder := range w.foldersBelow(dir, w.target.Entry) {
		if name != "" && w.host.Exists(w.host.Join(folder, name)) {
			found = append(found, w.files.inspectFile(w.target, folder))
		}
	}
	return found
}

func (w *Walk) foldersBelow(dir string, entry *catalog.File) []string {
	folders := []string{dir}
	for _, pattern := range entry.Below {
		top := dir
		for strings.HasPrefix(pattern, "../") {
			top, pattern = w.host.Dir(top), pattern[len("../"):]
		}
		folders = append(folders, w.host.Expand(top, pattern)...)
	}
	return folders
}
