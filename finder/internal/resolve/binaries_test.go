package resolve_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/host/hosttest"
	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session/sessiontest"
)

func TestWithoutADriver(t *testing.T) {
	cudnn := func(m *machine) []string {
		m.Plain("nvidia/cudnn/lib/libcudnn_engines_runtime_compiled.so.9", "libcuda.so.1")
		return files(m.Plain("nvidia/cudnn/lib/libcudnn.so.9"), m.Plain("nvidia/cudnn/lib/libcudnn_ops.so.9"))
	}
	linksDriver := func(m *machine) []string { return files(m.Plain("nvidia/cu12/lib/libcublasmp.so.0", "libcuda.so.1")) }
	stub := func(m *machine) string {
		m.Plain(extension, "libcuda.so.1")
		return m.Plain(toolkit + "stubs/libcuda.so.1")
	}
	run(t, []row{
		{name: "a part that links it is left out", request: load("cudnn"), arrange: cudnn},
		{name: "a library that links it is found", request: model.Request{Names: []string{"cublasmp"}}, arrange: func(m *machine) []string {
			linksDriver(m)
			return nil
		}},
		{name: "but is not loaded", request: load("cublasmp"), failure: model.NotFound, reason: model.Missing{}, arrange: linksDriver},
		{name: "a stub on the loader's path serves", request: loadFor(), warnings: warns(model.StubDriver{}), arrange: func(m *machine) []string {
			m.Setenv("LD_LIBRARY_PATH", toolkit+"stubs")
			return files(stub(m))
		}},
		{name: "one elsewhere doesn't", request: loadFor(), failure: model.NotFound, reason: model.Missing{}, arrange: func(m *machine) []string {
			m.Options.Roots = []string{toolkit + "stubs"}
			return files(stub(m))
		}},
		{name: "nor one that is asked for", request: load("cuda"), failure: model.NotFound, reason: model.Missing{}, arrange: func(m *machine) []string {
			m.Setenv("LD_LIBRARY_PATH", toolkit+"stubs")
			return files(stub(m))
		}},
		{name: "a real one outranks a stub", request: loadFor(), arrange: func(m *machine) []string {
			m.Setenv("LD_LIBRARY_PATH", toolkit+"stubs")
			stub(m)
			return files(m.Driver("580.95.05"))
		}},
	})
}

func TestWhatTheLoaderLoads(t *testing.T) {
	cudss := func(m *machine) string { return m.Plain("pkg/lib/libcudss.so.0", "libhelper.so.1") }
	run(t, []row{
		{name: "a dependency that the extension brings", request: loadFor(), arrange: func(m *machine) []string {
			m.Library(extension, binary{Needed: []string{"libhelper.so.1", "libcudss.so.0"}, RunPath: "$ORIGIN/lib:$ORIGIN/deps"})
			m.Plain(sessiontest.System + "/libhelper.so.1")
			return files(m.Plain("pkg/deps/libhelper.so.1"), cudss(m))
		}},
		{name: "a dependency on the extension's inherited run path", request: loadFor(), arrange: func(m *machine) []string {
			m.Library(extension, binary{Needed: []string{"libcudss.so.0"}, RPath: "$ORIGIN/lib:$ORIGIN/deps"})
			return files(m.Plain("pkg/deps/libhelper.so.1"), cudss(m))
		}},
		{name: "a run path is inherited past a DT_RUNPATH", request: loadFor(), arrange: func(m *machine) []string {
			m.Library(extension, binary{Needed: []string{"libouter.so"}, RPath: "$ORIGIN/a"})
			m.Library("pkg/a/libouter.so", binary{Needed: []string{"libmiddle.so"}, RunPath: "$ORIGIN/../b"})
			m.Plain("pkg/b/libmiddle.so", "libinner.so")
			m.Plain("pkg/a/libinner.so", "libcudart.so.12")
			return files(m.CUDART(12))
		}},
		{name: "a dependency in glibc-hwcaps", request: load("curand"), arrange: func(m *machine) []string {
			m.Plain(sessiontest.System + "/glibc-hwcaps/x86-64-v2/libz.so.1")
			return files(m.Plain(toolkit+"libcurand.so.10", "libz.so.1"))
		}},
		{name: "a family from two folders", request: loadFor(), warnings: warns(model.LeftToLoader{}), arrange: func(m *machine) []string {
			m.Library(extension, binary{Needed: []string{"libcublas.so.12"}, RPath: "/a:/b"})
			m.Plain("/a/libcublas.so.12", "libcublasLt.so.12")
			m.Plain("/b/libcublasLt.so.12")
			return nil
		}},
		{name: "two majors, and a name besides", request: loadFor("curand"), warnings: warns(model.LeftToLoader{}), arrange: func(m *machine) []string {
			m.Library(extension, binary{Needed: []string{"libcudart.so.12", "libnvrtc.so.13"}, RunPath: "/a"})
			m.Plain("/a/libcudart.so.12")
			m.Plain("/a/libnvrtc.so.13")
			return files(m.CURAND(12))
		}},
		{name: "but not what it would refuse", request: loadFor(), failure: model.Conflict, reason: model.MissingSymbols{}, arrange: func(m *machine) []string {
			m.Library(extension, binary{Imports: imports{"libnvJitLink.so.12": {newSymbol}}, RunPath: "/a"})
			return files(nvjitlink(m, "/a/", oldSymbol))
		}},
		{name: "nor against the user's word", request: loadFor(), failure: model.Conflict, reason: model.MajorConflict{}, arrange: func(m *machine) []string {
			m.Options.CUDA = "13"
			m.Library(extension, binary{Needed: []string{"libcudart.so.12"}, RunPath: "/a"})
			return files(m.Plain("/a/libcudart.so.12"))
		}},
	})
}

