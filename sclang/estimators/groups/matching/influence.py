"""Inference from each row's contribution to an estimate's error."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.result import GroupError, cautioned, inferred
from sclang.estimators.groups.sandwich import numbered

_FEW_CLUSTERS = 30


def from_influence(
    value: float, influence: Floats, cluster: NDArray[Any] | None, confidence: float
) -> Estimate:
    """Normal for independent rows; for G clusters, scaled by G/(G - 1) with t on G - 1 df."""
    if cluster is None:
        return inferred(value, float(np.linalg.norm(influence)), confidence)
    totals = np.bincount(numbered(cluster), influence)
    count = len(totals)
    if count < 2:
        raise GroupError(
            "All rows belong to one cluster, so clustered errors cannot be estimated. "
            "Check the cluster column, or declare none."
        )
    error = float(np.sqrt(totals @ totals * count / (count - 1)))
    estimate = inferred(value, error, confidence, count - 1)
    if count >= _FEW_CLUSTERS:
        return estimate
    return cautioned(
        estimate, f"With fewer than {_FEW_CLUSTERS} clusters the interval may be too narrow."
    )
