package inventory

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/catalog"
	"cudapathfinder/finder/internal/version"
)

// BuildCompiler returns the nvcc that a build would run unaided, or "", and the variable that leads to it.
// The order is that of torch's extension builder.
func (inv *Inventory) BuildCompiler() (path, variable string) {
	h, nvcc := inv.Host, catalog.FileNamed(catalog.Tools, "nvcc")
	under := func(root string) string {
		if path := h.Join(root, "bin/"+nvcc.On(h.Windows)); h.IsAbs(root) && h.IsFile(path) {
			return path
		}
		return ""
	}
	for _, variable := range []string{"CUDA_HOME", "CUDA_PATH"} {
		if inv.Env.IsSet(variable) {
			return under(inv.Env.Path(variable)), variable
		}
	}
	if path := inv.Order.ProgramOnPath(nvcc); path != "" {
		return path, "PATH"
	}
	return under("/usr/local/cuda"), "CUDA_HOME's default"
}

// NewestGCCOf returns the last major of GCC that an nvcc's headers accept, or zero if that isn't known or is waived.
func (inv *Inventory) NewestGCCOf(nvcc string) int {
	h := inv.Host
	root := h.Dir(h.Dir(h.Real(nvcc)))
	// A distribution's nvcc is a script, which picks a GCC that suits it.
	if h.Windows || root == "/usr" || strings.Contains(inv.nvccFlags(), "allow-unsupported-compiler") {
		return 0
	}
	const header, longest = "include/crt/host_config.h", 64 << 10
	for _, dir := range append([]string{root}, h.Expand(root, "targets/*")...) {
		if _, rest, found := strings.Cut(h.Text(h.Join(dir, header), longest), "#if __GNUC__ > "); found {
			newest, _ := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))])
			return newest
		}
	}
	return 0
}

func (inv *Inventory) nvccFlags() string {
	return inv.Env.Value("NVCC_PREPEND_FLAGS") + " " + inv.Env.Value("NVCC_APPEND_FLAGS")
}

// HostGCC returns the GCC that an nvcc would run, and its major. That is zero for another compiler, or if files don't tell.
func (inv *Inventory) HostGCC(nvcc string) (path string, major int) {
	h := inv.Host
	if flags := inv.nvccFlags(); strings.Contains(flags, "-ccbin") || strings.Contains(flags, "--compiler-bindir") {
		return "", 0
	}
	name := cmp.Or(inv.Env.Value("NVCC_CCBIN"), inv.Env.Value("CC"), "gcc")
	if h.IsAbs(name) {
		return name, inv.majorOfGCC(name)
	}
	for _, dir := range append([]string{h.Dir(nvcc)}, inv.Env.Folders("PATH")...) {
		if path := h.Join(dir, name); h.IsFile(path) {
			return path, inv.majorOfGCC(path)
		}
	}
	return "", 0
}

// majorOfGCC reads the end of a name such as x86_64-linux-gnu-gcc-12, or else the name of GCC's own folder,
// such as lib/gcc/x86_64-redhat-linux/14, if there is just one.
func (inv *Inventory) majorOfGCC(path string) int {
	h := inv.Host
	real := h.Real(path)
	words := strings.Split(h.Base(real), "-")
	if !slices.Contains(words, "gcc") && !slices.Contains(words, "g++") {
		return 0
	}
	if suffix := version.Version(words[len(words)-1]); suffix.IsNumeric() {
		return suffix.Major()
	}
	if folders := h.Expand(h.Dir(h.Dir(real)), "lib/gcc/*/*"); len(folders) == 1 {
		return version.Version(h.Base(folders[0])).Major()
	}
	return 0
}

// LacksPythonHeaders reports whether the Python is known to have no Python.h, as Debian's without python3-dev.
func (inv *Inventory) LacksPythonHeaders() bool {
	h, python := inv.Host, inv.Process.Python
	if python == nil || h.Windows || !h.IsAbs(python.BasePrefix) || python.Version == "" {
		return false
	}
	hasHeader := func(dir string) bool { // A free-threaded build adds a letter, and PyPy has a name of its own.
		return strings.Contains(h.Base(dir), string(python.Version.Truncate(2))) && h.IsFile(h.Join(dir, "Python.h"))
	}
	return !slices.ContainsFunc(h.Expand(python.BasePrefix, "include/py*"), hasHeader)
}
