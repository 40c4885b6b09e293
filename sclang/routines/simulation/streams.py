"""Outcomes that come from recording simulated streams of behaviour."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from sclang import ir
from sclang.diagnostics import SpecError, refusals
from sclang.estimators import streams
from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.between_case.population import serial_deviations
from sclang.estimators.between_case.terms import observed_exposure
from sclang.ir.spelling import spell
from sclang.routines.panels import panel_of
from sclang.routines.simulation.sources import Outcomes, Truth
from sclang.tables.observations import Observations

PERIODS = ("duration", "interim")
_NODES = 16  # for averaging over a latent normal variable


@contextmanager
def explaining_streams() -> Iterator[None]:
    try:
        yield
    except streams.StreamError as problem:
        raise SpecError(refusals.from_sentences(str(problem))) from None


class Recorder(NamedTuple):
    """The rows that one procedure records, and what puts its result on their declared scale."""

    procedure: streams.Procedure
    multiplier: float
    rows: Integers


class Spread(NamedTuple):
    """A normal deviation that each unit adds to the log mean of a period, in some rows."""

    period: int
    variance: float
    units: Integers
    under_treatment: bool


class Logs(NamedTuple):
    """What is added to the log mean of each period, as (period, row, 1 or member)."""

    actual: Floats
    untreated: Floats


@dataclass(frozen=True, eq=False)
class Streams:
    """`drift` comes from trends and the effect of treatment, and `spreads` from cases that differ.

    `variances` are those of the latent variation between sessions, for duration and interim time.
    """

    layout: Observations
    conditions: tuple[streams.Stream, streams.Stream]
    recorders: list[Recorder]
    drift: Logs
    spreads: list[Spread]
    variances: Floats
    autocorrelation: float
    note: str

    def draw(self, rng: np.random.Generator, batch: int) -> Outcomes:
        logs = self.cases(rng, batch)
        factors = self.sessions(rng, logs, batch)
        scores = np.empty((len(self.layout.time), batch))
        for (procedure, multiplier, rows), treated in product(self.recorders, (0, 1)):
            if len(own := rows[self.layout.treated[rows] == treated]):
                scores[own] = multiplier * streams.simulate_outcomes(
                    rng, self.conditions[treated], procedure, (len(own), batch), *factors[:, own]
                )
        return Outcomes(scores, cache(partial(self._truth, logs)))

    def cases(self, rng: np.random.Generator, batch: int) -> Logs:
        """The drift, and the deviations of newly drawn cases."""
        if not self.spreads:
            return self.drift
        actual, untreated = (own.repeat(batch, axis=-1) for own in self.drift)
        for period, variance, units, under_treatment in self.spreads:
            deviations = np.sqrt(variance) * rng.standard_normal((units[-1] + 1, batch))[units]
            if under_treatment:
                actual[period] += deviations * self.layout.treated[:, None]
            else:
                actual[period] += deviations
                untreated[period] += deviations
        return Logs(actual, untreated)

    @np.errstate(over="ignore")
    def sessions(self, rng: np.random.Generator, logs: Logs, batch: int) -> Floats:
        """What multiplies the lengths of each session, as (period, row, member)."""
        layout = self.layout
        time = layout.clock.occasions(layout.time, layout.series)
        totals = np.broadcast_to(logs.actual, (2, len(time), batch)).copy()
        for total, variance in zip(totals, self.variances, strict=True):
            if variance:
                latent = serial_deviations(rng, time, layout.series, self.autocorrelation, batch)
                total += np.sqrt(variance) * latent - variance / 2  # Its factor has a mean of 1.
        return np.exp(totals)

    def population_means(self, quantity: str) -> Floats:
        """Each row's value, averaged over sessions and cases."""
        between = np.zeros((2, 2))
        for spread in self.spreads:
            between[int(spread.under_treatment) :, spread.period] += spread.variance
        means = [
            self._means(quantity, treated, self.drift.actual, between[treated])[:, 0]
            for treated in (0, 1)
        ]
        return np.where(self.layout.treated, means[1], means[0])

    def _truth(self, logs: Logs, quantity: str) -> Truth | None:
        if quantity == "error_variance":
            return None
        untreated = self._means(quantity, 0, logs.untreated, np.zeros(2))
        treated = self._means(quantity, 1, logs.actual, np.zeros(2))
        return np.where(self.layout.treated[:, None], treated, untreated), untreated

    @explaining_streams()
    @np.errstate(all="ignore")
    def _means(self, quantity: str, treated: int, logs: Floats, between: Floats) -> Floats:
        """Rows by members, averaged over the latent variation and further variances `between`."""
        stream, variances = self.conditions[treated], self.variances + between
        grids = [list(zip(*hermegauss(_NODES if own else 1), strict=True)) for own in variances]
        means = np.zeros(logs.shape[1:])
        for procedure, multiplier, rows in self.recorders:
            own = logs[:, rows]
            changes = np.append(True, (own[:, 1:] != own[:, :-1]).any(axis=(0, 2)))
            total: Any = 0.0
            for (first, weight), (second, other) in product(*grids):
                shifts = np.sqrt(variances) * (first, second) - self.variances / 2
                factors = np.exp(own[:, changes] + shifts[:, None, None])
                if quantity == "score":
                    values = multiplier * streams.expected_outcome(stream, procedure, *factors)
                else:
                    values = behavior(quantity, stream, factors)
                total = total + weight * other / (2 * np.pi) * values
            means[rows] = total[changes.cumsum() - 1]
        return means


