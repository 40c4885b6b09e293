"""The layout of a single-case study to simulate: as observed, or as its `schedule` says."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics import SpecError, simulation
from sclang.estimators.arrays import Integers, Mask
from sclang.identification.requirements.simulation import oversized
from sclang.ir.labels import label_text
from sclang.routines.panels import with_outcomes
from sclang.routines.simulation.blueprints import Blueprint
from sclang.tables.expressions import columns_in
from sclang.tables.observations import Observations
from sclang.tables.recording import read_measurement
from sclang.tables.table import Table
from sclang.tables.units import Grouping, Unit, number_runs
from sclang.vocabulary import library

FIRST_START = 4
LAST_BASELINE_MARGIN = 2  # The last case is treated for at least three sessions.


class Layout(NamedTuple):
    """`model` is the series of the real data that each simulated series takes after, if any."""

    observations: Observations
    model: Integers | None


def lay_out(blueprint: Blueprint, columns: Collection[str]) -> Layout:
    study, data = blueprint.study, blueprint.data
    factors = blueprint.formula.factors if blueprint.formula else ()
    covariates = [factor.name for factor in factors if factor.is_column]
    settings = [column.name for column in columns_in((study.recording, study.improvement))]
    schedule = study.schedule or ir.Call(kind="options", name="schedule")
    if data is None:
        _require_no_columns(covariates + settings)
        return Layout(_planned(study, schedule, None), None)
    data, _ = with_outcomes(data)
    data = replace(
        data,
        study=study,
        table=data.table.detached({*columns, *covariates, *settings}),
        row_notes={},
    )
    stated = {binding.name for binding in schedule.arguments if binding.value is not None}
    if not stated - {"missing"}:
        return Layout(data, np.arange(len(data.units)))
    if len(data.splits()) > 1:
        raise _fault(
            schedule, "the data hold several studies or measures", "choose one with `where`"
        )
    for entry, role in (("clusters", "cluster"), ("series", "series")):
        if entry in stated and not study.has(role):
            raise _fault(
                schedule, f"there are {entry}, but the data have none", f"remove `{entry}`"
            )
    if stated <= {"cases", "clusters", "missing"}:
        return _repeated(data, schedule)
    _require_no_columns(covariates)
    planned = _planned(study, schedule, data)
    model = np.arange(len(planned.units)) * len(data.units) // len(planned.units)
    measurement = data.measurement.take(model)
    return Layout(replace(planned, measurement=measurement, set_aside=data.set_aside), model)


def smallest_schedule(schedule: ir.Call, entry: str) -> int:
    """The fewest `cases` or `sessions` that the schedule's other entries allow."""
    if entry == "cases":
        return max(2, int(schedule.get("clusters") or 0))
    if starts := schedule.get("starts"):
        return int(max(starts.items))
    first = schedule.get("first_start") or FIRST_START
    return int(schedule.get("last_start") or first + LAST_BASELINE_MARGIN)


def _repeated(data: Observations, schedule: ir.Call) -> Layout:
    """More or fewer cases, spread evenly over the observed ones in the order of their starts."""
    case = number_runs(unit.up_to("case") for unit in data.units)
    start = np.full(case[-1] + 1, np.inf)
    np.minimum.at(start, case[data.series[data.treated]], data.time[data.treated])
    clusters = number_runs(unit.cluster for unit in data.units)
    ordered = np.lexsort((start, clusters[case.searchsorted(np.arange(len(start)))]))
    cases = int(schedule.get("cases") or len(ordered))
    _require_size(schedule, cases * len(data.series) / len(ordered))
    copied = ordered[np.rint(np.linspace(-0.49, len(ordered) - 0.51, cases)).astype(np.intp)]
    series = [np.flatnonzero(case == source) for source in copied]
    labels = _case_units(data.study, schedule, cases, clusters[-1] + 1)
    units = [
        label._replace(series=data.units[at].series)
        for label, own in zip(labels, series, strict=True)
        for at in own
    ]
    model = np.concatenate(series)
    return Layout(replace(data.picked(model), units=units), model)


