"""What stands under a table: methods, assumptions and notes."""

from typing import NamedTuple

from sclang.rows import Row

# A simulation's notes that only restate its settings, which a sweep's own columns give.
_SETTINGS = ("Schedule:", "Population:")
MOST_SETTINGS = 6


class Remark(NamedTuple):
    """One that only some rows have gets a `number`."""

    number: int | None
    kind: str
    text: str

    @property
    def lead(self) -> str:
        """What goes before the text."""
        if self.number is None:
            return f"{self.kind}:"
        return f"{self.number}." if self.kind == "Note" else f"{self.number}. {self.kind}:"


class Remarks:
    def __init__(self, headline: list[Row], details: bool) -> None:
        estimated = [set(_of(row)) for row in headline if row.method] or [set(_of(headline[0]))]
        shared = set.intersection(*estimated)
        self._shared = dict.fromkeys(r for row in headline for r in _of(row) if r in shared)
        self._numbers: dict[tuple[str, str], int] = {}
        self._folded: set[tuple[str, str]] = set()
        for lead in () if details or not headline[0].at else _SETTINGS:
            notes = dict.fromkeys(n for row in headline for n in row.notes if n.startswith(lead))
            if len(notes) > MOST_SETTINGS:
                self._folded |= {("Note", note) for note in notes}
                first = f"{next(iter(notes))} That is the first point's; `--details` gives each."
                self._shared["Note", first] = None

    def marks(self, row: Row) -> str:
        own = [
            remark
            for remark in _of(row)
            if remark not in self._shared and remark not in self._folded
        ]
        numbers = sorted(self._numbers.setdefault(r, len(self._numbers) + 1) for r in own)
        return ",".join(map(str, numbers))

    def listed(self) -> list[Remark]:
        """The shared remarks, and then those that have been marked."""
        numbered = (Remark(number, *remark) for remark, number in self._numbers.items())
        return [*(Remark(None, *remark) for remark in self._shared), *numbered]


def _of(row: Row) -> list[tuple[str, str]]:
    found = [("Method", row.method)] if row.method else []
    if row.assumptions:
        found.append(("Assumes", "; ".join(row.assumptions)))
    return found + [("Note", note) for note in row.notes]
