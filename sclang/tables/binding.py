"""From a table as it was read to the data of a study, whatever its design."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics import Diagnostic, SpecError, data
from sclang.diagnostics.phrases import quoted_list
from sclang.ir.labels import label_key, label_text
from sclang.ir.layouts import HEADING, SHEET
from sclang.tables.expressions import columns_in, filtered, wanted_rows
from sclang.tables.faults import thoroughly
from sclang.tables.grids import Wanted
from sclang.tables.sparing import sparing
from sclang.tables.table import Table
from sclang.tables.units import Unit
from sclang.tables.wide import lengthen
from sclang.vocabulary import library
lazy from sclang.tables.starts import with_phases

_KINDS = ("measure", "series", "covariates", "categories")
_GO_ON_BY_STUDY = ("single_case", "groups", "ratings")


class Reading(NamedTuple):
    """`bound` is what the design's binder made of `table`."""

    table: Table
    bound: Any


def wanted_by(study: ir.Study) -> Wanted:
    """The columns that the file itself must have."""
    assert study.data is not None
    layout = study.data.layout
    made = {label_key(stack.name) for stack in layout.stacks} if layout else set()
    made |= {HEADING} if made else set()
    described = _without_derived_phase(study).model_copy(update={"requests": ()})
    outcome = ir.lookup(study.data.roles, "outcome"), layout and layout.stacks[:1]
    kinds = tuple(role for role in study.data.roles if role.name in _KINDS)
    return Wanted(
        [column for column in columns_in(described) if label_key(column.name) not in made],
        frozenset(label_key(column.name) for column in columns_in(outcome)),
        layout.sheets if layout else (),
        [stack for stack in layout.stacks if stack.is_range] if layout else (),
        frozenset(label_key(column.name) for column in columns_in(kinds)),
        frozenset(map(label_key, (*study.data.missing, *_labels_in(described)))),
    )


def _labels_in(study: ir.Study) -> Iterator[str]:
    for node in ir.walk(study):
        parts = getattr(node, "operands", ()) or getattr(node, "items", ())
        yield from (part for part in parts if isinstance(part, str))


def read(table: Table, study: ir.Study) -> Reading:
    assert study.data is not None
    table, layout = table.trial(), study.data.layout
    if not any(table.header):
        raise SpecError(data.no_rows(study.data.span, table.place(), filtered=False))
    if layout and layout.stacks:
        table = lengthen(table, layout.stacks)
    table.require(columns_in(_without_derived_phase(study)))
    table, declared, faults = _sound_sheets(table, study.data)
    owner = ("design", study.design.name) if study.design else ("options", "synthesis")
    (name,) = library.word(*owner).words("binds")
    binder = _binder(name)
    by_study = _is_sheet(ir.lookup(declared.roles, "study")) and name in _GO_ON_BY_STUDY

    def bind(rows: Table) -> Any:
        if layout and layout.starts:
            rows = with_phases(rows, study, layout.starts)
        if name in ("groups", "ratings"):
            return sparing(lambda part: binder.bind(part, study), rows, study)
        return binder.bind(rows, study)

    of_sheets = [*own for own in faults.values()]
    try:
        bound = thoroughly(bind, wanted_rows(table, declared))
    except SpecError as problem:
        severity = "warning" if by_study else "error"
        of_sheets = [replace(found, severity=severity) for found in of_sheets]  # type: ignore[arg-type]
        raise SpecError(*of_sheets, *problem.diagnostics) from None
    if faults:
        if not by_study:
            raise SpecError(*of_sheets)
        units = {Unit(study.name, label_text(sheet)): own for sheet, own in faults.items()}
        bound = replace(bound, set_aside={**bound.set_aside, **units})
    return Reading(table, bound)


@cache
def _binder(name: str) -> ModuleType:
    return import_module(f"sclang.tables.{name}")


def _without_derived_phase(study: ir.Study) -> ir.Study:
    assert study.data is not None
    if not (study.data.layout and study.data.layout.starts):
        return study
    roles = tuple(role for role in study.data.roles if role.name != "phase")
    return study.model_copy(update={"data": study.data.model_copy(update={"roles": roles})})


def _is_sheet(value: object) -> bool:
    return isinstance(value, ir.Column) and label_key(value.name) == SHEET


def _sound_sheets(
    table: Table, declared: ir.Data
) -> tuple[Table, ir.Data, dict[str, tuple[Diagnostic, ...]]]:
    """Sets aside the sheets that lack a column, once `where` has had its say on sheets."""
    sheets, whole = table.origin.sheets, table
    if sheets is None or not table.origin.faults:
        return table, declared, {}
    on_sheets = [own for own in declared.filters if all(map(_is_sheet, columns_in(own)))]
    for condition in on_sheets:
        table = filtered(table, condition, whole)
    left = {sheets.names[at] for at in np.unique(sheets.codes[table.rows]).tolist()}
    faults = {sheet: own for sheet, own in table.origin.faults.items() if sheet in left}
    faulty = np.array([name in faults for name in sheets.names])[sheets.codes[table.rows]]
    table = table.set_aside(faulty, "unusable", f"a column is amiss on {quoted_list(faults)}")
    rest = tuple(own for own in declared.filters if own not in on_sheets)
    return table, declared.model_copy(update={"filters": rest}), faults
