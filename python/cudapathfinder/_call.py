"""One call: its results, its arguments, and the trip to libcudapathfinder and back.

These share a module because each import adds about 3% to a first preload. The results are written
out because importing dataclasses takes longer than the whole call.
"""

import os
import sys

from . import __version__

# Imported now, because nothing can be imported by a first call during the interpreter's shutdown.
try:
    import _ctypes
except ImportError:
    _ctypes = None  # type: ignore[assignment]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, NoReturn, TypeVar

    from . import _types
    from ._types import Beside, Major, Names, Path, Prefer, Records, Reply, Roots

    _Self = TypeVar("_Self", bound="File")
else:
    # A stand-in, so that the real module is imported only when typing.get_type_hints needs it.
    _types = type(sys)("_types")
    _types.__getattr__ = lambda name: getattr(__import__("_types", globals(), level=1), name)

FOLDER = os.path.dirname(__file__)
LIBRARY = os.path.join(FOLDER, "cudapathfinder.dll" if os.name == "nt" else "libcudapathfinder.so")
_HEADER_SIZE = 4
# No system has a longer path.
_LONGEST_PATH = 32768
# The start of our modules' names. A vendored copy has a longer one.
_OUR_MODULES = __name__.rpartition(".")[0] + "."
# Python sets sys.path to None as it shuts down, before the last __del__ methods run.
_FIRST_SYS_PATH = sys.path
# Where no set of libraries passes our checks, the loader is to settle whether a binary loads: by a
# trial load, or by an import that follows.
LAST_WORD_LOAD, LAST_WORD_IMPORT = ("last-word", "load"), ("last-word", "import")


class File:
    """A file that was found. It is immutable, and can be used as a path.

    For a test double, give any of its attributes as keywords.
    """

    __module__ = "cudapathfinder"
    _FIELDS: "tuple[str, ...]" = ("name", "path", "source", "version", "cuda")

    name: str = ""
    path: str = ""
    source: str = "wheel"
    """One of "override", "wheel", "conda", "environment" and "system"."""
    version: "_types.Optional[str]" = None
    """The component's own version, which is not CUDA's."""
    cuda: "_types.Optional[int]" = None
    """The CUDA major."""

    def __init__(self, **fields: object) -> None:
        self.__dict__.update(fields)

    @classmethod
    def _read(cls: "type[_Self]", reply: "Reply", index: int) -> "_Self":
        return cls(
            name=reply["name"][index],
            path=reply["path"][index],
            source=reply["source"][index],
            version=reply["release"][index] or None,
            cuda=int(reply["cuda"][index]) or None,
            **cls._read_more(reply, index),
        )

    @staticmethod
    def _read_more(reply: "Reply", index: int) -> "dict[str, object]":
        return {}

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        return self.path

    def _values(self) -> "tuple[object, ...]":
        return tuple(getattr(self, field) for field in self._FIELDS)

    def __repr__(self) -> str:
        fields = ", ".join(f"{field}={getattr(self, field)!r}" for field in self._FIELDS)
        return f"{type(self).__name__}({fields})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, File) or type(other) is not type(self):
            return NotImplemented
        return self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __setattr__(self, name: str, value: object) -> "NoReturn":
        raise AttributeError(f"a {type(self).__name__} can't be changed")

    def __delattr__(self, name: str) -> "NoReturn":
        raise AttributeError(f"a {type(self).__name__} can't be changed")


class Headers(File):
    """Header sets. The path is the first one's folder."""

    __module__ = "cudapathfinder"
    _FIELDS = (*File._FIELDS, "include_dirs")

    include_dirs: "tuple[str, ...]" = ()
    """Every folder that a compile needs."""

    @staticmethod
    def _read_more(reply: "Reply", index: int) -> "dict[str, object]":
        return {"include_dirs": tuple(reply["include"])}


