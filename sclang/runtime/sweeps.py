"""What a sweep shows as a whole: its range, whether its conclusion changes, and where."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import atan
from typing import Any, NamedTuple

lazy from scipy.optimize import brentq

from sclang.diagnostics import SpecError
from sclang.diagnostics.phrases import listing
from sclang.identification.results import Point
from sclang.lowering.plan import Output
from sclang.routines.findings import Figure
from sclang.rows import Row
from sclang.runtime.tabulating import supporting_rows
from sclang.tables.units import Unit

ALPHA = 0.05  # for a test that has no interval
# Each root costs about ten more runs of the analysis.
MOST_ROOTS = 200

type Rerun = Callable[[Output, Point], Sequence[Row]]


class _Finding(NamedTuple):
    """`side` is 1 or -1 where the interval lies wholly above or below no effect, and else 0."""

    output: Output
    row: Row
    side: int | None


class _Crossing(NamedTuple):
    """Between two neighbours, the interval comes to show an effect on that `side`, or ceases to."""

    before: _Finding
    after: _Finding
    side: int


def summarise(points: Sequence[tuple[Output, Sequence[Row]]], rerun: Rerun) -> list[Row]:
    """`points` hold the rows at each point of one sweep. `rerun` gives those at another point."""
    first = points[0][0]
    by_unit: dict[Unit, list[_Finding]] = {}
    for output, rows in points:
        for row in (row for row in rows if row.primary):
            by_unit.setdefault(_unit(row), []).append(
                _Finding(output, row, _side(row, first.type.null))
            )
    rows = []
    roots = iter(range(MOST_ROOTS))
    for unit, findings in by_unit.items():
        rows += supporting_rows(first._replace(at={}), _overall(unit, findings))
        for at, crossing in _crossings(findings):
            root = _root(crossing, rerun) if next(roots, None) is not None else None
            rows += supporting_rows(first._replace(at=at), [_breakdown(unit, crossing, root)])
    return rows


def _unit(row: Row) -> Unit:
    return Unit("", row.study, row.measure, row.cluster, row.case, row.series, row.term)


def _side(row: Row, null: float | None) -> int | None:
    if null is None:
        return None
    if row.ci_lower is not None and row.ci_upper is not None:
        return (row.ci_lower > null) - (row.ci_upper < null)
    if row.p_value is not None and row.estimate is not None:
        return (row.p_value <= ALPHA) * (1 if row.estimate > null else -1)
    return None


def _overall(unit: Unit, findings: list[_Finding]) -> Iterator[Figure]:
    rows = [finding.row for finding in findings]
    values = [
        x for row in rows for x in (row.estimate, row.bound_lower, row.bound_upper) if x is not None
    ]
    if values:
        yield Figure("range", unit, bound_lower=min(values), bound_upper=max(values))
    sides = [finding.side for finding in findings if finding.side is not None]
    if sides:
        said = {1: "above no effect", 0: "compatible with no effect", -1: "below no effect"}
        counts = [f"{said[side]} at {sides.count(side)}" for side in said if side in sides]
        if len(sides) < len(findings):
            counts.append(f"undetermined at {len(findings) - len(sides)}")
        note = f"Of {len(findings)} points, the result is {listing(counts)}."
        yield Figure("conclusion_changes", unit, int(len(set(sides)) > 1), notes=(note,))


def _numeric_axis(point: Point) -> int | None:
    numeric = [at for at, setting in enumerate(point) if isinstance(setting.value, float)]
    return numeric[0] if len(numeric) == 1 else None


def _crossings(findings: list[_Finding]) -> Iterator[tuple[dict[str, Any], _Crossing]]:
    """Neighbours on the one numeric axis whose conclusions differ, and the other axes' values."""
    if (axis := _numeric_axis(findings[0].output.point)) is None:
        return
    name = findings[0].output.point[axis].axis.name
    lines: dict[tuple[Any, ...], list[_Finding]] = {}
    for finding in (finding for finding in findings if finding.side is not None):
        others = tuple(pair for pair in finding.output.at.items() if pair[0] != name)
        lines.setdefault(others, []).append(finding)
    for others, line in lines.items():
        for before, after in pairwise(sorted(line, key=_value)):
            if before.side != after.side:  # From one side to the other, both limits cross.
                for side in filter(None, (before.side, after.side)):
                    yield dict(others), _Crossing(before, after, side)


def _value(finding: _Finding) -> Any:
    return next(s.value for s in finding.output.point if isinstance(s.value, float))


def _root(crossing: _Crossing, rerun: Rerun) -> float | None:
    """None where the axis takes only whole numbers, or the analysis fails between the two."""
    before, after, side = crossing
    output, null = before.output, before.output.type.null
    limit = "ci_lower" if side == 1 else "ci_upper"

    def distance(value: float) -> float:
        point = tuple(
            s._replace(value=value) if isinstance(s.value, float) else s for s in output.point
        )
        rows = (row for row in rerun(output, point) if _unit(row) == _unit(before.row))
        if (found := next((getattr(row, limit) for row in rows), None)) is None:
            raise SpecError
        return atan(found - null)  # A limit may be infinite.

    start, end = _value(before), _value(after)
    try:
        return float(brentq(distance, start, end, xtol=1e-7 * (end - start), disp=False))
    except SpecError:
        return None


def _breakdown(unit: Unit, crossing: _Crossing, root: float | None) -> Figure:
    before, after, _ = crossing
    name = next(s.axis.name for s in before.output.point if isinstance(s.value, float))
    side = "below" if before.side == crossing.side else "above"
    note = f"The interval reaches no effect here; it shows an effect with `{name}` just {side}."
    if root is None:
        note = f"The conclusion changes between these two values of `{name}`."
        return Figure(
            "breakdown", unit, bound_lower=_value(before), bound_upper=_value(after), notes=(note,)
        )
    return Figure("breakdown", unit, root, notes=(note,))
