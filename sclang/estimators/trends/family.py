"""Links and variance functions (Pustejovsky, 2013, section 6.1.2)."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats

# Each variance function is mean^a (1 - mean)^b.
_POWERS = {"poisson": (1, 0), "binomial": (1, 1), "wedderburn": (2, 2)}
# Keeps the square of a fitted mean clear of underflow.
_LARGEST_PREDICTOR = 300.0


class Fitted(NamedTuple):
    """What a linear predictor implies for each observation."""

    mean: Floats
    complement: Floats
    slope: Floats
    """The derivative of the mean with respect to the predictor."""
    variance: Floats
    residual: Floats

    @property
    def score(self) -> Floats:
        return self.residual * (self.slope / self.variance)

    @property
    def weight(self) -> Floats:
        return self.slope * (self.slope / self.variance)

    @property
    def squared_pearson(self) -> Floats:
        return self.residual**2 / self.variance


@dataclass(frozen=True)
class Family:
    """A link and a variance function. All but log with Poisson take proportions, from 0 to 1."""

    link: Literal["log", "logit"]
    variance: Literal["poisson", "binomial", "wedderburn"]

    @property
    def has_ceiling(self) -> bool:
        return self.link == "logit" or self.variance != "poisson"

    def predictor(self, mean: Floats) -> Floats:
        return np.log(mean) if self.link == "log" else special.logit(mean)

    def fitted(self, predictor: Floats, outcomes: Floats) -> Fitted:
        odds = np.exp(np.minimum(np.maximum(predictor, -_LARGEST_PREDICTOR), _LARGEST_PREDICTOR))
        if self.link == "log":
            mean, complement, slope, residual = odds, 1 - odds, odds, outcomes - odds
        else:
            complement = 1 / (1 + odds)
            mean = odds * complement
            slope = mean * complement
            # Unlike outcome - mean, this does not round to zero as the mean nears 1.
            residual = outcomes * complement - (1 - outcomes) * mean
        mean_power, complement_power = _POWERS[self.variance]
        variance = (mean * complement) ** mean_power if complement_power else mean
        return Fitted(mean, complement, slope, variance, residual)

    def curvature(self, fitted: Fitted) -> Floats:
        """Minus the derivative of the score, kept positive so that Newton steps climb."""
        mean_power, complement_power = _POWERS[self.variance]
        ceiling_power = (self.link == "logit") - complement_power
        if mean_power == 1 and ceiling_power == 0:
            return fitted.slope
        bend = fitted.slope * ((1 - mean_power) / fitted.mean - ceiling_power / fitted.complement)
        return np.maximum(fitted.weight - fitted.score * bend, 1e-6 * fitted.weight)

    def quasi_likelihood(self, fitted: Fitted, outcomes: Floats) -> Floats:
        """Each observation's term; NaN where the mean is out of range."""
        mean, complement = fitted.mean, fitted.complement
        if self.variance == "poisson":
            return outcomes * np.log(mean) - mean
        if self.variance == "binomial":
            return outcomes * np.log(mean) + (1 - outcomes) * np.log(complement)
        log_odds = np.log(mean / complement)
        return (2 * outcomes - 1) * log_odds - outcomes / mean - (1 - outcomes) / complement

    def deviance(self, fitted: Fitted, outcomes: Floats) -> Floats:
        """Not finite under the Wedderburn variance if an outcome is exactly 0 or 1."""
        if self.variance == "poisson":
            saturated = special.xlogy(outcomes, outcomes) - outcomes
        elif self.variance == "binomial":
            saturated = -special.entr(outcomes) - special.entr(1 - outcomes)
        else:
            saturated = (2 * outcomes - 1) * special.logit(outcomes) - 2
        return np.maximum(2 * (saturated - self.quasi_likelihood(fitted, outcomes)).sum(axis=0), 0)
