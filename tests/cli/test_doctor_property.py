"""Random packages and wheels: the real loader judges the doctor, and a real installer its fixes.

CUDAPATHFINDER_TEST_SEEDS sets how many are tried.
"""

import functools
import itertools
import json
import os
import random

import pytest

from tests.support import cache, fake, real, stack
from tests.support.command import Command
from tests.support.index import write_wheel

SEEDS = int(os.environ.get("CUDAPATHFINDER_TEST_SEEDS", "8"))
MAJORS, MINORS = (12, 13), (1, 2)
# One function for each release. NCCL's wheels for the two majors overwrite each other.
FUNCTIONS = {"cudart": "cudaNew{}", "nvrtc": "nvrtcNew{}", "nccl": "ncclNew{}"}

IMPORT_EACH = """
import json, os, sys
def imports(name):
    if not os.fork():
        try: __import__(name)
        except (ImportError, OSError): os._exit(1)
        os._exit(0)
    return os.wait()[1] == 0
print(json.dumps([name for name in sys.argv[1:] if not imports(name)]))
"""


def release(component, major, minor):
    """Return the name, version and library of one of NVIDIA's wheels."""
    if component == "nccl":
        return f"nvidia-nccl-cu{major}", f"2.2{minor}.0", "nvidia/nccl/lib/libnccl.so.2"
    short = "runtime" if component == "cudart" else component
    suffix, folder = ("-cu12", f"cuda_{short}") if major == 12 else ("", "cu13")
    path = f"nvidia/{folder}/lib/lib{component}.so.{major}"
    return f"nvidia-cuda-{short}{suffix}", f"{major}.{minor}.0", path


def functions(component, major, minor):
    return [FUNCTIONS[component].format(f"{major}_{each}") for each in range(1, minor + 1)]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    @functools.cache
    def build(name, defines=(), needs=(), run_path=None, padding=0):
        return fake.library(
            tmp_path_factory.mktemp("built") / name,
            defines,
            {soname: [function] for soname, function in needs},
            source=f"char padding[{1 + 4096 * padding}] = {{1}};",
            flags=fake.runpath(run_path) if run_path else (),
        ).read_bytes()

    return build


@pytest.fixture(scope="module")
def index(tmp_path_factory, library):
    """A folder with two releases of each wheel, which all differ in size."""
    folder = tmp_path_factory.mktemp("index")
    for count, key in enumerate(itertools.product(FUNCTIONS, MAJORS, MINORS)):
        name, version, path = release(*key)
        data = library(os.path.basename(path), tuple(functions(*key)), padding=count)
        write_wheel(folder, name, version, {path: data})
    return folder


def write_package(folder, name, chance, library):
    """Write a package that links some components. It may declare them, and may have a run path."""
    major = chance.choice(MAJORS)
    needs, folders, requires = [], [], []
    for component in ["cudart", *chance.sample(["nvrtc", "nccl"], chance.randint(0, 2))]:
        minor = chance.choice(MINORS)
        wheel, version, path = release(component, major, minor)
        needs.append((os.path.basename(path), functions(component, major, minor)[-1]))
        folders.append("$ORIGIN/../" + os.path.dirname(path))
        requires += chance.choice([[], [f"{wheel}=={version}"], [f"{wheel}>={version}"]])
    run_path = ":".join(folders) if chance.random() < 0.7 else None
    files = {
        f"{name}/__init__.py": b"import ctypes\nctypes.CDLL(__path__[0] + '/_core.so')\n",
        f"{name}/_core.so": library("_core.so", needs=tuple(needs), run_path=run_path),
    }
    write_wheel(folder, name, "1.0", files, requires)


