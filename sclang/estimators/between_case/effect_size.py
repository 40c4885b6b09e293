"""From a mean difference and a total variance to g, its error and its interval (section 3.3.4)."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate, wald

type Interval = Literal["symmetric", "noncentral"]


@dataclass(frozen=True)
class Ratio:
    """The parts of (3.26) for each member of a batch, however they were estimated.

    `xi` is the factor (A.6) by which the total variance is taken to be biased.
    """

    numerator: Floats
    numerator_se: Floats
    total_variance: Floats
    df: Floats
    xi: Floats | float = 1.0

    @property
    def delta(self) -> Floats:
        return self.numerator / np.sqrt(self.total_variance)  # (3.37)

    @property
    def kappa(self) -> Floats:
        return self.numerator_se / np.sqrt(self.total_variance)  # (3.38)


def hedges_correction(df: Floats) -> Floats:
    """J(df). It is zero, negative or inflating at df <= 1, so it is undefined there."""
    return 1 - 3 / (4 * np.where(df > 1, df, np.nan) - 1)


def corrected_smd(ratio: Ratio, interval: Interval, confidence: float) -> Estimate:
    """g of (3.40) or (A.8). Its variance, (3.41) or (A.9), exists only for df > 2."""
    df, kappa, xi = ratio.df, ratio.kappa, ratio.xi
    correction = hedges_correction(df)
    g = correction * np.sqrt(xi) * ratio.delta
    inflation = df / np.where(df > 2, df - 2, np.nan)
    variance = correction**2 * (inflation * kappa**2 + xi * g**2 * (inflation - correction**-2))
    symmetric = wald(g, np.sqrt(variance), confidence, df)
    if interval == "symmetric":
        return symmetric
    unit = kappa / np.sqrt(xi)
    statistic = ratio.delta / unit
    tail = (1 - confidence) / 2
    return replace(
        symmetric,
        ci_lower=unit * special.nctdtrinc(df, 1 - tail, statistic),
        ci_upper=unit * special.nctdtrinc(df, tail, statistic),
        p_value=2 * special.stdtr(df, -np.abs(statistic)),
    )
