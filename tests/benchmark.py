"""Times cudapathfinder, cuda-pathfinder and the floor side by side: ./build.sh bench [ROUNDS]

The floor is bare ctypes.CDLL of the same files by known paths. Each time is taken inside a fresh
interpreter, from before the import. The contenders take turns, so that a busy machine slows all
alike, and the figures are medians.
"""

import compileall
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support import cache, fake, process, real

RIVAL = "cuda-pathfinder==1.10.2"
SIX = ("cudart", "nvJitLink", "cublasLt", "cublas", "cusparse", "curand")
COMMON_IMPORTS = (
    "import collections, ctypes, ctypes.util, dataclasses, enum, functools, glob, json, os, "
    "pathlib, re, subprocess, threading, typing"
)

TIMED = """
import time
{before}
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""

REPEATED = """
import ctypes, timeit, cudapathfinder
path = cudapathfinder.preload("cudart")[0].path
best = lambda call: min(timeit.repeat(call, number=10_000, repeat=7)) / 10_000
print([best(lambda: cudapathfinder.preload("cudart")), best(lambda: ctypes.CDLL(path))])
"""

MEMORY = """
def resident():
    with open("/proc/self/smaps_rollup") as lines:
        sizes = dict(line.split()[:2] for line in lines)
    return int(sizes["Rss:"]), int(sizes["Anonymous:"])
import ctypes
{work}
first = resident()
for _ in range({calls}):
    {again}
print([*first, resident()[0]])
"""


def main(rounds=101):
    with tempfile.TemporaryDirectory() as scratch:
        python = real.venv(Path(scratch, "venv"), real.site(*real.CUDA12), real.site(RIVAL))
        compileall.compile_dir(real.site_packages(python), quiet=2)
        print(f"Python {sys.version.split()[0]}, medians of {rounds} fresh interpreters\n")
        compare_loads(python, rounds)
        compare_misses(python, rounds)
        measure_repeats(python)
        measure_memory(python, rounds)
        measure_checks(python, Path(scratch), rounds)
        compare_listing(python, rounds)
        measure_activation(Path(scratch), rounds)
        measure_scaling(python, Path(scratch), rounds)


def output(python, code, path=()):
    command = [python, "-c", code]
    return json.loads(subprocess.check_output(command, env=process.environment(path), cwd="/"))


def medians(python, works, rounds, before="", paths=None):
    """Return the median time of each piece of work, in milliseconds. The first round warms up."""
    times = [[] for _ in works]
    for _ in range(rounds + 1):
        for index, work in enumerate(works):
            code = TIMED.format(before=before, work=work)
            times[index].append(1000 * output(python, code, paths[index] if paths else ()))
    return [statistics.median(each[1:]) for each in times]


def ours(names):
    return f"import cudapathfinder; cudapathfinder.preload(*{names!r})"


def theirs(names):
    return (
        "from cuda.pathfinder import load_nvidia_dynamic_lib\n"
        f"for name in {names!r}: load_nvidia_dynamic_lib(name)"
    )


def floor(python, names):
    """Return code that loads exactly the files that we do, in our order."""
    code = "from cudapathfinder._call import ask, name_records; import json\n"
    code += f"print(json.dumps(ask('load', name_records({names!r}))['load']))"
    paths = [step.split("/", 1)[1] for step in output(python, code)]
    paths = [path for path in paths if path]
    return f"import ctypes\nfor path in {paths!r}: ctypes.CDLL(path, ctypes.RTLD_GLOBAL)"


def compare_loads(python, rounds):
    print(
        f"{'ms, import included':34}{'ours':>8}{'theirs':>8}{'floor':>8}  theirs/ours  ours/floor"
    )
    for title, names, before in [
        ("cudart, bare interpreter", ("cudart",), ""),
        ("cudart, common modules imported", ("cudart",), COMMON_IMPORTS),
        ("openimpala's six libraries", SIX, ""),
    ]:
        us, them, least = medians(
            python, [ours(names), theirs(names), floor(python, names)], rounds, before
        )
        print(f"{title:34}{us:8.2f}{them:8.2f}{least:8.2f}{them / us:13.2f}{us / least:12.2f}")


def compare_misses(python, rounds):
    names = ("cutensor",)
    attempts = [
        f"try:\n exec({code!r})\nexcept Exception: pass\nelse: raise SystemExit('found')"
        for code in (ours(names), theirs(names))
    ]
    us, them = medians(python, attempts, max(3, rounds // 4))
    print(f"{'a miss':34}{us:8.2f}{them:8.2f}{'':8}{them / us:13.2f}")


def measure_repeats(python):
    us, cdll = (1e6 * seconds for seconds in output(python, REPEATED))
    print(f"\nA repeated preload: {us:.2f} us, which is {us / cdll:.2f} of a repeated CDLL")


def measure_memory(python, rounds):
    def sizes(work):
        code = MEMORY.format(work=work, calls=0, again="pass")
        runs = [output(python, code) for _ in range(rounds)]
        return [statistics.median_low(column) for column in zip(*runs)]

    names = ("cudart",)
    resident, own, _ = (a - b for a, b in zip(sizes(ours(names)), sizes(floor(python, names))))
    again = "cudapathfinder.preload('cudart'); cudapathfinder.find_library('cudart')"
    first, _, last = output(python, MEMORY.format(work=ours(names), calls=10_000, again=again))
    print(f"Memory beyond the floor: {resident} kB resident, of which {own} kB is not shared")
    print(f"Growth in 10,000 searches: {last - first} kB")


def hollow_copy(site, folder):
    """Copy a site's layout, with libraries that leave nothing to check."""
    shutil.copytree(site, folder, copy_function=lambda old, new: cache.link(old, Path(new)))
    for library in folder.glob("nvidia/*/lib/*.so.*"):
        library.unlink()
        fake.library(library)
    return folder


