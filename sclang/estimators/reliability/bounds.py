"""Sharp bounds on a ratio of two sums of variances, by linear programming."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import linprog

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.reliability.components import Claim, Components, written_sum
from sclang.estimators.reliability.terms import ReliabilityError, listed

_ROUNDING = 1e-9
_NUDGE = 1e-6


class ContradictionError(ReliabilityError):
    """No variances satisfy both the known sums and the claims, which `names` lists."""


class Extreme(NamedTuple):
    """A bound, and variances that attain it, up to a common factor."""

    ratio: float
    variances: Floats


class Region:
    """The variances, none negative, that agree with one member's sums and with the claims."""

    def __init__(self, known: Components, member: int, claims: Sequence[Claim]) -> None:
        self._known, self._claims = known, claims
        self._values = known.values[:, member]
        self._scale = self._values.max() or 1.0
        for claim in claims:
            if not np.isfinite([claim.value, *claim.weights.values()]).all():
                raise ReliabilityError(f"The claim {claim} needs finite numbers.", str(claim))
        signs = np.array([1] * len(known.sums) + [-1 if c.relation == ">=" else 1 for c in claims])
        rows = [known.row(weights) for weights in (*known.sums, *(c.weights for c in claims))]
        self._rows = np.array(rows) * signs[:, None]
        self._limits = np.array([*self._values, *(c.value for c in claims)]) * signs / self._scale
        self._equal = np.array([True] * len(known.sums) + [c.relation == "==" for c in claims])
        if not self._feasible(list(range(len(rows)))):
            raise self._contradiction()

    def extreme(self, part: Floats, whole: Floats, sign: int) -> Extreme:
        """The least (`sign` 1) or greatest (-1) value of part / whole."""
        solution = self._programme(part, whole, sign, self._limits)
        if solution is None:
            raise ReliabilityError("The variances that matter here are all zero: 0/0 has no value.")
        variances = solution[:-1]
        return Extreme(float(np.clip(part @ variances / (whole @ variances), 0, 1)), variances)

    def span(self, weights: Floats) -> tuple[float, float]:
        """The least and the greatest value of a sum of variances, with no weight negative."""
        ends = [_linprog(s * weights, self._rows, self._limits, self._equal) for s in (1, -1)]
        low, high = (np.inf if x is None else float(weights @ x * self._scale) for x in ends)
        return (low, low) if high - low < _ROUNDING * self._scale else (low, high)

    def response(self, part: Floats, whole: Floats, sign: int) -> tuple[Floats, Floats] | None:
        """The variances at a bound and their slopes (term, sum); None if they are infinite."""
        # A sum of zero does not show which of its terms would take up an increase.
        limits = self._limits.copy()
        limits[: len(self._values)][self._values == 0] = _NUDGE
        solution = self._programme(part, whole, sign, limits)
        if solution is None:
            solution = self._programme(part, whole, sign, limits := self._limits)
        if solution is None or solution[-1] < _ROUNDING:
            return None
        variances = solution[:-1] / solution[-1]
        binding = self._equal | (np.abs(self._rows @ variances - limits) < _ROUNDING)
        free = variances > _ROUNDING
        slopes = np.zeros((len(variances), len(self._values)))
        slopes[free] = np.linalg.pinv(self._rows[np.ix_(binding, free)])[:, : len(self._values)]
        variances += slopes @ (self._limits - limits)[: len(self._values)]
        return variances * self._scale, slopes

    def _programme(self, part: Floats, whole: Floats, sign: int, limits: Floats) -> Floats | None:
        # Charnes and Cooper: rescale the variances so that the whole is 1; the scale comes last.
        rows = np.vstack([np.column_stack([self._rows, -limits]), np.append(whole, 0)])
        right = np.append(np.zeros(len(limits)), 1)
        return _linprog(sign * np.append(part, 0), rows, right, np.append(self._equal, True))

    def _feasible(self, kept: list[int]) -> bool:
        costs = np.zeros(self._rows.shape[1])
        return _linprog(costs, self._rows[kept], self._limits[kept], self._equal[kept]) is not None

    def _contradiction(self) -> ContradictionError:
        """Name a set of statements that conflict, none of which can be spared."""
        kept = list(range(len(self._rows)))
        for index in kept.copy():
            if not self._feasible(others := [other for other in kept if other != index]):
                kept = others
        count = len(self._values)
        claims = [str(self._claims[index - count]) for index in kept if index >= count]
        sums = [
            f"{written_sum(self._known.sums[index])} = {self._values[index]:.4g}"
            for index in kept
            if index < count
        ]
        return ContradictionError(
            f"No variances of zero or more satisfy {listed([*claims, *sums])}. "
            f"Change or remove {'a claim' if claims else 'one of these sums'}.",
            *claims,
        )


def _linprog(costs: Floats, rows: Floats, right: Floats, equal: Mask) -> Floats | None:
    """The cheapest solution with nothing negative, if there is one."""
    # Most claims leave no choice, and then the solver, slow to import and to start, is spared.
    if np.count_nonzero(equal) >= len(costs):
        only, _, rank, _ = np.linalg.lstsq(rows[equal], right[equal], rcond=1e-7)
        only[only < 1e-14 * only.max()] = 0
        excess = rows @ only - right
        if rank == len(costs) and (np.where(equal, abs(excess), excess) < 1e-12).all():
            return only.astype(float)
    result = linprog(
        costs,
        rows[~equal],
        right[~equal],
        rows[equal],
        right[equal],
        method="highs-ds",
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
    return None if result.status or result.x is None else np.maximum(result.x, 0)
