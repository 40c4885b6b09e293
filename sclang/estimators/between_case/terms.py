"""A hierarchical model's terms, and their values under a schedule of treatment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.panel import Level, Panel


@dataclass(frozen=True, order=True)
class Term:
    """A product of powers of the basic columns. `Term()` is the level."""

    covariates: tuple[str, ...] = ()
    decaying: int = 0
    treatment_trend: int = 0
    trend: int = 0
    treatment: int = 0

    @property
    def is_effect(self) -> bool:
        """Whether the term is zero without treatment."""
        return bool(self.treatment or self.treatment_trend or self.decaying)


@dataclass(frozen=True)
class HierarchicalModel:
    """Fixed terms, random terms from the outermost level inwards, and the errors of a series.

    Every list of terms that holds a power of `trend` also holds the lower powers, so the fit
    does not depend on where time is centred. `decay` is omega of (3.18); None asks for it to be
    profiled if a term decays.
    """

    fixed: tuple[Term, ...]
    random: tuple[tuple[Level, tuple[Term, ...]], ...]
    errors: Literal["independent", "ar1", "ma1"] = "independent"
    by_phase: bool = False
    decay: float | None = None

    @property
    def varying(self) -> tuple[Term, ...]:
        """The random terms of every level."""
        return tuple(*terms for _, terms in self.random)

    @property
    def decays(self) -> bool:
        """Whether any term decays."""
        return any(term.decaying for term in self.fixed + self.varying)

    @property
    def effect_grows(self) -> bool:
        """Whether the mean effect depends on B - A."""
        return any(term.treatment_trend for term in self.fixed)

    @property
    def variance_drifts(self) -> bool:
        """Whether the variance without treatment depends on B."""
        return any(term.trend and not term.is_effect for term in self.varying)

    @property
    def depends_on_times(self) -> bool:
        """Whether the effect size depends on A or B."""
        effect_drifts = any(term.trend and term.is_effect for term in self.fixed)
        return self.effect_grows or effect_drifts or self.variance_drifts


@dataclass(frozen=True)
class Exposure:
    """The basic columns of (3.2) and (3.18) on some occasions.

    `covariates` gives the product of the named ones.
    """

    trend: Floats
    treatment: Floats
    treatment_trend: Floats
    decaying: Floats
    covariates: Callable[[tuple[str, ...]], Floats]

    def matrix(self, terms: Sequence[Term]) -> Floats:
        """Occasions by terms."""
        columns = np.ones((len(self.trend), len(terms)))
        for at, term in enumerate(terms):
            for basic in ("trend", "treatment", "treatment_trend", "decaying"):
                if power := getattr(term, basic):
                    columns[:, at] *= getattr(self, basic) ** power
            if term.covariates:
                columns[:, at] *= self.covariates(term.covariates)
        return columns


def observed_exposure(panel: Panel, centre: float, decay: float = 0.0) -> Exposure:
    """The basic columns on the occasions that have an outcome, with time centred at `centre`."""
    kept = panel.observed
    elapsed = np.where(panel.treated, panel.time - panel.first_treated[panel.series] + 1, 0.0)
    return Exposure(
        trend=panel.time[kept] - centre,
        treatment=panel.treated[kept].astype(float),
        treatment_trend=elapsed[kept],
        decaying=built_up(panel, np.array([decay]))[:, 0][kept],
        covariates=partial(_product, panel),
    )


def experiment_exposure(panel: Panel, start: float, end: float, centre: float) -> Exposure:
    """Two occasions at time B = `end`: never treated, and treated since just after A = `start`.

    Decaying effects are at equilibrium (3.22), and terms are averaged over the covariates.
    """
    treated = np.array([0.0, 1.0])
    return Exposure(
        trend=np.array([end - centre] * 2, float),
        treatment=treated,
        treatment_trend=treated * (end - start),
        decaying=treated,
        covariates=lambda names: np.full(2, _mean_over_cases(panel, _product(panel, names))),
    )


def _product(panel: Panel, names: tuple[str, ...]) -> Floats:
    return np.prod([panel.covariates[name][panel.observed] for name in names], axis=0)


def _mean_over_cases(panel: Panel, values: Floats) -> float:
    """Each case counts once, however many sessions it had."""
    case = panel.case[panel.observed]
    return float((np.bincount(case, values) / np.bincount(case)).mean())


def built_up(panel: Panel, decays: Floats) -> Floats:
    """x(t) = omega x(t-1) + (1 - omega) treated(t), as occasions by values of omega.

    A missed occasion keeps the last condition.
    """
    treated = panel.treated.astype(float)[:, None]
    if not np.count_nonzero(decays):
        return treated.repeat(len(decays), axis=1)
    built = (1 - decays) * treated
    position = np.arange(len(treated)) - panel.series_starts[panel.series]
    for step in range(1, position.max() + 1):
        rows = np.flatnonzero(position == step)
        missed = np.maximum(panel.time[rows] - panel.time[rows - 1] - 1, 0)[:, None]
        carried = treated[rows - 1] + (built[rows - 1] - treated[rows - 1]) * decays**missed
        built[rows] += decays * carried
    return built
