package binfile

import (
	"fmt"
	"slices"
	"sort"
	"strings"
)

const (
	coffHeaderSize, sectionSize, importEntrySize = 24, 40, 20
	maxSections                                  = 96
	pe32Plus                                     = 0x20b
	imageFileDLL                                 = 0x2000
	byOrdinal                                    = 1 << 63
)

// peSymbols reads import and export tables on demand.
type peSymbols struct {
	r *reader
	// exports and resources are the addresses of those directories, or zero.
	exports, resources uint64
	// lookups maps a DLL's name, in lower case, to the addresses of its import lookup tables.
	lookups map[string][]uint64
}

func parsePE(r *reader, file *File) {
	at := r.u32(0x3c)
	header := r.record(at, coffHeaderSize)
	if string(header[:4]) != "PE\x00\x00" {
		r.fail(errNotBinary)
		return
	}
	optional := at + coffHeaderSize
	if r.u16(optional) != pe32Plus {
		file.Arch = "32-bit"
		return
	}
	file.Arch = peArch(le.Uint16(header[4:]))
	file.Shared = le.Uint16(header[22:])&imageFileDLL != 0
	readSections(r, optional+uint64(le.Uint16(header[20:])), uint64(le.Uint16(header[6:])))
	directory := func(index uint64) uint64 {
		if index >= r.u32(optional+108) {
			return 0
		}
		return r.u32(optional + 112 + 8*index)
	}
	symbols := &peSymbols{r: r, exports: directory(0), resources: directory(2), lookups: map[string][]uint64{}}
	file.Needed = symbols.readImports(directory(1))
	file.symbols = symbols
}

func peArch(machine uint16) string {
	switch machine {
	case 0x8664:
		return "amd64"
	case 0xaa64:
		return "arm64"
	}
	return fmt.Sprintf("machine %#x", machine)
}

func readSections(r *reader, at, count uint64) {
	if count == 0 || count > maxSections {
		r.damaged("PE header")
		return
	}
	for entry := range slices.Chunk(r.bytes(at, count*sectionSize), sectionSize) {
		s := segment{
			address: uint64(le.Uint32(entry[12:])), size: uint64(le.Uint32(entry[16:])), offset: uint64(le.Uint32(entry[20:])),
		}
		if s.size > 0 && r.covers(s.offset, s.size) {
			r.segments = append(r.segments, s)
		}
	}
}

func (s *peSymbols) readImports(address uint64) (needed []string) {
	r := s.r
	for n := 0; address != 0 && r.err == nil; n++ {
		at := r.offsetOf(address) + uint64(n)*importEntrySize
		if r.u32(at+12) == 0 {
			break
		}
		if n == MaxNeeded {
			r.fail(fmt.Errorf("it needs more than %d libraries", MaxNeeded))
		}
		name, table := r.text(r.offsetOf(r.u32(at+12))), r.u32(at)
		if table == 0 { // Old linkers leave only the address table, which reads the same on disk.
			table = r.u32(at + 16)
		}
		key := strings.ToLower(name)
		if s.lookups[key] == nil {
			needed = append(needed, name)
		}
		s.lookups[key] = append(s.lookups[key], table)
	}
	return needed
}

func (s *peSymbols) importsFrom(library string) (imports []Import) {
	r := s.r
	for _, table := range s.lookups[strings.ToLower(library)] {
		for at := r.offsetOf(table); r.u64(at) != 0; at += 8 {
			if len(imports) == MaxSymbols {
				r.damaged("import table")
			}
			if entry := r.u64(at); entry&byOrdinal == 0 {
				const hintSize = 2
				imports = append(imports, Import{Name: r.text(r.offsetOf(entry) + hintSize)})
			}
		}
	}
	return imports
}

func (s *peSymbols) supplies(want Import) bool {
	if s.exports == 0 {
		return false
	}
	r := s.r
	directory := r.offsetOf(s.exports)
	count := int(r.u32(directory + 24))
	if count == 0 {
		return false
	}
	names := r.offsetOf(r.u32(directory + 32))
	_, found := sort.Find(count, func(i int) int {
		return strings.Compare(want.Name, r.text(r.offsetOf(r.u32(names+4*uint64(i)))))
	})
	return found
}
