"""Adjustment for covariates by design. docs/methods/matching.md gives the formulas."""

from sclang.estimators.groups.matching.balance import AdjustedFit
from sclang.estimators.groups.matching.matched import matched_differences, matching
from sclang.estimators.groups.matching.sensitivity import (
    critical_gamma,
    matched_pairs,
    robustness_value,
    rosenbaum_bound,
)
from sclang.estimators.groups.matching.subclasses import subclassification
from sclang.estimators.groups.matching.weighting import weighting

__all__ = [
    "AdjustedFit",
    "critical_gamma",
    "matched_differences",
    "matched_pairs",
    "matching",
    "robustness_value",
    "rosenbaum_bound",
    "subclassification",
    "weighting",
]
