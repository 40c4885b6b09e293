"""Weighting, subclasses and matching, and what hidden bias would do to a comparison."""

from typing import Any

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate
from sclang.estimators.groups import matching
from sclang.estimators.groups.inputs import numbers, probe
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupError, GroupFit, Key, cautioned, figure
from sclang.routines.groups.analyses import Analysis, Sketches, noted, role_values
from sclang.routines.groups.frames import ADJUSTERS, TREATMENT, Frame
from sclang.tables.units import Unit
lazy from sclang.routines.exhibits import groups

# The adjustment, whom the effect is among, the number of subclasses, and the distance.
type Balancing = tuple[Any, Any, float | None, Any]

ALPHA = 0.05
INDEPENDENT_ROWS = "This takes the rows to be independent, and so ignores their clusters."
_PAIR_ROLES = ("outcome", "group", "difference")
_TESTS = {"signed_rank": "signed-rank", "pratt": "Pratt's signed-rank", "sign": "exact sign"}


def balanced(balancing: Balancing, confidence: float) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        names = frame.outcome, frame.name("group"), frame.adjusters
        return balance(frame.columns, names, frame.cluster, balancing, confidence)

    def model(frame: Frame) -> Columns:
        return numbers(frame.columns, *frame.adjusters)

    redrawn = None if balancing[0] == "weighting" else model
    return Analysis(
        fit,
        ("outcome", "group", *ADJUSTERS),
        role_values("group"),
        model=redrawn,
        sketches=balance_plots,
    )


def balance_plots(unit: Unit, _: Frame, fit: GroupFit) -> Sketches:
    return groups.balance(unit, fit)


def balance(
    columns: Columns,
    names: tuple[str, str, list[str]],
    cluster: str | None,
    balancing: Balancing,
    confidence: float,
) -> matching.AdjustedFit:
    """`names` are the outcome, the group and the covariates."""
    adjust, among, subclasses, distance = balancing
    numbers(columns, *names[:2], *names[2])  # Refuses a column that has two roles.
    shared: dict[str, Any] = {
        "among": among,
        "cluster": columns[cluster] if cluster else None,
        "confidence": confidence,
    }
    if adjust == "weighting":
        return matching.weighting(columns, *names, **shared)
    if subclasses is not None:
        return matching.subclassification(columns, *names, subclasses=int(subclasses), **shared)
    return matching.matching(columns, *names, algorithm=adjust, distance=distance, **shared)


def pairs(confidence: float) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        differences, notes = _pair_differences(frame)
        found = matching.matched_pairs({frame.outcome: differences}, frame.outcome, confidence)
        return noted(found, *notes)

    def cause(frame: Frame) -> Floats:
        return frame.values("group") if frame.has("group") else np.ones(frame.kept.sum())

    return Analysis(fit, _PAIR_ROLES, cause)


def _pair_differences(frame: Frame) -> tuple[Floats, list[str]]:
    if frame.has("difference"):
        return frame.values("difference"), []
    pair, signs = frame.codes("pair"), 2 * frame.values("group") - 1
    sizes = np.bincount(pair)
    differences = np.bincount(pair, signs * frame.values("outcome"))[sizes == 2].astype(float)
    if not len(differences):
        raise GroupError(
            f"No `{frame.name('pair')}` has an outcome in both groups. Give the two rows of a pair "
            "the same label."
        )
    alone = np.count_nonzero(sizes == 1)
    return differences, [f"Pairs left out for having only one outcome: {alone:,}."] * bool(alone)


def rosenbaum(
    gamma: float, test: Any, alternative: str, matched_by: tuple[Any, Any] | None
) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        method = f"Rosenbaum's bound, {_TESTS[test]} test that treated outcomes are {alternative}"
        if matched_by is None:
            differences, notes = _pair_differences(frame)
        else:
            algorithm, distance = matched_by
            names = frame.outcome, frame.name("group"), frame.adjusters
            differences = matching.matched_differences(
                frame.columns, *names, algorithm=algorithm, distance=distance
            )
            notes = [INDEPENDENT_ROWS] * bool(frame.cluster)
            method += f"; {algorithm} matching on {distance} distance"
        if alternative == "less":
            differences = -differences
        largest = matching.rosenbaum_bound(differences, gamma, test)
        if matching.rosenbaum_bound(differences, 1, test) > 0.5:
            other = "greater" if alternative == "less" else "less"
            notes = [
                *notes,
                f"This tests whether treated outcomes are {alternative}, but they tend to be "
                f"{other}. If that is the effect in question, add `alternative = {other}`.",
            ]
        critical = cautioned(
            figure(matching.critical_gamma(differences, ALPHA)),
            f"The gamma at which the signed-rank bound reaches {ALPHA}, or 1 if it starts above.",
        )
        supporting: dict[Key, Estimate] = {
            ("critical_gamma", None): critical,
            ("nonzero_pairs", None): figure(np.count_nonzero(differences)),
        }
        return noted(GroupFit(figure(largest, largest), supporting, method), *notes)

    roles = (*_PAIR_ROLES, *ADJUSTERS)
    return Analysis(fit, roles, true_value=lambda _: np.nan)


def robustness(confidence: float) -> Analysis:
    def fit(frame: Frame) -> GroupFit:
        found = _robustness(frame, confidence)
        supporting = {("coefficient", frame.name(TREATMENT)): found.effect, **found.supporting}
        value = supporting.pop(("robustness_value", None))
        notes = (INDEPENDENT_ROWS,) * bool(frame.cluster)
        return GroupFit(value, supporting, found.method, notes=notes)

    return Analysis(fit, ("outcome", TREATMENT, *ADJUSTERS))


def robustness_probe(frame: Frame, confidence: float) -> dict[Key, Estimate]:
    key = "robustness_value", None
    return {key: probe(lambda: _robustness(frame, confidence).supporting[key])}


def _robustness(frame: Frame, confidence: float) -> GroupFit:
    names = frame.outcome, frame.name(TREATMENT)
    columns = numbers(frame.columns, *names, *frame.adjusters)
    return matching.robustness_value(columns, *names, frame.adjusters, confidence)
