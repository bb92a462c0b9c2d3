"""The copy on which `doctor --fix` tries a cure, against `cp -a`."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.support import real
from tests.support.pins import TORCH

from .bench import Command, race, row, table

COPY = "import sys; from cudapathfinder._copies import copy_environment as c; c(*sys.argv[1:])"


@dataclass
class Copier:
    words: list
    source: Path

    def milliseconds(self):
        folder = Path(tempfile.mkdtemp(dir=self.source.parent))
        try:
            words = [*self.words, self.source, folder / "copy"]
            return Command(words, [real.package_site()]).milliseconds()
        finally:
            shutil.rmtree(folder)


def measure_copy(bench):
    python = real.installed(*TORCH)
    source = python.parents[1]
    ours, plain = race(1, Copier([python, "-c", COPY], source), Copier(["cp", "-a"], source))
    table("Copying", "Ours", "`cp -a`", "Ratio")
    row("An environment with torch", ours, plain, f"{ours / plain:.2f}")
