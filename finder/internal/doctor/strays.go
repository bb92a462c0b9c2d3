package doctor

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// These checks look for home-made cures: files that somebody copied or linked onto the loader's path.

// checkForeignFiles looks for a file of another driver, such as a libnvcuvid that was copied into an image.
func (e driverCheck) checkForeignFiles(driver inventory.Driver) {
	h := e.inv.Host
	if h.Windows || e.inv.Files.VersionInName(e.inv.Files.Inspect(driver.Path)) != driver.Version {
		return // Only a driver whose files are named for its release can be told from another.
	}
	home := h.Dir(h.Real(driver.Path))
	for _, dir := range append(libraryPath(e.inv), home) {
		for _, name := range sonamesIn(e.inv, dir) {
			if !catalog.IsDriverFile(name, false) {
				continue
			}
			taken := e.inv.LoadersCopy(name, ldso.RunPath{})
			if taken != nil && taken.Flaw == nil {
				e.compareWithDriver(taken, h.Join(home, name), driver.Version)
			}
		}
	}
}

// compareWithDriver goes by the release in a file's real name. A copy that has lost that is compared with the driver's own.
func (e driverCheck) compareWithDriver(c *inventory.Candidate, own string, release version.Version) {
	file := model.File{Path: c.Path}
	copied, _ := e.inv.Host.Stat(c.Path)
	original, err := e.inv.Host.Stat(own)
	isForeign := err == nil && original.Size != copied.Size
	if inName := e.inv.Files.VersionInName(c); inventory.IsDriverVersion(inName) {
		file.Version, isForeign = inName, inName != release
	}
	if isForeign {
		e.found.problem("foreign-driver-file", model.ForeignDriverFile{File: file, Driver: release})
	}
}

// checkMisnamed looks for a name such as libcublas.so.11 that leads to libcublas.so.12.
func checkMisnamed(inv *inventory.Inventory, stock *stock, found *findings) {
	if inv.Host.Windows { // A DLL has no SONAME to give it away.
		return
	}
	dirs := slices.Concat(libraryPath(inv), inv.Loader.DefaultFolders())
	for _, l := range stock.libraries {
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
				found.remark("misnamed", model.MisnamedLibrary{Path: c.Path, SOName: c.Name})
			}
		}
	}
}

// sonamesIn returns the names in a folder that a binary may link: those with one or two numbers.
func sonamesIn(inv *inventory.Inventory, dir string) (sonames []string) {
	names, _ := inv.Host.List(dir)
	for _, name := range names {
		split, _ := catalog.Split(name, false)
		if number := version.Version(split.Number); number != "" && number.Len() <= 2 && !inventory.IsDriverVersion(number) {
			sonames = append(sonames, name)
		}
	}
	slices.Sort(sonames)
	return sonames
}
