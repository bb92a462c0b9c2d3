"""Find CUDA's libraries however they were installed, and load a set that fits.

    import cudapathfinder
    cudapathfinder.preload("cublas")

Every search takes four keywords:

cuda    the major: 12, "12", "cu12" or "12.4"
prefer  "wheels" or "system"
roots   folders to search first
beside  a loaded library's name, a path or a result, whose major and install come first

With no major given, the package that makes the call gets the one that it was built for.
"""

__version__ = "0.1.0"

# Other packages import this on their first line, so it imports next to nothing: annotations are
# strings, and what a successful load doesn't need is imported on first use.
# Each function hands its locals() to _call.search_of, which picks out the search keywords.
import sys

from . import _call
from ._call import File, Headers, Libraries, Library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from . import _types
    from ._diagnosis import Diagnosis, Finding, doctor
    from ._driver import GPU, Driver, driver, gpus
    from ._errors import (
        ConflictError,
        Error,
        ExtensionError,
        LoadError,
        MismatchWarning,
        NotFoundError,
        OtherMajorError,
        ResolverError,
        UnknownNameError,
        UnsupportedPlatformError,
    )
    from ._flags import Flags, flags
    from ._locator import Locator
else:
    _types = _call._types

__all__ = [
    "GPU",
    "ConflictError",
    "Diagnosis",
    "Driver",
    "Error",
    "ExtensionError",
    "File",
    "Finding",
    "Flags",
    "Headers",
    "Libraries",
    "Library",
    "LoadError",
    "Locator",
    "MismatchWarning",
    "NotFoundError",
    "OtherMajorError",
    "ResolverError",
    "UnknownNameError",
    "UnsupportedPlatformError",
    "choose",
    "cuda_home",
    "doctor",
    "driver",
    "explain",
    "find_bitcode",
    "find_headers",
    "find_library",
    "find_static",
    "find_tool",
    "flags",
    "get_include",
    "gpus",
    "has_driver",
    "import_extension",
    "load_library",
    "preload",
    "preload_for",
]


