"""One study's series as the panel that a hierarchical model is fitted to."""

from dataclasses import dataclass

import numpy as np

from sclang import ir
from sclang.diagnostics import refusals
from sclang.diagnostics.phrases import listing
from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.between_case.matrices import collinear_terms
from sclang.estimators.between_case.terms import HierarchicalModel, Term
from sclang.estimators.panel import Level, Panel
from sclang.ir.spelling import spell
from sclang.routines.findings import Notes
from sclang.routines.model_terms import expand_formula
from sclang.tables.expressions import columns_in
from sclang.tables.observations import Observations
from sclang.tables.units import Unit, number_runs


@dataclass(frozen=True, eq=False)
class Cases:
    """`names` spell the model's terms. `outcomes` are the observed rows by batch."""

    observations: Observations
    panel: Panel
    model: HierarchicalModel
    names: dict[Term, str]
    outcomes: Floats
    notes: Notes

    @property
    def study(self) -> Unit:
        return self.observations.units[0].split

    def units(self, level: Level) -> list[Unit]:
        return list(dict.fromkeys(unit.up_to(level) for unit in self.observations.units))


def cases(study: Observations, formula: ir.Formula) -> Cases:
    """Refuses a study whose layout cannot support the model, whatever its outcomes."""
    name = str(study.units[0].split)
    notes = study.notes()
    for treated, condition in enumerate(("baseline", "treatment")):
        if not (study.treated[study.observed] == treated).any():
            raise refusals.lacks_condition(name, condition)
    study, empty = with_outcomes(study)
    if empty:
        notes += (f"Left out for having no outcomes at all: {listing(empty)}.",)
    _require_one_scale(study, name)
    if formula.errors.name != "independent" or formula.uses("decaying"):
        require_whole_steps(study, "a model of serial dependence")
    model, names, covariates, covariate_notes = expand_formula(formula, study)
    panel = panel_of(study, covariates)
    for level, _ in model.random:
        if level != "series" and panel.units(level)[-1] == 0:
            raise refusals.one_unit(name, level, study.study.has(level))
    if collinear := collinear_terms(panel, model):
        raise refusals.collinear_terms(name, [names[term] for term in collinear])
    outcomes = study.outcomes if study.observed.all() else study.outcomes[study.observed]
    return Cases(study, panel, model, names, outcomes, notes + covariate_notes)


def with_outcomes(study: Observations) -> tuple[Observations, list[Unit]]:
    """The series that have an outcome, and the units of those that have none."""
    counts = np.bincount(study.series[study.observed], minlength=len(study.units))
    empty = [study.units[at] for at in np.flatnonzero(counts == 0)]
    return study.select(np.flatnonzero(counts)), empty


def panel_of(study: Observations, covariates: dict[str, Floats]) -> Panel:
    def numbered(level: Level) -> Integers:
        return number_runs(unit.up_to(level) for unit in study.units)[study.series]

    return Panel(
        cluster=numbered("cluster"),
        case=numbered("case"),
        series=study.series,
        time=study.clock.occasions(study.time, study.series),
        treated=study.treated,
        observed=study.observed,
        covariates=covariates,
    )


def require_whole_steps(study: Observations, needer: str) -> None:
    if not study.clock.regular:
        column = spell(columns_in(study.study.role("time"))[0])
        raise refusals.irregular_times(str(study.units[0].split), column, needer)


def _require_one_scale(study: Observations, name: str) -> None:
    measurement = study.measurement
    scales = {_scale(call): spell(call) for call in measurement.in_use()}
    if len(scales) > 1:
        raise refusals.mixed_recordings(name, list(scales.values()))
    if measurement.improvement.min() < 0 < measurement.improvement.max():
        raise refusals.mixed_directions(name)
    # A count depends on the session's length or the number of trials; a share does not.
    counts = measurement.in_use()[0].get("scale") == "count"
    for setting in ("active", "session", "count")[: 3 if counts else 1]:
        values = measurement.settings[setting]
        if np.fmin.reduce(values) < np.fmax.reduce(values):
            found = np.unique(values[~np.isnan(values)])
            raise refusals.mixed_recordings(name, [f"{setting} = {value:g}" for value in found])


def _scale(recording: ir.Call) -> tuple[object, ...]:
    return recording.name, *map(recording.get, ("scale", "min", "max"))
