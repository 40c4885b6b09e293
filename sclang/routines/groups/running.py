"""Runs an analysis on one study, or on each of its simulated copies, and labels what comes back."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from sclang import ir
from sclang.diagnostics import refusals
from sclang.diagnostics.phrases import code_list
from sclang.diagnostics.refusals import Refusal
from sclang.estimators.estimate import Estimate, assembled, changed
from sclang.estimators.groups.inputs import varying
from sclang.estimators.groups.result import GroupError, GroupFit
from sclang.ir.labels import label_key
from sclang.routines.findings import Answer, Figure, Findings, Notes, Origin, figure
from sclang.routines.groups.analyses import Analysis
from sclang.routines.groups.frames import ADJUSTERS, Frame
from sclang.routines.groups.populations import Population, Resamples
from sclang.tables.covariates import Covariate, read_covariate
from sclang.tables.groups import GroupData

REDRAWN = "outcomes redrawn from a fitted regression with a constant effect"
# A covariate with more labels than this is adjusted for without a row for each.
MOST_LABELS_SHOWN = 12
_COUNTS = {
    *("n", "rows", "clusters", "clusters_left_out", "matches", "crossovers", "nonzero_pairs"),
    *("outside_overlap", "subclass_treated", "subclass_control"),
}


def answer(data: GroupData | Resamples, analysis: Analysis) -> Answer:
    if isinstance(data, Resamples):
        simulated = _findings(data.data, _in_population(data, analysis, _replicated))
        return [replace(simulated, assumptions=(REDRAWN,) if analysis.model else ())]
    frame, fit = _attempt(data, analysis, analysis.fit)

    def notes() -> list[Notes]:
        own = (*fit.notes, *_unused(frame), *frame.left_out(data.table))
        return [(*own, *data.notes())]

    findings = _findings(data, changed(fit.effect, lambda members: members[None]))
    return [
        replace(
            findings,
            method=fit.method,
            notes=notes,
            support=lambda: _support(data, frame, fit),
            sketches=lambda: analysis.sketches(data.unit, frame, fit),
        )
    ]


def truth(resamples: Resamples, analysis: Analysis) -> Answer:
    value = _in_population(resamples, analysis, lambda population, _: population.true_value)
    return [_findings(resamples.data, Estimate(np.full((1, 1), value)))]


def _findings(data: GroupData, estimate: Estimate) -> Findings:
    return Findings(
        units=[data.unit],
        estimate=estimate,
        method=None,
        improvement=data.improvement,
        origin=lambda: Origin(data.table, data.grouping.codes),
    )


def _attempt[T](data: GroupData, analysis: Analysis, work: Callable[[Frame], T]) -> tuple[Frame, T]:
    """Turns an estimator's reason into a refusal, which tells of any rows that were left out."""
    lost: Notes = ()
    variables = dict(data.variables)
    try:
        if analysis.columns:
            variables["columns"] = _further(data, analysis)
        frame = Frame(data.study, variables, (*analysis.roles, "columns"))
        lost = frame.left_out(data.table)
        if not frame.kept.any():
            raise GroupError("No row is complete. Fill in those columns, or use fewer of them.")
        if frame.has("outcome") and frame.kept.sum() > 1:
            varying(frame.outcome, frame.values("outcome"))
        return frame, work(frame)
    except GroupError as error:
        named = str(data.unit) if data.unit.study or data.unit.measure else None
        found = refusals.from_sentences(str(error), named)
        raise Refusal(replace(found, help="\n".join([found.help, *lost]))) from None


def _further(data: GroupData, analysis: Analysis) -> tuple[Covariate, ...]:
    """Columns that an estimand names. One that has a role is coded as in that role."""
    roles = ("outcome", "group", "exposure")
    coded = {label_key(own.name): own for role in roles for own in data.variables.get(role, ())}

    def read(column: ir.Column) -> Covariate:
        found = coded.get(label_key(column.name)) or read_covariate(data.table, column, False)
        if found.labels:
            raise GroupError(
                f"`{column.name}` holds labels, but an arrow needs numbers at both ends. Code it "
                "as 0 and 1, or give it the role `group`."
            )
        return found

    taken = {
        label_key(data.variables[role][0].name) for role in analysis.roles if isinstance(role, str)
    }
    distinct = {label_key(column.name): column for column in analysis.columns}
    return tuple(read(column) for key, column in distinct.items() if key not in taken)


def _in_population[T](
    resamples: Resamples, analysis: Analysis, work: Callable[[Population, Analysis], T]
) -> T:
    def on_frame(frame: Frame) -> T:
        return work(Population(resamples, analysis, frame), analysis)

    return _attempt(resamples.data, analysis, on_frame)[1]


def _replicated(population: Population, analysis: Analysis) -> Estimate:
    parts = []
    for at, frame in enumerate(population.frames()):
        try:
            effect = replace(analysis.fit(frame()).effect, cautions={})
        except GroupError as error:
            effect = _failed(str(error))
        except Refusal as refusal:
            effect = _failed(refusals.in_sentences(refusal.diagnostics[0]))
        parts.append((np.array([at]), effect))
    return changed(assembled(parts, len(parts), 1), np.transpose)


def _failed(reason: str) -> Estimate:
    return Estimate(np.full(1, np.nan), failures={reason: np.ones(1, bool)})


def _unused(frame: Frame) -> Notes:
    used = {label_key(name) for name in frame.columns}
    roles = (role for role in ADJUSTERS if not frame.has(role))
    names = [own.name for role in roles for own in frame.whole.get(role, ())]
    names = [name for name in names if label_key(name) not in used]
    return (f"This result is not adjusted for {code_list(names)}.",) if names else ()


def _support(data: GroupData, frame: Frame, fit: GroupFit) -> Iterator[Figure]:
    columns = (*frame.whole.get(role, ()) for role in ADJUSTERS)
    crowded = tuple(f"{own.name}[" for own in columns if len(own.labels) > MOST_LABELS_SHOWN)
    for (quantity, term), estimate in fit.supporting.items():
        if term and term.startswith(crowded):
            continue
        unit = data.unit._replace(term=term)
        if quantity == "cluster_slope":
            unit = data.unit._replace(cluster=term)
        found = figure(quantity, unit, estimate)
        if quantity in _COUNTS and found.value is not None:
            found = found._replace(value=int(found.value))
        yield found
