"""What a file needs without saying so: libraries opened late, and symbols with no DT_NEEDED."""

import os

import pytest

from tests.support import fake
from tests.support.process import run, texts


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site-packages"


def cudnn(folder, flags=()):
    graph = fake.library(folder / "libcudnn_graph.so.9", ["cudnnGraph"], flags=flags)
    cnn = fake.library(
        folder / "libcudnn_cnn.so.9", needs={graph.name: ["cudnnGraph"]}, flags=flags
    )
    return fake.library(folder / "libcudnn.so.9", flags=flags), graph, cnn


@pytest.mark.parametrize("flags", [(), fake.runpath("$ORIGIN")])
def test_cudnn_reaches_its_own_parts_and_they_stay_local(site, tmp_path, flags):
    own = cudnn(site / "nvidia/cudnn/lib", flags)
    cudnn(tmp_path / "other")
    code = """
        (library,) = cpf.preload("cudnn")
        result = [call(library, "open_late", "libcudnn_cnn.so.9"), mapped("libcudnn"),
                  hasattr(ctypes.CDLL(None), "cudnnGraph")]
    """
    assert run(code, path=[site], env={"LD_LIBRARY_PATH": tmp_path / "other"}) == [
        str(own[2]),
        texts(*own),
        False,
    ]


def test_parts_that_the_loader_would_reach_are_left_to_it(site, tmp_path):
    main, _, cnn = cudnn(site / "nvidia/cudnn/lib", fake.rpath("$ORIGIN"))
    cudnn(tmp_path / "other")
    code = """
        (library,) = cpf.preload("cudnn")
        result = [mapped("libcudnn"), call(library, "open_late", "libcudnn_cnn.so.9")]
    """
    assert run(code, path=[site], env={"LD_LIBRARY_PATH": tmp_path / "other"}) == [
        texts(main),
        str(cnn),
    ]


def test_the_library_path_that_counts_is_the_one_the_process_started_with(site, tmp_path):
    _, _, cnn = cudnn(site / "nvidia/cudnn/lib", fake.runpath("$ORIGIN"))
    cudnn(tmp_path / "other")
    code = """
        del os.environ["LD_LIBRARY_PATH"]
        result = call(cpf.load_library("cudnn"), "open_late", "libcudnn_cnn.so.9")
    """
    assert run(code, path=[site], env={"LD_LIBRARY_PATH": tmp_path / "other"}) == str(cnn)


def test_cudnn_8_and_9_in_one_folder_keep_their_own_parts(tmp_path):
    cudnn(tmp_path)
    eight = [fake.library(tmp_path / name) for name in ("libcudnn.so.8", "libcudnn_ops_infer.so.8")]
    (tmp_path / "libcudnn_cnn.so").symlink_to("libcudnn_cnn.so.9")
    code = """
        cpf.preload("libcudnn.so.8", roots=root)
        result = [mapped("libcudnn"), cpf.find_library("libcudnn.so.9", roots=root)]
    """
    assert run(code, root=tmp_path) == [texts(*eight), str(tmp_path / "libcudnn.so.9")]


def test_a_damaged_part_rules_out_its_library(site, tmp_path):
    cudnn(site / "nvidia/cudnn/lib")[2].write_bytes(b"")
    whole = cudnn(tmp_path / "cudnn/lib")
    code = "cpf.preload('cudnn'); result = mapped('libcudnn')"
    assert run(code, path=[site], env={"CUDNN_PATH": tmp_path / "cudnn"}) == texts(*whole)


@pytest.mark.parametrize("before", ["", "ctypes.CDLL(nvrtc)"])
def test_nvrtc_reaches_its_builtins_whoever_loaded_it(site, before):
    names = [
        "libnvrtc.so.13",
        "libnvrtc-builtins.so.13.0",
        "libnvrtc.alt.so.13",
        "libnvrtc-builtins.alt.so.13.0",
    ]
    nvrtc, builtins, *_ = (fake.library(site / "nvidia/cu13/lib" / name) for name in names)
    code = f"""
        {before}
        library = cpf.load_library("nvrtc")
        result = [call(library, "open_late", "libnvrtc-builtins.so.13.0"), mapped("libnvrtc")]
    """
    assert run(code, path=[site], nvrtc=nvrtc) == [str(builtins), texts(nvrtc, builtins)]


def test_another_component_opened_late_comes_only_from_the_same_install_and_major(site, tmp_path):
    cufft = fake.library(site / "nvidia/cufft/lib/libcufft.so.11")
    own = fake.library(site / "nvidia/nvjitlink/lib/libnvJitLink.so.12")
    fake.library(site / "nvidia/cu13/lib/libnvrtc.so.13")
    fake.library(tmp_path / "toolkit/lib64/libnvrtc.so.12")
    code = "cpf.preload('cufft'); result = mapped(top)"
    assert run(code, path=[site], env={"CUDA_HOME": tmp_path / "toolkit"}, top=tmp_path) == texts(
        cufft, own
    )


