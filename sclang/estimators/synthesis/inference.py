"""Intervals and tests from a weighted fit, under each kind of standard error."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate, critical_value, wald
from sclang.estimators.synthesis import notes
from sclang.estimators.synthesis.records import Analysis, JointTest
from sclang.estimators.synthesis.robust import Sandwich
from sclang.estimators.synthesis.weighting import WeightedFit

# An empirical variance this small beside the model's is rounding error.
_NO_SCATTER = 1e-14
_TRUSTED_DF = 4


@dataclass(frozen=True)
class Inference:
    """`scale` and `df` serve the members that are not `robust`. Infinite df means normal."""

    fit: WeightedFit
    confidence: float
    scale: Floats
    df: Floats
    robust: Mask
    knapp_hartung: Mask
    sandwich: Sandwich | None

    @classmethod
    def of(cls, fit: WeightedFit, analysis: Analysis) -> Inference:
        sample = fit.sample
        by_study = sample.nested & (sample.between_df > 0)
        df = np.where(by_study & (analysis.method != "fixed"), sample.between_df, np.inf)
        residual_df = sample.between_df + sample.within_df
        scatter = np.where(residual_df > 0, fit.residual_squares / residual_df, 0)
        scaled = ~sample.nested & (scatter >= _NO_SCATTER)
        scaled &= analysis.errors is None and analysis.method != "fixed"
        scaled |= analysis.errors == "knapp_hartung"
        df = np.where(scaled, np.where(by_study, sample.between_df, residual_df), df)
        robust = sample.nested & (analysis.errors in (None, "cr2_or_model"))
        robust |= analysis.errors == "cr2"
        sandwich = Sandwich.of(fit) if robust.any() else None
        scale = np.where(scaled, scatter, 1)
        return cls(fit, analysis.confidence, scale, df, robust, scaled, sandwich)

    def estimate(self, quantity: int, offset: Floats | float) -> Estimate:
        """One of the sample's contrasts. Its df is NaN where the interval is normal."""
        contrast = self.fit.contrasts[:, quantity, None]
        length = np.linalg.norm(contrast, axis=2, keepdims=True)
        variance, df, cautions = self._uncertainty(contrast / length)
        defined = ~np.any(list(cautions.values()), axis=0)
        se = np.where(defined, (length * np.sqrt(variance))[:, 0, 0], np.nan)
        value = (contrast @ self.fit.coefficients)[:, 0, 0] + offset
        cautions[notes.FEW_DF] = self.robust & defined & (df < _TRUSTED_DF - 1e-6)
        margin = critical_value(self.confidence, df) * np.sqrt(self.scale)
        cautions[notes.LITTLE_SCATTER] = (
            self.knapp_hartung & defined & (margin < critical_value(self.confidence))
        )
        return replace(
            wald(value, se, self.confidence, df),
            df=np.where(defined & np.isfinite(df), df, np.nan),
            cautions=cautions,
        )

    def joint_test(self, quantities: slice) -> JointTest:
        """Wald's test that all are zero; with CR2, its Hotelling approximation (HTZ)."""
        contrasts = np.linalg.qr(self.fit.contrasts[:, quantities].mT).Q.mT
        count = contrasts.shape[1]
        covariance, df, cautions = self._uncertainty(contrasts)
        values, vectors = np.linalg.eigh(covariance)
        squares = (vectors.mT @ contrasts @ self.fit.coefficients)[..., 0] ** 2
        chi_square = (squares / values).sum(axis=1)
        denominator = np.where(self.robust, df - count + 1, df)
        defined = ~np.any(list(cautions.values()), axis=0)
        too_few = (denominator < 1e-6) | (values[:, 0] < _NO_SCATTER * values[:, -1])
        cautions[notes.TOO_FEW_FOR_TEST] = defined & too_few
        defined &= ~too_few
        ratio = chi_square / count * np.where(self.robust, denominator / df, 1)
        normal = np.isinf(df)
        statistic = np.where(defined, np.where(normal, chi_square, ratio), np.nan)
        return JointTest(
            statistic,
            np.full(len(df), float(count)),
            np.where(defined & ~normal, denominator, np.nan),
            np.where(
                normal,
                special.chdtrc(count, statistic),
                special.fdtrc(count, denominator, statistic),
            ),
            cautions,
        )

    def prediction(self, average: Estimate) -> Estimate:
        """Student's t on units - 2 df, less moderators, or on the average's own df if fewer."""
        assert average.value is not None and average.se is not None and average.df is not None
        sample = self.fit.sample
        units_df = np.where(sample.between_df > 0, sample.between_df, sample.within_df) - 1
        df = np.where((units_df > 0) & (average.se > 0), np.fmin(units_df, average.df), np.nan)
        spread = np.sqrt(average.se**2 + self.fit.components.sum(axis=1))
        margin = critical_value(self.confidence, df) * spread
        return Estimate(
            average.value,
            df=df,
            ci_lower=average.value - margin,
            ci_upper=average.value + margin,
            cautions={notes.NO_PREDICTION: np.isnan(df)},
        )

    def _uncertainty(self, contrasts: Floats) -> tuple[Floats, Floats, dict[str, Mask]]:
        """The covariance and df of orthonormal contrasts, and the reasons for having none."""
        covariance = self.scale[:, None, None] * np.eye(contrasts.shape[1])
        df, alone = self.df, np.zeros_like(self.robust)
        if self.sandwich is not None:
            empirical = self.sandwich.covariance(contrasts)
            covariance = np.where(self.robust[:, None, None], empirical, covariance)
            df = np.where(self.robust, self.sandwich.df(contrasts), df)
            alone = self.robust & self.sandwich.rests_on_one_study(contrasts)
        exact = ~alone & (np.trace(covariance, axis1=1, axis2=2) < _NO_SCATTER)
        return covariance, df, {notes.RESTS_ON_ONE_STUDY: alone, notes.NO_SCATTER: exact}
