"""What the calls that can do without the search do when it can't run.

A failed search says nothing of any build, so the real loader decides, and the user is warned.
"""

from . import _call
from ._call import Libraries
from ._errors import ResolverError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sized

    from ._types import Records


def warning_for(error: OSError) -> "str | None":
    """Return the warning for a search that could not run, or None for any other error."""
    if not isinstance(error, ResolverError):
        return None
    return f"Nothing was preloaded, because cudapathfinder's search failed: {error}"


def nothing_loaded(error: OSError) -> Libraries:
    """Warn, and return an empty result, if `error` is that of a failed search."""
    warning = warning_for(error)
    if warning is None:
        raise error
    _call.warn(warning)
    return Libraries()._passing_over([("resolver", str(error))])


def may_take_any(builds: "Sized", search: "Records") -> bool:
    """Tell whether the loader may choose. Only the search can tell which build suits `cuda=`."""
    return len(builds) == 1 or "cuda" not in search[::2]


def first_that_loads(paths: "tuple[str, ...]", error: OSError, search: "Records") -> str:
    """Return the first binary that the loader accepts, if `error` is that of a failed search."""
    if not isinstance(error, ResolverError) or not may_take_any(paths, search):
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
