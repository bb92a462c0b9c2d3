package hosttest

import (
	"debug/pe"
	"encoding/binary"
	"slices"
)

// peAlignment is that of the sections, on disk and in memory. The headers fit before the first.
const peAlignment = 512

type peWriter struct {
	image
	optional pe.OptionalHeader64
	sections []pe.SectionHeader32
}

// PE returns the binary as a Windows DLL.
func (b Binary) PE() []byte {
	w := &peWriter{optional: pe.OptionalHeader64{Magic: 0x20b, NumberOfRvaAndSizes: 16}}
	w.put(make([]byte, peAlignment))
	w.section(".rdata", func() {
		w.put(b.readOnlyData())
		w.imports(b)
		w.delayImports(b)
		w.exports(b)
		if b.Hybrid {
			w.directory(pe.IMAGE_DIRECTORY_ENTRY_LOAD_CONFIG, w.put([26]uint64{0: 26 * 8, 25: 1}))
		}
	})
	if b.GPUCode != nil {
		w.section(".nv_fatb", func() { w.put(b.GPUCode) })
	}
	header := pe.FileHeader{
		Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: uint16(len(w.sections)),
		SizeOfOptionalHeader: uint16(binary.Size(w.optional)), Characteristics: pe.IMAGE_FILE_DLL,
	}
	if b.Arch == "arm64" {
		header.Machine = pe.IMAGE_FILE_MACHINE_ARM64
	}
	copy(w.data, encode([60]byte{'M', 'Z'}, uint32(64), []byte("PE\x00\x00"), header, w.optional, w.sections))
	return w.data
}

func (w *peWriter) section(name string, write func()) {
	w.align(peAlignment)
	start := w.end()
	write()
	size := w.end() - start
	header := pe.SectionHeader32{VirtualSize: size, VirtualAddress: start, SizeOfRawData: size, PointerToRawData: start}
	copy(header.Name[:], name)
	w.sections = append(w.sections, header)
}

// directory records that a directory runs from an address to the end of what is written.
func (w *peWriter) directory(index int, start uint32) {
	w.optional.DataDirectory[index] = pe.DataDirectory{VirtualAddress: start, Size: w.end() - start}
}

func (w *peWriter) lookupTable(symbols []string) uint32 {
	const hint = uint16(0)
	var entries []uint64
	for _, name := range symbols {
		entries = append(entries, uint64(w.put(hint, []byte(name+"\x00"))))
	}
	return w.put(entries, uint64(0))
}

func (w *peWriter) imports(b Binary) {
	var entries [][5]uint32
	for _, dll := range b.libraries() {
		table := w.lookupTable(b.Imports[dll])
		entries = append(entries, [5]uint32{0: table, 3: w.putText(dll), 4: table})
	}
	w.directory(pe.IMAGE_DIRECTORY_ENTRY_IMPORT, w.put(entries, [5]uint32{}))
}

func (w *peWriter) delayImports(b Binary) {
	const relativeAddresses = 1
	var entries [][8]uint32
	for _, dll := range sortedKeys(b.DelayImports) {
		entries = append(entries, [8]uint32{0: relativeAddresses, 1: w.putText(dll), 4: w.lookupTable(b.DelayImports[dll])})
	}
	if entries != nil {
		w.directory(pe.IMAGE_DIRECTORY_ENTRY_DELAY_IMPORT, w.put(entries, [8]uint32{}))
	}
}

func (w *peWriter) exports(b Binary) {
	exported := slices.Concat(b.Defines, sortedKeys(b.Forwards))
	if len(exported) == 0 {
		return
	}
	slices.Sort(exported)
	// An address inside the export directory marks a forwarder, so all the others point before it.
	const function = peAlignment
	start := w.put([10]uint32{})
	var names, addresses []uint32
	var ordinals []uint16
	for i, name := range exported {
		address := uint32(function)
		if target, forwarded := b.Forwards[name]; forwarded {
			address = w.putText(target)
		}
		names, addresses, ordinals = append(names, w.putText(name)), append(addresses, address), append(ordinals, uint16(i))
	}
	count := uint32(len(exported))
	directory := [10]uint32{4: 1, 5: count, 6: count, 7: w.put(addresses), 8: w.put(names), 9: w.put(ordinals)}
	copy(w.data[start:], encode(directory))
	w.directory(pe.IMAGE_DIRECTORY_ENTRY_EXPORT, start)
}
