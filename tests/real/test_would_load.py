"""The reading's verdict on every library of the real installs, against `ldd -r`.

The comparison is in Go, where the reading is: finder/internal/inventory/ldd_linux_test.go.
"""

import os
import re
import subprocess

import pytest

from tests.support import real
from tests.support.pins import TORCH
from tools.build_library import ROOT
from tools.workspace import use_go

pytestmark = [pytest.mark.real, pytest.mark.x86_64]
INSTALLS = {
    "cuda11": lambda: real.site(*real.CUDA11),
    "cuda12": lambda: real.site(*real.CUDA12),
    "cuda13": lambda: real.site(*real.CUDA13),
    "conda": lambda: real.conda(*real.CONDA12),
    "torch": lambda: real.site_packages(real.installed(*TORCH)),
}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.heavy if name == "torch" else pytest.mark.full)
        for name in INSTALLS
    ],
)
def test_the_reading_agrees_with_ldd(name):
    done = subprocess.run(
        [
            use_go(),
            "test",
            "-count=1",
            "-v",
            "-run",
            "AgreesWithLdd",
            "./finder/internal/inventory",
        ],
        cwd=ROOT,
        env={**os.environ, "CUDAPATHFINDER_TEST_FOLDERS": str(INSTALLS[name]())},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"(\d+) files, of which", done.stdout)[1]) > 10
