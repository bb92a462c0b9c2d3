// Package ldso says what the system's loader would do unaided: where it looks for a bare name, and
// which files a binary brings in. It reads files, and loads none.
package ldso

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/envvar"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/ldcache"
	"cudapathfinder/finder/internal/model"
)

// CachePath is where glibc keeps its index of the system's libraries.
const CachePath = "/etc/ld.so.cache"

// Loader is a model of one process's loader. It parses each file at most once.
type Loader struct {
	host    *host.Host
	process *model.Process

	files    map[host.ID]parsed
	bindings map[*binfile.File]*binding
	// beforeCache and afterCache are the loader's own folders. They are worked out on first use.
	beforeCache, afterCache []string
	// cache is the text of the loader's cache, once cacheRead is set.
	cache     string
	cacheErr  error
	cacheRead bool
	// cached has the cache's entries for each name that was asked for.
	cached map[string][]ldcache.Entry
}

type parsed struct {
	file *binfile.File
	err  error
}

// New returns the loader of a process.
func New(h *host.Host, process *model.Process) *Loader {
	return &Loader{
		host: h, process: process,
		files: map[host.ID]parsed{}, bindings: map[*binfile.File]*binding{}, cached: map[string][]ldcache.Entry{},
	}
}

// Read parses a binary.
func (l *Loader) Read(path string) (*binfile.File, error) {
	opened, err := l.host.Open(path)
	if err != nil {
		return nil, err
	}
	result, ok := l.files[opened.ID]
	if !ok {
		result.file, result.err = binfile.Parse(opened, opened.Size)
		l.files[opened.ID] = result
	}
	// Only Windows on Arm has such a DLL in System32, and there it loads into a program of either CPU.
	if file := result.file; file != nil && file.Arm64X && l.host.Same(l.host.Dir(path), l.DefaultFolders()[0]) {
		file.Arch = l.process.Arch
	}
	return result.file, result.err
}

// Holder returns the loaded library that holds a SONAME, which is the first to have been loaded.
func (l *Loader) Holder(name string) (model.Loaded, bool) {
	for _, loaded := range l.process.Loaded {
		if l.host.Equal(loaded.Name, name) {
			return loaded, true
		}
	}
	return model.Loaded{}, false
}

// RefusesExecStack reports whether dlopen refuses a library that asks for an executable stack. It does from
// glibc 2.41, unless a tunable has made the stack executable from the start.
func (l *Loader) RefusesExecStack() bool {
	loaded, _ := l.Holder("libc.so.6")
	libc, _ := l.Read(loaded.Path)
	return libc != nil && libc.DefinesVersion("GLIBC_2.41") && !strings.Contains(l.process.Getenv("GLIBC_TUNABLES"), "glibc.rtld.execstack=2")
}

// Find returns the file that the loader would open for a bare name that isn't loaded, or "".
func (l *Loader) Find(name string, runPath RunPath) string {
	for path := range l.Tries(name, runPath) {
		// The loader passes over another CPU's file, but stops at a damaged one.
		if file, _ := l.Read(path); file == nil || file.Arch == l.process.Arch {
			return path
		}
	}
	return ""
}

// Tries yields the files of a bare name in the places that the loader searches, in its order.
//
// The builds for newer CPUs, in glibc-hwcaps, come last, though the loader tries them first. They do
// the same job as the plain file, and we can't tell which of them this CPU runs.
func (l *Loader) Tries(name string, runPath RunPath) iter.Seq[string] {
	early, late := l.folders()
	if runPath.isRunpath {
		early = l.withoutProgramsRPath(early)
	}
	if runPath.First {
		early = slices.Concat(runPath.Folders, early)
	} else {
		early = slices.Concat(early, runPath.Folders)
	}
	return func(yield func(string) bool) {
		offer := func(path string) bool { return !l.host.Exists(path) || yield(path) }
		_ = l.tryEarlyFolders(early, name, offer) && l.tryCache(name, false, offer) && l.tryFolders(late, name, offer) &&
			l.tryFolders(l.hwcapsOf(slices.Concat(early, late)), name, offer) && l.tryCache(name, true, offer)
	}
}

