"""What is known of the variance components: sums of them, and the researcher's claims."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Reasons
from sclang.estimators.reliability.terms import RESIDUAL, Design, ReliabilityError

_DRAWS = 20_000


@dataclass(frozen=True)
class Claim:
    """A weighted sum of variances compared with a value. `label` names the claim in messages."""

    weights: Mapping[str, float]
    relation: Literal["==", "<=", ">="]
    value: float = 0.0
    label: str = ""

    def __str__(self) -> str:
        return self.label or f"{written_sum(self.weights)} {self.relation} {self.value:g}"


@dataclass(frozen=True)
class Components:
    """`values` (sum, member) of weighted `sums` of terms. A term in no sum is unknown.

    Estimated values have `information` (sum, sum, member), with coarser terms before finer ones.
    """

    design: Design
    sums: Sequence[Mapping[str, float]]
    values: Floats
    information: Floats | None = None
    cautions: Reasons = field(default_factory=dict)
    failures: Reasons = field(default_factory=dict)

    @property
    def terms(self) -> tuple[str, ...]:
        replicated = any(RESIDUAL in weights for weights in self.sums)
        return (*self.design.terms, RESIDUAL) if replicated else self.design.terms

    def with_residual(self) -> Components:
        """Without replicates, the highest interaction held the residual too."""
        if RESIDUAL in self.terms:
            return self
        top = self.design.terms[-1]
        sums = [{**own, RESIDUAL: own[top]} if top in own else own for own in self.sums]
        return replace(self, sums=sums)

    def row(self, weights: Mapping[str, float]) -> Floats:
        """Weights on terms as written, in the order of `terms`."""
        terms = self.terms
        row = np.zeros(len(terms))
        for written, weight in weights.items():
            if (term := self.design.term(written)) not in terms:
                raise ReliabilityError(
                    f"Here the residual is a sum of terms, such as {terms[-1]}. Name one of them.",
                    written,
                )
            row[terms.index(term)] += weight
        return row


def given_variances(design: Design, sums: Sequence[tuple[Sequence[str], float]]) -> Components:
    """Components from pairs of some terms and the sum of their variances."""
    if not sums:
        raise ReliabilityError("Give at least one variance.")
    for terms, value in sums:
        if not 0 <= value < inf:
            raise ReliabilityError(
                f"The variance of {' + '.join(terms)} must be at least 0, not {value:g}.", *terms
            )
    named = [[design.term(term) for term in terms] for terms, _ in sums]
    if not any(design.terms[-1] in terms for terms in named):
        # As in the textbooks' tables, where the two share one line.
        named = [[design.terms[-1], *terms] if RESIDUAL in terms else terms for terms in named]
    weights = [{term: float(terms.count(term)) for term in terms} for terms in named]
    return Components(design, weights, np.array([[value] for _, value in sums], dtype=float))


def written_sum(weights: Mapping[str, float]) -> str:
    parts = (
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):g} '}var({term})"
        for term, weight in weights.items()
    )
    return " ".join(parts).removeprefix("+ ")


def standard_errors(gradients: Floats, information: Floats) -> Floats:
    """Of functions of the sums, from their gradients (sum, ...)."""
    return np.linalg.norm(np.linalg.solve(np.linalg.cholesky(information), gradients), axis=0)


def pivotal_draws(values: Floats, information: Floats) -> Floats:
    """(sum, draw): generalised pivotal quantities, whose quantiles are confidence limits.

    The Cholesky factor of the information turns the estimates into uncorrelated combinations,
    each treated as a scaled chi-square. In balanced data they are the ANOVA mean squares, with
    their degrees of freedom. The seed is fixed, so equal fits give equal intervals.
    """
    factor = np.linalg.cholesky(information).T
    df = np.maximum(2 * (factor @ values) ** 2, 1).round(3)[:, None]
    chi_squares = np.random.default_rng(0).chisquare(df, (len(values), _DRAWS))
    return values[:, None] + np.linalg.inv(factor) @ (np.sqrt(df / 2) * (df / chi_squares - 1))


def tails(confidence: float) -> tuple[float, float]:
    if not 0 < confidence < 1:
        raise ReliabilityError(f"Confidence must be between 0 and 1, not {confidence:g}.")
    return (1 - confidence) / 2, (1 + confidence) / 2
