"""Sound specs and sound data that still cannot give the result that is asked for."""

from collections.abc import Sequence
from dataclasses import replace

from sclang.diagnostics.diagnostic import NOWHERE, Diagnostic, SpecError, error
from sclang.diagnostics.phrases import code_list, counted, listing, where_in_data


class Refusal(SpecError):
    """One study cannot be estimated. Any others go on."""


def in_sentences(found: Diagnostic) -> str:
    """A diagnostic as a note on a row."""
    place = f" ({where_in_data(found.data)})" if found.data else ""
    return " ".join(f"{text[0].upper()}{text[1:]}." for text in (found.message + place, found.help))


def from_sentences(reason: str, about: str | None = None) -> Diagnostic:
    """An estimator's reason for failing, whose last sentence is the remedy."""
    cause, _, remedy = reason.removesuffix(".").rpartition(". ")
    if not cause:
        cause, remedy = remedy, "check what the study declares, and its data"
    cause, remedy = (text[0].lower() + text[1:] for text in (cause, remedy))
    return error("not-estimable", NOWHERE, f"for {about}, {cause}" if about else cause, remedy)


def one_unit(study: str, level: str, has_role: bool) -> Refusal:
    remedy = "use an effect size within the case, such as `log_response_ratio()` or `nap()`"
    if level == "cluster":
        remedy = "remove the `cluster` role and the terms that vary by cluster"
    elif not has_role:
        remedy = f"if the file has several, add `case = ...` to `data`; otherwise {remedy}"
    message = f"a between-case effect needs at least two {level}s with outcomes; {study} has one"
    return Refusal(error("too-few-cases", NOWHERE, message, remedy))


def lacks_condition(study: str, condition: str) -> Refusal:
    message = f"{study} has no outcomes under {condition}"
    return Refusal(error("no-contrast", NOWHERE, message, "check `phases` and any `where`"))


def mixed_recordings(study: str, procedures: Sequence[str]) -> Refusal:
    return Refusal(
        error(
            "mixed-recordings",
            NOWHERE,
            f"the cases of {study} differ in their recording ({code_list(procedures)}), so the "
            "variation between them would mix units",
            "keep one recording with `where`, tell them apart with the role `measure`, or use a "
            "log ratio, which does not depend on the units",
        )
    )


def mixed_directions(study: str) -> Refusal:
    return Refusal(
        error(
            "mixed-directions",
            NOWHERE,
            f"improvement is an increase in some series of {study} and a decrease in others, so "
            "their effects would cancel in one model",
            "tell the outcomes apart with the role `measure`, or keep one with `where`",
        )
    )


def irregular_times(study: str, column: str, what: str) -> Refusal:
    return Refusal(
        error(
            "irregular-times",
            NOWHERE,
            f"the times of {study} are not whole steps apart, as {what} needs them to be",
            f"if they were read off a graph, write `time = round({column})`; otherwise use a "
            "model with `errors independent` and no decaying effect",
        )
    )


def collinear_terms(study: str, terms: Sequence[str]) -> Refusal:
    return Refusal(
        error(
            "collinear-terms",
            NOWHERE,
            f"in {study}, {code_list(terms)} cannot be told apart from the other fixed terms",
            "remove it from the model; a covariate must not be constant or follow from the phase",
        )
    )


def no_effects(moderators: Sequence[str]) -> Refusal:
    message = "no effect has both an estimate and a standard error"
    remedy = "check the effects on their own; a case needs two observations in each condition"
    if moderators:
        message = f"no effect has an estimate, a standard error and {code_list(moderators)}"
        remedy = f"fill in the blank cells, or {remedy}"
    return Refusal(error("no-effects", NOWHERE, f"{message}, so there is nothing to pool", remedy))


def collinear_moderators(columns: Sequence[str], pooled: int, offered: int) -> Refusal:
    cause = f"{code_list(columns)} has the same value"
    if len(columns) > 1:
        cause = f"one of {code_list(columns)} is constant or follows from the others"
    lacking = f"; the other {offered - pooled:,} lack an estimate, an error or a moderator"
    return Refusal(
        error(
            "collinear-moderators",
            NOWHERE,
            f"{cause} in the {counted(pooled, 'effect')} pooled{lacking * (offered > pooled)}",
            "remove a moderator, or add effects that differ in it",
        )
    )


def too_many_labels(column: str, count: int, most: int) -> Refusal:
    return Refusal(
        error(
            "too-many-labels",
            NOWHERE,
            f"the column `{column}` makes {count:,} terms, and the limit is {most}",
            "group its labels; if they name cases or clusters, give the column that role",
        )
    )


def beyond_moments(reason: str, cases: Sequence[str]) -> Refusal:
    return Refusal(from_sentences(reason, listing(cases)))


def impossible_assignment(unit: str | None, reason: str) -> Refusal:
    remedy = "Declare in `assignment` the scheme that was really used."
    return Refusal(
        replace(from_sentences(f"{reason} {remedy}", unit), code="impossible-assignment")
    )
