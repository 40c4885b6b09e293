"""A single-case study that can be drawn: a layout, and a source of outcomes for each split."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics import SpecError, refusals
from sclang.diagnostics.phrases import counted, listing
from sclang.estimators.arrays import Floats
from sclang.estimators.streams import StreamError
from sclang.routines.findings import Notes
from sclang.routines.panels import with_outcomes
from sclang.routines.simulation.blueprints import Blueprint
from sclang.routines.simulation.normal import normal_source
from sclang.routines.simulation.resampled import Resampled
from sclang.routines.simulation.schedules import lay_out
from sclang.routines.simulation.sources import Outcomes, Source
from sclang.routines.simulation.streams import stream_source
from sclang.tables.observations import Observations
from sclang.tables.units import NESTING, Unit

CELLS_AT_ONCE = 400_000
LARGEST_BATCH = 4096
# A batch shares its missing sessions, so small batches are needed to see many patterns.
BATCH_WITH_MISSING = 50


class Sample(NamedTuple):
    """The table of `data` numbers its rows from 0, so any selection of them finds its truth."""

    data: Observations
    sources: dict[Unit, Source]
    outcomes: list[Outcomes]

    def truth(self, quantity: str) -> tuple[Floats, Floats]:
        """Rows by batch: the quantity as it is, and as it would be without treatment."""
        batch = self.data.outcomes.shape[1]
        parts = []
        for own in self.outcomes:
            pair = own.truth(quantity) or (np.full((1, 1), np.nan),) * 2
            parts.append([np.broadcast_to(values, (len(own.scores), batch)) for values in pair])
        actual, untreated = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        return actual, untreated


@dataclass(frozen=True, eq=False)
class SingleCaseWorld:
    layout: Observations
    sources: dict[Unit, Source]
    missing: float
    notes: Notes

    @property
    def batch(self) -> int:
        largest = BATCH_WITH_MISSING if self.missing else LARGEST_BATCH
        return min(largest, max(2, CELLS_AT_ONCE // len(self.layout.series)))

    def draw(self, rng: np.random.Generator, batch: int) -> Sample:
        try:
            outcomes = [source.draw(rng, batch) for source in self.sources.values()]
        except StreamError as problem:
            raise SpecError(refusals.from_sentences(str(problem))) from None
        scores = np.concatenate([own.scores for own in outcomes])
        observed = self.layout.observed & (rng.random(len(scores)) >= self.missing)
        scores[~observed] = np.nan
        return Sample(
            replace(self.layout, outcomes=scores, observed=observed), self.sources, outcomes
        )

    def columns(self, rng: np.random.Generator) -> dict[str, list[Any]]:
        data = self.draw(rng, 1).data
        units = [data.units[at] for at in data.series.tolist()]
        found: dict[str, list[Any]] = {
            role: [getattr(unit, role) for unit in units]
            for role in NESTING
            if getattr(units[0], role) is not None
        }
        found["time"] = data.time.tolist()
        found["phase"] = [data.conditions[at] for at in data.condition.tolist()]
        found["outcome"] = data.outcomes[:, 0].tolist()
        roles = data.study.data.roles if data.study.data else ()
        names = {role.name: role.value.name for role in roles if isinstance(role.value, ir.Column)}
        return {names.get(role, role): cells for role, cells in found.items()}


def build(blueprint: Blueprint, columns: Collection[str]) -> SingleCaseWorld:
    study, data = blueprint.study, blueprint.data
    layout, model = lay_out(study, data, columns)
    layout = replace(layout, table=layout.table.renumbered())
    real = list(with_outcomes(data)[0].splits().values()) if data else [None]
    sources: dict[Unit, Source] = {}
    for (unit, own), seen in zip(layout.splits().items(), real, strict=True):
        if study.has_streams:
            sources[unit] = stream_source(own)
        elif study.population or blueprint.formula:
            sources[unit] = normal_source(own, seen, blueprint.formula)
        else:
            assert seen is not None and model is not None
            sources[unit] = Resampled.of(
                own, seen, model if len(real) == 1 else np.arange(len(own.units))
            )
    missing = (study.schedule and study.schedule.get("missing")) or 0.0
    notes = [_described(layout, missing), *(source.note for source in sources.values())]
    return SingleCaseWorld(layout, sources, missing, tuple(dict.fromkeys(notes))[:4])


def _described(layout: Observations, missing: float) -> str:
    cases = len({unit.up_to("case") for unit in layout.units})
    firsts = (
        np.flatnonzero(layout.treated[1:] & ~layout.treated[:-1] & (np.diff(layout.series) == 0))
        + 1
    )
    starts = listing((f"{time:g}" for time in np.unique(layout.time[firsts])), most=8)
    lost = f", of which {100 * missing:g}% are lost at random" if missing else ""
    return (
        f"Schedule: {counted(cases, 'case')} with {counted(int(layout.observed.sum()), 'session')} "
        f"in all{lost}; treatment starts at {starts or 'the outset'}."
    )
