package advice_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/pydist"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/session/sessiontest"
)

type machine = sessiontest.Machine

// rule is a machine, a question that it fails, and the cure.
type rule struct {
	about string
	setUp func(m *machine)
	ask   question
	// command has one line for each command. Says are parts of the advice, which is otherwise empty.
	command string
	says    []string
	// guess has the requirements of a fix that is only worth a trial.
	guess string
}

type question func(t *testing.T, s *session.Session) model.Cure

func check(t *testing.T, rules []rule) {
	for _, r := range rules {
		t.Run(r.about, func(t *testing.T) {
			m := sessiontest.New()
			if r.setUp != nil {
				r.setUp(m)
			}
			cure := r.ask(t, m.Session(t))
			assert.Equal(t, r.command, strings.Join(cure.Commands, "\n"))
			if !strings.Contains(r.command, " activate ") {
				assert.Len(t, cure.Fixes, len(cure.Commands))
			}
			for _, part := range r.says {
				assert.Contains(t, report.CureAdvice(cure), part)
			}
			if r.guess != "" {
				assert.Equal(t, r.guess, strings.Join(cure.Guess.Wheels, " "))
				assert.Contains(t, report.CureAdvice(cure), "--fix")
			} else if r.says == nil {
				assert.Empty(t, report.CureAdvice(cure))
			}
		})
	}
}

func request(cuda int, r model.Request) question {
	return func(t *testing.T, s *session.Session) model.Cure {
		_, problem := s.WithMajor(cuda).Plan(r)
		require.NotNil(t, problem)
		return problem.Cure
	}
}

func find(cuda int, names ...string) question { return request(cuda, model.Request{Names: names}) }

func findOf(kind model.Kind, cuda int, name string) question {
	return request(cuda, model.Request{Kind: kind, Names: []string{name}})
}

const core = sessiontest.Site + "/app/_core.so"

// loadApp asks for what the binary of installApp links.
func loadApp() question { return request(0, model.Request{Binaries: []string{core}}) }

func installApp(m *machine, links string, requires ...string) {
	m.Package("app", requires, m.Plain(core, strings.Fields(links)...))
}

// findings asks as the doctor does, for some affected packages.
func findings(affected string, reasons ...model.Reason) question {
	return func(_ *testing.T, s *session.Session) model.Cure {
		var distributions []*pydist.Distribution
		for name := range strings.FieldsSeq(affected) {
			distributions = append(distributions, s.Inventory.Sites.Distributions.Named(name))
		}
		var problems []*model.Problem
		for _, reason := range reasons {
			problems = append(problems, &model.Problem{Reason: reason})
		}
		return s.Adviser.CureFor(distributions, problems...)
	}
}

func missing(kind model.Kind, name string, cuda int) model.Missing {
	return model.Missing{Target: model.Target{Kind: kind, Name: name}, CUDA: cuda}
}

const (
	ncclFile    = sessiontest.Site + "/nvidia/nccl/lib/libnccl.so.2"
	jitLinkFile = sessiontest.Site + "/nvidia/nvjitlink/lib/libnvJitLink.so.12"
	cuDNNFile   = sessiontest.Site + "/nvidia/cudnn/lib/libcudnn.so.9"
)

// nccl installs a wheel whose file has a size of its own.
func nccl(m *machine, name, version string) {
	m.Wheel(name, version, m.Library(ncclFile, hosttest.Binary{Defines: []string{"nccl" + strings.Repeat("x", 64*int(name[len(name)-1]-'0'))}}))
}

func jitLink(m *machine, version string) {
	m.Wheel("nvidia-nvjitlink-cu12", version, m.Plain(jitLinkFile))
}

func cuDNN(m *machine, version string) { m.Wheel("nvidia-cudnn-cu12", version, m.Plain(cuDNNFile)) }

func requirer(m *machine, name string, requires ...string) { m.Package(name, requires) }

