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
        raise BuildError("this needs micromamba: install it and put it on PATH")


def _provided() -> set[str]:
    """Return the installed packages, also by the older names that they stand in for."""
    fields = "${db:Status-Status} ${Package} ${Provides}\n"
    listing = subprocess.check_output(["dpkg-query", "--show", "-f", fields], text=True)
    rows = (line.replace(",", " ").split() for line in listing.splitlines())
    return {name for status, *names in rows if status == "installed" for name in names}


def _install(packages: list[str]) -> bool:
    if os.geteuid() != 0 and not shutil.which("sudo"):
        return False
    _say(f"+ apt-get install {' '.join(packages)}")
    apt = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    apt += ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.call([*apt, "update"])  # One broken source needn't stop the install.
    install = ["-oDPkg::Lock::Timeout=300", "install", "--no-install-recommends", *packages]
    return subprocess.call([*apt, *install], stdout=subprocess.DEVNULL) == 0


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
