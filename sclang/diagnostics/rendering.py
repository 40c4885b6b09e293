"""A diagnostic as text: the cause, the source line with a caret, and the remedy."""

import textwrap

from sclang.diagnostics.diagnostic import Diagnostic
from sclang.diagnostics.phrases import printable, where_in_data

WIDTH = 100
LONGEST_QUOTE = 160


def render(found: Diagnostic) -> str:
    margin = " " * len(str(found.line or ""))
    lines = _wrap(f"{found.severity}[{found.code}]: ", found.message, "  ")
    if found.file:
        position = f":{found.line}:{found.column}" if found.line else ""
        lines.append(f"{margin}--> {found.file}{position}")
    if found.source_line is not None and found.column:
        quote, carets = _excerpt(found.source_line, found.column, found.end_column)
        lines += [f"{margin} |", f"{found.line} | {quote}", f"{margin} | {carets}"]
    indent = f"{margin}         "
    if found.data:
        lines += _wrap(f"{margin} = data: ", where_in_data(found.data), indent)
    lines += _wrap(f"{margin} = help: ", found.help, indent)
    return "\n".join(lines)


def _excerpt(line: str, column: int, end_column: int | None) -> tuple[str, str]:
    skipped = max(0, column - LONGEST_QUOTE // 2) if len(line) > LONGEST_QUOTE else 0
    quote = printable(line[skipped : skipped + LONGEST_QUOTE])
    start = column - 1 - skipped
    end = min(len(quote), end_column - 1 - skipped) if end_column else len(quote.rstrip())
    return quote, " " * start + "^" * max(1, end - start)


def _wrap(head: str, text: str, indent: str) -> list[str]:
    """Wrap each paragraph of `text`; only the first has the `head`."""
    return [
        *textwrap.wrap(
            printable(paragraph),
            WIDTH,
            initial_indent=indent if number else head,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for number, paragraph in enumerate(text.split("\n"))
    ]
