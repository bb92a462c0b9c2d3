package wants

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// Preloader is a package's means to load CUDA before the loader would have to find it. What Python does can't
// be known without running it, so this goes by words.
type Preloader struct {
	// Loading is ByLoader if there is none.
	Loading model.Loading
	// Path is the file that tells of it.
	Path string
	// IsUncalled marks a package that requires cudapathfinder, and whose Python never mentions it.
	IsUncalled bool
}

// Preloader returns the package's preloader. It reads Python files, so ask only once the answer matters.
func (a *Usage) Preloader() *Preloader {
	if a.reader.preloaders[a.Package] == nil {
		a.reader.preloaders[a.Package] = a.findPreloader()
	}
	return a.reader.preloaders[a.Package]
}

func (a *Usage) findPreloader() *Preloader {
	h := a.reader.inv.Host
	if at := slices.IndexFunc(a.Package.Binaries, func(path string) bool { return inventory.IsOurLibrary(h.Base(path)) }); at >= 0 {
		return &Preloader{Loading: model.ByPreload, Path: a.Package.Binaries[at]}
	}
	if d := a.requirerOf(inventory.OurName); d != nil {
		caller := a.FindScript(func(code string) bool { return strings.Contains(code, inventory.OurName) })
		return &Preloader{model.ByPreload, cmp.Or(caller, d.MetadataPath()), caller == ""}
	}
	if d := a.requirerOf("cuda-pathfinder"); d != nil {
		return &Preloader{Loading: model.ByOwnPreloader, Path: d.MetadataPath()}
	}
	if script := a.FindScript(isPreloader); script != "" {
		return &Preloader{Loading: model.ByOwnPreloader, Path: script}
	}
	return &Preloader{Loading: model.ByLoader}
}

func (a *Usage) requirerOf(name string) *pydist.Distribution {
	for _, d := range a.Package.Distributions {
		if a.reader.inv.Packages.Requires(d, name) {
			return d
		}
	}
	return nil
}

// isPreloader holds for code that calls a finder, or that loads libraries for others' sake: globally, or from the
// folder of NVIDIA's wheels.
func isPreloader(code string) bool {
	holdsAny := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(code, word) })
	}
	loads := holdsAny("CDLL(", "LoadLibrary(", "add_dll_directory(")
	return holdsAny("import "+inventory.OurName, "from "+inventory.OurName, "load_nvidia_dynamic_lib") ||
		loads && holdsAny("RTLD_GLOBAL", `"nvidia"`, `'nvidia'`, `"nvidia.`, `'nvidia.`, "nvidia/", "import nvidia", "from nvidia")
}

// FindScript returns the first Python file in whose code a test finds something, or "". A preloader must run early, so
// only the topmost files are read: torch has 2000 below them.
func (a *Usage) FindScript(test func(code string) bool) string {
	const mostScripts = 200
	scripts := slices.Compact(slices.SortedFunc(slices.Values(a.Package.Scripts), shallowFirst))
	return FindScriptAmong(a.reader.inv.Host, scripts[:min(len(scripts), mostScripts)], test)
}

// FindScriptAmong returns the first of some Python files in whose code a test finds something, or "".
func FindScriptAmong(h *host.Host, scripts []string, test func(code string) bool) string {
	for _, path := range scripts {
		if test(h.Text(path, mostText)) && test(CodeOf(h, path)) { // Few files pass, so few need their comments cut.
			return path
		}
	}
	return ""
}

const mostText = 1 << 20

// CodeOf returns a Python file without its comments.
func CodeOf(h *host.Host, path string) string {
	var code strings.Builder
	for line := range strings.Lines(h.Text(path, mostText)) {
		line, _, _ = strings.Cut(line, "#")
		code.WriteString(line + "\n")
	}
	return code.String()
}

func shallowFirst(a, b string) int {
	depth := func(path string) int {
		path = strings.TrimSuffix(path, "__init__.py")
		path = path[:max(len(path)-1, 0)]
		return strings.Count(path, "/") + strings.Count(path, `\`)
	}
	return cmp.Or(depth(a)-depth(b), strings.Compare(a, b))
}
