package check_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
)

// requiring returns a wheel whose one binary links a library.
func requiring(library string, requires ...string) wheel {
	return wheel{files: core(links(library)), requires: requires}
}

func TestWhatCountsAsDeclared(t *testing.T) {
	const cublas = "libcublas.so.12"
	undeclared := list{"!NotDeclared"}
	onWindows := func(requirement string) wheel {
		return wheel{tag: "win_amd64", files: files{"pkg/_core.pyd": links("cublas64_12.dll")}, requires: list{requirement}}
	}
	testRules(t, []rule{
		{"nothing", requiring(cublas), undeclared},
		{"its wheel", requiring(cublas, "NVIDIA_cublas.cu12>=12.4"), nil},
		{"an extra", requiring(cublas, `nvidia-cublas-cu12; extra == "gpu"`), nil},
		{"cuda-toolkit", requiring(cublas, "cuda-toolkit[cublas]==12.*"), nil},
		{"all of cuda-toolkit", requiring(cublas, "cuda-toolkit[all]"), nil},
		{"another extra of cuda-toolkit", requiring(cublas, "cuda-toolkit[cufft]==12.*"), undeclared},
		{"cuda-toolkit with no extra", requiring(cublas, "cuda-toolkit==12.*"), undeclared},
		{"a wheel that pulls it", requiring(cublas, "nvidia-cudnn-cu12"), nil},
		{"another wheel", requiring(cublas, "nvidia-cuda-runtime-cu12"), undeclared},
		{"a marker for the wheel's platform", onWindows(`nvidia-cublas-cu12; sys_platform == "win32"`), nil},
		{"a marker for this machine", onWindows(`nvidia-cublas-cu12; sys_platform == "linux"`), undeclared},
		{"a marker for some Python", requiring(cublas, `nvidia-cublas-cu12; python_version < "3.10"`), nil},
		{"markers that aren't known", requiring(cublas, `nvidia-cublas-cu12; variant_label == "cu12"`, `nvidia-cuda-runtime>=13; variant_label == "cu13"`), nil},
		{"which supply no other library", requiring(cublas, `nvidia-cufft-cu12; variant_label == "cu12"`), undeclared},
		{"cuDNN's slim wheel", requiring("libcudnn.so.9", "nvidia-cudnn-jit-cu13"), nil},
		{"the driver", requiring("libcuda.so.1"), nil},
		{"a major that has no wheels", requiring("libcublas.so.10"), list{"NoWheelToDeclare"}},
		{"one finding for one wheel", wheel{files: core(links(cublas, "libcublasLt.so.12"))}, undeclared},
		{"through a library of its own", wheel{files: files{"pkg/_core.so": links("libown.so"), "pkg.libs/libown.so": links(cublas)}}, undeclared},
	})
}

func TestADependencyMayBringCUDA(t *testing.T) {
	const cublas = "libcublas.so.12"
	maybe, undeclared := list{"LeftToDependency"}, list{"!NotDeclared"}
	script := func(code string) wheel {
		return wheel{files: core(links(cublas)), requires: list{"numpy", "torch"}, texts: texts{"pkg/a.py": code}}
	}
	testRules(t, []rule{
		{"named for the major", requiring(cublas, "libraft-cu12"), maybe},
		{"with an extra for CUDA", requiring(cublas, "jax[cuda12]"), maybe},
		{"whose library is linked", wheel{files: core(links(cublas, "libtorch_cuda.so")), requires: list{"torch"}}, maybe},
		{"whose CUDA module is used", script("if torch.cuda.is_available(): pass"), maybe},
		{"but not in a comment", script("  # like torch.cuda"), undeclared},
		{"but not just any", requiring(cublas, "numpy", "cudapathfinder", "cuda-pathfinder", "nvidia-ml-py"), undeclared},
		{"but not for another major", requiring(cublas, `libraft-cu13; extra == "raft"`), undeclared},
	})
}