// withoutProgramsRPath takes the program's DT_RPATH, such as the lib of conda's Python, off the start of the loader's
// path. glibc reports it there, but passes over it for a file that has a DT_RUNPATH.
func (l *Loader) withoutProgramsRPath(dirs []string) []string {
	if l.process.Python == nil || l.process.Python.Executable == "" || l.process.LoaderPath == nil {
		return dirs
	}
	program := l.host.Real(l.process.Python.Executable)
	file, _ := l.Read(program)
	for _, dir := range l.RunPathOf(program, file).handedDown {
		if len(dirs) > 0 && l.host.Same(dirs[0], dir) {
			dirs = dirs[1:]
		}
	}
	return dirs
}

// tryEarlyFolders is for the library path and the run path, which every name passes through. The
// loader's default folders are too large to be worth a glance.
func (l *Loader) tryEarlyFolders(dirs []string, name string, offer func(string) bool) bool {
	return !slices.ContainsFunc(dirs, func(dir string) bool {
		l.host.Glance(dir)
		return !offer(l.host.Join(dir, name))
	})
}

func (l *Loader) tryFolders(dirs []string, name string, offer func(string) bool) bool {
	return !slices.ContainsFunc(dirs, func(dir string) bool { return !offer(l.host.Join(dir, name)) })
}

func (l *Loader) tryCache(name string, hwcaps bool, offer func(string) bool) bool {
	entries, known := l.cached[name]
	if !known {
		entries, _ = l.Cached(func(cached string) bool { return cached == name })
		l.cached[name] = entries
	}
	return !slices.ContainsFunc(entries, func(entry ldcache.Entry) bool {
		return hwcaps == (entry.HWCaps != "") && !offer(entry.Path)
	})
}

func (l *Loader) hwcapsOf(dirs []string) (subfolders []string) {
	if l.host.Windows {
		return nil
	}
	for _, dir := range dirs {
		levels := l.host.Expand(dir, "glibc-hwcaps/*")
		slices.Reverse(levels) // The lowest level is the likeliest to run here.
		subfolders = append(subfolders, levels...)
	}
	return subfolders
}

// Cached returns the entries of some names in the loader's cache, for this CPU. Windows has none.
// Each call reads through the cache again, which costs less than the memory for all its entries.
func (l *Loader) Cached(wanted func(name string) bool) ([]ldcache.Entry, error) {
	if l.host.Windows {
		return nil, nil
	}
	if !l.cacheRead {
		l.cacheRead = true
		l.cache, l.cacheErr = l.host.Head(CachePath, ldcache.MaxSize)
	}
	if l.cacheErr != nil {
		return nil, l.cacheErr
	}
	return ldcache.Select(l.cache, l.process.Arch, wanted)
}

// Triplet returns Debian's name for a CPU's library folders. The CPU is spelt as GOARCH is.
func Triplet(arch string) string {
	if arch == "arm64" {
		return "aarch64-linux-gnu"
	}
	return "x86_64-linux-gnu"
}

// DefaultFolders returns the folders that the loader searches last.
func (l *Loader) DefaultFolders() []string {
	if l.host.Windows {
		return []string{l.host.Join(l.host.Clean(cmp.Or(l.process.Getenv("SystemRoot"), `C:\Windows`)), "System32")}
	}
	triplet := Triplet(l.process.Arch)
	return []string{"/lib/" + triplet, "/usr/lib/" + triplet, "/lib64", "/usr/lib64", "/lib", "/usr/lib"}
}

// folders returns the absolute folders that the loader tries before its cache, and those after.
func (l *Loader) folders() (beforeCache, afterCache []string) {
	if l.beforeCache == nil {
		before, after := l.splitPath()
		l.beforeCache, l.afterCache = l.absolute(before), l.absolute(after)
	}
	return l.beforeCache, l.afterCache
}

// splitPath parts the loader's path, which glibc reports as one list that ends in its defaults.
func (l *Loader) splitPath() (beforeCache, afterCache []string) {
	path, defaults := l.process.LoaderPath, l.DefaultFolders()
	switch {
	case l.host.Windows:
		return slices.Concat(path, defaults), nil
	case path == nil:
		return envvar.New(l.host, l.process).Entries("LD_LIBRARY_PATH"), defaults
	}
	split := len(path)
	for split > 0 && slices.Contains(defaults, path[split-1]) && !slices.Contains(path[split:], path[split-1]) {
		split--
	}
	return path[:split], path[split:]
}

func (l *Loader) absolute(dirs []string) []string {
	clean := make([]string, 0, len(dirs))
	for _, dir := range dirs {
		if l.host.IsAbs(dir) {
			clean = append(clean, l.host.Clean(dir))
		}
	}
	return clean
}
