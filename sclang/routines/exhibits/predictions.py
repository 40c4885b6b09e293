"""What a single-case model predicts for each session, with and without treatment."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.between_case.likelihood import HierarchicalFit, empirical_bayes
from sclang.estimators.between_case.terms import observed_exposure
from sclang.estimators.trends import Family, MeanModel, SeriesFit
from sclang.estimators.trends.series import Series
from sclang.routines.horizon import Horizon
from sclang.routines.panels import Cases
from sclang.routines.scales import ceiling
from sclang.tables.observations import Observations
from sclang.tables.times import Clock
from sclang.tables.units import Unit


class Prediction(NamedTuple):
    """For some sessions of one series, by their places in it, on the scale as recorded.

    `residuals` are standardised, and NaN where the fit is exact.
    """

    sessions: Integers
    fitted: Floats
    untreated: Floats
    residuals: Floats


class Predictions(NamedTuple):
    """A series has one prediction for each comparison made in it. `source` ends a sentence."""

    series: dict[Unit, list[Prediction]]
    source: str
    times: tuple[float, ...] = ()


def of_hierarchy(cases: Cases, fit: HierarchicalFit, horizon: Horizon) -> Predictions:
    """Each unit's own coefficients, applied to its sessions and to the same sessions untreated."""
    study, panel = cases.observations, cases.panel
    source = "the hierarchical model, with each case's own (empirical Bayes) coefficients"
    if fit.failed[0]:
        return Predictions({}, source)
    level, coefficients = list(empirical_bayes(fit, fit.centre).items())[-1]
    own = np.hstack(list(coefficients.values()))[panel.units(level)[panel.observed]]
    seen = observed_exposure(panel, fit.centre, 0.0 if fit.decay is None else float(fit.decay[0]))
    none = np.zeros(len(own))
    never = replace(seen, treatment=none, treatment_trend=none, decaying=none)
    fitted, untreated = ((each.matrix(list(coefficients)) * own).sum(1) for each in (seen, never))
    variances = fit.mixed.parameters[panel.treated[panel.observed] * int(fit.model.by_phase), 0]
    residuals = (cases.outcomes[:, 0] - fitted) / np.sqrt(variances)
    rows = np.flatnonzero(panel.observed)
    columns = rows - study.starts[study.series[rows]], fitted, untreated, residuals
    parts = zip(*(np.split(c, rows.searchsorted(study.starts[1:-1])) for c in columns), strict=True)
    series = {unit: [Prediction(*part)] for unit, part in zip(study.units, parts, strict=True)}
    marked = cases.model.depends_on_times or len(horizon.defaults) < 2
    return Predictions(series, source, (horizon.start, horizon.end) * marked)


class Comparison(NamedTuple):
    """`rows` of the data that are one `member` of a fit, whose effect is after `elapsed`."""

    rows: Integers
    clock: Clock
    elapsed: float
    fit: SeriesFit
    member: int


def of_series(
    data: Observations, comparisons: Iterator[Comparison], family: Family, recorded: Observations
) -> Predictions:
    found: dict[Unit, list[Prediction]] = {}
    places, tops = {unit: at for at, unit in enumerate(recorded.units)}, ceiling(data)
    for own in comparisons:
        if own.fit.effect.value is None or np.isnan(own.fit.effect.value[own.member]):
            continue
        at, rows = data.series[own.rows[0]], own.rows[data.observed[own.rows]]
        occasions = own.clock.occasions(data.time[own.rows], np.zeros_like(own.rows))
        series = Series.ordered(occasions, data.treated[own.rows], data.outcomes[own.rows])
        outcomes, (predictor, untreated, count) = series.outcomes[:, 0], _predictors(series, own)
        fitted = family.fitted(predictor, outcomes)
        inverse = np.exp if family.link == "log" else special.expit
        means = np.array([fitted.mean, inverse(np.minimum(untreated, 300))])
        # The model saw proportions, perhaps of the behaviour's absence.
        sessions, top = rows - data.starts[at], np.nan_to_num(tops[at], nan=1)
        scores = recorded.outcomes[recorded.starts[places[data.units[at]]] + sessions, 0]
        means = top * (means if np.allclose(scores, top * outcomes) else 1 - means)
        pearson = fitted.residual / np.sqrt(fitted.variance)
        spread = np.sqrt(pearson @ pearson / max(len(rows) - count, 1))
        residuals = (
            np.abs(pearson) * np.sign(scores - means[0]) / (spread if spread > 1e-7 else np.nan)
        )
        found.setdefault(data.units[at], []).append(
            Prediction(sessions, means[0], means[1], residuals)
        )
    return Predictions(found, f"each series' own model, with a {family.link} link")


def _predictors(series: Series, own: Comparison) -> tuple[Floats, Floats, int]:
    """On the link scale, as fitted and untreated; and the number of parameters."""
    estimates = {"effect": own.fit.effect, **own.fit.supporting}
    value = {name: e.value[own.member] for name, e in estimates.items() if e.value is not None}
    if "decay" in value:  # Swan and Pustejovsky (2018)
        decay, exposure = value["decay"], series.treated.astype(float)
        for at in range(1, len(exposure)):
            exposure[at] += decay * exposure[at - 1]
        reached = own.elapsed if decay > 1 - 1e-7 else (1 - decay**own.elapsed) / (1 - decay)
        change = value["effect"] * exposure[series.observed] / reached
        return value["level"] + change, np.full(len(change), value["level"]), 3
    model = MeanModel("trend" in value, "treatment_trend" in value)
    parts = model.design(series)[..., 0] * [value[term] for term in model.terms]
    without = [term in ("level", "trend") for term in model.terms]
    return parts.sum(axis=1), parts[:, without].sum(axis=1), len(model.terms)
