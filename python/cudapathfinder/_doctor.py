"""The doctor's round trip: the library says what to try, we try it, and the library judges."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from . import _call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._types import Records, Reply


def examine(
    records: Records,
    imports: bool,
    show: Callable[[str], None] | None = None,
    program: Sequence[str] = (),
) -> Reply:
    """Return the reply of the command `doctor`.

    `show` takes the lines of progress, and `program` is the command to watch.
    """
    # A frozen program's executable is no Python, and an embedded Python may not know of one.
    if not imports or not sys.executable or getattr(sys, "frozen", False):
        return _ask(records)
    with _scratch_folder() as folder:
        while True:
            reply = _ask((*records, "trials", folder))
            if "watch" not in reply and "trial" not in reply:
                return reply
            from . import _trials

            if "watch" in reply:
                _trials.watch(list(program), reply["watch"][0])
            _trials.run(reply, show or (lambda progress: None))


@contextmanager
def _scratch_folder() -> Iterator[str]:
    import shutil
    import tempfile

    folder = tempfile.mkdtemp(prefix="cudapathfinder-")
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _ask(records: Records) -> Reply:
    """Ask on another thread, since Python raises KeyboardInterrupt only once a call has ended."""
    outcomes: list[Reply | BaseException] = []

    def ask() -> None:
        try:
            outcomes.append(_call.ask("command", records))
        except BaseException as error:
            outcomes.append(error)

    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)  # On Windows, a wait with no limit can't be interrupted.
    if isinstance(outcomes[0], BaseException):
        raise outcomes[0]
    return outcomes[0]