def _planned(study: ir.Study, schedule: ir.Call, data: Observations | None) -> Observations:
    seen: dict[str, Any] = {}
    origin, step = 1.0, 1.0
    if data is not None:
        cases = len({unit.up_to("case") for unit in data.units})
        seen = {"cases": cases, "series": -(-len(data.units) // cases)}
        seen["clusters"] = len({unit.cluster for unit in data.units})
        seen["sessions"] = round(data.clock.occasion(data.time.max())) + 1
        origin, step = data.clock.origin, data.clock.step
    series = int(schedule.get("series") or seen.get("series", 1))
    starts = schedule.get("starts")
    cases = int(
        schedule.get("cases")
        or (len(starts.items) // series if starts else 0)
        or seen.get("cases", 1)
    )
    phases = schedule.get("phases")
    sessions = int(sum(phases.items) if phases else schedule.get("sessions") or seen["sessions"])
    _require_size(schedule, cases * series * sessions)
    treated = _conditions(study, schedule, cases * series, sessions)
    units = [
        case._replace(series=f"Series {number + 1}" if study.has("series") else None)
        for case in _case_units(study, schedule, cases, seen.get("clusters", 1))
        for number in range(series)
    ]
    codes, session = np.divmod(np.arange(treated.size), sessions)
    rows = np.arange(treated.size)
    table = Table("the simulated schedule", [], [].__getitem__, rows + 1, rows)
    return Observations(
        study=study,
        table=table,
        units=units,
        measurement=data.measurement
        if data
        else read_measurement(table, study, Grouping(units, codes, [])),
        series=codes,
        time=origin + step * session,
        treated=treated.ravel(),
        condition=treated.ravel().astype(np.intp),
        conditions=[_label(study, role) for role in ("baseline", "treatment")],
        outcomes=np.zeros((treated.size, 1)),
        observed=np.ones(treated.size, bool),
        row_notes={},
    )


def _conditions(study: ir.Study, schedule: ir.Call, series: int, sessions: int) -> Mask:
    """Series by sessions: which are treated."""
    assert study.design is not None
    if not (orders := library.word("design", study.design.name).words("order")):
        return np.zeros((series, sessions), bool)
    (order,) = orders
    session = np.arange(sessions)
    if phases := schedule.get("phases"):
        phase = np.arange(len(phases.items)).repeat(np.array(phases.items, int))
    elif order == "one_way":
        return session + 1 >= _starts(schedule, series, sessions)[:, None]
    else:
        phase = (
            session if order == "alternates" else session * (4 if order == "any" else 2) // sessions
        )
    return np.tile(phase % 2 == 1, (series, 1))


def _starts(schedule: ir.Call, series: int, sessions: int) -> Integers:
    if listed := schedule.get("starts"):
        spread = np.rint(np.linspace(-0.49, len(listed.items) - 0.51, series)).astype(np.intp)
        starts = np.array(listed.items)[spread]
    else:
        first = schedule.get("first_start") or FIRST_START
        last = schedule.get("last_start") or sessions - LAST_BASELINE_MARGIN
        if last < first:
            fault = f"starts cannot be staggered from session {first:g} to {last:g}"
            raise _fault(schedule, fault, "plan more `sessions`, or give `starts`")
        starts = np.rint(np.linspace(first, last, series) if series > 1 else [(first + last) / 2])
    if starts.min() < 2 or starts.max() > sessions:
        fault = f"treatment must start between session 2 and session {sessions}"
        raise _fault(schedule, fault, "change the starts, or plan more `sessions`")
    return starts.astype(np.intp)


def _case_units(study: ir.Study, schedule: ir.Call, cases: int, clusters: int) -> list[Unit]:
    clusters = int(schedule.get("clusters") or min(clusters, cases))
    if clusters > cases:
        raise _fault(schedule, "there are more clusters than cases", "`cases` counts all of them")
    return [
        Unit(
            study.name,
            cluster=f"Cluster {1 + at * clusters // cases}" if study.has("cluster") else None,
            case=f"Case {at + 1}",
        )
        for at in range(cases)
    ]


def _label(study: ir.Study, role: str) -> str:
    listed = ir.lookup(study.phases, role)
    return label_text(listed.items[0]) if listed else role


def _require_no_columns(names: list[str]) -> None:
    if names:
        raise SpecError(simulation.no_planned_column(names[0]))


def _require_size(schedule: ir.Call, rows: float) -> None:
    for mistake in oversized(schedule.span, rows):
        raise SpecError(mistake)


def _fault(schedule: ir.Call, fault: str, remedy: str) -> SpecError:
    return SpecError(simulation.bad_schedule(schedule.span, fault, remedy))
