"""Taking named columns from a data set, and the choice of errors that every method shares."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.least_squares import ROUNDING, Columns, Errors, Regressors
from sclang.estimators.groups.result import GroupError, figure, not_finite


@dataclass(frozen=True)
class Inference:
    """`cluster` names a column of labels, and turns hc0 to hc3 into CR0 to CR3."""

    se: Errors = "hc2"
    cluster: str | None = None
    confidence: float = 0.95

    def labels(self, data: Columns) -> NDArray[Any] | None:
        return None if self.cluster is None else labels(data, self.cluster)

    def regressors(self, data: Columns, columns: Columns) -> Regressors:
        return Regressors(columns, se=self.se, cluster=self.labels(data))

    def clustered_by(self, name: str | None) -> Inference:
        """These errors, clustered by `name` unless a cluster is already declared."""
        return replace(self, cluster=self.cluster or name)

    def describe(self, method: str) -> str:
        if self.se == "classical":
            return f"{method}, classical errors"
        if self.cluster is None:
            return f"{method}, {self.se.upper()} errors"
        return f"{method}, CR{self.se[-1]} errors by {self.cluster}"


ROBUST = Inference()


def finite(data: Columns, name: str) -> Floats:
    try:
        values = np.asarray(data[name], dtype=float)
    except TypeError, ValueError:
        raise GroupError(
            f"`{name}` holds text where numbers are needed. Code it as numbers."
        ) from None
    if not len(values):
        raise GroupError(f"`{name}` has no rows to analyse. Check which rows are left out.")
    if not np.isfinite(values).all():
        raise not_finite(f"`{name}`")
    return values


def numbers(data: Columns, *names: str) -> dict[str, Floats]:
    """The named columns, each finite and each in one role."""
    taken: dict[str, Floats] = {}
    for name in names:
        if name in taken:
            raise GroupError(f"`{name}` is given two roles in one model. Name it only once.")
        taken[name] = finite(data, name)
    return taken


def variables(data: Columns, outcome: str, *names: str) -> tuple[Floats, dict[str, Floats]]:
    """An outcome that varies, and the other named columns."""
    columns = numbers(data, outcome, *names)
    return varying(outcome, columns.pop(outcome)), columns


def is_constant(values: Floats) -> bool:
    return bool(values.max() - values.min() <= ROUNDING * abs(values[0]))


def varying(name: str, values: Floats) -> Floats:
    if is_constant(values):
        raise GroupError(
            f"`{name}` has the same value in every row used, so there is nothing to compare. "
            "Check that it is the right column."
        )
    return values


def labels(data: Columns, name: str) -> NDArray[Any]:
    column = np.asarray(data[name])
    if column.dtype.kind == "f":
        return finite(data, name)
    return column.astype(str) if column.dtype.kind == "O" else column


def indicator(name: str, values: Floats) -> Mask:
    ones = values == 1
    if np.count_nonzero(ones) != np.count_nonzero(values):
        raise GroupError(f"`{name}` has values other than 0 and 1. Code its two levels as 0 and 1.")
    return ones


def arms(name: str, values: Floats) -> Mask:
    """The treated rows of a column that is 1 for treated and 0 for control, and has both."""
    treated = indicator(name, values)
    if treated.all() or not treated.any():
        raise GroupError(
            f"`{name}` has no {'control' if treated.any() else 'treated'} rows, so the groups "
            "cannot be compared. Check the group labels, and which rows are left out."
        )
    return treated


def without(columns: Columns, *names: str) -> dict[str, Floats]:
    return {name: column for name, column in columns.items() if name not in names}


def probe(compute: Callable[[], Estimate]) -> Estimate:
    """A supporting figure. If the data cannot give it, it says why, and the effect stands."""
    try:
        return compute()
    except GroupError as error:
        return replace(figure(np.nan), failures={str(error): np.ones(1, dtype=bool)})


def value_of(estimate: Estimate) -> float:
    assert estimate.value is not None
    return float(estimate.value[0])


def rejects(estimate: Estimate, confidence: float) -> bool:
    return estimate.p_value is not None and bool(estimate.p_value[0] < 1 - confidence)
