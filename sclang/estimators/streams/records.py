"""The scores of each interval within sessions, and what they say of the behaviour."""

from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.streams.refusals import StreamError

# The four courses that an interval can take, as it is watched.
ABSENT, STARTS_ABSENT, STARTS_PRESENT, PRESENT = range(4)

SCORE_OF_EACH_COURSE = {"momentary": (0, 0, 1, 1), "partial": (0, 1, 1, 1), "whole": (0, 0, 0, 1)}


@dataclass(frozen=True)
class IntervalRecords:
    """Scores of 0 or 1 as (interval, session), with NaN where an interval was not scored.

    Augmented recording has all three, the momentary score being taken as the interval starts.
    """

    momentary: Floats | None = None
    partial: Floats | None = None
    whole: Floats | None = None

    def __post_init__(self) -> None:
        shapes = {scores.shape for scores in self.kinds().values()}
        if len(shapes) != 1 or len(shapes.pop()) != 2:
            raise StreamError(
                "Interval records need at least one kind of score, and every kind must cover the "
                "same intervals and sessions."
            )

    def kinds(self) -> dict[str, Floats]:
        return {kind: scores for kind, scores in vars(self).items() if scores is not None}

    def courses(self) -> Mask:
        """Which courses agree with the scores, as (course, interval, session)."""
        agreeing = [
            np.isnan(scores) | np.equal.outer(SCORE_OF_EACH_COURSE[kind], scores)
            for kind, scores in self.kinds().items()
        ]
        return np.logical_and.reduce(agreeing)
