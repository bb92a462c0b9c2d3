package binfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
)

// blockSize is small because fresh memory costs a short-lived process more than reads do.
const blockSize = 1024

var le = binary.LittleEndian

// reader gives bounds-checked access through a cache of blocks. After its first error it returns
// zeros, so that a parser need only stop its loops, and look at err once.
type reader struct {
	source   io.ReaderAt
	size     uint64
	blocks   map[uint64][]byte
	segments []segment
	spent    uint64
	err      error
}

// segment maps addresses to the file.
type segment struct{ address, offset, size uint64 }

func newReader(source io.ReaderAt, size int64) *reader {
	return &reader{source: source, size: uint64(max(size, 0)), blocks: map[uint64][]byte{}}
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reader) damaged(what string) { r.fail(errors.New("its " + what + " is damaged")) }

// atMost fails if a count of things is past its limit.
func (r *reader) atMost(limit, count uint64, things string) bool {
	if count > limit {
		r.fail(fmt.Errorf("it has more %s than the limit of %d", things, limit))
	}
	return r.err == nil
}

// covers fails unless the file holds a range.
func (r *reader) covers(offset, length uint64) bool {
	if !r.holds(offset, length) {
		r.fail(fmt.Errorf("it is cut short, or its tables are damaged: it has %d bytes, and they describe at least %d", r.size, offset+length))
	}
	return r.err == nil
}

func (r *reader) holds(offset, length uint64) bool {
	return offset <= r.size && length <= r.size-offset
}

// addSegment records a part that the loader maps. Its being cut off outranks any other complaint.
func (r *reader) addSegment(s segment) {
	switch {
	case s.size == 0 || errors.Is(r.err, ErrCutShort):
	case r.holds(s.offset, s.size):
		r.segments = append(r.segments, s)
	default:
		r.err = fmt.Errorf("%w: it has %d bytes, and its headers describe at least %d", ErrCutShort, r.size, s.offset+s.size)
	}
}

func (r *reader) spend(length uint64) bool {
	if r.spent += length; r.spent > maxRead {
		r.fail(fmt.Errorf("its tables are past the limit of %d MB", maxRead>>20))
	}
	return r.err == nil
}

func (r *reader) read(offset, length uint64) []byte {
	if !r.spend(length) {
		return nil
	}
	data := make([]byte, length)
	if n, err := r.source.ReadAt(data, int64(offset)); n < len(data) {
		r.fail(fmt.Errorf("it can't be read: %w", err))
		return nil
	}
	return data
}

// rest returns the bytes from offset to the end of its block.
func (r *reader) rest(offset uint64) []byte {
	const costOfLookUp = 16
	if !r.covers(offset, 1) || !r.spend(costOfLookUp) {
		return nil
	}
	start := offset &^ (blockSize - 1)
	if r.blocks[start] == nil && !r.fill(start) {
		return nil
	}
	return r.blocks[start][offset-start:]
}

// fill reads the block at an offset. Once a file has shown that most of its tables are wanted, as when every
// symbol is checked, fewer and larger reads are cheaper.
func (r *reader) fill(start uint64) bool {
	const manyBlocks, largeRead = 64, 16 * blockSize
	size := uint64(blockSize)
	if len(r.blocks) > manyBlocks {
		start, size = start&^(largeRead-1), largeRead
	}
	for block := range slices.Chunk(r.read(start, min(size, r.size-start)), blockSize) {
		r.blocks[start], start = block, start+blockSize
	}
	return r.err == nil
}

// bytes returns a range of the file, or nil.
func (r *reader) bytes(offset, length uint64) []byte {
	switch {
	case length == 0 || !r.covers(offset, length):
		return nil
	case offset%blockSize+length > blockSize:
		return r.read(offset, length)
	}
	data := r.rest(offset)
	return data[:min(length, uint64(len(data)))]
}

// record returns a short range of the file, or as many zeros.
func (r *reader) record(offset, length uint64) []byte {
	if data := r.bytes(offset, length); data != nil {
		return data
	}
	return make([]byte, length)
}

func (r *reader) u16(offset uint64) uint64 { return uint64(le.Uint16(r.record(offset, 2))) }
func (r *reader) u32(offset uint64) uint64 { return uint64(le.Uint32(r.record(offset, 4))) }
func (r *reader) u64(offset uint64) uint64 { return le.Uint64(r.record(offset, 8)) }

// text returns the NUL-terminated string at an offset.
func (r *reader) text(offset uint64) string {
	var text []byte
	for len(text) < maxName && r.err == nil {
		piece, _, ended := bytes.Cut(r.rest(offset+uint64(len(text))), []byte{0})
		r.spend(uint64(len(piece)))
		if ended {
			return string(text) + string(piece)
		}
		text = append(text, piece...)
	}
	r.fail(fmt.Errorf("one of its names is longer than the limit of %d KB", maxName>>10))
	return ""
}

// libraryName fails on a name that is too long to be a path, and so keeps such names cheap to compare.
func (r *reader) libraryName(name string) string {
	if len(name) > maxLibraryName {
		r.fail(fmt.Errorf("it names a library in more than the limit of %d bytes", maxLibraryName))
		return ""
	}
	return name
}

// mapped maps an address to the file. Tables may lie in any segment, in any order.
func (r *reader) mapped(address uint64) (offset uint64, ok bool) {
	for _, s := range r.segments {
		if address >= s.address && address-s.address < s.size {
			return s.offset + address - s.address, true
		}
	}
	return 0, false
}

// offsetOf is mapped, for an address that must be in the file.
func (r *reader) offsetOf(address uint64) uint64 {
	offset, ok := r.mapped(address)
	if !ok {
		r.damaged("dynamic section")
	}
	return offset
}
