"""Power and the other figures of a simulation, or the value at which power reaches a target."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from sclang import ir
from sclang.diagnostics import Diagnostic, SpecError, simulation
from sclang.diagnostics.phrases import counted
from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate, changed, qualify
from sclang.estimators.monte_carlo import Tally, performance
from sclang.identification.estimands import ResultType
from sclang.lowering.plan import Rehearsal
from sclang.routines.findings import Answer, Figure, Findings, Notes, figure, figures, set_aside
from sclang.routines.simulation import solving
from sclang.routines.simulation.blueprints import Blueprint, World
from sclang.routines.simulation.schedules import smallest_schedule
from sclang.tables.units import Unit

UNTESTED = "This result has no interval or test, so it has no power."
MEAN_INSTEAD = "This result has no test of no effect, so its mean is shown in place of power."
NO_TRUTH = "The population gives this result no true value, so there is no bias or coverage."
MOST_REASONS = 3


class Replicated(NamedTuple):
    """`failures` counts the replicates in which a unit failed for a reason.

    `refusals` say why a unit had no estimates in a whole batch.
    """

    units: list[Unit]
    tally: Tally
    failures: Counter[tuple[Unit, str]]
    assumptions: Notes
    refusals: dict[Unit, tuple[Diagnostic, ...]]


class Replicator(Protocol):
    def __call__(
        self,
        rehearsal: Rehearsal,
        worlds: Mapping[str, World],
        null: float | None,
        replicates: int,
        seed: int,
        loses_sessions: bool,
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

    schedules = [own.study.schedule for own in planned if own.study.schedule]
    loses_sessions = any(schedule.get("missing") for schedule in schedules)

    @cache
    def at(value: float) -> Answer:
        worlds = {own.study.name: own.solved(value).world(rehearsal.columns) for own in planned}
        found = replicator(rehearsal, worlds, type_.null, replicates, seed, loses_sessions)
        notes = tuple(dict.fromkeys(*world.notes for world in worlds.values()))
        seen = {*found.units, *(unit.split for unit in found.units)}
        refused = set_aside({unit: why for unit, why in found.refusals.items() if unit not in seen})
        return ([_findings(found, replicates, seed, notes)] if found.units else []) + refused

    if target is None:
        return at(np.nan)
    return [_solved(at, target, next(own for own in planned if own.unknown))]


def _findings(found: Replicated, replicates: int, seed: int, notes: Notes) -> Findings:
    tally, units = found.tally, found.units
    supporting = performance(tally, replicates)
    estimated = tally.mean("estimated")[0] > 0
    untested = (tally.mean("tested")[0] == 0) & estimated
    quantity, cautions = None, {UNTESTED: untested}
    headline = tally.share("rejected", replicates)
    headline = changed(headline, lambda members: np.where(untested, np.nan, members))
    if untested.any() and (untested == estimated).all():
        quantity, headline, cautions = "mean", supporting.pop("mean"), {MEAN_INSTEAD: untested}
    cautions[NO_TRUTH] = tally.count("truth") == 0
    reasons = _reasons(found)
    failures: dict[str, Mask] = {}
    for at in np.flatnonzero(~estimated):
        sentence = " ".join(["Every replicate failed.", *(why for why, _ in reasons[at][:1])])
        failures.setdefault(sentence, np.zeros(len(units), bool))[at] = True
    counted_as = "Left out of the mean" if quantity else "Counted as not significant"

    def unit_notes() -> Iterator[Notes]:
        for own, some in zip(reasons, estimated, strict=True):
            failed = (
                f"{counted_as}, {count:,} of {replicates:,} replicates failed: {reason}"
                for reason, count in own[: MOST_REASONS * some]
            )
            yield (*failed, *notes)

    def support() -> Iterator[Figure]:
        for name, estimate in supporting.items():
            yield from (own for own in figures(name, units, estimate) if own.value is not None)

    return Findings(
        units=units,
        estimate=changed(qualify(headline, cautions, failures), lambda members: members[:, None]),
        method=f"{counted(replicates, 'replicate')} from seed {seed}; SEs are Monte Carlo errors",
        improvement=np.ones(len(units)),
        notes=unit_notes,
        support=support,
        assumptions=found.assumptions,
        quantity=quantity,
    )


def _reasons(found: Replicated) -> list[list[tuple[str, int]]]:
    """Why each unit failed, or its whole study did, and how often; the commonest first."""
    by_unit: defaultdict[Unit, Counter[str]] = defaultdict(Counter)
    for (unit, reason), count in found.failures.items():
        by_unit[unit][reason] = count
    whole = {unit: by_unit[unit] for unit in found.refusals}
    return [
        (by_unit[unit] | whole.get(unit.split, Counter())).most_common() for unit in found.units
    ]


def _solved(at: Callable[[float], Answer], target: float, blueprint: Blueprint) -> Findings:
    def tried(value: float) -> Findings:
        first = at(value)[0]
        if (count := sum(len(findings.units) for findings in at(value))) > 1:
            raise SpecError(simulation.one_target(count))
        if first.refusal:
            raise SpecError(*first.refusal.diagnostics)
        if first.quantity:
            raise SpecError(simulation.no_power())
        return first

    def too_small_to_test(value: float) -> bool:
        counts = isinstance(blueprint.unknown, ir.Binding)
        return counts and value < solving.SURELY_TESTABLE and bool(at(value)[0].quantity)

    def power(value: float) -> float:
        if too_small_to_test(value):
            return 0.0
        return _nan_as_zero(tried(value).estimate.value)

    unknown, study = blueprint.unknown, blueprint.study
    assert unknown is not None
    name, short = unknown.name, None
    value = se = np.nan
    is_group = study.data and not study.phases
    if isinstance(unknown, ir.Binding):
        assert study.schedule is not None
        least = smallest_schedule(study.schedule, name)
        most = solving.MOST_PEOPLE if is_group else solving.LARGEST_COUNT
        value = solving.fewest(name, power, target, least, most)
        short = tried(value - 1.0) if value > least and not too_small_to_test(value - 1.0) else None
    else:
        sign = -1 if study.improvement == "decrease" else 1
        size = _three_errors(tried(0.0)) if is_group else _typical_size(blueprint)
        value, slope = solving.smallest(name, power, target, sign * size)
        se = _nan_as_zero(tried(value).estimate.se) / slope
    reached = tried(float(value))
    (unit,) = reached.units

    def support() -> Iterator[Figure]:
        yield figure("power", unit, reached.estimate)
        if short:
            yield figure("power_with_one_fewer", unit, replace(short.estimate, cautions={}))
        yield from reached.support()

    return replace(
        reached,
        quantity=name if isinstance(unknown, ir.Binding) else "effect",
        estimate=Estimate(np.full((1, 1), value), np.full((1, 1), se)),
        method=f"`{name}` solved for {100 * target:g}% power; {reached.method}",
        support=support,
    )


def _three_errors(null: Findings) -> float:
    """A group design's `effect` is on the result's own scale, which only its scatter shows."""
    return 3 * (next((own.value for own in null.support() if own.quantity == "rmse"), None) or 1)


def _typical_size(blueprint: Blueprint) -> float:
    variance = next(
        (own.value for own in blueprint.study.population if own.name == "var(error)"), None
    )
    if isinstance(variance, float):
        return float(np.sqrt(variance))
    fitted = blueprint.data and not blueprint.study.has_streams
    return float(np.nanstd(blueprint.data.outcomes)) if fitted else 1.0


def _nan_as_zero(figure: Floats | None) -> float:
    assert figure is not None
    return float(np.nan_to_num(figure).item())
