"""What a study's ratings can estimate, before anything is estimated."""

from typing import NamedTuple

import numpy as np

from sclang import ir
from sclang.diagnostics import NOWHERE, reliability
from sclang.diagnostics.phrases import counted
from sclang.diagnostics.refusals import Refusal
from sclang.estimators.arrays import Floats
from sclang.estimators.reliability.cells import Cells
from sclang.estimators.reliability.confounding import ObservedModel, observe
from sclang.estimators.reliability.terms import RESIDUAL, ReliabilityError
from sclang.routines.findings import Notes
from sclang.tables.ratings import Ratings
from sclang.tables.units import Unit
from sclang.vocabulary.facets import design_of


class Observed(NamedTuple):
    unit: Unit
    design: ir.Call
    model: ObservedModel
    outcome: Floats
    notes: Notes


def model(ratings: Ratings, stated: ir.Model | None) -> Observed:
    design, rated = design_of(ratings.design), ~np.isnan(ratings.outcome)
    terms = [t for t in stated.formula.over_facets if t != RESIDUAL] if stated else None
    try:
        cells = Cells(design, {name: codes[rated] for name, codes in ratings.levels.items()})
        observed = observe(cells, terms)
    except ReliabilityError as problem:
        if stated and problem.names:
            raise Refusal(reliability.confounded_terms(stated.formula.span, str(problem))) from None
        raise Refusal(reliability.not_estimable(NOWHERE, str(problem))) from None
    notes = ratings.notes()
    if design.facets and (repeats := cells.rows - cells.count(*design.names)):
        notes += (
            f"Taken as replicates: {counted(repeats, 'rating')} with the same labels as an "
            "earlier one. If they are not, remove them or declare the facet that they differ in.",
        )
    return Observed(ratings.units.units[0], ratings.design, observed, ratings.outcome[rated], notes)
