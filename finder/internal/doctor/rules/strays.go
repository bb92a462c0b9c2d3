package rules

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// These rules look for files that somebody copied or linked to where the loader takes them.
var strayRules = []Rule{
	{"stub", InDriver, stubsWithinReach},
	{"stub", InFiles, loadedStubs},
	{"foreign-driver-file", InDriver, ofThisDriver(filesOfAnotherDriver)},
	{"foreign-driver-file", InFiles, bundledDrivers},
	{"misnamed", InFiles, misnamedLibraries},
}

// stubsWithinReach finds link-time stand-ins that the loader would take for the real thing: lib64/stubs on LD_LIBRARY_PATH.
func stubsWithinReach(fs *facts.Facts) (found []Finding) {
	inv, h := fs.Inv, fs.Inv.Host
	add := func(dir string, words model.Words) {
		found = append(found, problem(words).explains(folder(fs, dir), cuInitError(catalog.CUDAStubLibrary)))
	}
	for _, dir := range libraryPath(inv) {
		names, _ := h.List(dir)
		if slices.ContainsFunc(names, func(name string) bool { return isStub(inv, h.Join(dir, name)) }) {
			add(dir, model.Say("%s holds stubs, which serve only for linking, and is on %s", dir, inv.Env.LibraryPath()).Then("%s", howToHide(inv, dir)))
		}
	}
	if c := inv.LoadersCopy(catalog.DriverSOName, ldso.RunPath{}); c != nil && c.IsStub() && !onLibraryPath(inv, c.Folder) {
		add(c.Folder, model.Say("%s is a stub, which the loader would take for the driver", c.Path).Then("Remove that file."))
	}
	return forEveryPackage(fs, found)
}

func isStub(inv *inventory.Inventory, path string) bool {
	return catalog.Identify(inv.Host.Base(path), inv.Host.Windows).Library != nil && inv.Files.IsStub(path)
}

// loadedStubs finds a stub that a watched command loaded, as through a run path that ends in lib64/stubs.
func loadedStubs(fs *facts.Facts) (found []Finding) {
	if fs.Command == nil {
		return nil
	}
	for _, path := range fs.Command.Loaded {
		if isStub(fs.Inv, path) {
			f := remarkIf(fs.Command.EndedWell(), model.Say("The command loaded %s, a stub that serves only for linking", path).
				Then(`Take that folder off the program's run path, or start it with "cudapathfinder run -- COMMAND".`))
			f.IsMet = true
			found = append(found, f.about(folder(fs, fs.Inv.Host.Dir(path))))
		}
	}
	return found
}

// filesOfAnotherDriver finds one that the loader would take, such as a libnvcuvid that was copied into an image.
func filesOfAnotherDriver(fs *facts.Facts) (found []Finding) {
	inv, h, driver := fs.Inv, fs.Inv.Host, fs.Inv.Driver()
	if driver.Path == "" || h.Windows || inv.Files.VersionInName(inv.Files.Inspect(driver.Path)) != driver.Version {
		return nil // Only a driver whose files are named for its release can be told from another.
	}
	if kernel := inv.KernelDriverVersion(); isCompatInUse(inv) || kernel != "" && kernel != driver.Version {
		return nil // Then the machine's own files differ from it too.
	}
	home := h.Dir(h.Real(driver.Path))
	for _, dir := range append(libraryPath(inv), home) {
		for _, name := range sonamesIn(inv, dir) {
			if !catalog.IsDriverFile(name, false) {
				continue
			}
			if taken, isForeign := foreignCopy(inv, name, h.Join(home, name), driver.Version); isForeign {
				words := model.Say("The loader would take %s, which is not from this machine's driver (%s)", taken, driver.Version).
					Then("Remove that file. It works only with the driver that it came with.")
				found = append(found, problem(words).explains(nvmlError(catalog.NVMLVersionMismatch)))
			}
		}
	}
	return found
}

