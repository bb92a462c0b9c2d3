"""The everyday commands: build, install, test, benchmark and fuzz."""

from __future__ import annotations

import re
import shutil
import sys
from pathlib import Path

from tools import build_library, system
from tools.build_library import ROOT, BuildError
from tools.workspace import BUILD, environment, fresh, output, pins, run, use_go

# The other Go tests build ELF files. They cover the rules for Windows on Linux.
WINDOWS_GO_TESTS = ["-run", "^TestOnWindows", "./finder/internal/host"]


def library() -> None:
    target = build_library.native_target()
    if not target:
        raise BuildError("NVIDIA ships no CUDA for this platform, so there is no library to build")
    print(build_library.build(use_go(), target, BUILD))
    print(shutil.copyfile(build_library.HEADER, BUILD / build_library.HEADER.name))


def test_environment() -> Path:
    return environment("venv", *pins("build"), *pins("test"), *pins("develop"))


def install() -> Path:
    """Build the wheel, install it in the test venv, and return that venv's python."""
    use_go()
    python = test_environment()
    folder = fresh(BUILD / "wheel")
    run(python, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
    options = ["--quiet", "--no-index", "--no-deps", "--force-reinstall"]
    run(python, "-m", "pip", "install", *options, *folder.glob("*.whl"))
    return python


def demo() -> None:
    use_go()
    python = environment("demo", *pins("demo"))
    run(python, "-m", "pip", "install", "--quiet", "--force-reinstall", ROOT)
    run(python, "-I", ROOT / "tools" / "demo.py")


def test(pytest_arguments: list[str]) -> None:
    if sys.platform == "win32":
        run(use_go(), "test", *WINDOWS_GO_TESTS)
        env = {"CUDAPATHFINDER_TEST_DLLS": str(test_dlls())}
        run(install(), "-m", "pytest", *pytest_arguments, env=env)
        return
    system.require(*system.test_packages())
    run(use_go(), "test", "-race", "./...")
    run(install(), "-m", "pytest", "--numprocesses=2", "--dist=worksteal", *pytest_arguments)


def test_dlls() -> Path:
    """Return a folder of the tiny DLLs that the Windows tests load."""
    folder = fresh(BUILD / "test-dlls")
    run(sys.executable, ROOT / "tests" / "windows" / "prepare.py", folder)
    return folder


def bench(arguments: list[str]) -> None:
    run(install(), "-m", "tests.benchmark", *arguments)


def fuzz(time: str) -> None:
    go = use_go()
    listing = output(go, "test", "-list", "^Fuzz", "./...")
    # Go prints a package's targets, and then a line that names the package.
    packages = re.findall(r"((?:^Fuzz\w*\n)+)ok\s+(\S+)", listing, re.MULTILINE)
    if not packages:
        raise BuildError("there is no Fuzz target")
    for targets, package in packages:
        for target in targets.split():
            run(go, "test", "-run", "^$", "-fuzz", f"^{target}$", "-fuzztime", time, package)
