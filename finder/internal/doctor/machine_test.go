package doctor_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/doctor"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session/sessiontest"
)

// rig is a machine with driver 580, a package "a" for CUDA 12, and what its driver would answer.
type rig struct {
	machine
	nvml   model.NVMLAnswer
	named  []string
	trials trials
}

func (r *rig) gpu(name, capability string) {
	r.nvml.GPUs = []model.NVMLDevice{{Name: name, Capability: capability}}
}

func (r *rig) cuInit(code int) { r.trials = trials{theDriver: {"cuinit", fmt.Sprint(code)}} }

// driverFile installs a file of a driver, with its link, in a folder at the head of the library path.
func (r *rig) driverFile(dir, stem, release string) {
	r.Library(dir+"/"+stem+".so."+release, binary{SOName: stem + ".so.1"})
	r.Disk.Link(dir+"/"+stem+".so.1", stem+".so."+release)
	r.Setenv("LD_LIBRARY_PATH", dir)
}

// toolkit installs an nvcc that accepts GCC up to 13.
func (r *rig) toolkit(root, release string) string {
	r.File(root+"/version.json", fmt.Sprintf(`{"cuda": {"version": "%[1]s.1"}, "cuda_nvcc": {"version": "%[1]s.1"}}`, release))
	r.File(root+"/include/crt/host_config.h", "#if defined(__GNUC__)\n#if __GNUC__ > 13\n#error unsupported\n")
	r.File(root+"/bin/nvcc", "")
	return root
}

// scenario expects one finding, as summary gives it, with some words in it. If that is empty, it expects none.
type scenario struct {
	name           string
	setUp          func(*rig)
	finding, words string
}

func testScenarios(t *testing.T, scenarios []scenario) {
	for _, c := range scenarios {
		t.Run(c.name, func(t *testing.T) {
			r := &rig{machine: sessiontest.New()}
			r.Driver("580.65.06")
			r.Plain(system + "/libnvidia-ml.so.1")
			r.gpu("NVIDIA A10", "8.6")
			r.CUDART(12)
			linking(r.machine, "a", "libcudart.so.12")
			c.setUp(r)
			s := r.Session(t)
			s.Inventory.Hardware.AskNVML = func(string) model.NVMLAnswer { return r.nvml }
			d := r.trials.examine(t, s, doctor.Request{Request: facts.Request{Packages: r.named}})
			if c.finding == "" {
				assert.Empty(t, summary(d))
				return
			}
			require.Equal(t, []string{c.finding}, summary(d))
			cause, advice := report.FindingWords(d.Findings[0])
			assert.Contains(t, fmt.Sprint(cause, ". ", advice, d.Findings[0].Cure.Commands), c.words)
		})
	}
}

func TestTheDriversAnswer(t *testing.T) {
	const fails = "driver-fails: a"
	nvmlFails := func(r *rig, code int) { r.nvml = model.NVMLAnswer{Error: code} }
	testScenarios(t, []scenario{
		{"it starts", func(r *rig) { r.cuInit(0) }, "", ""},
		{"no kernel module", func(r *rig) { nvmlFails(r, 9) }, fails, "NVML fails with error 9. Its kernel module isn't loaded"},
		{"both tell of it", func(r *rig) { nvmlFails(r, 9); r.cuInit(100) }, fails, "cuInit returns 100, and NVML fails with error 9. Its kernel"},
		{"only NVML fails", func(r *rig) { nvmlFails(r, 9); r.cuInit(0) }, "~" + fails, "CUDA starts"},
		{"an NVML error of no known effect", func(r *rig) { nvmlFails(r, 3) }, "~" + fails, "nvidia-smi"},
		{"no nvidia_uvm", func(r *rig) { r.cuInit(999) }, fails, "nvidia_uvm"},
		{"cuInit crashes", func(r *rig) { r.trials = trials{theDriver: {"status", "-11"}} }, fails, "ends the process"},
		{"cuInit is slow", func(r *rig) { r.trials = trials{theDriver: {"timed-out", "60"}} }, "~" + fails, "in time"},
		{"another machine is meant", func(r *rig) { r.cuInit(100); r.Options.GPUs = []string{"90"} }, "", ""},
		{"a hidden GPU", func(r *rig) { r.Setenv("CUDA_VISIBLE_DEVICES", "") }, "hidden-gpus: a", `="" hides every GPU, and this machine has 1`},
		{"which cuInit misses too", func(r *rig) { r.Setenv("CUDA_VISIBLE_DEVICES", "2"); r.cuInit(100) }, "hidden-gpus: a", "Unset it"},
		{"or which it does see", func(r *rig) { r.Setenv("CUDA_VISIBLE_DEVICES", "new"); r.cuInit(0) }, "", ""},
		{"an update awaits a reboot", func(r *rig) {
			r.File("/sys/module/nvidia/version", "570.133.20")
			nvmlFails(r, 18)
			r.cuInit(803)
		}, "driver-mismatch: a", "reboot"},
		{"another module, with which CUDA starts", func(r *rig) { r.File("/sys/module/nvidia/version", "570.133.20"); r.cuInit(0) }, "~driver-mismatch: a", ""},
		{"a GPU with no CUDA library", func(r *rig) { r.Disk.Link(system+"/libcuda.so.1", "gone") }, "no-driver: a", "has a GPU"},
		{"Debian's driver, without a part that few use", func(r *rig) {
			r.Library(system+"/libcuda.so.580.65.06", binary{SOName: "libcuda.so.1", Strings: []string{"libnvidia-nvvm.so.4"}})
		}, "~driver-part: a", "libnvidia-nvvm4"},
	})
}

