"""One study's series as the panel that a hierarchical model is fitted to."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from sclang import ir
from sclang.diagnostics import NOWHERE, models, refusals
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

# An autocorrelation per step of time is too near 1 to be found if sessions are further apart.
WIDEST_GAP = 100


@dataclass(frozen=True, eq=False)
class Cases:
    """`names` spell the model's terms. `outcomes` are the observed rows by batch."""

    observations: Observations
    panel: Panel
    model: HierarchicalModel
    names: dict[Term, str]
    outcomes: Floats
    notes: Notes

    @cached_property
    def usual_gap(self) -> int:
        """The median number of steps from one outcome of a series to the next."""
        gaps = _gaps(self.panel)
        gaps.sort()
        return int(gaps[(len(gaps) - 1) // 2]) if len(gaps) else 1

    @property
    def study(self) -> Unit:
        return self.observations.units[0].split

    def units(self, level: Level) -> list[Unit]:
        return list(dict.fromkeys(unit.up_to(level) for unit in self.observations.units))


def cases(study: Observations, formula: ir.Formula) -> Cases:
    """Refuses a study whose layout cannot support the model, whatever its outcomes."""
    name = str(study.units[0].split)
    notes = study.notes()
    counts = np.bincount(study.treated[study.observed], minlength=2).tolist()
    for count, condition in zip(counts, ("baseline", "treatment"), strict=True):
        if not count:
            raise refusals.lacks_condition(name, condition)
    study, empty = with_outcomes(study)
    if empty:
        notes += (f"Left out for having no outcomes at all: {listing(empty)}.",)
    require_one_scale(study, name)
    if formula.errors.name != "independent" or formula.uses("decaying"):
        require_whole_steps(study, "a model of serial dependence")
    model, names, covariates, covariate_notes = expand_formula(formula, study)
    panel = panel_of(study, covariates)
    outcomes = study.outcomes if study.observed.all() else study.outcomes[study.observed]
    found = Cases(study, panel, model, names, outcomes, notes + covariate_notes)
    _require_units(study, panel, [level for level, _ in model.random], name)
    _require_neighbours(found, name)
    if collinear := collinear_terms(panel, model):
        raise refusals.collinear_terms(name, [names[term] for term in collinear])
    return found


def with_outcomes(study: Observations) -> tuple[Observations, list[Unit]]:
    """The series that have an outcome, and the units of those that have none."""
    counts = np.bincount(study.series[study.observed], minlength=len(study.units))
    empty = [study.units[at] for at in (counts == 0).nonzero()[0]]
    return study.select(counts.nonzero()[0]), empty


def panel_of(study: Observations, covariates: dict[str, Floats]) -> Panel:
    def numbered(level: Level) -> Integers:
        depth = Unit._fields.index(level) + 1
        return number_runs([unit[:depth] for unit in study.units])[study.series]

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
        raise refusals.irregular_times(str(study.units[0].split), _time_column(study), needer)


def _gaps(panel: Panel) -> Floats:
    time, series = panel.time[panel.observed], panel.series[panel.observed]
    return np.rint(time[1:] - time[:-1])[series[1:] == series[:-1]]


def _time_column(study: Observations) -> str:
    return spell(columns_in(study.study.role("time"))[0])


def _require_units(study: Observations, panel: Panel, levels: list[Level], name: str) -> None:
    """Each random level needs more units than the one that holds it."""
    for level in levels:
        if level != "series" and panel.units(level)[-1] == 0:
            raise refusals.one_unit(name, level, study.study.has(level))
    for outer, inner in pairwise(levels):
        if panel.units(outer)[-1] == panel.units(inner)[-1]:
            raise refusals.Refusal(models.same_units(NOWHERE, name, outer, inner))


def _require_neighbours(cases: Cases, name: str) -> None:
    study, errors = cases.observations, cases.model.errors
    step = study.clock.step
    if errors == "ma1" and not (_gaps(cases.panel) == 1).any():
        raise refusals.Refusal(models.no_neighbours(NOWHERE, name, step))
    if errors == "ar1" and (gap := cases.usual_gap) > WIDEST_GAP:
        column = _time_column(study)
        raise refusals.Refusal(models.times_too_fine(NOWHERE, name, column, gap, step, WIDEST_GAP))


def require_one_scale(study: Observations, name: str) -> None:
    measurement = study.measurement
    recordings = measurement.in_use()
    scales = {_scale(call): call for call in recordings}
    if len(scales) > 1:
        raise refusals.mixed_recordings(name, list(map(spell, scales.values())))
    if {-1, 1} <= set(measurement.improvement.tolist()):
        raise refusals.mixed_directions(name)
    # A count depends on the session's length or the number of trials; a share does not.
    counts = recordings[0].get("scale") == "count"
    for setting in ("active", "session", "count")[: 3 if counts else 1]:
        values = measurement.settings[setting]
        if np.fmin.reduce(values) < np.fmax.reduce(values):
            found = np.unique(values[~np.isnan(values)])
            raise refusals.mixed_recordings(name, [f"{setting} = {value:g}" for value in found])


def _scale(recording: ir.Call) -> tuple[object, ...]:
    return recording.name, *map(recording.get, ("scale", "min", "max"))
