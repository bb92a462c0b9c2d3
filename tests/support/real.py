"""Real packages from PyPI, conda-forge and Debian, fetched on first use and kept.

Treat every folder as read-only. Files are shared by hard links, also in a
`venv`: to change one there, unlink it first and write a new one.
"""

import atexit
import functools
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import urllib.parse
import urllib.request
from pathlib import Path
from unittest import SkipTest

from . import allowance, cache
from .pins import (
    ARM12,
    ARM13,
    CONDA12,
    CUDA11,
    CUDA12,
    CUDA13,
    CUDA_PATHFINDER,
    UV,
    WINDOWS12,
    WINDOWS13,
    WINDOWS_CUDNN,
    pick,
)

__all__ = [
    "ARM12",
    "ARM13",
    "CONDA12",
    "CUDA11",
    "CUDA12",
    "CUDA13",
    "CUDA_PATHFINDER",
    "UV",
    "WINDOWS12",
    "WINDOWS13",
    "WINDOWS_CUDNN",
    "conda",
    "create_conda",
    "debian",
    "installed",
    "package_site",
    "package_wheel",
    "pick",
    "site",
    "site_packages",
    "venv",
    "wheelhouse",
]

PLATFORM = sysconfig.get_platform().replace("-", "_")
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def site(*requirements, platform=None, python=None):
    """Return a site-packages folder with exactly these wheels; later ones overwrite earlier.

    `platform` is "linux_x86_64", "linux_aarch64" or "win_amd64", and `python` is
    like "3.11". Both default to the running interpreter's.
    """
    wheels = [_wheel(each, platform or PLATFORM, python or PYTHON) for each in requirements]

    def merge(folder):
        folder.mkdir()
        for wheel in wheels:
            cache.link_tree(wheel, folder)

    return cache.entry("sites", ["site", *(wheel.name for wheel in wheels)], merge)


def venv(folder, *sites, base=None):
    """Make a venv that holds `sites` and the package under test, and return its python."""
    python = _empty_venv(Path(folder), base or sys.executable)
    for source in (*sites, package_site()):
        cache.link_tree(source, site_packages(python))
    return python


def site_packages(python):
    """Return the site-packages folder of the venv that `python` belongs to."""
    prefix = Path(python).parent.parent
    if sys.platform == "win32":
        return prefix / "Lib" / "site-packages"
    return next(prefix.glob("lib/python*/site-packages"))


def installed(*requirements):
    """Return the python of a venv where pip installed these with their dependencies."""

    def install(folder):
        python = _empty_venv(folder, sys.executable)
        _pip("--python", python, "install", "--no-cache-dir", *requirements)

    return _python(cache.entry("venvs", [*requirements, sys.base_prefix, PYTHON], install))


@functools.cache
def package_site():
    """Return a folder that holds only the package under test, for PYTHONPATH."""
    folder = Path(tempfile.mkdtemp(prefix="package-site-")).resolve()
    folder.chmod(0o755)  # Some tests drop to another user.
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for file in importlib.metadata.distribution("cudapathfinder").files:
        if file.parts[0] != ".." and file.locate().exists():
            cache.link(file.locate(), folder / file)
    return folder


def package_wheel():
    """Return the file that the package under test was installed from."""
    origin = importlib.metadata.distribution("cudapathfinder").read_text("direct_url.json")
    return Path(urllib.request.url2pathname(urllib.parse.urlparse(json.loads(origin)["url"]).path))


def wheelhouse(*requirements):
    """Return a folder with these wheels and their dependencies, for a build with no index."""

    def download(folder):
        _pip("download", "--no-cache-dir", "--only-binary=:all:", "--dest", folder, *requirements)

    return cache.entry("wheelhouses", [*requirements, PLATFORM, PYTHON], download)


def conda(*specs, platform=None):
    """Return a conda-forge prefix. `platform` is conda's name, like "win-64"."""
    key = [*specs, platform or PLATFORM]
    return cache.entry("prefixes", key, lambda to: create_conda(to, *specs, platform=platform))


def create_conda(folder, *specs, platform=None):
    """Make a conda-forge prefix in `folder`, or add to it, for a caller that will change it."""
    allowance.check_download("prefixes", specs)
    if not shutil.which("micromamba"):
        raise SkipTest("needs micromamba: install it and put it on PATH")
    options = ["--root-prefix", cache.root() / "micromamba", "--prefix", folder]
    options += ["--override-channels", "--channel", "conda-forge"]
    options += ["--platform", platform] if platform else []
    command = "install" if Path(folder, "conda-meta").exists() else "create"
    _run("micromamba", command, "--yes", *options, *specs)


def debian(suite, *packages, area="non-free"):
    """Return a root folder with these packages of one area of Debian unpacked into it."""

    def unpack(folder):
        with tempfile.TemporaryDirectory() as private:
            apt = _private_apt(Path(private), suite, area)
            _run(*apt, "update", "--error-on=any")
            _run(*apt, "download", *packages, cwd=private)
            for deb in Path(private).glob("*.deb"):
                _run("dpkg-deb", "--extract", deb, folder)

    return cache.entry("debian", [suite, *packages], unpack)


def _wheel(requirement, platform, python):
    # NVIDIA's wheels are large and hold no code: one copy serves every Python.
    any_python = requirement.startswith("nvidia-")

    def unpack(folder):
        options = ["--no-deps", "--no-cache-dir", "--only-binary=:all:", "--target", folder]
        if (platform, python) != (PLATFORM, PYTHON):
            options += [f"--platform={tag}" for tag in _tags(platform)]
            options += ["--python-version", python, "--no-compile"]
        elif any_python:
            options += ["--no-compile"]
        _pip("install", *options, requirement)

    return cache.entry("wheels", [requirement, platform, "" if any_python else python], unpack)


def _tags(platform):
    system, _, cpu = platform.partition("_")
    if system != "linux":
        return [platform]
    return [f"manylinux2014_{cpu}", *(f"manylinux_2_{minor}_{cpu}" for minor in range(17, 35))]


def _empty_venv(folder, base):
    _run(base, "-m", "venv", "--without-pip", folder)
    return _python(folder)


def _python(prefix):
    return prefix / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _private_apt(folder, suite, area):
    """Return an apt-get command that uses the machine's mirror and none of its state."""
    sources = _run("apt-get", "update", "--print-uris") if shutil.which("apt-get") else ""
    mirror = re.search(r"'(\S+/debian)/dists/", sources)
    if not mirror:
        raise SkipTest("needs apt with a Debian mirror")
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (folder / "sources.list").write_text(f"deb [signed-by={keyring}] {mirror[1]} {suite} {area}\n")
    (folder / "status").touch()
    for name in ("parts", "lists/partial", "cache"):
        (folder / name).mkdir(parents=True)
    folder.chmod(0o755)  # apt downloads as a user of its own.
    settings = {
        "Dir::Etc::SourceList": "sources.list",
        "Dir::Etc::SourceParts": "parts",
        "Dir::State::Lists": "lists",
        "Dir::State::status": "status",
        "Dir::Cache": "cache",
    }
    return ["apt-get", *(f"-o{key}={folder / name}" for key, name in settings.items())]


def _pip(*arguments):
    _run(sys.executable, "-m", "pip", *arguments)


def _run(*command, cwd=None):
    command = [os.fspath(word) for word in command]
    done = subprocess.run(
        command,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout
