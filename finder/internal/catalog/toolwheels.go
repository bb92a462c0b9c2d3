package catalog

import "slices"

// HasOnlyTools reports whether a normalized name is that of a wheel with programs and nothing else, such as
// nvidia-cuda-nvdisasm. A program runs in a process of its own, so a package of any major may require it.
func HasOnlyTools(wheel string) bool {
	isIn := func(p *Package) bool {
		return p != nil && p.HasWheel(wheel) && slices.ContainsFunc(Majors(), func(major int) bool { return p.WheelFor(major) == wheel })
	}
	hasAny := func(table []File) bool {
		return slices.ContainsFunc(table, func(f File) bool { return isIn(f.Package) })
	}
	hasLibrary := func(l Library) bool { return isIn(l.Package) }
	return hasAny(Tools) && !slices.ContainsFunc(Libraries, hasLibrary) && !hasAny(Headers) && !hasAny(Bitcode) && !hasAny(Static)
}
