"""Unpacks wheels for `cudapathfinder check`, so that the library needs no zip reader.

An entry is written under a number, and never under its own name. So links, repeated names and
names that differ only in case can do no harm.
"""

import contextlib
import os
import re
import stat
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path, PureWindowsPath

from ._scratch import scratch_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._types import Records

MAX_ENTRIES = 100_000
MAX_NAME_LENGTH = 1024
MAX_ENTRY_SIZE = 4 << 30
MAX_TOTAL_SIZE = 16 << 30

_CHUNK = 1 << 20
_ENCRYPTED = 0x1
_BINARY_MAGIC = (b"\x7fELF", b"MZ")
# Python files, the metadata, and whatever is named as a library is, even if it is none.
_WANTED_NAME = re.compile(r"(?i)\.(py|pyd|dll|so[.0-9]*|dist-info/(METADATA|WHEEL))$")
# What zipfile raises for an archive that makes no sense.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OverflowError,
    ValueError,
)


class _RefusalError(Exception):
    """Why a wheel isn't unpacked. Its arguments are facts, which the library puts into words."""

    def __init__(self, flaw: str, detail: str = "", limit: int = 0) -> None:
        super().__init__(flaw, detail, f"{limit:,}")


@contextlib.contextmanager
def unpacked(wheels: "Iterable[str]") -> "Iterator[Records]":
    """Give the records that say where each wheel lies unpacked, or why it doesn't."""
    with scratch_folder("cudapathfinder-check-") as root:
        records: Records = ()
        for number, wheel in enumerate(wheels):
            folder = Path(root, str(number))
            flaw = detail = limit = ""
            try:
                _unpack(wheel, folder)
            except _RefusalError as refusal:
                flaw, detail, limit = refusal.args
            records += ("wheel-folder", str(folder), "wheel-flaw", flaw)
            records += ("wheel-detail", detail.replace("\0", ""), "wheel-limit", limit)
        yield records


def _unpack(wheel: str, folder: Path) -> None:
    with _reading():
        if not stat.S_ISREG(os.stat(wheel).st_mode):  # Opening a FIFO would wait for ever.
            raise _RefusalError("unreadable", "it is not a regular file")
        archive = zipfile.ZipFile(wheel)
    with archive:
        entries = archive.infolist()
        _check_directory(entries)
        try:
            _write_entries(archive, entries, folder)
        except OSError as error:
            where = tempfile.gettempdir()
            raise OSError(f"can't unpack {wheel} into {where}: {error.strerror}") from None


@contextlib.contextmanager
def _reading() -> "Iterator[None]":
    """Put what goes wrong in reading an archive down to the archive."""
    try:
        yield
    except _DAMAGE as error:
        raise _RefusalError("damaged", ascii(str(error))[1:-1] or "it ends too soon") from None
    except OSError as error:
        raise _RefusalError("unreadable", error.strerror or str(error)) from None


def _check_directory(entries: "list[zipfile.ZipInfo]") -> None:
    """Refuse all that the archive's directory gives away, before anything is unpacked."""
    if len(entries) > MAX_ENTRIES:
        raise _RefusalError("entries", limit=MAX_ENTRIES)
    for entry in entries:
        name = entry.filename
        if len(name) > MAX_NAME_LENGTH:
            raise _RefusalError("name-length", _spelt(name[:60]), MAX_NAME_LENGTH)
        path = PureWindowsPath(name)  # It knows both separators, and drives.
        if path.anchor or ".." in path.parts:
            raise _RefusalError("escapes", _spelt(name))
        if not name or entry.header_offset < 0:
            raise _RefusalError("damaged", "an entry has no name, or no place in the file")
        # zipfile bounds the memory that deflate takes, but not that of bzip2 or LZMA.
        is_plain = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if entry.flag_bits & _ENCRYPTED or not is_plain:
            raise _RefusalError("encoded", _spelt(name))
        if entry.file_size > MAX_ENTRY_SIZE:
            raise _RefusalError("entry-size", _spelt(name), MAX_ENTRY_SIZE)
    if sum(entry.file_size for entry in entries) > MAX_TOTAL_SIZE:
        raise _RefusalError("total-size", limit=MAX_TOTAL_SIZE)


def _spelt(name: str) -> str:
    """Return an entry's name in a form that reaches the library as UTF-8, in any locale."""
    return os.fsdecode(name.encode())


def _write_entries(
    archive: zipfile.ZipFile, entries: "list[zipfile.ZipInfo]", folder: Path
) -> None:
    """Write the binaries, the Python files and the metadata. The rest is read for its checksum."""
    folder.mkdir()
    names: list[str] = []
    for entry in entries:
        with contextlib.closing(_chunks(archive, entry)) as chunks:
            first = next(chunks, b"")
            if not (first.startswith(_BINARY_MAGIC) or _WANTED_NAME.search(entry.filename)):
                for _ in chunks:
                    pass
                continue
            with open(folder / str(len(names)), "xb") as file:
                file.write(first)
                file.writelines(chunks)
        names.append(entry.filename)
    (folder / "names").write_bytes("".join(f"{name}\0" for name in names).encode())


def _chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> "Generator[bytes, None, None]":
    """Yield an entry's bytes, which must be as many as the directory says."""
    left = entry.file_size
    with _reading(), archive.open(entry) as file:
        while left >= 0 and (chunk := file.read(_CHUNK)):
            left -= len(chunk)
            yield chunk
    if left:
        raise _RefusalError("damaged", f"{_spelt(entry.filename)} is not of its stated size")
