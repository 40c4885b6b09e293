"""Binds a table to a study, and divides it as estimands need."""

from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from sclang import ir
from sclang.diagnostics.refusals import Refusal
from sclang.routines.findings import Each
from sclang.tables.expressions import columns_in, wanted_rows
from sclang.tables.observations import Observations
from sclang.tables.table import Table
from sclang.vocabulary import library


def read(table: Table, study: ir.Study) -> Any:
    assert study.data is not None
    table = replace(table, notes=dict(table.notes))
    table.require(columns_in(study))
    owner = ("design", study.design.name) if study.design else ("options", "synthesis")
    (binder,) = library.word(*owner).words("binds")
    return import_module(f"sclang.tables.{binder}").bind(wanted_rows(table, study.data), study)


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
    return replace(chosen, set_aside={}) if position else chosen
