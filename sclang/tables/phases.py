"""The `phase` role: which rows are baseline, which are treatment, and which are set aside."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Log, data
from sclang.diagnostics.phrases import counted, listing, quoted_list
from sclang.ir.labels import label_text, show_label
from sclang.tables.labels import listed_groups, read_filled_labels, read_labels
from sclang.tables.table import Rows, Table

BASELINE, TREATMENT, IGNORED = range(3)


class Phases(NamedTuple):
    """`condition` is each row's place in `labels`."""

    treated: NDArray[np.bool_]
    condition: NDArray[np.intp]
    labels: list[str]

    def take(self, rows: Rows) -> Phases:
        return Phases(self.treated[rows], self.condition[rows], self.labels)


def read_phases(
    table: Table, study: ir.Study, noun: str = "phase", allow_blanks: bool = False
) -> tuple[Table, Phases]:
    """The rows that are not ignored, and their phases; or likewise their groups or periods."""
    keyword = f"{noun}s"
    sides = getattr(study, keyword)
    column, span = study.role(noun).value, sides[0].span
    assert isinstance(column, ir.Column)
    labels = read_labels(table, column) if allow_blanks else read_filled_labels(table, column, noun)
    groups = [binding.value.items for binding in sides]
    absent = [[label for label in group if not labels.positions(label)] for group in groups]
    log = Log()
    for role in (BASELINE, TREATMENT):
        if len(absent[role]) == len(groups[role]):
            place = table.place(column=column)
            log.add(data.absent_label(span, place, label_text(absent[role][0]), labels.names))
    log.raise_if_failed()
    roles = listed_groups(table, column, labels, groups, keyword, span)
    if unseen := [show_label(label) for group in absent for label in group]:
        table.note(f"`{keyword}` lists {listing(unseen)}, which the data do not have.")
    phases = Phases(roles == TREATMENT, labels.codes, labels.names)
    if not np.count_nonzero(ignored := roles == IGNORED):
        return table, phases
    names = quoted_list(labels.names[at] for at in np.unique(labels.codes[ignored]))
    table.note(f"Ignored as the spec asks: {counted(int(ignored.sum()), 'row')} in {names}.")
    return table.set_aside(ignored, "ignored", f"the {noun} is {names}"), phases.take(~ignored)
