package trial

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session/sessiontest"
)

// stop spells the auditor's fact of a load that went no further.
func stop(stage, name, asker, library, neededBy, file string, more ...string) []string {
	return append([]string{"stopped", stage, "name", name, "asker", asker, "library", library, "needed-by", neededBy, "file", file}, more...)
}

func miss(name string, more ...string) []string {
	return stop("search", name, "/app", name, "", "", more...)
}

func machine() *sessiontest.Machine {
	m := sessiontest.New()
	m.Plain("/lib/libsound.so")
	m.Plain("/lib/liblinks.so", "libabsent.so.1", "libother.so.1")
	m.Library("/lib/libsymbol.so", hosttest.Binary{Imports: map[string][]string{"": {"renamed"}}})
	m.File("/lib/libtext.so", "INPUT(libc.so)")
	return m
}

func resultOf(t *testing.T, fields ...[]string) *Result {
	all := slices.Concat(append(fields, []string{"program", "/app"})...)
	return NewSet(machine().Session(t).Inventory, func(string) []string { return all }).Command()
}

func TestWhichStoppedLoadsFailed(t *testing.T) {
	loaded := func(path string) []string { return []string{"loaded", path} }
	for _, c := range []struct {
		name   string
		fields []string
		want   []model.LoadFault
	}{
		{"a miss", miss("libx.so"), []model.LoadFault{model.NoFile}},
		{"that another folder met", slices.Concat(miss("/a/libx.so"), loaded("/b/libx.so")), nil},
		{"or another number", slices.Concat(miss("libx.so.7"), loaded("/b/libx.so.6")), nil},
		{"or a shorter name", slices.Concat(miss("libcudnn_ops.so.9.29.0"), loaded("/b/libcudnn_ops.so.9")), nil},
		{"but not another major", slices.Concat(miss("libcublas.so.12"), loaded("/b/libcublas.so.13")), []model.LoadFault{model.NoFile}},
		{"nor another package's extension", slices.Concat(miss("/a/_C.so"), loaded("/b/_C.so")), []model.LoadFault{model.NoFile}},
		{"nor in another process, if the run then failed", slices.Concat(miss("libx.so", "last", "1", "status", "1"), loaded("/b/libx.so")), []model.LoadFault{model.NoFile}},
		{"a name that the loader expands", miss("$ORIGIN/libx.so"), nil},
		{"a question whether a file is loaded", stop("search", "libsound.so", "/app", "libsound.so", "", "/lib/libsound.so"), nil},
		{"a file that is no library", stop("search", "libtext.so", "/app", "libtext.so", "", "/lib/libtext.so"), []model.LoadFault{model.Unmappable}},
		{"a library that was closed", stop("unsure", "libsound.so", "/app", "", "", "/lib/libsound.so"), nil},
		{"a symbol", stop("unsure", "libsymbol.so", "/app", "", "", "/lib/libsymbol.so"), []model.LoadFault{model.NoSymbol}},
		{"a refusal that the files don't explain", stop("link", "libsound.so", "/app", "", "", "/lib/libsound.so"), []model.LoadFault{model.Untold}},
		{"a late binding", []string{"loaded", "/lib/libsymbol.so", "status", "127"}, []model.LoadFault{model.NoSymbol}},
		{"that was never called", []string{"loaded", "/lib/libsymbol.so", "status", "1"}, nil},
	} {
		var faults []model.LoadFault
		for _, f := range resultOf(t, c.fields).Failed {
			faults = append(faults, f.Fault)
		}
		assert.Equal(t, c.want, faults, c.name)
	}
}

func TestABinaryThatFailedIsReadWholeAndNamesItsPythonAsker(t *testing.T) {
	failed := resultOf(t, []string{"request", "/lib/liblinks.so", "asker", "/app.py"},
		stop("search", "/lib/liblinks.so", "/_ctypes.so", "libabsent.so.1", "/lib/liblinks.so", "")).Failed
	require.Len(t, failed, 1)
	assert.Equal(t, "/app.py", failed[0].Asker)
	assert.Len(t, failed[0].Faults, 2)
}

func TestWithNoAuditorARequestFailedIfItsFileIsNotLoaded(t *testing.T) {
	fields := []string{"request", "/lib/libsound.so", "asker", "/a.py", "request", "/lib/liblinks.so", "asker", "/a.py", "in-process", "/lib/libsound.so"}
	failed := NewSet(machine().Session(t).Inventory, func(string) []string { return fields }).Command().Failed
	require.Len(t, failed, 1)
	assert.Equal(t, "libabsent.so.1", failed[0].Library)
}

func TestEachOfferHasItsOutcome(t *testing.T) {
	result := resultOf(t, []string{
		"import", "app", "imported", "1",
		"offer", "/lib/libsound.so", "opened", "1", "brought", "/lib/libdep.so", "offer-status", "0",
		"offer", "/lib/libsymbol.so", "refused", "/lib/libsymbol.so: undefined symbol: renamed, version V1", "offer-status", "0",
		"offer", "/crash.so", "offer-status", "-4", "offer", "/hang.so", "timed-out", "60",
	})
	assert.Equal(t, []string{"/lib/libsound.so", "/lib/libdep.so"}, result.Offered)
	require.Len(t, result.Refused, 1)
	assert.Equal(t, []string{"renamed", "V1"}, []string{result.Refused[0].Symbol, result.Refused[0].Version})
	assert.Equal(t, []FatalOffer{{Path: "/crash.so", Status: -4}, {Path: "/hang.so", Hangs: true}}, result.Fatal)
}

func TestATrialIsOrderedOnceUntilItsFactsCome(t *testing.T) {
	order, known := Order{Package: "app", Modules: []string{"app"}}, map[string][]string{}
	newSet := func() *Set {
		return NewSet(machine().Session(t).Inventory, func(name string) []string { return known[name] })
	}
	set := newSet()
	assert.Nil(t, set.Result(order))
	assert.Nil(t, set.Result(order))
	assert.Nil(t, set.Result(Order{Package: "nothing to import"}))
	assert.Equal(t, []Order{order}, set.ToRun)

	known[order.Name()] = []string{"import", "app", "raised-at", "/app.py:3", "raised", "KeyError: 1", "status", "0"}
	set = newSet()
	result := set.Result(order)
	assert.False(t, set.IsWaiting() || result.EndedWell())
	assert.Equal(t, []string{"app", "/app.py:3"}, []string{result.Module, result.RaisedAt})
}
