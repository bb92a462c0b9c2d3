package layout

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
)

// release is what a prefix says about itself.
type release struct {
	cuda int
	// versions are by conda's names, or by those of version.json.
	versions map[string]string
	conda    bool
}

func (r release) versionOf(p *catalog.Package) string {
	if r.conda {
		return cmp.Or(r.versions[p.Conda], r.versions[p.CondaDev])
	}
	return r.versions[p.Toolkit]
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
	var signs []func() int
	for _, prefix := range append([]string{root}, l.distributionPrefixes(root)...) {
		signs = append(signs,
			func() int { return parseVersionText(l.host.Text(l.host.Join(prefix, "version.txt"), 4096)) },
			func() int { return l.headerMajor(prefix) },
			func() int { return l.runtimeMajor(l.expand([]string{prefix}, l.shape(model.Library))) },
			func() int { return l.nameMajor(prefix) },
		)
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
		// A version goes into replies and onto terminals, where a control character would do harm.
		version := strings.TrimSpace(entry.Version)
		if name != "" && !strings.ContainsFunc(version, func(r rune) bool { return r <= ' ' || r > '~' }) {
			versions[name] = version
		}
	}
	return versions
}

// parseVersionText returns the major in "CUDA Version 11.0.228", or zero.
func parseVersionText(text string) int {
	_, after, _ := strings.Cut(strings.Join(strings.Fields(strings.ToLower(text)), " "), "cuda version")
	return majorOf(strings.TrimLeft(after, " :="))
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

// HeaderRelease is HeaderVersion as "12.4", or "".
func (l *Layout) HeaderRelease(dir string) string {
	if version := l.HeaderVersion(dir); version != 0 {
		return strconv.Itoa(version/1000) + "." + strconv.Itoa(version%1000/10)
	}
	return ""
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
	if parent == "cuda" {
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
