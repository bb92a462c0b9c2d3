"""What is read ahead of a load, seen in the real page cache."""

import os
import tempfile
from pathlib import Path

import pytest

from tests.support import cache, fake
from tests.support.command import failing
from tests.support.extension import extension
from tests.support.process import ENGINES

# Its constructor touches nothing. It waits until a page near the end of its constants is in memory,
# or for $WAIT_MS, and then notes whether that is, and the middle of its GPU code.
SOURCE = r"""
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
enum { SIZE = 32 << 20 };
static const char constants[SIZE] = {1};
__attribute__((section(".nv_fatbin"))) static const char gpu_code[SIZE] = {1};
int has_constants, has_gpu_code;

static int is_in_memory(const char *byte) {
    unsigned char state;
    uintptr_t page = (uintptr_t)byte & -(uintptr_t)getpagesize();
    return mincore((void *)page, 1, &state) == 0 && state & 1;
}

__attribute__((constructor)) static void look(void) {
    const char *near_end = constants + SIZE - (900 << 10);
    for (int left = atoi(getenv("WAIT_MS")); left > 0 && !is_in_memory(near_end); left--)
        usleep(1000);
    has_constants = is_in_memory(near_end), has_gpu_code = is_in_memory(gpu_code + SIZE / 2);
}
"""
SEEN = """ pass
def seen(path):
    library = ctypes.CDLL(path)
    return [ctypes.c_int.in_dll(library, name).value for name in ("has_constants", "has_gpu_code")]
if True:
"""


@pytest.fixture
def site():
    """A folder on a disk. One in /tmp may be in memory, and so never cold."""
    with tempfile.TemporaryDirectory(dir=cache.root()) as folder:
        yield Path(folder)


def evict(path):
    with open(path, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return path


def library(path):
    """Build one that has a DT_FINI far from its start, as every large real one has."""
    fini = 'asm(".text; .skip 16 << 20"); __attribute__((section(".fini"))) void _fini(void) {}'
    return fake.library(path, source=SOURCE + fini, flags=["-lc"])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_cold_library_is_read_while_it_loads_but_not_its_gpu_code(ask, site, engine):
    evict(library(site / "nvidia/curand/lib/libcurand.so.10"))
    code = SEEN + " result = seen(cpf.preload('curand')[0].path), has_children()"
    assert ask(code, engine, {"WAIT_MS": 30_000}, [site]) == [[1, 0], False]


def test_an_extension_is_read_while_it_is_imported(ask, site):
    evict(extension(site / "gpu/_core.so", more_source=SOURCE, flags=["-lc"]))
    code = SEEN + " result = seen(cpf.import_extension('gpu._core').__file__), has_children()"
    assert ask(code, "", {"WAIT_MS": 30_000}, [site]) == [[1, 0], False]


@pytest.mark.full
def test_a_warm_library_costs_one_open_and_no_hint(ask, site):
    curand, log = library(site / "nvidia/curand/lib/libcurand.so.10"), site / "log"
    trace = ["strace", "-f", "-o", log, "-e", "trace=openat,/fadvise", "--seccomp-bpf"]

    def calls(function):
        code = f" cpf.{function}('curand')"
        ask(code, "", {"WAIT_MS": 0}, [site], wrapper=trace)
        return log.read_text().count(str(curand)), log.read_text().count("fadvise")

    (finding, _), (loading, hints) = calls("find_library"), calls("preload")
    assert hints == 0 and loading <= finding + 2  # The loader opens it too.


@pytest.mark.full
@pytest.mark.parametrize("fault", ["error=EIO", "signal=KILL", "signal=STOP"])
def test_a_hint_that_goes_wrong_neither_fails_nor_holds_up_the_load(ask, site, fault):
    evict(library(site / "nvidia/curand/lib/libcurand.so.10"))
    wrapper = failing("/fadvise", fault, "1+")
    code = " result = len(cpf.preload('curand')), has_children()"
    assert ask(code, "child", {"WAIT_MS": 300}, [site], wrapper=wrapper) == [1, False]
