"""What PyInstaller must put into a bundle. It is imported only while one is being built."""

from __future__ import annotations

import os
import re
from importlib import metadata

from .. import _call, _errors
from .._call import File

VARIABLE = "CUDAPATHFINDER_BUNDLE"
_KINDS = ("library", "headers", "tool", "bitcode", "static")


def hook_dirs() -> list[str]:
    """Tell PyInstaller where the hook is."""
    return [os.path.dirname(__file__)]


def own_library() -> list[tuple[str, str]]:
    """Return our library and its folder in the bundle. A platform without CUDA has none."""
    return [(_call.LIBRARY, "cudapathfinder")] if _call.is_supported() else []


def wheel_files() -> list[tuple[str, str]]:
    """Return each file of the CUDA wheels to bundle, and its folder in the bundle.

    The dist-info folders are among them, since they tell each file's major and version.
    """
    names = os.environ.get(VARIABLE, "").replace(",", " ").split()
    if names == ["none"] or not _call.is_supported():
        return []
    wheels = _wheels_by_component()
    chosen = _wheels_for(names, wheels) if names else set().union(*wheels.values())
    return [
        (str(file.locate()), file.parent.as_posix())
        for name in sorted(chosen)
        for file in metadata.files(name) or ()
        if file.parts[0] != ".." and file.suffix not in (".py", ".pyc")
        if os.path.isfile(file.locate())
    ]


def _wheels_by_component() -> dict[str, set[str]]:
    """Return the names of the wheels that searches in this environment end in."""
    installed: dict[str, list[metadata.Distribution]] = {}
    for wheel in metadata.distributions():
        installed.setdefault(wheel.version, []).append(wheel)
    wheels: dict[str, set[str]] = {}
    for kind in _KINDS:
        for name in _call.ask("names", ("kind", kind))["name"]:
            try:
                reply = _call.ask("find", ("kind", kind, "name", name, "partial", "1"))
            except (_errors.NotFoundError, _errors.ConflictError, _errors.LoadError):
                continue
            found = File._read(reply, 0)
            # A wheel that merely carries a copy, as torch does, gives it no version.
            if found.source == "wheel" and found.version:
                for wheel in installed.get(found.version, ()):
                    if _has(wheel, found.path):
                        wheels.setdefault(name.lower(), set()).add(_normal(wheel.metadata["Name"]))
    return wheels


def _has(wheel: metadata.Distribution, path: str) -> bool:
    """Tell whether a wheel installed a file, or any in a folder."""
    paths = (os.path.normpath(file.locate()) for file in wheel.files or ())
    return any(each == path or each.startswith(path + os.sep) for each in paths)


def _wheels_for(names: list[str], wheels: dict[str, set[str]]) -> set[str]:
    """Return the wheels of some components, and the CUDA wheels that those require."""
    if missing := [name for name in names if name.lower() not in wheels]:
        raise _errors.NotFoundError(
            f"{VARIABLE} names {', '.join(missing)}, which no installed wheel supplies. "
            f"The wheels here supply: {', '.join(sorted(wheels)) or 'nothing'}."
        )
    todo = [wheel for name in names for wheel in wheels[name.lower()]]
    left = set().union(*wheels.values())
    chosen = set()
    for wheel in todo:
        if wheel in left:
            left.remove(wheel)
            chosen.add(wheel)
            todo += map(_normal, metadata.requires(wheel) or ())
    return chosen


def _normal(requirement: str) -> str:
    """Return the name that a requirement starts with, spelt as names are compared."""
    return re.sub(r"[-_.]+", "-", re.split(r"[^-\w.]", requirement)[0]).lower()
