"""Log ratios from a quasi-likelihood model of each series (Pustejovsky 2013, chapter 6)."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.estimators import trends
from sclang.estimators.estimate import assembled
from sclang.routines.case_level.pairs import Pairs, alike
from sclang.routines.findings import Answer, Figure, Notes, figures
from sclang.routines.horizon import Declared, find_horizon
from sclang.tables.observations import Observations
from sclang.tables.times import Clock
lazy from sclang.routines.exhibits.predictions import Comparison, Predictions, of_series

DEFAULT_VARIANCES = {"log": "poisson", "logit": "binomial"}

EARLY_FOLLOW_UP = (
    "`follow_up` is less than one occasion, so it comes before the first treated session. It is "
    "B - A on the data's own time scale."
)


class Fitting(NamedTuple):
    """How to fit a series. The gradual model `counts_observations`; the others measure time."""

    fit: Callable[..., trends.SeriesFit]
    variance: str | None
    method: str
    counts_observations: bool = False


def independent(formula: ir.Formula, variance: str | None, dispersion: str, se: str) -> Fitting:
    options = _options(formula, dispersion)
    errors = "robust" if se == "robust" else "model-based"
    method = f"{options['dispersion']} dispersion, {errors} errors for independent observations"
    return Fitting(partial(trends.fit_trend, robust=se == "robust", **options), variance, method)


def serial(formula: ir.Formula, variance: str | None, dispersion: str, estimator: Any) -> Fitting:
    options = _options(formula, dispersion)
    method = f"{options['dispersion']} dispersion, latent AR(1) variation, {estimator} estimator"
    return Fitting(partial(trends.fit_serial, estimator=estimator, **options), variance, method)


def gradual(variance: str | None) -> Fitting:
    return Fitting(trends.fit_gradual, variance, "gradual effects", counts_observations=True)


def _options(formula: ir.Formula, dispersion: str) -> dict[str, Any]:
    return {
        "model": trends.MeanModel(formula.uses("trend"), formula.uses("treatment_trend")),
        "dispersion": "separate" if formula.errors.get("by_phase") else dispersion,
    }


def fit(
    pairs: Pairs, link: Any, fitting: Fitting, times: Declared | None, confidence: float
) -> Answer:
    """`times` are None where the effect does not depend on the time in treatment."""
    data = pairs.data
    variance: Any = fitting.variance or DEFAULT_VARIANCES[link]
    family = trends.Family(link, variance)
    studies = (data.whole or data).splits()
    timings = {unit: _timing(studies[unit], times, fitting) for unit in data.splits()}
    own = [timings[unit.split] for unit in pairs.units]
    stretches = [pairs.rows[places] for places in alike(pairs.owners)]
    # Series that share their schedule are fitted as one batch.
    schedules: dict[tuple[object, ...], list[int]] = {}
    for at, (timing, rows) in enumerate(zip(own, stretches, strict=True)):
        layout = (column[rows].tobytes() for column in (data.time, data.treated, data.observed))
        schedules.setdefault((timing.clock, timing.elapsed, *layout), []).append(at)
    fits = []
    for members in schedules.values():
        timing, rows = own[members[0]], stretches[members[0]]
        time = timing.clock.occasions(data.time[rows], np.zeros_like(rows))
        outcomes = np.hstack([data.outcomes[stretches[at]] for at in members])
        options = {"follow_up": timing.elapsed, "confidence": confidence}
        fits.append(
            (np.array(members), fitting.fit(time, data.treated[rows], outcomes, family, **options))
        )

    def support() -> Iterator[Figure]:
        if times:
            yield from (
                Figure("follow_up", *pair) for pair in zip(pairs.units, follow_up, strict=True)
            )
        for name in dict.fromkeys(*fit.supporting for _, fit in fits):
            parts = [
                (members, fit.supporting[name]) for members, fit in fits if name in fit.supporting
            ]
            yield from figures(name, pairs.units, assembled(parts, len(own), 1))

    def predictions(recorded: Observations) -> Predictions:
        comparisons = (
            Comparison(stretches[at], own[at].clock, own[at].elapsed, fit, member)
            for members, fit in fits
            for member, at in enumerate(members.tolist())
        )
        return of_series(data, comparisons, family, recorded)

    effects = [(members, fit.effect) for members, fit in fits]
    follow_up = [timing.follow_up for timing in own]
    return pairs.answer(
        assembled(effects, len(own), pairs.batch),
        f"quasi-likelihood, {link} link, {variance} variance, {fitting.method}; "
        f"{100 * confidence:g}% t interval",
        lambda: [timing.notes for timing in own],
        support,
        follow_up=np.array(follow_up) if times else None,
        predictions=predictions,
    )


class _Timing(NamedTuple):
    """`follow_up` is on the study's own time scale, and `elapsed` is the same in occasions."""

    clock: Clock
    follow_up: float
    elapsed: float
    notes: Notes


def _timing(study: Observations, times: Declared | None, fitting: Fitting) -> _Timing:
    clock = study.clock
    notes: Notes = ()
    if clock.step != 1:
        notes = (f"One occasion is {clock.step:g} on the time scale; trends are per occasion.",)

    if times is None or not study.treated.any():
        return _Timing(clock, 1, 1, notes)
    if (follow_up := times[0]) is not None:
        elapsed = follow_up if fitting.counts_observations else follow_up / clock.step
        notes += (EARLY_FOLLOW_UP,) * (elapsed < 1 - 1e-9)
        return _Timing(clock, follow_up, elapsed, notes)
    horizon = find_horizon(study, times)
    span = horizon.end - horizon.start
    elapsed = span / clock.step
    follow_up = elapsed if fitting.counts_observations else span
    same = f", the same as `follow_up = {follow_up:g}`" * (follow_up != span)
    note = (
        f"This is the effect after B - A = {span:g} in treatment (A = {horizon.start:g}, "
        f"B = {horizon.end:g}){same}. Set `follow_up` to choose another time."
    )
    return _Timing(clock, follow_up, elapsed, (note, *notes))
