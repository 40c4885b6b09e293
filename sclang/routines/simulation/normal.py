"""Hierarchical normal outcomes: as a `population` declares, or as fitted to the study's data."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sclang import ir
from sclang.diagnostics import SpecError, refusals, simulation, syntax
from sclang.estimators.arrays import Floats
from sclang.estimators.between_case import likelihood
from sclang.estimators.between_case.population import Population, Variation
from sclang.estimators.between_case.terms import Term
from sclang.estimators.estimate import Estimate
from sclang.estimators.panel import Level, Panel
from sclang.routines import panels
from sclang.routines.horizon import find_horizon
from sclang.routines.model_terms import basic_term, expand_formula
from sclang.routines.simulation.sources import Outcomes, Truth, measured_by_score
from sclang.tables.observations import Observations

LARGEST_VALUE = 1e30

# A term's fixed effect, a covariance between terms at some level, or a setting by its name.
type Key = Term | tuple[Level, Term, Term] | str
type Entries = dict[Key, tuple[str, float]]


@dataclass(frozen=True, eq=False)
class Normal:
    layout: Observations
    panel: Panel
    population: Population
    note: str

    def draw(self, rng: np.random.Generator, batch: int) -> Outcomes:
        every = replace(self.panel, observed=np.ones_like(self.panel.observed))
        drawn = self.population.draw(every, rng, batch)

        def truth(quantity: str) -> Truth | None:
            if quantity == "error_variance":
                variances = np.array(self.population.error_variances)[:, None]
                return variances[every.treated.astype(np.intp)], variances[:1]
            return drawn[1:] if measured_by_score(self.layout, quantity) else None

        return Outcomes(drawn.outcomes, truth)


def normal_source(
    layout: Observations, real: Observations | None, formula: ir.Formula | None
) -> Normal:
    """A population that does not give `var(error)` only amends the fitted model."""
    study = layout.study
    times = None, ir.lookup(study.times, "A"), ir.lookup(study.times, "B")
    end = find_horizon(layout, times).end
    entries: Entries = {}
    covariates: dict[str, Floats] = {}
    if not study.states_population:
        if real is None or formula is None:
            raise SpecError(simulation.nothing_to_amend())
        entries = _fitted(real, formula, end)
        covariates = expand_formula(formula, layout).covariates
    for parameter in study.population:
        value: Any = parameter.value
        if abs(value) > LARGEST_VALUE:
            what, remedy = f"`{parameter.name}`", "use larger units"
            raise SpecError(syntax.past_limit(parameter.span, what, f"{LARGEST_VALUE:g}", remedy))
        entries[_key(parameter)] = parameter.name, value
    stated = "; ".join(f"{name} = {value:.4g}" for name, value in entries.values())
    source = "Population" if study.states_population else "Population, from the fitted model"
    centred = f", with levels at B = {end:g}" if "trend" in stated else ""
    values = {key: value for key, (_, value) in entries.items()}
    population = _population(values, layout.clock.occasion(end))
    needed = {*term.covariates for term in population.fixed}
    covariates = {
        name: covariates.get(name, np.zeros(len(layout.time)))
        for name in needed | covariates.keys()
    }
    return Normal(
        layout, panels.panel_of(layout, covariates), population, f"{source}{centred}: {stated}."
    )


def _key(parameter: ir.Parameter) -> Key:
    terms = sorted(map(basic_term, parameter.terms))
    level: Any = parameter.level
    return (level, terms[0], terms[1]) if level else terms[0] if terms else parameter.name


def _fitted(real: Observations, formula: ir.Formula, end: float) -> Entries:
    cases = panels.cases(real, formula)
    fit = likelihood.fit_hierarchical(cases.panel, cases.model, cases.outcomes)
    for reason in fit.failures:
        raise refusals.Refusal(
            refusals.from_sentences(reason, f"the model to simulate {cases.study} from")
        )
    centre, names = real.clock.occasion(end), cases.names
    parts = likelihood.variance_components(fit, centre, "expected")
    found: dict[Key, tuple[str, Estimate | None]] = {
        term: (names[term], estimate)
        for term, estimate in likelihood.coefficients(fit, centre).items()
    }
    for (level, *terms), estimate in parts.random.items():
        listed = [
            *dict.fromkeys(names[term] for term in terms),
            *[f"by = {level}"] * (level != "case"),
        ]
        name = f"{'var' if terms[0] == terms[1] else 'cov'}({', '.join(listed)})"
        found[level, min(terms), max(terms)] = name, estimate
    settings = {
        "var(error)": parts.error,
        "var(treated_error)": parts.treated_error,
        "autocorrelation": parts.autocorrelation,
        "moving_average": parts.moving_average,
        "decay": Estimate(fit.decay),
    }
    found |= {name: (name, estimate) for name, estimate in settings.items()}
    return {
        key: (name, float(estimate.value[0]))
        for key, (name, estimate) in found.items()
        if estimate and estimate.value is not None
    }


def _population(values: dict[Key, float], centre: float) -> Population:
    pairs = {key: value for key, value in values.items() if isinstance(key, tuple)}
    random = []
    for level in sorted({key[0] for key in pairs}):
        terms = tuple(sorted({*key[1:] for key in pairs if key[0] == level}))
        covariance = np.array(
            [[pairs.get((level, min(a, b), max(a, b)), 0.0) for a in terms] for b in terms]
        )
        if np.linalg.eigvalsh(covariance)[0] < -1e-9 * np.abs(covariance).max():
            raise SpecError(simulation.impossible_covariance(level))
        random.append(Variation(level, terms, covariance))
    return Population(
        fixed={Term(): 0.0}
        | {key: value for key, value in values.items() if isinstance(key, Term)},
        random=tuple(random),
        error_variances=(
            values["var(error)"],
            values.get("var(treated_error)", values["var(error)"]),
        ),
        centre=centre,
        autocorrelation=values.get("autocorrelation", 0.0),
        moving_average=values.get("moving_average", 0.0),
        decay=values.get("decay", 0.0),
    )
