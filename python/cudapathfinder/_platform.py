"""Why there is no library to call. It is imported only then."""

import os
import platform
import sys

from ._call import LIBRARY
from ._errors import Error, ResolverError, UnsupportedPlatformError


def has_cuda() -> bool:
    system, machine = str(sys.platform), platform.machine().lower()
    if sys.maxsize < 2**32:
        return False
    if system == "win32":
        return machine == "amd64"
    return system == "linux" and machine in ("x86_64", "aarch64") and platform.libc_ver()[0] == "glibc"


def why_no_library(cause: Exception) -> Error:
    if os.path.exists(LIBRARY) or has_cuda():
        return ResolverError(
            f"cudapathfinder could not load its own library: {cause}\n"
            "If the file is missing or damaged, reinstall cudapathfinder."
        )
    return UnsupportedPlatformError(
        f"NVIDIA ships no CUDA for this platform ({sys.platform}, {platform.machine()}). It needs "
        "64-bit Linux with glibc, or Windows on x86-64. Pass optional=True to carry on without it."
    )
