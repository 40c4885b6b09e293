"""The propensity score: a main-effects logit, refused where it cannot support a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.groups.least_squares import Columns, Regressors
from sclang.estimators.groups.result import GroupError, listed

type Among = Literal["everyone", "treated"]

_MOST_STEPS = 60


@dataclass(frozen=True)
class Propensity:
    """`covariates` is columns by rows. `basis` is orthonormal, and spans them and a constant."""

    group: str
    names: tuple[str, ...]
    treated: Mask
    covariates: Floats
    basis: Floats
    coefficients: Floats
    log_odds: Floats
    score: Floats

    @property
    def deviance(self) -> float:
        return 2 * _loss(np.where(self.treated, self.log_odds, -self.log_odds))


def arms(columns: Columns, group: str) -> Mask:
    """Which rows are treated."""
    values = columns[group]
    treated = values == 1
    if not (treated | (values == 0)).all():
        raise GroupError(
            f"`{group}` has values other than treatment (1) and control (0). Say which group "
            "each belongs to, or leave out those rows."
        )
    for arm, count in (("treated", treated.sum()), ("control", (~treated).sum())):
        if count < 2:
            raise GroupError(
                f"`{group}` has {'only one' if count else 'no'} {arm} row, and a comparison needs "
                "two or more in each arm. Check the groups' labels, and any rows left out."
            )
    return treated


def fit_propensity(columns: Columns, group: str, covariates: Sequence[str]) -> Propensity:
    treated = arms(columns, group)
    if not covariates:
        raise GroupError(
            f"No covariates are given, so there is nothing to balance between the arms of "
            f"`{group}`. Name the columns that affect both the treatment and the outcome."
        )
    regressors = Regressors({name: columns[name] for name in covariates})
    names = regressors.names[1:]
    matrix = np.array([columns[name] for name in names], dtype=float)
    in_basis = _maximum(regressors.basis, treated)
    if in_basis is None:
        raise _separation(group, dict(zip(names, matrix, strict=True)), treated)
    coefficients = regressors.to_model @ in_basis
    # Column by column, for a matrix product may round equal rows differently and so split ties.
    log_odds = np.full(len(treated), in_basis @ regressors.basis.mean(axis=1))
    for slope, column in zip(coefficients[1:], matrix, strict=True):
        log_odds += slope * (column - column.mean())
    # Equal odds from different covariates must tie too, however the sums were rounded.
    log_odds = log_odds.round(11)
    score = special.expit(log_odds)
    return Propensity(
        group, names, treated, matrix, regressors.basis, coefficients, log_odds, score
    )


def _loss(margin: Floats) -> float:
    return float((np.log1p(np.exp(-np.abs(margin))) - np.minimum(margin, 0)).sum())


def _maximum(basis: Floats, treated: Mask) -> Floats | None:
    """Newton's method for the logit. None if the likelihood rises without end: separation."""
    signed = basis * np.where(treated, 1.0, -1.0)
    coefficients, margin = np.zeros(len(basis)), np.zeros(len(treated))
    loss = _loss(margin)
    for _ in range(_MOST_STEPS):
        miss = 1 / (1 + np.exp(np.minimum(margin, 700)))
        scaled = signed * np.sqrt(miss * (1 - miss))
        try:
            step = np.linalg.solve(scaled @ scaled.T, signed @ miss)
        except np.linalg.LinAlgError:
            return None
        change = step @ signed
        least, most = change.min(), change.max()
        if max(-least, most) < 1e-6:
            return coefficients + step
        # A direction that fits no row worse can be followed for ever.
        if least > -1e-9 * most or margin.min() > 0:
            return None
        while (lower := _loss(margin + change)) > loss * (1 + 1e-12):
            step, change = step / 2, change / 2
        coefficients, margin, loss = coefficients + step, margin + change, lower
    return None


def _separation(group: str, covariates: dict[str, Floats], treated: Mask) -> GroupError:
    """Names columns that separate the arms, none of which can be spared."""
    for name, values in covariates.items():
        ones, zeros = values[treated], values[~treated]
        if ones.min() > zeros.max() or zeros.min() > ones.max():
            return GroupError(
                f"The arms of `{group}` have no overlap in `{name}`: treated rows run from "
                f"{ones.min():g} to {ones.max():g} and controls from {zeros.min():g} to "
                f"{zeros.max():g}. Find comparable controls or, if a cutoff on `{name}` assigned "
                "the treatment, use a discontinuity design."
            )
    for name in list(covariates):
        others = {other: values for other, values in covariates.items() if other != name}
        if others and _maximum(Regressors(others).basis, treated) is None:
            covariates = others
    return GroupError(
        f"Some values of {listed(covariates)} occur in only one arm of `{group}` (perfect "
        "separation), so those rows have nobody to be compared with. Leave out those rows, merge "
        "rare categories, or use fewer covariates."
    )
