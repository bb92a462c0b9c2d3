"""The doctor on real frameworks: healthy, and broken as users break them.

uv makes each environment of hard links into one cache, so a framework is fetched only once.
"""

import os
import re
import shutil
import subprocess

import pytest

from tests.support import cache, fake, nvml, real
from tests.support.command import STARTS, Command

pytestmark = [pytest.mark.real, pytest.mark.heavy, pytest.mark.x86_64]

PYTHON = "python=3.12"  # JAX needs it.
TORCH13, TORCH12 = "torch==2.16.0", "torch==2.6.0"
JAX, TENSORFLOW = "jax[cuda12]==0.12.1", "tensorflow[and-cuda]==2.22.1 numpy<2.4"
CUPY, CONDA_CUPY = "cupy-cuda12x[ctk]==14.3.0", (PYTHON, "cuda-version=12.9", "cupy=13")
VLLM, CUML, WARP = "vllm==0.36.0", "cuml-cu12==26.10.0", "warp-lang==1.20.1"
COMPANIONS = f"{TORCH12} torchvision torchaudio==2.6.0 xformers numpy setuptools"
WHISPER, ONNXRUNTIME = "faster-whisper==1.2.1", "onnxruntime-gpu==1.32.0"

# Prints the mapping of the cuSPARSE that a process has after it imports torch.
CUSPARSE_OF_TORCH = """
import ctypes, torch
function = ctypes.CDLL("libcusparse.so.12").cusparseGetProperty
address = ctypes.cast(function, ctypes.c_void_p).value
for line in open("/proc/self/maps"):
    start, end = (int(each, 16) for each in line.split()[0].split("-"))
    if start <= address < end:
        print(line)
"""


class Environment:
    """A venv that uv manages, with the package under test in it."""

    def __init__(self, folder):
        self.prefix = folder / "venv"
        tools = real.site(real.UV) / "bin"
        self.shell_variables = {
            **os.environ,
            "PATH": os.pathsep.join(map(str, [self.prefix / "bin", tools, os.environ["PATH"]])),
            "VIRTUAL_ENV": str(self.prefix),
            "UV_CACHE_DIR": str(cache.root() / "uv"),
        }
        self.shell(f"uv venv --python '{real.conda(PYTHON)}/bin/python' '{self.prefix}'")
        self.cli = Command(folder, python=self.prefix / "bin/python")
        cache.link_tree(real.package_site(), real.site_packages(self.cli.python))
        script = '#!/bin/sh\nexec python -m cudapathfinder "$@"\n'
        fake.file(self.prefix / "bin/cudapathfinder", script, 0o755)

    def shell(self, line, check=True):
        done = subprocess.run(
            ["sh", "-c", line], env=self.shell_variables, capture_output=True, text=True
        )
        assert not (check and done.returncode), f"{line}\n{done.stderr}"
        return done.stdout + done.stderr

    def install(self, *steps):
        for step in steps:
            self.shell("uv pip install " + " ".join(f"'{word}'" for word in step.split()))

    def python(self, code, status=0):
        return self.cli.start(self.cli.python, "-c", code, status=status)

    def broken_requirements(self):
        return set(re.findall(r"The package .*", self.shell("uv pip check", check=False)))

    def problems(self):
        findings = self.cli.json("doctor", status=1)["findings"]
        print(self.cli("doctor", status=1).stdout)
        return [each for each in findings if each["severity"] == "problem"]

    def cure(self, package):
        """Run the one command that the doctor prints for a package, and return it."""
        problem, *errors = self.problems()
        assert all("may follow" in each["advice"] for each in errors), errors
        assert package in problem["packages"]
        assert self.cli.json("needs", package, status=None)["fix"] in (problem["fix"], None)
        before = self.broken_requirements()
        self.shell(problem["fix"])
        assert self.broken_requirements() <= before
        self.cli("doctor")
        return problem["fix"]


