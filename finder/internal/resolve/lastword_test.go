package resolve_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/session/sessiontest"
)

func planWith(m *machine, lastWord model.LastWord, request model.Request, refused ...string) (*model.Plan, *model.Problem) {
	call := m.Call()
	call.Loads.LastWord = lastWord
	for _, path := range refused {
		call.Loads.Refused = append(call.Loads.Refused, model.LoaderRefused{Path: path})
	}
	return session.Run(call, func(s *session.Session) (*model.Plan, *model.Problem) { return s.Plan(request) })
}

func TestATrialOpensTheBinaryAfterItsFrameworkAndBeforeOurLibraries(t *testing.T) {
	m := sessiontest.New()
	m.Package("pkg", []string{"framework"}, m.Plain(extension, "libcublas.so.12", "libframework.so"))
	base := m.Plain("framework/base/libbase.so")
	framework, curand := m.Wheel("framework", "1.0", m.Plain("framework/libframework.so", "libbase.so"), base), m.CURAND(12)
	plan, problem := planWith(m, model.TrialLoad, loadFor("curand"))
	require.Nil(t, problem)
	assert.Equal(t, files(base, framework, extension, curand), stepsOf(plan))
	assert.Equal(t, curand, plan.Steps[plan.Found[0].Step].Path)

	_, problem = planWith(m, model.TrialLoad, loadFor("curand"), extension)
	require.NotNil(t, problem)
	assert.Equal(t, []string{"cublas"}, problem.Missing())
}

func TestOnlyTheUsersDemandRefusesBeforeTheImport(t *testing.T) {
	for _, c := range []struct {
		name, also string
		arrange    func(*machine)
		refuses    bool
	}{
		{"a name that is absent", "cufft", func(*machine) {}, false},
		{"a range", "curand<10", func(*machine) {}, true},
		{"a major", "curand", func(m *machine) { m.Options.CUDA = "13" }, true},
		{"an override", "curand", func(m *machine) { m.Setenv("CUDAPATHFINDER_LIB_CURAND", "/nope") }, true},
		{"a binary that isn't there", "curand", func(m *machine) { m.Disk.Link(extension, "/gone") }, true},
		{"one that can't be read", "curand", func(m *machine) { m.File(extension, "text") }, false},
	} {
		m := sessiontest.New()
		m.Plain(extension, "libcurand.so.10")
		m.CURAND(12)
		c.arrange(m)
		plan, problem := planWith(m, model.CallersImport, loadFor(c.also))
		if assert.Equal(t, c.refuses, problem != nil, c.name) && !c.refuses {
			assert.Len(t, plan.PassedOver, 1, c.name)
		}
	}
}

func TestAPlanDoesNotSpoilABinaryThatIsLeftToTheLoader(t *testing.T) {
	m := sessiontest.New()
	needed := imports{"libnvJitLink.so.12": {newSymbol}}
	m.Library(extension, binary{Imports: needed, Needed: []string{"libnvrtc.so.13"}, RunPath: "/a"})
	m.Plain("/a/libnvrtc.so.13")
	nvjitlink(m, "/a/", newSymbol)
	nvjitlink(m, sessiontest.Site+"/nvidia/nvjitlink/lib/", oldSymbol)
	plan, problem := planWith(m, model.CallersImport, loadFor("nvJitLink"))
	require.Nil(t, problem)
	assert.Empty(t, plan.Steps)
}

func TestARefusedCopyGivesWayOrIsTheCause(t *testing.T) {
	m := sessiontest.New()
	first, second := m.CURAND(12), m.Plain(toolkit+"libcurand.so.10")
	plan, problem := planWith(m, model.Reading, load("curand"), first)
	require.Nil(t, problem)
	assert.Equal(t, files(second), stepsOf(plan))

	_, problem = planWith(m, model.Reading, load("curand"), first, second)
	require.NotNil(t, problem)
	assert.Equal(t, model.LoaderRefused{Path: first}, problem.Reason)
}

func TestAFrameworkThatEveryBuildLinksDoesNotMakeOneAGPUBuild(t *testing.T) {
	m := sessiontest.New()
	m.CUDART(12)
	m.Plain("/p/libframework.so", "libcudart.so.12")
	gpu := m.Library("/p/gpu.so", binary{Needed: []string{"libframework.so", "libcudart.so.12"}, RunPath: "$ORIGIN"})
	cpu := m.Library("/p/cpu.so", binary{Needed: []string{"libframework.so"}, RunPath: "$ORIGIN"})
	chosen, problem := m.Session(t).Resolver.ChooseBuild(files(gpu, cpu), []string{"cudnn"})
	require.Nil(t, problem)
	assert.Equal(t, model.Attempt{Index: 1, Preload: true}, chosen)
}
