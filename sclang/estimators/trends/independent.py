"""Trend models with independent errors (Pustejovsky, 2013, section 6.1)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.dependence import AUTOCORRELATED
from sclang.estimators.trends import messages
from sclang.estimators.trends.family import Family, Fitted
from sclang.estimators.trends.mean_model import MeanModel
from sclang.estimators.trends.result import Report, SeriesFit, refusal, runaway
from sclang.estimators.trends.scoring import cross_product, invert, predict, solve
from sclang.estimators.trends.series import Series

type Dispersion = Literal["pooled", "separate"]
DISPERSION_NAMES = {
    "pooled": ["dispersion"],
    "separate": ["dispersion_baseline", "dispersion_treatment"],
}
_MAX_REWEIGHTINGS = 200


@dataclass(frozen=True)
class IndependentFit:
    """A solution of (6.4) and (6.5), with the pieces from which variances are built."""

    design: Floats
    groups: Mask
    """Dispersions x observations: the observations that share each dispersion."""
    coefficients: Floats
    converged: Mask
    fitted: Fitted
    precision: Floats
    influence: Floats
    """Observations x terms x batch: how far each Pearson residual moves each coefficient."""
    spare: Floats
    """One minus each observation's leverage: its share of the residual degrees of freedom."""

    @property
    def dispersions(self) -> Floats:
        """(6.6), over the residual degrees of freedom; NaN where a group has none."""
        df = self.groups @ self.spare
        return self.groups @ denoised_pearson(self.fitted) / np.where(df > 1e-8, df, np.nan)


def denoised_pearson(fitted: Fitted) -> Floats:
    """Squared Pearson residuals, with those that are only rounding error set to zero."""
    return np.where(np.abs(fitted.residual) < 1e-9 * fitted.mean, 0, fitted.squared_pearson)


@np.errstate(all="ignore")
def fit_trend(
    time: Integers | Floats,
    treated: Mask,
    outcomes: Floats,
    family: Family,
    model: MeanModel,
    *,
    follow_up: float = 1,
    dispersion: Dispersion = "pooled",
    robust: bool = False,
    confidence: float = 0.95,
) -> SeriesFit:
    """The effect after `follow_up` units of time, the first treated occasion being 1."""
    series = Series.ordered(time, treated, outcomes)
    if failure := model.layout_failure(series, follow_up):
        return refusal(failure, series.batch, confidence)
    fit, failures = fit_independent(series, family, model, dispersion)

    contrasts = model.contrasts(follow_up)
    squared_influence = (contrasts @ fit.influence) ** 2
    variances, dfs = (_robust if robust else _model_based)(fit, squared_influence)
    unmeasured = np.isnan(variances[0])
    squares = series.conditions @ denoised_pearson(fit.fitted)
    constant = (squares == 0).all(axis=0)
    variances = np.where(constant, np.nan, variances)

    values = contrasts @ fit.coefficients
    report = Report(failures | runaway(values[0], variances[0]), confidence)
    effect, *terms = map(report.tested, values, variances, dfs, strict=True)
    supporting = dict(zip(model.terms, terms, strict=True))
    supporting |= zip(DISPERSION_NAMES[dispersion], map(report.plain, fit.dispersions), strict=True)
    supporting["deviance"] = report.plain(family.deviance(fit.fitted, series.outcomes))
    by_condition = robust or dispersion == "separate"
    cautions: dict[str, Mask | bool] = {
        messages.EXTRAPOLATED: model.extrapolates(series, follow_up),
        messages.NO_SPARE_OBSERVATIONS: unmeasured,
        messages.NO_VARIATION: constant & ~unmeasured,
        messages.CONSTANT_CONDITION: by_condition & (squares == 0).any(axis=0) & (variances[0] > 0),
        AUTOCORRELATED: series.autocorrelated(fit.fitted, len(model.terms)) & (variances[0] > 0),
    }
    return report.fit(effect, supporting, cautions)


def fit_independent(
    series: Series, family: Family, model: MeanModel, dispersion: Dispersion
) -> tuple[IndependentFit, dict[str, Mask]]:
    """The fit, and the reasons for which members have none."""
    design, conditions = model.design(series), series.conditions
    groups = conditions if dispersion == "separate" else np.ones_like(conditions[:1])

    def weighted(start: Floats, precision: Floats) -> IndependentFit:
        coefficients, converged = solve(design, series.outcomes, family, start, precision)
        coefficients = np.where(converged, coefficients, np.nan)
        fitted = family.fitted(predict(design, coefficients), series.outcomes)
        weights = precision * fitted.weight
        projected = np.einsum("ipb,pqb->iqb", design, invert(cross_product(design, weights)))
        spare = 1 - weights * (projected * design).sum(axis=1)
        influence = projected * np.sqrt(precision * weights)[:, None]
        converged = np.isfinite(spare.sum(axis=0))
        return IndependentFit(
            design, groups, coefficients, converged, fitted, precision, influence, spare
        )

    fit = weighted(model.start(series, family), np.ones_like(series.outcomes))
    failures = series.outcome_failures(family) | {messages.NO_SOLUTION: ~fit.converged}
    if dispersion == "pooled" or not _shares_trend(series, model):
        return fit, failures
    for _ in range(_MAX_REWEIGHTINGS):
        precision = groups.T @ (fit.dispersions[0] / fit.dispersions)
        change = np.abs(np.log(precision / fit.precision)).max(axis=0)
        if not (change > 1e-8).any():
            break
        fit = weighted(fit.coefficients, precision)
    return fit, failures | {messages.DISPERSIONS_UNSETTLED: ~(change <= 1e-8)}


def _shares_trend(series: Series, model: MeanModel) -> bool:
    """Whether both conditions inform one slope, so that their dispersions affect the estimate."""
    treatment_phases = (series.treated & (series.time_in_treatment(series.time) == 0)).sum()
    return model.trend and (not model.treatment_trend or bool(treatment_phases > 1))


def _model_based(fit: IndependentFit, squared_influence: Floats) -> tuple[Floats, Floats]:
    """(6.8), with Satterthwaite's degrees of freedom over the dispersions."""
    parts = np.einsum("gi,icb->gcb", fit.groups, squared_influence) * fit.dispersions[:, None]
    variances = parts.sum(axis=0)
    residual_df = (fit.groups @ fit.spare)[:, None]
    return variances, 1 / ((parts / variances) ** 2 / residual_df).sum(axis=0)


def _robust(fit: IndependentFit, squared_influence: Floats) -> tuple[Floats, Floats]:
    """The HC2 sandwich (6.7), with the degrees of freedom of Bell and McCaffrey (2002)."""
    spare = np.where(fit.spare > 1e-10, fit.spare, np.nan)
    multipliers = squared_influence / spare[:, None]
    variances = np.einsum("icb,ib->cb", multipliers, denoised_pearson(fit.fitted))

    # The hat matrix is rows x rows, so its squared entries are summed through terms x terms.
    multipliers = multipliers / fit.precision[:, None]
    weighted_design = fit.design * np.sqrt(fit.fitted.weight)[:, None]
    folded = np.einsum("icb,ipb,iqb->cpqb", multipliers, fit.influence, weighted_design)
    spread = np.einsum("cpqb,cqpb->cb", folded, folded)
    spread += np.einsum("icb,ib->cb", multipliers**2, 2 * spare - 1)
    return variances, np.einsum("icb,ib->cb", multipliers, spare) ** 2 / spread
