package layout

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

const (
	wheelNamespace = "nvidia"
	// torchFolder holds a whole set of CUDA's libraries in torch's Windows and older Linux wheels.
	torchFolder = "torch/lib"
)

// site is a folder that wheels are installed into.
type site struct {
	dir string
	// via is what put it on the search path. It is empty for a site that isn't on it.
	via           string
	nvidia        func(Want) []string
	distributions []*Distribution
}

func (l *Layout) site(dir string) *site {
	if l.sites[dir] == nil {
		l.sites[dir] = &site{dir: dir, nvidia: byKind(func(kind model.Kind) []string {
			return l.wheelFolders(l.host.Expand(dir, wheelNamespace+"/*"), kind)
		})}
	}
	return l.sites[dir]
}

// wheelFolders returns where wheels keep one kind of file, under their own top folders.
func (l *Layout) wheelFolders(tops []string, kind model.Kind) []string {
	libraries := []string{"cu1*/lib", "lib", "lib64", "nvvm/lib64"}
	if l.host.Windows {
		libraries = []string{"cu1*/bin", "bin", "bin/x86_64", "bin/x64", "nvvm/bin", "lib", "lib/x64"}
	}
	switch kind {
	case model.Headers:
		return l.expand(tops, []string{"nvvm/include", "include", "cu1*/include"})
	case model.Tool:
		return l.expand(tops, []string{"bin", "nvvm/bin", "cu1*/bin"})
	case model.Bitcode:
		return l.expand(tops, append(libraries, "nvvm/libdevice"))
	default:
		return l.expand(tops, libraries)
	}
}

// packageFolders returns the folders inside a site that may hold what is wanted.
func (l *Layout) packageFolders(s *site, want Want) []string {
	if want.Driver {
		return nil
	}
	tops := l.expand([]string{s.dir}, topFolders(want.Package))
	return slices.Concat(s.nvidia(want), tops, l.wheelFolders(tops, want.Kind))
}

