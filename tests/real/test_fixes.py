"""The command that an error prints is run with the real tool, and then the load works."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import cache, fake, real
from tests.support.pins import PIXI, POETRY
from tests.support.process import run

pytestmark = [pytest.mark.full, pytest.mark.real]

LOAD = """
try:
    exec(statement)
    result = None
except (OSError, ImportError) as error:
    result = {"fixes": error.fixes, "message": str(error)}
"""
APP = "cudapathfinder_test_app"  # It is installed by name, which must be none of PyPI's.
CUDART = "cpf.preload('cudart', cuda=12)"
WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
PYPROJECT = f"""
[project]
name = "project"
version = "1"
requires-python = "=={real.PYTHON}.*"
dependencies = []
[tool.poetry]
package-mode = false
"""


class Environment:
    """A user's shell, in a project's folder, with a Python environment activated."""

    def __init__(self, folder, prefix, *programs, **variables):
        self.folder, self.python = folder, prefix / "bin/python"
        self.index = folder / "index"
        self.index.mkdir()
        path = [prefix / "bin", *(program.parent for program in programs), os.environ["PATH"]]
        self.variables = {
            **{name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"},
            "PATH": os.pathsep.join(map(str, path)),
            "PIP_FIND_LINKS": str(self.index),
            "UV_FIND_LINKS": str(self.index),
            **{name: str(value) for name, value in variables.items()},
        }

    def shell(self, command):
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    def failure(self, statement):
        return run(LOAD, python=self.python, path=[real.package_site()], statement=statement)

    def complaints(self):
        uv = real.site(real.UV) / "bin/uv"
        check = [uv, "pip", "check", "--python", self.python]
        done = subprocess.run(check, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
        return {line for line in done.stderr.splitlines() if line.startswith("The package")}

    def cure(self, statement):
        """Run the one command that a statement's error gives, and return it."""
        (command,) = self.failure(statement)["fixes"]
        before = self.complaints()
        self.shell(command)
        assert self.failure(statement) is None
        assert self.complaints() <= before
        return command

    def publish(self, name, *requires, links=()):
        """Put a wheel into the local index, and return it. Its import needs `links`."""
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", "Version: 1.0"]
        metadata += [f"Requires-Dist: {each}" for each in requires]
        extras = {each.split('"')[1] for each in requires if "extra ==" in each}
        metadata += [f"Provides-Extra: {extra}" for extra in extras]
        core = fake.library(self.folder / "_core.so", needs=dict.fromkeys(links, ()))
        files = {
            f"{name}/_core.so": core.read_bytes(),
            f"{name}/__init__.py": (
                "import cudapathfinder\ncudapathfinder.preload_for(__path__[0] + '/_core.so')"
            ),
            f"{name}-1.0.dist-info/METADATA": "\n".join(metadata) + "\n",
            f"{name}-1.0.dist-info/WHEEL": WHEEL,
            f"{name}-1.0.dist-info/entry_points.txt": f"[console_scripts]\n{name} = {name}:main\n",
        }
        record = f"{name}-1.0.dist-info/RECORD"
        files[record] = "".join(f"{path},,\n" for path in [*files, record])
        published = self.index / f"{name}-1.0-py3-none-any.whl"
        with zipfile.ZipFile(published, "w") as wheel:
            for path, data in files.items():
                wheel.writestr(path, data)
        return published

    def keep_a_cache_of_its_own(self):
        for name in ("UV_CACHE_DIR", "PIXI_CACHE_DIR", "MAMBA_ROOT_PREFIX"):
            self.variables[name] = str(self.folder / name.lower())

    def damage(self, pattern):
        """Cut a file short, and with it the copy in the tool's cache that it may be a link to."""
        (path,) = self.python.parent.parent.glob(pattern)
        path.write_bytes(b"\x7fELF")


def with_pip(folder):
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    return Environment(folder, folder / "venv"), "pip install"


def with_uv(folder):
    uv = real.site(real.UV) / "bin/uv"
    here = Environment(folder, folder / ".venv", uv, UV_CACHE_DIR=cache.root() / "uv")
    here.shell(f"uv venv --python {sys.executable}")
    return here, "uv pip install"


def with_a_uv_project(folder):
    here, _ = with_uv(folder)
    fake.file(folder / "pyproject.toml", PYPROJECT)
    here.shell("uv sync")
    return here, "uv add"


def with_a_uv_tool(folder):
    uv = real.site(real.UV) / "bin/uv"
    places = {"UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": folder / "bin"}
    here = Environment(folder, folder / "tools/tool", uv, **places)
    here.variables["PATH"] = here.variables["PATH"].partition(os.pathsep)[2]  # Never activated.
    here.shell(f"uv tool install --no-index --python {sys.executable} {here.publish('tool')}")
    return here, "uv pip install --python"


