"""--python, and the active environment: a Python that hasn't cudapathfinder."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import command, fake, real
from tests.support.command import Command


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    """A venv with CUDA's wheels, and a package that lacks cuFFT."""
    prefix = tmp_path_factory.mktemp("other") / "my env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    site = command.two_majors(real.site_packages(prefix / "bin/python"))
    command.package(site, "app", {"libcufft.so.11": ["cufftPlan1d"]}, project="app")
    return prefix


@pytest.fixture
def cli(tmp_path):
    return Command(tmp_path)


@pytest.mark.parametrize(
    "words",
    [
        ["list", "--json"],
        ["find", "cublas"],
        ["explain", "cublas"],
        ["doctor", "--json"],
        ["needs", "app"],
        ["env"],
        ["home"],
        ["flags", "cublas"],
        ["run", "--", "printenv", "LD_LIBRARY_PATH"],
    ],
)
def test_each_command_answers_as_it_would_if_installed_there(cli, other, words):
    words = [words[0], "--cuda", "12", *words[1:]]
    inside = Command(cli.home, [real.package_site()], other / "bin/python")(*words, status=None)
    outside = cli("--python", other, *words, status=inside.returncode)
    if words[0] in ("doctor", "needs", "explain"):  # Their commands and searched paths differ.
        assert ("libcublas" if words[0] == "explain" else "libcufft.so.11") in outside.stdout
    else:
        assert outside.stdout == inside.stdout != ""


def test_it_takes_an_interpreter_by_path_or_by_name(cli, other):
    for python in (other / "bin/python", "python"):
        report = cli.json("doctor", "--python", python, status=1, PATH=other / "bin")
        assert (report["prefix"], report["packages"][0]["name"]) == (str(other), "app")


def test_the_wheels_beside_our_own_library_are_not_the_other_pythons(tmp_path):
    ours = real.venv(tmp_path / "ours", command.two_majors(tmp_path / "wheels"))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    cli = Command(tmp_path, python=ours)
    cli("find", "--cuda", 12, "cublas")
    cli("find", "--cuda", 12, "cublas", "--python", tmp_path / "bare", status=1)


@pytest.mark.parametrize(
    ("text", "mode", "said"),
    [
        (None, 0, "there is no Python"),
        ("#!/bin/sh\n", 0o644, "Permission denied"),
        ("#!/bin/sh\n", 0o755, "no working Python"),
        ("#!/bin/sh\necho Python 3.8 in /usr\n", 0o755, "3.9 or later"),
        ("#!/bin/sh\necho no encodings >&2; exit 1\n", 0o755, "no encodings"),
    ],
)
def test_what_is_no_python_is_refused(cli, tmp_path, text, mode, said):
    if text:
        fake.file(tmp_path / "python", text, mode)
    assert said in cli("list", "--python", tmp_path / "python", status=1).stderr


def test_wrong_uses_are_refused(cli, tmp_path):
    assert "has no Python" in cli("list", "--python", tmp_path, status=1).stderr
    assert "no --python" in cli("--python", tmp_path, "activate", "app", status=2).stderr


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX"])
def test_an_empty_environment_turns_to_the_active_one(cli, other, variable):
    done = cli("doctor", "--json", status=1, **{variable: other})
    assert json.loads(done.stdout)["prefix"] == str(other)
    assert f"{other}, which {variable} names" in done.stderr


def test_under_uvx_a_commands_python_is_the_active_one(cli, other):
    path = f"{os.path.dirname(sys.executable)}:{other}/bin:{os.defpath}"
    done = cli("doctor", "--", "python", "-c", "import app", VIRTUAL_ENV=other, PATH=path)
    assert "no failed load was seen" in done.stdout


def test_it_stays_where_it_has_something_to_examine_or_is_told_to(cli, other, tmp_path):
    wheels = command.two_majors(tmp_path / "site")
    for words, variables in (
        ([], {"PYTHONPATH": wheels}),
        (["pytest"], {}),
        (["--python", sys.executable], {}),
    ):
        report = cli.json("doctor", "--no-import", *words, VIRTUAL_ENV=other, **variables)
        assert report["prefix"] == sys.prefix


def test_an_active_environment_that_is_broken_stops_nothing(cli, tmp_path):
    fake.file(tmp_path / "broken/bin/python", "#!/bin/sh\n", 0o755)
    assert "is left out" in cli("list", VIRTUAL_ENV=tmp_path / "broken").stderr
