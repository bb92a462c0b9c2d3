"""Finds the files of modules that are named in a call, without importing them.

This is on a package's first line, so it does without importlib.util, which is slow to import.
"""

import sys

from . import _call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from importlib.machinery import ModuleSpec

    from ._types import Path

_BINARY_SUFFIXES = (".so", ".pyd")


def files_for(
    binaries: "Iterable[Path]", optional: bool
) -> "tuple[list[Path], list[tuple[str, str]]]":
    """Return preload_for's binaries as paths, and a reason for each module that is absent."""
    paths: list[Path] = []
    absent = []
    for binary in binaries:
        if not _call.names_a_module(binary):
            paths.append(binary)
            continue
        name = _callers_module(str(binary))
        file = file_of(name)
        if file is None:
            absent.append(("not-found", no_module(name)))
        elif is_binary(file):
            paths.append(file)
    if absent and not optional:
        from ._errors import error_of

        raise error_of(*absent[0])
    return paths, absent


def _callers_module(module: str) -> str:
    try:
        return absolute_name(module, _call.package_of(_call.find_caller()[0]))
    except ImportError as error:
        raise ValueError(f"{module!r} names no module. {error}") from None


def no_module(name: str) -> str:
    return f"No module named {name!r}."


def is_binary(file: str) -> bool:
    return file.endswith(_BINARY_SUFFIXES)


def absolute_name(module: str, package: str) -> str:
    if not isinstance(module, str):
        raise TypeError(f"a module's name must be a str, not {type(module).__name__}")
    rest = module.lstrip(".")
    if not all(rest.split(".")) or "/" in rest or "\\" in rest:
        raise ValueError(f'{module!r} is not the name of a module, such as "._core"')
    dots = len(module) - len(rest)
    if not dots:
        return module
    parents = package.split(".") if package else []
    if dots > len(parents):
        where = f"reaches above the package {package}" if package else "is used outside a package"
        raise ImportError(f"This relative name {where}.")
    return ".".join([*parents[: len(parents) - dots + 1], rest])


def file_of(name: str) -> "str | None":
    """Return a module's file: "" if it has none, and None if there is no such module."""
    if name in sys.modules:
        module = sys.modules[name]
        file = getattr(module, "__file__", None)
        return None if module is None else file if isinstance(file, str) else ""
    spec = _find_spec(name)
    return None if spec is None else spec.origin or ""


def _find_spec(name: str) -> "ModuleSpec | None":
    """Find a module without importing its package, which might import the module too soon."""
    parent = name.rpartition(".")[0]
    path = None
    if parent:
        if parent in sys.modules:
            path = getattr(sys.modules[parent], "__path__", None)
        else:
            path = getattr(_find_spec(parent), "submodule_search_locations", None)
        if path is None:
            return None
    for finder in sys.meta_path:
        try:
            spec = finder.find_spec(name, path) if hasattr(finder, "find_spec") else None
        except (KeyError, ModuleNotFoundError):
            # A namespace package can be found only once its parent is imported.
            if not parent:
                raise
            __import__(parent)
            spec = finder.find_spec(name, path)
        if spec is not None:
            return spec
    return None
