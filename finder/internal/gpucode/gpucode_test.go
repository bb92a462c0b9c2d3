package gpucode_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/gpucode"
	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session/sessiontest"
)

// files maps paths to their modules, which "|" separates. After ">" comes a library that the file links.
// Those under /cuda are the libraries that the package would get, and the rest are its own.
type files map[string]string

func (all files) install(m *sessiontest.Machine) gpucode.Subject {
	subject := gpucode.Subject{Name: "pkg"}
	for _, at := range slices.Sorted(maps.Keys(all)) {
		modules, needed, _ := strings.Cut(all[at], ">")
		binary := hosttest.Binary{Needed: strings.Fields(needed), RunPath: "$ORIGIN", GPUCode: []byte("not a container, this one")}
		if modules != "damaged" {
			binary.GPUCode = hosttest.GPUCode(strings.Split(modules, "|")...)
		}
		switch path := m.Library(at, binary); {
		case strings.HasPrefix(at, "/cuda/libcudnn_"), strings.HasPrefix(at, "/beside/libkernels"): // It is for the judge to find.
		case strings.HasPrefix(at, "/cuda/"):
			subject.Libraries = append(subject.Libraries, gpucode.Library{Path: path, Optional: strings.HasPrefix(at, "/cuda/optional")})
		default:
			subject.Binaries = append(subject.Binaries, path)
		}
	}
	return subject
}

func describe(t *testing.T, all files, driver string, gpus ...model.GPU) model.GPUCode {
	m := sessiontest.New()
	m.Options.Driver = driver
	subject := all.install(m)
	judge := gpucode.New(m.Session(t).Inventory, gpus)
	described := judge.Describe(subject)
	assert.Equal(t, described.Findings, judge.Findings(subject))
	return described
}

func sm(number int) model.GPU {
	return model.GPU{Name: "a GPU", Capability: model.Capability{Major: number / 10, Minor: number % 10}}
}

