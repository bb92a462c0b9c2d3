"""Runs the command line as a user would, and builds the small installs that its tests share."""

import json
import os
import subprocess
import sys
from pathlib import Path

from . import fake, process


class Command:
    """The command line of one Python, with a home folder of its own. `path` becomes PYTHONPATH."""

    def __init__(self, home, path=(), python=None, **variables):
        self.python = str(python or sys.executable)
        self.home = Path(home)
        self.env = process.environment(path, **{"HOME": home, **variables})

    def words(self, *arguments):
        return [self.python, "-m", "cudapathfinder", *map(str, arguments)]

    def __call__(self, *arguments, status=0, wrapper=(), **variables):
        """Run it, and check its exit status. Output is text, spelt as paths are."""
        return self.start(*wrapper, *self.words(*arguments), status=status, **variables)

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def line(self, *arguments, **options):
        return self(*arguments, **options).stdout.removesuffix("\n")

    def start(self, *words, status=0, **variables):
        """Run any program in the same surroundings. A status of None may be any."""
        done = subprocess.run(
            list(map(str, words)),
            env={**self.env, **{name: str(value) for name, value in variables.items()}},
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=300,
        )
        done.stdout, done.stderr = os.fsdecode(done.stdout), os.fsdecode(done.stderr)
        assert status in (None, done.returncode), (
            done.stdout.partition('"components"')[0][-4000:] + done.stderr
        )
        assert status is None or "Traceback" not in done.stderr, done.stderr
        return done


# All that a shell, a Python literal or a reader of lines might act on. It has no ":" or ";",
# which no search path can hold.
AWKWARD = os.fsdecode(
    b"a b'c\"d$(touch pwned)`touch pwned`\\e\nimport f,%41{g}\xc3\xa9\xe2\x80\x99\xff"
)

# Root may write anywhere, unless it gives that up.
UNPRIVILEGED = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()


def failing(calls, how, when):
    """Return a wrapper under which the `when`th of some system calls goes wrong."""
    inject = f"inject={calls}:{how}:when={when}"
    return ("strace", "-f", "-o", os.devnull, "-e", f"trace={calls}", "-e", inject)


def wheel(site, name, version, *files):
    """Record `files` as a wheel's, and return the first."""
    fake.dist_info(site, name, version, *files)
    return files[0]


def runtime_header(folder, release):
    """Write the headers by which the runtime is known, for a release such as "12.4"."""
    major, minor = map(int, release.split(".")[:2])
    api = fake.file(folder / "cuda_runtime_api.h", f"#define CUDART_VERSION {major}{minor:02}0\n")
    return fake.file(folder / "cuda_runtime.h"), api


def toolkit(root, release="12.4"):
    """Make a toolkit with a runtime, cuBLAS and nvcc, and return its root."""
    major = release.partition(".")[0]
    names = ("cuda", "cuda_cudart", "cuda_nvcc", "libcublas", "libnvjitlink")
    fake.file(root / "version.json", json.dumps({n: {"version": f"{release}.1"} for n in names}))
    fake.library(root / f"lib64/libcudart.so.{major}")
    fake.cublas(root / "lib64", major)
    runtime_header(root / "include", release)
    fake.file(root / "include/cublas_v2.h")
    fake.file(root / "bin/nvcc", "#!/bin/sh\n", 0o755)
    return root


def two_majors(site):
    """Install cudart, cuBLAS and cuRAND, whose file name both share, for CUDA 12 and 13."""
    for major, suffix in ((12, "-cu12"), (13, "")):
        top = {
            name: site / "nvidia" / (name if major == 12 else "cu13")
            for name in ("cuda_runtime", "cublas", "curand")
        }
        runtime = fake.library(top["cuda_runtime"] / f"lib/libcudart.so.{major}")
        headers = runtime_header(top["cuda_runtime"] / "include", f"{major}.1")
        wheel(site, f"nvidia-cuda-runtime{suffix}", f"{major}.1.5", runtime, *headers)
        cublas = (
            *fake.cublas(top["cublas"] / "lib", major),
            fake.file(top["cublas"] / "include/cublas_v2.h"),
        )
        wheel(site, f"nvidia-cublas{suffix}", f"{major}.2.0", *cublas)
        curand = fake.library(top["curand"] / "lib/libcurand.so.10", ["curandCreateGenerator"])
        wheel(site, f"nvidia-curand{suffix}", f"10.{major}.0", curand)
    return site


def package(site, name, needs=None, *, strings=(), undeclared=(), requires=(), project=None):
    """Install a package with one binary. Importing it leaves a file called `imported`."""
    source = "".join(f'const char *text{i} = "{text}";' for i, text in enumerate(strings))
    core = fake.library(site / name / "_core.so", (), needs, undeclared=undeclared, source=source)
    init = fake.file(site / name / "__init__.py", "open('imported', 'w').close()\n")
    if project or requires:
        info = fake.dist_info(site, project or name, "1.0", core, init)
        with open(info / "METADATA", "a") as metadata:
            metadata.writelines(f"Requires-Dist: {each}\n" for each in requires)
    return core


STARTS = "int cuInit(unsigned flags) { return 0; }"


def driver(folder, version):
    """Install a driver's library that starts, and return its folder."""
    real = fake.library(folder / f"libcuda.so.{version}", soname="libcuda.so.1", source=STARTS)
    (folder / "libcuda.so.1").symlink_to(real.name)
    return folder


def snapshot(folder):
    """Return everything under a folder: a link's target, a file's bytes, or None for a folder."""
    return {
        path: os.readlink(path)
        if path.is_symlink()
        else None
        if path.is_dir()
        else path.read_bytes()
        for top, folders, files in os.walk(folder)
        for path in (Path(top, name) for name in folders + files)
    }
