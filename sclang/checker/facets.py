"""Checks the facets of a reliability study, and terms, models and costs that are made of them."""

from collections.abc import Callable

from sclang import ir
from sclang.checker.quantities import check_number
from sclang.checker.scope import Scope
from sclang.diagnostics import Log, Span, SpecError, models, names, reliability, syntax, values
from sclang.syntax import tree
from sclang.vocabulary import library
from sclang.vocabulary.facets import (
    declared_facets,
    design_of,
    listed,
    planned_facets,
    sparse_counts,
)
from sclang.vocabulary.types import Type
lazy from sclang.estimators.reliability.terms import ReliabilityError

DESIGN = "generalizability"
# Each further facet doubles the number of terms.
MOST_FACETS = 6
# Names that already mean something in `data`, and in `over` or `choose`.
_ROLES = ("outcome", "study", "measure", "missing", "residual")
_COUNTS = ("given", "sites", "per_site", "clusters", "cluster_size")

type Parts = list[tuple[str, ir.Value]]
# The terms that a piece of a sum names, or None if it is not such a piece.
type Leaf = Callable[[tree.Expression], list[str] | None]


def check_facet(written: tree.Expression, _scope: Scope, what: str) -> ir.Facet:
    match written:
        case tree.Name():
            return ir.Facet(name=written.text, span=written.span)
        case tree.Operation(operator="within", operands=(tree.Name() as name, outer)):
            if within := _crossed(outer):
                return ir.Facet(name=name.text, within=within, span=name.span)
    example = "`rater`, `item within test` or `segment within class:day`"
    raise SpecError(values.wrong_type(written.span, what, "the name of a facet", example))


def _crossed(written: tree.Expression, operators: tuple[str, ...] = (":",)) -> tuple[str, ...]:
    """The names in `a:b:c`; none if it is anything else."""
    if isinstance(written, tree.Operation) and written.operator in operators:
        left, right = (_crossed(part, operators) for part in written.operands)
        return left + right if left and right else ()
    return (written.text,) if isinstance(written, tree.Name) else ()


def require_sound_facets(design: ir.Call) -> None:
    if not (facets := declared_facets(design)):
        return
    if len(facets) > MOST_FACETS + 1:
        limit, remedy = f"{MOST_FACETS} facets", "average over some of them first"
        raise SpecError(syntax.past_limit(design.span, "this design", limit, remedy))
    log, known = Log(), [facet.name for facet in facets]
    arguments = (*library.word("estimand", "reliability").parameters, *_COUNTS)
    for facet in facets:
        if not facet.name.isidentifier() or facet.name in _ROLES + arguments * (facet != facets[0]):
            log.add(reliability.unusable_name(facet.span, facet.name))
    for facet in (node for node in ir.walk(design) if isinstance(node, ir.Facet)):
        for name in (name for name in (facet.name, *facet.within) if name not in known):
            log.add(reliability.undeclared_facet(facet.span, name, known))
    for facet in filter(None, [*listed(design, "fixed"), design.get("rater")]):
        if facet.within:
            log.add(names.misplaced(facet.span, "within", "here", "nest the facet in `facets`"))
    log.raise_if_failed()
    try:
        planned = planned_facets(design_of(design))
    except ReliabilityError as problem:
        span = next(facet.span for facet in facets[::-1] if facet.name in problem.names)
        raise SpecError(reliability.bad_facets(span, str(problem))) from None
    if (rater := design.get("rater")) and rater.name not in planned:
        raise SpecError(reliability.no_raters(rater.span, "`rater`", planned))


def with_counts(word: library.Word, span: Span, scope: Scope) -> library.Word:
    """An estimand with an argument for each count of a plan, after its first."""
    if scope.design_name is None:
        example = f"design {DESIGN}(object = class, facets = [rater, day])"
        raise SpecError(names.missing_statement(span, f"`{word.name}`", "design", example))
    if scope.design is None:
        raise SpecError
    if scope.design.name != DESIGN:
        raise SpecError(models.wrong_design(span, word.name, scope.design.name, [DESIGN]))
    design, (type_,) = design_of(scope.design), word.every("per_facet")[0].values
    counts = {
        name: tree.Parameter(tree.Name(span, name), type_, None)
        for name in (*planned_facets(design), *sparse_counts(design))
    }
    first, *rest = word.parameters.items()
    return word._replace(parameters=dict([first, *counts.items(), *rest]))


