"""Likelihood ratio tests between models that differ only in their variances."""

from typing import NamedTuple

import numpy as np
from scipy import special

from sclang.estimators.between_case.hierarchical import HierarchicalFit
from sclang.estimators.between_case.terms import HierarchicalModel
from sclang.estimators.estimate import Estimate, merge, qualify

# Twice a difference of log likelihoods is zero if it is this small, and wrong if this negative.
_ZERO = 1e-6
_IMPOSSIBLE = -1e-3

MISSED_MAXIMUM = (
    "The larger model fits worse than the smaller one that it contains, so its highest maximum "
    "was not found. Prefer the smaller model."
)


class Reference(NamedTuple):
    """The null distribution: chi-square(df), or its equal mixture with chi-square(df - 1)."""

    df: int
    mixture: bool
    conservative: bool

    @property
    def label(self) -> str:
        if not self.mixture:
            return f"chi-square({self.df})"
        label = f"equal mixture of chi-square({self.df - 1}) and chi-square({self.df})"
        return f"{label}, which is conservative" if self.conservative else label


def reference_distribution(
    smaller: HierarchicalModel, larger: HierarchicalModel
) -> Reference | None:
    """None unless `larger` adds to the variances of `smaller` and changes nothing else.

    One more random term gives the equal mixture. Several give a mixture with unknown weights, of
    which half lies on even df and half on odd, so the equal mixture bounds its tail from above.
    """
    before, after = dict(smaller.random), dict(larger.random)
    nested = (
        set(smaller.fixed) == set(larger.fixed)
        and (not larger.decays or (smaller.decays and smaller.decay == larger.decay))
        and smaller.errors in ("independent", larger.errors)
        and smaller.by_phase <= larger.by_phase
        and all(set(terms) <= set(after.get(level, ())) for level, terms in before.items())
    )
    df = _variance_count(larger) - _variance_count(smaller)
    if not nested or df == 0:
        return None
    added = sum(map(len, after.values())) - sum(map(len, before.values()))
    return Reference(df, mixture=added > 0, conservative=added > 1)


def likelihood_ratio(
    smaller: HierarchicalFit, larger: HierarchicalFit
) -> tuple[Estimate, Reference]:
    """The statistic with its df and p-value, for two fits to the same data, and its reference.

    The models must be nested, which `reference_distribution` tells beforehand.
    """
    reference = reference_distribution(smaller.model, larger.model)
    if reference is None:
        raise ValueError("the first model is not nested in the second")
    statistic = 2 * (larger.log_likelihood - smaller.log_likelihood)
    failures = merge(smaller.failures, larger.failures, {MISSED_MAXIMUM: statistic < _IMPOSSIBLE})
    statistic = np.where(statistic < _ZERO, 0, statistic)
    p_value = special.chdtrc(reference.df, statistic)
    if reference.mixture:
        fewer = special.chdtrc(reference.df - 1, statistic) if reference.df > 1 else statistic == 0
        p_value = (p_value + fewer) / 2
    df = np.full(len(statistic), float(reference.df))
    return qualify(Estimate(statistic, df=df, p_value=p_value), {}, failures), reference


def _variance_count(model: HierarchicalModel) -> int:
    random = sum(len(terms) * (len(terms) + 1) // 2 for _, terms in model.random)
    return 1 + model.by_phase + (model.errors != "independent") + random
