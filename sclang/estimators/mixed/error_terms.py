"""The errors' part in the information, at a cost linear in the length of a series."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.mixed.differences import stencil
from sclang.estimators.mixed.errors import Errors

# The spacing of differences, as a share of a parameter's room. Slopes are good to ten digits.
_SPACING = 1e-5


class Expansion(NamedTuple):
    """For columns C, a precision W, and derivatives Vs, Vt of the covariance, unit by unit."""

    # C' W C
    products: Floats
    # C' W Vs W C
    first: Floats
    # C' W Vs W Vt W C
    second: Floats
    # tr(W Vs W Vt), over all units
    traces: Floats

    def summed(self, add_units: Callable[[Floats], Floats]) -> Expansion:
        """The expansion of larger units."""
        products, first, second = map(add_units, self[:3])
        return Expansion(products, first, second, self.traces)


def expand_errors(errors: Errors, parameters: Floats, columns: Floats, curved: bool) -> Expansion:
    """The expansion of each series by the error variance, and then by each error parameter.

    With `curved`, the second derivatives of the covariance follow as further directions; only
    their traces against an ordinary direction (as the column index) have a meaning.
    """
    around, size = stencil(errors.size), errors.size
    spacing = _SPACING * errors.room(parameters)
    bands = errors.bands(parameters[:, None] + around.offsets[..., None] * spacing[:, None])
    centre = bands[..., 0, :]
    slopes = np.einsum("ap,kbtspm->kabtsm", around.gradient, bands) / spacing[:, None, None, None]
    # `dense` is the matrix that is not tridiagonal, and `sparse` the one that is.
    autoregressive = errors.correlation.inverse_is_tridiagonal
    dense, sparse = (0, 1) if autoregressive else (1, 0)
    sign = -1 if autoregressive else 1
    source = columns if autoregressive else _dense_times(centre[dense], columns)
    weighted = _tridiagonal_times(centre[sparse], columns) if autoregressive else source
    pushed = _tridiagonal_times(sign * slopes[sparse][:, None], source)
    covariance_slopes = np.concatenate([centre[:1], slopes[0]])
    if curved:
        bends = np.einsum("acp,kbtspm->kacbtsm", around.hessian, bands)
        bends /= (spacing[:, None] * spacing)[:, :, None, None, None]
        bent = _tridiagonal_times(sign * bends[sparse][:, :, None], source)
        if autoregressive:
            twice = _dense_times(centre[dense], pushed)
            twice = _tridiagonal_times(-slopes[sparse][:, None, None], twice)
            bent += twice + twice.swapaxes(0, 1)
        pushed = np.concatenate([pushed, bent.reshape(size * size, *source.shape)])
        covariance_slopes = np.concatenate(
            [covariance_slopes, bends[0].reshape(size * size, *centre.shape[1:])]
        )
    return _assemble(
        np.einsum("itsm,jtsm->ijsm", columns, weighted),
        np.einsum("itsm,ajtsm->aijsm", source, pushed),
        _whitened(centre[dense], pushed),
        _traces(errors, np.concatenate([centre[1:], -slopes[1]]), covariance_slopes),
    )


def _assemble(products: Floats, first: Floats, whitened: Floats, traces: Floats) -> Expansion:
    """Put the error variance first: its direction is the covariance itself."""
    first = np.concatenate([products[None], first])
    second = np.empty((len(first), *first.shape))
    second[0] = second[:, 0] = first
    second[1:, 1:] = np.einsum("aitsm,bjtsm->abijsm", whitened, whitened)
    return Expansion(products, first, second, traces)


def _traces(errors: Errors, precision_falls: Floats, covariance_slopes: Floats) -> Floats:
    """tr(W Vs W Vt) = -tr(dW/ds Vt), and one of the two is tridiagonal."""
    times_counted = np.multiply.outer((1, 2), errors.correlation.present)[..., None]
    size, members = len(covariance_slopes), covariance_slopes.shape[-1]
    traces = np.zeros((size, size, members))
    traces[: len(precision_falls)] = np.einsum(
        "abtsm,cbtsm->acm", precision_falls * times_counted, covariance_slopes
    )
    return traces


def _tridiagonal_times(bands: Floats, columns: Floats) -> Floats:
    left = bands[..., 1, 1:, :, :]
    product = bands[..., 0, :, :, :] * columns
    product[..., 1:, :, :] += left * columns[..., :-1, :, :]
    product[..., :-1, :, :] += left * columns[..., 1:, :, :]
    return product


def _markov(bands: Floats) -> tuple[Floats, Floats]:
    """The regression on the position before, and the innovation SD, that have these bands."""
    diagonal, left = bands
    regression = left[1:] / diagonal[:-1]
    innovation = diagonal.copy()
    innovation[1:] -= regression * left[1:]
    return regression, np.sqrt(innovation)


def _whitened(bands: Floats, columns: Floats) -> Floats:
    """L' x, where L L' is the matrix with these bands whose inverse is tridiagonal."""
    if not columns.size:
        return columns
    regression, deviation = _markov(bands)
    summed = columns.swapaxes(-3, 0).copy()
    later = summed[-1]
    for slope, here in zip(regression[::-1], summed[-2::-1], strict=True):
        here += slope * later
        later = here
    return summed.swapaxes(0, -3) * deviation


def _dense_times(bands: Floats, columns: Floats) -> Floats:
    """L L' x"""
    regression, deviation = _markov(bands)
    product = _whitened(bands, columns) * deviation
    for position, slope in enumerate(regression):
        product[..., position + 1, :, :] += slope * product[..., position, :, :]
    return product
