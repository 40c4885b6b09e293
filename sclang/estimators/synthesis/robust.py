"""Cluster-robust (CR2) errors and their degrees of freedom, with no matrix over a study's effects.

In the basis where X'WX = I, study j's adjustment A solves A S A = V, where S = V - XX'. That is
A = (2 / pi) * integral over t > 0 of (S + t^2 W)^-1. The integrand is diagonal plus low rank, and a
few dozen nodes give the integral to about 12 digits.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.synthesis.sample import Studies
from sclang.estimators.synthesis.weighting import Precision, WeightedFit

# A study whose leverage is this close to one leaves no residual from which to judge its error.
_FULL_LEVERAGE = 1e-6
_QUADRATURE_ERROR = 1e-13


@dataclass(frozen=True)
class Sandwich:
    """For each member and study, with G = AWX: G'e, X'G and G'VG.

    `unseen` projects on to the combinations of coefficients that rest on a single study.
    """

    scores: Floats
    overlaps: Floats
    variances: Floats
    unseen: Floats

    @classmethod
    def of(cls, fit: WeightedFit) -> Sandwich:
        studies = fit.sample.studies
        leverage, axes = np.linalg.eigh(_crossed(studies, fit.design, fit.influence))
        full = leverage > 1 - _FULL_LEVERAGE
        design, influence = (_mixed(studies, each, axes) for each in (fit.design, fit.influence))
        adjusted = _adjusted(fit, design, influence, np.where(full, 0, 1 - leverage))
        # Where S is singular, taking out its null space gives the generalised inverse's answer.
        null_part = _crossed(studies, design, adjusted) * full[..., None]
        adjusted = _mixed(studies, adjusted - _mixed(studies, influence, null_part), axes.mT)
        study_variance, case_variance = fit.components.T[..., None, None]
        times_v = (fit.sample.variances[:, None] + case_variance) * adjusted
        times_v += study_variance * studies.spread(studies.sums(adjusted))
        return cls(
            scores=studies.sums(adjusted * fit.residuals).mT,
            overlaps=_crossed(studies, fit.design, adjusted),
            variances=_crossed(studies, adjusted, times_v),
            unseen=((axes * full[:, :, None]) @ axes.mT).sum(axis=1),
        )

    def covariance(self, contrasts: Floats) -> Floats:
        scores = self.scores @ contrasts.mT
        return scores.mT @ scores

    def rests_on_one_study(self, contrasts: Floats) -> Mask:
        """Whether any of these orthonormal contrasts does."""
        return (contrasts @ self.unseen * contrasts).sum(axis=(1, 2)) > _FULL_LEVERAGE

    def df(self, contrasts: Floats) -> Floats:
        """The Wishart df that matches the total variance of the covariance of q contrasts.

        The contrasts are orthonormal. One contrast gives Satterthwaite's df. With P_ij the
        covariance of studies i and j's scores, df = q (q + 1) / sum of tr(P_ij^2) + tr(P_ij)^2.
        """
        members, count, size = contrasts.shape
        each = contrasts[:, None]
        overlaps = self.overlaps @ each.mT
        shared = overlaps.mT @ overlaps
        own = each @ self.variances @ each.mT - shared
        flat = overlaps.reshape(members, overlaps.shape[1], size * count)
        moments = (flat.mT @ flat).reshape(members, size, count, size, count)
        all_pairs = (moments * (moments + moments.swapaxes(2, 4))).sum(axis=(1, 2, 3, 4))
        return count * (count + 1) / (_spread(own) + all_pairs - _spread(shared))


def _spread(blocks: Floats) -> Floats:
    return ((blocks**2).sum(axis=(2, 3)) + np.trace(blocks, axis1=2, axis2=3) ** 2).sum(axis=1)


def _adjusted(fit: WeightedFit, design: Floats, influence: Floats, slack: Floats) -> Floats:
    """AWX, where each study's columns are turned so that I - X'WX is the diagonal `slack`.

    Woodbury's identity takes XX' out of V + t^2 W, whose inverse is the real part of (V + it)^-1.
    """
    sample, studies = fit.sample, fit.sample.studies
    study_variance, case_variance = fit.components.T
    diagonal = sample.variances + case_variance[:, None]
    largest = (diagonal * sample.present).max(axis=1) + study_variance * studies.sizes.max()
    smallest = diagonal.min(axis=1, where=sample.present > 0, initial=np.inf)
    smallest *= np.sqrt(slack.min(axis=(1, 2), where=slack > 0, initial=1))
    unexplained = slack[..., None] * np.eye(slack.shape[-1])
    total = np.zeros_like(design)
    for node, weight in zip(*_quadrature(smallest, largest), strict=True):
        resolved = Precision.of(sample, study_variance, case_variance + 1j * node).times(design)
        t = node[:, None, None]
        damped = -resolved.imag / t
        capacitance = unexplained + _crossed(studies, influence, damped * t**2)
        loadings = np.linalg.solve(capacitance, _crossed(studies, design, damped)).astype(float)
        total += weight[:, None, None] * (damped + _mixed(studies, resolved.real, loadings))
    return total


def _quadrature(smallest: Floats, largest: Floats) -> tuple[Floats, Floats]:
    """Nodes t and weights w, by members: sum(w / (x^2 + t^2)) = 1 / x between the two limits.

    The midpoint rule after substituting t = smallest * sc(u), Jacobi's elliptic function. It is
    symmetric about the geometric mean of the limits, so the upper half mirrors the lower.
    """
    complement = (smallest / largest) ** 2
    width = 3 - np.log(complement.min(initial=1))
    half = int(np.ceil(-np.log(_QUADRATURE_ERROR) * width / (4 * np.pi**2)))
    step = special.ellipkm1(complement) / (2 * half)
    sn, cn, dn, _ = special.ellipj((np.arange(half)[:, None] + 0.5) * step, 1 - complement)
    nodes, weights = smallest * sn / cn, 2 / np.pi * step * smallest * dn / cn**2
    mirrored = smallest * largest / nodes
    return np.vstack([nodes, mirrored]), np.vstack([weights, weights * mirrored / nodes])


def _crossed(studies: Studies, left: Floats, right: Floats) -> Floats:
    """Each study's left'right: members by studies by columns by columns."""
    rows = [studies.sums(column[:, None] * right).mT for column in left.swapaxes(0, 1)]
    return np.stack(rows, axis=2)


def _mixed(studies: Studies, columns: Floats, matrices: Floats) -> Floats:
    """Each study's columns times its own matrix."""
    mixed = np.zeros_like(columns)
    for index in range(columns.shape[1]):
        mixed += columns[:, index, None] * studies.spread(matrices[:, :, index].mT)
    return mixed
