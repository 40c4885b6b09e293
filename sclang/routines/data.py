"""Divides a study's data as estimands need."""

from dataclasses import replace
from typing import Any

import numpy as np

from sclang import ir
from sclang.diagnostics.refusals import Refusal
from sclang.routines.findings import Each
from sclang.tables.observations import Observations


def studies(observations: Observations) -> Each:
    faulty = {unit: Refusal(*faults) for unit, faults in observations.set_aside.items()}
    return Each(observations.splits() | faulty)


def recorded_by(observations: Any, recording: ir.Call) -> Any:
    """The series with one procedure. Studies that were set aside go with the first procedure."""
    if not isinstance(observations, Observations):  # Interval records choose their own.
        return observations
    measurement = observations.measurement
    position = measurement.procedures.index(recording)
    chosen = observations.select(np.flatnonzero(measurement.procedure == position))
    return replace(chosen, whole=observations, set_aside={} if position else chosen.set_aside)
