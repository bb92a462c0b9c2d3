package binfile

import (
	"maps"
	"slices"
)

const relocationSize = 24

// RelocationBytes returns the size of an ELF file's tables of relocations.
func (f *File) RelocationBytes() (size int64) {
	if symbols, isELF := f.symbols.(*elfSymbols); isELF {
		for _, table := range symbols.relocations {
			size += int64(min(table.size, f.reader.size))
		}
	}
	return size
}

// RelocatedBlocks returns, in order, the aligned blocks of a size that an ELF file's relocations write to.
// It reads them all and keeps none. Damage only cuts the answer short.
func (f *File) RelocatedBlocks(size int64) (blocks []Range) {
	symbols, isELF := f.symbols.(*elfSymbols)
	if !isELF {
		return nil
	}
	isWritten, last := map[int64]bool{}, uint64(0)
	for _, table := range symbols.relocations {
		f.reader.eachRelocation(table, func(address uint64) {
			if page := address / smallestPage; page != last { // Most follow one in the same page.
				last = page
				if offset, ok := f.reader.mapped(address); ok {
					isWritten[int64(offset)/size] = true
				}
			}
		})
	}
	for _, index := range slices.Sorted(maps.Keys(isWritten)) {
		blocks = append(blocks, Range{index * size, size})
	}
	return blocks
}

func (r *reader) eachRelocation(table segment, visit func(address uint64)) {
	start, ok := r.mapped(table.address)
	if !ok || table.size > maxRead {
		return
	}
	buffer := make([]byte, min(table.size, 4096*relocationSize))
	for done := uint64(0); done < table.size; done += uint64(len(buffer)) {
		n, _ := r.source.ReadAt(buffer[:min(uint64(len(buffer)), table.size-done)], int64(start+done))
		for at := 0; at+relocationSize <= n; at += relocationSize {
			visit(le.Uint64(buffer[at:]))
		}
	}
}
