"""Forest plots: of a result's rows, of a pool and its effects, and of variance components."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from math import isfinite
from statistics import NormalDist
from typing import Any

import numpy as np

from sclang.figures.exhibits import Entry, Forest, Interval, Scale
from sclang.report.cells import number
from sclang.routines.exhibits.sketches import Sketch, in_words, label_of, paged, pages, scale_over
from sclang.routines.findings import Figure, figures
from sclang.routines.synthesis.effects import Average
from sclang.rows import LABELS, Row
from sclang.tables.labels import natural_order

MOST_LINES = 44
# An interval that reaches further than this many times the usual reach ends in an arrow.
REACH = 3.0
MINUS = "\N{MINUS SIGN}"


def of_rows(rows: Sequence[Row], null: float | None) -> Iterator[Sketch]:
    """Headline rows, under their studies if some study has several."""
    grouped = any(row.study for row in rows) and len({row.study for row in rows}) < len(rows)
    groups: dict[str, list[Entry]] = {}
    for row in rows:
        entry = entry_of(label_of(row, LABELS[grouped:]) or "All", row, row.estimate)
        groups.setdefault((row.study or "") * grouped, []).append(entry)
    title = in_words(rows[0].quantity)
    roles = ("case", "series", "study", "measure", "cluster")
    by = next((role for role in roles if any(getattr(row, role) for row in rows)), "term")
    return forest(f"{title} by {by}.", title, groups, (), null)


def of_pool(average: Average, rows: Sequence[Row], title: str, null: float) -> Iterator[Sketch]:
    collected, kept = average.collected, average.kept
    found = [*figures("", part.units, part.estimate) for part in collected.parts]
    codes, studies = collected.studies
    variances = (collected.end("lower")[1] + collected.end("upper")[1])[:, 0]
    precise = kept & (variances > 0) & np.isfinite(variances)
    weights = np.where(precise, variances[precise].min(initial=np.inf), 0.0)
    weights[precise] /= variances[precise]
    effects = list(compress(zip(found, codes.tolist(), weights.tolist(), strict=True), kept))
    grouped = len(set(codes[kept].tolist())) < len(effects)
    normal = NormalDist().inv_cdf(0.5 + average.confidence / 2)
    groups: dict[str, list[Entry]] = {}
    for own, code, weight in sorted(
        effects, key=lambda effect: _order(studies[effect[1]], effect[0])
    ):
        if own.ci_lower is None and own.value is not None and own.se is not None:
            margin = normal * own.se
            own = own._replace(ci_lower=own.value - margin, ci_upper=own.value + margin)
        members, within = (
            groups.setdefault(studies[code] * grouped, []),
            label_of(own.unit, LABELS[1:]),
        )
        label = within or f"Effect {len(members) + 1}"
        if not grouped:
            label = ", ".join(filter(None, [studies[code], within]))
        members.append(replace(entry_of(label, own, own.value), weight=weight))
    caption = "The pooled effect and the effects in it. Larger squares are more precise."
    if all(own.value is None for own, _, _ in effects):
        caption = caption.partition(" Larger")[0]
    if rows[0].estimate is not None:
        caption += f" A diamond spans a pooled {100 * average.confidence:g}% interval."
    if not kept.all():
        caption += f" Not pooled, and not shown: {int((~kept).sum()):,} of {len(kept):,} effects."
    yield from forest(caption, title, groups, list(_summaries(rows)), null)
    if left := [row for row in rows if row.quantity == "without_study" and row.term]:
        entries = [entry_of(f"Without {row.term}", row, row.estimate) for row in left]
        whole = replace(entry_of("All studies", rows[0], rows[0].estimate), role="summary")
        caption = "The pooled effect with each study left out in turn."
        yield from forest(caption, title, {"": entries}, [whole], null, "leave-one-out")


def _order(study: str, effect: Figure) -> tuple[Any, ...]:
    return natural_order(study.casefold()), natural_order(
        label_of(effect.unit, LABELS[1:]).casefold()
    )


def _summaries(rows: Sequence[Row]) -> Iterator[Entry]:
    for row in (row for row in rows if row.quantity == "subgroup"):
        yield replace(entry_of(row.term or "", row, row.estimate), role="summary")
    yield replace(entry_of("Pooled", rows[0], rows[0].estimate), role="summary")
    for row in (row for row in rows if row.quantity == "prediction_interval"):
        if (entry := entry_of("Prediction interval", row, None)).interval:
            yield replace(entry, role="prediction")


def of_variances(rows: Sequence[Row]) -> Iterator[Sketch]:
    shares = {_key(row): row.estimate for row in rows if row.quantity == "share"}
    groups: dict[str, list[Entry]] = {}
    for row in (row for row in rows if row.primary):
        entry, share = entry_of(row.term or "", row, row.estimate), shares.get(_key(row))
        cells = entry.cells + (() if share is None else (f"{share:.1%}",))
        groups.setdefault(label_of(row, LABELS[:2]), []).append(
            replace(entry, role="bar", cells=cells)
        )
    caption = "Variance components. Bars are estimates."
    if not any(row.primary and row.estimate is not None for row in rows):
        caption = "Variance components."
    extra = ("Share",) * bool(shares)
    return forest(caption, "Variance", groups, (), None, "variances", extra)


def _key(row: Row) -> tuple[str | None, ...]:
    return row.study, row.measure, row.term


def entry_of(label: str, own: Row | Figure, estimate: float | None) -> Entry:
    """Its cells are the estimate or bounds, and the interval."""
    interval, bounds = (own.ci_lower, own.ci_upper), (own.bound_lower, own.bound_upper)
    value = _span(*bounds, " to ") if estimate is None else _number(estimate)
    limits = _span(*interval, ", ")
    cells = value or "not estimated" * (not limits), limits and f"[{limits}]"
    point = float(estimate) if estimate is not None and isfinite(estimate) else None
    return Entry(label, "effect", point, _interval(*interval), _interval(*bounds), cells)


def _interval(lower: float | None, upper: float | None) -> Interval | None:
    if lower is None or upper is None or lower == np.inf or upper == -np.inf:
        return None
    return float(lower) if isfinite(lower) else None, float(upper) if isfinite(upper) else None


def _span(lower: float | None, upper: float | None, joint: str) -> str:
    return "" if lower is None or upper is None else _number(lower) + joint + _number(upper)


def _number(value: float) -> str:
    return number(value).replace("-", MINUS).replace("inf", "∞")


def forest(
    caption: str,
    title: str,
    groups: dict[str, list[Entry]],
    summaries: Sequence[Entry],
    null: float | None,
    word: str = "forest",
    extra: tuple[str, ...] = (),
) -> Iterator[Sketch]:
    """`groups` are by their headings. One with an empty heading stands alone."""
    entries = [*(*own for own in groups.values()), *summaries]
    if not any(own.estimate is not None or own.bounds or own.interval for own in entries):
        return
    x = _scale(title, entries, null)
    ends = [*(pair or ()) for own in entries for pair in (own.interval, own.bounds)]
    has_bounds, has_intervals = (
        any(own.bounds for own in entries),
        any(own.interval for own in entries),
    )
    sentences = {
        "Lines are confidence intervals.": has_intervals,
        "A box spans the bounds: every value that the data and assumptions allow.": has_bounds,
        "An arrow marks an end beyond the axis.": any(
            end is None or not x.low <= end <= x.high for end in ends
        ),
        "The dashed line is no effect.": null is not None,
    }
    caption = " ".join([caption, *compress(sentences, sentences.values())])
    has_points = any(own.estimate is not None for own in entries)
    first = "Estimate" if not has_bounds else "Estimate or bounds" if has_points else "Bounds"
    columns = (first, "Interval" * has_intervals, *extra)
    plots = [Forest(x, tuple(page), columns, null) for page in _pages(groups, summaries)]
    yield from paged((word,), caption, plots)


def _scale(title: str, entries: Sequence[Entry], null: float | None) -> Scale:
    """It holds every estimate and finite bound, and all intervals but the wildest."""
    values = [*(own.estimate, *(own.bounds or ())) for own in entries]
    core = scale_over(title, [*values, 0 if entries[0].role == "bar" else null])
    ends = [end for own in entries for end in own.interval or () if end is not None]
    beyond = [max(core.low - end, end - core.high, 0) for end in ends]
    reach = max(core.high - core.low, REACH * float(np.median(beyond or [0])))
    wide = scale_over(title, [core.low, core.high, *ends])
    return Scale(title, max(wide.low, core.low - reach), min(wide.high, core.high + reach))


def _height(entries: Sequence[Entry]) -> float:
    """In lines. A long label takes a second one, and a heading has space above it."""
    spaces = {"heading": 0.4, "bar": 0.25}
    return sum(1 + 0.8 * (len(own.label) > 28) + spaces.get(own.role, 0) for own in entries)


def _pages(groups: dict[str, list[Entry]], summaries: Sequence[Entry]) -> list[list[Entry]]:
    """A study is divided only if no page could hold it, and is then named again."""
    found: list[list[Entry]] = [[]]
    for heading, entries in groups.items():
        if heading:
            entries = [replace(e, role="member") if e.role == "effect" else e for e in entries]
        most = int((MOST_LINES - 2.5) / max(_height([entry]) for entry in entries))
        for at, part in enumerate(pages(entries, most)):
            head = [Entry(heading + " (continued)" * bool(at), "heading")] * bool(heading)
            if _height([*found[-1], *head, *part]) > MOST_LINES:
                found.append([])
            found[-1] += [*head, *part]
    if _height([*found[-1], *summaries]) > MOST_LINES + 4:
        return [*found, *map(list, pages(summaries, MOST_LINES))]
    found[-1] += summaries
    return found
