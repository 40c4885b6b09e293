"""The data of a group design, with each role read and coded."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Diagnostic, Log, SpecError, groups, names
from sclang.diagnostics.phrases import listing
from sclang.ir.spelling import spell
from sclang.syntax.explaining import EXAMPLES
from sclang.tables import expressions, group_layouts
from sclang.tables.covariates import Covariate, read_covariate
from sclang.tables.labels import BLANK, Labels, read_filled_labels, read_labels
from sclang.tables.phases import read_phases
from sclang.tables.recording import SIGNS, per_series
from sclang.tables.splits import numbers_by_split
from sclang.tables.table import Table
from sclang.tables.units import SPLITS, Grouping, Unit, group_rows

# Each role's columns. The group is 1 if treated, and a listed period is 1 if after.
type Variables = dict[str, tuple[Covariate, ...]]

IDENTIFIERS = ("cluster", "unit", "pair")
_COUPLED = {"matched_pairs": "pair", "crossover": "unit"}
_NO_AND_YES = ("no", "n", "false"), ("yes", "y", "true")


@dataclass(frozen=True, eq=False)
class GroupData:
    """`variables` have a value for each row of `table`, and `improvement` one for each split.

    Rows with missing values stay, because each analysis needs columns of its own.
    """

    study: ir.Study
    table: Table
    variables: Variables
    grouping: Grouping
    improvement: NDArray[np.float64]
    set_aside: dict[Unit, tuple[Diagnostic, ...]] = field(default_factory=dict)

    @property
    def unit(self) -> Unit:
        return self.grouping.units[0]

    @property
    def outcome_role(self) -> str:
        return "difference" if "difference" in self.variables else "outcome"

    @property
    def outcomes(self) -> NDArray[np.float64]:
        return self.variables[self.outcome_role][0].values

    def notes(self) -> tuple[str, ...]:
        return tuple(self.table.notes)

    def splits(self) -> dict[Unit, GroupData]:
        """The studies and measures that are analysed apart."""
        units, codes, _ = self.grouping
        if len(units) == 1:
            return {self.unit: self}
        parts = np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1])
        return {
            unit: GroupData(
                self.study,
                self.table.take(rows),
                taken(self.variables, rows),
                Grouping([unit], np.zeros(len(rows), np.intp), []),
                self.improvement[at : at + 1],
            )
            for at, (unit, rows) in enumerate(zip(units, parts, strict=True))
        }


def taken(variables: Variables, rows: NDArray[Any]) -> Variables:
    return {
        role: tuple(Covariate(own.name, own.values[rows], own.labels) for own in columns)
        for role, columns in variables.items()
    }


def bind(table: Table, study: ir.Study) -> GroupData:
    assert study.data is not None
    if study.has("group") and not study.groups:
        span, example = study.role("group").span, EXAMPLES["groups"]
        raise SpecError(names.missing_statement(span, "the role `group`", "groups", example))
    table, variables = _read_sides(table, study)
    log = Log()
    for role in study.data.roles:
        if role.name not in (*variables, *SPLITS):
            with log.catching():
                variables[role.name] = _read_role(table, study, role)
    with log.catching():
        grouping = group_rows(table, study, SPLITS)
        directions, chosen = per_series(table, study.improvement, "improvement", grouping)
    log.raise_if_failed()
    if variables.keys() >= {"unit", "cluster"}:
        variables["unit"] = (_nested(variables["unit"][0], variables["cluster"][0]),)
    if study.groups and not variables.keys() & {"group", "exposure"}:
        table.note("`groups` has no effect, because `data` has no role `group`.")
    signs = np.array([SIGNS[name] for name in directions])[chosen]
    data = GroupData(study, table, variables, grouping, signs)
    data = replace(data, set_aside=group_layouts.faults(data))
    _account(data)
    return data


def _account(data: GroupData) -> None:
    """Every result needs the outcome. Which other columns it needs is its own affair."""
    table, variables = data.table, data.variables
    faulty = np.array([unit in data.set_aside for unit in data.grouping.units])
    table.set_aside(faulty[data.grouping.codes], "unusable", f"faults in {listing(data.set_aside)}")
    if data.outcome_role not in variables:
        return
    unobserved = np.isnan(data.outcomes)
    table.set_aside(unobserved, "missing", f"no {data.outcome_role}")
    for role, columns in variables.items():
        for own in columns if role != data.outcome_role else ():
            table.lacks(np.isnan(own.values), f"`{own.name}`")
    assert data.study.design is not None
    if (role := _COUPLED.get(data.study.design.name, "")) in variables:
        (link,) = variables[role]
        codes = data.grouping.codes * len(link.labels) + link.values.astype(np.intp)
        _, codes = np.unique(codes, return_inverse=True)
        table.lacks(np.bincount(codes, ~unobserved)[codes] < 2, f"other outcome of its {role}")


def _read_sides(table: Table, study: ir.Study) -> tuple[Table, Variables]:
    """The rows that are not ignored, with their groups and periods."""
    variables: Variables = {}
    for role, sides in (("group", study.groups), ("period", study.periods)):
        if sides and study.has(role):
            kept, found = read_phases(table, study, role)
            if len(kept) < len(table):
                variables = taken(variables, np.isin(table.rows, kept.rows))
            table, name = kept, _name(study.role(role).value)
            variables[role] = (Covariate(name, found.treated.astype(float), []),)
            if role == "period":
                times = _times(Labels(found.labels, found.condition, []), sides)
                variables["time"] = (Covariate(f"time of {name}", times, []),)
    return table, variables


def _times(labels: Labels, sides: tuple[ir.Binding, ...]) -> NDArray[np.float64]:
    """Periods that are numbers are their own times; others are in the order listed."""
    listed: list[Any] = [*side.value.items for side in sides[:2]]  # type: ignore[union-attr]
    places = labels.recode([[label] for label in listed])
    numbered = all(isinstance(label, float) for label in listed)
    return np.array(listed)[places] if numbered else places.astype(float)


def _read_role(table: Table, study: ir.Study, role: ir.Binding) -> tuple[Covariate, ...]:
    value: Any = role.value
    if role.name in IDENTIFIERS:
        return (_coded(value, read_filled_labels(table, value, role.name)),)
    if role.name == "categories":
        return tuple(_coded(column, read_labels(table, column)) for column in value.items)
    if isinstance(value, ir.Items):
        columns = expressions.columns_in(value)
        return tuple(read_covariate(table, column, filled=False) for column in columns)
    if role.name == "period":
        labels = read_filled_labels(table, value, "period")
        if (found := read_covariate(table, value)).labels:
            raise SpecError(
                groups.unordered_periods(role.span, table.place(column=value), labels.names)
            )
        return (found,)
    if role.name == "exposure" and isinstance(value, ir.Column):
        return (_exposure(table, study, value),)
    return (Covariate(_name(value), numbers_by_split(table, study, value), []),)


def _name(value: ir.Value) -> str:
    return value.name if isinstance(value, ir.Column) else spell(value).replace("`", "")


def _coded(column: ir.Column, labels: Labels) -> Covariate:
    return Covariate(
        column.name, np.where(labels.codes == BLANK, np.nan, labels.codes), labels.names
    )


def _exposure(table: Table, study: ir.Study, column: ir.Column) -> Covariate:
    found = read_covariate(table, column, filled=False)
    arms: list[Any] = [side.value.items for side in study.groups[:2]]  # type: ignore[union-attr]
    if not found.labels:
        return _as_groups(table, found, arms)
    labels = read_labels(table, column)
    for sides in (arms, _NO_AND_YES):
        codes = labels.recode(sides)
        if np.array_equal(codes == BLANK, labels.codes == BLANK):
            return _coded(column, Labels([], codes, []))
    raise SpecError(groups.unclear_exposure(column.span, table.place(column=column), labels.names))


def _as_groups(table: Table, exposure: Covariate, arms: list[Any]) -> Covariate:
    """Where groups have numbers for labels, such as 1 and 2, the exposure may use the same."""
    if not arms or arms == [(0,), (1,)] or any(isinstance(n, str) for arm in arms for n in arm):
        return exposure
    control, treated = (np.isin(exposure.values, arm) for arm in arms)
    blank = np.isnan(exposure.values)
    if not (control | treated | blank).all():
        return exposure
    table.note(f"The numbers in `{exposure.name}` are read as the labels that `groups` lists.")
    return exposure._replace(values=np.where(blank, np.nan, treated))


def _nested(inner: Covariate, outer: Covariate) -> Covariate:
    """A label is known within its cluster, so two schools may each have a pupil 1."""
    both, codes = np.unique(outer.values * len(inner.labels) + inner.values, return_inverse=True)
    labels = [inner.labels[at] for at in (both % len(inner.labels)).astype(int).tolist()]
    return Covariate(inner.name, codes.astype(float), labels)
