"""Whatever other threads do, a call is as safe as ctypes.CDLL."""

import pytest

from tests.support import fake, real
from tests.support.process import run

pytestmark = pytest.mark.parametrize(
    "python", ["this", pytest.param("free-threaded", marks=pytest.mark.full)], indirect=True
)

# Like cuBLAS, it registers clean-up that would crash if it ran before the constructor had ended.
SLOW_TO_START = r"""
int usleep(int), mkdir(const char *, int), __cxa_atexit(void (*)(void *), void *, void *);
void _exit(int);
int ready;
static void clean_up(void *unused) { if (!ready) _exit(9); }
__attribute__((constructor)) static void start(void) {
    __cxa_atexit(clean_up, 0, 0);
    mkdir("started", 0700);
    usleep(400000);
    ready = 1;
}
"""

# It runs `load` in a thread, and goes on as soon as it can once the constructor has started.
IN_MID_LOAD = """
import json, threading, time  # Imported later, json would wait for the loader.
def in_mid_load(load):
    threading.Thread(target=load, daemon=True).start()
    while not os.path.exists("started"):
        time.sleep(0.001)
"""


@pytest.fixture
def run_here(python, tmp_path):
    fake.library(tmp_path / "libcudart.so.12")

    def run_here(code, **values):
        options = {"python": python, "path": [real.package_site()], "cwd": tmp_path}
        return run(IN_MID_LOAD + "if True:" + code, root=tmp_path, **options, **values)

    return run_here


@pytest.fixture
def slow(tmp_path):
    return fake.library(tmp_path / "libslow.so.1", source=SLOW_TO_START)


def test_an_exit_waits_for_a_daemon_threads_load(run_here, slow):
    assert run_here("""
        in_mid_load(lambda: cpf.preload("libslow.so.1", roots=root))
        result = True
    """)


def test_a_fork_never_gets_a_half_initialised_library(run_here, slow):
    code = """
        warnings.simplefilter("ignore", DeprecationWarning)
        in_mid_load(lambda: cpf.preload("libslow.so.1", roots=root))
        pid = os.fork()
        if pid == 0:
            os._exit(ctypes.c_int.in_dll(ctypes.CDLL(slow), "ready").value)
        result = os.WEXITSTATUS(os.waitpid(pid, 0)[1])
    """
    assert run_here(code, slow=slow) == 1


def test_the_c_librarys_environment_is_never_read(run_here):
    """Another thread, or another interpreter, may free it during a search."""
    assert run_here("""
        os.putenv("CUDAPATHFINDER_ROOTS", root)
        before = root in cpf.explain("cudart")
        os.environ["CUDAPATHFINDER_ROOTS"] = root
        result = before, root in cpf.explain("cudart")
    """) == [False, True]


def test_other_threads_run_during_a_search(run_here):
    """One of them may serve a file system that the search reads."""
    assert run_here("""
        cpf.has_driver()
        sys.setswitchinterval(100)
        go, ran = threading.Event(), []
        threading.Thread(target=lambda: ran.append(go.wait())).start()
        go.set()
        result = any(cpf.explain("cudart") and ran for _ in range(1000))
    """)


# As threadpoolctl does, a thread holds the loader's list of libraries, and wants the GIL.
WHILE_LISTING = """
        import faulthandler
        faulthandler.dump_traceback_later(30, exit=True)
        listing = threading.Event()

        @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_void_p)
        def visit(*_):
            listing.set()
            time.sleep(pause)
            return 1

        def while_listing(work):
            listing.clear()
            threading.Thread(target=ctypes.CDLL(None).dl_iterate_phdr, args=(visit, None)).start()
            listing.wait()
            return work()
"""


def test_a_call_that_loads_nothing_new_never_deadlocks_against_a_listing(run_here):
    code = """
        cpf.load_library("cudart", roots=root)
        calls = cpf.has_driver, lambda: cpf.find_library("cudart"), lambda: cpf.preload("cudart")
        result = [bool(while_listing(call)) for call in calls][1:]
    """
    assert run_here(WHILE_LISTING + code, pause=0.1) == [True, True]


def test_a_fork_never_deadlocks_against_a_search_that_waits_for_a_listing(run_here):
    code = """
        def search_and_fork():
            threading.Thread(target=cpf.has_driver).start()
            time.sleep(0.2)
            return os.waitpid(os.fork() or os._exit(0), 0)[1]

        warnings.simplefilter("ignore", DeprecationWarning)
        cpf.has_driver()
        result = while_listing(search_and_fork)
    """
    assert run_here(WHILE_LISTING + code, pause=0.5) == 0


def test_an_exit_during_a_daemon_threads_searches_is_clean(run_here):
    assert run_here("""
        def search():
            while True:
                cpf.find_library("cudart", roots=root)
                searching.set()

        searching = threading.Event()
        threading.Thread(target=search, daemon=True).start()
        result = searching.wait()
    """)


def test_an_interrupted_call_leaves_no_child(run_here):
    assert run_here("""
        import signal

        def interrupt(*_):
            raise InterruptedError

        signal.signal(signal.SIGCHLD, interrupt)
        result = failure(cpf.preload, "cudart", roots=root)[0], failure(os.wait)[0]
    """) == ["InterruptedError", "ChildProcessError"]


def test_searches_see_os_environ_while_another_thread_changes_it(run_here):
    assert run_here("""
        def churn():
            while not done:
                names = [f"SETTING_{number}" for number in range(1000)]
                os.environ.update(dict.fromkeys(names, "1"))
                [os.environ.pop(name) for name in names]

        os.environ["CUDAPATHFINDER_ROOTS"], done = root, False
        sys.setswitchinterval(0.0005)
        threading.Thread(target=churn).start()
        try:
            result = {cpf.find_library("cudart").source for _ in range(50)} == {"override"}
        finally:
            done = True
    """)


def test_a_constructor_may_call_python_and_us(run_here, tmp_path):
    source = r"""
        int PyGILState_Ensure(void), PyRun_SimpleString(const char *);
        void PyGILState_Release(int);
        __attribute__((constructor)) static void start(void) {
            int state = PyGILState_Ensure();
            PyRun_SimpleString("result = cpf.load_library('cudart', roots=root).name");
            PyGILState_Release(state);
        }
    """
    fake.library(tmp_path / "libcalls.so.1", source=source)
    assert run_here(" cpf.preload('libcalls.so.1', roots=root)") == "cudart"


def test_a_load_waits_for_a_thread_that_is_in_dlopen_without_the_gil(run_here, slow):
    code = """
        in_mid_load(lambda: ctypes.CDLL(None).dlopen(slow.encode(), os.RTLD_NOW))
        result = cpf.load_library("cudart", roots=root).name
    """
    assert run_here(code, slow=slow) == "cudart"
