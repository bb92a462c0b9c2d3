"""What `doctor` says of the driver, against a real `cuInit` in a process of the test's own.

Where there is no GPU, a rehearsal uses stand-ins for the driver and NVML.
"""

import pytest

from tests.support import fake, nvml
from tests.support.command import Command
from tests.support.process import run

CU_INIT = 'import ctypes; result = ctypes.CDLL("libcuda.so.1").cuInit(0)'
CHECKS = {
    "driver-part",
    "hidden-gpus",
    "driver-fails",
    "driver-mismatch",
    "compat",
    "stub",
    "foreign-driver-file",
}
# Each value of CUDA_VISIBLE_DEVICES, and whether it leaves a GPU visible.
VISIBLE = {"0": True, "0;1": True, "0,999": True, "": False, "-1": False, "999": False}
STAND_IN = """
#include <stdlib.h>
int cuInit(unsigned flags) { return *getenv("CUDA_VISIBLE_DEVICES") == '0' ? CODE : 100; }
"""


def status_and_problems(folder, **variables):
    """Return what cuInit returns, and the doctor's problems that are about the driver."""
    findings = Command(folder).json("doctor", status=None, **variables)["findings"]
    problems = [f for f in findings if f["severity"] == "problem" and f["check"] in CHECKS]
    return run(CU_INIT, env=variables), problems


def assert_findings_agree_with_cuinit(folder, value, **variables):
    status, problems = status_and_problems(folder, CUDA_VISIBLE_DEVICES=value, **variables)
    assert (status == 0) == VISIBLE[value]
    assert [problem["check"] for problem in problems] == (["hidden-gpus"] if status else [])


def stand_in(folder, code=0):
    fake.library(folder / "libcuda.so.1", source=f"#define CODE {code}" + STAND_IN, flags=["-lc"])
    return nvml.library(folder).parent


@pytest.mark.gpu
@pytest.mark.parametrize("value", VISIBLE)
def test_the_findings_agree_with_a_real_cuinit(value, tmp_path):
    assert_findings_agree_with_cuinit(tmp_path, value)


@pytest.mark.gpu
def test_a_healthy_machine_has_no_problem(tmp_path):
    findings = Command(tmp_path).json("doctor", status=None)["findings"]
    assert [each for each in findings if each["severity"] == "problem"] == []


@pytest.mark.parametrize("value", ["0;1", ""])
def test_a_rehearsal_agrees_with_a_stand_in(value, tmp_path):
    assert_findings_agree_with_cuinit(tmp_path, value, LD_LIBRARY_PATH=stand_in(tmp_path))


def test_a_rehearsal_quotes_the_error_of_a_driver_that_does_not_start(tmp_path):
    variables = {"LD_LIBRARY_PATH": stand_in(tmp_path, 802), "CUDA_VISIBLE_DEVICES": "0"}
    status, (problem,) = status_and_problems(tmp_path, **variables)
    assert f"cuInit returns {status}" in problem["message"] and "fabricmanager" in problem["advice"]
