package trial

import (
	"cmp"
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/model"
)

// history is the loads of one program. It tells a failure from a probe: healthy programs try several names
// and folders for one library, or preload for a binary and try it again.
type history struct {
	// failed are the loads that failed, and opened those that worked, with the file in Library.
	failed, opened []step
	// loaded has the dependencies of those too.
	loaded []string
}

// step is a load, and its place in the history.
type step struct {
	model.FailedLoad
	line int
}

func (y *history) add(other history) {
	y.failed, y.opened, y.loaded = append(y.failed, other.failed...), append(y.opened, other.opened...), append(y.loaded, other.loaded...)
}

// historyOnWindows takes a request to have failed if its file isn't loaded in the end.
func historyOnWindows(h *host.Host, requests []request, loaded []string) history {
	y := history{loaded: loaded}
	for line, each := range requests {
		s := step{model.FailedLoad{Asker: each.asker, Name: each.name}, line}
		if !strings.Contains(h.Base(s.Name), ".") {
			s.Name += ".dll"
		}
		isIt := func(path string) bool {
			return h.Equal(h.Base(path), s.Name) || h.IsAbs(s.Name) && h.Same(path, s.Name)
		}
		if at := slices.IndexFunc(loaded, isIt); at >= 0 {
			s.Library = loaded[at]
			y.opened = append(y.opened, s)
		} else {
			y.failed = append(y.failed, s)
		}
	}
	return y
}

// nameAskers puts the Python file that asked for a load in the place of the interpreter, which only passed it on.
func (y *history) nameAskers(requests []request) {
	askers := map[string]string{}
	for _, each := range requests {
		askers[each.name] = cmp.Or(askers[each.name], each.asker)
	}
	for _, steps := range [][]step{y.failed, y.opened} {
		for i, s := range steps {
			steps[i].Asker = cmp.Or(askers[s.Name], s.Asker)
		}
	}
}

// unsatisfied returns the failed loads that were more than probes.
//
// Another number of the library satisfies only the one who asked for both: a package that wants cuBLAS 12
// gains nothing from its neighbour's 13. The loader doesn't say who opens a file that is loaded already, so
// such an opening counts if it comes later.
func (y history) unsatisfied(h *host.Host) (failed []step) {
	type use struct{ library, asker string }
	isLoaded, lastOpened := map[string]bool{}, map[use]int{}
	for _, path := range y.loaded {
		isLoaded[fileOf(h, path)] = true
	}
	for _, s := range y.opened {
		key := use{libraryOf(h, s.Library), s.Asker}
		lastOpened[key] = max(lastOpened[key], s.line)
	}
	for _, s := range y.failed {
		library := libraryOf(h, s.Name)
		_, hasAnother := lastOpened[use{library, s.Asker}]
		if !isLoaded[fileOf(h, s.Name)] && !(hasAnother && s.Asker != "") && lastOpened[use{library, ""}] < max(s.line, 1) {
			failed = append(failed, s)
		}
	}
	return failed
}

// fileOf returns what the copies of a library have in common, whatever their folder. An extension module has
// only its path, since many packages have a _C.so.
func fileOf(h *host.Host, path string) string {
	name := h.Fold(h.Base(path))
	if strings.HasSuffix(name, ".dll") || !h.Windows && strings.HasPrefix(name, "lib") {
		return name
	}
	return h.Fold(path)
}

// libraryOf returns what a library's names have in common, whatever their number.
func libraryOf(h *host.Host, path string) string {
	file := fileOf(h, path)
	if name, isLibrary := catalog.Split(file, h.Windows); isLibrary {
		return name.Stem
	}
	return file
}
