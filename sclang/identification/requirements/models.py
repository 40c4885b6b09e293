"""What an estimand may require of a model."""

from collections.abc import Iterator

from sclang import ir
from sclang.diagnostics import Diagnostic, models
from sclang.identification.requirements import Asker
from sclang.ir.spelling import spell
from sclang.vocabulary import library

EFFECT_TERMS = ("treatment", "treatment_trend", "decaying")
_SERIES_TERMS = {"trend", "treatment", "treatment_trend", "decaying(treatment)"}


def varies_between_units(asker: Asker, model: ir.Model) -> Iterator[Diagnostic]:
    """Section 2.2: the model must describe a population of the units that could be assigned."""
    random = dict(model.formula.random)
    for level in ("cluster", "case", "series"):
        if (level == "case" or asker.study.has(level)) and ir.Term() not in random.get(level, ()):
            yield models.unmodelled_variation(asker.span, model.name, level)
    yield from has_levels(asker, model)


def has_levels(asker: Asker, model: ir.Model) -> Iterator[Diagnostic]:
    for level, _ in model.formula.random:
        if not asker.study.has(level):
            yield models.level_without_role(asker.span, model.name, level)


def causal_terms(asker: Asker, model: ir.Model) -> Iterator[Diagnostic]:
    """Section 2.3: each term must say what would happen under any schedule of the design."""
    design, data = asker.study.design, asker.study.data
    assert design is not None
    allowed = library.word("design", design.name).words("terms")
    roles = {
        role.value.name.casefold(): role.name
        for role in (data.roles if data else ())
        if isinstance(role.value, ir.Column)
    }
    for factor in model.formula.factors:
        if not factor.is_column and factor.name not in allowed:
            yield models.not_causal(asker.span, model.name, factor.name, design.name)
        elif factor.is_column and (role := roles.get(factor.name.casefold())):
            yield models.role_as_covariate(asker.span, model.name, factor.name, role)


def has_effect(asker: Asker, model: ir.Model) -> Iterator[Diagnostic]:
    if not model.formula.model_copy(update={"random": ()}).uses(*EFFECT_TERMS):
        yield models.no_effect_term(asker.span, model.name)


def suits_moments(asker: Asker, model: ir.Model) -> Iterator[Diagnostic]:
    formula = model.formula
    features = {
        "levels other than the case": any(level != "case" for level, _ in formula.random),
        "a decay to estimate": formula.uses("decaying") and formula.decay is None,
        "covariates": any(factor.is_column for factor in formula.factors),
        "a variance for each phase": formula.errors.get("by_phase"),
    }
    for feature in filter(features.get, features):
        yield models.beyond_moments(asker.span, model.name, feature)


def suits_correction(asker: Asker, information: str, correction: str) -> Iterator[Diagnostic]:
    if correction == "twice" and information == "average":
        yield models.twice_needs_expected(asker.span)


def comparable_likelihoods(asker: Asker, first: ir.Model, second: ir.Model) -> Iterator[Diagnostic]:
    if differing := set(first.formula.fixed) ^ set(second.formula.fixed):
        terms = sorted(map(spell, differing))
        yield models.different_fixed_terms(asker.span, first.name, second.name, terms)
    elif first.formula.decay != second.formula.decay:
        yield models.different_fixed_terms(asker.span, first.name, second.name, ["decay"])
    elif first.formula == second.formula:
        yield models.same_model(asker.span, first.name, second.name)


def fits_one_series(asker: Asker, model: ir.Model) -> Iterator[Diagnostic]:
    formula = model.formula
    terms = set(map(spell, formula.fixed)) - {"level"}
    gradual = formula.uses("decaying")
    features = {
        "random terms": formula.random,
        "covariates, powers or interactions": terms - _SERIES_TERMS,
        "no term for the change in level": not gradual and "treatment" not in terms,
        "moving-average errors": formula.errors.name == "ma1",
        "a decaying effect beside other terms": gradual and len(terms) > 1,
        "a decaying effect with a fixed decay, or with dependent or unequal errors": gradual
        and (
            formula.decay is not None
            or formula.errors.name != "independent"
            or formula.errors.get("by_phase")
        ),
    }
    for feature in filter(features.get, features):
        yield models.beyond_one_series(asker.span, model.name, feature)


def without_model(asker: Asker, model: ir.Model | None) -> Iterator[Diagnostic]:
    if model is not None:
        yield models.bounds_take_no_model(asker.span, asker.estimand)
