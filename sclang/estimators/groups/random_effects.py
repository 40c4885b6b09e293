"""Random intercepts and slopes for rows in clusters, by the REML engine."""

from collections.abc import Sequence

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import probe, rejects, variables
from sclang.estimators.groups.least_squares import INTERCEPT, Columns, Regressors
from sclang.estimators.groups.multilevel import Clusters, negligible
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure, inferred
from sclang.estimators.mixed.fit import MixedFit
from sclang.estimators.mixed.model import Failure, MixedModel, RandomLevel


def random_effects(
    data: Columns,
    outcome: str,
    predictor: str,
    cluster: str,
    covariates: Sequence[str] = (),
    *,
    random_slope: bool = False,
    confidence: float = 0.95,
) -> GroupFit:
    """The predictor's mean slope, where intercepts and perhaps that slope vary by cluster."""
    response, columns = variables(data, outcome, predictor, *covariates)
    names = Regressors(columns, se="classical").names  # Refuses collinear columns by name.
    clusters = Clusters.of(data, cluster)
    count = len(clusters.sizes)
    parts = {name: clusters.split(column) for name, column in columns.items()}
    upper = [INTERCEPT, *(name for name in columns if negligible(parts[name][1], columns[name]))]
    if random_slope and predictor in upper:
        raise GroupError(
            f"`{predictor}` does not vary within the clusters of `{cluster}`, so its slope cannot "
            "vary between them. Use random intercepts alone."
        )
    fit = _fit(response, list(columns.values()), clusters, random_slope)
    _refuse_failure(Failure(int(fit.failure[0])), outcome, cluster)
    errors = np.sqrt(fit.coefficient_covariance[..., 0].diagonal())
    supporting: dict[Key, Estimate] = {}
    for name, value, se in zip(names, fit.coefficients[:, 0], errors, strict=True):
        # What varies between clusters, or moves with a random slope, has the clusters' df.
        between = name in upper or random_slope or not negligible(parts[name][0], columns[name])
        df = count - len(upper) if between else len(response) - count - len(names) + len(upper)
        supporting["coefficient", name] = inferred(value, se, confidence, max(df, 1))
    residual, intercepts, *slopes = fit.parameters[:, 0]
    supporting["variance", "residual"] = figure(residual)
    supporting["variance", "intercept"] = figure(intercepts)
    if random_slope:
        supporting["variance", "slope"] = figure(slopes[1])
        supporting["covariance", "intercept, slope"] = figure(slopes[0])
    else:
        supporting["intraclass_correlation", None] = figure(intercepts / (intercepts + residual))
    supporting["reml_deviance", None] = figure(-2 * fit.log_likelihood[0])
    supporting["clusters", None] = figure(count)
    cautions = []
    if fit.boundaries[0].zero[0] or fit.boundaries[0].singular[0]:
        cautions.append(
            f"A variance between the clusters of `{cluster}` is estimated at zero, or a "
            "correlation at 1 or -1. The fit is valid, but a simpler model describes these data."
        )
    if predictor not in upper and not negligible(parts[predictor][0], columns[predictor]):
        name = f"{predictor} by {cluster}"
        wider = {**columns, name: parts[predictor][0][clusters.units]}
        supporting["contextual", None] = probe(
            lambda: (
                Regressors(wider, cluster=clusters.units)
                .fit(response)
                .coefficient(name, confidence)
            )
        )
        if rejects(supporting["contextual", None], confidence):
            cautions.append(
                f"The slope of `{predictor}` differs within and between clusters, and this "
                "estimate blends the two. Add its cluster mean as a covariate."
            )
    effect = cautioned(supporting["coefficient", predictor], *cautions)
    varies = "intercepts and slopes" if random_slope else "intercepts"
    return GroupFit(effect, supporting, f"random {varies} by REML, model-based errors")


def _fit(response: Floats, columns: list[Floats], clusters: Clusters, slope: bool) -> MixedFit:
    order = np.argsort(clusters.units, kind="stable")
    units, sizes, rows = clusters.units[order], clusters.sizes, len(order)
    position = np.arange(rows) - (sizes.cumsum() - sizes)[units]
    series = units
    # The engine pads every series to the longest, so very large clusters are cut into pieces.
    if sizes.max() * len(sizes) > 4 * rows:
        position %= int(max(sizes.mean(), sizes.max() ** 0.5))
        series = np.cumsum(position == 0) - 1
    fixed = np.column_stack([np.ones(rows), *(column[order] for column in columns)])[..., None]
    random = (RandomLevel(units, fixed[:, : 1 + slope]),)
    model = MixedModel(fixed, random, series, position.astype(float), np.zeros(rows, dtype=bool))
    return MixedFit(model, response[order, None])


def _refuse_failure(failure: Failure, outcome: str, cluster: str) -> None:
    if failure in (Failure.CONSTANT, Failure.NO_VARIATION):
        raise GroupError(
            f"`{outcome}` has no variation left within the clusters of `{cluster}`, so the "
            "variances cannot be estimated. Analyse one row for each cluster instead."
        )
    if failure:
        raise GroupError(
            f"The clusters of `{cluster}` are too few or too small to settle the variances of "
            f"`{outcome}`. Use fewer random terms, or least squares with clustered errors."
        )
