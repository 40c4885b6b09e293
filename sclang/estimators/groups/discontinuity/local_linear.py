"""The local linear estimate of the effect at the cutoff, with robust bias-corrected inference."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.discontinuity.bandwidth import optimal_bandwidths
from sclang.estimators.groups.discontinuity.checks import checked, require_jump
from sclang.estimators.groups.discontinuity.design import Cutoff, arranged
from sclang.estimators.groups.discontinuity.sides import (
    Kernel,
    LocalErrors,
    Polynomial,
    Side,
    Window,
    count_clusters,
    variance,
)
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure, inferred

_FEW_ROWS = 50
_FEW_VALUES = 10
_FEW_CLUSTERS = 20


def local_linear(
    columns: Columns,
    outcome: str,
    cutoff: Cutoff,
    *,
    received: str | None = None,
    bandwidth: float | None = None,
    kernel: Kernel = "triangular",
    se: LocalErrors = "hc2",
    cluster: NDArray[Any] | None = None,
    confidence: float = 0.95,
) -> GroupFit:
    """The effect has the conventional value and error, and the bias-corrected interval and test.

    `received` names the treatment taken, as 0 or 1. The design is fuzzy if it breaks the rule.
    """
    if bandwidth is not None and not 0 < bandwidth < np.inf:
        raise GroupError(
            f"The bandwidth is {bandwidth:g}. Give a positive distance in the units of "
            f"`{cutoff.running}`, or none to have it chosen."
        )
    if se not in ("nn", "hc0", "hc1", "hc2", "hc3"):
        raise GroupError(
            f"A local fit has no {se} errors. Use robust ones, or fit a global polynomial."
        )
    design = arranged(columns, outcome, cutoff, received, cluster)
    sides = Side(design, "below", kernel), Side(design, "above", kernel)
    width, bias_width = (bandwidth, bandwidth) if bandwidth else optimal_bandwidths(design, sides)
    jump = _Jump(sides, width, bias_width, se, confidence)
    supporting: dict[Key, Estimate] = {
        ("bandwidth", None): figure(width),
        ("bias_bandwidth", None): figure(bias_width),
        **{("rows", side.name): figure(side.within(width)) for side in sides},
    }
    conventional, corrected = jump.of(design.sign * design.outcome)
    if design.received is not None:
        first_stage = jump.of(design.sign * design.received)
        supporting["outcome_jump", None] = _reported(conventional, corrected)
        supporting["treatment_jump", None] = _reported(*first_stage)
        size = require_jump(design, jump.value(design.received))
        ratio = jump.value(design.outcome) / size
        # The ratio's error and bias are, to first order, those of the jump in this response.
        conventional, corrected = jump.of((design.outcome - ratio * design.received) / size, ratio)
    supporting["conventional", None], supporting["bias_corrected", None] = conventional, corrected
    method = (
        f"{design.kind} discontinuity; local linear, {kernel} kernel, "
        f"{'given' if bandwidth else 'MSE-optimal'} bandwidth; robust bias-corrected interval, "
        f"{se.upper() if cluster is None else 'CR1'} errors"
    )
    effect = cautioned(_reported(conventional, corrected), *_scarcity(sides, width))
    return checked(design, GroupFit(effect, supporting, method), confidence)


class _Jump:
    """Above minus below at the cutoff, for any response."""

    def __init__(
        self,
        sides: Sequence[Side],
        width: float,
        bias_width: float,
        se: LocalErrors,
        confidence: float,
    ) -> None:
        self._confidence = confidence
        self._windows = [Window(side, max(width, bias_width), se) for side in sides]
        self._lines = [Polynomial(window, width, 1) for window in self._windows]
        self._curves = [Polynomial(window, bias_width, 2) for window in self._windows]
        plain = [line.weights[0] for line in self._lines]
        corrected = [
            weights - weights @ curve.powers[2] * curve.weights[2]
            for weights, curve in zip(plain, self._curves, strict=True)
        ]
        self._plain = np.concatenate([-plain[0], plain[1]])
        self._corrected = np.concatenate([-corrected[0], corrected[1]])
        # Joined, so that a cluster with rows on both sides counts once.
        clusters = [window.cluster for window in self._windows if window.cluster is not None]
        self._cluster = np.concatenate(clusters) if clusters else None
        self._df = None
        if self._cluster is not None:
            self._df = max(count_clusters(self._cluster[self._plain != 0]) - 1, 1)

    def value(self, response: Floats) -> float:
        return float(self._plain @ np.concatenate([w.part(response) for w in self._windows]))

    def of(self, response: Floats, origin: float = 0) -> tuple[Estimate, Estimate]:
        """The conventional and the bias-corrected estimate, each plus `origin`."""
        parts = [window.part(response) for window in self._windows]

        def estimate(weights: Floats, fits: Sequence[Polynomial]) -> Estimate:
            noise = np.concatenate(list(map(Window.noise, self._windows, parts, fits, strict=True)))
            error = np.sqrt(variance(weights * noise, self._cluster))
            value = origin + float(weights @ np.concatenate(parts))
            return inferred(value, error, self._confidence, self._df)

        return estimate(self._plain, self._lines), estimate(self._corrected, self._curves)


def _reported(conventional: Estimate, corrected: Estimate) -> Estimate:
    return replace(corrected, value=conventional.value, se=conventional.se)


def _scarcity(sides: Sequence[Side], width: float) -> list[str]:
    cautions = []
    for side in sides:
        rows = side.within(width)
        if rows < _FEW_ROWS:
            cautions.append(
                f"Fewer than {_FEW_ROWS} rows lie within the bandwidth on one side of the cutoff, "
                "so the interval may be too narrow."
            )
        elif np.searchsorted(side.values, side.distance[rows - 1]) + 1 < _FEW_VALUES:
            cautions.append(
                f"`{side.running}` takes fewer than {_FEW_VALUES} values within the bandwidth on "
                "one side, so the estimate leans on the straight line reaching to the cutoff."
            )
        if side.cluster is not None and count_clusters(side.cluster[:rows]) < _FEW_CLUSTERS:
            cautions.append(
                f"Fewer than {_FEW_CLUSTERS} clusters lie within the bandwidth on one side of the "
                "cutoff, so the interval may be too narrow."
            )
    return cautions
