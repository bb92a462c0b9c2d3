"""Runs the benchmark's parts, each of which prints a table in Markdown."""

import argparse
import sys
import tempfile
from pathlib import Path

from . import cold, commands, copies, costs, loads, scale, trials
from .bench import Bench

PARTS = {
    "cublas": cold.compare_cublas,
    "load": loads.compare_with_rival,
    "calls": costs.count_calls,
    "costs": costs.measure_costs,
    "caller": scale.measure_caller,
    "scale": scale.measure_scaling,
    "commands": commands.measure_commands,
    "gpu-code": commands.compare_with_cuobjdump,
    "doctor": commands.measure_doctor,
    "trials": trials.measure_trials,
    "watching": trials.measure_watching,
    "copy": copies.measure_copy,
}


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./build.sh bench")
    parser.add_argument("words", nargs="*", metavar="PART|ROUNDS", help=", ".join(PARTS))
    parser.add_argument("--against", metavar="REV", help="compare a first load with that commit's")
    arguments = parser.parse_args()
    numbers = [int(word) for word in arguments.words if word.isdecimal()]
    names = [word for word in arguments.words if not word.isdecimal()]
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}: choose from {', '.join(PARTS)}")
    if len(numbers) > 1 or 0 in numbers:
        parser.error("give one number of rounds, of 1 or more")
    return names or list(PARTS), numbers[0] if numbers else 51, arguments.against


def main():
    names, rounds, revision = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), rounds)
        print(f"Python {sys.version.split()[0]}, {rounds} rounds")
        if revision:
            loads.compare_with_commit(bench, revision)
        for name in names:
            PARTS[name](bench)


if __name__ == "__main__":
    main()
