package facts

import (
	"slices"
	"strings"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/trial"
)

// askDriver returns cuInit's answer, or nil if there is no driver of this machine's to ask.
func askDriver(inv *inventory.Inventory, trials *trial.Set) *model.CuInitAnswer {
	if inv.Driver().Path == "" || inv.Driver().Given {
		return nil
	}
	return trials.CuInit(inv.Driver().Path)
}

// OrderFor returns a package's trial. It has no modules, and isn't run, if the package has nothing to import.
func OrderFor(inv *inventory.Inventory, p *inventory.Package) trial.Order {
	order := trial.Order{Package: p.Name, Modules: modulesToImport(inv, p)}
	for _, d := range p.Distributions {
		order.Sites = append(order.Sites, d.Site)
	}
	for _, path := range p.Binaries {
		if inv.ReadNative(path) != nil && !isForAnotherPython(inv, path) && !slices.Contains(order.Offers, path) {
			order.Offers = append(order.Offers, path)
		}
	}
	return order
}

// isForAnotherPython holds for an extension such as _C.cpython-310-x86_64-linux-gnu.so, under Python 3.11.
func isForAnotherPython(inv *inventory.Inventory, path string) bool {
	_, tag, isTagged := strings.Cut(inv.Host.Base(path), ".cpython-")
	own := strings.ReplaceAll(string(inv.Process.Python.Version.Truncate(2)), ".", "")
	return isTagged && strings.TrimRight(strings.SplitN(tag, "-", 2)[0], "td") != own
}

// modulesToImport returns the modules that a user would import: those that are named after the distribution, or
// hold its binaries. Wheels also install samples, tests and build scripts, which must not be run.
func modulesToImport(inv *inventory.Inventory, p *inventory.Package) []string {
	var inPython, extensions []string
	for _, name := range p.Modules {
		switch m := locateModule(inv, p, name); {
		case m.isMisnamed:
		case m.binary != nil:
			if m.isExtension() {
				extensions = append(extensions, name)
			}
		case isNamedAfter(name, p.Name): // An error is best told of the import that users write.
			inPython = slices.Insert(inPython, 0, name)
		case m.holdsBinary || len(p.Modules) == 1:
			inPython = append(inPython, name)
		}
	}
	if inPython != nil { // An extension may count on them to load its libraries. It is offered afterwards.
		return inPython
	}
	return extensions
}

// module is what the files tell of an import name.
type module struct {
	name string
	// binary is the file that the name leads to, if that is one.
	binary      *binfile.File
	holdsBinary bool
	// isMisnamed says that the module lies below another entry of sys.path, which gives it its true name.
	isMisnamed bool
}

func locateModule(inv *inventory.Inventory, p *inventory.Package, name string) module {
	h, m := inv.Host, module{name: name}
	relative := strings.ReplaceAll(name, ".", "/")
	for _, site := range inv.Process.Python.Path {
		path := h.Join(h.Clean(site), relative)
		for _, binary := range p.Binaries {
			_, isInside := h.Relative(path, binary)
			m.holdsBinary = m.holdsBinary || isInside
			if strings.HasPrefix(binary, path+".") && !h.IsDir(path) {
				m.binary = inv.ReadNative(binary)
				m.isMisnamed = m.isMisnamed || m.binary == nil // It is for another platform, or damaged.
			}
		}
		for parent := h.Dir(path); len(parent) > len(site) && h.IsAbs(site); parent = h.Dir(parent) {
			m.isMisnamed = m.isMisnamed || slices.ContainsFunc(inv.Process.Python.Path, func(other string) bool { return h.Equal(h.Clean(other), parent) })
		}
	}
	return m
}

// isExtension tells an extension module from a library that only lies where one might. Python 3.15 has a second hook.
func (m module) isExtension() bool {
	name := m.name[strings.LastIndex(m.name, ".")+1:]
	return m.binary.Provides(binfile.Import{Name: "PyInit_" + name}) || m.binary.Provides(binfile.Import{Name: "PyModExport_" + name})
}

// isNamedAfter holds for cupy of cupy-cuda12x, and cuda.tile of cuda-tile.
func isNamedAfter(module, distribution string) bool {
	return strings.Contains("-"+pydist.NormalizeName(distribution)+"-", "-"+pydist.NormalizeName(module)+"-")
}
