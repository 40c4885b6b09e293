"""The estimators of Hedges, Pustejovsky and Shadish for multiple baseline and reversal designs."""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.between_case.moments_covariance import (
    LARGEST_AUTOCORRELATION,
    Moments,
    correlations,
    lag_sums,
    squared_form_trace,
)
from sclang.estimators.between_case.moments_layout import (
    Groups,
    MomentLayoutError,
    Obstacle,
    Runs,
    paired_phases,
)
from sclang.estimators.panel import Panel


class Parts(NamedTuple):
    """A cell is one phase of one case. `position` and `share` are those of each row in its cell."""

    cells: Runs
    position: Integers
    share: Floats
    groups: Groups
    pooling: Floats
    contrast: Floats
    total: Floats


def contrast_and_total(panel: Panel, clock: Integers, outcomes: Floats, reversal: bool) -> Parts:
    """The parts of the uncorrected ratio. Reversal designs align cases by position in the phase."""
    cells, phase_number = paired_phases(panel)
    rows = len(outcomes)
    if len(cells.sizes) == rows:
        raise MomentLayoutError(Obstacle.SHORT_SERIES)
    treated = panel.treated[panel.observed]
    position = np.arange(rows) - cells.starts[cells.label]
    if reversal:
        slot = (2 * phase_number + treated) * cells.sizes.max() + position
        groups = Groups.of(slot, int(panel.case[-1]) + 1)
    else:
        groups = Groups.of(2 * clock + treated, 2)
    pooling = np.full(len(groups.runs.sizes), 1 / (len(groups.rows) - len(groups.runs.sizes)))
    share = 1 / cells.sizes[cells.label]
    contrast = (2 * treated - 1) * share * (2 / len(cells.sizes))
    total = groups.weighted_squares(pooling, outcomes)
    return Parts(cells, position, share, groups, pooling, contrast, total)


def hps_moments(
    panel: Panel, cases: Runs, clock: Integers, outcomes: Floats, errors: str, reversal: bool
) -> Moments:
    parts = contrast_and_total(panel, clock, outcomes, reversal)
    cells, position, share, groups, pooling, contrast, total = parts
    rows, batch = outcomes.shape
    residuals = cells.centred(outcomes)
    squares = np.einsum("rb,rb->b", residuals, residuals)
    phi = np.zeros(batch)
    if errors == "ar1":
        phi = _autocorrelation(residuals, squares, cells, cells if reversal else cases)
    cell_means = lag_sums(cells, position if reversal else clock, lambda row, _: [share[row]])
    within = squares / (rows - cell_means.sums[0] @ correlations(errors, phi, cell_means.lags))
    within_share = np.minimum(within / total, 1)

    effect = lag_sums(cases, clock, lambda first, second: [contrast[first] * contrast[second]])
    by_lag = 1 - within_share * (1 - correlations(errors, phi, effect.lags))
    trace = squared_form_trace(
        groups,
        pooling,
        cases.label,
        clock,
        lambda _early, _late, lag: by_lag[effect.lags.searchsorted(lag)],
        batch,
    )
    return Moments(
        numerator=contrast @ outcomes,
        numerator_variance=total * (effect.sums[0] @ by_lag),
        total_variance=total,
        df=1 / trace,
        autocorrelation=phi,
        within_variance=within,
        residual_variance=squares / rows,
    )


def _autocorrelation(residuals: Floats, squares: Floats, cells: Runs, chains: Runs) -> Floats:
    """Yule-Walker over successive rows of a chain, plus its bias under independence."""
    linked = chains.label[1:] == chains.label[:-1]
    products = linked @ (residuals[1:] * residuals[:-1])
    bias = (1 - 1 / cells.sizes).sum() / (len(residuals) - len(cells.sizes))
    return np.minimum(products / squares + bias, LARGEST_AUTOCORRELATION)