// summary gives the verdicts, and then the findings. A problem ends in "!".
func summary(code model.GPUCode) string {
	var words []string
	for _, verdict := range code.Verdicts {
		words = append(words, string(verdict.Runs))
	}
	for _, finding := range code.Findings {
		word := strings.TrimSuffix(finding.Check, "-gpu-code")
		if !finding.Remark {
			word += "!"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestVerdictsAndFindings(t *testing.T) {
	cudnn := func(ops, adv, small string) files {
		return files{"/cuda/libcudnn.so.9": "", "/cuda/libcudnn_ops.so.9": ops, "/cuda/libcudnn_adv.so.9": adv, "/cuda/libcudnn_cnn.so.9": small}
	}
	for _, c := range []struct {
		name   string
		files  files
		gpu    int
		driver string
		want   string
	}{
		{"machine code", files{"p/a.so": "sm_80"}, 86, "", "yes"},
		{"none for the GPU", files{"p/a.so": "sm_70|sm_80"}, 90, "", "no no!"},
		{"PTX", files{"p/a.so": "sm_80 compute_80@8.7"}, 90, "570", "jit jit"},
		{"PTX, and an unknown driver", files{"p/a.so": "compute_80@8.7"}, 90, "", "jit jit"},
		{"PTX that is too new", files{"p/a.so": "sm_80 compute_80@8.7"}, 90, "550", "no no!"},
		{"some modules", files{"p/a.so": "sm_70|sm_80"}, 80, "", "partly partial"},
		{"no code at all", files{"p/a.so": "", "p/b.so": "stub_52"}, 90, "", "unknown"},
		{"damaged code", files{"p/a.so": "damaged"}, 90, "", "unknown"},
		{"damaged code may be the build for the GPU", files{"p/a.so": "damaged", "p/b.so": "sm_70"}, 90, "", "unknown"},
		{"a stub has no say", files{"p/a.so": "sm_90", "p/b.so": "stub_52"}, 90, "", "yes"},

		{"a folder for each GPU", files{"p/sm90/ops.so": "sm_90a", "p/sm100/ops.so": "sm_100"}, 90, "", "yes"},
		{"a name for each GPU", files{"p/ops_sm90a.so": "sm_90a", "p/ops_sm100.so": "sm_100"}, 100, "", "yes"},
		{"a name for each CUDA", files{"p/ops_cuda12.4.so": "sm_80", "p/ops_cuda12.8.so": "sm_80 sm_120"}, 120, "", "yes"},
		{"two kernels with numbers", files{"p/conv2d.so": "sm_80 sm_90", "p/conv3d.so": "sm_80"}, 90, "", "partly partial"},
		{"two kernels of one name", files{"p/conv/_C.so": "sm_80 sm_90", "p/norm/_C.so": "sm_80"}, 90, "", "partly partial"},
		{"no build for the GPU", files{"p/sm90/ops.so": "sm_90a", "p/sm100/ops.so": "sm_100"}, 80, "", "no no!"},
		{"a large plug-in for newer GPUs", files{"p/core.so": "sm_75", "p/flash.so": "sm_80|sm_80"}, 75, "", "partly partial"},
		{"the core lacks the GPU", files{"p/libcore.so": "sm_70|sm_70", "p/linalg.so": "sm_60>libcore.so"}, 61, "", "no no!"},
		{"linked code for one GPU", files{"p/libhopper.so": "sm_90a|sm_90a", "p/a.so": "sm_80>libhopper.so"}, 80, "", "partly partial"},
		{"a thin extension", files{"/beside/a.so": ">libkernels.so", "/beside/libkernels.so": "sm_70"}, 90, "", "no no!"},

		{"a library picks among modules", files{"/cuda/libcublasLt.so.12": "sm_80|sm_90a"}, 80, "", "yes"},
		{"so does a bundled one", files{"p/a.so": "sm_80", "p/libcublasLt.so.12": "sm_80|sm_90a"}, 80, "", "yes"},
		{"a bundled library hides no lack", files{"p/a.so": "sm_70", "p/libcublas.so.12": "sm_90"}, 90, "", "no no!"},
		{"nor does one that auditwheel renamed", files{"p/a.so": "sm_70", "p.libs/libcublas-0a1b2c3d.so.12.4": "sm_90"}, 90, "", "no no!"},
		{"a library lacks the GPU", files{"p/a.so": "sm_70", "/cuda/libcublas.so.12": "sm_75"}, 70, "", "no no!"},
		{"the package's own lack is told alone", files{"p/a.so": "sm_75", "/cuda/libcublas.so.12": "sm_75"}, 70, "", "no no!"},
		{"a library through PTX", files{"p/a.so": "sm_120", "/cuda/libcublas.so.12": "sm_80|compute_90@8.4"}, 120, "", "jit jit"},
		{"a library's stub serves nothing", files{"/cuda/libcublas.so.12": "stub_70|sm_75"}, 70, "", "no no!"},
		{"a library is read only until it serves", files{"/cuda/libcublas.so.13": "sm_75|sm_80|" + strings.Repeat("sm_90 ", 200)}, 80, "", "yes"},
		{"a library with no code to see", files{"p/a.so": "sm_90", "/cuda/libcufft.so.11": "stub_52"}, 90, "", "yes"},
		{"an unreadable library", files{"p/a.so": "sm_90", "/cuda/libcublas.so.12": "damaged"}, 90, "", "yes"},
		{"an optional library", files{"p/a.so": "sm_70", "/cuda/optional/libcublas.so.12": "sm_75"}, 70, "", "yes no"},
		{"a library for newer GPUs alone", files{"p/a.so": "sm_60", "/cuda/libnvshmem_host.so.3": "sm_70"}, 61, "", "yes no"},
		{"cuFile's PTX goes unremarked", files{"p/a.so": "sm_90", "/cuda/libcufile.so.0": "compute_80@7.1"}, 90, "", "yes"},
		{"most parts lack the GPU", cudnn("sm_75", "sm_75", "sm_70"), 70, "", "no no!"},
		{"one part lacks it", cudnn("sm_75", "sm_75", "sm_80 compute_75@9.5"), 75, "580", "yes"},

		{"CUDA 13, linked statically", files{"p/a.so": "sm_80 compute_80@9.0"}, 80, "550", "yes old-driver!"},
		{"its compression is not told of too", files{"p/a.so": "zstd:sm_80 compute_80@9.0"}, 80, "535", "yes old-driver!"},
		{"a library's compression", files{"/cuda/libcublas.so.12": "zstd:sm_80"}, 80, "535", "no no!"},
		{"a dropped GPU", files{"p/a.so": "sm_75", "/cuda/libcublas.so.13": "sm_75", "/cuda/libcudart.so.13": ""}, 70, "", "no dropped-gpu!"},
		{"no driver helps a dropped GPU", files{"p/a.so": "sm_80 compute_80@9.0"}, 70, "535", "no dropped-gpu!"},
		{"another build has not dropped it", files{"p/a_cu13.so": "sm_80>libcudart.so.13", "p/a_cu12.so": "sm_70>libcudart.so.12"}, 70, "", "yes"},
		{"with a build for CUDA 12 too", files{"p/a_cu13.so": "sm_80 compute_80@9.0", "p/a_cu12.so": "sm_80 compute_80@8.4"}, 80, "550", "yes"},
	} {
		t.Run(c.name, func(t *testing.T) { assert.Equal(t, c.want, summary(describe(t, c.files, c.driver, sm(c.gpu)))) })
	}
}

func TestEachGPUHasAVerdictAndEachCapabilityAFinding(t *testing.T) {
	code := describe(t, files{"p/a.so": "sm_80"}, "", sm(90), sm(80), sm(90))
	assert.Equal(t, "no yes no no!", summary(code))
	assert.True(t, code.HasProblem())
	assert.Contains(t, report.Warning(code.Findings[0].Reason), "To use only the other GPUs")
}

func TestAVariableThatHasCodeIgnoredIsBlamed(t *testing.T) {
	for _, c := range []struct{ variable, modules, want string }{
		{"CUDA_FORCE_PTX_JIT", "sm_90", "no ignored!"},
		{"CUDA_FORCE_PTX_JIT", "sm_90 compute_90@8.0", "jit jit"},
		{"CUDA_FORCE_PTX_JIT", "sm_80", "no no!"},
		{"CUDA_DISABLE_PTX_JIT", "compute_80@8.0", "no ignored!"},
		{"CUDA_DISABLE_PTX_JIT", "sm_90", "yes"},
	} {
		m := sessiontest.New()
		m.Setenv(c.variable, "1")
		subject := files{"p/a.so": c.modules}.install(m)
		assert.Equal(t, c.want, summary(gpucode.New(m.Session(t).Inventory, []model.GPU{sm(90)}).Describe(subject)), "%+v", c)
	}
}

func TestAGuessedGPUEarnsOnlyARemark(t *testing.T) {
	gpu := sm(90)
	gpu.Guessed = true
	code := describe(t, files{"p/a.so": "sm_80"}, "", gpu)
	assert.Equal(t, "no no", summary(code))
	assert.False(t, code.HasProblem())
}

func TestWithNoGPUOnlyThePackagesOwnCodeIsDescribed(t *testing.T) {
	all := files{"/p/a.so": "sm_70 sm_80|sm_80 compute_80@8.4", "/p/b.so": "", "/cuda/libcublas.so.12": "sm_80"}
	code := describe(t, all, "")
	assert.Equal(t, []model.Code{{Path: "/p/a.so", Modules: 2, Targets: map[string]int{"sm_70": 1, "sm_80": 2, "compute_80": 1}}}, code.Code)
	assert.Empty(t, summary(code))
}

func TestWords(t *testing.T) {
	for _, c := range []struct {
		files  files
		gpu    int
		driver string
		want   string
	}{
		{files{"/p/a.so": "sm_70|sm_70 sm_86"}, 90, "", "pkg has no code for sm_90 (a GPU). It serves: sm_70, sm_75; in part, sm_86, sm_89. Install a build"},
		{files{"/p/sm90/a.so": "sm_90", "/p/sm120/a.so": "sm_120a"}, 80, "", "It serves: sm_90, sm_120. "},
		{files{"/p/a.so": "compute_120@8.7"}, 120, "550.54", "but PTX 8.7, which driver 550.54 can't compile. Update the driver to 570 or later."},
		{files{"/p/a.so": "compute_120@99.0"}, 120, "580", "can't compile. Update the driver. "},
		{files{"/p/a.so": "zstd:sm_80"}, 80, "535", "in a compression that driver 535 can't read. Update the driver to 550 or later."},
		{files{"/p/a.so": ">libcudart.so.13"}, 70, "535", "CUDA 13 has dropped sm_70 (a GPU), and no driver changes that. Use builds for CUDA 12."},
		{files{"/cuda/libcublas.so.12": "sm_75"}, 70, "", "pkg would get /cuda/libcublas.so.12, which has no code for sm_70 (a GPU). It serves: sm_75."},
		{files{"/p/a.so": "sm_75", "/p/b.so": "sm_80|sm_80"}, 75, "", "in 2 of its 3 modules, among them all of /p/b.so."},
		{files{"/p/a.so": "sm_70|sm_80"}, 80, "", "No GPU is served by all of them"},
		{files{"/p/a.so": "sm_70 sm_80|sm_80"}, 70, "", "That is harmless if"},
		{files{"/cuda/libcurand.so.10": "compute_90@8.4"}, 120, "", "which the driver must compile: curand."},
	} {
		findings := describe(t, c.files, c.driver, sm(c.gpu)).Findings
		require.Len(t, findings, 1, c.want)
		assert.Contains(t, report.Warning(findings[0].Reason), c.want)
	}
}
