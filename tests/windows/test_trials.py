"""The doctor's trials. Windows' loader keeps no log, so the files must name what a load lacked."""

import ctypes
import json
import subprocess
import sys

import pytest

from tests.support import fake, process
from tests.windows.support import cublas, dll, variables

PRELUDE = "import ctypes, os\nhere = os.path.dirname(__file__)\n"


@pytest.fixture
def site(tmp_path):
    return tmp_path / "Zoë's site"


@pytest.fixture
def doctor(site, tmp_path):
    """Runs the doctor, checks its exit status, and returns its report."""

    def doctor(*words, status, **env):
        done = subprocess.run(
            [sys.executable, "-m", "cudapathfinder", "doctor", "--json", *map(str, words)],
            env=process.environment([site], **variables(TEMP=tmp_path, **env)),
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout)

    return doctor


def package(site, code, *files):
    fake.dist_info(site, "app", "1.0", fake.file(site / "app/__init__.py", PRELUDE + code), *files)


def only_problem(report):
    (problem,) = (each for each in report["findings"] if each["severity"] == "problem")
    return problem


def test_error_126_comes_with_the_dll(doctor, site):
    files = dll(site / "app/_core.pyd", "needs_stranger"), dll(site / "app/other.dll")
    package(site, "from . import _core", *files)
    problem = only_problem(doctor("app", status=1))
    assert "stranger.dll" in problem["message"] and "DLL load failed" in problem["seen"]


def test_error_127_comes_with_the_function(doctor, site):
    folder = dll(site.parent / "added/stranger.dll").parent
    files = dll(site / "app/_core.pyd", "needs_stranger"), dll(site / "app/other.dll")
    # Wine gives a missing function a stub, where Windows refuses the load.
    refusal = "ImportError('DLL load failed while importing _core: error 127')"
    audit = "import sys; sys.audit('import', 'app._core', here + r'\\_core.pyd', None, None, None)"
    package(site, f"os.add_dll_directory({str(folder)!a})\n{audit}\nraise {refusal}", *files)
    problem = only_problem(doctor("app", status=1))
    assert "greet" in problem["message"] and "stranger.dll" in problem["message"]


def test_a_folder_that_the_package_adds_is_seen_to_work(doctor, site):
    fake.dist_info(site, "nvidia-cublas-cu12", "12.9.1.4", *cublas(site / "nvidia/cublas/bin"))
    core = dll(site / "app/core.dll", "extension")
    package(site, "os.add_dll_directory(here + r'\\..\\nvidia\\cublas\\bin')", core)
    assert doctor("--no-import", status=0)["packages"][0]["verdict"] == "unverified"
    assert doctor(status=0)["packages"][0]["verdict"] == "ok"

    package(site, "ctypes.CDLL(here + r'\\core.dll')", core)
    assert "activate app" in only_problem(doctor(status=1))["fix"]


def test_a_hang_is_ended_with_all_that_it_started(doctor, site, tmp_path):
    code = f"""
import subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
print(child.pid, file=open({str(tmp_path / "pid")!a}, "w"), flush=True)
time.sleep(600)
"""
    package(site, code)
    report = doctor("app", status=0, CUDAPATHFINDER_TIMEOUT=15)
    assert report["packages"][0]["verdict"] == "unverified"
    synchronize, kernel = 0x100000, ctypes.WinDLL("kernel32")
    child = kernel.OpenProcess(synchronize, False, int((tmp_path / "pid").read_text()))
    assert not child or kernel.WaitForSingleObject(child, 30_000) == 0


def test_a_command_is_watched_and_keeps_its_sitecustomize(doctor, site):
    package(site, "", dll(site / "app/core.dll", "extension"))
    fake.file(site / "sitecustomize.py", "status = 3")
    code = "import app, ctypes\ntry: ctypes.CDLL(app.here + r'\\core.dll')\nexcept OSError: pass"
    problem = only_problem(doctor("--", sys.executable, "-c", code, status=1))
    assert "cublas64_12.dll" in problem["seen"] and "nvidia-cublas-cu12" in problem["fix"]

    code = "import sitecustomize, sys; sys.exit(sitecustomize.status)"
    report = doctor("--", sys.executable, "-c", code, status=3)
    assert report["command"] == {"status": 3, "failed_loads": 0, "watched": True}