func TestCUDABehindAnotherLibrary(t *testing.T) {
	run(t, []row{
		{name: "in the wheels that its package requires", request: loadFor(), arrange: func(m *machine) []string {
			m.Package("pkg", []string{"libraft-cu12"}, m.Plain(extension, "libraft.so"))
			rmm := m.Wheel("librmm-cu12", "26.2", m.Plain("librmm/lib64/librmm.so"))
			raft := m.Distribution("libraft-cu12", "26.2", []string{"librmm-cu12"}, m.Plain("libraft/lib64/libraft.so", "librmm.so", "libcudart.so.12"))
			return files(m.CUDART(12), rmm, raft)
		}},
		{name: "not in a wheel that it doesn't require", request: loadFor(), arrange: func(m *machine) []string {
			m.Package("pkg", nil, m.Plain(extension, "libraft.so"))
			m.Wheel("libraft-cu12", "26.2", m.Plain("libraft/lib64/libraft.so"))
			return nil
		}},
		{name: "by name, in a wheel that the caller requires", request: load("libkvikio.so"), arrange: func(m *machine) []string {
			callFrom(m, []string{"libkvikio-cu12"})
			m.Plain(sessiontest.System + "/libkvikio.so")
			return files(m.CUDART(12), m.Wheel("libkvikio-cu12", "26.2", m.Plain("libkvikio/lib64/libkvikio.so", "libcudart.so.12")))
		}},
		{name: "in roots", request: load("libraft.so"), arrange: func(m *machine) []string {
			m.Options.Roots = []string{"/raft", "/rmm"}
			return files(m.Plain("/rmm/lib64/librmm.so"), m.Plain("/raft/lib64/libraft.so", "librmm.so"))
		}},
		{name: "beside a library that was chosen", request: loadFor(), arrange: func(m *machine) []string {
			m.Plain(extension, "libcufile_rdma.so.1", "libcufile.so.0")
			return files(m.Plain("nvidia/cufile/lib/libcufile.so.0"), m.Plain("nvidia/cufile/lib/libcufile_rdma.so.1"))
		}},
	})
}

func TestOnWindowsDelayImportsAndForwardersAreFollowed(t *testing.T) {
	const site, core = `C:\env\Lib\site-packages`, `C:\env\Lib\site-packages\pkg\_core.pyd`
	const cudart, raft = site + `\nvidia\cuda_runtime\bin\cudart64_12.dll`, site + `\libraft\raft.dll`
	for _, c := range []struct {
		name           string
		core, own      binary
		loads, warning []string
	}{
		{name: "delayed", core: binary{DelayImports: imports{"cudart64_12.dll": {"cudaFree"}}}, loads: files(cudart)},
		{name: "delayed, of two majors", core: binary{DelayImports: imports{"cudart64_13.dll": nil, "cudart64_12.dll": nil}}, loads: files(cudart)},
		{name: "delayed and absent", core: binary{DelayImports: imports{"cufft64_11.dll": nil, "nvcuda.dll": nil}}, warning: []string{"model.DelayedMissing"}},
		{name: "behind a delayed DLL", core: binary{DelayImports: imports{"own.dll": nil}}, own: binary{Needed: []string{"cudart64_12.dll"}}, loads: files(cudart)},
		{
			name: "forwarded", core: binary{Imports: imports{"own.dll": {"release"}}},
			own: binary{Forwards: map[string]string{"release": "cudart64_12.cudaFree"}}, loads: files(cudart),
		},
		{name: "behind a required wheel's DLL", core: binary{Needed: []string{"RAFT.dll"}}, loads: files(cudart, raft)},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := &machine{Disk: hosttest.NewDisk(true), Process: &model.Process{OS: "windows", Arch: "amd64", Python: &model.Python{Path: []string{site}}}}
			for path, data := range map[string][]byte{
				core: c.core.PE(), site + `\pkg\own.dll`: c.own.PE(), raft: hosttest.PE("cudart64_12.dll"), cudart: binary{Defines: []string{"cudaFree"}}.PE(),
				site + `\pkg-1.dist-info\RECORD`: []byte("pkg/_core.pyd,,"), site + `\pkg-1.dist-info\METADATA`: []byte("Requires-Dist: libraft\n"),
				site + `\libraft-1.dist-info\RECORD`: []byte("libraft/raft.dll,,"),
			} {
				m.Disk.Write(path, data, false)
			}
			plan, _, problem := m.Session(t).Resolver.Resolve(model.Request{Binaries: []string{core}, Load: true})
			require.Nil(t, problem)
			assert.Equal(t, c.loads, stepsOf(plan))
			assert.Equal(t, c.warning, typesOf(plan.Warnings))
		})
	}
}

