"""`sclang init`: a first spec, from a data file or from an example. It replaces no file."""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sclang.authoring.examples import example_files, examples
from sclang.cli.output import complain, require_writable
from sclang.diagnostics import SpecError, data
from sclang.diagnostics.phrases import printable
from sclang.writing import write_file
lazy from sclang.authoring.drafting import draft_spec


def init(options: Namespace) -> int:
    """A file that cannot be drafted does not stop the others."""
    jobs = [
        partial(_draft, table, options.output or table.with_suffix(".sc"))
        for table in options.tables
    ] or [partial(_copy, options.example, options.output or Path())]
    status = 0
    for job in jobs:
        try:
            status = max(status, job())
        except SpecError as problem:
            complain(problem.diagnostics)
            status = 1
    return status


def _draft(table: Path, spec: Path) -> int:
    _require_new(spec)
    require_writable(spec, [table])
    ask = partial(_ask, table) if sys.stdin.isatty() else lambda *_: None
    text = draft_spec(table, spec.parent, ask)
    write_file(spec, text.encode())
    print(f"Wrote {spec}. Read it through, then: sclang check {spec}")
    return 0


def _copy(name: str | None, folder: Path) -> int:
    known = examples()
    if name not in known:
        width = max(map(len, known))
        stream = sys.stderr if name else sys.stdout
        print("Give a data file, or --example and one of these:\n", file=stream)
        for example, purpose in known.items():
            print(f"  {example:{width}}  {purpose}", file=stream)
        return 2 if name else 0
    files = {folder / path: content for path, content in example_files(name).items()}
    # Examples share data files, so a copy may be there already.
    new = {p: own for p, own in files.items() if not (p.is_file() and p.read_bytes() == own)}
    for path in new:
        _require_new(path)
    for path, content in new.items():
        write_file(path, content, make_folder=True)
        print(f"Wrote {path}")
    print(f"Next: sclang run {folder / name}.sc")
    return 0


def _require_new(path: Path) -> None:
    if os.path.lexists(path):
        raise SpecError(data.unwritable(str(path), "it exists already"))


def _ask(table: Path, question: str, choices: Sequence[str]) -> int | None:
    print(f"\n{printable(table.name)}: {printable(question)}")
    numbers = {str(at + 1): at for at in range(len(choices))}
    for number, at in numbers.items():
        print(f"  {number}  {printable(choices[at])}")
    while True:
        print("Type its number, or only Enter to decide later: ", end="", flush=True)
        answer = sys.stdin.readline().strip()
        if not answer or answer in numbers:
            return numbers.get(answer)
