package needs_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/needs"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session/sessiontest"
)

type (
	machine = *sessiontest.Machine
	binary  = hosttest.Binary
)

const toRuntime = "$ORIGIN/../nvidia/cuda_runtime/lib"

var linksRuntime = []string{"libcudart.so.12"}

// app installs the package under survey, with one binary.
func app(m machine, core binary, requires ...string) {
	m.Package("app", requires, m.Library("app/_core.so", core))
}

// engine installs a framework, whose small library brings in nothing of CUDA, and whose large one does.
func engine(m machine) {
	core := m.Library("engine/libc10.so", binary{Defines: []string{"start"}})
	m.Package("engine", nil, core, m.Library("engine/libgpu.so", binary{Needed: []string{"libc10.so", "libcudart.so.12"}, RunPath: "$ORIGIN:" + toRuntime}))
}

func calls(symbols ...string) map[string][]string { return map[string][]string{"": symbols} }

func cudnn(m machine, version string) {
	m.Wheel("nvidia-cudnn-cu12", version, m.Plain("nvidia/cudnn/lib/libcudnn.so.9"))
}

func explain(t *testing.T, m machine, activated ...string) *needs.Survey {
	survey, problem := needs.NewSurveyor(m.Session(t), activated).Explain("app", "")
	require.Nil(t, problem)
	return survey
}

func causes(survey *needs.Survey) string {
	var texts []string
	for _, problem := range survey.Problems() {
		texts = append(texts, report.Cause(problem.Reason))
	}
	return strings.Join(texts, "\n")
}

