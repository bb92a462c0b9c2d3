"""The gate runs NVML when Go asks, and carries back what it says. Go is a script here."""

import shutil

import pytest

from tests.support import fake, nvml, pins, real
from tests.support.process import ENGINES

both_engines = pytest.mark.parametrize("engine", ENGINES)

UNKNOWN = {"nvml-asked": ["1"]}
NOT_LOADED = {**UNKNOWN, "nvml-error": ["9"]}
PROBE = """
        def probe(*more, nvml=nvml):
            reply = exchange("want-nvml", nvml, *more, library=scripted)
            return {key: reply[key] for key in reply if key.startswith(("nvml", "gpu", "error"))}
"""


@pytest.fixture
def probe(ask, scripted):
    """Run code in which `probe()` gives the records that Go got, after it asked for `library`."""

    def probe(library, code="result = probe()", engine="", **options):
        return ask(f"{PROBE}\n{' ' * 8}{code}", engine, nvml=library, scripted=scripted, **options)

    return probe


@both_engines
def test_every_gpu_keeps_its_place(probe, engine, tmp_path):
    gpus = [nvml.H100, nvml.GPU("Lost", (8, 0), lost=True), nvml.GPU("Shy", None), nvml.RTX_5090]
    assert probe(nvml.library(tmp_path, gpus), engine=engine) == {
        "nvml-asked": ["1"],
        "nvml-driver": ["535.104.05"],
        "nvml-cuda": ["12020"],
        "gpu-error": ["0", "15", "0", "0"],
        "gpu-name": [nvml.H100.name, "", "Shy", nvml.RTX_5090.name],
        "gpu-capability": ["9.0", "", "", "12.0"],
        "gpu-uuid": [nvml.uuid(0), "", nvml.uuid(2), nvml.uuid(3)],
    }


def test_a_driver_with_no_gpu_is_still_an_answer(probe, tmp_path):
    library = nvml.library(tmp_path, [], driver="580.65", cuda=13000)
    assert probe(library) == {**UNKNOWN, "nvml-driver": ["580.65"], "nvml-cuda": ["13000"]}


@pytest.mark.full
@pytest.mark.real
def test_nvidias_own_bindings_read_the_stand_in_as_we_do(probe, tmp_path):
    ours, theirs = probe(
        nvml.library(tmp_path, [nvml.V100, nvml.RTX_3090]),
        """ours = probe()
        import pynvml as n
        n.nvmlInit()
        gpus = [n.nvmlDeviceGetHandleByIndex(i) for i in range(n.nvmlDeviceGetCount())]
        result = ours, {
            "nvml-driver": [n.nvmlSystemGetDriverVersion()],
            "nvml-cuda": [str(n.nvmlSystemGetCudaDriverVersion())],
            "gpu-error": ["0"] * len(gpus),
            "gpu-name": [n.nvmlDeviceGetName(gpu) for gpu in gpus],
            "gpu-capability": ["%d.%d" % n.nvmlDeviceGetCudaComputeCapability(gpu) for gpu in gpus],
            "gpu-uuid": [n.nvmlDeviceGetUUID(gpu) for gpu in gpus],
        }""",
        path=[real.site(pins.NVIDIA_ML_PY)],
        env={"LD_LIBRARY_PATH": tmp_path},
    )
    assert ours == {**UNKNOWN, **theirs} and len(theirs["gpu-name"]) == 2


@pytest.mark.parametrize("fault", [fault for fault in nvml.FAULTS if fault != "prints"])
def test_a_faulty_nvml_means_unknown_and_leaves_nothing(probe, fault, tmp_path):
    code = """before = descriptors()
        result = probe()
        assert descriptors() == before and not has_children() and not mapped("libnvidia-ml")"""
    env = {"CUDAPATHFINDER_TIMEOUT": 2}
    expected = NOT_LOADED if fault.endswith("fails") else UNKNOWN
    assert probe(nvml.library(tmp_path, fault=fault), code, env=env) == expected


@pytest.mark.full
def test_nvml_gets_less_time_than_a_search(probe, tmp_path):
    env = {"CUDAPATHFINDER_TIMEOUT": 100_000}
    assert probe(nvml.library(tmp_path, fault="hangs"), env=env) == UNKNOWN


def test_what_nvml_prints_is_dropped_and_its_answer_kept(probe, tmp_path):
    assert probe(nvml.library(tmp_path, fault="prints"))["gpu-capability"] == ["8.6"]


@both_engines
def test_what_is_no_nvml_means_unknown(probe, engine, tmp_path):
    paths = [
        tmp_path / "absent.so",
        fake.file(tmp_path / "text.so", "not a library"),
        fake.library(tmp_path / "partial.so", ["nvmlInit_v2"]),
        nvml.library(tmp_path / "relative").relative_to(tmp_path),
        "",
    ]
    code = "result = [probe(nvml=path) for path in paths]"
    assert probe(None, code, engine, paths=paths, cwd=tmp_path) == [UNKNOWN] * len(paths)


def test_nvml_may_open_libraries_from_its_own_folder(probe, tmp_path):
    library = nvml.library(tmp_path, opens="libdxcore.so")
    assert probe(library) == NOT_LOADED
    fake.library(tmp_path / "libdxcore.so")
    assert probe(library)["gpu-capability"] == ["8.6"]


def test_a_colon_in_its_folder_puts_no_other_folder_on_the_path(probe, tmp_path):
    fake.library(tmp_path / "b" / "libdxcore.so")
    library = nvml.library(tmp_path / "a:b", opens="libdxcore.so")
    assert probe(library, cwd=tmp_path) == NOT_LOADED
    assert probe(nvml.library(tmp_path / "a:b"))["gpu-capability"] == ["8.6"]


def test_where_exec_is_denied_nvml_runs_here_and_is_closed_again(probe, tmp_path):
    code = """deny_exec(0x50000 | 1)
        result = probe()["gpu-capability"], mapped("libnvidia-ml")"""
    assert probe(nvml.library(tmp_path), code) == [["8.6"], []]


def test_a_caller_that_uses_nvml_itself_keeps_it(probe, tmp_path):
    code = """own = ctypes.CDLL(nvml)
        own.nvmlInit_v2()
        result = probe()["gpu-capability"], ctypes.c_int.in_dll(own, "users").value"""
    assert probe(nvml.library(tmp_path), code, "inline") == [["8.6"], 1]


def test_a_search_that_keeps_asking_is_an_error(probe, tmp_path):
    assert probe(nvml.library(tmp_path), "result = probe('insist', '1')") == {"error": ["resolver"]}


@pytest.mark.full
@pytest.mark.real
@pytest.mark.x86_64
@both_engines
def test_the_real_nvml_with_no_gpu_gives_its_error(probe, engine):
    if not shutil.which("bwrap"):
        pytest.skip("needs bubblewrap")
    library = next(real.debian("bookworm", "libnvidia-ml1").rglob("libnvidia-ml.so.1"))
    # The private /dev hides any GPU, and takes the device files that NVML makes as root.
    no_gpu = ["bwrap", "--unshare-user", "--dev-bind", "/", "/", "--dev", "/dev"]
    code = "result = probe(), ctypes.CDLL(nvml).nvmlInit_v2()"
    records, error = probe(library, code, engine, wrapper=no_gpu)
    assert error and records == {**UNKNOWN, "nvml-error": [str(error)]}
