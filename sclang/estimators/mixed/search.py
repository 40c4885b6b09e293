"""Where to start, so that the maximum found is the highest one.

A coarse grid is scanned in one evaluation. Newton's method starts from its best point, and from
every distant point that is nearly as good: small studies can have rival maxima, for instance
one with a large variance between cases and one with an autocorrelation near 1.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.mixed.algebra import triangle
from sclang.estimators.mixed.deviance import Deviance
from sclang.estimators.mixed.newton import Minimum, minimise

# Values of the search's free parameters: log SD ratios, and the entries of Cholesky factors.
_PHASE_RATIOS = (-1.0, -0.4, 0.0, 0.4, 1.0)
_SIZES = (0.1, 0.4, 0.8, 1.3, 2.0)
_LOPSIDED = 0.8
_TOGETHER = (0.6, 1.7)
_SMALL = 0.15
# Points closer than this in every parameter are taken to lead to the same maximum.
_NEAR = 0.65
# A confirmed minimum is preferred to an unconfirmed one that is lower by less than this.
_TIE = 1e-4


class Grid(NamedTuple):
    errors: Floats
    factors: Floats
    # Every combination of the two, and which pairs of those are near each other.
    points: Floats
    near: Mask


class Starts(NamedTuple):
    members: Integers
    points: Floats


def search(deviance: Deviance, within_share: Floats) -> Minimum:
    """The lowest deviance of each member, whose rounding error grows as `within_share` falls."""
    design = deviance.design
    noise = 2e-15 * design.rows / within_share
    sizes = tuple(stage.size for stage in design.stages)
    grid = _grid(design.errors.by_phase, design.errors.correlation.starts, sizes)
    scanned = np.fmin(deviance.crossed(grid.errors, grid.factors), np.inf)
    # The grid fits less closely, and rivals are more common, the more parameters there are.
    starts = _grid_starts(grid, scanned, margin=len(grid.points))
    found = _best(deviance, [*starts, _wide_starts(grid, within_share)], noise, careful=False)
    if not found.confirmed.all():
        retried = (~found.confirmed).nonzero()[0]
        starts = _grid_starts(grid, scanned[:, retried], margin=np.inf)
        starts.append(Starts(np.arange(len(retried)), found.point[:, retried]))
        again = _best(deviance.only(retried), starts, noise[retried], careful=True)
        found.point[:, retried], found.value[retried], found.confirmed[retried] = again
    return found


def _best(deviance: Deviance, starts: list[Starts], noise: Floats, careful: bool) -> Minimum:
    """Each member's lowest descent. The first starts are one for each member."""
    owners = np.concatenate([start.members for start in starts])
    if len(owners) == len(noise):
        return minimise(deviance, starts[0].points, noise, careful)
    points = np.concatenate([start.points for start in starts], axis=1)
    found = minimise(deviance.only(owners), points, noise[owners], careful)
    order = np.lexsort((found.value - _TIE * found.confirmed, owners))
    best = order[owners[order].searchsorted(starts[0].members)]
    return Minimum(found.point[:, best], found.value[best], found.confirmed[best])


def _grid_starts(grid: Grid, scanned: Floats, margin: float) -> list[Starts]:
    """The lowest point, then well-separated ones within `margin` of it."""
    ceiling = scanned.min(axis=0) + margin
    members, chosen = np.arange(len(ceiling)), scanned.argmin(axis=0)
    starts = [Starts(members, grid.points[:, chosen])]
    for _ in range(2 * len(grid.points)):
        scanned = np.where(grid.near[:, chosen], np.inf, scanned)
        rivalled = (scanned.min(axis=0) < ceiling[members]).nonzero()[0]
        if not len(rivalled):
            break
        scanned, members = scanned[:, rivalled], members[rivalled]
        chosen = scanned.argmin(axis=0)
        starts.append(Starts(members, grid.points[:, chosen]))
    return starts


def _wide_starts(grid: Grid, within_share: Floats) -> Starts:
    """For members whose units differ so much that the grid does not reach their variance."""
    size = np.arcsinh(within_share**-0.5)
    members = (size > _SIZES[-1]).nonzero()[0]
    points = np.zeros((len(grid.points), len(members)))
    points[len(grid.errors) :] = (grid.factors[:, :1] > 0) * size[members]
    return Starts(members, points)


@cache
def _grid(by_phase: bool, correlations: tuple[float, ...], sizes: tuple[int, ...]) -> Grid:
    axes = [axis for axis in (_PHASE_RATIOS * by_phase, correlations) if axis]
    errors, factors = np.array(list(product(*axes))).T, _factors(sizes)
    error_count, factor_count = errors.shape[1], factors.shape[1]
    points = np.vstack([errors.repeat(factor_count, axis=1), np.tile(factors, error_count)])
    near = np.kron(_near(errors), _near(factors)).astype(bool)
    return Grid(errors, factors, points, near)


def _near(points: Floats) -> Mask:
    return (np.abs(points[:, :, None] - points[:, None]) < _NEAR).min(axis=0, initial=True)


def _factors(sizes: tuple[int, ...]) -> Floats:
    """Equal, independent variances; and lopsided ones too, if a level has several terms."""
    entries = [
        (stage, row, column)
        for stage, size in enumerate(sizes)
        for row, column in zip(*triangle(size), strict=True)
    ]
    diagonal = np.array([row == column for _, row, column in entries], dtype=float)
    factors = [size * diagonal for size in _SIZES] if sizes else [diagonal]
    if max(sizes, default=0) > 1:
        for index, (stage, row, column) in enumerate(entries):
            for share in (1.0,) if row == column else (0.7, -0.7):
                factors.append(_SMALL * diagonal)
                factors[-1][entries.index((stage, column, column))] = _LOPSIDED
                factors[-1][index] = share * _LOPSIDED
    for stage in (stage for stage, size in enumerate(sizes) if size > 2):
        # Three or more terms can vary widely together, along a line that fits few cases closely.
        first = entries.index((stage, 0, 0))
        for size, signs in product(_TOGETHER, product((1, -1), repeat=sizes[stage] - 1)):
            factors.append(_SMALL * diagonal)
            factors[-1][first : first + sizes[stage]] = size * np.array([1, *signs])
    return np.array(factors).T
