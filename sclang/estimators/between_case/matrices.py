"""A hierarchical model as the matrices that the engine fits."""

from collections.abc import Sequence
from dataclasses import replace
from math import comb

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.between_case.terms import (
    HierarchicalModel,
    Term,
    built_up,
    observed_exposure,
)
from sclang.estimators.mixed.algebra import identity
from sclang.estimators.mixed.design import collinear_columns
from sclang.estimators.mixed.model import MixedModel, RandomLevel
from sclang.estimators.panel import Panel

# Stands in for a decay that is still to be estimated.
_SOME_DECAY = 0.5


def fitted_centre(panel: Panel) -> float:
    """The time at which trends are centred for fitting: the middle, where powers differ most."""
    return float(panel.time.sum()) / len(panel.time)


def mixed_model(panel: Panel, model: HierarchicalModel, decays: Floats | None) -> MixedModel:
    """The matrices, for one decay that the batch shares or for one decay per member."""
    kept = panel.observed
    exposure = observed_exposure(panel, fitted_centre(panel))
    built = None if decays is None else built_up(panel, decays)[kept, None]

    def matrix(terms: Sequence[Term]) -> Floats:
        if built is None or not any(term.decaying for term in terms):
            return exposure.matrix(terms)[..., None]
        rest = exposure.matrix([replace(term, decaying=0) for term in terms])
        return rest[..., None] * built ** np.array([[term.decaying] for term in terms])

    return MixedModel(
        fixed=matrix(model.fixed),
        random=tuple(
            RandomLevel(panel.units(level)[kept], matrix(terms)) for level, terms in model.random
        ),
        series=panel.series[kept],
        time=panel.time[kept],
        treated=panel.treated[kept],
        errors=model.errors,
        by_phase=model.by_phase,
    )


def collinear_terms(panel: Panel, model: HierarchicalModel) -> tuple[Term, ...]:
    """The fixed terms that this schedule cannot tell from the terms before them."""
    decay = _SOME_DECAY if model.decay is None else model.decay
    exposure = observed_exposure(panel, fitted_centre(panel), decay * model.decays)
    return tuple(model.fixed[index] for index in collinear_columns(exposure.matrix(model.fixed)))


def recentring(terms: Sequence[Term], shift: float) -> Floats:
    """The matrix that turns the terms' coefficients into those for a centre `shift` later."""
    matrix = identity(len(terms)).copy()
    for column, term in enumerate(terms):
        for power in range(term.trend):
            row = terms.index(replace(term, trend=power))
            matrix[row, column] = comb(term.trend, power) * shift ** (term.trend - power)
    return matrix
