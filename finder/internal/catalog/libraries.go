package catalog

// Libraries lists the shared libraries.
var Libraries = []Library{
	// The driver.
	{Name: "cuda", Stems: Stems{"libcuda", "nvcuda"}, Symbols: []string{"cu"}, Driver: true},
	{Name: "nvml", Stems: Stems{"libnvidia-ml", "nvml"}, Symbols: []string{"nvml"}, Driver: true},
	{Name: "nvcudla", Stems: Stems{Linux: "libnvcudla"}, Driver: true},
	{Name: "nvcuvid", Stems: Stems{"libnvcuvid", "nvcuvid"}, Symbols: []string{"cuvid"}, Driver: true},
	{Name: "nvenc", Stems: Stems{"libnvidia-encode", "nvEncodeAPI64"}, Symbols: []string{"NvEncodeAPI"}, Driver: true},
	{Name: "nvof", Stems: Stems{"libnvidia-opticalflow", "nvofapi64"}, Driver: true},

	// The runtime and the compilers.
	{Name: "cudart", Stems: Stems{"libcudart", "cudart64"}, Package: &cudart, Symbols: []string{"cuda", "__cuda"}},
	{
		Name: "nvrtc", Stems: Stems{"libnvrtc", "nvrtc64"}, Package: &nvrtc,
		Symbols: []string{"nvrtc"}, Parts: []Stems{{"libnvrtc-builtins", "nvrtc-builtins64"}},
	},
	// Numbers is empty, not nil: the 4 of libnvvm.so.4 and the 40 of nvvm64_40_0.dll are no major.
	{Name: "nvvm", Stems: Stems{"libnvvm", "nvvm64"}, Package: &nvvm, Symbols: []string{"nvvm"}, Numbers: []Number{}},
	{
		Name: "nvJitLink", Stems: Stems{"libnvJitLink", "nvJitLink"}, Package: &nvjitlink,
		Symbols: []string{"nvJitLink", "__nvJitLink"},
	},
	{Name: "nvfatbin", Stems: Stems{"libnvfatbin", "nvfatbin"}, Package: &nvfatbin, Symbols: []string{"nvFatbin"}},

	// The math libraries. nvblas and cufftw have no Symbols, as any BLAS or FFTW defines theirs.
	{
		Name: "cublas", Stems: Stems{"libcublas", "cublas64"}, Package: &cublas, Family: "cublas",
		Symbols: []string{"cublas"},
	},
	{
		Name: "cublasLt", Stems: Stems{"libcublasLt", "cublasLt64"}, Package: &cublas, Family: "cublas",
		Symbols: []string{"cublasLt"}, Late: []string{"nvrtc"},
	},
	{Name: "nvblas", Stems: Stems{"libnvblas", "nvblas64"}, Package: &cublas},
	{
		Name: "cusparse", Stems: Stems{"libcusparse", "cusparse64"}, Package: &cusparse,
		Symbols: []string{"cusparse"}, Numbers: []Number{{11, 11}, {12, 12}, {13, 12}}, Late: []string{"nvJitLink"},
	},
	{
		Name: "cusolver", Stems: Stems{"libcusolver", "cusolver64"}, Package: &cusolver,
		Symbols: []string{"cusolver"}, Numbers: []Number{{11, 11}, {12, 11}, {13, 12}},
	},
	{
		Name: "cusolverMg", Stems: Stems{"libcusolverMg", "cusolverMg64"}, Package: &cusolver,
		Symbols: []string{"cusolverMg", "cudaLibMg"}, Numbers: []Number{{11, 11}, {12, 11}, {13, 12}},
	},
	{Name: "curand", Stems: Stems{"libcurand", "curand64"}, Package: &curand, Symbols: []string{"curand"}},
	{
		Name: "cufft", Stems: Stems{"libcufft", "cufft64"}, Package: &cufft,
		Symbols: []string{"cufft"}, Numbers: []Number{{11, 10}, {12, 11}, {13, 12}},
		Late: []string{"nvJitLink", "nvrtc"},
	},
	{
		Name: "cufftw", Stems: Stems{"libcufftw", "cufftw64"}, Package: &cufft,
		Numbers: []Number{{11, 10}, {12, 11}, {13, 12}},
	},

	// NPP. Nine libraries share the prefix "nppi", so it tells none of them.
	{Name: "nppc", Stems: Stems{"libnppc", "nppc64"}, Package: &npp, Family: "npp", Symbols: []string{"npp"}},
	{Name: "nppial", Stems: Stems{"libnppial", "nppial64"}, Package: &npp, Family: "npp"},
	{Name: "nppicc", Stems: Stems{"libnppicc", "nppicc64"}, Package: &npp, Family: "npp"},
	{Name: "nppidei", Stems: Stems{"libnppidei", "nppidei64"}, Package: &npp, Family: "npp"},
	{Name: "nppif", Stems: Stems{"libnppif", "nppif64"}, Package: &npp, Family: "npp"},
	{Name: "nppig", Stems: Stems{"libnppig", "nppig64"}, Package: &npp, Family: "npp"},
	{Name: "nppim", Stems: Stems{"libnppim", "nppim64"}, Package: &npp, Family: "npp"},
	{Name: "nppist", Stems: Stems{"libnppist", "nppist64"}, Package: &npp, Family: "npp"},
	{Name: "nppisu", Stems: Stems{"libnppisu", "nppisu64"}, Package: &npp, Family: "npp"},
	{Name: "nppitc", Stems: Stems{"libnppitc", "nppitc64"}, Package: &npp, Family: "npp"},
	{Name: "npps", Stems: Stems{"libnpps", "npps64"}, Package: &npp, Family: "npp", Symbols: []string{"npps"}},

	// The rest of the toolkit.
	{Name: "nvjpeg", Stems: Stems{"libnvjpeg", "nvjpeg64"}, Package: &nvjpeg, Symbols: []string{"nvjpeg"}},
	{Name: "cufile", Stems: Stems{Linux: "libcufile"}, Package: &cufile, Symbols: []string{"cuFile"}},
	{
		Name: "cudla", Stems: Stems{"libcudla", "cudla"}, Package: &cudla,
		Symbols: []string{"cudla"}, Numbers: []Number{}, Late: []string{"nvcudla"},
	},
	{
		Name: "cupti", Stems: Stems{"libcupti", "cupti64"}, Package: &cupti,
		Symbols: []string{"cupti"}, Parts: []Stems{{"libnvperf_host", "nvperf_host"}},
	},
	// nvtx3interop replaced nvToolsExt in CUDA 12.9, with the same functions.
	{Name: "nvToolsExt", Stems: Stems{"libnvToolsExt", "nvToolsExt64"}, Package: &nvtx, Numbers: []Number{}},
	{
		Name: "nvtx3interop", Stems: Stems{Linux: "libnvtx3interop"}, Package: &nvtx,
		Symbols: []string{"nvtx"}, Numbers: []Number{},
	},

	// Deep learning.
	{
		Name: "cudnn", Stems: Stems{"libcudnn", "cudnn64"}, Package: &cudnn,
		Symbols: []string{"cudnn"},
		Parts:   []Stems{{"libcudnn_*", "cudnn_*64"}}, Late: []string{"cublasLt", "cublas", "nvrtc"},
		DistinctPart: Stems{"libcudnn_graph", "cudnn_graph64"}, MajorMarker: MajorMarker{"libcudnn_adv", "libcublasLt.so."},
	},
	// The builder resources that it opens late are not Parts: they take gigabytes, and inference needs none.
	{
		Name: "nvinfer", Stems: Stems{"libnvinfer", "nvinfer"}, Package: &tensorrt, Family: "nvinfer",
		Symbols: []string{"createInfer", "getInferLib"},
	},
	{
		Name: "nvinfer_plugin", Stems: Stems{"libnvinfer_plugin", "nvinfer_plugin"}, Package: &tensorrt, Family: "nvinfer",
		Symbols: []string{"initLibNvInfer"},
	},
	{
		Name: "nvonnxparser", Stems: Stems{"libnvonnxparser", "nvonnxparser"}, Package: &tensorrt, Family: "nvinfer",
		Symbols: []string{"createNvOnnxParser", "getNvOnnxParser"},
	},

	// Several GPUs and several hosts.
	{
		Name: "nccl", Stems: Stems{Linux: "libnccl"}, Package: &nccl,
		Symbols:     []string{"nccl", "pnccl"},
		MajorMarker: MajorMarker{"libnccl", "+cuda"},
	},
	{
		Name: "nvshmem_host", Stems: Stems{Linux: "libnvshmem_host"}, Package: &nvshmem,
		Symbols: []string{"nvshmem", "nvshmemx"}, Late: []string{"nccl"},
	},
	{Name: "cublasmp", Stems: Stems{Linux: "libcublasmp"}, Package: &cublasmp, Symbols: []string{"cublasMp"}},
	{Name: "cusolverMp", Stems: Stems{Linux: "libcusolverMp"}, Package: &cusolvermp, Symbols: []string{"cusolverMp"}},
	{
		Name: "cufftMp", Stems: Stems{Linux: "libcufftMp"}, Package: &cufftmp,
		Numbers: []Number{{12, 11}, {13, 12}}, Late: []string{"nvshmem_host", "nccl", "nvJitLink", "nvrtc"},
	},

	// Other math libraries, and compression.
	{
		Name: "cusparseLt", Stems: Stems{"libcusparseLt", "cusparseLt"}, Package: &cusparselt,
		Symbols: []string{"cusparseLt"}, Late: []string{"nvrtc"},
	},
	{
		Name: "cutensor", Stems: Stems{"libcutensor", "cutensor"}, Package: &cutensor,
		Symbols: []string{"cutensor"}, Late: []string{"nvrtc"},
	},
	{
		Name: "cutensorMg", Stems: Stems{"libcutensorMg", "cutensorMg"}, Package: &cutensor,
		Symbols: []string{"cutensorMg"},
	},
	{Name: "cutensorMp", Stems: Stems{Linux: "libcutensorMp"}, Package: &cutensor, Symbols: []string{"cutensorMp"}},
	{Name: "cudss", Stems: Stems{"libcudss", "cudss64"}, Package: &cudss, Symbols: []string{"cudss"}},
	{
		Name: "mathdx", Stems: Stems{"libmathdx", "mathdx64"}, Package: &mathdx,
		Symbols: []string{"mathdx", "commondx", "cublasdx", "cufftdx", "curanddx", "cusolverdx", "nvcompdx"},
	},
	{Name: "nvpl_fftw", Stems: Stems{Linux: "libnvpl_fftw"}, Package: &nvplFFT},
	{Name: "nvcomp", Stems: Stems{"libnvcomp", "nvcomp64"}, Package: &nvcomp, Symbols: []string{"nvcomp"}},

	// Image codecs.
	{Name: "nvjpeg2k", Stems: Stems{"libnvjpeg2k", "nvjpeg2k"}, Package: &nvjpeg2k, Symbols: []string{"nvjpeg2k"}},
	{
		Name: "nvtiff", Stems: Stems{"libnvtiff", "nvtiff"}, Package: &nvtiff,
		Symbols: []string{"nvtiff"}, Late: []string{"nvjpeg", "nvjpeg2k", "nvcomp"},
	},

	// cuQuantum.
	{Name: "custatevec", Stems: Stems{Linux: "libcustatevec"}, Package: &custatevec, Symbols: []string{"custatevec"}},
	{
		Name: "cutensornet", Stems: Stems{Linux: "libcutensornet"}, Package: &cutensornet,
		Symbols: []string{"cutensornet"}, Late: []string{"cusolverMp", "cutensorMp", "nccl"},
	},
	{
		Name: "cudensitymat", Stems: Stems{Linux: "libcudensitymat"}, Package: &cudensitymat,
		Symbols: []string{"cudensitymat"},
	},
	{
		Name: "cupauliprop", Stems: Stems{Linux: "libcupauliprop"}, Package: &cupauliprop,
		Symbols: []string{"cupauliprop"},
	},
	{
		Name: "custabilizer", Stems: Stems{Linux: "libcustabilizer"}, Package: &custabilizer,
		Symbols: []string{"custabilizer"},
	},
}
