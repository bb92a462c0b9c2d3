package fatbin

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/version"
)

func TestAGPUHasSeveralSpellings(t *testing.T) {
	for name, want := range map[string]string{
		"sm_120": "sm_120", "8.6": "sm_86", "86": "sm_86", "12.0": "sm_120", "sm_90a": "sm_90", " SM_100F ": "sm_100", "9.0a": "sm_90",
	} {
		gpu, err := ParseCapability(name)
		require.NoError(t, err)
		assert.Equal(t, want, gpu.String())
	}
	for _, name := range []string{"", "sm_", "a", "8", "12", "8.", ".6", "8.60", "8.6.1", "+86", "-86", "sm_90af", "H100", "1000", "8_6"} {
		_, err := ParseCapability(name)
		assert.ErrorContains(t, err, "write it as sm_86", "%q", name)
	}
	assert.Equal(t, "A100", Capability{8, 0}.Examples())
	assert.Empty(t, Capability{99, 0}.Examples())
}

func TestWhatRunsWhere(t *testing.T) {
	for modules, gpus := range map[string]map[int]Runs{
		"sm_86":                         {75: No, 80: No, 86: Yes, 89: Yes, 90: No},
		"sm_100a":                       {90: No, 100: Yes, 103: No, 120: No},
		"sm_100f":                       {100: Yes, 103: Yes, 107: Yes, 110: No, 120: No},
		"sm_103f":                       {100: No, 103: Yes},
		"compute_86@8.0":                {80: No, 86: JIT, 87: JIT, 90: JIT, 120: JIT},
		"compute_90a@8.0":               {89: No, 90: JIT, 100: No},
		"compute_100f@8.8":              {100: JIT, 103: JIT, 120: No},
		"compute_80@8.0 sm_80":          {80: Yes, 89: Yes, 90: JIT},
		"sm_90; compute_80@8.0":         {75: No, 80: Partly, 90: JIT},
		"sm_70; sm_70; sm_80":           {70: Partly, 80: Partly, 90: No},
		"; stub_75; sm_90":              {75: No, 90: Yes},
		"sm_80 lto_80":                  {80: Yes, 90: Unknown},
		"sm_80; lto_80":                 {80: Unknown, 90: Unknown},
		"sm_80; sm_90; lto_80":          {80: Partly},
		"sm_80":                         {87: Unknown},
		"sm_87":                         {86: No, 87: Yes, 89: Unknown},
		"sm_101":                        {100: No, 101: Yes, 103: No, 110: Yes},
		"sm_110a":                       {101: Yes},
		"sm_100":                        {101: No, 110: No},
		"sm_1000":                       {90: Unknown},
		"sm_80 | sm_80":                 {80: Yes, 90: No},
		"sm_80 | compute_80@8.0":        {75: No, 80: Yes, 90: JIT},
		"sm_80 | lto_80":                {90: Unknown},
		"| compute_80@8.0; sm_75 sm_90": {75: No, 80: No, 90: JIT},
		// As openimpala is: which of the modules the inputs could replace isn't known.
		"sm_70; sm_70; sm_80 | compute_75@8.5": {70: Partly, 75: Partly, 80: Partly, 90: No},
	} {
		for gpu, want := range gpus {
			assert.Equal(t, want, code(t, modules).On(Device{GPU: capabilityOf(gpu)}).Runs(), "%s on %d", modules, gpu)
		}
	}
}

func TestPTXThatIsTooNewForTheDriverIsNoCode(t *testing.T) {
	h100 := Capability{9, 0}
	for _, test := range []struct {
		modules   string
		newestPTX version.Version
		want      Fit
	}{
		{"compute_80@9.5", "", Fit{Compiled: 1}},
		{"compute_80@9.5", "9.5", Fit{Compiled: 1}},
		{"compute_80@9.5", "9.0", Fit{Lacking: 1, NeedsPTX: "9.5"}},
		{"compute_80@8.10", "8.9", Fit{Lacking: 1, NeedsPTX: "8.10"}},
		{"compute_80@9.5 sm_90", "9.0", Fit{Native: 1}},
		{"compute_120@9.5", "9.0", Fit{Lacking: 1}},
		{"compute_80@9.5 compute_75@9.0", "9.0", Fit{Compiled: 1}},
		{"compute_80@9.4; compute_80@9.1 compute_90@9.5; sm_90; sm_90", "9.0", Fit{Native: 2, Lacking: 2, NeedsPTX: "9.4"}},
		{"sm_80 | compute_80@9.5", "9.0", Fit{Lacking: 1, NeedsPTX: "9.5"}},
	} {
		test.want.GPU = h100
		assert.Equal(t, test.want, code(t, test.modules).On(Device{GPU: h100, NewestPTX: test.newestPTX}), "%s with %s", test.modules, test.newestPTX)
	}
}

