"""Mistakes with sheets, wide layouts, typed data and start times."""

from collections.abc import Sequence

from sclang.diagnostics.diagnostic import NOWHERE, Diagnostic, Place, Span, error
from sclang.diagnostics.phrases import counted, near_spelling, quoted, quoted_list


def no_sheet(path: str, name: str, sheets: Sequence[str]) -> Diagnostic:
    near = near_spelling(name, sheets)
    remedy = f"did you mean {quoted(near)}?" if near else f"its sheets are {quoted_list(sheets)}"
    return error(
        "no-sheet",
        NOWHERE,
        f"{path} has no sheet {quoted(name)}",
        remedy if sheets else "it holds just one table, so remove `sheet`",
        Place(path),
    )


def ambiguous_sheet(path: str, sheets: Sequence[str]) -> Diagnostic:
    return error(
        "ambiguous-sheet",
        NOWHERE,
        f"{counted(len(sheets), 'sheet')} of {path} have these columns: {quoted_list(sheets)}",
        f"choose one in `data` with `sheet = {quoted(sheets[0])}`, or read them all with "
        "`study = sheet` or `case = sheet`",
        Place(path),
    )


def bad_layout(span: Span, fault: str, remedy: str) -> Diagnostic:
    return error("bad-layout", span, fault, remedy)


def unused_headings(span: Span, role: str) -> Diagnostic:
    return bad_layout(
        span,
        f"`{role}` lists columns, but no role says what tells them apart",
        "add `case = heading` for a column per case, `measure = heading` for a column per "
        "outcome, or `time = heading` for a column per session",
    )


def unequal_lists(span: Span, role: str, length: int, other: str, wanted: int) -> Diagnostic:
    return bad_layout(
        span,
        f"`{role}` lists {length:,} where `{other}` lists {wanted:,}",
        "make the lists the same length; among typed values, NA stands for a missing one",
    )


def uneven_range(span: Span, place: Place, own: Sequence[str], first: Sequence[str]) -> Diagnostic:
    return error(
        "bad-layout",
        span,
        f"this range is {quoted_list(own)} in {place.file}, but {quoted_list(first)} elsewhere",
        "give every sheet the same columns, or read this one in a study of its own",
        place,
    )


def bad_start(span: Span, fault: str, remedy: str, place: Place | None = None) -> Diagnostic:
    return error("bad-start", span, fault, remedy, place)
