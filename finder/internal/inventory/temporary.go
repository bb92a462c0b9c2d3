package inventory

import "strings"

// ExtendedEnvironment returns the environment over which "uv run --with" has laid the Python's own, or "".
func (inv *Inventory) ExtendedEnvironment() string {
	const largestConfig = 16 << 10
	for line := range strings.Lines(inv.Host.Text(inv.Host.Join(inv.Process.Python.Prefix, "pyvenv.cfg"), largestConfig)) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "extends-environment" {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// IsTemporary reports whether the Python's environment is one that uvx, "uv run --with" or "pipx run" keeps in its cache.
func (inv *Inventory) IsTemporary() bool {
	h, python := inv.Host, inv.Process.Python
	if python == nil || !h.IsAbs(python.Prefix) {
		return false
	}
	isCache := func(dir string) bool { return h.IsFile(h.Join(dir, "CACHEDIR.TAG")) }
	parent := h.Dir(h.Real(python.Prefix))
	isInUVs := strings.Contains(h.Base(parent), "-v") && isCache(h.Dir(parent)) // As in archive-v0.
	return inv.ExtendedEnvironment() != "" || isInUVs || h.Base(parent) == "pipx" && isCache(parent)
}
