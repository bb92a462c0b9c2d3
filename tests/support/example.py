"""The package in examples/, built and repaired as docs/packagers.md says."""

import atexit
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.workspace import pins

from . import process, real
from .pins import PATCHELF

SOURCE = Path(__file__).parents[2] / "examples" / "positive-sum"
# What scikit-build-core asks for is here too, since the build has no index.
BUILD_TOOLS = ("scikit-build-core==1.2.1", "cmake==4.5.1", "ninja==1.13.2")


@functools.cache
def wheel():
    """Return the repaired wheel. It is built once in a process, so treat it as read-only."""
    excluded = ("--exclude", "libcublas.so.13", "--exclude", "libcuda.so.1")
    return repair(unrepaired_wheel(), build_folder() / "repaired", *excluded)


def repair(built, folder, *options, **variables):
    """Have auditwheel repair any wheel into `folder`, and return the result."""
    (auditwheel,) = real.pick(pins("release"), "auditwheel")
    tools = real.installed(auditwheel, PATCHELF).parent
    command = [tools / "auditwheel", "repair", *options, "--wheel-dir", folder, built]
    _run(*command, PATH=f"{tools}{os.pathsep}{os.defpath}", **variables)
    return next(folder.glob("*.whl"))


@functools.cache
def build_folder():
    """Return the folder that holds the build's source, home folder and temporary files."""
    folder = Path(tempfile.mkdtemp(prefix="example-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def install(folder, *sites):
    """Make a venv that holds `sites`, cudapathfinder and the example, and return its python."""
    python = real.venv(folder, *sites)
    _pip("--python", python, "install", "--no-deps", wheel())
    return python


@functools.cache
def unrepaired_wheel():
    """Return the wheel as pip builds it, in an isolated environment that holds only wheels."""
    source = shutil.copytree(SOURCE, build_folder() / "source")
    folder = build_folder() / "built"
    _pip("wheel", "--no-deps", "--find-links", _build_requirements(), "-w", folder, source)
    return next(folder.glob("*.whl"))


def _build_requirements():
    """Return a folder with the wheels of every build requirement but cudapathfinder."""
    cuda = re.search(r'"(cuda-toolkit\[.*)"', (SOURCE / "pyproject.toml").read_text())[1]
    return real.wheelhouse(cuda, *BUILD_TOOLS)


def _pip(*arguments):
    """Run pip with no index and no configuration, so that the only cudapathfinder is ours."""
    env = {
        "PIP_NO_INDEX": "1",
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_FIND_LINKS": real.package_wheel(),
    }
    _run(sys.executable, "-m", "pip", *arguments, **env)


def _run(*command, **variables):
    env = process.environment(HOME=build_folder(), TMPDIR=build_folder(), **variables)
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
