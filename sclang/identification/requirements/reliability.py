"""What the estimands of a reliability study require of its components, claims and plans."""

from collections.abc import Iterable, Iterator, Sequence

from sclang import ir
from sclang.diagnostics import Diagnostic, Span, reliability, trials, values
from sclang.identification.requirements import Asker
from sclang.vocabulary import facets
from sclang.vocabulary.facets import design_of
lazy from sclang.estimators.reliability.plans import LARGEST_COUNT, check_plan
lazy from sclang.estimators.reliability.terms import Design, ReliabilityError


def over_facets(asker: Asker, model: ir.Model | None) -> Iterator[Diagnostic]:
    if model is None:
        return
    if not model.formula.over_facets:
        yield reliability.single_case_model(asker.span, model.name)
    elif asker.study.variances:
        yield reliability.model_without_data(asker.span, model.name)
    else:
        yield from unknown_terms(model.formula.span, _design(asker), model.formula.over_facets)


def has_ratings(asker: Asker) -> Iterator[Diagnostic]:
    if asker.study.data is None:
        yield reliability.no_components(asker.span, asker.estimand, takes_variances=False)


def has_components(asker: Asker, claims: Sequence[ir.Claim]) -> Iterator[Diagnostic]:
    if asker.study.data is None and not asker.study.variances:
        yield reliability.no_components(asker.span, asker.estimand, takes_variances=True)
    for claim in facets.on_variances(claims):
        terms = [term for term, _ in facets.weighted_terms(claim) if term]
        yield from unknown_terms(claim.span, _design(asker), terms)


def has_raters(asker: Asker) -> Iterator[Diagnostic]:
    assert asker.study.design is not None
    if facets.raters_of(asker.study.design) is None:
        needer = "training" if asker.estimand == "reliability" else f"`{asker.estimand}`"
        yield reliability.no_raters(asker.span, needer, facets.planned_facets(_design(asker)))


def sound_plan(asker: Asker, call: ir.Call) -> Iterator[Diagnostic]:
    if mistakes := list(_plan_mistakes(asker, call)):
        yield from mistakes
        return
    try:
        check_plan(_design(asker), facets.plan_of(_design(asker), call, unknown=LARGEST_COUNT))
    except ReliabilityError as problem:
        yield reliability.impossible_plan(asker.span, str(problem))


def _plan_mistakes(asker: Asker, call: ir.Call) -> Iterator[Diagnostic]:
    design, span = _design(asker), asker.span
    if missing := [name for name in facets.planned_facets(design) if call.get(name) is None]:
        yield reliability.missing_counts(span, missing)
    sparse = facets.sparse_counts(design)
    for rivals in (sparse, ("training_correlation", "training_reduction")):
        if len(given := [name for name in rivals if call.get(name) is not None]) > 1:
            yield reliability.only_one(span, given)
    for facet in facets.listed(call, "nested"):
        for name in (name for name in (facet.name, *facet.within) if name not in design.names):
            yield reliability.undeclared_facet(facet.span, name, design.names)
    for binding in call.arguments:
        if binding.name in sparse and isinstance(binding.value, ir.Unknown):
            yield values.gap(binding.span, f"`{binding.name}`")
    yield from solvable(span, facets.unknowns(call), "target", call.get("target"), "0.8")


def solvable(
    span: Span, unknowns: Sequence[str], name: str, target: object, example: str
) -> Iterator[Diagnostic]:
    """One `?` and a target go together."""
    if len(unknowns) > 1:
        yield trials.several_unknowns(span, unknowns)
    elif unknowns and target is None:
        yield trials.no_target(span, unknowns[0], name, example)
    elif target is not None and not unknowns:
        yield trials.nothing_to_solve(span, name)


def unknown_terms(span: Span, design: Design, terms: Iterable[str]) -> Iterator[Diagnostic]:
    for term in (term for term in terms if term != "residual"):
        if unknown := [name for name in term.split(":") if name not in design.names]:
            yield from (reliability.undeclared_facet(span, name, design.names) for name in unknown)
        elif design.facets_of(term) <= design.fixed:
            yield reliability.fixed_term(span, term)


def _design(asker: Asker) -> Design:
    assert asker.study.design is not None
    return design_of(asker.study.design)
