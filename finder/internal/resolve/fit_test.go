package resolve_test

import (
	"testing"

	"cudapathfinder/finder/internal/model"
	"cudapathfinder/finder/internal/session/sessiontest"
)

const (
	oldSymbol, newSymbol = "__nvJitLinkCreate_12_4", "__nvJitLinkCreate_12_9"
	toolkit              = "/usr/local/cuda/lib64/"
)

func cusparse(m *machine, folder, symbol string) string {
	return m.Library(folder+"libcusparse.so.12", binary{Imports: imports{"libnvJitLink.so.12": {symbol}}})
}

func nvjitlink(m *machine, folder string, symbols ...string) string {
	return m.Library(folder+"libnvJitLink.so.12", binary{Defines: symbols})
}

func TestSymbols(t *testing.T) {
	run(t, []row{
		{name: "a dependency that lacks one gives way", request: load("cusparse"), arrange: func(m *machine) []string {
			nvjitlink(m, "nvidia/nvjitlink/lib/", oldSymbol)
			cusparse(m, toolkit, oldSymbol)
			return files(nvjitlink(m, toolkit, newSymbol), cusparse(m, "nvidia/cusparse/lib/", newSymbol))
		}},
		{name: "and then its dependent does", request: load("cusparse"), arrange: func(m *machine) []string {
			cusparse(m, "nvidia/cusparse/lib/", newSymbol)
			return files(nvjitlink(m, "nvidia/nvjitlink/lib/", oldSymbol), cusparse(m, toolkit, oldSymbol))
		}},
		{name: "a conflict is not optional", request: optional(load("cusparse")), failure: model.Conflict, reason: model.MissingSymbols{},
			arrange: func(m *machine) []string {
				return files(nvjitlink(m, toolkit, oldSymbol), cusparse(m, toolkit, newSymbol))
			}},
		{name: "a loaded library can't give way", request: load("cusparse"), failure: model.Conflict, reason: model.MissingSymbols{},
			arrange: func(m *machine) []string {
				m.Load(nvjitlink(m, "/old/", oldSymbol))
				return files(nvjitlink(m, toolkit, newSymbol), cusparse(m, toolkit, newSymbol))
			}},
		{name: "one with no version is checked by its prefix", request: loadFor(), arrange: func(m *machine) []string {
			m.Library(extension, binary{Needed: []string{"libnccl.so.2"}, Imports: imports{"": {"ncclCommResume"}}})
			m.Library("nvidia/nccl/lib/libnccl.so.2", binary{Unversioned: true})
			return files(m.Library(toolkit+"libnccl.so.2", binary{Defines: []string{"ncclCommResume"}, Unversioned: true}))
		}},
		{name: "a preloaded library may supply one with a version", request: load("cusparse"), arrange: func(m *machine) []string {
			m.Load(m.Library("/shim/libshim.so", binary{Defines: []string{newSymbol}, Unversioned: true}))
			return files(nvjitlink(m, toolkit, oldSymbol), cusparse(m, toolkit, newSymbol))
		}},
		{name: "our copy must suit a system library too", request: loadFor(), arrange: func(m *machine) []string {
			m.Plain(extension, "libnvJitLink.so.12", "libsolver.so.1")
			m.Library(sessiontest.System+"/libsolver.so.1", binary{Imports: imports{"libnvJitLink.so.12": {newSymbol}}})
			nvjitlink(m, "nvidia/nvjitlink/lib/", oldSymbol)
			return files(nvjitlink(m, toolkit, newSymbol))
		}},
	})
}

func TestFamilies(t *testing.T) {
	run(t, []row{
		{name: "a lone cuBLAS gives way to a whole pair", request: load("cublas"), arrange: func(m *machine) []string {
			m.Plain("nvidia/cublas/lib/libcublas.so.12", "libcublasLt.so.12")
			cublas, _ := m.CUBLASIn(toolkit, 12)
			return withLt(cublas)
		}},
		{name: "a loaded member draws the rest from its folder", request: load("cublas"), arrange: func(m *machine) []string {
			m.CUBLAS(12)
			cublas, lt := m.CUBLASIn("/elsewhere", 12)
			m.Load(lt)
			return files(cublas)
		}},
		{name: "a loaded member that lies alone is used", request: load("cublas"), warnings: warns(model.LoadedFromElsewhere{}),
			arrange: func(m *machine) []string {
				m.Load(m.Library("/elsewhere/libcublasLt.so.12", binary{Defines: []string{"cublasLtCreate"}}))
				return files(m.CUBLAS(12))
			}},
		{name: "no copy from afar replaces a broken one beside the loaded member", request: load("cublas"), failure: model.NotFound, reason: model.Missing{},
			arrange: func(m *machine) []string {
				m.Load(m.Library("/elsewhere/libcublasLt.so.12", binary{Defines: []string{"cublasLtCreate"}}))
				return files(m.CUBLAS(12), m.Plain("/elsewhere/libcublas.so.12", "libabsent.so.1"))
			}},
		{name: "an override can't split one", request: load("cublas"), failure: model.Conflict, reason: model.SplitFamily{},
			arrange: func(m *machine) []string {
				m.Setenv("CUDAPATHFINDER_LIB_CUBLASLT", m.Library("/own/libcublasLt.so.12", binary{Defines: []string{"cublasLtCreate"}}))
				return files(m.CUBLAS(12))
			}},
		{name: "parts are loaded where the loader would miss them", request: load("nvrtc"), arrange: func(m *machine) []string {
			return files(m.Plain(toolkit+"libnvrtc.so.12"), m.Plain(toolkit+"libnvrtc-builtins.so.12.4"))
		}},
		{name: "and are left to a loader that would reach them", request: load("nvrtc"), arrange: func(m *machine) []string {
			m.Library(toolkit+"libnvrtc-builtins.so.12.4", binary{RPath: "$ORIGIN"})
			return files(m.Library(toolkit+"libnvrtc.so.12", binary{RPath: "$ORIGIN"}))
		}},
	})
}

