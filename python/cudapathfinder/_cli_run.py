"""Starts the program that a command was given, as a shell would have."""

import errno
import os
import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# What Python may set LC_CTYPE to, when it is started in the C locale (PEP 538).
_COERCED_LOCALES = ("C.UTF-8", "C.utf8", "UTF-8")


class CannotRunError(OSError):
    """A program could not be started. It takes an errno, its text, and the program."""

    def __str__(self) -> str:
        return f"can't run {self.filename}: {self.strerror}"

    @property
    def status(self) -> int:
        """The exit status that a shell would give."""
        return 127 if self.errno == errno.ENOENT else 126


def become(program: "list[str]", settings: "dict[str, str]") -> int:
    """Replace this process with a program. Where that can't be done, return its exit status."""
    if os.name != "posix":
        return run_to_the_end(program, settings)
    # The program would inherit what Python changed as it started.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    _undo_locale_coercion()
    os.environ.update(settings)
    return _execvp(program)


def _undo_locale_coercion() -> None:
    # Without /proc, the user's own setting can't be told from Python's.
    if os.environ.get("LC_CTYPE") in _COERCED_LOCALES and (at_start := variables_at_start()):
        del os.environ["LC_CTYPE"]
        if "LC_CTYPE" in at_start:
            os.environ["LC_CTYPE"] = at_start["LC_CTYPE"]


def variables_at_start() -> "dict[str, str] | None":
    """Return the environment that this process was started with, where /proc tells it."""
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = os.fsdecode(file.read()).split("\0")
    except OSError:
        return None
    return {name: value for name, _, value in (entry.partition("=") for entry in entries[::-1])}


def _execvp(program: "list[str]") -> "NoReturn":
    """Call the C library's execvp, as env does. os.execvp refuses a script that has no "#!"."""
    import ctypes

    words = (ctypes.c_char_p * (len(program) + 1))(*map(os.fsencode, program))
    ctypes.CDLL(None, use_errno=True).execvp(words[0], words)
    number = ctypes.get_errno()
    raise CannotRunError(number, os.strerror(number), program[0])


def run_to_the_end(program: "list[str]", settings: "dict[str, str]") -> int:
    """Run a program with our input and output, on Windows, and return its exit status."""
    import shutil
    import subprocess

    environment = {**os.environ, **settings}
    # Windows would search our own PATH, and not the program's.
    path = shutil.which(program[0], path=environment.get("PATH")) or program[0]
    # The console sends Ctrl-C to the program too, and it is for the program to act on.
    on_interrupt = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.call([path, *program[1:]], env=environment)
    except OSError as error:
        raise CannotRunError(error.errno, error.strerror, program[0]) from None
    finally:
        signal.signal(signal.SIGINT, on_interrupt)
    return status - (1 << 32) if status >= 1 << 31 else status  # sys.exit takes a signed number.


def end_by_signal(number: int) -> None:
    """End as a watched command did. A shell stops a loop only if Ctrl-C has killed its child."""
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Ours would overwrite the command's.
    if number != signal.SIGKILL:
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
