"""Serially dependent variation in a stream from session to session (section 6.2)."""

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.streams.refusals import StreamError, require_not_negative


def latent_ar1(
    rng: np.random.Generator, times: Floats, variance: float, autocorrelation: float, batch: int
) -> Floats:
    """Stationary normal deviations of one series, as (session, batch), with times in any order.

    Sessions that are `gap` apart have the correlation `autocorrelation ** gap`.
    """
    require_not_negative(variance, "The variance between sessions")
    if not -1 <= autocorrelation <= 1:
        raise StreamError(
            f"An autocorrelation must lie between -1 and 1, but it is {autocorrelation:g}."
        )
    order = np.argsort(times, kind="stable")
    gaps = np.diff(np.asarray(times, dtype=float)[order])
    if autocorrelation < 0:
        if not np.allclose(gaps, np.round(gaps), rtol=0, atol=1e-8):
            raise StreamError(
                "A negative autocorrelation has no meaning between sessions that are a fraction "
                "of a time step apart. Number the sessions with whole numbers."
            )
        gaps = np.round(gaps)
    deviations = rng.standard_normal((len(order), batch))
    for earlier, later, kept in zip(order[:-1], order[1:], autocorrelation**gaps, strict=True):
        deviations[later] = kept * deviations[earlier] + np.sqrt(1 - kept**2) * deviations[later]
    return np.sqrt(variance) * deviations
