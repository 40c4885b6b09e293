"""What a reader of a pooled effect should know about the effects behind it."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from sclang.diagnostics.phrases import listing
from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.estimate import Estimate
from sclang.identification.estimands import ResultType
from sclang.ir.labels import label_key
from sclang.routines.synthesis.effects import Collected

UNDECLARED = (
    "No study declares `improvement`, so the effects are pooled as recorded. That is right only if "
    "higher scores mean the same in all of them."
)
AT_MEANS = (
    "This is the average at the mean of the moderators and the observed mix of subgroups. Pool "
    "without them for the plain average."
)
NO_STUDY_ROLE = "If the rows come from several studies, add `study = ...` to `data`."
SHARED_CASES = (
    "Some cases give several effects, and these are treated as independent, so the standard error "
    "may be too small. Keep one effect for each case, or pool several studies with robust errors."
)
NOTHING_TO_LEAVE_OUT = "There is only one study, so `leave_one_out` has nothing to show."
BEYOND_SCALE = (
    "The interval passes the end of this index's scale, because the normal model of pooling fits "
    "poorly there. Read it as rough."
)
INFLATED = (
    "Autocorrelation shrinks the SD of a short series, so within-case SMDs can all be biased away "
    "from zero, and pooling does not undo that. Prefer `bc_smd` or a log ratio."
)
_LOWEST = {"nap": 0, "tau": -1, "tau_bc": -1, "kendall_tau_bc": -1}
# Their standard errors follow their estimates so closely that weighting by precision biases a pool.
EQUALLY_WEIGHTED = {*_LOWEST, "within_case_smd", "pooled_within_case_smd"}
_ENOUGH_TO_COMPARE = 5


def about_effects(
    collected: Collected, kept: Mask, type_: ResultType | None, moderated: bool, robust: bool
) -> Iterator[str]:
    studies = len(np.unique(collected.studies[0][kept]))
    cautions, count = collected.cautions(kept)
    if collected.rows is not None and collected.units[0].study is None and count > 1:
        yield NO_STUDY_ROLE
    if moderated:
        yield AT_MEANS
    if not kept.all():
        lacking = (
            "estimate, standard error or moderator" if moderated else "estimate or standard error"
        )
        yield f"Left out for having no {lacking}: {listing(collected.named(~kept), most=30)}."
    if type_ and type_.directions == {None} and studies > 1:
        yield UNDECLARED
    if type_ and type_.metric in ("within_case_smd", "pooled_within_case_smd"):
        yield INFLATED
    if not robust and _share_cases(collected, kept):
        yield SHARED_CASES
    if fragile := collected.fragile(kept):
        yield (
            f"The fit is fragile, with an autocorrelation near 1 or -1, in {listing(fragile)}. "
            "`leave_one_out = true` shows how much the pooled effect depends on each study."
        )
    for note, concerned in sorted(cautions.items()):
        which = "every effect" if concerned == count else f"{concerned:,} of the {count:,} effects"
        yield f"For {which} pooled: {note}"
    yield from collected.notes


def beyond_scale(estimate: Estimate, metric: str | None) -> tuple[str, ...]:
    lower, upper = estimate.ci_lower, estimate.ci_upper
    if metric not in _LOWEST or lower is None or upper is None:
        return ()
    return (BEYOND_SCALE,) * bool(lower[0] < _LOWEST[metric] or upper[0] > 1)


def pulled_by_weights(average: Estimate, values: Floats, metric: str | None) -> tuple[str, ...]:
    concerned = metric in EQUALLY_WEIGHTED or metric == "standardized_mean_difference"
    if not concerned or len(values) < _ENOUGH_TO_COMPARE:
        return ()
    assert average.value is not None and average.se is not None
    if not abs(values.mean() - average.value[0]) > average.se[0] / 2:
        return ()
    return (
        "The standard error of this effect size depends on its estimate, so weighting by precision "
        f"can leave the average biased. The plain mean is {values.mean():.2f}: compare "
        "`weights = equal`.",
    )


def _share_cases(collected: Collected, kept: Mask) -> bool:
    """A table without the role `case` does not say whose each effect is."""
    if collected.rows is not None and collected.units[0].case is None:
        return False
    owners = zip(collected.studies[0].tolist(), collected.units, strict=True)
    cases = [
        (study, unit.cluster, unit.case and label_key(unit.case))
        for study, unit in compress(owners, kept)
    ]
    return len(set(cases)) < len(cases)