func TestAFixHoldsTheFileThatIsMissing(t *testing.T) {
	check(t, []rule{
		{about: "a name", ask: find(12, "cufft"), command: "pip install nvidia-cufft-cu12"},
		{about: "a name that tells no major", ask: find(13, "cufft"), command: `pip install "nvidia-cufft==12.*"`},
		{about: "several names", ask: find(12, "cudart", "cublas", "cublasLt"), command: "pip install nvidia-cuda-runtime-cu12 nvidia-cublas-cu12"},
		{about: "two likely majors", ask: find(0, "cudnn"), command: "pip install nvidia-cudnn-cu12\npip install nvidia-cudnn-cu13"},
		{about: "the installed major", setUp: func(m *machine) { m.CUDART(12) }, ask: find(0, "cudnn"), command: "pip install nvidia-cudnn-cu12"},
		{about: "the driver's majors", setUp: func(m *machine) { m.Driver("470.82") }, ask: find(0, "cufft"), command: "pip install nvidia-cufft-cu11"},
		{about: "the major that has the version", ask: find(0, "nvJitLink>=13.1"), command: `pip install "nvidia-nvjitlink==13.*,>=13.1"`},
		{
			about: "an older SONAME", setUp: func(m *machine) { cuDNN(m, "9.1.0"); m.CUBLAS(12) },
			ask: find(12, "libcudnn.so.8"), command: `pip install "nvidia-cudnn-cu12==8.*"`,
		},
		{
			about: "a minimum", setUp: func(m *machine) { jitLink(m, "12.4.127") },
			ask: find(12, "nvJitLink>=12.8"), command: `pip install "nvidia-nvjitlink-cu12>=12.8"`,
		},
		{
			about: "another major is there", setUp: func(m *machine) { m.CUDART(13) }, ask: find(0, "libcudart.so.12"),
			command: "pip install nvidia-cuda-runtime-cu12", says: []string{"What is installed is for CUDA 13: ", "/libcudart.so.13"},
		},
		{about: "only another CPU has it", ask: find(13, "cudla"), says: []string{"No wheel has cudla for CUDA 13 on this platform."}},
		{
			about: "only conda has it", ask: findOf(model.Tool, 12, "nvcc"),
			command: "conda install -c conda-forge cuda-nvcc-tools cuda-version=12", says: []string{"No wheel has nvcc", "CUDA_HOME"},
		},
		{
			about:   "only conda has one of two",
			ask:     findings("", missing(model.Tool, "nvcc", 12), missing(model.Library, "cufft", 12)),
			command: "pip install nvidia-cufft-cu12", says: []string{"but conda-forge's cuda-nvcc-tools does"},
		},
		{about: "a stub on PyPI", ask: find(12, "nvinfer"), command: "pip install tensorrt-cu12-libs", says: []string{"NVIDIA's own index"}},
		{about: "the driver", ask: find(12, "cuda")},
		{about: "a file outside the catalog", ask: find(12, "libsqueeze.so.1")},
		{
			about: "cuSPARSE of the release of nvJitLink", setUp: func(m *machine) { jitLink(m, "12.4.127") },
			ask: find(12, "cusparse"), command: `pip install "cuda-toolkit[cusparse]==12.4.*"`,
		},
	})
}

