"""Recursive path models with Wright's decomposition, and two-wave cross-lagged panels."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

import numpy as np
from scipy import special

from sclang.estimators.estimate import Estimate
from sclang.estimators.groups.inputs import ROBUST, Inference, numbers, rejects, varying
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.moments import Moments, Smooth, widening
from sclang.estimators.groups.result import (
    GroupError,
    GroupFit,
    Key,
    cautioned,
    figure,
    inferred,
    listed,
)

# Each outcome, and the columns with an arrow into it.
type Equations = Mapping[str, Sequence[str]]
type Arrows = Mapping[tuple[str, str], Smooth]

# Routes can double with each variable; beyond this many, only their sum is given.
_MOST_ROUTES = 64


def path_model(
    data: Columns,
    equations: Equations,
    cause: str,
    outcome: str,
    *,
    standardized: bool = False,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The total effect of `cause` on `outcome`, the sum over routes of products of slopes."""
    order = _causal_order(equations, cause, outcome)
    columns = {name: varying(name, column) for name, column in numbers(data, *order).items()}
    fits = {
        name: inference.regressors(data, numbers(columns, *parents)).fit(columns[name])
        for name, parents in equations.items()
        if parents
    }
    moments = Moments(columns, next(iter(fits.values())).regressors)
    supporting: dict[Key, Estimate] = {}
    arrows: dict[tuple[str, str], Smooth] = {}
    for name, fit in fits.items():
        for parent in equations[name]:
            arrow = moments.slope(name, parent, [p for p in equations[name] if p != parent])
            if standardized:
                arrow = moments.standardized(arrow, name, parent)
            arrow = arrows[parent, name] = arrow.widened(widening(fit, parent))
            supporting["coefficient", f"{parent} -> {name}"] = fit.infer(
                arrow.value, moments.variance(arrow), {parent: 1}, inference.confidence
            )
    slopes = list(supporting.values())
    df = min(float(slope.df[0]) for slope in slopes if slope.df is not None)
    unknown = any(slope.se is None or np.isnan(slope.se[0]) for slope in slopes)
    cautions = [*slope.cautions for slope in slopes]

    def estimated(quantity: Smooth) -> Estimate:
        if not quantity.gradient.any():
            return figure(quantity.value)
        se = np.nan if unknown else moments.variance(quantity) ** 0.5
        return inferred(quantity.value, se, inference.confidence, df)

    totals = {cause: moments.constant(1)}
    routes: dict[str, list[tuple[str, Smooth]] | None] = {cause: [(cause, totals[cause])]}
    for name in order[order.index(cause) + 1 :]:
        reached = [parent for parent in equations.get(name, ()) if parent in totals]
        totals[name] = sum((totals[p] * arrows[p, name] for p in reached), moments.constant(0))
        found = [
            (f"{route} -> {name}", product * arrows[parent, name])
            for parent in reached
            for route, product in routes[parent] or ()
        ]
        listable = len(found) <= _MOST_ROUTES and all(routes[p] is not None for p in reached)
        routes[name] = found if listable else None
    total = totals.get(outcome, moments.constant(0))
    direct = arrows.get((cause, outcome), moments.constant(0))
    supporting["direct", None] = estimated(direct)
    supporting["indirect", None] = estimated(total - direct)
    for route, product in routes.get(outcome) or ():
        supporting["route", route] = estimated(product)
    supporting |= _wright(
        moments, arrows, cause, outcome, standardized, fits[outcome].regressors.rows
    )
    if not total.gradient.any():
        cautions.append(f"No route leads from `{cause}` to `{outcome}`, so the model assumes zero.")
    if ("model_fit", None) in supporting and rejects(
        supporting["model_fit", None], inference.confidence
    ):
        cautions.append("The correlations contradict the arrows that the model leaves out.")
    effect = cautioned(estimated(total), *cautions)
    return GroupFit(effect, supporting, inference.describe("recursive path model"))


