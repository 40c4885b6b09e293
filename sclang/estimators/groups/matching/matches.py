"""Matches between profiles: the sets of rows of one arm that no distance can tell apart.

Matching profiles, in the order of their values, keeps the order of the rows and the outcome out
of the design. The rows of a profile share its weight equally.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.groups.matching import search
from sclang.estimators.groups.matching.propensity import Among, Propensity
from sclang.estimators.groups.result import GroupError, listed

type Algorithm = Literal["nearest", "optimal"]
type Distance = Literal["propensity", "mahalanobis"]

# Optimal matching off a line holds this many distances at most, in 200 MB.
MOST_PAIRS = 25_000_000


@dataclass(frozen=True)
class Matches:
    """Row `seekers[i]` is matched to profile `partners[i]` of the other arm.

    `profile` numbers each row's profile. The first `controls` profiles are those of controls.
    """

    profile: Integers
    points: Floats
    controls: int
    seekers: Integers
    partners: Integers
    reused: bool

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.profile)

    @property
    def uses(self) -> Integers:
        return np.bincount(self.partners, minlength=len(self.points))

    @property
    def weights(self) -> Floats:
        weights = (self.uses / self.sizes)[self.profile]
        weights[self.seekers] += 1
        return weights

    @property
    def total_distance(self) -> float:
        gaps = self.points[self.profile[self.seekers]] - self.points[self.partners]
        return float(np.linalg.norm(gaps, axis=1).sum())


def find_matches(
    model: Propensity, among: Among, algorithm: Algorithm, distance: Distance
) -> Matches:
    treated = model.treated
    if distance == "propensity":
        keys = model.score[None]
    else:
        keys = model.covariates[np.argsort(model.names)]
    order = np.lexsort((*keys[::-1], treated))
    keys, untreated = keys[:, order], len(order) - int(treated.sum())
    first = np.r_[True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)]
    first[untreated] = True
    profile = np.empty_like(order)
    profile[order] = np.cumsum(first) - 1
    controls = int(first[:untreated].sum())
    points = keys[:, first].T
    if distance == "mahalanobis":
        points = _whitened(points, keys, untreated)
    pool, seekers = points[:controls], order[untreated:]
    reused = among == "everyone" or len(seekers) > untreated
    if reused:
        partners = search.nearest(points[controls:], pool)[profile[seekers] - controls]
        if among == "everyone":
            back = controls + search.nearest(pool, points[controls:])
            control_rows = order[:untreated]
            of_controls = back[profile[control_rows]]
            seekers, partners = order, np.concatenate([of_controls, partners])
        return Matches(profile, points, controls, seekers, partners, reused)
    if algorithm == "optimal" and len(keys) > 1 and len(seekers) * untreated > MOST_PAIRS:
        raise GroupError(
            f"Optimal matching on {listed(model.names)} would compare {len(seekers):,} treated "
            f"rows with {untreated:,} controls, and the limit is {MOST_PAIRS:,} pairs. Use nearest "
            "matching, or match on the propensity score."
        )
    # Those likeliest to be treated have the fewest controls like them, so they choose first.
    log_odds = model.log_odds[seekers]
    seekers = seekers[np.argsort(-log_odds, kind="stable")]
    choose = search.greedy if algorithm == "nearest" else search.optimal
    partners = choose(points[profile[seekers]], pool, np.bincount(profile)[:controls])
    return Matches(profile, points, controls, seekers, partners, reused)


def _whitened(points: Floats, ordered: Floats, untreated: int) -> Floats:
    """Coordinates in which distance is Mahalanobis's, under the pooled within-arm covariance."""
    arms = np.split(ordered, [untreated], axis=1)
    centred = np.hstack([arm - arm.mean(axis=1, keepdims=True) for arm in arms])
    factor = np.linalg.cholesky(centred @ centred.T / (centred.shape[1] - 2))
    return (points - points[0]) @ np.linalg.inv(factor).T
