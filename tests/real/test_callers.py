"""With CUDA 12 and 13 both installed, real packages get their own major, with no cuda=.

`run` turns a MismatchWarning into an error.
"""

import os

import pytest

from tests.support import command, fake, real
from tests.support.process import run

pytestmark = [pytest.mark.real, pytest.mark.full]

JAX_PLUGIN = ("jax-cuda12-plugin==0.10.2", "jax-cuda12-pjrt==0.10.2")
RAFT = (
    "pylibraft-cu12==26.10.0",
    "libraft-cu12==26.10.0",
    "librmm-cu12==26.10.0",
    "rapids-logger==0.3.0",
)


def beside_both_majors(tmp_path, *requirements):
    python = real.venv(tmp_path, real.site(*real.CUDA12, *real.CUDA13), real.site(*requirements))
    return python, real.site_packages(python)


def rewrite(path, text):
    path.unlink(missing_ok=True)  # It is a hard link into the cache.
    path.write_text(text)


LIKE_FOR_LIKE = 'preload_for("._core", optional=True)'


def replace_preloader(site, line):
    init = site / "openimpala/__init__.py"
    before, call, after = init.read_text().rpartition("\n_preload_cuda_libs()\n")
    assert call
    rewrite(init, f"{before}\nimport cudapathfinder; cudapathfinder.{line}\n{after}")


@pytest.mark.parametrize("lacks", ["nothing", "MPI", "CUDA", "extension"])
def test_openimpala_behaves_as_with_its_own_preloader(tmp_path, lacks):
    cuda = [] if lacks == "CUDA" else [real.site(*real.CUDA12)]
    python = real.venv(tmp_path, *cuda, real.site("openimpala-cuda==4.4.9"))
    site = real.site_packages(python)
    if lacks == "extension":
        next(site.glob("openimpala/_core*.so")).unlink()
    wrapper = []
    if lacks == "MPI":
        mpi = os.path.realpath("/usr/lib/x86_64-linux-gnu/libmpi.so.40")
        # The loader passes over a 32-bit file, as if it were absent.
        foreign = fake.file(tmp_path / "foreign", "\x7fELF\x01".ljust(1024, "\x01"))
        wrapper = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", foreign, mpi]
    code = """
        import openimpala
        result = "openimpala._core" in sys.modules, hasattr(openimpala, "VoxelImage")
    """
    original = run(code, python=python, wrapper=wrapper)
    replace_preloader(site, LIKE_FOR_LIKE)
    assert run(code, python=python, wrapper=wrapper) == original == [False, lacks == "nothing"]


@pytest.mark.parametrize(
    "line", ['preload("cublas", "cusparse", "curand")', 'import_extension("._core")', LIKE_FOR_LIKE]
)
def test_openimpala_with_the_one_line_for_its_preloader(tmp_path, line):
    python, site = beside_both_majors(tmp_path, "openimpala-cuda==4.4.9")
    replace_preloader(site, line)
    code = """
        theirs = cpf.load_library("libcudart.so.13")  # As after importing torch.
        import openimpala
        result = [openimpala.VoxelImage.__name__, mapped("cu13") == [theirs.path]]
    """
    assert run(code, python=python) == ["VoxelImage", True]


@pytest.mark.parametrize(
    ("requirements", "package"),
    [
        (["ctranslate2==4.9.4"], "ctranslate2"),  # Only a string in its library tells the major.
        (JAX_PLUGIN, "jax_cuda12_plugin"),
        (JAX_PLUGIN, "jax_plugins/xla_cuda12"),
    ],
)
def test_the_first_line_of_a_package(tmp_path, requirements, package):
    python, site = beside_both_majors(tmp_path, *requirements)
    first_line = 'import cudapathfinder\nlibraries = cudapathfinder.preload("cublas", "curand")\n'
    rewrite(site / package / "__init__.py", first_line)
    code = """
        import importlib
        libraries = importlib.import_module(name).libraries
        result = [[library.cuda for library in libraries], mapped("cu13")]
    """
    assert run(code, python=python, name=package.replace("/", ".")) == [[12, 12], []]


@pytest.mark.parametrize(("driver", "major"), [("550.54.15", "12"), ("580.95.05", "13")])
def test_choose_takes_the_build_of_bitsandbytes_that_the_driver_runs(tmp_path, driver, major):
    python, site = beside_both_majors(tmp_path / "venv", "bitsandbytes==0.50.2")
    builds = sorted(site.glob("bitsandbytes/libbitsandbytes_cuda*.so"), reverse=True)
    code = """
        build = cpf.choose(*builds)
        assert not mapped("/nvidia/")
        cpf.preload_for(build)
        ctypes.CDLL(build)
        result = os.path.basename(build)
    """
    env = {"LD_LIBRARY_PATH": command.driver(tmp_path / "driver", driver)}
    newest = next(build.name for build in builds if f"cuda{major}" in build.name)
    assert run(code, python=python, env=env, builds=builds) == newest


def test_libraft_loads_through_pylibraft_s_extension(tmp_path):
    python, site = beside_both_majors(tmp_path, *RAFT, "nvidia-nccl-cu12==2.27.3")
    extension = next(site.glob("pylibraft/random/rmat_rectangular_generator*.so"))
    code = """
        before = failure(ctypes.CDLL, extension)[1]
        cpf.preload_for(extension)
        ctypes.CDLL(extension)
        result = [before, mapped("/libraft.so"), mapped("cu13")]
    """
    before, raft, other_major = run(code, python=python, extension=extension)
    assert "cannot open shared object file" in before
    assert (raft, other_major) == ([str(site / "libraft/lib64/libraft.so")], [])
