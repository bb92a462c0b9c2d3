"""The doctor's trials, on small packages and the real loader."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import command, fake, process
from tests.support.command import Command, wheel

RUNTIME = {"libcudart.so.12": ["cudaMalloc"]}
WHEELS = fake.runpath("$ORIGIN/../nvidia/cuda_runtime/lib")
PRELUDE = """\
import ctypes, os
def load(name): return ctypes.CDLL(os.path.join(os.path.dirname(__file__), name))
def attempt(name):
    try: return load(name)
    except OSError: pass
def late(name): return ctypes.c_int(load("_core.so").open_late(name.encode())).value != 0
"""


@pytest.fixture
def site(tmp_path):
    site = tmp_path / "site"
    runtime = fake.library(site / "nvidia/cuda_runtime/lib/libcudart.so.12", ["cudaMalloc"])
    wheel(site, "nvidia-cuda-runtime-cu12", "12.4.127", runtime)
    return site


@pytest.fixture
def cli(tmp_path, site):
    (tmp_path / "home").mkdir()
    return Command(tmp_path / "home", [site])


def package(site, name, code, *files, needs=None, requires=()):
    """Install a package whose `_core.so` reaches CUDA's runtime, and whose import runs `code`."""
    core = fake.library(site / name / "_core.so", (), {**RUNTIME, **(needs or {})}, flags=WHEELS)
    init = fake.file(site / name / "__init__.py", PRELUDE + code)
    with open(fake.dist_info(site, name, "1.0", core, init, *files) / "METADATA", "a") as metadata:
        metadata.writelines(f"Requires-Dist: {each}\n" for each in requires)
    return core


def cufft_wheel(site):
    library = fake.library(site / "nvidia/cufft/lib/libcufft.so.11", ["cufftPlan1d"])
    return wheel(site, "nvidia-cufft-cu12", "11.2.1.3", library)


def problems(report):
    return [each for each in report["findings"] if each["severity"] == "problem"]


def verdicts(report):
    return {each["name"]: each["verdict"] for each in report["packages"]}


def watched(cli, code, status, *options):
    return cli("doctor", *options, "--", sys.executable, "-c", code, status=status)


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(")")[2].split()[0] != "Z"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_failed_import_is_a_problem_that_quotes_it(cli, site):
    package(site, "base", "raise ValueError('too new a numpy')")
    package(site, "upper", "import base")
    package(site, "crash", "os.write(2, b'bad state\\n'); os.abort()")
    package(site, "quits", "os._exit(0)")
    package(site, "sound", "load('_core.so')")
    report = cli.json("doctor", status=1)
    seen = {" ".join(each["packages"]): each["seen"] for each in problems(report)}
    assert seen == {
        "base upper": '"import base" raises ValueError: too new a numpy',
        "crash": '"import crash" ends by signal 6 (SIGABRT), after printing: bad state',
        "quits": '"import quits" ends with status 0',
    }
    assert [each["name"] for each in report["packages"] if each["ok"]] == ["sound"]
    assert all(each["tried"] for each in report["packages"])

    report = cli.json("doctor", "--no-import")
    assert not any(each["tried"] for each in report["packages"])


def test_the_load_beneath_an_import_is_its_cause(cli, site):
    extra = fake.library(site / "app/_extra.so", (), {**RUNTIME, "libnuma.so.99": []}, flags=WHEELS)
    package(site, "app", "try: load('_extra.so')\nexcept OSError: raise KeyError('op')", extra)
    assert verdicts(cli.json("doctor", "--no-import")) == {"app": "unverified"}
    (problem,) = problems(cli.json("doctor", status=1))
    assert "libnuma.so.99" in problem["message"] and "KeyError" in problem["seen"]


def test_a_package_without_its_requirements_is_one_problem(cli, site):
    requires = ["helper", "nvidia-cufft-cu12"]
    package(site, "app", "import helper", needs={"libcufft.so.11": []}, requires=requires)
    (problem,) = problems(cli.json("doctor", status=1))
    assert "app==1.0" in problem["fix"] and "helper" in problem["seen"]


def test_what_a_package_may_hide(cli, site):
    media = fake.library(site / "part/_media.so", (), {"libmedia.so.7": []})
    package(site, "part", "load('_core.so'); attempt('_media.so')", media)
    package(site, "addon", "late('libcutensor.so.2')")
    package(site, "prober", "late('libcudart.so.13') or late('libcudart.so.12')")
    package(site, "toolkit", "late('libcufft.so.11')")
    stale = fake.library(site / "symbol/_ops.so", undeclared=["renamed"])
    package(site, "symbol", "attempt('_ops.so')", stale)
    found = {each["packages"][0]: each for each in problems(cli.json("doctor", status=1))}
    assert sorted(found) == ["symbol", "toolkit"]
    assert "nvidia-cufft-cu12" in found["toolkit"]["fix"]
    assert "_core.so asked for libcufft.so.11" in found["toolkit"]["seen"]
    assert "renamed" in found["symbol"]["seen"]


