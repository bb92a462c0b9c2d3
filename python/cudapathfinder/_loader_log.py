"""The log in which the auditor (audit/audit.h) counts the loads of some processes. Linux only."""

from __future__ import annotations

import ctypes
import os
import struct

from . import _call

AUDITOR = os.path.join(_call.FOLDER, "libcudapathfinder_audit.so")
VARIABLE = "CUDAPATHFINDER_LOADER_LOG"
# These describe audit/log.c's structs.
_SIZE, _SLOTS = 4 << 20, 1 << 14
_HEADER, _FACT = struct.Struct("3I"), struct.Struct("iiI")
_MEMFD_CREATE = {"x86_64": 319, "aarch64": 279}
# The first glibc whose calls between libraries keep every register on aarch64 under an auditor.
_FIRST_SAFE_ON_ARM = (2, 35)


class LoaderLog:
    """It lies in our memory alone, so it needs no disk, and is gone when we are."""

    def __init__(self) -> None:
        self._descriptor, self._path = -1, ""
        self._obstacle = _obstacle()
        if not self._obstacle:
            try:
                self._open()
            except OSError as error:
                self._obstacle = ["unwatched", "no-log", "error", str(error.strerror)]

    def _open(self) -> None:
        # os.memfd_create is absent from a Python that was built for an old glibc, such as conda's.
        close_on_exec, libc = 1, ctypes.CDLL(None, use_errno=True)
        number = _MEMFD_CREATE[os.uname().machine]
        self._descriptor = libc.syscall(number, b"cudapathfinder-loader-log", close_on_exec)
        if self._descriptor < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        os.ftruncate(self._descriptor, _SIZE)
        self._path = f"/proc/{os.readlink('/proc/self')}/fd/{self._descriptor}"

    def variables(self) -> dict[str, str]:
        """Return the variables under which a process writes to this log."""
        if self._obstacle:
            return {}
        others = [each for each in os.environ.get("LD_AUDIT", "").split(":") if each != AUDITOR]
        return {"LD_AUDIT": ":".join([*filter(None, others), AUDITOR]), VARIABLE: self._path}

    def close(self) -> list[str]:
        """Return the facts that hold, as keys and values in turn, in the order that they came."""
        try:
            return self._obstacle or _facts_in(os.pread(self._descriptor, _SIZE, 0))
        finally:
            if self._descriptor >= 0:
                os.close(self._descriptor)


def _obstacle() -> list[str]:
    glibc = (os.confstr("CS_GNU_LIBC_VERSION") or "").partition(" ")[2]
    release = tuple(map(int, glibc.split(".")[:2]))
    if os.uname().machine == "aarch64" and release < _FIRST_SAFE_ON_ARM:
        return ["unwatched", "old-glibc"]
    longest = 254  # The loader passes over a longer path, and splits one at a colon.
    if ":" in AUDITOR or len(os.fsencode(AUDITOR)) > longest or not os.path.exists(AUDITOR):
        return ["unwatched", "no-auditor", "file", AUDITOR]
    return []


def _facts_in(log: bytes) -> list[str]:
    _, is_full, _ = _HEADER.unpack_from(log)
    facts = ["unwatched", "full-log"] if is_full else []
    for offset in sorted(filter(None, struct.unpack_from(f"{_SLOTS}I", log, _HEADER.size))):
        if offset <= len(log) - _FACT.size:
            facts += _fact_at(log, offset)
    return facts


def _fact_at(log: bytes, offset: int) -> list[str]:
    count, outlived, size = _FACT.unpack_from(log, offset)
    start = offset + _FACT.size
    fields = os.fsdecode(log[start : start + size]).split("\0")[:-1]
    if not fields or len(fields) % 2:
        return []
    if count <= 0:
        return ["mapped", fields[1]] if fields[0] == "loaded" else []
    return [*fields, "last", "1"] if fields[0] == "stopped" and count > outlived else fields
