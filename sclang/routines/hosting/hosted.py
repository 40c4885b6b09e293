"""Gives a host's function its view of the data: once, or for each replicate of a simulation."""

from collections.abc import Iterator

import numpy as np

from sclang import hosting
from sclang.diagnostics import refusals
from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate, changed
from sclang.routines.case_level.pairs import Pairs, compared
from sclang.routines.findings import Answer, Findings, Notes, Origin
from sclang.routines.hosting.host_calls import Caller, Reply, read_only
from sclang.routines.panels import require_one_scale
from sclang.tables.observations import Observations
from sclang.vocabulary.hosted import HostedCall
lazy from sclang.routines.simulation.single_case import Sample
lazy from sclang.routines.truths import under_treatment

ONE_CONDITION = (
    "This series lacks outcomes under baseline or under treatment. Check `phases` and any `where`."
)


def each_series(pairs: Pairs, call: HostedCall) -> Answer:
    caller, replies = Caller(call), []
    for unit, copies in zip(pairs.units, _series(pairs), strict=True):
        if copies[0].treated.any() and not copies[0].treated.all():
            replies += [caller.reply(series, unit) for series in copies]
        else:
            replies += [Reply(refusal=ONE_CONDITION)] * pairs.batch
    estimate, notes = caller.gathered(replies)
    return pairs.answer(estimate, caller.method, lambda: notes, improvement=caller.improvement)


def all_series(study: Observations, call: HostedCall) -> Answer:
    caller, unit = Caller(call), study.units[0].split
    for condition, rows in (("baseline", ~study.treated), ("treatment", study.treated)):
        if not (rows & study.observed).any():
            raise refusals.lacks_condition(str(unit), condition)
    require_one_scale(study, str(unit))
    seen = (copies for copies in _series(compared(study, "condition")) if len(copies[0].time))
    estimate, notes = caller.gathered([caller.reply(own, unit) for own in zip(*seen, strict=True)])

    def every_note() -> list[Notes]:
        return [notes[0] + study.notes()]

    return [
        Findings(
            units=[unit],
            estimate=changed(estimate, lambda members: members[None]),
            method=caller.method,
            improvement=_study_sign(study, call),
            notes=every_note,
            origin=lambda: Origin(study.table, np.zeros(len(study.series), np.intp), study.treated),
        )
    ]


def true_of_series(sample: Sample, pairs: Pairs, call: HostedCall) -> Answer:
    values = _true_values(sample, pairs, call)
    return pairs.answer(Estimate(values), "", improvement=Caller(call).improvement)


def true_of_cases(sample: Sample, study: Observations, call: HostedCall) -> Answer:
    """The mean over the series, and over the batch, in which they are drawn afresh."""
    values = _true_values(sample, compared(study, "condition"), call)
    known = values[np.isfinite(values)]
    estimate = Estimate(np.full((1, 1), known.mean() if known.size else np.nan))
    return [Findings([study.units[0].split], estimate, None, _study_sign(study, call))]


def _series(pairs: Pairs) -> Iterator[list[hosting.Series]]:
    """For each comparison, a view for each member of the batch."""
    data = pairs.data
    ends = np.searchsorted(pairs.owners, np.arange(len(pairs.units) + 1))
    for at, unit in enumerate(pairs.units):
        rows = pairs.rows[ends[at] : ends[at + 1]]
        rows = rows[data.observed[rows]]
        time, treated = read_only(data.time[rows]), read_only(data.treated[rows])
        sign = int(data.measurement.improvement[pairs.series[at]])
        yield [
            hosting.Series(outcome, time, treated, sign, unit.case, unit.series, unit.cluster)
            for outcome in read_only(data.outcomes[rows].T)
        ]


def _true_values(sample: Sample, pairs: Pairs, call: HostedCall) -> Floats:
    caller, values = Caller(call), np.full((len(pairs.units), pairs.batch), np.nan)
    moments = np.stack(
        [*under_treatment(sample, pairs, name) for name in ("score", "error_variance")],
        axis=-1,
    )
    signs = pairs.data.measurement.improvement[pairs.series]
    for at, member in np.argwhere(np.isfinite(moments[..., 0])).tolist():
        truth = hosting.Truth(*[*moments[at, member].tolist(), int(signs[at])])
        values[at, member] = caller.true_value(truth, pairs.units[at])
    return values


def _study_sign(study: Observations, call: HostedCall) -> Floats:
    own = Caller(call).improvement
    return study.measurement.improvement[:1] if own is None else np.full(1, own, float)
