"""Tiny real extension modules."""

from tests.support import fake

# An empty module. The definition is laid out by hand, so that Python's headers aren't needed.
MODULE = r"""
void *PyModuleDef_Init(void *), PyErr_SetString(void *, const char *);
extern void *PyExc_ImportError;
static void *definition[16] = {(void *)1, [5] = "NAME"};
void *PyInit_NAME(void) { BODY; }
"""


def extension(
    path, needs=None, body="return PyModuleDef_Init(definition)", more_source="", **options
):
    source = MODULE.replace("NAME", path.stem).replace("BODY", body)
    return fake.library(path, needs=needs, source=source + more_source, **options)
