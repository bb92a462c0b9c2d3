package view

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/resolve"
)

// contents is what a view holds, by paths written with "/". Every folder in it is a real one.
type contents struct {
	*set
	// links have the path of their source, and texts their text.
	links, texts map[string]string
}

// libraryFolder is where a view keeps what the loader opens.
func (set *set) libraryFolder() string {
	if set.Host.Windows {
		return "bin"
	}
	return "lib"
}

// linkFolder is where it keeps what only the linker opens.
func (set *set) linkFolder() string {
	if set.Host.Windows {
		return "lib/x64"
	}
	return "lib"
}

// libraryContents is all that running a program takes.
func (set *set) libraryContents() *contents {
	c := &contents{set: set, links: map[string]string{}, texts: map[string]string{}}
	libraries := set.libraries()
	for _, library := range libraries {
		c.addLibrary(library)
		// The linker, and programs that open "libnvrtc.so", want a name that wheels don't have.
		if split, ok := catalog.Split(library.Name, false); ok && !set.Host.Windows {
			c.link("lib/"+split.Stem+".so", library.Path)
		}
	}
	for _, library := range libraries {
		for _, part := range set.Parts(library) {
			c.addLibrary(part)
		}
		c.addCompanions(library)
	}
	for _, step := range set.steps {
		if step.Path != "" && c.isStranger(step.Name) {
			c.link(set.libraryFolder()+"/"+step.Name, step.Path)
		}
	}
	return c
}

func (set *set) libraries() (copies []*resolve.Copy) {
	for _, m := range set.members {
		if m.kind == model.Library {
			copies = append(copies, set.Inspect(m.Path))
		}
	}
	return copies
}

func (c *contents) addLibrary(library *resolve.Copy) {
	for _, name := range []string{library.Name, c.Host.Base(library.Path)} {
		c.link(c.libraryFolder()+"/"+c.Host.Base(name), library.Path)
	}
}

// addCompanions adds the other libraries of a library's wheel, such as its plugins. It looks for them
// in the folder that it was opened through, which is now the view's.
func (c *contents) addCompanions(library *resolve.Copy) {
	owner := c.Facts(library).Owner
	if owner == nil {
		return
	}
	for _, entry := range c.Layout.Record(owner) {
		path := c.Host.Join(owner.Site, entry.Path)
		if name := c.Host.Base(path); c.Host.Dir(path) == library.Folder && c.isStranger(name) {
			c.link(c.libraryFolder()+"/"+name, path)
		}
	}
}

