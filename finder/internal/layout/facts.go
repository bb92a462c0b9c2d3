package layout

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// Facts are what an install says about one of its files.
type Facts struct {
	// CUDA is the major that the file's wheel states, and Hint is what its surroundings suggest.
	CUDA, Hint int
	Version    string
	// Owner is the wheel that wrote it, if one is known to have.
	Owner *Distribution
}

// release is what a prefix says about itself.
type release struct {
	cuda int
	// versions are by conda's names, or by those of version.json.
	versions map[string]string
	conda    bool
}

// FactsOf returns what is said about a file where it lies, or else where it links to.
// The package is nil outside the catalog.
func (l *Layout) FactsOf(path string, p *catalog.Package) Facts {
	facts := l.factsAt(path, p)
	if facts.CUDA != 0 && facts.Version != "" {
		return facts
	}
	if real := l.host.Real(path); real != path {
		more := l.factsAt(real, p)
		if facts.Owner == nil && more.Owner != nil {
			return more
		}
		facts.CUDA, facts.Hint = cmp.Or(facts.CUDA, more.CUDA), cmp.Or(more.Hint, facts.Hint)
		facts.Version = cmp.Or(facts.Version, more.Version)
	}
	return facts
}

func (l *Layout) factsAt(path string, p *catalog.Package) Facts {
	if s := l.siteOf(path); s != nil {
		return l.wheelFacts(s, path, p)
	}
	if owner := l.ownerOf(path, p); owner != nil {
		return Facts{CUDA: owner.CUDA(), Version: owner.Version, Owner: owner}
	}
	facts := Facts{Hint: l.folderMajor(path)}
	root, ok := l.rootOfFile(path)
	if !ok || p == nil {
		return facts
	}
	r := l.releaseOf(root)
	if r.conda {
		facts.Version = cmp.Or(r.versions[p.Conda], r.versions[p.CondaDev])
	} else {
		facts.Version = r.versions[p.Toolkit]
	}
	// People copy add-ons of any major into a toolkit. Conda's solver allows no such thing.
	if p.Toolkit != "" || facts.Version != "" {
		facts.Hint = cmp.Or(facts.Hint, r.cuda)
	}
	return facts
}

func (l *Layout) wheelFacts(s *site, path string, p *catalog.Package) (facts Facts) {
	relative, _ := l.host.Relative(s.dir, path)
	for element := range strings.SplitSeq(relative, "/") {
		if _, cuda := SplitMajor("-" + element); cuda != 0 {
			facts.CUDA = cuda
		}
	}
	if facts.Owner = l.ownerOf(path, p); facts.Owner != nil {
		facts.CUDA, facts.Version = cmp.Or(facts.CUDA, facts.Owner.CUDA()), facts.Owner.Version
	}
	if strings.HasPrefix(relative, torchFolder) {
		facts.Hint = l.runtimeMajor([]string{l.host.Dir(path)})
	}
	return facts
}

// ownerOf returns the wheel that wrote a file. Of several that claim it, that is the one that has
// its size right.
func (l *Layout) ownerOf(path string, p *catalog.Package) *Distribution {
	claims := l.Claims(path, p)
	if len(claims) > 1 {
		info, _ := l.host.Stat(path)
		claims = slices.DeleteFunc(claims, func(c Claim) bool { return c.Size != info.Size })
	}
	if len(claims) != 1 {
		return nil
	}
	return claims[0].Distribution
}

// folderMajor reads a folder that is named for a major, as in libcutensor/12 or bin\12.9\x64.
func (l *Layout) folderMajor(path string) int {
	dir := l.host.Dir(path)
	if parent, ok := l.host.CutSuffix(dir, "x64"); ok {
		dir = parent
	}
	name := strings.TrimPrefix(l.host.Base(dir), "nvshmem_")
	if strings.Trim(name, "0123456789.") != "" {
		return 0
	}
	return majorOf(name)
}

func (l *Layout) releaseOf(root string) release {
	r, ok := l.releases[root]
	if ok {
		return r
	}
	if prefix := l.condaPrefixOf(root); prefix != "" {
		r = l.condaRelease(prefix)
	} else {
		r = l.toolkitRelease(root)
	}
	l.releases[root] = r
	return r
}

