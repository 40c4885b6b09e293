"""The complete rows of the roles that one analysis needs, as the columns that estimators take."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import refusals
from sclang.diagnostics.phrases import code_list, counted, row_list
from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.groups.inputs import Inference
from sclang.estimators.groups.sandwich import numbered
from sclang.tables.covariates import Covariate
from sclang.tables.groups import IDENTIFIERS, Variables, taken
from sclang.tables.table import Table

# The kind of standard error, and the confidence.
type Errors = tuple[Any, float]
# A role, or several of which the first that the data have is used.
type Role = str | tuple[str, ...]

ADJUSTERS = ("pretest", "covariates", "categories", "outcome_instruments")
TREATMENT = ("group", "predictor")
PREDICTOR = ("predictor", "group")
MOST_LABELS = 1000
MOST_CELLS = 50_000_000


class Frame:
    """`columns` go by the names in the file, so that messages use them.

    `kept` marks the rows of `whole` that are complete. Unless `probing`, only the effect is wanted.
    """

    def __init__(
        self, study: ir.Study, whole: Variables, roles: Sequence[Role], probing: bool = True
    ) -> None:
        self.study, self.whole, self.probing, self._roles = study, whole, probing, roles
        present = [found for role in roles if (found := _first(whole, role))]
        self._blanks = {own.name: np.isnan(own.values) for role in present for own in whole[role]}
        self.kept: Mask = ~np.logical_or.reduce(list(self._blanks.values()))
        self.variables = {role: whole[role] for role in (*present, *IDENTIFIERS) if role in whole}
        if not self.kept.all():
            self.variables = taken(self.variables, self.kept)
        self.columns: dict[str, NDArray[Any]] = {}
        self._names = {role: self._add(role) for role in dict.fromkeys(present)}
        for role in (role for role in IDENTIFIERS if role in whole):
            # A column that is also a number in the model serves as its own labels.
            self.columns.setdefault(self.name(role), self.codes(role))

    def has(self, role: str) -> bool:
        return role in self.variables

    def name(self, role: Role) -> str:
        return self.variables[_first(self.variables, role) or ""][0].name

    def names(self, *roles: str) -> list[str]:
        """Each once, with a column for each label but the first."""
        return list(dict.fromkeys(*self._names.get(role, ()) for role in roles))

    def values(self, role: Role) -> Floats:
        return self.variables[_first(self.variables, role) or ""][0].values

    def codes(self, role: str) -> Integers:
        return self.values(role).astype(np.intp)

    @property
    def outcome(self) -> str:
        return self.name(("outcome", "difference"))

    @property
    def adjusters(self) -> list[str]:
        return self.names(*ADJUSTERS)

    @property
    def cluster(self) -> str | None:
        if self.has("cluster"):
            return self.name("cluster")
        repeats = self.has("unit") and np.bincount(self.codes("unit"), minlength=1).max() > 1
        return self.name("unit") if repeats else None

    def inference(self, errors: Errors) -> Inference:
        return Inference(errors[0], self.cluster, errors[1])

    def along_with(self, *roles: Role) -> Frame:
        """For a probe that needs more columns, whose blanks must not cost the effect its rows."""
        return Frame(self.study, self.whole, (*self._roles, *roles), self.probing)

    def left_out(self, table: Table) -> tuple[str, ...]:
        """A note of the incomplete rows, by arm, since unequal losses can bias a comparison."""
        if self.kept.all():
            return ()
        rows = table.place(~self.kept).rows
        lacking = code_list((name for name, own in self._blanks.items() if own.any()), "or")
        note = f"Left out for a missing {lacking}: {len(rows):,} of {counted(len(table), 'row')}"
        if "group" in self.whole:
            treated = int(self.whole["group"][0].values[~self.kept].sum())
            note += f", {treated:,} treated and {len(rows) - treated:,} control"
        return (f"{note} ({row_list(rows)}).",)

    def _add(self, role: str) -> list[str]:
        names: list[str] = []
        for variable in self.variables[role]:
            added = _indicators(variable) if variable.labels else {variable.name: variable.values}
            self.columns |= added
            names += added
        return names


def _first(variables: Variables, role: Role) -> str | None:
    return next(
        (own for own in ((role,) if isinstance(role, str) else role) if own in variables), None
    )


def _indicators(variable: Covariate) -> dict[str, Floats]:
    codes = variable.values.astype(np.intp)
    present = np.flatnonzero(np.bincount(codes)).tolist()
    if len(present) < 2:  # Estimators refuse a constant by its name.
        return {variable.name: np.zeros(len(codes))}
    if len(present) > (most := min(MOST_LABELS, MOST_CELLS // len(codes))):
        raise refusals.too_many_labels(variable.name, len(present), most)
    return {
        f"{variable.name}[{variable.labels[at]}]": (codes == at).astype(float) for at in present[1:]
    }


def cluster_means(codes: Integers, values: Floats) -> Floats:
    """For each row, the mean of its cluster."""
    codes = numbered(codes)
    return (np.bincount(codes, values) / np.bincount(codes))[codes]
