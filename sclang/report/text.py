"""Results as tables that a researcher can read at once."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from sclang.diagnostics.phrases import printable
from sclang.report import cells
from sclang.rows import LABELS, Row

WIDTH = 100
MOST_SIDE_BY_SIDE = 4
_ACRONYMS = {"aic", "bc", "ird", "nap", "pand", "pem", "pnd", "rmse", "smd", "q", "u", "f"}

# Each column of a long table: its heading, alignment and text.
_FIGURES: tuple[tuple[str, str, Callable[[Row], str]], ...] = (
    ("SE", ">", lambda row: cells.number(row.se)),
    ("df", ">", lambda row: cells.degrees(row.df)),
    ("interval", ">", lambda row: cells.span(row.ci_lower, row.ci_upper)),
    ("p", ">", lambda row: cells.p_value(row.p_value)),
)


def render(rows: Sequence[Row], calls: Mapping[str, str], details: bool) -> str:
    """Neighbouring results that have one headline figure of the same kind share a table."""
    results = [list(own) for _, own in groupby(rows, lambda row: row.result)]
    sections = []
    for (_, is_single, _), alike in groupby(results, _kind):
        group = list(alike)
        size = MOST_SIDE_BY_SIDE if is_single else 1
        for at in range(0, len(group), size):
            sections.append(_section(group[at : at + size], calls, details))
    return "\n\n".join("\n".join(section) for section in sections) + "\n" * bool(sections)


def _kind(rows: list[Row]) -> tuple[object, bool, str]:
    is_single = sum(row.primary for row in rows) == 1 and not rows[0].at
    return (rows[0].result.partition(".")[0], _labels(rows[0])), is_single, rows[0].quantity


def _section(results: list[list[Row]], calls: Mapping[str, str], details: bool) -> Iterator[str]:
    for rows in results:
        yield from _wrapped(f"{rows[0].result} = {calls[rows[0].result]}", "")
    yield ""
    every = [row for rows in results for row in rows]
    headline = [row for row in every if row.primary]
    remarks = _Remarks(headline)
    labels = zip(LABELS, _labels(every[0]), strict=False)
    about = printable(", ".join(f"{name} {label}" for name, label in labels if label))
    if len(results) > 1:
        shown = [[row for row in rows if _labels(row) == _labels(rows[0])] for rows in results]
        table = _side_by_side(shown, about, remarks)
        rest = [row for row in every if _labels(row) != _labels(every[0]) and details]
    elif len(headline) == 1 and not headline[0].at:
        unlabelled = dict.fromkeys(LABELS[:-1])
        own = [row._replace(**unlabelled) for row in every if _labels(row) == _labels(every[0])]  # type: ignore[arg-type]
        table = [about] * bool(about) + _long(own, remarks)
        rest = [row for row in every if _labels(row) != _labels(every[0]) and details]
    else:
        table = _long(headline, remarks)
        rest = [
            row for row in every if not row.primary and (details or _is_summary(row, headline[0]))
        ]
    yield from (f"  {line}".rstrip() for line in table)
    if rest:
        yield ""
        yield from (f"  {line}" for line in _long(rest, remarks))
    yield ""
    yield from remarks.lines()


def _labels(row: Row) -> tuple[str | None, ...]:
    return row.study, row.measure, row.cluster, row.case, row.series


def _is_summary(row: Row, headline: Row) -> bool:
    """Whether a supporting row speaks of more than one headline row, or says when they apply."""
    if headline.at:
        return len(row.at) < len(headline.at)
    return row.quantity in ("A", "B") or not any(_labels(row))


class _Remarks:
    """Methods, assumptions and notes. One that only some rows have gets a number."""

    def __init__(self, headline: list[Row]) -> None:
        estimated = [set(self._of(row)) for row in headline if row.method] or [
            set(self._of(headline[0]))
        ]
        shared = set.intersection(*estimated)
        self._shared = dict.fromkeys(r for row in headline for r in self._of(row) if r in shared)
        self._numbers: dict[tuple[str, str], int] = {}

    def marks(self, row: Row) -> str:
        own = [remark for remark in self._of(row) if remark not in self._shared]
        numbers = sorted(self._numbers.setdefault(r, len(self._numbers) + 1) for r in own)
        return ",".join(map(str, numbers))

    def lines(self) -> Iterator[str]:
        for kind, text in self._shared:
            yield from _wrapped(f"{kind}: {text}", "  ")
        for (kind, text), number in self._numbers.items():
            yield from _wrapped(f"{number}. {text if kind == 'Note' else f'{kind}: {text}'}", "  ")

    @staticmethod
    def _of(row: Row) -> list[tuple[str, str]]:
        found = [("Method", row.method)] if row.method else []
        if row.assumptions:
            found.append(("Assumes", "; ".join(row.assumptions)))
        return found + [("Note", note) for note in row.notes]


def _long(rows: list[Row], remarks: _Remarks) -> list[str]:
    table: list[tuple[str, str, Iterable[object]]] = [
        (axis, ">", [row.at.get(axis) for row in rows])
        for axis in dict.fromkeys(axis for row in rows for axis in row.at)
    ]
    table += [(label, "<", [getattr(row, label) for row in rows]) for label in LABELS[:-1]]
    if not rows[-1].primary:
        table.append(("quantity", "<", (_name(row.quantity) for row in rows)))
    table.append(("term", "<", (row.term for row in rows)))
    bounded = all(row.estimate is None for row in rows) and any(row.bound_lower for row in rows)
    counts = all(row.primary and isinstance(row.estimate, int) for row in rows)
    heading = _name(rows[0].quantity) if counts else "bounds" if bounded else "estimate"
    table.append((heading, ">", map(cells.estimate, rows)))
    table += [(heading, side, map(text, rows)) for heading, side, text in _FIGURES]
    table.append(("see", "<", map(remarks.marks, rows)))
    filled = [(heading, side, list(map(_text, column))) for heading, side, column in table]
    filled = [column for column in filled if any(column[2])]
    lines = zip(*([heading, *column] for heading, _, column in filled), strict=True)
    return cells.columns(list(lines), "".join(side for _, side, _ in filled))


def _side_by_side(results: list[list[Row]], about: str, remarks: _Remarks) -> list[str]:
    """A column for each result, with standard errors in brackets."""
    headline = [rows[0] for rows in results]
    lines = [(about, [(row.result.partition(".")[2], "") for row in headline])]
    lines += _figure_lines(_name(headline[0].quantity), headline, remarks)
    by_key = [{(row.quantity, row.term): row for row in rows[1:]} for rows in results]
    if keys := _merged_order(by_key):
        lines.append(("", [("", "")] * len(results)))
    for quantity, term in keys:
        label = _name(quantity) + (f": {term}" if term else "")
        lines += _figure_lines(label, [own.get((quantity, term)) for own in by_key], remarks)
    table = [[label, *(cell for pair in pairs for cell in pair)] for label, pairs in lines]
    return cells.columns(table, "<" + "><" * len(results))


def _figure_lines(
    label: str, rows: Sequence[Row | None], remarks: _Remarks
) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    def with_error(row: Row) -> tuple[str, str]:
        if row.estimate is None:
            return _halves(cells.estimate(row))
        return cells.estimate(row), "" if row.se is None else f"({cells.number(row.se)})"

    only_limits = all(
        row is None or (row.ci_lower is not None and cells.estimate(row) == "-") for row in rows
    )
    if not only_limits:
        yield label, [with_error(row) if row else ("", "") for row in rows]
    for heading, _, text in (*_FIGURES[1:], ("see", "", remarks.marks)):
        found = [text(row) if row else "" for row in rows]
        if any(found):
            yield (
                label if only_limits and heading == "interval" else f"  {heading}",
                list(map(_halves, found)),
            )


def _halves(text: str) -> tuple[str, str]:
    """An interval takes both columns of its result."""
    lower, comma, upper = text.partition(", ")
    return lower + comma.strip(), upper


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


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    return "" if cell is None else f"{cell:g}" if isinstance(cell, float) else str(cell)


def _wrapped(text: str, indent: str) -> list[str]:
    return textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + "   ",
        break_on_hyphens=False,
    )
