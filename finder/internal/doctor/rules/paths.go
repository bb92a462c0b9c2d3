package rules

import (
	"slices"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// What several rules ask about the loader's folders.

// managed reports whether a source is one that the environment's own installer fills.
func managed(source model.Source) bool { return source == model.Wheel || source == model.Conda }

// libraryPath returns the absolute entries of the variable that steers the loader.
func libraryPath(inv *inventory.Inventory) []string { return inv.Env.Folders(inv.Env.LibraryPath()) }

func onLibraryPath(inv *inventory.Inventory, dir string) bool {
	return slices.ContainsFunc(libraryPath(inv), func(entry string) bool { return inv.Host.Same(entry, dir) })
}

// howToHide says how to keep the loader out of a folder.
func howToHide(inv *inventory.Inventory, dir string) string {
	if onLibraryPath(inv, dir) {
		return "Take " + dir + " out of " + inv.Env.LibraryPath() + "."
	}
	return "Remove the package that installed it, or take " + dir + " out of /etc/ld.so.conf.d and run ldconfig."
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
