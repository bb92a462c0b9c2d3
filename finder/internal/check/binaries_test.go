package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

var toolkit = list{"cuda-toolkit[all]"}

func calls(symbol string, needed ...string) binary {
	return binary{Imports: map[string]list{"": {symbol}}, Needed: needed}
}

func TestACallNeedsALinkOrAPreload(t *testing.T) {
	caller, unloaded := calls("cublasCreate_v2", "libcudart.so.12"), list{"!NeverLoaded"}
	script := func(code string) wheel {
		return wheel{files: core(caller), requires: toolkit, texts: texts{"pkg/__init__.py": code}}
	}
	with := func(f files) wheel { return wheel{files: f, requires: toolkit} }
	testRules(t, []rule{
		{"neither", script("from . import _core"), unloaded},
		{"import_extension", script("import cudapathfinder\ncudapathfinder.import_extension('._core')"), nil},
		{"preload", script("from cudapathfinder import preload\npreload('cublas')"), nil},
		{"a preload of something else", script("import cudapathfinder\ncudapathfinder.preload('cublasLt')"), unloaded},
		{"ctypes", script("ctypes.CDLL('libcublas.so.12', ctypes.RTLD_GLOBAL)"), nil},
		{"a local load", script("ctypes.CDLL('libcublas.so.12')"), unloaded},
		{"a comment", script("# ctypes.CDLL('libcublas.so.12', ctypes.RTLD_GLOBAL)"), unloaded},
		{"cuda.pathfinder", script("load_nvidia_dynamic_lib('cublas')"), nil},
		{"a library that is loaded for its links", wheel{
			files: files{"pkg/_core.so": caller, "pkg/libdeps.so": links("libcublas.so.12")}, requires: toolkit,
			texts: texts{"pkg/__init__.py": "ctypes.CDLL(deps, ctypes.RTLD_GLOBAL)"},
		}, nil},
		{"another module's link", with(files{"pkg/_core.so": caller, "pkg/_other.so": links("libcublas.so.12")}), unloaded},
		{"the link of the module above", with(files{"pkg/libown.so": caller, "pkg/_core.so": links("libown.so", "libcublas.so.12")}), nil},
		{"a function of its own", with(files{"pkg/_core.so": caller, "pkg/libshim.so": {Defines: list{"cublasCreate_v2"}, Unversioned: true}}), nil},
		{"a weak import", with(core(binary{Weak: list{"cublasCreate_v2"}})), nil},
		{"the driver", wheel{files: core(calls("cuInit")), texts: texts{"a.py": "cuda = CDLL(path, RTLD_GLOBAL)"}}, unloaded},
		{"what a linked library links", with(core(calls("cublasLtCreate", "libcublas.so.12"))), list{"NeverLoaded"}},
		{"what a linked library opens late", wheel{files: core(calls("cublasCreate_v2", "libcudnn.so.9")), requires: list{"nvidia-cudnn-cu12"}}, unloaded},
		{"what a dependency may link", wheel{files: core(calls("cuInit", "libtorch_cuda.so")), requires: list{"torch"}}, list{"NeverLoaded"}},
		{"preloaded, and not declared", wheel{files: core(calls("cublasCreate_v2")), texts: texts{"a.py": "cudapathfinder.preload('cublas')"}}, list{"!NotDeclared"}},
	})
}

func TestTwoMajorsInOneBinary(t *testing.T) {
	mixed := list{"!TwoMajorsLinked"}
	with := func(f files) wheel { return wheel{files: f, requires: toolkit} }
	onWindows := files{"pkg/_core.pyd": links("cudart64_12.dll", "OWN.dll"), "PKG/own.DLL": links("cublas64_13.dll")}
	testRules(t, []rule{
		{"directly", with(core(links("libcudart.so.12", "libcublas.so.13"))), mixed},
		{"through a library of its own", with(files{
			"pkg/_core.so": {Needed: list{"libcudart.so.12", "libown.so"}, RunPath: "$ORIGIN/../pkg.libs"}, "pkg.libs/libown.so": links("libcublas.so.13"),
		}), mixed},
		{"in any letter case on Windows", wheel{tag: "win_amd64", files: onWindows, requires: toolkit}, mixed},
		{"a SONAME of 11 and 12, with 13", with(core(links("libcusolver.so.11", "libcudart.so.13"))), mixed},
		{"not with numbers that just differ", with(core(links("libcusolver.so.11", "libcufft.so.11", "libcurand.so.10", "libcudart.so.12"))), nil},
	})
}

func TestRunPaths(t *testing.T) {
	with := func(path string) wheel { return wheel{files: core(binary{RunPath: path})} }
	testRules(t, []rule{
		{"its own folders", with("$ORIGIN:${ORIGIN}/../nvidia/cublas/lib"), nil},
		{"the builder's", with("$ORIGIN:/home/builder/lib"), list{"!BuildRunPath"}},
		{"as DT_RPATH", wheel{files: core(binary{RPath: "/opt/conda/envs/build/lib"})}, list{"!BuildRunPath"}},
		{"one that only starts like the system's", with("/library/build"), list{"!BuildRunPath"}},
		{"the system's", with("/usr/local/cuda-12.4/lib64:/usr/lib64:/opt/rocm/lib"), list{"SystemRunPath"}},
		{"a name that only holds a build's word", with("/opt/intel/openvino/lib"), list{"SystemRunPath"}},
		{"a build image's", with("/opt/rh/gcc-toolset-12/root/usr/lib64:/opt/miniconda3/lib"), list{"!BuildRunPath", "!BuildRunPath"}},
		{"the working directory", with("$ORIGIN:"), list{"RelativeRunPath"}},
		{"not NVIDIA's own", wheel{files: files{"pkg/libnvrtc.so.12": {RunPath: "/dvs/build:"}}}, list{"bundled"}},
	})
}

func TestABundledLibraryNeedsNoRequirement(t *testing.T) {
	for name, w := range map[string]wheel{
		"under its own name": {files: files{"pkg/_core.so": links("libcudart.so.12"), "pkg/libcudart.so.12": {Strings: list{"libnvrtc.so.12"}}}},
		"from auditwheel":    {files: files{"pkg/_core.so": links("libcudart-0a1b2c3d.so.12.4.127"), "pkg.libs/libcudart-0a1b2c3d.so.12.4.127": {}}},
		"from delvewheel":    {tag: "win_amd64", files: files{"pkg.libs/cudart64_12-0123456789abcdef0123456789abcdef.dll": {}}},
	} {
		result := w.check(t)
		assert.Equal(t, list{"bundled"}, verdicts(t, result), name)
		assert.Equal(t, []int{12}, result.Majors, name)
		assert.Empty(t, append(result.Requires, result.Exclude...), name)
	}
}

func TestABundledDriverIsAProblem(t *testing.T) {
	const copied = "libcuda-0a1b2c3d.so.550.54.15"
	testRules(t, []rule{{"from auditwheel", wheel{files: files{"pkg/_core.so": links(copied), "pkg.libs/" + copied: {}}}, list{"!bundled"}}})
}

func TestWhatToExclude(t *testing.T) {
	w := wheel{files: files{
		"pkg/_core.so":          {Needed: list{"libcusparse.so.12", "libcuda.so.1", "libcudnn_ops.so.9", "libz.so.1"}, Strings: list{"libnvrtc.so.12"}},
		"pkg/libcusparse.so.12": links("libnvJitLink.so.12"),
	}}
	assert.Equal(t, list{"libcuda.so.1", "libcudnn_ops.so.9", "libnvJitLink.so.12"}, w.check(t).Exclude)
}
