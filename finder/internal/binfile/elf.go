package binfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	elfHeaderSize, programHeaderSize, dynamicEntrySize = 64, 56, 16
	maxProgramHeaders, maxDynamicEntries               = 256, 4096

	etDyn             = 3
	ptLoad, ptDynamic = 1, 2
	ptGNUStack, pfX   = 0x6474e551, 1
	df1NoOpen, df1PIE = 0x40, 0x08000000
	smallestPage      = 4096

	dtNull, dtNeeded, dtHash, dtStrtab, dtSymtab = 0, 1, 4, 5, 6
	dtPltRelSize, dtRela, dtRelaSize, dtJmpRel   = 2, 7, 8, 23
	dtFini, dtSoname, dtRpath, dtRunpath         = 13, 14, 15, 29
	dtGNUHash, dtVersym, dtFlags1                = 0x6ffffef5, 0x6ffffff0, 0x6ffffffb
	dtVerdef, dtVerneed                          = 0x6ffffffc, 0x6ffffffe
)

// dynamic is a dynamic section. It is found without section headers, which the loader ignores too.
type dynamic []struct{ tag, value uint64 }

func (d dynamic) get(tag uint64) (uint64, bool) {
	for _, entry := range slices.Backward(d) {
		if entry.tag == tag {
			return entry.value, true
		}
	}
	return 0, false
}

func parseELF(r *reader, file *File) {
	header := r.record(0, elfHeaderSize)
	const class64, littleEndian = 2, 1
	switch {
	case header[4] != class64:
		file.Arch = "32-bit"
		return
	case header[5] != littleEndian:
		file.Arch = "big-endian"
		return
	}
	file.Arch = elfArch(le.Uint16(header[18:]))
	entries := readDynamic(r, readProgramHeaders(r, header, file))
	if len(entries) == 0 {
		return
	}
	flags, _ := entries.get(dtFlags1)
	file.Shared = le.Uint16(header[16:]) == etDyn && flags&df1PIE == 0
	file.NoOpen = flags&df1NoOpen != 0
	if address, ok := entries.get(dtFini); ok {
		offset, _ := r.mapped(address) // The loader doesn't check it either.
		file.Fini = int64(offset)
	}
	symbols := newELFSymbols(r, entries)
	file.symbols = symbols
	readNames(symbols, entries, file)
}

func elfArch(machine uint16) string {
	switch machine {
	case 62:
		return "amd64"
	case 183:
		return "arm64"
	case 21:
		return "ppc64le"
	}
	return fmt.Sprintf("machine %d", machine)
}

// readProgramHeaders records the loaded segments and the kind of stack, and returns the dynamic segment.
func readProgramHeaders(r *reader, header []byte, file *File) (dynamicSegment segment) {
	count := uint64(le.Uint16(header[56:]))
	if !r.atMost(maxProgramHeaders, count, "program headers") || count == 0 || le.Uint16(header[54:]) != programHeaderSize {
		r.damaged("ELF header")
		return segment{}
	}
	// With no PT_GNU_STACK, glibc assumes an executable stack on x86-64, and not on Arm or POWER.
	file.ExecStack = file.Arch == "amd64"
	for entry := range slices.Chunk(r.bytes(le.Uint64(header[32:]), count*programHeaderSize), programHeaderSize) {
		s := segment{offset: le.Uint64(entry[8:]), address: le.Uint64(entry[16:]), size: le.Uint64(entry[32:])}
		switch le.Uint32(entry) {
		case ptLoad:
			if (s.address-s.offset)%smallestPage != 0 {
				r.fail(errors.New("one of its segments is not aligned to a page, as after a faulty edit"))
			}
			r.addSegment(s)
		case ptDynamic:
			dynamicSegment = s
		case ptGNUStack:
			file.ExecStack = le.Uint32(entry[4:])&pfX != 0
		}
	}
	return dynamicSegment
}

func readDynamic(r *reader, s segment) (entries dynamic) {
	if s.size == 0 {
		return nil
	}
	size := min(s.size/dynamicEntrySize, maxDynamicEntries) * dynamicEntrySize
	entries = make(dynamic, 0, size/dynamicEntrySize)
	for entry := range slices.Chunk(r.bytes(r.offsetOf(s.address), size), dynamicEntrySize) {
		if le.Uint64(entry) == dtNull {
			return entries
		}
		entries = append(entries, struct{ tag, value uint64 }{le.Uint64(entry), le.Uint64(entry[8:])})
	}
	r.atMost(maxDynamicEntries, s.size/dynamicEntrySize, "dynamic entries")
	r.damaged("dynamic section")
	return nil
}

func readNames(symbols *elfSymbols, entries dynamic, file *File) {
	for _, entry := range entries {
		if entry.tag == dtNeeded {
			file.Needed = append(file.Needed, symbols.r.libraryName(symbols.name(entry.value)))
		}
	}
	symbols.r.atMost(MaxNeeded, uint64(len(file.Needed)), "dependencies")
	if name, ok := entries.get(dtSoname); ok {
		file.SOName = symbols.r.libraryName(symbols.name(name))
	}
	path, ok := entries.get(dtRunpath)
	if !ok {
		path, ok = entries.get(dtRpath)
		file.RunPathFirst = ok
	}
	if ok && symbols.name(path) != "" {
		file.RunPath = strings.Split(symbols.name(path), ":")
	}
}
