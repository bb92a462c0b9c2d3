package resolve_test

import (
	"fmt"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session/sessiontest"
)

type (
	machine = sessiontest.Machine
	binary  = hosttest.Binary
	imports = map[string][]string
)

// row is one request on a machine of its own, and what must come of it.
type row struct {
	name string
	// arrange fills the machine, and returns the files that the plan must load, in order.
	arrange func(m *machine) []string
	request model.Request
	// failure and reason are set where the request must fail. Of the reason, only the type counts.
	failure model.Failure
	reason  model.Reason
	// warnings are those that the plan must have, by their types.
	warnings []model.Warning
}

func load(names ...string) model.Request { return model.Request{Names: names, Load: true} }

// extension is the binary that loadFor's requests are for.
const extension = sessiontest.Site + "/pkg/_core.so"

func loadFor(also ...string) model.Request {
	return model.Request{Binaries: []string{extension}, Names: also, Load: true}
}

func optional(request model.Request) model.Request {
	request.Optional = true
	return request
}

func files(paths ...string) []string { return paths }

// withLt returns the two files that loading a cuBLAS takes.
func withLt(cublas string) []string {
	return files(path.Dir(cublas)+"/libcublasLt"+path.Base(cublas)[len("libcublas"):], cublas)
}

func run(t *testing.T, rows []row) {
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			m := sessiontest.New()
			want := r.arrange(m)
			plan, _, problem := m.Session(t).Resolver.Resolve(r.request)
			if r.failure != "" {
				require.NotNil(t, problem, "%+v", plan)
				assert.Equal(t, r.failure, problem.Failure, report.Problem(problem))
				assert.IsType(t, r.reason, problem.Reason, report.Problem(problem))
				return
			}
			if problem != nil {
				t.Fatal(report.Problem(problem))
			}
			assert.Equal(t, want, stepsOf(plan))
			assert.Equal(t, typesOf(r.warnings), typesOf(plan.Warnings), report.Warnings(plan.Warnings))
		})
	}
}

func stepsOf(plan *model.Plan) (paths []string) {
	for _, step := range plan.Steps {
		paths = append(paths, path.Clean(step.Path))
	}
	return paths
}

func typesOf(warnings []model.Warning) (types []string) {
	for _, warning := range warnings {
		types = append(types, fmt.Sprintf("%T", warning))
	}
	return types
}

func warns(warnings ...model.Warning) []model.Warning { return warnings }

func TestOneProblemNamesAllThatIsMissing(t *testing.T) {
	m := sessiontest.New()
	m.CUDART(12)
	m.Plain("nvidia/cusparse/lib/libcusparse.so.12", "libnvJitLink.so.12")
	m.Plain(extension, "libcudart.so.12", "libcublas.so.12", "libcusparse.so.12")
	_, _, problem := m.Session(t).Resolver.Resolve(loadFor("cufft"))
	require.NotNil(t, problem)
	assert.ElementsMatch(t, []string{"cublas", "nvJitLink", "cufft"}, problem.Missing())
}

func TestOptionalSaysWhyEachThingWasPassedOver(t *testing.T) {
	m := sessiontest.New()
	cudart := m.CUDART(12)
	m.Plain(extension, "libcublas.so.12", "libcurand.so.10")
	plan, _, problem := m.Session(t).Resolver.Resolve(optional(loadFor("cudart", "cufft")))
	require.Nil(t, problem)
	assert.Equal(t, files(cudart), stepsOf(plan))
	require.Len(t, plan.PassedOver, 2)
	assert.Equal(t, []string{"cublas", "curand"}, plan.PassedOver[0].Missing())
	assert.Equal(t, []string{"cufft"}, plan.PassedOver[1].Missing())
}

func TestBadNames(t *testing.T) {
	for name, reason := range map[string]model.Reason{
		"": model.EmptyName{}, ">=9": model.EmptyName{}, "lib/cublas": model.PathAsName{}, "cubals": model.NoSuchName{},
		"cudnn=9": model.BadRange{}, "cudnn>=": model.BadRange{}, "cudnn~=9": model.BadRange{}, "cudnn>=nine": model.BadRange{},
		"cudnn>=10,<9": model.BadRange{},
	} {
		_, _, problem := sessiontest.New().Session(t).Resolver.Resolve(load(name))
		require.NotNil(t, problem, name)
		assert.IsType(t, reason, problem.Reason, name)
	}
}
