"""The command line's table: how arguments become the records of a request."""

import fcntl
import os
import pty
import struct
import sys
import termios

import pytest

from cudapathfinder import _call, _cli
from cudapathfinder._cli_arguments import COMMANDS, Argument, Command, switch


@pytest.fixture
def sent(monkeypatch):
    """Run a command line, and return the values that it sends, by key."""
    values = {}

    def ask(op, records):
        for key, value in zip(records[::2], records[1::2]):
            values.setdefault(key, []).append(value)
        return {"status": ["0"]}

    def sent(*words):
        assert _cli.main(words) == 0
        return values

    monkeypatch.setattr(_call, "ask", ask)
    return sent


def test_a_new_command_is_one_entry(sent, monkeypatch):
    entry = Command(
        "weigh things",
        "weigh a",
        Argument("thing", nargs="+"),
        Argument("unit", "--unit", action="append"),
        switch("no-tare", "leave out the tare"),
        switch("twice", "do it twice"),
    )
    monkeypatch.setitem(COMMANDS, "weigh", entry)
    values = sent("weigh", "--unit", "g", "--no-tare", "--unit=kg", "--cuda", "12", "a", "b")
    del values["cwd"], values["terminal"], values["executable"], values["launcher"]
    assert values == {
        "command": ["weigh"],
        "thing": ["a", "b"],
        "unit": ["g", "kg"],
        "no-tare": ["1"],
        "cuda": ["12"],
    }


def test_options_before_the_command_join_those_after_it(sent):
    early = ("--root", "/a", "--cuda", "11", "--prefer", "system", "--json")
    values = sent(*early, "list", "--root", "/b", "--cuda", "12")
    assert [values[key] for key in ("root", "cuda", "prefer", "json")] == [
        ["/a", "/b"],
        ["12"],
        ["system"],
        ["1"],
    ]


def test_options_that_share_a_key_exclude_each_other(capsys):
    with pytest.raises(SystemExit):
        _cli.main(["find", "--tool", "--static", "nvcc"])
    assert "not allowed with" in capsys.readouterr().err


def test_the_width_is_sent_only_for_a_terminal(sent, monkeypatch):
    assert "columns" not in sent("list")
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 57, 0, 0))
    monkeypatch.delenv("COLUMNS", raising=False)
    with open(theirs, "w") as terminal:
        monkeypatch.setattr(sys, "stdout", terminal)
        monkeypatch.setattr(sys, "__stdout__", terminal)
        assert sent("list")["columns"] == ["57"]
    os.close(ours)
