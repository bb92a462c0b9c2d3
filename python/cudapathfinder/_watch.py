"""Runs the command that `doctor` is to watch, so that it does what it would have done alone."""

from __future__ import annotations

import os
import shutil
import signal
import sys
from collections.abc import Mapping

from . import _trial
from ._cli_run import CannotRunError, become, run_to_the_end
from ._scratch import scratch_folder

# How long the witness waits for a signal that we have had, in seconds. One call sends both.
_SAME_MOMENT = 0.05

if sys.platform == "win32":

    def watch(program: list[str], settings: Mapping[str, str]) -> list[str]:
        """Run a command with our input and output, and return the facts of its Pythons' loads."""
        with scratch_folder("cudapathfinder-") as folder:
            shutil.copy(_trial.__file__, os.path.join(folder, "sitecustomize.py"))
            path = os.pathsep.join(filter(None, (folder, os.environ.get("PYTHONPATH"))))
            facts = ["status", str(run_to_the_end(program, {**settings, "PYTHONPATH": path}))]
            for name in sorted(os.listdir(folder)):
                if name.startswith("python."):
                    facts += _trial.Record(os.path.join(folder, name)).facts()
            return facts

else:
    import ctypes
    import socket

    from ._loader_log import LoaderLog

    # Those that stop and continue a job act on us and the command alike.
    _PASSED_ON = signal.valid_signals() - {
        *(signal.SIGKILL, signal.SIGSTOP, signal.SIGCHLD),
        *(signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU, signal.SIGCONT),
    }

    def watch(program: list[str], settings: Mapping[str, str]) -> list[str]:
        """Run a command with our input and output, and return the facts of its loads."""
        log = LoaderLog()
        try:
            status = _run(program, {**settings, **log.variables()})
        finally:
            facts = log.close()
        return ["status", str(status), *facts]

    def _run(program: list[str], settings: dict[str, str]) -> int:
        """Return the program's status. Until it ends, each signal that we get is its own."""
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*_PASSED_ON, signal.SIGCHLD})
        on_child = signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # Ignoring it loses the status.
        witness = _Witness()
        try:
            return _wait(_start(program, settings, mask, on_child), witness)
        finally:
            witness.dismiss()
            while signal.sigtimedwait(_PASSED_ON, 0):
                pass
            signal.signal(signal.SIGCHLD, on_child)
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _start(
        program: list[str], settings: dict[str, str], mask: set[int], on_child: signal._HANDLER
    ) -> int:
        errors, error_end = os.pipe()  # It closes as the program starts.
        if not (pid := os.fork()):
            try:
                set_parent_death_signal = 1  # SIGKILL can't be passed on in any other way.
                ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)
                if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
                    signal.signal(signal.SIGINT, signal.SIG_DFL)
                signal.signal(signal.SIGCHLD, on_child)
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                become(program, settings)
            except OSError as error:
                os.write(error_end, bytes([error.errno or 0]))
            finally:
                os._exit(1)
        os.close(error_end)
        with open(errors, "rb") as pipe:
            if number := pipe.read():
                os.waitpid(pid, 0)
                raise CannotRunError(number[0], os.strerror(number[0]), program[0])
        return pid

    def _wait(pid: int, witness: _Witness) -> int:
        while True:
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                return os.waitstatus_to_exitcode(status)
            number = signal.sigwait({*_PASSED_ON, signal.SIGCHLD})
            if number == signal.SIGCHLD:
                continue
            if not witness.also_got(number) or os.getpgid(pid) != os.getpgrp():
                os.kill(pid, number)

    class _Witness:
        """An idle process of our group, which tells a signal to the group from one to us alone.

        The command has had the former, and would take a second Ctrl-C for a demand to stop at once.
        """

        def __init__(self) -> None:
            self._line, theirs = socket.socketpair()
            self._pid = os.fork()
            if self._pid:
                theirs.close()
                return
            try:
                self._line.close()
                while asked := theirs.recv(1):
                    theirs.send(b"y" if signal.sigtimedwait({asked[0]}, _SAME_MOMENT) else b"n")
            finally:
                os._exit(0)

        def also_got(self, number: int) -> bool:
            try:
                self._line.send(bytes([number]))
                return self._line.recv(1) == b"y"
            except OSError:  # Somebody has killed it.
                return False

        def dismiss(self) -> None:
            self._line.close()
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
