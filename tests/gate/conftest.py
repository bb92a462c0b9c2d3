"""Fixtures that put a host process into some state, and then call the gate."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import fake, real
from tests.support.process import mapped_here, run
from tools.build_library import ROOT

HELPERS = r"""
import json, resource, signal, threading, time
libc = ctypes.CDLL(None, use_errno=True)

def find():
    return cpf.find_library("cublas").path

def exchange(*fields, library=os.path.join(cpf.__path__[0], "libcudapathfinder.so")):
    # One request in the wire format, without the GIL. It returns the reply's values by key.
    body = b"".join(os.fsencode(field) + b"\0" for field in ("version", "1", *fields))
    function = ctypes.CDLL(library).cudapathfinder_call
    function.restype = ctypes.POINTER(ctypes.c_char)
    reply, values = function(len(body).to_bytes(4, "little") + body), {}
    fields = os.fsdecode(reply[4 : 4 + int.from_bytes(reply[:4], "little")]).split("\0")
    for key, value in zip(fields[2::2], fields[3::2]):
        values.setdefault(key, []).append(value)
    return values

def find_without_gil():
    return exchange("op", "find", "name", "cublas")["path"][0]

def status(*fields, of="self"):
    with open(f"/proc/{of}/status") as lines:
        return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)
                if name in fields}

def threads():
    return int(status("Threads")["Threads"])

def descriptors():
    return sorted(os.listdir("/proc/self/fd"))

def handler_of(number):
    action = (ctypes.c_size_t * 32)()
    libc.sigaction(number, None, action)
    return action[0]

def has_children():
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True

def in_fork(work):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        pid = os.fork()
    if pid == 0:
        signal.alarm(30)
        try:
            os._exit(0 if work() else 1)
        finally:
            os._exit(2)
    return pid

def passed(pid):
    return os.waitpid(pid, 0)[1] == 0

def limit(name, value):
    resource.setrlimit(getattr(resource, "RLIMIT_" + name), (value, value))

def soft_limit(name, value):
    which = getattr(resource, "RLIMIT_" + name)
    resource.setrlimit(which, (value, resource.getrlimit(which)[1]))

def deny_exec(action):
    deny(action, x86_64=59, aarch64=221)

def deny(action, **numbers):
    # A seccomp filter: load the call's number, and answer this CPU's one with the action.
    import struct
    number = numbers[os.uname().machine]
    rules = [(0x20, 0, 0, 0), (0x15, 0, 1, number), (6, 0, 0, action), (6, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    assert libc.prctl(38, 1, 0, 0, 0) == 0
    assert libc.prctl(22, 2, struct.pack("HP", len(rules), ctypes.addressof(code)), 0, 0) == 0

def replace(path, data, mode=0o755):
    os.unlink(path)
    with open(path, "wb") as file:
        file.write(data)
    os.chmod(path, mode)

if True:
"""


@pytest.fixture(scope="module")
def cublas(tmp_path_factory):
    return fake.cublas(tmp_path_factory.mktemp("site") / "nvidia" / "cublas" / "lib")[0]


@pytest.fixture
def ask(cublas):
    """Run indented code, with the helpers above, where `find()` should give `want`."""

    def ask(code, engine="", env=None, path=(), **options):
        env = {"CUDAPATHFINDER_ENGINE": engine, **(env or {})}
        return run(HELPERS + code, path=[*path, cublas.parents[3]], env=env, want=cublas, **options)

    return ask


@pytest.fixture
def own_library(tmp_path):
    """A copy of the library that a test may change, in a package of its own."""
    shutil.copytree(real.package_site(), tmp_path / "own")
    return tmp_path / "own" / "cudapathfinder" / "libcudapathfinder.so"


@pytest.fixture
def own_loader(tmp_path):
    """A copy of the loader. A host started with it can swap it, to choose what its child does."""
    return Path(shutil.copy(mapped_here("ld-"), tmp_path))


@pytest.fixture(scope="session")
def scripted(tmp_path_factory):
    """The real gate, with programs/scripted_go.c in the place of Go."""
    folder, abi = tmp_path_factory.mktemp("scripted"), ROOT / "finder" / "abi"
    sources = [*abi.glob("*.c"), *(ROOT / "finder" / "internal" / "native").glob("*.c")]
    sources = [source for source in sources if not source.stem.endswith("_windows")]
    gcc = ["gcc", "-Wall", "-Werror", "-fPIC", "-pthread", f"-I{abi}"]
    script = ROOT / "tests" / "programs" / "scripted_go.c"
    subprocess.run([*gcc, "-c", script, "-o", folder / "go.o"], check=True)
    link = ["-shared", "-T", abi / "deferred.ld", "-Wl,-e,cpf_entry", "-ldl"]
    subprocess.run([*gcc, folder / "go.o", *sources, *link, "-o", folder / "gate.so"], check=True)
    return folder / "gate.so"
