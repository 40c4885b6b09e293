"""The slope of a predictor, at one level or at two."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups import moderation, multilevel, regression
from sclang.estimators.groups.inputs import numbers
from sclang.estimators.groups.result import GroupError, GroupFit, Key
from sclang.routines.groups.analyses import Analysis, residual_checks, role_values
from sclang.routines.groups.frames import ADJUSTERS, PREDICTOR, Errors, Frame, cluster_means
lazy from sclang.estimators.groups.random_effects import random_effects

_PAIR = ("outcome", PREDICTOR)


def slope(standardized: bool, errors: Errors) -> Analysis:
    return _held_fixed(partial(regression.slope, standardized=standardized), errors)


def partial_correlation(errors: Errors) -> Analysis:
    return _held_fixed(regression.partial_correlation, errors)


def _held_fixed(estimator: Callable[..., GroupFit], errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        names = frame.outcome, frame.name(PREDICTOR), frame.adjusters
        return estimator(frame.columns, *names, inference=frame.inference(errors))

    return Analysis(
        fit, (*_PAIR, *ADJUSTERS), role_values(PREDICTOR), sketches=residual_checks(PREDICTOR)
    )


def corrected_slope(
    reliability: float | None, of_covariates: Sequence[float] | None, errors: Errors
) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        predictor = frame.name("predictor")
        given = {predictor: frame.name("retest") if reliability is None else reliability}
        covariates = frame.variables.get("covariates", ())
        given |= {
            own.name: share
            for own, share in zip(covariates, of_covariates or (), strict=False)
            if share != 1
        }
        return regression.errors_in_variables(
            frame.columns,
            frame.outcome,
            predictor,
            frame.adjusters,
            reliability=given,
            inference=frame.inference(errors),
        )

    return Analysis(fit, (*_PAIR, "retest", *ADJUSTERS), role_values(PREDICTOR))


def fitted_line(at: float, errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        names = frame.outcome, frame.name(PREDICTOR)
        return moderation.fitted_line(
            frame.columns, *names, at=at, inference=frame.inference(errors)
        )

    return Analysis(fit, _PAIR)


def contextual(errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        inference = frame.inference(errors)
        return multilevel.contextual_slope(frame.columns, *_levels(frame), inference=inference)

    return Analysis(fit, _PAIR, _predictor_means)


def groupwise(confidence: float) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        found = multilevel.groupwise_regression(
            frame.columns, *_levels(frame), confidence=confidence
        )
        if not frame.probing:
            return found
        labels = frame.variables["cluster"][0].labels
        supporting: dict[Key, Estimate] = {
            ("cluster_slope", labels[int(term)]) if term else (quantity, term): estimate
            for (quantity, term), estimate in found.supporting.items()
        }
        return replace(found, supporting=supporting)

    return Analysis(fit, _PAIR, role_values(PREDICTOR))


def mixed(varying: str, terms: tuple[bool, bool, bool], confidence: float) -> Analysis:
    centered, cluster_mean, cross_level = terms

    def fit(frame: Frame) -> GroupFit:
        outcome, predictor, cluster = _levels(frame)
        columns = numbers(frame.columns, outcome, predictor, *frame.adjusters)
        codes = frame.codes("cluster")
        if centered or cluster_mean:
            means = _predictor_means(frame)
            if multilevel.negligible(columns[predictor] - means, means):
                raise GroupError(
                    f"`{predictor}` does not vary within the clusters of `{cluster}`, so it is its "
                    "own cluster mean. Remove `centered` and `cluster_mean`."
                )
            columns[predictor] = columns[predictor] - centered * means
            columns |= {f"mean {predictor}": means} if cluster_mean else {}
        if cross_level:
            columns |= _cross_level(columns, codes)
        return random_effects(
            {**columns, cluster: columns.get(cluster, codes)},
            outcome,
            predictor,
            cluster,
            list(columns)[2:],
            random_slope=varying == "slopes",
            confidence=confidence,
        )

    return Analysis(fit, (*_PAIR, *ADJUSTERS), role_values(PREDICTOR))


def _cross_level(columns: dict[str, Floats], codes: Integers) -> dict[str, Floats]:
    """Columns start with the outcome and the predictor."""
    _, (predictor, values), *others = columns.items()
    products = {
        f"{name} x {predictor}": column * values
        for name, column in others
        if multilevel.negligible(column - cluster_means(codes, column), column)
    }
    if not products:
        raise GroupError(
            f"No term is constant within clusters, so the slope of `{predictor}` has nothing to "
            "depend on. Add such a covariate or `cluster_mean = true`, or remove `cross_level`."
        )
    return products


def _levels(frame: Frame) -> tuple[str, str, str]:
    return frame.outcome, frame.name(PREDICTOR), frame.name("cluster")


def _predictor_means(frame: Frame) -> Floats:
    return cluster_means(frame.codes("cluster"), frame.values(PREDICTOR))