def measure_checks(python, scratch, rounds):
    """Checking costs what planning the real six does, over planning six hollow ones."""
    site = real.site(*real.CUDA12)
    before = "from cudapathfinder._call import ask, name_records; ask('find', ())"
    plan, idle = f"ask('find', name_records({SIX!r}))", "ask('find', ())"
    paths = [[site], [hollow_copy(site, scratch / "hollow")], [site], []]
    whole, finding, nothing, loading = medians(
        python, [plan, plan, idle, floor(python, SIX)], rounds, before, paths
    )
    print(f"A request that looks for nothing: {nothing:.2f} ms")
    for title, cost in [("Checking", whole - finding), ("Finding and checking", whole - nothing)]:
        print(f"{title} the six: {cost:.2f} ms, or {cost / loading:.1%} of loading them")
    # The kernel adds a reaped child's reading to its parent's.
    read = "int(open('/proc/self/io').read().split()[1])"
    busy, quiet = (
        output(python, f"{before}; first = {read}; {work}; print({read} - first)")
        for work in (plan, idle)
    )
    print(f"Read to find and check them: {(busy - quiet) // 1000} kB")


def compare_listing(python, rounds):
    commands = [[python, "-m", "cudapathfinder", "list"], [python, "-c", "import cuda.pathfinder"]]
    ratio = process_ratio(*commands, rounds)
    print(f"The list command takes {ratio:.2f} of the time of importing cuda-pathfinder")


def measure_activation(scratch, rounds):
    pythons = [real.venv(scratch / name, real.site(*real.CUDA12)) for name in ("active", "plain")]
    site = real.site_packages(pythons[0])
    cublas = site / "nvidia/cublas/lib/libcublas.so.12"
    fake.file(site / "client/__init__.py", f"LIBRARY = {cublas.name!r}")
    process_time([pythons[0], "-m", "cudapathfinder", "activate", "client"])
    ratio = process_ratio(*([python, "-c", ""] for python in pythons), 10 * rounds)
    print(f"An activated package adds {ratio - 1:.1%} to Python's start-up")


def process_time(command):
    start = time.perf_counter()
    subprocess.check_output(command, env=process.environment(), cwd="/")
    return time.perf_counter() - start


def process_ratio(command, baseline, rounds):
    """Compare whole processes pair by pair, since a machine drifts by more than they differ."""
    return statistics.median(process_time(command) / process_time(baseline) for _ in range(rounds))


def crowd(folder, distributions, entries):
    """Return a PYTHONPATH whose last entry has cuRAND, among many other distributions."""
    site = folder / "site"
    library = fake.library(site / "nvidia/curand/lib/libcurand.so.10")
    fake.dist_info(site, "nvidia-curand-cu12", "10.3", library)
    for number in range(distributions):
        (site / f"package{number}-1.0.dist-info").mkdir()
        (site / f"package{number}").mkdir()
    path = [folder / str(number) for number in range(entries - 1)]
    for entry in path:
        entry.mkdir()
    return [*path, site]


def measure_scaling(python, scratch, rounds):
    sizes = [(500, 50), (5000, 500)]
    paths = [crowd(scratch / str(size[0]), *size) for size in sizes]
    before = "import os, sys, cudapathfinder; cudapathfinder.has_driver()"
    listing = "[os.listdir(entry) for entry in sys.path if os.path.isdir(entry)]"
    works = ["cudapathfinder.find_library('curand')", listing]
    times = medians(
        python, works * 2, max(3, rounds // 4), before, [paths[0], paths[0], paths[1], paths[1]]
    )
    for (distributions, entries), search, listings in zip(sizes, times[::2], times[1::2]):
        print(
            f"{distributions} distributions, {entries} path entries: {search:.2f} ms; "
            f"listing them takes {listings:.2f} ms"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