def behavior(quantity: str, stream: streams.Stream, factors: Floats) -> Floats:
    """The true duration, interim, incidence or prevalence of sessions with those factors."""
    duration, interim = stream.duration.mean * factors[0], stream.interim.mean * factors[1]
    if quantity in PERIODS:
        return duration if quantity == "duration" else interim
    return (duration if quantity == "prevalence" else 1) / (duration + interim)


def stream_source(layout: Observations) -> Streams:
    """Treatment leaves a period as it was in baseline unless the population says otherwise."""
    given: dict[str, Any] = {own.name: own.value for own in layout.study.population}
    every = replace(panel_of(layout, {}), observed=np.ones(len(layout.time), bool))
    exposure = observed_exposure(every, 0.0)

    def slopes(term: str) -> Floats:
        return np.array([[given.get(f"{period}({term})", 0.0)] for period in PERIODS])

    def stream(condition: str) -> streams.Stream:
        calls = (given.get(f"{p}({condition})") or given[f"{p}(baseline)"] for p in PERIODS)
        return streams.Stream(*map(_distribution, calls))

    stated = "; ".join(
        f"{name} = {f'{value:.4g}' if isinstance(value, float) else spell(value)}"
        for name, value in given.items()
    )
    untreated = slopes("trend") * exposure.trend
    drift = untreated + slopes("treatment_trend") * exposure.treatment_trend
    drift[1] -= given.get("treatment", 0.0) * exposure.treatment  # a log interim ratio
    levels: list[Any] = [own for own in layout.study.population if own.level and own.value]
    spreads = [
        Spread(int("duration" not in own.name), own.value, every.units(own.level), bool(own.terms))
        for own in levels
    ]
    with explaining_streams():
        return Streams(
            layout=layout,
            conditions=(stream("baseline"), stream("treatment")),
            recorders=_recorders(layout),
            drift=Logs(drift[..., None], untreated[..., None]),
            spreads=spreads,
            variances=np.array([given.get(f"var({period})", 0.0) for period in PERIODS]),
            autocorrelation=given.get("autocorrelation", 0.0),
            note=f"Population, in seconds: {stated}.",
        )


def _distribution(call: ir.Call) -> streams.Distribution:
    if call.name == "mixture":
        return streams.Mixture(
            tuple(map(_distribution, call.get("parts").items)), call.get("weights").items
        )
    return getattr(streams, call.name.capitalize())(
        **{own.name: own.value for own in call.arguments}
    )


def procedure_of(name: str, settings: dict[str, float]) -> Any:
    session, intervals = settings.get("session", np.nan), settings.get("intervals", np.nan)
    count: Any = round(intervals) if intervals == intervals else intervals
    if name in ("event_count", "continuous"):
        return (streams.EventCounting if name == "event_count" else streams.ContinuousRecording)(
            session
        )
    if name == "momentary":
        return streams.MomentarySampling(session, count)
    kinds = {
        "partial_interval": streams.PartialInterval,
        "whole_interval": streams.WholeInterval,
        "augmented_interval": streams.AugmentedInterval,
    }
    return kinds[name](settings["active"], float(np.nan_to_num(settings.get("rest", 0.0))), count)


def _recorders(layout: Observations) -> list[Recorder]:
    measurement = layout.measurement
    owners: dict[tuple[Any, float], list[int]] = {}
    for series, at in enumerate(measurement.procedure.tolist()):
        call = measurement.procedures[at]
        settings = {name: float(values[series]) for name, values in measurement.settings.items()}
        multiplier = {"percent": 100, "per_minute": 60 / settings["session"]}.get(
            call.get("scale"), 1
        )
        owners.setdefault((procedure_of(call.name, settings), multiplier), []).append(series)
    return [
        Recorder(*key, np.flatnonzero(np.isin(layout.series, own))) for key, own in owners.items()
    ]
