"""Regression discontinuity, sharp and fuzzy. docs/methods/discontinuity.md gives the formulas."""

from sclang.estimators.groups.discontinuity.design import Cutoff
from sclang.estimators.groups.discontinuity.global_polynomial import global_polynomial
from sclang.estimators.groups.discontinuity.local_linear import local_linear

__all__ = ["Cutoff", "global_polynomial", "local_linear"]
