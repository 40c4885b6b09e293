"""The effects that the Anderson-Rubin test accepts, a valid set however weak the instruments."""

from itertools import pairwise

import numpy as np
from scipy import special

from sclang.estimators.arrays import Floats
from sclang.estimators.groups.least_squares import LinearFit


def accepted_shifts(
    structural: LinearFit, first: LinearFit, count: int, df: float, confidence: float
) -> list[tuple[float, float]] | None:
    """Intervals of t for which the instruments do not predict (residual - t exposure).

    The fits are of the structural residual and of the exposure, on covariates and then `count`
    instruments. The answer is None where the instruments' covariance cannot be estimated.
    """
    to_model = first.regressors.to_model[-count:, -count:]
    both = np.linalg.solve(
        to_model, np.column_stack([structural.coefficients[-count:], first.coefficients[-count:]])
    )
    if first.regressors.se == "classical":
        residuals = np.array([structural.residuals, first.residuals])
        covariance = np.kron(residuals @ residuals.T / first.residual_df, np.eye(count))
    else:
        scores = np.concatenate([structural.scores[-count:], first.scores[-count:]])
        covariance = scores @ scores.T
    roots = np.linalg.eigvalsh(covariance[:count, :count])
    if roots[0] <= 1e-12 * roots[-1]:
        return None
    slopes = both.T.ravel()
    form = count * special.fdtri(count, df, confidence) * covariance - np.outer(slopes, slopes)
    constant, square = form[:count, :count], form[count:, count:]
    linear = -form[:count, count:] - form[count:, :count]
    # g'V^-1 g <= c exactly where cV - gg' has no negative eigenvalue. It is quadratic in t, so
    # the ends are eigenvalues of a companion matrix, here in 1/t and in a natural unit.
    unit = np.sqrt(np.abs(constant).max() / np.abs(square).max())
    companion = np.eye(2 * count, k=count)
    companion[count:] = -np.linalg.solve(constant, np.hstack([square * unit**2, linear * unit]))
    inverses = np.linalg.eigvals(companion)
    real = inverses.real[(np.abs(inverses.imag) < 1e-9) & (np.abs(inverses) > 1e-9)]
    ends = [-np.inf, *np.sort(unit / real).tolist(), np.inf]
    pieces: list[tuple[float, float]] = []
    for low, high in pairwise(ends):
        inside = unit * np.tan((np.arctan(low / unit) + np.arctan(high / unit)) / 2)
        matrix: Floats = constant + inside * linear + inside**2 * square
        if np.linalg.eigvalsh(matrix)[0] >= 0:
            joins = bool(pieces) and pieces[-1][1] == low
            pieces.append((pieces.pop()[0] if joins else low, high))
    return pieces
