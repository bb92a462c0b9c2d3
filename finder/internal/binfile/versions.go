package binfile

import "slices"

// DefinesVersion reports whether the file defines a symbol version, such as GLIBCXX_3.4.30.
func (f *File) DefinesVersion(name string) bool {
	symbols, isELF := f.symbols.(*elfSymbols)
	if !isELF {
		return false
	}
	symbols.readVersions()
	return symbols.defined[name] != 0
}

// AcceptsVersion reports whether the loader lets the file stand as the library of which an import
// needs a version: the file defines that version, or none at all, or the import has no version.
func (f *File) AcceptsVersion(name string) bool {
	symbols, isELF := f.symbols.(*elfSymbols)
	return !isELF || name == "" || symbols.acceptsVersion(name)
}

// VersionsLacking returns the symbol versions that the file needs of one of its Needed, and that
// other doesn't define. That is far cheaper than checking each symbol, and for libc says as much.
func (f *File) VersionsLacking(library string, other *File) (lacking []string) {
	own, isELF := f.symbols.(*elfSymbols)
	theirs, bothELF := other.symbols.(*elfSymbols)
	if !isELF || !bothELF {
		return nil
	}
	own.readVersions()
	for _, version := range own.needed {
		if version.library == library && !version.isWeak && !theirs.acceptsVersion(version.name) {
			lacking = append(lacking, version.name)
		}
	}
	slices.Sort(lacking)
	return lacking
}
