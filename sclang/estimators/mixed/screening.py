"""Outcomes put on a common scale, and those that leave nothing to fit set aside."""

from typing import NamedTuple

import numpy as np

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.mixed.algebra import select
from sclang.estimators.mixed.design import Design, cross_products
from sclang.estimators.mixed.model import Failure

# Differences below this share of the largest outcome are rounding error.
_ROUNDING = 1e-13
# Sums of squares below this share of the one that they came from are lost to cancellation.
_CANCELLED = 1e-12


class Screened(NamedTuple):
    """outcomes = orthogonal fixed columns @ `least_squares` + `scale` * `residuals`."""

    residuals: Floats
    least_squares: Floats
    scale: Floats
    # The share of the residuals' variance that no random effect could explain.
    within_share: Floats
    failure: Integers


def screen(design: Design, outcomes: Floats, members: slice) -> Screened:
    """Standardise some members' outcomes, and name what is wrong with any of them."""
    outcomes = outcomes[:, members]
    fixed = select(design.fixed.columns, members)
    least_squares = np.einsum("crm,rm->cm", fixed, outcomes) / design.rows
    residuals = outcomes - np.einsum("crm,cm->rm", fixed, least_squares)
    scale = np.sqrt(np.einsum("rm,rm->m", residuals, residuals) / design.rows)
    residuals = design.lay_out(residuals / scale)
    highest, lowest = outcomes.max(axis=0), outcomes.min(axis=0)
    rounding = _ROUNDING * np.maximum(highest, -lowest)
    negligible = np.maximum(_CANCELLED, (rounding / scale) ** 2)
    columns = select(design.columns, members)
    within_share = _unexplained(design, columns, residuals)
    flat = _flat_conditions(design, outcomes, rounding)
    findings = {
        Failure.NOT_FINITE: ~np.isfinite(rounding),
        Failure.COLLINEAR: ~fixed.any(axis=1).all(axis=0),
        Failure.CONSTANT: highest - lowest <= rounding,
        Failure.NO_VARIATION: (design.rows > design.fixed_size) & (scale <= rounding)
        | (within_share <= negligible)
        | flat[None],
    }
    if design.errors.by_phase:
        for failure, treated in (Failure.FLAT_BASELINE, False), (Failure.FLAT_TREATMENT, True):
            kept = (design.errors.treated == treated)[..., None] & design.present[..., None]
            share = _unexplained(design, columns * kept, residuals * kept, int(kept.sum()))
            findings[failure] = flat[treated] | (share <= negligible)
    findings[Failure.UNIDENTIFIED] = np.bool_(design.redundant or design.rows <= design.fixed_size)
    reasons = np.zeros(len(scale), dtype=np.intp)
    for failure, found in reversed(findings.items()):
        np.copyto(reasons, int(failure), where=found)
    return Screened(residuals, least_squares, scale, within_share, reasons)


def _flat_conditions(design: Design, outcomes: Floats, rounding: Floats) -> dict[bool | None, Mask]:
    """Whether each series is constant within a condition, or within both (None).

    Conditions that are seen once in each series cannot show that.
    """
    cell = 2 * design.model.series + design.model.treated
    order = cell.argsort(kind="stable")
    repeated = cell[order[1:]] == cell[order[:-1]]
    later, earlier = order[1:][repeated], order[:-1][repeated]
    same = np.abs(outcomes.take(later, axis=0) - outcomes.take(earlier, axis=0)) <= rounding
    groups: dict[bool | None, Mask] = {None: same}
    if design.errors.by_phase:
        groups |= {flag: same[design.model.treated[later] == flag] for flag in (False, True)}
    return {key: pairs.sum(axis=0) == max(len(pairs), 1) for key, pairs in groups.items()}


def _unexplained(
    design: Design, columns: Floats, residuals: Floats, rows: int | None = None
) -> Floats:
    """The mean square left if every unit has coefficients of its own; 1 if they use up the rows.

    Where it is zero the likelihood has no maximum.
    """
    products = cross_products(columns, residuals)
    lengths = np.einsum("iism->ism", products)
    spare = np.full(residuals.shape[-1], design.rows if rows is None else rows)
    for stage in (*design.stages, None):
        if stage is None:
            products, lengths = products.sum(2, keepdims=True), lengths.sum(1, keepdims=True)
        else:
            products, lengths = stage.gather(products, 2), stage.gather(lengths, 1)
        for _ in range(design.fixed_size if stage is None else stage.size):
            usable = products[0, 0] > 100 * _CANCELLED * lengths[0]
            spare -= usable.sum(axis=0)
            row = products[0, 1:]
            products = products[1:, 1:] - row[:, None] * np.where(usable, row / products[0, 0], 0)
            lengths = lengths[1:]
    return np.where(spare > 0, products[0, 0, 0] / design.rows, 1)
