"""import_extension and choose, on real extension modules that link tiny CUDA libraries."""

import shutil

import pytest

from tests.support import command, fake, real
from tests.support.extension import extension
from tests.support.process import run

pytestmark = pytest.mark.matrix

CUBLAS = {"libcublas.so.12": ["cublasCreate_v2"]}

# It gives what a failed call raised.
RAISED = """
def raised(*modules, **keywords):
    try:
        cpf.import_extension(*modules, **keywords)
    except ImportError as error:
        assert type(error) is cpf.ExtensionError
        return error
if True:
"""


def importer(path, *modules):
    return fake.file(
        path, f"import cudapathfinder\ncore = cudapathfinder.import_extension{modules}"
    )


@pytest.fixture
def site(tmp_path):
    fake.cublas(tmp_path / "nvidia/cublas/lib")
    return tmp_path


@pytest.mark.parametrize(
    ("caller", "name"),
    [
        ("gpu.__init__", "._core"),
        ("gpu.ops", "._core"),
        ("gpu.deep.ops", ".._core"),
        ("elsewhere", "gpu._core"),
    ],
)
def test_it_loads_what_the_module_links_and_imports_it(site, caller, name):
    extension(site / "gpu/_core.so", CUBLAS)
    importer(site / f"{caller.replace('.', '/')}.py", name)
    code = """
        import importlib
        core = importlib.import_module(caller).core
        result = core.__name__, core is sys.modules["gpu"]._core, len(mapped("libcublas"))
    """
    assert run(code, path=[site], caller=caller.removesuffix(".__init__")) == ["gpu._core", True, 2]


@pytest.mark.parametrize("folder", ["gpu", "gpu/namespace"])
def test_it_loads_before_a_package_imports_its_own_extension(site, folder):
    name = folder.replace("/", ".") + "._core"
    extension(site / folder / "_core.so", CUBLAS)
    fake.file(site / "gpu/__init__.py", f"import {name}" if folder == "gpu" else "")
    assert run("result = cpf.import_extension(name).__name__", path=[site], name=name) == name


def test_also_is_loaded(site):
    extension(site / "gpu/_core.so")
    code = "cpf.import_extension('gpu._core', also='cublas'); result = len(mapped('libcublas'))"
    assert run(code, path=[site]) == 2


def test_it_imports_nothing_more_than_a_preload_does(site):
    extension(site / "gpu/_core.so", CUBLAS)
    code = """
        import subprocess
        script = '''if True:
            import sys, cudapathfinder
            before = set(sys.modules)
            cudapathfinder.import_extension("gpu._core")
            print(*sorted(set(sys.modules) - before))
        '''
        result = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    """
    assert run(code, path=[site]) == [
        "cudapathfinder._extension",
        "cudapathfinder._modules",
        "gpu",
        "gpu._core",
    ]


def test_a_missing_library_is_an_import_error_with_its_cause(tmp_path):
    extension(tmp_path / "gpu/_core.so", CUBLAS)
    code = """
        import pickle
        error = raised("gpu._core")
        copy = pickle.loads(pickle.dumps(error))
        assert (copy.missing, copy.fixes) == (error.__cause__.missing, error.__cause__.fixes)
        assert copy.missing == ("cublas",) and copy.fixes[0] in str(copy)
        assert str(copy).splitlines()[-1].startswith("So the preload was not complete")
        result = type(error.__cause__).__name__, copy.name, "cublas" in copy.fixes[0]
    """
    assert run(RAISED + code, path=[tmp_path]) == ["NotFoundError", "gpu._core", True]


def test_the_modules_own_failure_keeps_its_cause(site):
    body = 'PyErr_SetString(PyExc_ImportError, "wrong NumPy"); return 0'
    extension(site / "gpu/_core.so", CUBLAS, body)
    code = " error = raised('gpu._core'); result = str(error), repr(error.__cause__)"
    assert run(RAISED + code, path=[site]) == [
        "can't import gpu._core: wrong NumPy",
        "ImportError('wrong NumPy')",
    ]


