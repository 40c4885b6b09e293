"""Runs specs as users do."""

import contextlib
import io
from pathlib import Path
from typing import NamedTuple

import pytest

import sclang
from sclang.cli import execute

ROOT = Path(__file__).resolve().parents[1]
SPECS = ROOT / "specs"


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def run(text, folder=SPECS, **tables):
    """The results of a spec's text. Keywords give tables by study name."""
    return sclang.compile(text, folder, confine=False).run(tables)


def refusal(text, folder=SPECS, **tables):
    """The errors of a spec that must fail."""
    with pytest.raises(sclang.SpecError) as caught:
        run(text, folder, **tables)
    return [found for found in caught.value.diagnostics if found.severity == "error"]


def figure(result, quantity, **keys):
    return result.row(quantity=quantity, **keys).estimate


def notes(result):
    """The notes of a result or of a row, as one text."""
    return " ".join(result.notes)


def unwrapped(printed):
    """Where lines break depends on the length of the temporary folder's name."""
    return " ".join(printed.split())


def command(*words):
    """`sclang WORDS`, in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = execute([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    return Finished(status, out.getvalue(), err.getvalue())
