package view

import (
	"slices"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
)

// wholeToolkit returns the root of the chosen nvcc, if a build there sees all that it would in a view.
func wholeToolkit(inv *inventory.Inventory, set *set) string {
	h, root := inv.Host, compilersToolkit(inv, set)
	if root == "" || set.member(model.Library, "cudart") == nil || !linksDriver(inv, set) {
		return ""
	}
	for _, m := range set.members {
		if _, inside := h.Relative(h.Real(root), h.Real(m.Path)); !inside && !isDispensable(inv, m) {
			return ""
		}
	}
	return root
}

// compilersToolkit returns the root of the chosen nvcc, if that has the runtime's headers too.
func compilersToolkit(inv *inventory.Inventory, set *set) string {
	nvcc := set.member(model.Tool, "nvcc")
	if nvcc == nil {
		return ""
	}
	root, ok := prefixOf(inv, nvcc.Path)
	if !ok || !inv.Host.IsFile(inv.Host.Join(root, "include/cuda_runtime.h")) {
		return ""
	}
	return root
}

// isDispensable reports whether a build needs no view for a member that lies outside its toolkit.
func isDispensable(inv *inventory.Inventory, m *member) bool {
	switch p := m.pkg(); {
	case m.kind == model.Tool:
		return true
	case m.Source != model.System || m.Name == "cudart":
		return false
	case p.IsToolkits(): // It belongs to another of the machine's toolkits.
		return true
	case m.kind == model.Headers:
		return m.Path == "/usr/include"
	}
	return slices.Contains(inv.Loader.DefaultFolders(), inv.Host.Dir(m.Path))
}

// linksDriver reports whether -lcuda works without a view, or no view could help.
func linksDriver(inv *inventory.Inventory, set *set) bool {
	stub := stubOf(inv, set)
	viewWouldHelp := stub.headers != nil || inv.Driver().Path != ""
	return inv.Host.Windows || stub.file != "" || linkerFinds(inv, stubName) || !viewWouldHelp
}

// linkerFinds reports whether the linker's default folders, which are the loader's, hold a file.
func linkerFinds(inv *inventory.Inventory, name string) bool {
	return slices.ContainsFunc(inv.Loader.DefaultFolders(), func(dir string) bool { return inv.Host.IsFile(inv.Host.Join(dir, name)) })
}

// isShared reports whether a folder belongs to a prefix that CUDA shares with other software.
func isShared(inv *inventory.Inventory, dir string) bool {
	root, ok := prefixOf(inv, dir)
	return ok && (root == "/usr" || root == "/usr/local" || inv.Shapes.IsConda(root))
}

// prefixOf returns the prefix that a file lies in, if it is not a wheel's.
func prefixOf(inv *inventory.Inventory, path string) (string, bool) {
	if inv.Sites.Of(path) != "" {
		return "", false
	}
	return inv.Shapes.RootOf(path)
}
