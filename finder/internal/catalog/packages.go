package catalog

// The toolkit's libraries and headers.
var (
	cudart = Package{
		Wheel: "nvidia-cuda-runtime-cu{cuda}", Wheel13: "nvidia-cuda-runtime",
		Conda: "cuda-cudart", CondaDev: "cuda-cudart-dev", Toolkit: "cuda_cudart", FollowsCUDA: true,
	}
	nvrtc = Package{
		Wheel: "nvidia-cuda-nvrtc-cu{cuda}", Wheel13: "nvidia-cuda-nvrtc",
		Conda: "cuda-nvrtc", CondaDev: "cuda-nvrtc-dev", Toolkit: "cuda_nvrtc", FollowsCUDA: true,
	}
	nvjitlink = Package{
		Wheel: "nvidia-nvjitlink-cu{cuda}", Wheel13: "nvidia-nvjitlink", Since: 12,
		Conda: "libnvjitlink", CondaDev: "libnvjitlink-dev", Toolkit: "libnvjitlink", FollowsCUDA: true,
	}
	nvfatbin = Package{
		Wheel: "nvidia-nvfatbin-cu{cuda}", Wheel13: "nvidia-nvfatbin", Since: 12,
		Conda: "libnvfatbin", CondaDev: "libnvfatbin-dev", Toolkit: "libnvfatbin", FollowsCUDA: true,
	}
	cublas = Package{
		Wheel: "nvidia-cublas-cu{cuda}", Wheel13: "nvidia-cublas",
		Conda: "libcublas", CondaDev: "libcublas-dev", Toolkit: "libcublas", FollowsCUDA: true,
	}
	cusparse = Package{
		Wheel: "nvidia-cusparse-cu{cuda}", Wheel13: "nvidia-cusparse",
		Conda: "libcusparse", CondaDev: "libcusparse-dev", Toolkit: "libcusparse",
	}
	cusolver = Package{
		Wheel: "nvidia-cusolver-cu{cuda}", Wheel13: "nvidia-cusolver",
		Conda: "libcusolver", CondaDev: "libcusolver-dev", Toolkit: "libcusolver",
	}
	curand = Package{
		Wheel: "nvidia-curand-cu{cuda}", Wheel13: "nvidia-curand",
		Conda: "libcurand", CondaDev: "libcurand-dev", Toolkit: "libcurand",
	}
	cufft = Package{
		Wheel: "nvidia-cufft-cu{cuda}", Wheel13: "nvidia-cufft",
		Conda: "libcufft", CondaDev: "libcufft-dev", Toolkit: "libcufft",
	}
	npp = Package{
		Wheel: "nvidia-npp-cu{cuda}", Wheel13: "nvidia-npp",
		Conda: "libnpp", CondaDev: "libnpp-dev", Toolkit: "libnpp", FollowsCUDA: true,
	}
	nvjpeg = Package{
		Wheel: "nvidia-nvjpeg-cu{cuda}", Wheel13: "nvidia-nvjpeg",
		Conda: "libnvjpeg", CondaDev: "libnvjpeg-dev", Toolkit: "libnvjpeg", FollowsCUDA: true,
	}
	cufile = Package{
		Wheel: "nvidia-cufile-cu{cuda}", Wheel13: "nvidia-cufile", Since: 12,
		Conda: "libcufile", CondaDev: "libcufile-dev", Toolkit: "libcufile",
	}
	cudla = Package{Wheel13: "nvidia-cudla", Since: 13, Toolkit: "libcudla", FollowsCUDA: true}
	cupti = Package{
		Wheel: "nvidia-cuda-cupti-cu{cuda}", Wheel13: "nvidia-cuda-cupti",
		Conda: "cuda-cupti", CondaDev: "cuda-cupti-dev", Toolkit: "cuda_cupti", FollowsCUDA: true,
	}
	nvtx = Package{
		Wheel: "nvidia-nvtx-cu{cuda}", Wheel13: "nvidia-nvtx",
		Conda: "cuda-nvtx", CondaDev: "cuda-nvtx-dev", Toolkit: "cuda_nvtx", FollowsCUDA: true,
	}
	cccl = Package{
		Wheel: "nvidia-cuda-cccl-cu{cuda}", Wheel13: "nvidia-cuda-cccl",
		Conda: "cuda-cccl", Toolkit: "cuda_cccl", FollowsCUDA: true,
	}
	profiler = Package{
		Wheel: "nvidia-cuda-profiler-api-cu{cuda}", Wheel13: "nvidia-cuda-profiler-api",
		Conda: "cuda-profiler-api", Toolkit: "cuda_profiler_api", FollowsCUDA: true,
	}
	nvmlDev = Package{
		Wheel: "nvidia-nvml-dev-cu{cuda}", Wheel13: "nvidia-nvml-dev",
		Conda: "cuda-nvml-dev", Toolkit: "cuda_nvml_dev", FollowsCUDA: true,
	}
)