func TestWhatIsLeftToUsers(t *testing.T) {
	runtime, left := list{"nvidia-cuda-runtime-cu12"}, list{"LeftToUsers"}
	plugIn := func(library string) wheel {
		return wheel{files: files{"pkg/_core.so": links("libcudart.so.12"), "pkg/_more.so": links(library)}, requires: runtime}
	}
	delayed := binary{DelayImports: map[string]list{"cublas64_12.dll": {"cublasCreate_v2"}}}
	testRules(t, []rule{
		{"a library that is opened late", wheel{files: core(binary{Strings: list{"libcublas.so.12"}})}, left},
		{"a delay import", wheel{tag: "win_amd64", files: files{"pkg/_core.pyd": delayed}}, left},
		{"an add-on that one module links", plugIn("libnccl.so.2"), left},
		{"not an add-on that all CUDA modules link", wheel{files: files{"pkg/_cpu.so": {}, "pkg/_core.so": links("libcudart.so.12", "libnccl.so.2")}, requires: runtime}, list{"!NotDeclared"}},
		{"not a part of the toolkit", plugIn("libcusparse.so.12"), list{"!NotDeclared"}},
	})
}

func TestTheWrongMajor(t *testing.T) {
	const cublas = "libcublas.so.12"
	wrong := list{"!WrongRelease"}
	both := files{"pkg/_cu12.so": links(cublas), "pkg/_cu13.so": links("libcublas.so.13")}
	testRules(t, []rule{
		{"an older name", requiring(cublas, "nvidia-cublas-cu11"), wrong},
		{"a newer name", requiring(cublas, "nvidia-cublas"), wrong},
		{"a range", requiring("libcublas.so.13", "nvidia-cublas>=14"), wrong},
		{"a placeholder", requiring("libcublas.so.13", "nvidia-cublas-cu13"), wrong},
		{"cuda-toolkit", requiring(cublas, "cuda-toolkit[cublas]==13.*"), wrong},
		{"under an extra", requiring(cublas, `nvidia-cublas-cu12; extra == "a"`, `nvidia-cublas; extra == "b"`), wrong},
		{"the library's own major", requiring("libcudnn.so.8", "nvidia-cudnn-cu12>=9"), wrong},
		{"a SONAME that majors share", wheel{files: core(links(cublas, "libcurand.so.10")), requires: list{"nvidia-cublas-cu12", "nvidia-curand"}}, wrong},
		{"a shared SONAME alone tells nothing", requiring("libcurand.so.10", "nvidia-curand-cu11"), nil},
		{"a shared SONAME, and an extra for each", requiring("libnccl.so.2", `nvidia-nccl-cu12; extra == "a"`, `nvidia-nccl-cu13; extra == "b"`), nil},
		{"a library that isn't linked", requiring(cublas, "nvidia-cublas-cu12", "nvidia-nccl-cu13"), list{"!RequiresOtherMajor"}},
		{"someone else's wheel", requiring(cublas, "nvidia-cublas-cu12", "cupy-cuda13x"), list{"!RequiresOtherMajor"}},
		{"not a tool", requiring(cublas, "nvidia-cublas-cu12", "nvidia-cuda-nvdisasm"), nil},
		{"not an extra for something else", requiring(cublas, "nvidia-cublas-cu12", `cupy-cuda13x; extra == "test"`), nil},
		{"a string is no proof", wheel{files: core(binary{Strings: list{cublas}}), requires: list{"nvidia-cublas"}}, list{"WrongRelease"}},
		{"a build for each", wheel{files: both, requires: list{`nvidia-cublas-cu12; extra == "a"`, `nvidia-cublas; extra == "b"`}}, nil},
		{"a build for each, and one declared", wheel{files: both, requires: list{"nvidia-cublas-cu12"}}, list{"!NotDeclared"}},
	})
}