// toolkitRelease tries each sign of a toolkit's version, since a partial install may have any one.
func (l *Layout) toolkitRelease(root string) release {
	versions := parseVersionJSON(l.host.Text(l.host.Join(root, "version.json"), 1<<20))
	cuda := cmp.Or(majorOf(versions["cuda"]), majorOf(versions["cuda_cudart"]))
	signs := []func() int{
		func() int { return majorOf(parseVersionText(l.host.Text(l.host.Join(root, "version.txt"), 4096))) },
		func() int { return l.headerMajor(root) },
		func() int { return l.runtimeMajor(l.expand([]string{root}, l.shape(model.Library))) },
		func() int { return l.nameMajor(root) },
	}
	for _, sign := range signs {
		if cuda == 0 {
			cuda = sign()
		}
	}
	return release{cuda: cuda, versions: versions}
}

func parseVersionJSON(text string) map[string]string {
	if text == "" {
		return nil
	}
	var entries map[string]struct{ Version string }
	// An entry of another shape is reported, but doesn't stop the rest from being read.
	_ = json.NewDecoder(strings.NewReader(text)).Decode(&entries)
	versions := map[string]string{}
	for name, entry := range entries {
		if name != "" {
			versions[name] = strings.TrimSpace(entry.Version)
		}
	}
	return versions
}

// parseVersionText finds the number in "CUDA Version 11.0.228".
func parseVersionText(text string) string {
	_, after, _ := strings.Cut(strings.Join(strings.Fields(strings.ToLower(text)), " "), "cuda version ")
	version, _, _ := strings.Cut(after, " ")
	return version
}

// HeaderVersion returns the release of the runtime's headers in a folder, as 12040, or zero.
func (l *Layout) HeaderVersion(dir string) int {
	for _, sign := range [][2]string{{"cuda_runtime_api.h", "CUDART_VERSION"}, {"cuda.h", "CUDA_VERSION"}} {
		_, after, _ := strings.Cut(l.host.Text(l.host.Join(dir, sign[0]), 32<<10), "#define "+sign[1])
		if version := LeadingNumber(strings.TrimSpace(after)); version >= 1000 {
			return version
		}
	}
	return 0
}

func (l *Layout) headerMajor(root string) int {
	for _, dir := range l.expand([]string{root}, l.shape(model.Headers)) {
		if version := l.HeaderVersion(dir); version != 0 {
			return version / 1000
		}
	}
	return 0
}

// runtimeMajor returns the major of the CUDA runtime in some folders, if they have only one.
func (l *Layout) runtimeMajor(dirs []string) (cuda int) {
	runtime := catalog.LibraryNamed("cudart")
	for _, dir := range dirs {
		names, _ := l.host.List(dir)
		for _, name := range names {
			if split, ok := catalog.Split(name, l.host.Windows); !ok || !split.Is(runtime.Stems) {
				continue
			}
			major := catalog.Identify(name, l.host.Windows).CUDA()
			if cuda != 0 && major != 0 && major != cuda {
				return 0
			}
			cuda = cmp.Or(major, cuda)
		}
	}
	return cuda
}

// nameMajor reads a root that is named for its release: cuda-12.4, CUDA\v12.4 or cuda/12.4.
func (l *Layout) nameMajor(root string) int {
	name, parent := strings.ToLower(l.host.Base(root)), strings.ToLower(l.host.Base(l.host.Dir(root)))
	if release, ok := strings.CutPrefix(name, "cuda-"); ok {
		return majorOf(release)
	}
	if parent == "cuda" || parent == "math_libs" {
		return majorOf(strings.TrimPrefix(name, "v"))
	}
	return 0
}

// majorOf returns the first number of a CUDA version, or zero if it can't be one.
func majorOf(version string) int {
	if major := LeadingNumber(version); major >= 7 && major < 100 {
		return major
	}
	return 0
}

// LeadingNumber returns the number that a text starts with, or zero.
func LeadingNumber(text string) int {
	number, _ := strconv.Atoi(text[:min(9, len(text)-len(strings.TrimLeft(text, "0123456789")))])
	return number
}

// Installer returns the tool that manages the caller's environment.
func (l *Layout) Installer() model.Installer {
	prefix := cmp.Or(l.process.Getenv("VIRTUAL_ENV"), l.process.Getenv("CONDA_PREFIX"))
	if l.process.Python != nil {
		prefix = l.process.Python.Prefix
	}
	switch prefix = l.host.Clean(prefix); {
	case !l.host.IsAbs(prefix):
		return model.Pip
	case strings.Contains("\n"+l.host.Text(l.host.Join(prefix, "pyvenv.cfg"), 4096), "\nuv ="):
		return model.UV
	case l.isConda(prefix):
		return model.CondaTool
	}
	return model.Pip
}
