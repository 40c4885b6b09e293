"""A table whose cells stay as they came until a role converts them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sclang import ir
from sclang.diagnostics import Log, Place, SpecError, data
from sclang.ir.labels import label_key

Rows = NDArray[np.intp] | NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Table:
    """A view of some rows. `cells_at` fetches a whole column by position, when it is wanted.

    `numbering` is what messages call each row of the whole. Views share `notes`, which record
    each inference made in reading.
    """

    name: str
    header: Sequence[str]
    cells_at: Callable[[int], NDArray[Any]]
    numbering: NDArray[np.intp]
    rows: NDArray[np.intp]
    missing: frozenset[str] = frozenset({"", "na", "n/a"})
    notes: dict[str, None] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Rows) -> "Table":
        return replace(self, rows=self.rows[rows])

    def detached(self, names: Collection[str]) -> "Table":
        """Only these columns, held as plain arrays that can be sent to another process."""
        keys = set(map(label_key, names))
        kept = [at for at, name in enumerate(self.header) if label_key(name) in keys]
        cells = [self.cells_at(at) for at in kept]
        return replace(
            self, header=[self.header[at] for at in kept], cells_at=cells.__getitem__, notes={}
        )

    def renumbered(self) -> "Table":
        """The same view as a whole table of its own, so that `rows` count from 0."""
        cells = [self.cells_at(at)[self.rows] for at in range(len(self.header))]
        return replace(
            self,
            cells_at=cells.__getitem__,
            numbering=self.numbering[self.rows],
            rows=np.arange(len(self)),
        )

    def note(self, text: str) -> None:
        self.notes[text] = None

    def place(self, rows: Rows | None = None, column: ir.Column | None = None) -> Place:
        numbers = () if rows is None else tuple(np.sort(self.numbering[self.rows[rows]]).tolist())
        return Place(self.name, numbers, column.name if column else None)

    def cells(self, column: ir.Column) -> NDArray[Any]:
        return self.cells_at(self._position(column))[self.rows]

    def require(self, columns: Iterable[ir.Column]) -> None:
        log = Log()
        for column in columns:
            with log.catching():
                self._position(column)
        log.raise_if_failed()

    def _position(self, column: ir.Column) -> int:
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
