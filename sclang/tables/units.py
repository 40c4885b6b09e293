"""Which study, measure, cluster, case and series each row belongs to."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Log
from sclang.diagnostics.phrases import quoted
from sclang.ir.layouts import SERIES_ROLES
from sclang.tables.labels import ranked, read_filled_labels
from sclang.tables.table import Table

NESTING = SERIES_ROLES
SPLITS = NESTING[:2]


class Unit(NamedTuple):
    """What a row of results is about. `block` is the name of the study in the spec."""

    block: str
    study: str | None = None
    measure: str | None = None
    cluster: str | None = None
    case: str | None = None
    series: str | None = None
    term: str | None = None

    @property
    def split(self) -> Unit:
        return Unit(self.block, self.study, self.measure)

    def about(self, term: str) -> Unit:
        return Unit._make((*self[:-1], term))

    def up_to(self, level: str) -> Unit:
        """The unit at that level which holds this one."""
        return Unit(*self[: NESTING.index(level) + 2])  # type: ignore[arg-type]

    def __str__(self) -> str:
        roles = [role for role in NESTING[::-1] if getattr(self, role) is not None]
        named = " of ".join(f"{role} {quoted(getattr(self, role))}" for role in roles)
        return (named or f"the study `{self.block}`") + (f" ({self.term})" if self.term else "")


class Grouping(NamedTuple):
    """`codes` give each row's place in `units`. `merged` lists variant spellings of labels."""

    units: list[Unit]
    codes: NDArray[np.intp]
    merged: list[str]


def group_rows(table: Table, study: ir.Study, roles: Iterable[str] = NESTING) -> Grouping:
    """A unit is known by all its labels, so two studies or clusters may share a case's name."""
    assert study.data is not None
    log = Log()
    labels = {}
    for role in roles:
        if column := ir.lookup(study.data.roles, role):
            with log.catching():
                labels[role] = read_filled_labels(table, column, role)
    log.raise_if_failed()
    codes, count = np.zeros(len(table), np.intp), 1
    for found in labels.values():
        if count == 1:
            codes, count = found.codes, len(found.names)
        else:
            distinct, codes = ranked(codes * len(found.names) + found.codes)
            count = len(distinct)
    examples = np.zeros(count, np.intp)
    examples[codes] = np.arange(len(codes))
    names = [
        [labels[role].names[code] for code in labels[role].codes[examples].tolist()]
        if role in labels
        else [None] * count
        for role in NESTING
    ]
    units = [Unit(study.name, *unit) for unit in zip(*names, strict=True)]
    return Grouping(units, codes, [*found.merged for found in labels.values()])


def number_runs(keys: Iterable[object]) -> NDArray[np.intp]:
    """0, 1, ... in order of first appearance."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
