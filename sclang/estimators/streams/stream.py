"""An equilibrium alternating renewal process (section 5.1.2)."""

from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.streams.distributions import Distribution
from sclang.estimators.streams.refusals import StreamError, require_positive

type Factor = Floats | float


@dataclass(frozen=True)
class Stream:
    duration: Distribution
    interim: Distribution

    def __post_init__(self) -> None:
        require_positive(self.interim.mean, "The mean interim time")

    @property
    def incidence(self) -> float:
        return 1 / (self.duration.mean + self.interim.mean)

    @property
    def prevalence(self) -> float:
        return self.duration.mean * self.incidence

    @property
    def is_poisson(self) -> bool:
        """Whether this is an alternating Poisson process, or its limit with instant events."""
        return self.interim.memoryless and (self.duration.memoryless or self.duration.mean == 0)

    def scaled(self, duration_factor: float = 1.0, interim_factor: float = 1.0) -> Stream:
        return Stream(self.duration.scaled(duration_factor), self.interim.scaled(interim_factor))


def session_factors(duration_factor: Factor, interim_factor: Factor) -> tuple[Floats, Floats]:
    """What multiplies each session's durations and interim times, in one shape."""
    factors = np.array(np.broadcast_arrays(duration_factor, interim_factor), dtype=float)
    if not ((factors > 1e-100) & (factors < 1e100)).all():
        raise StreamError(
            "In some session the mean duration or interim time is zero, negative or too large to "
            "compute. Use a gentler trend or less variation between sessions."
        )
    return factors[0], factors[1]
