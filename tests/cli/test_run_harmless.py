"""What works without `run` works under it, with the real loader."""

import shutil

import pytest

from tests.support import command, fake, real
from tests.support.command import Command

# Loads a binary, and prints the copy that it gets when it opens a bare name.
OPEN_LATE = """
import ctypes, sys
function = ctypes.CDLL(sys.argv[1]).open_late
function.restype = ctypes.c_char_p
print((function(sys.argv[2].encode()) or b"none").decode(), end="")
"""

NVSHMEM = "nvidia-nvshmem-cu12==3.3.20"


@pytest.fixture
def cli(tmp_path):
    cli = Command(tmp_path, [tmp_path / "site"])
    cli.site = tmp_path / "site"
    return cli


@pytest.fixture
def both_majors(cli):
    command.two_majors(cli.site)


def opened_under_run(cli, binary, name, *options, **variables):
    words = (cli.python, "-c", OPEN_LATE, binary, name)
    return cli("run", *options, "--", *words, **variables).stdout


def calling_package(site, name, major):
    """Install a package that prints the major which it gets for cuBLAS."""
    command.package(site, name, {f"libcublas.so.{major}": []}, project=name)
    code = "import cudapathfinder; print(cudapathfinder.find_library('cublas').cuda)"
    fake.file(site / name / "__init__.py", code)


def test_an_archive_s_library_keeps_its_plug_in(cli, tmp_path):
    lib = tmp_path / "stack/lib"
    source = 'const char *plug_in = "libbootstrap.so.1";'
    fake.library(lib / "libnvshmem_host.so.3", source=source, flags=fake.runpath("$ORIGIN"))
    plug_in, _ = (fake.library(lib / name) for name in ("libbootstrap.so.1", "libunrelated.so.1"))
    opened = [
        opened_under_run(cli, "libnvshmem_host.so.3", name, NVSHMEM_HOME=lib.parent)
        for name in (plug_in.name, "libunrelated.so.1")
    ]
    assert opened == [str(plug_in), "none"]


@pytest.mark.usefixtures("both_majors")
def test_a_package_keeps_what_its_run_path_leads_to(cli):
    flags = fake.runpath("$ORIGIN/../nvidia/curand/lib")
    core = fake.library(cli.site / "older/_core.so", flags=flags)
    fake.dist_info(cli.site, "older", "1.0", core)
    own = cli.site / "nvidia/curand/lib/libcurand.so.10"
    assert opened_under_run(cli, core, own.name) == str(own)


def test_the_command_keeps_what_its_run_path_leads_to(cli, tmp_path):
    fake.library(cli.site / "nvidia/curand/lib/libcurand.so.10")
    own = fake.library(tmp_path / "own/libcurand.so.10")
    source = "#include <stdio.h>\nchar *identity(void); int main() { fputs(identity(), stdout); }"
    cli.start("gcc", fake.file(tmp_path / "x.c", source), own, *fake.runpath("$ORIGIN/own"))
    assert cli("run", "./a.out").stdout == str(own)


@pytest.mark.usefixtures("both_majors")
def test_each_package_keeps_its_major(cli):
    calling_package(cli.site, "older", 12)
    calling_package(cli.site, "newer", 13)
    program = (cli.python, "-c", "import older, newer")
    assert cli.start(*program).stdout == "12\n13\n"
    assert cli("run", "--", *program).stdout == "12\n13\n"
    assert cli("run", "--for", "older", "--", *program).stdout == "12\n13\n"
    both = ("run", "--for", "older", "--for", "newer", "--")
    assert cli(*both, *program, CUDAPATHFINDER_CUDA=13).stdout == "12\n13\n"
    load = "import ctypes; ctypes.CDLL('libcublas.so.12'); ctypes.CDLL('libcublas.so.13')"
    cli(*both, cli.python, "-c", load)


def test_a_driver_that_the_loader_misses_is_opened_and_linked(cli, tmp_path):
    runtime = fake.library(cli.site / "nvidia/cuda_runtime/lib/libcudart.so.12")
    driver = command.driver(tmp_path / "driver", "580.1")
    compiler = fake.library(driver / "libnvidia-ptxjitcompiler.so.1")
    found = {"CUDAPATHFINDER_LIB_CUDA": driver / "libcuda.so.1"}
    assert opened_under_run(cli, runtime, "libcuda.so.1", **found) == f"{driver}/libcuda.so.580.1"
    assert opened_under_run(cli, "libcuda.so", compiler.name, **found) == str(compiler)
    fake.file(tmp_path / "x.c", "int cuInit(void); int main() { cuInit(); }")
    cli("run", "sh", "-c", "gcc x.c -lcuda && ./a.out", **found)
    cli.start("gcc", "x.c", f"-L{cli.line('home', **found)}/lib64", "-lcuda")


def test_the_driver_is_rescued_with_no_runtime_and_from_a_stub(cli, tmp_path):
    driver = command.driver(tmp_path / "driver", "580.1")
    stubs = fake.library(tmp_path / "lib64/stubs/libcuda.so", soname="libcuda.so.1").parent
    body = 'return !dlsym(dlopen("libcuda.so", 2), "cuInit");'
    fake.file(tmp_path / "x.c", f"#include <dlfcn.h>\nint main() {{ {body} }}")
    cli.start("gcc", "x.c", "-ldl", *fake.runpath(str(stubs)))
    cli.start("./a.out", status=1)
    cli("run", "./a.out", CUDAPATHFINDER_LIB_CUDA=driver / "libcuda.so.1")


def test_an_activated_package_reaches_that_driver_too(tmp_path):
    cli = Command(tmp_path, python=real.venv(tmp_path / "venv"))
    site = real.site_packages(cli.python)
    runtime = fake.library(site / "nvidia/cuda_runtime/lib/libcudart.so.12")
    command.package(site, "trainer", {runtime.name: []})
    driver = command.driver(tmp_path / "driver", "580.1")
    cli("activate", "trainer")
    program = (cli.python, "-c", "import trainer" + OPEN_LATE, runtime, "libcuda.so.1")
    opened = cli.start(*program, CUDAPATHFINDER_LIB_CUDA=driver / "libcuda.so.1").stdout
    assert opened == f"{driver}/libcuda.so.580.1"


@pytest.mark.real
@pytest.mark.full
def test_real_nvshmem_as_an_archive_starts_its_bootstrap(tmp_path):
    lib = tmp_path / "nvshmem/lib"
    device_code = shutil.ignore_patterns("*.a", "*.bc")
    shutil.copytree(real.site(NVSHMEM) / "nvidia/nvshmem/lib", lib, ignore=device_code)
    needs = {"libnvshmem_host.so.3": []}
    client = fake.library(tmp_path / "client.so", (), needs, flags=fake.runpath(lib))
    # The bootstrap listens on a socket, which must stay on loopback.
    cli = Command(tmp_path, NVSHMEM_HOME=lib.parent, NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME="lo")
    code = """
import ctypes, sys
unique_id = (ctypes.c_int * 32)((1 << 16) + 128)  # Its version: 1, and its size.
status = ctypes.CDLL(sys.argv[1]).nvshmemx_get_uniqueid(unique_id)
print(status, any(unique_id[1:]))
"""
    program = (cli.python, "-c", code, client)
    assert cli.start(*program).stdout == cli("run", "--", *program).stdout == "0 True\n"
    view = cli.json("env")["variables"]["LD_LIBRARY_PATH"]
    assert (tmp_path / view / "libnvshmem_host.so.3").is_symlink()