@pytest.fixture
def env(tmp_path):
    yield Environment(tmp_path)
    shutil.rmtree(tmp_path / "venv")  # Where links can't reach the cache, it holds gigabytes.


def test_torch_with_an_old_nccl(env):
    env.install(TORCH13, "nvidia-nccl-cu13==2.27.7")
    assert "undefined symbol: nccl" in env.python("import torch", status=None).stderr
    env.cure("torch")
    env.python("import torch")


def test_torch_without_its_dependencies(env):
    env.install(f"--no-deps {TORCH12}")
    assert env.python("import torch", status=None).returncode
    env.cure("torch")
    env.python("import torch")


def test_jax_for_12_over_torch_for_13(env):
    env.install(TORCH13, JAX)
    problems = env.problems()
    assert {each["check"] for each in problems} <= {"collision", "rival-copy"}
    for collision in (each for each in problems if each["check"] == "collision"):
        assert "torch" in collision["packages"] and collision["fix"] is None
        assert "torch" in collision["advice"] and "jax" in collision["advice"]
    verdicts = {
        each["name"]: each["verdict"] for each in env.cli.json("doctor", status=1)["packages"]
    }
    assert verdicts["jax-cuda12-plugin"] != "ok"
    (rival,) = (each for each in problems if each["check"] == "rival-copy")
    env.shell(rival["fix"])
    assert {each["check"] for each in env.problems()} == {"collision"}
    assert "nvidia/cu13/lib" in env.python(CUSPARSE_OF_TORCH).stdout


def test_faster_whisper_beside_torch_for_13(env):
    env.install(TORCH13, WHISPER)
    # Its own cublasCreate_v2 opens cuBLAS, and ends the process if it can't.
    call = """if True:
        import ctranslate2, ctypes, glob, os, torch
        (path,) = glob.glob(os.path.dirname(ctranslate2.__file__) + ".libs/libctranslate2*")
        ctypes.CDLL(path).cublasCreate_v2(ctypes.byref(ctypes.c_void_p()))
    """
    assert "libcublas.so.12 is not found" in env.python(call, status=None).stderr
    assert "nccl" not in env.cure("ctranslate2")
    env.python(call)


def test_old_torch_lowers_cudnn_for_jax_and_tensorflow(env):
    env.install(f"{JAX} {TENSORFLOW}", TORCH12)
    assert not [line for line in env.broken_requirements() if "nvidia" in line]
    # Only extras ask for the newer cuDNN, and nothing records that those are in use.
    findings = env.cli.json("doctor", "--no-import")["findings"]
    remarks = [each for each in findings if each["check"] == "unmet-need"]
    assert {"jax-cuda12-plugin", "tensorflow"} <= {each["packages"][0] for each in remarks}
    assert all("cudnn" in each["message"] and "torch" in each["advice"] for each in remarks)


@pytest.mark.parametrize("release", ["2.8.0", "2.11.0"])
def test_a_companion_for_another_torch(env, release):
    env.install(f"{TORCH12} numpy", f"--no-deps torchaudio=={release}")
    assert env.python("import torchaudio", status=None).returncode
    (problem,) = env.problems()
    # 2.11 pins no torch, so only a trial can tell which release suits.
    sure = f'uv pip install "torchaudio==2.6.*" {TORCH12}'
    assert problem["fix"] == (sure if release == "2.8.0" else None)
    env.shell("cudapathfinder doctor --fix --yes && uv pip check")
    env.python("import torchaudio")


def test_jax_without_its_plug_in(env, tmp_path):
    env.install("jax==0.12.1")
    driver = stand_in_driver(tmp_path / "driver", env.prefix)
    env.shell(env.cli.json("doctor", "jax", status=1, LD_LIBRARY_PATH=driver)["fix"])
    env.shell("uv pip check")
    env.python("import jax_plugins.xla_cuda13")


