package catalog

// Headers lists the header sets.
var Headers = []File{
	{
		Name: "cudart", Linux: "cuda_runtime.h", Windows: "cuda_runtime.h", Package: &cudart,
		Needs: []string{"nvcc", "cccl"}, Entries: []string{"cuda_fp16.h"},
		Provides: []string{"cuda_runtime", "cuda.h", "driver_types.h", "library_types.h", "cuComplex.h"},
	},
	{Name: "nvcc", Linux: "crt/host_defines.h", Windows: "crt/host_defines.h", Package: &crt, Provides: []string{"crt/"}},
	{
		Name: "cccl", Linux: "cuda/std/version", Windows: "cuda/std/version", Package: &cccl, Below: []string{"cccl"},
		Provides: []string{"nv/target", "cuda/std/", "cub/", "thrust/"},
	},
	{Name: "cublas", Linux: "cublas_v2.h", Windows: "cublas_v2.h", Package: &cublas, Needs: []string{"cudart"}, Entries: []string{"cublas_api.h"}},
}

// Tools lists the programs.
var Tools = []File{
	{Name: "nvcc", Linux: "nvcc", Windows: "nvcc.exe", Package: &nvcc},
	{Name: "ptxas", Linux: "ptxas", Windows: "ptxas.exe", Package: &ptxas},
}

// Bitcode lists the bitcode libraries.
var Bitcode = []File{
	{Name: "device", Linux: "libdevice.10.bc", Windows: "libdevice.10.bc", Package: &nvvm},
}

// Static lists the static libraries.
var Static = []File{
	{Name: "cudadevrt", Linux: "libcudadevrt.a", Windows: "cudadevrt.lib", Package: &cudart, Conda: "cuda-cudart-static"},
}
