package inventory_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session/sessiontest"
	"cudapathfinder/finder/internal/version"
)

// withNVML opens an inventory whose NVML gives an answer, and counts how often it is asked.
func withNVML(t *testing.T, m *sessiontest.Machine, answer model.NVMLAnswer) (_ *inventory.Inventory, asked *int) {
	library, asked := m.Plain(sessiontest.System+"/libnvidia-ml.so.1"), new(int)
	inv := m.Session(t).Inventory
	inv.Hardware.AskNVML = func(path string) model.NVMLAnswer {
		assert.Equal(t, library, path)
		*asked++
		return answer
	}
	return inv, asked
}

// gpuNames marks a guess with "?".
func gpuNames(gpus []model.GPU) string {
	var names []string
	for _, gpu := range gpus {
		if gpu.Guessed {
			gpu.Name += "?"
		}
		names = append(names, gpu.Name)
	}
	return strings.Join(names, " ")
}

func TestVisibleGPUs(t *testing.T) {
	listed := func(name, capability, uuid string) model.NVMLDevice {
		return model.NVMLDevice{Name: name, Capability: capability, UUID: uuid}
	}
	alike := []model.NVMLDevice{listed("a", "9.0", "GPU-aa1"), listed("b", "9.0", "GPU-ab2"), listed("c", "9.0", "GPU-c3")}
	mixed := []model.NVMLDevice{listed("t4", "7.5", "GPU-aa1"), listed("h100", "9.0", "GPU-ab2"), listed("a100", "8.0", "GPU-c3")}
	oneLost := []model.NVMLDevice{alike[0], {}, alike[2]}
	const unset = "unset"
	for _, c := range []struct {
		all                  []model.NVMLDevice
		visible, order, want string
	}{
		{mixed, unset, "", "t4 h100 a100"},
		{alike, "", "", ""},
		{alike, "2,0", "", "c a"},
		{alike, " 1, 2 ", "", "b c"},
		{alike, "0,2,-1,1", "", "a c"},
		{alike, "1,3,0", "", "b"},
		{alike, "1,,0", "", "b"},
		{alike, "0;1", "", "a"},
		{alike, "1gpu2,+2", "", "b c"},
		{[]model.NVMLDevice{{Error: 4}, alike[1]}, "0", "", "b"},
		{alike, "NoDevFiles", "", ""},
		{alike, "0,1,0", "", ""},
		{alike, "99999999999999999999", "", ""},
		{mixed, "GPU-c,GPU-aa1", "", "a100 t4"},
		{mixed, "GPU-c,GPU-a,GPU-ab", "", "a100"},
		{mixed, "GPU-d", "", ""},
		{mixed, "0", "", "h100?"},
		{mixed, "2,1", "FASTEST_FIRST", "t4? a100?"},
		{mixed, "0,1,2", "", "h100 a100 t4"},
		{mixed, "0", "PCI_BUS_ID", "t4"},
		{mixed, "MIG-GPU-c3/1/0", "", "a100"},
		{mixed, "MIG-5c89852c", "PCI_BUS_ID", "h100?"},
		{alike, "MIG-5c89852c,MIG-6d90963d", "", "a"},
		{mixed[:1], "MIG-5c89852c", "", ""},
		{oneLost, unset, "", "a c"},
		{oneLost, "1,2", "", "c"},
		{nil, "GPU-a,0", "", ""},
	} {
		m := sessiontest.New()
		m.Setenv("CUDA_DEVICE_ORDER", c.order)
		if c.visible != unset {
			m.Setenv("CUDA_VISIBLE_DEVICES", c.visible)
		}
		inv, _ := withNVML(t, m, model.NVMLAnswer{GPUs: c.all})
		assert.Equal(t, c.want, gpuNames(inv.GPUs()), "%+v", c)
	}
}

func TestNVMLIsAskedOnceAndOnlyForTheGPUs(t *testing.T) {
	inv, asked := withNVML(t, sessiontest.New(), model.NVMLAnswer{})
	inv.Driver()
	inv.GivenGPUs()
	assert.Zero(t, *asked)
	inv.GPUs()
	inv.GPUs()
	assert.Equal(t, 1, *asked)
}

func TestGivenGPUsNeedNoNVMLAndAreAllVisible(t *testing.T) {
	m := sessiontest.New()
	m.Setenv("CUDA_VISIBLE_DEVICES", "")
	m.Setenv("CUDAPATHFINDER_GPU", "sm_120, 8.6;86")
	inv, asked := withNVML(t, m, model.NVMLAnswer{})
	assert.Equal(t, "sm_120 sm_86", gpuNames(inv.GPUs()))
	assert.Zero(t, *asked)

	m.Options.GPUs = []string{"90a", "7.5"}
	assert.Equal(t, "sm_90 sm_75", gpuNames(m.Session(t).Inventory.GPUs()), "the option overrules the variable")
}