def test_an_old_xformers_over_vllm(env):
    env.install(VLLM, "xformers==0.0.29.post2")
    assert "vllm 0.36.0 requires torch==" in env.problems()[0]["message"]
    assert len(env.cli("doctor", status=1).stdout.splitlines()) <= 45


def test_torch_s_preloader_and_another_major_s_cusparse(env):
    env.install(TORCH13, "nvidia-cusparse-cu12==12.5.10.65")
    assert "nvidia/cusparse/lib" in env.python(CUSPARSE_OF_TORCH).stdout
    env.cure("torch")
    assert "nvidia/cu13/lib" in env.python(CUSPARSE_OF_TORCH).stdout


def test_bare_onnxruntime(env):
    env.install(ONNXRUNTIME)
    libraries = env.cli.json("needs", "onnxruntime", status=1)["libraries"]
    optional = {each["name"]: each["optional"] for each in libraries}
    assert optional["nvinfer"] and not optional["cublasLt"]
    assert "onnxruntime-gpu[cuda,cudnn]" in env.cure("onnxruntime-gpu")
    env.python("import onnxruntime")


def stand_in_driver(folder, prefix):
    """Build a driver 580 with an RTX 3090. It has every function that a prefix takes from one."""
    binaries = [path for path in prefix.rglob("*.so*") if not path.is_symlink()]
    listing = subprocess.run(["nm", "-Du", *binaries], capture_output=True, text=True).stdout
    functions = sorted(set(re.findall(r" (cu(?!File|Init$)[A-Z]\w+)$", listing, re.MULTILINE)))
    path = folder / "libcuda.so.580.95.05"
    library = fake.library(path, functions, soname="libcuda.so.1", source=STARTS)
    (folder / "libcuda.so.1").symlink_to(library.name)
    nvml.library(folder, driver="580.95.05", cuda=13000)
    return folder


def assert_healthy(cli, prefix, module, package):
    for variables in ({}, {"LD_LIBRARY_PATH": stand_in_driver(cli.home / "driver", prefix)}):
        report = cli.json("doctor", **variables)
        assert package in [each["name"] for each in report["packages"]]
        assert len(report["gpus"]) == len(variables)
        assert cli.json("needs", module, **variables)["libraries"]
        assert len(report["findings"]) <= 3, report["findings"]


@pytest.mark.parametrize(
    ("requirement", "module", "package"),
    [
        (TORCH13, "torch", "torch"),
        (TORCH12, "torch", "torch"),
        (JAX, "jax", "jax-cuda12-plugin"),
        (TENSORFLOW, "tensorflow", "tensorflow"),
        (CUPY, "cupy", "cupy-cuda12x"),
        (COMPANIONS, "torch", "xformers"),
        (CUML, "cupy", "cuml-cu12"),
        (WARP, "warp", "warp-lang"),
    ],
)
def test_a_healthy_framework(env, requirement, module, package):
    env.install(requirement)
    assert_healthy(env.cli, env.prefix, module, package)


def test_a_healthy_vllm(env):
    """One of its packages needs a real driver's video encoder, so it is examined with no driver."""
    env.install(VLLM)
    assert len(env.cli.json("doctor")["findings"]) <= 3


def test_a_healthy_conda_environment(tmp_path):
    prefix = real.conda(*CONDA_CUPY)
    cli = Command(tmp_path, [real.package_site()], python=prefix / "bin/python")
    assert_healthy(cli, prefix, "cupy", "cupy")


@pytest.mark.parametrize(
    ("torch", "served", "unserved", "check"),
    [(TORCH12, "sm_70", "sm_120", "no-gpu-code"), (TORCH13, "sm_120", "sm_70", "dropped-gpu")],
)
def test_which_gpus_torch_serves(env, torch, served, unserved, check):
    env.install(torch)
    env.cli("doctor", "--gpu", served)
    findings = env.cli.json("doctor", "--gpu", unserved, status=1)["findings"]
    assert (findings[0]["check"], findings[0]["packages"]) == (check, ["torch"])
