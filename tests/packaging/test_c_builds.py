"""The CMake package, the pkg-config file and the import library, with the real tools."""

import os
import shutil
import subprocess
import sys

import pytest

import cudapathfinder
from tests.support import command, example, fake, real
from tools import build_library, exports, pe, release, system

pytestmark = pytest.mark.full

FIND_CUDART = """
#include <stdio.h>
#include <cudapathfinder.h>
int main(void) { return !printf("%s", cudapathfinder_find_library("cudart", NULL)); }
"""
LINK_OUR_LIBRARY = """
enable_language(C)
find_package(cudapathfinder REQUIRED)
find_package(cudapathfinder REQUIRED)
add_executable(main main.c)
target_link_libraries(main cudapathfinder::cudapathfinder)
"""
PRINT_CUBLAS_MAJOR = """
#include <stdio.h>
#include <cublas_v2.h>
int main(void) { int major; cublasGetProperty(MAJOR_VERSION, &major); printf("%d", major); }
"""
SHOW_TOOLKIT = 'message(STATUS "toolkit=${CUDAToolkit_ROOT};nvcc=$ENV{CUDACXX};")'


class Project:
    """A CMake project, and a venv that is not activated. The venv's path has a space in it."""

    def __init__(self, folder, *sites):
        self.folder = folder
        self.python = real.venv(folder / "the venv é", *sites)
        self.site = real.site_packages(self.python)
        self.cli = command.Command(folder, python=self.python)

    def configure(self, body, *options, status=0, **variables):
        """Run cmake, and return all that it said."""
        head = "cmake_minimum_required(VERSION 3.19)\nproject(test NONE)\n"
        fake.file(self.folder / "CMakeLists.txt", head + body)
        hints = [f"-DCMAKE_PREFIX_PATH={self.site}", f"-DPython_EXECUTABLE={self.python}"]
        cmake = [shutil.which("cmake"), "-B", "build", *hints, *options]
        done = self.cli.start(*cmake, status=status, **variables)
        return done.stdout + done.stderr

    def use_toolkit(self, arguments="", *options, then=SHOW_TOOLKIT, **keywords):
        body = f"find_package(cudapathfinder REQUIRED)\ncudapathfinder_use_toolkit({arguments})\n"
        return self.configure(body + then, *options, **keywords)

    def build(self):
        self.cli.start(shutil.which("cmake"), "--build", "build")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def cudart(project):
    """Give the project main.c, and a runtime for that program to find."""
    fake.file(project.folder / "main.c", FIND_CUDART)
    return fake.library(project.site / "nvidia/cuda_runtime/lib/libcudart.so.12")


def test_cmake_links_the_imported_target(project, cudart):
    project.configure(LINK_OUR_LIBRARY)
    project.build()
    assert project.cli.start("build/main").stdout == str(cudart)


def test_pkg_config_gives_flags_that_link(project, cudart):
    script = """
        run_path=-Wl,-rpath,$(pkg-config --variable=libdir cudapathfinder)
        eval "gcc main.c $(pkg-config --cflags --libs cudapathfinder) $run_path"
        pkg-config --modversion cudapathfinder
        ./a.out
    """
    folder = project.site / "cudapathfinder"
    said = project.cli.start("sh", "-ec", script, PKG_CONFIG_PATH=folder).stdout
    assert said == f"{cudapathfinder.__version__}\n{cudart}"