func TestAGivenDriverStandsInForTheInstalledOne(t *testing.T) {
	m := sessiontest.New()
	assert.Zero(t, m.Session(t).Inventory.Driver())
	m.Setenv("CUDAPATHFINDER_DRIVER", "535.104")
	assert.Equal(t, inventory.Driver{Version: "535.104", Given: true}, m.Session(t).Inventory.Driver())

	path := m.Driver("550.54.15")
	m.Options.Driver = "580"
	inv := m.Session(t).Inventory
	assert.Equal(t, inventory.Driver{Path: path, Version: "580", Given: true}, inv.Driver())
	assert.Equal(t, inventory.Driver{Path: path, Version: "550.54.15"}, inv.InstalledDriver())
}

func TestNVMLTellsTheDriversVersionWhereFilesDont(t *testing.T) {
	for _, c := range []struct {
		name, inFileName string
		nvml             model.NVMLAnswer
		version, ptx     version.Version
	}{
		{"WSL", "1.1", model.NVMLAnswer{Driver: "560.94", CUDA: 12060}, "560.94", "8.5"},
		{"a Jetson, whose branch is its own", "1.1", model.NVMLAnswer{Driver: "540.4.0", CUDA: 12060}, "540.4.0", "8.5"},
		{"an older Jetson", "1.1", model.NVMLAnswer{Driver: "N/A", CUDA: 12020}, "", ""},
		{"forward compatibility", "580.95.05", model.NVMLAnswer{Driver: "535.104.05", CUDA: 12020}, "580.95.05", "9.0"},
		{"a release to come", "700.1", model.NVMLAnswer{Driver: "700.1", CUDA: 15000}, "700.1", ""},
	} {
		m := sessiontest.New()
		m.Driver(c.inFileName)
		inv, _ := withNVML(t, m, c.nvml)
		inv.Driver() // What was learnt before NVML answered must not stick.
		inv.GPUs()
		assert.Equal(t, []version.Version{c.version, c.ptx}, []version.Version{inv.Driver().Version, inv.Driver().NewestPTX()}, c.name)
	}
}

// versionedDLL returns a DLL whose last section is rewritten as a version resource.
func versionedDLL(t *testing.T, numbers [4]uint16) []byte {
	const size, resourceDirectory, typeVersion, signature = 256, 216, 16, 0xfeef04bd
	dll := hosttest.Binary{GPUCode: make([]byte, size)}.PE()
	start := uint32(len(dll) - size)
	put := func(at uint32, value any) {
		_, err := binary.Encode(dll[at:], binary.LittleEndian, value)
		require.NoError(t, err)
	}
	put(resourceDirectory, []uint32{start, size})
	for level := range uint32(3) { // The type, the name and the language each have one entry.
		put(start+24*level+12, []uint32{1 << 16, typeVersion, 24 * (level + 1)})
	}
	put(start+72, start+88)
	put(start+88+40, uint32(signature))
	put(start+88+48, []uint16{numbers[1], numbers[0], numbers[3], numbers[2]})
	return dll
}

func TestUnderWSLTheDriverStoreTellsTheVersion(t *testing.T) {
	m := sessiontest.New()
	m.Plain("/usr/lib/wsl/lib/libcuda.so.1")
	m.File("/usr/lib/wsl/drivers/nvdimm.inf_amd64_1/nvdimm.sys", "")
	m.File("/usr/lib/wsl/drivers/nvlt.inf_amd64_2/nvcuda64.dll", "damaged")
	assert.Empty(t, m.Session(t).Inventory.Driver().Version)

	m.File("/usr/lib/wsl/drivers/nv_dispi.inf_amd64_3/nvcuda64.dll", string(versionedDLL(t, [4]uint16{32, 0, 15, 6094})))
	m.File("/usr/lib/wsl/drivers/nv_dispi.inf_amd64_4/nvcuda64.dll", string(versionedDLL(t, [4]uint16{31, 0, 15, 3713})))
	assert.EqualValues(t, "560.94", m.Session(t).Inventory.Driver().Version)

	inv, _ := withNVML(t, m, model.NVMLAnswer{Driver: "537.13"})
	inv.GPUs()
	assert.EqualValues(t, "537.13", inv.Driver().Version, "NVML knows of a roll-back")
}
