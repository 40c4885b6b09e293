"""A screen for the serial dependence that intervals for independent observations ignore."""

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask

AUTOCORRELATED = (
    "Neighbouring sessions are alike, as under autocorrelation or a trend that is not modelled, so "
    "the interval is probably too narrow. A pool of several studies allows for that."
)
# One-sided at 10%: series are short, and a miss costs more than a false alarm.
_CRITICAL = 1.2816


@np.errstate(all="ignore")
def autocorrelated(residuals: Floats, owners: Integers, treated: Mask, terms: int) -> Mask:
    """For each owner, whether successive residuals within its phases correlate positively.

    Rows are in order of owner and time. Fitting `terms` lowers the correlation by about terms / n.
    """
    counts = np.bincount(owners)
    follows = (owners[1:] == owners[:-1]) & (treated[1:] == treated[:-1])
    pairs = np.bincount(owners[1:], follows, len(counts))
    products = np.bincount(owners[1:], follows * residuals[1:] * residuals[:-1], len(counts))
    variance = np.bincount(owners, residuals**2) / counts
    correlation = products / pairs / variance + terms / (counts - terms)
    return (counts >= 4 * terms) & (correlation * np.sqrt(pairs) > _CRITICAL)
