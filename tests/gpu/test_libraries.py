"""Real work on a GPU, with each CUDA that the machine has.

Where there is no GPU, a rehearsal runs the same code as far as it can go.
"""

import sys

import pytest

from tests.support import probes, real
from tests.support.process import run

WHEELS = {11: real.CUDA11, 12: real.CUDA12, 13: real.CUDA13}

# Every call goes through `cuda`, by its symbol's name, and must return 0.
DEVICE = r"""
from ctypes import byref, c_float, c_int, c_size_t, c_void_p

def cuda(name, *arguments):
    status = getattr(ctypes.CDLL(None), name)(*arguments)
    assert status == 0, f"{name} returned {status}"

def to_device(*numbers):
    pointer, data = c_void_p(), (c_float * len(numbers))(*numbers)
    size, host_to_device = c_size_t(ctypes.sizeof(data)), 1
    cuda("cudaMalloc", byref(pointer), size)
    cuda("cudaMemcpy", pointer, data, size, host_to_device)
    return pointer

def from_device(pointer, count):
    data, device_to_host = (c_float * count)(), 2
    cuda("cudaMemcpy", data, pointer, c_size_t(ctypes.sizeof(data)), device_to_host)
    return list(data)

def product():
    "[[1, 2], [3, 4]] times [[5, 6], [7, 8]], each stored by columns."
    a, b, c = to_device(1, 3, 2, 4), to_device(5, 7, 6, 8), to_device(0, 0, 0, 0)
    handle, one, zero = c_void_p(), byref(c_float(1)), byref(c_float(0))
    cuda("cublasCreate_v2", byref(handle))
    cuda("cublasSgemm_v2", handle, 0, 0, 2, 2, 2, one, a, 2, b, 2, zero, c, 2)
    return from_device(c, 4)

def squares():
    "The squares of 1 to 4, or None if this NVRTC doesn't know the GPU."
    numbers = to_device(1, 2, 3, 4)  # The runtime makes the context that the driver then uses.
    major, minor, module, kernel = c_int(), c_int(), c_void_p(), c_void_p()
    compute_capability_major, compute_capability_minor = 75, 76
    cuda("cuDeviceGetAttribute", byref(major), compute_capability_major, 0)
    cuda("cuDeviceGetAttribute", byref(minor), compute_capability_minor, 0)
    architecture, known = 10 * major.value + minor.value, (c_int * 256)()
    assert ctypes.CDLL(None).nvrtcGetSupportedArchs(known) == 0
    if architecture not in known:
        return None
    # Not PTX, which a driver older than NVRTC refuses.
    option = f"--gpu-architecture=sm_{architecture}"
    image = compile_kernel(ctypes.CDLL(None), KERNEL, option, output="CUBIN")
    cuda("cuModuleLoadData", byref(module), image)
    cuda("cuModuleGetFunction", byref(kernel), module, b"square")
    parameters = (c_void_p * 1)(ctypes.addressof(numbers))
    cuda("cuLaunchKernel", kernel, 1, 1, 1, 4, 1, 1, 0, None, parameters, None)
    cuda("cuCtxSynchronize")
    return from_device(numbers, 4)
"""

# Only looks up each function that would need a device. The pretended GPU is an H100.
REHEARSAL = """
def cuda(name, *arguments):
    getattr(ctypes.CDLL(None), name)
    if name == "cuDeviceGetAttribute":
        arguments[0]._obj.value = {75: 9, 76: 0}[arguments[1]]
    if name == "cuModuleLoadData":
        assert arguments[1].startswith(b"\\x7fELF") and b"square" in arguments[1]
"""

WORK = """
cpf.preload("cudart", library, cuda=major)
cpf.preload("cuda")
result = globals()[work]()
"""

DRIVER_MAJOR = """
version = ctypes.c_int()
assert cpf.load_library("cuda").cdll.cuDriverGetVersion(ctypes.byref(version)) == 0
result = version.value // 1000
"""

ABSENT = """
result = []
for name in names:
    try:
        cpf.find_library(name, cuda=major)
    except cpf.NotFoundError:
        result.append(name)
"""

each_work = pytest.mark.parametrize(
    ("library", "work", "numbers"),
    [("cublas", "product", [19, 43, 22, 50]), ("nvrtc", "squares", [1, 4, 9, 16])],
    ids=["cublas", "nvrtc"],
)


def do(work, library, major, rehearsal="", **where):
    """Return the numbers that `work` computes, or skip if the machine can't do it."""
    absent = run(ABSENT, names=["cudart", library], major=major, **where)
    if absent:
        pytest.skip(f"this machine has no {absent[0]} for CUDA {major}")
    if run(DRIVER_MAJOR, **where) < major and not rehearsal:
        pytest.skip(f"the driver is too old for CUDA {major}")
    code = probes.HELPERS + DEVICE + rehearsal + WORK
    numbers = run(code, work=work, library=library, major=major, **where)
    if numbers is None:
        pytest.skip(f"NVRTC {major} doesn't support this GPU")
    return numbers


@pytest.mark.gpu
def test_the_driver_that_we_load_sees_a_gpu():
    code = """
        driver, count = cpf.load_library("cuda").cdll, ctypes.c_int()
        statuses = driver.cuInit(0), driver.cuDeviceGetCount(ctypes.byref(count))
        result = cpf.has_driver(), statuses, count.value > 0
    """
    assert run(code) == [True, [0, 0], True]


@pytest.mark.gpu
@each_work
@pytest.mark.parametrize("major", WHEELS)
def test_the_work_gives_the_right_numbers(major, library, work, numbers):
    assert do(work, library, major) == numbers


@pytest.mark.gpu
@pytest.mark.parametrize("major", WHEELS)
def test_the_doctor_finds_no_problem_in_the_work(major):
    """The doctor's status is 1 for a problem, which fails the run."""
    do("product", "cublas", major)
    code, doctor = (
        probes.HELPERS + DEVICE + WORK,
        [sys.executable, "-m", "cudapathfinder", "doctor"],
    )
    watched = {"wrapper": [*doctor, "--"], "noisy": True}
    assert run(code, work="product", library="cublas", major=major, **watched) == [19, 43, 22, 50]


@pytest.mark.real
@pytest.mark.full
@each_work
@pytest.mark.parametrize(("major", "pins"), WHEELS.items(), ids=map(str, WHEELS))
def test_a_rehearsal_finds_each_function_and_compiles_the_kernel(
    major, pins, library, work, numbers
):
    driver = next(real.debian("bookworm", "libcuda1").rglob("libcuda.so.1"))
    where = {
        "path": [real.site(*real.pick(pins, "cudart", library))],
        # Debian's driver is too old for CUDA 13, which would rightly give a warning.
        "env": {"CUDAPATHFINDER_LIB_CUDA": driver, "CUDAPATHFINDER_DRIVER": "580"},
    }
    assert do(work, library, major, REHEARSAL, **where) == [0] * len(numbers)
