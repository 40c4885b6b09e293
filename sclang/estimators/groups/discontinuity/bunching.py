"""McCrary's test for a jump in the density of the running variable at the cutoff."""

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.estimate import Estimate, qualify
from sclang.estimators.groups.discontinuity.design import Design, distinct
from sclang.estimators.groups.discontinuity.sides import variance
from sclang.estimators.groups.result import figure, inferred

# A quartic and its residual variance need six bins.
_LEAST_BINS = 6
_LEAST_REACH = 3.0


def bunching(design: Design, confidence: float) -> Estimate:
    """The log of the density just above the cutoff over the density just below."""
    bins = _binned(design)
    counts = [np.bincount(side) for side in bins]
    if min(map(len, counts)) < _LEAST_BINS:
        return _untestable(design)
    reach = max(sum(map(_reach, counts)) / 2, _LEAST_REACH)
    densities, influence = [], []
    for side, count in zip(bins, counts, strict=True):
        weights = _edge_weights(len(count), reach)
        density = float(weights @ count)
        if density <= 0:
            return _untestable(design)
        densities.append(density)
        influence.append(weights[side] / density)
    spread = variance(np.concatenate([-influence[0], influence[1]]), design.cluster)
    return inferred(np.log(densities[1] / densities[0]), np.sqrt(spread), confidence)


def _binned(design: Design) -> tuple[Integers, Integers]:
    """Each row's bin on its side, counted from the cutoff."""
    offset, edge = design.offset, 0.0
    width = 2 * offset.std(ddof=1) / np.sqrt(len(offset))
    gaps = np.diff(distinct(offset))
    step = gaps.min()
    # On a grid, such as whole scores, every bin must hold equally many possible values.
    if step > 1e-6 * width and np.abs(gaps / step - np.rint(gaps / step)).max() < 1e-6:
        width = step * np.ceil(width / step)
        edge = offset[design.below] % step
        edge = 0.0 if step - edge < 1e-6 * step else edge
        edge += step / 2 if offset[design.below - 1] == 0 else -step / 2
    bins = (np.abs(offset - edge) / width).astype(np.intp)
    return bins[: design.below], bins[design.below :]


def _reach(counts: Integers) -> float:
    """McCrary's rule of thumb for the bandwidth, in bins, from a quartic through the histogram."""
    size = len(counts)
    powers = np.vander(np.linspace(-1, 1, size), 5, increasing=True)
    coefficients = np.linalg.solve(powers.T @ powers, powers.T @ counts)
    noise = np.square(counts - powers @ coefficients).sum() / (size - 5)
    curvature = powers[:, :3] @ (coefficients[2:] * [2, 6, 12]) * (2 / (size - 1)) ** 2
    roughness = curvature @ curvature
    if roughness < 1e-20 * counts.max() ** 2 / size**3:
        return size
    return min(3.348 * (noise * size / roughness) ** 0.2, size)


def _edge_weights(size: int, reach: float) -> Floats:
    """What each bin adds to the height at the cutoff of a line with a triangular kernel."""
    middle = np.arange(size) + 0.5
    kernel = np.maximum(1 - middle / reach, 0)
    first, second = kernel @ middle, kernel @ middle**2
    return kernel * (second - first * middle) / (kernel.sum() * second - first**2)


def _untestable(design: Design) -> Estimate:
    sentence = (
        f"`{design.cutoff.running}` has too few values near the cutoff to test for bunching. "
        "Look at its histogram instead."
    )
    return qualify(figure(np.nan), {}, {sentence: np.ones(1, dtype=bool)})
