package doctor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session/sessiontest"
)

// framework installs "trainer". Its build for the CPU, with a major of zero, lacks the half for CUDA.
func framework(m machine, version string, major int, requires ...string) {
	files := []string{m.Library("trainer/libcore.so", binary{Defines: []string{"start"}})}
	if major != 0 {
		m.CUDART(major)
		needed := []string{"libcore.so", fmt.Sprintf("libcudart.so.%d", major)}
		files = append(files, m.Library("trainer/libcore_cuda.so", binary{Needed: needed, RunPath: "$ORIGIN:" + toWheels}))
	}
	m.Distribution("trainer", version, requires, append(files, m.File("trainer/__init__.py", ""))...)
}

func companion(m machine, name, requirement, calls string, needed ...string) {
	core := binary{Needed: append(needed, "libcore.so"), Imports: map[string][]string{"": {calls}}}
	m.Package(name, []string{requirement}, m.Library(name+"/_C.so", core))
}

func withGPU() machine {
	m := sessiontest.New()
	m.Driver("580.65.06")
	return m
}

func TestACauseBetweenPackagesStandsForWhatFollows(t *testing.T) {
	for _, c := range []struct {
		name  string
		setUp func(machine)
		want  []string
		// says is part of the first finding's words, and fix its command.
		says, fix string
	}{
		{"companions that fit", func(m machine) {
			framework(m, "2.0", 12)
			companion(m, "a", "trainer==2.0", "start", "libcudart.so.12")
		}, nil, "", ""},
		{"a framework that was downgraded", func(m machine) {
			framework(m, "1.0", 12)
			companion(m, "a", "trainer==2.0", "stop", "libcudart.so.13")
			companion(m, "b", "trainer==2.0", "start", "libcudart.so.13")
		}, []string{"broken-requirement: a b"}, "trainer 1.0 is installed", "pip install trainer==2.0"},
		{"and what it brought along", func(m machine) {
			framework(m, "1.0", 12, "kernels==1.0")
			linking(m, "kernels", "libcudart.so.12")
			companion(m, "a", "trainer==2.0", "stop", "libcudart.so.13")
			m.Package("b", []string{"trainer==2.0", "kernels>=2"}, m.Library("b/_C.so", binary{Needed: []string{"libcore.so"}}))
		}, []string{"broken-requirement: a b"}, "trainer==2.0", `pip install trainer==2.0 "kernels>=2"`},
		{"a stray release that has pins of its own", func(m machine) {
			framework(m, "1.0", 12, "kernels==0.5")
			linking(m, "kernels", "libcudart.so.12")
			companion(m, "a", "trainer==2.0", "start")
			companion(m, "b", "trainer==2.0", "start")
		}, []string{"broken-requirement: a b trainer"}, "trainer 1.0 is installed", "pip install trainer==2.0"},
		{"a library's wheel, which the package above links too", func(m machine) {
			m.CUDART(12)
			needed := binary{Needed: []string{"libpool.so", "libcudart.so.12"}, RunPath: toWheels}
			m.Package("pool", []string{"libpool-cu12"}, m.Library("pool/_C.so", needed))
			m.Package("frames", []string{"pool"}, m.Library("frames/_C.so", needed))
		}, []string{"broken-requirement: pool frames"}, "libpool-cu12 is not installed", "pip install libpool-cu12"},
		{"a package that only bundles a library of the same name", func(m machine) {
			framework(m, "2.0", 12)
			m.Package("a", nil, m.Plain("a/_C.so", "libcore.so", "libcudart.so.13"))
		}, []string{"unmet-need: a"}, "libcudart.so.13", `pip install "nvidia-cuda-runtime==13.*"`},
		{"a release that is too old for a pin and for a neighbour", func(m machine) {
			m.Wheel("nvidia-nvjitlink-cu12", "12.1.105", m.Plain("nvidia/nvjitlink/lib/libnvJitLink.so.12"))
			m.Wheel("nvidia-cusparse-cu12", "12.3.1.170", m.Library("nvidia/cusparse/lib/libcusparse.so.12", binary{
				Imports: map[string][]string{"libnvJitLink.so.12": {"__nvJitLinkCreate_12_4"}}, RunPath: "$ORIGIN/../../nvjitlink/lib",
			}))
			core := m.Library("a/_C.so", binary{Needed: []string{"libcusparse.so.12"}, RunPath: "$ORIGIN/../nvidia/cusparse/lib"})
			m.Package("a", []string{"nvidia-nvjitlink-cu12==12.4.127"}, core)
		}, []string{"mismatch: a"}, "__nvJitLinkCreate_12_4", "pip install nvidia-nvjitlink-cu12==12.4.127"},
		{"a framework that is cut short", func(m machine) {
			framework(m, "2.0", 12)
			m.Disk.Write(sessiontest.InSite("trainer/libcore_cuda.so"), []byte("\x7fELF"), false)
			uses := func(file string, more ...string) string {
				needed := append(more, "libcore.so", "libcore_cuda.so")
				return m.Library(file, binary{Needed: needed, RunPath: "$ORIGIN/../trainer", Imports: map[string][]string{"": {"launch"}}})
			}
			m.Package("a", []string{"trainer", "nvidia-cuda-runtime-cu12"}, uses("a/_C.so"), uses("a/_media.so", "libsox.so"))
		}, []string{"damaged-file: a"}, "libcore_cuda.so", "pip install --force-reinstall --no-deps trainer==2.0"},
		{"another major's build over the one that is required", func(m machine) {
			m.CUDART(12)
			for name, needed := range map[string][]string{"arrays-cuda12x": {"libcudart.so.12"}, "arrays-cuda13x": {"libcudart.so.12", "libm.so.6"}} {
				m.Distribution(name, "1.0", nil, m.Library("arrays/_C.so", binary{Needed: needed, RunPath: toWheels, Strings: []string{strings.Repeat(name, 99*len(needed))}}))
			}
			m.Package("app", []string{"arrays-cuda12x"})
		}, []string{"collision: arrays-cuda12x arrays-cuda13x"}, "overwritten",
			"pip uninstall -y arrays-cuda13x && pip install --force-reinstall --no-deps arrays-cuda12x==1.0"},
		{"and the release of a helper that it brought along", func(m machine) {
			m.CUDART(12)
			m.Distribution("bindings", "13.0", []string{"nvidia-cuda-runtime-cu12"})
			for _, major := range []string{"12", "13"} {
				core := m.Library("arrays/_C.so", binary{Needed: []string{"libcudart.so." + major}, RunPath: toWheels, Strings: []string{strings.Repeat(major, int(major[1])*99)}})
				m.Distribution("arrays-cuda"+major+"x", "1.0", []string{"bindings==" + major + ".*"}, core)
			}
		}, []string{"broken-requirement: arrays-cuda12x", "collision: arrays-cuda12x arrays-cuda13x"}, "bindings 13.0 is installed",
			`pip uninstall -y arrays-cuda13x && pip install --force-reinstall --no-deps arrays-cuda12x==1.0 && pip install "bindings==12.*"`},
		{"a companion for a later major", func(m machine) {
			framework(m, "2.0", 12)
			companion(m, "a", "trainer", "start", "libcudart.so.13")
		}, []string{"other-framework: a"}, "with CUDA 13", ""},
		{"one that picks its file by the framework's major", func(m machine) {
			framework(m, "2.0", 13)
			m.Package("a", []string{"trainer"}, m.Plain("a/libquant_cuda126.so", "libcudart.so.12"), m.Plain("a/libquant_cpu.so"))
		}, []string{"other-framework: a"}, "is for CUDA 13", ""},
		{"one that links a framework without requiring it", func(m machine) {
			m.CUDART(12)
			m.Package("trainer", nil, m.Library("trainer/libtrainer.so", binary{Needed: []string{"libcudart.so.12"}, RunPath: toWheels}))
			m.Package("a", nil, m.Library("a/_C.so", binary{Needed: []string{"libtrainer.so"}, Imports: map[string][]string{"": {"stop"}}}))
		}, []string{"other-framework: a"}, "needs stop", ""},
		{"a library that only shares a first word with an absent requirement", func(m machine) {
			m.CUDART(12)
			m.Package("a", []string{"torch-tb-profiler"}, m.Library("a/_C.so", binary{Needed: []string{"libcudart.so.12", "libtorch_cpu.so"}, RunPath: toWheels}))
		}, []string{"missing-dependency: a"}, "libtorch_cpu.so", ""},
		{"a plug-in outside its core's bounds", func(m machine) {
			m.CUDART(12)
			linking(m, "arrays-cuda12-plugin", "libcudart.so.12")
			m.Distribution("arrays", "2.0", []string{`arrays-cuda12-plugin==2.0; extra == "cuda12"`})
		}, []string{"broken-requirement: arrays-cuda12-plugin"}, "arrays[cuda12] 2.0 requires", "pip install arrays-cuda12-plugin==2.0"},
		{"a requirement of a package that has no CUDA of its own", func(m machine) {
			framework(m, "1.0", 12)
			m.Package("app", []string{"trainer>=2"})
		}, []string{"~broken-requirement: trainer"}, "app 1.0 requires", `pip install "trainer>=2"`},
		{"a loaded copy past a pin", func(m machine) {
			framework(m, "1.0", 12, "nvidia-cuda-runtime-cu12==12.0.1")
		}, []string{"broken-requirement: trainer"}, "requires nvidia-cuda-runtime-cu12==12.0.1", "pip install nvidia-cuda-runtime-cu12==12.0.1"},
		{"a bundled library without its parts", func(m machine) {
			m.CUDART(12)
			front := m.Library("a/libcudnn-463fd6d5.so.8.9.7", binary{Strings: []string{"libcudnn_ops_infer.so.8"}})
			m.Package("a", nil, front, m.Library("a/_C.so", binary{Needed: []string{"libcudnn-463fd6d5.so.8.9.7", "libcudart.so.12"}, RunPath: "$ORIGIN:" + toWheels}))
		}, []string{"missing-dependency: a"}, "without its parts", `pip install "nvidia-cudnn-cu12==8.*"`},
		{"a bundled driver", func(m machine) {
			m.CUDART(12)
			copied := m.Plain("a/libcuda-1a2b3c4d.so.550.54.15")
			m.Package("a", nil, copied, m.Library("a/_C.so", binary{Needed: []string{"libcuda-1a2b3c4d.so.550.54.15", "libcudart.so.12"}, RunPath: "$ORIGIN:" + toWheels}))
		}, []string{"foreign-driver-file: a"}, "another machine's driver", ""},
		{"a conda package that pip removed", func(m machine) {
			m.File("/env/conda-meta/history", "")
			m.File("/env/conda-meta/cuda-version-12.9-h0.json", "{}")
			m.File("/env/conda-meta/pytorch-2.8.0-cuda129.json", `{"depends": ["libcublas"], "files": ["lib/python3.12/site-packages/torch-2.8.0.dist-info/RECORD"]}`)
		}, []string{"damaged-wheel:"}, "conda still lists pytorch 2.8.0",
			"conda remove --force pytorch && CONDA_PKGS_DIRS=/env/.pkgs conda install -c conda-forge pytorch cuda-version=12"},
		{"a library that a dependency's users load", func(m machine) {
			m.CUBLAS(12)
			linking(m, "trainer", "libcublas.so.12")
			m.Package("engine", nil, m.Library("engine/_C.so", binary{Strings: []string{"libcublas.so.12"}}))
			m.Package("scribe", []string{"trainer", "engine"})
		}, nil, "", ""},
		{"but not if the user chose it too", func(m machine) {
			m.CUBLAS(12)
			linking(m, "trainer", "libcublas.so.12")
			m.Package("engine", nil, m.Library("engine/_C.so", binary{Strings: []string{"libcublas.so.12"}}))
			m.Package("scribe", []string{"trainer", "engine"})
			m.File("engine-1.0.dist-info/REQUESTED", "")
		}, []string{"unmet-need: engine"}, "where the loader doesn't look", "cudapathfinder activate engine"},
		{"a library that can't be opened late", func(m machine) {
			m.CUDART(12)
			m.Package("a", nil, m.Library("a/_C.so", binary{Needed: []string{"libcudart.so.12"}, RunPath: toWheels, NoOpen: true}))
		}, []string{"mismatch: a"}, "nodlopen", ""},
		{"a companion for another release", func(m machine) {
			framework(m, "2.0", 12)
			companion(m, "a", "trainer", "stop", "libcudart.so.12")
		}, []string{"other-framework: a"}, "needs stop, which trainer 2.0 lacks", ""},
		{"a framework for the CPU", func(m machine) {
			framework(m, "2.0+cpu", 0)
			companion(m, "a", "trainer", "start", "libcore_cuda.so", "libcudart.so.12")
		}, []string{"cpu-framework: a"}, "is for the CPU", ""},
		{"a build for the CPU, by itself", func(m machine) { framework(m, "2.0+cpu", 0) }, []string{"~no-cuda:"}, "no CUDA in it", ""},
		{"a requirement that has nothing to do with CUDA", func(m machine) {
			framework(m, "2.0", 12, "requests>=9")
			m.Distribution("requests", "2.0", nil)
		}, nil, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := withGPU()
			c.setUp(m)
			d := diagnose(t, m)
			require.Equal(t, c.want, summary(d))
			if c.want != nil {
				assert.Contains(t, report.Cause(d.Findings[0].Reason), c.says)
				assert.Equal(t, c.fix, strings.Join(d.Findings[0].Cure.Commands, ""))
			}
		})
	}
}

