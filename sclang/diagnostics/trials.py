"""Mistakes in planning a trial, and targets that no plan reaches."""

from collections.abc import Sequence

from sclang.diagnostics.diagnostic import Diagnostic, Span, error
from sclang.diagnostics.phrases import code_list
from sclang.diagnostics.reliability import reworded


def nothing_to_solve(span: Span, target: str) -> Diagnostic:
    return error(
        "what-to-solve",
        span,
        f"`{target}` is given, but nothing is left to solve for",
        f"write `?` for the argument that you want to find, or remove `{target}`",
    )


def no_target(span: Span, unknown: str, target: str, example: str) -> Diagnostic:
    return error(
        "what-to-solve",
        span,
        f"solving for `{unknown}` needs a `{target}` to reach",
        f"add one, such as `{target} = {example}`",
    )


def several_unknowns(span: Span, unknowns: Sequence[str]) -> Diagnostic:
    return error(
        "what-to-solve",
        span,
        f"only one `?` can be solved for, but {code_list(unknowns)} each have one",
        "give values for all but one, and sweep them with `over`; `cheapest_plan` chooses several "
        "counts at once",
    )


def wrong_result(span: Span, argument: str, label: str, wanted: str) -> Diagnostic:
    return error(
        "wrong-result",
        span,
        f"`{label}` cannot stand for `{argument}`",
        f"give {wanted}",
    )


def half_of_persons(span: Span, given: str, lacking: Sequence[str]) -> Diagnostic:
    return error(
        "missing-argument",
        span,
        f"with `{given}` the outcome is measured on persons, which needs {code_list(lacking)} too",
        f"add what is lacking, or remove `{given}` if the outcome is measured on whole clusters",
    )


def impossible_trial(span: Span, sentences: str) -> Diagnostic:
    return reworded("impossible-trial", span, sentences, "give a value within that limit")


def unreachable(span: Span, sentences: str) -> Diagnostic:
    return reworded("unreachable-target", span, sentences, "lower the target")
