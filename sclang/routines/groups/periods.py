"""Groups that were seen in more than one period."""

from dataclasses import replace

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.groups import over_time
from sclang.estimators.groups.inputs import numbers
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupError, GroupFit, cautioned
from sclang.estimators.groups.sandwich import numbered
from sclang.routines.groups.analyses import Analysis, noted, role_values, supported
from sclang.routines.groups.balancing import Balancing, balance, balance_plots
from sclang.routines.groups.frames import ADJUSTERS, Errors, Frame

_ROLES = ("outcome", "group", "period", "time")
_WEIGHTS = "(weight)"


def changes(adjust: str, errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        return _differences(frame, frame.columns, frame.adjusters, errors)

    return Analysis(fit, (*_ROLES, *ADJUSTERS * (adjust == "ancova")), _treated_after)


def _differences(frame: Frame, columns: Columns, covariates: list[str], errors: Errors) -> GroupFit:
    return over_time.difference_in_differences(
        columns,
        frame.outcome,
        frame.name("group"),
        frame.name("period"),
        covariates,
        unit=frame.name("unit") if frame.has("unit") else None,
        time=frame.name("time") if frame.probing else None,
        weights=_WEIGHTS if _WEIGHTS in columns else None,
        inference=frame.inference(errors),
    )


def balanced_changes(balancing: Balancing, confidence: float) -> Analysis:
    """Units are balanced on their covariates from before, and compared in their changes."""

    def fit(frame: Frame) -> GroupFit:
        units, later = numbered(frame.codes("unit")), frame.values("period")
        before, after = (np.bincount(units, own).astype(float) for own in (1 - later, later))
        if not (both := (before > 0) & (after > 0)).any():
            raise GroupError(
                f"No `{frame.name('unit')}` has a complete row in both periods, so there are no "
                "changes to compare. Fill in the covariates on every row, or use `adjust = ancova`."
            )

        def mean(name: str, rows: Floats, counts: Floats) -> Floats:
            return np.bincount(units, frame.columns[name] * rows)[both] / counts[both]

        outcome, group = frame.outcome, frame.name("group")
        cluster = frame.name("cluster") if frame.has("cluster") else None
        names = [outcome, group, *frame.adjusters, *filter(None, [cluster])]
        columns = {name: mean(name, 1 - later, before) for name in names}
        columns[outcome] = mean(outcome, later, after) - columns[outcome]
        found = balance(columns, (outcome, group, frame.adjusters), cluster, balancing, confidence)
        if not frame.probing:
            return found
        weights = np.zeros(len(both))
        weights[both] = found.weights
        rows = np.where(later, after[units], before[units])
        weighted = {**frame.columns, _WEIGHTS: weights[units] / rows}
        return _with_cells(found, _differences(frame, weighted, [], ("hc2", confidence)), both)

    def model(frame: Frame) -> Columns:
        names = frame.name("group"), frame.name("period"), *frame.adjusters
        trends = {
            f"{name} after": frame.columns[name] * frame.values("period") for name in names[2:]
        }
        return numbers(frame.columns, *names) | trends

    redrawn = None if balancing[0] == "weighting" else model
    return Analysis(
        fit, (*_ROLES, *ADJUSTERS), _treated_after, model=redrawn, sketches=balance_plots
    )


def _with_cells(balanced: GroupFit, weighted: GroupFit, complete: Mask) -> GroupFit:
    """The cell means and the earlier trends, under the weights that balance the units."""
    fit = replace(
        supported(balanced, weighted.supporting),
        effect=cautioned(balanced.effect, *weighted.effect.cautions),
        method=f"difference in differences after {balanced.method}",
    )
    lost = np.count_nonzero(~complete)
    return (
        noted(fit, f"Units left out for being seen in one period only: {lost:,}.") if lost else fit
    )


def _treated_after(frame: Frame) -> Floats:
    return frame.values("group") * frame.values("period")


def crossover(errors: Errors) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        unit = frame.variables["unit"][0]
        names = frame.outcome, frame.name("group"), frame.name("period"), unit.name
        return over_time.crossover(
            frame.columns, *names, unit_names=unit.labels, inference=frame.inference(errors)
        )

    return Analysis(fit, ("outcome", "group", "period"), role_values("group"))
