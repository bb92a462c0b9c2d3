"""Usage: prepare.py FOLDER. Compiles the tiny DLLs that the Windows tests copy into installs.

A Python under Wine can't run a compiler, so this runs first, on Linux or on Windows itself.
A DLL goes by its file name, so one build serves under any name.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Every function returns the path that its DLL was loaded from, so a test can tell which copy the
# loader bound. `open_late(name)` opens a bare name as NVIDIA's DLLs do.
COMMON = r"""
typedef const unsigned short *text;
extern char __ImageBase;
unsigned GetModuleFileNameW(void *, unsigned short *, unsigned);
void *LoadLibraryW(text), *GetProcAddress(void *, const char *);
text identity(void) {
    static unsigned short path[32768];
    GetModuleFileNameW(&__ImageBase, path, 32768);
    return path;
}
text open_late(text name) {
    void *module = LoadLibraryW(name);
    return module ? ((text (*)(void))GetProcAddress(module, "identity"))() : 0;
}
int start(void *module, unsigned reason, void *reserved) { return STARTS; }
"""

OLD_LINK, NEW_LINK = "__nvJitLinkCreate_12_4", "__nvJitLinkCreate_12_9"

# Each DLL's arguments for `build`. For each symbol that it needs, it has `via_SYMBOL()`.
DLLS = {
    "plain": {},
    "refusing": {"starts": False},
    "cublasLt": {"defines": ["cublasLtCreate"]},
    "cublas12": {"defines": ["cublasCreate"], "needs": {"cublasLt64_12.dll": ["cublasLtCreate"]}},
    "cublas13": {"defines": ["cublasCreate"], "needs": {"cublasLt64_13.dll": ["cublasLtCreate"]}},
    "old_nvJitLink": {"defines": [OLD_LINK]},
    "nvJitLink": {"defines": [OLD_LINK, NEW_LINK]},
    "cusparse": {"needs": {"NVJITLINK_120_0.DLL": [NEW_LINK]}},
    "extension": {"needs": {"cublas64_12.dll": ["cublasCreate"]}},
    "needs_stranger": {"needs": {"stranger.dll": ["greet"]}},
    "stranger": {"defines": ["greet"]},
    "driver560": {"version": "32,0,15,6094"},
    "driver581": {"version": "32,0,15,8108"},
}

# Usage: client.exe LIBRARY NAME. Loads NAME through the C API, with no Python in the process.
CLIENT = r"""
#include <cudapathfinder.h>
#include <stdio.h>
#include <windows.h>
#define GET(name) __typeof__(&name) my_##name = (void *)GetProcAddress(library, #name)
int main(int argc, char **argv) {
    HMODULE library = LoadLibraryA(argv[1]);
    GET(cudapathfinder_find_library); GET(cudapathfinder_load_library); GET(cudapathfinder_free);
    char *error, loaded[4096], *found = my_cudapathfinder_find_library(argv[2], &error);
    HMODULE module = found ? my_cudapathfinder_load_library(argv[2], &error) : NULL;
    if (!module)
        return puts(error), 1;
    GetModuleFileNameA(module, loaded, sizeof loaded);
    printf("%s\n%s\n", found, loaded);
    my_cudapathfinder_free(found);
    FreeLibrary(library); /* Go can't be unloaded, so this must do nothing. */
    return GetModuleHandleA("cudapathfinder.dll") ? 0 : 2;
}
"""


def tool(name):
    return shutil.which(f"x86_64-w64-mingw32-{name}") or name


def compile_c(path, code, *flags):
    command = [tool("gcc"), "-o", path, "-x", "c", "-", "-x", "none", *flags]
    subprocess.run(command, input=code.encode(), check=True)
    return path


def build(path, defines=(), needs=None, starts=True, version=None):
    code = [f"#define STARTS {int(starts)}", COMMON]
    code += [f"text {name}(void) {{ return identity(); }}" for name in defines]
    with tempfile.TemporaryDirectory() as scratch:
        inputs = [version_resource(Path(scratch), version)] if version else []
        for library, symbols in (needs or {}).items():
            inputs.append(import_library(Path(scratch), library, symbols))
            code += [f"text {s}(void); text via_{s}(void) {{ return {s}(); }}" for s in symbols]
        flags = ["-shared", "-nostdlib", "-s", "-Wl,-e,start", *inputs, "-lkernel32"]
        compile_c(path, "\n".join(code), *flags)


def import_library(folder, library, symbols):
    definition, archive = folder / f"{library}.def", folder / f"{library}.a"
    definition.write_text("\n".join([f'LIBRARY "{library}"', "EXPORTS", *symbols, ""]))
    subprocess.run([tool("dlltool"), "-d", definition, "-l", archive], cwd=folder, check=True)
    return archive


def version_resource(folder, version):
    script, compiled = folder / "version.rc", folder / "version.o"
    script.write_text(f"1 RCDATA {{ 1 }}\n1 VERSIONINFO FILEVERSION {version} BEGIN END\n")
    subprocess.run([tool("windres"), script, compiled], check=True)
    return compiled


def main(folder):
    for name, arguments in DLLS.items():
        build(folder / f"{name}.dll", **arguments)
    compile_c(folder / "client.exe", CLIENT, "-I", Path(__file__).parents[2] / "finder" / "abi")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
