"""What a figure shows, as plain data. Every number is finite."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

type Numbers = tuple[float, ...]
type Range = tuple[float, float]
# An end is None where nothing limits it.
type Interval = tuple[float | None, float | None]


@dataclass(frozen=True)
class Scale:
    """An axis that must reach from `low` to `high`. Its ticks may have to be `whole` numbers.

    Where the values count days, `day_zero` is the ordinal of the date at 0. A `closed` scale has
    nothing beyond its ends, so it is not lengthened to a round number.
    """

    label: str
    low: float
    high: float
    whole: bool = False
    day_zero: int | None = None
    closed: bool = False


@dataclass(frozen=True)
class Trace:
    """Points in order. `group` is its place in the figure's key."""

    x: Numbers
    y: Numbers
    group: int = 0


@dataclass(frozen=True)
class Mark:
    """A place on an axis."""

    at: float
    label: str = ""


@dataclass(frozen=True)
class Phase:
    """It begins at the phase line at `start`; a series' first phase has none."""

    label: str
    start: float | None


@dataclass(frozen=True)
class CasePanel:
    """One series. The points within each of `paths` are joined, and no others."""

    label: str
    y: Scale
    phases: tuple[Phase, ...]
    paths: tuple[Trace, ...]
    criteria: tuple[Trace, ...] = ()
    fitted: tuple[Trace, ...] = ()
    projected: tuple[Trace, ...] = ()


@dataclass(frozen=True)
class CaseGraph:
    """`conditions` name the groups of paths, where conditions alternate. `times` are A and B."""

    x: Scale
    panels: tuple[CasePanel, ...]
    stepped: bool
    conditions: tuple[str, ...] = ()
    times: tuple[Mark, ...] = ()
    kind: Literal["case_graph"] = "case_graph"


@dataclass(frozen=True)
class Entry:
    """A line of a forest plot. `cells` stand at its right; `weight` runs from 0 to 1."""

    label: str
    role: Literal["heading", "effect", "member", "summary", "prediction", "bar"] = "effect"
    estimate: float | None = None
    interval: Interval | None = None
    bounds: Interval | None = None
    cells: tuple[str, ...] = ()
    weight: float | None = None


@dataclass(frozen=True)
class Forest:
    """`columns` head the entries' cells. `null` is the value of no effect."""

    x: Scale
    entries: tuple[Entry, ...]
    columns: tuple[str, ...]
    null: float | None = None
    kind: Literal["forest"] = "forest"


@dataclass(frozen=True)
class Balance:
    """Standardised differences between the arms, which should lie within `tolerance` of 0."""

    x: Scale
    covariates: tuple[str, ...]
    before: Numbers
    after: Numbers
    tolerance: float
    kind: Literal["balance"] = "balance"


@dataclass(frozen=True)
class Band:
    """An `outer` band is pale, an `inner` one darker, and `whiskers` are separate bars."""

    x: Numbers
    lower: Numbers
    upper: Numbers
    style: Literal["outer", "inner", "whiskers"]


@dataclass(frozen=True)
class ChartPanel:
    """`curves` are lines, `points` are markers, and `levels` and `places` are rules across it."""

    title: str
    x: Scale
    y: Scale
    curves: tuple[Trace, ...] = ()
    points: tuple[Trace, ...] = ()
    bands: tuple[Band, ...] = ()
    levels: Numbers = ()
    places: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class Chart:
    """`groups` name the groups of traces, and `shading` the outer and then the inner band."""

    panels: tuple[ChartPanel, ...]
    groups: tuple[str, ...] = ()
    shading: tuple[str, str] = ("", "")
    kind: Literal["chart"] = "chart"


@dataclass(frozen=True)
class Grid:
    """Power by row and column. Cells that reach the `target` stand out."""

    title: str
    row_label: str
    column_label: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[float | None, ...], ...]
    target: float
    kind: Literal["grid"] = "grid"


type Plot = CaseGraph | Forest | Balance | Chart | Grid


@dataclass(frozen=True)
class Exhibit:
    """`name` is unique, and safe as a file name. A study's own graph belongs to no `result`."""

    name: str
    study: str
    result: str | None
    caption: str
    plot: Annotated[Plot, Field(discriminator="kind")]
