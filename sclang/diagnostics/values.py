"""Mistakes with arguments, numbers and units."""

from collections.abc import Sequence

from sclang.diagnostics.diagnostic import Diagnostic, Span, error, warning
from sclang.diagnostics.phrases import code_list, near_spelling, suggestion


def wrong_type(span: Span, what: str, wanted: str, example: str) -> Diagnostic:
    return error("wrong-type", span, f"{what} must be {wanted}", f"write, for example, {example}")


def needs_duration(span: Span, what: str, number: str) -> Diagnostic:
    return error(
        "needs-unit",
        span,
        f"{what} is a duration, so it needs a unit",
        f"write `{number} s` or `{number} min`; "
        "for a column, `seconds(column)` or `minutes(column)`",
    )


def unwanted_unit(span: Span, what: str, wanted: str) -> Diagnostic:
    return error(
        "unwanted-unit", span, f"{what} must be {wanted}, not a duration", "leave out the unit"
    )


def mixed_units(span: Span, operator: str) -> Diagnostic:
    example = "2 s..20 s step 2 s" if operator == ".." else f"10 min {operator} 30 s"
    return error(
        "mixed-units",
        span,
        f"`{operator}` cannot join a duration and a plain number",
        f"give both a unit, as in `{example}`, or neither",
    )


def out_of_range(span: Span, what: str, value: float, wanted: str) -> Diagnostic:
    remedy = "choose a value in that range"
    if "%" in wanted and 1 < value < 100:
        remedy = f"for a percentage write `{value:g}%`"
    return error("out-of-range", span, f"{what} is {value:g}, but must be {wanted}", remedy)


def not_finite(span: Span) -> Diagnostic:
    return error(
        "not-a-number",
        span,
        "this has no finite value",
        "look for a division by zero, or a number that is too large",
    )


def not_ordered(span: Span, low: str, high: str) -> Diagnostic:
    return error("not-ordered", span, f"{low} must be below {high}", "swap or correct them")


def bad_range(span: Span, reason: str) -> Diagnostic:
    return error(
        "bad-range",
        span,
        f"this range {reason}",
        "write the low end first, as in `3..9` or `2 s..20 s step 2 s`",
    )


def unknown_choice(span: Span, what: str, word: str, choices: Sequence[str]) -> Diagnostic:
    near = near_spelling(word, choices)
    return error(
        "unknown-choice",
        span,
        f"{what} cannot be `{word}`",
        (f"did you mean `{near}`? It" if near else "it") + f" can be {code_list(choices, 'or')}",
    )


def unknown_argument(span: Span, callee: str, name: str, known: Sequence[str]) -> Diagnostic:
    return error(
        "unknown-argument",
        span,
        f"`{callee}` has no argument called `{name}`",
        suggestion(name, known, "arguments"),
    )


def missing_argument(span: Span, callee: str, name: str, example: str) -> Diagnostic:
    return error(
        "missing-argument",
        span,
        f"`{callee}` needs its argument `{name}`",
        f"add it inside the brackets, as in `{name} = {example}`",
    )


def unnamed_argument(span: Span, callee: str, most: int, names: Sequence[str]) -> Diagnostic:
    return error(
        "unnamed-argument",
        span,
        f"this argument needs a name: `{callee}` takes {f'only {most}' if most else 'none'} "
        "without one"
        if names
        else f"`{callee}` takes no arguments",
        f"write `name = value`, where the name is {code_list(names, 'or')}"
        if names
        else "remove it",
    )


def idle_argument(span: Span, callee: str, name: str) -> Diagnostic:
    return warning(
        "idle-argument",
        span,
        f"`{name}` has no effect here: the method that `{callee}` uses does not need it",
        "remove it",
    )


def constant_for_column(span: Span, role: str) -> Diagnostic:
    return error(
        "needs-column",
        span,
        f"{role} must come from a column of the data",
        "name the column without quotes; put it in `backticks` if it has spaces or a `let` shares "
        "its name",
    )


def gap(span: Span, what: str, choices: Sequence[str] = ()) -> Diagnostic:
    remedy = f"put {code_list(choices, 'or') or 'a value'} in place of the `?`"
    return error("gap", span, f"{what} is left open, and sclang cannot work it out", remedy)


def times_reversed(span: Span, start: float, end: float, by_default: bool = False) -> Diagnostic:
    return error(
        "times-reversed",
        span,
        f"B = {end:g} is not after A = {start:g}"
        + ", which by default is the earliest end of a baseline" * by_default,
        "treatment starts just after A and the outcome is measured at B, so make B the later time",
    )


def times_out_of_reach(
    span: Span, start: float, end: float, first: float, last: float
) -> Diagnostic:
    return error(
        "times-out-of-reach",
        span,
        f"A = {start:.12g} and B = {end:.12g} reach too far beyond the times in the data, "
        f"{first:.12g} to {last:.12g}",
        "give `times` and `follow_up` on the same scale as the `time` column",
    )
