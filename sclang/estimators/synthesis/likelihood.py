"""The restricted likelihood of (5.23) and its derivatives, in time linear in effects."""

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.synthesis.sample import Sample
from sclang.estimators.synthesis.weighting import Precision, WeightedFit


def log_likelihoods(sample: Sample, study_variances: Floats, case_variance: Floats) -> Floats:
    """Up to a constant, members by study variances: these act on the study means alone."""
    precision = Precision.of(sample, np.zeros_like(case_variance), case_variance)
    columns = np.concatenate([sample.design, sample.estimates[:, None]], axis=1)
    means = sample.studies.sums(precision.shares * columns)
    deviations = columns - sample.studies.spread(means)
    inflation = 1 + study_variances[..., None] * precision.totals
    mean_weights = precision.totals / inflation
    between = [mean_weights @ (means * mean[:, None]).mT for mean in means.swapaxes(0, 1)]
    products = np.stack(between, axis=2) + (precision.weights * deviations @ deviations.mT)[:, None]
    diagonal = sample.present * np.log(sample.variances + case_variance[:, None])
    deviance = diagonal.sum(axis=1, keepdims=True) + np.log(inflation).sum(axis=2)
    # Eliminating the design gives log|X'WX| from the pivots, and leaves the residual squares.
    for _ in range(sample.design.shape[1]):
        pivot, row = products[..., :1, :1], products[..., :1, 1:]
        deviance += np.log(pivot[..., 0, 0])
        products = products[..., 1:, 1:] - row.mT * row / pivot
    deviance += products[..., 0, 0]
    return np.where(np.isfinite(deviance), -deviance / 2, -np.inf)


def derivatives(fit: WeightedFit) -> tuple[Floats, Floats]:
    """The score and observed information in the study and case variances.

    With P = W - WXX'W and V_k the derivative of V, the score is (y'P V_k Py - tr(P V_k)) / 2 and
    the information is y'P V_k P V_l Py - tr(P V_k P V_l) / 2.
    """
    studies, precision = fit.sample.studies, fit.precision
    columns = np.concatenate([fit.influence, fit.weighted_residuals], axis=1)
    moved = np.stack([studies.spread(studies.sums(columns)), columns])
    weighted = np.stack([precision.times(each) for each in moved])
    forms = moved @ columns.mT
    of_design, mixed, of_residuals = forms[..., :-1, :-1], forms[..., -1, :-1], forms[..., -1, -1]
    double_forms = np.einsum("kbcn,lbcn->cbkl", moved, weighted)
    traces, double_traces = _precision_traces(precision)
    score = (of_residuals.T - traces + np.einsum("kbcc->bk", of_design)) / 2
    expected = (
        double_traces
        - 2 * double_forms[:-1].sum(axis=0)
        + np.einsum("kbcd,lbcd->bkl", of_design, of_design)
    ) / 2
    return score, double_forms[-1] - np.einsum("kbc,lbc->bkl", mixed, mixed) - expected


def _precision_traces(precision: Precision) -> tuple[Floats, Floats]:
    """tr(W V_k) and tr(W V_k W V_l), as sums of positive terms."""
    studies, shares = precision.studies, precision.shares
    of_means = precision.totals * precision.shrinkage
    row_sums = precision.weights * studies.spread(precision.shrinkage)
    diagonal = precision.weights * (1 - shares) + shares * row_sums
    others = studies.spread(studies.sums(shares**2)) - shares**2
    off_diagonal = (precision.weights * studies.spread(1 - precision.shrinkage)) ** 2 * others
    study, case, study_study, study_case, case_case = (
        terms.sum(axis=(1, 2))
        for terms in (of_means, diagonal, of_means**2, row_sums**2, diagonal**2 + off_diagonal)
    )
    double = np.array([[study_study, study_case], [study_case, case_case]])
    return np.stack([study, case], axis=1), double.transpose(2, 0, 1)
