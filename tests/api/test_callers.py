"""Every function tells the library who is calling, and blames that caller for its warnings."""

import pytest

from tests.support import command, fake
from tests.support.process import run

pytestmark = pytest.mark.matrix

# It gathers the caller that each request names.
SPY = """
callers, gate = [], cpf._call._open_gate()
begin = gate.begin
def spy(request):
    fields = os.fsdecode(request[4:]).split("\\0")
    callers.append(dict(zip(fields[::2], fields[1::2])).get("caller"))
    return begin(request)
gate.begin = spy
if True:
"""
LOAD = "import cudapathfinder\nlibrary = cudapathfinder.load_library('cudart', cuda=12)\n"
BOTH_APIS = """
from cudapathfinder import compat, load_library
majors = load_library("cublas").cuda, int(compat.load_nvidia_dynamic_lib("cudart").abs_path[-2:])
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return command.two_majors(tmp_path_factory.mktemp("site"))


@pytest.mark.parametrize(
    "call",
    [
        "cpf.preload('cudart', cuda=12)",
        "cpf.preload_for(also='cudart', cuda=12)",
        "cpf.find_library('cudart', cuda=12)",
        "cpf.explain('cudart')",
        "cpf.cuda_home(cuda=12)",
        "cpf.flags('cublas', cuda=12)",
        "cpf.Locator(cuda=12).cudart.lib",
        "compat.load_nvidia_dynamic_lib('cudart')",
        "compat.find_nvidia_header_directory('cudart')",
    ],
)
def test_each_function_names_the_calling_module(site, tmp_path, call):
    imports = "import cudapathfinder as cpf\nfrom cudapathfinder import compat\n"
    module = fake.file(tmp_path / "cudapathfinder_user.py", imports + call)
    env = {"CUDAPATHFINDER_CUDA": 12, "HOME": tmp_path}
    code = SPY + " import cudapathfinder_user; result = callers[-1]"
    assert run(code, path=[site, tmp_path], env=env) == str(module)


def test_two_packages_each_get_their_own_major(site, tmp_path):
    for name, wheel in (("old", "nvidia-cublas-cu12"), ("new", "nvidia-cublas==13.*")):
        command.package(tmp_path, name, requires=[wheel])
        fake.file(tmp_path / name / "__init__.py", BOTH_APIS)
    code = "import old, new; result = old.majors, new.majors"
    assert run(code, path=[site, tmp_path]) == [[12, 12], [13, 13]]


def test_a_script_is_no_caller_and_a_packages_main_is(site, tmp_path):
    script = fake.file(tmp_path / "script.py", LOAD)
    main = fake.file(tmp_path / "app/__main__.py", LOAD)
    code = """
        import runpy
        for start in (
            lambda: exec(load, {}),
            lambda: runpy.run_path(script, run_name="__main__"),
            lambda: runpy.run_path(script, run_name="__mp_main__"),
            lambda: runpy.run_module("script", run_name="__main__"),
            lambda: runpy.run_module("app", run_name="__main__"),
        ):
            start()
            cpf._loads.clear()
        result = callers
    """
    callers = run(SPY + code, path=[site, tmp_path], load=LOAD, script=script)
    assert callers == [None, None, None, None, str(main)]


def test_a_call_with_no_python_frame_above_it(site):
    code = """
        import _thread, functools, time
        _thread.start_new_thread(functools.partial(cpf.preload, "cudart", cuda=12), ())
        while not cpf._loads:
            time.sleep(0.001)
        result = callers
    """
    assert run(SPY + code, path=[site]) == [None]


def test_loads_are_remembered_for_each_caller(site, tmp_path):
    modules = [fake.file(tmp_path / f"{name}.py", LOAD * 3) for name in ("one", "two")]
    code = SPY + " import one, two; result = callers"
    assert run(code, path=[site, tmp_path]) == list(map(str, modules))


@pytest.mark.parametrize(
    "call",
    ["cpf.preload('cudart')", "cpf.cuda_home()", "compat.load_nvidia_dynamic_lib('cudart')"],
)
def test_a_warning_points_at_the_callers_line(site, tmp_path, call):
    code = """
        from cudapathfinder import compat
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            exec(compile("\\n\\n" + call, "cell", "exec"))
        result = [[each.category.__name__, each.filename, each.lineno] for each in caught]
    """
    warnings = run(code, path=[site], env={"HOME": tmp_path}, call=call)
    assert warnings == [["MismatchWarning", "cell", 3]]
