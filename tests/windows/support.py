"""Puts the DLLs of prepare.py into installs, and runs code that can see what is loaded."""

import os
import shutil
import textwrap
from pathlib import Path

from tests.support import process

# These replace the two helpers of `process.PRELUDE` that are Linux's.
PRELUDE = r'''
kernel32 = ctypes.WinDLL("kernel32")

def plain(path):
    return path and path.removeprefix("\\\\?\\")

def mapped(part=""):
    """The paths of the loaded DLLs that have `part` in them."""
    modules, size = (ctypes.c_void_p * 4096)(), ctypes.c_ulong()
    itself = ctypes.c_void_p(-1)
    assert kernel32.K32EnumProcessModules(itself, modules, len(bytes(modules)), ctypes.byref(size))
    path, paths = ctypes.create_unicode_buffer(32768), []
    for module in modules[: size.value // 8]:
        kernel32.GetModuleFileNameW(ctypes.c_void_p(module), path, len(path))
        paths.append(plain(path.value))
    return sorted(path for path in paths if part.lower() in path.lower())

def call(library, function, *arguments):
    """The path that a tiny DLL's function returns."""
    pointer = getattr(getattr(library, "cdll", library), function)
    pointer.restype = ctypes.c_wchar_p
    return plain(pointer(*arguments))
'''


def run(code, *, env=None, **options):
    """Like `process.run`, on a machine that seems to have no CUDA of its own."""
    return process.run(PRELUDE + textwrap.dedent(code), env=variables(**(env or {})), **options)


def variables(**more):
    return {"PROGRAMFILES": prepared("no programs"), **more}


def prepared(name):
    folder = os.environ.get("CUDAPATHFINDER_TEST_DLLS")
    assert folder, "CUDAPATHFINDER_TEST_DLLS must name the folder that prepare.py filled"
    return Path(folder, name)


def dll(path, kind="plain"):
    """Put one of `prepare.DLLS` at `path`, however long that is, and return the path."""
    unlimited = Path(rf"\\?\{path}")
    os.makedirs(unlimited.parent, exist_ok=True)
    shutil.copyfile(prepared(f"{kind}.dll"), unlimited)
    return path


def cublas(folder, major=12):
    """Put cuBLAS and cuBLASLt in `folder`, and return both."""
    main = dll(folder / f"cublas64_{major}.dll", f"cublas{major}")
    return main, dll(folder / f"cublasLt64_{major}.dll", "cublasLt")


def cudnn(folder):
    return [dll(folder / f"cudnn{part}64_9.dll") for part in ("", "_graph", "_ops")]
