"""activate and deactivate, in venvs with small installs."""

import re
import shutil
import sys

import pytest

from tests.support import command, fake, process, real
from tests.support.command import AWKWARD, UNPRIVILEGED, Command, failing, snapshot

FILE = "cudapathfinder-activate.pth"


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    return command.two_majors(tmp_path_factory.mktemp("wheels"))


@pytest.fixture
def cli(tmp_path, wheels):
    return venv_with_engine(tmp_path, wheels)


@pytest.fixture
def newest(tmp_path, wheels):
    """The same, on the first Python that reads .start files."""
    return venv_with_engine(tmp_path, wheels, real.conda("python=3.15") / "bin/python")


def venv_with_engine(tmp_path, wheels, base=None):
    python = real.venv(tmp_path / "venv", wheels, base=base)
    cli = Command(tmp_path, python=python, PYTHONDONTWRITEBYTECODE=1)
    cli.site = real.site_packages(python)
    command.package(
        cli.site, "engine", strings=["libcublas.so.12", "libcurand.so.10"], project="engine-gpu"
    )
    return cli


def loaded_by(cli, module, **variables):
    """Return the CUDA libraries that importing a module maps, as "folder/file"."""
    code = """
        assert mapped("/libcu") == mapped("libcudapathfinder") == []
        __import__(module)
        result = [p for p in mapped("/libcu") if "libcudapathfinder" not in p]
    """
    paths = process.run(code, python=cli.python, cwd=cli.home, env=variables, module=module)
    return [path.rpartition("/nvidia/")[2].replace("/lib/", "/") for path in paths]


CUDA12 = ["cublas/libcublas.so.12", "cublas/libcublasLt.so.12", "curand/libcurand.so.10"]


@pytest.mark.matrix
def test_activate_preloads_at_the_first_import_and_deactivate_leaves_nothing(cli):
    before = snapshot(cli.site.parent.parent.parent)
    assert cli.json("activate", "engine-gpu")["path"] == str(cli.site / FILE)
    assert not (cli.home / "imported").exists()
    assert loaded_by(cli, "engine", CUDAPATHFINDER_CUDA="13", PYTHONDONTWRITEBYTECODE=1) == CUDA12
    assert "Deactivated engine-gpu" in cli("deactivate").stdout
    assert snapshot(cli.site.parent.parent.parent) == before
    assert loaded_by(cli, "engine") == []
    assert "nothing to deactivate" in cli("deactivate").stdout


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="Python imports to read a .start file")
def test_start_up_imports_nothing(cli):
    modules = (cli.python, "-c", "import sys; print(sorted(sys.modules))")
    before = cli.start(*modules).stdout
    cli("activate", "engine")
    assert cli.start(*modules).stdout == before


def test_packages_are_added_and_removed_one_by_one(cli):
    command.package(cli.site, "other", {"libcudart.so.13": []})
    for name in ("engine", "other", "engine-gpu"):
        cli("activate", name)
    assert (cli.site / FILE).read_text().count("# entry") == 2
    assert loaded_by(cli, "other") == ["cu13/libcudart.so.13"]
    cli("deactivate", "other")
    assert (loaded_by(cli, "other"), loaded_by(cli, "engine")) == ([], CUDA12)


def test_undeclared_symbols_are_global_and_the_rest_is_not(cli):
    core = command.package(
        cli.site, "loose", undeclared=["cublasCreate_v2"], strings=["libcurand.so.10"]
    )
    cli("activate", "--cuda", "12", "loose")
    code = """
        import loose
        leaked = hasattr(ctypes.CDLL(None), "curandCreateGenerator")
        result = call(ctypes.CDLL(core), "via_cublasCreate_v2"), leaked
    """
    bound, leaked = process.run(code, python=cli.python, cwd=cli.home, core=core)
    assert bound.endswith("libcublas.so.12") and not leaked


def test_what_needs_an_absent_driver_is_skipped(cli, tmp_path):
    needs = {"libcuda.so.1": ["cuInit"], "libcudart.so.12": []}
    command.package(cli.site, "provider", needs, requires=["nvidia-curand-cu12"])
    cli("activate", "provider")
    assert loaded_by(cli, "provider") == []
    loaded = loaded_by(
        cli, "provider", LD_LIBRARY_PATH=command.driver(tmp_path / "driver", "580.1")
    )
    assert loaded[1:] == ["cuda_runtime/libcudart.so.12", "curand/libcurand.so.10"]


