"""The covariance of the errors, relative to the baseline variance."""

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.mixed.correlations import Autoregressive, Independent, MovingAverage
from sclang.estimators.mixed.model import MixedModel


class Errors:
    """A correlation within series, scaled by a standard deviation for each condition.

    Its parameters, each only if the model has it, are the ratio of the treated variance to the
    baseline one, and then the correlation's.
    """

    def __init__(self, model: MixedModel, gaps: Integers, present: Mask, treated: Mask) -> None:
        kinds = {"independent": Independent, "ar1": Autoregressive, "ma1": MovingAverage}
        self.correlation = kinds[model.errors](gaps, present)
        self.by_phase = model.by_phase
        self.correlated = model.errors != "independent"
        self.size = self.by_phase + self.correlated
        self.sets = self.correlation.sets * (3 if self.by_phase else 1)
        self.treated = treated

    def constrain(self, free: Floats) -> Floats:
        """The parameters, from numbers that the search may move anywhere."""
        if not self.by_phase:
            return self.correlation.constrain(free)
        return np.concatenate([np.exp(2 * free[:1]), self.correlation.constrain(free[1:])])

    def room(self, parameters: Floats) -> Floats:
        """How far each parameter is from making the covariance singular."""
        room = self.correlation.radius - np.abs(parameters)
        room[: self.by_phase] = parameters[: self.by_phase]
        return room

    def contrasts(self, columns: Floats) -> Floats:
        """Sets of contrasts whose squares, times `weights`, add up to x' inverse(R) x."""
        if not self.by_phase:
            return self.correlation.contrasts(columns)
        treated = columns * self.treated[..., None]
        parts = (columns - treated, columns, treated)
        return np.concatenate([self.correlation.contrasts(part) for part in parts])

    def weights(self, parameters: Floats) -> tuple[Floats, Floats]:
        """The weight of each set of contrasts, and log |R|."""
        weights, log_determinant = self.correlation.weights(self._correlation(parameters))
        if not self.by_phase:
            return weights, log_determinant
        # |b + s t|^2 = (1 - s) |b|^2 + s |b + t|^2 + s (s - 1) |t|^2
        shrink = 1 / np.sqrt(parameters[0])
        parts = (1 - shrink, shrink, shrink * (shrink - 1))
        return (
            np.concatenate([part * weights for part in parts]),
            log_determinant + self.treated.sum() * np.log(parameters[0]),
        )

    def bands(self, parameters: Floats) -> Floats:
        """The bands of R and of its inverse, for parameters by points by members."""
        bands = self.correlation.bands(self._correlation(parameters))
        if self.by_phase:
            deviation = np.where(self.treated[..., None, None], np.sqrt(parameters[0]), 1)
            scale = np.stack([deviation, np.roll(deviation, 1, axis=0)]) * deviation
            bands[0] *= scale
            bands[1] /= scale
        return bands

    def _correlation(self, parameters: Floats) -> Floats:
        return parameters[-1] if self.correlated else np.zeros(parameters.shape[1:])
