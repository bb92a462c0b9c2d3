package view

import (
	"encoding/binary"
	"slices"
)

// The sections of a stub, by their index. Linkers read a library's sections, and the loader its segments.
const (
	_ = iota
	textSection
	symbolsSection
	dynamicSection
	stringsSection
	sectionCount
)

const (
	elfHeaderSize, sectionHeaderSize, symbolSize, dynamicEntrySize = 64, 64, 24, 16

	etDyn, dtSoname                               = 3, 14
	shtProgbits, shtStrtab, shtDynamic, shtDynsym = 1, 3, 6, 11
	shfAlloc, shfExecInstr                        = 2, 4
	globalFunction                                = 1<<4 | 2
)

// elfMachines has the e_machine of each CPU that CUDA runs on.
var elfMachines = []struct {
	arch    string
	machine uint16
}{{"amd64", 62}, {"arm64", 183}}

// These are Elf64_Ehdr, Elf64_Shdr and Elf64_Sym. Package debug/elf has them too, but does work at start-up.
type (
	elfHeader struct {
		Ident                                                [16]byte
		Type, Machine                                        uint16
		Version                                              uint32
		Entry, Phoff, Shoff                                  uint64
		Flags                                                uint32
		Ehsize, Phentsize, Phnum, Shentsize, Shnum, Shstrndx uint16
	}
	sectionHeader struct {
		Name, Type                uint32
		Flags, Addr, Offset, Size uint64
		Link, Info                uint32
		Align, EntrySize          uint64
	}
	elfSymbol struct {
		Name        uint32
		Info, Other uint8
		Section     uint16
		Value, Size uint64
	}
)

// stubELF returns a shared library that declares functions to a linker, or nil for an unknown CPU. It has
// no segment, so the loader refuses it wherever it ends up.
func stubELF(arch, soname string, functions []string) []byte {
	header := elfHeader{
		Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: etDyn, Version: 1, // 64 bits, little-endian
		Ehsize: elfHeaderSize, Shentsize: sectionHeaderSize, Shnum: sectionCount, Shstrndx: stringsSection,
	}
	for _, known := range elfMachines {
		if known.arch == arch {
			header.Machine = known.machine
		}
	}
	if header.Machine == 0 {
		return nil
	}
	sections, data := stubSections(soname, functions)
	var body []byte
	for i := textSection; i < sectionCount; i++ {
		offset := uint64(elfHeaderSize + len(body))
		sections[i].Offset, sections[i].Addr, sections[i].Size, sections[i].Align = offset, offset, uint64(len(data[i])), 8
		body = slices.Concat(body, data[i], make([]byte, -len(data[i])&7))
	}
	header.Shoff = uint64(elfHeaderSize + len(body))
	return slices.Concat(encode(header), body, encode(sections))
}

// stubSections returns the sections' headers, which lack their places yet, and their data.
func stubSections(soname string, functions []string) (sections [sectionCount]sectionHeader, data [sectionCount][]byte) {
	names := stringTable{0}
	symbols := make([]elfSymbol, 1, 1+len(functions))
	for i, function := range functions {
		// Each has an address of its own, in the first section, or a linker may take them for aliases.
		symbols = append(symbols, elfSymbol{Name: names.add(function), Info: globalFunction, Section: textSection, Value: uint64(elfHeaderSize + 4*i)})
	}
	dynamic := [4]uint64{dtSoname, uint64(names.add(soname))} // DT_NULL follows.
	sections = [sectionCount]sectionHeader{
		textSection:    {Name: names.add(".text"), Type: shtProgbits, Flags: shfAlloc | shfExecInstr},
		symbolsSection: {Name: names.add(".dynsym"), Type: shtDynsym, Flags: shfAlloc, Link: stringsSection, Info: 1, EntrySize: symbolSize},
		dynamicSection: {Name: names.add(".dynamic"), Type: shtDynamic, Flags: shfAlloc, Link: stringsSection, EntrySize: dynamicEntrySize},
		stringsSection: {Name: names.add(".dynstr"), Type: shtStrtab, Flags: shfAlloc},
	}
	return sections, [sectionCount][]byte{
		textSection: make([]byte, 4*len(functions)), symbolsSection: encode(symbols), dynamicSection: encode(dynamic), stringsSection: names,
	}
}

type stringTable []byte

func (t *stringTable) add(text string) (offset uint32) {
	offset = uint32(len(*t))
	*t = append(append(*t, text...), 0)
	return offset
}

func encode(value any) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, value) // It fails only for a type of no fixed size.
	return data
}
