"""An answer as rows of the one long table."""

from collections.abc import Iterable
from itertools import repeat

from sclang.lowering.plan import Output
from sclang.routines.findings import Answer, Figure, Findings, Notes, figures
from sclang.rows import Row
from sclang.tables.labels import natural_order


def answer_rows(output: Output, answer: Answer) -> list[Row]:
    """The headline rows in the order of their labels, then the supporting rows."""
    rows = [*_headline(output, findings, findings.notes()) for findings in answer]
    if len(answer) > 1:
        rows.sort(key=_label_order)
    for findings in answer:
        rows += supporting_rows(output, findings.support(), findings.assumptions)
    return rows


def headline_rows(output: Output, answer: Answer) -> list[Row]:
    """Without their notes, which may be costly."""
    return [*_headline(output, findings, repeat(())) for findings in answer]


def supporting_rows(output: Output, found: Iterable[Figure], assumptions: Notes = ()) -> list[Row]:
    return _rows(output, found, repeat(()), False, None, assumptions)


def _headline(output: Output, findings: Findings, notes: Iterable[Notes]) -> list[Row]:
    found = figures(findings.quantity or output.quantity, findings.units, findings.estimate)
    return _rows(output, found, notes, True, findings.method, findings.assumptions)


def _rows(
    output: Output,
    found: Iterable[Figure],
    notes: Iterable[Notes],
    primary: bool,
    method: str | None,
    assumptions: Notes,
) -> list[Row]:
    result, at = output.result, output.at
    return [
        Row._make(
            (result, quantity, primary, *unit[1:], at, *numbers, method, assumptions, own + more)
        )
        for (quantity, unit, *numbers, own), more in zip(found, notes, strict=False)
    ]


def _label_order(row: Row) -> list[object]:
    labels = (row.study, row.measure, row.cluster, row.case, row.series)
    return [natural_order((label or "").casefold()) for label in labels]
