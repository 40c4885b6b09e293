"""Checks what a spec says of variance components: `variances`, and claims on `var(...)`."""

from sclang import ir
from sclang.checker.facets import check_sum, check_terms, mentions
from sclang.checker.quantities import check_number
from sclang.checker.scope import Scope
from sclang.diagnostics import SpecError, names, reliability
from sclang.identification.requirements.reliability import unknown_terms
from sclang.syntax import tree
from sclang.vocabulary.facets import design_of, planned_facets, raters_of
from sclang.vocabulary.types import Type

# Strict and weak limits give the same bounds.
_RELATIONS = {"<": "<=", "<=": "<=", ">": ">=", ">=": ">=", "==": "=="}


def check_variances(table: tree.Table, data: object, scope: Scope) -> tuple[ir.Parameter, ...]:
    """Each entry is a sum of terms, or else each is the correlation of a facet."""
    span = table.keyword.span
    if data is not None:
        remedy = "the data give the variances; put known ones in `assume`, or in another study"
        raise SpecError(names.misplaced(span, "variances", "together with `data`", remedy))
    if not table.entries:
        raise SpecError(names.missing_entries(span, "variances", ["TERM"], "0.1"))
    if scope.design is None:
        raise SpecError
    found: dict[frozenset[ir.Term], ir.Parameter] = {}
    for key, written in table.entries:
        with scope.log.catching():
            entry = _entry(key, written, scope.design, scope)
            if (first := found.setdefault(frozenset(entry.terms), entry)) is not entry:
                raise SpecError(names.repeated(key.span, f"`{entry.name}`", first.span))
    if len(found) < len(table.entries):
        raise SpecError
    if any(entry.type != "variance" for entry in found.values()):
        facets = planned_facets(design_of(scope.design))
        wanted = [f"correlation({facet})" for facet in facets]
        if {entry.name for entry in found.values()} != set(wanted):
            raise SpecError(reliability.partial_correlations(span, wanted))
        if raters_of(scope.design) is None:
            raise SpecError(reliability.no_raters(span, "`correlation`", facets))
    return tuple(found.values())


def _entry(
    key: tree.Expression, written: tree.Expression, declared: ir.Call, scope: Scope
) -> ir.Parameter:
    design, type_name, spelling = design_of(declared), "variance", "{}"
    match key:
        case tree.Call(name=tree.Name(text="correlation"), arguments=(tree.Argument(None, inner),)):
            terms, type_name, spelling = check_terms(inner), "reliability", "correlation({})"
        case _:
            terms = _summed_variances(key)
    if mistakes := list(unknown_terms(key.span, design, terms)):
        raise SpecError(*mistakes)
    terms = [design.term(term) for term in terms]
    for term in (term for term in terms if terms.count(term) > 1):
        raise SpecError(names.repeated(key.span, f"`{term}`", key.span))
    name = spelling.format(" + ".join(terms))
    return ir.Parameter(
        name=name,
        type=type_name,
        terms=tuple(ir.Term(factors=tuple(ir.Factor(name=f) for f in t.split(":"))) for t in terms),
        value=check_number(written, Type(type_name), scope, f"`{name}`"),
        span=key.span,
    )


def _summed_variances(written: tree.Expression) -> list[str]:
    """In `variances`, the `var( )` around a term may be left out."""
    if isinstance(written, tree.Operation) and written.operator == "+":
        return [*_summed_variances(part) for part in written.operands]
    return _variance(written) or check_terms(written)


def _variance(written: tree.Expression) -> list[str] | None:
    if not isinstance(written, tree.Call) or written.name.text != "var":
        return None
    if len(written.arguments) != 1:
        raise SpecError(reliability.not_a_facet_term(written.span))
    return check_terms(written.arguments[0].value)


def mentions_variance(written: tree.Expression) -> bool:
    return mentions(written, _variance) or (
        isinstance(written, tree.Name) and written.text == "var"
    )


def check_variance_claim(written: tree.Expression, scope: Scope) -> ir.Claim:
    what = "a claim on variances"
    if not isinstance(written, tree.Operation) or written.operator not in _RELATIONS:
        raise SpecError(reliability.not_linear(written.span, what))
    left, right = (
        ir.Sum(parts=tuple(check_sum(side, _variance, scope, what)), of_variances=True)
        for side in written.operands
    )
    return ir.Claim(
        subject=ir.Call(
            kind="claim", name="var", arguments=(ir.Binding(name="terms", value=left),)
        ),
        relation=_RELATIONS[written.operator],
        limit=right,
        span=written.span,
    )
