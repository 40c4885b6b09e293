"""The effects that a synthesis pools, from results or from a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sclang.diagnostics import NOWHERE, SpecError, pooling
from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.estimate import Estimate
from sclang.ir.labels import label_key
from sclang.routines.findings import Answer, Each, Findings, Notes, Origin, gather
from sclang.tables.estimates import Estimates
from sclang.tables.units import Unit


@dataclass(frozen=True, eq=False)
class Collected:
    """Arrays are effects by batch. A point estimate is its own lower and upper end."""

    parts: Answer
    notes: Notes = ()

    @cached_property
    def units(self) -> list[Unit]:
        return [unit for part in self.parts for unit in part.units]

    @cached_property
    def studies(self) -> tuple[Integers, list[str]]:
        """Each effect's study, as a place in a list of names. Blocks may share a study."""
        labels = [unit.study or unit.block for unit in self.units]
        keys = {label: label_key(label) for label in dict.fromkeys(labels)}
        names = {key: label for label, key in sorted(keys.items(), key=lambda pair: pair[::-1])}
        places = {key: at for at, key in enumerate(names)}
        return np.array([places[keys[label]] for label in labels], np.intp), list(names.values())

    @property
    def has_bounds(self) -> bool:
        return any(part.estimate.bound_lower is not None for part in self.parts)

    def end(self, side: str) -> tuple[Floats, Floats]:
        """The values at the lower or upper end, and their sampling variances."""
        return self._stacked(f"bound_{side}", "value"), self._stacked(f"se_{side}", "se") ** 2

    def _stacked(self, *names: str) -> Floats:
        arrays = [
            next(
                (array for name in names if (array := getattr(part.estimate, name)) is not None),
                np.full((len(part.units), 1), np.nan),
            )
            for part in self.parts
        ]
        batch = max(array.shape[1] for array in arrays)
        return np.concatenate([np.broadcast_to(array, (len(array), batch)) for array in arrays])


def of_results(results: tuple[Answer | Each, ...], names: tuple[str, ...]) -> Collected:
    answers = list(map(gather, results))
    if len(answers) > 1:
        _require_distinct(answers, names)
    parts = [findings for answer in answers for findings in answer]
    _require_one_follow_up(parts)
    return Collected(parts)


def of_table(estimates: Estimates) -> Collected:
    table, (units, codes, _) = estimates.table, estimates.units
    findings = Findings(
        units=[units[at] for at in codes.tolist()],
        estimate=Estimate(estimates.values[:, None], estimates.errors[:, None]),
        method=None,
        improvement=np.zeros(len(table)),
        origin=lambda: Origin(table, np.arange(len(table))),
    )
    if len(missing := np.flatnonzero(np.isnan(estimates.values + estimates.errors))):
        labelled = list(findings.units)
        for at, row in zip(missing.tolist(), table.numbering[table.rows[missing]], strict=True):
            labelled[at] = labelled[at]._replace(term=f"row {row}")
        findings = replace(findings, units=labelled)
    return Collected([findings], estimates.notes())


def _require_distinct(answers: Sequence[Answer], names: Sequence[str]) -> None:
    owners: dict[tuple[object, ...], int] = {}
    for at, answer in enumerate(answers):
        for unit in (unit for findings in answer for unit in findings.units):
            if (first := owners.setdefault(unit[:-1], at)) != at:
                raise SpecError(pooling.counted_twice(str(unit), (names[first], names[at])))


def _require_one_follow_up(parts: Answer) -> None:
    """The checker has compared the times that are declared; defaults come from the data."""
    found: dict[float, Unit] = {}
    for part in parts:
        if part.follow_up is not None:
            for unit, time in zip(part.units, part.follow_up.round(9).tolist(), strict=True):
                found.setdefault(time, unit.split)
    if len(found) > 1:
        raise SpecError(
            pooling.different_follow_ups(NOWHERE, list(map(str, found.values())), list(found))
        )
