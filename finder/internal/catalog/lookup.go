package catalog

import (
	"strconv"
	"strings"

	"cudapathfinder/finder/internal/model"
)

// LibraryNamed returns the library with that name, in any letter case, or nil.
func LibraryNamed(name string) *Library {
	for i := range Libraries {
		if strings.EqualFold(Libraries[i].Name, name) {
			return &Libraries[i]
		}
	}
	return nil
}

// FileNamed returns the entry of table with that name, in any letter case, or nil.
func FileNamed(table []File, name string) *File {
	for i := range table {
		if strings.EqualFold(table[i].Name, name) {
			return &table[i]
		}
	}
	return nil
}

// EntryFor returns the entry of a component that is no library, by its name or its file's, or nil. Bitcode may also be
// asked for by one GPU's build, as in libnvshmem_device_sm_80.bc.
func EntryFor(kind model.Kind, name string, windows bool) *File {
	table := TableOf(kind)
	for i := range table {
		if file := table[i].On(windows); strings.EqualFold(table[i].Name, name) || file == name || windows && strings.EqualFold(file, name) {
			return &table[i]
		}
	}
	whole, gpu, isForOne := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(name, "lib"), ".bc"), "_sm_")
	entry := FileNamed(table, whole)
	if kind != model.Bitcode || !isForOne || entry == nil || gpu == "" || strings.Trim(gpu, "0123456789af") != "" {
		return nil
	}
	build := *entry
	build.Name, build.Linux = entry.Name+"_sm_"+gpu, strings.TrimSuffix(entry.Linux, ".bc")+"_sm_"+gpu+".bc"
	return &build
}

// On returns the file's name on Windows or on Linux.
func (f *File) On(windows bool) string {
	return Stems{f.Linux, f.Windows}.On(windows)
}

// OwnerOf returns the library whose prefix matches the most of a symbol's name, or nil.
func OwnerOf(symbol string) *Library {
	var owner *Library
	longest := 0
	for i := range Libraries {
		for _, prefix := range Libraries[i].Symbols {
			rest, ok := strings.CutPrefix(symbol, prefix)
			if ok && len(prefix) > longest && startsWord(rest) {
				owner, longest = &Libraries[i], len(prefix)
			}
		}
	}
	return owner
}

func startsWord(s string) bool {
	return s != "" && (s[0] == '_' || 'A' <= s[0] && s[0] <= 'Z')
}

// FamilyName is the name that the library shares with its parts and its other halves.
func (l *Library) FamilyName() string {
	if l.Family != "" {
		return l.Family
	}
	return l.Name
}

// WheelFor returns the package's name on PyPI under a CUDA major, or "" if it has none.
func (p *Package) WheelFor(cuda int) string {
	if p == nil || cuda < max(p.Since, MinimumDriver[0].CUDA) {
		return ""
	}
	name := p.Wheel
	if cuda >= 13 && p.Wheel13 != "" {
		name = p.Wheel13
	}
	return strings.ReplaceAll(name, "{cuda}", strconv.Itoa(cuda))
}

// Packages calls yield for the package of every entry, so more than once for most.
func Packages(yield func(*Package) bool) {
	for i := range Libraries {
		if p := Libraries[i].Package; p != nil && !yield(p) {
			return
		}
	}
	for _, table := range [][]File{Headers, Tools, Bitcode, Static} {
		for i := range table {
			if p := table[i].Package; p != nil && !yield(p) {
				return
			}
		}
	}
}

// IsToolkits tells a library of the CUDA toolkit from an add-on, such as cuDNN, and from the driver's.
func (l *Library) IsToolkits() bool { return l.Package.IsToolkits() }

// IsToolkits is likewise for a package, which may be nil.
func (p *Package) IsToolkits() bool { return p != nil && p.Toolkit != "" }
