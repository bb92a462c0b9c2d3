package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cudapathfinder/finder/internal/check"
	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/session/sessiontest"
)

func kernels(modules ...string) binary { return binary{GPUCode: hosttest.GPUCode(modules...)} }

func TestGPUCodeOnItsOwn(t *testing.T) {
	split := kernels("sm_70", "sm_80")
	testRules(t, []rule{
		{"sound", wheel{files: core(kernels("sm_80 sm_90 compute_90@8.4"))}, nil},
		{"no PTX", wheel{files: core(kernels("sm_80"))}, list{"no-ptx"}},
		{"PTX for one GPU alone", wheel{files: core(kernels("sm_80 compute_90a@8.4"))}, list{"no-ptx"}},
		{"no GPU for all modules", wheel{files: core(split)}, list{"no-ptx", "!NoCommonGPU"}},
		{"the same in a DLL", wheel{tag: "win_amd64", files: files{"pkg/_core.pyd": split}}, list{"no-ptx", "!NoCommonGPU"}},
		{"modules for one GPU", wheel{files: core(kernels("sm_80 compute_80@8.4", "sm_90a", "sm_100a"))}, nil},
		{"a build for each GPU", wheel{files: files{"pkg/sm70/ops.so": kernels("sm_70"), "pkg/sm80/ops.so": kernels("sm_80")}}, list{"no-ptx"}},
		{"NVIDIA's own code", wheel{files: files{"pkg.libs/libcublasLt-0a1b2c3d.so.12": split}}, list{"bundled"}},
		{"an unfamiliar container", wheel{files: core(binary{GPUCode: []byte("something else entirely")})}, list{"unknown-gpu-code"}},
	})
}

func TestTheGPUAndTheDriverThatAreGiven(t *testing.T) {
	on := func(gpu, driver string, f files) wheel {
		return wheel{files: f, requires: toolkit, options: model.Options{GPUs: list{gpu}, Driver: driver}}
	}
	ampere := core(kernels("sm_80 compute_80@8.7"))
	testRules(t, []rule{
		{"machine code", on("8.6", "", ampere), nil},
		{"PTX", on("sm_90", "570", ampere), list{"CodeToCompile"}},
		{"PTX that is too new", on("sm_90", "550", ampere), list{"!GPUNotServed"}},
		{"a compression that is too new", on("sm_80", "535", core(kernels("zstd:sm_80 zstd:compute_80@8.7"))), list{"!CompressedTooNew"}},
		{"a GPU that the major dropped", on("sm_70", "535", core(links("libcublas.so.13"))), list{"!MajorDropsGPU"}},
		{"an older GPU", on("sm_75", "", ampere), list{"!GPUNotServed"}},
		{"some binaries", on("sm_80", "", files{"pkg/a.so": ampere["pkg/_core.so"], "pkg/b.so": kernels("sm_90a")}), list{"CodeInPart"}},
		{"a bundled library", on("sm_75", "", files{"pkg/libcublas.so.12": kernels("sm_80")}), list{"bundled", "!NoCodeForGPU"}},
		{"no GPU code", on("sm_75", "", core(links("libcublas.so.12"))), nil},
		{"a driver before a linked major", on("sm_80", "550", core(links("libcublas.so.13"))), list{"!DriverTooOld"}},
		{"a driver before the compiler's major", on("sm_80", "470", ampere), list{"!DriverTooOld"}},
		{"a driver for one of its majors", on("sm_80", "550", files{"a.so": links("libcublas.so.12"), "b.so": links("libcublas.so.13")}), nil},
	})
}

func TestCodeIsDescribedWithoutAskingNVML(t *testing.T) {
	m := sessiontest.New()
	m.Driver("470.10")
	m.Plain(sessiontest.System + "/libnvidia-ml.so.1")
	wheel{files: core(kernels("sm_90 compute_90@9.0"))}.write(m, "/unpacked")
	call := m.Call()
	call.AskNVML = func(string) model.NVMLAnswer { panic("NVML was asked") }
	result, _ := session.Run(call, func(s *session.Session) (model.WheelCheck, *model.Problem) {
		return check.Examine(s, check.InFolder(s.Inventory.Host, "/unpacked")), nil
	})
	assert.Equal(t, []model.Code{{Path: "pkg/_core.so", Modules: 1, Targets: map[string]int{"sm_90": 1, "compute_90": 1}}}, result.Code)
	assert.Equal(t, model.Served{Capability: model.Capability{Major: 9}, Runs: model.RunsYes}, result.Served[0])
	assert.Empty(t, result.Verdicts)
	assert.Empty(t, result.Findings)
}
