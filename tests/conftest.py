"""Which tests run where, and what counts as a failure in CI."""

import ctypes.util
import glob
import os
import sys
import sysconfig

import pytest

PLATFORM = sysconfig.get_platform()
WINDOWS = sys.platform == "win32"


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
    if PLATFORM == "linux-aarch64" and item.path.parent.name != "arm":
        # The real packages that the other tests pin are not all published for Arm.
        return not marks & {"real", "x86_64"}
    return True


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("needs an NVIDIA GPU")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if not item.get_closest_marker("gpu"):
        forbid_skip_in_ci(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    forbid_skip_in_ci(report)
    return report


def forbid_skip_in_ci(report):
    """CI has everything but a GPU, so a skip there hides a test that should have run."""
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"only GPU tests may be skipped in CI. {report.longrepr[-1]}"


def has_gpu():
    # Asks the system, not the package under test, and loads no driver into pytest.
    if WINDOWS:
        return ctypes.util.find_library("nvcuda") is not None
    return bool(glob.glob("/dev/nvidia[0-9]*")) or os.path.exists("/dev/dxg")
