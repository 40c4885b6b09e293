"""Mistakes with `over`."""

from collections.abc import Iterable

from sclang.diagnostics.diagnostic import Diagnostic, Span, error
from sclang.diagnostics.phrases import suggestion


def unknown_axis(span: Span, name: str, known: Iterable[str]) -> Diagnostic:
    return error(
        "unknown-axis",
        span,
        f"nothing in this result depends on `{name}`, so it cannot be swept",
        suggestion(name, known, "things that can be swept"),
    )


def sweep_as_input(span: Span, name: str) -> Diagnostic:
    return error(
        "sweep-as-input",
        span,
        f"`{name}` is a sweep, which has many values, so another result cannot build on it",
        "refer to a result without `over`, and put the `over` on this line",
    )


def swept_unknown(span: Span, name: str) -> Diagnostic:
    return error(
        "swept-unknown",
        span,
        f"`{name}` is to be solved for, so it cannot also be swept",
        "remove this axis, or remove the `?` and the target `power`",
    )


def no_axis(span: Span) -> Diagnostic:
    return error(
        "no-axis",
        span,
        "this sensitivity analysis varies nothing",
        "say what to vary, as in `over B in 3..9`",
    )