def check_terms(written: tree.Expression) -> list[str]:
    """`class + rater:day`. Whether a design has these facets is judged where they are used."""
    if isinstance(written, tree.Operation) and written.operator == "+":
        return [*check_terms(part) for part in written.operands]
    if not (facets := _crossed(written, (":", "within"))):
        raise SpecError(reliability.not_a_facet_term(written.span))
    return [":".join(facets)]


def is_over_facets(model: tree.Model, scope: Scope) -> bool:
    """Outside any study, a model is over facets if it has only `random`, without `by`."""
    if scope.design_name is not None:
        return scope.design_name == DESIGN
    return bool(model.clauses) and all(
        clause.keyword.text == "random" and clause.level is None for clause in model.clauses
    )


def check_facet_model(model: tree.Model) -> ir.Model:
    terms: list[str] = []
    for clause in model.clauses:
        if clause.keyword.text != "random" or clause.level is not None:
            keyword = "by" if clause.keyword.text == "random" else clause.keyword.text
            raise SpecError(reliability.not_over_facets(clause.keyword.span, keyword))
        terms += check_terms(clause.value)
    if not terms:
        raise SpecError(reliability.not_a_facet_term(model.name.span))
    formula = ir.Formula(over_facets=tuple(dict.fromkeys(terms)), span=model.name.span)
    return ir.Model(name=model.name.text, formula=formula)


def check_sum(written: tree.Expression, leaf: Leaf, scope: Scope, what: str) -> Parts:
    """Terms with constant weights, and constants."""
    if (terms := leaf(written)) is not None:
        return [(term, 1.0) for term in terms]
    if not mentions(written, leaf):
        return [("", check_number(written, Type("number"), scope, what))]
    assert isinstance(written, tree.Operation)
    operator, span = written.operator, written.span
    *left, right = (check_sum(part, leaf, scope, what) for part in written.operands)

    def scaled(parts: Parts, by: str, factor: ir.Value) -> Parts:
        return [
            (term, factor)
            if (weight, by) == (1.0, "*")
            else (term, ir.Operation(operator=by, operands=(weight, factor), span=span))
            for term, weight in parts
        ]

    if operator in ("+", "-"):
        return [
            *(left[0] if left else []),
            *(scaled(right, "*", -1.0) if operator == "-" else right),
        ]
    if operator in ("*", "/") and not mentions(written.operands[1], leaf):
        return scaled(left[0], operator, right[0][1])
    if operator == "*" and not mentions(written.operands[0], leaf):
        return scaled(right, operator, left[0][0][1])
    raise SpecError(reliability.not_linear(span, what))


def mentions(written: tree.Expression, leaf: Leaf) -> bool:
    parts = written.operands if isinstance(written, tree.Operation) else ()
    return leaf(written) is not None or any(mentions(part, leaf) for part in parts)


def _priced_terms(written: tree.Expression, scope: Scope, what: str) -> ir.Sum:
    def leaf(part: tree.Expression) -> list[str] | None:
        if isinstance(part, tree.Name) and part.text in scope.visible("let"):
            return [part.text] if part.in_backticks else None
        return check_terms(part) if _crossed(part) else None

    return ir.Sum(parts=tuple(check_sum(written, leaf, scope, what)), span=written.span)


def _count_to_choose(written: tree.Expression, scope: Scope, what: str) -> ir.Value:
    match written:
        case tree.Name():
            return check_facet(written, scope, what)
        case tree.Operation(operator="<=", operands=(tree.Name() as name, most)):
            operands = (
                check_facet(name, scope, what),
                check_number(most, Type("count"), scope, what),
            )
            return ir.Operation(operator="<=", operands=operands, span=written.span)
    example = "`[sites, per_site <= 8, rater]`"
    raise SpecError(values.wrong_type(written.span, what, "counts, with any limits", example))


CHECKERS: dict[str, Callable[[tree.Expression, Scope, str], ir.Value]] = {
    "facet": check_facet,
    "priced_terms": _priced_terms,
    "count_to_choose": _count_to_choose,
}