// The compiler. Before CUDA 13 one wheel held some of it, and the rest had none.
var (
	nvcc = Package{
		Wheel13: "nvidia-cuda-nvcc", Since: 13,
		Conda: "cuda-nvcc-tools", Toolkit: "cuda_nvcc", FollowsCUDA: true,
	}
	ptxas = Package{
		Wheel: "nvidia-cuda-nvcc-cu{cuda}", Wheel13: "nvidia-cuda-nvcc",
		Conda: "cuda-nvcc-tools", CondaDev: "cuda-nvcc-impl", Toolkit: "cuda_nvcc", FollowsCUDA: true,
	}
	crt = Package{
		Wheel: "nvidia-cuda-nvcc-cu{cuda}", Wheel13: "nvidia-cuda-crt",
		Conda: "cuda-crt", Toolkit: "cuda_nvcc", FollowsCUDA: true,
	}
	nvvm = Package{
		Wheel: "nvidia-cuda-nvcc-cu{cuda}", Wheel13: "nvidia-nvvm",
		Conda: "cuda-nvvm-impl", Toolkit: "cuda_nvcc", FollowsCUDA: true,
	}
	cicc = Package{
		Wheel13: "nvidia-nvvm", Since: 13,
		Conda: "cuda-nvvm-tools", Toolkit: "cuda_nvcc", FollowsCUDA: true,
	}
	nvptxcompiler = Package{
		Wheel: "nvidia-cuda-nvcc-cu{cuda}", Wheel13: "nvidia-nvptxcompiler",
		Conda: "libnvptxcompiler-dev", Toolkit: "cuda_nvcc", FollowsCUDA: true,
	}
)

// The toolkit's other programs.
var (
	nvdisasm = Package{
		Wheel13: "nvidia-cuda-nvdisasm", Since: 13,
		Conda: "cuda-nvdisasm", Toolkit: "cuda_nvdisasm", FollowsCUDA: true,
	}
	cuobjdump = Package{
		Wheel13: "nvidia-cuda-cuobjdump", Since: 13,
		Conda: "cuda-cuobjdump", Toolkit: "cuda_cuobjdump", FollowsCUDA: true,
	}
	tileiras = Package{
		Wheel13: "nvidia-cuda-tileiras", Since: 13,
		Conda: "cuda-tileiras", Toolkit: "cuda_tileiras", FollowsCUDA: true,
	}
	sanitizer = Package{
		Wheel: "nvidia-cuda-sanitizer-api-cu{cuda}", Wheel13: "nvidia-cuda-sanitizer-api", Since: 12,
		Conda: "cuda-sanitizer-api", Toolkit: "cuda_sanitizer_api", FollowsCUDA: true,
	}
	cuxxfilt      = Package{Conda: "cuda-cuxxfilt", Toolkit: "cuda_cuxxfilt", FollowsCUDA: true}
	nvprune       = Package{Conda: "cuda-nvprune", Toolkit: "cuda_nvprune", FollowsCUDA: true}
	gdb           = Package{Conda: "cuda-gdb", Toolkit: "cuda_gdb", FollowsCUDA: true}
	nvprof        = Package{Conda: "cuda-nvprof", Toolkit: "cuda_nvprof", FollowsCUDA: true}
	nsightCompute = Package{Conda: "nsight-compute", Toolkit: "nsight_compute"}
	nsightSystems = Package{Toolkit: "nsight_systems"}
)

// The toolkit's static libraries, which most wheels leave out.
var (
	cudartStatic = Package{
		Wheel: "nvidia-cuda-runtime-cu{cuda}", Wheel13: "nvidia-cuda-runtime", Since: 12,
		Conda: "cuda-cudart-static", Toolkit: "cuda_cudart", FollowsCUDA: true,
	}
	culibos = Package{
		Wheel: "nvidia-cuda-runtime-cu{cuda}", Wheel13: "nvidia-cuda-culibos", Since: 12,
		Conda: "cuda-cudart-static", Toolkit: "cuda_cudart", FollowsCUDA: true,
	}
	nvptxcompilerStatic = Package{
		Wheel13: "nvidia-nvptxcompiler", Since: 13,
		Conda: "libnvptxcompiler-dev", Toolkit: "cuda_nvcc", FollowsCUDA: true,
	}
	nvrtcStatic     = Package{Conda: "cuda-nvrtc-static", Toolkit: "cuda_nvrtc", FollowsCUDA: true}
	nvjitlinkStatic = Package{Conda: "libnvjitlink-static", Toolkit: "libnvjitlink", FollowsCUDA: true}
	nvfatbinStatic  = Package{Conda: "libnvfatbin-static", Toolkit: "libnvfatbin", FollowsCUDA: true}
	cublasStatic    = Package{Conda: "libcublas-static", Toolkit: "libcublas", FollowsCUDA: true}
	cusparseStatic  = Package{Conda: "libcusparse-static", Toolkit: "libcusparse"}
	cusolverStatic  = Package{Conda: "libcusolver-static", Toolkit: "libcusolver"}
	curandStatic    = Package{Conda: "libcurand-static", Toolkit: "libcurand"}
	cufftStatic     = Package{Conda: "libcufft-static", Toolkit: "libcufft"}
	nppStatic       = Package{Conda: "libnpp-static", Toolkit: "libnpp", FollowsCUDA: true}
	nvjpegStatic    = Package{Conda: "libnvjpeg-static", Toolkit: "libnvjpeg", FollowsCUDA: true}
	cufileStatic    = Package{Conda: "libcufile-static", Toolkit: "libcufile"}
	cuptiStatic     = Package{Conda: "cuda-cupti-static", Toolkit: "cuda_cupti", FollowsCUDA: true}
)