@pytest.mark.parametrize(
    ("modules", "error", "words"),
    [
        (["json._absent"], "ExtensionError", "No module named 'json._absent'"),
        (["absent.a", "os.absent"], "ExtensionError", "No module named 'os.absent'"),
        (["._core"], "ExtensionError", "outside a package"),
        ([], "TypeError", "at least one"),
        ([3], "TypeError", "must be a str"),
        (["."], "ValueError", "not the name of a module"),
        (["gpu/_core.so"], "ValueError", "not the name of a module"),
    ],
)
def test_what_is_no_module(modules, error, words):
    kind, message = run("result = failure(cpf.import_extension, *modules)", modules=modules)
    assert kind == error and words in message


def test_a_misspelt_library_is_no_import_error(site):
    extension(site / "gpu/_core.so")
    code = "result = failure(cpf.import_extension, 'gpu._core', also='cubals')[0]"
    assert run(code, path=[site]) == "UnknownNameError"


@pytest.fixture
def builds(tmp_path):
    """A package with a build for each major, and a module in Python. CUDA 12 is installed."""
    for major in (12, 13):
        extension(tmp_path / f"gpu/_cu{major}.so", {f"libcudart.so.{major}": []})
    fake.file(tmp_path / "gpu/_python.py")
    fake.library(tmp_path / "nvidia/cuda_runtime/lib/libcudart.so.12")
    return tmp_path


def with_driver(site):
    return {"LD_LIBRARY_PATH": command.driver(site / "driver", "580.95.05")}


CHOSEN = """
module, said = warned(cpf.import_extension, *(f"gpu.{name}" for name in names.split()))
result = [module.__name__[4:], *map(os.path.basename, mapped("libcudart")), *said]
"""


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        ("_cu13 _cu12 _python", ["_cu12", "libcudart.so.12"]),
        ("_absent _cu12", ["_cu12", "libcudart.so.12"]),
        ("_python _cu12", ["_python"]),
    ],
)
def test_the_first_build_that_would_run_is_imported(builds, names, chosen):
    assert run(CHOSEN, path=[builds], env=with_driver(builds), names=names) == chosen


@pytest.mark.parametrize("cpu", ["_python", "_cpu"])
def test_with_no_driver_the_cpu_build_is_taken_without_a_word(builds, cpu):
    extension(builds / "gpu/_cpu.so")
    assert run(CHOSEN, path=[builds], names=f"_cu13 _cu12 {cpu}") == [cpu]


@pytest.mark.parametrize(
    ("names", "env", "words"),
    [
        ("_cu13 _python _cu12", {}, "To fix it, run"),
        ("_cu13 _cpu", {}, "libcudart.so.13, which was not found"),
        ("_absent _cpu", {}, "No module named 'gpu._absent'"),
        ("_cu12 _cpu", {"CUDAPATHFINDER_DRIVER": "470.82"}, "525"),
        ("_cu12 _cpu", {"CUDAPATHFINDER_LIB_CUDART": "/nope"}, "Correct CUDAPATHFINDER_LIB_CUDART"),
        ("_cu12 _cpu", {"CUDAPATHFINDER_CUDA": "twelve"}, "twelve"),
    ],
)
def test_any_other_step_down_is_a_warning(builds, names, env, words):
    extension(builds / "gpu/_cpu.so")
    chosen, warning = run(CHOSEN, path=[builds], env={**with_driver(builds), **env}, names=names)
    assert chosen == names.split()[1] and words in warning


def test_a_cpu_build_that_was_imported_first_is_a_step_down(builds):
    extension(builds / "gpu/_cpu.so")
    code = "import gpu._cpu" + CHOSEN
    chosen, warning = run(code, path=[builds], env=with_driver(builds), names="_cu12 _cpu")
    assert chosen == "_cpu" and "_cpu.so is loaded already" in warning
    assert run(code, path=[builds], names="_cu12 _cpu") == ["_cpu"]


