"""Which tests run where, what each may see and use, and what counts as a failure in CI."""

import ctypes.util
import glob
import os
import sys
import sysconfig

import pytest

from tests.support import allowance, isolation, process

PLATFORM = sysconfig.get_platform()
WINDOWS = sys.platform == "win32"
IN_CI = os.environ.get("CI") == "true"

HIDDEN = pytest.StashKey[list]()
WHY_CUDA_IS_VISIBLE = pytest.StashKey[str]()


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests marked full")


def pytest_configure(config):
    """Hide the machine's CUDA. xdist starts its workers later, so they inherit the result."""
    if is_gpu_run(config):
        process.keep_machine_variables()
        return
    try:
        config.stash[HIDDEN] = isolation.hide_cuda()
    except isolation.StillVisibleError as error:
        config.stash[WHY_CUDA_IS_VISIBLE] = str(error)


def is_gpu_run(config):
    return config.option.markexpr.split()[:1] == ["gpu"]


def pytest_report_header(config):
    hidden = config.stash.get(HIDDEN, [])
    return [f"hidden from the tests: {hidden[0]} and {len(hidden) - 1} more"] if hidden else []


def pytest_terminal_summary(terminalreporter, config):
    reason = config.stash.get(WHY_CUDA_IS_VISIBLE, "")
    if reason and not IN_CI:
        warning = f"{reason}, so any test that failed counts as skipped. See docs/contributing.md"
        terminalreporter.write_line(warning, yellow=True)


def pytest_ignore_collect(collection_path, config):
    """Give windows/ to Windows, arm/ to aarch64, and all else to Linux."""
    tests = config.rootpath / "tests"
    if tests not in collection_path.parents:
        return None
    folder = collection_path.relative_to(tests).parts[0]
    wanted = {"windows": "win-amd64", "arm": "linux-aarch64"}.get(folder, "linux-")
    return None if PLATFORM.startswith(wanted) else True


def pytest_collection_modifyitems(config, items):
    left_out = [item for item in items if not belongs_here(item, config)]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


def belongs_here(item, config):
    marks = {mark.name for mark in item.iter_markers()}
    if "heavy" in marks and "heavy" not in config.option.markexpr:
        return False
    if config.option.quick and suite_of(item) == "full":
        return False
    if PLATFORM == "linux-aarch64" and item.path.parent.name != "arm":
        # The real packages that the other tests pin are not all published for Arm.
        return not marks & {"real", "x86_64"}
    return True


def suite_of(item):
    marks = {mark.name for mark in item.iter_markers()}
    if "gpu" in marks:
        return "gpu"
    return "full" if marks & {"full", "heavy"} else "quick"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with allowance.of_suite(suite_of(item)):
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if suite_of(item) != "gpu":
        return
    if not is_gpu_run(item.config):
        pytest.skip("needs an NVIDIA GPU, and a run of its own: ./build.sh gpu WHEEL")
    if not has_gpu():
        pytest.skip("needs an NVIDIA GPU")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if suite_of(item) != "gpu":
        excuse_failure_beside_cuda(report, item)
        forbid_skip_in_ci(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    forbid_skip_in_ci(report)
    return report


def excuse_failure_beside_cuda(report, item):
    """Where the machine's CUDA is visible, a pass still counts, but a failure proves nothing."""
    reason = item.config.stash.get(WHY_CUDA_IS_VISIBLE, "")
    if reason and report.failed and not IN_CI:
        report.outcome = "skipped"
        message = f"failed, perhaps because of this machine's CUDA: {reason}"
        report.longrepr = (str(item.path), item.location[1] + 1, message)


def forbid_skip_in_ci(report):
    """CI has everything but a GPU, so a skip there hides a test that should have run."""
    if IN_CI and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"only GPU tests may be skipped in CI. {report.longrepr[-1]}"


def has_gpu():
    # Asks the system, not the package under test, and loads no driver into pytest.
    if WINDOWS:
        return ctypes.util.find_library("nvcuda") is not None
    return bool(glob.glob("/dev/nvidia[0-9]*")) or os.path.exists("/dev/dxg")
