"""The answer of a model of one series."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate, qualify, wald
from sclang.estimators.trends import messages

_MILLIONFOLD = np.log(1e6)


@dataclass(frozen=True)
class SeriesFit:
    """`effect` is treatment minus baseline on the link scale, and holds all cautions and failures.

    `supporting` is empty where the layout of the series rules the model out for the whole batch.
    """

    effect: Estimate
    supporting: Mapping[str, Estimate]


@dataclass(frozen=True)
class Report:
    """Builds estimates that are NaN for each member that failed."""

    failures: Mapping[str, Mask]
    confidence: float

    @cached_property
    def failed(self) -> Mask:
        return np.asarray(np.any(list(self.failures.values()), axis=0))

    def plain(self, value: Floats, variance: Floats | None = None) -> Estimate:
        se = None if variance is None else self._blanked(np.sqrt(variance))
        return Estimate(self._blanked(value), se)

    def tested(self, value: Floats, variance: Floats, df: Floats | float) -> Estimate:
        se = self._blanked(np.sqrt(variance))
        return wald(self._blanked(value), se, self.confidence, np.where(np.isnan(se), np.nan, df))

    def fit(
        self,
        effect: Estimate,
        supporting: Mapping[str, Estimate],
        cautions: Mapping[str, Mask | bool],
    ) -> SeriesFit:
        masks = {sentence: np.asarray(members) for sentence, members in cautions.items()}
        return SeriesFit(qualify(effect, masks, self.failures), supporting)

    def _blanked(self, values: Floats) -> Floats:
        return np.where(self.failed | ~np.isfinite(values), np.nan, values)


def runaway(effect: Floats, variance: Floats) -> dict[str, Mask]:
    """Fails an estimate that exists but is so near separation that it means nothing."""
    return {messages.RUNAWAY: (np.abs(effect) > _MILLIONFOLD) | (variance > _MILLIONFOLD**2)}


def refusal(sentence: str, batch: int, confidence: float) -> SeriesFit:
    report = Report({sentence: np.ones(batch, dtype=bool)}, confidence)
    missing = np.full(batch, np.nan)
    return report.fit(report.tested(missing, missing, missing), {}, {})
