"""Steps 1 to 3 of a reliability study: its terms, what estimates them, and their variances."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics.refusals import Refusal, from_sentences
from sclang.estimators.reliability import correlations as equation_8
from sclang.estimators.reliability.bounds import Region
from sclang.estimators.reliability.components import Components, given_variances
from sclang.estimators.reliability.plans import Plan
from sclang.estimators.reliability.terms import ReliabilityError
from sclang.ir.spelling import spell
from sclang.routines.findings import Answer, Figure, Notes, figure
from sclang.routines.planning.answering import between, by_term, declined, exactly
from sclang.routines.planning.claims import explained, linear_claims
from sclang.tables.units import Unit
from sclang.vocabulary.facets import design_of, raters_of
lazy from sclang.estimators.reliability.fit import fit_components
lazy from sclang.routines.planning.observing import Observed

if TYPE_CHECKING:  # As the type of a field, a lazy import would be resolved at once.
    from sclang.estimators.reliability.fit import Fit

_LONGEST_SUM = 60


class Known(NamedTuple):
    """`source` says where the components came from. Those that were given have no `fit`."""

    unit: Unit
    design: ir.Call
    components: Components
    source: str
    notes: Notes = ()
    fit: Fit | None = None

    def method(self, what: str, confidence: float) -> str:
        interval = f", with a {100 * confidence:g}% generalised pivotal interval"
        return f"{what}, from {self.source}{interval if self.fit else ''}"


def fitted(observed: Observed) -> Known:
    try:
        fit = fit_components(observed.model, observed.outcome)
    except ReliabilityError as problem:
        raise Refusal(explained(problem)) from None
    if fit.components.failures:
        raise Refusal(*map(from_sentences, fit.components.failures))
    source = "components estimated by REML"
    return Known(observed.unit, observed.design, fit.components, source, observed.notes, fit)


def stated(block: str, declared: ir.Call, variances: Sequence[Any]) -> Known:
    design, unit = design_of(declared), Unit(block)
    sums = [([spell(term) for term in entry.terms], entry.value) for entry in variances]
    if variances[0].type == "variance":
        return Known(unit, declared, given_variances(design, sums), "the given variances")
    given = {terms[0]: value for terms, value in sums}
    components = equation_8.given_correlations(design, given, raters_of(declared) or "")
    note = "As in equation 8, no two facets interact, and one rating has a variance of 1."
    return Known(unit, declared, components, "the given correlations", (note,))


def theoretical(block: str, declared: ir.Call) -> Answer:
    design = design_of(declared)
    single = Plan(dict.fromkeys(design.names, 1))

    def part(term: str) -> str:
        true, error = single.weights(design, term, relative=True)
        if true:
            return "True variance: what the ratings are meant to measure."
        if error:
            return "Error that changes the order of the objects: absolute and relative."
        return "Error that all objects share: absolute only."

    orders = {term: exactly(len(design.facets_of(term))) for term in design.terms}
    method = "every combination of the object and the facets that nesting allows, with its size"
    parts = {term: (part(term),) for term in design.terms}
    return [by_term(Unit(block), orders, method, notes_by_term=parts)]


def observational(observed: Observed) -> Answer:
    """Table 2 of Raudenbush et al. (2011), with the counts of cells that it rests on."""
    model, unit = observed.model, observed.unit
    width = max(map(len, model.fitted)) + 1
    counts, notes = {}, {}
    for term in model.fitted:
        line = f"{term + '*':{width}} = {_shortened(model.sums[term])}"
        counts[line], notes[line] = exactly(model.cells.count(term)), model.sentences(into=term)
    for lost in (own.term for own in model.absorbed if not own.into):
        line = f"{'(the mean)':{width}} hides {lost}"
        counts[line], notes[line] = exactly(model.cells.count(lost)), model.sentences("mean")
    support = [
        Figure("cells", unit._replace(term=own.term), model.cells.count(own.term))
        for own in model.absorbed
        if own.into
    ]
    method = "cross-tabulation; a * marks a fitted component, which estimates the sum beside it"
    return [by_term(unit, counts, method, observed.notes, notes, support)]


def written(weights: Mapping[str, float]) -> str:
    return spell(ir.Sum(parts=tuple(weights.items())))


def _shortened(weights: Mapping[str, float]) -> str:
    """A row's notes name every term."""
    parts = list(weights.items())
    for shown in range(len(parts), 0, -1):
        text = written(dict(parts[:shown])) + f" + {len(parts) - shown} more" * (shown < len(parts))
        if len(text) <= _LONGEST_SUM:
            break
    return text


def estimates(known: Known, confidence: float) -> Answer:
    fit, unit = known.fit, known.unit
    assert fit is not None
    model, values = fit.model, fit.components.values[:, 0]
    notes = {
        term: (f"This estimates {written(weights)}.", *model.sentences("omitted", into=term))
        for term, weights in model.sums.items()
        if list(weights) != [term]
    }
    lost = model.sentences("mean")
    shares = dict(zip(fit.order, (values / values.sum()).tolist(), strict=True))
    support = [
        *(Figure("share", unit._replace(term=term), shares[term]) for term in model.fitted),
        figure("mean", unit, fit.mean),
        figure("log_likelihood", unit, -fit.deviance / 2),
        Figure("ratings", unit, model.cells.rows),
    ]
    method = f"REML, with {100 * confidence:g}% generalised pivotal intervals"
    return [by_term(unit, fit.variances(confidence), method, known.notes + lost, notes, support)]


def split(known: Known, claims: Sequence[ir.Claim]) -> Answer:
    components = known.components
    try:
        region = Region(components, 0, linear_claims(claims))
    except ReliabilityError as problem:
        return declined(known.unit, explained(problem, claims))
    alone = zip(components.terms, np.eye(len(components.terms)), strict=True)
    spans = {term: between(*region.span(weights)) for term, weights in alone}
    method = f"all the values that agree with any claims and with {known.source}"
    cautions = tuple(text for text, holds in components.cautions.items() if holds.any())
    exact = ("The estimated sums are taken as exact.",) * bool(known.fit)
    return [by_term(known.unit, spans, method, known.notes + cautions + exact)]


def correlations(known: Known, claims: Sequence[ir.Claim], confidence: float) -> Answer:
    rater = raters_of(known.design) or ""
    try:
        found = equation_8.correlations(known.components, linear_claims(claims), rater, confidence)
    except ReliabilityError as problem:
        return declined(known.unit, explained(problem, claims))
    what = "correlation between two levels of a facet, once those above it are averaged out"
    return [by_term(known.unit, found, known.method(what, confidence), known.notes)]
