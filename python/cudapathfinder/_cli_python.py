"""Hands a command over to another Python, which need not have cudapathfinder.

That Python imports this very package by its path. So the library sees its sys.path, its loader's
path and its loaded libraries at first hand, and the trials run in it.
"""

import os
import re
import shutil
import subprocess
import sys

from . import _call
from ._cli_run import become

# The other Python may have imported a cudapathfinder of its own, so ours goes by another name.
_GUEST = """\
import sys
sys.path[:] = [entry for entry in sys.path if entry]
from importlib import import_module, util
_, init, launcher, *words = sys.argv
spec = util.spec_from_file_location("_cudapathfinder_guest", init)
sys.modules[spec.name] = util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
sys.exit(import_module(spec.name + "._cli").main(words, launcher))
"""
# Any Python can run this.
_PROBE = "import sys; print('Python %d.%d in %s' % (sys.version_info[:2] + (ascii(sys.prefix),)))"
_PROBE_SECONDS = 60
_OLDEST = (3, 9)


def other_python(given: str) -> "str | None":
    """Return the interpreter that a path or a name stands for, or None if it is this one."""
    python = _interpreter(os.path.expanduser(given))
    try:
        done = subprocess.run(
            [python, "-c", _PROBE],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PROBE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        why = getattr(error, "strerror", f"it gave no answer in {_PROBE_SECONDS} s")
        raise OSError(f"can't run {python}: {why}") from None
    answer = re.search(r"^Python (\d+)\.(\d+) in (.*?)\r?$", os.fsdecode(done.stdout), re.M)
    if not answer or (int(answer[1]), int(answer[2])) < _OLDEST:
        said = os.fsdecode(done.stderr).strip().rpartition("\n")[2]
        raise OSError(f"{python} is no working Python of 3.9 or later{said and ': '}{said}")
    ours = (*map(str, sys.version_info[:2]), ascii(sys.prefix))
    return None if answer.groups() == ours else python


def _interpreter(given: str) -> str:
    if not os.path.isdir(given):
        if python := given if os.path.lexists(given) else shutil.which(given):
            return os.path.abspath(python)  # Not realpath: a venv's Python is a link out of it.
        raise OSError(f"there is no Python or environment at {given}")
    for name in ("Scripts/python.exe", "python.exe", "bin/python", "bin/python3"):
        if os.path.lexists(python := os.path.abspath(os.path.join(given, name))):
            return python
    raise OSError(f"{given} is no environment's folder: it has no Python")


def python_in(program: "list[str]") -> "str | None":
    """Return the Python that a command starts, if its first word is one."""
    is_python = re.fullmatch(r"(?i)python[\d.]*t?(\.exe)?", os.path.basename(program[0]))
    return shutil.which(program[0]) if is_python else None


def hand_over(python: str, words: "list[str]", puts_on_path: bool) -> int:
    """Become another Python. With `puts_on_path`, a command's "python" is to mean that one."""
    settings = _path_for(python) if puts_on_path else {}
    return become(as_guest(python, sys.executable, words), settings)


def as_guest(python: str, launcher: str, words: "list[str]") -> "list[str]":
    """Return the program by which a Python runs one of our commands."""
    return [python, "-c", _GUEST, os.path.join(_call.FOLDER, "__init__.py"), launcher, *words]


def _path_for(python: str) -> "dict[str, str]":
    """uvx puts our own environment first on PATH, where its "python" would hide the user's."""
    path = os.environ.get("PATH", "")
    is_activated = sys.prefix in (os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX"))
    is_first = path.partition(os.pathsep)[0] == os.path.dirname(sys.executable)
    if not is_first or sys.prefix == sys.base_prefix or is_activated:
        return {}
    return {"PATH": os.path.dirname(python) + os.pathsep + path}