func TestANamedPackageWithNoCUDA(t *testing.T) {
	m := withGPU()
	m.Package("arrays", []string{`arrays-cuda13-plugin[with-cuda]; extra == "cuda13"`})
	m.Package("plain", nil, m.Plain("plain/_core.so"))
	d := diagnose(t, m, "arrays", "plain")
	assert.Equal(t, []string{"no-cuda: arrays", "~no-cuda: plain"}, summary(d))
	assert.Contains(t, d.Cure.Commands[0], "arrays[cuda13]")
}

func TestTheFirstScreenSaysWhatToDo(t *testing.T) {
	m := withGPU()
	framework(m, "1.0", 12)
	companion(m, "a", "trainer==2.0", "stop")
	m.Package("b", nil, m.Library("b/_C.so", binary{Needed: []string{"libcufft.so.11", "libcudart.so.12"}, RunPath: toWheels + ":$ORIGIN/../nvidia/cufft/lib"}))
	m.Package("c", nil, m.Library("c/_C.so", binary{Needed: []string{"libcublas.so.12", "libcudart.so.12"}, RunPath: toWheels}))
	for _, name := range []string{"d", "e", "f"} {
		linking(m, name, "libcudart.so.12")
	}
	d := diagnose(t, m)
	text := report.Style{}.Diagnosis(d, "1.0", "3.12")
	assert.Equal(t, 1, strings.Count(text, "pip install"), text)
	assert.Contains(t, text, "\nTo fix them all, run:\n    "+d.Cure.Commands[0]+"\n\n3 packages have a problem: a, b and c.\n4 packages are ok: ")
	for _, part := range []string{"trainer", "nvidia-cufft-cu12", "nvidia-cublas-cu12"} {
		assert.Contains(t, d.Cure.Commands[0], part)
	}
	assert.Regexp(t, `(?m)^f 1.0 +CUDA 12  ok`, report.Style{All: true}.Diagnosis(d, "1.0", "3.12"))
}

