"""The doctor's trials and watching, against the bare imports that they make."""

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
import json
from cudapathfinder import _call, _trials
orders = _trials.orders_in(_call.ask("command", ("command", "doctor", "trials", "1")))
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


# Prints the seconds of an import. The doctor's report follows it.
IMPORT = "import time; t = time.perf_counter(); import torch; print(time.perf_counter() - t)"
# Prints the peak memory, in MB, of a command's largest process, and the MB that they all wrote.
USAGE = """
import resource, subprocess
subprocess.run({words!r}, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print([usage.ru_maxrss >> 10, usage.ru_oublock * 512 / 1e6])
"""
FLOODS = {"of one name": "0", "each of another name": "n"}
FLOOD = """
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
    char name[99];
    for (int n = 0; n < 1000000; n++)
        sprintf(name, "/absent/lib%d.so", NUMBER), dlopen(name, RTLD_NOW);
}
"""


@dataclass
class SelfTimed:
    """A command whose first line of output is its seconds."""

    words: list
    path: list

    def milliseconds(self):
        output = subprocess.check_output(self.words, env=process.environment(self.path), cwd="/")
        return 1000 * float(output.split()[0])


def measure_watching(bench):
    python, path = real.installed(*TORCH), [real.package_site()]
    plain, doctor = [python, "-c", IMPORT], [python, "-m", "cudapathfinder", "doctor", "--"]
    watched, unwatched = race(
        bench.few_rounds, SelfTimed(doctor + plain, path), SelfTimed(plain, path)
    )
    table("Watching", "Watched", "Plain", "Ratio")
    row("`import torch`", watched, unwatched, f"{watched / unwatched:.2f}")
    table("A million failed loads", "Peak memory", "Written to disk")
    for title, number in FLOODS.items():
        program = bench.scratch / "flood"
        gcc = ["gcc", f"-DNUMBER={number}", "-o", program, "-xc", "-", "-ldl"]
        subprocess.run(gcc, input=FLOOD.encode(), check=True)
        words = [str(word) for word in (*doctor, program)]
        memory, disk = Program(python, USAGE.format(words=words), path=path).output()
        row(title, f"{memory} MB", f"{disk:.1f} MB")
