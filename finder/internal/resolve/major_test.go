package resolve_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/resolve"
	"cudapathfinder/finder/internal/session/sessiontest"
)

func callFrom(m *machine, requires []string, binaries ...string) {
	m.Options.Caller = m.Package("pkg", requires, binaries...)
}

func requiring(requirements ...string) func(*machine) {
	return func(m *machine) { callFrom(m, requirements) }
}

func TestWhoDecidesTheMajor(t *testing.T) {
	for _, c := range []struct {
		name    string
		arrange func(*machine)
		major   int
		by      model.Decider
	}{
		{"nobody", func(*machine) {}, 13, model.BySearchOrder},
		{"the driver", func(m *machine) { m.Driver("550.54.15") }, 12, model.BySearchOrder},
		{"what is loaded", func(m *machine) { m.Load(m.CUDART(12)) }, 12, model.BySearchOrder},
		{"a requirement's name", requiring("nvidia-cublas-cu12"), 12, model.ByCaller},
		{"any package's name", requiring("libraft-cu12"), 12, model.ByCaller},
		{"a name in another style", requiring("cupy-cuda12x"), 12, model.ByCaller},
		{"a range", requiring("cuda-toolkit[cublas]>=12.4,<13"), 12, model.ByCaller},
		{"a name with no suffix", requiring("nvidia-cublas"), 13, model.ByCaller},
		{"the only extra", requiring(`nvidia-cublas-cu12; extra == "gpu"`), 12, model.ByCaller},
		{"two requirements together", requiring("cuda-toolkit>=12", "nvidia-cudnn-cu12"), 12, model.ByCaller},
		{"not an extra against a requirement", requiring("nvidia-cublas-cu12", `nvidia-cublas; extra == "new"`), 12, model.ByCaller},
		{"not extras for both", requiring(`nvidia-cublas-cu12; extra == "old"`, `nvidia-cublas; extra == "new"`), 13, model.BySearchOrder},
		{"not a range of both", requiring("cuda-toolkit[cublas]>=12,<14"), 13, model.BySearchOrder},
		{"not another platform's", requiring(`nvidia-cublas-cu12; sys_platform == "win32"`), 13, model.BySearchOrder},
		{"a link", func(m *machine) { callFrom(m, nil, m.Plain(extension, "libcudart.so.12")) }, 12, model.ByCaller},
		{"a string", func(m *machine) {
			callFrom(m, nil, m.Library(extension, binary{Strings: []string{"libcublas.so.12"}}))
		}, 12, model.ByCaller},
		{"a link before a requirement", func(m *machine) {
			callFrom(m, []string{"nvidia-cublas"}, m.Plain(extension, "libcudart.so.12"))
		}, 12, model.ByCaller},
		{"in a large package too", func(m *machine) {
			many := slices.Repeat(files(m.File("pkg/data.txt", "")), 10_000)
			callFrom(m, []string{"nvidia-cublas"}, append(many, m.Plain(extension, "libcudart.so.12"))...)
		}, 12, model.ByCaller},
		{"a requirement among links to both", func(m *machine) {
			callFrom(m, []string{"nvidia-cublas-cu12"}, m.Plain(extension, "libcudart.so.13"), m.Plain("pkg/_old.so", "libcudart.so.12"))
		}, 12, model.ByCaller},
		{"a bundled library", func(m *machine) { callFrom(m, nil, m.Plain("pkg.libs/libcudart-0a1b2c3d.so.12")) }, 12, model.ByCaller},
		{"not an extra that isn't in use", requiring(`nvidia-cublas-cu12; extra == "test"`, `pytest; extra == "test"`), 13, model.BySearchOrder},
		{"the extra that is in use", requiring(`nvidia-cublas-cu12; extra == "old"`, `nvidia-cublas>=13.9; extra == "new"`), 12, model.ByCaller},
		{"the extra that another package asks for", func(m *machine) {
			callFrom(m, []string{`nvidia-cublas-cu12; extra == "old"`, `nvidia-cublas; extra == "new"`})
			m.Package("app", []string{"pkg[old]"})
		}, 12, model.ByCaller},
		{"a major within its own name", func(m *machine) {
			m.Options.Caller = m.Package("tensorrt-cu12-bindings", nil)
		}, 12, model.ByCaller},
		{"the newer of two dist-infos", func(m *machine) {
			callFrom(m, []string{"nvidia-cublas"})
			m.Distribution("pkg", "2.0", []string{"nvidia-cublas-cu12"}, m.Options.Caller)
		}, 12, model.ByCaller},
		{"not a tool's wheel", requiring("nvidia-cuda-nvdisasm", "nvidia-cublas-cu12"), 12, model.ByCaller},
		{"nor a tool's extra", requiring("cuda-toolkit[nvdisasm]==13.*", "nvidia-cublas-cu12"), 12, model.ByCaller},
		{"a wheel with tools and a library", requiring("nvidia-cuda-nvcc-cu12"), 12, model.ByCaller},
		{"not a leftover dist-info", func(m *machine) {
			callFrom(m, []string{"nvidia-cublas-cu12"}, sessiontest.InSite("pkg/_gone.so"))
		}, 13, model.BySearchOrder},
		{"not strings of both", func(m *machine) {
			both := m.Library(extension, binary{Strings: []string{"libcudart.so.12", "libcudart.so.13"}})
			callFrom(m, []string{`nvshmem4py-cu13; extra == "comm"`}, both)
		}, 13, model.BySearchOrder},
		{"a GPU that 13 has dropped", func(m *machine) { m.Setenv("CUDAPATHFINDER_GPU", "7.0") }, 12, model.BySearchOrder},
		{"not a script", func(m *machine) {
			callFrom(m, []string{"nvidia-cublas-cu12"})
			m.Options.Caller = m.File("/home/train.py", "")
		}, 13, model.BySearchOrder},
		{"the caller before what is loaded", func(m *machine) {
			m.Load(m.CUDART(13))
			callFrom(m, []string{"nvidia-cublas-cu12"})
		}, 12, model.ByCaller},
		{"the variable before the caller", func(m *machine) {
			m.Setenv("CUDAPATHFINDER_CUDA", "13")
			callFrom(m, []string{"nvidia-cublas-cu12"})
		}, 13, model.ByVariable},
		{"the argument before the variable", func(m *machine) {
			m.Setenv("CUDAPATHFINDER_CUDA", "13")
			m.Options.CUDA = "cu12"
		}, 12, model.ByArgument},
		{"beside a toolkit's static library", func(m *machine) {
			m.File("/tk/version.json", `{"cuda": {"version": "12.4.1"}}`)
			m.Options.Beside = m.File("/tk/lib64/libcudadevrt.a", "")
		}, 12, model.ByBeside},
		{"beside a folder of headers", func(m *machine) {
			m.File("/tk/include/cuda_runtime.h", "")
			m.File("/tk/include/cuda_runtime_api.h", "#define CUDART_VERSION 12040\n")
			m.Options.Beside = "/tk/include"
		}, 12, model.ByBeside},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := sessiontest.New()
			m.CUBLAS(12)
			m.CUBLAS(13)
			c.arrange(m)
			plan, _, problem := m.Session(t).Resolver.Resolve(load("cublas"))
			require.Nil(t, problem)
			assert.Equal(t, c.major, plan.Found[0].CUDA)
			assert.Equal(t, c.by, plan.Major.By)
		})
	}
}

