"""Mistakes in a model, and models that cannot give the effect that is asked of them."""

from collections.abc import Sequence

from sclang.diagnostics.diagnostic import Diagnostic, Span, error
from sclang.diagnostics.phrases import code_list


def not_a_term(span: Span) -> Diagnostic:
    return error(
        "not-a-term",
        span,
        "this is not a term of a model",
        "join terms with `+`, as in `level + trend + trend^2 + treatment + treatment:age`; the "
        "intercept is `level`, an interaction takes `:`, and powers run from 1 to 6",
    )


def misspelt_term(span: Span, name: str, near: str) -> Diagnostic:
    return error(
        "unknown-term",
        span,
        f"`{name}` is not a term",
        f"did you mean `{near}`? If it is a column of the data, put it in backticks",
    )


def missing_lower_term(span: Span, term: str, lower: str) -> Diagnostic:
    return error(
        "missing-term",
        span,
        f"`{term}` needs `{lower}` beside it, or the answer would depend on where time starts",
        f"add `{lower}` to the same list of terms",
    )


def no_level(span: Span, model: str) -> Diagnostic:
    return error(
        "missing-level",
        span,
        f"the model `{model}` has no fixed `level`, so it takes the untreated outcome to be zero",
        "start its fixed terms with `fixed level + ...`",
    )


def no_random_level(span: Span) -> Diagnostic:
    return error(
        "random-needs-by",
        span,
        "`random` does not say what these terms vary between",
        "end it with `by case`, `by series` or `by cluster`",
    )


def unmodelled_variation(span: Span, model: str, level: str) -> Diagnostic:
    units = level if level == "series" else f"{level}s"
    remedy = "use a model that has `random level by case`, such as MB1 or TR1"
    if level != "case":
        remedy = (
            "write a model with a `random` line for each level, such as `model nested { fixed "
            f"level + treatment; random level by case; random level by {level}; errors ar1 }}`"
        )
    return error(
        "unmodelled-variation",
        span,
        f"the model `{model}` does not let the level vary between {units}, so its standard "
        "deviation is not the one that a group experiment would have",
        remedy,
    )


def level_without_role(span: Span, model: str, level: str) -> Diagnostic:
    return error(
        "missing-role",
        span,
        f"the model `{model}` has terms that vary by {level}, but no column plays that role",
        f"add `{level} = COLUMN` to `data`, or remove the terms that vary by {level}",
    )


def not_causal(span: Span, model: str, term: str, design: str) -> Diagnostic:
    return error(
        "not-causal",
        span,
        f"the model `{model}` has the term `{term}`, which has no causal meaning under "
        f"`design {design}`: it does not say what happens when treatment is withdrawn",
        "use TR1 or TR2 for an immediate effect, or TR3 or TR4 for one that builds up; in a "
        "model of your own, write `decaying(treatment)`",
    )


def role_as_covariate(span: Span, model: str, column: str, role: str) -> Diagnostic:
    instead = {
        "time": "write `trend` for change over time",
        "phase": "write `treatment` for the change between phases",
        **{level: f"write `random level by {level}`" for level in ("cluster", "case", "series")},
    }
    return error(
        "role-as-covariate",
        span,
        f"the model `{model}` has `{column}` as a covariate, but that column is the {role}",
        instead.get(role, "remove it from the model"),
    )


def no_effect_term(span: Span, model: str) -> Diagnostic:
    return error(
        "no-effect-term",
        span,
        f"the model `{model}` has no fixed term for the effect of treatment",
        "add `treatment` to its fixed terms",
    )


def beyond_moments(span: Span, model: str, feature: str) -> Diagnostic:
    return error(
        "beyond-moments",
        span,
        f"`method = moments` cannot fit the model `{model}`, which has {feature}",
        "use `method = reml`, the default",
    )


def twice_needs_expected(span: Span) -> Diagnostic:
    return error(
        "twice-needs-expected",
        span,
        "`correction = twice` is derived for expected information only",
        "remove `information = average`, or remove the correction",
    )


def different_fixed_terms(span: Span, first: str, second: str, terms: Sequence[str]) -> Diagnostic:
    remedy = "judge a fixed term by its coefficient and standard error under `bc_smd`"
    if any("decay" in term for term in terms):
        remedy = "judge the decay by its interval under `bc_smd`, where 0 is an immediate effect"
    return error(
        "different-fixed-terms",
        span,
        f"`{first}` and `{second}` differ in their fixed terms ({code_list(terms)}), so their "
        "restricted likelihoods cannot be compared",
        f"give both the same fixed terms; {remedy}",
    )


def same_model(span: Span, first: str, second: str) -> Diagnostic:
    return error(
        "same-model",
        span,
        f"`{first}` and `{second}` are the same model",
        "compare models that differ in their random terms or errors, such as MB1 and MB2",
    )


def wrong_design(span: Span, estimand: str, design: str, designs: Sequence[str]) -> Diagnostic:
    return error(
        "wrong-design",
        span,
        f"`{estimand}` is not defined for `design {design}`",
        f"it works for {code_list(designs, 'or')}",
    )


def beyond_one_series(span: Span, model: str, feature: str) -> Diagnostic:
    return error(
        "beyond-one-series",
        span,
        f"the model `{model}` cannot be fitted to one series, as it has {feature}",
        "use `stable`, `piecewise` or `gradual`, or a model with `fixed level + treatment`, "
        "either trend if you like, and `errors ar1` for serial dependence",
    )


def bounds_take_no_model(span: Span, estimand: str) -> Diagnostic:
    return error(
        "bounds-take-no-model",
        span,
        f"from interval recording, `{estimand}` is bounded by phase means, so it takes no `model`",
        "remove `model`, or fit the scores as recorded with `log_response_ratio(model = ...)`",
    )


def same_units(span: Span, study: str, outer: str, inner: str) -> Diagnostic:
    spare = "series" if inner == "series" else outer
    return error(
        "same-units",
        span,
        f"in {study} every {outer} has just one {inner}, so the variation at the two levels "
        "cannot be told apart",
        f"remove the `{spare}` role from `data`, and the terms that vary by {spare}",
    )


def no_neighbours(span: Span, study: str, step: float) -> Diagnostic:
    return error(
        "no-neighbours",
        span,
        f"`errors ma1` links only outcomes that are {step:g} apart in time, and {study} has none",
        "use `errors ar1`, which allows for gaps, or use session numbers as the `time`",
    )


def times_too_fine(
    span: Span, study: str, column: str, gap: int, step: float, most: int
) -> Diagnostic:
    return error(
        "times-too-fine",
        span,
        f"the sessions of {study} are usually {gap:,} steps of {step:g} apart, and an "
        f"autocorrelation can be estimated over at most {most}",
        f"count time in larger units, as in `time = round({column} / {gap * step:.12g})`, or use "
        "session numbers",
    )


def too_few_df(figures: tuple[float, float] | None, depends_on_b: bool) -> str:
    """`figures` are the df and the uncorrected ratio, unless it speaks of many data sets."""
    cause = "at most 1 degree of freedom"
    if figures:
        cause = (
            f"{figures[0]:.2f} degrees of freedom, too few to correct the effect size for bias; "
            f"the uncorrected ratio is {figures[1]:.3f}"
        )
    nearer = "Choose a B nearer the baselines in `times`, or use" if depends_on_b else "Use"
    return f"The variance has {cause}. {nearer} fewer random terms or more cases."
