package inventory

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
)

// Load is what the loader would make of a binary.
type Load struct {
	// Closure is empty if the binary itself can't be read.
	Closure *ldso.Closure
	// Faults are all the reasons for which the loader would refuse it.
	Faults []Fault
}

// Fault is one reason for which the loader would refuse a binary.
type Fault struct {
	*model.Problem
	// Library is the needed name that is absent, or whose file won't do. It is empty if no one library is to blame.
	Library string
	// Unsure says that the library is absent only from the places that we can tell.
	Unsure bool
}

// OK reports whether the binary would load.
func (l *Load) OK() bool { return len(l.Faults) == 0 }

// Before is what is taken to be loaded ahead of a binary, beside what the process has.
type Before struct {
	Preloaded ldso.Preloaded
	// Mapped are the copies that the loader was seen to choose. Unlike preloaded ones, they are checked.
	Mapped ldso.Preloaded
	// Global are the paths of libraries whose symbols any file may take, without linking them.
	Global []string
	// Aid may supply a file that the loader can't find. Unlike a preloaded one, it is checked.
	Aid func(ldso.Link) string
}

// ByName returns some loaded files by their names. Of two with one name, the loader keeps to the first.
func (inv *Inventory) ByName(paths []string) ldso.Preloaded {
	named := ldso.Preloaded{}
	for _, path := range slices.Backward(paths) {
		named[inv.Host.Fold(inv.Host.Base(path))] = path
	}
	return named
}

// WouldLoad is the one answer to whether the loader would load a binary: every library of its closure, each
// symbol and symbol version, and whatever else the loader refuses. It takes Python's own symbols for granted,
// and can't know what a constructor will do.
func (inv *Inventory) WouldLoad(path string, before Before) *Load {
	root, problem := inv.inspectBinary(path)
	var closure *ldso.Closure
	if problem == nil {
		closure, problem = inv.Loader.ClosureOf(root.Path, root.File, ldso.Walk{Whole: true, Preloaded: before.Preloaded, Mapped: before.Mapped, Aid: before.Aid})
	}
	if problem != nil {
		return &Load{Closure: &ldso.Closure{}, Faults: []Fault{{Problem: problem}}}
	}
	check := loadCheck{inv: inv, Load: &Load{Closure: closure}, global: inv.globalFiles(before)}
	for _, link := range closure.Missing {
		check.addMissing(link)
	}
	for _, object := range closure.Objects {
		if !object.Loaded {
			check.examine(object)
		}
	}
	return check.Load
}

// globalFiles counts every loaded library as global, since the loader doesn't tell which are.
func (inv *Inventory) globalFiles(before Before) (files []*binfile.File) {
	paths := slices.Clone(before.Global)
	for _, loaded := range inv.Process.Loaded {
		paths = append(paths, loaded.Path)
	}
	for _, path := range paths {
		if file, _ := inv.Loader.Read(path); file != nil {
			files = append(files, file)
		}
	}
	return files
}

// loadCheck gathers the faults of one closure.
type loadCheck struct {
	*Load
	inv    *Inventory
	global []*binfile.File
}

func (c loadCheck) add(library string, failure model.Failure, reason model.Reason) {
	c.Faults = append(c.Faults, Fault{Problem: model.Fail(failure, reason), Library: library})
}

func (c loadCheck) addMissing(link ldso.Link) {
	windows := c.inv.Host.Windows
	// Windows makes up most of its runtimes' names, and a wheel is checked on a machine that has no system.
	if catalog.IsRuntime(link.Name, windows) && (windows || c.inv.Bound("libc.so.6", ldso.RunPath{}) == nil) {
		return
	}
	missing := model.Missing{Target: c.inv.FileTarget(link.Name).Target, NeededBy: c.inv.Tidy(link.NeededBy.Path), Shipped: true, LibraryPath: c.inv.Env.LibraryPath()}
	missing.Target.Driver = catalog.IsDriverFile(link.Name, windows)
	c.Faults = append(c.Faults, Fault{model.Fail(model.NotFound, missing), link.Name, link.NeededBy.RunPath.Unsure})
}

func (c loadCheck) examine(object *ldso.Object) {
	name := c.inv.Host.Base(object.Path)
	if object.File == nil || !object.File.Shared && object.NeededBy != nil {
		c.Faults = append(c.Faults, Fault{Problem: c.inv.Files.Inspect(object.Path).Flaw, Library: name})
		return
	}
	if object.File.ExecStack && c.inv.Loader.RefusesExecStack() {
		c.add(name, model.Unloadable, model.ExecStack{File: c.describe(object)})
	}
	if isOpened := c.Closure.Objects[0].File.Shared; isOpened && object.File.NoOpen {
		c.add(name, model.Unloadable, model.Say("%s was linked with -z nodlopen, so a running program can't load it", c.describe(object)))
	}
	byLibrary := c.missingSymbols(object)
	for _, needed := range object.File.Needed {
		c.examineLink(object, needed, byLibrary[needed])
	}
	if symbols := byLibrary[""]; symbols != nil {
		c.add("", model.Conflict, model.UndefinedSymbols{NeededBy: c.describe(object), Symbols: symbols, Linked: c.likelySuppliers(object)})
	}
	if err := object.File.Err(); err != nil {
		c.add(name, model.Unloadable, model.Damaged{Path: object.Path, Err: err})
	}
}

