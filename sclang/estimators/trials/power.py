"""The power of a trial, and the value of any one argument that gives a stated power."""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, inf

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate, qualify
from sclang.estimators.trials.designs import Trial, TrialError

# Stands for an unlimited count, effect or variance.
_HUGE = 10**12


class UnreachableError(TrialError):
    """No value of `argument` gives the power. `limit` is the most that any does."""

    def __init__(self, message: str, argument: str, limit: float) -> None:
        super().__init__(message, argument)
        self.limit = limit


def power(trial: Trial) -> float:
    trial.check()
    return float(trial.rejection_rate())


def check_target(trial: Trial, target: float, unknown: str = "") -> None:
    least = 0 if unknown == "alpha" else trial.alpha
    if not least < target < 1:
        raise TrialError(
            f"Power must be above {least:g} (chance alone) and below 1, not {target:g}.",
            "power",
        )


def solve(trial: Trial, unknown: str, target: float) -> float:
    """The least favourable value of `unknown` at which power is at least `target`.

    That is the smallest count, effect or reliability, and the largest variance. Counts are whole,
    and even where they are split between the arms. It is infinite if no value is too large.
    """
    trial.check((unknown,))
    check_target(trial, target, unknown)
    allowed = trial.ranges()[unknown]
    step = allowed.step or 1

    def power_at(position: float) -> float:
        return float(replace(trial, **{unknown: position * step}).rejection_rate())

    least, most = ceil(allowed.least / step), min(allowed.most, _HUGE)
    best, worst = (most, least) if allowed.helps else (least, most)
    if (limit := power_at(best)) < target:
        extreme = "however large it is" if best == _HUGE else f"even at {best * step:g}"
        raise UnreachableError(
            f"No value of {unknown} gives power {target:g}: {extreme}, power is at most "
            f"{limit:.4g}. Lower the power or change another argument.",
            unknown,
            limit,
        )
    if power_at(worst) >= target:
        return inf if worst == _HUGE else worst * step
    while True:
        middle = (best + worst) // 2 if allowed.step else (best + worst) / 2
        if middle in (best, worst):
            return best * step
        best, worst = (middle, worst) if power_at(middle) >= target else (best, middle)


def power_given(trial: Trial, reliability: Estimate) -> Estimate:
    """Power at an estimated reliability: its bounds and interval give those of the power."""
    return _carry(reliability, lambda value: power(replace(trial, reliability=value)), True)


def solve_given(trial: Trial, unknown: str, target: float, reliability: Estimate) -> Estimate:
    """`solve` at an estimated reliability. An end at which no value will do is infinite."""
    if unknown == "reliability":
        raise TrialError("Reliability cannot be both given and solved for.", unknown)
    hopeful = reliability.bound_upper if reliability.value is None else reliability.value
    if hopeful is not None and np.isfinite(hopeful).any():
        solve(replace(trial, reliability=np.nanmax(hopeful)), unknown, target)
    helps = trial.ranges()[unknown].helps

    def answer(value: float) -> float:
        try:
            return solve(replace(trial, reliability=value), unknown, target)
        except UnreachableError:
            return inf if helps else -inf

    return _carry(reliability, answer, rises=not helps)


def _carry(reliability: Estimate, answer: Callable[[float], float], rises: bool) -> Estimate:
    def mapped(values: Floats | None) -> Floats | None:
        if values is None:
            return None
        answers = [np.nan if np.isnan(value) else answer(value) for value in values.flat]
        return np.array(answers, dtype=float).reshape(values.shape)

    order = 1 if rises else -1
    bounds = [mapped(reliability.bound_lower), mapped(reliability.bound_upper)][::order]
    limits = [mapped(reliability.ci_lower), mapped(reliability.ci_upper)][::order]
    estimate = Estimate(
        mapped(reliability.value),
        ci_lower=limits[0],
        ci_upper=limits[1],
        bound_lower=bounds[0],
        bound_upper=bounds[1],
    )
    return qualify(estimate, reliability.cautions, reliability.failures)
