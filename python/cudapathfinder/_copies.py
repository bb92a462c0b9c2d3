"""Quick copies of an environment, in which an installer can run without touching the original."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator

from ._scratch import scratch_folder

# Installers replace these files and nothing else writes them, so a copy may share them. It also
# shares any large file. A program may write a small one in place, and conda appends to its history.
_CODE = (".py", ".pyc", ".pyi", ".h", ".hpp", ".cuh", ".so")
_LARGEST_UNSHARED = 64 << 10
_HISTORY = "/conda-meta/history"
# The base environment of conda holds its cache and the other environments.
_NOT_OURS = ("pkgs", ".pkgs", "envs")
_MARK = ".cudapathfinder-copies-"


@contextlib.contextmanager
def folder_for_copies(prefix: str) -> Iterator[str]:
    """Make a folder, if it can be beside an environment, since a hard link can't leave its disk.

    It is locked while it is in use. Any other that isn't was left by a run that was killed.
    """
    parent = os.path.dirname(os.path.realpath(prefix))
    if not os.access(parent, os.W_OK):
        parent = tempfile.gettempdir()
    _clear_abandoned(parent)
    with scratch_folder(_MARK, parent) as folder, _locked(folder):
        yield folder


@contextlib.contextmanager
def _locked(folder: str) -> Iterator[None]:
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _clear_abandoned(parent: str) -> None:
    for entry in os.scandir(parent):
        if entry.name.startswith(_MARK):
            with contextlib.suppress(OSError), _locked(entry.path):
                if entry.stat().st_uid == os.geteuid():
                    shutil.rmtree(entry.path)


def relocated(text: str, source: str, target: str) -> str:
    """Return a text in which each path into one folder leads into another."""
    return re.sub(rf"(?<![\w./-]){re.escape(source)}(?![\w.-])", lambda _: target, text)


def copy_environment(source: str, target: str) -> None:
    os.mkdir(target)
    folders = [""]
    while folders:
        folder = folders.pop()
        for entry in list(os.scandir(source + folder)):
            path = f"{folder}/{entry.name}"
            if entry.is_symlink():
                os.symlink(relocated(os.readlink(entry.path), source, target), target + path)
            elif entry.is_file():
                _copy_file(source, target, path)
            elif entry.is_dir() and (folder or entry.name not in _NOT_OURS):
                os.mkdir(target + path)
                folders.append(path)


def _copy_file(source: str, target: str, path: str) -> None:
    is_code = path.endswith(_CODE) and not path.startswith("/bin/")
    if is_code or (os.path.getsize(source + path) > _LARGEST_UNSHARED and path != _HISTORY):
        _share(source + path, target + path)
        return
    with open(source + path, "rb") as file:
        data, mode = file.read(), stat.S_IMODE(os.fstat(file.fileno()).st_mode)
    # A script names its Python, and a .pth file may name folders.
    if (path.startswith("/bin/") and data.startswith(b"#!")) or path.endswith(".pth"):
        data = os.fsencode(relocated(os.fsdecode(data), source, target))
    with open(os.open(target + path, os.O_WRONLY | os.O_CREAT, mode), "wb") as file:
        file.write(data)


def _share(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # It is on another disk, or is another user's.
        shutil.copy2(source, target)
