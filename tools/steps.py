"""Run named steps, such as lint checks and matrix cells, and sum them up."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Collection, Mapping

from tools.build_library import BuildError


def check_names(kind: str, steps: Collection[str], names: list[str]) -> None:
    if unknown := [name for name in names if name not in steps]:
        raise BuildError(f"no {kind} is named {unknown[0]}; choose from: {', '.join(steps)}")


def run_each(steps: Mapping[str, Callable[[], None]], names: list[str]) -> None:
    """Run the named steps, or all, going on past a failure. Then list how each went."""
    summary, failed = [], []
    for name in names or steps:
        print(f"\n== {name}", file=sys.stderr, flush=True)
        start, verdict = time.monotonic(), "ok"
        try:
            steps[name]()
        except BuildError as error:
            print(error, file=sys.stderr, flush=True)
            verdict = "FAILED"
            failed.append(name)
        summary.append(f"{name:<16}{verdict:<8}{time.monotonic() - start:5.0f} s")
    print("", *summary, sep="\n", file=sys.stderr, flush=True)
    if failed:
        raise BuildError(f"failed: {', '.join(failed)}")
