"""doctor --fix: carries out the library's orders, one at a time. Go's package fix has them."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping

from ._cli_python import as_guest
from ._copies import copy_environment, folder_for_copies, relocated
from ._doctor import ask
from ._scratch import exiting_on_signals, scratch_folder
from ._types import Records, Reply

# How long a child that we have told to stop may take to clean up, in seconds.
_GRACE = 20


class OrderFailedError(Exception):
    """An order failed, and the library is to decide what follows."""


def fix(records: Records, words: list[str], launcher: str, show: Callable[[Reply], None]) -> Reply:
    """Show what each reply says, and return the last. `words` are the user's own."""
    with exiting_on_signals(), contextlib.ExitStack() as cleanups:
        worker = Worker(words, launcher, cleanups)
        while "order" in (reply := ask(records)):
            show(reply)
            try:
                failed, text = "0", worker.carry_out(reply)
            except (OSError, OrderFailedError) as error:
                failed, text = "1", str(error)
            records += ("order-failed", failed, "order-text", text)
    show(reply)
    return reply


class Worker:
    def __init__(self, words: list[str], launcher: str, cleanups: contextlib.ExitStack) -> None:
        self.words, self.launcher, self.cleanups = words, launcher, cleanups
        self.copies = ""

    def carry_out(self, reply: Reply) -> str:
        kind, words = reply["order"][0], reply["order-word"]
        if kind == "copy":
            return self.copy(words[0])
        if kind.startswith("examine"):
            return self.examine(words[0], words[1:], is_of_all=kind == "examine-all")
        if kind == "discard":
            shutil.rmtree(words[0])
        elif kind == "step":
            run_step(words, dict(entry.split("=", 1) for entry in reply.get("order-variable", ())))
        else:
            confirm(words[0])
        return ""

    def copy(self, source: str) -> str:
        self.copies = self.copies or self.cleanups.enter_context(folder_for_copies(sys.prefix))
        target = os.path.join(tempfile.mkdtemp(prefix="", dir=self.copies), "env")
        copy_environment(source, target)
        return target

    def examine(self, folder: str, under: list[str], is_of_all: bool) -> str:
        """Run the user's own doctor in an environment, as if that were theirs."""
        python = relocated(sys.executable, sys.prefix, folder)
        if folder != sys.prefix and python == sys.executable:
            python = os.path.join(folder, "bin", "python")
        variables = {
            name: relocated(value, sys.prefix, folder) for name, value in os.environ.items()
        }
        words = [relocated(word, sys.prefix, folder) for word in self.anchored_words()]
        with scratch_folder("cudapathfinder-") as scratch:
            path = os.path.join(scratch, "checkup")
            at = words.index("doctor") + 1
            words[at:at] = ["--checkup", path, *["--checkup-all"] * is_of_all]
            program = as_guest(python, self.launcher, words)
            if under:
                program = as_guest(python, sys.executable, [*under, "--", *program])
            wait_for(subprocess.Popen(program, env=variables))
            with open(path, "rb") as file:
                return os.fsdecode(file.read())

    def anchored_words(self) -> list[str]:
        """Return the user's words, with any relative path to a command's program made absolute."""
        words = list(self.words)
        at = words.index("--") + 1 if "--" in words else 0
        if at and os.sep in words[at]:
            words[at] = os.path.abspath(words[at])
        return words


def run_step(program: list[str], variables: Mapping[str, str]) -> None:
    """Run an installer, with all its output on our standard error."""
    child = subprocess.Popen(
        program, env={**os.environ, **variables}, stdin=subprocess.DEVNULL, stdout=2
    )
    if status := wait_for(child):
        raise OrderFailedError(f"the command ended with status {status}")


def wait_for(child: subprocess.Popen[bytes]) -> int:
    """If we are stopped, the child goes first, so that it writes into no copy that we remove."""
    try:
        return child.wait()
    except BaseException:
        child.terminate()
        try:
            child.wait(_GRACE)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
        raise


def confirm(question: str) -> None:
    if sys.stdin is None or not sys.stdin.isatty():
        raise OrderFailedError("there is no terminal")
    print(f"\n{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise OrderFailedError("the user said no")
