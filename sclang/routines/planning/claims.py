"""Claims about variance components, as the estimators take them and refuse them."""

from collections.abc import Iterable, Sequence
from typing import Any

from sclang import ir
from sclang.diagnostics import NOWHERE, Diagnostic, reliability, trials
from sclang.estimators.reliability.bounds import ContradictionError
from sclang.estimators.reliability.components import Claim
from sclang.estimators.reliability.decision import UnreachableTargetError
from sclang.estimators.reliability.terms import ReliabilityError
from sclang.ir.spelling import spell
from sclang.vocabulary.facets import on_variances, weighted_terms


def linear_claims(claims: Iterable[ir.Claim]) -> list[Claim]:
    found = []
    for claim in on_variances(claims):
        weights = summed(weighted_terms(claim))
        value = -weights.pop("", 0.0)
        assert claim.relation != "holds"
        found.append(Claim(weights, claim.relation, value, spell(claim)))
    return found


def summed(parts: Iterable[tuple[str, Any]]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for term, weight in parts:
        weights[term] = weights.get(term, 0.0) + weight
    return weights


def explained(problem: ReliabilityError, claims: Sequence[ir.Claim] = ()) -> Diagnostic:
    if isinstance(problem, ContradictionError):
        spans = [claim.span for claim in claims if spell(claim) in problem.names]
        return reliability.contradiction(spans[-1] if spans else NOWHERE, str(problem))
    if isinstance(problem, UnreachableTargetError):
        return trials.unreachable(NOWHERE, str(problem))
    return reliability.not_estimable(NOWHERE, str(problem))
