package view

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
)

// contents is what a view holds, by paths written with "/". Every folder in it is a real one.
type contents struct {
	inv *inventory.Inventory
	// links have the path of their source, and texts their text.
	links, texts map[string]string
}

func newContents(inv *inventory.Inventory) *contents {
	return &contents{inv: inv, links: map[string]string{}, texts: map[string]string{}}
}

// libraryFolder is where a view keeps what the loader opens.
func (c *contents) libraryFolder() string {
	if c.inv.Host.Windows {
		return "bin"
	}
	return "lib"
}

// linkFolder is where a view keeps what only the linker opens.
func (c *contents) linkFolder() string {
	if c.inv.Host.Windows {
		return c.inv.Shapes.ImportLibraryFolder()
	}
	return "lib"
}

// addLibrary adds a library and its parts, under their SONAMEs and their file names.
func (c *contents) addLibrary(library *inventory.Candidate) {
	for _, file := range withParts(c.inv, library) {
		for _, name := range []string{file.Name, file.Path} {
			c.link(c.libraryFolder()+"/"+c.inv.Host.Base(name), file.Path)
		}
	}
}

// addPlainName adds a name such as libnvrtc.so. The linker and some programs want it, and wheels lack it.
func (c *contents) addPlainName(library *inventory.Candidate) {
	if name := plainName(c.inv, library); name != "" {
		c.link("lib/"+name, library.Path)
	}
}

// addFiles adds libraries that are no members of a set, given as a path for each name.
func (c *contents) addFiles(files map[string]string) {
	for name, source := range files {
		c.link(c.libraryFolder()+"/"+name, source)
	}
}

// merge makes path stand for the first of its sources, or if they are folders for all of them.
func (c *contents) merge(path string, sources []string, depth int) {
	const maxDepth = 32 // A link may lead back to its own folder.
	folders := slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return !c.inv.Host.IsDir(source) })
	if !c.inv.Host.IsDir(sources[0]) || len(folders) == 1 && !c.inv.Host.Windows {
		c.link(path, sources[0])
		return
	}
	below := map[string][]string{}
	for _, dir := range folders {
		names, _ := c.inv.Host.List(dir)
		for _, name := range names {
			below[name] = append(below[name], c.inv.Host.Join(dir, name))
		}
	}
	for name, paths := range below {
		if depth < maxDepth && !isPythons(name) {
			c.merge(path+"/"+name, paths, depth+1)
		}
	}
}

// link adds a source that exists, unless its path is taken.
func (c *contents) link(path, source string) {
	if _, err := c.inv.Host.Stat(source); err == nil && c.links[path] == "" {
		c.links[path] = source
	}
}

func (c *contents) hasFolder(path string) bool {
	for _, files := range []map[string]string{c.links, c.texts} {
		for other := range files {
			if strings.HasPrefix(other, path+"/") {
				return true
			}
		}
	}
	return false
}

// isPythons reports whether a name is one that a wheel's folders have only for Python's sake.
func isPythons(name string) bool { return name == "__init__.py" || name == "__pycache__" }

// plainName returns a library's name without its number, or "" on Windows.
func plainName(inv *inventory.Inventory, library *inventory.Candidate) string {
	split, ok := catalog.Split(library.Name, false)
	if !ok || inv.Host.Windows {
		return ""
	}
	return split.Stem + ".so"
}

func withParts(inv *inventory.Inventory, library *inventory.Candidate) []*inventory.Candidate {
	return append([]*inventory.Candidate{library}, inv.Files.Parts(library)...)
}
