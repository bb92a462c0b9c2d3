"""The lists that cuda.pathfinder publishes. The functions accept the whole catalog."""

import os

_NOT_ON_WINDOWS = """
    cufile cudla nvcudla nccl nvshmem_host cublasmp cufftMp cusolverMp cutensorMp nvpl_fftw
    cudensitymat cupauliprop custabilizer custatevec cutensornet
    nccl_device nvshmem_device cufft_static
"""


def is_available(name: str) -> bool:
    """Tell whether NVIDIA ships something for this operating system."""
    return os.name != "nt" or name not in _NOT_ON_WINDOWS.split()


def _available(names: str) -> tuple[str, ...]:
    return tuple(filter(is_available, names.split()))


SUPPORTED_NVIDIA_LIBNAMES = _available("""
    cudart nvfatbin nvJitLink nvrtc nvvm
    cublas cublasLt cufft cufftw curand cusolver cusolverMg cusparse
    nppc nppial nppicc nppidei nppif nppig nppim nppist nppisu nppitc npps
    nvblas nvjpeg cupti cudla cufile
""")
SUPPORTED_BINARY_UTILITIES = _available("""
    nvcc ptxas nvdisasm cuobjdump nvprune fatbinary bin2c nvlink
    cuda-gdb cuda-gdbserver compute-sanitizer nvprof nsys nsight-sys ncu nsight-compute
""")
SUPPORTED_BITCODE_LIBS = _available("device nccl_device nvshmem_device")
SUPPORTED_STATIC_LIBS = _available("cudadevrt cudart_static cufft_static")

_HEADERS = {
    "cccl": "cuda/std/version",
    "cublas": "cublas.h",
    "cudart": "cuda_runtime.h",
    "cudla": "cudla.h",
    "cufft": "cufft.h",
    "cufile": "cufile.h",
    "curand": "curand.h",
    "cusolver": "cusolverDn.h",
    "cusparse": "cusparse.h",
    "npp": "npp.h",
    "nvcc": "fatbinary_section.h",
    "nvfatbin": "nvFatbin.h",
    "nvjitlink": "nvJitLink.h",
    "nvjpeg": "nvjpeg.h",
    "nvrtc": "nvrtc.h",
    "nvvm": "nvvm.h",
    "profiler": "cuda_profiler_api.h",
}
SUPPORTED_HEADERS_CTK = {name: header for name, header in _HEADERS.items() if is_available(name)}
