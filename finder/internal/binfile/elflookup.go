package binfile

// The look-up of a symbol by its name, through either kind of hash table.

func (s *elfSymbols) provides(want Import) bool {
	hash := gnuHash(want.Name)
	if s.gnuHash != 0 && !s.bloomFilter().mayHold(hash) {
		return false
	}
	s.readVersions()
	isProvided, known := s.provided[want]
	if !known {
		matches := func(index uint64) bool { return s.defines(index, want) }
		if s.gnuHash != 0 {
			isProvided = s.searchGNU(hash, matches)
		} else {
			isProvided = s.hash != 0 && s.searchSysV(want.Name, matches)
		}
		s.provided[want] = isProvided
	}
	return isProvided
}

func (s *elfSymbols) defines(index uint64, want Import) bool {
	symbol := s.symbol(index)
	if le.Uint16(symbol[6:]) == 0 || symbol[4]>>4 == stbLocal || s.name(uint64(le.Uint32(symbol))) != want.Name {
		return false
	}
	have := s.versionIndex(index)
	return want.Version == "" || have < firstVersion || s.defined[want.Version] == have
}

func gnuHash(name string) uint32 {
	hash := uint32(5381)
	for i := range len(name) {
		hash = hash*33 + uint32(name[i])
	}
	return hash
}

// bloomFilter rules out most of the names that a library lacks, with no read.
type bloomFilter struct {
	words []byte
	shift uint64
}

func (s *elfSymbols) bloomFilter() *bloomFilter {
	if s.filter == nil {
		s.filter = &bloomFilter{s.r.bytes(s.gnuHash+16, 8*s.r.u32(s.gnuHash+8)), s.r.u32(s.gnuHash + 12)}
	}
	return s.filter
}

func (f *bloomFilter) mayHold(hash uint32) bool {
	if len(f.words) == 0 {
		return false
	}
	word := le.Uint64(f.words[int(hash/64)%(len(f.words)/8)*8:])
	return word>>(hash%64)&(word>>(hash>>f.shift%64))&1 == 1
}

func (s *elfSymbols) searchGNU(hash uint32, matches func(index uint64) bool) bool {
	r := s.r
	count, first := r.u32(s.gnuHash), r.u32(s.gnuHash+4)
	if count == 0 {
		return false
	}
	buckets := s.gnuHash + 16 + 8*r.u32(s.gnuHash+8)
	chain := buckets + 4*count
	for index := r.u32(buckets + 4*(uint64(hash)%count)); index != 0 && index >= first && r.err == nil; index++ {
		link := r.u32(chain + 4*(index-first))
		if link|1 == uint64(hash)|1 && matches(index) {
			return true
		}
		if link&1 == 1 {
			break
		}
	}
	return false
}

func (s *elfSymbols) searchSysV(name string, matches func(index uint64) bool) bool {
	var hash uint32
	for i := range len(name) {
		hash = hash<<4 + uint32(name[i])
		hash = (hash ^ hash>>24&0xf0) & 0x0fffffff
	}
	r := s.r
	count, length := r.u32(s.hash), min(r.u32(s.hash+4), MaxSymbols)
	if count == 0 {
		return false
	}
	index := r.u32(s.hash + 8 + 4*(uint64(hash)%count))
	for steps := uint64(0); index != 0 && r.err == nil; steps++ {
		if matches(index) {
			return true
		}
		if steps > length {
			r.damaged("hash table")
		}
		index = r.u32(s.hash + 8 + 4*(count+index))
	}
	return false
}
