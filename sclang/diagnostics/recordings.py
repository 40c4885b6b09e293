"""Estimands that do not suit the recording procedure as it is declared."""

from collections.abc import Sequence

from sclang.diagnostics.diagnostic import Diagnostic, Span, error
from sclang.diagnostics.phrases import code_list


def no_scale(span: Span, estimand: str, recording: str, scales: Sequence[str]) -> Diagnostic:
    return error(
        "no-scale",
        span,
        f"`{estimand}` needs to know the scale of the `{recording}` scores",
        f"add {code_list((f'scale = {scale}' for scale in scales), 'or')} to the recording",
    )


def no_true_zero(span: Span, estimand: str, recording: str) -> Diagnostic:
    return error(
        "no-true-zero",
        span,
        f"`{estimand}` needs a scale with a true zero, which `recording {recording}` lacks",
        "declare how the behaviour was recorded, as in `recording event_count(scale = count)` or "
        "`recording continuous(scale = percent)`; for ratings use `within_case_smd()` or `nap()`",
    )


def not_a_share(span: Span, estimand: str, recording: str) -> Diagnostic:
    return error(
        "not-a-share",
        span,
        f"`{estimand}`, as written, needs proportions or percentages, which `{recording}` as "
        "declared does not give",
        "odds, `of = absence` and binomial variances need scores with a ceiling; for `trials` "
        "declare their `count`, and otherwise use a ratio of the scores themselves",
    )


def no_setting(span: Span, estimand: str, recording: str, setting: str) -> Diagnostic:
    example = "60" if setting in ("intervals", "count") else "10 s"
    return error(
        "missing-setting",
        span,
        f"`{estimand}` needs the `{setting}` of `{recording}` recording",
        f"add it to the recording, as in `{setting} = {example}`",
    )


def whichever_needs_toward(span: Span) -> Diagnostic:
    return error(
        "whichever-needs-toward",
        span,
        "`of = whichever` does not say in which direction the ratio should improve",
        "add `toward = increase` or `toward = decrease`",
    )


def reverses_shares(span: Span, estimand: str, of: str) -> Diagnostic:
    other = "of = behavior" if of == "absence" else "of = absence"
    mixed = "give each direction a study of its own, choosing its rows with `where`"
    if estimand == "log_response_ratio":
        mixed = "write `of = whichever`"
    return error(
        "reverses-shares",
        span,
        f"`toward` would reverse the sign of `{estimand}`, and for proportions that changes what "
        "is estimated",
        f"ask for the opposite `toward`, or for proportions write `{other}`, which improves in the "
        f"other direction; if series differ in their direction, {mixed}",
    )
