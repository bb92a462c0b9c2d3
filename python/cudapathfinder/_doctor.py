"""The doctor's round trip: the library says what to try, we try it, and the library judges."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence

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
        return ask(records)
    records += ("trials", "1")
    while True:
        reply = ask(records)
        if "watch" not in reply and "trial" not in reply:
            return reply
        if "watch" in reply:
            from ._watch import watch

            records += _records_of(reply["watch"][0], watch(list(program), {}))
        if "trial" in reply:
            from ._trials import run

            for name, facts in run(reply, show or (lambda progress: None)).items():
                records += _records_of(name, facts)


def _records_of(trial: str, facts: list[str]) -> Records:
    key = f"facts {trial}"
    return tuple(item for field in facts for item in (key, field))


def split_path() -> tuple[list[str], list[str]]:
    """Return the entries of sys.path that the environment gives, and the user's working folders.

    Python puts the latter first, where a script that is named like a package would hide it.
    """
    entries = [entry for entry in sys.path if isinstance(entry, str) and "\0" not in entry]
    main = getattr(sys.modules.get("__main__"), "__file__", None) or ""
    try:
        folders = (os.getcwd(), os.path.dirname(os.path.realpath(main)) if main else "")
    except OSError:  # The working directory has been deleted.
        folders = ("", "")
    is_added = not getattr(sys.flags, "safe_path", sys.flags.isolated)
    working = entries[:1] if is_added and entries[:1] and entries[0] in folders else []
    rest = entries[len(working) :]
    return [entry for entry in rest if entry], working + [entry for entry in rest if not entry]


def ask(records: Records) -> Reply:
    """Return a command's reply, with the working folder last on the path that it examines."""
    installed, working = split_path()
    python = _call.describe_python(installed + working)
    if os.name != "nt":
        return _call.ask("command", records, python)
    # On Windows Go runs in this process, and Python raises KeyboardInterrupt only once it is done.
    import threading

    outcomes: list[Reply | BaseException] = []

    def wait() -> None:
        try:
            outcomes.append(_call.ask("command", records, python))
        except BaseException as error:
            outcomes.append(error)

    # An isolated subinterpreter allows no daemon.
    may_be_daemon = getattr(sys.modules["_thread"], "daemon_threads_allowed", lambda: True)()
    thread = threading.Thread(target=wait, daemon=may_be_daemon)
    thread.start()
    while thread.is_alive():
        thread.join(0.1)  # A wait with no limit can't be interrupted.
    if isinstance(outcomes[0], BaseException):
        raise outcomes[0]
    return outcomes[0]
