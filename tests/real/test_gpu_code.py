"""Our reading of GPU code, against cuobjdump's. Nothing here needs a GPU."""

import collections
import functools
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.support import fake, real
from tests.support.command import Command
from tests.support.pins import CUOBJDUMP

pytestmark = [pytest.mark.real, pytest.mark.full]

ROOT = Path(__file__).parents[2]
KERNEL = "__global__ void k(float *x) { *x = 1; } void launch(float *x) { k<<<1, 1>>>(x); }"
CUBLAS12, CUBLAS13 = real.pick(real.CUDA12, "cublas"), real.pick(real.CUDA13, "cublas")
OPENIMPALA = "openimpala-cuda==4.4.9"


def output(*command):
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def report(*arguments, path=()):
    """Return a command's JSON. It may well find problems, such as absent libraries."""
    return Command(ROOT, path).json(*arguments, status=None)


def our_targets(path):
    return targets_in(report("needs", path))


def targets_in(described):
    (code,) = described["code"]
    return code["targets"]


def verdicts(binary, *gpus, path=()):
    needs = report("needs", binary, *(f"--gpu={gpu}" for gpu in gpus), path=path)
    return " ".join(str(gpu["runs"]) for gpu in needs["gpus"])


@functools.cache
def toolkit():
    compiler = real.pick(real.CUDA13, "cudart", "nvcc", "nvvm", "crt", "cccl")
    return real.site(*compiler, CUOBJDUMP) / "nvidia/cu13"


def assert_counts_equal_cuobjdumps(path, our_counts=None):
    listing = output(toolkit() / "bin/cuobjdump", "-lelf", "-lptx", path)
    theirs = collections.Counter(
        ("sm_" if kind == "cubin" else "compute_") + target
        for target, kind in re.findall(r"\.sm_(\w+)\.(cubin|ptx)$", listing, re.MULTILINE)
    )
    ours = collections.Counter()
    for target, count in (our_counts or our_targets(path)).items():
        # cuobjdump lists the machine code of sm_120f as sm_120.
        ours[target.rstrip("f") if target.startswith("sm_") else target] += count
    assert theirs
    assert ours == theirs


def installed(pattern, *pins, platform=None):
    (path,) = real.site(*pins, platform=platform).rglob(pattern)
    return path


def nvcc(folder, *arguments):
    """Run nvcc to make a shared library, or with -c an object file, and return its path."""
    made = folder / ("k.o" if "-c" in arguments else "k.so")
    common = ["-shared", "-Xcompiler", "-fPIC", "-L", toolkit() / "lib", "-o", made]
    output(toolkit() / "bin/nvcc", *common, *arguments)
    return made


def gencode(architecture, *codes):
    return f"-gencode=arch=compute_{architecture},code=[{','.join(codes)}]"


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "k.cu"
    path.write_text(KERNEL)
    return path


LIBRARIES = {
    "libcublasLt.so.12": CUBLAS12,
    "libcublasLt.so.13": CUBLAS13,
    "libcudnn_ops.so.9": ["nvidia-cudnn-cu12==9.1.0.70"],
    "libcudnn_engines_precompiled.so.9": ["nvidia-cudnn-cu12==9.29.0.40"],
    "_core*.so": [OPENIMPALA],
}


@pytest.mark.parametrize("name", LIBRARIES)
def test_counts_in_real_libraries(name):
    assert_counts_equal_cuobjdumps(installed(name, *LIBRARIES[name]))


def test_counts_in_a_real_dll(tmp_path):
    # Linux's cuobjdump can't open a DLL, so objcopy takes the section out for it.
    dll, section = installed("cublas64_12.dll", *CUBLAS12, platform="win_amd64"), tmp_path / "code"
    output("objcopy", "--output-target=binary", "--only-section=.nv_fatb", dll, section)
    # Only check reads another platform's binaries.
    wheel = tmp_path / "dll-1-py3-none-win_amd64.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.write(dll, "dll/kernels.dll")
        archive.writestr("dll-1.dist-info/METADATA", "Name: dll\nVersion: 1\n")
    assert_counts_equal_cuobjdumps(section, targets_in(report("check", wheel)["wheels"][0]))


AMPERE = gencode("80", "sm_80", "sm_86", "compute_80")
# Each build's options, and how it runs on sm_75, sm_89, sm_90, sm_103 and sm_120.
BUILDS = {
    "plain": ([gencode("80", "sm_80")], "no yes no no no"),
    "a": ([gencode("90a", "sm_90a", "compute_90a")], "no no yes no no"),
    "f": ([gencode("100f", "sm_100f", "compute_100f")], "no no no yes no"),
    "PTX only": ([gencode("90", "compute_90")], "no no jit jit jit"),
    "compressed": ([AMPERE, "-Xfatbin=-compress-all", "-compress-mode=size"], "no yes jit jit jit"),
    "uncompressed": ([AMPERE, "-compress-mode=none"], "no yes jit jit jit"),
    "concatenated": ([AMPERE, "-compress-mode=size", "--concat"], "no yes jit jit jit"),
    "rdc": ([AMPERE, "-rdc=true"], "no yes jit jit jit"),
}


@pytest.mark.parametrize("build", BUILDS)
def test_counts_and_verdicts_for_nvccs_output(build, source, tmp_path):
    options, expected = BUILDS[build]
    library = nvcc(tmp_path, source, *options)
    assert_counts_equal_cuobjdumps(library)
    assert verdicts(library, 75, 89, 90, 103, 120) == expected


@pytest.mark.parametrize("mode, runs", [("size", "no"), ("speed", "yes")])
def test_a_compression_that_an_old_driver_cannot_read(mode, runs, source, tmp_path):
    options = gencode("80", "sm_80"), "-Xfatbin=-compress-all", f"-compress-mode={mode}"
    needs = report("needs", nvcc(tmp_path, source, *options), "--gpu=80", "--driver=535.104")
    assert needs["gpus"][0]["runs"] == runs


def test_relocatable_code_with_no_device_link(source, tmp_path):
    compiled = nvcc(tmp_path, "-c", source, AMPERE, "-rdc=true")
    output("gcc", "-shared", compiled, "-o", tmp_path / "k.so")
    assert_counts_equal_cuobjdumps(tmp_path / "k.so")


@pytest.mark.parametrize("options", [[], ["-G"]], ids=["release", "debug"])
def test_the_stub_of_a_link_step_is_counted_but_not_judged(options, source, tmp_path):
    compiled = nvcc(tmp_path, "-c", source, gencode("90", "sm_90"), *options)
    library = nvcc(tmp_path, compiled, *options)
    assert our_targets(library) == {"sm_75": 1, "sm_90": 1}
    assert verdicts(library, 75, 90) == "no yes"


def test_cufft_shows_only_a_stub():
    cufft = installed("libcufft.so.11", *real.pick(real.CUDA12, "cufft"))
    assert report("needs", cufft)["code"] == []
    assert verdicts(cufft, 52, 90) == "None None"


def test_no_gpu_is_served_by_all_of_openimpala():
    assert verdicts(installed("_core*.so", OPENIMPALA), 70, 80, 90) == "partly partly no"


@pytest.mark.parametrize(
    "release, expected", [("9.1.0.70", "yes yes jit"), ("9.29.0.40", "no yes yes")]
)
def test_cudnn_is_judged_by_its_parts(release, expected, tmp_path):
    core = fake.library(tmp_path / "core.so", needs={"libcudnn.so.9": []})
    site = real.site(f"nvidia-cudnn-cu12=={release}", *CUBLAS12)
    assert verdicts(core, 70, 90, 120, path=[site]) == expected
