"""The Python API: its results, its arguments and its errors."""

import inspect
import os
import pickle

import pytest

import cudapathfinder
from cudapathfinder import _call
from tests.support import fake
from tests.support.process import ENGINES, run, texts

pytestmark = pytest.mark.matrix


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    fake.dist_info(site, "nvidia-cublas-cu12", "12.9.1.4", *fake.cublas(site / "nvidia/cublas/lib"))
    fake.library(site / "nvidia/cuda_runtime/lib/libcudart.so.12", ["cudaFree"])
    return site


@pytest.mark.parametrize("engine", ENGINES)
def test_preload_describes_each_name_in_the_order_asked(site, engine):
    code = """
        libraries = cpf.preload("CUBLAS", "cudart", "libcublasLt.so.12")
        result = [[l.name, l, l.source, l.version, l.cuda, l.was_loaded, call(l, "identity")]
                  for l in libraries]
    """
    main, runtime, lt = (
        str(site / "nvidia" / name)
        for name in (
            "cublas/lib/libcublas.so.12",
            "cuda_runtime/lib/libcudart.so.12",
            "cublas/lib/libcublasLt.so.12",
        )
    )
    assert run(code, path=[site], env={"CUDAPATHFINDER_ENGINE": engine}) == [
        ["cublas", main, "wheel", "12.9.1.4", 12, False, main],
        ["cudart", runtime, "wheel", None, 12, False, runtime],
        ["libcublasLt.so.12", lt, "wheel", "12.9.1.4", 12, False, lt],
    ]


def test_scope(site):
    code = """
        visible = lambda: are_global("cublasCreate_v2", "cublasLtCreate")
        local = cpf.load_library("cublas")
        before = visible()
        (again,) = cpf.preload("cublas")
        result = [before, visible(), again.was_loaded, again.handle == local.handle]
    """
    assert run(code, path=[site]) == [[False, False], [True, True], True, True]


def test_finding_loads_nothing_until_cdll_is_used(site):
    code = """
        found = cpf.find_library("cublas")
        cpf.explain("cublas")
        result = [found.handle, mapped("nvidia"), call(found, "identity") == found.path]
    """
    assert run(code, path=[site]) == [None, [], True]


def test_the_cdll_of_an_override_whose_file_has_another_name(tmp_path):
    build = fake.library(tmp_path / "cudart-build", soname="libcudart.so.12")
    code = 'result = call(cpf.find_library("cudart"), "identity")'
    assert run(code, env={"CUDAPATHFINDER_LIB_CUDART": build}) == str(build)


def test_results_can_be_made_as_test_doubles():
    cdll = object()
    double = cudapathfinder.Library(name="cublas", cuda=12, cdll=cdll)
    assert (double.cdll, double.handle, double.was_loaded) == (cdll, None, False)
    assert repr(double) == "Library(name='cublas', path='', source='wheel', version=None, cuda=12)"
    assert pickle.loads(pickle.dumps(double)) == double
    assert cudapathfinder.Headers(path="/inc").include_dirs == ()
    assert cudapathfinder.File(name="nvcc", note="any field").note == "any field"
    loaded = cudapathfinder.Libraries([double])
    assert (loaded, loaded.passed_over) == ((double,), ())


def test_every_search_takes_every_keyword():
    """A function that lacked one would drop it in silence, since each passes on its locals()."""
    keywords = set(inspect.signature(_call.search_records).parameters) - {"other_arguments"}
    public = {name: getattr(cudapathfinder, name) for name in cudapathfinder.__all__}
    searches = [each for each in public.values() if inspect.isfunction(each)]
    searches = [each for each in searches if inspect.signature(each).parameters]
    searches.remove(cudapathfinder.doctor)  # It examines the environment as it is.
    for function in (*searches, cudapathfinder.Locator):
        assert keywords <= set(inspect.signature(function).parameters), function


def test_get_include_holds_the_header():
    assert os.path.isfile(os.path.join(cudapathfinder.get_include(), "cudapathfinder.h"))


