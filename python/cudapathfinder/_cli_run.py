"""Hands the process over to the program that `cudapathfinder run` was given."""

import os
import signal


def become(program: "list[str]", environment: "dict[str, str]") -> int:
    """Replace this process with a program. Where that can't be done, return its exit status."""
    if os.name == "posix":
        # Python ignores these, and a program would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execvpe(program[0], program, environment)
    return _wait_for(program, environment)


def _wait_for(program: "list[str]", environment: "dict[str, str]") -> int:
    import shutil
    import subprocess

    # Windows would search our own PATH, and not the program's.
    path = shutil.which(program[0], path=environment.get("PATH")) or program[0]
    # The console sends Ctrl-C to the program too, and it is for the program to act on.
    signal.signal(signal.SIGINT, lambda *_: None)
    status = subprocess.call([path, *program[1:]], env=environment)
    return status - (1 << 32) if status >= 1 << 31 else status  # sys.exit takes a signed number.
