package trial

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host"
	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
)

// These spell glibc's lines, and the steps that go together.
func asks(asker, name string) string {
	return "file=" + name + " [0];  dynamically loaded by " + asker + " [0]\n"
}
func needs(user, name string) string { return "file=" + name + " [0];  needed by " + user + " [0]\n" }
func finds(name string) string       { return "file=" + name + " [0];  generating link map\n" }
func maps(name string) string {
	return finds(name) + "  dynamic: 0x00007f00  base: 0x00007000   size: 0x4008\n"
}
func drops(path string) string { return "file=" + path + " [0];  destroying link map\n" }
func opens(path string) string { return "opening file=" + path + " [0]; direct_opencount=1\n" }
func lacks(path, symbol string) string {
	return path + ": error: symbol lookup error: undefined symbol: " + symbol + " (fatal)\n"
}
func loads(asker, name, path string) string {
	return asks(asker, name) + maps(name) + "calling init: " + path + "\n" + opens(path)
}

func logOf(pid string, events ...string) (log string) {
	for line := range strings.Lines(strings.Join(events, "")) {
		log += "     " + pid + ":\t" + line
	}
	return log
}

func recordOf(fields ...string) string { return strings.Join(fields, "\x00") + "\x00" }

// resultOf reads a trial's folder, given its files' names and texts in turn.
func resultOf(windows bool, files ...string) *Result {
	disk, folder := hosttest.NewDisk(windows), map[bool]string{false: "/t/", true: `C:\t\`}[windows]
	for i := 0; i < len(files); i += 2 {
		disk.Write(folder+files[i], []byte(files[i+1]), false)
	}
	h := host.New(disk, windows)
	return read(h, h.Clean(folder))
}

func TestWhyALoadFailed(t *testing.T) {
	const app, ext = "/bin/app", "/s p [a]/ext.so"
	begun := asks(app, ext) + maps(ext)
	for name, c := range map[string]struct {
		log  string
		want model.FailedLoad
	}{
		"a name is absent": {
			asks(app, "libx.so.1") + lacks(app, "probe") + opens("/lib/libc.so.6"),
			model.FailedLoad{Asker: app, Name: "libx.so.1", Fault: model.NoFile, Library: "libx.so.1"},
		},
		"a dependency is absent": {
			begun + needs(ext, "liba.so") + maps("liba.so") + needs("/lib/liba.so", "libb.so") + drops(ext),
			model.FailedLoad{Asker: app, Name: ext, Fault: model.NoFile, Library: "libb.so", NeededBy: "/lib/liba.so"},
		},
		"a dependency can't be mapped": {
			begun + needs(ext, "liba.so") + finds("liba.so") + drops(ext),
			model.FailedLoad{Asker: app, Name: ext, Fault: model.Unmappable, Library: "liba.so", NeededBy: ext},
		},
		"a symbol is absent": {
			begun + lacks(ext, "f, version V_1") + drops(ext),
			model.FailedLoad{Asker: app, Name: ext, Fault: model.NoSymbol, NeededBy: ext, Symbol: "f", Version: "V_1", Said: ext + ": undefined symbol: f, version V_1"},
		},
		"a version is absent": {
			begun + "/liba.so: error: version lookup error: version `V_1' not found (required by /b.so) (fatal)\n" + drops(ext),
			model.FailedLoad{Asker: app, Name: ext, Fault: model.NoVersion, Library: "/liba.so", NeededBy: "/b.so", Version: "V_1", Said: "/liba.so: version `V_1' not found (required by /b.so)"},
		},
		"the loader doesn't say": {begun + drops(ext), model.FailedLoad{Asker: app, Name: ext}},
		"a program can't start": {
			needs(app, "liba.so"), model.FailedLoad{Name: app, Fault: model.NoFile, Library: "liba.so", NeededBy: app},
		},
	} {
		assert.Equal(t, []model.FailedLoad{c.want}, resultOf(false, "loader.7", logOf("7", c.log)).Failed, name)
	}
}

