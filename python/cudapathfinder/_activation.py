"""What the file that `cudapathfinder activate` writes calls, as a package is first imported.

Files that earlier releases wrote call it too, so its name and its arguments are fixed.
"""

from . import _call

# Python reads a venv's .pth files twice, and so installs the hook twice.
_done: "set[str]" = set()


def preload(version: int, entry: str) -> None:
    """Load what an entry of the activation file asks for. Trouble never stops the import."""
    if entry in _done:
        return
    _done.add(entry)
    try:
        _call.ask("activated", ("format", str(version), "entry", entry))
    except (OSError, ValueError) as error:
        _call.warn(f"cudapathfinder could not preload for an activated package: {error}")