func TestAFixMeetsEveryRequirement(t *testing.T) {
	toolkit := func(m *machine) {
		m.Distribution("cuda-toolkit", "12.4.1", []string{
			`nvidia-nvjitlink-cu12==12.4.127.*; extra == "nvjitlink"`, `nvidia-cufft-cu12==11.2.1.3.*; extra == "cufft"`,
		})
	}
	check(t, []rule{
		{
			about: "the affected package itself, where it lacks more than CUDA",
			setUp: func(m *machine) { installApp(m, "libcublas.so.12", "nvidia-cublas-cu12==12.4.5.8", "numpy") },
			ask:   loadApp(), command: "pip install app==1.0",
		},
		{
			about: "but not where that would replace another package",
			setUp: func(m *machine) {
				installApp(m, "libcublas.so.12", "nvidia-cublas-cu12==12.4.5.8", "numpy", "other>=2")
				requirer(m, "other")
			},
			ask: loadApp(), command: "pip install nvidia-cublas-cu12==12.4.5.8",
		},
		{
			about: "the affected package's pins",
			setUp: func(m *machine) {
				installApp(m, "libcublas.so.12 libcudart.so.12", "nvidia-cublas-cu12==12.4.5.8", "nvidia-cuda-runtime-cu12==12.4.127")
			},
			ask: loadApp(), command: "pip install nvidia-cublas-cu12==12.4.5.8 nvidia-cuda-runtime-cu12==12.4.127",
		},
		{
			about: "others' ranges",
			setUp: func(m *machine) {
				requirer(m, "a", "nvidia-nccl-cu12>=2.18,!=2.21.5")
				requirer(m, "b", "NVIDIA_nccl.cu12 (~=2.20)", `nvidia-nccl-cu12<2; sys_platform == "win32"`)
			},
			ask: find(12, "nccl"), command: `pip install "nvidia-nccl-cu12!=2.21.5,~=2.20"`,
		},
		{
			about: "the pin for this kernel",
			setUp: func(m *machine) {
				m.File("/proc/sys/kernel/osrelease", "5.15.148-tegra\n")
				requirer(m, "a", `nvidia-nccl-cu12==2.20; "tegra" in platform_release`, `nvidia-nccl-cu12==2.21; "tegra" not in platform_release`,
					`nvidia-nccl-cu12==2.22; platform_release >= "6"`)
			},
			ask: find(12, "nccl"), command: "pip install nvidia-nccl-cu12==2.20",
		},
		{
			about: "the pin of a wheel that it pulls in", setUp: func(m *machine) { requirer(m, "a", "nvidia-cublas-cu12==12.4.5.8") },
			ask: find(12, "cudnn"), command: "pip install nvidia-cudnn-cu12 nvidia-cublas-cu12==12.4.5.8",
		},
		{
			about: "a pin that rules it out",
			setUp: func(m *machine) {
				installApp(m, "libcudnn.so.8 libcudart.so.12")
				m.CUDART(12)
				cuDNN(m, "9.1.0")
				requirer(m, "trainer", "nvidia-cudnn-cu12==9.1.0")
				requirer(m, "easy", "nvidia-cudnn-cu12>=8")
			},
			ask: loadApp(),
			says: []string{"No command can fix it without harm: app needs nvidia-cudnn-cu12==8.*, but trainer 1.0 requires nvidia-cudnn-cu12==9.1.0. " +
				"Keep app and trainer in separate environments"},
		},
		{
			about: "an extra that is evidently in use",
			setUp: func(m *machine) {
				m.CUDART(12)
				m.CUBLAS(12)
				requirer(m, "a", `nvidia-cublas-cu12; extra == "gpu"`, `nvidia-cuda-runtime-cu12; extra == "gpu"`, `nvidia-nccl-cu12<2.26; extra == "gpu"`)
			},
			ask: find(12, "nccl"), command: `pip install "nvidia-nccl-cu12<2.26"`,
		},
		{
			about: "an extra that another package asks for",
			setUp: func(m *machine) {
				requirer(m, "a", `nvidia-nccl-cu12<2.26; extra == "gpu"`)
				requirer(m, "b", "a[gpu]")
			},
			ask: find(12, "nccl"), command: `pip install "nvidia-nccl-cu12<2.26"`,
		},
		{
			about: "an extra that is not in use", setUp: func(m *machine) { requirer(m, "a", `nvidia-nccl-cu12<2.26; extra == "gpu"`) },
			ask: find(12, "nccl"), command: "pip install nvidia-nccl-cu12",
		},
		{
			about: "packages that require each other's extras",
			setUp: func(m *machine) {
				requirer(m, "a", `nvidia-nccl-cu12<2.26; extra == "x"`, `b[y]; extra == "x"`)
				requirer(m, "b", `a[x]; extra == "y"`)
			},
			ask: find(12, "nccl"), command: "pip install nvidia-nccl-cu12",
		},
		{
			about: "a pin through cuda-toolkit", setUp: func(m *machine) { toolkit(m); requirer(m, "a", "cuda-toolkit[cufft]==12.4.1") },
			ask: find(12, "cufft"), command: `pip install "nvidia-cufft-cu12==11.2.1.3.*"`,
		},
		{
			about: "a conflict through cuda-toolkit",
			setUp: func(m *machine) {
				toolkit(m)
				jitLink(m, "12.4.127")
				requirer(m, "a", "cuda-toolkit[nvjitlink]==12.4.1")
			},
			ask: find(12, "nvJitLink>=12.8"), says: []string{"a 1.0 requires nvidia-nvjitlink-cu12==12.4.127.* (through cuda-toolkit==12.4.1)"},
		},
		{
			about: "a cuda-toolkit that is not installed",
			setUp: func(m *machine) {
				installApp(m, "libcublas.so.13 libcudart.so.13", "cuda-toolkit[cublas,cudart]==13.0.2")
			},
			ask: loadApp(), command: `pip install "cuda-toolkit[cublas,cudart]==13.0.2"`,
		},
		{
			about: "a conflict through one that is not installed", setUp: func(m *machine) { requirer(m, "a", "cuda-toolkit[nvrtc]==13.0.2") },
			ask: find(13, "nvrtc>=13.2"), says: []string{"(through cuda-toolkit==13.0.2)"},
		},
	})
}

