"""Normalised inverse-propensity weighting."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import finite
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.matching.balance import AdjustedFit, adjusted, target
from sclang.estimators.groups.matching.influence import from_influence
from sclang.estimators.groups.matching.propensity import Among, fit_propensity
from sclang.estimators.groups.result import Key, figure


def weighting(
    columns: Columns,
    outcome: str,
    group: str,
    covariates: Sequence[str],
    *,
    among: Among = "everyone",
    cluster: NDArray[Any] | None = None,
    confidence: float = 0.95,
) -> AdjustedFit:
    """Errors come from the stacked equations of the logit and of the two weighted means."""
    values = finite(columns, outcome)
    model = fit_propensity(columns, group, covariates)
    treated, score, basis = model.treated, model.score, model.basis
    sign = np.where(treated, 1.0, -1.0)
    odds = np.exp(-sign * model.log_odds)  # against the row's own arm
    # `slope` is the derivative of a row's log weight in its log odds.
    if among == "treated":
        raw, slope, size = np.where(treated, 1, odds), 1.0 - treated, int(treated.sum())
    else:
        raw, slope, size = 1 + odds, score - treated, len(values)
    arm = treated.astype(np.intp)
    shares = raw / np.bincount(arm, raw)[arm]
    means = np.bincount(arm, shares * values)
    value = means[1] - means[0]
    fixed = sign * shares * (values - means[arm])
    information = (basis * (score * (1 - score))) @ basis.T
    through_weights = np.linalg.solve(information, basis @ (fixed * slope)) @ basis
    influence = fixed + through_weights * (treated - score)
    own: dict[Key, Estimate] = {
        ("fixed_weights", None): from_influence(value, fixed, cluster, confidence),
        ("unnormalised", None): figure((sign * raw) @ values / size),
    }
    method = (
        f"normalised propensity weighting, {target(among)}; "
        f"{'robust' if cluster is None else 'clustered'} errors that count the estimated weights"
    )
    effect = from_influence(value, influence, cluster, confidence)
    return adjusted(model, values, among, shares * size, effect, own, method)
