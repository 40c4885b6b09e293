"""Results that cannot be pooled together. Each names the two that disagree."""

from collections.abc import Sequence

from sclang.diagnostics.diagnostic import NOWHERE, Diagnostic, Place, Span, error

_ONE_DIRECTION = (
    "declare `improvement` in each study, and give each result `toward = increase`; for a ratio "
    "of proportions, use `of = absence` where improvement is a decrease, or let "
    "`log_response_ratio(of = whichever, toward = increase)` choose"
)


def not_poolable(span: Span, name: str, estimand: str) -> Diagnostic:
    return error(
        "not-poolable",
        span,
        f"`{name}` cannot be pooled: `{estimand}` has no standard error on a scale that studies "
        "share",
        "pool an effect size such as `log_response_ratio()`, `bc_smd(...)`, `nap()` or `tau()`",
    )


def different_metrics(span: Span, names: Sequence[str], metrics: Sequence[object]) -> Diagnostic:
    return error(
        "different-metrics",
        span,
        f"`{names[0]}` is a `{metrics[0]}` but `{names[1]}` is a `{metrics[1]}`, so their average "
        "would mean nothing",
        "estimate the same effect in each study, or pool the two kinds apart",
    )


def different_levels(span: Span, names: Sequence[str], levels: Sequence[object]) -> Diagnostic:
    return error(
        "different-levels",
        span,
        f"`{names[0]}` has an effect for each {levels[0]} but `{names[1]}` for each {levels[1]}",
        "list the case-level results themselves, or first pool the cases within every study, as "
        "in `pool([pool(first.ratio), pool(second.ratio)])`",
    )


def both_directions(span: Span, name: str) -> Diagnostic:
    message = f"in `{name}`, improvement is positive in some series and negative in others"
    return error("different-directions", span, message, _ONE_DIRECTION)


def different_directions(
    span: Span, names: Sequence[str], directions: Sequence[str | None]
) -> Diagnostic:
    signs = {"increase": "positive", "decrease": "negative", None: "undeclared"}
    first, second = (signs[direction] for direction in directions)
    message = f"improvement is {first} in `{names[0]}` but {second} in `{names[1]}`"
    return error("different-directions", span, message, _ONE_DIRECTION)


def different_follow_ups(span: Span, names: Sequence[str], times: Sequence[object]) -> Diagnostic:
    return error(
        "different-follow-ups",
        span,
        f"the effect grows with time in treatment, which is {times[0]:g} for {names[0]} but "
        f"{times[1]:g} for {names[1]}",
        "give every result the same `follow_up = ...`",
    )


def counted_twice(unit: str, names: Sequence[str]) -> Diagnostic:
    return error(
        "counted-twice",
        NOWHERE,
        f"{unit} is in both `{names[0]}` and `{names[1]}`, so the same data would count twice",
        "pool only one of them; to compare the two, sweep with `over`",
    )


def nothing_to_pool(span: Span) -> Diagnostic:
    return error(
        "nothing-to-pool",
        span,
        "`pool` is given no results, and this block has no table of estimates",
        "name the results, as in `pool([first.g, second.g])`, or in a `synthesis` write "
        '`data "effects.csv" { study = ...; estimate = ...; variance = ... }`',
    )


def two_kinds_of_error(span: Span) -> Diagnostic:
    return error(
        "two-kinds-of-error",
        span,
        "`robust` and `knapp_hartung` are two ways to get the standard error",
        "keep one of them",
    )


def no_moderator(span: Span, column: str) -> Diagnostic:
    return error(
        "no-moderator",
        span,
        f"a result that is itself pooled has no rows of data in which to find `{column}`",
        "pool the results of the studies directly",
    )


def varying_moderator(span: Span, place: Place, unit: str) -> Diagnostic:
    return error(
        "varies-within-effect",
        span,
        f"`{place.column}` changes within {unit}, which has one effect",
        "give it the same value on all those rows, or leave all but one of them blank",
        place,
    )
