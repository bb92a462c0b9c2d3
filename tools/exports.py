"""Read what a built library exports and needs."""

from __future__ import annotations

import re
from pathlib import Path

from tools.workspace import output

API = {
    "cudapathfinder_call",
    "cudapathfinder_find_library",
    "cudapathfinder_free",
    "cudapathfinder_load_library",
    "cudapathfinder_preload",
    "cudapathfinder_stage_begin",
    "cudapathfinder_stage_end",
    "cudapathfinder_stage_load",
    "cudapathfinder_stage_reply",
    "cudapathfinder_stage_search",
    "find_library",
    "load_library",
}


def exported(library: Path) -> set[str]:
    if library.suffix == ".dll":
        listing = output("x86_64-w64-mingw32-objdump", "--private-headers", library)
        table = listing.partition("[Ordinal/Name Pointer] Table")[2].partition("\n\n")[0]
        return set(re.findall(r"\[ *\d+\].* (\S+)$", table, re.MULTILINE))
    return {name.partition("@")[0] for section, name in _symbols(library) if section != "UND"}


def newest_glibc(library: Path) -> tuple[int, ...]:
    """Return the oldest glibc that has every symbol version that the library needs."""
    versions = re.findall(r"GLIBC_([\d.]+)", output("readelf", "--version-info", library))
    return max(tuple(map(int, version.split("."))) for version in versions)


def _symbols(library: Path) -> list[tuple[str, str]]:
    listing = output("readelf", "--dyn-syms", "--wide", library)
    return re.findall(r" (?:GLOBAL|WEAK) +\w+ +(\w+) (\S+)", listing)
