"""The times A and B of the hypothetical experiment (Pustejovsky 2013, section 2.2)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sclang.diagnostics import NOWHERE, values
from sclang.diagnostics.refusals import Refusal
from sclang.estimators.between_case.terms import HierarchicalModel
from sclang.tables.observations import Observations


class Horizon(NamedTuple):
    """`start` and `end` are A and B on the study's own time scale.

    `longest` is the longest treatment phase, and `defaults` names the times that were not declared.
    """

    start: float
    end: float
    longest: float
    defaults: tuple[str, ...]


Declared = tuple[float | None, float | None, float | None]  # follow_up, A and B


def find_horizon(study: Observations, declared: Declared) -> Horizon:
    """By default A is the earliest end of a baseline, and B - A the shortest treatment after it."""
    time, treated, step = study.time, study.treated, study.clock.step
    firsts = np.flatnonzero(np.diff(2 * study.series + treated, prepend=-1))
    lasts = np.append(firsts[1:], len(time))[treated[firsts]] - 1
    firsts = firsts[treated[firsts]]
    spans = time[lasts] - time[firsts] + step
    follows_baseline = firsts != study.starts[study.series[firsts]]
    before = np.where(follows_baseline, time[firsts - 1], np.inf)
    if not follows_baseline.any():
        before = time[firsts] - step
    follow_up, start, end = declared
    defaults = ("A",) * (start is None) + ("B",) * (end is None and follow_up is None)
    start = float(before.min()) if start is None else start
    end = end if follow_up is None else start + follow_up
    end = start + float(spans[before == before.min()].min()) if end is None else end
    if end <= start:
        raise Refusal(values.times_reversed(NOWHERE, start, end))
    return Horizon(start, end, float(spans.max()), defaults)


def horizon_notes(horizon: Horizon, study: Observations, model: HierarchicalModel) -> Iterator[str]:
    start, end, longest, defaults = horizon
    terms = model.fixed + tuple(term for _, terms in model.random for term in terms)
    grows = any(term.treatment_trend for term in model.fixed)
    if not grows and not any(term.trend or term.treatment_trend for term in terms):
        if len(defaults) < 2:
            yield "The model has no trends, so A and B do not affect this result."
        return
    if defaults:
        yield (
            f"{' and '.join(defaults)} took the default, so the effect is that of treatment from "
            f"just after A = {start:g}, measured at B = {end:g}. Set `times` to choose others."
        )
    seen = study.time[study.observed]
    first, last = seen.min(), seen.max()
    if start < first or end > last:
        yield (
            f"A = {start:g} or B = {end:g} is outside the observed times, {first:g} to {last:g}, "
            "so the effect size is an extrapolation."
        )
    if grows and end - start > longest * (1 + 1e-9):
        yield (
            f"B - A = {end - start:g} is longer than any treatment phase ({longest:g} at most), "
            "so the effect size is an extrapolation."
        )
