"""What PyInstaller must put into a bundle. It is imported only while one is being built."""

from __future__ import annotations

import os
import re
from importlib import metadata

from .. import _call, _errors
from .._results import File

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
    installed = list(metadata.distributions())
    wheels: dict[str, set[str]] = {}
    for kind in _KINDS:
        for name in _call.ask("names", ("kind", kind))["name"]:
            try:
                reply = _call.ask("find", ("kind", kind, "name", name, "partial", "1"))
            except (_errors.NotFoundError, _errors.ConflictError, _errors.LoadError):
                continue
            if owners := _owners(File._read(reply, 0), installed):
                wheels.setdefault(name.lower(), set()).update(owners)
    return wheels


def _owners(found: File, installed: list[metadata.Distribution]) -> set[str]:
    # A wheel that merely carries a copy, as torch does, gives it no version, and is left out.
    if found.source != "wheel":
        return set()
    inside = os.path.join(found.path, "")  # A header set's path is a folder.
    return {
        _normal(wheel.metadata["Name"])
        for wheel in installed
        if wheel.version == found.version
        for file in wheel.files or ()
        if os.path.join(os.path.normpath(file.locate()), "").startswith(inside)
    }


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
