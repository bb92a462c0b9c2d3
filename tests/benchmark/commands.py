"""The command line, timed as whole processes."""

import random
import shutil
import subprocess

from tests.support import fake, real
from tests.support.pins import CUOBJDUMP, TORCH
from tools.build_library import ROOT
from tools.workspace import use_go

from .bench import Command, Program, race, row, table

# Prints the kB that Python and the library's child each held at most.
DOCTORS_PEAK = """
import contextlib, io, resource, runpy, sys
sys.argv[1:] = ["doctor", "--no-import"]
with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())):
    runpy.run_module("cudapathfinder", run_name="__main__")
own = int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])
print([own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
"""


def command(python, *arguments, path=()):
    return Command([python, "-m", "cudapathfinder", *arguments], path)


def measure_commands(bench):
    table("Process", "Time", "Compared with", "Time", "Ratio")
    rival = Command([bench.python, "-c", "import cuda.pathfinder"])
    us, them = race(bench.rounds, command(bench.python, "list"), rival)
    row("`cudapathfinder list`", us, "`import cuda.pathfinder`", them, f"{us / them:.2f}")

    pythons = [bench.venv(name, real.site(*real.CUDA12)) for name in ("active", "plain")]
    fake.file(real.site_packages(pythons[0]) / "user/__init__.py", "LIBRARY = 'libcublas.so.12'")
    command(pythons[0], "activate", "user").milliseconds()
    active, plain = race(6 * bench.rounds, *(Command([python, "-c", ""]) for python in pythons))
    row("Python, with a package activated", active, "Without", plain, f"{active / plain:.3f}")


def compare_with_cuobjdump(bench):
    library = real.site_packages(bench.python) / "nvidia/cublas/lib/libcublasLt.so.12"
    # The needs command won't do: it also reads the whole file, for the names of libraries in it.
    count = bench.scratch / "count"
    build = [use_go(), "build", "-o", count, "./finder/internal/fatbin/count"]
    subprocess.run(build, cwd=ROOT, check=True)
    cuobjdump = real.site(CUOBJDUMP) / "nvidia/cu13/bin/cuobjdump"
    # cuobjdump takes seconds, so three rounds will do.
    us, them = race(3, Command([count, library]), Command([cuobjdump, "-lelf", library]))
    table("GPU code of", "Our reader", "`cuobjdump -lelf`", "Times faster")
    row(f"cuBLASLt 12, {library.stat().st_size // 10**6} MB", us, them, f"{them / us:.1f}")


def measure_doctor(bench):
    python, path = real.installed(*TORCH), [real.package_site()]
    importing = Command([python, "-c", "import torch"], path)
    reading = command(python, "doctor", "--no-import", path=path)
    doctor, torch = race(bench.few_rounds, reading, importing)
    peak = sum(Program(python, DOCTORS_PEAK, path=path).output())
    table("`doctor --no-import`", "Figure")
    row("On a torch environment", doctor)
    row("`import torch` there", f"{torch}, or {torch / doctor:.1f} times as long")
    row("Peak memory, Python and the child together", f"{peak / 1000:.0f} MB")

    sizes = 500, 5000
    sites = [cuda_packages(bench.scratch / f"packages{size}", size) for size in sizes]
    doctors = [command(bench.python, "doctor", "--no-import", path=[site]) for site in sites]
    few, many = race(bench.few_rounds, *doctors)
    row(f"With {sizes[0]} distributions that require each other", few)
    row(f"With {sizes[1]:,}", f"{many}, or {many / few:.1f} times as long")


def cuda_packages(site, count):
    """Install healthy packages. Each requires four others, and one in five links cudart."""
    site.mkdir()
    (site / "nvidia").symlink_to(real.site(*real.pick(real.CUDA12, "cudart")) / "nvidia")
    extension = fake.library(
        site.with_suffix(".so"),
        needs={"libcudart.so.12": ["cudaMalloc"]},
        soname="",
        flags=fake.runpath("$ORIGIN/../nvidia/cuda_runtime/lib"),
    )
    chance = random.Random(1)
    for number in range(count):
        files = [fake.file(site / f"package{number}/__init__.py")]
        if number % 5 == 0:
            files.append(shutil.copy(extension, files[0].with_name("_core.abi3.so")))
        requires = [f"package{chance.randrange(count)}" for _ in range(4)]
        fake.dist_info(site, f"package{number}", "1.0", *files, requires=requires)
    return site
