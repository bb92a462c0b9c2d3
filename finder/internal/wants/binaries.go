package wants

import (
	"cmp"
	"slices"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// files returns the paths of the package's binaries. A single binary's are the libraries that came with it.
func (a *Usage) files() (paths []string) {
	if !a.Package.IsFile {
		return a.Package.Binaries
	}
	for _, m := range a.Binaries[0].Members {
		if m.Own {
			paths = append(paths, m.Path)
		}
	}
	return paths
}

// ownFile is one of a package's binaries.
type ownFile struct {
	*binfile.File
	path string
	id   host.ID
}

func (a *Usage) readBinaries() {
	inv, files, covered := a.reader.inv, a.parseFiles(), map[host.ID]bool{}
	for _, f := range files {
		if covered[f.id] {
			continue
		}
		b, problem := inv.ReadBinary(f.path)
		if problem != nil {
			a.Unread = append(a.Unread, problem)
			continue
		}
		a.Binaries = append(a.Binaries, b)
		a.addLinks(b, files)
		for _, m := range b.Members {
			if info, _ := inv.Host.Stat(m.Path); m.Own && !covered[info.ID] {
				covered[info.ID] = true
				a.addNamedByMember(m, b)
			}
		}
	}
	a.dropBundled(files)
}

// parseFiles returns each native binary once. Those that another one links come last, since they are loaded
// for it, and may depend on its run path.
func (a *Usage) parseFiles() (files []ownFile) {
	inv, seen, isLinked := a.reader.inv, map[host.ID]bool{}, map[string]int{}
	for _, path := range a.Package.Binaries {
		info, _ := inv.Host.Stat(path)
		if _, err := inv.Loader.Read(path); err != nil && inv.Host.IsFile(path) && !seen[info.ID] {
			a.Unread = append(a.Unread, model.Fail(model.Unloadable, model.Damaged{Path: path, Err: err}))
		}
		if file := inv.ReadNative(path); file != nil && !seen[info.ID] {
			files = append(files, ownFile{file, path, info.ID})
			for _, name := range file.Needed {
				isLinked[inv.Host.Fold(name)] = 1
			}
		}
		seen[info.ID] = true
	}
	rank := func(f ownFile) int { return max(isLinked[f.SOName], isLinked[inv.Host.Fold(inv.Host.Base(f.path))]) }
	slices.SortStableFunc(files, func(a, b ownFile) int { return rank(a) - rank(b) })
	return files
}

func (a *Usage) addLinks(b *inventory.Binary, files []ownFile) {
	for _, link := range b.Links {
		w := Want{Target: link.Target, By: link.From.Path, Binary: b, RunPath: link.From.RunPath}
		switch {
		case link.Kind == inventory.Declared:
			w.Evidence = model.Linked
		case link.Kind == inventory.Delayed:
			w.Evidence = model.Named
		case link.Kind == inventory.Undeclared && !definedIn(files, link.Symbols):
			w.Evidence = model.Called
		default:
			continue
		}
		a.add(w)
	}
}

func definedIn(files []ownFile, symbols []binfile.Import) bool {
	for _, symbol := range symbols {
		if !slices.ContainsFunc(files, func(f ownFile) bool { return f.Supplies(symbol) }) {
			return false
		}
	}
	return true
}

// addNamedByMember leaves out the libraries that the member links, whose names are strings in it too.
func (a *Usage) addNamedByMember(m *inventory.Member, b *inventory.Binary) {
	inv := a.reader.inv
	// Our library names every file of CUDA, and what a bundled copy of CUDA's names is NVIDIA's business.
	if inventory.IsOurLibrary(m.Name) || catalog.IdentifyBundled(inv.Host.Base(m.Path), inv.Host.Windows).Library != nil {
		return
	}
	for _, t := range inv.NamedIn(m.Path) {
		isLinked := func(name string) bool { return catalog.Identify(name, inv.Host.Windows).Library == t.ID.Library }
		if !slices.ContainsFunc(m.File.Needed, isLinked) {
			a.add(Want{Target: t, Evidence: model.Named, By: m.Path, Binary: b, RunPath: m.RunPath})
		}
	}
}

func (a *Usage) addNamedBy(script string) {
	for _, t := range a.reader.inv.NamedIn(script) {
		a.add(Want{Target: t, Evidence: model.Named, By: script})
	}
}

// add takes a part, or a name such as libcublas.so, for its library.
func (a *Usage) add(w Want) {
	if major := w.Target.ID.CUDA(); major != 0 {
		w.Majors = []int{major}
	}
	if id := w.Target.ID; id.Part || id.Number == 0 {
		w.Target = a.reader.inv.LibraryTarget(id.Library)
	}
	a.Wants = append(a.Wants, w)
}

// dropBundled takes out the libraries that the package has copies of, such as torch/lib/libcudnn.so.9.
func (a *Usage) dropBundled(files []ownFile) {
	h, bundled := a.reader.inv.Host, map[*catalog.Library]bool{}
	for _, f := range files {
		bundled[catalog.Identify(cmp.Or(f.SOName, h.Base(f.path)), h.Windows).Library] = true
	}
	a.Wants = slices.DeleteFunc(a.Wants, func(w Want) bool { return bundled[w.Target.ID.Library] })
}
