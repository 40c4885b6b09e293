"""Outcomes drawn from those that each series had in the same condition."""

from dataclasses import dataclass

import numpy as np

from sclang.diagnostics import refusals
from sclang.estimators.arrays import Floats, Integers
from sclang.routines.simulation.sources import Outcomes, Truth, measured_by_score
from sclang.tables.observations import Observations


@dataclass(frozen=True, eq=False)
class Resampled:
    """`pool` lists the real outcomes cell by cell: each series' baseline, then its treatment."""

    layout: Observations
    pool: Floats
    sizes: Integers
    cells: Integers

    note = (
        "Population: each session is drawn from the observed sessions of its series and condition, "
        "so there are no trends or serial dependence. Declare a `population` to have them."
    )

    @classmethod
    def of(cls, layout: Observations, real: Observations, model: Integers) -> Resampled:
        cell = (2 * real.series + real.treated)[real.observed]
        sizes = np.bincount(cell, minlength=2 * len(real.units))
        cells = 2 * model[layout.series] + layout.treated
        if len(empty := cells[layout.observed & (sizes[cells] == 0)]):
            condition = "treatment" if empty[0] % 2 else "baseline"
            raise refusals.lacks_condition(str(real.units[empty[0] // 2]), condition)
        return cls(
            layout, real.outcomes[real.observed, 0][cell.argsort(kind="stable")], sizes, cells
        )

    def draw(self, rng: np.random.Generator, batch: int) -> Outcomes:
        firsts = (self.sizes.cumsum() - self.sizes)[self.cells, None]
        chosen = rng.integers(
            np.maximum(self.sizes, 1)[self.cells, None], size=(len(firsts), batch)
        )
        return Outcomes(self.pool.take(firsts + chosen, mode="clip"), self._truth)

    @np.errstate(all="ignore")
    def _truth(self, quantity: str) -> Truth | None:
        if not measured_by_score(self.layout, quantity):
            return None
        owners = np.arange(len(self.sizes)).repeat(self.sizes)
        means = np.bincount(owners, self.pool, len(self.sizes)) / self.sizes
        return means[self.cells, None], means[self.cells - self.cells % 2, None]
