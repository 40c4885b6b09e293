"""The tables, in Markdown."""

from collections.abc import Iterator, Sequence

from benchmarks.coverage import groups, pools, reliability, single_case
from benchmarks.coverage.measuring import Line, Share

TABLES = {
    "Between-case effects": single_case.BETWEEN_CASE,
    "Effects within a case": single_case.CASE_LEVEL,
    "Trend models": single_case.TRENDS,
    "Behaviour streams and bounds": single_case.STREAMS,
    "Interval records": single_case.RECORDS,
    "Design checks": single_case.CHECKS,
    "Pooling": pools.SETTINGS,
    "Reliability": reliability.SETTINGS,
    "Group designs": groups.SETTINGS,
}
HEADER = "| Data | Result | Coverage | Size | No interval | Noted |\n|---|---|--:|--:|--:|--:|"
# Clearly off: over half as many errors again as were promised.
LEAST_COVERAGE, LARGEST_SIZE = 0.925, 0.075


def lines(words: Sequence[str] = ()) -> Iterator[str]:
    for title, settings in TABLES.items():
        chosen = [
            setting
            for setting in settings
            if not words or any(word in f"{title} {setting.data}" for word in words)
        ]
        if chosen:
            yield f"### {title}\n\n{HEADER}"
            for setting in chosen:
                for at, line in enumerate(setting.measure()):
                    yield row("" if at else setting.data, line)
            yield ""


def row(data: str, line: Line) -> str:
    coverage, size = line.coverage, line.size
    cells = [
        data,
        f"`{line.call}`" + f", {line.part}" * bool(line.part),
        percent(coverage, off=bool(coverage) and round(coverage.value, 3) < LEAST_COVERAGE),
        percent(size, off=bool(size) and round(size.value, 3) > LARGEST_SIZE),
        f"{100 * line.missing:.0f}" * (line.missing >= 0.005),
        "" if line.noted is None else f"{100 * line.noted:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def percent(share: Share | None, off: bool) -> str:
    mark = "**" * bool(off)
    return f"{mark}{100 * share.value:.1f}{mark} ({100 * share.error:.1f})" if share else ""
