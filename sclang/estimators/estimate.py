"""The one shape in which estimators answer."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Mask


@dataclass(frozen=True)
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
    cautions: Mapping[str, Mask] = field(default_factory=dict)
    failures: Mapping[str, Mask] = field(default_factory=dict)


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
