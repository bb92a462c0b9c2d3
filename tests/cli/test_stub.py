"""Linking the driver where none is installed."""

import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support import command, fake, real
from tests.support.command import Command

HEADER = "#define CUDAAPI\ntypedef int CUresult;\nCUresult CUDAAPI\ncuInit(unsigned);\n"
PROGRAM = "#include <cuda.h>\nint main(void) { return cuInit(0); }"


@pytest.fixture
def cli(tmp_path):
    site = command.two_majors(tmp_path / "site")
    fake.file(site / "nvidia/cu13/include/cuda.h", HEADER)
    fake.file(tmp_path / "x.c", PROGRAM)
    return Command(tmp_path, [site], CUDAPATHFINDER_CUDA=13)


def assert_links_the_driver(cli, program="a.out"):
    dynamic = cli.start("readelf", "--dynamic", program).stdout
    assert "[libcuda.so.1]" in dynamic and "/stubs" not in dynamic


@pytest.mark.parametrize(
    "script",
    [
        '"$@" run --build -- sh -c \'gcc x.c -I"$CUDA_HOME/include" -lcuda\'',
        'home=$("$@" home); gcc x.c -I"$home/include" -L"$home/lib64/stubs" -lcuda',
        'gcc x.c $("$@" flags cuda cublas)',
    ],
)
def test_a_program_links_the_stub_and_runs_on_a_driver(cli, script, tmp_path):
    cli(wrapper=["sh", "-ec", script, "sh"])
    assert_links_the_driver(cli)
    assert "libcuda.so.1" in cli("run", "--build", "./a.out", status=127).stderr
    driver = fake.library(tmp_path / "driver/libcuda.so.1", source="int cuInit() { return 42; }")
    cli.start("./a.out", status=42, LD_LIBRARY_PATH=driver.parent)


def test_a_toolkit_s_own_stub_is_used_without_its_others(tmp_path):
    root = command.toolkit(tmp_path / "toolkit")
    stub = fake.library(root / "lib64/stubs/libcuda.so", ["cuInit"], soname="libcuda.so.1")
    fake.library(root / "lib64/stubs/libcublas.so")
    cli = Command(tmp_path, CUDA_HOME=root)
    folder = Path(cli.json("env", "--build")["variables"]["LIBRARY_PATH"])
    assert [file.resolve() for file in folder.iterdir()] == [stub]
    assert cli.json("flags", "--libs", "cuda")["libs"] == [f"-L{folder}", "-l:libcuda.so"]


def test_with_no_header_the_driver_s_absence_is_the_error(cli):
    assert "driver" in cli("flags", "--libs", "--cuda", "12", "cuda", status=1).stderr


def test_the_stub_is_never_a_driver(cli, tmp_path):
    home = Path(cli.line("home"))
    folders = f"{home}/lib64:{home}/lib64/stubs"
    cli("find", "cuda", status=1, CUDA_HOME=home, LD_LIBRARY_PATH=folders)
    copy = shutil.copy(home / "lib/stubs/libcuda.so", tmp_path / "libcuda.so.1")
    cli("find", "cuda", status=1, LD_LIBRARY_PATH=tmp_path)
    load = f"import ctypes; ctypes.CDLL({str(copy)!r})"
    assert "OSError" in cli.start(cli.python, "-c", load, status=None).stderr


def test_the_stub_goes_when_its_header_does(cli, tmp_path):
    folder = Path(cli.json("flags", "cuda")["libs"][0].removeprefix("-L"))
    assert os.listdir(folder) == ["libcuda.so"]
    shutil.rmtree(tmp_path / "site/nvidia/cu13")
    cli("home", "--cuda", "12")
    assert not folder.exists()


@pytest.mark.real
@pytest.mark.full
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
@pytest.mark.parametrize("release", [real.CUDA11, real.CUDA12, real.CUDA13], ids=["11", "12", "13"])
def test_every_function_of_a_real_header_links(release, linker, tmp_path):
    """The preprocessor, and not our reader, says what the functions are called."""
    cli = Command(tmp_path, [real.site(*real.pick(release, "cudart"))])
    home = cli.line("home")
    fake.file(tmp_path / "x.c", PROGRAM)
    for streams in ([], ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM"]):
        gcc = ["gcc", "-w", *streams, f"-I{home}/include", f"-L{home}/lib64/stubs"]
        cli.start(*gcc, "-fsyntax-only", "-aux-info", "declared", "x.c")
        declared = re.findall(r"extern CUresult (\w+)", (tmp_path / "declared").read_text())
        assert len(declared) > 300
        table = f"\nvoid *all[] = {{{', '.join(declared)}}};"
        fake.file(tmp_path / "all.c", PROGRAM + table)
        cli.start(*gcc, f"-fuse-ld={linker}", "all.c", "-lcuda")
        assert_links_the_driver(cli)