// isStranger reports whether a name is a library's that neither the catalog nor the loader chooses.
func (c *contents) isStranger(name string) bool {
	_, isLibrary := catalog.Split(name, c.Host.Windows)
	return isLibrary && !strings.ContainsAny(name, `/\`) &&
		catalog.Identify(name, c.Host.Windows).Library == nil && !catalog.IsRuntime(name, c.Host.Windows)
}

// toolkitContents adds all that compiling takes.
func (set *set) toolkitContents() *contents {
	c := set.libraryContents()
	for _, m := range set.members {
		switch name := set.Host.Base(m.Path); {
		case m.kind == model.Tool && m.Name == "cicc":
			c.link("nvvm/bin/"+name, m.Path)
		case m.kind == model.Tool:
			c.link("bin/"+name, m.Path)
		case m.kind == model.Bitcode && m.Name == "device":
			c.link("nvvm/libdevice/"+name, m.Path)
		case m.kind == model.Bitcode || m.kind == model.Static:
			c.link(set.linkFolder()+"/"+name, m.Path)
		}
	}
	c.addCompilerFiles()
	c.addLinkerFiles()
	c.addHeaders()
	if !set.Host.Windows {
		c.links["lib64"] = "lib"
	}
	if version := set.version(); version != "" {
		c.texts["version.txt"] = "CUDA Version " + version + "\n" // CMake reads it where there is no nvcc.
	}
	return c
}

// addCompilerFiles adds what nvcc looks for beside the name that it was run by.
func (c *contents) addCompilerFiles() {
	if nvcc := c.member(model.Tool, "nvcc"); nvcc != nil {
		dir := c.Host.Dir(c.Host.Real(nvcc.Path))
		for _, name := range []string{"nvcc.profile", "crt", "__nvcc_device_query", "__nvcc_device_query.exe"} {
			c.merge("bin/"+name, []string{c.Host.Join(dir, name)}, 0)
		}
	}
	if nvvm := c.member(model.Library, "nvvm"); nvvm != nil && c.Host.Windows {
		c.link("nvvm/bin/"+c.Host.Base(nvvm.Path), nvvm.Path)
	} else if nvvm != nil {
		c.link("nvvm/lib64/libnvvm.so", nvvm.Path)
		c.link("nvvm/lib64/"+c.Host.Base(c.Inspect(nvvm.Path).Name), nvvm.Path)
	}
	if headers := c.member(model.Headers, "nvvm"); headers != nil {
		c.link("nvvm/include/nvvm.h", c.Host.Join(headers.Path, "nvvm.h"))
	}
}

// addLinkerFiles adds the driver's stubs or the import libraries, where an install has them.
func (c *contents) addLinkerFiles() {
	h := c.Host
	for _, library := range c.libraries() {
		if !h.Windows {
			c.link("lib/stubs/libcuda.so", h.Join(h.Dir(h.Real(library.Path)), "stubs/libcuda.so"))
			continue
		}
		split, _ := catalog.Split(library.Name, true)
		for _, top := range []string{h.Dir(library.Folder), h.Dir(h.Dir(library.Folder))} {
			for _, dir := range []string{h.Join(top, "lib/x64"), h.Join(top, "lib")} {
				for _, name := range []string{strings.TrimSuffix(split.Stem, "64") + ".lib", "cuda.lib"} {
					c.link("lib/x64/"+name, h.Join(dir, name))
				}
			}
		}
	}
}

// addHeaders merges the folders of the header sets into one.
func (c *contents) addHeaders() {
	sources := map[string][]string{}
	for _, dir := range c.headerFolders() {
		names, _ := c.Host.List(dir)
		for _, name := range names {
			if c.isCUDAHeader(dir, name) {
				sources[name] = append(sources[name], c.Host.Join(dir, name))
			}
		}
	}
	for name, paths := range sources {
		c.merge("include/"+name, paths, 0)
	}
}

// headerFolders puts first the folders that hold the fewest sets which were chosen elsewhere, so that
// a wheel's cublas.h hides a toolkit's, and not the other way about.
func (c *contents) headerFolders() (dirs []string) {
	var sets []*member
	for _, m := range c.members {
		if m.kind == model.Headers {
			if sets = append(sets, m); !slices.Contains(dirs, m.Path) {
				dirs = append(dirs, m.Path)
			}
		}
	}
	outvoted := func(dir string) (count int) {
		for _, m := range sets {
			if m.Path != dir && c.Host.IsFile(c.Host.Join(dir, m.file().On(c.Host.Windows))) {
				count++
			}
		}
		return count
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return outvoted(a) - outvoted(b) })
	return dirs
}

// isCUDAHeader reports whether a header folder's entry belongs in the view. A folder that CUDA may share
// with other software, such as /usr/include with cuDNN, gives only what is named for one of its sets.
func (c *contents) isCUDAHeader(dir, name string) bool {
	if name == "__init__.py" || name == "__pycache__" {
		return false
	}
	return slices.ContainsFunc(c.members, func(m *member) bool {
		if m.kind != model.Headers || m.Path != dir {
			return false
		}
		return m.Source == model.Wheel || m.pkg().Toolkit != "" || !c.isShared(dir) ||
			strings.HasPrefix(strings.ToLower(name), strings.ToLower(m.Name)) || name == m.file().On(c.Host.Windows)
	})
}

func (c *contents) isShared(dir string) bool {
	root, ok := c.Layout.RootOf(dir)
	return ok && (root == "/usr" || root == "/usr/local" || c.Layout.IsConda(root))
}

// merge makes path stand for the first of its sources, or if they are folders for all of them.
func (c *contents) merge(path string, sources []string, depth int) {
	const maxDepth = 32 // A link may lead back to its own folder.
	folders := slices.DeleteFunc(slices.Clone(sources), func(source string) bool { return !c.Host.IsDir(source) })
	if !c.Host.IsDir(sources[0]) || len(folders) == 1 && !c.Host.Windows {
		c.link(path, sources[0])
		return
	}
	below := map[string][]string{}
	for _, dir := range folders {
		names, _ := c.Host.List(dir)
		for _, name := range names {
			below[name] = append(below[name], c.Host.Join(dir, name))
		}
	}
	for name, paths := range below {
		if depth < maxDepth && name != "__init__.py" && name != "__pycache__" {
			c.merge(path+"/"+name, paths, depth+1)
		}
	}
}

// link adds a source that exists, unless its path is taken.
func (c *contents) link(path, source string) {
	if _, err := c.Host.Stat(source); err == nil && c.links[path] == "" {
		c.links[path] = source
	}
}
