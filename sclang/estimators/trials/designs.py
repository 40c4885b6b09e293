"""Two-arm trials: the variance of the estimated effect, and the power of its two-sided test.

Effects and variances are in units of the true outcome, without measurement error.
"""

from dataclasses import dataclass, fields
from math import inf, isfinite
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy import special

type Number = Any  # a number, an array of them in a search, or None for the one to be solved for


class TrialError(ValueError):
    """An impossible trial. `argument` is the one at fault."""

    def __init__(self, message: str, argument: str) -> None:
        super().__init__(message)
        self.argument = argument


class Range(NamedTuple):
    """The values of an argument, whether power rises with it, and its step if it is a count."""

    least: float
    most: float
    helps: bool
    step: int = 0


_SHARE = Range(0, 1, True)
_COMMON = {
    "effect": Range(0, inf, True),
    "reliability": _SHARE,
    "explained": _SHARE,
    "alpha": _SHARE,
    "covariates": Range(0, inf, False, 1),
}


@dataclass(frozen=True, kw_only=True)
class Trial:
    """`explained` is the share of true variance between randomised units that covariates explain.

    `covariates` counts them, and is 1 by default if they explain anything.
    """

    effect: Number = None
    reliability: Number = 1.0
    explained: Number = 0.0
    covariates: Number = None
    alpha: Number = 0.05

    # The count of the largest units, and of the units in each.
    outer: ClassVar[str]
    inner: ClassVar[str]

    def ranges(self) -> dict[str, Range]:
        raise NotImplementedError

    def variance(self) -> Number:
        """The sampling variance of the estimated effect."""
        raise NotImplementedError

    def df(self) -> Number:
        raise NotImplementedError

    def noncentrality(self) -> Number:
        with np.errstate(all="ignore"):
            ratio = np.square(self.effect, dtype=float) / self.variance()
        return np.where(self.effect == 0, 0.0, ratio)

    def rejection_rate(self) -> Number:
        """The power, unchecked; 0 where no degrees of freedom are left for a test."""
        df = np.maximum(self.df(), 1.0)
        critical = special.stdtrit(df, self.alpha / 2) ** 2
        noncentrality = self.noncentrality()
        misses = special.ncfdtr(1, df, np.clip(noncentrality, 1e-30, 1e9), critical)
        # The series gives up far out in either tail.
        misses = np.where(np.isnan(misses), noncentrality < critical, misses)
        return np.where(self.df() >= 1, 1 - misses, 0.0)

    def check(self, unknown: tuple[str, ...] = ()) -> None:
        """Refuse impossible values of the arguments that are not `unknown`."""
        ranges = self.ranges()
        for name in unknown:
            if name not in ranges:
                raise TrialError(f"This trial has no {name}. It has {', '.join(ranges)}.", name)
        for name in (field.name for field in fields(self)):
            value = getattr(self, name)
            if name in unknown or name not in ranges or (name, value) == ("covariates", None):
                continue
            if value is None:
                raise TrialError(f"Give a value for {name}.", name)
            _check_value(name, abs(value) if name == "effect" else value, ranges[name])
        if not {self.outer, self.inner, "covariates", "explained"} & {*unknown} and self.df() < 1:
            raise TrialError(
                "The trial leaves no degrees of freedom for its test. "
                f"Add {self.outer} or use fewer covariates.",
                self.outer,
            )

    def _error_variance(self) -> Number:
        with np.errstate(divide="ignore"):
            return np.divide(1.0, self.reliability) - 1

    def _covariate_count(self) -> Number:
        return int(self.explained > 0) if self.covariates is None else self.covariates


def _check_value(name: str, value: float, allowed: Range) -> None:
    if name == "alpha" and not 0 < value < 1:
        raise TrialError(f"alpha must be above 0 and below 1, not {value:g}.", name)
    if not isfinite(value):
        raise TrialError(f"{name} must be a finite number, not {value:g}.", name)
    if value < allowed.least:
        raise TrialError(f"{name} must be at least {allowed.least:g}, not {value:g}.", name)
    if value > allowed.most:
        raise TrialError(f"{name} must be at most {allowed.most:g}, not {value:g}.", name)
    if allowed.step and value % 1:
        raise TrialError(f"{name} must be a whole number, not {value:g}.", name)


def _contrast(units: Number) -> Number:
    """1/n1 + 1/n2 for arms as equal as can be: 4/units for an even number."""
    return 1 / (units // 2) + 1 / (units - units // 2)


@dataclass(frozen=True, kw_only=True)
class MultisiteTrial(Trial):
    """Units are randomised within sites (Raudenbush et al. 2011, equation 12).

    `site_share` of the true variance lies between sites. With `fixed_sites` the effect is the mean
    over these very sites, and `effect_variance` does not matter.
    """

    sites: Number = None
    per_site: Number = None
    effect_variance: Number = 0.0
    site_share: Number = 0.0
    fixed_sites: bool = False

    outer = "sites"
    inner = "per_site"

    def ranges(self) -> dict[str, Range]:
        return {
            "sites": Range(1 if self.fixed_sites else 2, inf, True, 1),
            "per_site": Range(3 if self.fixed_sites else 2, inf, True, 2),
            "effect_variance": Range(0, inf, False),
            "site_share": _SHARE,
            **_COMMON,
        }

    def variance(self) -> Number:
        within = (1 - self.site_share) * (1 - self.explained) + self._error_variance()
        between = 0 if self.fixed_sites else self.effect_variance
        return (between + within * _contrast(self.per_site)) / self.sites

    def df(self) -> Number:
        if self.fixed_sites:
            return self.sites * (self.per_site - 2) - self._covariate_count()
        return self.sites - 1


@dataclass(frozen=True, kw_only=True)
class ClusterTrial(Trial):
    """Whole clusters are randomised. The outcome is measured on persons, or on the clusters.

    On persons it needs `cluster_size` and `icc`, and covariates may also explain a share of the
    variance within clusters, `explained_within`.
    """

    clusters: Number = None
    cluster_size: Number = None
    icc: Number = None
    explained_within: Number = 0.0
    on_persons: bool = True

    outer = "clusters"
    inner = "cluster_size"

    def ranges(self) -> dict[str, Range]:
        ranges = {"clusters": Range(3, inf, True, 2), **_COMMON}
        if not self.on_persons:
            return ranges
        # Clustering can help only where covariates explain nearly all the variance between.
        helps = (
            None not in (self.cluster_size, self.explained, self.explained_within)
            and self.cluster_size * (1 - self.explained) < 1 - self.explained_within
        )
        return ranges | {
            "cluster_size": Range(1, inf, True, 1),
            "icc": Range(0, 1, helps),
            "explained_within": _SHARE,
        }

    def check(self, unknown: tuple[str, ...] = ()) -> None:
        for name in ("cluster_size", "icc", "explained_within"):
            if not self.on_persons and getattr(self, name):
                raise TrialError(f"An outcome measured on clusters has no {name}. Omit it.", name)
        super().check(unknown)

    def variance(self) -> Number:
        icc, size = (self.icc, self.cluster_size) if self.on_persons else (1, 1)
        within = (1 - icc) * (1 - self.explained_within) + self._error_variance()
        return (icc * (1 - self.explained) + within / size) * _contrast(self.clusters)

    def df(self) -> Number:
        return self.clusters - 2 - self._covariate_count()
