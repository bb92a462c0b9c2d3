package fatbin

import "cudapathfinder/finder/internal/version"

const (
	kindPTX, kindMachineCode, kindGroup       = 1, 2, 256
	flagDebug, flagZstd, flagArch, flagFamily = 1 << 1, 1 << 15, 1 << 20, 1 << 21
)

// entry is what matters of an entry's header.
type entry struct {
	kind, isaMajor, isaMinor, architecture uint16
	flags                                  uint32
	stub, zstd                             bool
}

// isGroup reports whether an entry holds others, as nvcc --concat writes it, and has room for their headers alone.
func isGroup(header []byte, headerSize uint64) bool {
	return le.Uint16(header) == kindGroup && headerSize > groupHeaderSize && (headerSize-groupHeaderSize)%entryHeaderSize == 0
}

// parseEntry returns a zero entry for anything but machine code and PTX as we know them.
func parseEntry(header []byte) entry {
	kind, architecture := le.Uint16(header), le.Uint32(header[28:])
	e := entry{kind: kind, architecture: uint16(architecture), flags: le.Uint32(header[40:]) & (flagArch | flagFamily)}
	e.zstd = le.Uint32(header[40:])&flagZstd != 0
	switch {
	case architecture == 0 || architecture > maxArchitecture || e.flags == flagArch|flagFamily:
		return entry{}
	case kind == kindPTX:
		e.isaMinor, e.isaMajor = le.Uint16(header[24:]), le.Uint16(header[26:])
	case kind == kindMachineCode:
		// The size before compression is zero where there was none.
		size := max(le.Uint64(header[8:]), le.Uint64(header[56:]))
		if le.Uint32(header[40:])&flagDebug != 0 { // nvcc -G about doubles both sizes below.
			size /= 2
		}
		e.stub = size < smallestKernel(architecture)
	default:
		return entry{}
	}
	return e
}

// smallestKernel returns a size between that of machine code with no kernel, and that with one which does nothing.
// nvcc's link step adds a module of the first sort for its own default GPU, whatever the sources were compiled for.
func smallestKernel(architecture uint32) uint64 {
	switch {
	case architecture < 70:
		return 1536 // ptxas 11.8 to 13.5 writes up to 904 bytes without a kernel, and at least 1,864 with one.
	case architecture < 100:
		return 2240 // Up to 1,592, and at least 2,344.
	}
	return 3584 // Up to 2,228, and at least 4,840.
}

func (e entry) appendKey(key []byte) []byte {
	for _, field := range [...]uint16{e.kind, e.isaMajor, e.isaMinor, e.architecture, uint16(e.flags >> 16)} {
		key = le.AppendUint16(key, field)
	}
	return append(key, bit(e.stub), bit(e.zstd))
}

func bit(isSet bool) byte {
	if isSet {
		return 1
	}
	return 0
}

func newModule(entries []entry) module {
	m := module{stub: true}
	for _, e := range entries {
		m.stub = m.stub && e.stub
		if e == (entry{}) {
			m.unfamiliar = true
		} else {
			m.targets = append(m.targets, e.target())
		}
	}
	return m
}

func (e entry) target() target {
	t := target{capability: capabilityOf(int(e.architecture)), zstd: e.zstd}
	switch e.flags {
	case flagArch:
		t.letter = archSpecific
	case flagFamily:
		t.letter = familySpecific
	}
	if e.kind == kindPTX {
		t.isa = version.Of(int(e.isaMajor), int(e.isaMinor))
	}
	return t
}