func TestAForwardCompatibilityDriver(t *testing.T) {
	fromConda := func(r *rig) {
		r.File("/sys/module/nvidia/version", "580.65.06")
		r.driverFile("/env/cuda-compat", "libcuda", "595.45.04")
	}
	testScenarios(t, []scenario{
		{"on a data-centre GPU", fromConda, "~compat: a", "forward-compatibility"},
		{"on a GeForce", func(r *rig) { fromConda(r); r.gpu("NVIDIA GeForce RTX 3090", "8.6") }, "compat: a", "error 804"},
		{"that cuInit refuses", func(r *rig) { fromConda(r); r.cuInit(804) }, "compat: a", "Take /env/cuda-compat out of LD_LIBRARY_PATH"},
	})
}

func TestAGPUThatAMajorDropped(t *testing.T) {
	onV100 := func(r *rig) {
		r.gpu("Tesla V100", "7.0")
		r.CUDART(13)
		kernels := binary{GPUCode: hosttest.GPUCode("sm_75")}
		r.Wheel("nvidia-curand", "10.4.0", r.Library("nvidia/cu13/lib/libcurand.so.10", kernels))
		linking(r.machine, "b", "libcudart.so.13", "libcurand.so.10")
		linking(r.machine, "c", "libcudart.so.13")
		r.Wheel("nvidia-cufile", "1.15.0", r.Library("nvidia/cu13/lib/libcufile.so.0", kernels))
		linking(r.machine, "d", "libcudart.so.12", "libcufile.so.0")
	}
	const words = "CUDA 13 has dropped sm_70 (Tesla V100), and no driver changes that. Use builds for CUDA 12."
	testScenarios(t, []scenario{
		{"with a driver that runs it", onV100, "dropped-gpu: b c", words},
		{"with one that doesn't", func(r *rig) { onV100(r); r.Options.Driver = "535.104" }, "dropped-gpu: b c", words},
	})
}

func TestCodeForTheGPU(t *testing.T) {
	kernels := func(r *rig, targets string) {
		r.Package("extras", nil, r.Library("extras/_C.so", binary{GPUCode: hosttest.GPUCode(targets)}))
	}
	asDependency := func(r *rig, targets string) { kernels(r, targets); r.Package("tuner", []string{"extras"}) }
	testScenarios(t, []scenario{
		{"chosen, with none", func(r *rig) { kernels(r, "sm_90") }, "no-gpu-code: extras", "no code for sm_86"},
		{"a dependency's special kernels", func(r *rig) { asDependency(r, "sm_90") }, "~no-gpu-code: extras", "only for newer GPUs"},
		{"a dependency that is too old for it", func(r *rig) { asDependency(r, "sm_70") }, "no-gpu-code: extras", "no code for sm_86"},
		{"no JIT at all", func(r *rig) { kernels(r, "compute_80@8.4"); r.Setenv("CUDA_DISABLE_JIT", "1") }, "ignored-gpu-code: extras", "CUDA_DISABLE_JIT=1"},
	})
}

