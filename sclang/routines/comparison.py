"""Which of two hierarchical models fits one study better."""

from collections.abc import Iterator

import numpy as np

from sclang.estimators.between_case.comparison import likelihood_ratio, reference_distribution
from sclang.estimators.estimate import Estimate, changed, merge, qualify
from sclang.routines.between_case import Fitted
from sclang.routines.findings import Answer, Figure, Findings, figure

NOT_NESTED = (
    "Neither model is a special case of the other, so there is no test. The lower AIC is better."
)
OWN_DECAYS = (
    "Each model has its own estimate of the decay, so their restricted likelihoods are only "
    "roughly comparable. State the `decay` in both for a strict comparison."
)


def compare(first: Fitted, second: Fitted, first_name: str, second_name: str) -> Answer:
    fits = {first_name: first.fit, second_name: second.fit}
    smaller, larger = first_name, second_name
    if reference_distribution(second.fit.model, first.fit.model):
        smaller, larger = larger, smaller
    if reference_distribution(fits[smaller].model, fits[larger].model):
        test, reference = likelihood_ratio(fits[smaller], fits[larger])
        method = f"restricted likelihood ratio of {larger} over {smaller}; {reference.label}"
    else:
        statistic = 2 * (second.fit.log_likelihood - first.fit.log_likelihood)
        failures = merge(first.fit.failures, second.fit.failures)
        test = qualify(Estimate(statistic), {NOT_NESTED: np.isfinite(statistic)}, failures)
        method = f"restricted likelihood ratio of {larger} over {smaller}"
    study, model = first.cases.study, first.cases.model
    notes = (OWN_DECAYS,) * (model.decays and model.decay is None) + first.cases.notes

    def support() -> Iterator[Figure]:
        for quantity in ("log_likelihood", "aic"):
            for name, fit in fits.items():
                yield figure(quantity, study._replace(term=name), getattr(fit, quantity))

    estimate = changed(test, lambda members: members[None])
    return [Findings([study], estimate, method, np.zeros(1), lambda: [notes], support)]
