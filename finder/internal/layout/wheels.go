package layout

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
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
			return l.wheelFolders(l.nvidiaFolders(dir), kind)
		})}
	}
	return l.sites[dir]
}

// nvidiaFolders puts those that are named for a major first, since the others' may be unknown.
func (l *Layout) nvidiaFolders(site string) []string {
	var named, others []string
	namespace := l.host.Join(site, wheelNamespace)
	names, _ := l.host.List(namespace)
	for _, name := range slices.SortedFunc(slices.Values(names), func(a, b string) int { return host.CompareNumbered(b, a) }) {
		if path := l.host.Join(namespace, name); pathCUDA(name) != 0 {
			named = append(named, path)
		} else if !strings.HasPrefix(name, "__") {
			others = append(others, path)
		}
	}
	return append(named, others...)
}

// pathCUDA returns the major that a path inside a site is named for, as nvidia/cu13 is, or zero.
func pathCUDA(relative string) int {
	for element := range strings.SplitSeq(relative, "/") {
		if base, cuda := SplitMajor("-" + element); base == "" {
			return cuda
		}
	}
	return 0
}

// wheelFolders returns where wheels keep one kind of file, under their own top folders.
func (l *Layout) wheelFolders(tops []string, kind model.Kind) (folders []string) {
	shape := l.wheelShape(kind)
	for _, top := range tops {
		found := l.expand([]string{top}, shape)
		if len(found) == 0 { // A few have a level for the major, as nvidia/cublasmp/cu12 does.
			found = l.expand(l.host.Expand(top, "cu1*"), shape)
		}
		folders = append(folders, found...)
	}
	return folders
}

func (l *Layout) wheelShape(kind model.Kind) []string {
	libraries := []string{"lib", "lib64", "nvvm/lib64"}
	if l.host.Windows {
		libraries = []string{"bin", "bin/x86_64", "bin/x64", "nvvm/bin", "lib", "lib/x64"}
	}
	switch kind {
	case model.Headers:
		return []string{"nvvm/include", "include"}
	case model.Tool:
		return []string{"bin", "nvvm/bin"}
	case model.Bitcode:
		return append(libraries, "nvvm/libdevice")
	}
	return libraries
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
	return &Install{Source: source, Via: via, Root: s.dir, folders: func(want Want) []string {
		return append(l.packageFolders(s, want), l.dataFolders(s, want)...)
	}}
}

func (l *Layout) wheels(Want) []*Install {
	return l.remember("wheels", func() (installs []*Install) {
		for _, entry := range l.pythonPath() {
			installs = append(installs, l.checked(entry.via, entry.dir, func(via, dir string) *Install {
				s := l.site(dir)
				if s.via == "" {
					s.via, l.onPath = via, append(l.onPath, s)
				}
				return l.wheelInstall(s, model.Wheel, via)
			}))
		}
		return installs
	})
}

// torchCopies yields torch's private copies, which give way to NVIDIA's own wheels on any site.
func (l *Layout) torchCopies(want Want) []*Install {
	if want.Kind != model.Library {
		return nil
	}
	return l.remember("torch", func() (installs []*Install) {
		for _, s := range l.allSites() {
			for _, dir := range l.host.Expand(s.dir, torchFolder) {
				installs = append(installs, Folder(model.Wheel, s.via, dir))
			}
		}
		return installs
	})
}

func (l *Layout) allSites() []*site {
	l.wheels(Want{})
	return l.onPath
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

// IsWheelFile reports whether a wheel installed a file. The package is nil outside the catalog.
func (l *Layout) IsWheelFile(path string, p *catalog.Package) bool {
	for dir := l.host.Dir(path); dir != l.host.Dir(dir); dir = l.host.Dir(dir) {
		if base := l.host.Base(dir); base == "site-packages" || base == "dist-packages" {
			return true
		}
	}
	return l.siteOf(path) != nil || l.dataSiteOf(path, p) != nil
}
