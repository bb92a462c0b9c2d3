package layout

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/ldcache"
	"cudapathfinder/finder/internal/model"
)

const cachePath = "/etc/ld.so.cache"

func (l *Layout) cacheEntries() []ldcache.Entry {
	if l.cache != nil || l.cacheSkipped != "" || l.host.Windows {
		return l.cache
	}
	data, err := l.host.Head(cachePath, ldcache.MaxSize)
	if err == nil {
		l.cache, err = ldcache.Parse(data, l.process.Arch)
	}
	if err != nil {
		l.cacheSkipped = host.Reason(err)
	}
	return l.cache
}

func (l *Layout) loaderCache(want Want) []*Install {
	if want.Kind != model.Library || l.host.Windows {
		return nil
	}
	return l.remember("cache", func() []*Install {
		entries := l.cacheEntries()
		folders := func(want Want) (dirs []string) {
			for _, entry := range entries {
				if want.Matches != nil && want.Matches(entry.Name) {
					dirs = append(dirs, l.host.Dir(entry.Path))
				}
			}
			return dirs
		}
		return []*Install{{Source: model.System, Via: "the loader's cache", Root: cachePath, Skipped: l.cacheSkipped, folders: folders}}
	})
}

func (l *Layout) loaderFolders(want Want) []*Install {
	if want.Kind != model.Library {
		return nil
	}
	return l.remember("loader", func() (installs []*Install) {
		seen := map[host.ID]bool{}
		for _, dir := range slices.Concat(l.process.LoaderPath, l.defaultFolders()) {
			if info, _ := l.host.Stat(dir); l.host.IsAbs(dir) && info.IsDir && !seen[info.ID] {
				seen[info.ID] = true
				installs = append(installs, Folder(model.System, "the loader's folders", l.host.Clean(dir)))
			}
		}
		return installs
	})
}

func (l *Layout) defaultFolders() []string {
	if l.host.Windows {
		return []string{l.host.Join(l.host.Clean(cmp.Or(l.process.Getenv("SystemRoot"), `C:\Windows`)), "System32")}
	}
	if l.defaults == nil {
		l.defaults = []string{"/lib/" + l.triplet(), "/usr/lib/" + l.triplet(), "/lib64", "/usr/lib64", "/lib", "/usr/lib"}
	}
	return l.defaults
}

// RunPath is a file's run path, as the loader would take it.
type RunPath struct {
	Folders []string
	// First says that it outranks the library path.
	First bool
	// Unsafe says that an entry leads to the working directory.
	Unsafe bool
	// Unsure says that the loader may look in places that we can't tell.
	Unsure bool
}

// RunPathOf expands a file's run path. On Windows that is the file's folder, for its imports.
func (l *Layout) RunPathOf(path string, file *binfile.File) RunPath {
	origin := l.host.Dir(path)
	if file == nil {
		return RunPath{Unsure: true}
	}
	if l.host.Windows { // Folders that were added with AddDllDirectory can't be listed.
		return RunPath{Folders: []string{origin}, First: true, Unsure: true}
	}
	result := RunPath{First: file.RunPathFirst}
	for _, entry := range file.RunPath[:min(len(file.RunPath), model.MaxPathEntries)] {
		rest, relative := strings.CutPrefix(strings.Replace(entry, "${ORIGIN}", "$ORIGIN", 1), "$ORIGIN")
		switch {
		case strings.Contains(rest, "$"):
			result.Unsure = true
		case relative:
			result.Folders = append(result.Folders, l.host.Clean(origin+rest))
		case l.host.IsAbs(entry):
			result.Folders = append(result.Folders, l.host.Clean(entry))
		default:
			result.Unsafe = true
		}
	}
	return result
}

// LoaderTries yields the files that the loader would try, unaided, for a bare name.
func (l *Layout) LoaderTries(name string, runPath RunPath) iter.Seq[string] {
	early, late := l.loaderPath()
	if runPath.First {
		early = slices.Concat(runPath.Folders, early)
	} else {
		early = slices.Concat(early, runPath.Folders)
	}
	return func(yield func(string) bool) {
		try := func(path string) bool { return !l.host.IsAbs(path) || !l.host.Exists(path) || yield(path) }
		for _, dir := range early {
			if !try(l.host.Join(l.host.Clean(dir), name)) {
				return
			}
		}
		for _, entry := range l.cacheEntries() {
			if entry.Name == name && !try(entry.Path) {
				return
			}
		}
		for _, dir := range late {
			if !try(l.host.Join(l.host.Clean(dir), name)) {
				return
			}
		}
	}
}

// loaderPath returns the folders that the loader tries before its cache, and those it tries after.
// The loader reports them as one list, which ends in its defaults.
func (l *Layout) loaderPath() (early, late []string) {
	path, defaults := l.process.LoaderPath, l.defaultFolders()
	switch {
	case l.host.Windows:
		return slices.Concat(path, defaults), nil
	case path == nil:
		return l.PathEntries("LD_LIBRARY_PATH"), defaults
	}
	split := len(path)
	for split > 0 && slices.Contains(defaults, path[split-1]) && !slices.Contains(path[split:], path[split-1]) {
		split--
	}
	return path[:split], path[split:]
}
