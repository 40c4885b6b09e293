"""Mistakes in assumptions, and estimands that the assumptions do not identify."""

from collections.abc import Sequence

from sclang.diagnostics.diagnostic import Diagnostic, Span, error, warning
from sclang.diagnostics.phrases import code_list


def not_a_claim(span: Span) -> Diagnostic:
    return error(
        "not-a-claim",
        span,
        "this is not a claim that sclang can use",
        "write a limit, such as `mean_duration >= 10 s` or `P(interim < 10 s) <= 20%`, or a "
        "property, such as `unchanged(mean_duration)`",
    )


def named_like_claim(span: Span, name: str) -> Diagnostic:
    return error(
        "named-like-claim", span, f"`{name}` is already the name of a claim", "rename this block"
    )


def contradiction(span: Span, *claims: str) -> Diagnostic:
    return error(
        "contradiction",
        span,
        f"{code_list(claims)} cannot {'both' if len(claims) == 2 else 'all'} be true",
        "correct one of them; to compare alternatives, sweep them with `over given in [a, b]`",
    )


def not_identified(
    span: Span, estimand: str, recording: str, routes: Sequence[tuple[str, Sequence[str]]]
) -> Diagnostic:
    """Each route is what would result, and the claims that it lacks."""
    lines = [f"- {code_list(lacking)} would give {outcome}" for outcome, lacking in routes]
    return error(
        "not-identified",
        span,
        f"`{estimand}` is not identified from `{recording}` recording without further assumptions",
        "\n".join(["if you can defend one of these, state it after `given`:", *lines]),
    )


def never_identified(
    span: Span, estimand: str, recording: str, able: Sequence[str], hint: str | None
) -> Diagnostic:
    return error(
        "never-identified",
        span,
        f"no assumption identifies `{estimand}` as written here from `{recording}` recording",
        (f"{hint}; " if hint else "")
        + (f"it can be had from {code_list(able, 'or')} recording; " if able else "")
        + "`log_response_ratio()` describes the change in the scores as recorded",
    )


def idle_claim(span: Span, claim: str) -> Diagnostic:
    return warning(
        "idle-claim",
        span,
        f"no result rests on the claim `{claim}`",
        "delete it: the results are the same without it",
    )
