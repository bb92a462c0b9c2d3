"""Random trees of processes do the same watched as unwatched, and each failed load is told once."""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import fake
from tests.support.command import Command
from tools.build_library import ROOT

FILES, DESCRIPTORS, OTHER_USER = ("a", "b"), (3, 4, 9), 54321
# The report lists ten of the loads that a program has survived.
MOST_PLANTED = 10


@pytest.fixture(scope="module")
def folder():
    """It holds the program and a library, where another user can read them."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        source = ROOT / "tests/programs/process_tree.c"
        subprocess.run(["gcc", "-o", folder / "tree", source, "-ldl"], check=True)
        fake.library(folder / "libsound.so")
        yield folder


class Tree:
    """A script for process_tree.c, and its failed loads that the doctor must and needn't see."""

    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), folder
        self.seen, self.unseen, self.has_job = [], [], False
        self.words = self.script(depth=0, is_seen=True)

    def script(self, depth, is_seen):
        words = []
        for _ in range(self.random.randint(2, 7)):
            if self.random.random() < 0.08:
                words += ["user", OTHER_USER]
                is_seen = False
            words += self.step(depth, is_seen)
        return [*words, "exit", self.random.choice([0, 0, 3])]

    def step(self, depth, is_seen):
        pick = self.random.choice
        kind = pick(["plain"] * 4 + ["miss"] * 2 + ["fork"] * 2 + ["background"])
        if kind == "miss" and len(self.seen + self.unseen) < MOST_PLANTED:
            name = f"libplanted{'abcdefghij'[len(self.seen + self.unseen)]}.so"
            (self.seen if is_seen else self.unseen).append(name)
            return ["load", name] * self.random.randint(1, 2)
        # Two background jobs would write in no fixed order.
        if depth < 3 and (kind == "fork" or (kind == "background" and not self.has_job)):
            self.has_job |= kind == "background"
            inner = self.script(depth + 1, is_seen and kind == "fork")
            return [kind, len(inner), *inner]
        return pick(
            [
                ["say", self.random.random()],
                ["open", pick(DESCRIPTORS), self.folder / pick(FILES)],
                ["write", pick(DESCRIPTORS), self.random.random()],
                ["load", self.folder / "libsound.so"],
                ["close-all"],
                ["exec"],
            ]
        )


def outcome(words, env, folder):
    """Return the status, the files, and the output until the end and after it."""
    for name in FILES:
        fake.file(folder / name, mode=0o666)
    fifo = folder / "alive"
    fifo.unlink(missing_ok=True)
    os.mkfifo(fifo)
    alive = os.open(fifo, os.O_RDWR)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    env = {**env, "DOCTOR_ALIVE": str(fifo)}
    with subprocess.Popen(list(map(str, words)), env=env, cwd=folder, **options) as process:
        status = process.wait(120)
        os.close(alive)
        output = process.stdout.read()  # It ends when the background job does.
    return status, [(folder / name).read_text() for name in FILES], output


@pytest.mark.parametrize("seed", range(40))
def test_watching_changes_nothing_and_misses_nothing_in_reach(folder, seed):
    tree, cli = Tree(seed, folder), Command(folder)
    program = [folder / "tree", *tree.words]
    status, files, output = outcome(cli.words("doctor", "--json", "--", *program), cli.env, folder)
    start = output.index("{")
    report, end = json.JSONDecoder().raw_decode(output, start)
    own_output = output[:start] + output[end + 1 :]
    assert (status, files, own_output) == outcome(program, cli.env, folder)
    said = " ".join(each["message"] for each in report["findings"])
    assert [said.count(name) for name in tree.seen] == [1] * len(tree.seen)
    assert all(said.count(name) <= 1 for name in tree.unseen)
    assert len(tree.seen) <= report["command"]["failed_loads"] <= len(tree.seen + tree.unseen)
