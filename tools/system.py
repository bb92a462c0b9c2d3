"""Programs and libraries that come from the operating system."""

from __future__ import annotations

import importlib.util
import os
import platform
import shutil
import subprocess
import sys

from tools.build_library import BuildError

MINGW_PACKAGE = "gcc-mingw-w64-x86-64-win32"
MINGW = "x86_64-w64-mingw32-gcc"

# The programs that only a test marked `full` may run, each with its Debian package.
FULL_PROGRAMS = {
    "bwrap": "bubblewrap",
    "cmake": "cmake",
    "fish": "fish",
    "g++": "g++",
    "git": "git",
    "ld.lld": "lld",
    "make": "make",
    "ninja": "ninja-build",
    "patchelf": "patchelf",
    "pkg-config": "pkg-config",
    "strace": "strace",
}


def test_packages() -> list[str]:
    """Return what the full suite runs, and on x86-64 MinGW and what the real openimpala links."""
    packages = ["binutils", *FULL_PROGRAMS.values()]
    if platform.machine() != "x86_64":
        return packages
    return [*packages, "libgfortran5", "libopenmpi3", "libquadmath0", MINGW_PACKAGE]


def prepare() -> None:
    """Give a bare machine what the build and the tests need."""
    require_micromamba()
    venv = [] if importlib.util.find_spec("ensurepip") else ["python3-venv"]
    require("gcc", "libc6-dev", *venv, *test_packages())


def require(*packages: str) -> None:
    """Install those of these Debian packages that are missing, or else say which they are."""
    if sys.platform != "linux":
        return
    if not shutil.which("apt-get"):
        _say(f"note: this needs what Debian calls {', '.join(packages)}")
        return
    provided = _provided()
    missing = [package for package in packages if package not in provided]
    if missing and not _install(missing):
        _say(f"warning: some steps will fail until you run: sudo apt install {' '.join(missing)}")


def require_micromamba() -> None:
    if not shutil.which("micromamba"):
        raise BuildError("the conda tests need micromamba: install it and put it on PATH")


def _provided() -> set[str]:
    """Return the installed packages, also by the older names that they stand in for."""
    fields = "${db:Status-Status} ${Package} ${Provides}\n"
    listing = subprocess.check_output(["dpkg-query", "--show", "-f", fields], text=True)
    rows = (line.replace(",", " ").split() for line in listing.splitlines())
    return {name for status, *names in rows if status == "installed" for name in names}


def _install(packages: list[str]) -> bool:
    if os.geteuid() != 0 and not shutil.which("sudo"):
        return False
    _say(f"These Debian packages are missing, and will now be installed: {' '.join(packages)}")
    apt = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    apt += ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.call([*apt, "update"])  # One broken source needn't stop the install.
    install = ["-oDPkg::Lock::Timeout=300", "install", "--no-install-recommends", *packages]
    return subprocess.call([*apt, *install], stdout=subprocess.DEVNULL) == 0


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
