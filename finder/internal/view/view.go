// Package view makes one CUDA out of scattered parts: a folder of links, shaped like a toolkit.
//
// set.go chooses the parts, contents.go lays them out, and store.go and manifest.go keep the result
// on disk. environment.go and flags.go point programs and compilers at a set.
package view

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// Home returns a root that compilers accept. It is made in dir, or if that is empty in the user's
// cache, unless a toolkit is whole as it stands.
func Home(s *resolve.Session, dir string) (*model.Home, *model.Problem) {
	if dir != "" && !s.Host.IsAbs(dir) {
		return nil, model.Problemf(model.Invalid, "%.200q is not an absolute path", dir)
	}
	chosen, problem := choose(withoutViews(s, dir), true)
	if problem != nil {
		return nil, problem
	}
	return chosen.home(dir)
}

func (set *set) home(dir string) (home *model.Home, problem *model.Problem) {
	home = &model.Home{Path: set.Host.Clean(dir), CUDA: set.major, Warnings: set.warnings}
	if dir != "" {
		return home, store(set.Host.Real(dir), set.records(set.toolkitContents()))
	}
	if home.Path = set.wholeToolkit(); home.Path == "" {
		home.Path, problem = set.cached("cuda", set.toolkitContents())
	}
	return home, problem
}

// wholeToolkit returns the root of the chosen nvcc, if that is all that a view would be.
func (set *set) wholeToolkit() string {
	nvcc, h := set.member(model.Tool, "nvcc"), set.Host
	if nvcc == nil || set.member(model.Library, "cudart") == nil {
		return ""
	}
	root, ok := set.Layout.RootOf(nvcc.Path)
	if !ok || !h.IsFile(h.Join(root, "include/cuda_runtime.h")) {
		return ""
	}
	for _, m := range set.members {
		_, inside := h.Relative(h.Real(root), h.Real(m.Path))
		// What the machine's other toolkits add doesn't make this one less than whole.
		extra := m.kind == model.Tool || m.Source == model.System && m.Name != "cudart"
		if p := m.pkg(); !inside && !extra && p != nil && p.Toolkit != "" {
			return ""
		}
	}
	return root
}

// cached stores a view under a name that follows from its contents. So a change of its sources
// gives a new view, and never disturbs a program that is using the old.
func (set *set) cached(prefix string, c *contents) (string, *model.Problem) {
	cache := cacheFolder(set.Session)
	if cache == "" {
		return "", &model.Problem{Failure: model.Unwritable, Cause: "there is no cache folder to put the view in", Advice: cacheAdvice}
	}
	records, hash := set.records(c), fnv.New64a()
	_, _ = hash.Write([]byte(formatManifest(records))) // A hash takes anything.
	dir := set.Host.Join(cache, fmt.Sprintf("%s-%d-%016x", prefix, set.major, hash.Sum64()))
	problem := store(dir, records)
	if problem != nil && problem.Advice == "" {
		problem.Advice = cacheAdvice
	}
	return dir, problem
}

const cacheAdvice = "Set XDG_CACHE_HOME to a folder that you can write to."

func cacheFolder(s *resolve.Session) string {
	places := [][2]string{{"XDG_CACHE_HOME", ""}, {"HOME", ".cache/"}}
	if s.Host.Windows {
		places = [][2]string{{"XDG_CACHE_HOME", ""}, {"LOCALAPPDATA", ""}, {"USERPROFILE", "AppData/Local/"}}
	}
	for _, place := range places {
		if dir := s.Process.Getenv(place[0]); s.Host.IsAbs(dir) {
			return s.Host.Join(s.Host.Clean(dir), place[1]+"cudapathfinder")
		}
	}
	return ""
}

// withoutViews returns a session that doesn't see our cache, or the view in dir, through the variables
// that an earlier "env" set. A view made of a view would outlive the choices that it came from.
func withoutViews(s *resolve.Session, dir string) *resolve.Session {
	h, cache := s.Host, cacheFolder(s)
	rebuilding := dir != "" && h.IsFile(h.Join(dir, manifestName))
	ours := func(path string) bool {
		_, inCache := h.Relative(cache, h.Clean(path))
		return inCache && cache != "" || rebuilding && h.IsAbs(path) && (h.Same(path, dir) || h.Same(h.Dir(h.Clean(path)), dir))
	}
	process := *s.Process
	process.LoaderPath = slices.DeleteFunc(slices.Clone(process.LoaderPath), ours)
	process.Env = nil
	for _, entry := range s.Process.Env {
		name, value, _ := strings.Cut(entry, "=")
		kept := slices.DeleteFunc(strings.Split(value, h.ListSeparator()), ours)
		process.Env = append(process.Env, name+"="+strings.Join(kept, h.ListSeparator()))
	}
	return s.WithProcess(&process)
}

// version returns the release to write into version.txt, or "".
func (set *set) version() string {
	for _, kind := range []model.Kind{model.Headers, model.Library} {
		if m := set.member(kind, "cudart"); m != nil && layout.LeadingNumber(m.Version) == set.major && m.Version != "" {
			return m.Version
		}
	}
	if m := set.member(model.Headers, "cudart"); m != nil {
		if release := set.Layout.HeaderRelease(m.Path); release != "" {
			return release + ".0"
		}
	}
	return ""
}

func (m *member) pkg() *catalog.Package { return resolve.PackageOf(m.kind, m.Name) }

// file returns the catalog's entry for a member that is not a library.
func (m *member) file() *catalog.File { return resolve.FileNamed(m.kind, m.Name) }