@pytest.mark.parametrize("way", ["depend", "vendor"])
def test_a_repaired_wheel_that_links_the_library_finds_cuda(way, project, cudart, tmp_path):
    package, tree = project.site / "cudapathfinder", tmp_path / "tree"
    program = fake.file(tree / "client/main")
    link = [f"-L{package}", "-lcudapathfinder", "-Wl,-rpath,$ORIGIN/../cudapathfinder"]
    project.cli.start("gcc", "main.c", f"-I{package}/include", *link, "-o", program)
    tag = f"py3-none-{real.PLATFORM}"
    info = fake.dist_info(tree, "client", "1", program)
    fake.file(info / "WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
    built = tmp_path / f"client-1-{tag}.whl"
    os.rename(shutil.make_archive(built, "zip", tree), built)

    if way == "depend":
        repaired = example.repair(built, tmp_path / "out", "--exclude", "libcudapathfinder.so")
    else:
        repaired = example.repair(built, tmp_path / "out", LD_LIBRARY_PATH=package)
        shutil.rmtree(package)
    shutil.unpack_archive(repaired, project.site, "zip")
    (project.site / "client/main").chmod(0o755)
    assert cudart.samefile(project.cli.start(project.site / "client/main").stdout)


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("0.0.1", True),
        ("OURS", True),
        ("OURS EXACT", True),
        ("0.0.1 EXACT", False),
        ("99", False),
        ("0.0.1...OURS", True),
        ("0.0.1...<99", True),
        ("0.0.1...<OURS", False),
        ("0.0.1...0.0.2", False),
    ],
)
def test_find_package_checks_the_version(wanted, found, project):
    wanted = wanted.replace("OURS", cudapathfinder.__version__)
    body = f'find_package(cudapathfinder {wanted})\nmessage("found=${{cudapathfinder_FOUND}}")'
    assert f"found={found:d}" in project.configure(body)


@pytest.mark.real
def test_one_call_makes_cmake_compile_cuda_from_wheels(tmp_path):
    project = Project(tmp_path, real.site(*real.CUDA12), real.site(*real.CUDA13))
    fake.file(tmp_path / "main.cu", "__global__ void kernel() {}" + PRINT_CUBLAS_MAJOR)
    body = """
        set(CMAKE_CUDA_ARCHITECTURES 90)
        enable_language(CUDA)
        find_package(CUDAToolkit 13 REQUIRED)
        add_executable(main main.cu)
        target_link_libraries(main CUDA::cublas)
    """
    for _ in ("first run", "with CMake's cache filled"):
        assert "cudapathfinder: using" in project.use_toolkit(then=body)
    project.build()
    assert project.cli("run", "--cuda", "13", "--", "build/main").stdout == "13"


@pytest.mark.real
def test_cuda_12_s_wheels_serve_gcc_though_another_nvcc_is_on_path(tmp_path):
    project = Project(tmp_path, real.site(*real.CUDA12), real.site(*real.CUDA13))
    fake.file(tmp_path / "main.c", PRINT_CUBLAS_MAJOR)
    body = """
        enable_language(C CXX)
        find_package(CUDAToolkit 12 REQUIRED)
        add_executable(main main.c)
        target_link_libraries(main CUDA::cublas)
    """
    path = f"{project.site / 'nvidia/cu13/bin'}{os.pathsep}{os.defpath}"
    project.use_toolkit("CUDA 12", then=body, PATH=path)
    project.build()
    assert project.cli("run", "--cuda", "12", "--", "build/main").stdout == "12"


@pytest.mark.real
def test_cmake_links_the_driver_with_none_installed(tmp_path):
    project = Project(tmp_path, real.site(*real.CUDA12))
    fake.file(tmp_path / "main.c", "#include <cuda.h>\nint main(void) { return cuInit(0); }")
    body = """
        enable_language(C CXX)
        find_package(CUDAToolkit REQUIRED)
        add_executable(by_target main.c)
        target_link_libraries(by_target CUDA::cuda_driver)
        add_executable(by_name main.c)
        target_include_directories(by_name PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
        target_link_libraries(by_name cuda)
    """
    project.use_toolkit(then=body)
    project.build()
    for program in ("build/by_target", "build/by_name"):
        dynamic = project.cli.start("readelf", "--dynamic", program).stdout
        assert "[libcuda.so.1]" in dynamic and "/stubs" not in dynamic, dynamic


def test_the_visual_studio_generators_get_a_warning(project):
    command.two_majors(project.site)
    body = 'set(CMAKE_GENERATOR "Visual Studio 17 2022")\nfind_package(cudapathfinder REQUIRED)\n'
    assert "-G Ninja" in project.configure(body + "cudapathfinder_use_toolkit(CUDA 13)")


def test_a_whole_toolkit_is_used_as_it_is(project):
    root = command.toolkit(project.folder / "cuda")
    assert f"toolkit={root};nvcc={root}/bin/nvcc;" in project.use_toolkit(CUDA_HOME=root)


def test_the_python_is_found_if_the_project_names_none(project):
    command.two_majors(project.site)
    said = project.use_toolkit(
        "CUDA 12", "-UPython_EXECUTABLE", VIRTUAL_ENV=project.python.parents[1]
    )
    assert f"toolkit={project.cli.line('home', '--cuda', '12')};" in said


