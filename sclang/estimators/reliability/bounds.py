"""Sharp bounds on a ratio of two sums of variances, by linear programming."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats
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
        result = self._programme(part, whole, sign, self._limits)
        if not result.success:
            raise ReliabilityError("The variances that matter here are all zero: 0/0 has no value.")
        variances = np.maximum(result.x[:-1], 0)
        return Extreme(float(np.clip(part @ variances / (whole @ variances), 0, 1)), variances)

    def response(self, part: Floats, whole: Floats, sign: int) -> tuple[Floats, Floats] | None:
        """The variances at a bound and their slopes (term, sum); None if they are infinite."""
        # A sum of zero does not show which of its terms would take up an increase.
        limits = self._limits.copy()
        limits[: len(self._values)][self._values == 0] = _NUDGE
        result = self._programme(part, whole, sign, limits)
        if not result.success:
            result = self._programme(part, whole, sign, limits := self._limits)
        if result.x[-1] < _ROUNDING:
            return None
        variances = result.x[:-1] / result.x[-1]
        binding = self._equal | (np.abs(self._rows @ variances - limits) < _ROUNDING)
        free = variances > _ROUNDING
        slopes = np.zeros((len(variances), len(self._values)))
        slopes[free] = np.linalg.pinv(self._rows[np.ix_(binding, free)])[:, : len(self._values)]
        variances += slopes @ (self._limits - limits)[: len(self._values)]
        return variances * self._scale, slopes

    def _programme(self, part: Floats, whole: Floats, sign: int, limits: Floats) -> Any:
        # Charnes and Cooper: rescale the variances so that the whole is 1; the scale comes last.
        rows = np.vstack([np.column_stack([self._rows, -limits]), np.append(whole, 0)])
        right = np.append(np.zeros(len(limits)), 1)
        return _linprog(sign * np.append(part, 0), rows, right, np.append(self._equal, True))

    def _feasible(self, kept: list[int]) -> bool:
        costs = np.zeros(self._rows.shape[1])
        return bool(
            _linprog(costs, self._rows[kept], self._limits[kept], self._equal[kept]).success
        )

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


def _linprog(costs: Floats, rows: Floats, right: Floats, equal: Any) -> Any:
    from scipy.optimize import linprog

    return linprog(
        costs,
        rows[~equal],
        right[~equal],
        rows[equal],
        right[equal],
        method="highs-ds",
        options={"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10},
    )
