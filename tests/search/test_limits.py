"""Past a limit comes a clear refusal, and no file makes a search hang or crash."""

import os
import re
import shutil

import pytest

from tests.support import fake, synthetic
from tests.support.process import ENGINES, run

# A child inherits both caps. Passing either gives a ResolverError, or ends the process.
CAPS = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

def outcome(work):
    try:
        return "ok", str(getattr(work(), "path", ""))
    except (cpf.Error, ValueError, cpf.MismatchWarning) as error:
        return type(error).__name__, str(error)

def setting(name, value):
    os.environ[name] = value
    return cpf.find_library("cublas")

def on_path(entries):
    sys.path[:0] = entries

def folders(count):
    return [f"/nowhere/{n}" for n in range(count)]
"""
SPARSE = 100 << 30


def capped(expression, **options):
    """Return "ok" and a result's path, or an error's name and message."""
    return tuple(run(f"{CAPS}\nresult = outcome(lambda: {expression})", **options))


def assert_refused(outcome, kind, words):
    assert outcome[0] == kind and re.search(words, outcome[1]), outcome


def names(count):
    return [f"libn{n}.so.1" for n in range(count)]


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    return fake.cublas(tmp_path_factory.mktemp("good"))[0]


# Each expression, with N at its limit, is a plain miss.
REQUESTS = {
    "names": ("cpf.preload(*[f'libn{n}.so.1' for n in range(N)])", 1024),
    "name": ("cpf.find_library('lib' + 'a' * (N - 8) + '.so.1')", 255),
    "path": ("cpf.find_library('cublas', roots='/a' * (N // 2) + 'a' * (N % 2))", 32768),
    "roots": ("cpf.find_library('cublas', roots=folders(N))", 10000),
    **{
        name: (f"setting('{name}', ':'.join(folders(N)))", 10000)
        for name in ("CUDAPATHFINDER_ROOTS", "LD_LIBRARY_PATH", "PATH", "PYTHONPATH")
    },
}


@pytest.mark.parametrize("case", REQUESTS)
def test_a_limit_on_requests(case):
    expression, limit = REQUESTS[case]
    assert capped(expression, N=limit)[0] == "NotFoundError"
    assert_refused(capped(expression, N=limit + 1), "ValueError", f"limit of {limit}")


ODD_ENTRIES = {
    "repeated": "['/srv/' + 'a' * 100] * 1_000_000",
    "many": "folders(30_000)",
    "long": "[f'/{n}' + 'a' * 1_000_000 for n in range(70)] + ['/a' * 16384, '/\\xe9' * 16384]",
    "not encodable": "['/\\ud800', '/\\udcff', '/a\\0b']",
    "not text": "[None, 3, b'/bytes', [], sys]",
}


@pytest.mark.parametrize("case", ODD_ENTRIES)
def test_no_entry_of_sys_path_fails_a_call(case, tmp_path):
    cudart = fake.library(tmp_path / "nvidia/cuda_runtime/lib/libcudart.so.12")
    code = f"""
        import json  # While it can be.
        sys.path[:0] = {ODD_ENTRIES[case]}
        result = cpf.preload("cudart")[0].path
    """
    assert run(CAPS + "if True:" + code, path=[tmp_path]) == str(cudart)


def test_a_request_past_the_size_of_a_message():
    assert_refused(capped("cpf.find_library('a' * (64 << 20))"), "ValueError", "limit of 64 MB")


def test_limits_that_multiply(tmp_path):
    runpath = ":".join(f"/n{n}" for n in range(9000))
    extension = synthetic.library(tmp_path / "ext.so", needs=names(1024), runpath=runpath)
    outcome = capped("cpf.preload_for(extension)", extension=extension)
    assert_refused(outcome, "MismatchWarning", "more look-ups than the limit")


def find_first(folder):
    return capped("cpf.find_library('libn0.so.1', roots=folder)", folder=folder)


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"needs": names(1025)}, "more dependencies than the limit of 1024"),
        ({"needs": ["a" * 4097]}, "limit of 4096 bytes"),
        ({"runpath": "/a" * (40 << 10)}, "limit of 64 KB"),
        ({"needs": ["libn0.so.1"], "claimed_symbols": 2_000_001}, "limit of 2000000"),
        ({"needs": ["libn0.so.1"] * 5000}, "dynamic entries than the limit of 4096"),
    ],
    ids=["needed", "library name", "string", "symbols", "dynamic entries"],
)
def test_a_limit_on_tables(tmp_path, tables, words):
    synthetic.library(tmp_path / "libn0.so.1", **tables)
    assert_refused(find_first(tmp_path), "LoadError", words)


def test_a_hash_table_that_makes_look_ups_quadratic(tmp_path):
    symbols = [f"cublasLtX{n}" for n in range(10_000)]
    lt = synthetic.library(tmp_path / "libcublasLt.so.12", defines=symbols)
    synthetic.library(tmp_path / "libcublas.so.12", needs=[lt.name], imports=symbols)
    outcome = capped("cpf.find_library('cublas', roots=folder)", folder=tmp_path)
    assert_refused(outcome, "LoadError", "limit of 256 MB")


def test_as_many_dependencies_as_are_allowed(tmp_path):
    first, *rest = names(1025)
    for name in rest:
        synthetic.library(tmp_path / name)
    top = synthetic.library(tmp_path / first, needs=rest)
    assert find_first(tmp_path) == ("ok", str(top))


def test_a_plan_that_takes_too_many_tries(tmp_path):
    first, *rest = names(461)
    middle, leaves = rest[:230], rest[230:]
    synthetic.library(tmp_path / first, needs=middle)
    for name in rest:
        synthetic.library(tmp_path / name, needs=leaves if name in middle else ())
    assert_refused(find_first(tmp_path), "ValueError", "limit of 50000 tries")


def test_a_chain_that_is_too_deep(tmp_path):
    chain = names(66)
    for n, name in enumerate(chain):
        synthetic.library(tmp_path / name, needs=chain[n + 1 : n + 2], runpath="$ORIGIN")
    assert capped("cpf.find_library('libn1.so.1', roots=folder)", folder=tmp_path)[0] == "ok"
    assert_refused(find_first(tmp_path), "ValueError", "limit of 64")
    outcome = capped("cpf.preload_for(binary)", binary=tmp_path / chain[0])
    assert_refused(outcome, "MismatchWarning", "64 deep")


def test_a_cycle_of_dependencies_loads(tmp_path):
    origin = fake.runpath("$ORIGIN")
    first = fake.library(tmp_path / "libn0.so.1", ["a"], {"libn1.so.1": ["b"]}, flags=origin)
    fake.library(tmp_path / "libn1.so.1", ["b"], {first.name: ["a"]}, flags=origin)
    outcome = capped("cpf.load_library('libn0.so.1', roots=folder)", folder=tmp_path)
    assert outcome == ("ok", str(first))


def make_sparse(path):
    with open(path, "ab") as file:
        file.truncate(SPARSE)


TRAPS = {
    "loop": lambda path: path.symlink_to(path.name),
    "fifo": os.mkfifo,
    "device": lambda path: path.symlink_to("/dev/zero"),
    "sparse": make_sparse,
}
each_trap = pytest.mark.parametrize("trap", TRAPS.values(), ids=TRAPS)


@each_trap
@pytest.mark.parametrize("engine", ENGINES)
def test_a_trap_in_place_of_a_library_or_a_folder_is_passed_over(tmp_path, good, trap, engine):
    for name in ("libcublas.so.12", "lib64", "nvidia", "root"):
        trap(tmp_path / name)
    options = {"path": [tmp_path], "env": {"CUDAPATHFINDER_ENGINE": engine}}
    roots = [tmp_path / "root", tmp_path, good.parent]
    outcome = capped("cpf.load_library('cublas', roots=roots)", roots=roots, **options)
    assert outcome == ("ok", str(good))
    kind, message = capped("cpf.load_library('cublas', roots=roots)", roots=roots[:2], **options)
    assert kind in ("NotFoundError", "LoadError") and str(tmp_path / good.name) in message


@each_trap
def test_a_trap_in_place_of_a_binary_is_refused(tmp_path, trap):
    trap(tmp_path / "ext.so")
    kind, message = capped("cpf.preload_for(binary)", binary=tmp_path / "ext.so")
    assert kind in ("NotFoundError", "LoadError") and "ext.so" in message


@each_trap
def test_a_trap_in_place_of_a_text_file_is_passed_over(tmp_path, good, trap):
    toolkit, site = tmp_path / "toolkit", tmp_path / "site"
    for folder in (toolkit / "lib64", site / "nvidia" / "cublas" / "lib"):
        shutil.copytree(good.parent, folder)
    wheel = "site/nvidia_cublas_cu12-12.9.1.dist-info"
    texts = ["version.json", "version.txt", "include/cuda.h", "include/cuda_runtime_api.h"]
    for name in [f"{wheel}/RECORD", f"{wheel}/METADATA", *(f"toolkit/{text}" for text in texts)]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        trap(tmp_path / name)
    for where, options in [(toolkit, {"env": {"CUDA_HOME": toolkit}}), (site, {"path": [site]})]:
        kind, path = capped("cpf.find_library('cublas')", **options)
        assert kind == "ok" and path.startswith(str(where))


def test_a_library_with_a_sparse_tail_loads(tmp_path):
    library = fake.library(tmp_path / "libn0.so.1")
    make_sparse(library)
    outcome = capped("cpf.load_library('libn0.so.1', roots=folder)", folder=tmp_path)
    assert outcome == ("ok", str(library))


@pytest.mark.parametrize("line", ['"a\n', "a\n"], ids=["quoted", "plain"])
def test_a_record_of_millions_of_lines(tmp_path, good, line):
    shutil.copytree(good.parent, tmp_path / "nvidia" / "cublas" / "lib")
    fake.file(tmp_path / "nvidia_cublas_cu12-12.9.1.dist-info" / "RECORD", line * (8 << 20))
    assert capped("cpf.find_library('cublas')", path=[tmp_path])[0] == "ok"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_file_that_changes_while_it_is_read(tmp_path, good, engine):
    shutil.copytree(good.parent, tmp_path / "lib")
    code = """
import random, threading
whole, seen, stop = open(changing, "rb").read(), set(), threading.Event()

def keep_changing():
    with open(changing, "r+b", buffering=0) as file:
        while not stop.is_set():
            file.truncate(random.randrange(len(whole)))
            os.pwrite(file.fileno(), random.randbytes(8), random.randrange(2000))
            os.pwrite(file.fileno(), whole, 0)

writer = threading.Thread(target=keep_changing)
writer.start()
for _ in range(100):
    seen.add(outcome(lambda: cpf.find_library("cublas", roots=os.path.dirname(changing)))[0])
stop.set(), writer.join()
result = sorted(seen)
"""
    lt = tmp_path / "lib" / "libcublasLt.so.12"
    seen = run(CAPS + code, env={"CUDAPATHFINDER_ENGINE": engine}, changing=lt)
    assert set(seen) <= {"ok", "LoadError", "NotFoundError", "ConflictError"}
