"""Sets of equally likely assignments, which can be counted, listed and drawn from.

An assignment is a row of flags, one for each occasion, that are true under treatment.
"""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask


class Assignments(Protocol):
    count: int

    def select(self, ranks: Integers) -> Mask:
        """The assignments at these places in a fixed listing. For small sets only."""

    def draw(self, rng: np.random.Generator, size: int) -> Mask:
        """Independent, uniform draws."""


class Orderings:
    """The distinct orders of a collection that holds `repeats[kind]` items of each kind."""

    def __init__(self, repeats: Sequence[int]) -> None:
        self.repeats = np.array(repeats)
        self.items = np.repeat(np.arange(len(repeats)), repeats)
        self.count = math.factorial(sum(repeats)) // math.prod(map(math.factorial, repeats))

    def select(self, ranks: Integers) -> Integers:
        rows = np.arange(len(ranks))
        left = np.tile(self.repeats, (len(ranks), 1))
        orders_left = np.full(len(ranks), self.count)
        chosen = np.empty((len(ranks), len(self.items)), dtype=np.intp)
        for place in range(len(self.items)):
            beginning_with = orders_left[:, None] * left // (len(self.items) - place)
            ends = beginning_with.cumsum(axis=1)
            chosen[:, place] = kind = (ranks[:, None] >= ends).sum(axis=1)
            orders_left = beginning_with[rows, kind]
            ranks = ranks - (ends[rows, kind] - orders_left)
            left[rows, kind] -= 1
        return chosen

    def draw(self, rng: np.random.Generator, size: int) -> Integers:
        return rng.permuted(np.tile(self.items, (size, 1)), axis=1)


class AnyStart:
    """Treatment from one of several times onwards."""

    def __init__(self, times: Floats, starts: Floats) -> None:
        self.times, self.starts, self.count = times, starts, len(starts)

    def select(self, ranks: Integers) -> Mask:
        return self.times >= self.starts[ranks, None]

    def draw(self, rng: np.random.Generator, size: int) -> Mask:
        return self.select(rng.integers(self.count, size=size))


class DealtStarts:
    """A fixed collection of start times, dealt one to each unit."""

    def __init__(self, unit_times: Sequence[Floats], starts: Floats) -> None:
        self.times = np.concatenate(unit_times)
        self.unit = np.repeat(np.arange(len(unit_times)), [len(times) for times in unit_times])
        self.starts, repeats = np.unique(starts, return_counts=True)
        self.deals = Orderings(repeats.tolist())
        self.count = self.deals.count

    def select(self, ranks: Integers) -> Mask:
        return self._treated(self.deals.select(ranks))

    def draw(self, rng: np.random.Generator, size: int) -> Mask:
        return self._treated(self.deals.draw(rng, size))

    def _treated(self, deals: Integers) -> Mask:
        return self.times >= self.starts[deals][:, self.unit]


class PhaseSplits:
    """Alternating phases of at least a given length: the spare occasions fall among the changes."""

    def __init__(self, occasions: int, phases: int, min_length: int, starts_treated: bool) -> None:
        self.occasions, self.starts_treated = occasions, starts_treated
        self.reserved = min_length + (min_length - 1) * np.arange(phases - 1)
        self.layouts = Orderings([occasions - phases * min_length, phases - 1])
        self.count = self.layouts.count

    def select(self, ranks: Integers) -> Mask:
        return self._treated(self.layouts.select(ranks))

    def draw(self, rng: np.random.Generator, size: int) -> Mask:
        return self._treated(self.layouts.draw(rng, size))

    def _treated(self, layouts: Integers) -> Mask:
        changes = layouts.nonzero()[1].reshape(len(layouts), len(self.reserved)) + self.reserved
        switches = np.zeros((len(layouts), self.occasions), dtype=bool)
        np.put_along_axis(switches, changes, True, axis=1)
        return np.logical_xor.accumulate(switches, axis=1) ^ self.starts_treated


class ShuffledBlocks:
    """Consecutive blocks, each with the same counts in any order. The last may be cut short."""

    def __init__(self, occasions: int, untreated: int, treated: int) -> None:
        self.occasions = occasions
        self.blocks = math.ceil(occasions / (untreated + treated))
        self.orders = Orderings([untreated, treated])
        self.count: int = self.orders.count**self.blocks

    def select(self, ranks: Integers) -> Mask:
        digits = ranks[:, None] // self.orders.count ** np.arange(self.blocks) % self.orders.count
        return self._treated(self.orders.select(digits.ravel()), len(ranks))

    def draw(self, rng: np.random.Generator, size: int) -> Mask:
        return self._treated(self.orders.draw(rng, size * self.blocks), size)

    def _treated(self, blocks: Integers, size: int) -> Mask:
        return blocks.reshape(size, -1)[:, : self.occasions] == 1


class LimitedRuns:
    """Orders of fixed counts with at most `longest` occasions of one condition in a row.

    Counting the ways to finish from each state gives the chance that the next occasion is
    treated, so draws are uniform without rejection however rare such orders are.
    """

    def __init__(self, untreated: int, treated: int, longest: int) -> None:
        self.treated = treated
        # A state is the treated occasions still to place, the last condition and its run so far.
        shape = (treated + 1, 2, longest + 1)
        ways = np.zeros(shape, dtype=object)
        ways[0] = 1
        self.chances: list[Floats] = []
        for _ in range(untreated + treated):
            if_untreated, if_treated = np.zeros((2, *shape), dtype=object)
            if_untreated[:, 0, :-1], if_untreated[:, 1] = ways[:, 0, 1:], ways[:, 0, 1:2]
            if_treated[1:, 1, :-1], if_treated[1:, 0] = ways[:-1, 1, 1:], ways[:-1, 1, 1:2]
            ways = if_untreated + if_treated
            self.chances.append((if_treated / np.maximum(ways, 1)).astype(float))
        self.chances.reverse()
        self.count: int = ways[treated, 0, 0]

    def select(self, ranks: Integers) -> Mask:
        return self._walk((ranks + 0.5) / self.count, None)

    def draw(self, rng: np.random.Generator, size: int) -> Mask:
        return self._walk(rng.random(size), rng)

    def _walk(self, position: Floats, rng: np.random.Generator | None) -> Mask:
        """Follow each `position` in 0 to 1 through the choices, or draw it afresh at each one."""
        left = np.full(len(position), self.treated)
        last, run = np.zeros((2, len(position)), dtype=np.intp)
        assignments = np.empty((len(position), len(self.chances)), dtype=bool)
        for occasion, chances in enumerate(self.chances):
            chance = chances[left, last, run]
            assignments[:, occasion] = treated = position < chance
            run = np.where(treated == last, run + 1, 1)
            left, last = left - treated, treated.astype(np.intp)
            if rng is None:
                position = (position - chance * ~treated) / np.where(treated, chance, 1 - chance)
            else:
                position = rng.random(len(position))
        return assignments


class Independent:
    """Every combination of separately randomised units, side by side."""

    def __init__(self, units: Sequence[Assignments]) -> None:
        self.units = units
        self.count = math.prod(unit.count for unit in units)

    def select(self, ranks: Integers) -> Mask:
        parts = []
        for unit in self.units:
            ranks, own = np.divmod(ranks, unit.count)
            distinct, position = np.unique(own, return_inverse=True)
            parts.append(unit.select(distinct)[position])
        return np.hstack(parts)

    def draw(self, rng: np.random.Generator, size: int) -> Mask:
        return np.hstack([unit.draw(rng, size) for unit in self.units])
