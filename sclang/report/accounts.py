"""The account of rows, to read."""

import textwrap
from collections.abc import Collection, Iterable

from sclang.accounts import Account
from sclang.diagnostics.phrases import counted, printable
from sclang.report.text import WIDTH


def render(accounts: Iterable[Account], shown: Collection[str] = ()) -> str:
    """Inferences that are `shown` already, as notes on results, are not repeated."""
    lines = []
    for account in accounts:
        counts = f"{counted(account.read, 'row')} read, {account.used:,} used"
        counts += f" ({account.incomplete:,} incomplete)" * bool(account.incomplete)
        lines.append(printable(f"Data of {account.study}: {counts}, from {account.source}"))
        details = [f"{part.size:,} {part.fate}: {part.reason}" for part in account.reasons]
        details += [
            f"{gap.size:,} incomplete: no {gap.lacking}, so left out of results that need it"
            for gap in account.gaps
        ]
        for detail in (*details, *(note for note in account.inferences if note not in shown)):
            lines += textwrap.wrap(
                printable(detail), WIDTH, initial_indent="  ", subsequent_indent="    "
            )
    return "".join(f"{line}\n" for line in lines)
