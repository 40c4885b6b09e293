"""The between-case standardised mean difference of one study."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from sclang.diagnostics import models, refusals
from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.between_case import likelihood
from sclang.estimators.between_case.effect_size import Interval, Ratio, corrected_smd
from sclang.estimators.between_case.likelihood import (
    HierarchicalFit,
    Information,
    VarianceComponents,
)
from sclang.estimators.between_case.moments import (
    MomentFit,
    MomentLayoutError,
    Order,
    hps_range,
    is_hps_model,
    moment_ratio,
)
from sclang.estimators.between_case.terms import HierarchicalModel
from sclang.estimators.estimate import Estimate, changed, qualify
from sclang.routines import between_case_notes as cautions
from sclang.routines.between_case_figures import fit_figures, moment_figures, ratio_figures
from sclang.routines.findings import Answer, Figure, Findings, Notes, Origin
from sclang.routines.horizon import Declared, Horizon, find_horizon, horizon_notes
from sclang.routines.panels import Cases
from sclang.vocabulary import library
lazy from sclang.routines.exhibits.predictions import Predictions, of_hierarchy

NO_DF = (
    "The degrees of freedom cannot be computed for this fit. Use "
    "`information = expected` and `correction = hedges`, the defaults."
)


class Fitted:
    """A fit does not depend on A or B, so a sweep over them shares it."""

    def __init__(self, cases: Cases) -> None:
        self.cases = cases
        self.fit = likelihood.fit_hierarchical(cases.panel, cases.model, cases.outcomes)
        self._components: dict[tuple[float, Information], VarianceComponents] = {}

    def components(self, centre: float, information: Information) -> VarianceComponents:
        if (key := (centre, information)) not in self._components:
            self._components[key] = likelihood.variance_components(self.fit, *key)
        return self._components[key]

    @cached_property
    def independent(self) -> HierarchicalFit:
        """The same model without serial dependence."""
        decay = None if self.fit.decay is None else float(self.fit.decay[0])
        model = replace(self.cases.model, errors="independent", decay=decay)
        return likelihood.fit_hierarchical(self.cases.panel, model, self.cases.outcomes)


class _Wanted(NamedTuple):
    cases: Cases
    horizon: Horizon
    interval: Interval
    confidence: float

    @property
    def occasions(self) -> tuple[float, float]:
        clock = self.cases.observations.clock
        return clock.occasion(self.horizon.start), clock.occasion(self.horizon.end)

    @property
    def order(self) -> Order:
        design = self.cases.observations.study.design
        assert design is not None
        return cast(Order, library.word("design", design.name).words("order")[0])


def fit(cases: Cases) -> Fitted:
    return Fitted(cases)


def by_likelihood(
    fitted: Fitted,
    times: Declared,
    information: Information,
    correction: str,
    interval: Interval,
    confidence: float,
) -> Answer:
    cases, fit = fitted.cases, fitted.fit
    wanted = _Wanted(cases, find_horizon(cases.observations, times), interval, confidence)
    if correction == "twice":
        ratio, _ = likelihood.twice_adjusted(fit, *wanted.occasions)
    else:
        ratio = likelihood.smd_ratio(fit, *wanted.occasions, information)

    def components() -> VarianceComponents:
        return fitted.components(wanted.occasions[1], information)

    def doubts(g: float) -> Iterator[str]:
        if information == "average" and fit.boundary[0]:
            yield cautions.AVERAGE_AT_BOUNDARY
        yield from cautions.about_varying_trends(cases)
        yield from cautions.about_autocorrelation(cases, components().autocorrelation)
        if (decays := fit.decay_interval(confidence)) and decays[1][0] == 1:
            yield cautions.UNSETTLED_DECAY
        if cautions.may_hinge_on_dependence(cases.model, components()):
            plain = likelihood.smd_ratio(fitted.independent, *wanted.occasions, "expected")
            yield from cautions.far_from(g, plain, "With independent errors")
        if is_hps_model(cases.model, wanted.order):
            try:
                ends = hps_range(cases.panel, cases.model, cases.outcomes, wanted.order)
                if any(cautions.are_far(g, float(end[0])) for end in ends):
                    rival = _moments(wanted).ratio
                    yield from cautions.far_from(g, rival, "By the moment estimator")
            except MomentLayoutError:
                return

    method = f"REML, {information} information" + ", twice adjusted" * (correction == "twice")
    (findings,) = _answer(
        wanted,
        ratio,
        method,
        fit,
        doubts,
        lambda: fit_figures(cases, fit, components(), *wanted.occasions, information, confidence),
    )
    return [replace(findings, is_fragile=lambda: cautions.is_fragile(cases, components()))]


def by_moments(cases: Cases, times: Declared, interval: Interval, confidence: float) -> Answer:
    wanted = _Wanted(cases, find_horizon(cases.observations, times), interval, confidence)
    try:
        fit = _moments(wanted)
    except MomentLayoutError as obstacle:
        named = [str(cases.units("case")[at]) for at in obstacle.cases]
        raise refusals.beyond_moments(str(obstacle), named) from None
    is_hps = is_hps_model(cases.model, wanted.order)
    source = "Hedges-Pustejovsky-Shadish" if is_hps else "variance function"
    return _answer(
        wanted,
        fit.ratio,
        f"moments ({source})",
        fit,
        lambda _: (),
        lambda: moment_figures(cases, fit),
    )


def _moments(wanted: _Wanted) -> MomentFit:
    cases = wanted.cases
    return moment_ratio(cases.panel, cases.model, cases.outcomes, *wanted.occasions, wanted.order)


def _answer(
    wanted: _Wanted,
    ratio: Ratio,
    method: str,
    fit: HierarchicalFit | MomentFit,
    doubts: Callable[[float], Iterable[str]],
    model_figures: Callable[[], Iterable[Figure]],
) -> Answer:
    cases, horizon, interval, confidence = wanted
    study = cases.observations
    g = qualify(
        corrected_smd(ratio, interval, confidence),
        {**fit.cautions, cautions.NO_STANDARD_ERROR: ratio.df <= 2},
        {**fit.failures, **_df_failures(ratio, cases.model)},
    )

    def notes() -> list[Notes]:
        if g.failures:
            return [cases.notes]
        own = (
            *cautions.about_few_df(ratio, interval),
            *doubts(_first(g)),
            *horizon_notes(horizon, study, cases.model),
            *cautions.about_cases(cases, float(ratio.df[0])),
        )
        return [own + cases.notes]

    def support() -> Iterator[Figure]:
        yield Figure("A", cases.study, horizon.start)
        yield Figure("B", cases.study, horizon.end)
        if not fit.failures:
            yield from ratio_figures(cases, ratio)
            yield from model_figures()

    def predictions(_: object) -> Predictions:
        assert isinstance(fit, HierarchicalFit)
        return of_hierarchy(cases, fit, horizon)

    findings = Findings(
        units=[cases.study],
        estimate=changed(g, lambda members: members[None]),
        method=f"{method}; {interval} {100 * confidence:g}% interval",
        improvement=study.measurement.improvement[:1],
        notes=notes,
        support=support,
        follow_up=np.full(1, horizon.end - horizon.start) if cases.model.effect_grows else None,
        boundary=fit.boundary[None] if isinstance(fit, HierarchicalFit) else None,
        origin=lambda: Origin(study.table, np.zeros_like(study.series)),
        predictions=predictions if isinstance(fit, HierarchicalFit) else None,
    )
    return [findings]


def _df_failures(ratio: Ratio, model: HierarchicalModel) -> dict[str, Mask]:
    figures = (ratio.df[0], ratio.delta[0]) if len(ratio.df) == 1 else None
    too_few = models.too_few_df(figures, model.variance_drifts)
    return {NO_DF: np.isnan(ratio.df), too_few: ratio.df <= 1}


def _first(estimate: Estimate) -> float:
    values: Floats | None = estimate.value
    assert values is not None
    return float(values[0])
