package doctor_test

import (
	"fmt"
	"strings"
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

type (
	machine = *sessiontest.Machine
	binary  = hosttest.Binary
)

const toWheels = "$ORIGIN/../nvidia/cuda_runtime/lib:$ORIGIN/../nvidia/cublas/lib:$ORIGIN/../nvidia/nccl/lib:$ORIGIN/../nvidia/cu13/lib"

// linking installs a package whose run path leads to the wheels.
func linking(m machine, name string, needed ...string) {
	m.Package(name, nil, m.Library(name+"/_core.so", binary{Needed: needed, RunPath: toWheels}))
}

func diagnose(t *testing.T, m machine, packages ...string) *model.Diagnosis {
	d, problem := doctor.Examine(m.Session(t), doctor.Request{Request: facts.Request{Packages: packages}})
	require.Nil(t, problem)
	return d
}

// summary has a text such as "collision: a b" for each finding, and starts a remark with "~".
func summary(d *model.Diagnosis) (texts []string) {
	for _, f := range d.Findings {
		text := strings.TrimSpace(f.Check + ": " + strings.Join(f.Packages, " "))
		if f.Remark {
			text = "~" + text
		}
		texts = append(texts, text)
	}
	return texts
}

func TestEachCauseIsToldOnceAndNamesWhomItHurts(t *testing.T) {
	const runtime, cublas = "libcudart.so.12", "libcublas.so.12"
	for _, c := range []struct {
		name  string
		setUp func(machine)
		want  []string
	}{
		{"healthy", func(m machine) { linking(m, "a", runtime) }, nil},
		{"two packages lack one wheel", func(m machine) {
			linking(m, "a", cublas)
			linking(m, "b", cublas, "libcufft.so.11")
			linking(m, "c", runtime)
		}, []string{"unmet-need: a b"}},
		{"a package lacks several libraries of the system's", func(m machine) { linking(m, "a", runtime, "libmpi.so.40", "libnuma.so.1") },
			[]string{"missing-dependency: a"}},
		{"an add-on's library that nobody uses lacks two", func(m machine) {
			m.Wheel("cutensor-cu12", "2.9.0", m.Plain("cutensor/lib/libcutensor.so.2", "libnccl.so.2", cublas))
		}, []string{"~missing-dependency:"}},
		{"and once somebody does", func(m machine) {
			m.Wheel("cutensor-cu12", "2.9.0", m.Plain("cutensor/lib/libcutensor.so.2", "libnccl.so.2", cublas))
			m.Package("a", nil, m.Library("a/_core.so", binary{Needed: []string{"libcutensor.so.2"}, RunPath: "$ORIGIN/../cutensor/lib"}))
		}, []string{"missing-dependency: a"}},
		{"a bundled library names its original", func(m machine) {
			const renamed = "libnvrtc-a1f1e7d6.so.12.6.85"
			m.Package("a", nil, m.Library("a/_core.so", binary{Needed: []string{renamed}, RunPath: "$ORIGIN"}),
				m.Library("a/"+renamed, binary{Strings: []string{"libnvrtc.so.12"}}))
		}, nil},
		{"a wheel has lost a file", func(m machine) {
			m.Disk.Write(m.CUBLAS(12), []byte("cut"), false)
			linking(m, "a", cublas)
			linking(m, "b", runtime)
		}, []string{"damaged-wheel: a"}},
		{"a package's own binary is cut short", func(m machine) {
			core := m.Plain("a/_core.so", runtime)
			m.Package("a", []string{"nvidia-cuda-runtime-cu12"}, core)
			m.Disk.Write(core, []byte("cut"), false)
		}, []string{"damaged-wheel: a"}},
		{"two majors' wheels collide", func(m machine) {
			m.Wheel("nvidia-nccl-cu12", "2.27.3", m.Plain("nvidia/nccl/lib/libnccl.so.2"))
			m.Wheel("nvidia-nccl-cu13", "2.28.9", m.Plain("nvidia/nccl/lib/libnccl.so.2", "libm.so.6"))
			m.Options.Driver = "580.65.06"
			m.Package("a", []string{"nvidia-nccl-cu12"})
			m.Package("b", []string{"nvidia-nccl-cu13"})
		}, []string{"collision: b a"}},
		{"a CPU build overwrote the GPU build", func(m machine) {
			m.Wheel("a-gpu", "1.0", m.Plain("a/_core.so", "libm.so.6"), m.Library("a/libgpu.so", binary{Needed: []string{runtime}, RunPath: toWheels}))
			m.Wheel("a", "1.0", m.Plain("a/_core.so"))
		}, []string{"collision: a-gpu"}},
		{"and only its Python, since its binary has another name", func(m machine) {
			m.Wheel("a-gpu", "1.0", m.Library("a/_core.so", binary{Needed: []string{runtime}, RunPath: toWheels}), m.File("a/__init__.py", strings.Repeat("gpu", 999)))
			m.Wheel("a", "1.0", m.Plain("a/_core.abi3.so"), m.File("a/__init__.py", strings.Repeat("cpu", 888)))
		}, []string{"collision: a-gpu"}},
		{"a plug-in's core is of another release", func(m machine) {
			m.Package("sim", nil)
			m.Package("sim-gpu", []string{"sim==2.0"}, m.Library("sim_gpu/_core.so", binary{Needed: []string{runtime}, RunPath: toWheels}))
		}, []string{"broken-requirement: sim-gpu"}},
		{"a collision that has nothing to do with CUDA", func(m machine) {
			m.Wheel("a-headless", "1.0", m.Plain("a/_core.so", "libm.so.6"))
			m.Wheel("a", "1.0", m.Plain("a/_core.so"))
		}, []string{"~collision:"}},
		{"the driver is too old for one of them", func(m machine) {
			m.CUDART(13)
			linking(m, "a", "libcudart.so.13")
			linking(m, "b", runtime)
		}, []string{"old-driver: a"}},
		{"the driver lacks a part that it opens", func(m machine) {
			m.Library(sessiontest.System+"/libcuda.so.550.54.15", binary{SOName: "libcuda.so.1", Strings: []string{"libnvidia-ptxjitcompiler.so.1"}})
			linking(m, "a", runtime)
		}, []string{"driver-part: a"}},
		{"NVRTC is of a later minor than the driver", func(m machine) {
			m.Wheel("nvidia-cuda-nvrtc-cu12", "12.9.86", m.Plain("nvidia/cuda_nvrtc/lib/libnvrtc.so.12"))
		}, []string{"~ptx:"}},
		{"a plug-in seems optional", func(m machine) {
			core := m.Library("a/_core.so", binary{Needed: []string{runtime}, RunPath: toWheels})
			m.Package("a", []string{"nvidia-cuda-runtime-cu12"}, core, m.Plain("a/libtrt.so", "libnvinfer.so.10"))
		}, nil},
		{"a binary needs the package's own preloader", func(m machine) {
			m.CUBLAS(12)
			m.Distribution("a", "1.0", nil, m.Plain("a/_gpu.so", cublas), m.File("a/__init__.py", `def preload(): CDLL("nvidia/cublas")`))
		}, []string{"~unverified: a"}},
		{"list calls a library unusable", func(m machine) {
			m.Wheel("nvidia-cudnn-cu12", "8.9.7.29", m.Plain("nvidia/cudnn/lib/libcudnn.so.8", "libsqueeze.so.1"))
		}, []string{"unusable:"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := sessiontest.New()
			m.CUDART(12)
			m.Driver("550.54.15")
			c.setUp(m)
			assert.Equal(t, c.want, summary(diagnose(t, m)))
		})
	}
}

func TestADriverThatTheLoaderMisses(t *testing.T) {
	m := sessiontest.New()
	m.CUDART(12)
	m.Plain("/usr/local/nvidia/lib64/libcuda.so.1")
	linking(m, "a", "libcudart.so.12")
	assert.Equal(t, []string{"unreached-driver: a"}, summary(diagnose(t, m)))
	m.Setenv("LD_LIBRARY_PATH", "/usr/local/nvidia/lib64")
	assert.Empty(t, diagnose(t, m).Findings)
}

func TestOnlyPackagesThatUseCUDAAreExamined(t *testing.T) {
	m := sessiontest.New()
	m.CUDART(12)
	linking(m, "links", "libcudart.so.12")
	linking(m, "plain", "libz.so.1")
	m.Package("above", []string{"links"})
	m.Package("calls", nil, m.Library("calls/_core.so", binary{Imports: map[string][]string{"": {"cudaMalloc"}}}))
	m.Package("kernels", nil, m.Library("kernels/_core.so", binary{GPUCode: hosttest.GPUCode("sm_80")}))
	m.Package("names", nil, m.Library("names/_core.so", binary{Strings: []string{"libcuda.so.1"}}))
	m.Package("requires", []string{"nvidia-cuda-runtime-cu12"})
	names := func(d *model.Diagnosis) (names []string) {
		for _, p := range d.Packages {
			names = append(names, p.Package)
		}
		return names
	}
	assert.Equal(t, []string{"calls", "kernels", "links", "names", "requires"}, names(diagnose(t, m)))
	assert.Equal(t, []string{"above", "links"}, names(diagnose(t, m, "above")))
	_, problem := doctor.Examine(m.Session(t), doctor.Request{Request: facts.Request{Packages: []string{"absent"}}})
	assert.Equal(t, model.NoSuchPackage{Name: "absent"}, problem.Reason)
}

func TestTheWorkGrowsNoFasterThanThePackages(t *testing.T) {
	calls := func(count int) int {
		m := sessiontest.New()
		m.CUDART(12)
		for i := range count {
			linking(m, fmt.Sprint("gpu", i), "libcudart.so.12")
			linking(m, fmt.Sprint("cpu", i), "libm.so.6")
		}
		m.Disk.Calls = 0
		require.Len(t, diagnose(t, m).Packages, count)
		return m.Disk.Calls
	}
	assert.LessOrEqual(t, calls(100), 10*calls(10))
}

func TestTheReportFitsItsColumnsAndKeepsCommandsWhole(t *testing.T) {
	m := sessiontest.New()
	m.CUDART(12)
	linking(m, "a", "libcudart.so.12", "libcublas.so.12", "libcufft.so.11", "libcusolver.so.11", "libnvjpeg.so.12")
	d := diagnose(t, m)
	text := report.Style{Columns: 60}.Diagnosis(d, "1.0", "3.12")
	command := "    " + d.Findings[0].Cure.Commands[0]
	assert.True(t, strings.HasPrefix(text, "1 problem found.\n\nProblem for a: "), text)
	assert.Contains(t, text, "\na 1.0  CUDA 12  1 problem\n")
	assert.Contains(t, text, command+"\n")
	assert.Greater(t, len(command), 60)
	for line := range strings.SplitSeq(strings.Replace(text, command, "", 1), "\n") {
		assert.LessOrEqual(t, len(line), 60, line)
	}
	const short = " nvidia/cuda_runtime/lib/libcudart.so.12"
	assert.NotContains(t, text, short)
	assert.Contains(t, report.Style{All: true}.Diagnosis(d, "1.0", "3.12"), short)
}

func TestManyConflictsOverVersionsAreToldAsOne(t *testing.T) {
	m := sessiontest.New()
	var pins, floors []string
	for _, name := range []string{"cublas", "cusparse", "nvjpeg"} {
		wheel := "nvidia-" + name + "-cu12"
		m.Wheel(wheel, "12.1.0", m.Plain("nvidia/"+name+"/lib/lib"+name+".so.12"))
		pins, floors = append(pins, wheel+"==12.1.0"), append(floors, wheel+">=12.2")
	}
	m.Package("old", pins)
	m.Package("new", floors)
	cause, advice := report.FindingWords(diagnose(t, m).Findings[0])
	assert.Equal(t, "cublas 12.1.0 (12.2 is required), cusparse 12.1.0 (12.2 is required) and nvjpeg 12.1.0 (12.2 is required) are too old", cause)
	assert.Equal(t, 1, strings.Count(advice, "old 1.0 requires"), advice)
	assert.Contains(t, advice, "2 more wheels")
}

func TestTheProgramsRPathServesNoBinaryWithARunPath(t *testing.T) {
	m := withGPU()
	m.Plain("/env/lib/libcudart.so.12")
	m.Process.Python.Executable = m.Library("/env/bin/python", binary{RPath: "$ORIGIN/../lib"})
	m.Process.LoaderPath = []string{"/env/bin/../lib", sessiontest.System}
	m.Package("plain", nil, m.Plain("plain/_core.so", "libcudart.so.12"))
	m.Package("wheel", nil, m.Library("wheel/_core.so", binary{Needed: []string{"libcudart.so.12"}, RunPath: "$ORIGIN"}))
	assert.Equal(t, []string{"unmet-need: wheel"}, summary(diagnose(t, m)))
}
