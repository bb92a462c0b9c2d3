package doctor_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/doctor"
	"cudapathfinder/finder/internal/doctor/facts"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session"
	"cudapathfinder/finder/internal/session/sessiontest"
	"cudapathfinder/finder/internal/trial"
)

// trials has what Python would report of each trial, by its package. Any other imports, and is seen to load nothing.
type trials map[string][]string

const theDriver = ""

// examine answers the doctor's orders, round by round. With no trials at all, it only reads.
func (ts trials) examine(t *testing.T, s *session.Session, request doctor.Request) *model.Diagnosis {
	answers := map[string][]string{trial.CommandName: ts[trial.CommandName]}
	request.Cures = doctor.Cures{Preload: func(string) []string { return []string{"cure"} }, Variables: func() []model.Setting { return nil }}
	for {
		if ts != nil {
			request.Trials = trial.NewSet(s.Inventory, func(name string) []string { return answers[name] })
		}
		d, problem := doctor.Examine(s, request)
		require.Nil(t, problem)
		if d != nil {
			return d
		}
		for _, order := range request.Trials.ToRun {
			answer, isGiven := ts[order.Package]
			if !isGiven || order.Preload != nil {
				answer = imports()
			}
			answers[order.Name()] = answer
		}
	}
}

func loading(paths ...string) (fields []string) {
	for _, path := range paths {
		fields = append(fields, "loaded", sessiontest.InSite(path))
	}
	return append(fields, "program", "/env/bin/python")
}

func imports(loaded ...string) []string {
	return append(loading(loaded...), "imported", "1", "cuinit", "0")
}

func raises(module, text string, loaded ...string) []string {
	return append(loading(loaded...), "import", module, "raised", text, "raised-at", module+"/__init__.py:3")
}

// misses is a dlopen of a bare name that found nothing, after which its process began no other load.
func misses(asker, name string) []string {
	return []string{"stopped", "search", "name", name, "asker", sessiontest.InSite(asker), "library", name, "needed-by", "", "file", "", "last", "1"}
}

// lacks is likewise one of a binary that links an absent library.
func lacks(binary, name string) []string {
	binary = sessiontest.InSite(binary)
	return []string{"stopped", "search", "name", binary, "asker", "/env/bin/python", "library", name, "needed-by", binary, "file", "", "last", "1"}
}

const runtime12 = "nvidia/cuda_runtime/lib/libcudart.so.12"

