"""What a search returns. These are written out because importing dataclasses takes too long."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ctypes
    from typing import NoReturn, TypeVar

    from ._types import Reply

    _Self = TypeVar("_Self", bound="File")


class File:
    """A file that was found. It is immutable, and can be used as a path."""

    __module__ = "cudapathfinder"
    _FIELDS: "tuple[str, ...]" = ("name", "path", "source", "version", "cuda")

    name: str
    path: str
    source: str
    """One of "override", "wheel", "conda", "environment" and "system"."""
    version: "str | None"
    """The component's own version, which is not CUDA's."""
    cuda: "int | None"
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

    def _values(self) -> "tuple[object, ...]":
        return tuple(self.__dict__[field] for field in self._FIELDS)

    def __fspath__(self) -> str:
        return self.path

    def __str__(self) -> str:
        return self.path

    def __repr__(self) -> str:
        fields = ", ".join(f"{field}={self.__dict__[field]!r}" for field in self._FIELDS)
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

    include_dirs: "tuple[str, ...]"
    """Every folder that a compile needs."""

    @staticmethod
    def _read_more(reply: "Reply", index: int) -> "dict[str, object]":
        return {"include_dirs": tuple(reply["include"])}


class Library(File):
    """A shared library."""

    __module__ = "cudapathfinder"

    handle: "int | None"
    """The loader's handle. It is None from `find_library`, and after pickling."""
    was_loaded: bool
    """Whether it was in the process before the call."""

    @staticmethod
    def _read_more(reply: "Reply", index: int) -> "dict[str, object]":
        handles = reply.get("handle")
        return {
            "handle": int(handles[int(reply["step"][index])]) if handles else None,
            "was_loaded": reply["was-loaded"][index] == "1",
        }

    @property
    def cdll(self) -> "ctypes.CDLL":
        """The library, for calling its functions. One with no handle is loaded on first use."""
        cdll: ctypes.CDLL | None = self.__dict__.get("_cdll")
        if cdll is None:
            from ._cdll import open_library

            cdll = self.__dict__["_cdll"] = open_library(self)
        return cdll

    def _as_loaded(self) -> "Library":
        return Library(**{**self.__dict__, "was_loaded": True})

    def __getstate__(self) -> "dict[str, object]":
        # A handle means nothing in another process.
        return {**self.__dict__, "handle": None, "_cdll": None}