func TestWhatAPackageReallyGets(t *testing.T) {
	for _, c := range []struct {
		name  string
		setUp func(machine)
		// cause is part of what is wrong, and fix the end of the command. Both are empty if all is well.
		cause, fix string
		// doubt is part of why the package is unverified.
		doubt string
	}{
		{name: "a run path to the wheel", setUp: func(m machine) { app(m, binary{Needed: linksRuntime, RunPath: toRuntime}) }},
		{name: "no run path", setUp: func(m machine) { app(m, binary{Needed: linksRuntime}) }, cause: "doesn't look", fix: "cudapathfinder activate app"},
		{name: "no run path for a name", setUp: func(m machine) { app(m, binary{Strings: linksRuntime}) }, cause: "doesn't look", fix: "activate app"},
		{name: "a run path for a name", setUp: func(m machine) { app(m, binary{Strings: linksRuntime, RunPath: toRuntime}) }},
		{name: "it requires us, and calls us", setUp: func(m machine) {
			app(m, binary{Needed: linksRuntime}, "cudapathfinder")
			m.File("app/__init__.py", "import cudapathfinder")
		}},
		{name: "a comment is no preloader", cause: "doesn't look", fix: "activate app", setUp: func(m machine) {
			app(m, binary{Needed: linksRuntime})
			m.File("app/__init__.py", "ctypes.CDLL(core)  # cuBLAS comes from nvidia wheels")
		}},
		{name: "a framework that it links has loaded it", setUp: func(m machine) {
			engine(m)
			app(m, binary{Needed: []string{"libcudart.so.12", "libc10.so"}, Imports: calls("start")}, "engine")
		}},
		{name: "a symbol that the framework lacks, beside a sound helper", doubt: "for want of a symbol", setUp: func(m machine) {
			engine(m)
			helper := m.Library("app/_util.so", binary{Needed: linksRuntime, RunPath: toRuntime})
			m.Package("app", []string{"engine"}, helper, m.Library("app/_ops.so", binary{Needed: []string{"libc10.so"}, Imports: calls("stop")}))
		}},
		{name: "a build for each release of the framework", doubt: "may not need them", setUp: func(m machine) {
			engine(m)
			build := func(symbol string) string {
				return m.Library("app/"+symbol+".so", binary{Needed: []string{"libc10.so", "libcudart.so.12"}, Imports: calls(symbol)})
			}
			m.Package("app", []string{"engine"}, build("start"), build("stop"))
		}},
		{name: "a symbol that the framework lacks, in the only binary", cause: "stop, which the libraries of engine 1.0 lack", setUp: func(m machine) {
			engine(m)
			m.Package("app", []string{"engine"}, m.Library("app/_ops.so", binary{Needed: []string{"libc10.so", "libcudart.so.12"}, Imports: calls("stop")}))
		}},
		{name: "a framework that has its own preloader", doubt: "preloads", setUp: func(m machine) {
			m.Package("engine", []string{"cuda-pathfinder"}, m.Plain("engine/libengine.so", linksRuntime...))
			app(m, binary{Needed: []string{"libengine.so"}}, "engine")
		}},
		{name: "a symbol of its own other binary", doubt: "a symbol", setUp: func(m machine) {
			provider := m.Library("app/libprovider.so", binary{Needed: linksRuntime, RunPath: toRuntime, Imports: calls("host")})
			m.Package("app", nil, provider, m.Library("app/libshared.so", binary{Defines: []string{"host"}}))
		}},
		{name: "one of two binaries lacks a library of the system's", doubt: "libmpi.so.40", setUp: func(m machine) {
			m.Package("app", nil, m.Plain("app/_util.so"), m.Library("app/_core.so", binary{Needed: []string{"libmpi.so.40", "libcudart.so.12"}, RunPath: toRuntime}))
		}},
		{name: "a name in Python alone", doubt: "may never open", setUp: func(m machine) {
			m.Package("app", nil)
			m.File("app/__init__.py", `NAME = "libcufft.so.11"`)
		}},
		{name: "a minimum that always holds", cause: "older than 9.8", fix: `"`, setUp: func(m machine) {
			cudnn(m, "9.1.0.70")
			app(m, binary{}, "nvidia-cudnn-cu12>=9.8")
		}},
		{name: "a conda package's binary outside site-packages", cause: "libcufft.so.11", setUp: func(m machine) {
			m.Package("app", nil)
			m.Plain(sessiontest.Prefix+"/lib/plugins/libsim.so", "libcufft.so.11")
			files := `["lib/plugins/libsim.so", "lib/python3.12/site-packages/app-1.0.dist-info/METADATA"]`
			m.File(sessiontest.Prefix+"/conda-meta/sim-1.0-0.json", `{"depends": ["libcufft >=11"], "files": `+files+"}")
		}},
		{name: "it requires us, and never calls us", doubt: "only if its own code preloads", setUp: func(m machine) { app(m, binary{Needed: linksRuntime}, "cudapathfinder") }},
		{name: "it requires cuda-pathfinder", doubt: "only if its own code preloads", setUp: func(m machine) { app(m, binary{Needed: linksRuntime}, "cuda-pathfinder") }},
		{name: "its own preloader", doubt: "only if its own code preloads", setUp: func(m machine) {
			app(m, binary{Needed: linksRuntime})
			m.File("app/_load.py", `ctypes.CDLL(os.path.join(site, "nvidia", folder, name))`)
		}},
		{name: "a run path that is inherited", setUp: func(m machine) {
			inner := m.Plain("app/a/libinner.so", linksRuntime...)
			m.Package("app", nil, inner, m.Library("app/z.so", binary{Needed: []string{"libinner.so"}, RPath: "$ORIGIN/a:" + toRuntime}))
		}},
		{name: "a dependency loads it first", doubt: "only if its own code preloads", setUp: func(m machine) {
			m.Package("engine", nil, m.Library("engine/_C.so", binary{Needed: linksRuntime, RunPath: toRuntime}))
			app(m, binary{Needed: linksRuntime}, "engine")
		}},
		{name: "a library of a package that it doesn't require", doubt: "only if its own code preloads", setUp: func(m machine) {
			m.Package("engine", nil, m.Plain("engine/lib/libc10.so"))
			app(m, binary{Needed: []string{"libc10.so", "libcudart.so.12"}, RunPath: toRuntime})
		}},
		{name: "a library of nobody's", setUp: func(m machine) {
			app(m, binary{Needed: []string{"libmpi.so.40", "libcudart.so.12"}, RunPath: toRuntime})
		}, cause: "libmpi.so.40"},
		{name: "an install is not enough", setUp: func(m machine) {
			app(m, binary{Needed: []string{"libcublas.so.12"}})
		}, cause: "libcublas.so.12", fix: "nvidia-cublas-cu12 && cudapathfinder activate app"},
		{name: "an install is enough", setUp: func(m machine) {
			app(m, binary{Needed: []string{"libcublas.so.12"}, RunPath: "$ORIGIN/../nvidia/cublas/lib"})
		}, cause: "libcublas.so.12", fix: "install nvidia-cublas-cu12"},
		{name: "an older copy comes first", setUp: func(m machine) {
			m.Library(sessiontest.System+"/libnccl.so.2", binary{Defines: []string{"ncclOld"}})
			m.Wheel("nvidia-nccl-cu12", "2.27.3", m.Library("nvidia/nccl/lib/libnccl.so.2", binary{Defines: []string{"ncclNew"}}))
			app(m, binary{Needed: linksRuntime, Imports: map[string][]string{"libnccl.so.2": {"ncclNew"}}, RunPath: toRuntime})
		}, cause: "ncclNew", fix: "activate app"},
		{name: "a minimum under an extra", doubt: "an extra asks for a newer cudnn", setUp: func(m machine) {
			cudnn(m, "9.1.0.70")
			app(m, binary{Strings: []string{"libcudnn.so.9"}, RunPath: "$ORIGIN/../nvidia/cudnn/lib"}, `nvidia-cudnn-cu12>=9.8; extra == "gpu"`)
		}},
		{name: "a minimum that is met", setUp: func(m machine) {
			cudnn(m, "9.10.0.1")
			app(m, binary{}, `nvidia-cudnn-cu12>=9.8; extra == "gpu"`)
		}},
		{name: "an extra of a mere dependency", doubt: "only an extra asks for", setUp: func(m machine) {
			app(m, binary{Strings: []string{"libcuda.so.1"}}, `nvidia-cufile-cu12; extra == "all"`)
			m.Package("engine", []string{"app"})
		}},
		{name: "an extra that a package asks for", setUp: func(m machine) {
			app(m, binary{Strings: []string{"libcuda.so.1"}}, `nvidia-cufile-cu12; extra == "all"`)
			m.Package("engine", []string{"app[all]"})
		}, cause: "cufile"},
		{name: "a plug-in that the requirements leave out", doubt: "want of nvinfer", setUp: func(m machine) {
			core := m.Library("app/_core.so", binary{Needed: linksRuntime, RunPath: toRuntime})
			m.Package("app", []string{"nvidia-cuda-runtime-cu12"}, core, m.Plain("app/libtrt.so", "libnvinfer.so.10"))
		}},
		{name: "an add-on that only one module links", doubt: "want of nccl", setUp: func(m machine) {
			m.Package("app", nil, m.Library("app/_core.so", binary{Needed: linksRuntime, RunPath: toRuntime}), m.Plain("app/nccl.so", "libnccl.so.2"))
		}},
		{name: "an add-on doesn't excuse the toolkit", setUp: func(m machine) {
			cudnn(m, "9.10.0.1")
			app(m, binary{Strings: []string{"libcublas.so.12", "libcudnn.so.9"}}, "cudapathfinder")
		}, cause: "libcublas.so.12", fix: "install nvidia-cublas-cu12"},
		{name: "an old driver", setUp: func(m machine) {
			m.Driver("470.182.03")
			app(m, binary{Needed: linksRuntime, RunPath: toRuntime})
		}, cause: "470.182.03"},
		{name: "a part of the driver, and no driver", doubt: "links the driver", setUp: func(m machine) {
			app(m, binary{Needed: []string{"libnvcuvid.so.1", "libcudart.so.12"}, RunPath: toRuntime})
		}},
		{name: "a driver without that part", setUp: func(m machine) {
			m.Driver("580.65.06")
			app(m, binary{Needed: []string{"libnvcuvid.so.1", "libcudart.so.12"}, RunPath: toRuntime})
		}, cause: "libnvcuvid.so.1"},
		{name: "a required library that nothing leads to", doubt: "nothing shows how it finds", setUp: func(m machine) {
			m.CURAND(12)
			app(m, binary{Needed: linksRuntime, RunPath: toRuntime}, "nvidia-curand-cu12")
		}},
		{name: "one of the toolkit's that has an extra of its own", doubt: "may never open", setUp: func(m machine) {
			app(m, binary{Strings: []string{"libnvjpeg.so.12"}}, `nvidia-nvjpeg-cu12; extra == "nvjpeg"`)
		}},
		{name: "one of the toolkit's that is named with no number", doubt: "may never open", setUp: func(m machine) {
			app(m, binary{Strings: []string{"libcuda.so.1", "libcufft.so"}})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := sessiontest.New()
			m.CUDART(12)
			c.setUp(m)
			survey := explain(t, m)
			require.NotEmpty(t, survey.Libraries)
			assert.Equal(t, c.cause == "", survey.OK(), causes(survey))
			assert.Contains(t, causes(survey), c.cause)
			text := report.Style{Columns: 1000}.Needs(&survey.Needs)
			assert.Equal(t, c.doubt != "", survey.Verdict() == model.Unverified, text)
			assert.Contains(t, text, c.doubt)
			assert.True(t, strings.HasSuffix(strings.Join(survey.Cure.Commands, "\n"), c.fix), survey.Cure.Commands)
		})
	}
}