class Library(File):
    """A shared library. For a test double: `Library(name="cublas", cuda=12, cdll=Mock())`."""

    __module__ = "cudapathfinder"

    handle: "_types.Optional[int]" = None
    """The loader's handle. It is None from `find_library`, and after pickling."""
    was_loaded: bool = False
    """Whether it was in the process before the call."""
    _soname = ""

    @staticmethod
    def _read_more(reply: "Reply", index: int) -> "dict[str, object]":
        handles = reply.get("handle")
        return {
            "handle": int(handles[int(reply["step"][index])]) if handles else None,
            "was_loaded": reply["was-loaded"][index] == "1",
            "_soname": reply["soname"][index] if "soname" in reply else "",
        }

    @property
    def cdll(self) -> "_types.CDLL":
        """The library, for calling its functions. One with no handle is loaded on first use."""
        cdll: _types.CDLL | None = self.__dict__.get("cdll")
        if cdll is None:
            from ._cdll import open_library

            cdll = self.__dict__["cdll"] = open_library(self)
        return cdll

    def _as_loaded(self) -> "Library":
        return Library(**{**self.__dict__, "was_loaded": True})

    def __getstate__(self) -> "dict[str, object]":
        # A handle means nothing in another process.
        return {**self.__dict__, "handle": None, "cdll": None}


class Libraries(tuple[Library, ...]):
    """The libraries that a call loaded, in the order asked."""

    __module__ = "cudapathfinder"
    # The reply, if it passed over anything. Errors are made on demand, as that takes an import.
    _reply: "_types.Optional[_types.Reply]" = None
    _more_passed_over: "tuple[tuple[str, str], ...]" = ()

    @classmethod
    def _read(cls, reply: "Reply") -> "Libraries":
        libraries = cls([Library._read(reply, i) for i in range(len(reply.get("name", ())))])
        if "passed-over" in reply:
            libraries._reply = reply
        return libraries

    def _passing_over(self, reasons: "list[tuple[str, str]]") -> "Libraries":
        """Return a copy that has passed over more, each thing a kind of error and a message."""
        libraries = Libraries(self)
        libraries._reply, libraries._more_passed_over = (
            self._reply,
            (*self._more_passed_over, *reasons),
        )
        return libraries

    @property
    def passed_over(self) -> "tuple[_types.Error, ...]":
        """An error for each thing that `optional` left out."""
        if self._reply is None and not self._more_passed_over:
            return ()
        from ._errors import error_of, passed_over_in

        more = (error_of(kind, message) for kind, message in self._more_passed_over)
        return (*passed_over_in(self._reply or {}), *more)


def name_records(names: "Names") -> "Records":
    records: list[str] = []
    for name in (names,) if isinstance(names, str) else names:
        if not isinstance(name, str):
            raise TypeError(f"a name must be a str, not {type(name).__name__}")
        records += ("name", name)
    return tuple(records)


def scope_record(scope: str) -> "Records":
    if scope == "global":
        return ("global", "1")
    if scope == "local":
        return ()
    raise ValueError(f'scope must be "global" or "local", not {scope!r}')


def names_a_module(binary: "Path") -> bool:
    """Tell "._core" from a path."""
    return isinstance(binary, str) and binary[:1] == "." and not {"/", "\\"} & set(binary)


def path_records(key: str, paths: "Iterable[Path]") -> "Records":
    return tuple(item for path in paths for item in (key, _absolute(key, path)))


def _absolute(what: str, path: "Path") -> str:
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise TypeError(f"a {what} must be a path, not {type(path).__name__}")
    text = os.path.expanduser(os.fsdecode(path))
    if not text:
        raise ValueError(f"a {what} must not be empty")
    # Not abspath, which resolves ".." wrongly after a link.
    return text if os.path.isabs(text) and os.name != "nt" else _from_here(text)


def _from_here(path: str) -> str:
    return os.path.abspath(path) if os.name == "nt" else os.path.join(os.getcwd(), path)


def search_of(arguments: "dict[str, Any]") -> "Records":
    """Return the records for a public function's search: its keywords, and who is calling.

    `arguments` are that function's locals(). So a new keyword needs only a line in each
    signature, and its rule in search_records.
    """
    return search_records(**arguments) + caller_records(depth=2)


