"""list, find, explain and needs, and what all the commands have in common."""

import os
import pty
import subprocess
import sysconfig
from pathlib import Path

import pytest

import cudapathfinder
from tests.support import command, fake
from tests.support.command import AWKWARD, Command

COMMANDS = (
    "list",
    "find",
    "explain",
    "doctor",
    "needs",
    "run",
    "env",
    "activate",
    "deactivate",
    "home",
    "flags",
)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return command.two_majors(tmp_path_factory.mktemp("site"))


@pytest.fixture
def cli(tmp_path, site):
    return Command(tmp_path, [site, tmp_path / "packages"])


def component(listing, name, kind="library"):
    (found,) = (c for c in listing["components"] if (c["name"], c["kind"]) == (name, kind))
    return found


@pytest.mark.matrix
@pytest.mark.x86_64  # Under qemu the wheel is only unpacked, which makes no script.
def test_script_and_module_agree(cli):
    script = Path(sysconfig.get_path("scripts"), "cudapathfinder")
    assert cli.start(script, "--version").stdout == f"cudapathfinder {cudapathfinder.__version__}\n"
    assert cli.start(script).stdout == cli().stdout == cli("list").stdout


def test_help_names_every_command_and_each_has_an_example(cli):
    overview = cli("--help").stdout
    for name in COMMANDS:
        assert f"\n    {name}" in overview
        assert f"example: cudapathfinder {name}" in cli(name, "--help").stdout


def test_list_is_aligned_and_shows_hidden_copies(cli, site):
    heading, *rows = cli("list").stdout.partition("\n\n")[0].splitlines()
    assert {row.index(str(site)) for row in rows} == {heading.index("PATH")}
    at = next(i for i, row in enumerate(rows) if row.startswith("curand"))
    assert rows[at].split()[:5] == ["curand", "library", "10.13.0", "13", "wheel"]
    assert rows[at + 1].split()[:3] == ["hides", "10.12.0", "12"]


def test_list_as_json(cli, site, tmp_path):
    root = command.toolkit(tmp_path / "toolkit")
    listing = cli.json("--cuda", "12", "list", CUDA_HOME=root)
    assert listing["format"] == 1
    assert component(listing, "cublas") == {
        "name": "cublas",
        "kind": "library",
        "path": f"{site}/nvidia/cublas/lib/libcublas.so.12",
        "version": "12.2.0",
        "cuda": 12,
        "source": "wheel",
        "problem": None,
        "hides": [
            {
                "path": f"{root}/lib64/libcublas.so.12",
                "version": "12.4.1",
                "cuda": 12,
                "source": "environment",
                "problem": None,
            }
        ],
    }
    assert component(listing, "nvcc", "tool")["path"] == f"{root}/bin/nvcc"
    assert component(listing, "cudnn")["path"] is None


def test_list_says_why_a_copy_is_unusable(tmp_path):
    fake.file(tmp_path / "site/nvidia/cufft/lib/libcufft.so.11")
    cli = Command(tmp_path, [tmp_path / "site"])
    assert "it is empty" in component(cli.json("list"), "cufft")["problem"]
    assert "unusable: " in cli("list").stdout


@pytest.mark.parametrize(
    ("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_is_only_for_a_terminal(cli, variables, coloured):
    ours, theirs = pty.openpty()
    with subprocess.Popen(cli.words("list"), env={**cli.env, **variables}, stdout=theirs):
        assert (b"\x1b[" in os.read(ours, 65536)) == coloured
    os.close(ours)
    os.close(theirs)
    assert "\x1b" not in cli("list", **variables).stdout


def test_find_prints_the_path_alone(cli, site, tmp_path):
    root = command.toolkit(tmp_path / "toolkit")
    assert cli.line("find", "--cuda", "12", "curand") == f"{site}/nvidia/curand/lib/libcurand.so.10"
    assert cli.line("find", "--headers", "cublas") == f"{site}/nvidia/cu13/include"
    assert (
        cli.line("--root", "toolkit", "find", "--root", ".", "--tool", "nvcc") == f"{root}/bin/nvcc"
    )
    preferred = cli.json("find", "--prefer", "system", "cublas", CUDA_HOME=root)
    assert (preferred["path"], preferred["cuda"]) == (f"{root}/lib64/libcublas.so.12", 12)


def test_any_path_survives(cli, tmp_path):
    path = fake.library(tmp_path / AWKWARD / "libcufft.so.11")
    search = ("--root", path.parent)
    assert cli.line("find", *search, "cufft") == str(path)
    assert cli.json("find", *search, "cufft")["path"] == str(path)
    assert cli("list", "--json", *search).stdout.isascii()
    assert "\nimport" not in cli("list", *search).stdout


def test_a_miss_gives_the_fix(cli):
    missed = cli("find", "--cuda", "12", "cufft", status=1)
    assert missed.stdout == "" and "pip install nvidia-cufft-cu12" in missed.stderr
    assert cli.json("find", "cufft", status=1)["error"]["kind"] == "not-found"
    assert 'Did you mean "cublas"' in cli("find", "cubals", status=1).stderr


def test_explain(cli, site):
    chosen = f"{site}/nvidia/cublas/lib/libcublas.so.12"
    assert f"chosen: {chosen}" in cli("explain", "--cuda", "12", "cublas").stdout
    trace = cli.json("explain", "--cuda", "12", "cublas")
    assert trace["ok"] and trace["load"] == [chosen.replace("cublas.so", "cublasLt.so"), chosen]
    verdicts = [c for place in trace["searches"][0]["places"] for c in place["candidates"]]
    assert [(c["cuda"], c["chosen"]) for c in verdicts] == [(13, False), (12, True)]
    missed = cli.json("explain", "--cuda", "12", "cufft", status=1)
    assert not missed["ok"] and missed["fixes"][0] == "pip install nvidia-cufft-cu12"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["frobnicate"], "invalid choice"),
        (["find"], "NAME"),
        (["find", "--tool", "--headers", "nvcc"], "not allowed with"),
        (["find", ""], "the name is empty"),
        (["list", "--cuda", "twelve"], "is not a CUDA major"),
        (["list", "--root", ""], "must not be empty"),
        (["needs", ""], "is empty"),
        (["run", "--"], "give a command"),
        (["env", "--shell", "csh"], "invalid choice"),
        (["home", ""], "must not be empty"),
    ],
)
def test_wrong_usage(cli, words, cause):
    done = cli(*words, status=2)
    assert cause in done.stderr and done.stdout == ""


