"""import_extension: find the builds' files, take one, load what it wants, and import it.

This is on a package's first line, so it does without importlib.util, which is slow to import.
"""

import sys

from . import _call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

    from ._errors import ExtensionError
    from ._types import Records, Reply

_BINARY_SUFFIXES = (".so", ".pyd")
_LAST_WORD = ("last-word", "import")
_ATTEMPT_KEYS = ("index", "preload", "late", "doubt")
# The extension that each request gave with no warning. A load can't be undone, so that holds.
_taken: "dict[Records, str]" = {}


def import_first(modules: "tuple[str, ...]", also: "Records", search: "Records") -> "ModuleType":
    """Import the first of some builds that would run."""
    if not modules:
        raise TypeError("import_extension() needs at least one module")
    package = _call.package_of(_call.find_caller()[0])
    names = [_absolute_name(module, package) for module in modules]
    request = (*names, *also, *search)
    if _taken.get(request) in sys.modules:
        return _import(_taken[request])
    files = {name: file for name in names if (file := _file_of(name)) is not None}
    absent = [f"No module named {name!r}." for name in names if name not in files]
    if not files:
        raise _failure(names, absent)
    if not _call.is_supported():
        from ._platform import no_cuda

        return _import(_import_any(list(files), [*absent, no_cuda()]))
    name = names[0] if len(names) == 1 else _imported_build(files)
    if name is None:
        name, warnings = _import_best(names, files, also, search)
    else:
        warnings = _import_build(name, files[name], also + search)
    for warning in warnings:
        _call.warn(warning)
    if not warnings and _is_binary(files[name]):
        _taken[request] = name
    return _import(name)


def _imported_build(files: "dict[str, str]") -> "str | None":
    """Import the builds' packages, and return a build that is then imported: no second may join it.

    What a package loads, such as a framework, bears on the choice.
    """
    for package in dict.fromkeys(name.rpartition(".")[0] for name in files):
        if package and package not in sys.modules:
            try:
                _import(package)
            except (ImportError, OSError):
                continue  # It may need the preload. Importing the build tries it again.
    return next((name for name in files if name in sys.modules and _is_binary(files[name])), None)


def _import_best(
    names: "list[str]", files: "dict[str, str]", also: "Records", search: "Records"
) -> "tuple[str, list[str]]":
    """Try the builds in the search's order. Return the one that imports, and the warnings."""
    try:
        order = _call.ask("builds", (*_build_records(names, files), *also, *search, *_LAST_WORD))
    except OSError as error:
        warning = _failed_search(names, error)
        name = _import_any(list(files), [str(error)], error)
        return name, [f"{name} was taken as the first build that imports. {warning}"]
    failure = None
    for index, preload, late, doubt in zip(*(order.get(key, ()) for key in _ATTEMPT_KEYS)):
        name = names[int(index)]
        file = files[name] if preload == "1" else ""
        try:
            warnings = _import_build(name, file, also + search if late == "1" else search)
        except ImportError as error:
            failure = error
        else:
            return name, [doubt] if doubt else warnings
    if failure is not None and "passed-over" not in order:
        raise failure
    explanation = _explanations(order)[0]
    raise _failure(names, [str(explanation)], explanation) from explanation


def _build_records(names: "list[str]", files: "dict[str, str]") -> "Records":
    records: Records = ()
    for name in names:
        if _is_binary(files.get(name, "")):
            records += (*_call.path_records("binary", (files[name],)), "form", "compiled")
        else:
            records += ("binary", name, "form", "python" if name in files else "absent")
    return records


def _import_build(name: str, file: str, records: "Records") -> "list[str]":
    """Preload for a module's file, if it is a binary, import the module, and return the warnings.

    What the search objects to explains a failure of the import, and otherwise is only a warning.
    """
    reply: Reply = {}
    search_error = None
    try:
        if _is_binary(file):
            reply = _call.ask("load", _call.path_records("binary", (file,)) + records + _LAST_WORD)
    except OSError as error:
        reply, search_error = {"later-warning": [_failed_search([name], error)]}, error
    try:
        _import(name)
    except ImportError as error:
        explanations = [search_error] if search_error else _explanations(reply)
        cause = explanations[0] if explanations else error
        # Without its preload, the import may stop at some other library, which is installed.
        said = f"So the preload was not complete, and then: {error}" if explanations else str(error)
        raise _failure([name], [*map(str, explanations), said], cause) from cause
    return reply.get("later-warning", [])


def _failed_search(names: "list[str]", error: OSError) -> str:
    """Return the warning for a search that could not run. Any other error is the call's."""
    from ._fallback import warning_for

    warning = warning_for(error)
    if warning is not None:
        return warning
    if isinstance(error, ValueError):
        raise error  # A mistake in the call, which no fallback should hide.
    raise _failure(names, [str(error)], error) from error


def _explanations(reply: "Reply") -> "list[OSError]":
    from ._errors import passed_over_in

    return list(passed_over_in(reply))


def _import_any(names: "list[str]", reasons: "list[str]", cause: "Exception | None" = None) -> str:
    """Return the first build that imports with no preload. `reasons` say why none was made."""
    errors = []
    for name in names:
        try:
            _import(name)
        except ImportError as error:
            errors.append(error)
        else:
            return name
    cause = cause or errors[-1]
    raise _failure(names, [*map(str, errors), *reasons], cause) from cause


def _import(name: str) -> "ModuleType":
    __import__(name)
    return sys.modules[name]


def _is_binary(file: str) -> bool:
    return file.endswith(_BINARY_SUFFIXES)


def _absolute_name(module: str, package: str) -> str:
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
        raise _failure([module], [f"This relative name {where}."])
    return ".".join([*parents[: len(parents) - dots + 1], rest])


def _file_of(name: str) -> "str | None":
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
            _import(parent)
            spec = finder.find_spec(name, path)
        if spec is not None:
            return spec
    return None


def _failure(
    names: "list[str]", reasons: "list[str]", cause: "Exception | None" = None
) -> "ExtensionError":
    from ._errors import ExtensionError

    error = ExtensionError(
        f"can't import {' or '.join(names)}: " + "\n".join(reasons), name=names[0]
    )
    error.missing, error.fixes = getattr(cause, "missing", ()), getattr(cause, "fixes", ())
    return error
