package view

import (
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/atomicfs"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
)

// The name of a cached view starts with what it is for: running, building too, or linking the driver.
const librariesPrefix, toolkitPrefix, stubPrefix = "libraries", "cuda", "stub"

// cache is where views are kept: the user's cache folder, or failing that a private temporary one.
type cache struct{ inv *inventory.Inventory }

// keep stores a view under a name that follows from its contents. So a change of its sources
// gives a new view, and never disturbs a program that is using the old.
func (c cache) keep(prefix string, major int, records []record) (string, *model.Problem) {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(formatManifest(records))) // A hash takes anything.
	name := fmt.Sprintf("%s-%d-%016x", prefix, major, hash.Sum64())
	if folder := c.userFolder(); folder != "" {
		dir, problem := c.keepIn(folder, name, records)
		if !isRefusedWrite(problem) {
			return dir, problem
		}
	}
	temporary := c.temporaryFolder()
	if temporary == "" {
		return "", model.Fail(model.Unwritable, model.NoCacheFolder{})
	}
	folder, err := atomicfs.PrivateFolder(temporary, privateName())
	if err != nil {
		return "", inCache(unwritable(temporary, err))
	}
	return c.keepIn(folder, name, records)
}

func (c cache) keepIn(folder, name string, records []record) (string, *model.Problem) {
	err := atomicfs.MakeFolders(folder)
	if err != nil {
		return "", inCache(unwritable(folder, err))
	}
	if !sharesFileSystem(folder, records) {
		name += remoteSuffix
	}
	dir := c.inv.Host.Join(folder, name)
	problem := store(dir, records, model.CachedView)
	if problem != nil {
		return "", inCache(problem)
	}
	markUsed(dir)
	prune(folder)
	return dir, nil
}

func isRefusedWrite(problem *model.Problem) bool {
	if problem == nil {
		return false
	}
	_, refused := problem.Reason.(model.CantWrite)
	return refused
}

// inCache gives a refused write the advice that suits the cache.
func inCache(problem *model.Problem) *model.Problem {
	if reason, ok := problem.Reason.(model.CantWrite); ok {
		reason.Store = model.CachedView
		problem.Reason = reason
	}
	return problem
}

// userFolder returns our folder in the user's cache, or "" if no variable leads to one.
func (c cache) userFolder() string {
	h := c.inv.Host
	places := [][2]string{{"XDG_CACHE_HOME", ""}, {"HOME", ".cache/"}}
	if h.Windows {
		places = [][2]string{{"XDG_CACHE_HOME", ""}, {"LOCALAPPDATA", ""}, {"USERPROFILE", "AppData/Local/"}}
	}
	for _, place := range places {
		if dir := c.inv.Process.Getenv(place[0]); h.IsAbs(dir) {
			return h.Join(h.Clean(dir), place[1]+"cudapathfinder")
		}
	}
	return ""
}

// temporaryFolder returns the folder for temporary files, or "" if Windows has none set.
func (c cache) temporaryFolder() string {
	h := c.inv.Host
	variable, otherwise := "TMPDIR", "/tmp"
	if h.Windows {
		variable, otherwise = "TEMP", ""
	}
	if dir := c.inv.Process.Getenv(variable); h.IsAbs(dir) && h.IsDir(dir) {
		return h.Clean(dir)
	}
	return otherwise
}

// privateName names this user's folder among the temporary files. Windows has no user ids.
func privateName() string { return fmt.Sprintf("cudapathfinder-views-%d", max(os.Geteuid(), 0)) }

// holds reports whether a path lies in either of the cache's places.
func (c cache) holds(path string) bool {
	h, folder := c.inv.Host, c.userFolder()
	_, inUserFolder := h.Relative(folder, h.Clean(path))
	below, isTemporary := h.Relative(c.temporaryFolder(), h.Clean(path))
	return inUserFolder && folder != "" || isTemporary && strings.HasPrefix(below, privateName())
}

// withoutViews returns a session that doesn't see our cache, or the view in dir, through the variables
// that an earlier "env" set. A view made of a view would outlive the choices that it came from.
func withoutViews(s *session.Session, dir string) *session.Session {
	h := s.Inventory.Host
	rebuilding := dir != "" && h.IsFile(h.Join(dir, manifestName))
	isView := func(path string) bool {
		return h.IsAbs(path) && (cache{s.Inventory}.holds(path) || rebuilding && (h.Same(path, dir) || h.Same(h.Dir(h.Clean(path)), dir)))
	}
	process := *s.Inventory.Process
	process.LoaderPath = slices.DeleteFunc(slices.Clone(process.LoaderPath), isView)
	process.Env = nil
	for _, entry := range s.Inventory.Process.Env {
		name, value, _ := strings.Cut(entry, "=")
		kept := slices.DeleteFunc(strings.Split(value, h.ListSeparator()), isView)
		process.Env = append(process.Env, name+"="+strings.Join(kept, h.ListSeparator()))
	}
	return s.WithProcess(&process)
}
