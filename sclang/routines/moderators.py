"""Columns of the data that have one value for each effect."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sclang import ir
from sclang.diagnostics import SpecError, pooling
from sclang.estimators.arrays import Floats, Integers
from sclang.ir.labels import label_key, label_text
from sclang.routines.findings import Answer, Findings
from sclang.tables.covariates import Covariate, read_covariate
from sclang.tables.labels import natural_order
from sclang.tables.table import Table
from sclang.tables.units import Unit


def read_moderator(parts: Answer, column: ir.Column, as_labels: bool) -> Covariate:
    """NaN for an effect that has none. If any study's column has labels, all are labels."""
    read = [_of_findings(part, column) for part in parts]
    if not as_labels and not any(own.labels for own in read):
        return Covariate(column.name, np.concatenate([own.values for own in read]), [])
    texts = [
        None if value != value else own.labels[int(value)] if own.labels else label_text(value)
        for own in read
        for value in own.values.tolist()
    ]
    keys = {text: label_key(text) for text in dict.fromkeys(texts) if text is not None}
    names = {keys[text]: text for text in sorted(keys, key=lambda t: (natural_order(keys[t]), t))}
    places = {key: at for at, key in enumerate(names)}
    codes = [np.nan if text is None else places[keys[text]] for text in texts]
    return Covariate(column.name, np.array(codes, float), list(names.values()))


def _of_findings(findings: Findings, column: ir.Column) -> Covariate:
    if findings.refusal:
        return Covariate(column.name, np.full(1, np.nan), [])
    if findings.origin is None:
        raise SpecError(pooling.no_moderator(column.span, column.name))
    table, owners, treated = findings.origin()
    found = read_covariate(replace(table, notes={}), column, filled=False)
    if treated is None:
        return found._replace(values=per_unit(found.values, table, owners, findings.units, column))
    # A column such as the kind or dose of treatment has another value in baseline.
    baseline, treatment = (
        per_unit(np.where(rows, found.values, np.nan), table, owners, findings.units, column)
        for rows in (~treated, treated)
    )
    return found._replace(values=np.where(np.isnan(treatment), baseline, treatment))


def per_unit(
    values: Floats, table: Table, owners: Integers, units: Sequence[Unit], column: ir.Column
) -> Floats:
    """The one value that each unit's rows have. People often give it on the first row alone."""
    known = ~np.isnan(values)
    found = np.full(len(units), np.nan)
    found[owners[known]] = values[known]
    if (differs := known & (values != found[owners])).any():
        unit = str(units[owners[differs][0]])
        raise SpecError(pooling.varying_moderator(column.span, table.place(differs, column), unit))
    return found