// examineLink tells of the versions, or failing that the symbols, that a needed library lacks.
func (c loadCheck) examineLink(object *ldso.Object, name string, symbols []string) {
	library := c.Closure.Named(name)
	if library == nil || library.File == nil {
		return
	}
	versions := object.File.VersionsLacking(name, library.File)
	if len(versions) > 0 && catalog.IsRuntime(name, false) {
		c.add(name, model.Conflict, model.OldRuntime{Path: c.inv.Tidy(object.Path), Version: versions[len(versions)-1], Runtime: c.inv.Tidy(library.Path), RuntimeName: name})
	} else if lacking := append(symbols, versions...); len(lacking) > 0 {
		isDriver := catalog.IsDriverFile(name, c.inv.Host.Windows)
		c.add(name, model.Conflict, model.MissingSymbols{NeededBy: c.describe(object), Library: c.describe(library), Symbols: lacking, Driver: isDriver})
	}
}

// missingSymbols returns an object's missing symbols in order, by the needed name that should supply each, or by "".
func (c loadCheck) missingSymbols(object *ldso.Object) map[string][]string {
	var imports []binfile.Import
	from := map[binfile.Import]string{}
	for _, symbol := range c.inv.Loader.Unbound(c.Closure, object, c.global) {
		if symbol.From != "" || !c.isPythons(symbol.Name) && !c.mayBeInMissingLibrary(symbol.Name) {
			imports, from[symbol.Import] = append(imports, symbol.Import), symbol.From
		}
	}
	byLibrary := map[string][]string{}
	for _, symbol := range object.File.Binds(imports) {
		name := from[symbol]
		if name == "" {
			name = c.linkFor(object, symbol.Name)
		}
		byLibrary[name] = append(byLibrary[name], symbol.Name)
	}
	for _, symbols := range byLibrary {
		slices.Sort(symbols)
	}
	return byLibrary
}

func (c loadCheck) isPythons(symbol string) bool {
	return c.inv.Process.Python != nil && strings.HasPrefix(strings.TrimPrefix(symbol, "_"), "Py")
}

// mayBeInMissingLibrary counts one that can't be read as missing. It lets a binary be judged with no driver, whose
// symbols the catalog knows by their prefix.
func (c loadCheck) mayBeInMissingLibrary(symbol string) bool {
	return slices.ContainsFunc(c.Closure.Objects, func(object *ldso.Object) bool { return object.File == nil }) || slices.ContainsFunc(c.Closure.Missing, func(link ldso.Link) bool {
		library := catalog.Identify(link.Name, false).Library
		return library == nil || !library.Driver || len(library.Symbols) == 0 || catalog.OwnerOf(symbol) == library
	})
}

// linkFor puts a symbol with no version down to a needed CUDA library by its prefix, or returns "".
func (c loadCheck) linkFor(object *ldso.Object, symbol string) string {
	for _, name := range object.File.Needed {
		if id := catalog.Identify(name, false); id.Library != nil && !id.Part && id.Library == catalog.OwnerOf(symbol) {
			return name
		}
	}
	return ""
}

// likelySuppliers returns the libraries that an object links, other than the runtimes and CUDA's.
func (c loadCheck) likelySuppliers(object *ldso.Object) (files []model.File) {
	for _, name := range object.File.Needed {
		if library := c.Closure.Named(name); library != nil && !catalog.IsRuntime(name, false) && c.inv.FileTarget(name).IsForeign() {
			files = append(files, c.describe(library))
		}
	}
	return files
}

// describe names a file with the distribution that owns it. A preloaded file is not in the process yet.
func (c loadCheck) describe(object *ldso.Object) model.File {
	candidate := c.inv.Files.Inspect(c.inv.Tidy(object.Path))
	file := c.inv.Files.Describe(candidate)
	_, file.Loaded = c.inv.Loader.Holder(candidate.Name)
	file.Loaded = file.Loaded && object.Loaded
	if owner := c.inv.Packages.OwnerOf(file.Path); owner != nil {
		file.Owner = owner.Release()
	}
	return file
}

// Tidy takes the ".." out of a path that a run path such as $ORIGIN/../nvidia/nccl/lib has led to.
func (inv *Inventory) Tidy(path string) string {
	return inv.Host.Join(inv.Host.WithoutDots(inv.Host.Dir(path)), inv.Host.Base(path))
}
