"""The regularised MSE-optimal common bandwidth of Calonico, Cattaneo and Titiunik (`mserd`)."""

from collections.abc import Sequence

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.groups.discontinuity.design import Design
from sclang.estimators.groups.discontinuity.sides import Polynomial, Side, Window, variance
from sclang.estimators.groups.result import GroupError

# Normal-reference constants of the pilot bandwidth.
_PILOT = {"triangular": 2.576, "uniform": 1.843}
# With this share of repeated values on a side, the pilot fits reach ten different values.
_REPEATED = 0.2
_LEAST_VALUES = 7
_JUST_PAST = 1 + 1e-7


def optimal_bandwidths(design: Design, sides: Sequence[Side]) -> tuple[float, float]:
    """The bandwidths of the estimate and of its bias.

    Each of three steps balances the variance of one derivative's jump against its squared bias,
    which it estimates at the bandwidth of the step before.
    """
    for side in sides:
        if len(side.values) < _LEAST_VALUES:
            raise GroupError(
                f"`{side.running}` takes only {len(side.values)} different values {side.name} "
                f"the cutoff, and choosing a bandwidth needs {_LEAST_VALUES}. Give a bandwidth, "
                "or fit a global polynomial."
            )
    widest = max(side.values[-1] for side in sides)
    repeated = any(len(side.values) <= (1 - _REPEATED) * len(side.distance) for side in sides)

    def bounded(bandwidth: float, values: int) -> float:
        least = max(side.values[:values][-1] for side in sides) * _JUST_PAST
        return float(max(min(bandwidth, widest), least))

    quartiles = np.quantile(design.offset, [0.25, 0.75], method="averaged_inverted_cdf")
    spread = min(design.offset.std(ddof=1), (quartiles[1] - quartiles[0]) / 1.349)
    rule = _PILOT[sides[0].kernel] * spread * sum(len(side.values) for side in sides) ** -0.2
    pilot = bounded(rule, 10 if repeated else 6)
    windows = [Window(side, pilot, "nn") for side in sides]

    def step(order: int, derivative: int, earlier: Sequence[float], regularise: bool) -> float:
        below, above = (
            _error_terms(window, design.outcome, pilot, order, derivative, reach, regularise)
            for window, reach in zip(windows, earlier, strict=True)
        )
        # Distance runs backwards below the cutoff, which turns the sign of odd derivatives.
        squared_bias = (above[1] - (-1) ** derivative * below[1]) ** 2 + above[2] + below[2]
        if squared_bias == 0:
            return np.inf
        ratio = (2 * derivative + 1) * (above[0] + below[0]) / (2 * (order + 1 - derivative))
        return pilot * (ratio / squared_bias) ** (1 / (2 * order + 3))

    whole = [side.values[-1] * _JUST_PAST for side in sides]
    third = bounded(step(3, 3, whole, regularise=False), 10 if repeated else 6)
    bias = bounded(step(2, 2, [third] * 2, regularise=True), 4)
    return bounded(step(1, 0, [bias] * 2, regularise=True), 4), bias


def _error_terms(
    window: Window,
    outcome: Floats,
    pilot: float,
    order: int,
    derivative: int,
    reach: float,
    regularise: bool,
) -> tuple[float, float, float]:
    """A coefficient's variance and bias at the pilot bandwidth, and thrice the bias's variance."""
    fit = Polynomial(window, pilot, order)
    weights = fit.weights[derivative]
    own = variance(weights * window.noise(window.part(outcome), fit), window.cluster)
    wider = Window(window.side, reach, "nn")
    higher, response = Polynomial(wider, reach, order + 1), wider.part(outcome)
    bias = weights @ (window.distance / reach) ** (order + 1) * higher.weights[-1]
    doubt = variance(bias * wider.noise(response, higher), wider.cluster) if regularise else 0
    return own, bias @ response, 3 * doubt
