"""Rows laid out as tables, once, for every renderer."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from sclang.report import cells
from sclang.report.cells import BLANK, Cell
from sclang.report.remarks import Remark, Remarks
from sclang.rows import LABELS, Row

MOST_SIDE_BY_SIDE = 4
_ACRONYMS = {"aic", "bc", "ird", "nap", "pand", "pem", "pnd", "rmse", "smd", "f", "i", "q", "u"}

type Holds = Literal["labels", "figures", "marks", "sentences", "code"]

_FIGURES: tuple[tuple[str, Callable[[Row], Cell]], ...] = (
    ("SE", lambda row: Cell(cells.number(row.se), row.se)),
    ("df", lambda row: Cell(cells.degrees(row.df), row.df)),
    ("interval", lambda row: cells.interval(row.ci_lower, row.ci_upper)),
    ("p", lambda row: Cell(cells.p_value(row.p_value), row.p_value)),
)


class Column(NamedTuple):
    """Labels may be the user's own text. Marks are the numbers of remarks."""

    heading: str
    holds: Holds
    cells: Sequence[Cell]


class Table(NamedTuple):
    """`about` has the labels that all its lines share.

    A table `of_results` has one column of labels, and then a column for each result.
    """

    title: str
    columns: Sequence[Column]
    about: str = ""
    of_results: bool = False

    @property
    def lines(self) -> Iterator[tuple[Cell, ...]]:
        return zip(*(column.cells for column in self.columns), strict=True)

    @property
    def caption(self) -> str:
        return ", ".join(filter(None, (self.title[:1].upper() + self.title[1:], self.about)))

    @property
    def key(self) -> str:
        """What a caption adds where standard errors have no column."""
        has_errors = any(cell.se is not None for column in self.columns for cell in column.cells)
        return ", with standard errors in parentheses" * has_errors


class Section(NamedTuple):
    results: Sequence[str]
    tables: Sequence[Table]
    remarks: Sequence[Remark]


def sections(rows: Sequence[Row], details: bool) -> Iterator[Section]:
    """Neighbouring results that have one headline figure of the same kind share a table."""
    results = [list(own) for _, own in groupby(rows, lambda row: row.result)]
    for (_, is_single, _), alike in groupby(results, _kind):
        group = list(alike)
        size = MOST_SIDE_BY_SIDE if is_single else 1
        for at in range(0, len(group), size):
            yield _section(group[at : at + size], details)


def text_table(title: str, headings: Mapping[str, Holds], lines: Sequence[Sequence[str]]) -> Table:
    columns = zip(headings.items(), zip(*lines, strict=True), strict=True)
    return Table(title, [Column(*heading, _texts(own)) for heading, own in columns])


def _kind(rows: list[Row]) -> tuple[object, bool, str]:
    is_single = sum(row.primary for row in rows) == 1 and not rows[0].at
    return (rows[0].result.partition(".")[0], _labels(rows[0])), is_single, rows[0].quantity


def _section(results: list[list[Row]], details: bool) -> Section:
    every = [*rows for rows in results]
    headline = [row for row in every if row.primary]
    remarks, title, first = Remarks(headline, details), _name(every[0].quantity), _labels(every[0])
    about = ", ".join(
        f"{name} {label}" for name, label in zip(LABELS, first, strict=False) if label
    )
    if len(results) > 1:
        shown = [[row for row in rows if _labels(row) == first] for rows in results]
        table = Table(title, _side_by_side(shown, remarks), about, of_results=True)
        rest = [row for row in every if details and _labels(row) != first]
    elif len(headline) == 1 and not headline[0].at:
        unlabelled = dict.fromkeys(LABELS[:-1])
        own = [row._replace(**unlabelled) for row in every if _labels(row) == first]  # type: ignore[arg-type]
        table = Table(title, _long(own, remarks), about)
        rest = [row for row in every if details and _labels(row) != first]
    else:
        table = Table(title, _long(headline, remarks))
        rest = [
            row for row in every if not row.primary and (details or _is_summary(row, headline[0]))
        ]
    tables = [table, Table("supporting quantities", _long(rest, remarks))] if rest else [table]
    return Section([rows[0].result for rows in results], tables, remarks.listed())


