"""The one shape in which estimators answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Integers, Mask

type Reasons = Mapping[str, Mask]


# Never changed once made, but not frozen, which would make each several times as slow to create.
@dataclass
class Estimate:
    """One quantity for each member of a batch.

    A field is None where the method never gives it, and NaN for a member where it is undefined.
    A partly identified quantity has bounds, each with its own standard error, and no value.
    `cautions` and `failures` map a sentence for the researcher to the members that it concerns.
    """

    value: Floats | None = None
    se: Floats | None = None
    df: Floats | None = None
    ci_lower: Floats | None = None
    ci_upper: Floats | None = None
    p_value: Floats | None = None
    bound_lower: Floats | None = None
    bound_upper: Floats | None = None
    se_lower: Floats | None = None
    se_upper: Floats | None = None
    cautions: Reasons = field(default_factory=dict)
    failures: Reasons = field(default_factory=dict)


_NUMBERS = [field.name for field in fields(Estimate) if field.name not in ("cautions", "failures")]


def critical_value(confidence: float, df: Floats | None = None) -> Floats:
    """The two-sided multiplier of a standard error: Student's t, or normal without `df`."""
    level = (1 + confidence) / 2
    return np.asarray(special.ndtri(level) if df is None else special.stdtrit(df, level))


def wald(value: Floats, se: Floats, confidence: float, df: Floats | None = None) -> Estimate:
    """An estimate with the symmetric interval, and the test of zero that agrees with it."""
    margin = critical_value(confidence, df) * se
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = -np.abs(value / se)
    tail = special.ndtr(ratio) if df is None else special.stdtr(df, ratio)
    return Estimate(value, se, df, value - margin, value + margin, 2 * tail)


def merge(*groups: Reasons) -> dict[str, Mask]:
    """Each sentence once, concerning every member that it concerns in any group."""
    merged: dict[str, Mask] = {}
    for group in groups:
        for sentence, members in group.items():
            merged[sentence] = merged[sentence] | members if sentence in merged else members
    return merged


def qualify(estimate: Estimate, cautions: Reasons, failures: Reasons) -> Estimate:
    """Add reasons to an estimate, keeping only those that concern some member.

    A member that fails loses its numbers and its cautions, and keeps its first failure.
    """
    numbers = {name: array for name in _NUMBERS if (array := getattr(estimate, name)) is not None}
    sound = np.ones(next(iter(numbers.values())).shape, dtype=bool)
    first_failures = {}
    for sentence, members in merge(failures, estimate.failures).items():
        if np.count_nonzero(failing := members & sound):
            first_failures[sentence] = failing
            sound &= ~failing
    if first_failures:
        numbers = {name: np.where(sound, array, np.nan) for name, array in numbers.items()}
    standing = {
        sentence: concerned
        for sentence, members in merge(estimate.cautions, cautions).items()
        if np.count_nonzero(concerned := members & sound)
    }
    return Estimate(**numbers, cautions=standing, failures=first_failures)


def negate(estimate: Estimate, where: Mask | bool = True) -> Estimate:
    """The estimate of minus the quantity, for the members in `where`. Ends change places."""

    def swap(kept: Floats | None, opposite: Floats | None, sign: int = -1) -> Floats | None:
        if kept is None or opposite is None:
            return None
        return np.where(where, sign * opposite + 0.0, kept)  # adding zero turns -0.0 into 0.0

    return replace(
        estimate,
        value=swap(estimate.value, estimate.value),
        ci_lower=swap(estimate.ci_lower, estimate.ci_upper),
        ci_upper=swap(estimate.ci_upper, estimate.ci_lower),
        bound_lower=swap(estimate.bound_lower, estimate.bound_upper),
        bound_upper=swap(estimate.bound_upper, estimate.bound_lower),
        se_lower=swap(estimate.se_lower, estimate.se_upper, sign=1),
        se_upper=swap(estimate.se_upper, estimate.se_lower, sign=1),
    )


def shifted(estimate: Estimate, by: float) -> Estimate:
    """The estimate of the quantity plus a constant. The test stays that of the original."""
    places = ("value", "ci_lower", "ci_upper", "bound_lower", "bound_upper")
    moved = {name: a + by for name in places if (a := getattr(estimate, name)) is not None}
    return replace(estimate, **moved)


def changed(estimate: Estimate, change: Callable[[Any], Any]) -> Estimate:
    """The estimate with every array changed alike, as to reshape it or to pick out members."""
    numbers = {name: change(a) for name in _NUMBERS if (a := getattr(estimate, name)) is not None}
    return Estimate(
        **numbers,
        cautions={sentence: change(members) for sentence, members in estimate.cautions.items()},
        failures={sentence: change(members) for sentence, members in estimate.failures.items()},
    )


def assembled(parts: Sequence[tuple[Integers, Estimate]], count: int, batch: int) -> Estimate:
    """One estimate of `count` by `batch`, from estimates that each fill some of its rows."""
    numbers: dict[str, Floats] = {}
    cautions: dict[str, Mask] = {}
    failures: dict[str, Mask] = {}
    for rows, part in parts:
        arrays = {name: a for name in _NUMBERS if (a := getattr(part, name)) is not None}
        targets: list[tuple[Any, Any, Any]] = [
            (numbers, arrays, np.nan),
            (cautions, part.cautions, False),
            (failures, part.failures, False),
        ]
        for whole, own, blank in targets:
            for key, array in own.items():
                if key not in whole:
                    whole[key] = np.full((count, batch), blank)
                whole[key][rows] = array.reshape(len(rows), batch)
    return Estimate(**numbers, cautions=cautions, failures=failures)
