"""The recording procedures of section 5.1.1. Times are in the unit of the stream's means."""

from dataclasses import dataclass
from typing import ClassVar

from sclang.estimators.streams.refusals import require_count, require_not_negative, require_positive


@dataclass(frozen=True)
class _Session:
    length: float

    def __post_init__(self) -> None:
        require_positive(self.length, "The length of a session")


@dataclass(frozen=True)
class EventCounting(_Session):
    """The number of events that begin in the session."""


@dataclass(frozen=True)
class ContinuousRecording(_Session):
    """The share of the session that the behaviour lasts."""


@dataclass(frozen=True)
class MomentarySampling(_Session):
    """The share of evenly spaced moments at which the behaviour is going on."""

    scores: ClassVar[tuple[str, ...]] = ("momentary",)

    intervals: int

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count(self.intervals, "The number of intervals")

    @property
    def active(self) -> float:
        return 0.0

    @property
    def rest(self) -> float:
        return self.period

    @property
    def period(self) -> float:
        return self.length / self.intervals


@dataclass(frozen=True)
class IntervalTiming:
    """Each interval is watched for `active`, and then `rest` passes."""

    active: float
    rest: float
    intervals: int

    def __post_init__(self) -> None:
        require_positive(self.active, "The active part of an interval")
        require_not_negative(self.rest, "The rest between intervals")
        require_count(self.intervals, "The number of intervals")

    @property
    def period(self) -> float:
        return self.active + self.rest

    @property
    def length(self) -> float:
        return self.period * self.intervals


@dataclass(frozen=True)
class PartialInterval(IntervalTiming):
    """The share of intervals in which the behaviour occurs at all."""

    scores: ClassVar[tuple[str, ...]] = ("partial",)


@dataclass(frozen=True)
class WholeInterval(IntervalTiming):
    """The share of intervals that the behaviour fills."""

    scores: ClassVar[tuple[str, ...]] = ("whole",)


@dataclass(frozen=True)
class AugmentedInterval(IntervalTiming):
    """A momentary score as each interval starts, then its partial and whole scores (7.3)."""

    scores: ClassVar[tuple[str, ...]] = ("momentary", "partial", "whole")


type ByInterval = MomentarySampling | PartialInterval | WholeInterval
type Procedure = EventCounting | ContinuousRecording | ByInterval
