"""Behaviour streams: simulating them, recording them, and what the records imply.

Times may be in any one unit. Sections and equations are those of Pustejovsky (2013).
"""

from sclang.estimators.streams.distributions import (
    Constant,
    Distribution,
    Exponential,
    Gamma,
    Mixture,
    Weibull,
)
from sclang.estimators.streams.latent import latent_ar1
from sclang.estimators.streams.moments import expected_outcome, outcome_variance
from sclang.estimators.streams.overlap import ExpectedOverlap, expected_overlap
from sclang.estimators.streams.procedures import (
    AugmentedInterval,
    ContinuousRecording,
    EventCounting,
    MomentarySampling,
    PartialInterval,
    Procedure,
    WholeInterval,
)
from sclang.estimators.streams.record_fit import RecordFit, fit_records
from sclang.estimators.streams.records import IntervalRecords
from sclang.estimators.streams.refusals import StreamError
from sclang.estimators.streams.simulation import simulate_outcomes, simulate_records
from sclang.estimators.streams.stream import Stream

__all__ = [
    "AugmentedInterval",
    "Constant",
    "ContinuousRecording",
    "Distribution",
    "EventCounting",
    "ExpectedOverlap",
    "Exponential",
    "Gamma",
    "IntervalRecords",
    "Mixture",
    "MomentarySampling",
    "PartialInterval",
    "Procedure",
    "RecordFit",
    "Stream",
    "StreamError",
    "Weibull",
    "WholeInterval",
    "expected_outcome",
    "expected_overlap",
    "fit_records",
    "latent_ar1",
    "outcome_variance",
    "simulate_outcomes",
    "simulate_records",
]
