package binfile

import (
	"fmt"
	"slices"
	"strings"
)

const (
	coffHeaderField             = 0x3c
	coffHeaderSize, sectionSize = 24, 40
	maxSections                 = 96
	pe32Plus                    = 0x20b
	imageFileDLL                = 0x2000
	byOrdinal                   = 1 << 63

	exportDirectory, importDirectory, resourceDirectory, loadConfigDirectory, delayImportDirectory = 0, 1, 2, 10, 13
)

// importFormat has the size of an entry in a table of imported DLLs, and the offsets of its fields.
type importFormat struct{ size, name, lookups, addresses uint64 }

// peSymbols reads import and export tables on demand.
type peSymbols struct {
	r *reader
	// exports and resources are the addresses of those directories, or zero.
	exports, resources uint64
	exportsSize        uint64
	// lookups maps a DLL's name, in lower case, to the addresses of its import lookup tables.
	lookups map[string][]uint64
}

func parsePE(r *reader, file *File) {
	at := r.u32(coffHeaderField)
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
	readSections(r)
	directory := func(index uint64) (address, size uint64) {
		if index >= r.u32(optional+108) {
			return 0, 0
		}
		return r.u32(optional + 112 + 8*index), r.u32(optional + 116 + 8*index)
	}
	if config, _ := directory(loadConfigDirectory); config != 0 && file.Arch == "arm64" {
		file.Arm64X = isHybrid(*r, config)
	}
	symbols := &peSymbols{r: r, lookups: map[string][]uint64{}}
	symbols.exports, symbols.exportsSize = directory(exportDirectory)
	symbols.resources, _ = directory(resourceDirectory)
	imports, _ := directory(importDirectory)
	file.Needed = symbols.readImports(r, imports, importFormat{size: 20, name: 12, lookups: 0, addresses: 16})
	// Windows loads a DLL whose table of delay imports is damaged, so a copy of the reader takes that error.
	delayed, _ := directory(delayImportDirectory)
	spare := *r
	file.Delayed = symbols.readImports(&spare, delayed, importFormat{size: 32, name: 4, lookups: 16, addresses: 12})
	file.symbols = symbols
}

// isHybrid reports whether a load configuration points to CHPE metadata. The copy of the reader takes any error.
func isHybrid(r reader, config uint64) bool {
	const metadataField = 0xc8
	at := r.offsetOf(config)
	return r.u32(at) > metadataField && r.u64(at+metadataField) != 0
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

func peSectionTable(r *reader) []byte {
	header := r.u32(coffHeaderField)
	count, optionalSize := r.u16(header+6), r.u16(header+20)
	if count == 0 || count > maxSections {
		r.damaged("PE header")
	}
	return r.bytes(header+coffHeaderSize+optionalSize, count*sectionSize)
}

func readSections(r *reader) {
	for entry := range slices.Chunk(peSectionTable(r), sectionSize) {
		s := segment{
			address: uint64(le.Uint32(entry[12:])), size: uint64(le.Uint32(entry[16:])), offset: uint64(le.Uint32(entry[20:])),
		}
		r.addSegment(s)
	}
}

// readImports returns the DLLs of a table that no earlier table named.
func (s *peSymbols) readImports(r *reader, address uint64, format importFormat) (needed []string) {
	for n := uint64(0); address != 0; n++ {
		at := r.offsetOf(address) + n*format.size
		if r.u32(at+format.name) == 0 {
			break
		}
		if n == MaxNeeded {
			r.fail(fmt.Errorf("it needs more than %d libraries", MaxNeeded))
		}
		name, table := r.text(r.offsetOf(r.u32(at+format.name))), r.u32(at+format.lookups)
		if table == 0 { // Old linkers leave only the address table, which reads the same on disk.
			table = r.u32(at + format.addresses)
		}
		if r.err != nil {
			break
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
