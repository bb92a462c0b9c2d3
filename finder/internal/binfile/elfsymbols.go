package binfile

import "slices"

const (
	symbolSize   = 24
	maxVersions  = 4096
	hiddenBit    = 0x8000
	firstVersion = 2 // Lower indexes mean a symbol with no version.
	stbLocal     = 0
	stbWeak      = 2
	weakVersion  = 2
)

// elfSymbols reads a dynamic symbol table on demand. Its fields are offsets, zero for a missing table.
type elfSymbols struct {
	r                       *reader
	strings, table          uint64
	hash, gnuHash           uint64
	versym, verdef, verneed uint64
	// relocations are the two tables that use symbols, by address.
	relocations [2]segment

	// defined has each version's index by its name, and needed is the other way about.
	defined map[string]uint64
	needed  map[uint64]version
	// undefined has the indexes of the undefined symbols, by the library that their version names.
	undefined map[string][]uint64
	// filter is the Bloom filter of the GNU hash table, once read.
	filter *bloomFilter
	// provided remembers look-ups, so that a library which thousands of binaries link keeps within maxRead.
	provided map[Import]bool
}

type version struct {
	name, library string
	isWeak        bool
}

func newELFSymbols(r *reader, entries dynamic) *elfSymbols {
	offset := func(tag uint64) uint64 {
		if address, ok := entries.get(tag); ok {
			return r.offsetOf(address)
		}
		return 0
	}
	s := &elfSymbols{
		r: r, strings: offset(dtStrtab), table: offset(dtSymtab), hash: offset(dtHash), gnuHash: offset(dtGNUHash),
		versym: offset(dtVersym), verdef: offset(dtVerdef), verneed: offset(dtVerneed),
	}
	for i, tags := range [][2]uint64{{dtRela, dtRelaSize}, {dtJmpRel, dtPltRelSize}} {
		s.relocations[i].address, _ = entries.get(tags[0])
		s.relocations[i].size, _ = entries.get(tags[1])
	}
	if s.strings == 0 || s.table == 0 {
		r.damaged("dynamic section")
	}
	return s
}

func (s *elfSymbols) name(index uint64) string { return s.r.text(s.strings + index) }

func (s *elfSymbols) versionIndex(symbol uint64) uint64 {
	if s.versym == 0 {
		return 0
	}
	return s.r.u16(s.versym+2*symbol) &^ hiddenBit
}

// walk visits the records of a list in which each holds, at link, the distance to the next.
func (s *elfSymbols) walk(at, link uint64, visit func(at uint64)) {
	for n := uint64(1); at != 0 && s.r.atMost(maxVersions, n, "symbol versions"); n++ {
		visit(at)
		step := s.r.u32(at + link)
		if step == 0 {
			return
		}
		at += step
	}
}

func (s *elfSymbols) readVersions() {
	if s.defined != nil {
		return
	}
	r := s.r
	s.defined, s.needed, s.provided = map[string]uint64{}, map[uint64]version{}, map[Import]bool{}
	s.walk(s.verdef, 16, func(at uint64) {
		name := s.name(r.u32(at + r.u32(at+12)))
		// NVIDIA's one version shares its name with the file's own entry, whose index is lower.
		s.defined[name] = max(s.defined[name], r.u16(at+4), 1)
	})
	s.walk(s.verneed, 12, func(at uint64) {
		library := r.libraryName(s.name(r.u32(at + 4)))
		s.walk(at+r.u32(at+8), 12, func(at uint64) {
			s.needed[r.u16(at+6)&^hiddenBit] = version{s.name(r.u32(at + 8)), library, r.u16(at+4)&weakVersion != 0}
		})
	})
}

// undefinedBound returns how many leading symbols may be undefined.
func (s *elfSymbols) undefinedBound() uint64 {
	// A GNU hash table starts after the undefined symbols, unless it is empty.
	if s.gnuHash != 0 && s.r.u32(s.gnuHash+4) > 1 {
		return s.r.u32(s.gnuHash + 4)
	}
	if s.hash != 0 {
		return s.r.u32(s.hash + 4)
	}
	// Nothing gives the table's length. The loader reaches undefined symbols only through relocations.
	var bound uint64
	for index := range s.relocated() {
		bound = max(bound, index+1)
	}
	return bound
}

// relocated returns the indexes of the symbols that relocations use.
func (s *elfSymbols) relocated() map[uint64]bool {
	indexes, r := map[uint64]bool{}, *s.r // A copy takes the cost, which for the largest libraries is most of maxRead.
	for _, table := range s.relocations {
		if table.size < relocationSize {
			continue
		}
		for entry := range slices.Chunk(r.bytes(r.offsetOf(table.address), table.size/relocationSize*relocationSize), relocationSize) {
			if index := le.Uint32(entry[12:]); index != 0 {
				indexes[uint64(index)] = true
			}
		}
	}
	s.r.fail(r.err)
	return indexes
}

func (s *elfSymbols) binds(imports []Import) []Import {
	relocated, used := s.relocated(), map[string]bool{}
	for _, indexes := range s.undefined {
		for _, index := range indexes {
			used[s.name(uint64(le.Uint32(s.symbol(index))))] = relocated[index]
		}
	}
	return slices.DeleteFunc(slices.Clone(imports), func(symbol Import) bool { return !used[symbol.Name] })
}

func (s *elfSymbols) symbol(index uint64) []byte {
	return s.r.record(s.table+index*symbolSize, symbolSize)
}

func (s *elfSymbols) readUndefined() {
	s.readVersions()
	s.undefined = map[string][]uint64{}
	count := s.undefinedBound()
	s.r.atMost(MaxSymbols, count, "symbols")
	index := uint64(0)
	for symbol := range slices.Chunk(s.r.bytes(s.table, count*symbolSize), symbolSize) {
		if le.Uint32(symbol) != 0 && le.Uint16(symbol[6:]) == 0 && s.r.err == nil {
			library := s.needed[s.versionIndex(index)].library
			s.undefined[library] = append(s.undefined[library], index)
		}
		index++
	}
}

func (s *elfSymbols) importsFrom(library string) []Import {
	if s.undefined == nil {
		s.readUndefined()
	}
	imports := make([]Import, 0, len(s.undefined[library]))
	for _, index := range s.undefined[library] {
		symbol, version := s.symbol(index), s.needed[s.versionIndex(index)].name
		if !s.r.spend(uint64(len(version))) { // Each look-up of the symbol will compare it.
			return nil
		}
		imports = append(imports, Import{s.name(uint64(le.Uint32(symbol))), version, symbol[4]>>4 == stbWeak})
	}
	return imports
}

func (s *elfSymbols) supplies(want Import) bool {
	s.readVersions()
	// glibc ends the process if it finds a versioned symbol in a named library that has no version table.
	if want.Version != "" && (s.versym == 0 || !s.acceptsVersion(want.Version)) {
		return false
	}
	return want.Weak || s.provides(want)
}

// acceptsVersion follows glibc, which lets a library that defines no versions stand in for any.
func (s *elfSymbols) acceptsVersion(name string) bool {
	s.readVersions()
	return s.defined[name] != 0 || s.verdef == 0
}
