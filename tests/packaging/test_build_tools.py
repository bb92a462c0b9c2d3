"""The manual's recipes for Meson and torch, from wheels alone. test_example.py has CMake's."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import cache, fake, real
from tests.support.command import Command
from tests.support.pins import PATCHELF

pytestmark = [pytest.mark.real, pytest.mark.full]

MANUAL = Path(__file__).parents[2] / "docs/packagers.md"
MESON = ("meson==1.13.1", "meson-python==0.22.1", "ninja==1.13.2", PATCHELF)
TORCH = ("torch==2.16.0", "cuda-toolkit[cccl,crt,nvcc,nvvm]", "setuptools", "ninja")

PYPROJECT = """
[build-system]
requires = []
build-backend = "{backend}"
[project]
name = "mypackage"
version = "1.0"
"""
SOURCE = """
#include <Python.h>
#include <cublas_v2.h>
#include <cuda.h>
__global__ void kernel() {}
static PyObject *versions(PyObject *, PyObject *) {
    int cublas, driver;
    cublasGetProperty(MAJOR_VERSION, &cublas);
    cuDriverGetVersion(&driver);
    return Py_BuildValue("ii", cublas, driver);
}
static PyMethodDef methods[] = {{"versions", versions, METH_NOARGS}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core", nullptr, 0, methods};
PyMODINIT_FUNC PyInit__core() { return PyModuleDef_Init(&definition); }
"""
INIT = 'import cudapathfinder\ncore = cudapathfinder.import_extension("._core")\n'


def write_project(folder, backend, build_file):
    """Write a package whose build file is the manual's code block of that name."""
    block = re.search(rf"^(# {build_file}\n.*?)^```", MANUAL.read_text(), re.MULTILINE | re.DOTALL)
    fake.file(folder / build_file, block[1])
    fake.file(folder / "pyproject.toml", PYPROJECT.format(backend=backend))
    fake.file(folder / "core.cu", SOURCE)
    fake.file(folder / "mypackage/__init__.py", INIT)
    return folder


def build_and_call(cli, project, tools, first_import="", **variables):
    """Build the wheel with a venv's tools, and call it with a stand-in driver."""
    pip = [sys.executable, "-m", "pip", "--python", tools, "wheel", "--no-index", "--no-deps"]
    variables["PATH"] = f"{tools.parent}{os.pathsep}{os.defpath}"
    cli("run", "--build", "--", *pip, "--no-build-isolation", project, **variables)
    with zipfile.ZipFile(next(cli.home.glob("*.whl"))) as archive:
        archive.extractall(cli.home)
    (extension,) = cli.home.glob("mypackage/*.so*")
    dynamic = cli.start("readelf", "--dynamic", extension).stdout
    assert "[libcuda.so.1]" in dynamic and ".cache" not in dynamic, dynamic

    source = "int cuDriverGetVersion(int *version) { *version = 13020; return 0; }"
    driver = fake.library(cli.home / "driver/libcuda.so.1", source=source)
    code = f"{first_import}\nimport mypackage; print(*mypackage.core.versions())"
    return cli.start(cli.python, "-c", code, LD_LIBRARY_PATH=driver.parent).stdout


def test_meson_python(tmp_path):
    cli = Command(tmp_path, python=real.venv(tmp_path / "venv", real.site(*real.CUDA13)))
    project = write_project(tmp_path / "project", "mesonpy", "meson.build")
    assert build_and_call(cli, project, real.installed(*MESON)) == "13 13020\n"


@pytest.mark.heavy
@pytest.mark.x86_64
def test_setuptools_with_torch(tmp_path):
    python = real.venv(tmp_path / "venv")
    uv = [real.site(real.UV) / "bin/uv", "--cache-dir", cache.root() / "uv"]
    subprocess.run([*uv, "pip", "install", "--python", python, *TORCH], check=True)
    project = write_project(tmp_path / "project", "setuptools.build_meta", "setup.py")
    cli = Command(tmp_path, python=python)
    called = build_and_call(cli, project, python, "import torch", TORCH_CUDA_ARCH_LIST="9.0")
    assert called == "13 13020\n"
