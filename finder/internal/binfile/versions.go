package binfile

import "slices"

// VersionsLacking returns the symbol versions that the file needs of one of its Needed, and that
// other doesn't define. That is far cheaper than checking each symbol, and for libc says as much.
func (f *File) VersionsLacking(library string, other *File) (lacking []string) {
	own, isELF := f.symbols.(*elfSymbols)
	theirs, bothELF := other.symbols.(*elfSymbols)
	if !isELF || !bothELF {
		return nil
	}
	own.readVersions()
	theirs.readVersions()
	for _, version := range own.needed {
		// The loader lets a library that has no versions at all pass.
		if version.library == library && len(theirs.defined) > 0 && theirs.defined[version.name] == 0 {
			lacking = append(lacking, version.name)
		}
	}
	slices.Sort(lacking)
	return lacking
}
