"""Binds a table to a study, and divides it as estimands need."""

from dataclasses import replace

import numpy as np

from sclang import ir
from sclang.diagnostics.refusals import Refusal
from sclang.routines.findings import Each
from sclang.tables.estimates import Estimates, bind_estimates
from sclang.tables.expressions import columns_in, wanted_rows
from sclang.tables.observations import Observations
from sclang.tables.single_case import bind_observations
from sclang.tables.table import Table


def read(table: Table, study: ir.Study) -> Observations | Estimates:
    assert study.data is not None
    table = replace(table, notes=dict(table.notes))
    table.require(columns_in(study))
    bind = bind_estimates if study.keyword == "synthesis" else bind_observations
    return bind(wanted_rows(table, study.data), study)


def studies(observations: Observations) -> Each:
    faulty = {unit: Refusal(*faults) for unit, faults in observations.set_aside.items()}
    return Each(observations.splits() | faulty)


def recorded_by(observations: Observations, recording: ir.Call) -> Observations:
    """The series with one procedure. Studies that were set aside go with the first procedure."""
    measurement = observations.measurement
    position = measurement.procedures.index(recording)
    chosen = observations.select(np.flatnonzero(measurement.procedure == position))
    return replace(chosen, set_aside={}) if position else chosen
