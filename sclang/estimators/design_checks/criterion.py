"""How closely one series of a changing-criterion design follows its criteria.

`criterion` has one entry for each row of `outcomes` (observations x batch), and is NaN where no
criterion was in force. Both figures describe the series; neither has a standard error.
"""

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.case_level.answers import all_finite, failed
from sclang.estimators.case_level.pairs import rounding_error
from sclang.estimators.case_level.summary import NOT_NUMBERS
from sclang.estimators.estimate import Estimate, qualify

NO_CRITERION = "No observed session has a criterion. Check the column that holds the criteria."
ONE_CRITERION = "The criterion never changes, so the outcome cannot be correlated with it."
CONSTANT_OUTCOME = "The outcome never changes, so it cannot be correlated with the criterion."
ONE_DIRECTION = (
    "The criterion moves in one direction only, so a steady trend that owes nothing to it would "
    "also give a high correlation."
)


@np.errstate(all="ignore")
def share_meeting_criterion(
    criterion: Floats, outcomes: Floats, higher_is_better: bool
) -> Estimate:
    """The share of sessions with a criterion in which the outcome equals or betters it."""
    criterion, outcomes = _with_criterion(criterion, outcomes)
    if len(criterion) == 0:
        return failed(outcomes, NO_CRITERION)
    margin = outcomes - criterion if higher_is_better else criterion - outcomes
    share = (margin >= -rounding_error(outcomes)).mean(axis=0)
    return qualify(Estimate(share), {}, {NOT_NUMBERS: ~all_finite(outcomes)})


@np.errstate(all="ignore")
def criterion_correlation(criterion: Floats, outcomes: Floats) -> Estimate:
    """Pearson's correlation of outcome with criterion, over the sessions that have one."""
    criterion, outcomes = _with_criterion(criterion, outcomes)
    if len(criterion) == 0:
        return failed(outcomes, NO_CRITERION)
    asked, done = criterion - criterion.mean(), outcomes - outcomes.mean(axis=0)
    value = (asked * done).sum(axis=0) / np.sqrt((asked**2).sum() * (done**2).sum(axis=0))
    steps = np.diff(criterion, axis=0)
    one_direction = np.full(value.shape, (steps >= 0).all() or (steps <= 0).all())
    failures = {
        NOT_NUMBERS: ~all_finite(outcomes),
        ONE_CRITERION: np.ptp(criterion, axis=0) <= rounding_error(criterion),
        CONSTANT_OUTCOME: np.ptp(outcomes, axis=0) <= rounding_error(outcomes),
    }
    return qualify(Estimate(np.clip(value, -1, 1)), {ONE_DIRECTION: one_direction}, failures)


def _with_criterion(criterion: Floats, outcomes: Floats) -> tuple[Floats, Floats]:
    in_force = np.isfinite(criterion)
    return criterion[in_force, None], outcomes[in_force]