func TestAnOptionalMissReadsOthersRequirementsOnlyBesideCUDAWheels(t *testing.T) {
	setUp := func(m *machine) {
		m.Options.Caller = m.Package("app", []string{"nvidia-nccl-cu12>=2.18"})
		requirer(m, "other", "nvidia-nccl-cu12<2.26")
	}
	optional := func(t *testing.T, s *session.Session) model.Cure {
		plan, problem := s.Plan(model.Request{Names: []string{"nccl"}, Optional: true})
		require.Nil(t, problem)
		return plan.PassedOver[0].Cure
	}
	check(t, []rule{
		{about: "none", setUp: setUp, ask: optional, command: `pip install "nvidia-nccl-cu12>=2.18"`},
		{about: "one", setUp: func(m *machine) { setUp(m); m.CUDART(12) }, ask: optional, command: `pip install "nvidia-nccl-cu12>=2.18,<2.26"`},
	})
}

func TestAFixBringsNoCollision(t *testing.T) {
	pinned := func(m *machine) {
		nccl(m, "nvidia-nccl-cu13", "2.32.3")
		requirer(m, "trainer", "nvidia-nccl-cu13==2.32.3")
	}
	check(t, []rule{
		{
			about: "with a required wheel", setUp: pinned, ask: find(12, "nccl"),
			says: []string{"nvidia-nccl-cu12, which would overwrite the files of nvidia-nccl-cu13, and trainer 1.0 requires nvidia-nccl-cu13==2.32.3"},
		},
		{
			about: "with any other", setUp: func(m *machine) { nccl(m, "nvidia-nccl-cu13", "2.32.3") },
			ask: find(12, "nccl"), says: []string{"No installed package requires nvidia-nccl-cu13"},
		},
		{about: "through what it pulls in", setUp: pinned, ask: find(12, "cublasmp"), says: []string{"nvidia-cublasmp-cu12 and with it nvidia-nccl-cu12"}},
		{about: "an error gets no half of a cure", setUp: pinned, ask: find(12, "nccl", "cublas"), says: []string{"No command"}},
		{
			about: "the doctor gets what can be had", setUp: pinned, ask: findings("", missing(model.Library, "nccl", 12), missing(model.Library, "cublas", 12)),
			command: "pip install nvidia-cublas-cu12", says: []string{"That command leaves one thing out: this needs nvidia-nccl-cu12"},
		},
		{
			about:   "within the command",
			ask:     findings("", missing(model.Library, "nccl", 13), missing(model.Library, "nccl", 12)),
			command: "pip install nvidia-nccl-cu13", says: []string{"would overwrite"},
		},
		{about: "another SONAME is none", setUp: func(m *machine) { m.CUBLAS(12) }, ask: find(11, "cublas"), command: "pip install nvidia-cublas-cu11"},
		{
			about: "but its headers are", setUp: func(m *machine) { m.CUBLAS(12) },
			ask: findOf(model.Headers, 11, "cublas"), says: []string{"the files of nvidia-cublas-cu12"},
		},
	})
}

