"""Any PEP 517 backend, with its hooks run as under `cudapathfinder run --build`.

[build-system]
build-backend = "cudapathfinder.build:mesonpy"
"""

from __future__ import annotations

import functools
import os
import pkgutil
import re
import sys
from collections.abc import Callable
from typing import Any

from . import _call, find_tool

_HOOK = re.compile(r"(get_requires_for_|prepare_metadata_for_)?build_(wheel|editable|sdist)")


class _Backend:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        complaints = _use_cuda()  # A backend may read the variables as it is imported.
        if _HOOK.fullmatch(attribute):
            hook = getattr(pkgutil.resolve_name(self._name), attribute)
            return hook if attribute.endswith("sdist") else _complaining(hook, complaints)
        found = pkgutil.resolve_name(f"{self._name}.{attribute}")
        return _Backend(f"{self._name}.{attribute}") if hasattr(found, "build_wheel") else found


def __getattr__(name: str) -> _Backend:
    if name.startswith("_"):
        raise AttributeError(name)
    return _Backend(name.replace("__", "."))  # uv takes no dot after the colon.


@functools.cache
def _use_cuda() -> str:
    """Set the variables of a build, and return what is wrong with its compiler, if anything."""
    records = ("command", "run", "build", "1", "interpreter", sys.executable)
    try:
        reply = _call.ask("command", records)
        if "variable" not in reply:  # With no CUDA at all, the fix to give is nvcc's.
            find_tool("nvcc")
    except OSError as error:
        return f"cudapathfinder: {error}\n"
    os.environ.update(zip(reply.get("variable", ()), reply.get("value", ())))
    return "".join(reply.get("stderr", ()))


def _complaining(hook: Callable[..., Any], complaints: str) -> Callable[..., Any]:
    """Say what is wrong, and go on. Only the project knows whether it can be built without nvcc."""

    @functools.wraps(hook)  # A frontend may look at its signature.
    def call(*arguments: Any, **keywords: Any) -> Any:
        if complaints:
            where = "An isolated build gets its wheels from `requires` in [build-system]."
            print(complaints + where, file=sys.stderr, flush=True)
        return hook(*arguments, **keywords)

    return call
