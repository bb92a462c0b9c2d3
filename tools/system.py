"""Programs and libraries that come from the operating system."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys

from tools.build_library import BuildError

MINGW_PACKAGE = "gcc-mingw-w64-x86-64-win32"
MINGW = "x86_64-w64-mingw32-gcc"


def test_packages() -> list[str]:
    """Return what the tests run, and on x86-64 what the real openimpala extension links."""
    programs = ["binutils", "bubblewrap", "cmake", "fish", "g++", "git", "make", "strace"]
    if platform.machine() != "x86_64":
        return programs
    return [*programs, "libgfortran5", "libopenmpi3", "libquadmath0"]


def require(*packages: str) -> None:
    """Install those of these Debian packages that are missing."""
    if not shutil.which("apt-get"):
        if sys.platform == "linux":
            print(f"note: install your system's {', '.join(packages)} by hand", file=sys.stderr)
        return
    provided = _provided()
    missing = [package for package in packages if package not in provided]
    if not missing:
        return
    apt = [*_as_root(missing), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    install = ["-oDPkg::Lock::Timeout=300", "install", "--yes", "--no-install-recommends"]
    print("+ apt-get install", *missing, file=sys.stderr, flush=True)
    subprocess.call([*apt, "update"])  # One broken source needn't stop the install.
    if subprocess.call([*apt, *install, *missing], stdout=subprocess.DEVNULL):
        raise BuildError(f"apt-get could not install {' '.join(missing)}")


def require_micromamba() -> None:
    if not shutil.which("micromamba"):
        raise BuildError("this needs micromamba, which apt and pip lack: put it on PATH")


def _provided() -> set[str]:
    """Return the installed packages, also by the older names that they stand in for."""
    fields = "${db:Status-Status} ${Package} ${Provides}\n"
    listing = subprocess.check_output(["dpkg-query", "--show", "-f", fields], text=True)
    rows = (line.replace(",", " ").split() for line in listing.splitlines())
    return {name for status, *names in rows if status == "installed" for name in names}


def _as_root(missing: list[str]) -> list[str]:
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo") and not subprocess.run(["sudo", "-n", "true"]).returncode:
        return ["sudo"]
    raise BuildError(f"packages are missing; run: sudo apt-get install {' '.join(missing)}")
