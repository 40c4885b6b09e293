"""Lines that are not parallel: effects at a point, Johnson-Neyman boundaries and bands."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import ROBUST, Inference, arms, variables
from sclang.estimators.groups.least_squares import INTERCEPT, Columns, LinearFit
from sclang.estimators.groups.result import GroupFit, Key, cautioned, figure

type Point = float | Literal["overall_mean", "treated_mean", "center_of_accuracy"]

_BAND = {"minimum": 0, "lower_quartile": 0.25, "median": 0.5, "upper_quartile": 0.75, "maximum": 1}


def conditional_effect(
    data: Columns,
    outcome: str,
    predictor: str,
    moderator: str,
    covariates: Sequence[str] = (),
    *,
    at: Point = "overall_mean",
    inference: Inference = ROBUST,
) -> GroupFit:
    """The effect of a group, or of a unit of any predictor, at one value of a moderator."""
    response, columns = variables(data, outcome, predictor, moderator, *covariates)
    cause, values, confidence = columns[predictor], columns[moderator], inference.confidence
    two_groups = at == "treated_mean" or bool(((cause == 0) | (cause == 1)).all())
    treated = arms(predictor, cause) if two_groups else None
    seen = [values] if treated is None else [values.compress(treated), values.compress(~treated)]
    mean, product = values.mean(), f"{predictor} x {moderator}"
    share, ordered = cause.mean(), np.sort(values)
    columns[product] = (cause - share) * (values - mean)
    fit = inference.regressors(data, columns).fit(response)
    level, tilt = fit.direction({predictor: 1.0}), fit.direction({product: 1.0})
    places = {"overall_mean": mean, "center_of_accuracy": mean - level @ tilt / (tilt @ tilt)}
    supporting: dict[Key, Estimate] = {
        ("slope_difference", None): fit.coefficient(product, confidence),
        ("intercept_difference", None): fit.contrast({predictor: 1, product: -mean}, confidence),
        ("crossing_point", None): figure(
            mean - fit[predictor] / fit[product] if fit[product] else np.nan
        ),
        ("center_of_accuracy", None): figure(places["center_of_accuracy"]),
    }
    if treated is not None:
        places["treated_mean"] = seen[0].mean()
        for arm, code in (("control", 0), ("treated", 1)):
            weights = {moderator: 1, product: code - share}
            supporting["slope", arm] = fit.contrast(weights, confidence)
    point = places[at] if isinstance(at, str) else at
    supporting["at", None] = figure(point)
    contrast = {predictor: 1, product: point - mean}
    effect = fit.contrast(contrast, confidence)
    supporting["simultaneous", None] = _simultaneous(effect, confidence)
    ranks = [fraction * (len(values) - 1) for fraction in _BAND.values()]
    quantiles = np.interp(ranks, np.arange(len(values)), ordered)
    for name, place in zip(_BAND, quantiles.tolist(), strict=True):
        supporting["band_at", name] = figure(place)
        weights = {predictor: 1, product: place - mean}
        supporting["band", name] = _simultaneous(fit.contrast(weights, confidence), confidence)
    df = min(fit.degrees({predictor: 1}), fit.degrees({product: 1}))
    for prefix, count in (("", 1), ("simultaneous_", 2)):
        critical = count * float(special.fdtri(count, df, confidence))
        for name, found in _boundaries(fit, predictor, product, critical, mean, ordered).items():
            supporting[prefix + name, None] = found
    effect = cautioned(effect, *_beyond(point, moderator, seen))
    return GroupFit(effect, supporting, inference.describe("non-parallel lines"))


def moderation(
    data: Columns,
    outcome: str,
    predictor: str,
    moderator: str,
    covariates: Sequence[str] = (),
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The change in the predictor's effect for each unit of the moderator."""
    lines = conditional_effect(data, outcome, predictor, moderator, covariates, inference=inference)
    supporting = {**lines.supporting, ("effect_at_mean", None): lines.effect}
    return GroupFit(supporting.pop(("slope_difference", None)), supporting, lines.method)


def fitted_line(
    data: Columns, outcome: str, predictor: str, *, at: float, inference: Inference = ROBUST
) -> GroupFit:
    """The height of one regression line at a point, with its Working-Hotelling band."""
    response, columns = variables(data, outcome, predictor)
    fit = inference.regressors(data, columns).fit(response)
    contrast = {INTERCEPT: 1, predictor: at}
    effect = fit.contrast(contrast, inference.confidence)
    return GroupFit(
        cautioned(effect, *_beyond(at, predictor, [columns[predictor]])),
        {("simultaneous", None): _simultaneous(effect, inference.confidence)},
        inference.describe("least squares"),
    )


def _beyond(point: float, name: str, seen: list[Floats]) -> list[str]:
    if all(values.min() <= point <= values.max() for values in seen):
        return []
    where = " in one of the groups" if len(seen) > 1 else ""
    return [f"The point lies outside the values of `{name}` seen{where}, so this extrapolates."]


def _simultaneous(point: Estimate, confidence: float) -> Estimate:
    """An interval and test that hold for the whole line at once: the multiplier is sqrt(2F)."""
    assert point.value is not None and point.se is not None and point.df is not None
    margin = np.sqrt(2 * special.fdtri(2, point.df, confidence)) * point.se
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = special.fdtrc(2, point.df, (point.value / point.se) ** 2 / 2).astype(float)
    ends = point.value - margin, point.value + margin
    return Estimate(point.value, point.se, point.df, *ends, p_value, cautions=point.cautions)


def _boundaries(
    fit: LinearFit, predictor: str, product: str, critical: float, mean: float, ordered: Floats
) -> dict[str, Estimate]:
    """The roots of D(x)^2 = c Var D(x), each saying on which side the effect is significant."""
    places = [fit.names.index(predictor), fit.names.index(product)]
    line = fit.coefficients[places]
    form = line[:, None] * line - critical * fit.covariance[places][:, places]
    (constant, half), (_, square) = form.tolist()
    discriminant = half * half - square * constant
    roots = np.full(2, np.nan)
    if fit.regressors.se != "classical" and fit.is_blind({product: 1}):
        reading = "There are no boundaries, because a slope rests on a single row or cluster."
    elif discriminant <= 0 or square == 0:
        where = "every" if constant > 0 else "no"
        reading = f"There are no boundaries: the effect is significant at {where} value."
    else:
        roots = mean + np.sort((np.array([-1, 1]) * discriminant**0.5 - half) / square)
        side = "outside" if square > 0 else "between"
        reading = f"The effect is significant {side} the two boundaries."
    found = {}
    for name, root in zip(("lower_boundary", "upper_boundary"), roots, strict=True):
        unseen = root < ordered[0] or root > ordered[-1]
        notes = ["This boundary lies outside the observed values."] if unseen else []
        found[name] = cautioned(figure(root), reading, *notes)
    return found
