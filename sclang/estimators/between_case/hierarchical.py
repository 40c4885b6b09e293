"""A hierarchical model fitted by restricted maximum likelihood, before A and B are chosen."""

from functools import cached_property

import numpy as np

from sclang.estimators.arrays import Floats, Mask
from sclang.estimators.between_case.decay import DecayProfile
from sclang.estimators.between_case.matrices import fitted_centre, mixed_model
from sclang.estimators.between_case.terms import HierarchicalModel
from sclang.estimators.mixed.fit import MixedFit
from sclang.estimators.mixed.model import Failure
from sclang.estimators.panel import Panel

FAILURES = {
    Failure.NOT_FINITE: "Some outcomes are not finite numbers. Correct them, or mark them missing.",
    Failure.COLLINEAR: (
        "This schedule cannot tell some of the model's fixed terms apart. Use fewer fixed terms."
    ),
    Failure.CONSTANT: (
        "The outcome is constant, so its variance is zero and no effect can be standardised. "
        "Check the outcome column."
    ),
    Failure.NO_VARIATION: (
        "The outcome has no variation left within phases, so the error variance is zero and no "
        "effect can be standardised. Check the outcome column, or use an overlap index."
    ),
    Failure.FLAT_BASELINE: (
        "The baseline has no variation in any series, so its own variance would be zero. "
        "Use one error variance for both conditions."
    ),
    Failure.FLAT_TREATMENT: (
        "The treatment condition has no variation in any series, so its own variance would be "
        "zero. Use one error variance for both conditions."
    ),
    Failure.UNIDENTIFIED: (
        "The model's variances cannot be identified from so few cases or observations. "
        "Use fewer random terms, or independent errors."
    ),
    Failure.PERFECT_CORRELATION: (
        "The likelihood keeps rising as the autocorrelation nears 1 or -1: the series are too "
        "short, or each outcome follows exactly from the one before. Use independent errors."
    ),
    Failure.UNCONFIRMED: (
        "No maximum of the likelihood could be confirmed from any starting point. "
        "Use fewer random terms, or independent errors."
    ),
}

_PLURALS = {"cluster": "clusters", "case": "cases", "series": "series"}
# Correlations this close to their limit are on it.
_AT_LIMIT = 1e-7


class HierarchicalFit:
    """One fit for each member of a batch. Failed members hold NaN, and `failures` says why."""

    def __init__(self, panel: Panel, model: HierarchicalModel, outcomes: Floats) -> None:
        self.panel, self.model = panel, model
        self.centre = fitted_centre(panel)
        self._profile: DecayProfile | None = None
        self._decays: Floats | None = None
        self._intervals: dict[float, tuple[Floats, Floats]] = {}
        if model.decays and model.decay is None:
            self._profile = DecayProfile(panel, model, outcomes)
            self._decays = self._profile.decay
        elif model.decays:
            self._decays = np.array([model.decay])
        self.mixed = MixedFit(mixed_model(panel, model, self._decays), outcomes)

    @property
    def log_likelihood(self) -> Floats:
        return self.mixed.log_likelihood

    @property
    def aic(self) -> Floats:
        """It counts the fixed effects, the variance parameters, and a decay that was profiled."""
        count = len(self.model.fixed) + len(self.mixed.parameters) + (self._profile is not None)
        return 2 * (count - self.log_likelihood)

    @property
    def failed(self) -> Mask:
        return self.mixed.failure != 0

    @property
    def decay(self) -> Floats | None:
        """Omega, as given or as profiled; None if no term decays."""
        return None if self._decays is None else np.where(self.failed, np.nan, self._decays)

    def decay_interval(self, confidence: float) -> tuple[Floats, Floats] | None:
        """The profile likelihood interval of omega; None unless omega was profiled."""
        if self._profile is None:
            return None
        if confidence not in self._intervals:
            self._intervals[confidence] = self._profile.interval(self.log_likelihood, confidence)
        return self._intervals[confidence]

    @cached_property
    def failures(self) -> dict[str, Mask]:
        """Only the sentences that concern some member; each member has at most one."""
        codes = self.mixed.failure
        return {FAILURES[code]: codes == code for code in sorted(set(codes.tolist()) - {0})}

    @cached_property
    def boundary(self) -> Mask:
        """Members with a singular covariance matrix at some level."""
        found = np.zeros(len(self.mixed.failure), bool)
        for level in self.mixed.boundaries:
            found |= level.zero | level.singular
        return found

    @cached_property
    def cautions(self) -> dict[str, Mask]:
        """Only the sentences that concern some member."""
        found = {}
        for (level, terms), flags in zip(self.model.random, self.mixed.boundaries, strict=True):
            between = f"between {_PLURALS[level]}"
            singular = "correlate perfectly" if len(terms) == 2 else "have a singular covariance"
            advice = "This boundary estimate is valid, and common with few " + _PLURALS[level]
            found[f"The variance {between} is estimated as zero. {advice}."] = flags.zero
            found[f"The terms that vary {between} are estimated to {singular}. {advice}."] = (
                flags.singular
            )
        if self.model.errors == "ma1":
            correlation = self.mixed.parameters[1 + self.model.by_phase]
            found[
                "The moving-average parameter is at its limit of 1 or -1, where it has no "
                "standard error. Autoregressive errors may suit these data better."
            ] = np.abs(correlation) > 0.5 - _AT_LIMIT
        if self._profile is not None:
            found[
                "The effect builds up too slowly for its equilibrium to be estimated, so the "
                "effect size is an extrapolation. State the `decay`, or use a model without one."
            ] = self._profile.at_limit & ~self.failed
        return {
            sentence: members for sentence, members in found.items() if np.count_nonzero(members)
        }


def fit_hierarchical(panel: Panel, model: HierarchicalModel, outcomes: Floats) -> HierarchicalFit:
    """Fit `model` to outcomes of shape (observed occasions, batch)."""
    return HierarchicalFit(panel, model, outcomes)
