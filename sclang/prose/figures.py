"""What the library's wording can say of the figures in a row."""

from collections.abc import Callable, Mapping, Sequence
from math import isinf

from sclang.diagnostics.phrases import listing
from sclang.report import cells
from sclang.routines.answers import REVERSED
from sclang.routines.scales import REFLECTED
from sclang.rows import Row

type Ends = tuple[float, float]


def ends(row: Row) -> Ends | None:
    """The bounds, or the estimate twice."""
    if row.estimate is not None:
        return row.estimate, row.estimate
    if row.bound_lower is not None and row.bound_upper is not None:
        return row.bound_lower, row.bound_upper
    return None


def interval(row: Row) -> Ends | None:
    return None if row.ci_lower is None or row.ci_upper is None else (row.ci_lower, row.ci_upper)


def side(limits: Ends, null: float) -> int:
    """1 or -1 where all that lies between the limits is above or below `null`, and else 0."""
    return (limits[0] > null + 1e-12) - (limits[1] < null - 1e-12)


def number(value: float) -> str:
    if isinf(value):
        return "-∞" if value < 0 else "∞"
    return (
        f"{value:,.0f}"
        if round(float(value), 9).is_integer() and abs(value) < 1e7
        else cells.number(value)
    )


def as_tabled(value: float) -> str:
    return number(value) if isinf(value) else cells.number(value)


def percentage(share: float) -> str:
    """Never rounded to all or none."""
    text = number(share) if isinf(share) else f"{100 * share:,.1f}".removesuffix(".0")
    if text in ("0", "100") and abs(excess := 100 * share - int(text)) > 1e-9:
        return f"just {'over' if excess > 0 else 'under'} {text}%"
    return f"{text}%"


def between(limits: Ends, spell: Callable[[float], str] = number) -> str:
    lower, upper = map(spell, limits)
    if lower == upper:
        return lower
    return f"at least {lower}" if isinf(limits[1]) else f"between {lower} and {upper}"


class Figures:
    """`rows` are one headline row, or one for each term. `support` is by quantity."""

    def __init__(
        self,
        rows: Sequence[Row],
        support: Mapping[str, Sequence[Row]],
        confidence: float | None,
    ) -> None:
        self._rows, self._row = rows, rows[0]
        self._support, self._confidence = support, confidence

    def value(self) -> str:
        return between(self._ends)

    def share(self) -> str:
        return between(self._ends, percentage)

    def as_percent(self) -> str:
        """For a figure that is in percent already."""
        return between(self._ends, lambda value: percentage(value / 100))

    def equals(self, value: float) -> bool:
        return self._row.estimate == value

    def is_about(self, quantity: str) -> bool:
        return self._row.quantity == quantity

    def is_range(self) -> bool:
        return self._row.estimate is None

    def of_absence(self) -> bool:
        return REFLECTED in self._row.notes

    def is_reversed(self) -> bool:
        return any(note in self._row.notes for note in REVERSED.values())

    def p_value(self) -> str | None:
        if (value := self._row.p_value) is None:
            return None
        return "p < 0.001" if value < 0.001 else f"p = {cells.p_value(value)}"

    def significant(self) -> bool:
        return self._row.p_value is not None and self._row.p_value <= 0.05

    def stats(self, symbol: str = "") -> str:
        """In brackets: the figure as the table has it if there is a `symbol`, and its interval."""
        row = self._row
        parts = []
        if symbol and row.estimate is None:
            parts.append(f"bounds on {symbol} [{', '.join(map(as_tabled, self._ends))}]")
        elif symbol:
            parts.append(f"{symbol} = {as_tabled(self._ends[0])}")
        if symbol and self.is_reversed():
            parts[0] += " with the sign reversed"
        parts += filter(None, [self._interval(as_tabled), self.p_value()])
        return f" ({', '.join(parts)})" if parts else ""

    def interval_alone(self) -> str:
        return f" ({text})" if (text := self._interval(as_tabled)) else ""

    def share_stats(self) -> str:
        return f" ({text})" if (text := self._interval(percentage)) else ""

    def simulation_error(self) -> str:
        return f" (Monte Carlo SE {percentage(self._row.se)})" if self._row.se else ""

    def shift(self, unit: str = "", up: str = "higher", down: str = "lower") -> str:
        """How far and which way the outcome moved as it was recorded, whatever `toward` says."""
        lower, upper = self._ends
        limits = (-upper, -lower) if self.is_reversed() else (lower, upper)
        return _shift(limits, lambda size: f"{number(size)} {unit}".strip(), up, down)

    def percent_shift(self, up: str = "higher", down: str = "lower") -> str | None:
        if not (limits := self._found("percent_change")):
            return None
        return _shift(limits, lambda size: percentage(size / 100), up, down)

    def found(self, quantity: str) -> str | None:
        limits = self._found(quantity)
        return between(limits) if limits else None

    def found_share(self, quantity: str) -> str | None:
        limits = self._found(quantity)
        return between(limits, percentage) if limits else None

    def found_count(self, quantity: str, one: str, several: str) -> str:
        count = self.found(quantity)
        return f"{count} {one if count == '1' else several}"

    def noted(self, quantity: str, words: str) -> bool:
        """Whether a note of that supporting figure has these words."""
        return any(words in note for row in self._support.get(quantity, ()) for note in row.notes)

    def found_terms(self, quantity: str) -> str:
        return _by_term(self._support.get(quantity, ()))

    def terms(self) -> str:
        return _by_term(self._rows)

    def counts(self, *others: str) -> str:
        """Each term but these, as a spec would set it."""
        terms = (row.term for row in self._rows if row.term and row.term not in others)
        return listing(f"`{term}` = {self.term_value(term)}" for term in terms)

    def term_names(self) -> str:
        return listing((f"`{_short(row)}`" for row in self._rows), most=20)

    def term_value(self, term: str, as_share: bool = False) -> str | None:
        limits = next((ends(row) for row in self._rows if row.term == term), None)
        return between(limits, percentage if as_share else number) if limits else None

    def term_count(self) -> int:
        return len(self._rows)

    @property
    def _ends(self) -> Ends:
        limits = ends(self._row)
        assert limits
        return limits

    def _found(self, quantity: str) -> Ends | None:
        rows = self._support.get(quantity, ())
        return next((ends(row) for row in rows if row.term in (None, self._row.term)), None)

    def _interval(self, spell: Callable[[float], str]) -> str | None:
        level = f"{100 * self._confidence:.6g}% CI" if self._confidence else "interval"
        limits = interval(self._row)
        return f"{level} [{', '.join(map(spell, limits))}]" if limits else None


def _short(row: Row) -> str:
    """A fitted component is labelled with the sum that it estimates."""
    return (row.term or "").partition(" = ")[0].strip()


def _by_term(rows: Sequence[Row]) -> str:
    found = ((row, ends(row)) for row in rows)
    return listing((f"{between(own)} for `{_short(row)}`" for row, own in found if own), most=20)


def _shift(limits: Ends, spell: Callable[[float], str], up: str, down: str) -> str:
    lower, upper = limits
    near, far = sorted(map(abs, limits))
    way = up if upper > 0 else down
    if far < 1e-12:
        return f"neither {up} nor {down}"
    if lower < 0 < upper:
        low, high = ("any amount" if isinf(end) else spell(abs(end)) for end in limits)
        return f"anywhere from {low} {down} to {high} {up}"
    return f"{between((near, far), spell)} {way}"
