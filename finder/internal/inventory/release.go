package inventory

import (
	"cmp"
	"encoding/json"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// release is what a prefix says about itself.
type release struct {
	cuda int
	// versions are by conda's names, or by those of version.json.
	versions map[string]version.Version
	conda    bool
}

func (r release) versionOf(p *catalog.Package) version.Version {
	if r.conda {
		return cmp.Or(r.versions[p.Conda], r.versions[p.CondaDev])
	}
	return r.versions[p.Toolkit]
}

// Releases reads which release of CUDA a toolkit or a conda environment is.
type Releases struct {
	host   *host.Host
	shapes *layout.Shapes
	known  map[string]release
}

func (r *Releases) of(root string) release {
	found, ok := r.known[root]
	if ok {
		return found
	}
	if prefix := r.shapes.CondaPrefixOf(root); prefix != "" {
		found = r.ofConda(prefix)
	} else {
		found = r.ofToolkit(root)
	}
	r.known[root] = found
	return found
}

func (r *Releases) ofConda(prefix string) release {
	versions := map[string]version.Version{}
	for _, p := range CondaPackagesIn(r.host, prefix) {
		// Headers come in packages such as cuda-cccl_linux-64, which may be installed alone.
		name, _, _ := strings.Cut(p.Name, "_linux-")
		versions[name] = p.Version
	}
	return release{cuda: catalog.MajorOf(cmp.Or(versions["cuda-version"], versions["cudatoolkit"])), versions: versions, conda: true}
}

func (r *Releases) ofToolkit(root string) release {
	versions := parseVersionJSON(r.host.Text(r.host.Join(root, "version.json"), 1<<20))
	found := release{cuda: cmp.Or(catalog.MajorOf(versions["cuda"]), catalog.MajorOf(versions["cuda_cudart"])), versions: versions}
	for _, prefix := range append([]string{root}, r.shapes.DistributionPrefixes(root)...) {
		if found.cuda == 0 {
			found.cuda = r.majorOfPrefix(prefix)
		}
	}
	return found
}

// majorOfPrefix tries each sign of a toolkit's version, since a partial install may have any one.
func (r *Releases) majorOfPrefix(prefix string) int {
	if major := parseVersionText(r.host.Text(r.host.Join(prefix, "version.txt"), 4096)); major != 0 {
		return major
	}
	for _, dir := range r.shapes.Expand([]string{prefix}, r.shapes.Of(model.Headers)) {
		if release := r.ofHeaders(dir); release != "" {
			return release.Major()
		}
	}
	return cmp.Or(r.runtimeMajor(r.shapes.Expand([]string{prefix}, r.shapes.Of(model.Library))), r.shapes.RootMajor(prefix))
}

func parseVersionJSON(text string) map[string]version.Version {
	if text == "" {
		return nil
	}
	var entries map[string]struct{ Version string }
	// An entry of another shape is reported, but doesn't stop the rest from being read.
	_ = json.NewDecoder(strings.NewReader(text)).Decode(&entries)
	versions := map[string]version.Version{}
	for name, entry := range entries {
		// A version goes into replies and onto terminals, where a control character would do harm.
		stated := strings.TrimSpace(entry.Version)
		if name != "" && !strings.ContainsFunc(stated, func(r rune) bool { return r <= ' ' || r > '~' }) {
			versions[name] = version.Version(stated)
		}
	}
	return versions
}

// parseVersionText returns the major in "CUDA Version 11.0.228", or zero.
func parseVersionText(text string) int {
	_, after, _ := strings.Cut(strings.Join(strings.Fields(strings.ToLower(text)), " "), "cuda version")
	return catalog.MajorOf(version.Version(strings.TrimLeft(after, " :=")))
}

// ofHeaders reads the release from a line such as "#define CUDART_VERSION 12040", which means 12.4.
func (r *Releases) ofHeaders(dir string) version.Version {
	for _, sign := range [][2]string{{"cuda_runtime_api.h", "CUDART_VERSION"}, {"cuda.h", "CUDA_VERSION"}} {
		_, after, _ := strings.Cut(r.host.Text(r.host.Join(dir, sign[0]), 32<<10), "#define "+sign[1])
		line, _, _ := strings.Cut(after, "\n")
		if number := version.Version(strings.TrimSpace(line)).Major(); number >= 1000 {
			return version.Of(number/1000, number%1000/10)
		}
	}
	return ""
}

// runtimeMajor returns the major of the CUDA runtime in some folders, if they have only one.
func (r *Releases) runtimeMajor(dirs []string) (cuda int) {
	runtime := catalog.LibraryNamed("cudart")
	for _, dir := range dirs {
		names, _ := r.host.List(dir)
		for _, name := range names {
			if split, ok := catalog.Split(name, r.host.Windows); !ok || !split.Is(runtime.Stems) {
				continue
			}
			major := catalog.Identify(name, r.host.Windows).CUDA()
			if cuda != 0 && major != 0 && major != cuda {
				return 0
			}
			cuda = cmp.Or(major, cuda)
		}
	}
	return cuda
}