func TestWhatTheDriverTakes(t *testing.T) {
	a100, orin := Capability{8, 0}, Capability{8, 7}
	old := Device{GPU: a100, CUDA: "12.2", NewestPTX: "8.2"}
	for _, test := range []struct {
		modules string
		on      Device
		want    Fit
	}{
		{"zstd:sm_80; sm_80", old, Fit{Native: 1, Lacking: 1, NeedsZstd: true}},
		{"zstd:sm_80", Device{GPU: a100, CUDA: "12.4"}, Fit{Native: 1}},
		{"zstd:sm_80", Device{GPU: a100}, Fit{Native: 1}},
		{"sm_80 zstd:sm_100", old, Fit{Native: 1}},
		{"zstd:sm_100", old, Fit{Lacking: 1}},
		{"zstd:compute_80@8.0", old, Fit{Lacking: 1, NeedsZstd: true}},
		{"zstd:compute_80@8.8", old, Fit{Lacking: 1, NeedsPTX: "8.8"}},
		{"zstd:sm_80 zstd:compute_80@8.8", old, Fit{Lacking: 1, NeedsZstd: true}},
		{"sm_80; sm_87", Device{GPU: orin, CUDA: "12.6"}, Fit{Native: 1, Lacking: 1}},
		{"sm_80", Device{GPU: orin, CUDA: "13.2"}, Fit{Native: 1}},
		{"sm_80; sm_80 compute_80@8.0", Device{GPU: a100, IgnoresMachineCode: true}, Fit{Compiled: 1, Lacking: 1}},
		{"sm_80; compute_80@8.0", Device{GPU: a100, IgnoresPTX: true}, Fit{Native: 1, Lacking: 1}},
	} {
		test.want.GPU = test.on.GPU
		assert.Equal(t, test.want, code(t, test.modules).On(test.on), "%s on %+v", test.modules, test.on)
	}
}

func TestServedListsRealGPUs(t *testing.T) {
	var served []string
	for _, fit := range code(t, "sm_72 sm_86 compute_107@9.5; sm_86 compute_120@9.5").Served() {
		served = append(served, fit.GPU.String()+" "+string(fit.Runs()))
	}
	assert.Equal(t, []string{"sm_72 partly", "sm_86 yes", "sm_89 yes", "sm_107 partly", "sm_120 jit", "sm_121 jit"}, served)
}

func TestDisjointModulesShareNoGPU(t *testing.T) {
	for modules, want := range map[string]bool{
		"sm_70; sm_80":                         true,
		"sm_70; compute_80@8.0":                true,
		"sm_70; sm_70; sm_80 | compute_75@8.5": true,
		"sm_80; sm_75 sm_90a":                  true,
		"sm_75; sm_80; sm_75 sm_80 sm_90":      false, // As vLLM is, with kernels of their own for the T4.
		"sm_80; sm_86":                         false,
		"sm_80; compute_70@8.0":                false,
		"sm_80; sm_90a; sm_100a sm_120f":       false,
		"sm_90a; sm_120a":                      false,
		"stub_75; sm_90;":                      false,
		"sm_70; sm_80 lto_70":                  false,
		"sm_150; sm_150":                       false,
	} {
		assert.Equal(t, want, code(t, modules).Disjoint(), modules)
	}
}

func TestSeveralFilesCombine(t *testing.T) {
	both := Combine(code(t, "sm_70"), Code{}, code(t, "sm_70 sm_80; sm_80"), code(t, "sm_90"))
	assert.Equal(t, 4, both.Modules())
	assert.Equal(t, map[string]int{"sm_70": 2, "sm_80": 2, "sm_90": 1}, both.Targets())
	assert.Equal(t, Fit{GPU: Capability{8, 0}, Native: 2, Lacking: 2}, both.On(Device{GPU: Capability{8, 0}}))
	assert.Equal(t, No, both.On(Device{GPU: Capability{12, 0}}).Runs())
	assert.False(t, both.Disjoint(), "a package may have a file for each GPU")

	damaged := Combine(both, fromSection(t, []byte("damaged")))
	require.Error(t, damaged.Err())
	assert.Equal(t, Unknown, damaged.On(Device{GPU: Capability{12, 0}}).Runs())
}
