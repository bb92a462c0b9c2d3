"""Runs the trials that the library orders, and the command that `doctor` is to watch.

Each leaves its facts in a folder of its own, where the library reads them.
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from . import _trial
from ._cli_run import run_to_the_end, variables_at_start
from ._types import Reply

# A framework's import takes up to a gigabyte, which a login node's many cores must not multiply.
MOST_AT_ONCE = 8
MOST_OUTPUT = 1 << 20
TICK, GRACE, PATIENCE = 0.01, 1.0, 0.5  # Seconds.


class Order(NamedTuple):
    """A trial to run. `records` are for the script, and `variables` for its environment."""

    folder: str
    records: list[str]
    variables: dict[str, str]
    seconds: int
    progress: str


def orders_in(reply: Reply) -> list[Order]:
    return [
        Order(
            folder,
            reply[f"order {folder}"],
            dict(entry.split("=", 1) for entry in reply.get(f"variables {folder}", ())),
            int(reply["trial-seconds"][0]),
            progress,
        )
        for folder, progress in zip(reply.get("trial", ()), reply.get("trial-progress", ()))
    ]


class Trial:
    """A trial that is running."""

    def __init__(self, order: Order) -> None:
        self.order, self.deadline = order, time.monotonic() + order.seconds
        self.record = _trial.Record(order.folder)
        self.output = os.path.join(order.folder, "output")
        scratch = os.path.join(order.folder, "work")
        os.makedirs(scratch)
        path = [field for entry in _sys_path() for field in ("sys-path", entry)]
        with open(os.path.join(order.folder, "order"), "wb") as file:
            file.write(os.fsencode("\0".join([*order.records, *path, ""])))
        temporary = dict.fromkeys(("TEMP", "TMP") if os.name == "nt" else ("TMPDIR",), scratch)
        with open(self.output, "ab") as output:
            self.process = subprocess.Popen(
                [sys.executable, _trial.__file__, order.folder],
                env=_users_variables() | order.variables | temporary | _log_into(order.folder),
                cwd=scratch,
                stdin=subprocess.DEVNULL if os.name == "nt" else subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=output,
                # Away from the terminal, on Linux and on Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def is_over(self) -> bool:
        if self.process.poll() is not None:
            return True
        if os.path.getsize(self.output) > MOST_OUTPUT:  # Only its last words are of use.
            os.truncate(self.output, 0)
        if time.monotonic() < self.deadline:
            return False
        self.record.add("timed-out", self.order.seconds)
        return True

    def end(self) -> None:
        """End the trial. The script then ends all that it started."""
        if sys.platform == "win32":
            self.process.kill()
        elif self.process.stdin:
            self.process.stdin.close()
            try:
                self.process.wait(GRACE)
            except subprocess.TimeoutExpired:  # Python hangs as it starts.
                os.killpg(self.process.pid, signal.SIGKILL)
        self.record.add("status", self.process.wait())


def run(reply: Reply, show: Callable[[str], None]) -> None:
    """Run a reply's trials side by side, and show the progress of the one that has run longest."""
    waiting, at_once = orders_in(reply)[::-1], how_many_at_once()
    running: list[Trial] = []
    shown, quiet_until = None, time.monotonic() + PATIENCE
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                running.append(Trial(waiting.pop()))
            if running[0] is not shown and time.monotonic() > quiet_until:
                shown = running[0]
                show(shown.order.progress)
            time.sleep(TICK)
            for trial in [trial for trial in running if trial.is_over()]:
                trial.end()
                running.remove(trial)
    finally:
        for trial in running:
            trial.end()
        if shown:
            show(reply["trial-progress-end"][0])


def how_many_at_once() -> int:
    """At least two, so that an import that hangs holds up no other."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(2, min(cores, MOST_AT_ONCE))


def watch(program: list[str], folder: str) -> None:
    """Run the user's own command, with its own input and output."""
    os.makedirs(folder)
    variables = _log_into(folder)
    if os.name == "nt":
        shutil.copy(_trial.__file__, os.path.join(folder, "sitecustomize.py"))
        entries = (folder, os.environ.get("PYTHONPATH"))
        variables = {"PYTHONPATH": os.pathsep.join(filter(None, entries))}
    else:
        _fill_low_descriptors()
    try:
        status = run_to_the_end(program, variables)
    except OSError as error:
        raise OSError(f"can't run {program[0]}: {error.strerror}") from None
    _trial.Record(folder).add("status", status)


def _fill_low_descriptors() -> None:
    """Keep the loader's log off descriptors 3 to 9, which scripts point at files of their own."""
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 9:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _log_into(folder: str) -> dict[str, str]:
    if os.name == "nt":
        return {}
    return {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": os.path.join(folder, "loader")}


def _sys_path() -> list[str]:
    entries = [entry for entry in sys.path if isinstance(entry, str) and "\0" not in entry]
    return [_anchored(entry) for entry in entries]


def _users_variables() -> dict[str, str]:
    """Return the variables under which a new process, in another folder, loads as this one does."""
    variables = dict(os.environ)
    if os.name == "nt":
        return variables
    # The loader read its path as we started. To set it later, as notebooks do, changes nothing.
    variables.pop("LD_LIBRARY_PATH", None)
    if path := (variables_at_start() or os.environ).get("LD_LIBRARY_PATH"):
        entries = (entry if "$" in entry else _anchored(entry) for entry in path.split(":"))
        variables["LD_LIBRARY_PATH"] = ":".join(entries)
    return variables


def _anchored(path: str) -> str:
    try:
        return path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
    except OSError:  # The working directory has been deleted.
        return path
