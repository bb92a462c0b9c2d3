"""Why there is no library to call. It is imported only then."""

import os
import sys
import sysconfig

from ._call import LIBRARY
from ._errors import Error, ResolverError, UnsupportedPlatformError


def has_cuda() -> bool:
    """Tell whether a build for this Python has a library, by the build's own tests."""
    if sys.maxsize < 2**32:
        return False
    # The interpreter's platform, not the machine's: Windows on Arm runs x86-64 Pythons.
    platform = sysconfig.get_platform()
    return platform == "win-amd64" or (
        platform in ("linux-x86_64", "linux-aarch64") and _has_glibc()
    )


def _has_glibc() -> bool:
    try:
        return sys.platform == "linux" and bool(os.confstr("CS_GNU_LIBC_VERSION"))
    except (ValueError, OSError):
        return False


def why_no_library(cause: Exception) -> Error:
    if os.path.exists(LIBRARY) or has_cuda():
        return ResolverError(
            f"cudapathfinder could not load its own library: {cause}\n"
            "If the file is missing or damaged, reinstall cudapathfinder."
        )
    return UnsupportedPlatformError(
        f"NVIDIA ships no CUDA for this platform ({_description()}). It needs a 64-bit Python, on "
        "Linux with glibc or on Windows x86-64. Pass optional=True to carry on without it."
    )


def _description() -> str:
    platform = sysconfig.get_platform()
    if sys.maxsize < 2**32:
        return f"{platform}, 32-bit"
    return f"{platform}, no glibc" if sys.platform == "linux" and not _has_glibc() else platform
