"""Puts outcomes on the scale that an effect size wants."""

from dataclasses import replace

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.tables.observations import Observations
from sclang.tables.recording import SIGNS

REFLECTED = "This compares the absence of the behaviour: 100% less each score."


def ratio(data: Observations) -> Observations:
    """Shares become proportions. Other scores stay as they are."""
    return _reflected(data, np.zeros(len(data.units), bool))


def absence(data: Observations) -> Observations:
    return _reflected(data, np.ones(len(data.units), bool))


def improving(data: Observations, toward: str) -> Observations:
    """Each series of shares, or its absence, whichever improves in that direction."""
    improvement = data.measurement.improvement
    against = (improvement == -SIGNS[toward]) & is_share(data)
    measurement = replace(
        data.measurement, improvement=np.where(against, -improvement, improvement)
    )
    reflected = _reflected(data, against).noting(REFLECTED, against[data.series])
    return replace(reflected, measurement=measurement)


def higher_is_better(data: Observations) -> Observations:
    improvement = data.measurement.improvement
    return _linear(data, np.zeros(len(improvement)), improvement)


def is_share(data: Observations) -> Mask:
    return np.isfinite(ceiling(data))


def ceiling(data: Observations) -> Floats:
    """Each series' highest possible score, as recorded; NaN if it is not a share."""
    measurement = data.measurement
    scales = [call.get("scale") for call in measurement.procedures]
    tops = np.array([{"proportion": 1, "percent": 100}.get(scale, np.nan) for scale in scales])
    own = tops[measurement.procedure]
    return np.where(np.isnan(own), measurement.settings["count"], own)


def resolution(data: Observations) -> Floats:
    """One over the smallest step of each series' score on the ratio scale; infinite if unknown."""
    measurement = data.measurement
    settings, found = measurement.settings, np.full(len(data.units), np.nan)
    for at, call in enumerate(measurement.procedures):
        if call.get("scale") == "per_minute":
            steps = settings["session"] / 60
        elif call.get("scale") == "count":
            steps = np.fmax(settings["count"], 1)
        else:
            steps = settings[
                {"continuous": "session", "trials": "count"}.get(call.name, "intervals")
            ]
        found = np.where(measurement.procedure == at, steps, found)
    return np.where(np.isnan(found), np.inf, found)


def _reflected(data: Observations, chosen: Mask) -> Observations:
    top = np.where(is_share(data), ceiling(data), 1.0)
    return _linear(data, chosen.astype(float), np.where(chosen, -top, top))


def _linear(data: Observations, offset: Floats, divisor: Floats) -> Observations:
    offset, divisor = offset[data.series], divisor[data.series]
    reported = data.reported and data.reported._replace(
        variance=data.reported.variance / divisor**2
    )
    outcomes = offset[:, None] + data.outcomes / divisor[:, None]
    return replace(data, outcomes=outcomes, reported=reported)
