"""Why there is no library to call. It is imported only then."""

import os
import sys
import sysconfig

from ._errors import Error, ResolverError, UnsupportedPlatformError


def has_cuda() -> bool:
    """Tell whether a build for this Python has a library, by the build's own tests."""
    if sys.maxsize < 2**32:
        return False
    # The interpreter's platform, not the machine's: Windows on Arm runs x86-64 Pythons.
    platform = sysconfig.get_platform()
    return platform in ("win-amd64", "win-arm64") or (
        platform in ("linux-x86_64", "linux-aarch64") and _has_glibc()
    )


def _has_glibc() -> bool:
    try:
        return sys.platform == "linux" and bool(os.confstr("CS_GNU_LIBC_VERSION"))
    except (ValueError, OSError):
        return False


def why_no_library(library: str, cause: Exception) -> Error:
    if os.path.exists(library) or has_cuda():
        diagnosis = _diagnosis(library, cause)
        return ResolverError(f"cudapathfinder could not load its own library: {cause}\n{diagnosis}")
    return UnsupportedPlatformError(f"{no_cuda()} Pass optional=True to carry on without it.")


def no_cuda() -> str:
    return (
        f"NVIDIA ships no CUDA for this platform ({_description()}). It needs a 64-bit Python, on "
        "Linux with glibc or on Windows, for x86-64 or Arm."
    )


def _diagnosis(library: str, cause: Exception) -> str:
    """Say why the library didn't load, and how to cure that."""
    if isinstance(cause, ImportError) and "subinterpreter" in str(cause):
        return (
            "This is an isolated subinterpreter, where ctypes works only from Python 3.13. Call "
            "cudapathfinder from the main interpreter: what it loads serves the whole process."
        )
    if isinstance(cause, ImportError):
        return "This Python has no working ctypes. Use one that was built with libffi."
    if archive := getattr(__spec__.loader, "archive", None):
        return (
            f"The package was imported from the archive {archive}, and a library can't be loaded "
            "from one. Unpack the archive, or install cudapathfinder outside it."
        )
    if not os.path.exists(library):
        return _why_absent(library)
    if sys.platform == "linux" and os.statvfs(library).f_flag & os.ST_NOEXEC:
        return (
            "Its file system is mounted noexec, so no library can be loaded from it. Put this "
            "Python environment on another file system, or have that one mounted with exec."
        )
    return "If the file is damaged, reinstall cudapathfinder."


def _why_absent(library: str) -> str:
    name = f"cudapathfinder/{os.path.basename(library)}"
    if "__compiled__" in globals():
        return (
            "Nuitka left it out of this program. Build again with "
            f"--include-data-files=SITE_PACKAGES/{name}={name}, where SITE_PACKAGES is the folder "
            "that cudapathfinder is installed in."
        )
    if getattr(sys, "frozen", False):
        return f"The tool that froze this program left it out. Have that tool include {name}."
    return "The file is missing: reinstall cudapathfinder."


def _description() -> str:
    platform = sysconfig.get_platform()
    if sys.maxsize < 2**32:
        return f"{platform}, 32-bit"
    return f"{platform}, no glibc" if sys.platform == "linux" and not _has_glibc() else platform
