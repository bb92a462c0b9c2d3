"""Makes `import cuda.pathfinder` give this package's functions, in this process only."""

from __future__ import annotations

import importlib
import sys
import warnings
from importlib.machinery import ModuleSpec
from types import ModuleType

from .. import _call
from .._types import Major
from . import _search
from ._values import DynamicLibNotFoundError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_NAME = "cuda.pathfinder"
# The clients that are built for one major.
_CLIENTS = ("cuda-bindings", "cupy-cuda11x", "cupy-cuda12x", "cupy-cuda13x")

_stand_in: ModuleType | None = None


def install(cuda: Major = None) -> None:
    """Stand in for `cuda.pathfinder`. Call it before importing the packages that use that.

    `cuda` is the major that they get. It defaults to that of the installed cuda-bindings or CuPy.
    """
    global _stand_in
    search = _call.search_records(_major_of_clients() if cuda is None else cuda)
    if cuda is not None and _call.is_supported():
        _call.ask("find", search)  # A bad major is this caller's error, not some client's.
    _search.steer(search)
    _stand_in = _stand_in or _make_stand_in()
    if sys.modules.get(_NAME) not in (None, _stand_in):
        warnings.warn(
            f"{_NAME} was imported before compat.install(), and what imported it keeps using it",
            RuntimeWarning,
            stacklevel=2,
        )
    _register(_NAME, _stand_in)
    # cuda-core imports this private module.
    private = _module(f"{_NAME}._optional_cuda_import")
    vars(private)["_optional_cuda_import"] = _optional_cuda_import
    _register(private.__name__, private)


def _major_of_clients() -> int | None:
    if not _call.is_supported():
        return None
    reply = _call.ask("major", tuple(item for name in _CLIENTS for item in ("for", name)))
    majors = {name: int(major) for name, major in zip(_CLIENTS, reply["cuda"]) if major != "0"}
    if len(set(majors.values())) > 1:
        clients = " and ".join(f"{name} for CUDA {major}" for name, major in sorted(majors.items()))
        _call.warn(f"{clients} are both installed: choose with compat.install(cuda=...)")
        return None
    return next(iter(majors.values()), None)


def _make_stand_in() -> ModuleType:
    compat = sys.modules[__name__.rpartition(".")[0]]
    module = _module(_NAME)
    for name in (*compat.__all__, "__all__", "__version__", "_find_nvidia_header_directory"):
        value = vars(module)[name] = getattr(compat, name)
        if isinstance(value, type):
            value.__module__ = _NAME  # nvmath tells the errors by it.
    return module


def _module(name: str) -> ModuleType:
    """Return an empty package, in which none of the real one's submodules can be found."""
    module = ModuleType(name, "cudapathfinder.compat, standing in.")
    module.__spec__, module.__path__ = ModuleSpec(name, None, is_package=True), []
    return module


def _register(name: str, module: ModuleType) -> None:
    parent, _, child = name.rpartition(".")
    try:
        package = importlib.import_module(parent)
    except ModuleNotFoundError as error:
        if error.name != parent:
            raise
        package = sys.modules[parent] = _module(parent)
    sys.modules[name] = module
    setattr(package, child, module)


def _optional_cuda_import(
    name: str, *, probe_function: Callable[[ModuleType], object] | None = None
) -> ModuleType | None:
    """Return a module, or None if it is missing or its probe finds its library missing."""
    try:
        module = importlib.import_module(name)
        if probe_function:
            probe_function(module)
    except DynamicLibNotFoundError:
        return None
    except ModuleNotFoundError as error:
        if error.name == name:
            return None
        raise
    return module
