"""Turns a result into a ctypes library."""

import ctypes
import os

from . import Library, load_library


def open_library(library: Library) -> ctypes.CDLL:
    if library.handle is None:
        library = load_library(os.path.basename(library.path), beside=library)
    return ctypes.CDLL(library.path, handle=library.handle)
