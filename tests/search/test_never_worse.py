"""Random installs: a binary that the real loader loads unaided also loads after preload_for.

With a fault in the search as well, import_extension must import the build that `import` would.

CUDAPATHFINDER_TEST_SEEDS sets how many are tried.
"""

import functools
import os
import random
import struct

import pytest

from tests.support import command, fake
from tests.support.extension import extension
from tests.support.process import run

SEEDS = int(os.environ.get("CUDAPATHFINDER_TEST_SEEDS", "100"))
# What each library links. CUDA's libraries and others depend on each other both ways.
LINKS = {
    "libcublas.so.12": ["libcublasLt.so.12"],
    "libcublasLt.so.12": [],
    "libcusparse.so.12": ["libnvJitLink.so.12", "libsqueeze.so.1"],
    "libnvJitLink.so.12": [],
    "libcudnn.so.9": [],
    "libcudnn_ops.so.9": ["libcuda.so.1", "libabsent.so.1"],
    "libcudart.so.13": [],
    "libsqueeze.so.1": [],
    "libsolver.so.1": ["libnvJitLink.so.12", "libsqueeze.so.1"],
    "libouter.so.1": ["libsolver.so.1"],
}
EXTENSIONS = [
    ["libcublas.so.12"],
    ["libcusparse.so.12", "libsqueeze.so.1"],
    ["libouter.so.1", "libcusparse.so.12"],
    ["libsolver.so.1", "libnvJitLink.so.12"],
    ["libcudnn.so.9", "libcublas.so.12", "libcudart.so.13"],
]
# Only "modules" is on the library path, and only we look in the last two.
FOLDERS = ["a", "b", "modules", "site/nvidia/cu12/lib", "toolkit/lib64"]
BOTH = "$ORIGIN/../a:$ORIGIN/../b"
RUN_PATHS = [(), fake.runpath("$ORIGIN"), fake.runpath(BOTH), fake.rpath(BOTH)]
PT_DYNAMIC, DT_STRSZ = 2, 10


def symbol(name, release):
    return f"{name.split('.')[0].removeprefix('lib')}_{release:d}"


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    @functools.cache
    def build(name, links, has, wants, run_path):
        defines = [symbol(name, release) for release in range(has + 1)]
        needs = {other: [symbol(other, wants)] for other in links}
        path = tmp_path_factory.mktemp("built") / name
        return fake.library(path, defines, needs, flags=RUN_PATHS[run_path]).read_bytes()

    return build


def install(rng, top, build):
    """Scatter older and newer copies over the folders, and add an extension."""

    def place(folder, name, links):
        wants, run_path = (rng.random() < 0.3, rng.randrange(len(RUN_PATHS))) if links else (0, 0)
        has = rng.random() < 0.7 or name not in ("libnvJitLink.so.12", "libsqueeze.so.1")
        (top / folder).mkdir(parents=True, exist_ok=True)
        (top / folder / name).write_bytes(build(name, tuple(links), has, wants, run_path))

    for folder in FOLDERS:
        for name, links in LINKS.items():
            if rng.random() < 0.55:
                place(folder, name, links)
    place("pkg", "_core.so", rng.choice(EXTENSIONS))


def spoil_for_the_reader(path):
    """Overstate the size of a library's strings, which the loader never looks at."""
    data = bytearray(path.read_bytes())
    (table,), (size, count) = (
        struct.unpack_from("<Q", data, 32),
        struct.unpack_from("<HH", data, 54),
    )
    headers = [struct.unpack_from("<I4xQ", data, table + size * index) for index in range(count)]
    entry = dict(headers)[PT_DYNAMIC]
    while struct.unpack_from("<Q", data, entry) != (DT_STRSZ,):
        entry += 16
    struct.pack_into("<Q", data, entry + 8, 1 << 40)
    path.write_bytes(data)