def _labels(row: Row) -> tuple[str | None, ...]:
    return row.study, row.measure, row.cluster, row.case, row.series


def _is_summary(row: Row, headline: Row) -> bool:
    """Whether a supporting row speaks of more than one headline row, or says when they apply."""
    if headline.at:
        return len(row.at) < len(headline.at)
    return row.quantity in ("A", "B") or not any(_labels(row))


def _long(rows: list[Row], remarks: Remarks) -> list[Column]:
    columns = []
    for axis in dict.fromkeys(*row.at for row in rows):
        points = [cells.point(row.at.get(axis)) for row in rows]
        is_numeric = any(cell.value is not None for cell in points)
        columns.append(Column(axis, "figures" if is_numeric else "labels", points))
    labels = {label: [getattr(row, label) for row in rows] for label in LABELS[:-1]}
    if not rows[-1].primary:
        labels["quantity"] = [_name(row.quantity) for row in rows]
    labels["term"] = [row.term for row in rows]
    columns += [Column(heading, "labels", _texts(own)) for heading, own in labels.items()]
    bounded = all(row.estimate is None for row in rows) and any(
        row.bound_lower is not None for row in rows
    )
    counts = all(row.primary and isinstance(row.estimate, int) for row in rows)
    is_named = counts or all(row.primary and row.quantity == "power" for row in rows)
    heading = _name(rows[0].quantity) if is_named else "bounds" if bounded else "estimate"
    columns.append(Column(heading, "figures", list(map(cells.estimate, rows))))
    columns += [Column(heading, "figures", list(map(cell, rows))) for heading, cell in _FIGURES]
    columns.append(Column("see", "marks", _texts(map(remarks.marks, rows))))
    return [column for column in columns if any(cell.text for cell in column.cells)]


def _side_by_side(results: list[list[Row]], remarks: Remarks) -> list[Column]:
    headline = [rows[0] for rows in results]
    lines = list(_figure_lines(_name(headline[0].quantity), headline, remarks))
    by_key = [{(row.quantity, row.term): row for row in rows[1:]} for rows in results]
    if keys := _merged_order(by_key):
        lines.append([BLANK] * (len(results) + 1))
    for quantity, term in keys:
        label = _name(quantity) + (f": {term}" if term else "")
        lines += _figure_lines(label, [own.get((quantity, term)) for own in by_key], remarks)
    labels, *figures = zip(*lines, strict=True)
    names = (row.result.partition(".")[2] for row in headline)
    return [
        Column("quantity", "labels", labels),
        *(Column(name, "figures", own) for name, own in zip(names, figures, strict=True)),
    ]


def _figure_lines(label: str, rows: Sequence[Row | None], remarks: Remarks) -> Iterator[list[Cell]]:
    def with_error(row: Row) -> Cell:
        return cells.estimate(row)._replace(se=None if row.estimate is None else row.se)

    only_limits = all(
        row is None or (row.ci_lower is not None and cells.estimate(row) == cells.NO_ESTIMATE)
        for row in rows
    )
    if not only_limits:
        yield [Cell(label), *(with_error(row) if row else BLANK for row in rows)]
    for heading, cell in (*_FIGURES[1:], ("see", lambda row: Cell(remarks.marks(row)))):
        found = [cell(row) if row else BLANK for row in rows]
        if any(own.text for own in found):
            leads = only_limits and heading == "interval"
            yield [Cell(label) if leads else Cell(heading, indented=True), *found]


def _merged_order(
    orders: Iterable[Iterable[tuple[str, str | None]]],
) -> list[tuple[str, str | None]]:
    """Every key once. A new key goes after the one that it followed."""
    merged: list[tuple[str, str | None]] = []
    for order in orders:
        place = 0
        for key in order:
            if key not in merged:
                merged.insert(place, key)
            place = merged.index(key) + 1
    return merged


def _name(quantity: str) -> str:
    return " ".join(word.upper() if word in _ACRONYMS else word for word in quantity.split("_"))


def _texts(texts: Iterable[str | None]) -> list[Cell]:
    return [Cell(text) if text else BLANK for text in texts]