func TestTheCallersMajorIsAPreference(t *testing.T) {
	for12 := requiring("nvidia-cublas-cu12>=12.2", "nvidia-cuda-runtime-cu12>=12.8")
	run(t, []row{
		{name: "it settles a shared SONAME", request: load("libcurand.so.10"), arrange: func(m *machine) []string {
			for12(m)
			m.CURAND(13)
			return files(m.CURAND(12))
		}},
		{name: "a binary's owner is the caller", request: loadFor(), arrange: func(m *machine) []string {
			m.Package("pkg", []string{"nvidia-curand-cu12"}, m.Plain(extension, "libcurand.so.10"))
			m.CURAND(13)
			return files(m.CURAND(12))
		}},
		{name: "another major will do", request: load("cublas"), warnings: warns(model.NotCallersMajor{}), arrange: func(m *machine) []string {
			for12(m)
			return withLt(m.CUBLAS(13))
		}},
		{name: "also for an optional request", request: optional(load("cublas")), warnings: warns(model.NotCallersMajor{}), arrange: func(m *machine) []string {
			for12(m)
			return withLt(m.CUBLAS(13))
		}},
		{name: "which keeps to it if any of it is there", request: optional(load("cublas", "curand")), arrange: func(m *machine) []string {
			for12(m)
			m.CUBLAS(13)
			m.CURAND(13)
			return withLt(m.CUBLAS(12))
		}},
		{name: "a loaded shared SONAME is all there is", request: load("curand"), warnings: warns(model.LoadedOtherMajor{}), arrange: func(m *machine) []string {
			for12(m)
			m.CURAND(12)
			m.Load(m.CURAND(13))
			return files(m.CURAND(13))
		}},
		{name: "so is its minimum", request: load("cudart"), warnings: warns(model.OlderThanRequired{}), arrange: func(m *machine) []string {
			for12(m)
			return files(m.CUDART(12))
		}},
		{name: "which a later copy may meet", request: load("cudart"), arrange: func(m *machine) []string {
			for12(m)
			m.CUDART(12)
			m.File("/usr/local/cuda/version.json", `{"cuda_cudart": {"version": "12.9.79"}}`)
			return files(m.Plain(toolkit + "libcudart.so.12"))
		}},
	})
}