func TestChoosingABuild(t *testing.T) {
	for _, c := range []struct {
		name    string
		arrange func(*machine)
		chosen  int
	}{
		{"the first that has its libraries", func(m *machine) { m.CUDART(12) }, 1},
		{"the first of two that have them", func(m *machine) { m.CUDART(12); m.CUDART(13) }, 0},
		{"one of the major that is loaded", func(m *machine) { m.CUDART(13); m.Load(m.CUDART(12)) }, 1},
		{"one of the variable's major", func(m *machine) { m.CUDART(12); m.CUDART(13); m.Setenv("CUDAPATHFINDER_CUDA", "12") }, 1},
		{"one that is loaded", func(m *machine) { m.CUDART(13); m.Load("/old.so") }, 1},
		{"one that the driver runs", func(m *machine) { m.CUDART(12); m.CUDART(13); m.Driver("550.54.15") }, 1},
		{"not one that lacks another library", func(m *machine) { m.CUDART(12); m.CUDART(13); m.Plain("/new.so", "libcudart.so.13", "libmpi.so.40") }, 1},
		{"not one that is absent", func(m *machine) { m.CUDART(12); m.CUDART(13); m.Disk.Link("/new.so", "/gone") }, 1},
		{"one that wants no CUDA", func(*machine) {}, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := sessiontest.New()
			builds := files(m.Plain("/new.so", "libcudart.so.13"), m.Plain("/old.so", "libcudart.so.12"), m.Plain("/cpu.so"))
			m.Driver("580.95.05")
			c.arrange(m)
			chosen, problem := m.Session(t).Resolver.ChooseBuild(builds, nil)
			require.Nil(t, problem)
			assert.Equal(t, c.chosen, chosen.Index)
		})
	}
}

func TestWhenNoBuildWouldRunEachHasItsReason(t *testing.T) {
	m := sessiontest.New()
	m.Driver("550.54.15")
	m.CUDART(13)
	_, problem := m.Session(t).Resolver.ChooseBuild(files(m.Plain("/new.so", "libcudart.so.13"), m.Plain("/old.so", "libcudart.so.12")), nil)
	builds := problem.Reason.(model.NoBuildRuns).Builds
	assert.IsType(t, model.DriverTooOld{}, builds[0].Problem.Reason)
	assert.IsType(t, model.Missing{}, builds[1].Problem.Reason)
	assert.Equal(t, []string{"cudart"}, problem.Missing())
}

func TestAPlanNamesWhatItAndItsBinariesBringIn(t *testing.T) {
	m := sessiontest.New()
	cublas, cudart := m.CUBLAS(12), m.CUDART(12)
	m.Load(cudart)
	own := m.Plain("/p/libown.so")
	core := m.Library("/p/core.so", hosttest.Binary{Needed: []string{"libcudart.so.12", "libcublas.so.12", "libown.so"}, RunPath: "$ORIGIN"})
	request := model.Request{Binaries: files(core, m.Plain("/p/fft.so", "libcufft.so.11")), Load: true, Optional: true}
	plan, _, problem := m.Session(t).Resolver.Resolve(request)
	require.Nil(t, problem)
	assert.Equal(t, files(sessiontest.InSite("nvidia/cublas/lib/libcublasLt.so.12"), cublas, own, core), plan.ReadAhead)
}