def test_a_step_down_that_was_made_an_error_stays_one(builds):
    extension(builds / "gpu/_cpu.so")
    code = "result = [failure(cpf.import_extension, 'gpu._cu13', 'gpu._cpu') for _ in range(2)]"
    first, second = run(code, path=[builds], env=with_driver(builds))
    assert first == second and first[0] == "MismatchWarning" and "libcudart.so.13" in first[1]


def test_a_damaged_driver_is_told_with_the_step_down(builds):
    env = with_driver(builds)
    (env["LD_LIBRARY_PATH"] / "libcuda.so.1").write_bytes(b"")
    chosen, warning = run(CHOSEN, path=[builds], env=env, names="_cu12 _python")
    assert chosen == "_python" and "libcuda.so.1" in warning and "it is empty" in warning


@pytest.mark.parametrize("links", [{"libcuda.so.1": ["cuInit"]}, {}])
def test_a_driver_that_only_the_builds_run_path_reaches_counts(builds, links):
    folder = command.driver(builds / "elsewhere", "580.95.05")
    needs = {"libcudart.so.12": [], **links}
    extension(builds / "gpu/_cu12.so", needs, flags=fake.runpath(str(folder)))
    assert run(CHOSEN, path=[builds], names="_cu12 _python") == ["_cu12", "libcudart.so.12"]


def test_a_failed_search_does_not_overrule_the_callers_major(builds):
    runtime = builds / "nvidia/cuda_runtime/lib"
    env = {"CUDAPATHFINDER_TIMEOUT": "2m", "LD_LIBRARY_PATH": runtime}
    code = """
        names = "gpu._cu12", "gpu._cu13"
        result = [failure(cpf.import_extension, *names, cuda=13)[0]]
        result += [failure(cpf.choose, *paths, cuda=13)[0], mapped("libcudart")]
    """
    paths = sorted(builds.glob("gpu/*.so"))
    assert run(code, path=[builds], env=env, paths=paths) == ["ExtensionError", "ResolverError", []]


@pytest.mark.parametrize("variable", ["CUDAPATHFINDER_TIMEOUT", "CUDAPATHFINDER_CUDA"])
def test_a_failed_search_is_a_warning_for_an_optional_preload(variable):
    code = """
        libraries, [warning] = warned(cpf.preload, "cudart", optional=True)
        result = libraries, [type(e).__name__ for e in libraries.passed_over], "2m" in warning
    """
    assert run(code, env={variable: "2m"}) == [[], ["ResolverError"], True]


FIRST_LINE = """
fake = type(sys)("gpu.first")
fake.__package__, fake.cpf = "gpu", cpf
first_line = lambda *names, **how: eval("cpf.preload_for(*names, **how)", vars(fake), locals())
if True:
"""


def test_preload_for_takes_a_module_of_the_caller_and_does_not_import_it(site):
    extension(site / "gpu/_core.so", {**CUBLAS, "libmpi.so.40": []})
    fake.file(site / "gpu/_plain.py")
    code = """
        result = [each.name for each in first_line("._core", "._plain")], mapped("_core")
    """
    assert run(FIRST_LINE + code, path=[site]) == [["cublas"], []]


def test_preload_for_a_module_that_is_not_there(site):
    fake.file(site / "gpu/__init__.py")
    code = """
        [error] = first_line("._core", also="cublas", optional=True).passed_over
        assert (type(error).__name__, str(error)) == failure(first_line, "._core")
        result = str(error), mapped("libcu"), failure(cpf.preload_for, "._core")[0]
    """
    assert run(FIRST_LINE + code, path=[site]) == ["No module named 'gpu._core'.", [], "ValueError"]


