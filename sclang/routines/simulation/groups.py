"""A group design that can be drawn: its own clusters, units or rows, with replacement."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics import SpecError, groups
from sclang.diagnostics.phrases import counted
from sclang.estimators.arrays import Integers
from sclang.estimators.groups.sandwich import numbered
from sclang.ir.labels import label_key
from sclang.routines.findings import Notes
from sclang.routines.groups.populations import Draw, Resampled, Resamples
from sclang.routines.simulation.blueprints import Blueprint
from sclang.tables.expressions import columns_in
from sclang.tables.groups import IDENTIFIERS, GroupData
from sclang.tables.units import Unit

ROWS_AT_ONCE = 2_000_000
LARGEST_BATCH = 125
MOST_ROWS = 10_000_000


class Sampler(NamedTuple):
    """`order` lists the rows case by case. `strata` list their cases, and take `quotas` of them."""

    data: GroupData
    noun: str
    order: Integers
    sizes: Integers
    strata: list[Integers]
    quotas: list[int]

    @classmethod
    def of(cls, data: GroupData, cases: float | None) -> Sampler:
        noun = next((role for role in IDENTIFIERS if role in data.variables), "row")
        owners = np.arange(len(data.table)) if noun == "row" else _codes(data, noun)
        kinds = numbered(_kinds(data, owners))
        strata = [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]
        edges = np.rint(np.bincount(kinds).cumsum() / len(kinds) * (cases or len(kinds)))
        quotas = np.diff(edges, prepend=0).astype(int).tolist()
        return cls(
            data, noun, np.argsort(owners, kind="stable"), np.bincount(owners), strata, quotas
        )

    @property
    def rows(self) -> int:
        """In a typical draw."""
        return int(sum(self.quotas) * self.sizes.mean()) + 1

    def draws(self, rng: np.random.Generator, batch: int) -> list[Draw]:
        picks = [
            rng.choice(cases, (batch, quota))
            for cases, quota in zip(self.strata, self.quotas, strict=True)
        ]
        starts = self.sizes.cumsum() - self.sizes
        present = [role for role in IDENTIFIERS if role in self.data.variables]
        inner = {role: _codes(self.data, role) for role in present if role != self.noun}
        found = []
        for chosen in np.hstack(picks):
            lengths = self.sizes[chosen]
            copy = np.repeat(np.arange(len(chosen)), lengths)
            rows = self.order[
                np.arange(len(copy)) + (starts[chosen] - lengths.cumsum() + lengths)[copy]
            ]
            labels = {
                role: numbered(copy * len(self.order) + inner[role][rows])
                if role in inner
                else copy
                for role in present
            }
            found.append(Draw(rows, labels, rng.choice([-1.0, 1.0], len(chosen))[copy]))
        return found


def _codes(data: GroupData, role: str) -> Integers:
    return numbered(data.variables[role][0].values.astype(np.intp))


def _kinds(data: GroupData, owners: Integers) -> Integers:
    """What the design fixed about each case: its group and period, or its order of treatments."""
    assert data.study.design is not None
    sizes, design = np.bincount(owners), data.study.design.name
    kinds = np.zeros(len(sizes), np.intp)
    sides = [
        data.variables[role][0].values for role in ("group", "period") if role in data.variables
    ]
    if design == "crossover":
        sides = [(sides[0] == (sides[1] == sides[1].min())).astype(float)]
    for side in sides if design != "discontinuity" else ():
        counts = np.bincount(owners, side)
        if ((counts == 0) | (counts == sizes)).all():
            kinds = 2 * kinds + (counts > 0)
    return kinds


class Sample(NamedTuple):
    data: Resampled


@dataclass(frozen=True, eq=False)
class GroupWorld:
    samplers: dict[Unit, Sampler]
    effect: float | None
    notes: Notes

    @property
    def batch(self) -> int:
        rows = sum(own.rows for own in self.samplers.values())
        return min(LARGEST_BATCH, max(2, ROWS_AT_ONCE // rows))

    def draw(self, rng: np.random.Generator, batch: int) -> Sample:
        parts = {
            unit: Resamples(own.data, own.draws(rng, batch), self.effect)
            for unit, own in self.samplers.items()
        }
        return Sample(Resampled(parts))

    def columns(self, rng: np.random.Generator) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {}
        for sampler in self.samplers.values():
            data, (draw,) = sampler.data, sampler.draws(rng, 1)
            fresh = {
                label_key(data.variables[role][0].name): own + 1
                for role, own in draw.labels.items()
            }
            for name in data.table.header:
                cells = data.table.cells(ir.Column(name=name))[draw.rows]
                found.setdefault(name, []).extend(fresh.get(label_key(name), cells).tolist())
        return found


def build(blueprint: Blueprint, columns: Collection[str]) -> GroupWorld:
    study, data = blueprint.study, blueprint.data
    if study.has("count"):
        raise SpecError(groups.no_rows_to_draw(study.span, study.name))
    settings: list[ir.Binding | ir.Parameter] = [*study.population]
    settings += study.schedule.arguments if study.schedule else ()
    if others := [own for own in settings if own.name not in ("cases", "treatment")]:
        raise SpecError(groups.not_resampled(others[0].span, others[0].name))
    given: dict[str, Any] = {own.name: own.value for own in settings}
    names = [*columns, *(column.name for column in columns_in(study))]
    data = replace(data, table=data.table.detached(names))
    samplers = {
        unit: Sampler.of(own, given.get("cases"))
        for unit, own in data.splits().items()
        if unit not in data.set_aside
    }
    if (rows := sum(own.rows for own in samplers.values())) > MOST_ROWS:
        raise SpecError(groups.too_many_cases(rows, MOST_ROWS))
    notes = [_described(own, given.get("treatment")) for own in samplers.values()]
    notes = list(dict.fromkeys(notes))[:3]
    return GroupWorld(samplers, given.get("treatment"), tuple(notes))


def _described(sampler: Sampler, effect: float | None) -> str:
    noun = sampler.noun
    kept = ", keeping the groups in proportion" if len(sampler.strata) > 1 else ""
    truth = "the result on the data"
    if effect is not None:
        truth = f"set to {effect:g} by shifting the outcomes, which may take them off their scale"
    return (
        f"Population: each replicate draws {counted(sum(sampler.quotas), noun)} from the study's "
        f"{len(sampler.sizes):,}, with replacement{kept}. The true value is {truth}."
    )
