package needs

import (
	"maps"
	"slices"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// seen is what trials have loaded. It outranks whatever the files would suggest.
type seen struct {
	// beside has, for each file that some trial loaded, all that this trial loaded.
	beside map[host.ID]ldso.Preloaded
	// imported has what each package's import loaded, by the package's name.
	imported map[string]ldso.Preloaded
}

// Saw tells the surveyor what a package's trial loaded: in the import, and when binaries were offered afterwards.
// It must come before any survey.
func (sv *Surveyor) Saw(name string, imported, offered []string) {
	if sv.seen.beside == nil {
		sv.seen = seen{map[host.ID]ldso.Preloaded{}, map[string]ldso.Preloaded{}}
	}
	inv, all := sv.session.Inventory, slices.Concat(imported, offered)
	sv.seen.imported[name] = inv.ByName(imported)
	beside := inv.ByName(all)
	for _, path := range all {
		if info, err := inv.Host.Stat(path); err == nil && sv.seen.beside[info.ID] == nil {
			sv.seen.beside[info.ID] = beside
		}
	}
}

// HasLoaded reports whether some trial loaded a file.
func (sv *Surveyor) HasLoaded(path string) bool { return sv.loadedBeside(path) != nil }

func (sv *Surveyor) loadedBeside(path string) ldso.Preloaded {
	if len(sv.seen.beside) == 0 || path == "" {
		return nil
	}
	info, _ := sv.session.Inventory.Host.Stat(path)
	return sv.seen.beside[info.ID]
}

// judgeAsSeen gives a binary that some trial loaded the copies that it got there, and reports whether one did.
func (r *reading) judgeAsSeen(o *Outcome) bool {
	loaded := r.loadedBeside(o.Binary.Path)
	if loaded == nil {
		return false
	}
	preloaded := ldso.Preloaded{}
	preloaded.Add(r.seen.imported[r.usage.Package.Name]) // The package's own trial comes first.
	preloaded.Add(loaded)
	closure, problem := r.inv.Loader.ClosureOf(o.Binary.Path, o.Binary.File, ldso.Walk{Whole: true, Preloaded: preloaded})
	if problem != nil {
		return false
	}
	o.Load = &inventory.Load{Closure: closure}
	o.found = r.copiesInClosure(o)
	return true
}

// importedCopy returns the copy of a library that the package's import loaded, or nil.
func (r *reading) importedCopy(t inventory.Target) *model.Found {
	imported := r.seen.imported[r.usage.Package.Name]
	for _, name := range slices.Sorted(maps.Keys(imported)) {
		if t.Matches(name) && (t.FileName != "" || r.major == 0 || r.inv.FileTarget(name).ID.Serves(r.major)) {
			return r.copyAt(imported[name], t)
		}
	}
	return nil
}

// heldToMajor turns down a wheel's copy that the package's own preloader was seen to take, though it is for
// another major and the right one is installed under the same SONAME.
func (r *reading) heldToMajor(a answer) answer {
	isOthers := a.found != nil && a.found.Source == model.Wheel && a.found.CUDA != 0 && r.major != 0 && a.found.CUDA != r.major
	if !isOthers || r.preloader.Loading != model.ByOwnPreloader || r.seen.imported[r.usage.Package.Name][a.found.SOName] == "" {
		return a
	}
	if _, problem := r.session.Resolver.WithMajor(r.major).Find(model.Library, a.found.SOName); problem != nil {
		return a
	}
	rival := model.RivalCopy{Path: a.found.Path, Has: a.found.CUDA, Want: r.major}
	return answer{want: a.want, problem: model.Fail(model.Conflict, rival)}
}
