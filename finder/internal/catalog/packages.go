package catalog

var (
	cudart    = Package{Wheel: "nvidia-cuda-runtime-cu{cuda}", Wheel13: "nvidia-cuda-runtime", Conda: "cuda-cudart", CondaDev: "cuda-cudart-dev", Toolkit: "cuda_cudart", FollowsCUDA: true}
	nvrtc     = Package{Wheel: "nvidia-cuda-nvrtc-cu{cuda}", Wheel13: "nvidia-cuda-nvrtc", Conda: "cuda-nvrtc", CondaDev: "cuda-nvrtc-dev", Toolkit: "cuda_nvrtc", FollowsCUDA: true}
	nvvm      = Package{Wheel: "nvidia-cuda-nvcc-cu{cuda}", Wheel13: "nvidia-nvvm", Conda: "cuda-nvvm-impl", Toolkit: "cuda_nvcc", FollowsCUDA: true}
	nvjitlink = Package{Wheel: "nvidia-nvjitlink-cu{cuda}", Wheel13: "nvidia-nvjitlink", Since: 12, Conda: "libnvjitlink", CondaDev: "libnvjitlink-dev", Toolkit: "libnvjitlink", FollowsCUDA: true}
	cublas    = Package{Wheel: "nvidia-cublas-cu{cuda}", Wheel13: "nvidia-cublas", Conda: "libcublas", CondaDev: "libcublas-dev", Toolkit: "libcublas", FollowsCUDA: true}
	cusparse  = Package{Wheel: "nvidia-cusparse-cu{cuda}", Wheel13: "nvidia-cusparse", Conda: "libcusparse", CondaDev: "libcusparse-dev", Toolkit: "libcusparse"}
	cusolver  = Package{Wheel: "nvidia-cusolver-cu{cuda}", Wheel13: "nvidia-cusolver", Conda: "libcusolver", CondaDev: "libcusolver-dev", Toolkit: "libcusolver"}
	curand    = Package{Wheel: "nvidia-curand-cu{cuda}", Wheel13: "nvidia-curand", Conda: "libcurand", CondaDev: "libcurand-dev", Toolkit: "libcurand"}
	cufft     = Package{Wheel: "nvidia-cufft-cu{cuda}", Wheel13: "nvidia-cufft", Conda: "libcufft", CondaDev: "libcufft-dev", Toolkit: "libcufft"}
	cupti     = Package{Wheel: "nvidia-cuda-cupti-cu{cuda}", Wheel13: "nvidia-cuda-cupti", Conda: "cuda-cupti", CondaDev: "cuda-cupti-dev", Toolkit: "cuda_cupti", FollowsCUDA: true}
	cudnn     = Package{Wheel: "nvidia-cudnn-cu{cuda}", Conda: "libcudnn", CondaDev: "libcudnn-dev", Variables: []string{"CUDNN_PATH", "CUDNN_HOME", "CUDNN_ROOT", "EBROOTCUDNN"}}
	nccl      = Package{Wheel: "nvidia-nccl-cu{cuda}", Conda: "nccl", Variables: []string{"NCCL_HOME", "NCCL_ROOT", "EBROOTNCCL"}}
	crt       = Package{Wheel: "nvidia-cuda-nvcc-cu{cuda}", Wheel13: "nvidia-cuda-crt", Conda: "cuda-crt", Toolkit: "cuda_nvcc", FollowsCUDA: true}
	cccl      = Package{Wheel: "nvidia-cuda-cccl-cu{cuda}", Wheel13: "nvidia-cuda-cccl", Conda: "cuda-cccl", Toolkit: "cuda_cccl", FollowsCUDA: true}
	ptxas     = Package{Wheel: "nvidia-cuda-nvcc-cu{cuda}", Wheel13: "nvidia-cuda-nvcc", Conda: "cuda-nvcc-tools", Toolkit: "cuda_nvcc", FollowsCUDA: true}
	nvcc      = Package{Wheel13: "nvidia-cuda-nvcc", Since: 13, Conda: "cuda-nvcc-tools", Toolkit: "cuda_nvcc", FollowsCUDA: true}
)
