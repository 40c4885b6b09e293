"""The figures that support a between-case effect size: effects, variances and fit."""

from collections.abc import Iterator

import numpy as np

from sclang.estimators.between_case import likelihood
from sclang.estimators.between_case.effect_size import Ratio
from sclang.estimators.between_case.likelihood import (
    HierarchicalFit,
    Information,
    VarianceComponents,
)
from sclang.estimators.between_case.moments import MomentFit
from sclang.estimators.estimate import Estimate
from sclang.routines.findings import Figure, figure, figures
from sclang.routines.panels import Cases


def ratio_figures(cases: Cases, ratio: Ratio) -> Iterator[Figure]:
    study = cases.study
    yield Figure("cases", study, int(cases.panel.case[-1]) + 1)
    yield Figure("observations", study, len(cases.outcomes))
    yield figure("uncorrected_smd", study, ratio.delta)
    yield figure("kappa", study, ratio.kappa)
    if isinstance(ratio.xi, np.ndarray):
        yield figure("xi", study, ratio.xi)
    yield figure("effect", study, Estimate(ratio.numerator, ratio.numerator_se))


def moment_figures(cases: Cases, fit: MomentFit) -> Iterator[Figure]:
    study = cases.study
    if cases.model.errors != "independent":
        yield figure("autocorrelation", study, fit.autocorrelation)
    yield figure("error_variance", study, fit.within_variance)
    yield figure("variance", study.about("level by case"), fit.between_variance)
    yield figure("total_variance", study, fit.ratio.total_variance)
    yield figure("intraclass_correlation", study, fit.intraclass_correlation)


def fit_figures(
    cases: Cases,
    fit: HierarchicalFit,
    components: VarianceComponents,
    start: float,
    end: float,
    information: Information,
    confidence: float,
) -> Iterator[Figure]:
    """Time is centred at B = `end`, so a level is the level at B."""
    study, names = cases.study, cases.names
    for term, estimate in likelihood.coefficients(fit, end).items():
        yield figure("coefficient", study.about(names[term]), estimate)
    if fit.decay is not None:
        lower, upper = fit.decay_interval(confidence) or (None, None)
        yield figure("decay", study, Estimate(fit.decay, ci_lower=lower, ci_upper=upper))
    yield from _variances(cases, components)
    if cases.model.by_phase or any(term.is_effect for term in cases.model.varying):
        treated = likelihood.treated_total_variance(fit, start, end, information)
        yield figure("treated_total_variance", study, treated)
    yield figure("log_likelihood", study, fit.log_likelihood)
    yield figure("aic", study, fit.aic)
    predictions = likelihood.empirical_bayes(fit, end)
    for level, terms in cases.model.random:
        units = cases.units(level)
        for term in terms:
            labelled = [unit.about(names[term]) for unit in units]
            yield from figures("empirical_bayes", labelled, Estimate(predictions[level][term]))


def _variances(cases: Cases, parts: VarianceComponents) -> Iterator[Figure]:
    study, names = cases.study, cases.names
    errors = {
        "autocorrelation": parts.autocorrelation,
        "moving_average": parts.moving_average,
        "error_variance": parts.error,
        "treated_error_variance": parts.treated_error,
    }
    yield from (figure(name, study, estimate) for name, estimate in errors.items() if estimate)
    for (level, first, second), estimate in parts.random.items():
        term = f"{', '.join(dict.fromkeys([names[first], names[second]]))} by {level}"
        quantity = "variance" if first == second else "covariance"
        yield figure(quantity, study.about(term), estimate)
    yield figure("total_variance", study, parts.total)
