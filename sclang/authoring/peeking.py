"""Looks into a data file that no finished spec describes."""

from collections.abc import Iterable
from pathlib import Path

from sclang import ir
from sclang.tables.grids import Wanted
from sclang.tables.labels import read_labels
from sclang.tables.opening import Files
from sclang.tables.table import Table


def peek(path: Path, known_columns: Iterable[str] = ()) -> Table:
    return Files().table(path, Wanted([ir.Column(name=name) for name in known_columns]))


def labels_of(table: Table, column: str) -> list[str]:
    return read_labels(table, ir.Column(name=column)).names


def spell_label(label: str) -> str:
    return (
        label if label.isascii() and label.isdigit() and label == str(int(label)) else f'"{label}"'
    )