func TestAFixPrefersThePackagesOwnExtra(t *testing.T) {
	app := func(links string, requires ...string) func(*machine) {
		return func(m *machine) { installApp(m, links, requires...) }
	}
	check(t, []rule{
		{
			about: "of the right major",
			setUp: app("libcublas.so.12", `nvidia-cublas>=13; extra == "cu13"`, `nvidia-cublas-cu12>=12.4; extra == "cu12"`),
			ask:   loadApp(), command: `pip install "app[cu12]==1.0"`,
		},
		{
			about: "the smallest that serve",
			setUp: app("libcublas.so.13 libcudnn.so.9",
				`nvidia-cublas~=13.0; extra == "all"`, `nvidia-cudnn-cu13; extra == "all"`, `nvidia-nccl-cu13; extra == "all"`,
				`nvidia-cublas~=13.0; extra == "cuda"`, `nvidia-cudnn-cu13~=9.0; extra == "cudnn"`),
			ask: loadApp(), command: `pip install "app[cuda,cudnn]==1.0"`,
		},
		{
			about: "through cuda-toolkit", setUp: app("libcublas.so.13", `cuda-toolkit[cublas]==13.*; extra == "cu13"`),
			ask: loadApp(), command: `pip install "app[cu13]==1.0"`,
		},
		{
			about: "and loose wheels for the rest", setUp: app("libcublas.so.12 libcudart.so.12", `nvidia-cublas-cu12; extra == "cu12"`),
			ask: loadApp(), command: `pip install "app[cu12]==1.0" nvidia-cuda-runtime-cu12`,
		},
		{
			about: "within others' pins",
			setUp: func(m *machine) {
				installApp(m, "libcublas.so.12", `nvidia-cublas-cu12; extra == "cu12"`, `nvidia-nccl-cu12; extra == "cu12"`)
				requirer(m, "trainer", "nvidia-nccl-cu12==2.21.5")
			},
			ask: loadApp(), command: `pip install "app[cu12]==1.0" nvidia-nccl-cu12==2.21.5`,
		},
		{
			about: "not one that would collide",
			setUp: func(m *machine) {
				installApp(m, "libcublas.so.12", `nvidia-cublas-cu12>=12.4; extra == "cu12"`, `nvidia-nccl-cu12; extra == "cu12"`)
				nccl(m, "nvidia-nccl-cu13", "2.32.3")
			},
			ask: loadApp(), command: `pip install "nvidia-cublas-cu12>=12.4"`,
		},
		{
			about: "not one that brings other software", setUp: app("libcublas.so.12", `nvidia-cublas-cu12; extra == "test"`, `pytest; extra == "test"`),
			ask: loadApp(), command: "pip install nvidia-cublas-cu12",
		},
		{
			about: "the caller's, for each major",
			setUp: func(m *machine) {
				m.Options.Caller = m.Package("app", []string{`nvidia-cublas-cu12; extra == "cu12"`, `nvidia-cublas==13.*; extra == "cu13"`})
			},
			ask: find(0, "cublas"), command: "pip install \"app[cu12]==1.0\"\npip install \"app[cu13]==1.0\"",
		},
		{
			about: "for a floor",
			setUp: func(m *machine) {
				cuDNN(m, "9.1.0")
				m.CUBLAS(12)
				requirer(m, "app", `nvidia-cudnn-cu12>=9.8,<10; extra == "gpu"`)
			},
			ask:     findings("app", model.OlderThanRequired{Package: "app", File: model.File{Path: cuDNNFile}, Minimum: "9.8"}),
			command: `pip install "app[gpu]==1.0"`,
		},
	})
}

