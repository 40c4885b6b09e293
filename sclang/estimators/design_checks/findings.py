"""What the design-standards screen takes in and gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum, StrEnum

from sclang.estimators.arrays import Floats, Integers

NOT_OFFICIAL = (
    "This is a screen of the data against second-hand summaries of the What Works Clearinghouse "
    "standards (version 5.0). It is not an official rating."
)


class Rating(IntEnum):
    """Ordered from worst to best."""

    DOES_NOT_MEET = 0
    MEETS_WITH_RESERVATIONS = 1
    MEETS_WITHOUT_RESERVATIONS = 2


class Verdict(StrEnum):
    MET = "met"
    WITH_RESERVATIONS = "met with reservations"
    NOT_MET = "not met"
    CANNOT_JUDGE = "cannot be judged from the data"


class Rule(StrEnum):
    STRUCTURE = "structure"
    POINTS = "points"
    BASELINE_TREND = "baseline trend"
    REVERSIBILITY = "reversibility"
    CONCURRENCE = "concurrence"
    INITIAL_PROBES = "initial probes"
    PROBES_BEFORE_START = "probes before the start"
    PROBES_AT_OTHER_STARTS = "probes at other starts"
    ALTERNATION = "alternation"
    OBSERVER_AGREEMENT = "observer agreement"
    CONDUCT = "conduct of the study"


@dataclass(frozen=True)
class Series:
    """Occasions in time order. Condition 0 is the baseline, and a missing outcome is NaN."""

    time: Floats
    condition: Integers
    outcome: Floats


@dataclass(frozen=True)
class Finding:
    """One rule applied to one series, or to the study as a whole.

    `counted` is false for a tier or condition that the rating does not rest on, because the
    others qualify without it. `condition` is the code of the one condition concerned, if any.
    """

    rule: Rule
    series: int | None
    verdict: Verdict
    reason: str
    counted: bool = True
    condition: int | None = None


@dataclass(frozen=True)
class Screening:
    """Where each series is a design of its own, `rating` is the lowest of `series_ratings`."""

    rating: Rating
    findings: tuple[Finding, ...]
    series_ratings: tuple[Rating, ...] | None = None


def grade(full: bool, reserved: bool) -> Verdict:
    return Verdict.MET if full else Verdict.WITH_RESERVATIONS if reserved else Verdict.NOT_MET


def rate(findings: Iterable[Finding]) -> Rating:
    """The best rating that every counted finding allows."""
    verdicts = {finding.verdict for finding in findings if finding.counted}
    if Verdict.NOT_MET in verdicts:
        return Rating.DOES_NOT_MEET
    if Verdict.WITH_RESERVATIONS in verdicts:
        return Rating.MEETS_WITH_RESERVATIONS
    return Rating.MEETS_WITHOUT_RESERVATIONS


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
