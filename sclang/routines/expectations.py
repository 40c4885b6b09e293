"""What scores and overlap indices average to in a declared population."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sclang.diagnostics import SpecError, refusals
from sclang.estimators import streams
from sclang.estimators.between_case.terms import Term
from sclang.estimators.estimate import Estimate, assembled
from sclang.estimators.streams.overlap import normal_overlap
from sclang.routines.findings import Answer, Figure, Findings, figure
from sclang.routines.simulation.blueprints import Blueprint
from sclang.routines.simulation.normal import Normal
from sclang.routines.simulation.streams import Recorder, Streams
from sclang.tables.units import Unit

CONDITIONS = ("baseline", "treatment")
VARYING = (
    "The sessions of this population differ through trends, random terms or serial dependence, so "
    "there is no exact expectation. Use `simulate(pnd())`, and read its `mean`."
)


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

    def means(quantity: str) -> list[float]:
        truth: Any = source.truth(quantity)
        values = truth[0][recorder.rows, 0]
        return [values[own].mean() if own.any() else np.nan for own in (~treated, treated)]

    def support() -> Iterator[Figure]:
        for at, own in enumerate(units):
            if _is_steady(source):
                found = streams.outcome_variance(source.conditions[at], recorder.procedure)
                scaled = None if found.value is None else found.value * recorder.multiplier**2
                yield figure("variance", own, Estimate(scaled, failures=found.failures))
            yield Figure("prevalence", own, float(means("prevalence")[at]))
            yield Figure("incidence_per_minute", own, float(60 * means("incidence")[at]))

    method = "exact mean of an equilibrium alternating renewal process"
    estimate = Estimate(np.array(means("score"))[:, None])
    return Findings(units, estimate, method, np.zeros(2), lambda: [(source.note,)] * 2, support)


def _is_steady(source: Streams) -> bool:
    return not source.drift.any() and not source.variances.any()


def overlap(blueprint: Blueprint, replicates: float, seed: float) -> Answer:
    """For each series, since the expectations depend on the length of its baseline."""
    world: Any = blueprint.world()
    answer = []
    for source in world.sources.values():
        layout = source.layout
        counts = np.bincount(
            (2 * layout.series + layout.treated)[layout.observed], minlength=2 * len(layout.units)
        )
        for at, (unit, lengths) in enumerate(
            zip(layout.units, counts.reshape(-1, 2).tolist(), strict=True)
        ):
            if not all(lengths):
                raise refusals.lacks_condition(str(unit), CONDITIONS[lengths.index(0)])
            found = _overlap(source, at, (lengths[0], lengths[1]), int(replicates), int(seed))
            parts = [(np.array([place]), estimate) for place, estimate in enumerate(found)]
            method = "exact" if found.pnd.se is None else f"{replicates:,.0f} simulated series"
            units = [unit._replace(term=index) for index in found._fields]
            notes = [(source.note,)] * 3
            answer.append(Findings(units, assembled(parts, 3, 1), method, np.ones(3), notes.copy))
    return answer


def _overlap(
    source: Normal | Streams, series: int, lengths: tuple[int, int], replicates: int, seed: int
) -> streams.ExpectedOverlap:
    sign = source.layout.measurement.improvement[series]
    if isinstance(source, Streams) and _is_steady(source):
        row = source.layout.starts[series]
        procedure = next(own.procedure for own in source.recorders if row in own.rows)
        try:
            return streams.expected_overlap(
                np.random.default_rng(seed),
                *source.conditions,
                procedure,
                lengths,
                increase=sign > 0,
                replicates=replicates,
            )
        except streams.StreamError as problem:
            raise SpecError(refusals.from_sentences(str(problem))) from None
    if isinstance(source, Normal):
        population, effect = source.population, Term(treatment=1)
        varying = {term for level in population.random for term in level.terms}
        dependent = population.autocorrelation or population.moving_average
        if set(population.fixed) <= {Term(), effect} and varying <= {Term()} and not dependent:
            spread, treated_spread = np.sqrt(population.error_variances)
            shift = sign * population.fixed.get(effect, 0.0) / spread
            return normal_overlap(shift, treated_spread / spread, lengths[0])
    raise SpecError(refusals.from_sentences(VARYING))
