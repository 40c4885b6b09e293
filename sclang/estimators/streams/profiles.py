"""Maximum likelihood and profile intervals for many sessions, by searches in one dimension.

The likelihood of an interval record often has a plateau, or its peak at an edge, where Newton's
method and Wald intervals fail. Axis 0 is the log odds of prevalence, and axis 1 the log of the
number of events per interval.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special
lazy from scipy.optimize.elementwise import find_minimum, find_root

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.streams.poisson import RecordLikelihood

# The ends stand for the edges of the parameter space. A record whose scores are nearly all alike
# can have two peaks along an axis, which the points between must tell apart.
GRIDS = (
    np.array([-14, -8, -6, -4.5, -3.25, -2, -1, 0, 1, 2, 3.25, 4.5, 6, 8, 14]),
    np.array([-16, -7, -4, -2.75, -1.75, -0.75, 0.25, 1, 1.75, 2.5, 3.25, 4, 5, 6, 8]),
)
# On a plateau, this slight pull sends the search to the side where a peak could be.
_TILT = 1e-6
_IMPOSSIBLE = 1e12
_PRECISION: Any = {"xatol": 1e-4, "xrtol": 0.0}


class Profiles:
    """Deviances of records whose intervals, with their rests, are one unit of time long."""

    def __init__(self, likelihood: RecordLikelihood) -> None:
        self.likelihood = likelihood

    def deviance(self, log_odds: Floats, log_events: Floats, session: Integers) -> Floats:
        log_odds, log_events, session = np.broadcast_arrays(log_odds, log_events, session)  # type: ignore[assignment]
        cycle = np.exp(-log_events)
        means = special.expit(log_odds) * cycle, special.expit(-log_odds) * cycle
        return np.minimum(-2 * self.likelihood.log(*means, session.astype(np.intp)), _IMPOSSIBLE)

    def profile(self, axis: int, held: Floats, session: Integers) -> tuple[Floats, Floats]:
        """With one axis held, the best value on the other and the deviance there."""

        def along(free: Floats, held: Floats, session: Integers) -> Floats:
            return self.deviance(*((free, held) if axis else (held, free)), session)

        return _minimise(along, GRIDS[1 - axis], *np.broadcast_arrays(held, session))

    def peak(self, session: Integers) -> tuple[Floats, Floats]:
        """The estimates as (axis, session), and their deviance."""
        log_odds, _ = _minimise(lambda *where: self.profile(0, *where)[1], GRIDS[0], session)
        log_events, deviance = self.profile(0, log_odds, session)
        return np.array([log_odds, log_events]), deviance

    def at_edges(self, axis: int, session: Integers) -> tuple[Floats, Floats]:
        """The profile as (low or high edge, session)."""
        return self.profile(axis, GRIDS[axis][[0, -1], None], session)

    def limits(
        self, axis: int, estimate: Floats, least: Floats, critical: float, session: Integers
    ) -> Floats:
        """Where the root of the rise in deviance reaches `critical`; infinite if it never does."""

        def overshoot(held: Floats, least: Floats, session: Integers) -> Floats:
            rise = np.maximum(self.profile(axis, held, session)[1] - least, 0)
            return np.arcsinh(np.sqrt(rise)) - np.arcsinh(critical)

        edges = GRIDS[axis][[0, -1], None]
        bracket = np.minimum(edges, estimate), np.maximum(edges, estimate)
        found = find_root(overshoot, bracket, args=(least, session), tolerances=_PRECISION)
        return np.where(found.success, found.x, [[-np.inf], [np.inf]])


def _minimise(
    function: Callable[..., Floats], grid: Floats, *arguments: Floats | Integers
) -> tuple[Floats, Floats]:
    """Refine every dip along a grid. Gives the place and the value of the lowest point."""

    def tilted(place: Floats, *arguments: Floats | Integers) -> Floats:
        return function(place, *arguments) + _TILT * place**2

    column = grid.reshape(-1, *[1] * arguments[0].ndim)
    values = tilted(column, *arguments)
    places = np.broadcast_to(column, values.shape).copy()
    before, *problem = np.nonzero((values[1:-1] < values[:-2]) & (values[1:-1] <= values[2:]))
    if len(before):
        dips = before + 1, *problem
        bracket = grid[before], grid[before + 1], grid[before + 2]
        others = tuple(argument[tuple(problem)] for argument in arguments)
        found = find_minimum(tilted, bracket, args=others, tolerances=_PRECISION)
        better = found.f_x < values[dips]
        places[dips] = np.where(better, found.x, places[dips])
        values[dips] = np.where(better, found.f_x, values[dips])
    place = np.take_along_axis(places, values.argmin(axis=0)[None], axis=0)[0]
    return place, values.min(axis=0) - _TILT * place**2