func TestAFixForMissingSymbols(t *testing.T) {
	const cusparse = sessiontest.Site + "/nvidia/cusparse/lib/libcusparse.so.12"
	pair := func(m *machine) {
		jitLink(m, "12.4.127")
		m.Wheel("nvidia-cusparse-cu12", "12.5.10", m.Library(cusparse, hosttest.Binary{Imports: map[string][]string{"libnvJitLink.so.12": {"__nvJitLinkCreate_12_9"}}}))
	}
	resume := func(requires ...string) func(*machine) {
		return func(m *machine) { installApp(m, "", requires...); nccl(m, "nvidia-nccl-cu13", "2.27.7") }
	}
	lacksResume := findings("app", model.MissingSymbols{
		NeededBy: model.File{Path: core}, Library: model.File{Path: ncclFile, Version: "2.27.7"}, Symbols: []string{"ncclCommResume"},
	})
	check(t, []rule{
		{about: "the symbol names the release", setUp: pair, ask: find(12, "cusparse"), command: `pip install "nvidia-nvjitlink-cu12>=12.9"`},
		{
			about: "the dependent has left its pin",
			setUp: func(m *machine) {
				pair(m)
				requirer(m, "trainer", "nvidia-nvjitlink-cu12==12.4.127", "nvidia-cusparse-cu12==12.3.1.170")
			},
			ask: find(12, "cusparse"), command: "pip install nvidia-cusparse-cu12==12.3.1.170",
		},
		{about: "the library has left its pin", setUp: resume("nvidia-nccl-cu13==2.32.3"), ask: lacksResume, command: "pip install nvidia-nccl-cu13==2.32.3"},
		{about: "nothing says which release", setUp: resume(), ask: lacksResume, command: `pip install "nvidia-nccl-cu13==2.*,>2.27.7"`},
	})
}

