"""One trial: import a package, or start the driver, and write down what happens.

    python _trial.py FOLDER

It judges nothing, and imports nothing of cudapathfinder. FOLDER/order says what to try, and
FOLDER/record takes the facts, each as it happens, since the process may die at any moment. Both
hold keys and values in turn, each ended by NUL. Go's package trial writes one and reads the other.

The loader's own part is in the auditor's log (_loader_log.py). Windows has no auditor, so there a
watched command runs this file as its sitecustomize.
"""

import _thread
import ctypes
import os
import signal
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Order = dict[str, list[str]]

MOST_TEXT, MOST_REQUESTS, MOST_RECORD = 4000, 2000, 4 << 20
# The seconds that an interrupted import has to clean up, before it is killed.
GRACE = 2.0
# The files that only pass a load on.
GO_BETWEENS = ("<frozen importlib", os.path.dirname(ctypes.__file__))


class Record:
    """The file of facts. It isn't kept open, since a package may close any descriptor."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, "record")

    def add(self, *fields: object) -> None:
        with open(self.path, "ab") as file:
            file.write(b"".join(_encoded(str(field)[:MOST_TEXT]) + b"\0" for field in fields))

    def facts(self) -> "list[str]":
        """Return the fields so far, less a last fact that is cut short."""
        try:
            with open(self.path, "rb") as file:
                fields = os.fsdecode(file.read(MOST_RECORD)).split("\0")[:-1]
        except FileNotFoundError:
            return []
        return fields[: len(fields) // 2 * 2]


def _encoded(text: str) -> bytes:
    try:
        return os.fsencode(text.replace("\0", "?"))
    except UnicodeEncodeError:  # An error's message may hold what no path can.
        return text.replace("\0", "?").encode(errors="replace")


def main(folder: str) -> None:
    order, record = read_order(folder), Record(folder)
    sys.path[:], sys.argv[:] = order["sys-path"], [""]
    contain(record)
    if "driver" in order:
        start_driver(order["driver"][0], record)
    else:
        try_package(order, record)
    record.add("exiting", 1)  # Python then ends as ever, since a package may clean up at exit.


def read_order(folder: str) -> "Order":
    with open(os.path.join(folder, "order"), "rb") as file:
        fields = os.fsdecode(file.read()).split("\0")
    order: Order = {}
    for key, value in zip(fields[::2], fields[1::2]):
        order.setdefault(key, []).append(value)
    return order


def try_package(order: "Order", record: Record) -> None:
    log = os.environ.get("CUDAPATHFINDER_LOADER_LOG")
    for path in order.get("preload", ()):
        load(path)
    watch_requests(record)
    imported = all(try_import(module, record) for module in order.get("module", ()))
    loaded = note_loaded(record)
    if log:
        close_log(log)
    if imported:
        record.add("imported", 1)
        for path in order.get("offer", ()):
            if os.path.realpath(path) not in loaded:
                record.add("offer", path)
                offer(path, loaded, record)


def close_log(path: str) -> None:
    """Keep the offers out of the auditor's log, since they are not the package's own loads."""
    is_closed = 8  # The field's offset, in audit/log.c.
    try:
        with open(path, "r+b", buffering=0) as log:
            log.seek(is_closed)
            log.write(b"\1")
    except OSError:
        pass  # The doctor has gone.


def try_import(module: str, record: Record) -> bool:
    record.add("import", module)
    try:
        __import__(module)
    except BaseException as error:  # sys.exit() in a package is a failed import too.
        note_exception(error, record)
        return False
    return True


def note_exception(error: BaseException, record: Record) -> None:
    """Note an exception and then its causes, even those that it hides."""
    record.add("raised-at", place_of(error))
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        record.add("raised", f"{type(link).__name__}: {link}")
        link = link.__cause__ or link.__context__


def place_of(error: BaseException) -> str:
    """Return the file and line of the innermost code that an exception left, or ""."""
    place, step = "", error.__traceback__
    while step:
        file = step.tb_frame.f_code.co_filename
        if file != __file__ and not file.startswith(GO_BETWEENS):
            place = f"{file}:{step.tb_lineno}"
        step = step.tb_next
    return place


def watch_requests(record: Record) -> None:
    """Note each load that Python code asks for. To the loader, all come from the interpreter."""
    seen: set[tuple[str, str]] = set()

    def hook(event: str, arguments: "tuple[Any, ...]") -> None:
        if event not in {"ctypes.dlopen", "import", "os.add_dll_directory"}:
            return
        try:
            if event == "os.add_dll_directory":
                record.add("dll-folder", os.fsdecode(arguments[0]))
            elif name := arguments[1 if event == "import" else 0]:  # An extension's import has one.
                frame = sys._getframe(1)
                while frame.f_back and frame.f_code.co_filename.startswith(GO_BETWEENS):
                    frame = frame.f_back
                request = os.fsdecode(name), frame.f_code.co_filename
                if request not in seen and len(seen) < MOST_REQUESTS:
                    seen.add(request)
                    record.add("request", request[0], "asker", request[1])
        except (OSError, TypeError, ValueError):
            pass  # An exception here would fail the load that is watched.

    sys.addaudithook(hook)


def note_loaded(record: Record) -> "set[str]":
    paths = loaded_files()
    record.add(*(field for path in paths for field in ("in-process", path)))
    return {os.path.realpath(path) for path in paths}


def load(path: str) -> "str | None":
    """Offer a file to the loader, and return its words if it refuses."""
    try:
        ctypes.CDLL(path)
    except OSError as error:
        return str(error)
    return None


def offer_here(path: str, loaded: "set[str]", record: Record) -> None:
    refusal = load(path)
    if refusal is not None:
        record.add("refused", refusal)
        return
    brought = [file for file in loaded_files() if os.path.realpath(file) not in loaded]
    record.add("opened", 1, *(field for file in brought for field in ("brought", file)))


def start_driver(path: str, record: Record) -> None:
    try:
        driver = ctypes.CDLL(path)
        record.add("cuinit", code := driver.cuInit(0))
    except (OSError, AttributeError) as error:
        record.add("unloadable", error)
        return
    name, count = ctypes.c_char_p(), ctypes.c_int()
    if hasattr(driver, "cuGetErrorName") and not driver.cuGetErrorName(code, ctypes.byref(name)):
        record.add("cuinit-name", os.fsdecode(name.value or b""))
    if hasattr(driver, "cuDeviceGetCount") and not driver.cuDeviceGetCount(ctypes.byref(count)):
        record.add("devices", count.value)


if sys.platform == "win32":
    offer = offer_here  # There is no fork, so a binary that ends the process ends the offers.

    def contain(record: Record) -> None:
        """Join a job that ends with this process, and show no dialogs."""
        extended_limits, kill_on_close, no_dialogs = 9, 0x2000, 0x8003
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint64 * 18)(0, 0, kill_on_close)  # The third field is LimitFlags.
        kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))
        kernel.SetErrorMode(no_dialogs)
        told = os.dup(0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        _thread.start_new_thread(interrupt_when_told, (told,))

    def interrupt_when_told(told: int) -> None:
        """Our input closes when time is up, or the doctor has gone. A read would block loads."""
        import msvcrt

        kernel, pipe = ctypes.WinDLL("kernel32"), ctypes.c_void_p(msvcrt.get_osfhandle(told))
        while kernel.PeekNamedPipe(pipe, None, 0, None, None, None):
            time.sleep(0.1)
        signal.raise_signal(signal.SIGINT)
        time.sleep(GRACE)
        os._exit(1)

    def loaded_files() -> "list[str]":
        kernel, this_process = ctypes.WinDLL("kernel32"), ctypes.c_void_p(-1)
        modules, size = (ctypes.c_void_p * 16384)(), ctypes.c_ulong()
        kernel.K32EnumProcessModules(
            this_process, modules, ctypes.sizeof(modules), ctypes.byref(size)
        )
        path = ctypes.create_unicode_buffer(32768)
        return [
            path.value
            for module in modules[: size.value // ctypes.sizeof(ctypes.c_void_p)]
            if kernel.GetModuleFileNameW(ctypes.c_void_p(module), path, len(path))
        ]

else:

    def offer(path: str, loaded: "set[str]", record: Record) -> None:
        """Offer a file in a fork, so that it neither helps nor harms the next."""
        child = os.fork()
        if child == 0:
            try:
                offer_here(path, loaded, record)
            finally:
                os._exit(0)
        try:
            record.add("offer-status", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
        except ChildProcessError:
            pass  # The package ignores SIGCHLD.

    def contain(record: Record) -> None:
        """Return in a fork. This process stays behind, to end all that the fork starts."""
        import resource

        set_child_subreaper = 36  # Orphans, such as daemons, then become our children.
        ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        worker = os.fork()
        if worker:
            supervise(worker, record)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def supervise(worker: int, record: Record) -> None:
        """Wait for the worker. Our input closes when time is up, or when the doctor has gone."""

        def stop_when_told() -> None:
            os.read(0, 1)
            os.killpg(0, signal.SIGINT)  # As Ctrl-C would, so that the package can clean up.
            time.sleep(GRACE)
            os.kill(worker, signal.SIGKILL)

        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _thread.start_new_thread(stop_when_told, ())
        os.waitid(
            os.P_PID, worker, os.WEXITED | os.WNOWAIT
        )  # Until it is reaped, its id is its own.
        end_orphans(worker)
        record.add("status", os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1]))
        os._exit(0)

    def end_orphans(worker: int) -> None:
        """Ask what the worker has left running to end, and kill what doesn't."""
        asked: set[int] = set()
        deadline = time.monotonic() + GRACE / 4
        while orphans := set(children()) - {worker}:
            for orphan in orphans:
                if time.monotonic() > deadline or orphan not in asked:
                    os.kill(orphan, signal.SIGKILL if orphan in asked else signal.SIGTERM)
                    asked.add(orphan)
                os.waitpid(orphan, os.WNOHANG)
            time.sleep(0.01)

    def children() -> "list[int]":
        found = []
        for pid in filter(str.isdigit, os.listdir("/proc")):
            try:
                with open(f"/proc/{pid}/stat", "rb") as stat:
                    parent = stat.read().rpartition(b")")[2].split()[1]
            except (OSError, IndexError):
                continue  # It has just ended.
            if int(parent) == os.getpid():
                found.append(int(pid))
        return found

    def loaded_files() -> "list[str]":
        with open("/proc/self/maps", "rb") as maps:
            mappings = [os.fsdecode(line).rstrip("\n").split(None, 5) for line in maps]
        return sorted({each[-1] for each in mappings if "x" in each[1] and each[-1][0] == "/"})


def watch_command() -> None:
    """Record this Python's loads in a folder of its own, and then run the real sitecustomize."""
    import atexit

    here = os.path.dirname(__file__)
    folder = os.path.join(here, f"python.{os.getpid()}")
    os.makedirs(folder, exist_ok=True)
    watch_requests(record := Record(folder))
    atexit.register(note_loaded, record)
    sys.path.remove(here)
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ModuleNotFoundError:
        sys.modules[__name__] = ours


if __name__ == "__main__":
    main(sys.argv[1])
elif __name__ == "sitecustomize":
    watch_command()
