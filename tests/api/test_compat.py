"""cudapathfinder.compat, against cuda-pathfinder itself and against its real clients."""

import pytest

from tests.support import fake, real
from tests.support.process import run

ORIGINAL = real.CUDA_PATHFINDER
CLIENTS = (
    "cuda-bindings==12.9.11",
    "cupy-cuda12x==14.3.0",
    "cuda-core==1.3.1",
    "numba-cuda==0.30.4",
    "nvmath-python==1.1.0",
    ORIGINAL,
)
THEIRS = "from cuda import pathfinder\n"
OURS = "from cudapathfinder import compat as pathfinder\n"

DESCRIBE_API = """
import dataclasses, inspect

def describe(value):
    if dataclasses.is_dataclass(value):
        return [each.name for each in dataclasses.fields(value)], value.__dataclass_params__.frozen
    if inspect.isclass(value):
        return [base.__name__ for base in value.__mro__]
    if callable(value):
        return list(inspect.signature(value).parameters), hasattr(value, "cache_clear")
    return type(value).__name__, value

public = [name for name in dir(pathfinder) if name[0] != "_" and name != "install"]
result = {name: describe(getattr(pathfinder, name)) for name in [*public, "__version__"]}
"""

LIST_NAMES = """
from cuda import pathfinder
from cuda.pathfinder._dynamic_libs.lib_descriptor import LIB_DESCRIPTORS
from cuda.pathfinder._headers.header_descriptor import HEADER_DESCRIPTORS
result = {
    "load_nvidia_dynamic_lib": list(LIB_DESCRIPTORS),
    "locate_nvidia_header_directory": list(HEADER_DESCRIPTORS),
    "find_nvidia_binary_utility": pathfinder.SUPPORTED_BINARY_UTILITIES,
    "locate_bitcode_lib": pathfinder.SUPPORTED_BITCODE_LIBS,
    "locate_static_lib": pathfinder.SUPPORTED_STATIC_LIBS,
}
"""

ANSWER_ALL = """
result = {}
for function, names in questions.items():
    for name in names:
        try:
            answer = getattr(pathfinder, function)(name)
        except Exception as error:
            answer = type(error).__name__
        if hasattr(answer, "abs_path"):
            answer = {key: value for key, value in vars(answer).items() if key != "_handle_uint"}
        result[f"{function}({name})"] = answer
"""


@pytest.fixture(scope="module")
def questions():
    return run(LIST_NAMES, path=[real.site(ORIGINAL)])


def is_miss(answer):
    return answer is None or str(answer).endswith("NotFoundError")


@pytest.mark.real
def test_has_the_same_public_api():
    theirs = run(THEIRS + DESCRIBE_API, path=[real.site(ORIGINAL)])
    assert run(OURS + DESCRIBE_API) == theirs


@pytest.mark.real
def test_knows_every_name_that_the_original_knows(questions):
    assert [len(names) for names in questions.values()] == [50, 31, 16, 3, 3]
    answers = run(OURS + ANSWER_ALL, questions=questions)
    unknown = ("DynamicLibUnknownError", "RuntimeError", "ValueError")
    assert {question for question, answer in answers.items() if answer in unknown} == set()


@pytest.mark.real
@pytest.mark.parametrize("pins", [real.CUDA12, real.CUDA13], ids=["12", "13"])
@pytest.mark.full
def test_gives_the_same_answer_wherever_the_original_finds_something(pins, questions, tmp_path):
    python = real.venv(tmp_path / "venv", real.site(*pins), real.site(ORIGINAL))
    theirs = run(THEIRS + ANSWER_ALL, python=python, questions=questions)
    ours = run(OURS + ANSWER_ALL, python=python, questions=questions)
    hits = {question: answer for question, answer in theirs.items() if not is_miss(answer)}
    assert len(hits) >= 25
    assert {question: ours[question] for question in hits} == hits
    misses = [question for question, answer in ours.items() if is_miss(answer)]
    assert [ours[question] for question in misses] == [theirs[question] for question in misses]


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    """A venv with the clients for CUDA 12, and the wheels of both majors."""
    sites = [real.site_packages(real.installed(*CLIENTS)), real.site(*real.CUDA12, *real.CUDA13)]
    return real.venv(tmp_path_factory.mktemp("clients"), *sites)


@pytest.mark.real
@pytest.mark.full
def test_the_original_gives_cuda_bindings_the_wrong_major(clients):
    code = "from cuda.bindings import nvrtc; result = nvrtc.nvrtcVersion()[1]"
    assert run(code, python=clients) == 13


