"""A single-case study that can be drawn: a layout, and a source of outcomes for each split."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics import SpecError, refusals
from sclang.diagnostics.phrases import counted, listing
from sclang.estimators.arrays import Floats, Integers
from sclang.identification.requirements.simulation import STREAM_SETTINGS
from sclang.routines.findings import Notes
from sclang.routines.panels import with_outcomes
from sclang.routines.simulation.blueprints import Blueprint
from sclang.routines.simulation.normal import Normal, normal_source
from sclang.routines.simulation.resampled import Resampled
from sclang.routines.simulation.schedules import lay_out
from sclang.routines.simulation.sources import Outcomes, Source
from sclang.routines.simulation.streams import explaining_streams, stream_source
from sclang.tables.observations import Observations
from sclang.tables.units import NESTING, Unit

CELLS_AT_ONCE = 400_000
LARGEST_BATCH = 4096
UNBOUNDED = "Normal outcomes can fall outside what `{}` allows. Behaviour streams stay within it."
MOST_DESCRIBED = 3
MORE_POPULATIONS = "Each other study or measure has the population that was fitted to it."
STARTS_KEPT = "Every replicate has this schedule; the `assignment` is not drawn again."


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
        return min(LARGEST_BATCH, max(2, CELLS_AT_ONCE // len(self.layout.series)))

    def draw(self, rng: np.random.Generator, batch: int) -> Sample:
        """The whole batch loses the same sessions."""
        with explaining_streams():
            outcomes = [source.draw(rng, batch) for source in self.sources.values()]
        scores = np.concatenate([own.scores for own in outcomes])
        observed = self.layout.observed & (rng.random(len(scores)) >= self.missing)
        scores[~observed] = np.nan
        return Sample(
            replace(self.layout, outcomes=scores, observed=observed), self.sources, outcomes
        )

    def columns(self, rng: np.random.Generator) -> dict[str, list[Any]]:
        data = self.draw(rng, 1).data
        found = label_columns([data.units[at] for at in data.series.tolist()])
        found["time"] = data.time.tolist()
        found["phase"] = [data.conditions[at] for at in data.condition.tolist()]
        found["outcome"] = data.outcomes[:, 0].tolist()
        copied = {
            name: data.table.cells_at(at).tolist() for at, name in enumerate(data.table.header)
        }
        found = named_as_declared(found, data.study)
        return found | {name: cells for name, cells in copied.items() if name not in found}


def label_columns(units: list[Unit]) -> dict[str, list[Any]]:
    roles = (role for role in NESTING if getattr(units[0], role) is not None)
    return {role: [getattr(unit, role) for unit in units] for role in roles}


def named_as_declared(by_role: dict[str, list[Any]], study: ir.Study) -> dict[str, list[Any]]:
    roles = study.data.roles if study.data else ()
    names = {role.name: role.value.name for role in roles if isinstance(role.value, ir.Column)}
    return {names.get(role, role): cells for role, cells in by_role.items()}


def build(blueprint: Blueprint, columns: Collection[str]) -> SingleCaseWorld:
    study, data = blueprint.study, blueprint.data
    layout, model = lay_out(blueprint, columns)
    real = list(with_outcomes(data)[0].splits().values()) if data else [None]
    sources: dict[Unit, Source] = {}
    faults = dict(layout.set_aside)
    for (unit, own), seen in zip(layout.splits().items(), real, strict=True):
        try:
            sources[unit] = _source(blueprint, own, seen, model if len(real) == 1 else None)
        except refusals.Refusal as refusal:
            faults[unit] = refusal.diagnostics
    if not sources:
        raise SpecError(*(*own for own in faults.values()))
    layout = layout.select(np.flatnonzero([unit.split in sources for unit in layout.units]))
    layout = replace(layout, table=layout.table.renumbered(), set_aside=faults)
    missing = (study.schedule and study.schedule.get("missing")) or 0.0
    notes = [_described(layout, missing), *_populations(sources)]
    if any(isinstance(source, Normal) for source in sources.values()):
        bounded = (
            call.name for call in layout.measurement.in_use() if call.name in STREAM_SETTINGS
        )
        notes += map(UNBOUNDED.format, islice(bounded, 1))
    notes += [f"Not simulated, for faults in their data: {listing(faults)}."] * bool(faults)
    notes += [STARTS_KEPT] * bool(study.assignment)
    return SingleCaseWorld(layout, sources, missing, tuple(notes))


def _populations(sources: dict[Unit, Source]) -> list[str]:
    if len(alike := {source.note for source in sources.values()}) == 1:
        return list(alike)
    notes = [f"For {unit}: {source.note}" for unit, source in sources.items()]
    return notes[:MOST_DESCRIBED] + [MORE_POPULATIONS] * (len(notes) > MOST_DESCRIBED)


def _source(
    blueprint: Blueprint, layout: Observations, seen: Observations | None, model: Integers | None
) -> Source:
    """`seen` is the real study, and `model` the series of it that each series takes after."""
    if blueprint.study.has_streams:
        return stream_source(layout)
    if blueprint.study.population or blueprint.formula:
        return normal_source(layout, seen, blueprint.formula)
    assert seen is not None
    return Resampled.of(layout, seen, np.arange(len(layout.units)) if model is None else model)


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
