"""The standards for designs that show an effect three times within one series."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from sclang.estimators.design_checks.findings import Finding, Rule, Verdict, counted, grade, rate
from sclang.estimators.design_checks.phases import (
    Phase,
    baseline_trend,
    enough_points,
    reversibility,
)

PHASES_NEEDED = 4
CONDITION_POINTS = 5
FEWEST_CONDITION_POINTS = 4
LONGEST_RUN = 2


def reversal(index: int, phases: Sequence[Phase]) -> list[Finding]:
    """Judge the best four adjacent phases that alternate between two conditions."""
    candidates = []
    for window in _windows(phases):
        if [phase.condition for phase in window[:2]] == [phase.condition for phase in window[2:]]:
            baseline = min(window[:2], key=lambda phase: phase.condition)
            reason = f"{_span(window)} give each of two conditions two phases."
            structure = Finding(Rule.STRUCTURE, index, Verdict.MET, reason)
            candidates.append([structure, *_judge_window(window, baseline, phases)])
    reason = (
        f"The series has {counted(len(phases), 'phase')}, but needs {PHASES_NEEDED} in a row that "
        "alternate between two conditions, as in ABAB."
    )
    return max(
        candidates, key=rate, default=[Finding(Rule.STRUCTURE, index, Verdict.NOT_MET, reason)]
    )


def changing_criterion(index: int, phases: Sequence[Phase]) -> list[Finding]:
    """Judge the best four adjacent phases. The step from baseline is the first change."""
    candidates = []
    for window in _windows(phases):
        baseline = next((phase for phase in window if phase.condition == 0), None)
        reason = f"{_span(window)} give {PHASES_NEEDED - 1} changes of criterion"
        reason += ", but include no baseline." if baseline is None else "."
        structure = Finding(Rule.STRUCTURE, index, grade(baseline is not None, True), reason)
        candidates.append([structure, *_judge_window(window, baseline, phases)])
    reason = (
        f"The series has {counted(max(len(phases) - 1, 0), 'change')} of criterion, counting the "
        f"step from baseline, but needs {PHASES_NEEDED - 1}."
    )
    return max(
        candidates, key=rate, default=[Finding(Rule.STRUCTURE, index, Verdict.NOT_MET, reason)]
    )


def alternating(index: int, runs: Sequence[Phase], unrestricted_order: bool) -> list[Finding]:
    """Judge the best stretch in which the conditions alternate quickly enough."""
    if unrestricted_order:
        reason = "The order was random without restrictions, so runs may have any length."
        return [Finding(Rule.ALTERNATION, index, Verdict.MET, reason), *_count_points(index, runs)]
    stretches = [
        list(stretch)
        for short, stretch in groupby(runs, key=lambda run: len(run) <= LONGEST_RUN)
        if short
    ]
    best = max(
        stretches,
        key=lambda stretch: (rate(_count_points(index, stretch)), sum(map(len, stretch))),
        default=[],
    )
    findings = _count_points(index, best)
    used, total = sum(map(len, best)), sum(map(len, runs))
    reason = f"No condition has more than {LONGEST_RUN} points in a row."
    if used < total:
        reason = (
            f"A condition has {max(map(len, runs))} points in a row, and the limit is "
            f"{LONGEST_RUN}. The best stretch within the limit has {used} of the {total} points, "
            "and only those are counted."
        )
    unharmed = used == total or bool(rate(findings))
    return [Finding(Rule.ALTERNATION, index, grade(unharmed, False), reason), *findings]


def _count_points(index: int, runs: Sequence[Phase]) -> list[Finding]:
    """The two best-observed conditions set the rating; a sparser third does not lower it."""
    points: Counter[int] = Counter()
    for run in runs:
        points[run.condition] += len(run)
    if len(points) < 2:
        reason = f"The alternation involves {counted(len(points), 'condition')}, but needs 2."
        return [Finding(Rule.STRUCTURE, index, Verdict.NOT_MET, reason)]
    second_most = points.most_common(2)[1][1]
    needed = next((n for n in (CONDITION_POINTS, FEWEST_CONDITION_POINTS) if second_most >= n), 0)
    return [
        Finding(
            Rule.POINTS,
            index,
            grade(number >= CONDITION_POINTS, number >= FEWEST_CONDITION_POINTS),
            f"This condition has {counted(number, 'point')}; the standard is {CONDITION_POINTS}, "
            f"or {FEWEST_CONDITION_POINTS} with reservations.",
            counted=number >= needed,
            condition=condition,
        )
        for condition, number in sorted(points.items())
    ]


def _windows(phases: Sequence[Phase]) -> list[Sequence[Phase]]:
    return [phases[end - PHASES_NEEDED : end] for end in range(PHASES_NEEDED, len(phases) + 1)]


def _span(window: Sequence[Phase]) -> str:
    return f"Phases {window[0].number} to {window[-1].number}"


def _judge_window(
    window: Sequence[Phase], baseline: Phase | None, phases: Sequence[Phase]
) -> list[Finding]:
    findings = [enough_points(phase, phase is baseline) for phase in window]
    if baseline is not None:
        findings.append(baseline_trend(baseline))
        later = phases[baseline.number :]
        returned = next((phase for phase in later if phase.condition == baseline.condition), None)
        if returned is not None:
            findings.append(reversibility(baseline, returned))
    return findings
