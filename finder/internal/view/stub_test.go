package view

import (
	"bytes"
	"debug/elf"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"cudapathfinder/finder/internal/session/sessiontest"
)

func TestTheDriversFunctionsAreReadFromItsHeaders(t *testing.T) {
	m := sessiontest.New()
	m.File("/include/cuda.h", `
		#define CUDAAPI
		#define __CUDA_API_PTDS(api) api ## _ptds
		#define cuMemAlloc    cuMemAlloc_v2
		#define cuMemcpyHtoD  __CUDA_API_PTDS(cuMemcpyHtoD_v2)
		#define cuLaunchKernel \
			__CUDA_API_PTSZ(cuLaunchKernel)
		#define cuGraphInstantiate cuGraphInstantiateWithFlags
		typedef uint32_t cuuint32_t;
		/* It's `+"\xa9"+` CUresult CUDAAPI cuInComment(void); */
		// CUresult CUDAAPI cuInLineComment(void);
		CUresult CUDAAPI cuMemAlloc(CUdeviceptr *p, cuuint32_t size);
		__CUDA_DEPRECATED CUresult CUDAAPI`+"\r\n"+`cuOnTwoLines (void);
		typedef CUresult (CUDAAPI *PFN_cuInit)(unsigned flags);
	`)
	m.File("/include/cudaGL.h", "CUresult CUDAAPI cuGLInit(void);")
	assert.Equal(t, []string{
		"cuGLInit", "cuGraphInstantiateWithFlags", "cuLaunchKernel", "cuLaunchKernel_ptsz", "cuMemAlloc", "cuMemAlloc_v2",
		"cuMemcpyHtoD_v2", "cuMemcpyHtoD_v2_ptds", "cuOnTwoLines",
	}, driverFunctions(m.Session(t).Inventory, []string{"/include/cuda.h", "/include/cudaGL.h", "/include/absent.h"}))
}

func TestAStubDeclaresItsFunctionsAndHasNothingToLoad(t *testing.T) {
	for arch, want := range map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64} {
		file, err := elf.NewFile(bytes.NewReader(stubELF(arch, "libcuda.so.1", []string{"cuInit", "cuMemAlloc_v2"})))
		require.NoError(t, err)
		assert.Equal(t, want, file.Machine)
		assert.Empty(t, file.Progs)
		soname, _ := file.DynString(elf.DT_SONAME)
		assert.Equal(t, []string{"libcuda.so.1"}, soname)
		symbols, _ := file.DynamicSymbols()
		require.Len(t, symbols, 2)
		assert.Equal(t, "cuMemAlloc_v2", symbols[1].Name)
		assert.Equal(t, ".text", file.Sections[symbols[1].Section].Name)
	}
	assert.Nil(t, stubELF("riscv64", "libcuda.so.1", nil))
}

func TestAStubIsMadeOnlyWhereTheToolkitHasNone(t *testing.T) {
	m := withToolkit()
	m.File("/tk/include/cuda.h", "CUresult CUDAAPI cuInit(unsigned);")
	m.File("/tk/include/cuda_profiler_api.h", "")
	m.File("/tk/include/cudaProfiler.h", "CUresult CUDAAPI cuProfilerStart(void);")
	other := m.Plain("/tk/lib64/stubs/libnvidia-ml.so")
	viewOf := func() *contents {
		s := m.Session(t)
		chosen, problem := choose(s, true)
		require.Nil(t, problem)
		return toolkitContents(s.Inventory, chosen)
	}
	made := viewOf()
	assert.Contains(t, made.texts["lib/stubs/libcuda.so"], "cuInit\x00cuProfilerStart")
	assert.Equal(t, other, made.links["lib/stubs/libnvidia-ml.so"])
	records, err := parseManifest(formatManifest(made.records()))
	require.NoError(t, err)
	assert.Contains(t, records, record{kind: textFile, path: "lib/stubs/libcuda.so", proof: made.texts["lib/stubs/libcuda.so"]})

	own := m.Plain("/tk/lib64/stubs/libcuda.so")
	assert.Equal(t, own, viewOf().links["lib/stubs/libcuda.so"])
	assert.NotContains(t, viewOf().texts, "lib/stubs/libcuda.so")
}
