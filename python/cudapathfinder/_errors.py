"""The exceptions and the one warning, and how they are made from a reply."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    Reply = dict[str, list[str]]


class _Advice:
    missing: "tuple[str, ...]" = ()
    """The names of the components that are missing."""
    fixes: "tuple[str, ...]" = ()
    """The commands that cure it."""


class Error(_Advice, OSError):
    """The base of every error that a search or a load can end in."""


class ExtensionError(_Advice, ImportError):
    """`import_extension` failed. `__cause__` is the error of the search, or of the import."""


class NotFoundError(Error):
    """There is no usable copy."""


class ConflictError(Error):
    """There is a copy, but it doesn't fit what is loaded or asked for."""


class OtherMajorError(ConflictError, NotFoundError):
    """It is installed, but not for the CUDA major that was asked for."""


class LoadError(Error):
    """The file is damaged, or the loader refused it."""


class UnknownNameError(Error, ValueError):
    """The name is neither a component nor a file name."""


class UnsupportedPlatformError(Error):
    """NVIDIA ships no CUDA for this platform."""


class ResolverError(Error):
    """cudapathfinder's own library could not be loaded, or could not run the search."""


class MismatchWarning(UserWarning):
    """What was loaded may not be what was meant, though it isn't known to fail."""


# By the "error" record of a reply.
_CLASSES: "dict[str, type[Error]]" = {
    "not-found": NotFoundError,
    "conflict": ConflictError,
    "other-major": OtherMajorError,
    "load": LoadError,
    "unknown-name": UnknownNameError,
    "unsupported": UnsupportedPlatformError,
    "resolver": ResolverError,
    "write": Error,
}

# Tracebacks and pickles then use the public names.
for _class in (*_CLASSES.values(), ExtensionError, MismatchWarning):
    _class.__module__ = __name__.rpartition(".")[0]


def error_in(reply: "Reply") -> Exception:
    kind, message = reply["error"][0], reply["message"][0]
    if kind == "invalid":
        return ValueError(message)
    return error_of(kind, message, reply.get("missing", ()), reply.get("fix", ()))


def passed_over_in(reply: "Reply") -> "tuple[Error, ...]":
    columns = (
        reply.get(f"passed-over-{key}", ()) for key in ("error", "message", "missing", "fixes")
    )
    return tuple(
        error_of(kind, message, missing.split(), fixes.split("\n") if fixes else ())
        for kind, message, missing, fixes in zip(*columns)
    )


def error_of(
    kind: str, message: str, missing: "Iterable[str]" = (), fixes: "Iterable[str]" = ()
) -> Error:
    error = _CLASSES[kind](message)
    error.missing, error.fixes = tuple(missing), tuple(fixes)
    return error
