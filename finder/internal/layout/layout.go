// Package layout knows where each kind of install puts its files, and what it says about them.
//
// It yields folders in the search order, and judges no file. Nothing here has a build tag, so the
// rules of every system can be tested on any.
package layout

import (
	"iter"
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/ldcache"
	"cudapathfinder/finder/internal/model"
)

// Want describes what is looked for, so that a stage can leave out what can't hold it.
type Want struct {
	Kind model.Kind
	// Package is nil outside the catalog.
	Package *catalog.Package
	Driver  bool
	// Matches tells a library's file names.
	Matches func(name string) bool
}

// Install is a set of folders that belong together. It need not have a single root.
type Install struct {
	Source model.Source
	// Via is what led to it, and Root is how a reader would know it.
	Via, Root string
	// Skipped says why it has no folders.
	Skipped string

	folders func(Want) []string
	// only is set where the install is of use for one package alone.
	only *catalog.Package
}

// Folders returns the install's folders that may hold what is wanted.
func (i *Install) Folders(want Want) []string {
	if i.folders == nil {
		return nil
	}
	return i.folders(want)
}

// Layout is the installs that one process can see. It reads the disk only when it is asked.
type Layout struct {
	host         *host.Host
	process      *model.Process
	roots        []string
	preferSystem bool

	remembered   map[string][]*Install
	sites        map[string]*site
	releases     map[string]release
	onPath       []*site
	endings      []string
	defaults     []string
	cache        []ldcache.Entry
	cacheSkipped string
}

// New returns the layout around a process. Roots are searched before all else.
func New(h *host.Host, process *model.Process, roots []string, preferSystem bool) *Layout {
	return &Layout{
		host: h, process: process, roots: roots, preferSystem: preferSystem,
		remembered: map[string][]*Install{}, sites: map[string]*site{}, releases: map[string]release{},
	}
}

// stage is one step of the search order.
type stage func(*Layout, Want) []*Install

func (l *Layout) stages(want Want) []stage {
	first := []stage{(*Layout).overrides}
	python := []stage{(*Layout).wheels, (*Layout).torchCopies, (*Layout).condaPrefixes}
	machine := []stage{
		(*Layout).libraryPath, (*Layout).productRoots, (*Layout).toolkitRoots,
		(*Layout).loaderCache, (*Layout).loaderFolders, (*Layout).impliedToolkits, (*Layout).usualRoots,
		(*Layout).programPath, (*Layout).windowsProfilers,
	}
	switch {
	case want.Driver:
		return slices.Concat(first, driverStages)
	case l.preferSystem:
		return slices.Concat(first, machine, python)
	}
	return slices.Concat(first, python, machine)
}

// Installs yields the search order, places that are skipped included.
func (l *Layout) Installs(want Want) iter.Seq[*Install] {
	return func(yield func(*Install) bool) {
		for _, stage := range l.stages(want) {
			for _, install := range stage(l, want) {
				if !yield(install) {
					return
				}
			}
		}
	}
}

// Around returns the install that a file or folder lies in, however it was come by.
// That is several for wheels, which are one install however many folders they are spread over.
func (l *Layout) Around(path string, source model.Source, via string) []*Install {
	if own := l.siteOf(path); own != nil {
		installs := []*Install{l.wheelInstall(own, source, via)}
		if l.onPythonPath(own.dir) {
			for _, s := range l.allSites() {
				if s != own {
					installs = append(installs, l.wheelInstall(s, source, via))
				}
			}
		}
		return installs
	}
	if root, ok := l.rootOfFile(path); ok {
		return []*Install{l.prefixInstall(source, via, root)}
	}
	return nil
}

// Folder returns an install of one folder.
func Folder(source model.Source, via, dir string) *Install {
	return &Install{Source: source, Via: via, Root: dir, folders: func(Want) []string { return []string{dir} }}
}

// SourceOf tells the kind of place in which a file lies.
func (l *Layout) SourceOf(path string, want Want) model.Source {
	if l.IsWheelFile(path, want.Package) {
		return model.Wheel
	}
	if root, ok := l.rootOfFile(path); ok && l.condaPrefixOf(root) != "" {
		return model.Conda
	}
	dir := l.host.Dir(path)
	for _, install := range slices.Concat(l.overrides(want), l.libraryPath(want), l.productRoots(want), l.toolkitRoots(want)) {
		if slices.ContainsFunc(install.Folders(want), func(folder string) bool { return l.host.Same(folder, dir) }) {
			return install.Source
		}
	}
	return model.System
}

func skipped(via, where, why string) *Install {
	return &Install{Via: via, Root: where, Skipped: why}
}

// remember builds a stage that doesn't depend on what is wanted once.
func (l *Layout) remember(key string, build func() []*Install) []*Install {
	installs, ok := l.remembered[key]
	if !ok {
		installs = build()
		l.remembered[key] = installs
	}
	return installs
}

// expand returns the folders that match any pattern under any root.
func (l *Layout) expand(roots, patterns []string) (folders []string) {
	for _, root := range roots {
		for _, pattern := range patterns {
			folders = append(folders, l.host.Expand(root, pattern)...)
		}
	}
	return folders
}

// byKind remembers a list of folders for each kind.
func byKind(list func(model.Kind) []string) func(Want) []string {
	lists := map[model.Kind][]string{}
	return func(want Want) []string {
		if _, ok := lists[want.Kind]; !ok {
			lists[want.Kind] = slices.Clip(list(want.Kind))
		}
		return lists[want.Kind]
	}
}

// SameSource returns the installs among which nobody has said which comes first, apart from by
// accident: all wheels, or else the one install.
func (l *Layout) SameSource(install *Install) []*Install {
	if install.Source == model.Wheel {
		return l.wheels(Want{})
	}
	return []*Install{install}
}
