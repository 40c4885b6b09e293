"""The mean (Table 5.3) and variance (appendix B.4) of one session's outcome."""

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.streams.procedures import (
    ContinuousRecording,
    EventCounting,
    PartialInterval,
    Procedure,
    WholeInterval,
)
from sclang.estimators.streams.stream import Factor, Stream, session_factors

NO_CLOSED_VARIANCE = (
    "The variance has a formula only when durations and interim times are both exponential. "
    "Simulate the study to find it."
)


def expected_outcome(
    stream: Stream,
    procedure: Procedure,
    duration_factor: Factor = 1.0,
    interim_factor: Factor = 1.0,
) -> Floats:
    """The exact mean count or proportion, in the shape of the factors."""
    duration_factor, interim_factor = session_factors(duration_factor, interim_factor)
    duration = stream.duration.mean * duration_factor
    cycle = duration + stream.interim.mean * interim_factor
    match procedure:
        case EventCounting():
            return procedure.length / cycle
        case PartialInterval():
            lead = stream.interim.survivor_integral(procedure.active / interim_factor)
            return np.minimum((duration + interim_factor * lead) / cycle, 1)
        case WholeInterval():
            excess = stream.duration.excess(procedure.active / duration_factor)
            return duration_factor * excess / cycle
        case _:
            return duration / cycle


def outcome_variance(stream: Stream, procedure: Procedure) -> Estimate:
    """The exact variance under the alternating Poisson process; a failure for other streams."""
    mean = np.atleast_1d(expected_outcome(stream, procedure))
    if not stream.is_poisson:
        unknown = np.full(mean.shape, np.nan)
        return Estimate(unknown, failures={NO_CLOSED_VARIANCE: np.isnan(unknown)})
    interim, duration = np.array([[stream.interim.mean], [stream.duration.mean]], float)
    spread = duration / (duration + interim) * (interim / (duration + interim))
    # Keeps the rate of instant events finite. What it touches is multiplied by a spread of zero.
    duration = np.maximum(duration, 1e-100 * interim)
    rate = 1 / duration + 1 / interim
    decay = rate * procedure.length
    match procedure:
        case EventCounting():  # (B.13)
            return Estimate(mean * (1 - 2 * spread) - 2 * spread**2 * np.expm1(-decay))
        case ContinuousRecording():  # (B.14)
            return Estimate(spread * _mean_correlation(decay))
    # (B.15), (B.18) and (B.21), with the exponents gathered so that none is positive.
    spell = duration if isinstance(procedure, WholeInterval) else interim
    neighbours = spread * np.exp(-rate * procedure.rest - 2 * procedure.active / spell)
    pairs = _weighted_pairs(rate * procedure.period, procedure.intervals)
    return Estimate((mean * (1 - mean) + 2 * neighbours * pairs) / procedure.intervals)


def _mean_correlation(decay: Floats) -> Floats:
    """The mean of exp(-decay |s - t|) over the unit square."""
    return np.where(decay < 1e-5, 1 - decay / 3, 2 * (1 - special.exprel(-decay)) / decay)


def _weighted_pairs(decay: Floats, count: int) -> Floats:
    """The sum of (1 - k / count) exp(-decay (k - 1)) over the lags k from 1 to count - 1."""
    whole = decay * count
    closed = (1 - special.exprel(-whole) / special.exprel(-decay)) / -np.expm1(-decay)
    return np.where(whole < 1e-5, (count - 1) / 2 * (1 - decay * (count - 2) / 3), closed)
