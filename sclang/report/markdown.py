"""The report without its figures, as CommonMark with pipe tables."""

import re
from collections.abc import Iterable, Iterator

from sclang.report.cells import Cell
from sclang.report.contents import Contents, Entry, Message
from sclang.report.layout import Column, Table
from sclang.report.text import aligned
from sclang.report.words import legible, spans, spec_lines
lazy from sclang.results import Results

# Inline markup of CommonMark, GitHub and Pandoc, and what would turn an address into a link.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$^@#{]|:(?=\S)|(?<=www)\.|(?<![^\W_])_|_(?![^\W_])", re.I)
_LIST_MARKER = re.compile(r"^(\d*)([-+.)=])")


def to_markdown(results: Results, details: bool = False) -> str:
    """`details` adds the supporting rows of single cases and sweep points."""
    return "\n\n".join(filter(None, _blocks(Contents(results, details)))) + "\n"


def _blocks(report: Contents) -> Iterator[str]:
    yield f"# {_text(report.title)}"
    if report.alert:
        yield f"**{report.alert}**"
    yield _list(f"**Not computed:** {_call(result, report)}" for result in report.failed)
    yield from map(_message, report.messages[: report.leading])
    for chapter in report.chapters:
        if chapter.entries:
            yield f"## {_text(chapter.title)}"
        for entry in chapter.entries:
            yield from _entry(entry, report)
    closing = {
        "More warnings": list(map(_message, report.messages[report.leading :])),
        "References": list(map(_paragraph, report.references)),
        "Account of rows": list(map(_table, report.accounts)),
        "Spec": [_spec(spec.name, spec.text) for spec in report.specs],
        "Provenance": list(map(_table, report.provenance)),
    }
    for title, blocks in closing.items():
        if blocks:
            yield from (f"## {title}", *blocks)


def _entry(entry: Entry, report: Contents) -> Iterator[str]:
    yield f"### {_prose(entry.title)}"
    for result in entry.section.results:
        yield _call(result, report)
        yield _paragraph(entry.meanings.get(result, ""))
    yield from map(_table, entry.section.tables)
    yield _list(f"*{remark.lead}* {_prose(remark.text)}" for remark in entry.section.remarks)
    for passage in entry.passages:
        of = f": {_code(', '.join(passage.results))}" * (len(entry.passages) > 1)
        if passage.same_as:
            yield f"#### What it rests on, and methods{of}\n\nAs for {_code(passage.same_as)}."
            continue
        if passage.rests_on:
            yield f"#### What it rests on{of}\n\n{_list(map(_paragraph, passage.rests_on))}"
        if passage.methods:
            yield f"#### Methods{of}\n\n{_paragraph(passage.methods)}"


def _table(table: Table) -> str:
    sides = "".join(">" if column.holds == "figures" else "<" for column in table.columns)
    lines = [[_text(column.heading) for column in table.columns], ["---"] * len(sides)]
    lines += (list(map(_cell, table.columns, line, strict=True)) for line in table.lines)
    # One long label must not pad every other line to its length.
    if all(len(cell) <= 100 for line in lines for cell in line):
        lines = aligned(lines, sides)
    lines[1] = [
        "-" * (len(rule) - 1) + (":" if side == ">" else "-")
        for rule, side in zip(lines[1], sides, strict=True)
    ]
    caption = table.caption + table.key
    return f"{_paragraph(caption)}:\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(column: Column, cell: Cell) -> str:
    if column.holds in ("figures", "marks"):
        return f"{cell.text} {cell.se_text}".rstrip()
    # Readers of Markdown disagree on a bar in code in a table.
    if column.holds == "sentences" and "|" not in cell.text:
        return _prose(cell.text)
    return "&emsp;" * cell.indented + _text(cell.text)


def _message(message: Message) -> str:
    parts = (
        (f"**{message.severity.capitalize()}:**", message.text),
        ("*Where:*", message.where),
        ("*What to do:*", message.help),
    )
    return "\n>\n".join(f"> {lead} {_prose(text)}" for lead, text in parts if text)


def _spec(name: str | None, text: str) -> str:
    fence = _fence(text, 3)
    lines = "\n".join(spec_lines(text))
    return (f"{_code(name)}:\n\n" if name else "") + f"{fence}\n{lines}\n{fence}"


def _call(result: str, report: Contents) -> str:
    return _code(f"{result} = {report.calls[result]}")


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _paragraph(prose: str) -> str:
    return _LIST_MARKER.sub(r"\1\\\2", _prose(prose).lstrip())


def _prose(prose: str) -> str:
    return "".join(_code(part) if is_code else _text(part) for part, is_code in spans(prose))


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", legible(text))


def _code(text: str) -> str:
    fence, room = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{room}{legible(text)}{room}{fence}"


def _fence(text: str, least: int) -> str:
    """More backticks than the text has in a row."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
