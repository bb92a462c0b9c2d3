"""ELF files for reading, not for loading, with tables that a linker would take minutes to make."""

import platform
import struct
from pathlib import Path

NEEDED, HASH, STRTAB, SYMTAB, SONAME, RUNPATH = 1, 4, 5, 6, 14, 29
MACHINE = {"x86_64": 62, "aarch64": 183}[platform.machine()]
HEADERS_SIZE = 64 + 2 * 56


def library(path, *, needs=(), imports=(), defines=(), runpath=None, claimed_symbols=None):
    """Write a library, and return its path. Its hash table is the worst: one long chain."""
    path, strings, offsets = Path(path), bytearray(1), {}

    def name(text):
        if text not in offsets:
            offsets[text] = len(strings)
            strings.extend(text.encode() + b"\0")
        return offsets[text]

    entries = [(NEEDED, name(each)) for each in needs] + [(SONAME, name(path.name))]
    entries += [(RUNPATH, name(runpath))] if runpath else []
    symbols = [bytes(24)]
    for section, names in enumerate([imports, defines]):
        symbols += [struct.pack("<IBxH16x", name(each), 0x12, section) for each in names]
    count = len(symbols)
    chain = struct.pack(
        f"<4I{count - 1}I", 1, claimed_symbols or count, count - 1, 0, *range(count - 1)
    )

    body = bytearray()
    for tag, table in [(SYMTAB, b"".join(symbols)), (HASH, chain), (STRTAB, strings)]:
        entries.append((tag, HEADERS_SIZE + len(body)))
        body += table + bytes(-len(table) % 8)
    dynamic = b"".join(struct.pack("<QQ", *entry) for entry in [*entries, (0, 0)])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_headers(HEADERS_SIZE + len(body), len(dynamic)) + body + dynamic)
    return path


def _headers(dynamic_at, dynamic_size):
    def segment(kind, at, size):
        return struct.pack("<II6Q", kind, 6, at, at, at, size, size, 8)

    header = struct.pack(
        "<16sHHI3QI6H", b"\x7fELF\2\1\1", 3, MACHINE, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0
    )
    return header + segment(1, 0, dynamic_at + dynamic_size) + segment(2, dynamic_at, dynamic_size)
