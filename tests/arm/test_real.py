"""NVIDIA's real aarch64 wheels, on an Arm machine or under qemu."""

import shutil

import pytest

from tests.support import fake, probes, real
from tests.support.process import ENGINES, run

pytestmark = [pytest.mark.real, pytest.mark.matrix]

WHEELS = {12: real.ARM12, 13: real.ARM13}
THREADS = "def threads(): return len(os.listdir('/proc/self/task'))\n"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("major", WHEELS)
def test_cudart_answers_and_nvrtc_compiles(major, engine):
    code = """
before = threads()
libraries = cpf.preload("cudart", "nvrtc")
gained_threads = threads() > before
result = {
    "facts": [[library.source, library.cuda] for library in libraries],
    "ptx": compile_kernel(ctypes.CDLL(None), KERNEL).decode(),
    "gained_threads": gained_threads,
}
name_of = ctypes.CDLL(None).cudaGetErrorName
name_of.restype = ctypes.c_char_p
result["error"] = name_of(2).decode()
"""
    env = {"CUDAPATHFINDER_ENGINE": engine}
    result = run(probes.HELPERS + THREADS + code, path=[real.site(*WHEELS[major])], env=env)
    assert result["facts"] == [["wheel", major]] * 2
    assert result["error"] == "cudaErrorMemoryAllocation"
    assert ".entry square" in result["ptx"]
    assert result["gained_threads"] == (engine == "inline")


def test_the_search_runs_inline_where_exec_fails(tmp_path):
    # Python starts through a copy of the loader, which then stops being a program.
    loader = shutil.copy("/lib/ld-linux-aarch64.so.1", tmp_path)
    site = real.site(*real.ARM12)
    code = """
before = threads()
cpf.find_library("cudart")
result = [threads() > before]
os.chmod(loader, 0o644)
result += [cpf.load_library("cudart"), threads() > before]
"""
    cudart = site / "nvidia/cuda_runtime/lib/libcudart.so.12"
    result = run(THREADS + code, path=[site], wrapper=[loader], loader=loader)
    assert result == [False, str(cudart), True]


@pytest.mark.parametrize("target", ["sbsa-linux", "aarch64-linux"])
def test_a_toolkit_supplies_its_arm_target(target, tmp_path):
    wanted = fake.library(tmp_path / "targets" / target / "lib/libcurand.so.10")
    code = "result = call(cpf.load_library('curand'), 'identity')"
    assert run(code, env={"CUDA_HOME": tmp_path}) == str(wanted)


def test_an_x86_64_wheel_is_passed_over():
    foreign = real.site(*real.pick(real.CUDA12, "cudart"), platform="linux_x86_64")
    site = real.site(*real.ARM12)
    code = "result = cpf.explain('cudart'), cpf.load_library('cudart')"
    trace, path = run(code, path=[foreign, site])
    assert path == str(site / "nvidia/cuda_runtime/lib/libcudart.so.12")
    assert "another CPU" in trace
