"""What the file that `cudapathfinder activate` writes calls, as a package is about to be imported.

Files that earlier releases wrote call it too, so its name and its first two arguments are fixed.
"""

from . import _call

# The hook that may still ask for each entry. Python reads a venv's .pth files twice, and so
# installs two.
_hooks: "dict[str, object]" = {}
_NOBODY = object()


def preload(version: int, entry: str, hook: object = None) -> None:
    """Load what an entry of the activation file asks for. Trouble never stops the import.

    Where something was missing, the same hook may ask again: the user may have installed it since.
    """
    if _hooks.setdefault(entry, hook) is not hook:
        return
    _hooks[entry] = _NOBODY
    is_whole = False
    try:
        is_whole = _load_all(version, entry)
    finally:  # Ctrl-C, or a warning that was made an error, leaves the work undone too.
        if not is_whole and hook is not None:
            _hooks[entry] = hook


def _load_all(version: int, entry: str) -> bool:
    try:
        reply = _call.ask("activated", ("format", str(version), "entry", entry))
    except (OSError, ValueError) as error:
        _call.warn(f"cudapathfinder could not preload for an activated package: {error}")
        return False
    return "passed-over" not in reply