@pytest.mark.real
@pytest.mark.parametrize(
    "client",
    [
        "from cuda.bindings import nvrtc; version = nvrtc.nvrtcVersion()[1:]",
        "from cupy.cuda import nvrtc; version = nvrtc.getVersion()",
    ],
    ids=["cuda-bindings", "cupy"],
)
@pytest.mark.full
def test_clients_get_their_own_major(clients, client):
    code = OURS + f"pathfinder.install()\n{client}\nresult = version, mapped('/cu13/')"
    assert run(code, python=clients) == [[12, 9], []]


@pytest.mark.real
@pytest.mark.full
def test_the_other_clients_work_without_the_original(clients):
    code = """
        from cudapathfinder import compat
        compat.install()
        import cuda.core, numba.cuda, nvmath
        from numba.cuda.cudadrv import nvvm
        from nvmath.distributed._internal import nvshmem

        options = cuda.core.ProgramOptions(arch="sm_80")
        cubin = cuda.core.Program("__global__ void k() {}", "c++", options).compile("cubin")
        is_miss = nvshmem._is_missing_library_error
        result = {
            "cubin": bytes(cubin.code)[1:4].decode(),
            "libdevice": len(nvvm.LibDevice().get()) > 0,
            "nvmath tells a miss": is_miss(compat.DynamicLibNotFoundError()),
            "CUDA 13": mapped("/cu13/"),
            "original": [name for name in sys.modules if name.startswith("cuda.pathfinder._dyn")],
        }
    """
    assert run(code, python=clients) == {
        "cubin": "ELF",
        "libdevice": True,
        "nvmath tells a miss": True,
        "CUDA 13": [],
        "original": [],
    }


@pytest.fixture
def two_majors(tmp_path):
    site = tmp_path / "site"
    fake.library(site / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12", ["nvrtcVersion"])
    fake.library(site / "nvidia/cu13/lib/libnvrtc.so.13", ["nvrtcVersion"])
    return site


LOAD_NVRTC = """
from cudapathfinder import compat
_, said = warned(compat.install, cuda)
from cuda.pathfinder import load_nvidia_dynamic_lib
library, _ = warned(load_nvidia_dynamic_lib, "nvrtc")
result = library.abs_path[-2:], said
"""


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("installed", "cuda", "major"),
    [
        ([("cuda-bindings", "12.9.4")], None, "12"),
        ([("cuda-bindings", "13.0.1")], None, "13"),
        ([("cupy-cuda12x", "13.6.0")], None, "12"),
        ([("cupy", "12.3.0"), ("cuda-bindings-extras", "12.0")], None, "13"),
        ([("cuda-bindings", "13.0.1")], "cu12", "12"),
    ],
)
def test_install_takes_the_major_from_the_client(two_majors, installed, cuda, major):
    for name, version in installed:
        fake.dist_info(two_majors, name, version)
    assert run(LOAD_NVRTC, path=[two_majors], cuda=cuda) == [major, []]


def test_clients_of_two_majors_get_a_warning(two_majors):
    fake.dist_info(two_majors, "cuda-bindings", "13.0.1")
    fake.dist_info(two_majors, "cupy-cuda12x", "14.0.0")
    major, [said] = run(LOAD_NVRTC, path=[two_majors], env={"CUDAPATHFINDER_CUDA": 12}, cuda=None)
    assert major == "12"
    assert "cuda-bindings for CUDA 13 and cupy-cuda12x for CUDA 12" in said


def test_nothing_stands_in_unasked_or_after_a_bad_major():
    code = OURS + "result = failure(pathfinder.install, 'twelve')[0], 'cuda' in sys.modules"
    assert run(code) == ["ValueError", False]


@pytest.mark.real
def test_a_late_install_warns_and_a_second_is_harmless():
    code = """
        import cuda.pathfinder, importlib.util, pickle
        from cudapathfinder import compat
        said = [len(warned(compat.install)[1]) for _ in range(2)]
        from cuda import pathfinder
        error = pickle.loads(pickle.dumps(pathfinder.DynamicLibNotFoundError("gone")))
        spec = importlib.util.find_spec("cuda.pathfinder")
        result = said, type(error) is compat.DynamicLibNotFoundError, spec.name
    """
    assert run(code, path=[real.site(ORIGINAL)]) == [[1, 0], True, "cuda.pathfinder"]


def test_optional_import_hides_only_what_is_absent(tmp_path):
    fake.file(tmp_path / "broken.py", "import a_missing_dependency")
    code = """
        from cudapathfinder import compat
        compat.install()
        from cuda.pathfinder._optional_cuda_import import _optional_cuda_import as optional
        result = [
            optional("os") is os,
            optional("not_installed"),
            optional("os", probe_function=lambda _: compat.load_nvidia_dynamic_lib("nvvm")),
            failure(optional, "broken")[0],
        ]
    """
    assert run(code, path=[tmp_path]) == [True, None, None, "ModuleNotFoundError"]


