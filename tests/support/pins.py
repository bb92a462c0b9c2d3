"""The real packages under test. Each CUDA is one release, as cuda-toolkit pins it."""

CUDA11 = (
    "nvidia-cuda-runtime-cu11==11.8.89",
    "nvidia-cublas-cu11==11.11.3.6",
    "nvidia-cusparse-cu11==11.7.5.86",
    "nvidia-cusolver-cu11==11.4.1.48",
    "nvidia-curand-cu11==10.3.0.86",
    "nvidia-cufft-cu11==10.9.0.58",
    "nvidia-cuda-nvrtc-cu11==11.8.89",
    "nvidia-cuda-nvcc-cu11==11.8.89",
    "nvidia-cuda-cccl-cu11==11.8.89",
    "nvidia-cuda-cupti-cu11==11.8.87",
)

CUDA12 = (
    "nvidia-cuda-runtime-cu12==12.9.79",
    "nvidia-cublas-cu12==12.9.1.4",
    "nvidia-cusparse-cu12==12.5.10.65",
    "nvidia-cusolver-cu12==11.7.5.82",
    "nvidia-curand-cu12==10.3.10.19",
    "nvidia-cufft-cu12==11.4.1.4",
    "nvidia-cuda-nvrtc-cu12==12.9.86",
    "nvidia-cuda-nvcc-cu12==12.9.86",
    "nvidia-nvjitlink-cu12==12.9.86",
    "nvidia-cuda-cccl-cu12==12.9.27",
    "nvidia-cuda-cupti-cu12==12.9.79",
)

CUDA13 = (
    "nvidia-cuda-runtime==13.5.76",
    "nvidia-cublas==13.11.0.59",
    "nvidia-cusparse==12.9.8.2",
    "nvidia-cusolver==12.4.2.4",
    "nvidia-curand==10.4.5.76",
    "nvidia-cufft==12.5.0.65",
    "nvidia-cuda-nvrtc==13.5.79",
    "nvidia-nvvm==13.5.79",
    "nvidia-cuda-nvcc==13.5.79",
    "nvidia-cuda-crt==13.5.79",
    "nvidia-nvjitlink==13.5.79",
    "nvidia-cuda-cccl==13.3.5.0.6",
    "nvidia-cuda-cupti==13.5.76",
)

CONDA12 = (
    "python=3.12",
    "cuda-version=12.9",
    "cuda-cudart-dev=12.9.79",
    "cuda-cudart-static=12.9.79",
    "libcublas-dev=12.9.2.10",
    "cuda-nvrtc-dev=12.9.86",
    "cuda-nvcc-tools=12.9.86",
    "cuda-nvvm-impl=12.9.86",
    "cuda-crt-dev_linux-64=12.9.86",
    "cuda-cccl_linux-64=12.9.27",
)


def pick(pins, *words):
    """Take the pins that have one of `words` in their name. "cudart" means "runtime"."""
    picked = []
    for word in words:
        wanted = "runtime" if word == "cudart" else word.lower()
        matches = [pin for pin in pins if wanted in pin.partition("=")[0].split("-")]
        if not matches:
            raise KeyError(f"no pin is named {word!r} in {pins}")
        picked += matches
    return tuple(dict.fromkeys(picked))


WINDOWS12 = pick(CUDA12, "cudart", "cublas", "cusparse", "nvjitlink", "nvrtc")
WINDOWS13 = pick(CUDA13, "cudart", "cublas", "cusparse", "nvjitlink", "nvrtc")
WINDOWS_CUDNN = ("nvidia-cudnn-cu13==9.29.0.40",)
ARM12 = pick(CUDA12, "cudart", "nvrtc")
ARM13 = pick(CUDA13, "cudart", "nvrtc")

UV = "uv==0.13.15"
POETRY = "poetry==2.5.3"
PIXI = "pixi=0.69.0"
CUDA_PATHFINDER = "cuda-pathfinder==1.10.2"
NVIDIA_ML_PY = "nvidia-ml-py==13.615.71"
CUOBJDUMP = "nvidia-cuda-cuobjdump==13.5.76"
TORCH = ("torch==2.9.1", "numpy==2.2.6")
PATCHELF = "patchelf==0.19.3.0"

# All that a test may download unless it is marked `full`. docs/contributing.md gives their size.
QUICK = (
    *pick(CUDA11, "cudart"),
    *pick(CUDA12, "cudart", "cublas", "nvrtc", "nvjitlink", "nvcc", "cccl"),
    *pick(CUDA13, "cudart", "nvrtc"),
    UV,
    CUDA_PATHFINDER,
    NVIDIA_ML_PY,
    PATCHELF,
)