func TestWarningsAboutTheMajor(t *testing.T) {
	run(t, []row{
		{name: "a guess", request: load("cudart"), warnings: warns(model.GuessedMajor{}), arrange: func(m *machine) []string {
			m.CUDART(12)
			return files(m.CUDART(13))
		}},
		{name: "no guess where only one would do", request: load("cudart", "curand"), arrange: func(m *machine) []string {
			m.CUDART(13)
			return files(m.CUDART(12), m.CURAND(12))
		}},
		{name: "a driver that is too old", request: loadFor(), warnings: warns(model.DriverTooOld{}), arrange: func(m *machine) []string {
			m.Driver("550.54.15")
			m.Plain(extension, "libcudart.so.13")
			return files(m.CUDART(13))
		}},
		{name: "two majors in one call", request: load("libcudart.so.12", "libcublas.so.13"), failure: model.Conflict, reason: model.MajorConflict{},
			arrange: func(m *machine) []string { return files(m.CUDART(12), m.CUBLAS(13)) }},
	})
}

func TestAMissIsForTheCallersMajorAndTheTraceSaysWhoDecided(t *testing.T) {
	m := sessiontest.New()
	m.CUDART(13)
	callFrom(m, []string{"nvidia-cufft-cu12"})
	plan, trace, problem := m.Session(t).Explain(load("cufft"))
	assert.Contains(t, problem.Cure.Commands[0], "nvidia-cufft-cu12")
	assert.Contains(t, report.Style{}.Explanation(plan, problem, trace), "CUDA 12, set by the calling package pkg.")
}

func TestAViewsMajorFollowsTheSameRule(t *testing.T) {
	for _, c := range []struct {
		name     string
		arrange  func(*machine)
		major    int
		warnings []model.Warning
	}{
		{"a guess", func(m *machine) { m.CUDART(12) }, 13, warns(model.GuessedMajor{})},
		{"the caller", func(m *machine) { m.CUDART(12); requiring("nvidia-cublas-cu12")(m) }, 12, nil},
		{"the caller's is absent", requiring("nvidia-cublas-cu12"), 13, warns(model.NotCallersMajor{})},
		{"beside", func(m *machine) { m.Options.Beside = m.CUDART(12) }, 12, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := sessiontest.New()
			m.CUDART(13)
			c.arrange(m)
			s := m.Session(t)
			cudart, _ := s.Inventory.LookUp(model.Library, "cudart")
			major, warnings, problem := s.Resolver.ChooseMajor(resolve.MajorClues{Wanted: []inventory.Target{cudart}, Settle: true})
			require.Nil(t, problem)
			assert.Equal(t, c.major, major.Number)
			assert.Equal(t, typesOf(c.warnings), typesOf(warnings))
		})
	}
}

func TestNVMLIsAskedOnlyWhereTheGPUCouldSettleTheMajor(t *testing.T) {
	for _, c := range []struct {
		name, driver, gpu string
		arrange           func(*machine)
		major             int
		asks              bool
	}{
		{"a V100", "580.95", "7.0", func(m *machine) { m.CUDART(12) }, 12, true},
		{"a V100, and 12 from a later source", "580.95", "7.0", func(m *machine) { m.Plain(toolkit + "libcudart.so.12") }, 12, true},
		{"a T4", "580.95", "7.5", func(m *machine) { m.CUDART(12) }, 13, true},
		{"no other major", "580.95", "7.0", func(*machine) {}, 13, false},
		{"a driver that runs no such GPU", "590.44", "7.5", func(m *machine) { m.CUDART(12) }, 13, false},
		{"a driver too old for 13", "570.86", "7.0", func(m *machine) { m.CUDART(12) }, 12, false},
		{"a caller that tells", "580.95", "7.0", func(m *machine) { m.CUDART(12); requiring("nvidia-cublas")(m) }, 13, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := sessiontest.New()
			m.CUDART(13)
			m.Driver(c.driver)
			m.Plain(sessiontest.System + "/libnvidia-ml.so.1")
			c.arrange(m)
			s, asked := m.Session(t), false
			s.Inventory.Hardware.AskNVML = func(string) model.NVMLAnswer {
				asked = true
				return model.NVMLAnswer{GPUs: []model.NVMLDevice{{Name: "GPU", Capability: c.gpu}}}
			}
			plan, _, problem := s.Resolver.Resolve(load("cudart"))
			require.Nil(t, problem)
			assert.Equal(t, c.major, plan.Found[0].CUDA)
			assert.Equal(t, c.asks, asked)
		})
	}
}