def search_records(
    cuda: "Major" = None,
    prefer: "Prefer" = None,
    roots: "Roots" = None,
    beside: "Beside" = None,
    **other_arguments: object,
) -> "Records":
    records: Records = ()
    if cuda is not None:
        if isinstance(cuda, bool) or not isinstance(cuda, (int, str)):
            raise TypeError(f"cuda must be an int or a str, not {type(cuda).__name__}")
        records += ("cuda", filled("cuda", str(cuda)))
    if prefer is not None:
        if not isinstance(prefer, str):
            raise TypeError(f"prefer must be a str, not {type(prefer).__name__}")
        records += ("prefer", filled("prefer", prefer))
    if roots is not None:
        records += _root_records(roots)
    if beside is not None:
        records += _beside_records(beside)
    return records


def _root_records(roots: "Path | Iterable[Path]") -> "Records":
    if isinstance(roots, (str, bytes, os.PathLike)):
        return path_records("root", (roots,))
    if not hasattr(roots, "__iter__"):
        raise TypeError(f"roots must be a path or paths, not {type(roots).__name__}")
    return path_records("root", roots)


def filled(what: str, text: str) -> str:
    if not text:
        raise ValueError(f"{what} must not be empty")
    return text


def _beside_records(beside: "Path") -> "Records":
    if isinstance(beside, File):
        return ("beside", beside.path, "beside-cuda", str(beside.cuda or 0))
    if isinstance(beside, str) and os.path.basename(beside) == beside and beside.strip("."):
        return ("beside", beside)
    return ("beside", _absolute("beside", beside))


def find_caller(depth: int = 1) -> "tuple[dict[str, Any], int]":
    """Return the globals of the nearest code outside this package, and how many frames up it is.

    The look starts `depth` frames up. Each frame that it looks at slows a repeated preload.
    """
    while True:
        try:
            module = sys._getframe(depth + 1).f_globals
        except ValueError:  # Called from C, as by atexit.
            return {}, depth
        if not f"{module.get('__name__')}.".startswith(_OUR_MODULES):
            return module, depth
        depth += 1


def package_of(module: "dict[str, Any]") -> str:
    """Return the package that a module's relative imports start from, given its globals."""
    return module.get("__package__") or getattr(module.get("__spec__"), "parent", "")


def caller_records(depth: int = 1) -> "Records":
    """Name the calling module's file. A script or a notebook belongs to no distribution."""
    module, _ = find_caller(depth + 1)
    file = module.get("__file__")
    if not isinstance(file, str):
        return ()
    # multiprocessing runs a script again under the second name.
    if module.get("__name__") in ("__main__", "__mp_main__") and not package_of(module):
        return ()
    try:
        return ("caller", file if file[:1] == "/" else _from_here(file))
    except OSError:  # The working directory has been deleted.
        return ()


def warn(message: str) -> None:
    """Issue a MismatchWarning at the line that called this package."""
    import warnings

    from ._errors import MismatchWarning

    _, depth = find_caller()
    warnings.warn(message, MismatchWarning, stacklevel=depth + 1)


def ask(
    op: str,
    records: "Records",
    python: "Iterable[str] | None" = None,
    then: "Callable[[Reply], object] | None" = None,
) -> "Reply":
    """Make one request, and return the reply's values by key.

    `python` describes the Python to answer for, as describe_python does the running one.
    An error reply is raised, and each warning is issued at the caller's line. `then` takes any
    other reply while the library is still reading ahead.
    """
    fields = ["version", "1", "package", __version__, "op", op, *records]
    fields += describe_python() if python is None else python
    fields += _environment_records()
    text = "\0".join(fields) + "\0"
    if text.count("\0") != len(fields):
        raise ValueError("a name or a path must not contain a NUL character")
    body = os.fsencode(text)
    gate = _gate or _open_gate()
    call = gate.begin(len(body).to_bytes(_HEADER_SIZE, "little") + body)
    if not call:
        raise MemoryError
    try:
        reply = _heed(gate.finish(call))
        if then is not None:
            then(reply)
        return reply
    finally:
        gate.end(call)


def _heed(body: bytes) -> "Reply":
    values = os.fsdecode(body).split("\0")
    reply: Reply = {}
    for index in range(1, len(values), 2):
        reply.setdefault(values[index - 1], []).append(values[index])
    if sys.meta_path is None:  # Python is shutting down, and our classes can't be imported.
        if "error" in reply:
            raise OSError(reply["message"][0])
    elif "error" in reply:
        from ._errors import error_in

        raise error_in(reply)
    else:
        for message in reply.get("warning", ()):
            warn(message)
    return reply


