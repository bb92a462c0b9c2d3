"""The library is an ordinary one, which packagers may link and patch as they do any other."""

import subprocess
import sys

import pytest

from tests.support import fake, real
from tests.support.pins import PATCHELF
from tests.support.process import ENGINES, mapped_here
from tools import build_library

LIEF = "lief==1.0.0"


def strip_and_patchelf(library):
    patchelf = real.site(PATCHELF) / "bin" / "patchelf"
    subprocess.run(["strip", library], check=True)
    subprocess.run([patchelf, "--set-rpath", "/long" * 2000, library], check=True)


def add_run_path_with_lief(library):
    """As conda-build does. LIEF writes the table of relocations anew."""
    code = (
        "import lief, sys; binary = lief.parse(sys.argv[1]); "
        "binary.add(lief.ELF.DynamicEntryRpath('$ORIGIN/../../..')); binary.write(sys.argv[1])"
    )
    subprocess.run([sys.executable, "-c", code, library], cwd=real.site(LIEF), check=True)


def assert_works_as_a_good_guest(ask, library):
    for engine in ENGINES:
        code = " result = find() == want, threads() > 1, mapped('libcudapathfinder')"
        answer = ask(code, engine, path=[library.parents[1]])
        assert answer == [True, engine == "inline", [str(library)]]


@pytest.mark.real
@pytest.mark.parametrize(
    "patch", [strip_and_patchelf, pytest.param(add_run_path_with_lief, marks=pytest.mark.full)]
)
def test_a_patched_library_works(ask, own_library, patch):
    patch(own_library)
    assert_works_as_a_good_guest(ask, own_library)


@pytest.mark.full
def test_a_build_with_packed_relocations_works(ask, own_library, monkeypatch):
    with open(mapped_here("libc[.-]"), "rb") as libc:
        if b"GLIBC_ABI_DT_RELR" not in libc.read():
            pytest.skip("packed relocations need glibc 2.36")
    # In the linker's flags alone: CGO_LDFLAGS would have Go compile every package again.
    flags = build_library._c_linker_flags
    packed = "-Wl,-z,pack-relative-relocs"
    monkeypatch.setattr(build_library, "_c_linker_flags", lambda *given: [*flags(*given), packed])
    build_library.build(build_library.find_go(), build_library.native_target(), own_library.parent)
    assert "(RELR)" in subprocess.check_output(["readelf", "-d", own_library], text=True)
    assert_works_as_a_good_guest(ask, own_library)


def test_the_build_refuses_a_library_that_would_start_go_as_it_is_loaded(own_library, tmp_path):
    build_library.check_deferred_start(own_library)
    with pytest.raises(build_library.BuildError, match=r"\.go_init is missing"):
        build_library.check_deferred_start(fake.library(tmp_path / "libplain.so"))
