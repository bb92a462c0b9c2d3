"""import_extension: find the builds' files, take one, load what it wants, and import it."""

import sys

from . import _call
from ._modules import absolute_name, file_of, is_binary, no_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from ._errors import ExtensionError
    from ._types import Records, Reply

_LAST_WORD = _call.LAST_WORD_IMPORT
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
    files = {name: file for name in names if (file := file_of(name)) is not None}
    absent = [no_module(name) for name in names if name not in files]
    if not files:
        raise _failure(names, absent)
    if not _call.is_supported():
        from ._platform import no_cuda

        return _import(_import_any(list(files), [*absent, no_cuda()]))
    if len(names) == 1:
        name, warnings = names[0], _import_build(names[0], files[names[0]], also + search)
    else:
        _import_packages(files)
        name, warnings = _import_best(names, files, also, search)
    for warning in warnings:
        _call.warn(warning)
    if not warnings and is_binary(files[name]):
        _taken[request] = name
    return _import(name)


def _absolute_name(module: str, package: str) -> str:
    try:
        return absolute_name(module, package)
    except ImportError as error:
        raise _failure([module], [str(error)]) from None


def _import_packages(files: "dict[str, str]") -> None:
    """Import the builds' packages. What those load, such as a framework, bears on the choice."""
    for package in dict.fromkeys(name.rpartition(".")[0] for name in files):
        if package and package not in sys.modules:
            try:
                _import(package)
            except (ImportError, OSError):
                continue  # It may need the preload. Importing the build tries it again.


def _import_best(
    names: "list[str]", files: "dict[str, str]", also: "Records", search: "Records"
) -> "tuple[str, list[str]]":
    """Try the builds in the search's order. Return the one that imports, and the warnings."""
    try:
        order = _call.ask("builds", (*_build_records(names, files), *also, *search, *_LAST_WORD))
    except OSError as error:
        return _import_unsearched(names, files, search, error)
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


def _import_unsearched(
    names: "list[str]", files: "dict[str, str]", search: "Records", error: OSError
) -> "tuple[str, list[str]]":
    """Stand in for _import_best, where the search has failed."""
    from ._fallback import may_take_any

    warning = _failed_search(names, error)
    if not may_take_any(names, search):
        raise _failure(names, [str(error)], error) from error
    # No second build may join one that is loaded.
    loaded = [name for name in files if name in sys.modules and is_binary(files[name])]
    name = _import_any(loaded or list(files), [str(error)], error)
    return name, [f"{name} was taken as the first build that imports. {warning}"]


def _build_records(names: "list[str]", files: "dict[str, str]") -> "Records":
    records: Records = ()
    for name in names:
        if is_binary(files.get(name, "")):
            records += (*_call.path_records("binary", (files[name],)), "form", "compiled")
        else:
            records += ("binary", name, "form", "python" if name in files else "absent")
    return records


def _import_build(name: str, file: str, records: "Records") -> "list[str]":
    """Preload for a module's file, if it is a binary, import the module, and return the warnings.

    What the search objects to explains a failure of the import, and otherwise is only a warning.
    """
    if not is_binary(file):
        _import_after(name, {})
        return []
    replies: list[Reply] = []

    def import_it(reply: "Reply") -> None:
        replies.append(reply)
        _import_after(name, reply)

    try:
        _call.ask(
            "load", _call.path_records("binary", (file,)) + records + _LAST_WORD, then=import_it
        )
    except OSError as error:
        if replies:  # It is the module's own.
            raise
        warning = _failed_search([name], error)
        _import_after(name, {}, error)
        return [warning]
    return replies[0].get("later-warning", [])


def _import_after(name: str, reply: "Reply", search_error: "OSError | None" = None) -> None:
    """Import a module. Should that fail, its preload's reply or error explains why."""
    try:
        _import(name)
    except ImportError as error:
        explanations = [search_error] if search_error else _explanations(reply)
        cause = explanations[0] if explanations else error
        # Without its preload, the import may stop at some other library, which is installed.
        said = f"So the preload was not complete, and then: {error}" if explanations else str(error)
        raise _failure([name], [*map(str, explanations), said], cause) from cause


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


def _failure(
    names: "list[str]", reasons: "list[str]", cause: "Exception | None" = None
) -> "ExtensionError":
    from ._errors import ExtensionError

    error = ExtensionError(
        f"can't import {' or '.join(names)}: " + "\n".join(reasons), name=names[0]
    )
    error.missing, error.fixes = getattr(cause, "missing", ()), getattr(cause, "fixes", ())
    return error