class Environment:
    """A venv whose installer is uv, with no index but some folders."""

    def __init__(self, folder, *links):
        python = real.venv(folder / "venv")
        with open(folder / "venv/pyvenv.cfg", "a") as config:
            config.write("uv = 0\n")
        script = '#!/bin/sh\nexec python -m cudapathfinder "$@"\n'
        fake.file(python.with_name("cudapathfinder"), script, 0o755)
        cache.link(real.site(real.UV) / "bin/uv", python.with_name("uv"))
        settings = f"no-index = true\nfind-links = {json.dumps(list(map(str, links)))}\n"
        self.cli = Command(
            folder,
            python=python,
            PATH=f"{python.parent}:{os.defpath}",
            VIRTUAL_ENV=folder / "venv",
            UV_CONFIG_FILE=fake.file(folder / "uv.toml", settings),
        )

    def shell(self, line):
        self.cli.start("sh", "-c", line)

    def failing(self, packages):
        return set(json.loads(self.cli.start(self.cli.python, "-c", IMPORT_EACH, *packages).stdout))

    def problems(self):
        findings = self.cli.json("doctor", status=None)["findings"]
        return [each for each in findings if each["severity"] == "problem"]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_failing_import_is_named_and_its_fix_hurts_no_one(seed, tmp_path, index, library):
    chance = random.Random(seed)
    packages = ["alpha", "beta", "gamma"][: chance.randint(1, 3)]
    (tmp_path / "packages").mkdir()
    for name in packages:
        write_package(tmp_path / "packages", name, chance, library)
    env = Environment(tmp_path, index, tmp_path / "packages")
    env.shell("uv pip install --no-deps " + " ".join(packages))
    for major in chance.sample(MAJORS, 2):
        pins = [release(each, major, chance.choice(MINORS))[:2] for each in FUNCTIONS]
        if chosen := ["==".join(pin) for pin in pins if chance.random() < 0.6]:
            env.shell("uv pip install " + " ".join(chosen))

    # A fix may uncover the next cause, such as an old release among files that were overwritten.
    failing = env.failing(packages)
    for _ in range(3 * len(packages) + 1):
        problems = env.problems()
        assert failing <= {name for each in problems for name in each["packages"]}, problems
        fix = next((each["fix"] for each in problems if each["fix"]), None)
        if fix is None:
            break
        env.shell(fix)
        before, failing = failing, env.failing(packages)
        assert failing <= before, f"{fix} broke {failing - before}"
    else:
        pytest.fail(f"the fixes never end: {problems}")

    # What is left has no fix, and then the doctor names whom a fix would hurt.
    for problem in problems:
        assert any(name in (problem["advice"] or "") for name in packages), problem


def with_a_fault(folder, seed, fault):
    """Install a random stack. Return it, its command line, and the packages that can't import."""
    installed = stack.Stack(folder / "site", random.Random(seed))
    installed.install(fault)
    cli, names = Command(folder, [folder / "site"]), [each.name for each in installed.packages]
    return installed, cli, set(json.loads(cli.start(cli.python, "-c", IMPORT_EACH, *names).stdout))


def each_fault(faults):
    return [(fault, seed) for seed, fault in enumerate(faults * max(SEEDS // 4, 1))]


@pytest.mark.parametrize(("fault", "seed"), each_fault(stack.FAULTS))
def test_one_fault_is_one_problem(tmp_path, fault, seed):
    installed, cli, failing = with_a_fault(tmp_path, seed, fault)
    assert installed.victim.name in failing
    for options in ([], ["--no-import"]):
        findings = cli.json("doctor", *options, status=1)["findings"]
        (problem,) = [each for each in findings if each["severity"] == "problem"]
        assert set(problem["packages"]) - {"engine"} == failing, problem
        assert bool(problem["seen"]) == (not options), problem


@pytest.mark.parametrize(("fault", "seed"), each_fault([None, None, *stack.FAULTS]))
def test_every_command_agrees_with_the_loader(tmp_path, fault, seed):
    installed, cli, failing = with_a_fault(tmp_path, 1000 + seed, fault)
    reports = [cli.json("doctor", *options, status=None) for options in ([], ["--no-import"])]
    tried, read = ({each["name"]: each["verdict"] for each in r["packages"]} for r in reports)
    for package in installed.packages:
        name = package.name
        truth = "problem" if name in failing else "ok"
        assert tried[name] == truth, reports[0]["findings"]
        assert read[name] in (truth, "unverified"), reports[1]["findings"]
        assert cli.json("needs", name, status=None)["verdict"] in (read[name], "unverified")
        is_wheels_fault = package is installed.victim and fault in stack.WHEEL_FAULTS
        cli("check", package.wheel(tmp_path), status=int(is_wheels_fault))

    # A preload cures just what is out of reach, and says what else is wrong only once a load fails.
    first_line = f"import cudapathfinder as c; c.preload_for({str(installed.victim.core)!r}); "
    is_cured = fault in (None, stack.nothing_reaches_the_wheels)
    done = cli.start(cli.python, "-c", first_line + "import alpha", status=None)
    assert (done.returncode == 0) == is_cured, done.stderr