@pytest.mark.parametrize(
    "damaged", ["nvidia/cublas/lib/libcublas.so.12", "gpu/_core.so", "gpu/libown.so"]
)
def test_an_optional_extension_that_cannot_load_does_not_stop_its_package(site, damaged):
    fake.library(site / "gpu/libown.so")
    extension(site / "gpu/_core.so", {**CUBLAS, "libown.so": []}, flags=fake.runpath("$ORIGIN"))
    (site / damaged).write_bytes((site / damaged).read_bytes()[:5000])
    code = """
        libraries, [result] = warned(first_line, "._core", optional=True)
        assert libraries == () and libraries.passed_over and not mapped("gpu/")
    """
    assert "cut short" in run(FIRST_LINE + code, path=[site])


def test_a_cpu_build_never_wants_what_the_others_open_late(builds):
    extension(builds / "gpu/_cpu.so")
    call = "cpf.import_extension('gpu._cu12', 'gpu._cpu', also='cudnn').__name__"
    assert run(f"result = {call}, {call}", path=[builds]) == ["gpu._cpu", "gpu._cpu"]


def test_a_build_that_loads_is_imported_where_none_would_run(builds):
    env = {"CUDAPATHFINDER_DRIVER": "470.82"}
    *chosen, warning = run(CHOSEN, path=[builds], env=env, names="_cu13 _cu12")
    assert chosen == ["_cu12", "libcudart.so.12"] and "470.82" in warning


def test_what_the_package_loads_bears_on_the_choice(builds):
    fake.library(builds / "nvidia/cu13/lib/libcudart.so.13")
    runtime = builds / "nvidia/cuda_runtime/lib/libcudart.so.12"
    framework = fake.library(builds / "elsewhere/libframework.so")
    extension(builds / "gpu/_cu12.so", {runtime.name: [], framework.name: []})
    loads = "".join(f"ctypes.CDLL({str(path)!r})\n" for path in (runtime, framework))
    fake.file(builds / "gpu/__init__.py", "import ctypes\n" + loads)
    chosen = run(CHOSEN, path=[builds], env=with_driver(builds), names="_cu13 _cu12 _python")
    assert chosen == ["_cu12", "libcudart.so.12"]


def test_choose_warns_of_a_step_down_and_outlives_a_failed_search(builds):
    paths = builds / "gpu/_cu13.so", extension(builds / "gpu/_cpu.so")
    code = "result = warned(cpf.choose, *paths)"
    assert run(code, path=[builds], paths=paths) == [str(paths[1]), []]
    for env, words in (with_driver(builds), "cudart"), ({"CUDAPATHFINDER_GPU": "H100"}, "H100"):
        chosen, [warning] = run(code, path=[builds], env=env, paths=paths)
        assert chosen == str(paths[1]) and words in warning


def test_an_absent_late_library_is_a_warning_unless_a_version_is_demanded(site):
    core = extension(site / "gpu/_core.so", CUBLAS)
    code = """
        result = [failure(cpf.preload_for, core, also="cufft>=11")[0]]
        libraries, [warning] = warned(cpf.preload_for, core, also="cufft")
        assert "cufft" in warning and libraries.passed_over[0].missing == ("cufft",)
        module, [warning] = warned(cpf.import_extension, "gpu._core", also="cufft")
        result += [libraries[0].name, module.__name__]
    """
    assert run(code, path=[site], core=core) == ["NotFoundError", "cublas", "gpu._core"]


def test_the_loader_overrules_the_reading(tmp_path):
    """Only the running process can tell that the package loads the library itself."""
    cublas, lt = fake.cublas(tmp_path / "elsewhere")
    extension(tmp_path / "gpu/_core.so", CUBLAS)
    loads = "".join(f"ctypes.CDLL({str(path)!r})\n" for path in (lt, cublas))
    fake.file(tmp_path / "gpu/__init__.py", "import ctypes\n" + loads)
    code = "module, [result] = warned(cpf.import_extension, 'gpu._core')"
    assert "nothing was preloaded" in run(code, path=[tmp_path])


