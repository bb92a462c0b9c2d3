"""A first load, from before the import: against cuda-pathfinder, the floor and a commit."""

import compileall
import shutil
import subprocess
import sys
import zipfile

from tests.support import real
from tools.build_library import ROOT

from .bench import Program, ours, race, row, table

SIX = ("cudart", "nvJitLink", "cublasLt", "cublas", "cusparse", "curand")
COMMON_IMPORTS = (
    "import collections, ctypes, ctypes.util, dataclasses, enum, functools, glob, json, os, "
    "pathlib, re, subprocess, threading, typing"
)
# Each has a title, the names to load, and the keywords of its Programs.
LOADS = [
    ("cudart, bare interpreter", ("cudart",), {}),
    ("The same, inside a package", ("cudart",), {"in_client": True}),
    ("cudart, common modules imported", ("cudart",), {"before": COMMON_IMPORTS}),
    ("The same, inside a package", ("cudart",), {"before": COMMON_IMPORTS, "in_client": True}),
    ("cuBLAS", ("cublas",), {}),
    ("Six libraries", SIX, {}),
]
REPEATED = (
    "cudart again, 1,000 times",
    "for _ in range(1000): cudapathfinder.preload('cudart')",
    {"before": ours(("cudart",)), "in_client": True},
)


def theirs(names):
    return (
        "from cuda.pathfinder import load_nvidia_dynamic_lib\n"
        f"for name in {names!r}: load_nvidia_dynamic_lib(name)"
    )


def failing(code):
    return f"try:\n exec({code!r})\nexcept Exception: pass\nelse: raise SystemExit('found')"


def compare_with_rival(bench):
    table("First load", "Ours", "cuda-pathfinder", "Floor", "Times faster", "Ours / floor")
    for title, names, keywords in LOADS:
        works = ours(names), theirs(names), bench.floor(names)
        programs = [Program(bench.python, work, **keywords) for work in works]
        us, them, floor = race(bench.rounds, *programs)
        row(title, us, them, floor, f"{them / us:.1f}", f"{us / floor:.2f}")
    misses = [Program(bench.python, failing(load(("cutensor",)))) for load in (ours, theirs)]
    us, them = race(bench.few_rounds, *misses)
    row("A miss", us, them, "", f"{them / us:.1f}", "")


def compare_with_commit(bench, revision):
    pythons = bench.python, install_commit(bench, revision)
    table("Load", "Now", revision, f"Now / {revision}")
    firsts = [(title, ours(names), keywords) for title, names, keywords in LOADS]
    for title, work, keywords in (*firsts, REPEATED):
        programs = [Program(python, work, **keywords) for python in pythons]
        now, then = race(bench.rounds, *programs)
        row(title, now, then, f"{now / then:.2f}")


def install_commit(bench, revision):
    """Return the python of a venv like the benchmark's own, but with a commit's package."""
    source, archive = bench.scratch / "source", bench.scratch / "source.tar"
    git = ["git", "archive", "--output", archive, "--end-of-options", revision]
    if subprocess.call(git, cwd=ROOT):
        sys.exit(f"git can't export {revision!r}")
    source.mkdir()
    subprocess.run(["tar", "-xf", archive, "-C", source], check=True)
    hatchling = [sys.executable, "-m", "hatchling", "build", "--target", "wheel"]
    subprocess.run(hatchling, cwd=source, check=True, stdout=subprocess.DEVNULL)

    python = bench.venv("earlier", real.site(*real.CUDA12), real.site(real.CUDA_PATHFINDER))
    site = real.site_packages(python)
    for folder in list(site.glob("cudapathfinder*")):
        shutil.rmtree(folder)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
    compileall.compile_dir(site / "cudapathfinder", quiet=2)
    return python