func TestAProbeIsNoFailure(t *testing.T) {
	const a, b, twelve = "/a.so", "/b.so", "/w/libcublas.so.12"
	miss := asks(a, "libcublas.so.13")
	for name, c := range map[string]struct {
		log      string
		failures int
	}{
		"another number comes next":         {miss + loads(a, "libcublas.so.12", twelve), 0},
		"another number came before":        {loads(a, "libcublas.so.12", twelve) + miss, 0},
		"another number is loaded already":  {loads(b, twelve, twelve) + miss + opens(twelve), 0},
		"the name is loaded by a path":      {miss + loads(b, "/w/libcublas.so.13", "/w/libcublas.so.13"), 0},
		"a dlsym finds nothing":             {loads(a, twelve, twelve) + lacks(twelve, "f") + opens(twelve), 0},
		"a neighbour had another number":    {loads(b, twelve, twelve) + miss, 1},
		"a neighbour gets another number":   {miss + loads(b, twelve, twelve), 1},
		"another package's extension loads": {asks(a, "/p/_C.so") + loads(a, "/q/_C.so", "/q/_C.so"), 1},
	} {
		assert.Len(t, resultOf(false, "loader.7", logOf("7", c.log)).Failed, c.failures, name)
	}
	child, parent := logOf("8", miss), logOf("7", loads(a, "libcublas.so.13", "/w/libcublas.so.13"))
	assert.Len(t, resultOf(false, "loader.7", parent, "loader.8", child).Failed, 1, "a child gains nothing from its parent")
}

func TestOffersAreKeptApartFromTheImport(t *testing.T) {
	record := recordOf(
		"import", "app", "asker", "/app.py", "request", "libx.so", "imported", "1",
		"offer", "/bad.so", "process", "8", "refused", "no liba.so", "offer", "/ends.so", "process", "9",
		"offer", "/good.so", "process", "10", "opened", "1", "status", "0",
	)
	log := logOf("7", asks("/_ctypes.so", "libx.so")) + logOf("8", asks("/_ctypes.so", "/bad.so"), maps("/bad.so"), needs("/bad.so", "liba.so"), drops("/bad.so")) +
		logOf("10", loads("/good.so", "libx.so", "/libx.so"))
	r := resultOf(false, "record", record+"half a fa", "loader.6", log)
	assert.True(t, r.Imported)
	assert.Equal(t, []model.FailedLoad{{Asker: "/app.py", Name: "libx.so", Fault: model.NoFile, Library: "libx.so"}}, r.Last)
	assert.Equal(t, []model.FailedLoad{{Name: "/bad.so", Fault: model.NoFile, Library: "liba.so", NeededBy: "/bad.so", Said: "no liba.so"}}, r.Refused)
	assert.Empty(t, r.Loaded)
	assert.Subset(t, r.Offered, []string{"/good.so", "/libx.so"})
}

func TestOnWindowsARequestFailedIfItsFileIsNotLoaded(t *testing.T) {
	r := resultOf(true, "record", recordOf(
		"asker", "a.py", "request", "KERNEL32", "asker", "a.py", "request", "cublas64_13.dll", "asker", "a.py", "request", "cublas64_12.dll",
		"asker", "a.py", "request", `C:\app\_core.pyd`, "loaded", `C:\Windows\kernel32.dll`, "loaded", `C:\w\cublas64_12.dll`,
	))
	assert.Equal(t, []model.FailedLoad{{Asker: "a.py", Name: `C:\app\_core.pyd`}}, r.Failed)
}

func TestAFilePastTheLimitsIsNotReadInPart(t *testing.T) {
	disk := hosttest.NewDisk(false)
	disk.Write("/small", []byte("12"), false)
	disk.Write("/large", []byte("12345"), false)
	r := &reader{host: host.New(disk, false), bytes: 4, files: 2}
	assert.Equal(t, "12", r.text("/small"))
	assert.False(t, r.isCut)
	assert.Empty(t, r.text("/large"))
	assert.True(t, r.isCut)
	assert.Empty(t, r.text("/small"), "a third file")
}

func TestATrialIsOrderedUntilItHasRun(t *testing.T) {
	disk, order := hosttest.NewDisk(false), Order{Package: "app", Modules: []string{"app"}}
	first := NewSet(host.New(disk, false), "/t")
	assert.Nil(t, first.Result(order))
	assert.Nil(t, first.Result(order))
	assert.Nil(t, first.Result(Order{Package: "nothing to import"}))
	require.Equal(t, []Order{order}, first.ToRun)

	disk.Write(first.FolderOf(order)+"/record", []byte(recordOf("import", "app", "timed-out", "5", "status", "-9", "status", "0")), false)
	second := NewSet(host.New(disk, false), "/t")
	assert.Equal(t, &Result{Module: "app", TimedOut: 5, Status: -9}, second.Result(order))
	assert.False(t, second.IsWaiting())
	order.Preload = []string{"/libcublas.so.12"}
	assert.Nil(t, second.Result(order))
	assert.True(t, second.IsWaiting())
}

func FuzzRead(f *testing.F) {
	f.Add(logOf("7", loads("/a", "libx.so", "/libx.so"), needs("/a", "b"), lacks("/a", "f"), drops("/a")), recordOf("request", "x", "offer", "/a", "process", "7"))
	f.Fuzz(func(t *testing.T, log, record string) {
		r := resultOf(false, "loader.7", log, "record", record)
		assert.Subset(t, r.Failed, r.Last)
	})
}
