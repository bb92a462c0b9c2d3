"""cuBLAS from a warm and a cold page cache, beside hand-written lines and the rival."""

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.support import real
from tools.build_library import ROOT

from .bench import Program, by_ctypes, ours, race, row, table
from .loads import theirs

# Each has a title, a round trip in microseconds, and a rate in MB/s.
SERVERS = [
    ("Cold, a simulated file server (1 ms, 1 GB/s)", 1000, 1000),
    ("Cold, a simulated thin link (0.5 ms, 120 MB/s)", 500, 120),
]


@dataclass
class InPlace:
    """Code that is timed with CUDA's wheels in the folder that a context manager gives."""

    python: Path
    place: Callable
    work_for: Callable

    def milliseconds(self):
        with self.place() as site:
            # cuda-pathfinder looks in site-packages, and not along sys.path.
            before = f"import site; site.getsitepackages = lambda: [{str(site)!r}]"
            return Program(self.python, self.work_for(site), before, [site]).milliseconds()


def by_hand(site):
    folder = site / "nvidia/cublas/lib"
    return by_ctypes([folder / "libcublasLt.so.12", folder / "libcublas.so.12"])


@contextlib.contextmanager
def evicted(site):
    os.sync()
    for library in site.glob("nvidia/*/lib/*.so*"):
        with open(library, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    yield site


@contextlib.contextmanager
def served(server, site, *link):
    mount = server.with_name("mount")
    mount.mkdir(exist_ok=True)
    subprocess.run([server, site, *map(str, link), mount], check=True)
    try:
        yield mount
    finally:
        subprocess.run(["fusermount3", "-uz", mount], check=True)


def build_server(folder):
    flags = ["pkg-config", "--cflags", "--libs", "fuse3"]
    if not all(map(shutil.which, ("pkg-config", "fusermount3"))) or subprocess.call(
        ["pkg-config", "--exists", "fuse3"]
    ):
        sys.exit("the file server needs Debian's pkg-config, fuse3 and libfuse3-dev")
    source, server = ROOT / "tests/programs/file_server.c", folder / "file_server"
    options = subprocess.check_output(flags, text=True).split()
    subprocess.run(["gcc", "-O2", source, "-o", server, *options], check=True)
    return server


def compare_cublas(bench):
    site, server = real.site(*real.CUDA12), build_server(bench.scratch)
    python = bench.venv("without-cuda", real.site(real.CUDA_PATHFINDER))
    places = [
        ("Warm", lambda: contextlib.nullcontext(site), bench.rounds),
        ("Cold, a local disk", lambda: evicted(site), bench.few_rounds),
        *((title, lambda link=link: served(server, site, *link), 3) for title, *link in SERVERS),
    ]
    works = (lambda _: ours(("cublas",)), by_hand, lambda _: theirs(("cublas",)))
    rivals = "Two `CDLL` lines", "cuda-pathfinder"
    table('`preload("cublas")`', "Ours", *rivals, "Lines / ours", "cuda-pathfinder / ours")
    for title, place, rounds in places:
        us, lines, them = race(rounds, *(InPlace(python, place, work) for work in works))
        row(title, us, lines, them, f"{lines / us:.2f}", f"{them / us:.2f}")
