package inventory_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/inventory"
	"cudapathfinder/finder/internal/ldso"
	"cudapathfinder/finder/internal/report"
	"cudapathfinder/finder/internal/session/sessiontest"
)

func faultsOf(load *inventory.Load) string {
	var causes []string
	for _, fault := range load.Faults {
		causes = append(causes, strings.ReplaceAll(report.Cause(fault.Reason), sessiontest.Site+"/", ""))
	}
	return strings.Join(causes, "\n")
}

func TestWouldLoad(t *testing.T) {
	type binary = hosttest.Binary
	calls := func(symbols ...string) map[string][]string { return map[string][]string{"": symbols} }
	engine := []string{"libengine.so"}
	for _, c := range []struct {
		name   string
		binary binary
		want   string
	}{
		{"a symbol of a dependency's dependency", binary{Needed: engine, Imports: calls("start", "malloc")}, ""},
		{"Python's symbols, and a weak one", binary{Imports: calls("PyErr_Clear", "_Py_Dealloc"), Weak: []string{"maybe"}}, ""},
		{"an absent library", binary{Needed: []string{"libmpi.so.40"}, Imports: calls("MPI_Init")}, "app/_core.so needs libmpi.so.40, which was not found"},
		{"an absent runtime", binary{Needed: []string{"libgcc_s.so.1"}}, "app/_core.so needs libgcc_s.so.1, which was not found"},
		{"a needed path", binary{Needed: []string{"$ORIGIN/../engine/libengine.so"}, Imports: calls("start")}, ""},
		{"another release of a framework", binary{Needed: engine, Imports: calls("stop")}, "app/_core.so (app 1.0) needs stop, which the libraries of engine 1.0 lack"},
		{
			"the same with no driver", binary{Needed: append(engine, "libcuda.so.1"), Imports: calls("cuInit", "stop")},
			"app/_core.so needs the NVIDIA driver (libcuda.so.1), which was not found\napp/_core.so (app 1.0) needs stop, which the libraries of engine 1.0 lack",
		},
		{"a newer glibc", binary{NeedsVersions: map[string][]string{"libc.so.6": {"GLIBC_2.99"}}}, "app/_core.so needs GLIBC_2.99, which /usr/lib/x86_64-linux-gnu/libc.so.6 lacks"},
		{"an executable stack", binary{ExecStack: true}, "app/_core.so (app 1.0) asks for an executable stack, which glibc refuses from 2.41"},
		{"a damaged dependency", binary{Needed: []string{"libcut.so"}}, "app/../engine/libcut.so can't be loaded: it is not a shared library"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := sessiontest.New()
			m.Load(m.Library(sessiontest.System+"/libc.so.6", binary{Defines: []string{"malloc"}, Versions: []string{"GLIBC_2.41"}}))
			m.Package("engine", nil, m.Library("engine/libengine.so", binary{Defines: []string{"start"}, Needed: []string{"libc.so.6"}}), m.File("engine/libcut.so", "text"))
			c.binary.RunPath = "$ORIGIN/../engine"
			path := m.Library("app/_core.so", c.binary)
			m.Package("app", nil, path)
			assert.Equal(t, c.want, faultsOf(m.Session(t).Inventory.WouldLoad(path, inventory.Before{})))
		})
	}
}

func TestABindingHoldsOnlyWhereItsProvidersAreInScope(t *testing.T) {
	m := sessiontest.New()
	cublas := m.CUBLAS(12)
	path := m.Library("app/_core.so", hosttest.Binary{Needed: []string{"libcudart.so.12"}, Imports: map[string][]string{"": {"cublasCreate_v2"}}})
	inv, before := m.Session(t).Inventory, inventory.Before{Preloaded: ldso.Preloaded{"libcudart.so.12": m.CUDART(12)}}
	assert.Empty(t, faultsOf(inv.WouldLoad(path, inventory.Before{Preloaded: before.Preloaded, Global: []string{cublas}})))
	assert.Contains(t, faultsOf(inv.WouldLoad(path, before)), "cublasCreate_v2")
}

func TestADLLTakesASymbolOnlyFromTheDLLThatItNames(t *testing.T) {
	m := sessiontest.New()
	m.Process.OS, m.Process.Python, m.Disk = "windows", nil, hosttest.NewDisk(true)
	m.Disk.Write(`C:\app\old.dll`, hosttest.Binary{}.PE(), false)
	m.Disk.Write(`C:\app\new.dll`, hosttest.Binary{Defines: []string{"start", "stop"}}.PE(), false)
	imports := map[string][]string{"new.dll": {"start"}, "old.dll": {"stop"}, "api-ms-win-crt-heap-l1-1-0.dll": {"free"}}
	m.Disk.Write(`C:\app\core.pyd`, hosttest.Binary{Imports: imports}.PE(), false)
	assert.Equal(t, `C:\app\core.pyd needs stop, which C:\app\old.dll lacks`, faultsOf(m.Session(t).Inventory.WouldLoad(`C:\app\core.pyd`, inventory.Before{})))
}