func TestWhatATrialSaw(t *testing.T) {
	const core = "a/_core.so"
	opening := func(name string) []string { return slices.Concat(imports(core, runtime12), misses(core, name)) }
	for _, c := range []struct {
		name  string
		setUp func(machine)
		seen  []string
		want  []string
		says  string
	}{
		{"it imports", nil, imports(core, runtime12), nil, ""},
		{"an error of its own", nil, raises("a", "KeyError: 'op'"), []string{"import-fails: a"}, "raises KeyError: 'op' (at a/__init__.py:3)"},
		{"a probe for another major", nil, opening("libcudart.so.13"), nil, ""},
		{"its binary goes without one of the toolkit's", nil, opening("libcufft.so.11"), []string{"unmet-need: a"}, "libcufft.so.11 was not found"},
		{"its binary goes without an add-on", nil, opening("libnccl.so.2"), nil, ""},
		{"which is installed out of reach", func(m machine) { m.Wheel("nvidia-cudnn-cu12", "9.1", m.Plain("nvidia/cudnn/lib/libcudnn.so.9")) },
			opening("libcudnn.so.9"), []string{"unmet-need: a"}, "where the loader doesn't look"},
		{"another's code goes without one of the toolkit's", nil, slices.Concat(imports(core, runtime12), misses("/env/lib/_ctypes.so", "libcufft.so.11")), nil, ""},
		{"an error after the driver's own probe", nil, slices.Concat(raises("a", "KeyError: 'op'"), misses(system+"/libcuda.so.1", "libnvidia-nvvm70.so.4")),
			[]string{"import-fails: a"}, "KeyError"},
		{"it hangs", nil, append(loading(), "import", "a", "timed-out", "60"), []string{"~import-hangs: a"}, "60 s"},
		{"it crashes at exit", nil, append(imports(core), "exiting", "1", "status", "-11"), []string{"~unverified: a"}, "SIGSEGV"},
		{"an error beside a broken pin", func(m machine) {
			framework(m, "1.0", 12)
			m.Package("a", []string{"trainer==2.0"}, sessiontest.InSite(core))
		}, raises("a", "ValueError: too new a numpy"), []string{"broken-requirement: a", "import-fails: a"}, "may follow from the problem above"},
		{"an absent library beside a broken pin", func(m machine) {
			framework(m, "1.0", 12)
			m.Package("a", []string{"trainer==2.0"}, m.Library(core, binary{Needed: []string{"libcudart.so.12", "libnuma.so.1"}, RunPath: toWheels}))
		}, slices.Concat(raises("a", "OSError: libnuma.so.1"), lacks(core, "libnuma.so.1")), []string{"broken-requirement: a", "missing-dependency: a"}, "OSError"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := withGPU()
			m.CUDART(12)
			linking(m, "a", "libcudart.so.12")
			if c.setUp != nil {
				c.setUp(m)
			}
			d := trials{"a": c.seen}.examine(t, m.Session(t), doctor.Request{})
			assert.Equal(t, c.want, summary(d))
			assert.Contains(t, report.Style{Columns: 500}.Diagnosis(d, "1.0", "3.12"), c.says)
		})
	}
}

func TestAnExtensionIsTriedByEitherHookAndOnlyForThisPython(t *testing.T) {
	m := withGPU()
	m.CUDART(12)
	hooked := binary{Needed: []string{"libcudart.so.12"}, RunPath: "$ORIGIN/nvidia/cuda_runtime/lib", Defines: []string{"PyModExport_a"}}
	own := m.Library("a.cpython-312-x86_64-linux-gnu.so", hooked)
	m.Wheel("a", "1.0", own, m.Library("a.cpython-310-x86_64-linux-gnu.so", hooked))
	inv := m.Session(t).Inventory
	order := facts.OrderFor(inv, inv.Packages.Of(inv.Sites.Distributions.Named("a")))
	assert.Equal(t, [][]string{{"a"}, {own}}, [][]string{order.Modules, order.Offers})
}

func TestWhatACommandMet(t *testing.T) {
	const ctypes = "/env/lib/_ctypes.so"
	ending := func(status string, fields ...[]string) []string {
		return slices.Concat(loading(runtime12), slices.Concat(fields...), []string{"status", status})
	}
	for _, c := range []struct {
		name string
		seen []string
		want []string
	}{
		{"nothing failed", ending("0"), nil},
		{"a probe for another major than the run's", ending("0", misses(ctypes, "libcublas.so.13")), nil},
		{"which was its last act", ending("1", misses(ctypes, "libcublas.so.13")), []string{"unmet-need:"}},
		{"a library that it did without", ending("0", misses(ctypes, "libnvJitLink.so.12")), []string{"~failed-load:"}},
		{"a package's own request", ending("0", misses("a/_core.so", "libcublas.so.12")), []string{"unmet-need: a"}},
		{"a linked library is no probe", ending("1", lacks("b/_core.so", "libnuma.so.1")), []string{"missing-dependency: b"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := withGPU()
			m.CUDART(12)
			linking(m, "a", "libcudart.so.12")
			linking(m, "b", "libcudart.so.12", "libnuma.so.1")
			d := trials{trial.CommandName: c.seen}.examine(t, m.Session(t), doctor.Request{Request: facts.Request{Command: "python"}})
			assert.Equal(t, c.want, summary(d))
		})
	}
}