def preload(
    *names: str,
    optional: bool = False,
    scope: "_types.Scope" = "global",
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> Libraries:
    """Load libraries, with all that they need, and return them in the order asked.

    A name is a component, such as "cublas", or a file name, and may give a range: "cudnn>=9.8,<10".
    The whole set is checked before the first load. With `optional`, a name that is absent, or needs
    something absent, is left out, and the result's `passed_over` says why. So are all the names,
    with a warning, if the search itself can't run.
    """
    search = _call.search_of(locals())
    records = _call.name_records(names) + _call.scope_record(scope) + search
    return _loads.get(records) or _load(records, optional)


def preload_for(
    *binaries: "_types.Path",
    also: "_types.Names" = (),
    optional: bool = False,
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> Libraries:
    """Load the CUDA libraries that extension modules want, without loading the extensions.

    Each is a path, or a module of the calling package, such as "._core". `also` names libraries
    that they open late, which their files don't reveal. Where no set passes the checks, it fails
    only if the loader refuses the extension too, and otherwise warns. With `optional`, what is
    absent is left out, and any other trouble is a warning.
    """
    search = _call.search_of(locals())
    names = _call.name_records(also) + search
    if not any(map(_call.names_a_module, binaries)):
        return _load_for(binaries, names, optional)
    from ._modules import files_for

    files, absent = files_for(binaries, optional)
    return (_load_for(files, names, optional) if files else Libraries())._passing_over(absent)


def _load_for(
    binaries: "Sequence[_types.Path]", names: "_types.Records", optional: bool
) -> Libraries:
    # An optional extension may never be imported, so no trial load may stop the caller.
    last_word = _call.LAST_WORD_IMPORT if optional else _call.LAST_WORD_LOAD
    records = _call.path_records("binary", binaries) + names + last_word
    return _load(records, optional, needs_search=False)


def import_extension(
    *modules: str,
    also: "_types.Names" = (),
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> "_types.ModuleType":
    """Load what an extension module wants of CUDA, import the module, and return it.

    A name such as "._core" is relative to the calling package. Several names are alternative
    builds, and the first that would run here is taken. It fails with an ImportError.
    """
    search = _call.search_of(locals())
    from ._extension import import_first

    return import_first(modules, _call.name_records(also), search)


def choose(
    *binaries: "_types.Path",
    also: "_types.Names" = (),
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> str:
    """Return the path of the first of some builds that would run here. Nothing is loaded.

    A build would run if its libraries are here, the driver runs its major, and it has code for the
    GPU. If none would, the error gives each one's reason. With no driver, a build that needs no
    CUDA comes first. If the search itself can't run, the builds are opened in turn.
    """
    search = _call.search_of(locals())
    if not binaries:
        raise TypeError("choose() needs at least one binary")
    paths = _call.path_records("binary", binaries)
    try:
        reply = _call.ask(
            "choose", paths + _call.name_records(also) + search + _call.LAST_WORD_LOAD
        )
        return reply["path"][0]
    except OSError as error:
        if sys.meta_path is None:  # Python is shutting down, and can import nothing.
            raise
        from ._fallback import first_that_loads

        return first_that_loads(paths[1::2], error, search)


def load_library(
    name: str,
    *,
    scope: "_types.Scope" = "local",
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> Library:
    """Load one library, with all that it needs, for use through its `cdll` or `handle`."""
    search = _call.search_of(locals())
    return _load(_call.name_records((name,)) + _call.scope_record(scope) + search, False)[0]


def find_library(
    name: str,
    *,
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> Library:
    """Return the library that a load would use. Nothing is loaded."""
    return Library._read(_find("library", (name,), locals()), 0)


def find_headers(
    *names: str,
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> Headers:
    """Return header sets of one major, with every folder that a compile against them needs."""
    if not names:
        raise TypeError("find_headers() needs at least one name")
    return Headers._read(_find("headers", names, locals()), 0)


def find_tool(
    name: str,
    *,
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> File:
    """Return a program, such as "nvcc" or "ptxas"."""
    return File._read(_find("tool", (name,), locals()), 0)


def find_bitcode(
    name: str,
    *,
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> File:
    """Return a bitcode library. "device" is libdevice."""
    return File._read(_find("bitcode", (name,), locals()), 0)


def find_static(
    name: str,
    *,
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> File:
    """Return a static library, such as "cudadevrt"."""
    return File._read(_find("static", (name,), locals()), 0)


def cuda_home(
    *,
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> str:
    """Return a root that nvcc, CMake and setup.py accept.

    That is a toolkit's own where it is whole, and otherwise a folder of links in the user's cache.
    """
    return _call.ask("home", _call.search_of(locals()))["path"][0]


def has_driver() -> bool:
    """Tell whether the NVIDIA driver's library is installed, without loading it."""
    return _call.is_supported() and _call.ask("driver", ())["ok"] == ["1"]


def get_include() -> str:
    """Return the folder that holds cudapathfinder.h, for building against the C API."""
    import os

    return os.path.join(_call.FOLDER, "include")


def explain(
    *names: str,
    cuda: "_types.Major" = None,
    prefer: "_types.Prefer" = None,
    roots: "_types.Roots" = None,
    beside: "_types.Beside" = None,
) -> str:
    """Say what `preload` would do with these names, and why. Nothing is loaded."""
    search = _call.search_of(locals())
    return _call.ask("explain", _call.name_records(names) + search)["text"][0]


def _find(kind: str, names: "tuple[str, ...]", arguments: "dict[str, object]") -> "_types.Reply":
    return _call.ask(
        "find", ("kind", kind, *_call.name_records(names), *_call.search_of(arguments))
    )


# A load can't be undone, so its answer holds for good. A miss is never kept: pip may cure it.
# The records name the caller, so two packages never get each other's answer.
_loads: "dict[_types.Records, Libraries]" = {}


def _load(records: "_types.Records", optional: bool, needs_search: bool = True) -> Libraries:
    libraries = _loads.get(records)
    if libraries is not None:
        return libraries
    if optional and not _call.is_supported():
        from ._platform import no_cuda

        return Libraries()._passing_over([("unsupported", no_cuda())])
    try:
        reply = _call.ask("load", (*records, "optional", "1" if optional else "0"))
    except OSError as error:
        # While Python is shutting down, it can import nothing.
        if (needs_search and not optional) or sys.meta_path is None:
            raise
        from ._fallback import nothing_loaded

        return nothing_loaded(error)
    libraries = Libraries._read(reply)
    if "passed-over" not in reply:
        _loads[records] = Libraries([library._as_loaded() for library in libraries])
    return libraries


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if name == "Locator":
            from . import _locator as module
        elif name in ("Diagnosis", "Finding", "doctor"):
            from . import _diagnosis as module
        elif name in ("Flags", "flags"):
            from . import _flags as module
        elif name in ("GPU", "Driver", "driver", "gpus"):
            from . import _driver as module
        else:
            from . import _errors as module
        value = globals()[name] = getattr(module, name)
        return value

    def __dir__() -> "list[str]":
        return [*__all__, "__version__"]
