"""A temporary folder that is removed however its work ends, short of SIGKILL."""

from __future__ import annotations

import contextlib
import os
import signal
import tempfile
from collections.abc import Iterator


@contextlib.contextmanager
def scratch_folder(prefix: str, parent: str | None = None) -> Iterator[str]:
    with exiting_on_signals():
        folder = tempfile.TemporaryDirectory(prefix=prefix, dir=parent)
        try:
            yield os.path.abspath(folder.name)
        finally:
            try:
                folder.cleanup()
            except (KeyboardInterrupt, SystemExit):  # The first signal came during the removal.
                folder.cleanup()
                raise


@contextlib.contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Turn the first signal that would end the process into an exception, and ignore the rest."""
    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    fatal = (signal.SIG_DFL, signal.default_int_handler)
    before = {each: signal.getsignal(each) for each in numbers if signal.getsignal(each) in fatal}

    def leave(number: int, _frame: object) -> None:
        for each in before:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    try:
        try:
            for number in before:
                signal.signal(number, leave)
        except ValueError:  # Only the main interpreter's main thread may set a handler.
            before.clear()
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
