"""What an estimand may require of a group design."""

from collections.abc import Iterator, Sequence

from sclang import ir
from sclang.diagnostics import Diagnostic, groups, names, values
from sclang.identification.requirements import Asker
from sclang.vocabulary import library

_BY_PRETEST = ("gain", "reliability_corrected", "validity_corrected", "belson")
_BY_PROPENSITY = ("weighting", "subclasses", "nearest", "optimal")


def unidentified(asker: Asker, routes: Sequence[Sequence[str]]) -> Diagnostic:
    """Each route lists the claims that it lacks."""
    assert asker.study.design is not None
    docs = library.sources()
    meanings = {claim: docs["claim", claim].doc for lacking in routes for claim in lacking}
    design = asker.study.design.name
    return groups.not_identified(asker.span, asker.estimand, design, routes, meanings)


def has_roles(asker: Asker, *wanted: str | tuple[str, ...]) -> Iterator[Diagnostic]:
    """Of the roles in a list, any one will do."""
    if asker.study.has("count"):
        yield groups.needs_rows(asker.span, asker.estimand)
        return
    for roles in ((own,) if isinstance(own, str) else own for own in wanted):
        if not any(map(asker.study.has, roles)):
            meaning = library.sources()["role", roles[0]].doc
            yield groups.needs_role(asker.span, asker.estimand, roles, meaning)


def suits_design(asker: Asker, adjust: str, among: str) -> Iterator[Diagnostic]:
    study, span = asker.study, asker.span
    assert study.design is not None
    design, situation, able = study.design.name, f"with `design {study.design.name}`", None
    if study.has("exposure"):
        situation, able = "for the bounds that an `exposure` leaves", ["none"]
        if among == "treated":
            yield groups.only_everyone(span)
    elif design == "before_after":
        able = ["none", "ancova", *_BY_PROPENSITY]
        if among != "treated":
            yield groups.only_treated(span)
    elif design in ("crossover", "matched_pairs"):
        able = ["none"]
    if able and adjust not in able:
        yield groups.unsuited(span, f"adjust = {adjust}", situation, able)
    elif adjust in _BY_PRETEST:
        yield from has_roles(asker, "pretest")
    elif adjust != "none":
        yield from has_roles(asker, ("covariates", "categories", "pretest")[: 2 if able else 3])
        if design == "before_after" and adjust != "ancova":
            yield from has_roles(asker, "unit")


def suits_summaries(asker: Asker, se: str) -> Iterator[Diagnostic]:
    for role in filter(asker.study.has, ("cluster", "unit")):
        remedy = "give each person's outcome, from which clustered errors can be had"
        yield names.misplaced(asker.study.role(role).span, role, "with reported figures", remedy)
    if se not in ("hc2", "classical"):
        situation = "with reported figures"
        yield groups.unsuited(asker.span, f"se = {se}", situation, ["hc2", "classical"])


def suits_cutoff(asker: Asker, polynomial: float | None, se: str) -> Iterator[Diagnostic]:
    if se == ("nn" if polynomial else "classical"):
        situation = "with a global polynomial" if polynomial else "with a local linear fit"
        yield groups.unsuited(asker.span, f"se = {se}", situation, ["hc2", "hc0", "hc1", "hc3"])


def one_reliability(asker: Asker, reliability: float | None) -> Iterator[Diagnostic]:
    if (reliability is not None) == asker.study.has("retest"):
        yield groups.reliability_source(asker.span, reliability is not None)


def one_for_each_covariate(asker: Asker, figures: Sequence[float]) -> Iterator[Diagnostic]:
    listed = asker.study.data and ir.lookup(asker.study.data.roles, "covariates")
    if len(figures) != (count := len(listed.items) if listed else 0):
        yield groups.reliability_count(asker.span, len(figures), count)


def both_limits(asker: Asker, low: float | None, high: float | None) -> Iterator[Diagnostic]:
    if (low is None) != (high is None):
        yield groups.no_limits(asker.span)
    elif low is not None and high is not None and low >= high:
        yield values.not_ordered(asker.span, "`min`", "`max`")


def one_equation_each(_: Asker, equations: Sequence[ir.Call]) -> Iterator[Diagnostic]:
    seen: dict[str, ir.Column] = {}
    for column in (equation.get("outcome") for equation in equations):
        if (first := seen.setdefault(column.name.casefold(), column)) is not column:
            yield names.repeated(column.span, f"the equation of `{column.name}`", first.span)
