package hosttest

import (
	"encoding/binary"
	"maps"
	"path"
	"slices"
)

// Binary describes a shared library, which its methods ELF and PE write. The file has real tables and no code.
type Binary struct {
	// Arch is spelt as GOARCH is. The default is amd64.
	Arch   string
	SOName string
	// Needed gains any library that only Imports or NeedsVersions names.
	Needed []string
	// Defines are the exported symbols. In ELF their version is the SONAME, as in NVIDIA's libraries.
	Defines []string
	// Imports has the undefined symbols by library. In ELF their version is that library's name,
	// and those under "" have no version.
	Imports map[string][]string
	// Strings lie in the read-only data, each between NULs.
	Strings []string
	// GPUCode is the content of the section .nv_fatbin, as the function GPUCode makes it.
	GPUCode []byte

	// These are for ELF alone.

	RunPath, RPath string
	// Weak names the imports that may be missing. One that Imports lacks is added with no version.
	Weak []string
	// Unversioned leaves Defines without a version.
	Unversioned bool
	// Versions are more version definitions, such as GLIBCXX_3.4.30.
	Versions []string
	// NeedsVersions has more version needs, by library.
	NeedsVersions map[string][]string
	ExecStack     bool
	NoOpen        bool
	// RelocatableGPUCode is the content of the section __nv_relfatbin.
	RelocatableGPUCode []byte

	// These are for PE alone.

	// Hybrid gives it CHPE metadata, as an Arm64X DLL has.
	Hybrid bool
	// DelayImports is as Imports, for the DLLs that are linked with /DELAYLOAD.
	DelayImports map[string][]string
	// Forwards has more exports, each with its target as a linker writes it: "cublasLt64_12.cublasLtCreate".
	Forwards map[string]string
}

// ELF returns a shared library that has no symbols, for a CPU named as GOARCH names it.
func ELF(arch, soname string, needed ...string) []byte {
	return Binary{Arch: arch, SOName: soname, Needed: needed, Unversioned: true}.ELF()
}

// PE returns an x86-64 DLL that imports some others, and no symbol from them.
func PE(imports ...string) []byte { return Binary{Needed: imports}.PE() }

// libraries returns all that the binary links.
func (b Binary) libraries() []string {
	all := slices.Clone(b.Needed)
	for _, library := range slices.Concat(sortedKeys(b.Imports), sortedKeys(b.NeedsVersions)) {
		if library != "" && !slices.Contains(all, library) {
			all = append(all, library)
		}
	}
	return all
}

func (b Binary) readOnlyData() []byte {
	data := []byte{0}
	for _, text := range b.Strings {
		data = append(data, text+"\x00"...)
	}
	return data
}

func sortedKeys[V any](values map[string]V) []string { return slices.Sorted(maps.Keys(values)) }

// image is a file being written, in which an address is the same as an offset.
type image struct{ data []byte }

// put appends values at a multiple of 8, and returns their address.
func (m *image) put(values ...any) uint32 {
	m.align(8)
	address := m.end()
	m.data = append(m.data, encode(values...)...)
	return address
}

func (m *image) putText(text string) uint32 { return m.put([]byte(text + "\x00")) }

func (m *image) align(to int) { m.data = append(m.data, make([]byte, -len(m.data)&(to-1))...) }

func (m *image) end() uint32 { return uint32(len(m.data)) }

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
