"""Checks of a model's residuals."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.figures.exhibits import Chart, ChartPanel, Scale
from sclang.routines.exhibits.predictions import Prediction
from sclang.routines.exhibits.sessions import Sessions
from sclang.routines.exhibits.sketches import MOST_POINTS, Sketch, of_split, scale_over, trace
from sclang.tables.units import Unit

RESIDUAL = "Standardised residual"
EXTREMES = 5
READING = (
    "Against the fitted values they should form an even band about zero, and against normal "
    "quantiles follow the line."
)
THINNED = f" About {MOST_POINTS:,} points are drawn, among them the most extreme."


def of_sessions(
    unit: Unit, fits: Sequence[tuple[Sessions, Prediction]], time: Scale
) -> Iterator[Sketch]:
    fits = [(own, fit) for own, fit in fits if np.isfinite(fit.residuals).all()]
    if not fits:
        return
    parts = [
        (fit.residuals, fit.fitted, own.time[fit.sessions], own.treated[fit.sessions])
        for own, fit in fits
    ]
    residuals, fitted, times, treated = map(np.concatenate, zip(*parts, strict=True))
    follows = np.flatnonzero(
        np.concatenate([np.r_[False, np.diff(f.sessions) == 1] for _, f in fits])
    )
    panels = [
        *_panels(fitted, residuals, treated),
        _scatter("Against time", time, times, residuals, treated),
    ]
    if len(follows):
        before = residuals[follows - 1]
        x = _symmetric("Previous residual", before)
        panels.append(_scatter("Lag 1", x, before, residuals[follows], treated[follows]))
    caption = (
        f"Residuals from the fitted lines{of_split(unit)}. {READING} A curve against time suggests "
        "a trend that the model lacks. A slope at lag 1 is autocorrelation, which matters if the "
        f"model has independent errors.{THINNED * (len(residuals) > MOST_POINTS)}"
    )
    yield Sketch(
        (*unit[1:3], "residuals"), caption, Chart(tuple(panels), ("Treatment", "Baseline"))
    )


def of_regression(unit: Unit, fitted: Floats, residuals: Floats, treated: Mask | None) -> Sketch:
    caption = f"Residuals from the least squares regression{of_split(unit)}. {READING}"
    panels = _panels(fitted, residuals, np.ones(len(fitted), bool) if treated is None else treated)
    chart = Chart(panels, () if treated is None else ("Treatment", "Control"))
    return Sketch((*unit[1:3], "residuals"), caption + THINNED * (len(fitted) > MOST_POINTS), chart)


def _panels(fitted: Floats, residuals: Floats, treated: Mask) -> tuple[ChartPanel, ChartPanel]:
    order = np.argsort(residuals, kind="stable")
    quantiles = np.empty(len(order))
    quantiles[order] = special.ndtri((np.arange(len(order)) + 0.5) / len(order))
    ends = quantiles[order[[0, -1]]]
    x = _symmetric("Normal quantile", ends)
    normal = _scatter("Normal quantiles", x, quantiles, residuals, treated)
    line = trace(ends, ends * residuals.std() + residuals.mean())
    x = scale_over("Fitted value", (fitted.min(), fitted.max()))
    return (
        _scatter("Against fitted values", x, fitted, residuals, treated),
        ChartPanel(normal.title, normal.x, normal.y, (line,), normal.points),
    )


def _scatter(title: str, x: Scale, across: Floats, residuals: Floats, treated: Mask) -> ChartPanel:
    kept = _sample(residuals)
    groups = enumerate((kept[treated[kept]], kept[~treated[kept]]))
    points = tuple(trace(across[own], residuals[own], at) for at, own in groups if len(own))
    return ChartPanel(title, x, _symmetric(RESIDUAL, residuals), points=points, levels=(0.0,))


def _symmetric(label: str, values: Floats) -> Scale:
    reach = max(float(np.abs(values).max()), 1.0)
    return Scale(label, -reach, reach)


def _sample(residuals: Floats) -> Integers:
    """Evenly through the ranks, so that the cloud keeps its shape, and the few most extreme."""
    if len(residuals) <= MOST_POINTS:
        return np.arange(len(residuals))
    order = np.argsort(residuals, kind="stable")
    ranks = np.linspace(EXTREMES, len(order) - EXTREMES - 1, MOST_POINTS - 2 * EXTREMES)
    return np.r_[order[:EXTREMES], order[ranks.astype(np.intp)], order[-EXTREMES:]]
