"""Least squares with a coefficient per case for each random term, and the covariance it implies.

The covariance is a working model: it sets standard errors and degrees of freedom, and neither the
numerator nor the total variance depends on it.
"""

from dataclasses import dataclass

import numpy as np

from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.between_case.moments_covariance import (
    LARGEST_AUTOCORRELATION,
    correlations,
    lag_sums,
)
from sclang.estimators.between_case.moments_layout import MomentLayoutError, Obstacle, Runs

_RANK_TOLERANCE = 1e-9


def column_lengths(columns: Floats) -> Floats:
    """Divisors that put columns on one scale, so that ranks do not depend on units."""
    lengths = np.linalg.norm(columns, axis=0)
    return np.where(lengths > 0, lengths, 1.0)


def decomposed(columns: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis, and the pseudo-inverse, for columns of at most unit length."""
    left, singular, right = np.linalg.svd(columns, full_matrices=False)
    kept = singular > _RANK_TOLERANCE
    return left[:, kept], right[kept].T / singular[kept] @ left[:, kept].T


def reproduces(weights: Floats, columns: Floats, target: Floats) -> bool:
    """Whether these weights estimate the target combination of coefficients without bias."""
    return bool(np.linalg.norm(weights @ columns - target) <= 1e-6 * np.linalg.norm(target))


@dataclass(frozen=True)
class CaseRegression:
    """`coefficients` @ y estimates the fixed terms; `own` gives each case's random coefficients."""

    cases: Runs
    fixed: Floats
    random: Floats
    own: Floats
    coefficients: Floats
    between_df: int

    @classmethod
    def of(cls, cases: Runs, fixed: Floats, random: Floats) -> CaseRegression:
        """Fit within cases what can be fitted there, and the rest to the cases' coefficients."""
        terms = random.shape[1]
        fits = [decomposed(block) for block in np.split(random, cases.starts[1:])]
        short = tuple(case for case, (basis, _) in enumerate(fits) if basis.shape[1] < terms)
        if short:
            raise MomentLayoutError(Obstacle.SHORT_SERIES, short)
        own = np.vstack([inverse.T for _, inverse in fits])
        absorbed = _by_case(cases, own, fixed)
        varying = fixed - np.einsum("rq,rqp->rp", random, absorbed[cases.label])
        within = decomposed(varying)[1]
        unresolved = np.eye(fixed.shape[1]) - within @ varying
        basis, inverse = decomposed(np.vstack(list(absorbed)) @ unresolved)
        by_row = inverse.reshape(-1, len(cases.sizes), terms)[:, cases.label]
        between = np.einsum("prq,rq->pr", by_row, own)
        coefficients = within + between - between @ fixed @ within
        between_df = max(len(cases.sizes) - max(-(-basis.shape[1] // terms), 1), 1)
        return cls(cases, fixed, random, own, coefficients, between_df)

    def case_covariance(self, outcomes: Floats) -> Floats:
        """The sample covariance of the cases' own coefficients: terms by terms by batch."""
        residuals = outcomes - self.fixed @ (self.coefficients @ outcomes)
        deviations = _by_case(self.cases, self.own, residuals)
        return np.einsum("iab,icb->acb", deviations, deviations) / self.between_df


@dataclass(frozen=True)
class WorkingCovariance:
    """Random-term covariance (flattened, by batch), and the errors' variance and correlation."""

    random: Floats
    within_variance: Floats
    autocorrelation: Floats
    residual_variance: Floats


def working_covariance(
    regression: CaseRegression, clock: Integers, outcomes: Floats, errors: str
) -> WorkingCovariance:
    """The cases' coefficients vary by T plus their sampling error; T is kept semidefinite."""
    cases, own = regression.cases, regression.own
    residual_variance, within, phi = _error_moments(regression, clock, outcomes, errors)
    noise = lag_sums(cases, clock, lambda first, second: list(products(own, first, second).T))
    sampling = within * (noise.sums @ correlations(errors, phi, noise.lags)) / len(cases.sizes)
    observed = regression.case_covariance(outcomes)
    excess = np.nan_to_num(observed - sampling.reshape(observed.shape), posinf=0, neginf=0)
    values, vectors = np.linalg.eigh(excess.T)
    random = np.einsum("bak,bk,bck->acb", vectors, np.maximum(values, 0), vectors)
    return WorkingCovariance(random.reshape(sampling.shape), within, phi, residual_variance)


def products(columns: Floats, first: Integers, second: Integers) -> Floats:
    """For each pair of rows, the symmetric part of their outer product, flattened."""
    outer = columns[first][:, :, None] * columns[second][:, None, :]
    return (outer + outer.transpose(0, 2, 1)).reshape(len(first), -1) / 2


def _by_case(cases: Runs, weights: Floats, values: Floats) -> Floats:
    """Each case's weights' values: cases by weights by values."""
    return np.stack(
        [np.add.reduceat(column[:, None] * values, cases.starts) for column in weights.T], axis=1
    )


def _error_moments(
    regression: CaseRegression, clock: Integers, outcomes: Floats, errors: str
) -> tuple[Floats, Floats, Floats]:
    """The residuals' mean square, and the error variance and autocorrelation that it implies.

    Each case is fitted alone. Detrending short series biases their autocorrelation badly, so the
    squares and successive products of the residuals are matched to their exact expectations.
    """
    cases = regression.cases
    basis, correction = _case_bases(cases, np.hstack([regression.fixed, regression.random]))
    if (basis**2).sum() > len(basis) - 0.5:
        raise MomentLayoutError(Obstacle.SHORT_SERIES)
    residuals = outcomes.copy()
    for column in basis.T[:, :, None]:
        residuals -= column * np.add.reduceat(column * outcomes, cases.starts)[cases.label]
    squares = (residuals**2).sum(axis=0)

    def entries(first: Integers, second: Integers) -> list[Floats]:
        early, late = basis[first], basis[second]
        crossed = (correction[first] * late + early * correction[second]).sum(axis=1)
        return [(first == second) - (early * late).sum(axis=1), (first + 1 == second) / 2 + crossed]

    expected = lag_sums(cases, clock, entries)
    phi = np.zeros(outcomes.shape[1])
    if errors != "independent":
        limit = LARGEST_AUTOCORRELATION if errors == "ar1" else 0.5
        grid = limit * np.arange(-100, 101) / 100
        on_squares, on_products = expected.sums @ correlations(errors, grid, expected.lags)
        linked = cases.label[1:] == cases.label[:-1]
        observed = linked @ (residuals[1:] * residuals[:-1]) / squares
        phi = _inverted(grid, on_products / on_squares, observed)
    within = squares / (expected.sums[0] @ correlations(errors, phi, expected.lags))
    return squares / len(basis), within, phi


def _case_bases(cases: Runs, columns: Floats) -> tuple[Floats, Floats]:
    """Each case's orthonormal basis U, and C such that QLQ = L + CU' + UC'.

    Q = I - UU' makes residuals, and e'Le is the sum of their successive products.
    """
    bases, corrections = np.zeros_like(columns), np.zeros_like(columns)
    for start, size in zip(cases.starts, cases.sizes, strict=True):
        rows = slice(start, start + size)
        basis = decomposed(columns[rows])[0]
        neighbours = np.zeros_like(basis)
        neighbours[1:] += basis[:-1] / 2
        neighbours[:-1] += basis[1:] / 2
        bases[rows, : basis.shape[1]] = basis
        corrections[rows, : basis.shape[1]] = basis @ (basis.T @ neighbours) / 2 - neighbours
    return bases, corrections


def _inverted(grid: Floats, curve: Floats, observed: Floats) -> Floats:
    """Invert the stretch of the curve that rises through the middle of the grid."""
    middle = len(grid) // 2
    stalls = np.flatnonzero(np.diff(curve) <= 1e-12)
    rising = slice(
        stalls[stalls < middle].max(initial=-1) + 1,
        stalls[stalls >= middle].min(initial=len(grid)) + 1,
    )
    return np.interp(observed, curve[rising], grid[rising])
