package view

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session/sessiontest"
)

func runtimeHeaders(m *machine, dir, number string) []string {
	return []string{m.File(dir+"/cuda_runtime.h", ""), m.File(dir+"/cuda_runtime_api.h", "#define CUDART_VERSION "+number+"\n")}
}

func withToolkit() *machine {
	m := sessiontest.New()
	m.Setenv("CUDA_HOME", "/tk")
	m.File("/tk/version.json", `{"cuda": {"version": "12.4.1"}, "cuda_nvcc": {"version": "12.4.1"}}`)
	m.Plain("/tk/lib64/libcudart.so.12")
	m.File("/tk/bin/nvcc", "")
	runtimeHeaders(m, "/tk/include", "12040")
	return m
}

func cudnnWheel(m *machine) {
	m.Wheel("nvidia-cudnn-cu12", "9.1.0", m.Plain("nvidia/cudnn/lib/libcudnn.so.9"), m.File("nvidia/cudnn/include/cudnn.h", ""))
}

func TestWhenAToolkitIsWhole(t *testing.T) {
	for _, c := range []struct {
		name  string
		setUp func(m *machine)
		want  string
	}{
		{"alone", func(*machine) {}, "/tk"},
		{"beside an add-on that compilers find", func(m *machine) {
			m.Plain(sessiontest.System + "/libcudnn.so.9")
			m.File("/usr/include/cudnn.h", "")
		}, "/tk"},
		{"beside an add-on's wheel", cudnnWheel, ""},
		{"beside an add-on's archive", func(m *machine) {
			m.Setenv("NCCL_HOME", "/nccl")
			m.Plain("/nccl/lib/libnccl.so.2")
		}, ""},
		{"with nothing for -lcuda", func(m *machine) { m.Driver("580.1") }, ""},
		{"with no driver, and a header to make a stub from", func(m *machine) { m.File("/tk/include/cuda.h", "") }, ""},
		{"with a stub for -lcuda", func(m *machine) {
			m.Driver("580.1")
			m.Plain("/tk/lib64/stubs/libcuda.so")
		}, "/tk"},
	} {
		m := withToolkit()
		c.setUp(m)
		s := m.Session(t)
		chosen, problem := choose(s, true)
		require.Nil(t, problem, c.name)
		assert.Equal(t, c.want, wholeToolkit(s.Inventory, chosen), c.name)
	}
}

func TestAViewHasAllOfTheToolkitAndTheAddOns(t *testing.T) {
	m := withToolkit()
	cudnnWheel(m)
	driver := m.Driver("580.1")
	for _, path := range []string{"bin/some-tool", "lib64/libmetis_static.a", "lib64/stubs/libcuda.so", "lib64/stubs/libnvidia-ml.so", "extras/x"} {
		m.File("/tk/"+path, "")
	}
	s := m.Session(t)
	chosen, problem := choose(s, true)
	require.Nil(t, problem)
	assert.Equal(t, map[string]string{
		"bin/nvcc": "/tk/bin/nvcc", "bin/some-tool": "/tk/bin/some-tool", "extras": "/tk/extras", "lib64": "lib",
		"include/cuda_runtime.h": "/tk/include/cuda_runtime.h", "include/cuda_runtime_api.h": "/tk/include/cuda_runtime_api.h",
		"include/cudnn.h": site + "nvidia/cudnn/include/cudnn.h", "lib/libcuda.so": driver,
		"lib/libcudnn.so": site + "nvidia/cudnn/lib/libcudnn.so.9", "lib/libcudnn.so.9": site + "nvidia/cudnn/lib/libcudnn.so.9",
		"lib/libcudart.so": "/tk/lib64/libcudart.so.12", "lib/libcudart.so.12": "/tk/lib64/libcudart.so.12",
		"lib/libmetis_static.a": "/tk/lib64/libmetis_static.a",
		"lib/stubs/libcuda.so":  "/tk/lib64/stubs/libcuda.so", "lib/stubs/libnvidia-ml.so": "/tk/lib64/stubs/libnvidia-ml.so",
		"targets/x86_64-linux/bin": "../../bin", "targets/x86_64-linux/include": "../../include", "targets/x86_64-linux/lib": "../../lib",
	}, toolkitContents(s.Inventory, chosen).links)
}

func TestABuildIsWarnedOfItsCompiler(t *testing.T) {
	for nvcc, want := range map[string]string{
		"":       `^there is no nvcc for CUDA 13\. To fix it, run:\n +pip install .*nvcc`,
		"13.5.1": `^nvcc 13\.5 .* doesn't match the runtime's headers 13\.2 .*\n +pip install .*nvcc`,
		"13.2.9": `^$`,
	} {
		m := sessiontest.New()
		m.Wheel("nvidia-cuda-runtime", "13.2.5", append(runtimeHeaders(m, "nvidia/cu13/include", "13020"), m.Plain("nvidia/cu13/lib/libcudart.so.13"))...)
		if nvcc != "" {
			m.Wheel("nvidia-cuda-nvcc", nvcc, m.File("nvidia/cu13/bin/nvcc", ""))
		}
		plan, problem := planEnvironment(m.Session(t), Purpose{Build: true})
		require.Nil(t, problem)
		assert.Regexp(t, want, warningText(plan.warnings))
	}
}

func TestLinkFlags(t *testing.T) {
	for _, c := range []struct {
		folder    string
		noRunPath bool
		want      string
	}{
		{"/a", false, "-L/a -l:libcublas.so.12 -Wl,--disable-new-dtags -Wl,-rpath,/a"},
		{"/a,b", false, "-L/a,b -l:libcublas.so.12 -Wl,--disable-new-dtags -Xlinker -rpath -Xlinker /a,b"},
		{"/a:b", false, "/a:b can't be put on a run path, because its name has a colon in it"},
		{"/a:b", true, "-L/a:b -l:libcublas.so.12 -Wl,--allow-shlib-undefined"},
	} {
		m := sessiontest.New()
		m.CUBLASIn(c.folder, 12)
		m.Options.Roots = []string{c.folder}
		flags, problem := Flags(m.Session(t), []string{"cublas"}, FlagOptions{Link: true, NoRunPath: c.noRunPath})
		if problem != nil {
			assert.Equal(t, c.want, report.Cause(problem.Reason))
		} else {
			assert.Equal(t, c.want, strings.Join(flags.Link, " "))
		}
	}
}
