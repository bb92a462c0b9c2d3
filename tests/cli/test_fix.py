"""doctor --fix, with real installers and a folder of small wheels for their index."""

import hashlib
import os
import re
import signal
import subprocess
import sys
import time

import pytest

from tests.support import cache, fake, real, trials
from tests.support.command import Command
from tests.support.index import write_wheel

RUNTIME, CUFFT = "nvidia-cuda-runtime-cu12", "nvidia-cufft-cu12"
# Counts the imports of `app` and the installer's runs, and holds up the one that STOP_AT names.
COUNT_STEP = """
import os, time
def count_step():
    with open(os.environ["STEPS"], "a+") as steps:
        steps.write("x"), steps.seek(0)
        is_due = len(steps.read()) == int(os.environ.get("STOP_AT", 0))
    if is_due:
        open(os.environ["STEPS"] + ".reached", "w")
        time.sleep(60)
if "STEPS" in os.environ: count_step()
"""


class Venv:
    """A venv whose installer is uv, with `app`, which lacks cuFFT."""

    def __init__(self, folder):
        self.folder, self.index, self.prefix = folder, folder / "index", folder / "envs/venv"
        self.index.mkdir()
        python = real.venv(self.prefix)
        with open(self.prefix / "pyvenv.cfg", "a") as config:
            config.write("uv = 0\n")
        uv = f"{COUNT_STEP}\nimport sys; os.execv({str(real.site(real.UV) / 'bin/uv')!r}, sys.argv)"
        fake.file(folder / "tools/uv", f"#!{sys.executable}\n{uv}", 0o755)
        settings = f'no-index = true\nfind-links = ["{self.index}"]\n'
        self.cli = Command(
            folder,
            python=python,
            PATH=f"{python.parent}:{folder}/tools:{os.defpath}",
            VIRTUAL_ENV=self.prefix,
            UV_CONFIG_FILE=fake.file(folder / "uv.toml", settings),
            PYTHONDONTWRITEBYTECODE="1",
        )
        self.publish_cuda(RUNTIME, "12.4.127", "cuda_runtime/lib/libcudart.so.12")
        self.publish_cuda(CUFFT, "11.2.1.3", "cufft/lib/libcufft.so.11")
        self.publish("app", "1.0", COUNT_STEP, "libcufft.so.11")
        self.install("app")

    def publish_cuda(self, name, version, path):
        library = fake.library(self.folder / "built" / os.path.basename(path))
        write_wheel(self.index, name, version, {f"nvidia/{path}": library.read_bytes()})

    def publish(self, name, version, code, *links):
        folders = ":".join(f"$ORIGIN/../nvidia/{each}/lib" for each in ("cuda_runtime", "cufft"))
        needs = {each: [] for each in ("libcudart.so.12", *links)}
        core = fake.library(self.folder / "built/_core.so", (), needs, flags=fake.runpath(folders))
        files = {
            f"{name}/_core.so": core.read_bytes(),
            f"{name}/__init__.py": f"{trials.PRELUDE}{code}\nload('_core.so')".encode(),
        }
        write_wheel(self.index, name, version, files, [RUNTIME])

    def install(self, *words):
        self.cli.start("uv", "pip", "install", *words)

    def contents(self):
        """Return a hash of each file in the environment, and of any that lies beside it."""
        paths = [path for path in self.prefix.parent.rglob("*") if not path.is_symlink()]
        return {path: path.is_dir() or hashlib.sha1(path.read_bytes()).digest() for path in paths}

    def start_until(self, step):
        steps = self.folder / "steps"
        process = subprocess.Popen(
            self.cli.words("doctor", "--fix", "--yes"),
            env={**self.cli.env, "STEPS": str(steps), "STOP_AT": str(step)},
            cwd=self.folder,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        while not steps.with_suffix(".reached").exists():
            assert process.poll() is None
            time.sleep(0.02)
        return process


@pytest.fixture
def venv(tmp_path):
    return Venv(tmp_path)


def test_a_cure_that_works_is_applied_with_exact_versions(venv):
    done = venv.cli("doctor", "--fix", "--yes")
    assert f"add        {CUFFT} 11.2.1.3" in done.stdout and f"{CUFFT}==11.2.1.3" in done.stdout
    assert "may download" in done.stderr and "No problems found" in done.stdout
    venv.cli.start(venv.cli.python, "-c", "import app")
    assert os.listdir(venv.prefix.parent) == ["venv"]


def test_it_asks_on_a_terminal_after_the_report_and_the_trial(venv):
    for answer, status in ((b"n\n", 1), (b"y\n", 0)):
        ours, theirs = os.openpty()
        os.write(ours, answer)
        streams = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        done = subprocess.run(venv.cli.words("doctor", "--fix"), env=venv.cli.env, **streams)
        os.close(ours), os.close(theirs)
        assert done.returncode == status
        assert re.search(
            rb"(?s)1 problem found.*Trying.*That works.*This worked.*Run it\?", done.stdout
        )


def test_with_nobody_to_ask_it_only_tries(venv):
    before = venv.contents()
    assert f"{CUFFT}==11.2.1.3" in venv.cli("doctor", "--fix", status=1).stdout
    assert venv.contents() == before


@pytest.mark.parametrize("named", [(), ("app",)])
def test_a_cure_that_harms_another_package_is_not_applied(venv, named):
    harm = "assert not os.path.exists(__path__[0] + '/../nvidia/cufft'), 'the wrong cuFFT'"
    venv.publish("other", "1.0", harm)
    venv.install("other")
    before = venv.contents()
    assert "the wrong cuFFT" in venv.cli("doctor", "--fix", "--yes", *named, status=1).stderr
    assert venv.contents() == before


def test_an_error_with_no_known_cause_gets_another_release(venv):
    venv.publish("quant", "0.45", "raise KeyError('op')")
    venv.publish("quant", "0.50", "")
    venv.install(CUFFT, "quant==0.45")
    assert "quant 0.45 to 0.50" in venv.cli("doctor", "--fix", "--yes").stdout


def test_a_command_is_run_again_with_the_copy_s_python(venv):
    code = (
        "import sys; print(sys.prefix, file=open('prefixes', 'a')); sys.stderr = None; import app"
    )
    words = ["--", venv.cli.python, "-c", code]
    assert "running your command again" in venv.cli("doctor", "--fix", *words, status=1).stdout
    venv.cli("doctor", "--fix", "--yes", *words)
    prefixes = (venv.folder / "prefixes").read_text().split()
    assert [each == str(venv.prefix) for each in prefixes] == [True, True, False, True]


def test_a_cure_by_run_is_only_printed(venv):
    venv.publish("jit", "1.0", "assert 'CUDA_HOME' in os.environ")
    venv.install(CUFFT, "jit")
    before = venv.contents()
    said = venv.cli("doctor", "--fix", "--yes", status=1).stdout
    assert "cudapathfinder run --build --for jit -- COMMAND" in said and venv.contents() == before


# The steps before the last are the first import, the installer on the copy, and the import there.
@pytest.mark.parametrize("step", [1, 2, 3])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_no_change_and_no_copy(venv, step, number):
    before = venv.contents()
    process = venv.start_until(step)
    process.send_signal(number)
    assert process.wait(30) == 128 + number and venv.contents() == before


def test_an_installer_s_error_leaves_no_change_and_no_copy(venv):
    next(venv.index.glob("nvidia_cufft*")).unlink()
    before = venv.contents()
    assert "No solution found" in venv.cli("doctor", "--fix", "--yes", status=1).stderr
    assert venv.contents() == before


def test_the_next_run_clears_the_copy_of_one_that_was_killed(venv):
    before = venv.contents()
    process = venv.start_until(2)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    after = venv.contents()
    assert after != before and {path: after[path] for path in before} == before
    venv.cli("doctor", "--fix", status=1)
    assert venv.contents() == before


FILL_THE_DISK = """
set -e
cp -a "$1" "$2"; mount -t tmpfs -o "size=50m,nr_inodes=$3" none "$1"; cp -a "$2/." "$1"
list() { find "$1" -type f -exec sha1sum {} + -o -print | sort; }
list "$1" > before; folder=$1; shift 3
"$@" || true
list "$folder" | cmp before
"""


@pytest.mark.full
@pytest.mark.parametrize(("room", "said"), [(0.01, "copied"), (0.5, "copied"), (1.02, "stopped")])
def test_a_full_disk_leaves_no_change_and_no_copy(venv, room, said):
    """Room is a share of the environment's files. With a little more, the installer runs out."""
    files = len(list(venv.prefix.parent.rglob("*"))) + 1
    arguments = [venv.prefix.parent, venv.folder / "saved", files + round(room * files) + 2]
    words = ["sh", "-c", FILL_THE_DISK, "sh", *arguments, *venv.cli.words("doctor", "--fix")]
    done = venv.cli.start("unshare", "--map-root-user", "--mount", *words)
    assert said in done.stdout + done.stderr and "unchanged" in done.stdout


def test_an_environment_that_cannot_be_copied_is_left_alone(tmp_path):
    site = trials.site_with_runtime(tmp_path)
    trials.package(site, "app", "raise KeyError('op')")
    python = os.path.realpath(sys.executable)
    cli = Command(tmp_path, [site, real.package_site()], python=python)
    assert "can't be copied" in cli("doctor", "--fix", "--yes", status=1).stdout


def test_a_project_s_environment_is_examined_from_its_folder(tmp_path, venv):
    cache.link_tree(venv.prefix, tmp_path / "project/.venv")
    cli = Command(tmp_path / "project", python=real.venv(tmp_path / "empty"))
    assert "libcufft" in cli("doctor", status=1).stdout


def test_activate_refuses_an_environment_that_is_about_to_vanish(tmp_path, venv):
    python = real.venv(tmp_path / "overlay", real.site_packages(venv.cli.python))
    with open(tmp_path / "overlay/pyvenv.cfg", "a") as config:
        config.write(f"extends-environment = {venv.prefix}\n")
    cli = Command(tmp_path, python=python)
    assert "temporary" in cli("activate", "app", status=1).stderr
    assert cli.json("doctor", status=1)["prefix"] == str(venv.prefix)