func TestTheSystemsRuntime(t *testing.T) {
	libc := func(m *machine, versions ...string) {
		m.Load(m.Library(sessiontest.System+"/libc.so.6", binary{Versions: versions}))
	}
	tooNew := binary{NeedsVersions: imports{"libc.so.6": {"GLIBC_2.38"}}}
	run(t, []row{
		{name: "a copy for a newer one gives way", request: load("curand"), arrange: func(m *machine) []string {
			libc(m, "GLIBC_2.36")
			m.Library("nvidia/curand/lib/libcurand.so.10", tooNew)
			return files(m.Plain(toolkit + "libcurand.so.10"))
		}},
		{name: "or else is refused", request: load("curand"), failure: model.Conflict, reason: model.OldRuntime{}, arrange: func(m *machine) []string {
			libc(m, "GLIBC_2.36")
			return files(m.Library(toolkit+"libcurand.so.10", tooNew))
		}},
		{name: "a runtime beside libc is opened by path, to spare a search of the library path", request: load("curand"), arrange: func(m *machine) []string {
			libc(m, "GLIBC_2.36")
			m.Setenv("LD_LIBRARY_PATH", "/modules")
			return files(m.Plain(sessiontest.System+"/librt.so.1"), m.Plain(toolkit+"libcurand.so.10", "librt.so.1"))
		}},
		{name: "one on the library path is left to the loader", request: load("curand"), arrange: func(m *machine) []string {
			libc(m, "GLIBC_2.36")
			m.Setenv("LD_LIBRARY_PATH", "/modules")
			m.Plain("/modules/libstdc++.so.6")
			m.Plain(sessiontest.System + "/libstdc++.so.6")
			return files(m.Plain(toolkit+"libcurand.so.10", "libstdc++.so.6"))
		}},
		{name: "glibc 2.41 puts an executable stack last", request: load("curand"), arrange: func(m *machine) []string {
			libc(m, "GLIBC_2.41")
			m.Library("nvidia/curand/lib/libcurand.so.10", binary{ExecStack: true})
			return files(m.Plain(toolkit + "libcurand.so.10"))
		}},
		{name: "but leaves the last word to the loader", request: load("curand"), arrange: func(m *machine) []string {
			libc(m, "GLIBC_2.41")
			return files(m.Library(toolkit+"libcurand.so.10", binary{ExecStack: true}))
		}},
		{name: "an older glibc doesn't mind one", request: load("curand"), arrange: func(m *machine) []string {
			libc(m, "GLIBC_2.36")
			m.Plain(toolkit + "libcurand.so.10")
			return files(m.Library("nvidia/curand/lib/libcurand.so.10", binary{ExecStack: true}))
		}},
	})
}

func TestMinimums(t *testing.T) {
	wheel := func(m *machine) string {
		return m.Wheel("nvidia-nvjitlink-cu12", "12.4.127", nvjitlink(m, "nvidia/nvjitlink/lib/"))
	}
	numbered := func(m *machine, version string) string {
		m.Library(toolkit+"libnvJitLink.so."+version, binary{SOName: "libnvJitLink.so.12"})
		m.Disk.Link(toolkit+"libnvJitLink.so.12", "libnvJitLink.so."+version)
		return toolkit + "libnvJitLink.so.12"
	}
	run(t, []row{
		{name: "met", request: load("nvJitLink >= 12.4"), arrange: func(m *machine) []string { return files(wheel(m)) }},
		{name: "an older copy is passed over", request: load("nvJitLink>=12.10"), arrange: func(m *machine) []string {
			wheel(m)
			return files(numbered(m, "12.10.86"))
		}},
		{name: "a file name may leave out the build", request: load("nvJitLink>=12.9.86.1"), arrange: func(m *machine) []string {
			return files(numbered(m, "12.9.86"))
		}},
		{name: "an upper bound", request: load("nvJitLink >= 12, < 12.8"), arrange: func(m *machine) []string {
			m.Options.Prefer = "system"
			numbered(m, "12.9.86")
			return files(wheel(m))
		}},
		{name: "only newer", request: load("nvJitLink!=12.9.*"), failure: model.NotFound, reason: model.Missing{},
			arrange: func(m *machine) []string { return files(numbered(m, "12.9.86")) }},
		{name: "an unknown version passes", request: load("nvJitLink>=12.8"), arrange: func(m *machine) []string {
			return files(nvjitlink(m, "/usr/lib/"))
		}},
		{name: "only older", request: load("nvJitLink>=12.8"), failure: model.NotFound, reason: model.Missing{},
			arrange: func(m *machine) []string { return files(wheel(m)) }},
		{name: "an older one is loaded", request: load("libnvJitLink.so.12>=12.8"), failure: model.Conflict, reason: model.TooOld{},
			arrange: func(m *machine) []string {
				m.Load(wheel(m))
				return files(numbered(m, "12.9.86"))
			}},
		{name: "it binds a dependency too", request: load("cusparse", "nvJitLink>=12.8"), arrange: func(m *machine) []string {
			wheel(m)
			return files(numbered(m, "12.9.86"), m.Plain("nvidia/cusparse/lib/libcusparse.so.12", "libnvJitLink.so.12"))
		}},
		{name: "the same name may come with and without one", request: load("nvJitLink", "nvJitLink>=12.8"), arrange: func(m *machine) []string {
			wheel(m)
			return files(numbered(m, "12.9.86"))
		}},
	})
}