def test_the_failure_of_a_component_opened_late_does_not_fail_the_call(site):
    cufft = fake.library(site / "nvidia/cufft/lib/libcufft.so.11")
    fake.library(site / "nvidia/nvjitlink/lib/libnvJitLink.so.12", undeclared=["nobody_has_this"])
    fake.file(site / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "damaged")
    assert run("cpf.preload('cufft'); result = mapped('nvidia')", path=[site]) == texts(cufft)


@pytest.mark.parametrize("preload", ["cpf.preload('cublas')", "cpf.preload_for(extension)"])
def test_an_extension_linked_without_cublas_loads(site, preload):
    main, _ = fake.cublas(site / "nvidia/cublas/lib")
    extension = fake.library(site / "pkg/_core.so", undeclared=["cublasCreate_v2"])
    code = f"""
        failure(ctypes.CDLL, extension)
        {preload}
        assert not mapped("_core")
        result = call(ctypes.CDLL(extension), "via_cublasCreate_v2")
    """
    assert run(code, path=[site], extension=extension) == str(main)


def test_preload_for_follows_the_packages_own_libraries_and_takes_the_major_from_them(site):
    for folder, major in (("cublas", 12), ("cu13", 13)):
        fake.cublas(site / "nvidia" / folder / "lib", major)
        fake.library(site / "nvidia" / folder / f"lib/libnvrtc.so.{major}", ["nvrtcVersion"])
        fake.library(site / "nvidia" / folder / f"lib/libcudart.so.{major}", ["cudaFree"])
    fake.library(
        site / "pkg.libs/libinner.so", ["cufftOwnHelper"], {"libcudart.so.12": ["cudaFree"]}
    )
    needs = {"libinner.so": [], "libnot_cuda.so.1": []}
    extension = fake.library(
        site / "pkg/_core.so",
        needs=needs,
        undeclared=["cublasCreate_v2", "cufftOwnHelper"],
        flags=fake.rpath("$ORIGIN/../pkg.libs"),
    )
    code = """
        libraries = cpf.preload_for(extension, also="nvrtc")
        result = [[l.name for l in libraries], mapped("cu13") + mapped("/pkg"),
                  are_global("cudaFree", "cublasCreate_v2", "nvrtcVersion")]
    """
    assert run(code, path=[site], extension=extension) == [
        ["cudart", "cublas", "nvrtc"],
        [],
        [False, True, False],
    ]


def test_preload_for_checks_the_extensions_own_symbols(site, tmp_path):
    fake.cublas(site / "nvidia/cublas/lib")
    newer = fake.library(tmp_path / "toolkit/lib64/libcublas.so.12", ["cublasNew"])
    extension = fake.library(site / "pkg/_core.so", undeclared=["cublasNew"])
    assert run(
        "result = cpf.preload_for(e)",
        path=[site],
        env={"CUDA_HOME": tmp_path / "toolkit"},
        e=extension,
    ) == texts(newer)


def test_optional_preload_for_passes_over_a_binary_that_could_not_load(site):
    fake.cublas(site / "nvidia/cublas/lib")
    extension = fake.library(
        site / "pkg/_core.so", needs={"libcublas.so.12": [], "libcuda.so.99": []}
    )
    code = """
        result = [cpf.preload_for(e, optional=True), mapped("nvidia")]
        result += [failure(cpf.preload_for, e)[0]]
    """
    assert run(code, path=[site], e=extension) == [[], [], "NotFoundError"]


def test_preload_for_names_a_file_that_is_missing_or_no_binary(tmp_path):
    paths = [tmp_path / "missing.so", fake.file(tmp_path / "text.so", "text"), tmp_path]
    code = "result = [failure(cpf.preload_for, p, optional=optional) for p in paths]"
    failures = run(code, paths=paths, optional=True)
    assert [name for name, _ in failures] == ["NotFoundError", *["MismatchWarning"] * 2]
    failures = run(code, paths=paths, optional=False)
    assert [name for name, _ in failures] == ["NotFoundError", "LoadError", "LoadError"]
    assert all(str(path) in message for path, (_, message) in zip(paths, failures))


@pytest.mark.parametrize(
    "beside", ["'libccl.so.2'", "two", "os.path.dirname(two)", "cpf.find_library('libccl.so.2')"]
)
def test_beside_takes_the_neighbour(tmp_path, beside):
    two = fake.library(tmp_path / "own/libccl.so.2")
    one, other = (fake.library(tmp_path / name / "libccl.so.1") for name in ("own", "other"))
    code = f"ctypes.CDLL(two); result = cpf.preload('libccl.so.1', beside={beside})"
    assert run(code, env={"LD_LIBRARY_PATH": other.parent}, two=two) == texts(one)


