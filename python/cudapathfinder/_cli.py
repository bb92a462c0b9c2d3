"""The command line. It passes arguments to the library, prints the answer, and starts programs."""

import os
import sys

from . import _call
from ._cli_arguments import parse, records_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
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
        is_settled = launcher or "checkup" in values
        if not is_settled and (handed_over := _hand_over_if_told(name, values, words)) is not None:
            return handed_over
        ask: Callable[[Records, Values], Reply] = _ASKERS.get(name, _ask)
        if "fix" in values and "checkup" not in values:
            ask = _fixer(words, launcher)
        reply = ask(records, values)
        if "active" in reply:
            if python := _active_python(reply):
                return _hand_over(python, words)
            reply = ask((*records, "interpreter", sys.executable), values)
        return _conclude(reply, values["program"] if name == "run" else [])
    except KeyboardInterrupt:
        return INTERRUPTED
    except (OSError, ValueError) as error:
        _complain_of(str(error))
        return getattr(error, "status", PROBLEM if isinstance(error, OSError) else USAGE)


def _hand_over_if_told(name: str, values: "Values", words: "list[str]") -> "int | None":
    """Turn to the Python of --python, or of the command to watch, unless it is this one."""
    if "interpreter" not in values and (name != "doctor" or "program" not in values):
        return None
    from ._cli_python import hand_over, other_python, python_in

    is_chosen = "interpreter" in values
    given = values["interpreter"][0] if is_chosen else python_in(values["program"])
    python = other_python(given) if given else None
    return hand_over(python, words, puts_on_path=is_chosen) if python else None


def _active_python(reply: "Reply") -> "str | None":
    """Return the Python of the environment that the library would rather examine, if it runs."""
    from ._cli_python import other_python

    try:
        python = other_python(reply["active"][0])
    except OSError as error:
        _complain_of(f"the active environment is left out: {error}")
        return None
    if python:
        _print(reply)
    return python


def _hand_over(python: str, words: "list[str]") -> int:
    from ._cli_python import hand_over

    return hand_over(python, words, puts_on_path=True)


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
    reply = examine(records, "no-import" not in values, show, values.get("program", []))
    if "checkup" in reply:
        with open(values["checkup"][0], "wb") as file:
            file.write(os.fsencode(reply["checkup"][0]))
    return reply


def _fixer(words: "list[str]", launcher: str) -> "Callable[[Records, Values], Reply]":
    from ._fix import fix

    def show(reply: "Reply") -> None:
        for text, is_progress in zip(reply.get("say", ()), reply.get("say-is-progress", ())):
            _print({"stderr" if is_progress == "true" else "stdout": [text], "status": ["0"]})

    return lambda records, values: fix(records, words, launcher, show)


# The commands for which Python does more than ask.
_ASKERS = {"check": _ask_check, "doctor": _ask_doctor}


def _conclude(reply: "Reply", program: "list[str]") -> int:
    """Print the answer. Then become run's program, or end as a watched command did."""
    status = _print(reply)
    if program and not status:
        from ._cli_run import become

        return become(program, dict(zip(reply.get("variable", ()), reply.get("value", ()))))
    if "signal" in reply:
        from ._cli_run import end_by_signal

        end_by_signal(int(reply["signal"][0]))
    return status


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


def _complain_of(error: str) -> None:
    """Print an error of Python's own, without the control codes that a path in it may hold."""
    controls = {code: f"\\x{code:02x}" for code in (*range(10), *range(11, 32), *range(127, 160))}
    _complain(f"cudapathfinder: {error.translate(controls)}\n")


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
