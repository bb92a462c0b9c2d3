"""The machine's torch, CuPy and JAX work as well with cudapathfinder as they do alone.

Where there is no GPU, a rehearsal runs the same tests on the CPU, with pinned releases.
"""

import re
import sys

import pytest

from tests.support import real
from tests.support.process import run

# Each defines `work()`, which multiplies A by B and convolves A with B.
WORK = {
    "torch": """
def work():
    import torch
    a, b = (torch.tensor(rows, device="cuda" if on_gpu else "cpu") for rows in (A, B))
    convolution = torch.nn.functional.conv2d(a.reshape(1, 1, 2, 2), b.reshape(1, 1, 2, 2))
    return (a @ b).tolist(), convolution.item()
""",
    "cupy": """
def work():
    import cupy, numpy
    from cupy_backends.cuda.libs import cublas, nvrtc
    nvrtc.getVersion()
    arrays = cupy if on_gpu else numpy
    a, b = (arrays.array(rows, "float32") for rows in (A, B))
    return (a @ b).tolist(), (a * b).sum().item()
""",
    "jax": """
def work():
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax, numpy
    device = jax.devices("gpu" if on_gpu else "cpu")[0]
    a, b = (jax.device_put(numpy.array(rows, "float32"), device) for rows in (A, B))
    convolution = jax.lax.conv(a.reshape(1, 1, 2, 2), b.reshape(1, 1, 2, 2), (1, 1), "VALID")
    return (a @ b).tolist(), convolution.item()
""",
}
NUMBERS = [[[19, 22], [43, 50]], 70]

HELPERS = """
A, B = [[1.0, 2], [3, 4]], [[5.0, 6], [7, 8]]

def copies():
    "The files that are mapped of each library, for those that have any."
    names = "cudart", "cublas", "cusparse", "cudnn", "nvrtc"
    return {name: files for name in names if (files := mapped(f"/lib{name}.so."))}
"""

# The packages of each rehearsal, and the CUDA wheels that those don't require.
REHEARSALS = {
    "torch": (("torch==2.9.1", "numpy==2.2.6"), ()),
    "cupy": (("cupy-cuda12x==14.3.0",), real.CUDA12),
    "jax": (("jax==0.10.2", "jax-cuda12-plugin==0.10.2"), real.CUDA12),
}


class Framework:
    """A framework, and what it loads when cudapathfinder has no hand in it."""

    def __init__(self, name, on_gpu, python=sys.executable):
        self.python = python
        self._code = HELPERS + WORK[name]
        self._options = {"python": python, "on_gpu": on_gpu}
        self.copies = self._copies_alone(name)
        self.major = int(re.search(r"/libcublas\.so\.(\d+)", self.copies["cublas"][0])[1])

    def run(self, code, **options):
        values = {"noisy": True, "timeout": 300, **self._options, **options}
        return run(self._code + code, **values)

    def _copies_alone(self, name):
        if not self.run(f"import importlib.util as u; result = bool(u.find_spec({name!r}))"):
            pytest.skip(f"{name} is not installed")
        try:
            numbers, copies = self.run("result = work(), copies()")
        except AssertionError as error:
            cause = str(error).strip().splitlines()[-1]
            pytest.skip(f"{name} fails here even without cudapathfinder: {cause}")
        assert numbers == NUMBERS
        if "cublas" not in copies:
            pytest.skip(f"{name} loads no libcublas.so, whose name would tell its CUDA major")
        return copies


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((name, on_gpu), marks=marks, id=f"{name}-{'gpu' if on_gpu else 'rehearsal'}")
        for on_gpu, marks in [
            (True, pytest.mark.gpu),
            (False, [pytest.mark.real, pytest.mark.heavy]),
        ]
        for name in WORK
    ],
)
def framework(request, tmp_path_factory):
    name, on_gpu = request.param
    if on_gpu:
        return Framework(name, on_gpu)
    packages, wheels = REHEARSALS[name]
    sites = real.site_packages(real.installed(*packages)), real.site(*wheels)
    return Framework(name, on_gpu, real.venv(tmp_path_factory.mktemp(name), *sites))


def test_a_preload_after_it_gets_its_libraries(framework):
    code = """
work()
libraries = cpf.preload(*names, cuda=major)
result = [library.was_loaded for library in libraries], work(), copies()
"""
    names = list(framework.copies)
    was_loaded, numbers, copies = framework.run(code, names=names, major=framework.major)
    assert (was_loaded, numbers) == ([True] * len(names), NUMBERS)
    assert {name: copies[name] for name in names} == framework.copies


def test_after_a_preload_it_works_and_loads_no_second_copy(framework):
    code = """
libraries = cpf.preload(*names, cuda=major)
result = [library.was_loaded for library in libraries], work(), copies()
"""
    names = list(framework.copies)
    was_loaded, numbers, copies = framework.run(code, names=names, major=framework.major)
    assert (was_loaded, numbers) == ([False] * len(names), NUMBERS)
    assert [copies[name] for name in names if len(copies[name]) > len(framework.copies[name])] == []


def test_it_works_under_run(framework, tmp_path):
    wrapper = [framework.python, "-m", "cudapathfinder", "run", "--cuda", framework.major, "--"]
    env = {"XDG_CACHE_HOME": tmp_path}
    assert framework.run("result = work()", wrapper=wrapper, env=env) == NUMBERS


def test_the_doctor_finds_no_problem_in_its_work(framework):
    """The doctor's status is 1 for a problem, which fails the run."""
    wrapper = [framework.python, "-m", "cudapathfinder", "doctor", "--"]
    assert framework.run("result = work()", wrapper=wrapper) == NUMBERS