def with_poetry(folder):
    subprocess.run([sys.executable, "-m", "venv", folder / ".venv"], check=True)
    # The cache moves a venv into place, which leaves its scripts naming the old path.
    poetry = f'#!/bin/sh\nexec {real.installed(POETRY)} -m poetry "$@"\n'
    settings = {"POETRY_CACHE_DIR": cache.root() / "poetry", "POETRY_KEYRING_ENABLED": "false"}
    program = fake.file(folder / "tools/poetry", poetry, 0o755)
    here = Environment(folder, folder / ".venv", program, **settings)
    fake.file(folder / "pyproject.toml", PYPROJECT)
    here.shell("poetry install")
    return here, "poetry add"


def with_micromamba(folder):
    prefix = folder / "env"
    real.create_conda(prefix, "python=3.12", "pip")
    settings = {"MAMBA_ROOT_PREFIX": cache.root() / "micromamba", "MAMBA_ALWAYS_YES": "true"}
    return Environment(folder, prefix, CONDA_PREFIX=prefix, **settings), "micromamba install"


def with_pixi(folder):
    pixi = real.conda(PIXI) / "bin/pixi"
    settings = {"PIXI_CACHE_DIR": cache.root() / "pixi", "PIXI_TLS_ROOT_CERTS": "system"}
    here = Environment(folder, folder / ".pixi/envs/gpu", pixi, **settings)
    here.shell("pixi init && pixi add --feature cuda python=3.12")
    here.shell("pixi workspace environment add gpu --feature cuda")
    here.shell("pixi install --environment gpu")
    return here, "pixi add"


@pytest.fixture
def folder(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)  # Each environment takes hundreds of megabytes.


@pytest.mark.parametrize(
    ("tool", "sync"),
    [
        (with_pip, "true"),
        (with_uv, "true"),
        (with_a_uv_project, "uv sync"),
        (with_a_uv_tool, "true"),
        (with_poetry, "poetry sync"),
        (with_micromamba, "true"),
        (with_pixi, "pixi install --environment gpu"),
    ],
)
def test_a_missing_library_and_then_a_damaged_one(folder, tool, sync):
    here, install = tool(folder)
    here.keep_a_cache_of_its_own()
    assert here.cure(CUDART).startswith(install)
    here.shell(sync)
    assert here.failure(CUDART) is None, "the fix did not stay in force"
    here.damage("lib/**/libcudart.so.12")
    here.cure(CUDART)


@pytest.mark.parametrize("tool", [with_pip, with_uv, with_a_uv_project])
def test_a_packages_extra_within_anothers_pin(folder, tool):
    here, install = tool(folder)
    wheels = ["nvidia-cuda-runtime-cu12", "nvidia-nvjitlink-cu12"]
    here.publish(APP, *(f'{each}; extra == "cu12"' for each in wheels), links=["libcudart.so.12"])
    other = here.publish("other", "nvidia-cuda-runtime-cu12!=12.9.*,~=12.4")
    here.shell(f"{install} {APP}==1.0")
    here.shell(f"{install.replace('add', 'pip install')} --no-deps {other}")
    command = here.cure(f"import {APP}")
    assert command.endswith('-app[cu12]==1.0" "nvidia-cuda-runtime-cu12!=12.9.*,~=12.4"')
    assert not here.complaints()


def test_a_uv_project_loses_only_the_wheel_that_collides(folder):
    here, _ = with_a_uv_project(folder)
    here.shell(f"uv add --optional more {here.publish('other')}")
    here.shell("uv add nvidia-cuda-runtime-cu12 nvidia-curand-cu12")
    here.shell("uv add --dev nvidia-curand-cu11")
    assert here.cure("cpf.preload('curand', cuda=12)").startswith("uv pip uninstall")
    assert "other" in here.shell("uv pip freeze") and "cu11" not in here.shell("uv pip freeze")


def test_pins_through_a_toolkit_that_is_not_installed(folder):
    here, _ = with_pip(folder)
    app = here.publish("app", "cuda-toolkit[cudart,nvjitlink]==12.4.1", links=["libcudart.so.12"])
    here.shell(f"pip install --no-deps {app}")
    assert here.cure("import app") == 'pip install "cuda-toolkit[cudart,nvjitlink]==12.4.1"'
    assert not here.complaints()
    refusal = here.failure("cpf.preload('nvJitLink>=12.8')")
    assert not refusal["fixes"]
    assert "app 1.0 requires nvidia-nvjitlink-cu12==12.4.127.*" in refusal["message"]


def test_cusparse_suits_the_nvjitlink_that_is_pinned(folder):
    here, _ = with_uv(folder)
    other = here.publish("other", "nvidia-nvjitlink-cu12==12.4.127")
    here.shell(f"uv pip install {other}")
    here.cure("cpf.preload('cusparse', cuda=12)")


def test_the_advised_nvcc_compiles_with_the_installed_headers(folder):
    here, _ = with_uv(folder)
    here.shell("uv pip install 'nvidia-cuda-runtime==13.2.*' 'nvidia-cuda-cccl==13.2.*'")
    here.cure("cpf.find_tool('nvcc')")
    fake.file(folder / "k.cu", "#include <cub/version.cuh>\n__global__ void k() {}\n")
    nvcc = real.site_packages(here.python) / "nvidia/cu13/bin/nvcc"
    assert "release 13.2" in here.shell(f"{nvcc} --version && {nvcc} -cubin k.cu")
