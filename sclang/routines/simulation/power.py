"""Power and the other figures of a simulation, or the value at which power reaches a target."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from sclang import ir
from sclang.diagnostics import Diagnostic, SpecError, simulation
from sclang.estimators.estimate import Estimate, changed
from sclang.estimators.monte_carlo import Tally, performance
from sclang.identification.estimands import ResultType
from sclang.lowering.plan import Rehearsal
from sclang.routines.findings import Answer, Figure, Findings, Notes, figure, figures
from sclang.routines.simulation import solving
from sclang.routines.simulation.blueprints import Blueprint, World
from sclang.tables.units import Unit

UNTESTED = "This result has no interval or test, so it has no power. See the supporting figures."
NO_TRUTH = "The population gives this result no true value, so there is no bias or coverage."


class Replicated(NamedTuple):
    """`failures` counts, for each reason, the estimates that failed for it.

    `refusal` says why a whole batch had no estimates, if any had none.
    """

    units: list[Unit]
    tally: Tally
    failures: Counter[str]
    assumptions: Notes
    refusal: tuple[Diagnostic, ...]


class Replicator(Protocol):
    def __call__(
        self,
        rehearsal: Rehearsal,
        worlds: Mapping[str, World],
        null: float | None,
        replicates: int,
        seed: int,
    ) -> Replicated: ...


def simulate(
    replicator: Replicator,
    rehearsal: Rehearsal,
    blueprints: tuple[Blueprint, ...],
    type_: ResultType,
    size: tuple[float, float],
    changes: tuple[ir.Value, ir.Value],
    target: float | None,
) -> Answer:
    replicates, seed = map(int, size)
    planned = [blueprint.changed(*changes) for blueprint in blueprints]

    @cache
    def at(value: float) -> Findings:
        worlds = {own.study.name: own.solved(value).world(rehearsal.columns) for own in planned}
        found = replicator(rehearsal, worlds, type_.null, replicates, seed)
        if not found.units:
            raise SpecError(*found.refusal)
        notes = tuple(dict.fromkeys(note for world in worlds.values() for note in world.notes))
        return _findings(found, replicates, seed, notes)

    if target is None:
        return [at(np.nan)]
    unknown = next(filter(None, (blueprint.unknown for blueprint in planned)))
    return [_solved(at, unknown.name, target, planned[0])]


def _findings(found: Replicated, replicates: int, seed: int, notes: Notes) -> Findings:
    tally, units = found.tally, found.units
    untested = (tally.mean("tested")[0] == 0) & (tally.mean("estimated")[0] > 0)
    power = tally.share("rejected", replicates)
    power = changed(power, lambda members: np.where(untested, np.nan, members)[:, None])
    cautions = {UNTESTED: untested, NO_TRUTH: tally.count("truth") == 0}
    failed = tuple(
        f"Counted as not significant, {count:,} of {replicates * len(units):,} estimates "
        f"failed: {reason}"
        for reason, count in found.failures.most_common(3)
    )

    def support() -> Iterator[Figure]:
        for quantity, estimate in performance(tally, replicates).items():
            yield from (own for own in figures(quantity, units, estimate) if own.value is not None)

    return Findings(
        units=units,
        estimate=replace(power, cautions={note: own[:, None] for note, own in cautions.items()}),
        method=f"{replicates:,} replicates from seed {seed}; SEs are Monte Carlo errors",
        improvement=np.ones(len(units)),
        notes=lambda: [failed + notes] * len(units),
        support=support,
        assumptions=found.assumptions,
    )


def _solved(
    at: Callable[[float], Findings], name: str, target: float, blueprint: Blueprint
) -> Findings:
    def power(value: float) -> float:
        estimate = at(value).estimate.value
        assert estimate is not None
        if len(estimate) > 1:
            raise SpecError(simulation.one_target(len(estimate)))
        return float(np.nan_to_num(estimate[0, 0]))

    value = se = np.nan
    if name == "cases":
        schedule = blueprint.study.schedule
        value = solving.fewest(power, target, int((schedule and schedule.get("clusters")) or 2))
    else:
        sign = -1 if blueprint.study.improvement == "decrease" else 1
        value, slope = solving.smallest(name, power, target, sign * _typical_size(blueprint))
        se = float(np.nan_to_num(at(value).estimate.se).item()) / slope  # type: ignore[arg-type]
    reached = at(value)
    return replace(
        reached,
        quantity=name if name == "cases" else "effect",
        estimate=Estimate(np.full((1, 1), value), np.full((1, 1), se)),
        method=f"solved for {100 * target:g}% power; {reached.method}",
        support=lambda: (figure("power", reached.units[0], reached.estimate), *reached.support()),
    )


def _typical_size(blueprint: Blueprint) -> float:
    variance = next(
        (own.value for own in blueprint.study.population if own.name == "var(error)"), None
    )
    if isinstance(variance, float):
        return float(np.sqrt(variance))
    return float(np.nanstd(blueprint.data.outcomes)) if blueprint.data else 1.0
