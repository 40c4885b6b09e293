"""Subclasses at quantiles of the propensity score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import finite
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.matching.balance import AdjustedFit, adjusted, target
from sclang.estimators.groups.matching.influence import from_influence
from sclang.estimators.groups.matching.propensity import Among, fit_propensity
from sclang.estimators.groups.result import GroupError, Key, cautioned, figure, inferred, listed
from sclang.estimators.groups.sandwich import numbered


def subclassification(
    columns: Columns,
    outcome: str,
    group: str,
    covariates: Sequence[str],
    *,
    among: Among = "everyone",
    subclasses: int = 5,
    cluster: NDArray[Any] | None = None,
    confidence: float = 0.95,
) -> AdjustedFit:
    """Differences within subclasses, averaged by their share of the rows the effect is among."""
    outcomes = finite(columns, outcome)
    model = fit_propensity(columns, group, covariates)
    treated = model.treated
    concerned = treated if among == "treated" else np.ones_like(treated)
    if not 2 <= subclasses <= concerned.sum():
        raise GroupError(
            f"The {concerned.sum()} rows that the effect of `{group}` is among cannot form "
            f"{subclasses} subclasses. Ask for at least 2, and no more than there are rows."
        )
    cuts = _cuts(np.sort(model.score[concerned]), subclasses)
    classes = numbered(np.searchsorted(cuts, model.score, side="right"))
    # A class of controls alone says nothing of the treated.
    kept = np.bincount(classes, concerned) > 0
    rows = kept[classes]
    cell, values = 2 * (np.cumsum(kept) - 1)[classes[rows]] + treated[rows], outcomes[rows]
    counts = np.bincount(cell, minlength=2 * kept.sum())
    if not counts.all():
        empty = int(counts.argmin())
        raise GroupError(
            f"The arms of `{group}` have no overlap in subclass {empty // 2 + 1} of the propensity "
            f"from {listed(model.names)}: it has no {('control', 'treated')[empty % 2]} rows. Use "
            "fewer subclasses, or keep only rows with covariates that occur in both arms."
        )
    sizes = np.bincount(cell // 2, concerned[rows]).repeat(2)
    shares = sizes / concerned.sum() * np.tile([-1, 1], len(counts) // 2)
    means = np.bincount(cell, values) / counts
    value = shares @ means
    influence = (values - means[cell]) * (shares / np.sqrt(counts * (counts - 1).clip(1)))[cell]
    if counts.min() == 1:
        effect = cautioned(
            inferred(value, np.nan, confidence, np.nan),
            f"A subclass has only one row from an arm of `{group}`, so there is no standard "
            "error. Use fewer subclasses, or weighting.",
        )
    elif cluster is None:
        effect = _neyman(value, np.bincount(cell, influence**2).astype(float), counts, confidence)
    else:
        effect = from_influence(value, influence, cluster[rows], confidence)
    own: dict[Key, Estimate] = {}
    for index, (control, treatment) in enumerate(counts.reshape(-1, 2)):
        label = str(index + 1)
        own["subclass_effect", label] = figure(means[2 * index + 1] - means[2 * index])
        own["subclass_treated", label] = figure(treatment)
        own["subclass_control", label] = figure(control)
    weights = np.zeros(len(treated))
    weights[rows] = (sizes / counts)[cell]
    method = (
        f"{len(counts) // 2} propensity subclasses, {target(among)}; "
        f"{'stratified Neyman' if cluster is None else 'clustered'} errors"
    )
    return adjusted(model, outcomes, among, weights, effect, own, method)


def _cuts(ordered: Floats, subclasses: int) -> Floats:
    """Interpolated quantiles. A score on a cut goes to the class above it."""
    different = np.unique(ordered)
    if len(different) <= subclasses:
        cuts = crowded = different
    else:
        # In whole numbers, so that a cut that should equal a score does.
        low, part = np.divmod((len(ordered) - 1) * np.arange(1, subclasses), subclasses)
        cuts = ordered[low] + part / subclasses * (ordered[low + 1] - ordered[low])
        crowded = cuts[1:][np.diff(cuts) == 0]
    # A score that fills a class is a class of its own, or it would swallow those above it.
    return np.sort(np.r_[cuts, np.nextafter(crowded, np.inf)])


def _neyman(value: float, variances: Floats, counts: Integers, confidence: float) -> Estimate:
    """From the variances of the cells' weighted means, with Satterthwaite's df."""
    total = variances.sum()
    df = 1 / (np.square(variances / total) @ (1 / (counts - 1))) if total else (counts - 1).sum()
    return inferred(value, np.sqrt(total), confidence, df)