@pytest.mark.parametrize(
    ("variable", "value", "found_via"),
    [
        ("CUDA_HOME", "prefix", "CUDA_PATH"),
        ("CONDA_PREFIX", "prefix", "conda"),
        ("LD_LIBRARY_PATH", "prefix/lib", "system-search"),
        ("EBROOTCUDA", "prefix", "system-search"),
    ],
)
def test_a_library_is_global_and_says_where_it_was_found(tmp_path, variable, value, found_via):
    library = str(fake.library(tmp_path / "prefix/lib/libnvrtc.so.12", ["nvrtcVersion"]))
    code = """
        from cudapathfinder import compat
        loaded = compat.load_nvidia_dynamic_lib("nvrtc")
        own = ctypes.CDLL("nvrtc", handle=loaded._handle_uint)
        bound = call(own, "identity"), call(None, "nvrtcVersion")
        result = loaded.found_via, loaded.abs_path, *bound
    """
    assert run(code, env={variable: tmp_path / value}) == [found_via, library, library, library]


def test_only_what_others_loaded_is_from_elsewhere(tmp_path):
    fake.cublas(tmp_path / "nvidia/cublas/lib")
    cudart = fake.library(tmp_path / "other/libcudart.so.12")
    code = """
        from cudapathfinder import compat
        ctypes.CDLL(cudart)
        loaded = map(compat.load_nvidia_dynamic_lib, ["cublas", "cublasLt", "cudart"])
        result = [(each.was_already_loaded_from_elsewhere, each.found_via) for each in loaded]
    """
    assert run(code, path=[tmp_path], cudart=cudart) == [
        [False, "site-packages"],
        [False, "site-packages"],
        [True, "was-already-loaded-from-elsewhere"],
    ]


def test_what_was_found_is_kept_until_the_cache_is_cleared(tmp_path):
    header = fake.file(tmp_path / "include/cuda_runtime.h")
    code = """
        from cudapathfinder.compat import find_nvidia_header_directory as find
        from cudapathfinder.compat import locate_nvidia_header_directory as locate
        result = [find("cudart")]
        del os.environ["CUDA_HOME"]
        result.append(find("cudart"))
        locate.cache_clear()
        result.append(find("cudart"))
    """
    assert run(code, env={"CUDA_HOME": tmp_path}) == [str(header.parent)] * 2 + [None]


def test_headers_need_no_companions_and_a_miss_is_not_kept(tmp_path):
    header = fake.file(tmp_path / "include/cuda_runtime.h", '#include "crt/host_config.h"\n')
    code = """
        from cudapathfinder import compat
        before = compat.find_nvidia_header_directory("cudart")
        os.environ["CUDA_HOME"] = root
        after = compat.find_nvidia_header_directory("cudart")
        result = before, after, failure(cpf.find_headers, "cudart")[0]
    """
    assert run(code, root=tmp_path) == [None, str(header.parent), "NotFoundError"]


@pytest.mark.parametrize(
    ("function", "name", "error", "words"),
    [
        ("load_nvidia_dynamic_lib", "cublass", "DynamicLibUnknownError", 'mean "cublas"'),
        ("load_nvidia_dynamic_lib", "cufft", "DynamicLibNotFoundError", "nvidia-cufft"),
        ("load_nvidia_dynamic_lib", "cudart", "RuntimeError", "libcudart.so.12"),
        ("find_nvidia_header_directory", "nonsense", "RuntimeError", "nonsense"),
        ("find_nvidia_binary_utility", "nonsense", "ValueError", "nonsense"),
        ("find_bitcode_lib", "nonsense", "ValueError", "nonsense"),
        ("find_bitcode_lib", "device", "BitcodeLibNotFoundError", "pip install"),
        ("find_static_lib", "cudadevrt", "StaticLibNotFoundError", "pip install"),
    ],
)
def test_errors(tmp_path, function, name, error, words):
    fake.file(tmp_path / "nvidia/cuda_runtime/lib/libcudart.so.12", "damaged")
    code = OURS + "result = failure(getattr(pathfinder, function), name)"
    raised, message = run(code, path=[tmp_path], function=function, name=name)
    assert raised == error
    assert words in message


@pytest.mark.parametrize(
    ("env", "root", "warnings"),
    [
        ({}, None, 0),
        ({"CUDA_PATH": "", "CUDA_HOME": "/b"}, "/b", 0),
        ({"CUDA_PATH": "/a", "CUDA_HOME": "/a/"}, "/a", 0),
        ({"CUDA_PATH": "/a", "CUDA_HOME": "/b"}, "/a", 1),
    ],
)
def test_cuda_path_or_home(env, root, warnings):
    value, said = run(OURS + "result = warned(pathfinder.get_cuda_path_or_home)", env=env)
    assert (value, len(said)) == (root, warnings)
