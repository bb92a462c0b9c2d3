"""The command line with NVIDIA's wheels, and with real packages that fail beside them."""

import shlex
import subprocess
import sys

import pytest

from tests.support import fake, real
from tests.support.command import Command

pytestmark = [pytest.mark.real, pytest.mark.full]

CTRANSLATE2, ONNXRUNTIME = "ctranslate2==4.9.4", "onnxruntime-gpu==1.32.0"

# ctranslate2 opens cuBLAS inside its own cublasCreate_v2, and dies if it can't. With no GPU, the
# call then returns an error. Its Python dependencies play no part in that, so they are faked.
CALL_CUBLAS = """
import ctypes, glob, os, sys
from unittest import mock
sys.modules["numpy"] = sys.modules["yaml"] = mock.MagicMock()
import ctranslate2
(path,) = glob.glob(os.path.dirname(ctranslate2.__file__) + ".libs/libctranslate2*")
ctypes.CDLL(path).cublasCreate_v2(ctypes.byref(ctypes.c_void_p()))
mapped = [line.strip() for line in open("/proc/self/maps") if "libcublas" in line]
print(*sorted({line.split("/nvidia/")[1] for line in mapped}))
"""

VERSION_PROGRAM = """
#include <cublas_v2.h>
#include <stdio.h>
#ifdef __CUDACC__
#include <cuda/std/array>
__global__ void kernel(cuda::std::array<float, 2> *x) { (*x)[0] = sinf((*x)[1]); }
#endif
int main(void) {
    int major = 0;
    cublasGetProperty(MAJOR_VERSION, &major);
    printf("%d", major);
}
"""

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.24)
project(x CXX)
set(CMAKE_CUDA_ARCHITECTURES 90)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
add_executable(x x.cu)
target_link_libraries(x CUDA::cublas)
"""


def venv_with(tmp_path, *requirements):
    sites = [real.site(*each) for each in requirements]
    return Command(tmp_path, python=real.venv(tmp_path / "venv", *sites))


def test_ctranslate2_reaches_cublas_12_beside_13(tmp_path):
    cli = venv_with(tmp_path, real.CUDA12, real.CUDA13, [CTRANSLATE2])
    call, reached = (
        (cli.python, "-c", CALL_CUBLAS),
        "\ncublas/lib/libcublas.so.12 cublas/lib/libcublasLt.so.12\n",
    )
    unaided = cli.start(*call, status=None)
    assert unaided.returncode != 0 and "libcublas.so.12 is not found" in unaided.stderr
    assert cli("run", "--for", "ctranslate2", "--", *call).stdout.endswith(reached)
    assert cli("activate", "ctranslate2").stderr == ""
    assert cli.start(*call).stdout.endswith(reached)
    cli("deactivate")
    assert cli.start(*call, status=None).returncode != 0


def test_what_onnxruntime_needs(tmp_path):
    cli = venv_with(tmp_path, real.CUDA12, real.CUDA13, [ONNXRUNTIME])
    report = cli.json("needs", "onnxruntime")
    needs = {need["name"]: need for need in report["libraries"]}
    assert {"cuda", "cudart", "cublas", "curand", "cufft", "cudnn"} <= set(needs)
    assert report["cuda"] == needs["curand"]["cuda"] == needs["cufft"]["cuda"] == 13
    assert "nvidia-cudnn-cu13" in needs["cudnn"]["fixes"][0]
    assert needs["nvinfer"]["optional"] and not needs["cublas"]["optional"]
    assert report["verdict"] == "unverified" and "cudnn" in " ".join(report["doubts"])

    # Its CUDA provider links the driver, so without one there is nothing worth loading.
    cli("activate", "onnxruntime")
    code = "import importlib.util; importlib.util.find_spec('onnxruntime')"
    code += "; print(open('/proc/self/maps').read())"
    maps = cli.start(cli.python, "-c", code).stdout
    assert "libcudapathfinder" in maps and "/nvidia/" not in maps


def test_nvcc_builds_from_wheels_alone(tmp_path):
    cli = venv_with(tmp_path, real.CUDA12, real.CUDA13)
    fake.file(tmp_path / "x.cu", VERSION_PROGRAM)
    cli("run", "--build", "--", "nvcc", "x.cu", "-lcublas")
    assert cli("run", "--build", "--", "./a.out").stdout == "13"
    dynamic = cli.start("readelf", "--dynamic", "a.out").stdout
    assert "libcublas.so.13" in dynamic and "PATH" not in dynamic


def test_cmake_builds_from_wheels_alone(tmp_path):
    cli = venv_with(tmp_path, real.CUDA13)
    fake.file(tmp_path / "x.cu", VERSION_PROGRAM)
    fake.file(tmp_path / "CMakeLists.txt", CMAKE_PROJECT)
    cli("run", "--build", "--", "sh", "-c", "cmake -B build && cmake --build build")
    assert cli("run", "--build", "--", "build/x").stdout == "13"


def test_gcc_builds_with_cuda_12(tmp_path):
    cli = venv_with(tmp_path, real.CUDA12, real.CUDA13)
    fake.file(tmp_path / "x.c", VERSION_PROGRAM)
    cli("flags", "--cuda", "12", "cublas", wrapper=["sh", "-c", 'gcc x.c $("$@")', "sh"])
    assert cli.start("./a.out").stdout == "12"
    cli(
        "run",
        "--build",
        "--cuda",
        "12",
        "sh",
        "-c",
        'gcc x.c -I"$CUDA_HOME/include" -L"$CUDA_HOME/lib64" -lcublas',
    )
    assert cli("run", "--cuda", "12", "./a.out").stdout == "12"


def test_conda_s_nvcc_builds_through_a_view(tmp_path):
    cli = Command(tmp_path, CONDA_PREFIX=real.conda(*real.CONDA12))
    fake.file(tmp_path / "x.cu", VERSION_PROGRAM)
    fake.file(tmp_path / "x.c", VERSION_PROGRAM)
    # These packages have all of the compiler but the header that joins device code to host code.
    script = "nvcc -cubin x.cu && nvcc -nodlink x.c -lcublas && ./a.out"
    assert cli("run", "--build", "sh", "-c", script).stdout == "12"
    assert [each["check"] for each in cli.json("doctor")["findings"]] == ["no-driver"]


@pytest.mark.parametrize("releases", [[real.CUDA11], [real.CUDA12], [real.CUDA12, real.CUDA13]])
def test_doctor_finds_nothing_in_a_healthy_venv(tmp_path, releases):
    report = venv_with(tmp_path, *releases).json("doctor")
    assert [each["check"] for each in report["findings"]] == ["no-driver"]


def test_doctor_sees_cuda_11_and_12_collide(tmp_path):
    report = venv_with(tmp_path, real.CUDA11, real.CUDA12).json("doctor", status=1)
    assert {each["check"] for each in report["findings"]} == {"collision", "no-driver"}


def test_doctor_s_fix_cures_an_old_nvjitlink(tmp_path):
    cli = venv_with(
        tmp_path, real.pick(real.CUDA12, "cusparse"), ["nvidia-nvjitlink-cu12==12.4.127"]
    )
    assert "nvidia-nvjitlink-cu12>=12.9" in cli("doctor", status=1).stdout
    pip, *words = shlex.split(cli.json("doctor", status=1)["findings"][0]["fix"])
    assert pip == "pip"
    subprocess.run([sys.executable, "-m", "pip", "--python", cli.python, *words], check=True)
    cli("doctor")
    cli.start(cli.python, "-c", "import cudapathfinder; cudapathfinder.preload('cusparse')")


def test_doctor_names_the_folder_of_a_foreign_cudnn(tmp_path):
    own, other = (real.site(f"nvidia-cudnn-cu12=={each}") for each in ("9.1.0.70", "9.29.0.40"))
    cli = Command(tmp_path, [own])
    cli("doctor")
    folder = other / "nvidia/cudnn/lib"
    finding = cli.json("doctor", LD_LIBRARY_PATH=folder, status=1)["findings"][0]
    assert f"Take {folder} out of LD_LIBRARY_PATH" in finding["advice"]
