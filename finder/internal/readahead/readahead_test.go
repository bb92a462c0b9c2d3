package readahead

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/host/hosttest"
)

// coldDisk notes what is asked of the files of a disk in memory.
type coldDisk struct {
	*hosttest.Disk
	asked  map[string][]binfile.Range
	onHint func() error
}

type coldFile struct {
	host.Opened
	disk *coldDisk
	path string
}

func newColdDisk() *coldDisk {
	return &coldDisk{hosttest.NewDisk(false), map[string][]binfile.Range{}, func() error { return nil }}
}

func (d *coldDisk) Open(path string) (host.Opened, host.Info, error) {
	opened, info, err := d.Disk.Open(path)
	return coldFile{opened, d, path}, info, err
}

func (coldFile) IsWarm(int64) bool { return false }

func (f coldFile) WillNeed(offset, size int64) error {
	f.disk.asked[f.path] = append(f.disk.asked[f.path], binfile.Range{Offset: offset, Size: size})
	return f.disk.onHint()
}

func overlap(ranges []binfile.Range, other binfile.Range) (size int64) {
	for _, r := range ranges {
		size += max(0, min(r.Offset+r.Size, other.Offset+other.Size)-max(r.Offset, other.Offset))
	}
	return size
}

func large() []byte {
	return hosttest.Binary{Strings: []string{string(bytes.Repeat([]byte{1}, 8<<20))}, GPUCode: make([]byte, 8<<20)}.ELF()
}

func TestTablesAndTheEndsOfConstantsAreAskedForInPiecesButNoGPUCode(t *testing.T) {
	disk, data := newColdDisk(), large()
	disk.Write("/lib.so", data, true)
	Run(disk, []string{"/lib.so"})

	file, err := binfile.Parse(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	askedOf := func(name string) (asked, size int64) {
		section, err := file.Section(name)
		require.NoError(t, err)
		return overlap(disk.asked["/lib.so"], section), section.Size
	}
	asked, size := askedOf(".dynsym")
	assert.Equal(t, size, asked)
	asked, _ = askedOf(".rodata")
	assert.EqualValues(t, 2*shortestEnd, asked)
	asked, _ = askedOf(".nv_fatbin")
	assert.Zero(t, asked)
	for _, part := range disk.asked["/lib.so"] {
		assert.LessOrEqual(t, part.Size, int64(piece))
	}
}

func TestAFileThatCannotBeReadAheadIsPassedOver(t *testing.T) {
	disk := newColdDisk()
	disk.Write("/text.so", []byte("INPUT(libc.so)"), true)
	disk.Write("/short.so", large()[:1<<20], true)
	disk.Write("/refused.so", large(), true)
	disk.Write("/last.so", large(), true)
	disk.onHint = func() error { return errors.New("refused") }
	Run(disk, []string{"/absent.so", "/", "/text.so", "/short.so", "/refused.so", "/last.so"})
	assert.Len(t, disk.asked, 2)
	assert.Len(t, disk.asked["/last.so"], 1)
}

func TestStoppingEndsTheWorkAtOnce(t *testing.T) {
	disk := newColdDisk()
	disk.Write("/a.so", large(), true)
	disk.Write("/b.so", large(), true)
	r := &reader{disk: disk}
	disk.onHint = func() error {
		r.stopped.Store(true)
		return nil
	}
	r.run([]string{"/a.so", "/b.so"})
	assert.Len(t, disk.asked, 1)
	assert.Len(t, disk.asked["/a.so"], 1)
}