func TestARepair(t *testing.T) {
	const reinstall = "pip install --force-reinstall --no-deps "
	both := func(m *machine) { nccl(m, "nvidia-nccl-cu13", "2.32.3"); nccl(m, "nvidia-nccl-cu12", "2.32.7") }
	collision := model.Collision{
		First: model.Release{Name: "nvidia-nccl-cu12", Version: "2.32.7"}, Second: model.Release{Name: "nvidia-nccl-cu13", Version: "2.32.3"}, Paths: []string{ncclFile},
	}
	engines := func(m *machine) {
		m.Wheel("engine-gpu", "1.0", m.Plain(core, "libcudart.so.12"))
		m.Wheel("engine", "1.0", m.Plain(core))
	}
	overGPU := model.Collision{ForGPU: "engine-gpu", OnTop: "engine", First: model.Release{Name: "engine", Version: "1.0"}, Second: model.Release{Name: "engine-gpu", Version: "1.0"}, Paths: []string{core}}
	damaged := func(m *machine) { jitLink(m, "12.4.127"); m.File(jitLinkFile, "\x7fELF") }
	placeholder := model.Placeholder{Wheel: model.Release{Name: "nvidia-cublas-cu13", Version: "0.0.1"}, CUDA: 13, Real: "nvidia-cublas"}
	check(t, []rule{
		{about: "a damaged file", setUp: damaged, ask: find(12, "nvJitLink"), command: reinstall + "nvidia-nvjitlink-cu12==12.4.127"},
		{
			about: "a damaged file that has left its pin", setUp: func(m *machine) { damaged(m); requirer(m, "a", "nvidia-nvjitlink-cu12==12.6.85") },
			ask: find(12, "nvJitLink"), command: "pip install nvidia-nvjitlink-cu12==12.6.85",
		},
		{
			about: "a lost file, and a missing wheel", setUp: func(m *machine) { m.Wheel("nvidia-nvjitlink-cu12", "12.4.127", jitLinkFile) },
			ask: find(12, "nvJitLink", "cudart"), command: reinstall + "nvidia-nvjitlink-cu12==12.4.127 && pip install nvidia-cuda-runtime-cu12",
		},
		{
			about: "a file that is sound", setUp: func(m *machine) { jitLink(m, "12.4.127") },
			ask: findings("", model.MissingDependencies{Names: []string{"libnvJitLink.so.12"}}),
		},
		{
			about: "a build that no index has", setUp: func(m *machine) { m.Wheel("trainer", "2.6.0+cu124") },
			ask: findings("", model.DamagedWheel{Wheel: model.Release{Name: "trainer", Version: "2.6.0+cu124"}}), says: []string{"from where you got it"},
		},
		{
			about: "a collision keeps the files in place", setUp: both, ask: findings("", collision),
			command: "pip uninstall -y nvidia-nccl-cu13 && " + reinstall + "nvidia-nccl-cu12==2.32.7",
		},
		{
			about: "or rather the runtime's major", setUp: func(m *machine) { both(m); m.CUDART(13) }, ask: findings("", collision),
			command: "pip uninstall -y nvidia-nccl-cu12 && " + reinstall + "nvidia-nccl-cu13==2.32.3",
		},
		{
			about: "or rather what is required", setUp: func(m *machine) { both(m); m.CUDART(12); requirer(m, "a", "nvidia-nccl-cu13") },
			ask: findings("", collision), command: "pip uninstall -y nvidia-nccl-cu12 && " + reinstall + "nvidia-nccl-cu13==2.32.3",
		},
		{
			about: "both are required", setUp: func(m *machine) { both(m); requirer(m, "a", "nvidia-nccl-cu13"); requirer(m, "b", "nvidia-nccl-cu12") },
			ask: findings("", collision), says: []string{"nvidia-nccl-cu12 serves b, and nvidia-nccl-cu13 serves a", "separate environments"},
		},
		{
			about: "one is required, and an affected package links the other",
			setUp: func(m *machine) {
				both(m)
				requirer(m, "a", "nvidia-nccl-cu13")
				installApp(m, "libcudart.so.12 libnccl.so.2")
			},
			ask: findings("app", collision), says: []string{"serves app", "serves a."},
		},
		{
			about: "an overwritten file", setUp: both, ask: find(13, "nccl"),
			command: "pip uninstall -y nvidia-nccl-cu12 && " + reinstall + "nvidia-nccl-cu13==2.32.3",
		},
		{
			about: "of two releases, the one that is allowed",
			setUp: func(m *machine) {
				nccl(m, "nvidia-nccl-cu12", "2.20")
				nccl(m, "nvidia-nccl-cu12", "2.21")
				requirer(m, "a", "nvidia-nccl-cu12<2.21")
			},
			ask:     findings("", model.Collision{First: model.Release{Name: "nvidia-nccl-cu12", Version: "2.21"}, Second: model.Release{Name: "nvidia-nccl-cu12", Version: "2.20"}}),
			command: "pip uninstall -y nvidia-nccl-cu12 && " + reinstall + "nvidia-nccl-cu12==2.20",
		},
		{about: "a CPU wheel over a GPU wheel", setUp: engines, ask: findings("engine-gpu", overGPU), command: "pip uninstall -y engine && " + reinstall + "engine-gpu==1.0"},
		{
			about: "a CPU wheel that is required", setUp: func(m *machine) { engines(m); requirer(m, "whisper", "engine") },
			ask: findings("engine-gpu", overGPU), command: reinstall + "engine-gpu==1.0",
		},
		{
			about: "a placeholder", setUp: func(m *machine) { m.Wheel("nvidia-cublas-cu13", "0.0.1") },
			ask: findings("", placeholder), command: `pip uninstall -y nvidia-cublas-cu13 && pip install "nvidia-cublas==13.*"`,
		},
		{
			about: "a placeholder that is required", setUp: func(m *machine) { m.Wheel("nvidia-cublas-cu13", "0.0.1"); requirer(m, "a", "nvidia-cublas-cu13") },
			ask: findings("", placeholder), command: `pip install "nvidia-cublas==13.*"`,
		},
	})
}