def test_an_upgrade_to_another_major_is_followed(cli):
    cli("activate", "engine")
    command.package(cli.site, "engine", {"libcudart.so.13": []})
    assert loaded_by(cli, "engine") == ["cu13/libcudart.so.13"]


def test_trouble_is_a_warning_and_the_import_goes_on(cli):
    cli("activate", "engine")
    damaged = cli.site / "nvidia/cublas/lib/libcublas.so.12"
    damaged.unlink()
    damaged.touch()
    assert cli.start(cli.python, "-c", "import engine").stderr.count("could not preload") == 1
    assert cli.start(cli.python, "-W", "error", "-c", "import engine").stderr == ""


def test_a_binary_that_gets_none_of_its_libraries_is_a_warning(cli):
    command.package(cli.site, "partial", {"libcudart.so.12": [], "libcufft.so.11": []})
    cli("activate", "partial")
    said = cli.start(cli.python, "-c", "import partial").stderr
    assert said.count("nothing was preloaded") == 1 and "nvidia-cufft-cu12" in said


def test_a_file_of_an_earlier_release_warns_only_of_what_is_needed(cli):
    """Its entry doesn't say what is optional, and its hook calls with two arguments, once."""
    needs = {"libcudart.so.12": []}
    core = command.package(cli.site, "runtime", needs)
    plug_in = fake.library(core.with_name("libtrt.so"), needs={**needs, "libnvinfer.so.10": []})
    fake.dist_info(cli.site, "runtime", "1.0", core, plug_in, core.with_name("__init__.py"))
    cli("activate", "runtime")
    text, count = re.subn(r" optional=[\w.]+", "", (cli.site / FILE).read_text())
    assert count
    earlier = text.replace("todo[name]", "todo.pop(name)").replace("entry, hook)", "entry)")
    (cli.site / FILE).write_text(earlier)
    assert cli.start(cli.python, "-c", "import runtime").stderr == ""
    assert loaded_by(cli, "runtime") == ["cuda_runtime/libcudart.so.12"]


def test_an_import_that_failed_works_once_the_wheel_is_installed(cli):
    core = command.package(cli.site, "blas", {"libcublas.so.12": []})
    fake.file(core.with_name("__init__.py"), f"import ctypes; ctypes.CDLL({str(core)!r})")
    cli("activate", "blas")
    (cli.site / "nvidia").rename(cli.home / "away")
    code = """
        (kind, _), said = warned(failure, __import__, "blas")
        os.rename("away", nvidia)
        import blas
        result = kind, len(said), len(mapped("libcublas"))
    """
    nvidia = cli.site / "nvidia"
    assert process.run(code, python=cli.python, cwd=cli.home, nvidia=nvidia) == ["OSError", 1, 2]


def test_it_is_silent_after_cudapathfinder_is_uninstalled(cli):
    cli("activate", "engine")
    shutil.rmtree(cli.site / "cudapathfinder")
    done = cli.start(cli.python, "-W", "error", "-c", "import engine, json; print('ok')")
    assert (done.stdout, done.stderr) == ("ok\n", "")


def test_other_threads_can_import_during_the_preload(cli):
    cli("activate", "engine")
    code = """
        import threading
        from cudapathfinder import _activation
        def preload(version, entry, hook):
            global result
            thread = threading.Thread(target=__import__, args=["colorsys"], daemon=True)
            thread.start()
            thread.join(20)
            result = "colorsys" in sys.modules
        _activation.preload = preload
        import engine
    """
    assert process.run(code, python=cli.python, cwd=cli.home) is True


def test_any_name_and_path_survives_the_file(cli, tmp_path):
    name, root = AWKWARD.replace(".", ""), tmp_path / AWKWARD
    command.package(cli.site, name, strings=["libcufft.so.11"])
    fake.library(root / "nvidia/cufft/lib/libcufft.so.11")
    cli("activate", "--root", root, name)
    cli("activate", "engine")
    assert (cli.site / FILE).read_bytes().isascii()
    assert loaded_by(cli, name) == ["cufft/libcufft.so.11"]
    assert cli.json("deactivate", name)["packages"] == [name]
    assert not (tmp_path / "pwned").exists()


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("absent", 1, "neither a package"),
        ("json", 1, "nothing to preload"),
        ("/bin/sh", 2, "nothing that Python imports"),
    ],
)
def test_one_bad_name_activates_none(cli, name, status, cause):
    assert cause in cli("activate", "engine", name, status=status).stderr
    assert not (cli.site / FILE).exists()


