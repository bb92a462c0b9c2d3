"""Runs the trials that the library orders, and gathers their facts for it to read."""

from __future__ import annotations

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from . import _trial
from ._cli_run import variables_at_start
from ._doctor import split_path
from ._scratch import scratch_folder
from ._types import Reply

# A framework's import takes up to a gigabyte, which a login node's many cores must not multiply.
MOST_AT_ONCE = 8
MOST_OUTPUT, MOST_LAST_WORDS = 1 << 20, 4 << 10
# With less room, an import that writes a temporary file would fail through no fault of its own.
LEAST_ROOM = 4 << 20
TICK, PATIENCE = 0.01, 0.5  # Seconds.


class Order(NamedTuple):
    """A trial to run. `records` are for the script, and `variables` for its environment."""

    name: str
    records: list[str]
    variables: dict[str, str]
    seconds: int
    progress: str


def orders_in(reply: Reply) -> list[Order]:
    return [
        Order(
            name,
            reply[f"order {name}"],
            dict(entry.split("=", 1) for entry in reply.get(f"variables {name}", ())),
            int(reply["trial-seconds"][0]),
            progress,
        )
        for name, progress in zip(reply.get("trial", ()), reply.get("trial-progress", ()))
    ]


class Trial:
    """A trial that is running."""

    def __init__(self, order: Order, root: str) -> None:
        self.order, self.deadline = order, time.monotonic() + order.seconds
        folder = os.path.join(root, order.name)
        self.record, self.output = _trial.Record(folder), os.path.join(folder, "output")
        # The facts until the time ran out, if it has. The rest come of our own interruption.
        self.in_time: list[str] | None = None
        self.log = None
        scratch = os.path.join(folder, "work")
        os.makedirs(scratch)
        with open(os.path.join(folder, "order"), "wb") as file:
            file.write(os.fsencode("\0".join([*order.records, *_path_records(order), ""])))
        variables = dict.fromkeys(("TEMP", "TMP") if os.name == "nt" else ("TMPDIR",), scratch)
        if sys.platform != "win32":
            from ._loader_log import LoaderLog

            self.log = LoaderLog()
            variables |= self.log.variables()
        with open(self.output, "ab") as output:
            self.process = subprocess.Popen(
                [sys.executable, _trial.__file__, folder],
                env=_users_variables() | order.variables | variables,
                cwd=scratch,
                stdin=subprocess.PIPE,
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
        if self.in_time is None:
            self.in_time = [*self.record.facts(), "timed-out", str(self.order.seconds)]
            self.interrupt()
            return False
        return True

    def interrupt(self) -> None:
        """Have the script interrupt the import, and then end all that it started."""
        if self.process.stdin and not self.process.stdin.closed:
            self.process.stdin.close()
            self.deadline = time.monotonic() + 2 * _trial.GRACE

    def end(self) -> list[str]:
        """Wait for an interrupted trial, or else kill it, and return its facts."""
        self.interrupt()
        try:
            self.process.wait(max(0, self.deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            if sys.platform == "win32":
                self.process.kill()
            else:  # Python hangs as it starts.
                os.killpg(self.process.pid, signal.SIGKILL)
        ending = ["status", str(self.process.wait()), "last-words", self._last_words()]
        loads = self.log.close() if self.log else []
        return [*(self.in_time or [*self.record.facts(), *ending]), *loads]

    def _last_words(self) -> str:
        with open(self.output, "rb") as output:
            output.seek(max(0, os.path.getsize(self.output) - MOST_LAST_WORDS))
            lines = os.fsdecode(output.read().replace(b"\0", b"")).strip().splitlines()
        return lines[-1].strip() if lines else ""


def run(reply: Reply, show: Callable[[str], None]) -> dict[str, list[str]]:
    """Run a reply's trials, and return the facts of each by its name."""
    orders = orders_in(reply)
    facts: dict[str, list[str]] = {}
    try:
        with scratch_folder("cudapathfinder-") as root:
            _check_room(root)
            _run_side_by_side(orders, root, facts, show, reply["trial-progress-end"][0])
            _check_room(root)
    except OSError as error:
        return {order.name: ["unmade", str(error.strerror or error)] for order in orders}
    return facts


def _check_room(folder: str) -> None:
    if shutil.disk_usage(folder).free < LEAST_ROOM:
        raise OSError(errno.ENOSPC, f"{os.path.dirname(folder)} is nearly full")


def _run_side_by_side(
    orders: list[Order],
    root: str,
    facts: dict[str, list[str]],
    show: Callable[[str], None],
    end_of_progress: str,
) -> None:
    """Fill in `facts`, and show the progress of the trial that has run longest."""
    waiting, at_once = orders[::-1], how_many_at_once()
    running: list[Trial] = []
    shown, quiet_until = None, time.monotonic() + PATIENCE
    try:
        while waiting or running:
            while waiting and len(running) < at_once:
                running.append(Trial(waiting.pop(), root))
            if running[0] is not shown and time.monotonic() > quiet_until:
                shown = running[0]
                show(shown.order.progress)
            time.sleep(TICK)
            for trial in [trial for trial in running if trial.is_over()]:
                running.remove(trial)
                facts[trial.order.name] = trial.end()
    finally:
        for trial in running:
            trial.interrupt()
        for trial in running:
            trial.end()
        if shown:
            show(end_of_progress)


def how_many_at_once() -> int:
    """At least two, so that an import that hangs holds up no other."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(2, min(cores, MOST_AT_ONCE))


def _path_records(order: Order) -> list[str]:
    """Give the trial our sys.path, with a working folder only if the package may lie there."""
    installed, working = split_path()
    sites = [site for key, site in zip(order.records[::2], order.records[1::2]) if key == "site"]
    entries = installed + [entry for entry in working if entry in sites or not sites]
    return [field for entry in entries for field in ("sys-path", _anchored(entry))]


def _users_variables() -> dict[str, str]:
    """Return the variables under which a new process, in another folder, loads as this one does."""
    variables = dict(os.environ)
    if os.name == "nt":
        return variables
    # The loader read these as we started. To set them later, as notebooks do, changes nothing.
    at_start = variables_at_start() or os.environ
    variables.pop("LD_LIBRARY_PATH", None)
    variables.pop("LD_PRELOAD", None)
    if path := at_start.get("LD_LIBRARY_PATH"):
        folders = (each if "$" in each else _anchored(each) for each in path.split(":"))
        variables["LD_LIBRARY_PATH"] = ":".join(folders)
    if names := at_start.get("LD_PRELOAD", "").replace(":", " ").split():
        files = (each if "$" in each or "/" not in each else _anchored(each) for each in names)
        variables["LD_PRELOAD"] = ":".join(files)
    return variables


def _anchored(path: str) -> str:
    try:
        return path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
    except OSError:  # The working directory has been deleted.
        return path