// foreignCopy goes by the release in the real name of the loader's copy. One that has lost that is compared with the driver's own.
func foreignCopy(inv *inventory.Inventory, name, own string, release version.Version) (_ model.File, isForeign bool) {
	c := inv.LoadersCopy(name, ldso.RunPath{})
	if c == nil || c.Flaw != nil {
		return model.File{}, false
	}
	if inName := inv.Files.VersionInName(c); inventory.IsDriverVersion(inName) {
		return model.File{Path: c.Path, Version: inName}, inName != release
	}
	copied, _ := inv.Host.Stat(c.Path)
	original, err := inv.Host.Stat(own)
	return model.File{Path: c.Path}, err == nil && original.Size != copied.Size
}

// bundledDrivers finds the build machine's driver, which a repair copied into a wheel as libcuda-1a2b3c4d.so.550.54.
// It finds no GPU unless the kernel module is of that very release.
func bundledDrivers(fs *facts.Facts) (found []Finding) {
	driver := fs.Inv.Driver()
	for _, c := range bundledLibraries(fs) {
		if !c.library.Driver || fs.Inv.Files.IsStub(c.path) {
			continue
		}
		split, _ := catalog.Split(fs.Inv.Host.Base(c.path), fs.Inv.Host.Windows)
		release := version.Version(split.Number)
		isOthers := inventory.IsDriverVersion(release) && driver.Version != "" && release != driver.Version
		f := remarkIf(!isOthers, model.Say("%s is a copy of another machine's driver, and works only where the driver is of that very release", c.path).
			Then("Get a build that doesn't bundle it. A wheel's repair must exclude the driver's libraries."))
		f.IsMet = fs.Command != nil
		for _, p := range c.of {
			f = f.affects(p).doubts(p, model.AvoidsTrouble, c.library.Name)
		}
		found = append(found, f)
	}
	return found
}

// bundled is a copy of one of CUDA's libraries that a repair has renamed.
type bundled struct {
	path    string
	library *catalog.Library
	of      []*facts.Package
}

// bundledLibraries returns those that the packages' binaries link, or that a watched command loaded.
func bundledLibraries(fs *facts.Facts) (all []bundled) {
	h := fs.Inv.Host
	add := func(path string, of []*facts.Package) {
		id := catalog.IdentifyBundled(h.Base(path), h.Windows)
		isKnown := slices.ContainsFunc(all, func(known bundled) bool { return h.Same(known.path, path) })
		if id.Library != nil && !id.Part && fs.Inv.FileTarget(h.Base(path)).IsForeign() && !isKnown {
			all = append(all, bundled{fs.Inv.Tidy(path), id.Library, of})
		}
	}
	if fs.Command != nil {
		for _, path := range fs.Command.Loaded {
			add(path, nil)
		}
		return all
	}
	for _, p := range fs.Packages {
		for _, o := range p.Outcomes {
			for _, m := range o.Binary.Members[1:] {
				if slices.Contains(p.Subject.Binaries, fs.Inv.Tidy(m.Path)) {
					add(m.Path, []*facts.Package{p})
				}
			}
		}
	}
	return all
}

// misnamedLibraries finds a home-made cure: a link named libcublas.so.11 that leads to libcublas.so.12.
func misnamedLibraries(fs *facts.Facts) (found []Finding) {
	inv := fs.Inv
	if inv.Host.Windows { // A DLL has no SONAME to give it away.
		return nil
	}
	dirs := slices.Concat(libraryPath(inv), inv.Loader.DefaultFolders())
	for _, l := range fs.Stock.Libraries {
		dirs = append(dirs, l.Folder)
	}
	for i, dir := range dirs {
		if slices.ContainsFunc(dirs[:i], func(earlier string) bool { return inv.Host.Same(earlier, dir) }) {
			continue
		}
		for _, name := range sonamesIn(inv, dir) {
			claimed := catalog.Identify(name, false)
			if claimed.Library == nil || claimed.Library.Driver {
				continue
			}
			if c := inv.Files.Inspect(inv.Host.Join(dir, name)); c.ID.Library == claimed.Library && c.ID.Number != 0 && c.ID.Number != claimed.Number {
				found = append(found, remark(model.Say("%s is really %s, under another release's name", c.Path, c.Name).
					Then("What was built for that name fails to load it, or misbehaves. Remove it, and install the release that is wanted.")))
			}
		}
	}
	return found
}
