"""What preload_for, import_extension and choose do when the search itself can't run.

A failed search says nothing of any build, so the real loader decides, and the user is warned.
"""

from . import _call
from ._errors import ResolverError


def warning_for(error: OSError) -> "str | None":
    """Return the warning for a search that could not run, or None for any other error."""
    if not isinstance(error, ResolverError):
        return None
    return f"Nothing was preloaded, because cudapathfinder's search failed: {error}"


def first_that_loads(paths: "tuple[str, ...]", error: OSError) -> str:
    """Return the first binary that the loader accepts, if `error` is that of a failed search."""
    if not isinstance(error, ResolverError):
        raise error
    import ctypes

    for path in paths:
        try:
            ctypes.CDLL(path)
        except OSError:
            continue
        _call.warn(f"{path} was taken as the first build that loads. {warning_for(error)}")
        return path
    raise error
