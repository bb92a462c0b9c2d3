"""The package in examples/: built from wheels alone, checked, repaired, and imported."""

import os
import subprocess
import zipfile

import pytest

from tests.support import example, fake, process, real
from tests.support.command import Command

pytestmark = [pytest.mark.real, pytest.mark.full]

IMPORT_ERROR = """
    try:
        import positive_sum
    except ImportError as error:
        result = str(error)
"""


@pytest.fixture
def with_driver(tmp_path):
    """The variables that give a process a stand-in driver, for CUDA 13.2."""
    source = "int cuDriverGetVersion(int *version) { *version = 13020; return 0; }"
    driver = fake.library(tmp_path / "driver/libcuda.so.1", source=source)
    return {"LD_LIBRARY_PATH": driver.parent}


def test_check_says_what_the_repair_must_exclude(tmp_path):
    (checked,) = Command(tmp_path).json("check", example.unrepaired_wheel())["wheels"]
    assert sorted(checked["exclude"]) == ["libcublas.so.13", "libcuda.so.1"]


def test_it_gets_its_own_major_where_both_are_installed(tmp_path, with_driver):
    python = example.install(tmp_path / "venv", real.site(*real.CUDA13), real.site(*real.CUDA12))
    code = """
        warnings.simplefilter("error")
        import positive_sum
        core = positive_sum.core
        result = core.driver_cuda(), core.cublas_major(), mapped("libcublas")
    """
    folder = real.site_packages(python) / "nvidia/cu13/lib"
    libraries = process.texts(folder / "libcublas.so.13", folder / "libcublasLt.so.13")
    assert process.run(code, python=python, env=with_driver) == [[13, 2], 13, libraries]


def test_without_a_driver_its_import_error_says_so(tmp_path):
    python = example.install(tmp_path / "venv", real.site(*real.CUDA13))
    message = process.run(IMPORT_ERROR, python=python)
    assert "libcuda.so.1" in message and "driver" in message and "pip install" not in message


def test_without_cuda_its_import_error_gives_the_fix(tmp_path, with_driver):
    message = process.run(IMPORT_ERROR, python=example.install(tmp_path / "venv"), env=with_driver)
    commands = [line for line in message.splitlines() if "pip install" in line]
    assert len(commands) == 1 and "cublas" in commands[0] and "13" in commands[0], message


def test_the_wheel_holds_no_cuda_library_and_no_path_of_the_build(tmp_path):
    with zipfile.ZipFile(example.wheel()) as archive:
        archive.extractall(tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    (extension,) = (file for file in files if ".so" in file.name)
    dynamic = subprocess.check_output(["readelf", "--dynamic", extension], text=True)
    assert "[libcublas.so.13]" in dynamic and "[libcuda.so.1]" in dynamic and "PATH" not in dynamic
    # The source, the isolated environment and the view were all under this folder.
    build_folder = os.fsencode(example.build_folder().name)
    assert [file for file in files if build_folder in file.read_bytes()] == []
