"""Prevalence and incidence from interval records, under the alternating Poisson model (7.3)."""

from typing import NamedTuple

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.estimate import Estimate, critical_value, qualify
from sclang.estimators.streams.poisson import RecordLikelihood
from sclang.estimators.streams.procedures import AugmentedInterval, ByInterval
from sclang.estimators.streams.profiles import Profiles
from sclang.estimators.streams.records import ABSENT, PRESENT, IntervalRecords
from sclang.estimators.streams.refusals import StreamError

NOT_SCORES = "An interval has a score other than 0 or 1. Correct it, or mark it as missing."
TOO_FEW = "Fewer than three intervals were scored, too few to estimate prevalence and incidence."
CONTRADICTORY = (
    "The scores contradict each other, such as a whole interval without a partial one, or a "
    "change between intervals that have no rest between them. Check the record, and that each "
    "momentary score was taken as its interval started."
)
NEVER_SEEN = (
    "Every score is 0, so prevalence and incidence cannot be estimated. Observe for longer."
)
ALWAYS_SEEN = (
    "Every score is 1, so prevalence and incidence cannot be estimated. Observe for longer, or "
    "with shorter intervals."
)
TOO_FAST = (
    "The scores fit best if the behaviour starts and stops many times within an interval, so "
    "they cannot show how often it occurs. Use shorter intervals, or count the events."
)
NO_UPPER_LIMIT = (
    "The scores cannot rule out many events within each interval, so incidence has no upper "
    "limit. Shorter intervals would give one."
)
AT_EDGE = (
    "The scores fit best if events, or the breaks between them, take no time. Prevalence is then "
    "estimated as 0 or 1 and there is no standard error; rely on the interval."
)
WEAK = (
    "The scores cannot rule out events, or breaks between them, that take no time. Rely on the "
    "interval, which is more trustworthy here than the estimate and its standard error."
)
FLAT = "The likelihood is too flat to give a standard error; rely on the interval."

_SESSIONS_AT_ONCE = 2048
# An edge whose deviance is this close to the least fits as well as the peak.
_AS_GOOD = 1e-4
_STEP = 1e-3


class RecordFit(NamedTuple):
    """Incidence is in events per unit of time. Intervals are from the profile likelihood."""

    prevalence: Estimate
    incidence: Estimate


def fit_records(
    records: IntervalRecords, procedure: ByInterval | AugmentedInterval, confidence: float = 0.95
) -> RecordFit:
    """Fit each session by itself. Shorter sessions are padded with NaN."""
    scores = np.array(list(records.kinds().values()), dtype=float)
    if set(records.kinds()) != set(procedure.scores):
        raise StreamError(
            f"This recording procedure needs {', '.join(procedure.scores)} scores, but the "
            f"records hold {', '.join(records.kinds())} scores."
        )
    period, count = procedure.period, scores.shape[2]
    courses = records.courses()
    likelihood = RecordLikelihood(courses, procedure.active / period, procedure.rest / period)
    scored = ~np.isnan(scores)
    # Scores that are impossible at one pair of means are impossible at all of them.
    possible = np.isfinite(likelihood.log(np.ones(count), np.ones(count), np.arange(count)))
    failures = {
        NOT_SCORES: (scored & (scores != 0) & (scores != 1)).any(axis=(0, 1)),
        TOO_FEW: scored.any(axis=0).sum(axis=0) < 3,
        CONTRADICTORY: ~possible,
        NEVER_SEEN: courses[ABSENT].all(axis=0),
        ALWAYS_SEEN: courses[PRESENT].all(axis=0),
    }
    sound = np.flatnonzero(~np.any(list(failures.values()), axis=0))
    found = np.full((4, 2, count), np.nan)
    for first in range(0, len(sound), _SESSIONS_AT_ONCE):
        sessions = sound[first : first + _SESSIONS_AT_ONCE]
        found[..., sessions] = _fit(Profiles(likelihood), sessions, confidence)
    return _report(found, period, failures)


def _fit(profiles: Profiles, sessions: Integers, confidence: float) -> Floats:
    """(estimate, SE, lower or upper limit; axis; session). Estimates at an edge are infinite."""
    peak, least = profiles.peak(sessions)
    critical = float(critical_value(confidence))
    limits = [profiles.limits(axis, peak[axis], least, critical, sessions) for axis in (0, 1)]
    log_events, deviances = profiles.at_edges(0, sessions)
    low, high = np.stack([deviances, profiles.at_edges(1, sessions)[1]], axis=1) < least + _AS_GOOD
    # Incidence changes along a plateau, so it must be read at the edge that is reported.
    peak[1] = np.select([low[0], high[0]], list(log_events), peak[1])
    estimates = np.where(low, -np.inf, np.where(high, np.inf, peak))
    errors = _standard_errors(profiles, peak, low | high, sessions)
    return np.array([estimates, errors, *np.stack(limits, axis=1)])


def _standard_errors(profiles: Profiles, peak: Floats, at_edge: Mask, sessions: Integers) -> Floats:
    """From the observed information. Where incidence is unbounded, scores are independent."""
    steps = np.array([[-_STEP], [0], [_STEP]])
    around = profiles.deviance(peak[0] + steps[:, None], peak[1] + steps, sessions) / 2 / _STEP**2
    first = around[0, 1] - 2 * around[1, 1] + around[2, 1]
    second = around[1, 0] - 2 * around[1, 1] + around[1, 2]
    mixed = (around[0, 0] - around[0, 2] - around[2, 0] + around[2, 2]) / 4
    second, mixed = np.where(at_edge[1], 1, second), np.where(at_edge[1], 0, mixed)
    determinant = first * second - mixed**2
    peaked = (first > 0) & (determinant > 0) & ~at_edge[0]
    return np.sqrt(np.array([second, first]) / np.where(peaked, determinant, np.nan))


def _report(found: Floats, period: float, failures: dict[str, Mask]) -> RecordFit:
    (log_odds, log_events), errors = found[:2]
    share, _, share_lower, share_upper = special.expit(found[:, 0])
    rate, rate_lower, rate_upper = np.exp(found[[0, 2, 3], 1]) / period
    at_edge = np.isinf(log_odds)
    cautions = {
        AT_EDGE: at_edge,
        WEAK: np.isinf(found[2:, 0]).any(axis=0) & ~at_edge,
        FLAT: np.isnan(errors[0]) & ~at_edge,
    }
    prevalence = Estimate(share, share * (1 - share) * errors[0], None, share_lower, share_upper)
    incidence = Estimate(rate, rate * errors[1], None, rate_lower, rate_upper)
    return RecordFit(
        qualify(prevalence, cautions, failures),
        qualify(
            incidence,
            {**cautions, NO_UPPER_LIMIT: np.isinf(rate_upper)},
            {**failures, TOO_FAST: np.isinf(log_events)},
        ),
    )