// Products released apart from the toolkit.
var (
	cudnn = Package{
		Wheel: "nvidia-cudnn-cu{cuda}",
		Conda: "libcudnn", CondaDev: "libcudnn-dev",
		Variables: []string{"CUDNN_PATH", "CUDNN_HOME", "CUDNN_ROOT", "EBROOTCUDNN"},
	}
	nccl = Package{
		Wheel:     "nvidia-nccl-cu{cuda}",
		Conda:     "nccl",
		Variables: []string{"NCCL_HOME", "NCCL_ROOT", "EBROOTNCCL"},
	}
	nvshmem = Package{
		Wheel: "nvidia-nvshmem-cu{cuda}",
		Conda: "libnvshmem3", CondaDev: "libnvshmem-dev",
		Variables: []string{"NVSHMEM_HOME", "NVSHMEM_PREFIX", "EBROOTNVSHMEM"},
	}
	cusparselt = Package{
		Wheel: "nvidia-cusparselt-cu{cuda}", Since: 12, Folders: []string{"cusparselt"},
		Conda: "cusparselt", CondaDev: "cusparselt-dev",
		Variables: []string{"CUSPARSELT_ROOT", "EBROOTCUSPARSELT"},
	}
	cutensor = Package{
		Wheel: "cutensor-cu{cuda}", Folders: []string{"cutensor"},
		Conda:     "cutensor",
		Variables: []string{"CUTENSOR_ROOT", "EBROOTCUTENSOR"},
	}
	cudss      = Package{Wheel: "nvidia-cudss-cu{cuda}", Since: 12, Conda: "libcudss", CondaDev: "libcudss-dev"}
	mathdx     = Package{Wheel: "nvidia-libmathdx-cu{cuda}", Since: 12, Conda: "libmathdx0", CondaDev: "libmathdx-dev"}
	nvcomp     = Package{Wheel: "nvidia-libnvcomp-cu{cuda}", Since: 12, Conda: "libnvcomp", CondaDev: "libnvcomp-dev"}
	nvjpeg2k   = Package{Wheel: "nvidia-nvjpeg2k-cu{cuda}", Conda: "libnvjpeg2k0", CondaDev: "libnvjpeg2k-dev"}
	nvtiff     = Package{Wheel: "nvidia-nvtiff-cu{cuda}", Conda: "libnvtiff0", CondaDev: "libnvtiff-dev"}
	cublasmp   = Package{Wheel: "nvidia-cublasmp-cu{cuda}", Since: 12, Conda: "libcublasmp", CondaDev: "libcublasmp-dev"}
	cusolvermp = Package{Wheel: "nvidia-cusolvermp-cu{cuda}", Since: 12}
	cufftmp    = Package{Wheel: "nvidia-cufftmp-cu{cuda}", Since: 12, Conda: "libcufftmp", CondaDev: "libcufftmp-dev"}
	cutlass    = Package{
		Wheel: "nvidia-cutlass", Folders: []string{"cutlass_library/source"},
		Conda:     "cutlass",
		Variables: []string{"CUTLASS_PATH"},
	}
	nvplFFT  = Package{Wheel: "nvpl-fft", Folders: []string{"nvpl"}}
	tensorrt = Package{
		Wheel: "tensorrt-cu{cuda}-libs", Stub: true, Folders: []string{"tensorrt_libs"},
		Variables: []string{"TENSORRT_ROOT", "TENSORRT_HOME", "EBROOTTENSORRT"},
	}
	// No wheel has TensorRT's headers or programs.
	tensorrtDev = Package{Variables: []string{"TENSORRT_ROOT", "TENSORRT_HOME", "EBROOTTENSORRT"}}
)

// cuQuantum.
var (
	custatevec = Package{
		Wheel: "custatevec-cu{cuda}", Folders: []string{"cuquantum"},
		Conda:     "custatevec",
		Variables: []string{"CUQUANTUM_ROOT"},
	}
	cutensornet = Package{
		Wheel: "cutensornet-cu{cuda}", Folders: []string{"cuquantum"},
		Variables: []string{"CUQUANTUM_ROOT"},
	}
	cudensitymat = Package{
		Wheel: "cudensitymat-cu{cuda}", Folders: []string{"cuquantum"},
		Variables: []string{"CUQUANTUM_ROOT"},
	}
	cupauliprop = Package{
		Wheel: "cupauliprop-cu{cuda}", Since: 12, Folders: []string{"cuquantum"},
		Conda:     "cupauliprop",
		Variables: []string{"CUQUANTUM_ROOT"},
	}
	custabilizer = Package{
		Wheel: "custabilizer-cu{cuda}", Since: 12, Folders: []string{"cuquantum"},
		Variables: []string{"CUQUANTUM_ROOT"},
	}
)
