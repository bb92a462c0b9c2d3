package view

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
)

// companions finds the libraries that a CUDA library opens from beside itself, such as NVSHMEM's
// plug-ins. A library that is opened through a link looks for them beside the link.
//
// The folder may be shared, as conda's lib is, so each file needs a reason to be taken.
type companions struct {
	inv    *inventory.Inventory
	loader *ldso.Loader
	// found has a path for each name.
	found map[string]string
	// others remembers each folder's libraries outside the catalog.
	others map[string][]string
}

func newCompanions(inv *inventory.Inventory) *companions {
	return &companions{inv, programsLoader(inv), map[string]string{}, map[string][]string{}}
}

// of returns the companions of some libraries, as a path for each name.
func (c *companions) of(libraries []*inventory.Candidate) map[string]string {
	var openers []*inventory.Candidate
	for _, library := range libraries {
		openers = slices.Concat(openers, withParts(c.inv, library), c.takeRelatives(library))
	}
	for i := 0; i < len(openers); i++ { // A plug-in may open files of its own.
		openers = slices.Concat(openers, c.takeNamedBy(openers[i]), c.takeUnchosen(openers[i], openers))
	}
	return c.found
}

// takeRelatives takes the files that came with a library, whether or not it names them in full.
func (c *companions) takeRelatives(library *inventory.Candidate) []*inventory.Candidate {
	owner := c.inv.Files.Origin(library).Owner
	return c.take(c.inv.Files.Folders(library), func(name, path string) bool {
		if owner != nil {
			if _, listed := owner.Lists(path); listed {
				return true
			}
		}
		return isNamedAfter(c.inv, library, name) || library.ID.IsDriver() && c.isDrivers(library, path)
	})
}

// isNamedAfter is true of nvshmem_bootstrap_uid.so.3 for NVSHMEM, and of libnccl-net-ofi.so for NCCL.
func isNamedAfter(inv *inventory.Inventory, library *inventory.Candidate, name string) bool {
	own, ok := catalog.Split(library.Name, inv.Host.Windows)
	return ok && strings.HasPrefix(name, own.Stem+"-") || library.ID.Library != nil && library.ID.Library.IsCompanion(name, inv.Host.Windows)
}

// isDrivers reports whether a file is one that the driver is known to install, or bears the driver's version.
func (c *companions) isDrivers(driver *inventory.Candidate, path string) bool {
	h, version := c.inv.Host, c.inv.Files.VersionInName(driver)
	return catalog.IsDriverFile(h.Base(path), h.Windows) || inventory.IsDriverVersion(version) && strings.HasSuffix(h.Real(path), ".so."+string(version))
}

// takeNamedBy takes the files that a library links or names. It leaves those that the loader has a copy
// of, such as libz.so.1, since a view's copy would be forced on every program that the command starts.
func (c *companions) takeNamedBy(opener *inventory.Candidate) []*inventory.Candidate {
	if opener.File == nil {
		return nil
	}
	return c.take(c.foldersNear(opener), func(name, _ string) bool {
		isNamed := slices.Contains(opener.File.Needed, name) || c.inv.Mentions(opener.Path, name)
		return isNamed && c.loader.Find(name, ldso.RunPath{}) == ""
	})
}

// takeUnchosen takes the CUDA libraries that a library links from beside itself and that the view has no
// copy of, because no search leads there. An NCCL inside NVSHMEM's folder is one.
func (c *companions) takeUnchosen(opener *inventory.Candidate, inView []*inventory.Candidate) (taken []*inventory.Candidate) {
	if opener.File == nil {
		return nil
	}
	runPath := c.loader.RunPathOf(opener.Path, opener.File)
	for _, name := range opener.File.Needed {
		id := catalog.Identify(name, c.inv.Host.Windows)
		hasName := func(other *inventory.Candidate) bool { return other.Name == name }
		if id.Library == nil || id.IsDriver() || slices.ContainsFunc(inView, hasName) || c.loader.Find(name, ldso.RunPath{}) != "" {
			continue
		}
		if path := c.loader.Find(name, runPath); path != "" && c.found[name] == "" {
			c.found[name] = path
			taken = append(taken, c.inv.Files.Inspect(path))
		}
	}
	return taken
}

// foldersNear returns a library's own folders, and those that its run path names by $ORIGIN.
func (c *companions) foldersNear(library *inventory.Candidate) []string {
	dirs := c.inv.Files.Folders(library)
	unmoved := c.loader.RunPathOf("/a/view/of/libraries/lib/link", library.File).Folders
	for _, dir := range c.loader.RunPathOf(library.Path, library.File).Folders {
		if !slices.Contains(unmoved, dir) {
			dirs = append(dirs, c.inv.Host.WithoutDots(dir))
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return slices.Contains(c.loader.DefaultFolders(), dir) })
}

// take adds the libraries of some folders that pass a test, and returns those that are new.
func (c *companions) take(dirs []string, belongs func(name, path string) bool) (taken []*inventory.Candidate) {
	for _, dir := range dirs {
		for _, name := range c.othersIn(dir) {
			if path := c.inv.Host.Join(dir, name); c.found[name] == "" && belongs(name, path) {
				c.found[name] = path
				taken = append(taken, c.inv.Files.Inspect(path))
			}
		}
	}
	return taken
}

func (c *companions) othersIn(dir string) []string {
	if _, known := c.others[dir]; !known {
		names, _ := c.inv.Host.List(dir)
		c.others[dir] = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return !isOtherLibrary(c.inv, name) })
	}
	return c.others[dir]
}

// isOtherLibrary reports whether a name is a library's that is neither in the catalog nor a runtime such as libc.
func isOtherLibrary(inv *inventory.Inventory, name string) bool {
	_, isLibrary := catalog.Split(name, inv.Host.Windows)
	return isLibrary && !inv.Loader.LeavesNoChoice(name) && catalog.Identify(name, inv.Host.Windows).Library == nil
}