func jitLink(library, symbol string) files {
	return core(binary{Imports: map[string]list{library: {"__nvJitLinkCreate_12_0", symbol}}})
}

func TestTheMinimumThatASymbolTells(t *testing.T) {
	with := func(requirement string) wheel {
		return wheel{files: jitLink("libnvJitLink.so.12", "__nvJitLinkAddData_12_9"), requires: list{requirement}}
	}
	testRules(t, []rule{
		{"is met", with("nvidia-nvjitlink-cu12>=12.9"), nil},
		{"is met by the toolkit", with("cuda-toolkit[nvjitlink]==12.9.1"), nil},
		{"is left open", with("nvidia-nvjitlink-cu12>=12.4"), list{"LooseMinimum"}},
		{"is left to another wheel", with("nvidia-cusparse-cu12"), list{"LooseMinimum"}},
		{"is ruled out", with("nvidia-nvjitlink-cu12==12.4.127"), list{"!WrongRelease"}},
		{"is ruled out by the toolkit", with("cuda-toolkit[nvjitlink]==12.8.*"), list{"!WrongRelease"}},
	})
}

func TestTheLinesThatItNeeds(t *testing.T) {
	compiled := func(isa string, needed ...string) files {
		return core(binary{Needed: needed, GPUCode: hosttest.GPUCode("sm_80 compute_80@" + isa)})
	}
	for name, c := range map[string]struct {
		wheel              wheel
		requires, optional list
	}{
		"CUDA 12":                 {requiring("libcublasLt.so.12"), list{"nvidia-cublas-cu12"}, nil},
		"CUDA 13":                 {wheel{files: core(links("libcudart.so.13", "libcusparse.so.12"))}, list{"nvidia-cuda-runtime==13.*", "nvidia-cusparse==12.*"}, nil},
		"a symbol's minimum":      {wheel{files: jitLink("libnvJitLink.so.12", "__nvJitLinkAddData_12_9")}, list{"nvidia-nvjitlink-cu12>=12.9"}, nil},
		"within CUDA 13":          {wheel{files: jitLink("libnvJitLink.so.13", "__nvJitLinkAddData_13_2")}, list{"nvidia-nvjitlink>=13.2,==13.*"}, nil},
		"the compiler's release":  {wheel{files: compiled("8.7", "libcudart.so.12", "libnppc.so.12")}, list{"nvidia-cuda-runtime-cu12>=12.8", "nvidia-npp-cu12"}, nil},
		"the compiler's major":    {wheel{files: compiled("8.4", "libcurand.so.10")}, list{"nvidia-curand-cu12"}, nil},
		"the major that is given": {wheel{files: core(links("libcurand.so.10")), options: model.Options{CUDA: "11"}}, list{"nvidia-curand-cu11"}, nil},
		"all that it opens late":  {wheel{files: core(binary{Strings: list{"libcublas.so.12"}})}, list{"nvidia-cublas-cu12"}, nil},
		"strings beside links": {
			wheel{files: core(binary{Needed: list{"libcublas.so.12"}, Strings: list{"libcublasLt.so.12", "libcudnn.so.9", "libcufft.so.12"}})},
			list{"nvidia-cublas-cu12"}, list{"nvidia-cudnn-cu12==9.*"},
		},
		"a build for each major": {
			wheel{files: files{"a.so": links("libcublas.so.13"), "b.so": links("libcublas.so.12")}},
			list{`nvidia-cublas-cu12; extra == "cu12"`, `nvidia-cublas==13.*; extra == "cu13"`}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := c.wheel.check(t)
			assert.Equal(t, c.requires, result.Requires)
			assert.ElementsMatch(t, c.optional, result.Optional)
			c.wheel.requires, c.wheel.texts = slices.Concat(result.Requires, result.Optional, list{"cudapathfinder"}), texts{"pkg/__init__.py": callsUs}
			assert.Empty(t, c.wheel.check(t).Findings, "the lines cure it")
		})
	}
}
