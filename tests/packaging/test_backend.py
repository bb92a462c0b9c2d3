"""cudapathfinder.build around real backends, in isolated builds that have only wheels."""

import os
import subprocess
import sys
import zipfile

import pytest

from tests.support import cache, fake, process, real
from tests.support.pins import PATCHELF

pytestmark = [pytest.mark.real, pytest.mark.full, pytest.mark.x86_64]

TOOLKIT = "cuda-toolkit[cccl,crt,cudart,nvcc,nvvm]==13.0.2"
KERNEL = "__global__ void kernel() {}\nvoid go() { kernel<<<1, 1>>>(); }\n"
MESON = """
project('p', 'cpp', 'cuda')
import('python').find_installation(pure: false).extension_module('core', 'core.cu', install: true)
"""
SETUP = """
import os, subprocess, setuptools
from setuptools.command.build_py import build_py

class Build(build_py):
    def run(self):
        os.makedirs(self.build_lib, exist_ok=True)
        subprocess.run(["nvcc", "-fatbin", "core.cu", "-o", self.build_lib + "/core"], check=True)

setuptools.setup(py_modules=["p"], cmdclass={"build_py": Build})
"""
BUILD_RS = """
fn main() {
    let output = std::env::var("OUT_DIR").unwrap() + "/core";
    let mut nvcc = std::process::Command::new("nvcc");
    assert!(nvcc.args(["-fatbin", "core.cu", "-o", &output]).status().unwrap().success());
}
"""
MAIN_RS = """
fn main() { println!("{:?}", include_bytes!(concat!(env!("OUT_DIR"), "/core"))); }
"""
CARGO = '[package]\nname = "core-program"\nversion = "1.0.0"\nedition = "2021"\n'
# The name after the colon, what it requires, and the project's files.
PROJECTS = {
    "meson": ("mesonpy", ["meson-python==0.22.1", "ninja", PATCHELF], {"meson.build": MESON}),
    "setuptools": ("setuptools__build_meta", ["setuptools"], {"setup.py": SETUP, "p.py": ""}),
    "maturin": (
        "maturin",
        ["maturin>=1.9,<2"],
        {"Cargo.toml": CARGO, "build.rs": BUILD_RS, "src/main.rs": MAIN_RS},
    ),
}
FATBIN = bytes.fromhex("50ed55ba")


@pytest.fixture(scope="module")
def wheelhouses():
    tools = [each for _, requires, _ in PROJECTS.values() for each in requires]
    return real.wheelhouse(TOOLKIT, *tools), real.package_wheel().parent


def write_project(folder, name, *more):
    backend, requires, files = PROJECTS[name]
    for path, text in {**files, "core.cu": KERNEL}.items():
        fake.file(folder / path, text)
    system = f"requires = {['cudapathfinder', *requires, *more]}"
    system += f'\nbuild-backend = "cudapathfinder.build:{backend}"'
    project = 'name = "p"\nversion = "1"'
    fake.file(folder / "pyproject.toml", f"[build-system]\n{system}\n[project]\n{project}\n")


def build(folder, frontend, wheelhouses, kind="wheel", rust=None):
    links = [word for each in wheelhouses for word in ("--find-links", each)]
    if frontend == "pip":
        words = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "out"]
    else:
        words = [real.site(real.UV) / "bin/uv", "build", f"--{kind}", "--out-dir", "out"]
        words += ["--python", sys.executable]
    path = os.pathsep.join([os.defpath, *([str(rust / "bin")] if rust else [])])
    variables = {"HOME": folder, "PATH": path, "UV_CACHE_DIR": cache.root() / "uv-builds"}
    variables["CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER"] = "gcc"
    return subprocess.run(
        [*words, "--no-index", *links, "."],
        env=process.environment(**variables),
        cwd=folder,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("frontend", ["pip", "uv"])
@pytest.mark.parametrize("name", PROJECTS)
def test_a_kernel_is_built_from_wheels_alone(tmp_path, wheelhouses, name, frontend):
    write_project(tmp_path, name, TOOLKIT)
    rust = real.conda("rust") if name == "maturin" else None
    done = build(tmp_path, frontend, wheelhouses, rust=rust)
    assert done.returncode == 0, done.stdout + done.stderr
    with zipfile.ZipFile(next(tmp_path.glob("out/*.whl"))) as wheel:
        assert any(FATBIN in wheel.read(each) for each in wheel.namelist() if "core" in each)


def test_with_no_nvcc_it_says_why_and_still_makes_an_sdist(tmp_path, wheelhouses):
    write_project(tmp_path, "setuptools")
    done = build(tmp_path, "pip", wheelhouses)
    said = done.stdout + done.stderr
    assert done.returncode and "nvidia-cuda-nvcc" in said and "[build-system]" in said, said
    done = build(tmp_path, "uv", wheelhouses, kind="sdist")
    assert done.returncode == 0 and "cudapathfinder:" not in done.stderr, done.stderr