func TestHomeMadeCures(t *testing.T) {
	const foreign = "foreign-driver-file: a"
	testScenarios(t, []scenario{
		{"another driver's file", func(r *rig) { r.driverFile("/app", "libnvcuvid", "510.108.03") }, foreign, "/app/libnvcuvid.so.1 (510.108.03)"},
		{"this driver's", func(r *rig) { r.driverFile("/app", "libnvcuvid", "580.65.06") }, "", ""},
		{"a copy with no version", func(r *rig) {
			r.driverFile(system, "libnvcuvid", "580.65.06")
			r.Plain("/usr/lib/app/libnvcuvid.so.1", "libdl.so.2", "libpthread.so.0")
			r.Setenv("LD_LIBRARY_PATH", "/usr/lib/app")
		}, foreign, "/usr/lib/app/libnvcuvid.so.1"},
		{"a link for another major", func(r *rig) {
			r.Disk.Link(system+"/libcudart.so.11.0", site+"/nvidia/cuda_runtime/lib/libcudart.so.12")
		}, "~misnamed:", "libcudart.so.11.0 is really libcudart.so.12"},
	})
}

func TestTheCompilerThatABuildWouldTake(t *testing.T) {
	const remark = "~toolchain:"
	withSources := func(r *rig) {
		r.CUDART(13)
		r.Package("jit", []string{"nvidia-cuda-runtime"}, r.File("jit/adam.cu", ""))
	}
	withGCC := func(r *rig, name string) {
		r.Setenv("CUDA_HOME", r.toolkit("/opt/tk", "12.4"))
		r.Setenv("PATH", "/usr/bin")
		r.File("/usr/bin/"+name, "")
		r.Disk.Link("/usr/bin/gcc", name)
	}
	testScenarios(t, []scenario{
		{"none, for a package that is named", func(r *rig) { withSources(r); r.named = []string{"jit"} }, remark + " jit", "nvidia-cuda-nvcc"},
		{"no headers for NVRTC", func(r *rig) {
			r.Wheel("nvidia-cuda-nvrtc-cu12", "12.4.127", r.Plain("nvidia/cuda_nvrtc/lib/libnvrtc.so.12"))
			r.Package("jit", []string{"nvidia-cuda-nvrtc-cu12"}, r.File("jit/array.cuh", ""))
		}, remark + " jit", "CUDA's headers"},
		{"no headers for a module", func(r *rig) {
			r.Process.Python.BasePrefix = "/usr"
			r.Package("jit", []string{"nvidia-cuda-runtime-cu12"}, r.File("jit/launcher.c", "#include <Python.h>"))
		}, remark + " jit", "python3-dev"},
		{"none, and nobody asks", withSources, "", ""},
		{"another major", func(r *rig) { r.Setenv("CUDA_HOME", r.toolkit("/opt/tk", "13.0")) }, remark, "CUDA_HOME leads a build to nvcc 13.0"},
		{"another minor", func(r *rig) { r.Setenv("PATH", r.toolkit("/opt/tk", "12.4")+"/bin") }, "", ""},
		{"CUDA_HOME outranks PATH", func(r *rig) {
			r.Setenv("PATH", r.toolkit("/opt/new", "13.0")+"/bin")
			r.Setenv("CUDA_HOME", r.toolkit("/opt/tk", "12.4"))
		}, "", ""},
		{"older than the GPU", func(r *rig) { r.toolkit("/usr/local/cuda", "12.4"); r.gpu("RTX 5090", "12.0") }, remark, "That takes CUDA 12.8"},
		{"a GCC that it accepts", func(r *rig) { withGCC(r, "x86_64-linux-gnu-gcc-13") }, "", ""},
		{"a GCC that it refuses", func(r *rig) { withGCC(r, "x86_64-linux-gnu-gcc-14") }, remark, "refuses GCC 14 (/usr/bin/gcc). Install GCC 13"},
		{"one with no number in its name", func(r *rig) {
			withGCC(r, "x86_64-redhat-linux-gcc")
			r.Disk.Mkdir("/usr/lib/gcc/x86_64-redhat-linux/15")
		}, remark, "refuses GCC 15"},
		{"another GCC is chosen", func(r *rig) { withGCC(r, "gcc-14"); r.Setenv("NVCC_CCBIN", r.File("/usr/bin/g++-12", "")) }, "", ""},
	})
}
