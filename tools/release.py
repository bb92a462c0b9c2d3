"""Build the sdist and every platform's wheel on one Linux machine, and check them."""

from __future__ import annotations

import os
import tempfile
import zipfile
from collections.abc import Collection
from pathlib import Path

from tools import build_library, exports, pe, system
from tools.build_library import ROOT, BuildError
from tools.workspace import BUILD, environment, fresh, output, package_folder, pins, run

DIST = (BUILD if os.environ.get("CUDAPATHFINDER_BUILD_DIR") else ROOT) / "dist"

LINUX_X86_64 = "manylinux_2_17_x86_64.manylinux2014_x86_64"
LINUX_AARCH64 = "manylinux_2_17_aarch64.manylinux2014_aarch64"
WINDOWS = "win_amd64"
WINDOWS_ARM64 = "win_arm64"
# It has no library. An installer takes it only where none of the others fits.
ANY = "any"

OLDEST_GLIBC = (2, 17)
MAX_WHEEL_BYTES = 3_000_000
# Whatever the builder's own settings, a release runs on every CPU of its kind.
PLAIN_GO = {"GOAMD64": "v1", "GOARM64": "v8.0", "GOFLAGS": "-mod=readonly", "CGO_CFLAGS": "-O2"}


def build(only: Collection[str] = ()) -> None:
    """Build the whole release, or only the wheels with these tags."""
    system.require("binutils", system.MINGW_PACKAGE)
    python = _environment()
    hatchling = [str(python), "-m", "hatchling", "build", "--directory", str(DIST)]
    if not only:
        fresh(DIST)
        run(*hatchling, "--target", "sdist")
    for tag, compiler in compilers().items():
        if tag in only or not only:
            env = {"CUDAPATHFINDER_WHEEL_TAG": tag, "CC": compiler, **PLAIN_GO}
            run(*hatchling, "--target", "wheel", env=env)
            _check(python, tag)
    run(python, "-m", "twine", "--no-color", "check", "--strict", *sorted(DIST.iterdir()))
    for file in sorted(DIST.iterdir()):
        print(f"{file.stat().st_size:>10,}  {file.name}", flush=True)


def wheel(tag: str) -> Path:
    name = f"cudapathfinder-{build_library.version()}-py3-none-{tag}.whl"
    return DIST / name


def unpack(tag: str, folder: Path) -> None:
    with zipfile.ZipFile(wheel(tag)) as archive:
        archive.extractall(folder)


def compilers() -> dict[str, str]:
    """Return each wheel's tag, with the C compiler for its library."""
    program = package_folder(_environment(), "ziglang") / "zig"
    zig = f'"{program}" cc -target'
    glibc = _dotted(OLDEST_GLIBC)
    return {
        LINUX_X86_64: f"{zig} x86_64-linux-gnu.{glibc}",
        LINUX_AARCH64: f"{zig} aarch64-linux-gnu.{glibc}",
        WINDOWS: system.MINGW,
        WINDOWS_ARM64: f"{zig} aarch64-windows-gnu",
        ANY: "",
    }


def _environment() -> Path:
    # With go-bin installed the hook passes over the system's Go, so any machine gives these bytes.
    return environment("release", build_library.GO_BIN, *pins("build"), *pins("release"))


def _check(python: Path, tag: str) -> None:
    if wheel(tag).stat().st_size >= MAX_WHEEL_BYTES:
        raise BuildError(f"{wheel(tag).name} is not under {MAX_WHEEL_BYTES:,} bytes")
    target = build_library.target_for(tag)
    if not target:
        return
    with tempfile.TemporaryDirectory() as folder:
        unpack(tag, Path(folder))
        library = Path(folder, "cudapathfinder", target.library)
        check_exports(library)
        _check_go_release(library)
        if target.goos == "linux":
            check_glibc(library)
            _check_policy(python, tag)
        else:
            check_cpu(library, target.goarch)
            check_import_library(library.with_name(build_library.IMPORT_LIBRARY), library.name)


def check_exports(library: Path) -> None:
    names = pe.DLL(library).exported() if library.suffix == ".dll" else exports.exported(library)
    if names != exports.API:
        stray, missing = sorted(names - exports.API), sorted(exports.API - names)
        raise BuildError(f"{library.name} has stray exports {stray} and lacks {missing}")


def check_cpu(library: Path, wanted: str) -> None:
    cpu = pe.DLL(library).cpu
    if cpu != wanted:
        raise BuildError(f"{library.name} was built for {cpu}, not {wanted}")


def check_import_library(file: Path, dll: str) -> None:
    content = file.read_bytes()
    wanted = [dll, *(f"__imp_{name}" for name in sorted(exports.API))]
    if missing := [name for name in wanted if f"{name}\0".encode() not in content]:
        raise BuildError(f"{file.name} lacks {missing}")


def _check_go_release(library: Path) -> None:
    release = "go" + build_library.GO_BIN.partition("==")[2]
    if release.encode() not in library.read_bytes():
        raise BuildError(f"{library.name} was not built by {release}, so others can't reproduce it")


def check_glibc(library: Path) -> None:
    needed = exports.newest_glibc(library)
    if needed > OLDEST_GLIBC:
        newest, oldest = _dotted(needed), _dotted(OLDEST_GLIBC)
        raise BuildError(f"{library.name} needs glibc {newest}, newer than {oldest}")


def _check_policy(python: Path, tag: str) -> None:
    # auditwheel exits with 0 whatever it finds, so read its verdict.
    report = " ".join(output(python, "-m", "auditwheel", "show", wheel(tag)).split())
    verdict = report.partition("consistent with the following platform tag: ")[2]
    if not verdict.startswith(('"manylinux_2_5_', '"manylinux_2_12_', '"manylinux_2_17_')):
        raise BuildError(f"auditwheel doesn't accept the tag {tag}: {report}")


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