// topFolders returns the folders of site-packages outside "nvidia" that one package fills, or any.
func topFolders(only *catalog.Package) (folders []string) {
	if only != nil {
		return only.Folders
	}
	for p := range catalog.Packages {
		for _, folder := range p.Folders {
			if !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

func (l *Layout) wheelInstall(s *site, source model.Source, via string) *Install {
	return &Install{
		Source: source, Via: via, Root: s.dir,
		folders: func(want Want) []string {
			return append(l.packageFolders(s, want), l.dataFolders(s, want)...)
		},
		accepts: func(path string, want Want) bool {
			return !slices.Contains(l.dataFolders(s, want), l.host.Dir(path)) || l.installedAsData(s, path, want.Package)
		},
	}
}

// wheels yields each site, and then torch's private copies, which give way to NVIDIA's own.
func (l *Layout) wheels(want Want) []*Install {
	installs := l.remember("wheels", func() (installs []*Install) {
		for _, entry := range l.pythonPath() {
			installs = append(installs, l.checked(entry.via, entry.dir, func(via, dir string) *Install {
				l.site(dir).via = via
				return l.wheelInstall(l.site(dir), model.Wheel, via)
			}))
		}
		return installs
	})
	if want.Kind != model.Library {
		return installs
	}
	return l.remember("wheels and torch", func() []*Install {
		all := slices.Clone(installs)
		for _, install := range installs {
			if dir := l.host.Join(install.Root, torchFolder); install.Skipped == "" && l.host.IsDir(dir) {
				all = append(all, Folder(model.Wheel, install.Via, dir))
			}
		}
		return all
	})
}

func (l *Layout) allSites() (sites []*site) {
	for _, install := range l.wheels(Want{}) {
		if install.Skipped == "" {
			sites = append(sites, l.site(install.Root))
		}
	}
	return sites
}

type pathEntry struct{ via, dir string }

// pythonPath returns sys.path, or the best guess at one where there is no Python to ask.
func (l *Layout) pythonPath() (entries []pathEntry) {
	seen := map[string]bool{}
	add := func(via string, dirs ...string) {
		for _, dir := range dirs {
			if !seen[dir] {
				seen[dir] = true
				entries = append(entries, pathEntry{via, dir})
			}
		}
	}
	if l.process.Python != nil {
		add("sys.path", l.process.Python.Path...)
		return entries
	}
	add("PYTHONPATH", l.PathEntries("PYTHONPATH")...)
	for _, name := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
		if prefix := l.Tidy(l.process.Getenv(name)); l.host.IsAbs(prefix) {
			add(name, l.expand([]string{prefix}, l.sitePatterns())...)
		}
	}
	if dir, ok := l.host.CutSuffix(l.host.Clean(l.process.Self), "cudapathfinder/*"); ok {
		add("beside cudapathfinder", dir)
	}
	return entries
}

func (l *Layout) sitePatterns() []string {
	if l.host.Windows {
		return []string{"Lib/site-packages"}
	}
	return []string{"lib/python*/site-packages", "lib64/python*/site-packages", "lib/python*/dist-packages"}
}

// prefixOf returns the prefix that a site belongs to. That of "pip install --target" is itself.
func (l *Layout) prefixOf(s *site) string {
	for _, pattern := range l.sitePatterns() {
		if prefix, ok := l.host.CutSuffix(s.dir, pattern); ok {
			return prefix
		}
	}
	return s.dir
}

// dataFolders returns where wheels such as Intel's put libraries: outside the site, among others' files.
func (l *Layout) dataFolders(s *site, want Want) []string {
	switch {
	case want.Kind != model.Library:
		return nil
	case l.host.Windows:
		return l.host.Expand(l.prefixOf(s), "Library/bin")
	}
	return l.host.Expand(l.prefixOf(s), "lib")
}

func (l *Layout) installedAsData(s *site, path string, p *catalog.Package) bool {
	return l.host.IsFile(l.host.Join(l.prefixOf(s), "pyvenv.cfg")) || len(l.claims(s, path, p)) > 0
}

// siteOf returns the site in one of whose CUDA folders a path lies, on the search path or not.
func (l *Layout) siteOf(path string) *site {
	for dir := path; dir != l.host.Dir(dir); dir = l.host.Dir(dir) {
		if l.isTopFolder(l.host.Base(dir)) && l.isSite(l.host.Dir(dir)) {
			return l.site(l.host.Dir(dir))
		}
	}
	return nil
}

func (l *Layout) isTopFolder(name string) bool {
	starts := func(folder string) bool {
		first, _, _ := strings.Cut(folder, "/")
		return l.host.Match(first, name)
	}
	if starts(wheelNamespace) || starts(torchFolder) {
		return true
	}
	for p := range catalog.Packages {
		if slices.ContainsFunc(p.Folders, starts) {
			return true
		}
	}
	return false
}

// isSite tells a site from /opt, which also has a folder "nvidia".
func (l *Layout) isSite(dir string) bool {
	return strings.HasSuffix(dir, "-packages") || l.onPythonPath(dir) || len(l.distributions(l.site(dir))) > 0
}

func (l *Layout) onPythonPath(dir string) bool {
	l.wheels(Want{})
	return l.sites[dir] != nil && l.sites[dir].via != ""
}

// dataSiteOf returns the site whose wheels put a file into their prefix.
func (l *Layout) dataSiteOf(path string, p *catalog.Package) *site {
	for _, s := range l.allSites() {
		for _, dir := range l.dataFolders(s, Want{Kind: model.Library}) {
			if l.host.Same(dir, l.host.Dir(path)) && l.installedAsData(s, path, p) {
				return s
			}
		}
	}
	return nil
}

// IsWheelFile reports whether a wheel installed a file. The package is nil outside the catalog.
func (l *Layout) IsWheelFile(path string, p *catalog.Package) bool {
	for dir := l.host.Dir(path); dir != l.host.Dir(dir); dir = l.host.Dir(dir) {
		if base := l.host.Base(dir); base == "site-packages" || base == "dist-packages" {
			return true
		}
	}
	return l.siteOf(path) != nil || l.dataSiteOf(path, p) != nil
}