def describe_python(path: "list[str] | None" = None) -> "list[str]":
    """Return the records that describe the running Python, with its own sys.path or another."""
    fields = ["python", sys.version.partition(" ")[0], "implementation", sys.implementation.name]
    fields += ("prefix", sys.prefix, "base-prefix", sys.base_prefix)
    if path is None:
        path = _FIRST_SYS_PATH if sys.path is None else sys.path
    for entry in dict.fromkeys([entry for entry in path if isinstance(entry, str)]):
        if _can_be_a_path(entry):
            fields += ("sys-path", entry)
    return fields


def _can_be_a_path(text: str) -> bool:
    try:
        return (
            "\0" not in text and len(text if text.isascii() else os.fsencode(text)) <= _LONGEST_PATH
        )
    except UnicodeEncodeError:
        return False


def _environment_records() -> "list[str]":
    """Carry os.environ, since another thread or interpreter may free C's `environ` at any time."""
    fields = ["own-env", "1"]
    for name in list(os.environ):
        value = os.environ.get(name)
        if value is not None:  # Another thread may have removed it.
            fields += ("env", f"{name}={value}")
    return fields


class _Gate:
    """The stages of a call, which gate.h describes.

    The loads keep the GIL, as `import` and ctypes.CDLL do. Otherwise another thread could exit,
    fork or change the environment while a library's constructors run. The stages that wait release
    it, since they may have to wait for another thread.
    """

    def __init__(self) -> None:
        keeping_gil, releasing_gil = _binders()
        self.begin, self._load, self._reply = map(keeping_gil, ("begin", "load", "reply"))
        self._search, self.end = map(releasing_gil, ("search", "end"))

    def finish(self, call: object) -> bytes:
        """Take a call as far as its reply, and return the body of that."""
        while self._search(call):  # It returns now and then as it waits, so that Ctrl-C is heard.
            self._load(call)
        reply = self._reply(call)
        if not reply:
            raise MemoryError
        size = int.from_bytes(reply[:_HEADER_SIZE], "little")
        return bytes(reply[_HEADER_SIZE : _HEADER_SIZE + size])


_gate: "_Gate | None" = None


def _open_gate() -> _Gate:
    global _gate
    try:
        _gate = _Gate()
    except (ImportError, OSError, AttributeError) as error:
        from ._platform import why_no_library

        raise why_no_library(LIBRARY, error) from None
    return _gate


def _binders() -> "tuple[Callable[[str], Any], Callable[[str], Any]]":
    """Return two ways to get a stage of the library, by its name without the prefix.

    The first's functions keep the GIL, and give a pointer to bytes. The second's release it, and
    give an int. This builds on _ctypes, since importing ctypes takes as long as a search.
    """
    core: Any = _ctypes or __import__("_ctypes")  # A second try raises the reason.
    if sys.implementation.name == "cpython":
        handle = core.LoadLibrary(LIBRARY) if os.name == "nt" else core.dlopen(LIBRARY)
        library: object = type("Library", (), {"_handle": handle})
    else:
        library = __import__("ctypes").CDLL(LIBRARY)

    def subclass(base: "Any", **attributes: object) -> "Any":
        return type(base)(base.__name__, (base,), attributes)

    def binder(flags: int, result: object) -> "Callable[[str], Any]":
        function = subclass(core.CFuncPtr, _flags_=core.FUNCFLAG_CDECL | flags, _restype_=result)
        return lambda name: function((f"cudapathfinder_stage_{name}", library))

    pointer = subclass(core._Pointer, _type_=subclass(core._SimpleCData, _type_="c"))
    integer = subclass(core._SimpleCData, _type_="i")
    return binder(core.FUNCFLAG_PYTHONAPI, pointer), binder(0, integer)


def is_supported() -> bool:
    """Tell whether NVIDIA ships CUDA for this platform."""
    if _gate is not None or os.path.exists(LIBRARY):
        return True
    from ._platform import has_cuda

    return has_cuda()
