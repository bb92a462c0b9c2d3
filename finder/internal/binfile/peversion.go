package binfile

// FileVersion returns the four numbers of a DLL's version resource, if it has a sound one.
func (f *File) FileVersion() (version [4]int, ok bool) {
	symbols, isPE := f.symbols.(*peSymbols)
	if !isPE || symbols.resources == 0 {
		return version, false
	}
	r := *symbols.r // A copy takes any error: the loader doesn't mind damaged resources.
	at, found := versionResource(&r, r.offsetOf(symbols.resources))
	// VS_FIXEDFILEINFO follows a header and the name "VS_VERSION_INFO".
	const fixedInfo, signature = 40, 0xfeef04bd
	if !found || r.u32(at+fixedInfo) != signature {
		return version, false
	}
	for i, offset := range []uint64{10, 8, 14, 12} {
		version[i] = int(r.u16(at + fixedInfo + offset))
	}
	return version, r.err == nil
}

// versionResource walks the three levels of the resource tree: type, name and language.
func versionResource(r *reader, root uint64) (offset uint64, found bool) {
	const headerSize, entrySize, typeVersion, isDirectory = 16, 8, 16, 1 << 31
	child := func(entry uint64) uint64 { return root + r.u32(entry+4)&^isDirectory }
	for i := range r.u16(root+12) + r.u16(root+14) {
		if entry := root + headerSize + i*entrySize; r.u32(entry) == typeVersion {
			data := child(child(child(entry)+headerSize) + headerSize)
			return r.offsetOf(r.u32(data)), true
		}
	}
	return 0, false
}
