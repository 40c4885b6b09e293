"""The account of rows, to read."""

import textwrap
from collections.abc import Collection, Iterable, Sequence

from sclang.accounts import FATES, Account
from sclang.diagnostics.phrases import counted, printable
from sclang.report.cells import Cell, number
from sclang.report.layout import Column, Table, text_table
from sclang.report.text import WIDTH


def render(accounts: Iterable[Account], shown: Collection[str] = ()) -> str:
    """Inferences that are `shown` already, as notes on results, are not repeated."""
    lines = []
    for account in accounts:
        counts = f"{counted(account.read, 'row')} read, {account.used:,} used"
        counts += f" ({account.incomplete:,} incomplete)" * bool(account.incomplete)
        lines.append(printable(f"Data of {account.study}: {counts}, from {account.source}"))
        for detail in _details(account, shown):
            lines += textwrap.wrap(
                printable(detail), WIDTH, initial_indent="  ", subsequent_indent="    "
            )
    return "".join(f"{line}\n" for line in lines)


def tables(accounts: Sequence[Account]) -> list[Table]:
    """The counts, and then the reasons and inferences, each with the studies that have it."""
    if not accounts:
        return []
    columns = [
        Column("study", "labels", [Cell(account.study) for account in accounts]),
        Column("data", "sentences", [Cell(account.source) for account in accounts]),
    ]
    for fate in ("read", *FATES, "used"):
        counts = [getattr(account, fate) for account in accounts]
        if any(counts) or fate not in FATES:
            columns.append(Column(fate, "figures", [Cell(number(n), n) for n in counts]))
    studies: dict[str, dict[str, None]] = {}
    for account in accounts:
        for detail in _details(account):
            studies.setdefault(detail, {})[account.study] = None
    every = len({account.study for account in accounts})
    lines = [
        ("all" if len(own) == every > 1 else ", ".join(own), detail)
        for detail, own in studies.items()
    ]
    found = [Table("rows read and used", columns)]
    if lines:
        title = "how the rows were read"
        found.append(text_table(title, {"study": "labels", "detail": "sentences"}, lines))
    return found


def _details(account: Account, shown: Collection[str] = ()) -> list[str]:
    reasons = [f"{part.size:,} {part.fate}: {part.reason}" for part in account.reasons]
    reasons += [
        f"{gap.size:,} incomplete: no {gap.lacking}, so left out of results that need it"
        for gap in account.gaps
    ]
    return reasons + [note for note in account.inferences if note not in shown]
