"""`doctor -- COMMAND`: what it sees, and that the command does what it would have done."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import command, fake, real, trials
from tests.support.trials import cufft_wheel, package, problems, wait_until, watched

NOTHING_FAILED = "no failed load was seen."


@pytest.fixture
def site(tmp_path):
    return trials.site_with_runtime(tmp_path)


@pytest.fixture
def cli(tmp_path, site):
    return trials.command_line(tmp_path, site)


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
        assert f"status {status}, and {NOTHING_FAILED}" in text and "No problems" not in text
    report = json.loads(watched(cli, "import os; os.abort()", -6, "--json").stdout)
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
    text = " ".join(cli("doctor", "--", program, status=127).stdout.split())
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
    assert "renamed" in watched(cli, code, 127).stdout


def c_program(path, body, *flags):
    source = "#include <dlfcn.h>\n#include <stdio.h>\nint main(void) {" + body + "}"
    gcc = ["gcc", "-o", path, "-xc", "-", "-xnone", "-Wl,--no-as-needed", *flags, "-ldl"]
    subprocess.run(gcc, input=source.encode(), check=True)
    return path


def report_of(cli, *program, status=0, **options):
    done = cli("doctor", "--json", "--", *program, status=status, **options)
    return json.loads(done.stdout[done.stdout.index("{") :])


@pytest.mark.matrix
def test_each_kind_of_failure_is_told_and_nothing_else(cli, site):
    sound = fake.library(site / "libsound.so", needs={"libc.so.6": []})
    failing = {
        "libabsent.so.1": fake.library(site / "liblinks.so", needs={"libabsent.so.1": []}),
        "renamed": fake.library(site / "libsymbol.so", undeclared=["renamed"]),
        "libtext.so": fake.file(site / "libtext.so", "INPUT(libc.so)" * 99),
    }
    code = f"""
import _ctypes, os
for path in {[str(each) for each in failing.values()]!r} * 2:
    try: _ctypes.dlopen(path)
    except OSError: pass
try: _ctypes.dlopen({str(sound)!r}, os.RTLD_NOLOAD)
except OSError: _ctypes.dlclose(_ctypes.dlopen({str(sound)!r}))
"""
    report = report_of(cli, sys.executable, "-c", code, status=None)
    said = json.dumps(report["findings"])
    assert report["command"]["failed_loads"] == 3 and all(word in said for word in failing)


def test_ldd_and_a_worker_that_is_stopped_as_it_starts_fail_no_load(cli, site):
    lacking = fake.library(site / "liblinks.so", needs={"libcufft.so.11": []})
    code = f"""
import subprocess, sys, time
subprocess.run(["ldd", {str(lacking)!r}], capture_output=True)
for wait in range(100):
    worker = subprocess.Popen([sys.executable, "-c", "import ctypes"])
    time.sleep(wait / 50_000)
    worker.kill(), worker.wait()