def test_a_binary_that_loads_in_any_trial_is_sound(cli, site):
    cufft = cufft_wheel(site)
    package(site, "libfft", "", needs={"libcufft.so.11": ["cufftPlan1d"]})
    assert verdicts(cli.json("doctor", status=1)) == {"libfft": "problem"}
    package(site, "app", f"ctypes.CDLL({str(cufft)!r}); import libfft; libfft.load('_core.so')")
    assert verdicts(cli.json("doctor")) == {"app": "ok", "libfft": "ok"}


def test_a_binary_that_ends_the_process_out_of_turn_says_nothing(cli, site):
    source = "void abort(void); __attribute__((constructor)) static void start(void) { abort(); }"
    package(site, "app", "", fake.library(site / "app/_a.so", source=source, flags=["-lc"]))
    assert verdicts(cli.json("doctor")) == {"app": "ok"}


def test_only_the_driver_is_missing(cli, site):
    package(site, "links", "load('_core.so')", needs={"libcuda.so.1": ["cuInit"]})
    package(site, "opens", "assert late('libcuda.so.1'), 'no GPU'")
    assert verdicts(cli.json("doctor")) == {"links": "unverified", "opens": "unverified"}
    package(site, "other", "late('libcuda.so.1'); load('_core.so'); raise KeyError('op')")
    assert verdicts(cli.json("doctor", "other", status=1)) == {"other": "problem"}


def test_activate_is_printed_only_if_it_cures(cli, site):
    cufft_wheel(site)
    needs = {"libcufft.so.11": ["cufftPlan1d"]}
    package(site, "cured", "load('_core.so')", needs=needs)
    package(site, "worse", "load('_core.so'); raise KeyError('op')", needs=needs)
    (problem,) = problems(cli.json("doctor", "cured", status=1))
    assert "activate cured" in problem["fix"]
    (problem,) = problems(cli.json("doctor", "worse", status=1))
    assert problem["fix"] is None and "KeyError" in problem["advice"]


def test_samples_and_plain_libraries_are_not_imported(cli, site):
    others = [fake.file(site / each, "1/0") for each in ("tests/__init__.py", "samples/run.py")]
    package(site, "app", "", *others, fake.library(site / "libplain.so"))
    assert verdicts(cli.json("doctor")) == {"app": "ok"}


def test_a_trial_leaves_nothing_behind(cli, site, tmp_path):
    pid, temporary = tmp_path / "pid", tmp_path / "tmp"
    temporary.mkdir()
    litter = f"""
import subprocess, sys, tempfile
print("{{"), open("litter", "w"), tempfile.mkdtemp()
assert sys.stdin.read() == ""
daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
open({str(pid)!r}, "w").write(str(daemon.pid))
"""
    package(site, "app", litter)
    assert verdicts(cli.json("doctor", TMPDIR=temporary)) == {"app": "ok"}
    assert not is_running(pid.read_text())
    assert os.listdir(cli.home) == os.listdir(temporary) == []


