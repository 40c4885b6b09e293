"""The effects that a synthesis pools, from results or from a table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from sclang.diagnostics import NOWHERE, SpecError, pooling
from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.estimate import Estimate
from sclang.ir.labels import label_key
from sclang.routines.findings import Answer, Each, Findings, Notes, Origin, gather
from sclang.tables.estimates import Estimates
from sclang.tables.units import Unit


@dataclass(frozen=True, eq=False)
class Collected:
    """Arrays are effects by batch. A point estimate is its own lower and upper end.

    `rows` number the effects that come from a table.
    """

    parts: Answer
    notes: Notes = ()
    rows: Integers | None = None

    @cached_property
    def units(self) -> list[Unit]:
        return [*part.units for part in self.parts]

    @cached_property
    def studies(self) -> tuple[Integers, list[str]]:
        """Each effect's study, as a place in a list of names. Blocks may share a study."""
        labels = [*_study_labels(part) for part in self.parts]
        keys = {label: label_key(label) for label in dict.fromkeys(labels)}
        names = {key: label for label, key in sorted(keys.items(), key=lambda pair: pair[::-1])}
        places = {key: at for at, key in enumerate(names)}
        return np.array([places[keys[label]] for label in labels], np.intp), list(names.values())

    def named(self, chosen: Mask) -> list[str]:
        """Some effects, in words that tell them apart."""
        if self.rows is not None:
            return [f"row {row}" for row in self.rows[chosen].tolist()]
        units = list(compress(self.units, chosen))
        if len({unit.block for unit in self.units}) > 1:
            units = [u._replace(study=u.study or u.block) for u in units]
        return [str(unit) for unit in sorted(units, key=lambda u: [part or "" for part in u])]

    def cautions(self, kept: Mask) -> tuple[Counter[str], int]:
        """How many effects have each caution, out of how many. An average counts as its effects."""
        counts: Counter[str] = Counter()
        total = 0
        for part, own in self._contributing(kept):
            if isinstance(part, Average):
                found, count = part.collected.cautions(part.kept)
            else:
                cautions = part.estimate.cautions
                found = Counter(
                    {note: int(on[own].any(axis=1).sum()) for note, on in cautions.items()}
                )
                count = int(own.sum())
            counts, total = counts + found, total + count
        return counts, total

    def fragile(self, kept: Mask) -> list[str]:
        """The units whose effects hinge on how their errors are modelled."""
        found = []
        for part, _ in self._contributing(kept):
            if isinstance(part, Average):
                found += part.collected.fragile(part.kept)
            elif part.is_fragile():
                found += map(str, part.units)
        return sorted(found)

    def assumptions(self, kept: Mask) -> tuple[str, ...]:
        claims = (*part.assumptions for part, _ in self._contributing(kept))
        return tuple(dict.fromkeys(claims))

    def follow_up(self, kept: Mask) -> Floats | None:
        for part, own in self._contributing(kept):
            if part.follow_up is not None:
                return part.follow_up[own][:1]
        return None

    def _contributing(self, kept: Mask) -> Iterator[tuple[Findings, Mask]]:
        ends = np.cumsum([len(part.units) for part in self.parts])
        parts = zip(self.parts, np.split(kept, ends[:-1]), strict=True)
        return ((part, own) for part, own in parts if own.any())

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


@dataclass(frozen=True, kw_only=True)
class Average(Findings):
    """A pooled effect, with the effects that were offered for it and those that it `kept`."""

    collected: Collected
    kept: Mask
    confidence: float


def of_results(results: tuple[Answer | Each, ...], names: tuple[str, ...]) -> Collected:
    answers = list(map(gather, results))
    if len(answers) > 1:
        _require_distinct(answers, names)
    parts = [*answer for answer in answers]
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
    return Collected([findings], estimates.notes(), table.numbering[table.rows])


def _sources(findings: Findings) -> Iterator[Unit]:
    """The units whose data are behind some findings."""
    if isinstance(findings, Average):
        for part in findings.collected.parts:
            yield from _sources(part)
    else:
        yield from findings.units


def _study_labels(findings: Findings) -> list[str]:
    """The average of one study's cases still belongs to that study."""
    if isinstance(findings, Average) and len(names := findings.collected.studies[1]) == 1:
        return names
    return [unit.study or unit.block for unit in findings.units]


def _require_distinct(answers: Sequence[Answer], names: Sequence[str]) -> None:
    owners: dict[Unit, int] = {}
    for at, answer in enumerate(answers):
        for unit in (*_sources(findings) for findings in answer):
            if (first := owners.setdefault(unit._replace(term=None), at)) != at:
                raise SpecError(pooling.counted_twice(str(unit), (names[first], names[at])))


def _require_one_follow_up(parts: Answer) -> None:
    """The checker has compared the times that are declared; defaults come from the data."""
    found: dict[float, Unit] = {}
    for part in parts:
        if part.follow_up is not None and part.estimate.value is not None:
            timed = zip(part.units, part.follow_up.round(9).tolist(), strict=True)
            for unit, time in compress(timed, np.isfinite(part.estimate.value).sum(axis=1)):
                found.setdefault(time, unit.split)
    if len(found) > 1:
        raise SpecError(
            pooling.different_follow_ups(NOWHERE, list(map(str, found.values())), list(found))
        )
