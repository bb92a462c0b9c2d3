package fatbin

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/binfile"
	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/version"
)

func parse(t testing.TB, data []byte) *binfile.File {
	t.Helper()
	file, err := binfile.Parse(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return file
}

func fromSection(t testing.TB, section []byte) Code {
	return Read(parse(t, hosttest.Binary{GPUCode: section}.ELF()))
}

// code reads modules such as "sm_80 compute_80@8.7; sm_90". Those after a "|" are the inputs of a device link.
func code(t testing.TB, modules string) Code {
	linked, inputs, relocatable := strings.Cut(modules, "|")
	binary := hosttest.Binary{GPUCode: hosttest.GPUCode(strings.Split(linked, ";")...)}
	if relocatable {
		binary.RelocatableGPUCode = hosttest.GPUCode(strings.Split(inputs, ";")...)
	}
	read := Read(parse(t, binary.ELF()))
	require.NoError(t, read.Err())
	return read
}

func TestTargetsAreCountedInELFAndPE(t *testing.T) {
	padding := make([]byte, 24)
	binary := hosttest.Binary{GPUCode: slices.Concat(
		hosttest.GPUCode("", "sm_80 sm_90a compute_90@8.10", "stub_52"), padding,
		hosttest.GPUCode("sm_80 sm_120f compute_120f@8.8 lto_80", "sm_80 sm_90a compute_90@8.10"), padding[:3],
	)}
	for _, data := range [][]byte{binary.ELF(), binary.PE()} {
		read := Read(parse(t, data))
		require.NoError(t, read.Err())
		assert.Equal(t, 4, read.Modules())
		assert.Equal(t, map[string]int{"sm_52": 1, "sm_80": 3, "sm_90a": 2, "compute_90": 2, "sm_120f": 1, "compute_120f": 1}, read.Targets())
		assert.Equal(t, []version.Version{"8.8", "8.10"}, read.PTXVersions())
	}
}

// group returns a module whose one entry holds some others, as nvcc --concat writes it.
func group(members ...string) []byte {
	module := append(hosttest.GPUCode("sm_80")[:moduleHeaderSize+entryHeaderSize], make([]byte, groupHeaderSize-entryHeaderSize)...)
	for _, member := range members {
		module = append(module, hosttest.GPUCode(member)[moduleHeaderSize:][:entryHeaderSize]...)
	}
	entry := module[moduleHeaderSize:]
	le.PutUint64(module[8:], uint64(len(entry)))
	le.PutUint16(entry, kindGroup)
	le.PutUint32(entry[4:], uint32(len(entry)))
	le.PutUint64(entry[8:], 0)
	return module
}

func TestTheMembersOfAGroupAreCounted(t *testing.T) {
	assert.Equal(t, map[string]int{"sm_86": 1, "sm_90a": 1}, fromSection(t, group("sm_86", "sm_90a")).Targets())
	assert.Equal(t, Fit{Doubtful: 1}, fromSection(t, group()).On(Device{GPU: Capability{}}))
}

func TestInputsOfADeviceLinkAreCountedOnlyIfThereWasNoLink(t *testing.T) {
	assert.Equal(t, map[string]int{"sm_80": 1}, code(t, "sm_80 | sm_75 sm_80; sm_80").Targets())
	unlinked := hosttest.Binary{RelocatableGPUCode: hosttest.GPUCode("sm_75")}
	assert.Equal(t, map[string]int{"sm_75": 1}, Read(parse(t, unlinked.ELF())).Targets())
}

func TestAFileWithoutKernelsIsEmpty(t *testing.T) {
	for i, empty := range []Code{{}, fromSection(t, nil), code(t, ""), code(t, "stub_52")} {
		assert.True(t, empty.Empty(), i)
		assert.False(t, empty.Disjoint(), i)
		assert.Equal(t, Unknown, empty.On(Device{GPU: Capability{9, 0}}).Runs(), i)
	}
	for _, modules := range []string{"sm_80", "lto_80", "stub_52 sm_80", "| compute_80@8.0"} {
		assert.False(t, code(t, modules).Empty(), modules)
	}
}

func requireUnknown(t *testing.T, read Code, want string) {
	t.Helper()
	require.ErrorContains(t, read.Err(), want)
	require.Equal(t, Unknown, read.On(Device{GPU: Capability{9, 0}}).Runs())
	require.False(t, read.Empty() || read.Disjoint())
	require.Empty(t, read.Targets())
}

func TestDamageMeansUnknown(t *testing.T) {
	sound := hosttest.GPUCode("sm_70 sm_75")
	for length := 1; length < len(sound); length++ {
		requireUnknown(t, fromSection(t, slices.Concat(sound, sound[:length])), "section .nv_fatbin is damaged")
	}
	const entry = moduleHeaderSize
	for _, change := range []struct {
		at       int
		to, want string
	}{
		{0, "\x01", "unfamiliar"},
		{4, "\x02", "unfamiliar"},
		{6, "\x08", "damaged"},
		{8, strings.Repeat("\xff", 8), "damaged"},
		{entry + 4, "\x00", "damaged"},
		{entry + 8, "\xc0" + strings.Repeat("\xff", 7), "damaged"},
	} {
		changed := slices.Clone(sound)
		copy(changed[change.at:], change.to)
		requireUnknown(t, fromSection(t, changed), change.want)
	}
	requireUnknown(t, Read(parse(t, hosttest.Binary{GPUCode: sound, RelocatableGPUCode: sound[:20]}.ELF())), "__nv_relfatbin")

	stripped := hosttest.Binary{GPUCode: sound}.ELF()
	clear(stripped[0x28:0x30])
	requireUnknown(t, Read(parse(t, stripped)), "no section headers")
}

func TestSectionsPastALimitAreUnknown(t *testing.T) {
	var sorts []string
	for i := range maxSorts + 1 {
		sorts = append(sorts, fmt.Sprintf("compute_80@8.%d", i))
	}
	requireUnknown(t, fromSection(t, hosttest.GPUCode(sorts...)), "sorts of module than the limit")
	requireUnknown(t, fromSection(t, hosttest.GPUCode(strings.Repeat("sm_80 ", maxEntries+1))), "entries in a module than the limit")
	requireUnknown(t, fromSection(t, make([]byte, moduleAlign*(maxHeaders+1))), "headers than the limit")
}

// counter counts reads, and fails those past a number.
type counter struct {
	io.ReaderAt
	reads, allowed int
}

func (c *counter) ReadAt(buffer []byte, offset int64) (int, error) {
	c.reads++
	if c.reads > c.allowed {
		return 0, errors.New("input/output error")
	}
	return c.ReaderAt.ReadAt(buffer, offset)
}

func TestManyModulesCostFewReadsAndNoMemory(t *testing.T) {
	const modules = 3000
	section := hosttest.GPUCode(slices.Repeat([]string{"sm_90a sm_120f"}, modules)...)
	allocations := testing.AllocsPerRun(1, func() {
		_, err := readModules(&counter{ReaderAt: bytes.NewReader(section), allowed: modules}, int64(len(section)), nil)
		require.NoError(t, err)
	})
	assert.Less(t, allocations, 20.0)

	_, err := readModules(&counter{ReaderAt: bytes.NewReader(section), allowed: 5}, int64(len(section)), nil)
	assert.ErrorContains(t, err, "can't be read: input/output error")
}

func FuzzContainer(f *testing.F) {
	f.Add(hosttest.GPUCode("", "stub_52", "sm_80 sm_90a compute_90@8.7"), hosttest.GPUCode("sm_120f lto_80"))
	f.Add(hosttest.GPUCode("sm_70", "sm_87"), hosttest.GPUCode("compute_75@9.5"))
	f.Add(group("sm_86", "sm_90a"), []byte{})
	f.Fuzz(func(t *testing.T, linked, relocatable []byte) {
		read := Read(parse(t, hosttest.Binary{GPUCode: linked, RelocatableGPUCode: relocatable}.ELF()))
		require.LessOrEqual(t, read.Modules()*entryHeaderSize, len(linked)+len(relocatable))
		if read.Err() != nil {
			requireUnknown(t, read, "its section")
		}
		for _, fit := range read.Served() {
			require.NotEqual(t, No, fit.Runs())
			require.False(t, read.Disjoint() && fit.Lacking == 0 && fit.Doubtful == 0, "%+v", fit)
			require.GreaterOrEqual(t, read.On(Device{GPU: fit.GPU, NewestPTX: "8.0"}).Lacking, fit.Lacking, "an older driver serves more")
		}
	})
}