"""
    assert NOTHING_FAILED in watched(cli, code, 0).stdout


def test_a_load_that_fails_again_and_again_hides_no_other(cli, tmp_path):
    body = 'for (int n = 0; n < 200000; n++) dlopen("/absent.so", 2); dlopen("libcufft.so.11", 2);'
    report = report_of(cli, c_program(tmp_path / "program", body), status=0)
    assert report["command"]["failed_loads"] == 2 and "libcufft" in json.dumps(report["findings"])


def test_a_full_log_is_owned_up_to(cli, tmp_path):
    body = 'char s[99]; for (int n = 0; n < 99999; n++) sprintf(s, "/lib%d.so", n), dlopen(s, 2);'
    text = cli("doctor", "--", c_program(tmp_path / "program", body)).stdout
    assert "some of its loads went unseen" in text and "than the log holds" in text


def large_tls(folder):
    return fake.library(folder / "liballocator.so", source=trials.LARGE_TLS)


@pytest.mark.matrix
def test_a_program_with_much_static_tls_starts_and_is_watched(cli, tmp_path):
    code = "import ctypes, sys; print(sys.argv[1:]); ctypes.CDLL('libcufft.so.11')"
    words = ["env", f"LD_PRELOAD={large_tls(tmp_path)}", sys.executable, "-c", code, "", "a b"]
    text = cli("doctor", "--", *words, status=None).stdout
    assert text.startswith("['', 'a b']\n") and "libcufft.so.11" in text


def sysroot(release):
    if release == "2.41":
        root = real.debian("trixie", "libc6", area="main")
        return root / "usr/lib/x86_64-linux-gnu"
    return real.conda(f"sysroot_linux-64={release}") / "x86_64-conda-linux-gnu/sysroot/lib64"


@pytest.mark.full
@pytest.mark.x86_64
@pytest.mark.parametrize("release", ["2.17", "2.28", "2.41"])
def test_every_glibc_gives_the_same_findings(cli, site, tmp_path, release):
    names = [
        "libcufft.so.11",
        fake.library(site / "liblinks.so", needs={"libabsent.so.1": []}),
        fake.library(site / "libsymbol.so", undeclared=["renamed"]),
        fake.library(site / "libsound.so"),
    ]
    body = "void *h;" + "".join(f'if ((h = dlopen("{name}", 2))) dlclose(h);' for name in names)
    oldest = sysroot("2.17").parent
    flags = [f"--sysroot={oldest}", f"-B{oldest}/usr/lib64", f"-L{oldest}/usr/lib64"]
    program = c_program(tmp_path / "program", body, *flags)
    folder = sysroot(release)
    loader = [folder / "ld-linux-x86-64.so.2", "--library-path", folder]

    def seen(*words):
        report = report_of(cli, *words, program, status=None)
        text = json.dumps([each["seen"] or each["message"] for each in report["findings"]])
        return text.replace(str(loader[0].resolve()), str(program)), report["command"]

    assert seen(*loader) == seen() and seen()[1]["failed_loads"] == 3
    text, command = seen("env", f"LD_PRELOAD={large_tls(tmp_path)}", *loader)
    # conda's 2.28 is AlmaLinux's, which has the later releases' tunable.
    assert command["status"] == 0 and ("static TLS" if release == "2.17" else "renamed") in text


COUNTS_SIGNALS = """
import signal, sys, time
got = []
signal.signal(int(sys.argv[1]), lambda *_: got.append(1))
open("began", "w").close()
while not got: time.sleep(0.01)
time.sleep(0.5)
sys.exit(10 + len(got))
"""


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_command_once_and_spares_the_doctor(cli, number, send):
    words = cli.words("doctor", "--", sys.executable, "-c", COUNTS_SIGNALS, int(number))
    options = {"cwd": cli.home, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen(words, env=cli.env, **options) as doctor:
        wait_until((cli.home / "began").exists)
        send(doctor.pid, number)
        assert b"ended with status 11" in doctor.communicate(timeout=60)[0]
    assert doctor.returncode == 11


def test_a_command_starts_with_the_signals_and_descriptors_that_it_would_have(cli):
    script = fake.file(
        cli.home / "script", "grep -E 'Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd", 0o755
    )
    plain = cli.start("nohup", script).stdout
    assert cli("doctor", "--", script, wrapper=["nohup"]).stdout.startswith(plain + "\n")


def test_a_command_in_another_python_keeps_its_path(cli, tmp_path):
    other = real.venv(tmp_path / "other")
    path = f"{os.path.dirname(sys.executable)}:{os.defpath}"
    done = cli("doctor", "--", other, "-c", "import os; print(os.environ['PATH'])", PATH=path)
    assert done.stdout.startswith(path + "\n")


@pytest.mark.full
def test_a_command_is_watched_where_nothing_can_be_written(cli):
    wrapper = ["bwrap", "--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev"]
    words = [sys.executable, "-c", "import ctypes; ctypes.CDLL('libcufft.so.11')"]
    assert "cufft" in problems(report_of(cli, *words, status=None, wrapper=wrapper))[0]["message"]


def test_wrong_uses_of_a_command(cli):
    assert "can't run absent" in cli("doctor", "--", "absent", status=127).stderr
    assert "can't run /" in cli("doctor", "--", "/", status=126).stderr
    for words in (["--"], ["app", "--", "true"], ["--no-import", "--", "true"]):
        cli("doctor", *words, status=2)
