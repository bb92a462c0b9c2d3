"""The doctor's trials, against the bare imports that they make."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tests.support import process, real
from tests.support.pins import TORCH

from .bench import Command, Program, race, row, table

# Prints the modules of each trial that the doctor orders, and how many it runs at a time.
ORDERS = """
import json, tempfile
from cudapathfinder import _call, _trials
with tempfile.TemporaryDirectory() as folder:
    orders = _trials.orders_in(_call.ask("command", ("command", "doctor", "trials", folder)))
pairs = [zip(order.records[::2], order.records[1::2]) for order in orders]
modules = [[value for key, value in each if key == "module"] for each in pairs]
print(json.dumps([list(filter(None, modules)), _trials.how_many_at_once()]))
"""


@dataclass
class BareImports:
    python: Path
    modules: list
    at_once: int

    def milliseconds(self):
        start = time.perf_counter()
        with ThreadPoolExecutor(self.at_once) as pool:
            list(pool.map(self._import, self.modules))
        return 1000 * (time.perf_counter() - start)

    def _import(self, modules):
        words = [self.python, "-c", "import " + ", ".join(modules)]
        subprocess.run(words, env=process.environment(), cwd="/", capture_output=True)


def measure_trials(bench, python=None):
    """All that trials add to the doctor counts: a further round, the offers, and the logs."""
    python, path = python or real.installed(*TORCH), [real.package_site()]
    modules, at_once = Program(python, ORDERS, path=path).output()
    doctor = [python, "-m", "cudapathfinder", "doctor"]
    contenders = Command(doctor, path), Command([*doctor, "--no-import"], path)
    whole, reading, bare = race(
        bench.few_rounds, *contenders, BareImports(python, modules, at_once)
    )
    added = whole - reading
    table("Trials", "`doctor`", "With `--no-import`", "Bare imports", "Ratio of what trials add")
    ratio = f"{added / bare.median:.2f}"
    row(f"{len(modules)} packages, {at_once} at a time", whole, reading, bare, ratio)