def test_output_that_cannot_be_written(cli):
    reader, writer = os.pipe()
    os.close(reader)
    closed = subprocess.run(cli.words("list"), env=cli.env, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (closed.returncode, closed.stderr) == (0, b"")
    full = cli("list", wrapper=["sh", "-c", '"$@" >/dev/full', "sh"], status=1)
    assert full.stderr.count("No space left") == 1


def test_a_platform_without_cuda(cli):
    code = (
        "import sys; from cudapathfinder import _call, _cli, _platform;"
        "_call.LIBRARY = '/absent'; _platform.has_cuda = lambda: False;"
        "sys.exit(_cli.main(['doctor']))"
    )
    assert "NVIDIA ships no CUDA" in cli.start(cli.python, "-c", code, status=1).stderr


def wants(report):
    return {need["name"]: need["evidence"] for need in report["libraries"]}


def test_needs_reads_every_kind_of_evidence_and_imports_nothing(cli, site, tmp_path):
    command.package(
        tmp_path / "packages",
        "engine",
        {"libcudart.so.12": []},
        undeclared=["cublasCreate_v2"],
        strings=["libcurand.so.10", "could not open libcusparse.so.12", "libcudart.so.11.0"],
        requires=[
            "cudapathfinder",
            "nvidia_cufft_cu12 (>=11)",
            "nvidia-cudnn-cu13",
        ],
        project="engine-gpu",
    )
    report = cli.json("needs", "engine", status=1)
    assert wants(report) == {
        "cudart": ["linked"],
        "cublas": ["called"],
        "curand": ["named"],
        "cufft": ["required"],
    }
    assert report["cuda"] == 12
    assert report["libraries"][2]["path"] == f"{site}/nvidia/curand/lib/libcurand.so.10"
    assert report["fix"] in cli("needs", "engine", status=1).stdout
    assert wants(cli.json("needs", "Engine_GPU", status=1)) == wants(report)
    assert "cufft" not in wants(cli.json("needs", "packages/engine/_core.so"))
    assert not (tmp_path / "imported").exists()


def test_needs_follows_a_file_to_its_own_libraries(cli, tmp_path):
    fake.library(
        tmp_path / "x.libs/libinner.so", ["inner"], {"libcublas.so.12": ["cublasCreate_v2"]}
    )
    fake.library(
        tmp_path / "x/ext.so",
        (),
        {"libinner.so": ["inner"]},
        flags=fake.runpath("$ORIGIN/../x.libs"),
    )
    assert wants(cli.json("needs", tmp_path / "x/ext.so")) == {"cublas": ["linked"]}


def test_needs_looks_below_an_application(cli, tmp_path):
    packages = tmp_path / "packages"
    command.package(packages, "engine", strings=["libcublas.so.12"], requires=["cudapathfinder"])
    command.package(packages, "app", requires=["engine>=1", "app"])
    fake.file(packages / "script.py", 'import ctypes\nctypes.CDLL("libcudart.so.12")\n')
    assert wants(cli.json("needs", "app")) == {"cublas": ["named"]}
    assert wants(cli.json("needs", "script")) == {"cudart": ["named"]}


def test_needs_reads_the_extras_of_the_toolkit_wheel(cli, tmp_path):
    command.package(tmp_path / "packages", "app", requires=["cuda-toolkit[cublas,curand]==12.*"])
    report = cli.json("needs", "app")
    assert (report["cuda"], list(wants(report))) == (12, ["cublas", "curand"])


def test_needs_chooses_among_the_builds_of_one_package(cli, tmp_path):
    for major in (11, 12):
        fake.library(tmp_path / f"packages/both/cu{major}.so", (), {f"libcublas.so.{major}": []})
    fake.file(tmp_path / "packages/both/__init__.py", "import cudapathfinder\n")
    assert cli.json("needs", "both")["cuda"] == 12
    assert cli.json("needs", "--cuda", "11", "both", status=1)["cuda"] == 11
    assert "built for CUDA 12, not 13" in cli("needs", "--cuda", "13", "both", status=1).stderr


def test_needs_checks_symbols(cli, tmp_path):
    command.package(tmp_path / "packages", "engine", {"libcublas.so.12": ["cublasNewest"]})
    assert "cublasNewest" in cli.json("needs", "engine", status=1)["libraries"][0]["problem"]


def test_needs_of_what_has_none_or_is_not_there(cli, tmp_path):
    command.package(tmp_path / "packages", "plain")
    assert "no sign of wanting CUDA" in cli("needs", "plain").stdout
    assert "neither a package" in cli("needs", "absent", status=1).stderr
    assert "does not exist" in cli("needs", "./absent.so", status=1).stderr
    assert (
        "not a shared library"
        in cli("needs", fake.file(tmp_path / "a.txt", "text"), status=1).stderr
    )
