"""What scores and overlap indices average to in a declared population."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from sclang.diagnostics import refusals
from sclang.estimators import streams
from sclang.estimators.between_case.terms import Term
from sclang.estimators.estimate import Estimate, assembled
from sclang.estimators.streams.overlap import normal_overlap, simulated_overlap
from sclang.routines.findings import Answer, Figure, Findings, figure
from sclang.routines.simulation.blueprints import Blueprint
from sclang.routines.simulation.normal import Normal
from sclang.routines.simulation.streams import Recorder, Streams, explaining_streams
from sclang.tables.units import Unit

CONDITIONS = ("baseline", "treatment")
NONE_LOST = "These are for every planned session; `missing` plays no part."


def outcome(blueprint: Blueprint) -> Answer:
    world: Any = blueprint.world()
    return [
        _expected_scores(source, recorder, _unit(source, recorder))
        for source in world.sources.values()
        for recorder in source.recorders
    ]


def _unit(source: Streams, recorder: Recorder) -> Unit:
    """Where series differ in their recording, the first with this one stands for them."""
    first = source.layout.units[source.layout.series[recorder.rows[0]]]
    return first if len(source.recorders) > 1 else first.split


def _expected_scores(source: Streams, recorder: Recorder, unit: Unit) -> Findings:
    units = [unit._replace(term=condition) for condition in CONDITIONS]
    treated = source.layout.treated[recorder.rows]

    @cache
    def means(quantity: str) -> list[float]:
        values = source.population_means(quantity)[recorder.rows]
        return [values[own].mean() if own.any() else np.nan for own in (~treated, treated)]

    def support() -> Iterator[Figure]:
        for at, own in enumerate(units):
            if steady := _steady(source):
                found = streams.outcome_variance(steady[at], recorder.procedure)
                scaled = None if found.value is None else found.value * recorder.multiplier**2
                yield figure("variance", own, Estimate(scaled, failures=found.failures))
            yield Figure("prevalence", own, float(means("prevalence")[at]))
            yield Figure("incidence_per_minute", own, float(60 * means("incidence")[at]))

    method = "exact mean of an equilibrium alternating renewal process"
    estimate = Estimate(np.array(means("score"))[:, None])
    return Findings(units, estimate, method, np.zeros(2), lambda: [(source.note,)] * 2, support)


@explaining_streams()
@np.errstate(over="ignore")
def _steady(source: Streams) -> list[streams.Stream] | None:
    """The stream of each condition, if all its sessions are alike and independent."""
    if source.spreads or source.variances.any():
        return None
    found = []
    for treated, stream in enumerate(source.conditions):
        logs = source.drift.actual[:, source.layout.treated == treated, 0]
        if (logs != logs[:, :1]).any():
            return None
        found.append(stream.scaled(*np.exp(logs[:, :1]).ravel().tolist()))
    return found


def overlap(blueprint: Blueprint, replicates: float, seed: float) -> Answer:
    """For each series, since the expectations depend on the length of its baseline."""
    world: Any = blueprint.world()
    answer = []
    for source in world.sources.values():
        with explaining_streams():
            each = _overlaps(source, int(replicates), int(seed))
        notes = [(source.note, *[NONE_LOST] * bool(world.missing))] * 3
        for unit, found in zip(source.layout.units, each, strict=True):
            parts = [(np.array([place]), estimate) for place, estimate in enumerate(found)]
            method = "exact" if found.pnd.se is None else f"{replicates:,.0f} simulated series"
            units = [unit._replace(term=index) for index in found._fields]
            answer.append(Findings(units, assembled(parts, 3, 1), method, np.ones(3), notes.copy))
    return answer


def _overlaps(
    source: Normal | Streams, replicates: int, seed: int
) -> list[streams.ExpectedOverlap]:
    layout, rng = source.layout, np.random.default_rng(seed)
    signs, phases = layout.measurement.improvement, []
    for unit, start, end in zip(layout.units, layout.starts, layout.starts[1:], strict=False):
        rows = start + np.flatnonzero(layout.observed[start:end])
        phases.append((rows[~layout.treated[rows]], rows[layout.treated[rows]]))
        for condition, own in zip(CONDITIONS, phases[-1], strict=True):
            if not len(own):
                raise refusals.lacks_condition(str(unit), condition)
    if (independent := _of_independent_sessions(source, rng, replicates)) is None:
        by_row = signs[layout.series, None]
        return simulated_overlap(lambda n: by_row * source.draw(rng, n).scores, phases, replicates)
    procedures = np.zeros(len(layout.time), np.intp)
    for at, recorder in enumerate(source.recorders if isinstance(source, Streams) else ()):
        procedures[recorder.rows] = at
    return [
        independent((len(before), len(after)), sign, int(procedures[before[0]]))
        for (before, after), sign in zip(phases, signs.tolist(), strict=True)
    ]


def _of_independent_sessions(
    source: Normal | Streams, rng: np.random.Generator, replicates: int
) -> Callable[[tuple[int, int], float, int], streams.ExpectedOverlap] | None:
    """A function of the phases' lengths, the sign of improvement and the recorder's place."""
    if isinstance(source, Streams):
        if (steady := _steady(source)) is None:
            return None
        return cache(
            lambda lengths, sign, recorder: streams.expected_overlap(
                rng,
                steady[0],
                steady[1],
                source.recorders[recorder].procedure,
                lengths,
                increase=sign > 0,
                replicates=replicates,
            )
        )
    population, effect = source.population, Term(treatment=1)
    varying = {*level.terms for level in population.random}
    dependent = population.autocorrelation or population.moving_average
    if dependent or set(population.fixed) - {Term(), effect} or varying - {Term()}:
        return None
    spread, treated_spread = np.sqrt(population.error_variances)
    shift = population.fixed.get(effect, 0.0) / spread
    return cache(
        lambda lengths, sign, _: normal_overlap(sign * shift, treated_spread / spread, lengths[0])
    )
