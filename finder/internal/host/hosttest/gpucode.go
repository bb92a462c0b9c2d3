package hosttest

import (
	"fmt"
	"strings"
)

// GPUCode returns the headers of some modules, for Binary.GPUCode. Each module lists its entries, as in
// "sm_80 sm_90a compute_90@8.7", where the @ gives the ISA version of PTX. "stub_52" is machine code with
// no kernel, and "lto_80" is neither machine code nor PTX. "zstd:sm_80" is compressed for size.
func GPUCode(modules ...string) (section []byte) {
	const magic, version, headerSize = 0xba55ed50, 1, 16
	for _, module := range modules {
		var entries []byte
		for name := range strings.FieldsSeq(module) {
			entries = append(entries, gpuEntry(name)...)
		}
		section = append(section, encode(uint32(magic), [2]uint16{version, headerSize}, uint64(len(entries)), entries)...)
	}
	return section
}

// gpuEntry has a few bytes of payload, which claim to be compressed from a larger size.
func gpuEntry(name string) []byte {
	const headerSize, payloadSize = 64, 8
	name, isZstd := strings.CutPrefix(name, "zstd:")
	name, isa, _ := strings.Cut(name, "@")
	prefix, target, _ := strings.Cut(name, "_")
	digits := strings.TrimRight(target, "af")
	kind := map[string]uint16{"compute": 1, "sm": 2, "stub": 2, "lto": 8}[prefix]
	flags := map[string]uint64{"a": 1 << 20, "f": 1 << 21}[target[len(digits):]]
	if isZstd {
		flags |= 1 << 15
	}
	fullSize := uint64(1 << 16)
	if prefix == "stub" {
		fullSize = 872
	}
	if kind != 1 {
		isa = "1.7" // Machine code has a version there too.
	}
	var architecture uint32
	var major, minor uint16
	if _, err := fmt.Sscanf(digits+" "+isa, "%d %d.%d", &architecture, &major, &minor); err != nil || kind == 0 {
		panic("not a target, or PTX without its version: " + name)
	}
	return encode(
		kind, uint16(0x101), uint32(headerSize), uint64(payloadSize), uint64(0), minor, major, architecture,
		[4]uint64{1: flags, 3: fullSize}, [payloadSize]byte{},
	)
}
