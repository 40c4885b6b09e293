"""The effect from nearest or optimal matching."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import finite
from sclang.estimators.groups.least_squares import Columns, least_squares
from sclang.estimators.groups.matching.balance import AdjustedFit, adjusted, target
from sclang.estimators.groups.matching.matches import Algorithm, Distance, Matches, find_matches
from sclang.estimators.groups.matching.propensity import Among, fit_propensity
from sclang.estimators.groups.matching.search import nearest_other
from sclang.estimators.groups.matching.sensitivity import sensitivity_of_pairs
from sclang.estimators.groups.result import GroupError, Key, cautioned, figure, inferred


def matching(
    columns: Columns,
    outcome: str,
    group: str,
    covariates: Sequence[str],
    *,
    among: Among = "everyone",
    algorithm: Algorithm = "nearest",
    distance: Distance = "propensity",
    cluster: NDArray[Any] | None = None,
    confidence: float = 0.95,
) -> AdjustedFit:
    """One match for each row that the effect is among; no such row is dropped.

    Controls serve once where that is possible: among the treated, with controls enough.
    Otherwise matches are reused, and the nearest ones are also the optimal ones. Reused matches
    on several covariates stay inexact enough to bias the estimate, so that is corrected.
    """
    values = finite(columns, outcome)
    model = fit_propensity(columns, group, covariates)
    matches = find_matches(model, among, algorithm, distance)
    weights = matches.weights
    own: dict[Key, Estimate] = {
        ("matches", None): figure(len(matches.seekers)),
        ("total_distance", None): figure(matches.total_distance),
    }
    corrected = matches.reused and distance == "mahalanobis"
    gaps = _predicted_gaps(matches, values) if corrected else np.zeros(len(matches.seekers))
    if corrected:
        own["bias_correction", None] = figure(-gaps.mean())
    if cluster is None:
        effect = _mean_difference(matches, values, gaps, among, confidence)
        if not matches.reused:
            own |= sensitivity_of_pairs(_pair_differences(matches, values), confidence)
    else:
        used = weights > 0
        arm = {group: model.treated[used]}
        fit = least_squares(values[used], arm, weights=weights[used], cluster=cluster[used])
        plain = fit.coefficient(group, confidence)
        assert plain.se is not None and plain.df is not None
        effect = inferred(fit[group] - gaps.mean(), plain.se[0], confidence, plain.df[0])
    if matches.reused and among == "treated":
        effect = cautioned(
            effect, f"`{group}` has fewer controls than treated rows, so controls are reused."
        )
    errors = "Abadie-Imbens" if matches.reused else "paired"
    method = (
        f"{algorithm} matching on {distance} distance, "
        f"{'with' if matches.reused else 'without'} replacement, {target(among)}"
        f"{', bias-corrected' * corrected}; "
        f"{errors if cluster is None else 'clustered'} errors"
    )
    return adjusted(model, values, among, weights, effect, own, method, corrected)


def matched_differences(
    columns: Columns,
    outcome: str,
    group: str,
    covariates: Sequence[str],
    *,
    algorithm: Algorithm = "nearest",
    distance: Distance = "propensity",
) -> Floats:
    """Each treated row's outcome less that of its own control."""
    matches = find_matches(
        fit_propensity(columns, group, covariates), "treated", algorithm, distance
    )
    if matches.reused:
        raise GroupError(
            f"`{group}` has fewer controls than treated rows, so they cannot form separate pairs. "
            "Use `robustness_value` instead."
        )
    return _pair_differences(matches, finite(columns, outcome))


def _predicted_gaps(matches: Matches, values: Floats) -> Floats:
    """Treated minus control in each match, as the gap in covariates alone would make it.

    The slopes are those of the arm that the partner is in (Abadie and Imbens, 2011).
    """
    points, treated = matches.points[matches.profile], matches.profile >= matches.controls
    slopes = np.array(
        [
            np.linalg.lstsq(points[arm] - points[arm].mean(axis=0), values[arm], rcond=1e-9)[0]
            for arm in (~treated, treated)
        ]
    )
    seeks_control = treated[matches.seekers]
    gaps = points[matches.seekers] - matches.points[matches.partners]
    return np.where(seeks_control, gaps @ slopes[0], -gaps @ slopes[1])


def _mean_difference(
    matches: Matches, values: Floats, gaps: Floats, among: Among, confidence: float
) -> Estimate:
    means = np.bincount(matches.profile, values) / matches.sizes
    deviations = np.square(values - means[matches.profile])
    own, count = matches.profile[matches.seekers], len(matches.seekers)
    differences = np.where(own < matches.controls, -1, 1) * (means[own] - means[matches.partners])
    differences -= gaps
    # The variance of row-by-row differences, averaged over the ways that twins could swap partners.
    spread = differences.var(ddof=1) + deviations[matches.seekers].sum() / (count - 1)
    shared = _shared_variance(matches, means, deviations, among)
    error = np.sqrt(spread / count + shared / count**2)
    return inferred(differences.mean(), error, confidence, count - 1)


def _shared_variance(matches: Matches, means: Floats, deviations: Floats, among: Among) -> float:
    """The covariances of differences that draw on the same rows (Abadie and Imbens)."""
    sizes, uses = matches.sizes, matches.uses
    noise = np.bincount(matches.profile, deviations) / (sizes - 1).clip(1)
    shared = uses * (uses - 1) / sizes + (2 * uses if among == "everyone" else 0)
    for arm in (slice(matches.controls), slice(matches.controls, None)):
        # A row with no twin takes its variance from the nearest profile of its own arm.
        if (alone := (sizes[arm] == 1) & (shared[arm] > 0)).any():
            other = nearest_other(matches.points[arm])
            gaps = np.square(means[arm] - means[arm][other]) / (1 + 1 / sizes[arm][other])
            noise[arm] = np.where(alone, gaps, noise[arm])
    return float(shared @ noise)


def _pair_differences(matches: Matches, values: Floats) -> Floats:
    """Differences of actual pairs, as rank tests need. A fixed lottery picks among twins."""
    ordered = np.argsort(values)
    ordered = ordered[np.argsort(matches.profile[ordered], kind="stable")]
    lottery = np.random.default_rng(0).random(len(values))
    drawn = values[ordered[np.argsort(matches.profile[ordered] + lottery, kind="stable")]]
    starts = np.cumsum(matches.sizes) - matches.sizes

    def dealt(profiles: Integers) -> Floats:
        order = np.argsort(profiles, kind="stable")
        ranked = profiles[order]
        turn = np.arange(len(ranked)) - np.searchsorted(ranked, ranked)
        outcomes = np.empty(len(ranked))
        outcomes[order] = drawn[starts[ranked] + turn]
        return outcomes

    return dealt(matches.profile[matches.seekers]) - dealt(matches.partners)