ATTEMPT = """
warnings.simplefilter("ignore")
if not os.fork():
    try:
        ctypes.CDLL(extension)
    except OSError:
        os._exit(1)
    os._exit(0)
result = os.wait()[1] == 0
if result:
    cpf.preload_for(extension)
    ctypes.CDLL(extension)
"""


def test_what_loads_unaided_loads_after_a_preload(tmp_path, build):
    loaded_unaided = 0
    for seed in range(SEEDS):
        top = tmp_path / f"seed-{seed}"
        install(random.Random(seed), top, build)
        env = {"LD_LIBRARY_PATH": top / "modules", "CUDA_HOME": top / "toolkit"}
        loaded_unaided += run(ATTEMPT, path=[top / "site"], env=env, extension=top / "pkg/_core.so")
    assert loaded_unaided > SEEDS / 4, "too few installs load unaided for the test to show much"


# Stands in for posix_spawn, to strike the search as it starts.
SABOTEUR = r"""
#include <errno.h>
#include <signal.h>
int posix_spawn(int *pid, void *path, void *files, void *attributes, void *argv, void *env) {
    __typeof__(posix_spawn) *real = dlsym((void *)-1, "posix_spawn");
    BEFORE;
    int error = real(pid, path, files, attributes, argv, env);
    AFTER;
    return error;
}
"""
FAULTS = {
    "can't start": ("return EAGAIN", ""),
    "is killed": ("", "kill(*pid, SIGKILL)"),
    "times out": ("", "kill(*pid, SIGSTOP)"),
}

FAULTY_ATTEMPT = """
if not os.fork():
    try:
        import pkg._gpu
    except ImportError:
        os._exit(1)
    os._exit(0)
if os.wait()[1] == 0:
    value, said = warned(eval, call, globals())
    result = [name for name in ("pkg._gpu", "pkg._slow") if name in sys.modules], said
"""
CALLS = [
    "cpf.import_extension('pkg._gpu', 'pkg._slow')",
    "cpf.import_extension('pkg._gpu')",
    "cpf.preload_for(gpu), __import__('pkg._gpu')",
]


@pytest.mark.parametrize("fault", [*FAULTS, "can't read a file"])
def test_what_imports_unaided_imports_as_the_same_build_despite_a_fault(tmp_path, build, fault):
    env = {"CUDAPATHFINDER_TIMEOUT": 1} if fault == "times out" else {}
    if fault in FAULTS:
        source = SABOTEUR.replace("BEFORE", FAULTS[fault][0]).replace("AFTER", FAULTS[fault][1])
        env["LD_PRELOAD"] = fake.library(tmp_path / "libsaboteur.so", soname="", source=source)
    driver = command.driver(tmp_path / "driver", "580.95.05")
    gpu = extension(tmp_path / "_gpu.so", {"_core.so": []}, flags=fake.runpath("$ORIGIN"))
    # A fault in the search itself is the same for every install, and may take seconds to show.
    calls = CALLS * (1 if fault in FAULTS else max(SEEDS // 20, 1))
    for seed in range(10 * len(calls)):
        rng, top = random.Random(seed), tmp_path / f"seed-{seed}"
        install(rng, top, build)
        os.link(gpu, top / "pkg/_gpu.so")
        fake.file(top / "pkg/_slow.py")
        if fault not in FAULTS:
            for path in sorted(top.rglob("*.so*")):
                if path.name != gpu.name and rng.random() < 0.4:
                    spoil_for_the_reader(path)
        env |= {"LD_LIBRARY_PATH": f"{top}/modules:{driver}", "CUDA_HOME": top / "toolkit"}
        values = {"call": calls[-1], "gpu": top / "pkg/_gpu.so"}
        outcome = run(FAULTY_ATTEMPT, path=[top, top / "site"], env=env, **values)
        if outcome is None:
            continue
        imported, warnings = outcome
        assert imported == ["pkg._gpu"], f"seed {seed}: {warnings}"
        assert fault not in FAULTS or "search failed" in warnings[0]
        calls.pop()
        if not calls:
            return
    pytest.fail("too few installs load unaided for the test to show much")
