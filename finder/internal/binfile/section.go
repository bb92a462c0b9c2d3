package binfile

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
)

const (
	elfSectionSize         = 64
	shtProgBits, shtNoBits = 1, 8
	shfAlloc, shfExec      = 2, 4
	peNameSize             = 8
)

// Range is a part of a file.
type Range struct{ Offset, Size int64 }

// Section returns where the first section of a name lies in the file, or an empty Range if there is none.
// An error means that this can't be told. It doesn't become the file's Err, as the loader needs no ELF section headers.
// In PE a name counts only for its first 8 bytes, so ".nv_fatbin" finds ".nv_fatb".
func (f *File) Section(name string) (Range, error) {
	r := *f.reader
	var found segment
	switch {
	case f.Arch == "32-bit" || f.Arch == "big-endian":
		return Range{}, errors.New("it is " + f.Arch)
	case f.Windows:
		found = peSectionNamed(&r, name[:min(len(name), peNameSize)])
	default:
		found = elfSectionNamed(&r, name)
	}
	if !r.covers(found.offset, found.size) {
		return Range{}, r.err
	}
	return Range{int64(found.offset), int64(found.size)}, nil
}

// Open returns a reader of a part of the file. It keeps nothing that it reads.
func (f *File) Open(part Range) *io.SectionReader {
	return io.NewSectionReader(f.reader.source, part.Offset, part.Size)
}

// MappedSection is a section of an ELF file that the loader maps from the file.
type MappedSection struct {
	Range
	Name string
	// IsTable says that it is one of the loader's own, such as symbols or relocations, and not the program's bytes.
	IsTable bool
	IsCode  bool
}

// MappedSections returns an ELF file's in their order, or nil if its section headers are absent or damaged.
func (f *File) MappedSections() (sections []MappedSection) {
	if _, isELF := f.symbols.(*elfSymbols); !isELF {
		return nil
	}
	r := *f.reader
	for s := range elfSections(&r) {
		if s.flags&shfAlloc != 0 && s.kind != shtNoBits && r.covers(s.offset, s.size) {
			part := Range{int64(s.offset), int64(s.size)}
			sections = append(sections, MappedSection{part, s.name, s.kind != shtProgBits, s.flags&shfExec != 0})
		}
	}
	if r.err != nil {
		return nil
	}
	return sections
}

type elfSection struct {
	segment
	name        string
	kind, flags uint64
}

func elfSections(r *reader) iter.Seq[elfSection] {
	header := r.record(0, elfHeaderSize)
	table, count, namesIndex := le.Uint64(header[40:]), uint64(le.Uint16(header[60:])), uint64(le.Uint16(header[62:]))
	if table == 0 || count == 0 {
		r.fail(errors.New("it has no section headers"))
	}
	if le.Uint16(header[58:]) != elfSectionSize || namesIndex == 0 || namesIndex >= count {
		r.damaged("table of sections")
	}
	names := r.u64(table + namesIndex*elfSectionSize + 24)
	return func(yield func(elfSection) bool) {
		for entry := range slices.Chunk(r.bytes(table, count*elfSectionSize), elfSectionSize) {
			s := elfSection{name: r.text(names + uint64(le.Uint32(entry))), kind: uint64(le.Uint32(entry[4:])), flags: le.Uint64(entry[8:])}
			s.offset, s.size = le.Uint64(entry[24:]), le.Uint64(entry[32:])
			if !yield(s) {
				return
			}
		}
	}
}

func elfSectionNamed(r *reader, name string) segment {
	for s := range elfSections(r) {
		if s.name != name {
			continue
		}
		if s.kind == shtNoBits { // A file of debug information is like this.
			r.fail(errors.New("it doesn't hold its section " + name))
		}
		return s.segment
	}
	return segment{}
}

func peSectionNamed(r *reader, name string) segment {
	for entry := range slices.Chunk(peSectionTable(r), sectionSize) {
		if strings.TrimRight(string(entry[:peNameSize]), "\x00") == name {
			// The size on disk is rounded up, and the size in memory is not.
			size := min(le.Uint32(entry[8:]), le.Uint32(entry[16:]))
			return segment{offset: uint64(le.Uint32(entry[20:])), size: uint64(size)}
		}
	}
	return segment{}
}
