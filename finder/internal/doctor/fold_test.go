package doctor_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/doctor"
	"cudapathfinder/finder/internal/doctor/rules"
	"cudapathfinder/finder/internal/ignore"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session/sessiontest"
)

// app is a sound package "a", to which each fault may add.
type app struct {
	machine
	requires, needed []string
}

// faults have nothing to do with each other. The finding of each has its word.
var faults = []struct {
	word  string
	plant func(*app)
}{
	{"trainer==2.0", func(a *app) { a.requires = append(a.requires, "trainer==2.0") }},
	{"kernels>=2", func(a *app) {
		linking(a.machine, "kernels", "libcudart.so.12")
		a.requires = append(a.requires, "kernels>=2")
	}},
	{"libnuma.so.1", func(a *app) { a.needed = append(a.needed, "libnuma.so.1") }},
	{"libcufft.so.11", func(a *app) { a.needed = append(a.needed, "libcufft.so.11") }},
	{"nvidia-cublas-cu12 ", func(a *app) {
		a.Disk.Write(a.CUBLAS(12), []byte("cut"), false)
		linking(a.machine, "b", "libcublas.so.12")
	}},
	{"nvidia-nccl-cu13", func(a *app) {
		a.Wheel("nvidia-nccl-cu12", "2.27.3", a.Plain("nvidia/nccl/lib/libnccl.so.2"))
		a.Wheel("nvidia-nccl-cu13", "2.28.9", a.Plain("nvidia/nccl/lib/libnccl.so.2", "libm.so.6"))
	}},
	{"libnvJitLink.so.12", func(a *app) {
		a.Wheel("nvidia-cusparse-cu12", "12.5.1", a.Plain("nvidia/cusparse/lib/libcusparse.so.12", "libnvJitLink.so.12"))
	}},
	{"needs stop", func(a *app) { companion(a.machine, "c", "trainer", "stop", "libcudart.so.12") }},
	{"CUDA_HOME", func(a *app) { a.Setenv("CUDA_HOME", "/gone") }},
	{"kernel module", func(a *app) { a.File("/sys/module/nvidia/version", "570.133.20") }},
	{"/old/libcurand", func(a *app) {
		a.CURAND(12)
		a.Setenv("LD_LIBRARY_PATH", "/old")
		a.Plain("/old/libcurand.so.10")
	}},
}

func planted(indexes ...int) machine {
	a := &app{machine: withGPU(), needed: []string{"libcudart.so.12"}}
	framework(a.machine, "1.0", 12)
	for _, i := range indexes {
		faults[i].plant(a)
	}
	a.Package("a", a.requires, a.Library("a/_core.so", binary{Needed: a.needed, RunPath: toWheels}))
	return a.machine
}

func problemTexts(d *model.Diagnosis) (texts []string) {
	for _, f := range d.Findings[:d.Problems()] {
		texts = append(texts, report.Cause(f.Reason))
	}
	return texts
}

func TestAnyTwoIndependentFaultsAreBothTold(t *testing.T) {
	require.Empty(t, diagnose(t, planted()).Findings)
	for i, first := range faults {
		require.Len(t, problemTexts(diagnose(t, planted(i))), 1, first.word)
		for j, second := range faults[:i] {
			if first.word == "needs stop" && second.word == "trainer==2.0" {
				continue // Another release of the framework may well have the symbol.
			}
			texts := problemTexts(diagnose(t, planted(i, j)))
			assert.Len(t, texts, 2, "%s and %s", first.word, second.word)
			assert.Contains(t, strings.Join(texts, "\n"), first.word)
			assert.Contains(t, strings.Join(texts, "\n"), second.word)
		}
	}
}

func TestTheOrderOfTheRulesChangesNoReport(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		chosen := random.Perm(len(faults))[:1+random.IntN(len(faults))]
		m, shuffled := planted(chosen...), rules.All()
		random.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		d, problem := doctor.ExamineBy(shuffled, m.Session(t), doctor.Request{})
		require.Nil(t, problem)
		style := report.Style{JSON: true}
		require.Equal(t, style.Diagnosis(diagnose(t, m), "1.0", "3.12"), style.Diagnosis(d, "1.0", "3.12"), "faults %v", chosen)
	}
}

func TestAnIgnoredProblemIsARemark(t *testing.T) {
	m := sessiontest.New()
	m.Driver("580.65.06")
	linking(m, "a", "libcublas.so.12", "libcufft.so.11")
	for words, isIgnored := range map[string]bool{
		"unmet-need": true, "unmet-need:a": true, "unmet-need:cublas unmet-need:libcufft.so.11": true,
		"unmet-need:cublas": false, "unmet-need:b": false, "mismatch": false,
	} {
		ignored, problem := ignore.Parse(strings.Fields(words), rules.Checks())
		require.Nil(t, problem)
		d, _ := doctor.Examine(m.Session(t), doctor.Request{Ignored: ignored})
		assert.Equal(t, isIgnored, d.OK(), words)
		assert.NotEqual(t, model.Sound, d.VerdictOf(d.Packages[0]), words)
	}
}
