"""Components as correlations, and rater training (Raudenbush et al. 2011, equations 6 to 8).

Facets are averaged out one at a time: raters first, then the rest from the most deeply nested.
A facet's correlation is the share of the variance then left that does not involve it.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.reliability.components import Claim, Components, given_variances
from sclang.estimators.reliability.decision import share
from sclang.estimators.reliability.terms import Design, ReliabilityError, listed


def given_correlations(
    design: Design, correlations: Mapping[str, float], rater: str = "rater"
) -> Components:
    """Components from a correlation for each facet. As in equation 8, no two facets interact."""
    order = _order(design, rater)
    if set(correlations) != set(order):
        raise ReliabilityError(f"Give one correlation for each of {listed(order)}.", *order)
    sums: list[tuple[Sequence[str], float]] = []
    left, unused = 1.0, list(design.terms)
    for facet in order:
        _check(facet, correlations[facet])
        own = design.closure([facet])
        terms = [t for t in unused if own <= design.facets_of(t) <= own | design.measured]
        sums.append((terms, left * (1 - correlations[facet])))
        left *= correlations[facet]
        unused = [term for term in unused if term not in terms]
    true = [term for term in unused if design.facets_of(term) <= design.measured]
    return given_variances(
        design, [*sums, (true, left), *(([t], 0) for t in unused if t not in true)]
    )


def correlations(
    known: Components, claims: Sequence[Claim] = (), rater: str = "rater", confidence: float = 0.95
) -> dict[str, Estimate]:
    """Each facet's correlation. That of raters is between two ratings of the same occasion."""
    found, left = {}, np.ones(len(known.terms))
    for facet in _order(known.design, rater):
        kept = left * _without(known, facet)
        found[facet] = share(known, kept, left, claims, confidence)
        left = kept
    return found


def training_factor(
    known: Components, correlation: float, claims: Sequence[Claim] = (), rater: str = "rater"
) -> Floats:
    """For each member, the `Plan.training` that brings the inter-rater correlation to a target."""
    _order(known.design, rater)
    _check(rater, correlation)
    now = share(known, _without(known, rater), np.ones(len(known.terms)), claims, 0.95).value
    if now is None:
        raise ReliabilityError(
            f"The present correlation between two of {rater} is only bounded, so the gain from "
            "raising it is unknown. Add claims that split the confounded variances.",
            rater,
        )
    if ((now < 1e-12) | (now > 1 - 1e-12)).any():
        raise ReliabilityError(
            f"Training cannot change a correlation of exactly 0 or 1 between two of {rater}.", rater
        )
    return (1 / correlation - 1) / (1 / now - 1)


def _without(known: Components, facet: str) -> Floats:
    return np.array([facet not in known.design.facets_of(term) for term in known.terms], float)


def _order(design: Design, rater: str) -> list[str]:
    facets = [name for name in design.names if name not in design.measured]
    if rater not in facets:
        raise ReliabilityError(f"Say which of {listed(facets)} stands for the raters.", rater)
    # Whatever is nested in raters goes with them, so it has to be averaged out first.
    facets.sort(key=lambda name: (rater in design.closure([name]), len(design.closure([name]))))
    return facets[::-1]


def _check(facet: str, correlation: float) -> None:
    if not 0 < correlation <= 1:
        raise ReliabilityError(
            f"The correlation for {facet} must be above 0 and at most 1, not {correlation:g}.",
            facet,
        )
