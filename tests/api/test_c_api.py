"""C programs use the library: its contract, other builds of it, and the gate under sanitizers."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import fake, real
from tests.support.process import ENGINES, environment, run
from tools import build_library
from tools.build_library import ROOT
from tools.workspace import use_go

both_engines = pytest.mark.parametrize("engine", ENGINES)

PROGRAMS = Path(__file__).parents[1] / "programs"
ABI = ROOT / "finder" / "abi"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def linking(folder):
    include = real.package_site() / "cudapathfinder" / "include"
    return [f"-I{include}", f"-L{folder}", "-lcudapathfinder", *fake.runpath(str(folder))]


def build_client(path, folder, *flags):
    # Old sanitizers can't run a position-independent program where addresses are very random.
    flags = ["-Wall", "-Wextra", "-Werror", "-no-pie", "-pthread", *flags, *linking(folder), "-ldl"]
    subprocess.run(["gcc", PROGRAMS / "client.c", "-o", path, *flags], check=True)
    return path


def outcome(*command, **variables):
    done = subprocess.run(
        command, env=environment(**variables), capture_output=True, text=True, timeout=120
    )
    assert not done.stderr, done.stderr
    return done.returncode, done.stdout.strip()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = real.package_site() / "cudapathfinder"
    return build_client(tmp_path_factory.mktemp("client") / "client", folder)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix") / "lib" / "python3.12" / "site-packages"
    fake.cublas(folder / "nvidia" / "cublas" / "lib")
    return folder


def cublas_in(site):
    return str(site / "nvidia" / "cublas" / "lib" / "libcublas.so.12")


@pytest.mark.real
@both_engines
def test_a_c_program_finds_and_loads_the_real_cublas(client, engine):
    site = real.site(*real.pick(real.CUDA12, "cublas"))
    env = {"PYTHONPATH": site, "CUDAPATHFINDER_ENGINE": engine}
    assert outcome(client, "find", "cublas", **env) == (0, cublas_in(site))
    assert outcome(client, "load", "libcublas.so.12", **env) == (0, "cuBLAS 12")


@pytest.mark.parametrize("operation", ["find", "load"])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ([], "empty"),
        ([""], "empty"),
        (["cubals"], "cublas"),
        (["libabsent.so.1"], "libabsent.so.1"),
    ],
)
def test_a_failure_gives_null_and_a_message(client, operation, name, words):
    status, message = outcome(client, operation, *name)
    assert status == 1 and words in message


@pytest.fixture(scope="module")
def both_majors(tmp_path_factory):
    """A site with cuBLAS for CUDA 12 and 13, and the runtime for 12."""
    nvidia = tmp_path_factory.mktemp("majors") / "nvidia"
    fake.cublas(nvidia / "cublas" / "lib"), fake.cublas(nvidia / "cu13" / "lib", 13)
    fake.library(nvidia / "cuda_runtime" / "lib" / "libcudart.so.12")
    return nvidia.parent


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        ("cublas major=12", "1 {site}/nvidia/cublas/lib/libcublas.so.12"),
        ("cublas major=13", "1 {site}/nvidia/cu13/lib/libcublas.so.13"),
        ("cudart cublas major=12", "2 {site}/nvidia/cublas/lib/libcublas.so.12"),
        ("cublas major=12 scope=1", "1 not global"),
        ("libabsent.so.1 cublas major=13 optional=1", "1 {site}/nvidia/cu13/lib/libcublas.so.13"),
        ("", "0 not global"),
        ("libabsent.so.1 optional=1", "0 not global"),
        ("cublas major=12 later=0", "1 {site}/nvidia/cublas/lib/libcublas.so.12"),
    ],
)
def test_preload_takes_names_and_options(client, both_majors, words, printed):
    want = (0, printed.format(site=both_majors))
    assert outcome(client, "preload", *words.split(), PYTHONPATH=both_majors) == want


def test_preload_searches_its_roots_first(client, site, tmp_path):
    cublas = fake.cublas(tmp_path / "second")[0]
    roots = [f"root={tmp_path}/first", f"root={tmp_path}/second"]
    assert outcome(client, "preload", "cublas", *roots, PYTHONPATH=site) == (0, f"1 {cublas}")


def test_preload_hands_back_warnings(client, both_majors):
    status, printed = outcome(client, "preload", "cublas", PYTHONPATH=both_majors)
    first, _, warnings = printed.partition("\n")
    assert status == 0 and first.startswith("1 /") and "12" in warnings and "13" in warnings


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("cublas libabsent.so.1", "libabsent.so.1"),
        ("cublas size=0", "options.size"),
        ("cublas size=99999", "options.size"),
        ("cublas later=1", "upgrade"),
        ("cublas scope=2", "options.scope"),
        ("cublas major=-3", "-3"),
    ],
)
def test_preload_refuses_with_the_reason(client, site, words, reason):
    status, message = outcome(client, "preload", *words.split(), PYTHONPATH=site)
    assert status == 1 and reason in message


@both_engines
def test_threads_and_malformed_requests(client, site, engine):
    env = {"PYTHONPATH": site, "CUDAPATHFINDER_ENGINE": engine}
    assert outcome(client, "threads", "cublas", **env) == (0, cublas_in(site))


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_wheels_are_found_through_a_prefix(client, site, variable):
    assert outcome(client, "find", "cublas", **{variable: site.parents[2]}) == (0, cublas_in(site))


@pytest.fixture
def client_in_site(tmp_path):
    """A client of a library that has a cuBLAS wheel beside it, in `tmp_path`."""
    shutil.copytree(real.package_site() / "cudapathfinder", tmp_path / "cudapathfinder")
    fake.cublas(tmp_path / "nvidia" / "cublas" / "lib")
    return build_client(tmp_path / "client", tmp_path / "cudapathfinder")


def test_wheels_are_found_beside_the_library_itself(client_in_site, tmp_path):
    assert outcome(client_in_site, "load", "cublas") == (0, cublas_in(tmp_path))


def test_a_privileged_hosts_environment_is_ignored(client_in_site, site, tmp_path):
    env = {
        "PYTHONPATH": site,
        "CUDAPATHFINDER_LIB_CUBLAS": cublas_in(site),
        "CUDAPATHFINDER_ROOTS": Path(cublas_in(site)).parent,
    }
    assert outcome(client_in_site, "load", "cublas", **env) == (0, cublas_in(site))
    own_env = [client_in_site, "own-env", f"CUDAPATHFINDER_LIB_CUBLAS={cublas_in(site)}"]
    assert outcome(*own_env) == (0, cublas_in(site))
    unmapped = 65534  # What a user namespace shows for the user's other groups.
    groups = {54321} if os.getuid() == 0 else set(os.getgroups()) - {os.getgid(), unmapped}
    if not groups or os.statvfs(tmp_path).f_flag & os.ST_NOSUID:
        pytest.skip("can't make a setgid program")
    os.chown(client_in_site, -1, groups.pop())
    client_in_site.chmod(0o2755)
    env.update(CUDAPATHFINDER_ENGINE="wrong", CUDAPATHFINDER_DEBUG=1)
    assert outcome(client_in_site, "load", "cublas", **env) == (0, cublas_in(tmp_path))
    assert outcome(*own_env) == (0, cublas_in(tmp_path))


@both_engines
def test_a_constructor_may_call_while_other_threads_do(site, engine, tmp_path):
    source = """
        #include <cudapathfinder.h>
        void *handle;
        __attribute__((constructor)) static void start(void) { handle = load_library("cublas", 0); }
    """
    folder = real.package_site() / "cudapathfinder"
    plugin = fake.library(tmp_path / "libplugin.so.1", source=source, flags=linking(folder))
    code = """
        import threading
        # By way of CDLL, which releases the GIL.
        load = ctypes.CDLL(os.path.join(cpf.__path__[0], "libcudapathfinder.so")).load_library
        workers = [threading.Thread(target=load, args=(b"cublas", None)) for _ in range(4)]
        [worker.start() for worker in workers]
        library = cpf.load_library(os.path.basename(plugin), roots=os.path.dirname(plugin))
        [worker.join() for worker in workers]
        handle = ctypes.c_void_p.in_dll(library.cdll, "handle").value
        result = handle == cpf.load_library("cublas").handle
    """
    path = [real.package_site(), site]
    assert run(code, path=path, env={"CUDAPATHFINDER_ENGINE": engine}, plugin=plugin)


@pytest.mark.parametrize("soname", ["/opt/libodd.so.1", "lib/libodd.so.1"])
def test_a_soname_with_a_slash_fits_in_a_load_record(tmp_path, soname):
    library = fake.library(tmp_path / "libodd.so.1", soname=soname)
    code = "result = call(cpf.load_library('libodd.so.1', roots=folder), 'identity')"
    assert run(code, folder=tmp_path) == str(library)


@pytest.mark.full
def test_the_header_suits_cpp_and_can_leave_out_the_short_names(tmp_path):
    source = """
        #define CUDAPATHFINDER_NO_SHORT_NAMES
        #include <cudapathfinder.h>
        static int find_library, load_library;
        int main() { cudapathfinder_free(nullptr); return find_library + load_library; }
    """
    command = ["g++", "-Werror", "-pedantic", fake.file(tmp_path / "main.cpp", source)]
    flags = linking(real.package_site() / "cudapathfinder")
    subprocess.run([*command, "-o", tmp_path / "main", *flags], check=True)
    assert outcome(tmp_path / "main") == (0, "")


@pytest.mark.full
def test_a_plain_go_build_works_inline(site, tmp_path):
    library = tmp_path / "libcudapathfinder.so"
    command = [use_go(), "build", "-buildmode=c-shared", "-trimpath", "-o", library, "."]
    subprocess.run(command, cwd=ROOT, check=True)
    client = build_client(tmp_path / "client", tmp_path)
    assert outcome(client, "threads", "cublas", PYTHONPATH=site) == (0, cublas_in(site))
    status, message = outcome(client, "find", "cublas", CUDAPATHFINDER_ENGINE="child")
    assert status == 1 and "only the inline engine" in message


@pytest.mark.full
def test_the_gate_is_clean_under_sanitizers(site, tmp_path, monkeypatch):
    monkeypatch.setenv("CC", " ".join(["gcc", *SANITIZERS]))
    library = build_library.build(use_go(), build_library.native_target(), tmp_path)
    assert b"__asan_report_load" in library.read_bytes()
    client = build_client(tmp_path / "client", tmp_path, *SANITIZERS)
    refused = fake.library(tmp_path / "librefused.so.1", undeclared=["nowhere"])
    for engine in ENGINES:
        env = {
            "PYTHONPATH": site,
            "CUDAPATHFINDER_ROOTS": tmp_path,
            "CUDAPATHFINDER_ENGINE": engine,
        }
        assert outcome(client, "threads", "cublas", **env) == (0, cublas_in(site))
        assert outcome(client, "preload", "cublas", "later=0", **env) == (0, f"1 {cublas_in(site)}")
        assert outcome(client, "find", "libabsent.so.1", **env)[0] == 1
        status, message = outcome(client, "load", refused.name, **env)
        assert status == 1 and "undefined symbol: nowhere" in message


@pytest.mark.full
def test_fuzzing_the_c_side_of_the_wire_format(tmp_path):
    """For a longer run, set CUDAPATHFINDER_FUZZ to "SEED ROUNDS"."""
    sources = [ABI / name for name in ("api.c", "call.c", "socket_linux.c", "time_linux.c")]
    sources += [PROGRAMS / "fuzz_wire.c", ROOT / "finder" / "internal" / "native" / "message.c"]
    flags = ["-O1", "-g", "-no-pie", "-pthread", f"-I{ABI}", "-Wl,--wrap=realloc", *SANITIZERS]
    subprocess.run(["gcc", *flags, *sources, "-o", tmp_path / "fuzz"], check=True)
    arguments = os.environ.get("CUDAPATHFINDER_FUZZ", "1 10000").split()
    opened, refused = map(int, subprocess.check_output([tmp_path / "fuzz", *arguments]).split())
    assert opened > 100 and refused > 100  # The rounds reach the steps.
