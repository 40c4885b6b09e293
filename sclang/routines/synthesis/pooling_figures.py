"""The figures that support a pooled effect."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sclang.estimators.estimate import Estimate, shifted
from sclang.estimators.synthesis import JointTest, Pooled, PooledBounds
from sclang.routines.findings import Figure, figure
from sclang.routines.synthesis.pooling_notes import beyond_scale
from sclang.tables.units import Unit


class Labels(NamedTuple):
    studies: list[str]
    subgroups: list[str]
    moderators: list[str]


def pooled_figures(
    unit: Unit, pooled: Pooled | PooledBounds, labels: Labels, null: float, metric: str | None
) -> Iterator[Figure]:
    """With bounds, the coefficients and variances describe each end in turn."""
    ends = (
        {"": pooled}
        if isinstance(pooled, Pooled)
        else {"lower": pooled.lower, "upper": pooled.upper}
    )
    counts = next(iter(ends.values()))
    yield figure("effects", unit, counts.effects)
    yield figure("studies", unit, counts.studies)
    if pooled.prediction is not None:
        interval = shifted(pooled.prediction, null)
        limits = Estimate(ci_lower=interval.ci_lower, ci_upper=interval.ci_upper)
        notes = _new(interval, pooled) + beyond_scale(interval, metric)
        yield figure("prediction_interval", unit, limits)._replace(notes=notes)
    for name, estimate in zip(labels.subgroups, pooled.subgroups, strict=False):
        yield figure("subgroup", unit._replace(term=name), shifted(estimate, null))
    for end, fit in ends.items():
        for found in _about_fit(unit, fit, labels, null, bool(end)):
            term = ", ".join(filter(None, [found.unit.term, end and f"{end} end"])) or None
            yield found._replace(unit=unit._replace(term=term))


def _new(estimate: Estimate, pooled: Pooled | PooledBounds) -> tuple[str, ...]:
    return tuple(
        note
        for note, members in estimate.cautions.items()
        if members.any() and note not in pooled.average.cautions
    )


def _about_fit(
    unit: Unit, fit: Pooled, labels: Labels, null: float, is_end: bool
) -> Iterator[Figure]:
    if is_end:
        yield figure("bound", unit, shifted(fit.average, null))._replace(notes=())
    if fit.moderator_test:
        terms = ["intercept", *labels.subgroups[1:], *labels.moderators]
        coefficients = [shifted(fit.coefficients[0], null), *fit.coefficients[1:]]
        for term, estimate in zip(terms, coefficients, strict=True):
            yield figure("coefficient", unit._replace(term=term), estimate)
        yield from _moderator_test(unit, fit.moderator_test, bool(fit.robust[0]))
    spread = fit.heterogeneity
    values = {
        "study_variance": spread.study_variance,
        "case_variance": spread.case_variance,
        "i_squared": spread.i_squared,
    }
    yield from (figure(name, unit, own) for name, own in values.items() if not np.isnan(own[0]))
    tests = {"q": spread.q}
    if fit.moderator_test:
        tests |= {"q_between": spread.q_between, "q_within": spread.q_within}
    yield from (figure(name, unit, _as_estimate(test)) for name, test in tests.items())


def _moderator_test(unit: Unit, test: JointTest, robust: bool) -> Iterator[Figure]:
    if np.isnan(test.denominator_df[0]) and not robust:
        yield figure("moderator_chi_square", unit, _as_estimate(test))
    else:
        yield figure("moderator_f", unit, _as_estimate(test))
        yield figure("moderator_f_denominator_df", unit, test.denominator_df)


def _as_estimate(test: JointTest) -> Estimate:
    return Estimate(test.statistic, df=test.df, p_value=test.p_value, cautions=test.cautions)
