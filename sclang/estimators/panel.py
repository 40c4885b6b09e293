"""The layout of a single-case study: who was seen when, and under which condition."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask

type Level = Literal["cluster", "case", "series"]


@dataclass(frozen=True, eq=False)
class Panel:
    """One entry per occasion, sorted by cluster, case, series and time. It holds no outcomes.

    Units are numbered 0, 1, ... in that order across the whole study. Without clusters,
    `cluster` is all zero; without series, `series` equals `case`. `time` counts the study's
    common step, so gaps within a series are whole numbers wherever a model needs them to be.
    Occasions with no outcome stay, because they mark where phases start; outcome arrays have
    one row for each `observed` occasion, and every series has at least one.
    """

    cluster: Integers
    case: Integers
    series: Integers
    time: Floats
    treated: Mask
    observed: Mask
    covariates: Mapping[str, Floats] = field(default_factory=dict)

    def units(self, level: Level) -> Integers:
        return {"cluster": self.cluster, "case": self.case, "series": self.series}[level]

    @cached_property
    def series_starts(self) -> Integers:
        """The position of each series' first occasion."""
        return np.concatenate([[True], self.series[1:] != self.series[:-1]]).nonzero()[0]

    @cached_property
    def first_treated(self) -> Floats:
        """Each series' first treated time; infinite for a series that is never treated."""
        return np.minimum.reduceat(np.where(self.treated, self.time, np.inf), self.series_starts)
