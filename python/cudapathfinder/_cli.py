"""The command line. It passes arguments to the library, prints the answer, and starts programs."""

import os
import sys

from . import _call
from ._cli_arguments import parse, records_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

    from ._types import Records, Reply

    Values = dict[str, list[str]]

PROBLEM, USAGE, INTERRUPTED = 1, 2, 130


def main(argv: "list[str] | None" = None, launcher: str = "") -> int:
    """Run one command, and return the exit status.

    `launcher` is the Python that the user ran, if that has handed the command over to this one.
    """
    words = sys.argv[1:] if argv is None else list(argv)
    try:
        name, values = parse(words)
        records = records_of(name, values) + _surroundings(launcher)
        if not launcher and (python := _chosen_python(name, values)):
            return _hand_over(python, words)
        ask = _ASKERS.get(name, _ask)
        reply = ask(records, values)
        if "active" in reply:
            if python := _active_python(reply):
                return _hand_over(python, words)
            reply = ask((*records, "interpreter", sys.executable), values)
        status = _print(reply)
        return _run(values["program"], reply) if name == "run" and not status else status
    except KeyboardInterrupt:
        return INTERRUPTED
    except (OSError, ValueError) as error:
        _complain(f"cudapathfinder: {error}\n")
        return PROBLEM if isinstance(error, OSError) else USAGE


def _chosen_python(name: str, values: "Values") -> "str | None":
    """Return the Python of --python, or of the command to watch, unless it is this one."""
    if "interpreter" not in values and (name != "doctor" or "program" not in values):
        return None
    from ._cli_python import other_python, python_in

    given = values["interpreter"][0] if "interpreter" in values else python_in(values["program"])
    return other_python(given) if given else None


def _active_python(reply: "Reply") -> "str | None":
    """Return the Python of the environment that the library would rather examine, if it runs."""
    from ._cli_python import other_python

    try:
        python = other_python(reply["active"][0])
    except OSError as error:
        _complain(f"cudapathfinder: the active environment is left out: {error}\n")
        return None
    if python:
        _print(reply)
    return python


def _hand_over(python: str, words: "list[str]") -> int:
    from ._cli_python import hand_over

    return hand_over(python, words)


def _ask(records: "Records", values: "Values") -> "Reply":
    return _call.ask("command", records)


def _ask_check(records: "Records", values: "Values") -> "Reply":
    from ._cli_check import unpacked

    with unpacked(values["wheel"]) as more:
        return _ask(records + more, values)


def _ask_doctor(records: "Records", values: "Values") -> "Reply":
    from ._doctor import examine

    is_terminal = sys.stderr is not None and sys.stderr.isatty()
    show = _complain if is_terminal else None
    return examine(records, "no-import" not in values, show, values.get("program", []))


# The commands for which Python does more than ask.
_ASKERS = {"check": _ask_check, "doctor": _ask_doctor}


def _run(program: "list[str]", reply: "Reply") -> int:
    from ._cli_run import become

    try:
        return become(program, dict(zip(reply.get("variable", ()), reply.get("value", ()))))
    except OSError as error:
        _complain(f"cudapathfinder: can't run {program[0]}: {error.strerror}\n")
        return 127 if isinstance(error, FileNotFoundError) else 126  # As a shell does.


def _print(reply: "Reply") -> int:
    """Print the library's answer, and return its exit status."""
    _complain("".join(reply.get("stderr", ())))
    try:
        _write(sys.stdout, "".join(reply.get("stdout", ())))
    except BrokenPipeError:
        pass  # The reader has had all that it wants.
    return int(reply["status"][0])


def _surroundings(launcher: str) -> "Records":
    pythons = ("executable", sys.executable or "", "launcher", launcher)
    return ("cwd", _working_directory(), *pythons, *_terminal_records())


def _working_directory() -> str:
    try:
        return os.getcwd()
    except OSError:  # It has been deleted.
        return ""


def _terminal_records() -> "Records":
    if sys.stdout is None or not sys.stdout.isatty():
        return ("terminal", "0")
    import shutil

    return ("terminal", "1", "columns", str(shutil.get_terminal_size().columns))


def _complain(text: str) -> None:
    try:
        _write(sys.stderr, text)
    except OSError:
        pass  # There is nowhere left to report it.


def _write(stream: "TextIO | None", text: str) -> None:
    """Write text as the file system spells it, so that any path survives."""
    if stream is None or not text:
        return
    if not hasattr(stream, "buffer"):  # A notebook's, or a test's.
        stream.write(text)
        return
    try:
        stream.buffer.write(os.fsencode(text))
        stream.buffer.flush()
    except OSError:
        # Or Python would try the write again as it exits, and print the failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
