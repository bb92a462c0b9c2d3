"""`check` on published wheels, and on the example."""

import subprocess
import sys

import pytest

from tests.support import example
from tests.support.command import Command

pytestmark = pytest.mark.real
full, heavy = pytest.mark.full, pytest.mark.heavy


@pytest.fixture
def check(tmp_path):
    """Download one wheel, check it, and delete it: some take a gigabyte."""

    def run(requirement, *options, platform=None, status=0):
        download = ["download", "--quiet", "--no-deps", "--no-cache-dir", "--only-binary=:all:"]
        download += ["--python-version", "3.11", "--dest", tmp_path]
        download += ["--platform", platform] if platform else []
        subprocess.run([sys.executable, "-m", "pip", *download, requirement], check=True)
        (wheel,) = tmp_path.glob("*.whl")
        try:
            return Command(tmp_path).json("check", wheel, *options, status=status)["wheels"][0]
        finally:
            wheel.unlink()

    return run


def problems(checked):
    return [f["check"] for f in checked["findings"] if f["severity"] == "problem"]


@full
def test_openimpala_serves_no_gpu_in_full_and_an_h100_not_at_all(check):
    checked = check("openimpala-cuda==4.4.9", "--gpu", "sm_90", status=1)
    assert problems(checked) == ["no-common-gpu", "no-gpu-code"]
    assert [code["targets"] for code in checked["code"]] == [{"sm_70": 33, "sm_80": 1}]
    assert "nvidia-cublas-cu12" in checked["requires"]  # It calls cuBLAS, and doesn't link it.


@full
def test_the_example_passes(tmp_path):
    gpus = ["--gpu", "sm_75", "--gpu", "sm_120", "--driver", "580"]
    (checked,) = Command(tmp_path).json("check", example.wheel(), *gpus)["wheels"]
    assert (checked["cuda"], checked["findings"]) == (13, [])
    assert checked["requires"] == ["nvidia-cublas==13.*"]
    assert sorted(checked["exclude"]) == ["libcublas.so.13", "libcuda.so.1"]
    assert [gpu["runs"] for gpu in checked["gpus"]] == ["yes", "yes"]


@pytest.mark.parametrize(
    ("requirement", "platform", "cuda", "left_to_users"),
    [
        pytest.param("ctranslate2==4.9.4", None, 12, ["cublas", "nccl"], marks=full),
        pytest.param("ctranslate2==4.9.4", "win_amd64", 12, ["cublas"], marks=full),
        pytest.param("cupy-cuda12x==14.3.0", None, 12, ["cutensor", "nccl"], marks=full),
        pytest.param("cupy-cuda13x==14.2.0", "win_amd64", 13, ["cutensor"], marks=full),
        pytest.param("onnxruntime-gpu==1.32.0", None, 13, ["nvinfer"], marks=full),
        pytest.param("torch==2.6.0", None, 12, [], marks=heavy),
        pytest.param("torch==2.16.0", None, 13, [], marks=heavy),
    ],
)
def test_a_healthy_wheel_has_no_problem(check, requirement, platform, cuda, left_to_users):
    checked = check(requirement, "--gpu", "sm_80", platform=platform)
    remarks = [f["message"] for f in checked["findings"] if f["check"] == "undeclared"]
    assert checked["cuda"] == cuda and len(remarks) == len(left_to_users)
    assert all(name in remark for name, remark in zip(left_to_users, remarks))


@full
@pytest.mark.parametrize(
    ("requirement", "dependency"),
    [("bitsandbytes==0.50.2", "torch"), ("pylibraft-cu12==26.10.0", "libraft-cu12")],
)
def test_cuda_may_come_with_a_dependency(check, requirement, dependency):
    remarks = [f["message"] for f in check(requirement)["findings"] if f["check"] == "undeclared"]
    assert remarks and all(remark.endswith(f"may come with {dependency}") for remark in remarks)


@full
def test_torchvision_kept_a_run_path_of_its_build(check):
    checked = check("torchvision==0.21.0", status=1)
    assert problems(checked) == ["run-path"] and "/__w/_temp" in checked["findings"][-1]["message"]
    assert "bundled" in [finding["check"] for finding in checked["findings"]]
