"""The times A and B of the hypothetical experiment (Pustejovsky 2013, section 2.2)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sclang.diagnostics import NOWHERE, values
from sclang.diagnostics.refusals import Refusal
from sclang.estimators.between_case.moments_layout import run_bounds
from sclang.estimators.between_case.terms import HierarchicalModel
from sclang.tables.observations import Observations

# How many times its own length a study may be extrapolated, before powers of time overflow.
FARTHEST = 1_000_000


class Horizon(NamedTuple):
    """`start` and `end` are A and B on the study's own time scale.

    `longest` is the longest treatment phase, and `defaults` names the times that were not declared.
    `overruled` is a declared B that gave way to `follow_up`.
    """

    start: float
    end: float
    longest: float
    defaults: tuple[str, ...]
    overruled: float | None


type Declared = tuple[float | None, float | None, float | None]  # follow_up, A and B


def find_horizon(study: Observations, declared: Declared) -> Horizon:
    """By default A is the earliest end of a baseline, and B - A the shortest treatment after it."""
    time, treated, step = study.time, study.treated, study.clock.step
    bounds = run_bounds(2 * study.series + treated)
    phases = treated[bounds[:-1]].nonzero()[0]
    firsts, lasts = bounds[phases], bounds[phases + 1] - 1
    spans = time[lasts] - time[firsts] + step
    follows_baseline = firsts != study.starts[study.series[firsts]]
    before = np.where(follows_baseline, time[firsts - 1], np.inf)
    if not np.count_nonzero(follows_baseline):
        before = time[firsts] - step
    follow_up, start, end = declared
    defaults = ("A",) * (start is None) + ("B",) * (end is None and follow_up is None)
    earliest = before.argmin()
    start = float(before[earliest]) if start is None else start
    end = end if follow_up is None else start + follow_up
    end = start + float(spans[before == before[earliest]].min()) if end is None else end
    if end <= start:
        raise Refusal(values.times_reversed(NOWHERE, start, end, "A" in defaults))
    first, last = float(time.min()), float(time.max())
    if max(first - start, end - last) > FARTHEST * (last - first + step):
        raise Refusal(values.times_out_of_reach(NOWHERE, start, end, first, last))
    overruled = None if declared[2] == end else declared[2]
    return Horizon(start, end, float(spans.max()), defaults, overruled)


def horizon_notes(horizon: Horizon, study: Observations, model: HierarchicalModel) -> Iterator[str]:
    start, end, longest, defaults, overruled = horizon
    if not model.depends_on_times:
        if len(defaults) < 2:
            yield "Under this model the effect size does not depend on A, B or `follow_up`."
        return
    if overruled is not None:
        yield f"`follow_up` puts B at {end:.8g}, in place of the {overruled:.8g} in `times`."
    if defaults:
        yield (
            f"{' and '.join(defaults)} took the default, so the effect is that of treatment from "
            f"just after A = {start:.8g}, measured at B = {end:.8g}. Set `times` to choose others."
        )
    seen = study.time[study.observed]
    first, last = seen.min(), seen.max()
    if start < first or end > last:
        times = {"A": start, "B": end}
        outside = [f"{name} = {at:.8g}" for name, at in times.items() if not first <= at <= last]
        yield (
            f"{' and '.join(outside)} {'is' if len(outside) == 1 else 'are'} outside the observed "
            f"times, {first:.8g} to {last:.8g}, so the effect size is an extrapolation."
        )
    if model.effect_grows and end - start < study.clock.step * (1 - 1e-9):
        yield (
            f"B - A = {end - start:g} is less than one occasion, {study.clock.step:g}, so B comes "
            "before the first treated session. Times and `follow_up` are on the data's time scale."
        )
    if model.effect_grows and end - start > longest * (1 + 1e-9):
        yield (
            f"B - A = {end - start:g} is longer than any treatment phase ({longest:g} at most), "
            "so the effect size is an extrapolation."
        )
