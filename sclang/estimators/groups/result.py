"""The one shape in which group designs answer, and the one way in which they refuse."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import SupportsFloat

import numpy as np

from sclang.estimators.estimate import Estimate, wald

# A quantity, and the column, path or level that it concerns, if any.
type Key = tuple[str, str | None]


@dataclass(frozen=True)
class GroupFit:
    """Every estimate has arrays of length one and carries its own cautions.

    `notes` say how to read the effect, and cast no doubt on it.
    """

    effect: Estimate
    supporting: Mapping[Key, Estimate]
    method: str
    notes: tuple[str, ...] = field(default=(), kw_only=True)


class GroupError(ValueError):
    """The data allow no answer. The text is "Cause. Remedy." and names the columns."""


def not_finite(what: str) -> GroupError:
    return GroupError(f"{what} has missing or infinite values. Correct or leave out those rows.")


def figure(
    value: SupportsFloat, p_value: SupportsFloat | None = None, df: SupportsFloat | None = None
) -> Estimate:
    """A number without a standard error: a description, or a test statistic."""
    return Estimate(
        np.array([value], dtype=float),
        df=None if df is None else np.array([df], dtype=float),
        p_value=None if p_value is None else np.array([p_value], dtype=float),
    )


def inferred(
    value: float, se: float, confidence: float, df: SupportsFloat | None = None
) -> Estimate:
    """A number with its symmetric interval and test: Student's t, or normal without `df`."""
    degrees = None if df is None else np.array([df], dtype=float)
    return wald(np.array([value], dtype=float), np.array([se], dtype=float), confidence, degrees)


def cautioned(estimate: Estimate, *sentences: str) -> Estimate:
    if not sentences:
        return estimate
    added = {sentence: np.array([True]) for sentence in sentences}
    return replace(estimate, cautions={**estimate.cautions, **added})


def listed(names: Iterable[str]) -> str:
    """Column names as a message shows them: `a`, `b` and `c`."""
    *others, last = (f"`{name}`" for name in names)
    return f"{', '.join(others)} and {last}" if others else last
