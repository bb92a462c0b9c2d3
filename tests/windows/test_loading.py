"""What Windows's loader is given, and what becomes of the process."""

import subprocess
from pathlib import Path

import pytest

import cudapathfinder
from tests.support import process
from tests.support.process import texts
from tests.windows.support import cublas, cudnn, dll, prepared, run, variables

LIBRARY = Path(cudapathfinder.__file__).with_name("cudapathfinder.dll")


def test_an_import_comes_from_its_wheel_and_not_from_path(tmp_path):
    dll(tmp_path / "site/nvidia/cusparse/bin/cusparse64_12.dll", "cusparse")
    wanted = dll(tmp_path / "site/nvidia/nvjitlink/bin/nvJitLink_120_0.dll", "nvJitLink")
    dll(tmp_path / "old/nvJitLink_120_0.dll", "old_nvJitLink")
    code = """
        (cusparse,) = cpf.preload("cusparse")
        result = call(cusparse, "via___nvJitLinkCreate_12_9"), mapped("nvJitLink_")
    """
    result = run(code, path=[tmp_path / "site"], env={"PATH": tmp_path / "old"})
    assert result == [str(wanted), [str(wanted)]]


def test_a_missing_symbol_is_refused_before_any_load(tmp_path):
    dll(tmp_path / "site/nvidia/cusparse/bin/cusparse64_12.dll", "cusparse")
    old = dll(tmp_path / "site/nvidia/nvjitlink/bin/nvJitLink_120_0.dll", "old_nvJitLink")
    fitting = dll(tmp_path / "toolkit/bin/nvJitLink_120_0.dll", "nvJitLink")
    code = """
        result = [failure(cpf.preload, "cusparse"), mapped(root)]
        os.environ["CUDA_PATH"] = root + "/toolkit"
        result.append(call(cpf.load_library("cusparse"), "via___nvJitLinkCreate_12_9"))
    """
    (kind, message), mapped, bound = run(code, path=[tmp_path / "site"], root=tmp_path)
    assert (kind, mapped, bound) == ("ConflictError", [], str(fitting))
    assert "__nvJitLinkCreate_12_9" in message and str(old) in message


def test_a_loaded_dll_is_the_only_copy(tmp_path):
    cublas(tmp_path / "site/nvidia/cublas/bin")
    theirs = cublas(tmp_path / "elsewhere")
    code = """
        handle = ctypes.CDLL(theirs)._handle
        library = cpf.load_library("cublas")
        result = library.handle == handle, library.was_loaded, mapped(root)
    """
    result = run(code, path=[tmp_path / "site"], theirs=theirs[0], root=tmp_path)
    assert result == [True, True, texts(*theirs)]


def test_a_loaded_dll_that_lacks_a_symbol_is_a_conflict(tmp_path):
    cublas(tmp_path / "site/nvidia/cublas/bin")
    old = dll(tmp_path / "elsewhere/cublasLt64_12.dll")
    code = "ctypes.CDLL(old); result = failure(cpf.preload, 'cublas')"
    kind, message = run(code, path=[tmp_path / "site"], old=old)
    assert kind == "ConflictError"
    assert str(old) in message and "cublasLtCreate" in message


@pytest.mark.parametrize("loaded", [None, 0, 1], ids=["nothing", "cudnn", "a-part"])
def test_cudnn_is_never_a_mixture_of_torchs_and_the_wheels(loaded, tmp_path):
    torchs, wheels = cudnn(tmp_path / "torch/lib"), cudnn(tmp_path / "nvidia/cudnn/bin")
    code = """
        first and ctypes.CDLL(first)
        (cudnn,) = cpf.preload("cudnn")
        result = mapped(root), call(cudnn, "open_late", "cudnn_ops64_9.dll")
    """
    first, wanted = (None, wheels) if loaded is None else (torchs[loaded], torchs)
    result = run(code, path=[tmp_path], first=first, root=tmp_path)
    assert result == [texts(*wanted), str(wanted[2])]


def test_nvrtc_gets_its_builtins_though_another_loaded_it(tmp_path):
    nvrtc = dll(tmp_path / "nvrtc64_130_0.dll")
    builtins = dll(tmp_path / "nvrtc-builtins64_130.dll")
    dll(tmp_path / "nvrtc64_130_0.alt.dll")
    dll(tmp_path / "nvrtc-builtins.alt64_130.dll")
    code = """
        theirs = ctypes.CDLL(nvrtc)
        result = [call(theirs, "open_late", "nvrtc-builtins64_130.dll")]
        cpf.preload("nvrtc")
        result += [call(theirs, "open_late", "nvrtc-builtins64_130.dll"), mapped(root)]
    """
    assert run(code, nvrtc=nvrtc, root=tmp_path) == [None, str(builtins), texts(nvrtc, builtins)]


def test_an_extension_loads_after_preload_for(tmp_path):
    main, _ = cublas(tmp_path / "nvidia/cublas/bin")
    cublas(tmp_path / "nvidia/cu13/bin/x86_64", 13)
    extension = dll(tmp_path / "client/_core.pyd", "extension")
    code = """
        result = [failure(ctypes.CDLL, extension)[0], cpf.preload_for(extension), mapped("_core")]
        result.append(call(ctypes.CDLL(extension), "via_cublasCreate"))
    """
    result = run(code, path=[tmp_path], extension=extension)
    assert result == ["FileNotFoundError", [str(main)], [], str(main)]


