package inventory

import (
	"iter"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/layout"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
)

// Suppliers finds a library outside the catalog, such as RAPIDS's librmm.so, that the loader can't find.
type Suppliers struct {
	host     *host.Host
	order    *layout.Order
	packages *Packages
	// required has, for a distribution, the binaries of those that it requires, by their file names.
	required map[*pydist.Distribution]map[string]string
}

// Find returns the first of All, or "".
func (s *Suppliers) Find(name, neededBy, binary string) string {
	for _, path := range s.All(name, neededBy, binary) {
		return path
	}
	return ""
}

// All yields the files of a name, and what led to each: beside the file that needs it, in the user's roots,
// and in the wheels that the packages of that file and of the outermost binary require.
func (s *Suppliers) All(name, neededBy, binary string) iter.Seq2[model.Via, string] {
	return func(yield func(model.Via, string) bool) {
		offer := func(via model.Via, path string) bool { return path == "" || !s.host.Exists(path) || yield(via, path) }
		for _, dir := range foldersOf(s.host, neededBy, s.host.Dir(neededBy)) {
			if !offer(model.Via{Label: s.host.Base(neededBy), Relation: model.BesideFile}, s.host.Join(dir, name)) {
				return
			}
		}
		want := layout.Want{Kind: model.Library}
		for _, install := range s.order.Roots(want) {
			for _, dir := range install.Folders(want) {
				if !offer(install.Via, s.host.Join(dir, name)) {
					return
				}
			}
		}
		for _, path := range []string{neededBy, binary} {
			if path != "" && !offer(model.Via{Label: s.host.Base(path), Relation: model.RequiredByFile}, s.InRequired(name, path)) {
				return
			}
		}
	}
}

// InRequired returns the file of a name, or "". It looks in the distribution that owns another file,
// and in all that it requires, nearest first.
func (s *Suppliers) InRequired(name, owned string) string {
	owner := s.packages.OwnerOf(owned)
	if owner == nil {
		return ""
	}
	if s.required == nil {
		s.required = map[*pydist.Distribution]map[string]string{}
	}
	if s.required[owner] == nil {
		s.required[owner] = s.binariesByName(append([]*pydist.Distribution{owner}, s.packages.Dependencies(owner)...))
	}
	return s.required[owner][s.host.Fold(name)]
}

func (s *Suppliers) binariesByName(distributions []*pydist.Distribution) map[string]string {
	paths := map[string]string{}
	for _, d := range distributions {
		for _, path := range s.packages.BinariesOf(d) {
			if key := s.host.Fold(s.host.Base(path)); paths[key] == "" {
				paths[key] = path
			}
		}
	}
	return paths
}
