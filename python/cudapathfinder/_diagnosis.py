"""`cudapathfinder.doctor()`, for a notebook."""

from __future__ import annotations

import json
import os
import sys
from dataclasses import dataclass, fields

from . import _call, _doctor, _types


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong, or worth knowing. Its fields are the keys of `doctor --json`."""

    __module__ = "cudapathfinder"

    check: str
    severity: str
    """Either "problem" or "remark"."""
    packages: list[str]
    message: str
    fix: _types.Optional[str]
    advice: _types.Optional[str]
    seen: _types.Optional[str]
    """The error that a trial met."""


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """What the doctor found. Its repr is the report."""

    __module__ = "cudapathfinder"

    ok: bool
    """Whether there is no problem."""
    findings: tuple[Finding, ...]
    fixes: tuple[str, ...]
    """The commands to run. As a rule there is one, for all that can be mended."""
    _text: str

    def __repr__(self) -> str:
        return self._text


def doctor(*packages: str, imports: bool = True) -> Diagnosis:
    """Say what is wrong with some packages, or with all that use CUDA, and how to fix it.

    Each is imported in a process of its own, with this Python and its path. Nothing is imported
    here. With `imports=False` the packages are only read.
    """
    names = _call.name_records(packages)[1::2]
    records: _types.Records = ("command", "doctor", "api", "1", "cwd", os.getcwd())
    records += ("executable", sys.executable or "")
    records += tuple(field for name in names for field in ("for", name))
    reply = _doctor.examine(records, imports)
    report = json.loads(reply["json"][0])
    findings = [
        Finding(*(each.get(field.name) for field in fields(Finding))) for each in report["findings"]
    ]
    fixes = (report["fix"],) if report["fix"] else ()
    return Diagnosis(report["ok"], tuple(findings), fixes, reply["stdout"][0].rstrip("\n"))
