package advice_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cudapathfinder/finder/internal/advice"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/session/sessiontest"
)

// installing takes a name and a version, and then the requirements, for each distribution.
func installing(distributions ...[]string) func(*machine) {
	return func(m *machine) {
		for _, d := range distributions {
			m.Distribution(d[0], d[1], d[2:])
		}
	}
}

func and(setUps ...func(*machine)) func(*machine) {
	return func(m *machine) {
		for _, setUp := range setUps {
			setUp(m)
		}
	}
}

func brokenOn(names ...string) question {
	return func(t *testing.T, s *session.Session) model.Cure {
		var reasons []model.Reason
		for _, name := range names {
			reasons = append(reasons, s.Adviser.BrokenRequirement(name))
		}
		return findings("", reasons...)(t, s)
	}
}

func fromAFolder(info string) func(*machine) {
	return func(m *machine) { m.File(info+".dist-info/direct_url.json", "{}") }
}

func TestABrokenRequirementMovesTheFewestPackages(t *testing.T) {
	type d = []string
	trainer, ask := d{"trainer", "2.6.0", "nvidia-nccl-cu12==2.21.5", "kernels==3.2"}, brokenOn("trainer")
	server, vision := d{"server", "1.0", "trainer==2.8.0"}, d{"vision", "0.23", "trainer>=2.8"}
	check(t, []rule{
		{about: "one pins a later", setUp: installing(trainer, d{"audio", "2.8.0", "trainer==2.8.0"}), ask: ask, command: `pip install "audio==2.6.*" trainer==2.6.0`},
		{about: "one pins an earlier", setUp: installing(trainer, d{"vision", "0.20", "trainer==2.5.1"}), ask: ask, command: "pip install trainer==2.5.1"},
		{about: "and is no build of the default index", setUp: installing(trainer, d{"vision", "0.20+cu126", "trainer==2.5.1"}), ask: ask, guess: "trainer==2.5.1"},
		{
			about: "and is numbered as the framework is", setUp: installing(trainer, d{"audio", "2.5.1", "trainer==2.5.1"}),
			ask: ask, command: `pip install "audio==2.6.*" trainer==2.6.0`,
		},
		{about: "several agree", setUp: installing(trainer, server, vision), ask: ask, command: "pip install trainer==2.8.0"},
		{
			about: "and take along one that doesn't", setUp: installing(trainer, server, vision, d{"attention", "0.29", "trainer==2.6.0"}),
			ask: ask, guess: "attention>0.29 trainer==2.8.0",
		},
		{
			about: "but not two", setUp: installing(trainer, server, vision, d{"a", "1", "trainer==2.6.0"}, d{"b", "1", "trainer<2.7"}),
			ask: ask, guess: "server<1.0 vision<0.23 trainer==2.6.0",
		},
		{about: "the lighter one moves", setUp: installing(trainer, d{"kernels", "3.3"}), ask: brokenOn("kernels"), command: "pip install kernels==3.2"},
		{about: "an absent one", setUp: installing(server), ask: ask, command: "pip install trainer==2.8.0"},
		{about: "a companion that is pinned stays", setUp: installing(trainer, server, d{"app", "1", "server==1.0"}), ask: ask, command: "pip install trainer==2.8.0"},
		{about: "so does one from a folder", setUp: and(installing(trainer, server), fromAFolder("server-1.0")), ask: ask, command: "pip install trainer==2.8.0"},
		{about: "a framework from no index", setUp: installing(d{"trainer", "2.6.0+cu118"}, server), ask: ask},
		{
			about: "the framework's move voids its own pins",
			setUp: installing(trainer, server, vision, d{"kernels", "3.2"}, d{"fused", "1", "kernels>=3.4"}),
			ask:   brokenOn("kernels", "trainer"), command: `pip install trainer==2.8.0 "kernels>=3.4"`,
		},
		{
			about: "the wheel that it laid over another major's goes",
			setUp: and(installing(trainer, server, vision, d{"comms", "1", "nvidia-nccl-cu13"}), func(m *machine) {
				nccl(m, "nvidia-nccl-cu13", "2.32.3")
				nccl(m, "nvidia-nccl-cu12", "2.21.5")
			}),
			ask: ask, command: "pip uninstall -y nvidia-nccl-cu12 && pip install --force-reinstall --no-deps nvidia-nccl-cu13==2.32.3 && pip install trainer==2.8.0",
		},
	})

	m := sessiontest.New()
	installing(trainer, vision, server, d{"easy", "1", "trainer"})(m)
	adviser := m.Session(t).Adviser
	assert.Nil(t, adviser.BrokenRequirement("server"))
	assert.Equal(t, "server 1.0 requires trainer==2.8.0 and vision 0.23 requires trainer>=2.8, but trainer 2.6.0 is installed", report.Cause(adviser.BrokenRequirement("trainer")))
}