def test_an_import_outside_the_catalog_is_left_to_the_loader(tmp_path):
    library = dll(tmp_path / "bin/curand64_10.dll", "needs_stranger")
    stranger = dll(tmp_path / "added/stranger.dll", "stranger")
    code = """
        result = [failure(cpf.preload, "curand")]
        with os.add_dll_directory(added):
            result.append(call(cpf.load_library("curand"), "via_greet"))
    """
    env = {"CUDA_PATH": tmp_path}
    (kind, message), bound = run(code, env=env, added=stranger.parent, cwd=stranger.parent)
    assert (kind, bound) == ("LoadError", str(stranger))
    assert str(library) in message and "error 126" in message


@pytest.mark.parametrize("size", [0, 10, 2000])
def test_a_damaged_dll_is_named_and_another_is_used(size, tmp_path):
    _, lt = cublas(tmp_path / "site/nvidia/cublas/bin")
    lt.write_bytes(lt.read_bytes()[:size])
    good = cublas(tmp_path / "toolkit/bin")
    code = """
        result = [failure(cpf.preload, "cublas")]
        os.environ["CUDA_PATH"] = root + "/toolkit"
        cpf.preload("cublas")
        result.append(mapped(root))
    """
    (kind, message), mapped = run(code, path=[tmp_path / "site"], root=tmp_path)
    assert (kind, mapped) == ("LoadError", texts(*good))
    assert str(lt) in message


def test_a_dll_that_refuses_to_start_is_named_with_what_stays_loaded(tmp_path):
    cudart, curand = (
        dll(tmp_path / "cudart64_12.dll"),
        dll(tmp_path / "curand64_10.dll", "refusing"),
    )
    code = "result = failure(cpf.preload, 'cudart', 'curand', roots=root), mapped(root)"
    (kind, message), mapped = run(code, root=tmp_path)
    assert (kind, mapped) == ("LoadError", [str(cudart)])
    assert str(curand) in message and str(cudart) in message and "error 1114" in message


def test_finding_loads_nothing_and_holds_no_file(tmp_path):
    cublas(tmp_path / "bin")
    code = """
        import shutil
        cpf.find_library("cublas", roots=root), cpf.explain("cublas", roots=root)
        shutil.rmtree(root + "/bin")
        result = mapped(root), os.listdir(root)
    """
    assert run(code, root=tmp_path) == [[], []]


def test_path_and_the_dll_search_stay_as_they_were(tmp_path):
    main, _ = cublas(tmp_path / "toolkit/bin")
    dll(main.with_name("neighbour.dll"))
    on_path = dll(tmp_path / "tools/on_path.dll")
    code = """
        def state():
            text = ctypes.create_unicode_buffer(32768)
            kernel32.GetDllDirectoryW(len(text), text)
            folder = text.value
            kernel32.GetEnvironmentVariableW("PATH", text, len(text))
            return folder, text.value, os.getcwd(), kernel32.GetThreadErrorMode()

        before = state()
        (library,) = cpf.preload("cublas", roots=root)
        assert state() == before
        assert failure(ctypes.CDLL, "neighbour.dll")[0] == "FileNotFoundError"
        result = [call(library, "open_late", name) for name in ("neighbour.dll", "on_path.dll")]
    """
    result = run(code, env={"PATH": on_path.parent}, root=tmp_path / "toolkit")
    assert result == [None, str(on_path)]


@pytest.mark.parametrize("mode", [0, 1])
def test_the_process_keeps_its_error_mode_and_its_own_faults(mode):
    code = """
        kernel32.SetErrorMode(mode)
        cpf.has_driver()
        result = kernel32.GetErrorMode(), failure(ctypes.string_at, 8)
    """
    kept, (_, fault) = run(code, mode=mode)
    assert kept == mode
    assert "access violation" in fault


def test_threads_that_want_different_copies_all_get_one(tmp_path):
    roots = [cublas(tmp_path / str(number))[0].parent for number in range(16)]
    code = """
        import threading
        from concurrent.futures import ThreadPoolExecutor
        warnings.simplefilter("ignore")
        barrier = threading.Barrier(len(roots))

        def load(root):
            barrier.wait()
            return cpf.load_library("cublas", roots=root).handle

        with ThreadPoolExecutor(len(roots)) as pool:
            result = len(set(pool.map(load, roots))), mapped(top)
    """
    handles, mapped = run(code, roots=roots, top=tmp_path)
    assert handles == 1
    assert mapped in [texts(*root.iterdir()) for root in roots]


def test_importing_loads_nothing():
    assert run("result = mapped('cudapathfinder.dll')") == []


def test_a_c_program_finds_and_loads(tmp_path):
    main, _ = cublas(tmp_path / "Lib/site-packages/nvidia/cublas/bin")

    def client(name):
        env = process.environment(**variables(VIRTUAL_ENV=tmp_path))
        command = [prepared("client.exe"), LIBRARY, name]
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
        return done.returncode, done.stdout

    assert client("cublas") == (0, f"{main}\n{main}\n")
    status, message = client("cublass")
    assert status == 1 and '"cublas"' in message
