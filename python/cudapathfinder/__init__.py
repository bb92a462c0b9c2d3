"""Find CUDA's libraries however they were installed, and load a set that fits.

    import cudapathfinder
    cudapathfinder.preload("cublas")

Every search takes four keywords:

cuda    the major: 12, "12", "cu12" or "12.4"
prefer  "wheels" or "system"
roots   folders to search first
beside  a loaded library's name, a path or a result, whose major and install come first
"""

__version__ = "0.1.0"

# Other packages import this on their first line, so it imports next to nothing: annotations are
# strings, and what a successful load doesn't need is imported on first use.
from . import _call
from ._call import File, Headers, Library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ._errors import (
        ConflictError,
        Error,
        LoadError,
        MismatchWarning,
        NotFoundError,
        OtherMajorError,
        ResolverError,
        UnknownNameError,
        UnsupportedPlatformError,
    )
    from ._locator import Locator
    from ._types import Beside, Major, Path, Prefer, Records, Roots, Scope

__all__ = [
    "ConflictError",
    "Error",
    "File",
    "Headers",
    "Library",
    "LoadError",
    "Locator",
    "MismatchWarning",
    "NotFoundError",
    "OtherMajorError",
    "ResolverError",
    "UnknownNameError",
    "UnsupportedPlatformError",
    "cuda_home",
    "explain",
    "find_bitcode",
    "find_headers",
    "find_library",
    "find_static",
    "find_tool",
    "has_driver",
    "load_library",
    "preload",
    "preload_for",
]


def preload(
    *names: str,
    optional: bool = False,
    scope: "Scope" = "global",
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> "tuple[Library, ...]":
    """Load libraries, with all that they need, and return them in the order asked.

    A name is a component, such as "cublas", or a file name. The whole set is checked before the
    first load. With `optional`, a name that is absent, or needs something absent, is passed over.
    """
    search = _call.search_records(cuda, prefer, roots, beside)
    return _load(_call.name_records(names) + _call.scope_record(scope) + search, optional)


def preload_for(
    *binaries: "Path",
    also: "str | Iterable[str]" = (),
    optional: bool = False,
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> "tuple[Library, ...]":
    """Load the CUDA libraries that extension modules want, without loading the extensions.

    `also` names libraries that they open late, which their files don't reveal.
    """
    names = _call.name_records((also,) if isinstance(also, str) else tuple(also))
    search = _call.search_records(cuda, prefer, roots, beside)
    return _load(_call.path_records("binary", binaries) + names + search, optional)


def load_library(
    name: str,
    *,
    scope: "Scope" = "local",
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> Library:
    """Load one library, with all that it needs, for use through its `cdll` or `handle`."""
    search = _call.search_records(cuda, prefer, roots, beside)
    return _load(_call.name_records((name,)) + _call.scope_record(scope) + search, False)[0]


def find_library(
    name: str,
    *,
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> Library:
    """Return the library that a load would use. Nothing is loaded."""
    return Library._read(_find("library", (name,), cuda, prefer, roots, beside), 0)


def find_headers(
    *names: str,
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> Headers:
    """Return header sets of one major, with every folder that a compile against them needs."""
    if not names:
        raise TypeError("find_headers() needs at least one name")
    return Headers._read(_find("headers", names, cuda, prefer, roots, beside), 0)


def find_tool(
    name: str,
    *,
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> File:
    """Return a program, such as "nvcc" or "ptxas"."""
    return File._read(_find("tool", (name,), cuda, prefer, roots, beside), 0)


def find_bitcode(
    name: str,
    *,
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> File:
    """Return a bitcode library. "device" is libdevice."""
    return File._read(_find("bitcode", (name,), cuda, prefer, roots, beside), 0)


def find_static(
    name: str,
    *,
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> File:
    """Return a static library, such as "cudadevrt"."""
    return File._read(_find("static", (name,), cuda, prefer, roots, beside), 0)


def cuda_home(
    *,
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> str:
    """Return a root that nvcc, CMake and setup.py accept.

    That is a toolkit's own where it is whole, and otherwise a folder of links in the user's cache.
    """
    return _call.ask("home", _call.search_records(cuda, prefer, roots, beside))["path"][0]


def has_driver() -> bool:
    """Tell whether the NVIDIA driver's library is installed, without loading it."""
    return _call.is_supported() and _call.ask("driver", ())["ok"] == ["1"]


def explain(
    *names: str,
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
) -> str:
    """Say what `preload` would do with these names, and why. Nothing is loaded."""
    search = _call.search_records(cuda, prefer, roots, beside)
    return _call.ask("explain", _call.name_records(names) + search)["text"][0]


def _find(
    kind: str,
    names: "tuple[str, ...]",
    cuda: "Major",
    prefer: "Prefer",
    roots: "Roots",
    beside: "Beside",
) -> "dict[str, list[str]]":
    search = _call.search_records(cuda, prefer, roots, beside)
    return _call.ask("find", ("kind", kind, *_call.name_records(names), *search))


# A load can't be undone, so its answer holds for good. A miss is never kept: pip may cure it.
_loads: "dict[Records, tuple[Library, ...]]" = {}


def _load(records: "Records", optional: bool) -> "tuple[Library, ...]":
    libraries = _loads.get(records)
    if libraries is not None:
        return libraries
    if optional and not _call.is_supported():
        return ()
    reply = _call.ask("load", (*records, "optional", "1" if optional else "0"))
    libraries = tuple(Library._read(reply, i) for i in range(len(reply.get("name", ()))))
    if "passed-over" not in reply:
        _loads[records] = tuple(library._as_loaded() for library in libraries)
    for message in reply.get("warning", ()):
        import warnings

        from ._errors import MismatchWarning

        warnings.warn(message, MismatchWarning, stacklevel=3)
    return libraries


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "Locator":
            from . import _locator as module
        else:
            from . import _errors as module
        value = globals()[name] = getattr(module, name)
        return value

    def __dir__() -> "list[str]":
        return [*__all__, "__version__"]
