"""The modules that an application imports through import_extension, which PyInstaller can't see."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType
from typing import Any

FUNCTION = "import_extension"


def add_to(graph: Any) -> None:
    """Add them to PyInstaller's graph of modules. What is added may call import_extension too."""
    seen: set[str] = set()
    while unseen := [node for node in graph.iter_graph() if node.identifier not in seen]:
        for node in unseen:
            seen.add(node.identifier)
            for name in _imported_by(node, graph):
                # A build may be absent, and a guess may be no module at all.
                with contextlib.suppress(ImportError):
                    graph.import_hook(name, node, level=0)


def _imported_by(node: Any, graph: Any) -> list[str]:
    """Return the absolute names that a module gives to import_extension, or else may give."""
    code = getattr(node, "code", None)
    top = node.identifier.partition(".")[0]
    if code is None or top == "cudapathfinder" or not _mentions_function(code):
        return []
    names = _literal_arguments(node.filename)
    if names is None:
        folders = getattr(graph.find_node(top, create_nspkg=False), "packagepath", None) or ()
        names = [*_strings_in(code), *(n for f in folders for n in _extensions_in(Path(f), top))]
    package = node.identifier if node.packagepath else node.identifier.rpartition(".")[0]
    return list(_absolute(names, package))


def _mentions_function(code: CodeType) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return FUNCTION in code.co_names or any(map(_mentions_function, inner))


def _literal_arguments(file: str) -> list[str] | None:
    """Return the names in a module's calls, or None unless every use is a call that spells them."""
    try:
        nodes = list(ast.walk(ast.parse(Path(file).read_bytes())))
    except (OSError, SyntaxError, ValueError):  # The module has no source.
        return None
    aliases = {n.asname for n in nodes if isinstance(n, ast.alias) and n.name == FUNCTION}
    uses = {
        node
        for node in nodes
        if (isinstance(node, ast.Attribute) and node.attr == FUNCTION)
        or (isinstance(node, ast.Name) and node.id in (FUNCTION, *aliases))
    }
    calls = [node for node in nodes if isinstance(node, ast.Call) and node.func in uses]
    arguments = [argument for call in calls for argument in call.args]
    names = [a.value for a in arguments if isinstance(a, ast.Constant) and isinstance(a.value, str)]
    return names if names and len(calls) == len(uses) and len(names) == len(arguments) else None


def _strings_in(constant: object) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, CodeType):
        yield from _strings_in(constant.co_consts)
    elif isinstance(constant, (tuple, frozenset)):
        for item in constant:
            yield from _strings_in(item)


def _extensions_in(folder: Path, package: str) -> Iterator[str]:
    for file in folder.rglob("*"):
        stem, dot, suffix = file.name.partition(".")
        if dot + suffix in EXTENSION_SUFFIXES:
            yield ".".join([package, *file.parent.relative_to(folder).parts, stem])


def _absolute(names: list[str], package: str) -> Iterator[str]:
    for name in names:
        if all(part.isidentifier() for part in name.lstrip(".").split(".")):
            with contextlib.suppress(ImportError):  # It reaches above the package.
                yield resolve_name(name, package)
