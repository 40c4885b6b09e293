"""Claims as constraints: whether they agree, and whether they give what a rule needs."""

from collections.abc import Sequence
from itertools import product
from math import expm1
from typing import Any, NamedTuple

from sclang import ir
from sclang.diagnostics import SpecError, claims
from sclang.identification.rules import Evaluation
from sclang.ir.spelling import spell
from sclang.syntax import tree


class Need(NamedTuple):
    """One item of a rule's `given`: the claims that meet it, and the name and limit they bind."""

    example: str
    met_by: tuple[ir.Claim, ...]
    binds: tuple[tuple[str, Any], ...] = ()
    optional: bool = False


def require_consistent(found: Sequence[ir.Claim]) -> None:
    found = [claim for claim in found if not isinstance(claim.limit, ir.Sum)]
    floors = [claim for claim in found if claim.relation == ">="]
    ceilings = [claim for claim in found if claim.relation == "<="]
    for first, second in product(floors + ceilings, ceilings):
        if _contradict(first, second):
            later = max(first, second, key=lambda claim: claim.span.line or 0)
            raise SpecError(claims.contradiction(later.span, spell(first), spell(second)))
    for shape in (claim for claim in found if claim.subject.name == "exponential"):
        for share, mean in product(floors + ceilings, repeat=2):
            if _not_exponential(shape.subject.get("period"), share, mean):
                named = spell(share), spell(mean), spell(shape)
                raise SpecError(claims.contradiction(shape.span, *named))


def _not_exponential(period: str, share: ir.Claim, mean: ir.Claim) -> bool:
    """Exponential periods with mean m are shorter than t with chance 1 - exp(-t / m)."""
    if share.subject.get("period") != period or mean.subject.name != f"mean_{period}":
        return False
    implied = -expm1(-share.subject.get("below") / _limit(mean)) if _limit(mean) else 1.0
    beyond = implied > _limit(share) if mean.relation == "<=" else implied < _limit(share)
    return share.relation == mean.relation and beyond


def _contradict(claim: ir.Claim, ceiling: ir.Claim) -> bool:
    limit, highest = _limit(claim), _limit(ceiling)
    period, below = claim.subject.get("period"), claim.subject.get("below")
    if claim.relation == "<=":
        # Markov's inequality: if few periods are shorter than t, their mean cannot be far below t.
        return ceiling.subject.name == f"mean_{period}" and (1 - limit) * below > highest
    if period is not None and period == ceiling.subject.get("period"):
        return below <= ceiling.subject.get("below") and limit > highest
    return claim.subject == ceiling.subject and limit > highest


def need(pattern: tree.Expression, given: Sequence[ir.Claim], evaluation: Evaluation) -> Need:
    match pattern:
        case tree.Operation(operands=(tree.Call() as chance, tree.Name(text=name))):
            event = chance.arguments[0].value
            assert isinstance(event, tree.Operation)
            period, length = map(evaluation.value, event.operands)
            return _short_periods(name, period, length, given)
        case tree.Operation(
            operator=relation, operands=(tree.Name() as about, tree.Name() as name)
        ):
            example = f"{about.text} {relation} ... s"
            found = [c for c in given if c.subject.name == about.text and c.relation == relation]
            if not found:
                return Need(example, ())
            tightest = (max if relation == ">=" else min)(found, key=_limit)
            return Need(example, (tightest,), ((name.text, tightest.limit),))
        case tree.Call(name=tree.Name(text="any")):
            (subject,) = evaluation.arguments(pattern)
            met_by = tuple(claim for claim in given if claim.subject.name == subject)
            return Need(f"{subject}(...) == ...", met_by, optional=True)
        case tree.Call():
            example = f"{pattern.name.text}({', '.join(evaluation.arguments(pattern))})"
        case _:
            example = evaluation.value(pattern)
    return Need(example, tuple(claim for claim in given if spell(claim) == example))


def _short_periods(name: str, period: str, length: object, given: Sequence[ir.Claim]) -> Need:
    """A limit on the share of periods shorter than t also limits those shorter than less.

    Where the interval's length comes from a column, the choice of limit waits for the data.
    """
    found = [c for c in given if c.subject.get("period") == period and c.relation == "<="]
    example = f"P({period} < ... s) <= ...%"
    if isinstance(length, float):
        example = f"P({period} < {length:g} s) <= ...%"
        least = length * (1 - 1e-9)  # Minutes may not convert exactly.
        found = sorted((c for c in found if c.subject.get("below") >= least), key=_limit)[:1]
    limits = tuple((claim.subject.get("below"), claim.limit) for claim in found)
    return Need(example, tuple(found), ((name, limits),))


def _limit(claim: ir.Claim) -> float:
    assert isinstance(claim.limit, float)
    return claim.limit
