package hosttest

import (
	"debug/elf"
	"debug/pe"
	"encoding/binary"
	"path"
)

// ELF returns a shared library that has no symbols, for a CPU named as GOARCH names it.
func ELF(arch, soname string, needed ...string) []byte {
	const headerSize, programSize, entrySize, symbolSize = 64, 56, 16, 24
	names := []byte{0}
	var entries []elf.Dyn64
	name := func(tag elf.DynTag, text string) {
		entries = append(entries, elf.Dyn64{Tag: int64(tag), Val: uint64(len(names))})
		names = append(names, text+"\x00"...)
	}
	name(elf.DT_SONAME, soname)
	for _, library := range needed {
		name(elf.DT_NEEDED, library)
	}
	const symbols = headerSize + 2*programSize
	const hash = symbols + symbolSize
	const dynamic = hash + 16
	strings := dynamic + uint64(len(entries)+5)*entrySize
	entries = append(entries,
		elf.Dyn64{Tag: int64(elf.DT_SYMTAB), Val: symbols}, elf.Dyn64{Tag: int64(elf.DT_HASH), Val: hash},
		elf.Dyn64{Tag: int64(elf.DT_STRTAB), Val: strings}, elf.Dyn64{Tag: int64(elf.DT_STRSZ), Val: uint64(len(names))},
		elf.Dyn64{})

	machine := elf.EM_X86_64
	if arch == "arm64" {
		machine = elf.EM_AARCH64
	}
	size := strings + uint64(len(names))
	return encode(
		elf.Header64{
			Ident: [16]byte{0x7f, 'E', 'L', 'F', 2, 1, 1}, Type: uint16(elf.ET_DYN), Machine: uint16(machine), Version: 1,
			Phoff: headerSize, Ehsize: headerSize, Phentsize: programSize, Phnum: 2,
		},
		elf.Prog64{Type: uint32(elf.PT_LOAD), Filesz: size, Memsz: size},
		elf.Prog64{Type: uint32(elf.PT_DYNAMIC), Off: dynamic, Vaddr: dynamic, Filesz: strings - dynamic, Memsz: strings - dynamic},
		elf.Sym64{}, [4]uint32{1, 1}, entries, names,
	)
}

// PE returns an x86-64 DLL that imports some others, and no symbol from them.
func PE(imports ...string) []byte {
	const start, entrySize = 512, 20
	// The entry that ends the import table also serves as everyone's empty lookup table.
	end := start + uint32(len(imports))*entrySize
	entries := make([][5]uint32, len(imports)+1)
	var names []byte
	for i, name := range imports {
		entries[i] = [5]uint32{end, 0, 0, end + entrySize + uint32(len(names)), end}
		names = append(names, name+"\x00"...)
	}
	section := encode(entries, names)
	size := uint32(len(section))
	optional := pe.OptionalHeader64{Magic: 0x20b, NumberOfRvaAndSizes: 16}
	optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IMPORT] = pe.DataDirectory{VirtualAddress: start, Size: size}
	headers := encode(
		[60]byte{'M', 'Z'}, uint32(64), []byte("PE\x00\x00"),
		pe.FileHeader{
			Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: 1,
			SizeOfOptionalHeader: uint16(binary.Size(optional)), Characteristics: pe.IMAGE_FILE_DLL,
		},
		optional,
		pe.SectionHeader32{VirtualSize: size, VirtualAddress: start, SizeOfRawData: size, PointerToRawData: start},
	)
	return encode(headers, make([]byte, start-len(headers)), section)
}

// Cache returns an ld.so.cache that lists some files, each under its own name.
func Cache(arch string, paths ...string) []byte {
	const headerSize, entrySize = 48, 24
	flags := uint32(0x0303)
	if arch == "arm64" {
		flags = 0x0a03
	}
	var entries [][6]uint32
	var text []byte
	for _, file := range paths {
		at := uint32(headerSize + entrySize*len(paths) + len(text))
		entries = append(entries, [6]uint32{flags, at + uint32(len(file)-len(path.Base(file))), at})
		text = append(text, file+"\x00"...)
	}
	return encode([]byte("glibc-ld.so.cache1.1"), [7]uint32{uint32(len(paths)), uint32(len(text))}, entries, text)
}

func encode(values ...any) (data []byte) {
	for _, value := range values {
		var err error
		if data, err = binary.Append(data, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
	return data
}