@pytest.mark.parametrize(
    ("options", "variables", "shown"),
    [
        (["-DCMAKE_CUDA_COMPILER=/mine/nvcc"], {}, "toolkit=;nvcc=;"),
        (["-DCUDAToolkit_ROOT=/mine"], {}, "toolkit=/mine;nvcc=;"),
        ([], {"CUDAToolkit_ROOT": "/mine"}, "toolkit=/mine;nvcc=;"),
        ([], {"CUDACXX": "/mine/nvcc"}, "toolkit=;nvcc=/mine/nvcc;"),
    ],
)
def test_the_user_s_own_choice_of_cuda_stands(options, variables, shown, project):
    command.two_majors(project.site)
    assert shown in project.use_toolkit("", *options, **variables)


def test_a_failure_reaches_the_user_line_for_line(project):
    lines = project.cli("env", "--build", "--cuda", "11", status=1).stderr.splitlines()
    said = project.use_toolkit("CUDA 11", status=1)
    assert lines and [line for line in lines if line not in said] == []


def test_warnings_reach_the_user(project):
    command.two_majors(project.site)
    warnings = project.cli.json("env", "--build")["warnings"]
    lines = "\n".join(warnings).splitlines()
    said = project.use_toolkit()
    assert lines and [line for line in lines if line not in said] == []


def test_a_build_folder_refuses_another_cuda(project):
    command.two_majors(project.site)
    project.use_toolkit("CUDA 12")
    assert "--fresh" in project.use_toolkit("CUDA 13", status=1)
    project.use_toolkit("CUDA 13", "--fresh")


@pytest.mark.parametrize("arguments", ["13", "CUDA", "CUDA 12 13"])
def test_wrong_arguments_are_refused(arguments, project):
    assert "Usage: cudapathfinder_use_toolkit" in project.use_toolkit(arguments, status=1)


@pytest.fixture(scope="module")
def windows_package(tmp_path_factory):
    """The package folder of the Windows wheel."""
    folder = tmp_path_factory.mktemp("windows")
    hatchling = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    env = {**os.environ, "CUDAPATHFINDER_WHEEL_TAG": release.WINDOWS, "CC": system.MINGW}
    subprocess.run(hatchling, cwd=build_library.ROOT, env={**env, **release.PLAIN_GO}, check=True)
    shutil.unpack_archive(next(folder.glob("*.whl")), folder, "zip")
    return folder / "cudapathfinder"


def test_the_release_reads_a_dll_as_objdump_does(windows_package):
    dll = windows_package / "cudapathfinder.dll"
    assert pe.DLL(dll).exported() == exports.exported(dll) == exports.API


def test_a_release_refuses_a_dll_for_another_cpu(windows_package):
    with pytest.raises(build_library.BuildError, match="built for amd64, not arm64"):
        release.check_cpu(windows_package / "cudapathfinder.dll", "arm64")


def test_a_release_refuses_the_import_library_of_another_dll(windows_package):
    with pytest.raises(build_library.BuildError, match=r"lacks \['other.dll'\]"):
        release.check_import_library(windows_package / "cudapathfinder.lib", "other.dll")


def test_mingw_links_the_import_library(windows_package, project, tmp_path):
    package = shutil.copytree(windows_package, tmp_path / "windows")
    fake.file(tmp_path / "main.c", FIND_CUDART)

    cross = ["-DCMAKE_SYSTEM_NAME=Windows", f"-DCMAKE_C_COMPILER={system.MINGW}"]
    project.configure(LINK_OUR_LIBRARY, f"-Dcudapathfinder_ROOT={package}", *cross)
    project.build()
    (package / "cudapathfinder.dll").unlink()  # Or MinGW could link that, as MSVC can't.
    script = f"{system.MINGW} main.c $(pkg-config --cflags --libs cudapathfinder) -o main.exe"
    project.cli.start("sh", "-ec", script, PKG_CONFIG_PATH=package)

    for program in ("build/main.exe", "main.exe"):
        imports = project.cli.start("x86_64-w64-mingw32-objdump", "-p", program).stdout
        assert "DLL Name: cudapathfinder.dll" in imports
        assert "cudapathfinder_find_library" in imports
