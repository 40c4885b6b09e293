"""The observational model: what these data can tell apart (Raudenbush et al. 2011, Table 2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.estimators.reliability.cells import Cells, nested
from sclang.estimators.reliability.terms import RESIDUAL, ReliabilityError, listed

# Two terms are nearly confounded when the cells that tell them apart are both few and a small
# share. In the paper, 12 of 1,067 cells tell rater:day from class:day.
_FEW_CELLS = 50
_SMALL_SHARE = 0.05
_ROUNDING = 1e-9

type Reason = Literal["exactly", "nearly", "jointly", "omitted", "mean"]
_SENTENCES: dict[Reason, str] = {
    "exactly": "{host} absorbs {terms}: they are exactly confounded.",
    "nearly": "{host} absorbs {terms}: they are nearly confounded, as {detail} separate them.",
    "jointly": "The data cannot tell {terms} from a combination of {host}.",
    "omitted": "{host} absorbs {terms}, which the model omits although these data could estimate "
    "more. Some of that variance may pass to other components.",
    "mean": "The data have too few levels of {terms} to tell that variance from the mean.",
}


@dataclass(frozen=True)
class Absorption:
    """Where the variance of a term that is not fitted ends up.

    `into` has its weight in each fitted component. It is confounded `exactly` or `nearly` with
    one, or `jointly` with several; or the model `omitted` it although the data could estimate it;
    or it is confounded with the `mean`, and the data say nothing of it.
    """

    term: str
    reason: Reason
    into: Mapping[str, float]
    detail: str = ""


@dataclass(frozen=True)
class ObservedModel:
    """`fitted` ends with the residual. `sums` gives each in terms of the theoretical model."""

    cells: Cells
    fitted: tuple[str, ...]
    absorbed: tuple[Absorption, ...]
    sums: Mapping[str, Mapping[str, float]]

    def sentences(self, *reasons: Reason, into: str | None = None) -> tuple[str, ...]:
        """What became of terms for these reasons, or for any. Those with one fate share one."""
        alike: dict[tuple[Reason, str, str], list[str]] = {}
        for own in self.absorbed:
            if own.reason in (reasons or _SENTENCES) and (into is None or into in own.into):
                key = own.reason, listed(list(own.into)), own.detail
                alike.setdefault(key, []).append(own.term)
        return tuple(
            _SENTENCES[reason].format(terms=listed(terms), host=host, detail=detail)
            for (reason, host, detail), terms in alike.items()
        )


def confounded_pairs(cells: Cells, model: Sequence[str]) -> list[tuple[str, str]]:
    """The pairs of a model's terms that group the ratings in the very same way."""
    terms = dict.fromkeys(map(cells.design.term, model))
    return [pair for pair in combinations(terms, 2) if _separation(cells, *pair) == 0]


def observe(cells: Cells, model: Sequence[str] | None = None) -> ObservedModel:
    """Relate a model's random terms, or else the largest estimable model, to the theory.

    Every model has a residual. A term with one rating per cell is taken as a name for it.
    """
    design = cells.design
    names = [*design.terms, RESIDUAL]
    overlaps = _Overlaps(names, cells.overlaps(names))
    if nested(cells.means, cells.codes(RESIDUAL)):
        raise ReliabilityError("Each level of the fixed facets has one rating. More are needed.")
    terms = _largest(cells, overlaps) if model is None else _stated(cells, overlaps, model)
    fitted = (*terms, RESIDUAL)
    absorbed = tuple(
        _absorb(cells, overlaps, fitted, term) for term in design.terms if term not in terms
    )
    sums = {term: {term: 1.0} for term in fitted}
    if cells.count(*design.names) == cells.rows:
        sums[RESIDUAL] = {}  # without replicates it has no variance of its own
    for absorption in absorbed:
        for component, weight in absorption.into.items():
            sums[component][absorption.term] = weight
    return ObservedModel(cells, fitted, absorbed, sums)


@dataclass(frozen=True)
class _Overlaps:
    names: list[str]
    matrix: Floats

    def combination(self, term: str, others: Sequence[str]) -> dict[str, float] | None:
        """The weights with which other terms give the same covariances as this one, if any do."""
        own, rest = self.names.index(term), [self.names.index(name) for name in others]
        weights = np.linalg.solve(self.matrix[np.ix_(rest, rest)], self.matrix[rest, own])
        if weights @ self.matrix[rest, own] < (1 - _ROUNDING) * self.matrix[own, own]:
            return None
        return {n: w for n, w in zip(others, weights.round(6).tolist(), strict=True) if w}


def _separation(cells: Cells, first: str, second: str) -> int:
    """The cells that crossing two terms adds to each."""
    return 2 * cells.count(first, second) - cells.count(first) - cells.count(second)


def _twin(cells: Cells, term: str, others: Sequence[str]) -> str | None:
    """The one of `others` that is exactly or nearly confounded with a term."""
    nearest = min(others, key=lambda other: _separation(cells, term, other))
    limit = min(_FEW_CELLS, _SMALL_SHARE * cells.count(term, nearest))
    return nearest if _separation(cells, term, nearest) < limit else None


def _largest(cells: Cells, overlaps: _Overlaps) -> list[str]:
    kept = [RESIDUAL]
    for term in cells.design.terms:
        if (
            not nested(cells.means, cells.codes(term))
            and _twin(cells, term, kept) is None
            and overlaps.combination(term, kept) is None
        ):
            kept.append(term)
    return kept[1:]


def _stated(cells: Cells, overlaps: _Overlaps, model: Sequence[str]) -> list[str]:
    for first, second in confounded_pairs(cells, model):
        raise ReliabilityError(
            f"The terms {first} and {second} group the ratings in the same way, so only the sum of "
            "their variances can be estimated. Keep one of them in the model.",
            first,
            second,
        )
    stated = set(map(cells.design.term, model))
    kept = [RESIDUAL]
    for term in cells.design.terms:
        if term not in stated or cells.count(term) == cells.rows:
            continue
        if nested(cells.means, cells.codes(term)):
            constant = _SENTENCES["mean"].format(terms=term)
            raise ReliabilityError(f"{constant} Remove it from the model.", term)
        if (others := overlaps.combination(term, kept)) is not None:
            raise ReliabilityError(
                f"These data cannot tell {term} from a combination of {listed(list(others))}. "
                "Remove one of them from the model.",
                term,
                *others,
            )
        kept.append(term)
    return kept[1:]


def _absorb(cells: Cells, overlaps: _Overlaps, fitted: Sequence[str], term: str) -> Absorption:
    codes = cells.codes(term)
    if nested(cells.means, codes):
        return Absorption(term, "mean", {})
    if twin := _twin(cells, term, fitted):
        if not (apart := _separation(cells, term, twin)):
            return Absorption(term, "exactly", {twin: 1.0})
        detail = f"only {apart} of {cells.count(term, twin):,} cells"
        return Absorption(term, "nearly", {twin: 1.0}, detail)
    if (weights := overlaps.combination(term, fitted)) is not None:
        return Absorption(term, "jointly", weights)
    host = min((name for name in fitted if nested(cells.codes(name), codes)), key=cells.count)
    return Absorption(term, "omitted", {host: 1.0})
