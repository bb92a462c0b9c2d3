package view

import (
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/version"
)

// toolkit lays a set out as NVIDIA's toolkit is, with all that compiling takes.
type toolkit struct {
	*contents
	set *set
}

func toolkitContents(inv *inventory.Inventory, set *set) *contents {
	c := toolkit{newContents(inv), set}
	libraries := set.libraries(inv)
	for _, library := range libraries {
		c.addLibrary(library)
		c.addPlainName(library)
	}
	c.addFiles(newCompanions(inv).of(libraries))
	c.addFiles(set.otherLibraries(inv))
	if driver := inv.DriverLibrary("cuda"); driver != nil {
		c.addPlainName(driver) // For -lcuda. The loader asks for libcuda.so.1, which each node has its own of.
	}
	c.addMembers()
	c.addCompilerFiles()
	c.addStub("lib/"+stubPath, stubOf(inv, set))
	c.addHeaders()
	if inv.Host.Windows {
		c.addImportLibraries()
	} else {
		c.links["lib64"] = "lib"
	}
	if release := c.release(); release != "" {
		c.texts["version.txt"] = "CUDA Version " + string(release) + "\n" // CMake reads it where there is no nvcc.
	}
	c.addRestOfToolkit()
	c.addTargetFolder()
	return c.contents
}

// addMembers adds the tools, and the bitcode and static libraries.
func (c toolkit) addMembers() {
	for _, m := range c.set.members {
		switch name := c.inv.Host.Base(m.Path); {
		case m.kind == model.Tool && m.Name == "cicc":
			c.link("nvvm/bin/"+name, m.Path)
		case m.kind == model.Tool:
			c.link("bin/"+name, m.Path)
		case m.kind == model.Bitcode && m.Name == "device":
			c.link("nvvm/libdevice/"+name, m.Path)
		case m.kind == model.Bitcode || m.kind == model.Static:
			c.link(c.linkFolder()+"/"+name, m.Path)
		}
	}
}

// release returns what to write into version.txt, or "".
func (c toolkit) release() version.Version {
	for _, kind := range []model.Kind{model.Headers, model.Library} {
		if m := c.set.member(kind, "cudart"); m != nil && m.Version != "" && m.Version.Major() == c.set.major {
			return m.Version
		}
	}
	if m := c.set.member(model.Headers, "cudart"); m != nil {
		if release := c.inv.Origins.HeaderRelease(m.Path); release != "" {
			return release + ".0"
		}
	}
	return ""
}

// addCompilerFiles adds what nvcc looks for beside the name that it was run by.
func (c toolkit) addCompilerFiles() {
	if nvcc := c.set.member(model.Tool, "nvcc"); nvcc != nil {
		dir := c.inv.Host.Dir(c.inv.Host.Real(nvcc.Path))
		for _, name := range []string{"nvcc.profile", "crt", "__nvcc_device_query", "__nvcc_device_query.exe"} {
			c.merge("bin/"+name, []string{c.inv.Host.Join(dir, name)}, 0)
		}
	}
	if nvvm := c.set.member(model.Library, "nvvm"); nvvm != nil && c.inv.Host.Windows {
		c.link("nvvm/bin/"+c.inv.Host.Base(nvvm.Path), nvvm.Path)
	} else if nvvm != nil {
		c.link("nvvm/lib64/libnvvm.so", nvvm.Path)
		c.link("nvvm/lib64/"+c.inv.Host.Base(c.inv.Files.Inspect(nvvm.Path).Name), nvvm.Path)
	}
	if headers := c.set.member(model.Headers, "nvvm"); headers != nil {
		c.link("nvvm/include/nvvm.h", c.inv.Host.Join(headers.Path, "nvvm.h"))
	}
}

// addTargetFolder gives the view's folders their other names, such as targets/x86_64-linux/lib. Meson knows
// no others, and nvcc prefers them. A single link to the root would make a cycle.
func (c toolkit) addTargetFolder() {
	if c.inv.Host.Windows {
		return
	}
	for _, folder := range []string{"bin", "include", "lib", "nvvm"} {
		if c.hasFolder(folder) {
			c.links[c.inv.Shapes.Targets(folder)[0]] = "../../" + folder
		}
	}
}

// addImportLibraries adds Windows' import libraries, the driver's among them, where an install has them.
func (c toolkit) addImportLibraries() {
	h := c.inv.Host
	for _, library := range c.set.libraries(c.inv) {
		split, _ := catalog.Split(library.Name, true)
		for _, top := range []string{h.Dir(library.Folder), h.Dir(h.Dir(library.Folder))} {
			for _, dir := range []string{h.Join(top, c.linkFolder()), h.Join(top, "lib")} {
				for _, name := range []string{strings.TrimSuffix(split.Stem, "64") + ".lib", "cuda.lib"} {
					c.link(c.linkFolder()+"/"+name, h.Join(dir, name))
				}
			}
		}
	}
}

// addRestOfToolkit adds what the compiler's own toolkit has beyond the catalog, such as libcufft_static.a
// and extras/, so that a build loses nothing by getting a view in the toolkit's place.
func (c toolkit) addRestOfToolkit() {
	h, root := c.inv.Host, compilersToolkit(c.inv, c.set)
	if root == "" || isShared(c.inv, h.Join(root, "bin")) {
		return
	}
	for _, folder := range []string{"bin", "nvvm", c.linkFolder()} {
		c.fill(folder, h.Join(root, folder))
	}
	if !h.Windows { // There a folder would have to be copied.
		c.fill("lib", h.Join(root, "lib64"))
		for _, folder := range []string{"extras", "share", "compute-sanitizer"} {
			c.link(folder, h.Join(root, folder))
		}
	}
}

// fill adds a folder's entries where the view has none, apart from the libraries, which the set has chosen.
func (c toolkit) fill(path, dir string) {
	h := c.inv.Host
	names, _ := h.List(dir)
	for _, name := range names {
		below, source := path+"/"+name, h.Join(dir, name)
		switch {
		case c.links[below] != "":
		case h.IsDir(source) && c.hasFolder(below):
			c.fill(below, source)
		case h.Base(dir) == "stubs" || catalog.Identify(name, h.Windows).Library == nil:
			c.merge(below, []string{source}, 0)
		}
	}
}
