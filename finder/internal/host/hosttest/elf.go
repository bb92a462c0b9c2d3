package hosttest

import (
	"debug/elf"
	"slices"
)

const (
	elfHeaderSize, programHeaderSize, sectionHeaderSize = 64, 56, 64
	programHeaders                                      = 3
	// noVersion is the version index of a symbol without one, and of the file's own definition.
	noVersion = 1
	// stringSection is the index of .dynstr, which here holds the names of the sections too.
	stringSection = 1
)

type elfWriter struct {
	image
	names    []byte
	sections []elf.Section64
	dynamic  []elf.Dyn64
	// versions has the index of each version by its library, which is "" for the file's own, and its name.
	versions map[[2]string]uint16
}

// ELF returns the binary as a Linux shared library.
func (b Binary) ELF() []byte {
	w := &elfWriter{names: []byte{0}, sections: make([]elf.Section64, stringSection+1), versions: map[[2]string]uint16{}}
	w.put(make([]byte, elfHeaderSize+programHeaders*programHeaderSize))
	for _, library := range b.libraries() {
		w.tagText(elf.DT_NEEDED, library)
	}
	w.tagText(elf.DT_SONAME, b.SOName)
	w.tagText(elf.DT_RUNPATH, b.RunPath)
	w.tagText(elf.DT_RPATH, b.RPath)
	w.versionDefinitions(b)
	w.versionNeeds(b)
	w.symbols(b)
	w.section(".rodata", elf.SHT_PROGBITS, b.readOnlyData())
	if b.GPUCode != nil {
		w.section(".nv_fatbin", elf.SHT_PROGBITS, b.GPUCode)
	}
	if b.RelocatableGPUCode != nil {
		w.section("__nv_relfatbin", elf.SHT_PROGBITS, b.RelocatableGPUCode)
	}
	if b.NoOpen {
		w.tag(elf.DT_FLAGS_1, uint64(elf.DF_1_NOOPEN))
	}
	w.headers(b, w.stringsAndDynamic())
	return w.data
}

func (w *elfWriter) name(text string) uint32 {
	offset := uint32(len(w.names))
	w.names = append(w.names, text+"\x00"...)
	return offset
}

func (w *elfWriter) tag(tag elf.DynTag, value uint64) {
	w.dynamic = append(w.dynamic, elf.Dyn64{Tag: int64(tag), Val: value})
}

func (w *elfWriter) tagText(tag elf.DynTag, text string) {
	if text != "" {
		w.tag(tag, uint64(w.name(text)))
	}
}

func (w *elfWriter) place(name uint32, kind elf.SectionType, values ...any) elf.Section64 {
	at := uint64(w.put(values...))
	return elf.Section64{
		Name: name, Type: uint32(kind), Flags: uint64(elf.SHF_ALLOC),
		Addr: at, Off: at, Size: uint64(w.end()) - at, Link: stringSection,
	}
}

// section writes a section, and returns its address.
func (w *elfWriter) section(name string, kind elf.SectionType, values ...any) uint64 {
	section := w.place(w.name(name), kind, values...)
	w.sections = append(w.sections, section)
	return section.Addr
}

func (w *elfWriter) newVersion(library, name string) uint16 {
	index := uint16(noVersion + 1 + len(w.versions))
	w.versions[[2]string{library, name}] = index
	return index
}

func (w *elfWriter) versionIndex(library, name string) uint16 {
	return max(w.versions[[2]string{library, name}], noVersion)
}

func (w *elfWriter) versionDefinitions(b Binary) {
	names := b.Versions
	if !b.Unversioned && b.SOName != "" {
		names = append([]string{b.SOName}, names...)
	}
	if len(names) == 0 {
		return
	}
	const size, sizeWithName = 20, 28
	definition := func(name string, flags elf.DynamicVersionFlag, index uint16, next uint32) []byte {
		return encode([4]uint16{1, uint16(flags), index, 1}, [5]uint32{elfHash(name), size, next, w.name(name)})
	}
	table := definition(b.SOName, elf.VER_FLG_BASE, noVersion, sizeWithName)
	for i, name := range names {
		table = append(table, definition(name, 0, w.newVersion("", name), link(sizeWithName, i, len(names)))...)
	}
	w.tag(elf.DT_VERDEF, w.section(".gnu.version_d", elf.SHT_GNU_VERDEF, table))
	w.tag(elf.DT_VERDEFNUM, uint64(1+len(names)))
}

func (w *elfWriter) versionNeeds(b Binary) {
	libraries := slices.DeleteFunc(b.libraries(), func(library string) bool { return len(b.versionsNeeded(library)) == 0 })
	if len(libraries) == 0 {
		return
	}
	const size = 16
	var table []any
	for i, library := range libraries {
		names := b.versionsNeeded(library)
		next := link(size*(1+len(names)), i, len(libraries))
		table = append(table, [2]uint16{1, uint16(len(names))}, [3]uint32{w.name(library), size, next})
		for j, name := range names {
			table = append(table, elfHash(name), [2]uint16{0, w.newVersion(library, name)}, w.name(name), link(size, j, len(names)))
		}
	}
	w.tag(elf.DT_VERNEED, w.section(".gnu.version_r", elf.SHT_GNU_VERNEED, table...))
	w.tag(elf.DT_VERNEEDNUM, uint64(len(libraries)))
}

