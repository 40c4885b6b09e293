"""A table whose cells stay as they came until a role converts them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.accounts import Fate
from sclang.diagnostics import Diagnostic, Log, Place, SpecError, data
from sclang.diagnostics.phrases import listing, quoted, quoted_list
from sclang.ir.labels import label_key

type Mask = NDArray[np.bool_]
type Rows = NDArray[np.intp] | Mask
type ValueLabels = Mapping[float, str]

# The keys of cells that are missing in any file.
BLANKS = frozenset({"", "na", "n/a"})


class Parts(NamedTuple):
    """`codes` give each row of the whole its place in `names`."""

    names: Sequence[str]
    codes: NDArray[np.intp]


class Origin(NamedTuple):
    """How the file was read, and where rows and stacked cells came from if from several places.

    `added` are the keys of columns that the file does not have. `faults` are by sheet.
    """

    facts: tuple[str, ...] = ()
    sheets: Parts | None = None
    headings: Mapping[str, Parts] = {}
    added: frozenset[str] = frozenset()
    faults: Mapping[str, tuple[Diagnostic, ...]] = {}


class LeftOut(NamedTuple):
    fate: Fate
    reason: str
    rows: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Table:
    """A view of some rows. `cells_at` fetches a whole column by position, when it is wanted.

    `numbering` is what messages call each row of the whole. Views share four records: `notes` of
    each inference made in reading, the rows `left_out`, the `gaps` that cost a row only some
    results, and the rows that messages have `blamed`.
    """

    name: str
    header: Sequence[str]
    cells_at: Callable[[int], NDArray[Any]]
    numbering: NDArray[np.intp]
    rows: NDArray[np.intp]
    missing: frozenset[str] = BLANKS
    notes: dict[str, None] = field(default_factory=dict)
    left_out: list[LeftOut] = field(default_factory=list)
    gaps: dict[str, NDArray[np.bool_]] = field(default_factory=dict)
    blamed: list[NDArray[np.intp]] = field(default_factory=list)
    value_labels: Mapping[str, ValueLabels] = field(default_factory=dict)
    origin: Origin = field(default_factory=Origin)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Rows) -> Table:
        return replace(self, rows=self.rows[rows])

    def set_aside(self, rows: Rows, fate: Fate, reason: str) -> Table:
        """The view without these rows, which the account gives under their first reason."""
        if not len(gone := self.rows[rows]):
            return self
        self.left_out.append(LeftOut(fate, reason, gone))
        return replace(self, rows=np.delete(self.rows, rows))

    def lacks(self, rows: Mask, what: str) -> None:
        """These rows stay, but results that need `what` leave them out."""
        if rows.any():
            self.gaps.setdefault(what, np.zeros(len(self.numbering), bool))[self.rows[rows]] = True

    def trial(self) -> Table:
        """The same view with records of its own."""
        return replace(
            self, notes=dict(self.notes), left_out=list(self.left_out), gaps={}, blamed=[]
        )

    def with_column(self, name: str, cells: NDArray[Any]) -> Table:
        """`cells` are for every row of the whole. They hide any column of the same name."""
        kept = [at for at, own in enumerate(self.header) if label_key(own) != label_key(name)]
        return replace(
            self,
            header=[*(self.header[at] for at in kept), name],
            cells_at=lambda at: self.cells_at(kept[at]) if at < len(kept) else cells,
            value_labels={own: known for own, known in self.value_labels.items() if own != name},
        )

    def detached(self, names: Collection[str]) -> Table:
        """Only these columns, held as plain arrays that can be sent to another process."""
        keys = set(map(label_key, names))
        kept = [at for at, name in enumerate(self.header) if label_key(name) in keys]
        cells = [self.cells_at(at) for at in kept]
        header = [self.header[at] for at in kept]
        return replace(
            self.trial(), header=header, cells_at=cells.__getitem__, notes={}, left_out=[]
        )

    def renumbered(self) -> Table:
        """The same view as a whole table of its own, so that `rows` count from 0."""
        cells = [self.cells_at(at)[self.rows] for at in range(len(self.header))]
        return replace(
            self,
            cells_at=cells.__getitem__,
            numbering=self.numbering[self.rows],
            rows=np.arange(len(self)),
            left_out=[],
            gaps={},
            blamed=[],
            origin=Origin(),
        )

    def note(self, text: str) -> None:
        self.notes[text] = None

    def place(self, rows: Rows | None = None, column: ir.Column | None = None) -> Place:
        """Rows that lie on several sheets are given for the first of them."""
        name, heading = self.name, column.name if column else None
        if rows is None:
            return Place(name, (), heading)
        self.blamed.append(chosen := self.rows[rows])
        if (sheets := self.origin.sheets) and len(chosen):
            first, *others = np.unique(sheets.codes[chosen]).tolist()
            chosen = chosen[sheets.codes[chosen] == first]
            name = on_sheet(name, sheets.names[first])
            name += f" (also {quoted_list(sheets.names[at] for at in others)})" * bool(others)
        if (stacked := self.origin.headings.get(heading or "")) and len(chosen):
            sources = (stacked.names[at] for at in np.unique(stacked.codes[chosen]).tolist())
            heading = listing(dict.fromkeys(sources))
        return Place(name, tuple(np.unique(self.numbering[chosen]).tolist()), heading)

    def cells(self, column: ir.Column) -> NDArray[Any]:
        return self.whole_column(column)[self.rows]

    def whole_column(self, column: ir.Column) -> NDArray[Any]:
        return self.cells_at(self.position(column))

    def labels_of_values(self, column: ir.Column) -> ValueLabels:
        """What the column's numbers stand for, where the file says."""
        if not self.value_labels:
            return {}
        return self.value_labels.get(self.header[self.position(column)], {})

    def is_added(self, column: ir.Column) -> bool:
        return label_key(column.name) in self.origin.added

    def require(self, columns: Iterable[ir.Column]) -> None:
        log = Log()
        for column in columns:
            try:
                self.position(column)
            except SpecError as problem:
                log.add(*problem.diagnostics)
        log.raise_if_failed()

    def position(self, column: ir.Column) -> int:
        if self.header.count(column.name) == 1:
            return self.header.index(column.name)
        found = [at for at, name in enumerate(self.header) if name == column.name]
        if not found:
            key = label_key(column.name)
            found = [at for at, name in enumerate(self.header) if label_key(name) == key]
            if len(found) == 1:
                self.note(f'The column "{self.header[found[0]]}" was taken for `{column.name}`.')
        if len(found) == 1:
            return found[0]
        if found:
            alike = [self.header[at] for at in found]
            raise SpecError(data.ambiguous_column(column.span, self.place(), column.name, alike))
        named = [name for name in self.header if name.strip()]
        raise SpecError(data.no_column(column.span, self.place(), column.name, named))


def on_sheet(file: str, sheet: str) -> str:
    return f"{file}, sheet {quoted(sheet)}"
