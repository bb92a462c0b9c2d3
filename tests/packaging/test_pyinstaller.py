"""Real PyInstaller bundles, run where the environment that built them is gone."""

import json
import shutil
import subprocess

import pytest

from tests.support import fake, real
from tests.support.process import environment, run

pytestmark = pytest.mark.real

PYINSTALLER = "pyinstaller==6.22.3"
APPLICATION = """
import ctypes, json, os, sys
import cudapathfinder

[cudart] = cudapathfinder.preload("cudart")
version = ctypes.c_int()
cudart.cdll.cudaRuntimeGetVersion(ctypes.byref(version))
try:
    cudapathfinder.find_library("cufft")
except cudapathfinder.NotFoundError as error:
    miss = type(error).__name__
located = cudapathfinder.Locator().cudart.include
inside = [os.path.relpath(path, sys._MEIPASS) for path in (cudart.path, *located)]
print(json.dumps([*inside, cudart.source, cudart.version, version.value, miss]))
"""


@pytest.mark.parametrize("mode", ["--onedir", pytest.param("--onefile", marks=pytest.mark.heavy)])
@pytest.mark.full
def test_a_bundle_preloads_cudart(tmp_path, mode):
    pyinstaller = real.site_packages(real.installed(PYINSTALLER))
    python = real.venv(tmp_path / "venv", pyinstaller, real.site(*real.pick(real.CUDA12, "cudart")))
    fake.file(tmp_path / "app.py", APPLICATION)
    env = environment(PYINSTALLER_CONFIG_DIR=tmp_path / "cache")
    subprocess.run([python, "-m", "PyInstaller", mode, "app.py"], cwd=tmp_path, env=env, check=True)
    shutil.rmtree(tmp_path / "venv")

    program = tmp_path / ("dist/app/app" if mode == "--onedir" else "dist/app")
    printed = subprocess.check_output([program], env=environment(CUDAPATHFINDER_ENGINE="child"))
    assert json.loads(printed) == [
        "nvidia/cuda_runtime/lib/libcudart.so.12",
        "nvidia/cuda_runtime/include",
        "wheel",
        "12.9.79",
        12090,
        "NotFoundError",
    ]


EMPTY_EXTENSION = """
void *PyModuleDef_Init(void *);
static void *definition[16] = {(void *)1, [5] = "NAME"};
void *PyInit_NAME(void) { return PyModuleDef_Init(definition); }
"""
# Each module has its own way to call import_extension. `cpf` is imported for it.
CALLERS = {
    "spelt/__init__.py": "core = cpf.import_extension('._absent', '._core', also=())",
    "spelt/inner/late.py": "def load(): return cpf.import_extension('.._late')",
    "aliased/__init__.py": "from cudapathfinder import import_extension as x; core = x('_top')",
    "computed/__init__.py": "major = 12; core = cpf.import_extension(f'._cu{major}')",
    "listed/__init__.py": "BUILDS = '._absent', '.slow'; core = cpf.import_extension(*BUILDS).core",
    "listed/slow.py": "core = cpf.import_extension('chained._core')",
}
IMPORTED = ["spelt._core", "spelt._late", "_top", "computed._cu12", "chained._core", "_script"]
IMPORTER = """
import cudapathfinder, spelt.inner.late, aliased, computed, listed
modules = spelt.core, spelt.inner.late.load(), aliased.core, computed.core, listed.core
print(*(module.__name__ for module in (*modules, cudapathfinder.import_extension("_script"))))
"""


@pytest.mark.full
def test_what_import_extension_imports_is_bundled(tmp_path):
    python = real.venv(tmp_path / "venv", real.site_packages(real.installed(PYINSTALLER)))
    site = real.site_packages(python)
    for file, line in CALLERS.items():
        fake.file(site / file, f"import cudapathfinder as cpf\n{line}")
    for name in (*IMPORTED, "spelt._unused"):
        source = EMPTY_EXTENSION.replace("NAME", name.rpartition(".")[2])
        fake.library(site / f"{name.replace('.', '/')}.so", source=source)
    fake.file(tmp_path / "app.py", IMPORTER)
    env = environment(PYINSTALLER_CONFIG_DIR=tmp_path / "cache")
    subprocess.run([python, "-m", "PyInstaller", "app.py"], cwd=tmp_path, env=env, check=True)
    shutil.rmtree(tmp_path / "venv")

    printed = subprocess.check_output([tmp_path / "dist/app/app"], env=environment(), text=True)
    assert printed.split() == IMPORTED
    assert not list(tmp_path.glob("dist/**/_unused.so"))


BUNDLED_WHEELS = """
from cudapathfinder._pyinstaller import wheel_files
result = sorted(folder.split("-")[0] for file, folder in wheel_files() if file.endswith("RECORD"))
"""


@pytest.mark.parametrize(
    ("env", "wheels"),
    [
        ({"CUDAPATHFINDER_BUNDLE": "none"}, []),
        (
            {"CUDAPATHFINDER_BUNDLE": "cudart, cuSPARSE", "CUDAPATHFINDER_CUDA": 12},
            ["nvidia_cuda_runtime_cu12", "nvidia_cusparse_cu12", "nvidia_nvjitlink_cu12"],
        ),
        ({"CUDAPATHFINDER_CUDA": 13}, ["nvidia_cuda_nvrtc", "nvidia_cuda_runtime"]),
    ],
)
@pytest.mark.full
def test_choosing_the_wheels(env, wheels):
    twelve = real.pick(real.CUDA12, "cudart", "nvrtc", "cusparse", "nvjitlink")
    site = real.site(*twelve, *real.pick(real.CUDA13, "cudart", "nvrtc"))
    assert run(BUNDLED_WHEELS, path=[site], env=env) == wheels


def test_naming_what_no_wheel_supplies_stops_the_build():
    code = "from cudapathfinder._pyinstaller import wheel_files; result = failure(wheel_files)"
    error, message = run(code, env={"CUDAPATHFINDER_BUNDLE": "cublas"})
    assert error == "NotFoundError"
    assert "CUDAPATHFINDER_BUNDLE names cublas" in message
