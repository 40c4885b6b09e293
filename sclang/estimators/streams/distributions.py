"""Distributions of event durations and interim times, each given by its mean.

The spell that covers a given moment is length-biased: its density is t f(t) / mean. Residual
times and survivor integrals both follow from that distribution.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.streams.refusals import StreamError, require_not_negative, require_positive

type Size = tuple[int, ...]

# Below this, nearly every draw is zero to machine precision and a rare one is enormous.
_LEAST_SHAPE = 0.05
_ROUNDING_OF_WEIGHTS = 1e-6


@dataclass(frozen=True)
class Distribution(ABC):
    """The length of a spell. Every method takes times that are zero or more."""

    mean: float

    def __post_init__(self) -> None:
        require_positive(self.mean, f"The mean of the {type(self).__name__.lower()} distribution")

    @abstractmethod
    def draw(self, rng: np.random.Generator, size: Size) -> Floats: ...

    @abstractmethod
    def draw_covering(self, rng: np.random.Generator, size: Size) -> Floats:
        """Lengths of the spell that covers a given moment."""

    @abstractmethod
    def survivor(self, time: Floats) -> Floats:
        """P(length > time)."""

    @abstractmethod
    def covering_survivor(self, time: Floats) -> Floats:
        """P(length > time) for the spell that covers a given moment."""

    @property
    def memoryless(self) -> bool:
        """Whether this is an exponential distribution, under whatever name."""
        return False

    def scaled(self, factor: float) -> Self:
        return replace(self, mean=self.mean * factor)

    def draw_residual(self, rng: np.random.Generator, size: Size) -> Floats:
        """What is left of the spell under way, in equilibrium (B.1)."""
        return self.draw_covering(rng, size) * rng.random(size)

    def excess(self, time: Floats) -> Floats:
        """The integral of the survivor function from `time` on."""
        return np.maximum(self.mean * self.covering_survivor(time) - time * self.survivor(time), 0)

    def survivor_integral(self, time: Floats) -> Floats:
        """The integral of the survivor function from zero to `time`."""
        return self.mean * (1 - self.covering_survivor(time)) + time * self.survivor(time)


@dataclass(frozen=True)
class _Shaped(Distribution):
    shape: float

    def __post_init__(self) -> None:
        super().__post_init__()
        if not _LEAST_SHAPE <= self.shape < math.inf:
            raise StreamError(
                f"The shape of a distribution must be a number, {_LEAST_SHAPE} or more, but it is "
                f"{self.shape:g}. A shape of 1 is the exponential; larger ones are more regular."
            )

    @property
    def memoryless(self) -> bool:
        return self.shape == 1


@dataclass(frozen=True)
class Gamma(_Shaped):
    def draw(self, rng: np.random.Generator, size: Size) -> Floats:
        if self.shape not in (1, 2, 3, 4):
            return rng.gamma(self.shape, self.mean / self.shape, size)
        # A sum of a few exponentials, which is faster than the general sampler.
        product = 1 - rng.random(size)
        for _ in range(int(self.shape) - 1):
            product *= 1 - rng.random(size)
        return np.log(product) * (-self.mean / self.shape)

    def draw_covering(self, rng: np.random.Generator, size: Size) -> Floats:
        return rng.gamma(self.shape + 1, self.mean / self.shape, size)

    def survivor(self, time: Floats) -> Floats:
        return np.asarray(special.gammaincc(self.shape, time * (self.shape / self.mean)), float)

    def covering_survivor(self, time: Floats) -> Floats:
        return np.asarray(special.gammaincc(self.shape + 1, time * (self.shape / self.mean)), float)


@dataclass(frozen=True)
class Exponential(Gamma):
    shape: float = field(default=1.0, init=False, repr=False)


@dataclass(frozen=True)
class Weibull(_Shaped):
    @property
    def scale(self) -> float:
        return self.mean / math.gamma(1 + 1 / self.shape)

    def draw(self, rng: np.random.Generator, size: Size) -> Floats:
        return self.scale * rng.standard_exponential(size) ** (1 / self.shape)

    def draw_covering(self, rng: np.random.Generator, size: Size) -> Floats:
        return self.scale * rng.gamma(1 + 1 / self.shape, 1, size) ** (1 / self.shape)

    def survivor(self, time: Floats) -> Floats:
        return np.exp(-self._cumulative_hazard(time))

    def covering_survivor(self, time: Floats) -> Floats:
        return np.asarray(
            special.gammaincc(1 + 1 / self.shape, self._cumulative_hazard(time)), float
        )

    def _cumulative_hazard(self, time: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.power(time / self.scale, self.shape)


@dataclass(frozen=True)
class Constant(Distribution):
    """A length of zero describes a behaviour that takes no time."""

    def __post_init__(self) -> None:
        require_not_negative(self.mean, "A constant length of time")

    def draw(self, rng: np.random.Generator, size: Size) -> Floats:  # noqa: ARG002
        return np.full(size, float(self.mean))

    def draw_covering(self, rng: np.random.Generator, size: Size) -> Floats:
        return self.draw(rng, size)

    def survivor(self, time: Floats) -> Floats:
        return np.where(time < self.mean, 1.0, 0.0)

    def covering_survivor(self, time: Floats) -> Floats:
        return self.survivor(time)


@dataclass(frozen=True)
class Mixture(Distribution):
    """Each spell comes from one of `parts`, with the probabilities in `weights`."""

    mean: float = field(init=False, repr=False)
    parts: tuple[Distribution, ...]
    weights: tuple[float, ...]

    def __post_init__(self) -> None:
        if len(self.parts) != len(self.weights):
            raise StreamError("A mixture needs one weight for each of its distributions.")
        for weight in self.weights:
            require_not_negative(weight, "A weight in a mixture")
        if abs((total := sum(self.weights)) - 1) > _ROUNDING_OF_WEIGHTS:
            raise StreamError(
                f"The weights of a mixture must add up to 1, but they add up to {total:.7g}."
            )
        object.__setattr__(self, "mean", float(self._shares @ [part.mean for part in self.parts]))

    @property
    def memoryless(self) -> bool:
        used = [part for part, weight in zip(self.parts, self.weights, strict=True) if weight]
        return all(part.memoryless and part.mean == used[0].mean for part in used)

    def scaled(self, factor: float) -> Self:
        return replace(self, parts=tuple(part.scaled(factor) for part in self.parts))

    def draw(self, rng: np.random.Generator, size: Size) -> Floats:
        return _draw_from([part.draw for part in self.parts], self._shares, rng, size)

    def draw_covering(self, rng: np.random.Generator, size: Size) -> Floats:
        return _draw_from([part.draw_covering for part in self.parts], self._time_shares, rng, size)

    def survivor(self, time: Floats) -> Floats:
        return np.tensordot(self._shares, [part.survivor(time) for part in self.parts], 1)

    def covering_survivor(self, time: Floats) -> Floats:
        survivors = [part.covering_survivor(time) for part in self.parts]
        return np.tensordot(self._time_shares, survivors, 1)

    @property
    def _shares(self) -> Floats:
        return np.divide(self.weights, sum(self.weights))

    @property
    def _time_shares(self) -> Floats:
        if self.mean == 0:
            return self._shares
        return self._shares * [part.mean / self.mean for part in self.parts]


def _draw_from(
    samplers: list[Callable[[np.random.Generator, Size], Floats]],
    shares: Floats,
    rng: np.random.Generator,
    size: Size,
) -> Floats:
    lots = rng.random(math.prod(size))
    lengths = np.empty_like(lots)
    cuts = [0, *np.cumsum(shares[:-1]), 1]
    for sampler, low, high in zip(samplers, cuts[:-1], cuts[1:], strict=True):
        chosen = np.flatnonzero((low <= lots) & (lots < high))
        lengths[chosen] = sampler(rng, chosen.shape)
    return lengths.reshape(size)
