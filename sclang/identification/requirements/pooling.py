"""What `pool` requires: the dissertation's operational comparability (section 1.1)."""

from collections.abc import Iterator, Sequence

from sclang.diagnostics import Diagnostic, pooling
from sclang.identification.estimands import Identified
from sclang.identification.requirements import Asker


def comparable_results(asker: Asker, results: Sequence[Identified]) -> Iterator[Diagnostic]:
    span, first = asker.span, results[0]
    if lacking := [result for result in results if result.type.metric is None]:
        yield from (pooling.not_poolable(span, found.label, found.call.name) for found in lacking)
        return
    timed = next((result for result in results if result.type.follow_up), first)
    for result in results:
        own, names = result.type, (first.label, result.label)
        if own.metric != first.type.metric:
            yield pooling.different_metrics(span, names, (first.type.metric, own.metric))
        elif own.level != first.type.level:
            yield pooling.different_levels(span, names, (first.type.level, own.level))
        elif len(own.directions) > 1:
            yield pooling.both_directions(span, result.label)
        elif len(first.type.directions) == 1 and own.directions != first.type.directions:
            directions = *first.type.directions, *own.directions
            yield pooling.different_directions(span, names, directions)
        elif own.follow_up not in (None, timed.type.follow_up):
            times = timed.type.follow_up, own.follow_up
            yield pooling.different_follow_ups(
                span, (f"`{timed.label}`", f"`{result.label}`"), times
            )


def has_estimates(asker: Asker) -> Iterator[Diagnostic]:
    if not asker.study.has("estimate"):
        yield pooling.nothing_to_pool(asker.span)


def one_kind_of_error(
    asker: Asker, robust: bool | None, knapp_hartung: bool | None
) -> Iterator[Diagnostic]:
    if robust and knapp_hartung:
        yield pooling.two_kinds_of_error(asker.span)