def test_an_import_that_hangs_is_unverified(cli, site):
    package(site, "app", "import time; time.sleep(600)")
    report = cli.json("doctor", CUDAPATHFINDER_TIMEOUT=3)
    assert verdicts(report) == {"app": "unverified"}
    assert "import-hangs" in [each["check"] for each in report["findings"]]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_trial_ends_with_the_doctor(cli, site, tmp_path, number):
    pid = tmp_path / "pid"
    code = (
        f"print(os.getpid(), file=open({str(pid)!r}, 'w'), flush=True); ctypes.PyDLL(None).pause()"
    )
    package(site, "app", code)
    doctor = subprocess.Popen(
        cli.words("doctor"),
        env={**cli.env, "TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: pid.exists() and pid.read_text().endswith("\n"))
    doctor.send_signal(number)
    assert doctor.wait(30) == (130 if number == signal.SIGINT else -number)
    wait_until(lambda: not is_running(int(pid.read_text())))


def test_a_relative_library_path_still_leads_there(cli, site):
    fake.library(cli.home / "lib/libown.so.1")
    package(site, "app", "load('_core.so')", needs={"libown.so.1": []})
    assert verdicts(cli.json("doctor", LD_LIBRARY_PATH="lib")) == {"app": "ok"}


def test_a_command_is_explained_through_its_children(cli, site):
    package(site, "flow", "")
    code = "import flow; print('GPU' if flow.late('libcufft.so.11') else 'CPU')"
    done = cli("doctor", "--", "sh", "-c", '"$0" -c "$1"; true', sys.executable, code, status=1)
    assert done.stdout.startswith("CPU\n")
    assert "flow/_core.so asked for libcufft.so.11" in done.stdout
    assert "nvidia-cufft-cu12" in done.stdout


def test_a_neighbours_major_satisfies_no_request(cli, site):
    other = fake.library(site / "other/libcufft.so.12")
    package(site, "flow", "")
    code = f"import ctypes, flow; ctypes.CDLL({str(other)!r}); flow.late('libcufft.so.11')"
    assert "libcufft.so.11" in watched(cli, code, 1).stdout


def test_a_command_with_no_failed_load_keeps_its_status(cli, site):
    package(site, "unrelated", "", needs={"libcufft.so.11": []})
    package(site, "app", "late('libcudart.so.13') or late('libcudart.so.12')")
    for status in (0, 3):
        text = watched(cli, f"import app; exit({status})", status).stdout
        assert f"status {status}, and had no failed load." in text and "No problems" not in text
    report = json.loads(watched(cli, "import os; os.abort()", 134, "--json").stdout)
    assert (report["ok"], report["command"]["status"]) == (False, -6)
    text = watched(cli, "import app; app.late('libsvml.so')", 0).stdout
    assert "Remark" in text and "libsvml.so" in text


def test_a_command_that_misses_a_part_of_the_driver(cli, site, tmp_path):
    package(site, "app", "")
    words = ["--", cli.python, "-c", "import app; app.late('libnvidia-ml.so.1')"]
    driver = command.driver(tmp_path / "driver", "580.65.06")
    assert "asked for libnvidia-ml.so.1" in cli("doctor", *words, LD_LIBRARY_PATH=driver).stdout


def test_a_program_that_cannot_start(cli, site, tmp_path):
    program = tmp_path / "program"
    link = ["gcc", "-o", program, "-xc", "-", "-xnone", "-Wl,--no-as-needed", cufft_wheel(site)]
    subprocess.run(link, input=b"int main(void) {}", check=True)
    text = " ".join(cli("doctor", "--", program, status=1).stdout.split())
    assert "needs libcufft.so.11" in text and "cudapathfinder run --" in text
    cli("run", "--", program)


def test_a_symbol_that_is_bound_late(cli, site):
    lazy = fake.library(site / "lazy.so", undeclared=["renamed"], flags=["-Wl,-z,lazy"])
    code = f"""
import ctypes
libc = ctypes.CDLL(None)
libc.dlopen.restype = ctypes.c_void_p
library = ctypes.CDLL(None, handle=libc.dlopen({bytes(lazy)!r}, 1))
hasattr(library, "absent") or library.via_renamed()
"""
    assert "renamed" in watched(cli, code, 1).stdout


def test_the_log_stays_out_of_a_scripts_own_files(cli):
    cli("doctor", "--", "bash", "-c", "exec 3> out; echo mine >&3")
    assert (cli.home / "out").read_text() == "mine\n"


def test_wrong_uses_of_a_command(cli):
    assert "can't run absent" in cli("doctor", "--", "absent", status=1).stderr
    for words in (["--"], ["app", "--", "true"], ["--no-import", "--", "true"]):
        cli("doctor", *words, status=2)


def test_a_notebook_gets_its_own_path_and_imports_nothing(site, tmp_path):
    package(site, "app", "load('_core.so')", needs={"libcufft.so.11": []})
    fake.library(tmp_path / "late/libcufft.so.11")
    code = """
        sys.path.append(site)
        os.environ["LD_LIBRARY_PATH"] = late  # Too late for this process, and so for its trials.
        found = cpf.doctor()
        assert "app" not in sys.modules and not mapped(site)
        read = cpf.doctor("app", imports=False)
        assert failure(cpf.doctor, "absent")[0] == "NotFoundError"
        result = found.ok, repr(found), found.fixes, found.findings[0].seen, read.findings[0].seen
    """
    ok, text, fixes, seen, unseen = process.run(code, site=site, late=tmp_path / "late")
    assert not ok and text.startswith("1 problem found.") and fixes[0] in text
    assert "libcufft.so.11" in seen and unseen is None


def test_the_driver_is_started_with_the_users_variables(cli, tmp_path):
    source = 'char *getenv(char *); int cuInit(int flags) { return getenv("BROKEN") ? 999 : 0; }'
    folder = command.driver(tmp_path / "driver", "580.95.05")
    fake.library(folder / "libcuda.so.580.95.05", soname="libcuda.so.1", source=source)
    cli("doctor", LD_LIBRARY_PATH=folder)
    assert "999" in cli("doctor", status=1, LD_LIBRARY_PATH=folder, BROKEN=1).stdout