func TestACompilerMatchesTheHeaders(t *testing.T) {
	const cu13 = sessiontest.Site + "/nvidia/cu13/"
	toolchain := func(runtime, compiler string, requires ...string) func(*machine) {
		return func(m *machine) {
			m.Wheel("nvidia-cuda-runtime", runtime, m.File(cu13+"include/cuda_runtime.h", ""))
			if compiler != "" {
				m.Wheel("nvidia-cuda-nvcc", compiler, m.File(cu13+"bin/nvcc", ""), m.File(cu13+"bin/ptxas", ""))
				m.Wheel("nvidia-nvvm", compiler, m.Plain(cu13+"lib/libnvvm.so.4"))
				m.Wheel("nvidia-cuda-crt", compiler, m.File(cu13+"include/crt/host_defines.h", ""))
			}
			requirer(m, "trainer", requires...)
		}
	}
	mismatch := findings("", model.CompilerMismatch{
		Compiler: model.ToolchainPiece{Path: cu13 + "bin/nvcc", Release: "13.5"},
		Other:    model.ToolchainPiece{Part: model.RuntimeHeaders, Path: cu13 + "include", Release: "13.2"},
	})
	matching := func(_ *testing.T, s *session.Session) model.Cure { return s.Adviser.MatchingCompiler(13) }
	const at132 = `pip install "nvidia-cuda-nvcc==13.2.*" "nvidia-nvvm==13.2.*" "nvidia-cuda-crt==13.2.*"`
	check(t, []rule{
		{about: "a missing nvcc", setUp: toolchain("13.2.86", ""), ask: findOf(model.Tool, 0, "nvcc"), command: at132},
		{about: "a missing NVVM", setUp: toolchain("13.2.86", ""), ask: find(13, "nvvm"), command: `pip install "nvidia-nvvm==13.2.*"`},
		{about: "no headers", ask: matching, command: `pip install "nvidia-cuda-nvcc==13.*"`},
		{about: "a build without nvcc", setUp: toolchain("13.2.86", ""), ask: matching, command: at132},
		{about: "a build with another", setUp: toolchain("13.2.86", "13.5.79"), ask: matching, command: at132},
		{about: "a build with the right one", setUp: toolchain("13.2.86", "13.2.51"), ask: matching},
		{about: "the compiler moves", setUp: toolchain("13.2.86", "13.5.79"), ask: mismatch, command: at132},
		{
			about: "unless it is pinned", setUp: toolchain("13.2.86", "13.5.79", "nvidia-cuda-nvcc==13.5.79"),
			ask: mismatch, command: `pip install "nvidia-cuda-runtime==13.5.*"`,
		},
		{
			about: "both are pinned", setUp: toolchain("13.2.86", "13.5.79", "nvidia-cuda-nvcc==13.5.79", "nvidia-cuda-runtime==13.2.86"),
			ask: mismatch, says: []string{"trainer 1.0 requires nvidia-cuda-nvcc==13.5.79"},
		},
		{
			about: "NVRTC's headers", ask: findings("", model.HeadersMismatch{NVRTC: model.ToolchainPiece{Path: cu13 + "lib/libnvrtc.so.13", Release: "13.1"}, Outside: true}),
			command: `pip install "nvidia-cuda-runtime==13.1.*"`,
		},
	})
}
