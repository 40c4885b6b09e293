"""The alternating Poisson process, whose state at the start of each interval is a Markov chain."""

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.streams.procedures import (
    ByInterval,
    ContinuousRecording,
    EventCounting,
    Procedure,
)
from sclang.estimators.streams.records import SCORE_OF_EACH_COURSE
from sclang.estimators.streams.stream import Stream

# Exact distributions cost the square of the number of values that the outcome can take.
_MOST_VALUES = 1500
_STEPS_BETWEEN_RESCALING = 6
_POINTS_AT_ONCE = 4096


def course_probabilities(duration: Floats, interim: Floats, active: float, rest: float) -> Floats:
    """P(course, state as the next interval starts | state as this one starts), from the means.

    The axes are (course, next state, *means). Courses are in the order of `records`: the first
    two start in state 0, without the behaviour, and the last two in state 1.
    """
    on, off = duration / (duration + interim), interim / (duration + interim)
    rate = 1 / duration + 1 / interim

    def transition(time: float) -> Floats:  # (B.10) and (B.11)
        kept, lost = np.exp(-rate * time), -np.expm1(-rate * time)
        return np.array([[off + on * kept, on * lost], [off * lost, on + off * kept]])

    period, pause = transition(active + rest), transition(rest)
    absent, present = np.exp(-active / interim) * pause[0], np.exp(-active / duration) * pause[1]
    return np.maximum([absent, period[0] - absent, period[1] - present, present], 0)


class RecordLikelihood:
    """The forward algorithm over the courses that each interval's scores allow."""

    def __init__(self, courses: Mask, active: float, rest: float) -> None:
        # From each state, the scores allow neither course, the first, the second, or both.
        self.allowed = (courses[::2] + 2 * courses[1::2].astype(np.uint8)).swapaxes(0, 1).copy()
        self.active, self.rest = active, rest

    def log(self, duration: Floats, interim: Floats, session: Integers) -> Floats:
        """The log likelihood of sessions at means of the same shape; -inf if impossible."""
        flat = duration.ravel(), interim.ravel(), session.ravel()
        logs = np.empty(session.size)
        for first in range(0, session.size, _POINTS_AT_ONCE):
            part = slice(first, first + _POINTS_AT_ONCE)
            logs[part] = self._forward(flat[0][part], flat[1][part], flat[2][part])
        return logs.reshape(session.shape)

    def _forward(self, duration: Floats, interim: Floats, session: Integers) -> Floats:
        count = len(session)
        courses = course_probabilities(duration, interim, self.active, self.rest)
        first, second = courses[::2], courses[1::2]
        # (next state, state, point, courses allowed), flattened so that one look-up makes a step.
        moves = np.stack([np.zeros_like(first), first, second, first + second], axis=-1)
        moves = moves.swapaxes(0, 1).reshape(2, -1)
        places = 4 * np.arange(2 * count).reshape(2, count)
        state = np.array([interim, duration]) / (duration + interim)
        logs = np.zeros(count)
        for start in range(0, len(self.allowed), _STEPS_BETWEEN_RESCALING):
            for allowed in self.allowed[start : start + _STEPS_BETWEEN_RESCALING].take(session, 2):
                flows = moves.take(places + allowed, axis=1, mode="clip")
                flows *= state
                state = flows[:, 0] + flows[:, 1]
            total = state[0] + state[1]
            with np.errstate(divide="ignore"):
                logs += np.log(total)
            state /= np.where(total > 0, total, 1)
        return logs


def outcome_distribution(stream: Stream, procedure: Procedure) -> Floats | None:
    """The probabilities of 0, 1, 2, ... events or scored intervals; None where not available."""
    if not stream.is_poisson or isinstance(procedure, ContinuousRecording):
        return None
    if isinstance(procedure, EventCounting):
        return _count_distribution(stream, procedure.length)
    return _score_distribution(stream, procedure) if procedure.intervals < _MOST_VALUES else None


def _score_distribution(stream: Stream, procedure: ByInterval) -> Floats:
    interim = np.array(stream.interim.mean)
    duration = np.maximum(stream.duration.mean, 1e-100 * interim)
    courses = course_probabilities(duration, interim, procedure.active, procedure.rest)
    joint = np.zeros((2, procedure.intervals + 1))
    joint[:, 0] = 1 - stream.prevalence, stream.prevalence
    for _ in range(procedure.intervals):
        before, joint = joint, np.zeros_like(joint)
        for course, score in enumerate(SCORE_OF_EACH_COURSE[procedure.scores[0]]):
            joint += np.outer(courses[course], np.roll(before[course // 2], score))
    return joint.sum(axis=0)


def _count_distribution(stream: Stream, length: float) -> Floats | None:
    """Invert the generating function, a sum of two exponentials in time, by Fourier transform."""
    mean = stream.incidence * length
    if (reach := mean + 10 * np.sqrt(mean) + 20) > _MOST_VALUES:
        return None
    # An odd size avoids z = -1, the one place where the two exponents can coincide.
    size = int(reach) | 1
    slope = mean * (np.exp(-2j * np.pi * np.arange(size) / size) - 1)
    memory = max(stream.prevalence * stream.interim.mean / length, 1e-100)
    root = np.sqrt(1 + 4 * memory * slope)
    slow, fast = 2 * slope / (1 + root), -(1 + root) / (2 * memory)
    weight = (memory * slope + (1 + root) / 2) / root
    return np.maximum(np.fft.ifft(weight * np.exp(slow) + (1 - weight) * np.exp(fast)).real, 0)
