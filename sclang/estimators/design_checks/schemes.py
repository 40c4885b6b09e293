"""The declared ways of assigning occasions to conditions, checked against what was observed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.design_checks.assignments import (
    AnyStart,
    Assignments,
    DealtStarts,
    Independent,
    LimitedRuns,
    PhaseSplits,
    ShuffledBlocks,
)


class ImpossibleAssignmentError(ValueError):
    """The declared scheme could not have produced the observed conditions of `series`."""

    def __init__(self, series: int, reason: str) -> None:
        super().__init__(series, reason)
        self.series, self.reason = series, reason

    def __str__(self) -> str:
        return self.reason


@dataclass(frozen=True)
class Unit:
    """What was randomised as one: its first series, its occasions and their conditions."""

    series: int
    times: Floats
    treated: Mask

    @property
    def run_lengths(self) -> Integers:
        changes = np.flatnonzero(self.treated[1:] != self.treated[:-1]) + 1
        return np.diff(changes, prepend=0, append=len(self.treated))

    def require(self, holds: bool | np.bool_, reason: str) -> None:
        if not holds:
            raise ImpossibleAssignmentError(self.series, reason)

    def start_window(self) -> tuple[float, float]:
        """Treatment began after the first of these times, and by the second."""
        after = self.times[~self.treated].max(initial=-np.inf)
        by = self.times[self.treated].min(initial=np.inf)
        self.require(
            after < by, "Baseline follows treatment, which choosing a start point cannot produce."
        )
        return after, by


@dataclass(frozen=True)
class StartPoints:
    """Each unit's first treated time is drawn from its own list, independently of the others."""

    permissible: Sequence[Sequence[float]]

    def assignments(self, units: Sequence[Unit]) -> Assignments:
        _require_one_each(self.permissible, units, "lists of start points")
        choices = []
        for unit, listed in zip(units, self.permissible, strict=True):
            starts = np.unique(np.asarray(listed, dtype=float))
            after, by = unit.start_window()
            unit.require(
                ((starts > after) & (starts <= by)).any(),
                "Treatment did not start at one of the permissible start points.",
            )
            choices.append(AnyStart(unit.times, starts))
        return Independent(choices)


@dataclass(frozen=True)
class PermutedStarts:
    """Fixed first treated times, by default those observed, are dealt at random to the units."""

    starts: Sequence[float] | None = None

    def assignments(self, units: Sequence[Unit]) -> Assignments:
        windows = [unit.start_window() for unit in units]
        starts = sorted((by for _, by in windows) if self.starts is None else self.starts)
        _require_one_each(starts, units, "start points")
        # Giving the earliest start that fits to the window that closes first never spoils a match.
        undealt = list(starts)
        for (after, by), unit in sorted(zip(windows, units, strict=True), key=lambda x: x[0][1]):
            fitting = [start for start in undealt if after < start <= by]
            unit.require(
                bool(fitting),
                "Treatment did not start at any of the declared start points that the other "
                "series leave free.",
            )
            undealt.remove(fitting[0])
        return DealtStarts([unit.times for unit in units], np.array(starts, dtype=float))


@dataclass(frozen=True)
class PhaseChanges:
    """The observed order of phases, changing at any occasions that leave each `min_length`."""

    min_length: int

    def __post_init__(self) -> None:
        if self.min_length < 1:
            raise ValueError("The minimum length of a phase must be at least 1.")

    def assignments(self, units: Sequence[Unit]) -> Assignments:
        choices = []
        for unit in units:
            lengths = unit.run_lengths
            unit.require(
                lengths.min() >= self.min_length,
                f"Phase {lengths.argmin() + 1} has a length of {lengths.min()}, below the "
                f"declared minimum of {self.min_length}.",
            )
            choices.append(
                PhaseSplits(len(unit.times), len(lengths), self.min_length, bool(unit.treated[0]))
            )
        return Independent(choices)


@dataclass(frozen=True)
class Blocks:
    """Each condition occurs equally often, in random order, within every `size` occasions."""

    size: int = 2

    def __post_init__(self) -> None:
        if self.size < 2 or self.size % 2:
            raise ValueError("A block that holds two conditions equally often has an even size.")

    def assignments(self, units: Sequence[Unit]) -> Assignments:
        half = self.size // 2
        for unit in units:
            for number, first in enumerate(range(0, len(unit.times), self.size), start=1):
                block = unit.treated[first : first + self.size]
                untreated, treated = np.bincount(block, minlength=2)
                unit.require(
                    max(untreated, treated) <= half,
                    f"Block {number} has {untreated} baseline and {treated} treatment occasions, "
                    f"but a block of {self.size} holds {half} of each.",
                )
        return Independent([ShuffledBlocks(len(unit.times), half, half) for unit in units])


@dataclass(frozen=True)
class Alternation:
    """Any order of the observed counts, with at most `max_run` of one condition in a row."""

    max_run: int | None = None

    def __post_init__(self) -> None:
        if self.max_run is not None and self.max_run < 1:
            raise ValueError("The limit on occasions in a row must be at least 1.")

    def assignments(self, units: Sequence[Unit]) -> Assignments:
        @cache
        def orders(untreated: int, treated: int) -> Assignments:
            if self.max_run is None or self.max_run >= max(untreated, treated):
                return ShuffledBlocks(untreated + treated, untreated, treated)
            return LimitedRuns(untreated, treated, self.max_run)

        for unit in units:
            longest = unit.run_lengths.max()
            unit.require(
                self.max_run is None or longest <= self.max_run,
                f"One condition occurs {longest} times in a row, above the declared limit of "
                f"{self.max_run}.",
            )
        counts = [np.bincount(unit.treated, minlength=2).tolist() for unit in units]
        return Independent([orders(*pair) for pair in counts])


type Scheme = StartPoints | PermutedStarts | PhaseChanges | Blocks | Alternation


def _require_one_each(given: Sequence[object], units: Sequence[Unit], what: str) -> None:
    units[min(len(given), len(units) - 1)].require(
        len(given) == len(units),
        f"The number of {what} is {len(given)}, but {len(units)} are needed: one for each case "
        "or series that was randomised.",
    )