def test_a_repeated_load_makes_no_request(site):
    code = """
        first = cpf.preload("cublas")
        os.environ["CUDAPATHFINDER_ENGINE"] = "broken"
        second = cpf.preload("cublas")
        result = [first == second, second[0].was_loaded, failure(cpf.find_library, "cublas")[0]]
    """
    assert run(code, path=[site]) == [True, True, "ResolverError"]


def test_importing_loads_nothing_and_a_load_imports_almost_nothing(site):
    code = """
        import subprocess
        script = '''if True:
            import sys
            before = set(sys.modules)
            import cudapathfinder
            assert "libcudapathfinder" not in open("/proc/self/maps").read()
            cudapathfinder.preload("cublas")
            print(*(name for name in set(sys.modules) - before if "cudapathfinder" not in name))
        '''
        result = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    """
    assert set(run(code, path=[site])) <= {"_ctypes"}


def test_results_are_immutable_paths_that_pickle_without_their_handle(site):
    code = """
        import copy, pickle
        library = cpf.load_library("cublas")
        library.cdll
        restored = pickle.loads(pickle.dumps(library))
        assert restored == library == copy.deepcopy(library) and len({restored, library}) == 1
        assert os.fspath(library) == library.path and library != cpf.load_library("cudart")
        result = [restored.handle, restored.cdll._handle == library.handle,
                  failure(setattr, library, "path", "")[0], failure(delattr, library, "path")[0]]
    """
    assert run(code, path=[site]) == [None, True, "AttributeError", "AttributeError"]


def test_errors_derive_from_oserror_and_pickle():
    names = [name for name in cudapathfinder.__all__ if name.endswith("Error")]
    names.remove("ExtensionError")
    assert len(names) == 8
    for name in names:
        error = pickle.loads(pickle.dumps(getattr(cudapathfinder, name)("why")))
        assert isinstance(error, cudapathfinder.Error) and isinstance(error, OSError)
        assert error.missing == error.fixes == ()
        assert (type(error).__module__, type(error).__name__, str(error)) == (
            "cudapathfinder",
            name,
            "why",
        )


@pytest.mark.parametrize(
    ("names", "keywords", "error", "words"),
    [
        ([""], {}, ValueError, "empty"),
        (["cu\0blas"], {}, ValueError, "NUL"),
        (["x" * 256], {}, ValueError, "limit"),
        (["/usr/lib/libcublas.so.12"], {}, ValueError, "roots="),
        ([b"cublas"], {}, TypeError, "must be a str"),
        ([["cublas"]], {}, TypeError, "must be a str"),
        (["cublas"], {"cuda": 12.0}, TypeError, "cuda"),
        (["cublas"], {"cuda": True}, TypeError, "cuda"),
        (["cublas"], {"cuda": "twelve"}, ValueError, "not a CUDA major"),
        (["cublas"], {"cuda": "cu124"}, ValueError, "not a CUDA major"),
        (["cublas"], {"cuda": -12}, ValueError, "not a CUDA major"),
        (["cublas"], {"cuda": ""}, ValueError, "empty"),
        (["cublas"], {"prefer": "conda"}, ValueError, '"wheels" or "system"'),
        (["cublas"], {"scope": "public"}, ValueError, "scope"),
        (["cublas"], {"roots": 3}, TypeError, "roots"),
        (["cublas"], {"roots": [None]}, TypeError, "path"),
        (["cublas"], {"roots": [""]}, ValueError, "empty"),
        (["cublas"], {"beside": 3}, TypeError, "path"),
    ],
)
def test_a_malformed_argument_is_a_plain_error_even_when_optional(names, keywords, error, words):
    with pytest.raises(error, match=words) as caught:
        cudapathfinder.preload(*names, optional=True, **keywords)
    assert type(caught.value) is error


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("cubals", "cublas"),
        ("libcusparse", "cusparse"),
        ("nvidia-cudnn-cu12", "cudnn"),
        ("nvrt", "nvrtc"),
    ],
)
def test_a_misspelt_name_gets_a_suggestion(typed, meant):
    with pytest.raises(cudapathfinder.UnknownNameError, match=f'Did you mean "{meant}"') as caught:
        cudapathfinder.preload(typed, optional=True)
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize("cuda", [12, "12", "cu12", "12.4"])
def test_the_spellings_of_a_major(site, cuda):
    assert cudapathfinder.find_library("cublas", cuda=cuda, roots=site).cuda == 12


