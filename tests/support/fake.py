"""Tiny real libraries, and the installs that hold them.

Like NVIDIA's, each has a SONAME, and one symbol version named after it. Every function returns the
path that its library was built at, so a test can tell which copy the loader bound.
"""

import atexit
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

# `open_late(name)` opens a bare name as this library, and returns that copy's `identity()`.
COMMON = r"""
void *dlopen(const char *, int), *dlsym(void *, const char *);
const char *identity(void) { return PATH; }
const char *open_late(const char *name) {
    void *handle = dlopen(name, 2);
    return handle ? ((const char *(*)(void))dlsym(handle, "identity"))() : 0;
}
"""


def library(path, defines=(), needs=None, *, soname=None, undeclared=(), source="", flags=()):
    """Build a library at `path`, and return the path.

    `needs` maps each DT_NEEDED to the symbols taken from it, and `undeclared` are symbols taken
    from nowhere. For each, `via_SYMBOL()` returns what it returns. `soname=""` gives none, and
    no symbol version. `flags` go to gcc: see `runpath` and `rpath`.
    """
    path, needs = Path(path), needs or {}
    path.parent.mkdir(parents=True, exist_ok=True)
    code = [f"#define PATH {_c_string(path)}", COMMON, source]
    code += [f"const char *{name}(void) {{ return PATH; }}" for name in defines]
    for name in [*undeclared, *(name for names in needs.values() for name in names)]:
        code.append(
            f"const char *{name}(void); const char *via_{name}(void) {{ return {name}(); }}"
        )
    stand_ins = [_stand_in(name, tuple(symbols)) for name, symbols in needs.items()]
    _compile(path, "\n".join(code), path.name if soname is None else soname, [*stand_ins, *flags])
    return path


def runpath(entries):
    return ["-Wl,--enable-new-dtags", "-Xlinker", "-rpath", "-Xlinker", entries]


def rpath(entries):
    return ["-Wl,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker", entries]


def cublas(folder, major=12, symbols=("cublasLtCreate",)):
    """Build cuBLAS and cuBLASLt in `folder`, and return both."""
    lt = library(folder / f"libcublasLt.so.{major}", symbols)
    main = library(folder / f"libcublas.so.{major}", ["cublasCreate_v2"], {lt.name: symbols})
    return main, lt


def file(path, text="", mode=0o644):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)
    return path


def dist_info(site, name, version, *files, requires=()):
    """Record `files`, at their present sizes, as an installed wheel's."""
    lines = [f"{Path(f).relative_to(site)},sha256=,{Path(f).stat().st_size}\n" for f in files]
    folder = Path(site) / f"{name.replace('-', '_')}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    file(folder / "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}")
    return file(folder / "RECORD", "".join(lines)).parent


def _c_string(path):
    return '"' + "".join(f"\\{byte:03o}" for byte in bytes(path)) + '"'


def _compile(path, code, soname, flags):
    path.unlink(missing_ok=True)  # It may be a hard link.
    command = [
        "gcc",
        "-shared",
        "-fPIC",
        "-nostdlib",
        "-pipe",
        "-o",
        path,
        "-x",
        "c",
        "-",
        "-x",
        "none",
    ]
    if soname:
        command += [f"-Wl,-soname,{soname}", "-Wl,--default-symver"]
    subprocess.run([*command, "-Wl,--no-as-needed", *flags], input=code.encode(), check=True)


@functools.cache
def _stand_in(soname, symbols):
    """Return a library to link against, so that the real dependency needn't exist or fit."""
    path = Path(tempfile.mkdtemp(dir=_scratch()), soname)
    _compile(path, "".join(f"void {name}(void) {{}}\n" for name in symbols), soname, [])
    return path


@functools.cache
def _scratch():
    folder = tempfile.mkdtemp(prefix="stand-ins-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