func TestAPackageBuiltForAnotherFramework(t *testing.T) {
	audio, trainer := model.Release{Name: "audio", Version: "2.11.0"}, model.Release{Name: "trainer", Version: "2.6.0"}
	requiring := func(requirement string) func(*machine) {
		return installing([]string{"trainer", "2.6.0", "nvidia-nccl-cu12==2.21.5"}, []string{"audio", "2.11.0", requirement})
	}
	builtFor := func(cuda int) question {
		return findings("audio", model.BuiltForAnother{Package: audio, Framework: trainer, CUDA: cuda, FrameworkCUDA: 12}, missing(model.Library, "cudart", cuda))
	}
	byHand := []string{"Install a build of audio for trainer 2.6.0"}
	check(t, []rule{
		{about: "a later major", setUp: requiring("trainer"), ask: builtFor(13), guess: "audio<2.11.0 trainer==2.6.0"},
		{about: "an earlier major", setUp: requiring("trainer"), ask: builtFor(11), guess: "audio>2.11.0 trainer==2.6.0"},
		{about: "only its pin tells", setUp: requiring("trainer==2.11.0"), ask: builtFor(12), command: `pip install "audio==2.6.*" trainer==2.6.0`},
		{about: "nothing tells", setUp: requiring("trainer"), ask: builtFor(12), says: byHand},
		{about: "it pins this very release", setUp: requiring("trainer==2.6.0"), ask: builtFor(13), says: byHand},
		{about: "it came from no index", setUp: and(requiring("trainer"), fromAFolder("audio-2.11.0")), ask: builtFor(13), says: byHand},
		{
			about: "the framework is for the CPU", setUp: requiring("trainer"), says: []string{"In place of this build of trainer, install one for CUDA 13."},
			ask: findings("audio", model.FrameworkLacksCUDA{Package: audio, Framework: trainer, CUDA: 13}, missing(model.Library, "cudart", 13)),
		},
	})
}

func TestABuildWithNoCUDA(t *testing.T) {
	driver := func(version string) func(*machine) { return func(m *machine) { m.Driver(version) } }
	arrays := installing([]string{
		"arrays", "0.7", `arrays-cuda13-plugin; extra == "cuda13-local"`, `arrays-cuda12-plugin[with-cuda]; extra == "cuda"`,
		`arrays-cuda12-plugin[with-cuda]; extra == "cuda12"`, `arrays-cuda13-plugin[with-cuda]; extra == "cuda13"`,
	})
	ask := findings("arrays", model.NoCUDABuild{Package: model.Release{Name: "arrays", Version: "0.7"}})
	check(t, []rule{
		{about: "its plug-in", setUp: and(arrays, driver("580.95")), ask: ask, command: `pip install "arrays[cuda13]==0.7"`},
		{
			about: "which may lag by a patch", setUp: installing([]string{"arrays", "0.7.2", `arrays-cuda13-plugin; extra == "cuda13"`}),
			ask: findings("arrays", model.NoCUDABuild{Package: model.Release{Name: "arrays", Version: "0.7.2"}}), command: `pip install "arrays[cuda13]>=0.7,<=0.7.2"`,
		},
		{about: "for this driver", setUp: and(arrays, driver("550.54")), ask: ask, command: `pip install "arrays[cuda12]==0.7"`},
		{
			about: "for the installed major, within its users' pins", ask: ask, command: `pip install "arrays[cuda12]==0.7" trainer==1.0`,
			setUp: and(arrays, driver("580.95"), func(m *machine) { m.CUDART(12); requirer(m, "trainer", "nvidia-cuda-runtime-cu12==12.1.5") }),
		},
		{
			about: "not CUDA's wheels, nor its tests' extra", ask: ask, says: []string{"for CUDA 12 or 11, which this machine can run. See https://example.org/arrays"},
			setUp: and(driver("550.54"), func(m *machine) {
				m.File("arrays-0.7.dist-info/METADATA", "Project-URL: Home Page, https://example.org/arrays\nProvides-Extra: cu12\nProvides-Extra: test\n"+
					"Requires-Dist: nvidia-cublas-cu12; extra == 'cu12'\nRequires-Dist: other-cu12; extra == 'test'\nRequires-Dist: runner; extra == 'test'\n")
			}),
		},
	})
}

func TestOneCommandForAllThatCanBeMended(t *testing.T) {
	m := sessiontest.New()
	installing([]string{"trainer", "1.0"}, []string{"a", "1", "trainer==2.0"}, []string{"b", "1", "trainer==2.0"}, []string{"engine", "1"})(m)
	s := m.Session(t)
	trouble := func(affected string, reason model.Reason, activate ...string) advice.Trouble {
		each := advice.Trouble{Problems: []*model.Problem{{Reason: reason}}, Activate: activate}
		each.Affected = append(each.Affected, s.Inventory.Sites.Distributions.Named(affected))
		return each
	}
	cure := s.Adviser.Cure(
		trouble("a", s.Adviser.BrokenRequirement("trainer")),
		trouble("trainer", missing(model.Library, "cudnn", 12)), // Its next release brings its own.
		trouble("engine", missing(model.Library, "cufft", 12), "engine"),
	)
	assert.Equal(t, []string{"pip install trainer==2.0 nvidia-cufft-cu12 && cudapathfinder activate engine"}, cure.Commands)
	assert.Empty(t, report.CureAdvice(cure))
}
