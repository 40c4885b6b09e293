"""The piecewise linear model (6.2) for the link of the mean."""

from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.trends import messages
from sclang.estimators.trends.family import Family
from sclang.estimators.trends.series import Series


@dataclass(frozen=True)
class MeanModel:
    """A level and a treatment change, with either or both trends.

    `level` and `treatment` refer to the first treated occasion. `trend` runs through the whole
    series; `treatment_trend` adds to it, starting afresh in each treatment phase.
    """

    trend: bool = False
    treatment_trend: bool = False

    @property
    def terms(self) -> list[str]:
        trends = ["trend"] * self.trend + ["treatment_trend"] * self.treatment_trend
        return ["level", "treatment", *trends]

    def design(self, series: Series) -> Floats:
        columns = {
            "level": np.ones(len(series.time)),
            "treatment": series.treated,
            "trend": series.time - series.time[series.treated][0],
            "treatment_trend": series.time_in_treatment(series.time),
        }
        return np.array([columns[term] for term in self.terms]).T[series.observed, :, None]

    def contrasts(self, follow_up: float) -> Floats:
        """One row for the effect, then one for each term."""
        effect = {"treatment": 1, "treatment_trend": follow_up - 1}
        return np.vstack([[effect.get(term, 0) for term in self.terms], np.eye(len(self.terms))])

    def start(self, series: Series, family: Family) -> Floats:
        """The solution without trends."""
        baseline, treatment = family.predictor(series.condition_means)
        coefficients = np.zeros((len(self.terms), series.batch))
        coefficients[:2] = baseline, treatment - baseline
        return coefficients

    def layout_failure(self, series: Series, follow_up: float) -> str | None:
        if failure := series.layout_failure():
            return failure
        if self.treatment_trend and not 1 <= follow_up < np.inf:
            return messages.BAD_FOLLOW_UP
        identified = np.linalg.matrix_rank(self.design(series)[..., 0]) == len(self.terms)
        return None if identified else messages.TOO_FEW

    def extrapolates(self, series: Series, follow_up: float) -> bool:
        return self.treatment_trend and series.outlasted_by(follow_up, series.time)


STABLE = MeanModel()
PIECEWISE = MeanModel(trend=True, treatment_trend=True)