@pytest.mark.parametrize("name", ["libcudart.so.12", "libown.so"])
def test_a_library_that_would_crash_the_loader_is_refused_first(tmp_path, name):
    library = fake.library(tmp_path / "gpu" / name, source="char big[1 << 16] = {1};")
    library.write_bytes(library.read_bytes()[:20000])
    core = extension(tmp_path / "gpu/_core.so", {name: []}, flags=fake.runpath("$ORIGIN"))
    code = " result = failure(cpf.preload_for, core), str(raised('gpu._core'))"
    (kind, message), other = run(RAISED + code, path=[tmp_path], core=core)
    assert kind == "LoadError" and "cut short" in message and "cut short" in other


def test_a_copy_that_the_loader_refuses_gives_way(tmp_path):
    refused = fake.library(tmp_path / "first/libcurand.so.10", undeclared=["nowhere"])
    sound = fake.library(tmp_path / "second/libcurand.so.10")
    code = "result = cpf.preload('curand', roots=roots)[0].path"
    assert run(code, roots=[refused.parent, sound.parent]) == str(sound)


@pytest.mark.parametrize(("version", "major"), [("550.54.15", 12), ("580.95.05", 13)])
def test_the_driver_decides_between_builds(builds, version, major):
    fake.library(builds / "nvidia/cu13/lib/libcudart.so.13")
    env = {"LD_LIBRARY_PATH": command.driver(builds / "driver", version)}
    chosen = run(CHOSEN, path=[builds], env=env, names="_cu13 _cu12")
    assert chosen == [f"_cu{major}", f"libcudart.so.{major}"]


def test_a_build_that_is_imported_is_taken_again(builds):
    fake.library(builds / "nvidia/cu13/lib/libcudart.so.13")
    code = "cpf.import_extension('gpu._cu12')" + CHOSEN
    assert run(code, path=[builds], names="_cu13 _cu12") == ["_cu12", "libcudart.so.12"]


def test_with_no_build_that_would_run_each_has_its_reason(builds):
    extension(builds / "gpu/_blas.so", CUBLAS)
    code = " result = str(raised('gpu._cu13', 'gpu._absent', 'gpu._blas'))"
    message = run(RAISED + code, path=[builds])
    for words in ("cudart", "No module named 'gpu._absent'", "cublas"):
        assert words in message


def test_choose_loads_nothing(builds):
    new, old, absent = (builds / f"gpu/_cu{major}.so" for major in (13, 12, 11))
    code = """
        result = cpf.choose(absent, new, old), mapped("libcudart"), failure(cpf.choose)[0]
        kind, message = failure(cpf.choose, new, old, also="cufft")
        assert "_cu13" in message and "_cu12" in message and "cufft" in message, message
    """
    assert run(code, path=[builds], new=new, old=old, absent=absent) == [str(old), [], "TypeError"]


@pytest.fixture
def without_cuda(tmp_path):
    """Run code as on a platform with no CUDA, whose wheel has no library."""
    shutil.copytree(real.package_site(), tmp_path / "own", ignore=shutil.ignore_patterns("*.so"))
    pretence = "import sysconfig; sysconfig.get_platform = lambda: 'linux-ppc64le'\n"
    return lambda code: run(pretence + RAISED + code, path=[tmp_path / "own", tmp_path])


def test_with_no_cuda_a_build_that_needs_none_is_imported(tmp_path, without_cuda):
    extension(tmp_path / "gpu/_cuda.so", CUBLAS)
    extension(tmp_path / "gpu/_cpu.so")
    message, chosen = without_cuda("""
        result = str(raised("gpu._cuda")), cpf.import_extension("gpu._cuda", "gpu._cpu").__name__
    """)
    assert "libcublas.so.12" in message and "no CUDA for this platform" in message
    assert chosen == "gpu._cpu"


def test_with_no_cuda_passed_over_says_so(without_cuda):
    libraries, [[kind, message]] = without_cuda("""
        assert (cpf.driver(), cpf.gpus()) == (None, ())
        libraries = cpf.preload("cublas", optional=True)
        result = libraries, [(type(e).__name__, str(e)) for e in libraries.passed_over]
    """)
    assert (libraries, kind) == ([], "UnsupportedPlatformError") and "linux-ppc64le" in message
