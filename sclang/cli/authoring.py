"""The commands that help to write a spec."""

import sys
from argparse import Namespace
from importlib.util import find_spec

from sclang.authoring import glossary
from sclang.authoring.formatting import format_spec
from sclang.checker.sources import read_spec
from sclang.cli.output import complain, write_file
from sclang.diagnostics import Log, Span
from sclang.diagnostics.phrases import near_spelling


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
    if entries := glossary.entries(options.subject):
        print("\n".join(entry.to_text() for entry in entries), end="")
        return 0
    near = near_spelling(options.subject, glossary.names())
    remedy = f"Did you mean `{near}`?" if near else "`sclang explain` alone lists the words."
    print(
        f"`{options.subject}` is not a word, a diagnostic code or a spec. {remedy}", file=sys.stderr
    )
    return 1


def lsp(_: Namespace) -> int:
    if not find_spec("pygls"):
        print('The language server needs an extra: pip install ".[editor]"', file=sys.stderr)
        return 1
    from sclang.authoring.server.protocol import create_server

    create_server().start_io()
    return 0
