"""Mistakes in schedules and populations, and results that cannot be simulated."""

from collections.abc import Sequence

from sclang.diagnostics.diagnostic import NOWHERE, Diagnostic, Span, error, warning
from sclang.diagnostics.phrases import code_list

STREAMS = (
    "`duration(baseline) = exponential(mean = 10 s); interim(baseline) = exponential(mean = 30 s)`"
)


def not_a_parameter(span: Span) -> Diagnostic:
    return error(
        "not-a-parameter",
        span,
        "this is not something that a population can set",
        "write a term such as `treatment`, or `var(level)`, `var(level, by = cluster)`, "
        "`cov(level, trend)`, `var(error)`, `autocorrelation`, `duration(baseline)` or "
        "`interim(treatment)`",
    )


def decay_in_term(span: Span) -> Diagnostic:
    return error(
        "not-a-parameter",
        span,
        "in a population, `decay` is an entry of its own",
        "write `decaying(treatment) = 1; decay = 0.5`",
    )


def idle_entry(span: Span, name: str, needed: str) -> Diagnostic:
    return error(
        "incomplete-population",
        span,
        f"`{name}` has nothing to act on in this population",
        f"add {needed}, or remove `{name}`",
    )


def nothing_to_amend() -> Diagnostic:
    return error(
        "incomplete-population",
        NOWHERE,
        "`effect` and a partial `population` amend a fitted model, and this result fits none",
        "state the whole population, as in `population { level = 40; treatment = 10; "
        "var(level) = 50; var(error) = 20 }`; `bc_smd(MB1)` estimates these from the data",
    )


def clashing_entries(span: Span, first: str, second: str, remedy: str) -> Diagnostic:
    return error("clashing-entries", span, f"`{first}` does not go with `{second}`", remedy)


def bad_schedule(span: Span, fault: str, remedy: str) -> Diagnostic:
    return error("bad-schedule", span, f"in this schedule, {fault}", remedy)


def incomplete_population(span: Span, absent: Sequence[str]) -> Diagnostic:
    return error(
        "incomplete-population",
        span,
        f"the population does not give {code_list(absent)}",
        f"for normal outcomes add `var(error) = 1`; for behaviour streams, {STREAMS}"
        if "var(error)" in absent
        else f"describe the behaviour, as in {STREAMS}",
    )


def impossible_covariance(level: str) -> Diagnostic:
    return error(
        "impossible-covariance",
        NOWHERE,
        f"the variances and covariances by {level} imply a correlation beyond 1 or -1",
        "make the covariances smaller, and give each of their terms a variance",
    )


def not_simulable(
    span: Span,
    name: str,
    reason: str,
    remedy: str = "simulate a result that is estimated from the sessions of a study",
) -> Diagnostic:
    return error("not-simulable", span, f"`{name}` cannot be simulated: {reason}", remedy)


def no_planned_column(column: str) -> Diagnostic:
    return error(
        "not-simulable",
        NOWHERE,
        f"sessions that a `schedule` plans have no column `{column}`",
        "do without the column, or simulate the sessions of real data and change only `cases`",
    )


def unknowns(span: Span, count: int, has_target: bool) -> Diagnostic:
    if count > 1:
        message, remedy = "only one `?` can be solved for at a time", "give the others values"
    elif has_target:
        message = "a target `power` is given, but there is no `?` to solve for"
        remedy = "put `?` in place of the number that you want, or remove `power`"
    else:
        message = "a `?` needs a target to solve for"
        remedy = "add `power = 80%` to the call that solves for it, or give a value"
    return error("unknowns", span, message, remedy)


def unreachable_power(what: str, limit: float, target: float, reached: float) -> Diagnostic:
    return error(
        "unreachable-power",
        NOWHERE,
        f"power is {reached:.0%} with `{what}` = {limit:.4g}, the limit of the search, and the "
        f"target is {target:.0%}",
        "plan more cases or sessions, lower the target, or run it with a value in place of `?` to "
        "see the true effect and the failed share",
    )


def one_target(count: int) -> Diagnostic:
    return error(
        "several-targets",
        NOWHERE,
        f"the result has {count} rows, each with its own power, so no one value reaches the target",
        "solve for a result with one row, such as `bc_smd(...)` or `pool(...)`",
    )


def no_power() -> Diagnostic:
    return error(
        "unreachable-power",
        NOWHERE,
        "this result has no interval or test, so it has no power to solve for",
        "solve for a result that has one, such as `bc_smd(...)` or `pool(nap())`",
    )


def lost_workers(reason: str) -> Diagnostic:
    return error(
        "lost-workers",
        NOWHERE,
        f"the workers could not finish the simulation: {reason}",
        "check that they are running, with this version of sclang and enough memory",
    )


def never_simulated(span: Span, name: str) -> Diagnostic:
    return warning(
        "unused",
        span,
        f"`{name}` has no rows: its study has no data, and nothing simulates it",
        f"add `power p = simulate({name})`, or give the study `data`",
    )


def which_study(studies: Sequence[str]) -> Diagnostic:
    return error(
        "which-study",
        NOWHERE,
        "choose one study to simulate" if studies else "this spec has no study to simulate",
        f"add `--study NAME`, where NAME is {code_list(studies, 'or')}"
        if studies
        else "give a study a `schedule` and a `population`",
    )


def power_without_effect(name: str, target: float) -> Diagnostic:
    return error(
        "unreachable-power",
        NOWHERE,
        f"power is above {target:.0%} however near `{name}` is to zero",
        "check the population for other effects, or for a trend that the analysis leaves out",
    )


def no_dask() -> Diagnostic:
    return error(
        "no-dask",
        NOWHERE,
        "`--scheduler` needs Dask, which is not installed",
        'in sclang\'s folder, run `pip install ".[dask]"`',
    )
