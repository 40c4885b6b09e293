"""What a reader of a between-case effect size should beware of. No note changes a number."""

from collections.abc import Iterator

import numpy as np

from sclang.diagnostics.phrases import listing, quoted_list
from sclang.estimators.arrays import Floats, Integers
from sclang.estimators.between_case.effect_size import Interval, Ratio, hedges_correction
from sclang.estimators.between_case.likelihood import VarianceComponents
from sclang.estimators.between_case.terms import HierarchicalModel
from sclang.estimators.estimate import Estimate
from sclang.routines.panels import Cases

NO_STANDARD_ERROR = (
    "With 2 degrees of freedom or fewer the effect size has no finite standard error, so it "
    "cannot be pooled."
)
UNSETTLED_DECAY = (
    "The data do not rule out an effect that never levels off (a decay of 1), so the effect size "
    "is far less certain than its interval shows."
)
AVERAGE_AT_BOUNDARY = (
    "Average information is unreliable at a boundary estimate. Prefer `information = expected`."
)

NEAR_UNIT_ROOT = 0.9
WEAK_DEPENDENCE = 0.3
# Two effect sizes are far apart if they differ by this much, and by a third of the larger.
FAR = 0.25
# A gap of this many usual ones is more likely a slip than a follow-up.
STRAY = 200
SKEWED = 1
CASES_FOR_TRENDS = 9


def about_autocorrelation(cases: Cases, autocorrelation: Estimate | None) -> Iterator[str]:
    if autocorrelation is None or autocorrelation.value is None:
        return
    gap = cases.usual_gap
    between_sessions = autocorrelation.value[0] ** gap
    if gap > 1:
        step = cases.observations.clock.step
        yield (
            f"The autocorrelation is that of times {step:g} apart. Sessions are usually "
            f"{gap * step:g} apart, and over that gap it is {between_sessions:.3f}."
        )
    if between_sessions >= NEAR_UNIT_ROOT:
        yield (
            f"The autocorrelation, {between_sessions:.3f}, is near 1, so the fit is fragile: it "
            "may be taking a trend or a gradual effect for error. Compare models with other terms "
            "and errors."
        )
    elif between_sessions <= -NEAR_UNIT_ROOT:
        yield (
            f"The autocorrelation, {between_sessions:.3f}, is near -1, so the fit is fragile. "
            "Look for something that alternates from one session to the next."
        )


def is_fragile(cases: Cases, components: VarianceComponents) -> bool:
    found = components.autocorrelation
    if found is None or found.value is None:
        return False
    return bool(abs(found.value[0]) ** cases.usual_gap >= NEAR_UNIT_ROOT)


def about_varying_trends(cases: Cases) -> Iterator[str]:
    few = cases.panel.units("case")[-1] + 1 < CASES_FOR_TRENDS
    if few and any(term.trend for term in cases.model.varying):
        yield (
            f"With baseline trends that vary between fewer than {CASES_FOR_TRENDS} cases, the "
            "interval can be somewhat too narrow."
        )


def about_few_df(ratio: Ratio, interval: Interval) -> Iterator[str]:
    if ratio.df[0] <= 2:
        kept = hedges_correction(ratio.df)[0]
        yield (
            f"The correction for bias is drastic here: it keeps {kept:.0%} of the uncorrected "
            f"ratio, {ratio.delta[0]:.3f} (as recorded)."
        )
        if interval == "symmetric":
            yield "`interval = noncentral` still gives an interval."


def may_hinge_on_dependence(model: HierarchicalModel, components: VarianceComponents) -> bool:
    """Whether a refit with independent errors could be far off, and so is worth its time.

    Without trends it never was, in 7,000 simulated small studies with weaker dependence.
    """
    dependence = components.autocorrelation or components.moving_average
    if dependence is None or dependence.value is None:
        return False
    terms = model.fixed + model.varying
    has_trends = any(term.trend or term.treatment_trend or term.decaying for term in terms)
    return has_trends or abs(dependence.value[0]) >= WEAK_DEPENDENCE


def are_far(g: float, rival: float) -> bool:
    return abs(g - rival) > max(FAR, abs(g) / 3, abs(rival) / 3)


def far_from(g: float, other: Ratio, how: str) -> Iterator[str]:
    rival = float((hedges_correction(other.df) * other.delta)[0])
    if are_far(g, rival):
        yield (
            f"{how} the effect size is {rival:.2f}, not {g:.2f} (both as recorded), so it depends "
            "heavily on how the variation is modelled."
        )


def about_cases(cases: Cases, df: float) -> Iterator[str]:
    study, panel, model = cases.observations, cases.panel, cases.model
    for level in ("cluster", "case"):
        if panel.units(level)[-1] == 1:
            yield (
                f"With only two {level}s the variation between them is barely known: the effect "
                f"size has {df:.1f} degrees of freedom."
            )
    if study.clock.step != 1:
        yield (
            f"One occasion is {study.clock.step:g} on the time scale. Trends, autocorrelation and "
            "decay are per occasion."
        )
    if len(labels := np.bincount(study.condition[study.treated]).nonzero()[0]) > 1:
        named = quoted_list(study.conditions[at] for at in labels)
        yield f"The conditions {named} count as one treatment."
    if any(term.decaying for term in model.fixed):
        yield (
            "This is the effect once it has built up in full, however long that takes, with the "
            "decay taken as known."
        )
    yield from _about_stray_times(cases)
    cell = (2 * study.series + study.treated)[study.observed]
    counts = np.bincount(cell, minlength=2 * len(study.units))
    yield from _about_phases(cases, cell, counts)
    yield from _about_skew(cases.outcomes[:, 0], cell, counts)


def _about_stray_times(cases: Cases) -> Iterator[str]:
    study = cases.observations
    gaps = (study.time[1:] - study.time[:-1]) * (study.series[1:] == study.series[:-1])
    widest = int(gaps.argmax())
    if study.clock.regular and gaps[widest] > STRAY * study.clock.step * cases.usual_gap:
        yield (
            f"For {study.units[study.series[widest]]} time jumps from {study.time[widest]:.12g} to "
            f"{study.time[widest + 1]:.12g}. Check that neither is mistyped."
        )


def _about_skew(outcomes: Floats, cell: Integers, counts: Integers) -> Iterator[str]:
    residuals = outcomes - np.bincount(cell, outcomes)[cell] / counts[cell]
    spread = (residuals @ residuals / len(cell)) ** 0.5
    if spread > 0 and abs((scores := residuals / spread) ** 2 @ scores) > SKEWED * len(cell):
        yield (
            "The outcomes are strongly skewed within phases. The interval assumes normal errors, "
            "so for a large effect it is too narrow."
        )


def _about_phases(cases: Cases, cell: Integers, counts: Integers) -> Iterator[str]:
    """A cell is one condition of one series."""
    study, outcomes, cells = cases.observations, cases.outcomes[:, 0], len(counts)
    example = np.zeros(cells)
    example[cell] = outcomes
    flat = (counts > 1) & (np.bincount(cell, outcomes != example[cell], cells) == 0)
    for treated, condition in enumerate(("baseline", "treatment")):
        if len(lacking := (counts[treated::2] == 0).nonzero()[0]):
            named = listing(study.units[at] for at in lacking)
            yield f"There are no {condition} outcomes for {named}; the other outcomes still count."
        if len(constant := flat[treated::2].nonzero()[0]):
            named = listing(study.units[at] for at in constant)
            yield (
                f"The outcome never varies under {condition} for {named}. A floor or ceiling "
                "shrinks the error variance, which can enlarge the effect size."
            )
