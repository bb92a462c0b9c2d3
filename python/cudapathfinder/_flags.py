"""Options for gcc."""

from typing import NamedTuple

from . import _call, _types


class Flags(NamedTuple):
    """Options for gcc, a word to an item, with no quoting."""

    cflags: list[str]
    libs: list[str]


# Pickles then use the public name.
Flags.__module__ = __name__.rpartition(".")[0]


def flags(
    *names: str,
    rpath: bool = True,
    cuda: _types.Major = None,
    prefer: _types.Prefer = None,
    roots: _types.Roots = None,
    beside: _types.Beside = None,
) -> Flags:
    """Return what gcc needs to compile against components, and to link them.

    A wheel's build passes `rpath=False`, which keeps this machine's folders out of what it links.
    """
    search = _call.search_of(locals())
    if not names:
        raise TypeError("flags() needs at least one name")
    records = (*_call.name_records(names), "no-rpath", "0" if rpath else "1", *search)
    reply = _call.ask("flags", records)
    return Flags(reply.get("cflag", []), reply.get("lib", []))
