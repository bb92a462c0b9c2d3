"""One trial: import a package, or start the driver, and write down what happens.

    python _trial.py FOLDER

It judges nothing, and imports nothing of cudapathfinder. FOLDER/order says what to try, and
FOLDER/record takes the facts, each as it happens, since the process may die at any moment. Both
hold keys and values in turn, each ended by NUL. Go's package trial writes one and reads the other.

Windows has no loader's log, so there a watched command runs this file as its sitecustomize.
"""

import ctypes
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Order = dict[str, list[str]]

MOST_TEXT = 4000


class Record:
    """The file of facts. It isn't kept open, since a package may close any descriptor."""

    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, "record")

    def add(self, *fields: object) -> None:
        with open(self.path, "ab") as file:
            file.write(b"".join(_encoded(str(field)[:MOST_TEXT]) + b"\0" for field in fields))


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
    os._exit(0)  # A package's threads and exit handlers are no part of its import.


def read_order(folder: str) -> "Order":
    with open(os.path.join(folder, "order"), "rb") as file:
        fields = os.fsdecode(file.read()).split("\0")
    order: Order = {}
    for key, value in zip(fields[::2], fields[1::2]):
        order.setdefault(key, []).append(value)
    return order


def try_package(order: "Order", record: Record) -> None:
    for path in order.get("preload", ()):
        load(path)
    watch_requests(record)
    imported = all(try_import(module, record) for module in order.get("module", ()))
    loaded = note_loaded(record)
    if imported:
        record.add("imported", 1)
        for path in order.get("offer", ()):
            if os.path.realpath(path) not in loaded:
                offer(path, record)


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
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        record.add("raised", f"{type(link).__name__}: {link}")
        link = link.__cause__ or link.__context__


def watch_requests(record: Record) -> None:
    """Note each load that Python code asks for. To the loader, all come from the interpreter."""
    go_betweens = ("<frozen importlib", os.path.dirname(ctypes.__file__))

    def hook(event: str, arguments: "tuple[Any, ...]") -> None:
        if event not in {"ctypes.dlopen", "import", "os.add_dll_directory"}:
            return
        try:
            if event == "os.add_dll_directory":
                record.add("dll-folder", os.fsdecode(arguments[0]))
            elif name := arguments[1 if event == "import" else 0]:  # An extension's import has one.
                frame = sys._getframe(1)
                while frame.f_back and frame.f_code.co_filename.startswith(go_betweens):
                    frame = frame.f_back
                record.add("asker", frame.f_code.co_filename, "request", os.fsdecode(name))
        except (OSError, TypeError, ValueError):
            pass  # An exception here would fail the load that is watched.

    sys.addaudithook(hook)


def note_loaded(record: Record) -> "set[str]":
    paths = loaded_files()
    record.add(*(field for path in paths for field in ("loaded", path)))
    return {os.path.realpath(path) for path in paths}


def load(path: str) -> "str | None":
    """Offer a file to the loader, and return its words if it refuses."""
    try:
        ctypes.CDLL(path)
    except OSError as error:
        return str(error)
    return None


def offer_here(path: str, record: Record) -> None:
    record.add("offer", path, "process", os.getpid())
    refusal = load(path)
    record.add(*(("opened", 1) if refusal is None else ("refused", refusal)))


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

    def offer(path: str, record: Record) -> None:
        """Offer a file in a fork, so that it neither helps nor harms the next."""
        child = os.fork()
        if child == 0:
            try:
                offer_here(path, record)
            finally:
                os._exit(0)
        try:
            os.waitpid(child, 0)
        except ChildProcessError:
            pass  # The package ignores SIGCHLD.

    def contain(record: Record) -> None:
        """Return in a fork. This process stays behind, to end all that the fork starts."""
        import resource

        set_child_subreaper = 36  # Orphans, such as daemons, then become our children.
        ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        worker = os.fork()
        if worker:
            supervise(worker, record)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def supervise(worker: int, record: Record) -> None:
        """Wait for the worker. Our input closes when time is up, or when the doctor has gone."""
        import _thread
        import signal

        def stop_when_told() -> None:
            os.read(0, 1)
            os.kill(worker, signal.SIGKILL)

        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _thread.start_new_thread(stop_when_told, ())
        status = os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
        while orphans := children():
            for orphan in orphans:
                os.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)
        record.add("status", status)
        os._exit(0)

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
