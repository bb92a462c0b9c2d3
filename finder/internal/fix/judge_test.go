package fix

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
)

func TestTheVerdictOnACandidate(t *testing.T) {
	lacks := func(text string, packages ...string) []Problem { return []Problem{{text, packages}} }
	imports := func(app, other bool) map[string]bool { return map[string]bool{"app": app, "other": other} }
	before := &Checkup{Problems: lacks("no cuFFT", "app"), Imports: imports(false, true), Broken: map[string]string{"a b": "a requires b"}}
	for _, c := range []struct {
		name  string
		after Checkup
		want  outcome
		why   string
	}{
		{"cured", Checkup{Imports: imports(true, true), Broken: before.Broken}, cures, ""},
		{"the same", *before, fails, "cures nothing"},
		{"a fault behind the first", Checkup{Problems: lacks("no cuRAND", "app"), Imports: imports(false, true)}, uncovers, "no cuRAND"},
		{"another package's problem", Checkup{Problems: lacks("the wrong cuFFT", "other"), Imports: imports(true, true)}, fails, "the wrong cuFFT"},
		{"the machine's", Checkup{Problems: lacks("a collision"), Imports: imports(true, true)}, fails, "a collision"},
		{"an import that waits for a driver now", Checkup{Imports: imports(true, false)}, fails, "import of other"},
		{"the package is gone", Checkup{Imports: map[string]bool{"other": true}}, fails, "leave app with no CUDA"},
		{"it hangs now", Checkup{Imports: imports(false, true), Hung: []string{"app"}}, fails, "would not end"},
		{"a requirement", Checkup{Imports: imports(true, true), Broken: map[string]string{"c d": "c requires d"}}, fails, "c requires d"},
	} {
		verdict, why := judge(&state{asked: before, whole: before}, &state{asked: &c.after, whole: &c.after})
		assert.Equal(t, c.want, verdict, c.name)
		if c.why != "" {
			assert.Contains(t, report.Cause(why), c.why, c.name)
		}
	}
}

func TestTheCommandHasExactVersions(t *testing.T) {
	before := &Checkup{Wheels: map[string]string{"quant": "0.45", "cpu": "1", "gpu": "1", "trainer": "2"}}
	after := &Checkup{Wheels: map[string]string{"quant": "0.50", "helper": "3", "gpu": "1", "trainer": "2"}}
	chain := []Candidate{
		{Fix: &model.Fix{Action: model.Install, Wheels: []string{"quant>0.45", "trainer==2"}}},
		{Fix: model.InTurn(model.Fix{Action: model.Uninstall, Wheels: []string{"cpu"}}, model.Fix{Action: model.Reinstall, Wheels: []string{"gpu==1"}})},
	}
	ending := func(pins ...string) *model.Fix {
		return model.InTurn(
			model.Fix{Action: model.Uninstall, Wheels: []string{"cpu"}}, model.Fix{Action: model.Install, Wheels: pins},
			model.Fix{Action: model.Reinstall, Wheels: []string{"gpu==1"}},
		)
	}
	assert.Equal(t, ending("helper==3", "quant==0.50"), exactFix(before, after, chain, false))
	assert.Equal(t, ending("quant==0.50"), exactFix(before, after, chain, true), "a project lists no dependency's dependencies")
}
