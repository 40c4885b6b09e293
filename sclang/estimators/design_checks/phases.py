"""The standards' rules for single phases. Higher outcomes are better throughout."""

from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.case_level.pairs import dominance, rounding_error
from sclang.estimators.design_checks.findings import Finding, Rule, Series, Verdict, counted, grade

FIRST_BASELINE_POINTS = 6
PHASE_POINTS = 5
FEWEST_POINTS = 3
TREND_POINTS = 3
HIGHEST_NAP = 0.85


@dataclass(frozen=True)
class Phase:
    """A run of occasions in one condition, numbered from 1. It holds the observed ones only."""

    series: int
    number: int
    condition: int
    start: float
    times: Floats
    outcomes: Floats

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def is_flat(self) -> bool:
        return len(self) >= FEWEST_POINTS and bool(
            np.ptp(self.outcomes) <= rounding_error(self.outcomes)
        )


def split_phases(index: int, series: Series) -> list[Phase]:
    """Occasions with no outcome mark where phases start, but are not points."""
    changes = np.flatnonzero(series.condition[1:] != series.condition[:-1]) + 1
    phases = []
    for number, rows in enumerate(np.split(np.arange(len(series.time)), changes), start=1):
        if len(rows):
            seen = rows[np.isfinite(series.outcome[rows])]
            condition, start = int(series.condition[rows[0]]), float(series.time[rows[0]])
            phases.append(
                Phase(index, number, condition, start, series.time[seen], series.outcome[seen])
            )
    return phases


def enough_points(phase: Phase, first_baseline: bool) -> Finding:
    wanted = FIRST_BASELINE_POINTS if first_baseline else PHASE_POINTS
    name = f"Phase {phase.number}" + (", the first baseline," if first_baseline else "")
    reason = f"{name} has {counted(len(phase), 'point')}"
    if phase.is_flat and len(phase) < wanted:
        reason += f", all identical, which serves in place of {wanted}."
    else:
        reason += f"; the standard is {wanted}, or {FEWEST_POINTS} with reservations."
    verdict = grade(len(phase) >= wanted or phase.is_flat, len(phase) >= FEWEST_POINTS)
    return Finding(Rule.POINTS, phase.series, verdict, reason)


def baseline_trend(baseline: Phase) -> Finding:
    name = f"The first baseline (phase {baseline.number})"
    if baseline.is_flat:
        verdict, reason = Verdict.MET, f"{name} is flat over its {len(baseline)} points."
    elif len(baseline) <= TREND_POINTS:
        verdict = Verdict.CANNOT_JUDGE
        reason = (
            f"{name} has {counted(len(baseline), 'point')}, too few to compare the last "
            f"{TREND_POINTS} with earlier ones."
        )
    else:
        earlier, last = np.split(baseline.outcomes, [-TREND_POINTS])
        verdict, figure = _improvement(earlier, last)
        state = "shows no clear improvement" if verdict is Verdict.MET else "is already improving"
        reason = (
            f"{name} {state}: its last {TREND_POINTS} points against the {len(earlier)} before "
            f"them give {figure}."
        )
    return Finding(Rule.BASELINE_TREND, baseline.series, verdict, reason)


def reversibility(baseline: Phase, returned: Phase) -> Finding:
    name = f"The return to baseline (phase {returned.number})"
    if len(baseline) == 0 or len(returned) == 0:
        verdict = Verdict.CANNOT_JUDGE
        reason = f"{name} cannot be compared with phase {baseline.number}: one has no points."
    else:
        verdict, figure = _improvement(baseline.outcomes, returned.outcomes)
        state = "is not clearly better" if verdict is Verdict.MET else "stays better"
        reason = (
            f"{name} {state} than phase {baseline.number}: comparing its "
            f"{counted(len(returned), 'point')} with that phase's {len(baseline)} gives {figure}."
        )
    return Finding(Rule.REVERSIBILITY, baseline.series, verdict, reason)


def _improvement(earlier: Floats, later: Floats) -> tuple[Verdict, str]:
    earlier, later = earlier[:, None], later[:, None]
    pairs = len(earlier) * len(later)
    nap = (int(dominance(earlier, later, rounding_error(earlier, later))[0]) + pairs) / (2 * pairs)
    return grade(nap <= HIGHEST_NAP, True), f"a NAP of {nap:.3f}, and the limit is {HIGHEST_NAP}"
