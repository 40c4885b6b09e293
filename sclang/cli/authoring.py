"""The commands that help to write a spec."""

import os
import sys
from argparse import Namespace
from importlib.util import find_spec

from sclang.authoring import glossary
from sclang.authoring.formatting import format_spec
from sclang.checker.sources import read_spec
from sclang.cli.output import complain
from sclang.diagnostics import Log, Span, SpecError
from sclang.diagnostics.phrases import near_spelling
from sclang.writing import write_file
lazy from sclang.api import load
lazy from sclang.authoring.server.protocol import create_server
lazy from sclang.prose.explaining import explain_program


def fmt(options: Namespace) -> int:
    log, changed = Log(), False
    for path in options.specs:
        with log.catching():
            text = read_spec(path, Span(str(path)))
            if (formatted := format_spec(text, str(path))) != text:
                changed = True
                if not options.check:
                    write_file(path, formatted.encode())
                print(f"{path}: {'would be ' * options.check}reformatted")
    complain(log.diagnostics)
    return int(log.failed or (changed and options.check))


def explain(options: Namespace) -> int:
    subject = options.subject
    if subject is None:
        print(glossary.index(), end="")
        return 0
    entries = glossary.entries(subject) or glossary.argument_entries(subject)
    if entries:
        print("\n".join(entry.to_text() for entry in entries), end="")
        return 0
    if subject.endswith(".sc") or os.path.isfile(subject):  # noqa: PTH113 (any name, however long)
        return _explain_spec(subject)
    near = near_spelling(subject, glossary.names())
    remedy = f"Did you mean `{near}`?" if near else "`sclang explain` alone lists the words."
    print(f"`{subject}` is not a word, a diagnostic code or a spec. {remedy}", file=sys.stderr)
    return 1


def _explain_spec(path: str) -> int:
    try:
        program = load(path)
    except SpecError as problem:
        complain(problem.diagnostics)
        return 1
    print(explain_program(program.ir), end="")
    complain(program.diagnostics)
    return 0


def lsp(_: Namespace) -> int:
    if not find_spec("pygls"):
        print('The language server needs an extra: pip install ".[editor]"', file=sys.stderr)
        return 1
    # pygls closes the stream that it is given.
    create_server().start_io(stdout=os.fdopen(os.dup(sys.stdout.fileno()), "wb"))
    return 0
