"""A formula's terms as the estimators take them, with its covariates read from the data."""

from dataclasses import replace
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics import SpecError, refusals
from sclang.estimators.arrays import Floats
from sclang.estimators.between_case.terms import HierarchicalModel, Term
from sclang.ir.spelling import spell
from sclang.routines.findings import Notes
from sclang.tables.covariates import Covariate, read_covariate
from sclang.tables.observations import Observations

MOST_COLUMNS = 50

CONDITIONAL = (
    "The effect is averaged over the cases' covariates, and the variation that they explain is "
    "not in the standard deviation. That can enlarge the effect size beside unadjusted ones."
)
TIME_VARYING = "`{}` changes within series. The effect is biased if treatment affects it."


class Expansion(NamedTuple):
    model: HierarchicalModel
    names: dict[Term, str]
    covariates: dict[str, Floats]
    notes: Notes


def expand_formula(formula: ir.Formula, study: Observations) -> Expansion:
    columns = [ir.Column(name=f.name, span=formula.span) for f in formula.factors if f.is_column]
    table = replace(study.table.take(study.observed), notes={}) if columns else study.table
    table.require(columns)
    try:
        read = {column.name: read_covariate(table, column) for column in columns}
    except SpecError as problem:  # Faulty cells concern this study alone.
        raise refusals.Refusal(*problem.diagnostics) from None
    names: dict[Term, str] = {}

    def expanded(terms: tuple[ir.Term, ...]) -> tuple[Term, ...]:
        found = {key: name for term in terms for key, name in _expand(term, terms, read).items()}
        names.update(found)
        return tuple(found)

    levels: Any = tuple((level, expanded(terms)) for level, terms in formula.random)
    errors: Any = formula.errors.name
    decay: Any = formula.decay
    by_phase = bool(formula.errors.get("by_phase"))
    model = HierarchicalModel(expanded(formula.fixed), levels, errors, by_phase, decay)
    if not read:
        return Expansion(model, names, {}, ())
    covariates = {}
    for name in {*term.covariates for term in names}:
        covariates[name] = np.zeros(len(study.time))
        covariates[name][study.observed] = next(
            covariate.column(name) for covariate in read.values() if name in covariate.names
        )
    continues = np.diff(study.series[study.observed]) == 0
    varying = [name for name, own in read.items() if np.diff(own.values)[continues].any()]
    notes = (CONDITIONAL, *map(TIME_VARYING.format, varying), *table.notes)
    return Expansion(model, names, covariates, notes)


def basic_term(term: ir.Term) -> Term:
    """The term without its covariates."""
    powers: dict[str, Any] = {f.name: f.power for f in term.factors if not f.is_column}
    return Term(**powers)


def _expand(
    term: ir.Term, among: tuple[ir.Term, ...], read: dict[str, Covariate]
) -> dict[Term, str]:
    """A covariate of labels gives a term for each label, less the first if another term has it."""
    choices: list[list[tuple[tuple[str, ...], str]]] = []
    for factor in (factor for factor in term.factors if factor.is_column):
        covariate = read[factor.name]
        if covariate.labels:
            rest = ir.Term(factors=tuple(other for other in term.factors if other != factor))
            kept = covariate.names[rest in among :] or covariate.names
            choices.append([((name,), name) for name in kept])
        else:
            choices.append([((factor.name,) * factor.power, spell(ir.Term(factors=(factor,))))])
        if (count := prod(map(len, choices))) > MOST_COLUMNS:
            raise refusals.too_many_labels(factor.name, count, MOST_COLUMNS)
    if not choices:
        return {basic_term(term): spell(term)}
    basic = ir.Term(factors=tuple(factor for factor in term.factors if not factor.is_column))
    head = [spell(basic)] if basic.factors else []
    return {
        replace(basic_term(term), covariates=sum((names for names, _ in chosen), ())): ":".join(
            head + [label for _, label in chosen]
        )
        for chosen in product(*choices)
    }
