"""A study's own rows as the population of a simulation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from sclang.diagnostics import Diagnostic, groups
from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.groups.least_squares import least_squares
from sclang.routines.groups.analyses import Analysis
from sclang.routines.groups.frames import Frame
from sclang.tables.covariates import Covariate
from sclang.tables.groups import GroupData, Variables, taken
from sclang.tables.units import Unit

_MOST_STEPS = 30


class Draw(NamedTuple):
    """One simulated data set. Each copy of a cluster, unit or pair has `labels` of its own.

    `signs` turn the residuals of a redrawn outcome, all of one copy together.
    """

    rows: Integers
    labels: dict[str, Integers]
    signs: Floats


class Resamples(NamedTuple):
    """One study or measure, drawn many times. `effect` replaces the true value."""

    data: GroupData
    draws: list[Draw]
    effect: float | None


@dataclass(frozen=True)
class Resampled:
    """Stands in for `GroupData` in a simulation."""

    parts: dict[Unit, Resamples]
    set_aside: dict[Unit, tuple[Diagnostic, ...]] = field(default_factory=dict)

    def splits(self) -> dict[Unit, Resamples]:
        return self.parts


class Population:
    """The complete rows in `frame`, with the outcomes that they have in the simulation."""

    def __init__(self, resamples: Resamples, analysis: Analysis, frame: Frame) -> None:
        self._resamples, self._analysis, self._frame = resamples, analysis, frame
        self._role = resamples.data.outcome_role

    @cached_property
    def true_value(self) -> float:
        effect = self._resamples.effect
        return self._value(self._frame) if effect is None else effect

    def frames(self) -> Iterator[Callable[[], Frame]]:
        """For each draw, a function that makes its frame, which may be refused."""
        means, residuals = self._outcomes()
        used = {role: self._frame.whole[role] for role in self._frame.variables}

        def frame(draw: Draw) -> Frame:
            variables = taken(used, draw.rows)
            for role, codes in draw.labels.items():
                variables[role] = (Covariate(used[role][0].name, codes.astype(float), []),)
            return self._with(variables, means[draw.rows] + draw.signs * residuals[draw.rows])

        return (partial(frame, draw) for draw in self._resamples.draws)

    def _outcomes(self) -> tuple[Floats, Floats]:
        """For every row of the data, the part of its outcome that stays and the part that turns."""
        frame, analysis = self._frame, self._analysis
        means, residuals = frame.values(self._role), np.zeros(1)
        if analysis.model and analysis.cause:
            cause = analysis.cause(frame)
            untreated = means - self._value(frame) * cause
            fit = least_squares(untreated, analysis.model(frame))
            residuals = fit.residuals * np.sqrt(len(means) / fit.residual_df)
            means = untreated - fit.residuals + self.true_value * cause
        elif self._resamples.effect is not None:
            means = self._shifted(self._resamples.effect)
        return self._spread(means), self._spread(residuals)

    def _shifted(self, target: float) -> Floats:
        """The secant method, which takes one step where the result is linear in the outcome."""
        frame = self._frame
        if self._analysis.cause is None:
            raise groups.fixed_effect("it is not the size of one effect")
        outcome, cause = frame.values(self._role), self._analysis.cause(frame)
        start = self._value(frame) - target
        last, last_gap, size = 0.0, start, 0.1 * outcome.std() / (cause.std() or 1)
        for _ in range(_MOST_STEPS):
            shifted = outcome + size * cause
            gap = self._value(self._with(frame.whole, self._spread(shifted))) - target
            if abs(gap) <= 1e-7 * max(abs(start), abs(target)) + 1e-13 * abs(last_gap):
                return shifted
            if not abs(gap - last_gap) > 1e-12 * abs(gap):
                break
            last, last_gap, size = size, gap, size - gap * (size - last) / (gap - last_gap)
        raise groups.fixed_effect(f"no change in the outcome makes it {target:g}")

    def _value(self, frame: Frame) -> float:
        if self._analysis.true_value:
            return self._analysis.true_value(frame)
        value = self._analysis.fit(frame).effect.value
        return np.nan if value is None else float(value[0])

    def _spread(self, values: Floats) -> Floats:
        whole = np.full(len(self._frame.kept), np.nan)
        whole[self._frame.kept] = values
        return whole

    def _with(self, variables: Variables, outcomes: Floats) -> Frame:
        outcome = variables[self._role][0]._replace(values=outcomes)
        roles = (*self._analysis.roles, "columns")
        return Frame(self._frame.study, variables | {self._role: (outcome,)}, roles, probing=False)