def test_a_stranger_s_file_of_that_name_stays(cli):
    mine = fake.file(cli.site / FILE, "# mine\n")
    for words in (["activate", "engine"], ["deactivate"]):
        assert "didn't make it" in cli(*words, status=1).stderr
    assert mine.read_text() == "# mine\n"


def test_an_empty_file_is_replaced_or_removed(cli):
    (cli.site / FILE).touch()
    assert "Removed" in cli("deactivate").stdout and not (cli.site / FILE).exists()
    (cli.site / FILE).touch()
    cli("activate", "engine")
    assert loaded_by(cli, "engine") == CUDA12


def test_a_later_format_is_refused_and_can_be_removed(cli):
    fake.file(cli.site / FILE, "# cudapathfinder activation, format 2\n# more\n")
    assert "a later cudapathfinder" in cli("activate", "engine", status=1).stderr
    cli("deactivate")
    assert not (cli.site / FILE).exists()


def test_a_read_only_environment(cli):
    cli.site.chmod(0o555)
    message = cli("activate", "engine", wrapper=UNPRIVILEGED, status=1).stderr
    cli.site.chmod(0o755)
    assert "permission denied" in message and "run --for" in message


@pytest.mark.parametrize(
    ("wrapper", "cause"),
    [
        (failing("fsync", "error=ENOSPC", 1), "no space left"),
        (("prlimit", "--fsize=100"), "file too large"),
        (failing("fsync", "signal=KILL", 1), "cudapathfinder: "),
    ],
)
@pytest.mark.full
def test_a_failed_write_leaves_the_old_file_working(cli, wrapper, cause):
    command.package(cli.site, "other", {"libcudart.so.13": []})
    before = set(cli.site.iterdir())
    cli("activate", "engine")
    assert cause in cli("activate", "other", wrapper=wrapper, status=1).stderr
    assert (loaded_by(cli, "engine"), loaded_by(cli, "other")) == (CUDA12, [])
    cli("deactivate")
    assert set(cli.site.iterdir()) == before


# As the first release wrote it. Its stamp matches nothing, so the package is read again.
FIRST_RELEASE = r"""# cudapathfinder activation, format 1
# To undo it, run "cudapathfinder deactivate" or delete this file.
# entry package=engine module=engine major=12 name=libcublas.so.12 stamp=0f
import sys; sys.meta_path.insert(0, type("CudapathfinderHook", (), {"find_spec": lambda self, name, *_, todo={"engine": "package=engine module=engine major=12 name=libcublas.so.12 stamp=0f"}, **__: exec("import _imp\ntry: _imp.release_lock(); held = True\nexcept RuntimeError: held = False\ntry: __import__('cudapathfinder._activation')._activation.preload(1, entry)\nexcept Exception: pass\nfinally: held and _imp.acquire_lock()", {"entry": todo.pop(name)}) if name in todo else None})())
"""  # noqa: E501


@pytest.mark.parametrize("python", ["cli", pytest.param("newest", marks=pytest.mark.full)])
def test_the_first_release_s_file_works_and_can_be_added_to(request, python):
    cli = request.getfixturevalue(python)
    fake.file(cli.site / FILE, FIRST_RELEASE)
    assert loaded_by(cli, "engine") == CUDA12
    command.package(cli.site, "other", {"libcudart.so.13": []})
    cli("activate", "other")
    assert (loaded_by(cli, "engine"), loaded_by(cli, "other")) == (CUDA12, ["cu13/libcudart.so.13"])


@pytest.mark.full
def test_python_3_15_starts_the_hook_with_no_import_line(newest):
    before = set(newest.site.iterdir())
    newest("activate", "engine")
    assert loaded_by(newest, "engine") == CUDA12
    assert "\nimport " not in (newest.site / FILE).read_text()
    trace = newest.start(newest.python, "-v", "-c", "", PYTHONDONTWRITEBYTECODE="").stderr
    assert "entry point: _cudapathfinder_activate:start" in trace
    assert "are deprecated" not in trace
    newest("deactivate")
    assert set(newest.site.iterdir()) == before


@pytest.mark.full
def test_python_3_15_is_silent_after_an_uninstall(newest):
    newest("activate", "engine")
    start = (newest.python, "-W", "error", "-c", "import engine")
    shutil.rmtree(newest.site / "cudapathfinder")
    assert newest.start(*start).stderr == ""
    (newest.site / FILE).unlink()
    assert newest.start(*start).stderr == ""
