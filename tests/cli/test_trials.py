"""The doctor's trials, on small packages and the real loader."""

import json
import os
import signal
import subprocess

import pytest

from tests.support import command, fake, process, real, trials
from tests.support.trials import (
    RUNTIME,
    WHEELS,
    cufft_wheel,
    is_running,
    package,
    problems,
    verdicts,
    wait_until,
)


@pytest.fixture
def site(tmp_path):
    return trials.site_with_runtime(tmp_path)


@pytest.fixture
def cli(tmp_path, site):
    return trials.command_line(tmp_path, site)


def test_a_failed_import_is_a_problem_that_quotes_it(cli, site):
    package(site, "base", "raise ValueError('too new a numpy')")
    package(site, "upper", "import base")
    package(site, "crash", "os.write(2, b'bad state\\n'); os.abort()")
    package(site, "quits", "os._exit(0)")
    package(site, "sound", "load('_core.so')")
    report = cli.json("doctor", status=1)
    seen = {" ".join(each["packages"]): each["seen"] for each in problems(report)}
    place = f"{site}/base/__init__.py:7"
    assert seen == {
        "base upper": f'"import base" raises ValueError: too new a numpy (at {place})',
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


def test_a_package_without_its_requirements_gets_one_command(cli, site):
    requires = ["helper", "nvidia-cufft-cu12"]
    package(site, "app", "import helper", needs={"libcufft.so.11": []}, requires=requires)
    lack, error = problems(cli.json("doctor", status=1))
    assert "app==1.0" in lack["fix"] and "helper" in error["message"]
    assert "may follow from the problem above" in error["advice"]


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


def test_a_binary_that_ends_the_process_out_of_turn_is_a_doubt(cli, site):
    source = "void abort(void); __attribute__((constructor)) static void start(void) { abort(); }"
    package(site, "app", "", fake.library(site / "app/_a.so", source=source, flags=["-lc"]))
    report = cli.json("doctor")
    assert verdicts(report) == {"app": "unverified"} and "SIGABRT" in json.dumps(report["findings"])


def test_a_trial_ends_as_python_does(cli, site, tmp_path):
    mark = tmp_path / "mark"
    package(site, "tidy", f"import atexit; atexit.register(os.mkdir, {str(mark)!r})")
    package(site, "crash", "import atexit; atexit.register(os.abort)")
    package(site, "hang", "import threading; threading.Timer(600, id).start()")
    report = cli.json("doctor", CUDAPATHFINDER_TIMEOUT=5)
    assert verdicts(report) == {"tidy": "ok", "crash": "unverified", "hang": "unverified"}
    said = json.dumps(report["findings"])
    assert mark.exists() and "SIGABRT" in said and "hangs as it exits" in said


def test_a_script_that_is_named_like_a_package_is_never_run(cli, site):
    package(site, "trainer", "import helper")
    for name in ("trainer", "helper"):
        fake.file(cli.home / f"{name}.py", f"open({str(cli.home / 'ran')!r}, 'w')")
    for words in ([], ["trainer"]):
        assert verdicts(cli.json("doctor", *words, status=1)) == {"trainer": "problem"}
    assert not (cli.home / "ran").exists()


def test_a_package_that_lies_only_in_the_working_folder_is_tried(cli):
    package(cli.home, "local", "raise KeyError('op')")
    assert "KeyError" in cli("doctor", "local", status=1).stdout


def test_a_real_shortage_of_static_tls_is_found(cli, site):
    package(
        site, "app", "load('_tls.so')", fake.library(site / "app/_tls.so", source=trials.LARGE_TLS)
    )
    assert "static TLS" in " ".join(cli("doctor", status=1).stdout.split())


@pytest.mark.full
@pytest.mark.parametrize("size", [None, 8192])
def test_with_no_room_for_trials_the_doctor_reads(cli, site, size):
    package(site, "app", "", needs={"libcufft.so.11": []})
    wrapper = ["bwrap", "--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev"]
    wrapper += ["--size", size, "--tmpfs", cli.home] if size else []
    report = cli.json("doctor", status=1, wrapper=wrapper, TMPDIR=cli.home)
    assert "cufft" in problems(report)[0]["message"] and not report["packages"][0]["tried"]
    assert "no-trial" in [each["check"] for each in report["findings"]]


def test_what_a_package_says_is_quoted_without_its_password(cli, site):
    package(site, "app", "raise OSError('no postgres://me:hunter2@db/x \\x1b[2J')")
    for words in ([], ["--json"]):
        said = cli("doctor", *words, status=1).stdout
        assert "postgres://me:***@db/x" in said and "hunter2" not in said and "\x1b" not in said


def test_no_error_holds_an_escape_code(cli, site):
    binary = fake.library(site / "app/e\x1b[2J.so", needs={"libcusolver.so.11": []}, soname="e.so")
    package(site, "app", "", binary)
    wrong = ["find", "a\x1b"], ["list", "--python", "a\x1b"], ["run", "--", "a\x1b"]
    for words in (["env", "--for", "app"], ["explain", "libx\x1b.so"], *wrong):
        done = cli(*words, status=None)
        assert "\x1b" not in done.stdout + done.stderr and "x1b" in done.stdout + done.stderr


@pytest.mark.full
def test_the_doctor_works_in_a_subinterpreter(site, tmp_path):
    package(site, "app", "raise KeyError('op')")
    python = real.venv(tmp_path / "venv", site, base=real.conda("python=3.15") / "bin/python")
    code = """
        from concurrent import interpreters
        inner = interpreters.create()
        inner.exec("import cudapathfinder; assert 'KeyError' in repr(cudapathfinder.doctor())")
        inner.close()
        result = True
    """
    assert process.run(code, python=python)


def test_only_the_driver_is_missing(cli, site):
    package(site, "links", "load('_core.so')", needs={"libcuda.so.1": ["cuInit"]})
    package(site, "opens", "assert late('libcuda.so.1'), 'no GPU'")
    assert verdicts(cli.json("doctor")) == {"links": "unverified", "opens": "unverified"}
    later = fake.library(site / "other/_later.so")
    package(site, "other", "late('libcuda.so.1'); load('_later.so'); raise KeyError('op')", later)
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


def test_an_import_that_hangs_is_interrupted_and_unverified(cli, site, tmp_path):
    mark = tmp_path / "mark"
    package(site, "app", f"import time\ntry: time.sleep(600)\nfinally: os.mkdir({str(mark)!r})")
    package(site, "deaf", "import signal, time; signal.signal(2, signal.SIG_IGN); time.sleep(600)")
    report = cli.json("doctor", CUDAPATHFINDER_TIMEOUT=3)
    assert verdicts(report) == {"app": "unverified", "deaf": "unverified"} and mark.exists()
    assert "import-hangs" in [each["check"] for each in report["findings"]]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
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
    assert doctor.wait(30) == (-number if number == signal.SIGKILL else 128 + number)
    assert number == signal.SIGKILL or not list(tmp_path.glob("cudapathfinder-*"))
    wait_until(lambda: not is_running(int(pid.read_text())))


def test_a_relative_library_path_still_leads_there(cli, site):
    fake.library(cli.home / "lib/libown.so.1")
    package(site, "app", "load('_core.so')", needs={"libown.so.1": []})
    assert verdicts(cli.json("doctor", LD_LIBRARY_PATH="lib")) == {"app": "ok"}


def test_a_relative_preload_still_leads_there(cli, site):
    fake.library(cli.home / "libshim.so", ["shimmed"], soname="")
    package(
        site, "app", "load('_own.so')", fake.library(site / "app/_own.so", undeclared=["shimmed"])
    )
    assert verdicts(cli.json("doctor", LD_PRELOAD="./libshim.so")) == {"app": "ok"}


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
