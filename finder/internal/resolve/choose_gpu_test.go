package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/session/sessiontest"
)

// chooseAmong chooses on a machine whose NVML lists some GPUs. A build is its targets, and after ">" what it links.
func chooseAmong(m *sessiontest.Machine, gpus string, builds ...string) (int, *model.Problem) {
	m.Plain(sessiontest.System + "/libnvidia-ml.so.1")
	var paths []string
	for i, build := range builds {
		targets, needed, _ := strings.Cut(build, ">")
		binary := hosttest.Binary{GPUCode: hosttest.GPUCode(targets), Needed: strings.Fields(needed)}
		paths = append(paths, m.Library(fmt.Sprintf("/p/build%d.so", i), binary))
	}
	call := m.Call()
	call.AskNVML = func(string) (answer model.NVMLAnswer) {
		for capability := range strings.FieldsSeq(gpus) {
			answer.GPUs = append(answer.GPUs, model.NVMLDevice{Name: "GPU", Capability: capability})
		}
		return answer
	}
	chosen, problem := session.Run(call, func(s *session.Session) (model.Attempt, *model.Problem) { return s.Resolver.ChooseBuild(paths, nil) })
	return chosen.Index, problem
}

func TestChooseFollowsTheGPU(t *testing.T) {
	for _, c := range []struct {
		name, gpus, driver string
		builds             []string
		want               int
	}{
		{"no code", "7.5", "", []string{"sm_120", "sm_75"}, 1},
		{"unknown GPUs", "", "", []string{"sm_120", "sm_75"}, 0},
		{"unknown code", "7.5", "", []string{"", "sm_75"}, 0},
		{"PTX will do", "9.0", "570", []string{"compute_80@8.7", "sm_90"}, 0},
		{"unless it is too new", "9.0", "550", []string{"compute_80@8.7", "sm_90"}, 1},
		{"all the GPUs", "7.5 9.0", "", []string{"sm_90", "sm_75 sm_90"}, 1},
		{"or else some", "3.5 9.0", "", []string{"sm_120", "sm_90>libabsent.so.1", "sm_90"}, 2},
		{"a library with no code", "7.0", "", []string{"sm_70>libcusparse.so.12", "sm_70"}, 1},
		{"PTX shows a static build's major", "8.0", "550", []string{"sm_80 compute_80@9.0", "sm_80 compute_80@8.8"}, 1},
		{"with no GPU known too", "", "550", []string{"sm_80 compute_80@99.0", "sm_80"}, 1},
		{"one build is no choice, so NVML isn't asked", "7.5", "", []string{"sm_120"}, 0},
	} {
		m := sessiontest.New()
		m.Options.Driver = c.driver
		m.Library(sessiontest.System+"/libcusparse.so.12", hosttest.Binary{GPUCode: hosttest.GPUCode("sm_75")})
		chosen, problem := chooseAmong(m, c.gpus, c.builds...)
		require.Nil(t, problem, c.name)
		assert.Equal(t, c.want, chosen, c.name)
	}
}

func TestALackOfCodeIsToldBeforeWhatIsMissing(t *testing.T) {
	_, problem := chooseAmong(sessiontest.New(), "9.0", "sm_120>libcublas.so.13", "sm_75")
	require.NotNil(t, problem)
	assert.Equal(t, model.Conflict, problem.Failure)
	assert.Contains(t, report.Problem(problem), "/p/build0.so has no code for sm_90 (GPU). It serves: sm_120, sm_121.\n  /p/build1.so has no code")
	assert.Empty(t, problem.Cure.Commands)
}

func TestNoDriverIsAdvisedForABuildWhoseMajorDroppedTheGPU(t *testing.T) {
	m := sessiontest.New()
	m.Driver("535.104.05")
	m.Options.GPUs = []string{"7.0"}
	_, problem := m.Session(t).Resolver.ChooseBuild(files(m.Plain("/new.so", "libcudart.so.13")), nil)
	require.NotNil(t, problem)
	assert.IsType(t, model.MajorDropsGPU{}, problem.Reason.(model.NoBuildRuns).Builds[0].Problem.Reason)
}

func TestAGivenDriverSteersTheMajor(t *testing.T) {
	m := sessiontest.New()
	twelve, thirteen := m.CUDART(12), m.CUDART(13)
	m.Driver("580.95.05")
	for driver, want := range map[string]string{"": thirteen, "535.104": twelve} {
		m.Setenv("CUDAPATHFINDER_DRIVER", driver)
		found, problem := m.Session(t).Find(model.Library, "cudart")
		require.Nil(t, problem)
		assert.Equal(t, want, found.Path)
	}
}

func TestABadGPUOrDriverIsRefused(t *testing.T) {
	refusal := func(options model.Options, env ...string) string {
		m := sessiontest.New()
		m.Options, m.Process.Env = options, env
		problem := m.Call().Run(func(*session.Session) *model.Problem { return nil })
		require.NotNil(t, problem, "%v %v", options, env)
		assert.Equal(t, model.Invalid, problem.Failure)
		return report.Problem(problem)
	}
	for _, gpu := range []string{"H100", "12", "sm_", "8.10", "-86", ""} {
		assert.Contains(t, refusal(model.Options{GPUs: []string{"86", gpu}}), fmt.Sprintf("gpu=%q is not a GPU's", gpu))
	}
	for _, driver := range []string{"12.4", "latest", "535.", "535..1", "535.x", " ", "99999.1", "32.0.15.6094"} {
		assert.Contains(t, refusal(model.Options{Driver: driver}), fmt.Sprintf("driver=%q is not a version", driver))
	}
	assert.Contains(t, refusal(model.Options{}, "CUDAPATHFINDER_GPU=86,A10"), `CUDAPATHFINDER_GPU="A10"`)
	assert.Contains(t, refusal(model.Options{}, "CUDAPATHFINDER_DRIVER=12"), `CUDAPATHFINDER_DRIVER="12"`)
	assert.Contains(t, refusal(model.Options{GPUs: []string{strings.Repeat("86,", 2000) + "86"}}), "limit of 1024")
}
