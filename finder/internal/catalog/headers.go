package catalog

// Headers lists the header sets. Needs may form a cycle, as cudart and cccl include each other.
var Headers = []File{
	// The runtime and the compilers.
	{
		Name: "cudart", Linux: "cuda_runtime.h", Windows: "cuda_runtime.h", Package: &cudart,
		Needs: []string{"crt", "cccl"}, Entries: []string{"cuda_fp16.h"},
		Provides: []string{"cuda_runtime", "cuda.h", "cuda_fp16.h", "driver_types.h", "library_types.h", "cuComplex.h"},
	},
	{
		Name: "crt", Linux: "crt/host_defines.h", Windows: "crt/host_defines.h", Package: &crt,
		Provides: []string{"crt/"},
	},
	{
		Name: "cccl", Linux: "cuda/std/version", Windows: "cuda/std/version", Package: &cccl,
		Below: []string{"cccl", "targets/x64/cccl", "targets/x64"}, Needs: []string{"cudart"},
		Provides: []string{"nv/target", "cuda/std/", "cub/", "thrust/"},
	},
	{
		Name: "nvcc", Linux: "fatbinary_section.h", Windows: "fatbinary_section.h", Package: &ptxas,
		Needs: []string{"crt"},
	},
	{Name: "nvrtc", Linux: "nvrtc.h", Windows: "nvrtc.h", Package: &nvrtc},
	{Name: "nvvm", Linux: "nvvm.h", Windows: "nvvm.h", Package: &nvvm},
	{Name: "nvjitlink", Linux: "nvJitLink.h", Windows: "nvJitLink.h", Package: &nvjitlink},
	{Name: "nvfatbin", Linux: "nvFatbin.h", Windows: "nvFatbin.h", Package: &nvfatbin},
	{Name: "nvptxcompiler", Linux: "nvPTXCompiler.h", Windows: "nvPTXCompiler.h", Package: &nvptxcompiler},

	// The rest of the toolkit.
	{
		Name: "cublas", Linux: "cublas_v2.h", Windows: "cublas_v2.h", Package: &cublas,
		Needs: []string{"cudart"}, Entries: []string{"cublas_api.h"}, Provides: []string{"cublas_v2.h"},
	},
	// It has no Provides, since newer cuSPARSELt includes it only where it exists.
	{Name: "cusparse", Linux: "cusparse.h", Windows: "cusparse.h", Package: &cusparse, Needs: []string{"cudart"}},
	{
		Name: "cusolver", Linux: "cusolverDn.h", Windows: "cusolverDn.h", Package: &cusolver,
		Needs: []string{"cudart", "cublas", "cusparse"}, Provides: []string{"cusolverDn.h"},
	},
	{Name: "curand", Linux: "curand.h", Windows: "curand.h", Package: &curand, Needs: []string{"cudart", "cccl"}},
	// cuFFTMp has a cufft.h too.
	{
		Name: "cufft", Linux: "cufftw.h", Windows: "cufftw.h", Package: &cufft,
		Needs: []string{"cudart"}, Entries: []string{"cufft.h"},
	},
	{
		Name: "npp", Linux: "npp.h", Windows: "npp.h", Package: &npp,
		Needs: []string{"cudart"}, Entries: []string{"nppdefs.h"},
	},
	{Name: "nvjpeg", Linux: "nvjpeg.h", Windows: "nvjpeg.h", Package: &nvjpeg, Needs: []string{"cudart"}},
	{Name: "cufile", Linux: "cufile.h", Package: &cufile, Needs: []string{"cudart"}},
	{Name: "cudla", Linux: "cudla.h", Package: &cudla},
	{Name: "cupti", Linux: "cupti.h", Windows: "cupti.h", Package: &cupti, Needs: []string{"cudart"}},
	{
		Name: "profiler", Linux: "cuda_profiler_api.h", Windows: "cuda_profiler_api.h", Package: &profiler,
		Needs: []string{"cudart"},
	},
	{Name: "nvtx", Linux: "nvtx3/nvToolsExt.h", Windows: "nvtx3/nvToolsExt.h", Package: &nvtx},
	{Name: "nvml", Linux: "nvml.h", Windows: "nvml.h", Package: &nvmlDev},

	// Products released apart from the toolkit.
	{Name: "cudnn", Linux: "cudnn.h", Windows: "cudnn.h", Package: &cudnn, Needs: []string{"cudart"}},
	{Name: "nvinfer", Linux: "NvInfer.h", Windows: "NvInfer.h", Package: &tensorrtDev, Needs: []string{"cudart"}},
	{
		Name: "nccl", Linux: "nccl.h", Package: &nccl,
		Below: []string{"../build/include"}, Needs: []string{"cudart"}, Provides: []string{"nccl.h"},
	},
	{Name: "nvshmem", Linux: "nvshmem.h", Package: &nvshmem, Needs: []string{"cudart", "cccl"}},
	{Name: "cublasmp", Linux: "cublasmp.h", Package: &cublasmp, Needs: []string{"cublas", "nccl"}},
	{Name: "cusolverMp", Linux: "cusolverMp.h", Package: &cusolvermp, Needs: []string{"cusolver", "nccl"}},
	{Name: "cufftMp", Linux: "cufftMp.h", Package: &cufftmp, Needs: []string{"cudart"}, Entries: []string{"cufft.h"}},
	{
		Name: "cusparseLt", Linux: "cusparseLt.h", Windows: "cusparseLt.h", Package: &cusparselt,
		Needs: []string{"cudart", "cusparse"},
	},
	{Name: "cutensor", Linux: "cutensor.h", Windows: "cutensor.h", Package: &cutensor, Needs: []string{"cudart"}},
	{Name: "cudss", Linux: "cudss.h", Windows: "cudss.h", Package: &cudss, Needs: []string{"cudart"}},
	{Name: "mathdx", Linux: "libmathdx.h", Windows: "libmathdx.h", Package: &mathdx},
	{Name: "nvcomp", Linux: "nvcomp.h", Windows: "nvcomp.h", Package: &nvcomp, Needs: []string{"cudart"}},
	{Name: "nvjpeg2k", Linux: "nvjpeg2k.h", Windows: "nvjpeg2k.h", Package: &nvjpeg2k, Needs: []string{"cudart"}},
	{Name: "nvtiff", Linux: "nvtiff.h", Windows: "nvtiff.h", Package: &nvtiff, Needs: []string{"cudart"}},
	{
		Name: "cutlass", Linux: "cutlass/cutlass.h", Windows: "cutlass/cutlass.h", Package: &cutlass,
		Needs: []string{"cudart", "cccl"},
	},
	{
		Name: "cute", Linux: "cute/tensor.hpp", Windows: "cute/tensor.hpp", Package: &cutlass,
		Needs: []string{"cudart", "cccl"},
	},

	// cuQuantum.
	{Name: "custatevec", Linux: "custatevec.h", Package: &custatevec, Needs: []string{"cudart"}},
	{
		Name: "cutensornet", Linux: "cutensornet.h", Package: &cutensornet,
		Needs: []string{"cudart"}, Entries: []string{"cutensornet/types.h"},
	},
	{Name: "cudensitymat", Linux: "cudensitymat.h", Package: &cudensitymat, Needs: []string{"cudart"}},
	{Name: "cupauliprop", Linux: "cupauliprop.h", Package: &cupauliprop, Needs: []string{"cudart"}},
	{Name: "custabilizer", Linux: "custabilizer.h", Package: &custabilizer, Needs: []string{"cudart"}},
}
