"""Mistakes in data. Each names the file, and the rows and column where it can."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sclang.diagnostics.diagnostic import NOWHERE, Diagnostic, Place, Span, error, warning
from sclang.diagnostics.phrases import (
    code_list,
    counted,
    listing,
    near_spelling,
    quoted,
    quoted_list,
    row_list,
    suggestion,
)


def unreadable(path: str, reason: str) -> Diagnostic:
    return error(
        "unreadable-data",
        NOWHERE,
        f"cannot read {path}: {reason}",
        "a path starts from the folder of the spec; the file must be CSV, TSV, Excel, ODS, SPSS, "
        "Stata or R data, with the usual ending to its name",
        Place(path),
    )


def too_large(path: str, what: str, limit: str) -> Diagnostic:
    return error(
        "data-too-large",
        NOWHERE,
        f"{path} has more {what} than the limit of {limit}",
        "delete stray cells, and rows, columns and sheets that are not needed, or split the file",
        Place(path),
    )


def needs_extra(path: str, package: str) -> Diagnostic:
    return error(
        "unreadable-data",
        NOWHERE,
        f"reading {path} needs the package {package}, which is not installed",
        'in sclang\'s folder, run `pip install ".[formats]"`, or save the data as CSV',
        Place(path),
    )


def no_table(span: Span, study: str) -> Diagnostic:
    return error(
        "no-table",
        span,
        f"the study `{study}` has no file to read, and no table was given for it",
        f'name a file, as in `data "file.csv" {{ ... }}`, or run with `--data {study}=FILE`; '
        f'from Python, pass `data={{"{study}": table}}`',
    )


def no_folder(span: Span, study: str) -> Diagnostic:
    return error(
        "no-folder",
        span,
        "text that is compiled without a folder reads no files",
        f'compile it with `folder=...`, or run it with `data={{"{study}": table}}`',
    )


def unwritable(path: str, reason: str) -> Diagnostic:
    return error(
        "unwritable-output", NOWHERE, f"cannot write {path}: {reason}", "choose another `--output`"
    )


def not_a_table(place: Place, reason: str) -> Diagnostic:
    return error(
        "not-a-table",
        NOWHERE,
        f"{place.file} cannot be used: {reason}",
        "give a data frame, or a dict of columns that all have the same length",
        place,
    )


def malformed(place: Place, fault: str) -> Diagnostic:
    return error(
        "malformed-row",
        NOWHERE,
        f"{row_list(place.rows)} of {place.file} {fault}",
        "look for a stray quote, or a separator or decimal comma in a cell without quotes; "
        "saving the file again from a spreadsheet mends both",
        place,
    )


def no_column(span: Span, place: Place, name: str, columns: Sequence[str]) -> Diagnostic:
    remedy = suggestion(name, columns, "columns")
    return error("no-column", span, f"{place.file} has no column `{name}`", remedy, place)


def ambiguous_column(span: Span, place: Place, name: str, columns: Sequence[str]) -> Diagnostic:
    return error(
        "ambiguous-column",
        span,
        f"`{name}` could be any of the columns {code_list(columns)}",
        "give each column of the file a name of its own",
        place,
    )


def no_rows(span: Span, place: Place, filtered: bool) -> Diagnostic:
    return error(
        "no-rows",
        span,
        f"no row of {place.file} meets the `where` conditions"
        if filtered
        else f"{place.file} has no rows",
        "loosen the conditions"
        if filtered
        else "put one row under the header for each observation",
        place,
    )


def absent_label(span: Span, place: Place, label: str, found: Sequence[str]) -> Diagnostic:
    near = near_spelling(label, found)
    return error(
        "absent-label",
        span,
        f"the column `{place.column}` never has the label {quoted(label)}",
        (f"did you mean {quoted(near)}? " if near else "") + f"its labels are {quoted_list(found)}",
        place,
    )


def unlisted_labels(
    span: Span, place: Place, labels: Sequence[str], keyword: str, rows: int
) -> Diagnostic:
    remedy = f"add a line for each to `{keyword}`, or leave their rows out with `where`"
    sides = {"phases": "`baseline`", "groups": "`control`", "periods": "`before` or `after`"}
    if keyword in sides:
        listed = ", ".join(map(quoted, labels[:12]))
        listed = listed if len(labels) == 1 else f"[{listed}]"
        either = sides[keyword] + " or `treatment`" * (keyword != "periods")
        remedy = f"add to {either}, or set aside with `ignore = {listed}`"
    return error(
        "unlisted-label",
        span,
        f"`{keyword}` does not list {quoted_list(labels)}, found in {counted(rows, 'row')}",
        remedy,
        place,
    )


def blank_cells(span: Span, place: Place, role: str) -> Diagnostic:
    return error(
        "blank-cell",
        span,
        f"the {role} is missing in {row_list(place.rows)}",
        "fill it in on every row, even where it repeats the row above, or delete those rows",
        place,
    )


def not_numbers(span: Span, place: Place, cells: Sequence[str]) -> Diagnostic:
    """A cell with a figure in it is a number that was mistyped, and must not be called missing."""
    codes = [cell for cell in cells if cell.startswith("#") or not any(map(str.isdigit, cell))]
    remedy = "write one number in each cell, with the same decimal mark as the rest of the column"
    if codes:
        remedy = "correct those cells, or if they mark a missing value, add "
        remedy += f"`missing = {quoted(codes[0])}` to `data`"
    message = f"the column `{place.column}` must hold numbers, but has {quoted_list(cells)}"
    return error("not-numbers", span, message, remedy, place)


def unsaved_formulas(place: Place) -> Diagnostic:
    return error(
        "unsaved-formula",
        NOWHERE,
        f"the column `{place.column}` has formulas that were never worked out",
        "open the workbook in a spreadsheet program, recalculate it and save it",
        place,
    )


def ambiguous_numbers(span: Span, place: Place, cell: str, reason: str) -> Diagnostic:
    return error(
        "ambiguous-number",
        span,
        f"{quoted(cell)} in the column `{place.column}` can be read in two ways: {reason}",
        "format the whole column as plain numbers with a decimal point, and save it again",
        place,
    )


def not_computable(span: Span, place: Place) -> Diagnostic:
    return error(
        "not-computable",
        span,
        f"this has no finite value in {row_list(place.rows)}",
        "look for a division by zero in those rows",
        place,
    )


def ambiguous_dates(span: Span, place: Place, cell: str, readings: Sequence[str]) -> Diagnostic:
    return error(
        "ambiguous-date",
        span,
        f"the date {quoted(cell)} could be {listing(readings, 'or')}",
        f"say which, with `time = day_first({place.column})` or "
        f"`time = month_first({place.column})`, or write dates as 2024-01-31",
        place,
    )


def not_dates(span: Span, place: Place, cells: Sequence[str]) -> Diagnostic:
    return error(
        "not-dates",
        span,
        f"the column `{place.column}` holds dates, but {quoted_list(cells)} "
        "cannot be read like the rest",
        "write every date in the same way, such as 2024-01-31",
        place,
    )


def repeated_times(
    span: Span, place: Place, unit: str, time: str, merged: Sequence[str]
) -> Diagnostic:
    spelling = f"; these spellings count as one: {listing(merged)}" if merged else ""
    return error(
        "repeated-time",
        span,
        f"{unit} has more than one row at time {time}; "
        f"times repeat in {row_list(place.rows)}{spelling}",
        "correct the times, or if the rows belong to different behaviours, measures or studies, "
        "add the role `series`, `measure` or `study`, or choose some with `where`",
        place,
    )


def repeated_phase(span: Span, place: Place, unit: str, phase: str) -> Diagnostic:
    return error(
        "design-mismatch",
        span,
        f"{unit} has more than one row for the phase {quoted(phase)}: {row_list(place.rows)}",
        "delete the repeat; add the role `series` or `measure` if the rows are of different "
        "outcomes, or declare `design reversal` if the phase returned",
        place,
    )


def returns_to_baseline(span: Span, place: Place, design: str, units: Sequence[str]) -> Diagnostic:
    return error(
        "design-mismatch",
        span,
        f"under `design {design}` treatment is never withdrawn, but baseline follows treatment "
        f"for {listing(units)}",
        "if treatment was withdrawn, declare `design reversal`; otherwise check that `phases` has "
        "its labels the right way round, and the labels in those rows",
        place,
    )


def never_alternates(span: Span, place: Place) -> Diagnostic:
    return error(
        "design-mismatch",
        span,
        "under `design alternating` conditions take turns, but no series returns to an earlier one",
        "declare `design multiple_baseline`, or check which column is the `phase`",
        place,
    )


def outside_scale(span: Span, place: Place, value: float, allowed: str, remedy: str) -> Diagnostic:
    return error(
        "outside-scale",
        span,
        f"the outcome is {value:g} in row {place.rows[0]}, but {allowed}",
        remedy,
        place,
    )


def varies_within_series(span: Span, place: Place, what: str, unit: str, remedy: str) -> Diagnostic:
    return error("varies-within-series", span, f"{what} changes within {unit}", remedy, place)


def impossible_cells(span: Span, place: Place, what: str, value: float, wanted: str) -> Diagnostic:
    return error(
        "impossible-value",
        span,
        f"{what} is {value:g} in row {place.rows[0]}, but must be {wanted}",
        "correct those cells",
        place,
    )


def naming(unit: object, faults: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
    """The faults of one of a file's several studies or measures."""
    return tuple(replace(found, message=f"in {unit}, {found.message}") for found in faults)


def data_note(span: Span, note: str) -> Diagnostic:
    return warning("data-note", span, note, "check that this is what you intend")
