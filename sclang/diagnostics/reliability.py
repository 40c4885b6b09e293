"""Mistakes in reliability studies: their facets, terms, claims and plans."""

from collections.abc import Sequence
from dataclasses import replace

from sclang.diagnostics.diagnostic import Diagnostic, Span, error
from sclang.diagnostics.phrases import code_list, near_spelling


def reworded(code: str, span: Span, sentences: str, remedy: str) -> Diagnostic:
    """An estimator's refusal. Its last sentence is the remedy, unless it has only one."""
    cause, _, last = sentences.removesuffix(".").rpartition(". ")
    cause, remedy = (cause, last) if cause else (last, remedy)
    cause, remedy = (text[0].lower() + text[1:] for text in (cause, remedy))
    return error(code, span, cause, remedy)


def bad_facets(span: Span, sentences: str) -> Diagnostic:
    return reworded("bad-facets", span, sentences, "correct the design")


def unusable_name(span: Span, name: str) -> Diagnostic:
    why = "that name has another meaning here" if name.isidentifier() else "it must be one word"
    return error(
        "bad-facets",
        span,
        f"a facet cannot be called `{name}`: {why}",
        f"give it another name, and point that at the column in `data`: NAME = `{name}`",
    )


def undeclared_facet(span: Span, name: str, known: Sequence[str]) -> Diagnostic:
    near = near_spelling(name, known)
    return error(
        "unknown-facet",
        span,
        f"the design has no facet called `{name}`",
        f"did you mean `{near}`?" if near else f"it has {code_list(known)}; add it to `facets`",
    )


def fixed_term(span: Span, term: str) -> Diagnostic:
    return error(
        "fixed-term",
        span,
        f"`{term}` is fixed, so it has no variance",
        "leave it out, or take it out of the design's `fixed`",
    )


def not_a_facet_term(span: Span) -> Diagnostic:
    return error(
        "not-a-facet-term",
        span,
        "this is not a sum of facets and their interactions",
        "join facets with `:` and terms with `+`, as in `class + rater + class:rater`",
    )


def not_over_facets(span: Span, keyword: str) -> Diagnostic:
    fixed = "; declare fixed facets in the design, as in `fixed = [item]`"
    return error(
        "not-over-facets",
        span,
        f"a model of a reliability study cannot have `{keyword}`",
        "write only its terms, as in `random class + rater + class:rater`"
        + fixed * (keyword == "fixed"),
    )


def single_case_model(span: Span, model: str) -> Diagnostic:
    found = not_over_facets(span, "by")
    return replace(found, message=f"`{model}` is a model of single-case series, not of facets")


def model_without_data(span: Span, model: str) -> Diagnostic:
    return error(
        "misplaced",
        span,
        f"the model `{model}` has no data to be fitted to",
        "leave it out: `variances` already says which terms are known, alone or in sums",
    )


def not_linear(span: Span, what: str) -> Diagnostic:
    example = (
        "compare two such sums, as in `var(rater:day) == 0` or `var(a) <= 2 * var(b) + 0.1`"
        if "variances" in what
        else "write, for example, `300 + 80 * rater:day`"
    )
    return error("not-linear", span, f"{what} can only add terms, each times a number", example)


def partial_correlations(span: Span, wanted: Sequence[str]) -> Diagnostic:
    return error(
        "partial-correlations",
        span,
        "correlations must be given for every facet, and with no variances beside them",
        f"give exactly {code_list(wanted)}" if wanted else "give variances",
    )


def no_raters(span: Span, needer: str, facets: Sequence[str]) -> Diagnostic:
    return error(
        "no-raters",
        span,
        f"{needer} needs to know which facet stands for the raters",
        f"put `rater = ...` in the design, with {code_list(facets, 'or')}"
        if facets
        else "add the raters to the design's `facets`",
    )


def no_components(span: Span, estimand: str, takes_variances: bool) -> Diagnostic:
    data = '`data "ratings.csv" { outcome = score }`'
    return error(
        "missing-statement",
        span,
        f"`{estimand}` needs `data`{' or `variances`' * takes_variances} in its study",
        f"add {data}, or `variances {{ class = 0.11; ... }}`"
        if takes_variances
        else f"add {data}; `split_components()` shows components that are given in `variances`",
    )


def missing_counts(span: Span, facets: Sequence[str]) -> Diagnostic:
    return error(
        "missing-argument",
        span,
        f"`reliability` needs the plan's count of {code_list(facets)}",
        f"add `{', '.join(f'{facet} = 2' for facet in facets)}`, with your own numbers",
    )


def only_one(span: Span, arguments: Sequence[str]) -> Diagnostic:
    message = f"a plan cannot have {code_list(arguments)} together"
    return error("impossible-plan", span, message, "keep one of them")


def impossible_plan(span: Span, sentences: str) -> Diagnostic:
    return reworded("impossible-plan", span, sentences, "change the plan")


def confounded_terms(span: Span, sentences: str) -> Diagnostic:
    found = reworded("confounded-terms", span, sentences, "change the model")
    return replace(found, help=f"{found.help}; `observational_model()` shows what can be estimated")


def contradiction(span: Span, sentences: str) -> Diagnostic:
    return reworded("contradiction", span, sentences, "change a claim")


def not_estimable(span: Span, sentences: str) -> Diagnostic:
    return reworded("not-estimable", span, sentences, "check the design, its data and any claims")
