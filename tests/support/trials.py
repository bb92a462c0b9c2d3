"""Small packages for the doctor to try, and ways to read its report."""

import sys
import time
from pathlib import Path

from . import fake
from .command import Command, wheel

RUNTIME = {"libcudart.so.12": ["cudaMalloc"]}
WHEELS = fake.runpath("$ORIGIN/../nvidia/cuda_runtime/lib")
# C for a library that needs more static TLS than dlopen has room for.
LARGE_TLS = """
__attribute__((tls_model("initial-exec"))) __thread char arena[9000];
char *get(void) { return arena; }
"""
PRELUDE = """\
import ctypes, os
def load(name): return ctypes.CDLL(os.path.join(os.path.dirname(__file__), name))
def attempt(name):
    try: return load(name)
    except OSError: pass
def late(name): return ctypes.c_int(load("_core.so").open_late(name.encode())).value != 0
"""


def site_with_runtime(folder):
    site = folder / "site"
    runtime = fake.library(site / "nvidia/cuda_runtime/lib/libcudart.so.12", ["cudaMalloc"])
    wheel(site, "nvidia-cuda-runtime-cu12", "12.4.127", runtime)
    return site


def command_line(folder, site):
    (folder / "home").mkdir()
    return Command(folder / "home", [site])


def package(site, name, code, *files, needs=None, requires=()):
    """Install a package whose `_core.so` reaches CUDA's runtime, and whose import runs `code`."""
    core = fake.library(site / name / "_core.so", (), {**RUNTIME, **(needs or {})}, flags=WHEELS)
    init = fake.file(site / name / "__init__.py", PRELUDE + code)
    with open(fake.dist_info(site, name, "1.0", core, init, *files) / "METADATA", "a") as metadata:
        metadata.writelines(f"Requires-Dist: {each}\n" for each in requires)
    return core


def cufft_wheel(site):
    library = fake.library(site / "nvidia/cufft/lib/libcufft.so.11", ["cufftPlan1d"])
    return wheel(site, "nvidia-cufft-cu12", "11.2.1.3", library)


def problems(report):
    return [each for each in report["findings"] if each["severity"] == "problem"]


def verdicts(report):
    return {each["name"]: each["verdict"] for each in report["packages"]}


def watched(cli, code, status, *options):
    return cli("doctor", *options, "--", sys.executable, "-c", code, status=status)


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(")")[2].split()[0] != "Z"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
