"""The effect that passes through one mediator, with a percentile bootstrap interval."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import (
    ROBUST,
    Inference,
    arms,
    probe,
    rejects,
    variables,
    without,
)
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.moments import Moments, widening
from sclang.estimators.groups.result import GroupFit, Key, cautioned, figure

# Draws held in memory at once.
_BLOCK = 1 << 16


def mediation(
    data: Columns,
    outcome: str,
    treatment: str,
    mediator: str,
    covariates: Sequence[str] = (),
    *,
    rng: np.random.Generator,
    resamples: int = 2000,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The product of the two paths. Without resamples the interval is the delta method's."""
    response, columns = variables(data, outcome, *covariates, treatment, mediator)
    cause, middle, confidence = columns[treatment], columns[mediator], inference.confidence
    if ((cause == 0) | (cause == 1)).all():
        arms(treatment, cause)
    short = inference.regressors(data, without(columns, mediator))
    first, total = short.fit(middle), short.fit(response)
    second = inference.regressors(data, columns).fit(response)
    moments = Moments({**columns, outcome: response}, short)
    to = moments.slope(mediator, treatment, covariates).widened(widening(first, treatment))
    onward = moments.slope(outcome, mediator, [treatment, *covariates])
    indirect = to * onward.widened(widening(second, mediator))
    effect = first.infer(indirect.value, moments.variance(indirect), {treatment: 1}, confidence)
    product = {f"{treatment} x {mediator}": (cause - cause.mean()) * (middle - middle.mean())}
    spread = (
        (first.residual_squares / total.residual_squares) ** 0.5 if total.residual_squares else 0
    )
    supporting: dict[Key, Estimate] = {
        ("direct", None): second.coefficient(treatment, confidence),
        ("total", None): total.coefficient(treatment, confidence),
        ("to_mediator", None): first.coefficient(treatment, confidence),
        ("from_mediator", None): second.coefficient(mediator, confidence),
        ("interaction", None): probe(
            lambda: (
                inference.regressors(data, {**columns, **product})
                .fit(response)
                .coefficient(next(iter(product)), confidence)
            )
        ),
        # The correlation of the two equations' errors at which the indirect effect would vanish.
        ("confounding_to_nullify", None): figure(second[mediator] * spread),
    }
    if rejects(supporting["interaction", None], confidence):
        effect = cautioned(
            effect,
            f"The slope of `{mediator}` varies with `{treatment}`, so one indirect effect may not "
            "describe everyone.",
        )
    method = inference.describe("product of paths")
    if resamples and effect.se is not None and np.isfinite(effect.se[0]):
        ordered = np.array([*columns.values(), response])
        draws = _resampled_products(ordered, short.cluster, resamples, rng)
        effect = _with_percentiles(effect, draws, confidence)
        method += f", percentile interval from {resamples} resamples"
    return GroupFit(effect, supporting, method)


def _resampled_products(
    columns: Floats, cluster: Integers | None, resamples: int, rng: np.random.Generator
) -> Floats:
    """Columns end with treatment, mediator and outcome. A resample reweights their products."""
    if cluster is None:  # Sorted, so that the order of rows cannot change the interval.
        columns = columns[:, np.lexsort(columns)]
    scale = columns.std(axis=1)
    columns = (columns - columns.mean(axis=1, keepdims=True)) / scale[:, None]
    columns = np.vstack([np.ones(columns.shape[1]), columns])
    size = len(columns)
    left, right = np.triu_indices(size)
    products = columns[left] * columns[right]
    if cluster is not None:
        products = np.array([np.bincount(cluster, row) for row in products])
    units = products.shape[1]
    sums = np.empty((size, size, resamples))
    step = max(_BLOCK // units, 1)
    for start in range(0, resamples, step):
        count = min(step, resamples - start)
        picks = rng.integers(units, size=(count, units))
        picks += np.arange(count)[:, None] * units
        counts = np.bincount(picks.ravel(), minlength=picks.size).reshape(count, units)
        block = products @ counts.T.astype(float)
        sums[left, right, start : start + count] = sums[right, left, start : start + count] = block
    # Elimination leaves in row k the slopes of later columns on column k, given earlier ones.
    for index in range(size - 1):
        pivot = sums[index, index]
        lost = np.inf if index < size - 3 else np.nan  # A lost covariate just drops out.
        slopes = sums[index] / np.where(pivot > 1e-9 * columns.shape[1], pivot, lost)
        sums[index + 1 :] -= sums[index + 1 :, index, None] * slopes
        sums[index] = slopes
    return sums[-3, -2] * sums[-2, -1] * scale[-1] / scale[-3]


def _with_percentiles(effect: Estimate, draws: Floats, confidence: float) -> Estimate:
    kept = draws[np.isfinite(draws)]
    if len(kept) < 0.99 * len(draws):
        effect = cautioned(
            effect, "Over 1% of resamples had no estimate, so the interval may be too narrow."
        )
    if not len(kept):
        return effect
    ends = np.quantile(kept, [(1 - confidence) / 2, (1 + confidence) / 2])
    tail = (min(np.count_nonzero(kept <= 0), np.count_nonzero(kept >= 0)) + 1) / (len(kept) + 1)
    p_value = np.array([min(2 * tail, 1)], dtype=float)
    return replace(effect, df=None, ci_lower=ends[:1], ci_upper=ends[1:], p_value=p_value)
