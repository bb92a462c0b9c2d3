"""The command line. It passes arguments to the library, prints the answer, and starts programs."""

import os
import sys

from . import _call
from ._cli_arguments import parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TextIO

    from ._types import Records

PROBLEM, USAGE, INTERRUPTED = 1, 2, 130


def main(argv: "list[str] | None" = None) -> int:
    """Run one command, and return the exit status."""
    try:
        return _run(vars(parse(sys.argv[1:] if argv is None else list(argv))))
    except KeyboardInterrupt:
        return INTERRUPTED
    except (OSError, ValueError) as error:
        _complain(f"cudapathfinder: {error}\n")
        return PROBLEM if isinstance(error, OSError) else USAGE


def _run(arguments: "dict[str, Any]") -> int:
    reply = _call.ask("command", _records(arguments))
    status = int(reply["status"][0])
    _complain("".join(reply.get("stderr", ())))
    try:
        _write(sys.stdout, "".join(reply.get("stdout", ())))
    except BrokenPipeError:  # The reader has had all that it wants.
        return status
    if status or "program" not in arguments:
        return status
    from ._cli_run import become

    settings = dict(zip(reply.get("variable", ()), reply.get("value", ())))
    try:
        return become(arguments["program"], {**os.environ, **settings})
    except OSError as error:
        _complain(f"cudapathfinder: can't run {arguments['program'][0]}: {error.strerror}\n")
        return 127 if isinstance(error, FileNotFoundError) else 126  # As a shell does.


def _records(arguments: "dict[str, Any]") -> "Records":
    get = arguments.get
    command = get("command") or "list"
    records: Records = ("command", command, "python", sys.version.split()[0])
    roots = get("early_roots", []) + get("roots", [])
    records += _call.search_records(get("cuda"), get("prefer"), roots, None)
    records += _call.name_records(tuple(get("names", ())))
    for package in get("packages") or ():
        records += ("for", package)
    for key in ("kind", "shell"):
        records += (key, arguments[key]) if get(key) else ()
    for key in ("json", "build", "cflags", "libs"):
        records += (key, "1") if get(key) else ()
    if get("dir") is not None:
        records += _call.path_records("dir", (arguments["dir"],))
    if command in ("activate", "deactivate"):
        records += _site_records()
    return (*records, "cwd", _working_directory(), "terminal", "1" if _is_terminal() else "0")


def _site_records() -> "Records":
    """Name the folders in which Python reads .pth files: the environment's, then the user's."""
    import site
    import sysconfig

    user = ("site", site.getusersitepackages()) if site.ENABLE_USER_SITE else ()
    return ("site", sysconfig.get_path("purelib"), *user)


def _working_directory() -> str:
    try:
        return os.getcwd()
    except OSError:  # It has been deleted.
        return ""


def _is_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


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
