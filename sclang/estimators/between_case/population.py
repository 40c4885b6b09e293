"""A hierarchical normal population (Pustejovsky 2013, chapter 3), and data drawn from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.between_case.terms import (
    Exposure,
    Term,
    experiment_exposure,
    observed_exposure,
)
from sclang.estimators.panel import Level, Panel
from sclang.estimators.streams.latent import latent_ar1


class Variation(NamedTuple):
    """The terms that vary between the units of one level, and their covariance matrix."""

    level: Level
    terms: tuple[Term, ...]
    covariance: Floats


class Draw(NamedTuple):
    """Observed rows by batch. `expected` leaves out the errors; `untreated` the treatment too."""

    outcomes: Floats
    expected: Floats
    untreated: Floats


@dataclass(frozen=True)
class Population:
    """Time is centred at `centre`. `error_variances` are those of baseline and of treatment."""

    fixed: Mapping[Term, float]
    random: tuple[Variation, ...]
    error_variances: tuple[float, float]
    centre: float
    autocorrelation: float = 0.0
    moving_average: float = 0.0
    decay: float = 0.0

    def draw(self, panel: Panel, rng: np.random.Generator, batch: int) -> Draw:
        exposure = observed_exposure(panel, self.centre, self.decay)
        never = np.zeros(len(exposure.trend))
        exposures = exposure, Exposure(exposure.trend, never, never, never, exposure.covariates)
        coefficients = np.array(list(self.fixed.values()))
        means = [(own.matrix(list(self.fixed)) @ coefficients)[:, None] for own in exposures]
        for level, terms, covariance in self.random:
            units = panel.units(level)
            spreads, axes = np.linalg.eigh(covariance)  # It may be singular.
            normal = rng.standard_normal((len(terms), units[-1] + 1, batch))
            effects = np.tensordot(axes * np.sqrt(np.maximum(spreads, 0)), normal, 1)
            for term, effect in zip(terms, effects, strict=True):
                by_row = effect[units[panel.observed]]
                means = [
                    mean + own.matrix([term]) * by_row
                    for mean, own in zip(means, exposures, strict=True)
                ]
        spread = np.sqrt(self.error_variances)[exposure.treatment.astype(np.intp), None]
        return Draw(means[0] + spread * self._errors(panel, rng, batch), *means)

    def smd(self, panel: Panel, start: float, end: float) -> float:
        """The true value of (3.26) for A = `start` and B = `end`."""
        exposure = experiment_exposure(panel, start, end, self.centre)
        untreated, treated = exposure.matrix(list(self.fixed)) @ list(self.fixed.values())
        total = self.error_variances[0]
        for _, terms, covariance in self.random:
            values = exposure.matrix(terms)[0]
            total += values @ covariance @ values
        return float((treated - untreated) / np.sqrt(total))

    def _errors(self, panel: Panel, rng: np.random.Generator, batch: int) -> Floats:
        """With a variance of 1."""
        time, series = panel.time[panel.observed], panel.series[panel.observed]
        if theta := self.moving_average:
            own, earlier = rng.standard_normal((2, len(time), batch))
            follows = np.flatnonzero((np.diff(series) == 0) & np.isclose(np.diff(time), 1))
            earlier[follows + 1] = own[follows]
            return (own + theta * earlier) / np.sqrt(1 + theta**2)
        return serial_deviations(rng, time, series, self.autocorrelation, batch)


def serial_deviations(
    rng: np.random.Generator, time: Floats, series: Integers, autocorrelation: float, batch: int
) -> Floats:
    """Standard normal deviations, as rows by batch, that are AR(1) within each series."""
    if not autocorrelation:
        return rng.standard_normal((len(time), batch))
    stretches = np.split(time, np.flatnonzero(np.diff(series)) + 1)
    return np.concatenate([latent_ar1(rng, own, 1, autocorrelation, batch) for own in stretches])
