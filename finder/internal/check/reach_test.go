package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/check"
	"cudapathfinder/finder/internal/ignore"
	"cudapathfinder/finder/internal/model"
)

const callsUs = "import cudapathfinder\ncore = cudapathfinder.import_extension('._core')\n"

func linking(name string, runPath string) binary {
	return binary{Needed: list{name}, RunPath: runPath}
}

func TestADeclaredLibraryMustBeReached(t *testing.T) {
	cu12, cu13, bare := list{"nvidia-cublas-cu12"}, list{"nvidia-cublas==13.*"}, core(links("libcublas.so.12"))
	reaching := linking("libcublas.so.12", "$ORIGIN/../nvidia/cublas/lib")
	init := func(code string) texts { return texts{"pkg/__init__.py": code} }
	problem, remark := list{"!NotReached"}, list{"NotReached"}
	testWholeRules(t, []rule{
		{"nothing reaches it", wheel{requires: cu12, files: bare}, problem},
		{"a run path", wheel{requires: cu12, files: core(reaching)}, nil},
		{"CUDA 13's folder", wheel{requires: cu13, files: core(linking("libcublas.so.13", "$ORIGIN/../nvidia/cu13/lib"))}, nil},
		{"CUDA 12's folder for 13", wheel{requires: cu13, files: core(linking("libcublas.so.13", reaching.RunPath))}, problem},
		{"another wheel's folder", wheel{requires: cu12, files: core(linking("libcublas.so.12", "$ORIGIN/../nvidia/cufft/lib"))}, problem},
		{"a run path one level short", wheel{requires: cu12, files: files{"pkg/sub/_core.so": reaching}}, problem},
		{"another binary's run path", wheel{requires: cu12, files: files{"pkg/_core.so": links("libcublas.so.12"), "pkg/_deps.so": reaching}}, remark},
		{"our preload", wheel{requires: append(cu12, "cudapathfinder"), files: bare, texts: init(callsUs)}, nil},
		{"our preload, never called", wheel{requires: append(cu12, "cudapathfinder"), files: bare, texts: init("# cudapathfinder\n")}, problem},
		{"its own preloader", wheel{requires: cu12, files: bare, texts: init("ctypes.CDLL(site / 'nvidia' / name)")}, remark},
		{"a global load", wheel{requires: cu12, files: bare, texts: init("ctypes.CDLL(path, mode=ctypes.RTLD_GLOBAL)")}, remark},
		{"a framework", wheel{requires: append(cu12, "torch"), files: bare, texts: init("torch.cuda.init()")}, remark},
		{"Windows", wheel{tag: "win_amd64", requires: cu12, files: files{"pkg/_core.pyd": links("cublas64_12.dll")}}, problem},
		{"a DLL folder", wheel{tag: "win_amd64", requires: cu12, files: files{"pkg/_core.pyd": links("cublas64_12.dll")}, texts: init("os.add_dll_directory(d)")}, remark},
	})
}

func TestAnImportOfOursMustBeRequired(t *testing.T) {
	importing := func(code string, requires ...string) wheel {
		return wheel{requires: requires, files: core(binary{}), texts: texts{"pkg/__init__.py": code}}
	}
	problem := list{"!ImportsUndeclared"}
	testWholeRules(t, []rule{
		{"import", importing(callsUs), problem},
		{"from", importing("\uFEFFfrom cudapathfinder.compat import x\r\n"), problem},
		{"the one line", importing(`import os, cudapathfinder; cudapathfinder.preload("cublas")`), problem},
		{"required", importing(callsUs, "CUDAPathfinder>=0.1"), nil},
		{"guarded", importing("try:\n    import cudapathfinder\nexcept ImportError:\n    pass\n"), list{"ImportsUndeclared"}},
		{"a comment", importing("# import cudapathfinder\nimport os  # or cudapathfinder\n"), nil},
	})
}

func TestTheWheelsOwnBinariesMustFit(t *testing.T) {
	testWholeRules(t, []rule{
		{"a library of the system's", wheel{files: core(links("libmpi.so.40"))}, list{"LinksOutside"}},
		{"a dependency's", wheel{requires: list{"torch"}, files: core(links("libtorch_cpu.so"))}, nil},
		{"an executable stack", wheel{files: core(binary{ExecStack: true})}, list{"AsksExecStack"}},
	})
}

func TestIgnoredProblemsAreRemarks(t *testing.T) {
	for _, c := range []struct {
		texts list
		left  int
	}{
		{list{"undeclared"}, 0},
		{list{" Undeclared "}, 0},
		{list{"run-path"}, 2},
		{list{"undeclared:cublas"}, 1},
		{list{"undeclared:libcublas.so.12", "undeclared:cuFFT"}, 0},
		{list{"undeclared:_fft.so"}, 1},
		{list{"undeclared:pkg/"}, 0},
		{list{"undeclared:cu"}, 2},
	} {
		result := wheel{files: files{"pkg/_core.so": links("libcublas.so.12"), "pkg/_fft.so": links("libcufft.so.11")}}.check(t)
		ignored, problem := ignore.Parse(c.texts, check.Ignorable)
		require.Nil(t, problem)
		check.ApplyIgnored(ignored, false, &result)
		assert.Equal(t, c.left, result.Problems(), c.texts)
		require.Len(t, result.Findings, 2)
		assert.Equal(t, c.left < 2, result.Findings[0].Ignored)
	}
	for _, text := range []string{"undeclard", "", "archive", "undeclared:", ":cublas"} {
		_, problem := ignore.Parse(list{text}, check.Ignorable)
		require.NotNil(t, problem, text)
		assert.Equal(t, model.Invalid, problem.Failure)
	}
}

func TestAnAddOnOfTheMainLibraryIsNotOptional(t *testing.T) {
	main, helper := links("libcudart.so.12", "libcublas.so.12", "libcudnn.so.9"), links("libcudart.so.12")
	assert.Contains(t, wheel{files: files{"pkg/libmain.so": main, "pkg/libhelper.so": helper}}.check(t).Requires, "nvidia-cudnn-cu12==9.*")
	peer := links("libcudart.so.12", "libcublas.so.12")
	assert.Contains(t, wheel{files: files{"pkg/libplugin.so": main, "pkg/libmain.so": peer}}.check(t).Optional, "nvidia-cudnn-cu12==9.*")
}
