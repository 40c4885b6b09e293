"""Mistakes in group designs, and effects that their claims do not identify."""

from collections.abc import Sequence

from sclang.diagnostics.diagnostic import NOWHERE, Diagnostic, Place, Span, error
from sclang.diagnostics.phrases import code_list, counted, quoted, quoted_list
from sclang.diagnostics.refusals import Refusal

_INSTEAD = {
    "observational": "`difference_in_means()` and `slope()` describe the data without any claim",
    "randomized": "`intention_to_treat()` gives the effect of assignment without any claim",
}


def _as_clause(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:].removesuffix(".")


def not_identified(
    span: Span,
    estimand: str,
    design: str,
    routes: Sequence[Sequence[str]],
    meanings: dict[str, str],
) -> Diagnostic:
    """Each route lists the claims that it lacks."""
    fewest = min(routes, key=len)
    choices = ", or ".join(map(code_list, routes))
    pronoun = "it" if len(meanings) == 1 else "them"
    lines = [f"if you can defend {pronoun}, state {choices} after `given`:"]
    lines += [f"- `{claim}`: {_as_clause(meaning)}" for claim, meaning in meanings.items()]
    return error(
        "not-identified",
        span,
        f"`{estimand}` is not identified by `design {design}` without {code_list(fewest)}",
        "\n".join([*lines, _INSTEAD[design]] if design in _INSTEAD else lines),
    )


def needs_monotonicity(column: str, crossovers: int) -> Refusal:
    return Refusal(
        error(
            "not-identified",
            NOWHERE,
            f"`{column}` breaks the cutoff rule in {counted(crossovers, 'row')}, so the effect is "
            "not identified without `monotonicity`",
            "check `cutoff` and `treated`; if they are right, and nobody would do the opposite of "
            "the rule on both sides, add `monotonicity` after `given`",
        )
    )


def needs_role(span: Span, estimand: str, roles: Sequence[str], meaning: str) -> Diagnostic:
    return error(
        "missing-role",
        span,
        f"`{estimand}`, as written, needs the role {code_list(roles, 'or')}",
        f"add `{roles[0]} = ...` to `data`: {_as_clause(meaning)}",
    )


def needs_rows(span: Span, estimand: str) -> Diagnostic:
    return error(
        "missing-role",
        span,
        f"`{estimand}`, as written, needs the role `outcome`",
        "give each person's outcome; reported figures serve only for `standardized_difference()`",
    )


def unsuited(span: Span, argument: str, situation: str, choices: Sequence[str]) -> Diagnostic:
    return error(
        "unsuited-option",
        span,
        f"`{argument}` cannot be used {situation}",
        f"use {code_list(choices, 'or')}",
    )


def only_treated(span: Span) -> Diagnostic:
    return error(
        "wrong-population",
        span,
        "a difference in differences identifies the effect on the treated, not on everyone",
        "write `average_effect(among = treated)`",
    )


def only_everyone(span: Span) -> Diagnostic:
    return error(
        "wrong-population",
        span,
        "with an `exposure`, the bounds are on the effect among everyone",
        "remove `among`, or ask for `complier_effect()`",
    )


def reliability_source(span: Span, has_both: bool) -> Diagnostic:
    if has_both:
        message = "the reliability is both declared and to be estimated from `retest`"
        return error("which-reliability", span, message, "remove one of the two")
    return error(
        "which-reliability",
        span,
        "the correction needs a reliability",
        "declare it, as in `reliability = 0.8`, or give a second measurement the role `retest`",
    )


def reliability_count(span: Span, given: int, covariates: int) -> Diagnostic:
    return error(
        "which-reliability",
        span,
        f"`covariate_reliability` has {counted(given, 'figure')} for "
        f"{counted(covariates, 'covariate')}",
        "give one for each of `covariates`, in their order, with 1 for those measured exactly",
    )


def no_limits(span: Span, outcome: str | None = None) -> Diagnostic:
    reason = f"`{outcome}` is not 0 or 1, so " if outcome else ""
    return error(
        "no-limits",
        span,
        f"{reason}bounds need the lowest and the highest value that the outcome could take",
        "give both, as in `min = 0, max = 100`; `intention_to_treat()` and `complier_effect()` "
        "need neither",
    )


def unordered_periods(span: Span, place: Place, labels: Sequence[str]) -> Diagnostic:
    return error(
        "unordered-periods",
        span,
        f"the periods {quoted_list(labels)} are not numbers, so their order is unknown",
        'say which came first, with `periods { before = "..."; after = "..." }`',
        place,
    )


def changes_group(span: Span, place: Place, unit: str) -> Diagnostic:
    return error(
        "changes-group",
        span,
        f"the unit {quoted(unit)} is in both groups",
        "a unit that is ever treated belongs to the treatment group in every period, even before; "
        "if two units share this label, tell them apart",
        place,
    )


def broken_pair(span: Span, place: Place, pair: str) -> Diagnostic:
    return error(
        "broken-pair",
        span,
        f"the pair {quoted(pair)} has several rows in one group",
        "give each pair one treated row and one control row",
        place,
    )


def summary_rows(span: Span, place: Place, study: str, found: int, arm: str | None) -> Diagnostic:
    return error(
        "summary-rows",
        span,
        f"{study} has {counted(found, 'row')} of figures{f' for {arm}' if arm else ''}, and needs "
        "exactly one",
        "tell studies and outcomes apart with the roles `study` and `measure`, or choose rows "
        "with `where`",
        place,
    )


def unclear_exposure(span: Span, place: Place, labels: Sequence[str]) -> Diagnostic:
    return error(
        "unclear-exposure",
        span,
        f"the exposure has the labels {quoted_list(labels)}, which do not say who was treated",
        "write it as 1 and 0, as yes and no, or with the labels that `groups` lists",
        place,
    )


def fixed_effect(reason: str) -> Refusal:
    return Refusal(
        error(
            "not-simulable",
            NOWHERE,
            f"`effect` cannot be set for this result: {reason}",
            "remove `effect`, to simulate the effect that the data show",
        )
    )


def not_resampled(span: Span, name: str) -> Diagnostic:
    return error(
        "not-simulable",
        span,
        f"`{name}` cannot be set in a group design, whose simulation redraws the study's own rows",
        "vary `cases` or `effect` instead",
    )


def no_rows_to_draw(span: Span, study: str) -> Diagnostic:
    return error(
        "not-simulable",
        span,
        f"`{study}` cannot be simulated: it has reported figures, and no rows to draw from",
        "simulate a study whose data give each person's outcome",
    )


def too_many_cases(rows: int, most: int) -> Diagnostic:
    return error(
        "not-simulable",
        NOWHERE,
        f"each simulated data set would have about {rows:,} rows, and the limit is {most:,}",
        "ask for fewer `cases`",
    )
