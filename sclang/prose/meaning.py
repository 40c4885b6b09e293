"""What the rows of one result say, in a few sentences."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sclang.diagnostics.phrases import counted, listing, quoted
from sclang.identification.estimands import Identified
from sclang.prose.figures import Ends, Figures, between, ends, interval, number, percentage, side
from sclang.prose.scenes import doc_of, own_phrase, scene_of
from sclang.prose.templates import capital, in_words, passage, phrase
from sclang.prose.wording import wording
from sclang.rows import LABELS, Row

# With more findings than this, their range is given in place of each one.
MOST_LISTED = 4
type Asker = Callable[[Row], Identified]


class _Finding(NamedTuple):
    """One headline row, or those of one unit that are read together, and who and where it is."""

    rows: list[Row]
    who: str
    at: str

    @property
    def row(self) -> Row:
        return self.rows[0]

    @property
    def ends(self) -> Ends:
        limits = ends(self.row)
        assert limits
        return limits

    @property
    def label(self) -> str:
        return " ".join(filter(None, [self.who and f"for {self.who}", self.at and f"at {self.at}"]))


class Meaning:
    """`ask` gives the result that a row belongs to, which in a sweep differs between rows."""

    def __init__(self, rows: Sequence[Row], identified: Identified, ask: Asker) -> None:
        self._rows, self._identified, self._ask = rows, identified, ask
        self._wording = wording("estimand", identified.call.name)
        self._by_term = self._wording.get("by_term", False)
        self._null = identified.type.null if self._wording.get("tests", True) else None
        if not self._wording:  # Nothing says what its figure would be with no effect.
            self._null = None

    def text(self) -> str:
        findings = self._findings()
        found = [own for own in findings if ends(own.row)]
        if not found:
            return "Nothing could be estimated. " + _why(findings)
        if self._by_term or len(found) == 1:
            said = [self._read_out(own) for own in (found[0], *found[1:][-1:])]
            said += [f"The table has all {len(found):,}."] * (len(found) > 2) + self._breakdowns()
        else:
            said = [self._spread(found), self._tally(found), *self._breakdowns()]
            said.append(self._example(found))
        if missing := [own for own in findings if not ends(own.row)]:
            labels = listing((own.label for own in missing), most=4)
            said.append(f"There is no estimate {labels}. {_why(missing)}")
        if not self._wording:
            said.append(doc_of(self._identified))
        return " ".join(filter(None, said))

    def _findings(self) -> list[_Finding]:
        headline = [row for row in self._rows if row.primary]
        labels = [name for name in LABELS if not (self._by_term and name == "term")]
        differ = [name for name in labels if len({getattr(row, name) for row in headline}) > 1]
        groups: dict[object, list[Row]] = {}
        for place, row in enumerate(headline):
            groups.setdefault(_place(row) if self._by_term else place, []).append(row)
        return [
            _Finding(
                [own for own in rows if ends(own)] or rows, _who(rows[0], differ), _at(rows[0])
            )
            for rows in groups.values()
        ]

    def _sentences(self, finding: _Finding) -> tuple[str, str]:
        """The finding's main sentence, and any others."""
        row, place, support = finding.row, _place(finding.row), dict[str, list[Row]]()
        for own in self._rows:
            if not own.primary and own.at == row.at and _place(own) == place:
                support.setdefault(own.quantity, []).append(own)
        identified = self._ask(row)
        figures = Figures(finding.rows, support, _confidence(identified))
        scene = scene_of(identified, finding.rows, None, figures)
        lines = passage("estimand", identified.call.name, "finding", [scene]) or [
            f"The estimate of `{identified.call.name}` is {figures.value()}{figures.stats()}."
        ]
        end = 1 + next(at for at, line in enumerate(lines) if line.endswith("."))
        return " ".join(lines[:end]), " ".join(lines[end:])

    def _read_out(self, finding: _Finding) -> str:
        main, others = self._sentences(finding)
        label = finding.label and f"{capital(finding.label)}:"
        verdict = self._verdict(finding.row, self._ask(finding.row))
        return " ".join(filter(None, [label, main, verdict, others]))

    def _example(self, found: list[_Finding]) -> str:
        """The middle one, so that the example flatters nothing."""
        middle = sorted(found, key=lambda own: own.ends)[(len(found) - 1) // 2]
        if len(found) == 2:
            middle = found[0]
        return f"In words, {middle.label}: {' '.join(filter(None, self._sentences(middle)))}"

    def _better(self, identified: Identified) -> int | None:
        """The sign that improvement has in the rows, if that is known and the same in all."""
        directions = identified.type.directions
        if not self._wording.get("contrast") or len(directions) != 1:
            return None
        return {"increase": 1, "decrease": -1}.get(next(iter(directions)) or "")

    def _verdict(self, row: Row, identified: Identified) -> str:
        limits, around = ends(row), interval(row)
        if self._null is None or limits is None:
            return ""
        way, better, said = side(limits, self._null), self._better(identified), []
        if not way and row.estimate is None:
            return "The bounds leave the direction open."
        if way and better:
            said.append(f"this is {'in' if way == better else 'against'} the desired direction")
        if around:
            is_clear = bool(side(around, self._null))
            joint = "and " if is_clear else "but "
            null = in_words(self._null)
            doubt = f"includes {null}, so the direction is uncertain"
            verdict = f"excludes {null}" if is_clear else doubt
            said.append(f"{joint * bool(said)}the interval {verdict}")
        return capital(", ".join(said) + ".") if said else ""

    def _spread(self, found: list[_Finding]) -> str:
        row, identified = found[0].row, self._identified
        spell = percentage if row.quantity == "power" else number
        scene = scene_of(identified, [row], None, Figures([row], {}, None))
        name = phrase("estimand", identified.call.name, "measure", scene)
        name = name or (own_phrase(identified, "name") if self._wording else "estimate")
        least, most = min(found, key=lambda f: f.ends[0]), max(found, key=lambda f: f.ends[1])
        low, high = spell(least.ends[0]), spell(most.ends[1])
        if low == high:
            return f"The {name} is {low} in each of {_extent(found)}."
        if len(found) <= MOST_LISTED:
            each = "; ".join(f"{between(own.ends, spell)} {own.label}" for own in found)
            return f"The {name} is {each}."
        bounds = ", and taking in the bounds" * any(own.row.estimate is None for own in found)
        return (
            f"Across {_extent(found)}{bounds}, the {name} ranges from {low} ({least.label}) to "
            f"{high} ({most.label})."
        )

    def _tally(self, found: list[_Finding]) -> str:
        if (null := self._null) is None:
            return ""
        rows, total = [own.row for own in found], len(found)
        # In a sweep over `toward` or `of`, the desired sign differs between rows.
        turns = {"toward", "of"} & rows[0].at.keys()
        better = None if turns else self._better(self._identified)
        names = {1: f"above {in_words(null)}", -1: f"below {in_words(null)}"}
        if better:
            names = {better: "in the desired direction", -better: "against the desired direction"}
        ways = [side(own.ends, null) for own in found]
        counts = [
            f"{name} in {_of(ways.count(way), total)}" for way, name in names.items() if way in ways
        ]
        if level := sum(not w and r.estimate is not None for w, r in zip(ways, rows, strict=True)):
            counts.append(f"exactly {in_words(null)} in {_of(level, total)}")
        if open_ := ways.count(0) - level:
            counts.append(f"left open by the bounds in {_of(open_, total)}")
        said = f"It is {listing(counts)}"
        if sides := [side(around, null) for row in rows if (around := interval(row))]:
            clear = len(sides) - sides.count(0)
            said += f"; the interval excludes {in_words(null)} in {_of(clear, total)}"
            if {1, -1} <= set(sides):
                said += f" ({sides.count(1):,} above and {sides.count(-1):,} below)"
        return said + "."

    def _breakdowns(self) -> list[str]:
        rows = [row for row in self._rows if row.quantity == "breakdown" and not row.primary]
        if not rows or self._null is None:
            return []
        if len(rows) > MOST_LISTED:
            return ["The `breakdown` rows say where each conclusion changes."]
        headline = [row for row in self._rows if row.primary]
        axis = next(name for name in headline[0].at if name not in rows[0].at)
        differ = [name for name in LABELS if len({getattr(row, name) for row in headline}) > 1]
        places = []
        for row in rows:
            label = _Finding([row], _who(row, differ), _at(row)).label
            places.append(between(ends(row) or (0, 0)) + (label and f" ({label})"))
        return [f"The conclusion changes at `{axis}` = {listing(places)}."]


def _confidence(identified: Identified) -> float | None:
    own = identified.call.get("confidence")
    return own or next(filter(None, map(_confidence, identified.inputs)), None)


def _place(row: Row) -> object:
    return row.study, row.measure, row.cluster, row.case, row.series, *row.at.values()


def _who(row: Row, labels: Sequence[str]) -> str:
    named = ((name, getattr(row, name)) for name in labels)
    return ", ".join(
        quoted(label) if name in ("case", "term") else f"{name} {quoted(label)}"
        for name, label in named
        if label is not None
    )


def _at(row: Row) -> str:
    def spelt(value: object) -> str:
        return f"`{value}`" if isinstance(value, str) else in_words(value)

    return listing(f"`{name}` = {spelt(value)}" for name, value in row.at.items())


def _extent(found: Sequence[_Finding]) -> str:
    units, points = ({getattr(own, part) for own in found} for part in ("who", "at"))
    row = found[0].row
    noun = "series" if (row.case or row.series) and not row.term else "estimates"
    if len(points) == 1:
        return f"{len(found):,} {noun}"
    settings = counted(len(points), "setting")
    return settings if len(units) == 1 else f"{len(found):,} estimates at {settings}"


def _of(count: int, total: int) -> str:
    if count == total:
        return "both" if total == 2 else f"all {total:,}"
    return f"{count:,} of {total:,}" if count else "none"


def _why(missing: Sequence[_Finding]) -> str:
    """The reason that a row has no figure is its first note."""
    reasons = list(dict.fromkeys(*own.row.notes[:1] for own in missing))
    if len(reasons) == 1:
        return reasons[0]
    return "The notes say why." if reasons else "The error messages say why."
