"""Pooling effect sizes within and across studies (Pustejovsky 2013, section 5.5)."""

from sclang.estimators.synthesis.bounds import (
    PooledBounds,
    leave_one_out_bounds,
    pool_bounds,
)
from sclang.estimators.synthesis.influence import TooManyRefitsError, leave_one_out
from sclang.estimators.synthesis.pooling import pool
from sclang.estimators.synthesis.records import (
    Analysis,
    Effects,
    Errors,
    Heterogeneity,
    JointTest,
    Method,
    Pooled,
)

__all__ = [
    "Analysis",
    "Effects",
    "Errors",
    "Heterogeneity",
    "JointTest",
    "Method",
    "Pooled",
    "PooledBounds",
    "TooManyRefitsError",
    "leave_one_out",
    "leave_one_out_bounds",
    "pool",
    "pool_bounds",
]