func (b Binary) versionsNeeded(library string) []string {
	names := b.NeedsVersions[library]
	if len(b.Imports[library]) > 0 && !slices.Contains(names, library) {
		return append([]string{library}, names...)
	}
	return names
}

// link returns the distance from record i of a list to the next, which is zero for the last.
func link(size, i, count int) uint32 {
	if i == count-1 {
		return 0
	}
	return uint32(size)
}

func (w *elfWriter) symbols(b Binary) {
	symbols, versions := []elf.Sym64{{}}, []uint16{0}
	add := func(name string, section elf.SectionIndex, version uint16) {
		binding := elf.STB_GLOBAL
		if slices.Contains(b.Weak, name) {
			binding = elf.STB_WEAK
		}
		symbols = append(symbols, elf.Sym64{Name: w.name(name), Info: elf.ST_INFO(binding, elf.STT_FUNC), Shndx: uint16(section)})
		versions = append(versions, version)
	}
	var imported []string
	for _, library := range sortedKeys(b.Imports) {
		for _, name := range b.Imports[library] {
			add(name, elf.SHN_UNDEF, w.versionIndex(library, library))
			imported = append(imported, name)
		}
	}
	for _, name := range b.Weak {
		if !slices.Contains(imported, name) {
			add(name, elf.SHN_UNDEF, noVersion)
		}
	}
	w.relocations(b, len(symbols))
	for _, name := range b.Defines {
		add(name, elf.SHN_ABS, w.versionIndex("", b.SOName))
	}
	// The hash table has one bucket, whose chain runs from the last symbol to the first.
	count := uint32(len(symbols))
	hash := []uint32{1, count, count - 1, 0}
	for previous := range count - 1 {
		hash = append(hash, previous)
	}
	w.tag(elf.DT_SYMTAB, w.section(".dynsym", elf.SHT_DYNSYM, symbols))
	w.tag(elf.DT_HASH, w.section(".hash", elf.SHT_HASH, hash))
	w.tag(elf.DT_VERSYM, w.section(".gnu.version", elf.SHT_GNU_VERSYM, versions))
}

// relocations has the loader bind each symbol below an index, all into one slot.
func (w *elfWriter) relocations(b Binary, end int) {
	kind, slot := uint32(elf.R_X86_64_GLOB_DAT), uint64(w.put(uint64(0)))
	if b.Arch == "arm64" {
		kind = uint32(elf.R_AARCH64_GLOB_DAT)
	}
	var table []elf.Rela64
	for index := 1; index < end; index++ {
		table = append(table, elf.Rela64{Off: slot, Info: elf.R_INFO(uint32(index), kind)})
	}
	if table != nil {
		const entrySize = 24
		w.tag(elf.DT_RELA, w.section(".rela.dyn", elf.SHT_RELA, table))
		w.tag(elf.DT_RELASZ, uint64(len(table)*entrySize))
		w.tag(elf.DT_RELAENT, entrySize)
	}
}

// stringsAndDynamic writes the two sections that must come last, and returns the dynamic one.
func (w *elfWriter) stringsAndDynamic() elf.Section64 {
	stringsName, dynamicName := w.name(".dynstr"), w.name(".dynamic")
	strings := w.place(stringsName, elf.SHT_STRTAB, w.names)
	w.sections[stringSection] = strings
	w.tag(elf.DT_STRTAB, strings.Addr)
	w.tag(elf.DT_STRSZ, strings.Size)
	w.tag(elf.DT_NULL, 0)
	dynamic := w.place(dynamicName, elf.SHT_DYNAMIC, w.dynamic)
	w.sections = append(w.sections, dynamic)
	return dynamic
}

// headers maps the whole file, so that a copy cut short at any length is damaged.
func (w *elfWriter) headers(b Binary, dynamic elf.Section64) {
	sections := w.put(w.sections)
	machine, data, stack := elf.EM_X86_64, elf.PF_R|elf.PF_W, elf.PF_R|elf.PF_W
	if b.Arch == "arm64" {
		machine = elf.EM_AARCH64
	}
	if b.ExecStack {
		stack |= elf.PF_X
	}
	size := uint64(w.end())
	copy(w.data, encode(
		elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_DYN), Machine: uint16(machine), Version: 1,
			Ehsize: elfHeaderSize, Phoff: elfHeaderSize, Phentsize: programHeaderSize, Phnum: programHeaders,
			Shoff: uint64(sections), Shentsize: sectionHeaderSize, Shnum: uint16(len(w.sections)), Shstrndx: stringSection,
		},
		[programHeaders]elf.Prog64{
			{Type: uint32(elf.PT_LOAD), Flags: uint32(data), Filesz: size, Memsz: size},
			{
				Type: uint32(elf.PT_DYNAMIC), Flags: uint32(data),
				Off: dynamic.Off, Vaddr: dynamic.Addr, Filesz: dynamic.Size, Memsz: dynamic.Size,
			},
			{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(stack)},
		},
	))
}

// elfHash is the System V hash, by which the loader compares versions before it compares their names.
func elfHash(name string) (hash uint32) {
	for _, c := range []byte(name) {
		hash = hash<<4 + uint32(c)
		high := hash & 0xf0000000
		hash = (hash ^ high>>24) &^ high
	}
	return hash
}