def test_beside_gives_its_major_and_must_exist(site):
    fake.library(site / "nvidia/cuda_runtime/lib/libcudart.so.12")
    twelve, _ = fake.cublas(site / "nvidia/cublas/lib", 12)
    fake.cublas(site / "nvidia/cu13/lib", 13)
    code = """
        result = [cpf.find_library("cublas", beside=cpf.find_library("cudart")),
                  failure(cpf.find_library, "cublas", beside="cudart")[0],
                  failure(cpf.find_library, "cublas", beside="/no/such/file")[0]]
    """
    assert run(code, path=[site]) == [str(twelve), "NotFoundError", "NotFoundError"]


@pytest.mark.parametrize(
    ("folder", "on_path", "winner"),
    [
        ("plain", True, "loader"),
        ("plain", False, "neighbour"),
        ("site-packages/nvidia/x/lib", True, "neighbour"),
    ],
)
def test_a_dependency_outside_the_catalog_is_the_loaders_unless_a_wheel_owns_it(
    tmp_path, folder, on_path, winner
):
    fake.library(tmp_path / folder / "libcurand.so.10", needs={"libhelper.so.1": ["help"]})
    copies = {
        "neighbour": fake.library(tmp_path / folder / "libhelper.so.1", ["help"]),
        "loader": fake.library(tmp_path / "loader/libhelper.so.1", ["help"]),
    }
    env = {"LD_LIBRARY_PATH": tmp_path / "loader"} if on_path else {}
    code = "result = call(cpf.load_library('curand', roots=root), 'via_help')"
    assert run(code, env=env, root=tmp_path / folder) == str(copies[winner])


def test_the_cpp_runtime_is_always_the_loaders(site):
    folder = site / "nvidia/curand/lib"
    fake.library(folder / "libcurand.so.10", needs={"libstdc++.so.6": []})
    fake.library(folder / "libstdc++.so.6")
    (used,) = run("cpf.preload('curand'); result = mapped('libstdc++')", path=[site])
    assert not used.startswith(str(site))


def test_a_component_opened_late_is_left_to_a_loader_that_would_reach_it(site):
    folder = site / "nvidia/cu13/lib"
    cufft = fake.library(folder / "libcufft.so.12", flags=fake.rpath("$ORIGIN"))
    fake.library(folder / "libnvJitLink.so.13")
    assert run("cpf.preload('cufft'); result = mapped('nvidia')", path=[site]) == texts(cufft)


def test_parts_are_preloaded_where_the_working_directory_could_supply_them(site, tmp_path):
    _, _, cnn = cudnn(site / "nvidia/cudnn/lib", fake.rpath(":$ORIGIN"))
    cudnn(tmp_path / "cwd")
    code = "result = call(cpf.load_library('cudnn'), 'open_late', 'libcudnn_cnn.so.9')"
    assert run(code, path=[site], cwd=tmp_path / "cwd") == str(cnn)


def test_the_loader_is_followed_through_an_inherited_rpath_and_past_another_cpu(tmp_path):
    flags = fake.rpath("$ORIGIN/a:$ORIGIN/foreign:$ORIGIN/b")
    fake.library(tmp_path / "libcurand.so.10", needs={"libmiddle.so": []}, flags=flags)
    fake.library(tmp_path / "a/libmiddle.so", needs={"liblast.so": []})
    data = (last := fake.library(tmp_path / "b/liblast.so")).read_bytes()
    fake.file(tmp_path / "foreign/liblast.so").write_bytes(data[:18] + b"\x15\0" + data[20:])
    code = "cpf.preload('curand', roots=root); result = mapped('liblast')"
    assert run(code, root=tmp_path) == texts(last)


def test_preload_for_wants_nothing_global_for_a_weak_symbol_or_one_that_comes_anyway(site):
    fake.cublas(site / "nvidia/cublas/lib")
    source = "__attribute__((weak)) void ncclInit(void); void *hook = ncclInit;"
    extension = fake.library(
        site / "_core.so",
        needs={"libcublas.so.12": []},
        undeclared=["cublasLtCreate"],
        source=source,
    )
    code = "cpf.preload_for(e); ctypes.CDLL(e); result = are_global('cublasLtCreate')"
    assert run(code, path=[site], e=extension) == [False]


def test_a_dependency_behind_a_run_path_that_only_the_loader_can_expand(tmp_path):
    folders = ["lib", "lib64", f"lib/{os.uname().machine}-linux-gnu"]  # What $LIB may stand for.
    copies = [fake.library(tmp_path / "far" / d / "libhelp.so.1", ["help"]) for d in folders]
    flags = fake.runpath("$ORIGIN/../far/$LIB")
    user = fake.library(tmp_path / "near/libuser.so.1", (), {"libhelp.so.1": ["help"]}, flags=flags)
    code = 'result = call(cpf.load_library("libuser.so.1", roots=root), "via_help")'
    assert os.path.normpath(run(code, root=user.parent)) in texts(*copies)
