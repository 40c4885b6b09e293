"""Outcomes that come from recording simulated streams of behaviour."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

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
_NODES = 12  # for averaging over a latent normal variable


class Recorder(NamedTuple):
    """The rows that one procedure records, and what puts its result on their declared scale."""

    procedure: streams.Procedure
    multiplier: float
    rows: Integers


@dataclass(frozen=True, eq=False)
class Streams:
    """Arrays have an entry for duration and one for interim time.

    `drift` is what trends add to the log mean of each row, and `untreated_drift` the same without
    treatment. `variances` are those of the latent variation between sessions.
    """

    layout: Observations
    conditions: tuple[streams.Stream, streams.Stream]
    recorders: list[Recorder]
    drift: Floats
    untreated_drift: Floats
    variances: Floats
    autocorrelation: float
    note: str
    _truths: dict[str, Truth | None] = field(default_factory=dict)

    def draw(self, rng: np.random.Generator, batch: int) -> Outcomes:
        layout = self.layout
        time = layout.clock.occasions(layout.time, layout.series)
        factors = []
        for drift, variance in zip(self.drift, self.variances, strict=True):
            logs = drift[:, None] - variance / 2  # The latent factor has a mean of 1.
            if variance:
                latent = serial_deviations(rng, time, layout.series, self.autocorrelation, batch)
                logs = logs + np.sqrt(variance) * latent
            factors.append(np.exp(logs))
        scores = np.empty((len(time), batch))
        for (procedure, multiplier, rows), treated in product(self.recorders, (0, 1)):
            if len(own := rows[layout.treated[rows] == treated]):
                stream, shape = self.conditions[treated], (len(own), batch)
                own_factors = (factor[own] for factor in factors)
                scores[own] = multiplier * streams.simulate_outcomes(
                    rng, stream, procedure, shape, *own_factors
                )
        return Outcomes(scores, self.truth)

    def truth(self, quantity: str) -> Truth | None:
        if quantity not in self._truths:
            found = None
            if quantity != "error_variance":
                untreated = self._means(quantity, self.conditions[0], self.untreated_drift)
                treated = self._means(quantity, self.conditions[1], self.drift)
                found = (
                    np.where(self.layout.treated, treated, untreated)[:, None],
                    untreated[:, None],
                )
            self._truths[quantity] = found
        return self._truths[quantity]

    def _means(self, quantity: str, stream: streams.Stream, drift: Floats) -> Floats:
        """Each row's value, averaged over the latent variation."""
        grids = [np.polynomial.hermite_e.hermegauss(_NODES if own else 1) for own in self.variances]
        logs = [
            np.sqrt(own) * nodes - own / 2
            for (nodes, _), own in zip(grids, self.variances, strict=True)
        ]
        weights = np.outer(grids[0][1], grids[1][1]).ravel() / (2 * np.pi)
        factors = np.exp(
            drift[..., None] + np.reshape(np.meshgrid(*logs, indexing="ij"), (2, 1, -1))
        )
        duration, interim = stream.duration.mean * factors[0], stream.interim.mean * factors[1]
        values = {
            "duration": duration,
            "interim": interim,
            "incidence": 1 / (duration + interim),
            "prevalence": duration / (duration + interim),
        }.get(quantity, np.empty(duration.shape))
        for procedure, multiplier, rows in self.recorders if quantity == "score" else ():
            values[rows] = multiplier * streams.expected_outcome(
                stream, procedure, *factors[:, rows]
            )
        return values @ weights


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

    stated = "; ".join(f"{name} = {spell(value)}" for name, value in given.items())
    untreated_drift = slopes("trend") * exposure.trend
    try:
        return Streams(
            layout=layout,
            conditions=(stream("baseline"), stream("treatment")),
            recorders=_recorders(layout),
            drift=untreated_drift + slopes("treatment_trend") * exposure.treatment_trend,
            untreated_drift=untreated_drift,
            variances=np.array([given.get(f"var({period})", 0.0) for period in PERIODS]),
            autocorrelation=given.get("autocorrelation", 0.0),
            note=f"Population, in seconds: {stated}.",
        )
    except streams.StreamError as problem:
        raise SpecError(refusals.from_sentences(str(problem))) from None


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