def test_optional_passes_over_only_what_is_absent(site, tmp_path):
    fake.library(tmp_path / "libcurand.so.10", needs={"libcuda.so.99": []})
    fake.file(tmp_path / "libcufft.so.11", "not a library")
    code = """
        names = lambda *a, **k: [l.name for l in cpf.preload(*a, optional=True, roots=root, **k)]
        result = [names("cublas", cuda=13), names("cusolver", "cudart", "curand", "libnone.so.1"),
                  failure(names, "cublas", "cufft")[0], mapped("libcublas")]
    """
    assert run(code, path=[site], root=tmp_path) == [[], ["cudart"], "LoadError", []]


def test_passed_over_says_why_and_the_tuple_stays_a_tuple(site):
    code = """
        import pickle
        loaded = cpf.preload("cudart", "cufft", optional=True)
        assert isinstance(loaded, tuple) and loaded == (cpf.load_library("cudart"),)
        assert cpf.preload("cudart", optional=True).passed_over == ()
        (error,) = pickle.loads(pickle.dumps(loaded)).passed_over
        result = type(error).__name__, str(error), error.missing, error.fixes
    """
    kind, message, missing, [fix, *_] = run(code, path=[site])
    assert (kind, missing) == ("NotFoundError", ["cufft"])
    assert " install " in fix and "cufft" in fix and fix in message


def test_an_error_lists_what_is_missing_and_its_fix_also_after_pickling(site):
    code = """
        import pickle
        try:
            cpf.preload("cublas", "cufft", "curand")
        except cpf.NotFoundError as error:
            copy = pickle.loads(pickle.dumps(error))
        assert type(copy.missing) is type(copy.fixes) is tuple
        result = sorted(copy.missing), copy.fixes
    """
    missing, [fix, *_] = run(code, path=[site])
    assert missing == ["cufft", "curand"]
    assert " install " in fix and "cufft" in fix and "curand" in fix  # For pip, uv or conda.


def test_a_range_of_versions(site):
    code = """
        result = [failure(cpf.preload, name)[0] for name in ("cublas>=12.10", "cublas=12.9")]
        assert "12.9.1.4) is not in the range <12.5" in failure(cpf.preload, "cublas<12.5")[1]
        result += [library.version for library in cpf.preload("cublas>=12.9,<13")]
    """
    too_old, other_operator, version = run(code, path=[site])
    assert too_old in ("NotFoundError", "ConflictError")
    assert (other_operator, version) == ("ValueError", "12.9.1.4")


def test_a_miss_is_not_remembered(site, tmp_path):
    toolkit = fake.library(tmp_path / "lib64/libcurand.so.10")
    code = """
        first = cpf.preload("cublas", "curand", optional=True)
        sys.path.append(site)
        os.environ["CUDA_HOME"] = home
        result = [first, cpf.preload("cublas", "curand", optional=True)]
    """
    expected = [[], [str(site / "nvidia/cublas/lib/libcublas.so.12"), str(toolkit)]]
    assert run(code, site=site, home=tmp_path) == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_paths_are_bytes(tmp_path, engine):
    folder = tmp_path / os.fsdecode(b"a b[1]*\n\xff:\xc3\xa9")
    main, lt = fake.cublas(folder / "nvidia/cublas/lib")
    code = """
        sys.path.append(folder)
        (library,) = cpf.preload("cublas")
        result = [library, call(library, "via_cublasLtCreate")]
    """
    assert run(code, folder=folder, env={"CUDAPATHFINDER_ENGINE": engine}) == texts(main, lt)


def test_a_relative_root_is_taken_from_the_working_directory_of_each_call(tmp_path):
    first, second = (fake.library(tmp_path / name / "lib/libcurand.so.10") for name in "ab")
    code = """
        result = []
        for folder in ("a", "../b"):
            os.chdir(folder)
            result.append(cpf.find_library("curand", roots="lib"))
    """
    assert run(code, cwd=tmp_path) == texts(first, second)
