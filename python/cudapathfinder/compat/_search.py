"""cuda.pathfinder's functions: each makes one request, and words the answer as clients expect."""

import functools
import os
import warnings
from collections.abc import Callable
from typing import Any, Optional, TypeVar

from .. import _call, _errors
from .._call import File, Library
from .._types import Records
from ._names import is_available
from ._values import (
    BitcodeLibNotFoundError,
    DynamicLibNotAvailableError,
    DynamicLibNotFoundError,
    DynamicLibUnknownError,
    LoadedDL,
    LocatedBitcodeLib,
    LocatedHeaderDir,
    LocatedStaticLib,
    StaticLibNotFoundError,
)

_ABSENT = (_errors.NotFoundError, _errors.UnsupportedPlatformError)

_Function = TypeVar("_Function", bound=Callable[..., object])

_search: Records = ()
# What came in as a dependency of our own loads was not loaded "from elsewhere".
_loaded_by_us: set[str] = set()


def steer(search: Records) -> None:
    """Apply a search's options to every later call."""
    global _search
    _search = search


def _kept_by(cache: Any) -> Callable[[_Function], _Function]:
    """Give a function the `cache_clear` and `cache_info` that callers expect of it.

    The cache lies further in, where a miss is an exception and so isn't kept: pip may cure it.
    """

    def decorate(function: _Function) -> _Function:
        vars(function).update(cache_clear=cache.cache_clear, cache_info=cache.cache_info)
        return function

    return decorate


@functools.cache
def _load(libname: str, search: Records) -> LoadedDL:
    if not is_available(libname):
        raise DynamicLibNotAvailableError(f"NVIDIA ships no {libname} for this operating system")
    try:
        reply = _call.ask("load", (*_call.name_records((libname,)), "global", "1", *search))
    except _errors.UnknownNameError as error:
        raise DynamicLibUnknownError(str(error)) from None
    except _errors.UnsupportedPlatformError as error:
        raise DynamicLibNotAvailableError(str(error)) from None
    except _errors.NotFoundError as error:
        raise DynamicLibNotFoundError(str(error)) from None
    except _errors.Error as error:
        raise RuntimeError(str(error)) from error
    library = Library._read(reply, 0)
    # A step reads "FLAGS NAME/PATH", and its first flag is set if it was loaded before.
    _loaded_by_us.update(step.partition("/")[2] for step in reply["load"] if step[0] == "0")
    foreign = library.was_loaded and library.path not in _loaded_by_us
    via = "was-already-loaded-from-elsewhere" if foreign else _library_found_via(library)
    return LoadedDL(library.path, foreign, library.handle or 0, via)


@functools.cache
def _find_once(kind: str, name: str, search: Records) -> File:
    records = (*_call.name_records((name,)), "kind", kind, "partial", "1", *search)
    return File._read(_call.ask("find", records), 0)


@_kept_by(_load)
def load_nvidia_dynamic_lib(libname: str) -> LoadedDL:
    """Load a library and all that it needs, with global symbols. The result is shared."""
    return _load(libname, _search + _call.caller_records())


@_kept_by(_find_once)
def locate_nvidia_header_directory(libname: str) -> Optional[LocatedHeaderDir]:
    """Return one header set's folder, even if the sets that it includes are missing, or None."""
    try:
        found = _find("headers", libname, unknown=RuntimeError)
    except _ABSENT:
        return None
    return LocatedHeaderDir(os.path.realpath(found), _found_via(found))


def find_nvidia_header_directory(libname: str) -> Optional[str]:
    """Return the path of one header set's folder, or None."""
    located = locate_nvidia_header_directory(libname)
    return None if located is None else located.abs_path


@_kept_by(_find_once)
def find_nvidia_binary_utility(utility_name: str) -> Optional[str]:
    """Return a program's path, or None."""
    try:
        return os.path.realpath(_find("tool", utility_name, unknown=ValueError))
    except _ABSENT:
        return None


def locate_bitcode_lib(name: str) -> LocatedBitcodeLib:
    """Return a bitcode library. "device" is libdevice."""
    return LocatedBitcodeLib(name, *_locate("bitcode", name, BitcodeLibNotFoundError))


@_kept_by(_find_once)
def find_bitcode_lib(name: str) -> str:
    """Return a bitcode library's path."""
    return locate_bitcode_lib(name).abs_path


def locate_static_lib(name: str) -> LocatedStaticLib:
    """Return a static library."""
    return LocatedStaticLib(name, *_locate("static", name, StaticLibNotFoundError))


@_kept_by(_find_once)
def find_static_lib(name: str) -> str:
    """Return a static library's path."""
    return locate_static_lib(name).abs_path


@_kept_by(_find_once)
def get_cuda_path_or_home() -> Optional[str]:
    """Return CUDA_PATH, or else CUDA_HOME, as it is set. It warns if they disagree."""
    path, home = os.environ.get("CUDA_PATH"), os.environ.get("CUDA_HOME")
    if path and home and _identity(path) != _identity(home):
        message = f"CUDA_PATH ({path}) and CUDA_HOME ({home}) differ, and CUDA_PATH is used"
        warnings.warn(message, UserWarning, stacklevel=2)
    return path or home or None


def _find(kind: str, name: str, unknown: type[Exception]) -> File:
    try:
        return _find_once(kind, name, _search + _call.caller_records())
    except _errors.UnknownNameError as error:
        raise unknown(str(error)) from None
    except _ABSENT:
        raise
    except _errors.Error as error:
        raise RuntimeError(str(error)) from error


def _locate(kind: str, name: str, missing: type[Exception]) -> tuple[str, str, str]:
    """Return a file's real path, its name and where it was found."""
    try:
        found = _find(kind, name, unknown=ValueError)
    except _ABSENT as error:
        raise missing(str(error)) from None
    return os.path.realpath(found), os.path.basename(found), _found_via(found)


def _found_via(found: File) -> str:
    words = {"wheel": "site-packages", "conda": "conda", "system": "system-ctk-root"}
    return words.get(found.source, "CUDA_PATH")


def _library_found_via(library: Library) -> str:
    # "conda" and "CUDA_PATH" promise a file below that variable's folder, and CuPy asserts it.
    variables = {"conda": ["CONDA_PREFIX"], "CUDA_PATH": ["CUDA_PATH", "CUDA_HOME"]}
    via = _found_via(library)
    if via == "site-packages" or any(_is_below(library, name) for name in variables.get(via, ())):
        return via
    return "system-search"


def _is_below(file: File, variable: str) -> bool:
    root = os.environ.get(variable, "")
    return bool(root) and _identity(file.path).startswith(os.path.join(_identity(root), ""))


def _identity(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
