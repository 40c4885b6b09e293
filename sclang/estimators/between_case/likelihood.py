"""The between-case effect size from a likelihood fit, and the way in to everything about one."""

from dataclasses import replace

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.between_case.components import (
    VarianceComponents,
    coefficients,
    empirical_bayes,
    linear,
    total_weights,
    treated_total_variance,
    variance_components,
)
from sclang.estimators.between_case.effect_size import Ratio
from sclang.estimators.between_case.hierarchical import HierarchicalFit, fit_hierarchical
from sclang.estimators.between_case.matrices import collinear_terms
from sclang.estimators.between_case.terms import experiment_exposure
from sclang.estimators.mixed.algebra import quietly
from sclang.estimators.mixed.model import Information

__all__ = [
    "HierarchicalFit",
    "Information",
    "VarianceComponents",
    "coefficients",
    "collinear_terms",
    "empirical_bayes",
    "fit_hierarchical",
    "smd_ratio",
    "treated_total_variance",
    "twice_adjusted",
    "variance_components",
]


@quietly
def smd_ratio(fit: HierarchicalFit, start: float, end: float, information: Information) -> Ratio:
    """(3.26) for treatment that starts just after A = `start` and is measured at B = `end`.

    The df are NaN where the average information is singular, as it may be on the boundary.
    """
    mixed = fit.mixed
    exposure = experiment_exposure(fit.panel, start, end, fit.centre)
    untreated, treated = exposure.matrix(fit.model.fixed)
    difference, variance = linear(
        treated - untreated, mixed.coefficients, mixed.coefficient_covariance
    )
    total, total_variance = linear(
        total_weights(fit, start, end, treated=False),
        mixed.parameters,
        mixed.parameter_covariance(information),
    )
    return Ratio(difference, np.sqrt(variance), total, 2 * total**2 / total_variance)  # (3.39)


def twice_adjusted(fit: HierarchicalFit, start: float, end: float) -> tuple[Ratio, Floats]:
    """The ratio with the bias of its total variance allowed for too (appendix A), and xi."""
    ratio = smd_ratio(fit, start, end, "expected")
    bias = total_weights(fit, start, end, treated=False) @ fit.mixed.parameter_bias
    # (A.6) as printed repeats the factor -1/4 that the bias already holds.
    xi = 1 + bias / ratio.total_variance
    xi = np.where(xi > 0, xi, np.nan)
    return replace(ratio, df=xi**2 * ratio.df, xi=xi), xi  # (A.7)
