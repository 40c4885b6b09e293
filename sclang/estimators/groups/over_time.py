"""Two groups seen twice: difference in differences, and the AB/BA crossover."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import (
    ROBUST,
    Inference,
    arms,
    indicator,
    is_constant,
    labels,
    numbers,
    probe,
    rejects,
    variables,
)
from sclang.estimators.groups.least_squares import Columns, Regressors
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure
from sclang.estimators.groups.sandwich import numbered
from sclang.estimators.groups.two_groups import group_difference


def difference_in_differences(
    data: Columns,
    outcome: str,
    group: str,
    after: str,
    covariates: Sequence[str] = (),
    *,
    unit: str | None = None,
    time: str | None = None,
    weights: str | None = None,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The effect on the treated. `after` is 0 before and 1 after; rows of weight 0 are left out.

    Errors are clustered by `unit`. With several `time` values before, their trends are compared.
    """
    inference = inference.clustered_by(unit)
    weight = None
    if weights is not None:
        weight = numbers(data, weights)[weights]
        if weight.min() < 0 or not weight.any():
            raise GroupError(f"`{weights}` is negative or all zero. Give weights of zero or more.")
        used = [outcome, group, after, *covariates, unit, time, inference.cluster]
        data = {name: np.asarray(data[name])[weight > 0] for name in used if name is not None}
        weight = weight[weight > 0]
    response, columns = variables(data, outcome, group, after, *covariates)
    treated, later = arms(group, columns[group]), indicator(after, columns[after])
    cell = 2 * treated + later
    sizes = np.bincount(cell, weight, 4)
    sums = np.bincount(cell, response if weight is None else response * weight, 4)
    supporting: dict[Key, Estimate] = {}
    names = ("control before", "control after", "treated before", "treated after")
    for name, size, total in zip(names, sizes, sums, strict=True):
        if not size:
            raise GroupError(
                f"`{group}` and `{after}` have no rows for {name}, and all four combinations are "
                "needed. Check the group and period labels."
            )
        supporting["mean", name] = figure(total / size)
    product, confidence, cluster = (
        f"{group} x {after}",
        inference.confidence,
        inference.labels(data),
    )
    terms = {**columns, product: columns[group] * columns[after]}
    fit = Regressors(terms, se=inference.se, weights=weight, cluster=cluster).fit(response)
    supporting["difference_before", None] = fit.coefficient(group, confidence)
    cautions = []
    if unit is not None:
        units = fit.regressors.cluster
        if units is None or unit != inference.cluster:
            units = numbered(labels(data, unit))
        seen = np.bincount(units, later)
        if ((seen == 0) | (seen == np.bincount(units))).any():
            cautions.append(
                f"Some of `{unit}` are seen in one period only, so a change in who is seen can "
                "pass for an effect."
            )
    if time is not None and not is_constant(times := numbers(data, time)[time][~later]):
        trend = f"{group} x {time}"
        lines = {name: columns[name][~later] for name in (group, *covariates)}
        lines |= {time: times, trend: lines[group] * (times - times.mean())}
        found = supporting["trend_difference_before", None] = probe(
            lambda: (
                Regressors(
                    lines,
                    se=inference.se,
                    weights=None if weight is None else weight[~later],
                    cluster=None if cluster is None else cluster[~later],
                )
                .fit(response[~later])
                .coefficient(trend, confidence)
            )
        )
        if rejects(found, confidence):
            cautions.append("The groups' trends already differed before, against parallel trends.")
    effect = cautioned(fit.coefficient(product, confidence), *cautions)
    method = f"{'weighted ' if weights else ''}difference in differences"
    return GroupFit(effect, supporting, inference.describe(method))


def crossover(
    data: Columns,
    outcome: str,
    group: str,
    period: str,
    unit: str,
    *,
    unit_names: Sequence[str] = (),
    inference: Inference = ROBUST,
) -> GroupFit:
    """Treated minus control within units, from one row for each unit and each of two periods.

    Where `unit` holds codes, messages look them up in `unit_names`.
    """
    response, columns = variables(data, outcome, group, period)
    treated, times = arms(group, columns[group]), columns[period]
    second = times == times.max()
    if second.all() or not (second | (times == times.min())).all():
        raise GroupError(
            f"`{period}` does not have exactly two values, as an AB/BA crossover needs. "
            "Keep two periods."
        )
    names = labels(data, unit)
    units = numbered(names)

    def named(label: Any) -> object:
        return unit_names[label] if unit_names else label

    place = 2 * units + second
    counts = np.bincount(place, minlength=2 * units.max() + 2)
    if counts.max() > 1:
        raise GroupError(
            f"`{unit}` {named(names[counts[place] > 1][0])} has several rows in one `{period}`. "
            "Give one row for each unit and period."
        )
    rows = np.zeros(len(counts), dtype=np.intp)
    rows[place] = np.arange(len(place))
    complete = counts.reshape(-1, 2).all(axis=1)
    early, late = rows.reshape(-1, 2)[complete].T
    leads = treated[early]
    if (stays := leads == treated[late]).any():
        raise GroupError(
            f"`{unit}` {named(names[early[stays][0]])} has the same `{group}` in both periods, "
            "so it does not cross over. Correct it or leave it out."
        )
    if leads.all() or not leads.any():
        raise GroupError(
            f"Both orders of `{group}` are not present among units seen twice, so treatment cannot "
            f"be told from `{period}`. Include units that had each order."
        )
    cluster = None if inference.cluster == unit else inference.labels(data)
    order = Regressors(
        {f"order of {group}": leads},
        se=inference.se,
        cluster=None if cluster is None else cluster[early],
    )
    first, last, confidence = response[early], response[late], inference.confidence
    half = (first - last) / 2
    supporting: dict[Key, Estimate] = {
        ("period", None): group_difference(order, np.where(leads, -half, half), confidence),
        ("carryover", None): group_difference(order, first + last, confidence),
        ("first_period", None): group_difference(order, first, confidence),
        ("variance", "within"): figure(2 * order.fit(half).residual_squares / (len(half) - 2)),
        ("n", "treated first"): figure(np.count_nonzero(leads)),
        ("n", "control first"): figure(np.count_nonzero(~leads)),
        ("n", "left_out"): figure(np.count_nonzero(~complete)),
    }
    cautions = []
    if not complete.all():
        cautions.append(f"Those of `{unit}` seen in one period only are left out.")
    if rejects(supporting["carryover", None], confidence):
        cautions.append(
            "The two orders differ in their totals, which suggests carry-over and would bias this "
            "estimate. `first_period` is free of it."
        )
    effect = cautioned(group_difference(order, half, confidence), *cautions)
    return GroupFit(effect, supporting, inference.describe("AB/BA crossover"))