func TestActivationCuresWhatIsOutOfReach(t *testing.T) {
	m := sessiontest.New()
	m.CUDART(12)
	app(m, binary{Needed: linksRuntime})
	survey := explain(t, m, "app")
	assert.True(t, survey.OK())
	assert.Equal(t, model.ByPreload, survey.Loading)
}

func TestTheLoadersCopyIsShownWithoutDots(t *testing.T) {
	m := sessiontest.New()
	m.CUDART(12)
	other := m.Plain("/opt/old/libcudart.so.12")
	app(m, binary{Needed: linksRuntime, RPath: "/opt/old/../old"})
	assert.Equal(t, other, explain(t, m).Libraries[0].Found.Path)
}

func TestANameAcrossTheEdgeOfARead(t *testing.T) {
	const chunk = 64 << 10
	for padding := chunk - 20; padding < chunk+2; padding += 3 {
		m := sessiontest.New()
		app(m, binary{Strings: []string{strings.Repeat("x", padding), "libcublas.so.12"}})
		require.Len(t, explain(t, m).Libraries, 1, padding)
	}
}

func TestGPUCodeIsNotSearchedForNames(t *testing.T) {
	m := sessiontest.New()
	app(m, binary{Strings: linksRuntime, GPUCode: []byte("\x00libcublas.so.12\x00")})
	assert.Len(t, explain(t, m).Libraries, 1)
}

func TestANameInPythonDoesNotHideAPlugIn(t *testing.T) {
	m := sessiontest.New()
	m.CUDART(12)
	m.Package("plugin", []string{`nvidia-cublas-cu12; extra == "with-cuda"`}, m.Library("plugin/_xla.so", binary{Strings: []string{"libcuda.so.1"}}))
	m.Package("app", []string{`plugin[with-cuda]; extra == "cuda12"`})
	m.File("app/profiler.py", `NAME = "libcudart.so"`)
	survey := explain(t, m)
	assert.Equal(t, model.Unverified, survey.Verdict())
	assert.Equal(t, "cublas", survey.Doubts[0].Name)
}