func TestNoInstallCuresABinaryOfTwoMajors(t *testing.T) {
	m := withGPU()
	linking(m, "a", "libcudart.so.12", "libcublas.so.13")
	text := report.Style{}.Diagnosis(diagnose(t, m), "1.0", "3.12")
	assert.Contains(t, text, "belong to different CUDA majors")
	assert.NotContains(t, text, "pip install")
	assert.NotContains(t, text, "call")
}

func TestAPackageThatMayOpenAShadowedLibraryIsNotOK(t *testing.T) {
	m := withGPU()
	m.Wheel("nvidia-nvjitlink-cu12", "12.9.86", m.Plain("nvidia/nvjitlink/lib/libnvJitLink.so.12"))
	m.Package("a", []string{"nvidia-nvjitlink-cu12"})
	d := diagnose(t, m)
	assert.Equal(t, model.Sound, d.VerdictOf(d.Packages[0]))
	m.Plain("/old/libnvJitLink.so.12")
	m.Setenv("LD_LIBRARY_PATH", "/old")
	d = diagnose(t, m)
	assert.Equal(t, []string{"shadowed:"}, summary(d))
	assert.Equal(t, model.Unverified, d.VerdictOf(d.Packages[0]))
}

func TestAGivenMajorSaysWhatWasLeftOut(t *testing.T) {
	m := withGPU()
	framework(m, "2.0", 12)
	m.Options.CUDA = "13"
	assert.Contains(t, report.Style{}.Diagnosis(diagnose(t, m), "1.0", "3.12"), "No installed package uses CUDA 13.")
}

func TestAPackageThatMayOpenADamagedLibraryIsNotOK(t *testing.T) {
	m := withGPU()
	m.CUDART(12)
	m.Wheel("nvidia-nccl-cu12", "2.27.3", m.Plain("nvidia/nccl/lib/libnccl.so.2"))
	m.Wheel("nvidia-nccl-cu11", "2.21.5", m.Plain("nvidia/nccl/lib/libnccl.so.2", "libm.so.6"))
	m.Package("a", []string{`nvidia-nccl-cu12; extra == "many"`}, m.Library("a/_C.so", binary{Needed: []string{"libcudart.so.12"}, RunPath: toWheels}))
	d := diagnose(t, m)
	assert.Equal(t, []string{"collision:"}, summary(d))
	assert.Contains(t, report.Style{}.Diagnosis(d, "1.0", "3.12"), "unverified: it lacks nccl")
}
