package layout

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// Some wheels, such as Intel's, put libraries outside their site: in the prefix's own folder, among
// the files of conda or of the system.

// prefixOf returns the prefix that a site belongs to. That of "pip install --target" is itself.
func (l *Layout) prefixOf(s *site) string {
	for _, pattern := range l.sitePatterns() {
		if prefix, ok := l.host.CutSuffix(s.dir, pattern); ok {
			return prefix
		}
	}
	return s.dir
}

func (l *Layout) dataFolder(s *site) string {
	if l.host.Windows {
		return l.host.Join(l.prefixOf(s), "Library/bin")
	}
	return l.host.Join(l.prefixOf(s), "lib")
}

// dataFolders returns that folder only if a wheel put the wanted library there. Otherwise it is
// left to the stage that owns it.
func (l *Layout) dataFolders(s *site, want Want) []string {
	dir := l.dataFolder(s)
	if want.Kind != model.Library || want.Matches == nil || !l.host.IsDir(dir) {
		return nil
	}
	names, _ := l.host.List(dir)
	if !slices.ContainsFunc(names, func(name string) bool {
		return want.Matches(name) && l.installedAsData(s, l.host.Join(dir, name), want.Package)
	}) {
		return nil
	}
	return []string{dir}
}

func (l *Layout) installedAsData(s *site, path string, p *catalog.Package) bool {
	// Nothing but wheels fills a venv.
	return l.host.IsFile(l.host.Join(l.prefixOf(s), "pyvenv.cfg")) || len(l.claims(s, path, p)) > 0
}

// dataSiteOf returns the site whose wheels put a file into their prefix.
func (l *Layout) dataSiteOf(path string, p *catalog.Package) *site {
	for _, s := range l.allSites() {
		if l.host.Same(l.dataFolder(s), l.host.Dir(path)) && l.installedAsData(s, path, p) {
			return s
		}
	}
	return nil
}