def _causal_order(equations: Equations, cause: str, outcome: str) -> list[str]:
    try:
        order = list(TopologicalSorter(equations).static_order())
    except CycleError as error:
        raise GroupError(
            f"The arrows among {listed(dict.fromkeys(error.args[1]))} form a loop, which a path "
            "model cannot estimate. Remove an arrow, or use simultaneous equations."
        ) from None
    if cause not in order or cause == outcome or not equations.get(outcome):
        raise GroupError(
            f"The model does not have `{outcome}` as an outcome and `{cause}` as another of its "
            "variables. Add their arrows, or ask about other columns."
        )
    return order


def _wright(
    moments: Moments, arrows: Arrows, cause: str, outcome: str, standardized: bool, rows: int
) -> dict[Key, Estimate]:
    """The correlation split by Wright's rules, and the test of the arrows left out."""
    spread = np.sqrt(moments.matrix.diagonal())
    observed = moments.matrix / spread / spread[:, None]
    size = len(observed)
    paths = np.zeros((size, size))
    exogenous = np.ones(size, dtype=bool)
    for (parent, child), arrow in arrows.items():
        i, j = moments.place[child], moments.place[parent]
        paths[i, j] = arrow.value * (1 if standardized else spread[j] / spread[i])
        exogenous[i] = False
    residual = np.eye(size) - paths
    reach, errors = np.linalg.inv(residual), residual @ observed @ residual.T
    own = np.diag(errors.diagonal())
    shared = (errors - own) * np.outer(exogenous, exogenous)
    implied = reach @ (own + shared) @ reach.T
    pair = moments.place[outcome], moments.place[cause]
    correlated = (reach @ shared @ reach.T)[pair]
    reverse = reach[pair[::-1]]
    parts = {
        "direct": paths[pair],
        "indirect": reach[pair] - paths[pair],
        "common_cause": implied[pair] - reach[pair] - reverse - correlated,
        "correlated_causes": correlated,
        "reverse": reverse,
        "unexplained": observed[pair] - implied[pair],
    }
    found: dict[Key, Estimate] = {("correlation", None): figure(observed[pair])}
    found |= {("correlation_part", name): figure(part) for name, part in parts.items()}
    free = int(exogenous.sum())
    omitted = size * (size - 1) // 2 - free * (free - 1) // 2 - len(arrows)
    if omitted and np.linalg.eigvalsh(observed)[0] > 1e-12:
        ratio = max(rows * (np.linalg.slogdet(implied)[1] - np.linalg.slogdet(observed)[1]), 0)
        found["model_fit", None] = figure(ratio, special.chdtrc(omitted, ratio), omitted)
    return found


def cross_lagged(
    data: Columns,
    outcome: tuple[str, str],
    predictor: tuple[str, str],
    *,
    inference: Inference = ROBUST,
) -> GroupFit:
    """The later outcome on the earlier predictor. Each pair names its earlier wave first."""
    columns = numbers(data, *predictor, *outcome)
    (x1, x2), (y1, y2) = predictor, outcome
    earlier = inference.regressors(data, {x1: columns[x1], y1: columns[y1]})
    fits = {name: earlier.fit(varying(name, columns[name])) for name in (x2, y2)}
    supporting: dict[Key, Estimate] = {
        ("coefficient", f"{parent} -> {name}"): fit.coefficient(parent, inference.confidence)
        for name, fit in fits.items()
        for parent in (x1, y1)
    }
    names, matrix = list(columns), np.corrcoef(list(columns.values()))
    for i, j in zip(*np.triu_indices(4, 1), strict=True):
        supporting["correlation", f"{names[i]}, {names[j]}"] = figure(matrix[i, j])
    caution = (
        "Cross-lagged figures do not show which variable causes which: unequal stability, "
        "measurement error or a lasting third variable can produce either pattern (Rogosa 1980)."
    )
    supporting["correlation_difference", None] = cautioned(
        figure(matrix[0, 3] - matrix[1, 2]), caution
    )
    lengths = (fits[x2].residual_squares * fits[y2].residual_squares) ** 0.5
    shared = fits[x2].residuals @ fits[y2].residuals
    supporting["residual_correlation", None] = figure(shared / lengths if lengths else np.nan)
    effect = cautioned(supporting["coefficient", f"{x1} -> {y2}"], caution)
    return GroupFit(effect, supporting, inference.describe("cross-lagged regression"))
