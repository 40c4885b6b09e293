"""A generalizability study: the variance components of an observational model, by REML."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.estimate import Estimate, qualify
from sclang.estimators.reliability.components import (
    Components,
    pivotal_draws,
    standard_errors,
    tails,
)
from sclang.estimators.reliability.confounding import ObservedModel
from sclang.estimators.reliability.likelihood import Likelihood
from sclang.estimators.reliability.reml import information, maximise
from sclang.estimators.reliability.terms import RESIDUAL, ReliabilityError, listed

_CONSTANT = "The ratings do not vary, so there is no variance to divide among the components."
_UNCONFIRMED = "The best fit could not be confirmed. Try a model with fewer terms."


@dataclass(frozen=True)
class Fit:
    """`deviance` is -2 times the restricted log likelihood, for each member."""

    model: ObservedModel
    components: Components
    order: tuple[str, ...]  # the fitted terms, as they stand in `components`
    mean: Estimate
    deviance: Floats

    def variances(self, confidence: float = 0.95) -> dict[str, Estimate]:
        """Each fitted component, with a standard error and an interval."""
        known = self.components
        assert known.information is not None
        se, lower, upper = np.full((3, *known.values.shape), np.nan)
        for member in np.flatnonzero(np.isfinite(self.deviance)):
            values, matrix = known.values[:, member], known.information[..., member]
            se[:, member] = standard_errors(np.eye(len(matrix)), matrix)
            limits = np.quantile(pivotal_draws(values, matrix), tails(confidence), axis=1)
            lower[:, member] = np.clip(limits[0], 0, values)
            upper[:, member] = np.maximum(limits[1], values)
        found = {}
        for term in self.model.fitted:
            at = self.order.index(term)
            estimate = Estimate(known.values[at], se[at], ci_lower=lower[at], ci_upper=upper[at])
            found[term] = qualify(estimate, {_at_zero(term): known.values[at] == 0}, known.failures)
        return found


def fit_components(model: ObservedModel, outcome: Floats) -> Fit:
    """Fit (row, member) ratings, or one column of them. The caller drops missing ratings."""
    cells = model.cells
    outcome = np.asarray(outcome, dtype=float)
    outcome = outcome.reshape(len(outcome), -1)
    if len(outcome) != cells.rows:
        raise ReliabilityError(f"There are {len(outcome)} ratings for {cells.rows} rows of labels.")
    if len(bad := np.flatnonzero(~np.isfinite(outcome).all(axis=1))):
        raise ReliabilityError(f"Rating {bad[0] + 1} is not a number. Correct or remove its row.")
    order = (*sorted(model.fitted[:-1], key=cells.count), RESIDUAL)
    likelihood = Likelihood([cells.codes(term) for term in order[:-1]], cells.means)
    size, members = len(order), outcome.shape[1]
    values, matrices = np.full((size, members), np.nan), np.full((size, size, members), np.nan)
    mean, mean_se, deviance = np.full((3, members), np.nan)
    constant = np.zeros(members, dtype=bool)
    for member, ratings in enumerate(outcome.T):
        centres = np.bincount(cells.means, ratings) / np.bincount(cells.means)
        centred = ratings - centres[cells.means]
        scale = centred.std()
        if scale <= 1e-12 * np.abs(ratings).max():
            constant[member] = True
            continue
        data = likelihood.summarise(centred / scale)
        try:
            point, confirmed = maximise(likelihood, data)
            matrix = information(likelihood, data, point) / scale**4
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            continue
        if confirmed:
            values[:, member] = point.variances * scale**2
            matrices[..., member] = matrix
            mean[member] = centres.mean() + point.mean * scale
            mean_se[member] = np.sqrt(point.mean_variance) * scale
            deviance[member] = point.deviance + 2 * likelihood.df * np.log(scale)

    reasons = {_CONSTANT: constant, _UNCONFIRMED: np.isnan(deviance) & ~constant}
    failures = {sentence: failed for sentence, failed in reasons.items() if failed.any()}
    cautions = dict.fromkeys(model.sentences("omitted", "jointly"), np.ones(members, dtype=bool))
    for zeros in np.unique(values == 0, axis=1).T:
        if terms := list(compress(order, zeros)):
            cautions[_at_zero(listed(terms))] = (zeros == (values == 0).T).all(axis=1)
    sums = [model.sums[term] for term in order]
    components = Components(cells.design, sums, values, matrices, cautions, failures)
    return Fit(model, components, order, Estimate(mean, mean_se, failures=failures), deviance)


def _at_zero(term: str) -> str:
    return f"The variance of {term} is estimated as zero."
