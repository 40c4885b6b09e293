"""The standards for multiple baseline and multiple probe designs, where each series is a tier."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.design_checks.findings import (
    Finding,
    Rating,
    Rule,
    Verdict,
    counted,
    grade,
    rate,
)
from sclang.estimators.design_checks.phases import Phase, baseline_trend, enough_points

STARTS_NEEDED = 3
PROBES = 3


@dataclass(frozen=True)
class Tier:
    series: int
    baseline_times: Floats
    start: float
    findings: list[Finding]

    def spans(self, starts: Floats) -> Mask:
        """Whether the baseline has data both before each start, and at or after it."""
        times = self.baseline_times
        return (times.min(initial=np.inf) < starts) & (times.max(initial=-np.inf) >= starts)

    def probed_at(self, times: Floats) -> Mask:
        return np.isin(times, self.baseline_times)


def staggered(
    all_phases: Sequence[Sequence[Phase]], occasions: Floats, probes: bool
) -> list[Finding]:
    """Judge the best qualifying set of tiers, or all of them where no set qualifies."""
    tiers, unusable = [], []
    for index, phases in enumerate(all_phases):
        if len(phases) >= 2 and phases[0].condition == 0:
            tiers.append(_tier(phases[0], phases[1], occasions, probes))
        else:
            reason = "The series does not begin with a baseline that is followed by treatment."
            unusable.append(Finding(Rule.STRUCTURE, index, Verdict.NOT_MET, reason))
    chosen = _best_set(tiers, occasions[:PROBES], probes)
    used = chosen or tiers
    used_series = {tier.series for tier in used}
    starts = np.unique([tier.start for tier in used])
    findings = [_structure(len(used), len(starts), len(all_phases))]
    if probes and used:
        findings.append(_initial_probes(used, occasions[:PROBES]))
    for tier in tiers:
        own = [*tier.findings, *_against_earlier(tier, starts, probes)]
        findings += [replace(finding, counted=tier.series in used_series) for finding in own]
    return findings + [replace(finding, counted=not chosen) for finding in unusable]


def _tier(baseline: Phase, treatment: Phase, occasions: Floats, probes: bool) -> Tier:
    findings = [
        enough_points(baseline, first_baseline=True),
        enough_points(treatment, first_baseline=False),
        baseline_trend(baseline),
    ]
    if probes:
        number = int(
            np.isin(occasions[occasions < treatment.start][-PROBES:], baseline.times).sum()
        )
        reason = (
            f"The tier was probed on {number} of the {PROBES} occasions just before its start; "
            f"the standard is all {PROBES}, or 1 with reservations."
        )
        verdict = grade(number == PROBES, number >= 1)
        findings.append(Finding(Rule.PROBES_BEFORE_START, baseline.series, verdict, reason))
    return Tier(baseline.series, baseline.times, treatment.start, findings)


def _best_set(tiers: Sequence[Tier], opening: Floats, probes: bool) -> list[Tier]:
    for rating in (Rating.MEETS_WITHOUT_RESERVATIONS, Rating.MEETS_WITH_RESERVATIONS):
        eligible = [tier for tier in tiers if rate(tier.findings) >= rating]
        groups = [eligible]
        if probes:
            full = rating is Rating.MEETS_WITHOUT_RESERVATIONS
            groups = [
                [tier for tier in eligible if tier.probed_at(shared).all()]
                for shared in ([opening] if full else opening[:, None])
            ]
        if best := max((_concurrent_set(group, probes) for group in groups), key=len, default=[]):
            return best
    return []


def _concurrent_set(tiers: Sequence[Tier], probes: bool) -> list[Tier]:
    """Three tiers with different starts that suit one another, and any others that suit them."""
    if len(tiers) < STARTS_NEEDED:
        return []
    starts = np.array([tier.start for tier in tiers])
    covers = np.array(
        [tier.spans(starts) & (tier.probed_at(starts) | (not probes)) for tier in tiers]
    )
    follows = covers & (starts[:, None] > starts)
    last, first = np.nonzero(follows & (follows @ follows))
    if len(last) == 0:
        return []
    middle = np.argmax(follows[last[0]] & follows[:, first[0]])
    members = {int(first[0]), int(middle), int(last[0])}
    suits = follows | follows.T | (starts[:, None] == starts)
    for other in range(len(tiers)):
        if suits[other, list(members)].all():
            members.add(other)
    return [tiers[member] for member in sorted(members)]


def _structure(tiers: int, starts: int, series: int) -> Finding:
    reason = (
        f"The rating rests on {tiers} of the {series} series, with "
        f"{counted(starts, 'different start time')}; the standard is {STARTS_NEEDED}."
    )
    return Finding(Rule.STRUCTURE, None, grade(starts >= STARTS_NEEDED, False), reason)


def _initial_probes(tiers: Sequence[Tier], opening: Floats) -> Finding:
    shared = int(np.all([tier.probed_at(opening) for tier in tiers], axis=0).sum())
    reason = (
        f"The tiers share a baseline probe on {shared} of the first {PROBES} occasions; the "
        f"standard is all {PROBES}, or 1 with reservations."
    )
    return Finding(Rule.INITIAL_PROBES, None, grade(shared == PROBES, shared >= 1), reason)


def _against_earlier(tier: Tier, starts: Floats, probes: bool) -> list[Finding]:
    earlier = starts[starts < tier.start]
    if len(earlier) == 0:
        return []
    rules = [(Rule.CONCURRENCE, "has data both before and at or after", tier.spans(earlier))]
    if probes:
        rules.append((Rule.PROBES_AT_OTHER_STARTS, "was probed at", tier.probed_at(earlier)))
    return [
        Finding(
            rule,
            tier.series,
            grade(bool(holds.all()), False),
            f"The baseline {phrase} {holds.sum()} of {counted(len(earlier), 'earlier start')} in "
            "other tiers; the standard is every one.",
        )
        for rule, phrase, holds in rules
    ]
