"""A decision study's plan, and the weight that it gives each variance component."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf, prod
from typing import Any

from sclang.estimators.reliability.terms import RESIDUAL, Design, ReliabilityError, listed

LARGEST_COUNT = 1_000_000


@dataclass(frozen=True)
class Sparse:
    """Each level of `per` meets only `count` levels of `facet`: days per rater, for example."""

    facet: str
    per: str
    count: int


@dataclass(frozen=True)
class Plan:
    """How each object will be measured.

    `counts` has the levels of each facet, per level of whatever it is nested in. `within` nests
    facets that the design crosses. `training` multiplies the variance of every term of a facet.
    `replicates` counts ratings that agree on every facet.
    """

    counts: Mapping[str, Any]  # numbers, or arrays of them in a search
    within: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    sparse: Sparse | None = None
    training: Mapping[str, float] = field(default_factory=dict)
    replicates: int = 1

    def counting(self, name: str, count: int) -> Plan:
        """The plan with that count of a facet, or of `replicates`."""
        if name == "replicates":
            return replace(self, replicates=count)
        return replace(self, counts={**self.counts, name: count})

    def facets_of(self, design: Design, term: str) -> frozenset[str]:
        """The facets that pick out one effect of a term under this plan's nesting."""
        facets = design.facets_of(term)
        while more := {*self.within.get(name, ()) for name in facets} - facets:
            facets = design.closure(facets | more)
        return facets

    def cells(self, design: Design, term: str) -> Any:
        """The number of a term's effects in one object's mean."""
        facets = self.facets_of(design, term) - design.measured
        counts = dict(self.counts)
        if self.sparse and self.sparse.per in facets:
            counts[self.sparse.facet] = self.sparse.count
        cells = prod(counts[name] for name in design.names if name in facets)
        return cells * self.replicates if term == RESIDUAL else cells

    def weights(self, design: Design, term: str, relative: bool) -> tuple[Any, Any]:
        """A term's weight in the true variance of an object's mean, and in its error variance."""
        facets, own = self.facets_of(design, term), design.facets_of(term)
        weight = prod(self.training.get(name, 1.0) for name in own) / self.cells(design, term)
        tells_objects_apart = bool(facets & design.measured)
        if term != RESIDUAL and facets <= design.measured | design.fixed:
            return weight * tells_objects_apart, 0.0
        return 0.0, weight * (tells_objects_apart or not relative)


def check_plan(design: Design, plan: Plan) -> list[str]:
    """Refuse a plan that means nothing, and give cautions on one that is doubtful."""
    facets = [name for name in design.names if name not in design.measured]
    paired = (plan.sparse.facet, plan.sparse.per) if plan.sparse else ()
    for name in (*plan.counts, *plan.within, *plan.training, *paired):
        if name not in facets:
            raise ReliabilityError(f"A plan sets {listed(facets)}, but not {name}.", name)
    if missing := [name for name in facets if name not in plan.counts]:
        raise ReliabilityError(f"Say how many of {listed(missing)} the plan has.", *missing)
    for name, count in (*plan.counts.items(), ("replicates", plan.replicates)):
        if not 1 <= count <= LARGEST_COUNT:
            raise ReliabilityError(
                f"The count of {name} must be at least 1 and at most {LARGEST_COUNT:,}, "
                f"not {count:g}.",
                name,
            )
    for name, outer in plan.within.items():
        if any(name in plan.facets_of(design, other) for other in outer):
            raise ReliabilityError(f"The plan nests {name} within itself. Remove one.", name)
    for name, factor in plan.training.items():
        if not 0 <= factor < inf:
            raise ReliabilityError(
                f"Training must leave a share of at least 0 of the variance, not {factor:g}.", name
            )
    return _check_sparse(design, plan, plan.sparse) if plan.sparse else []


def _check_sparse(design: Design, plan: Plan, sparse: Sparse) -> list[str]:
    facet, per = sparse.facet, sparse.per
    if facet in plan.facets_of(design, per) or per in plan.facets_of(design, facet):
        raise ReliabilityError(
            f"{facet} per {per} needs two crossed facets. For nested ones give the counts alone.",
            facet,
        )
    if not 1 <= sparse.count <= plan.counts[facet]:
        raise ReliabilityError(
            f"{facet} per {per} must be from 1 to the count of {facet}, "
            f"{plan.counts[facet]:g}, not {sparse.count:g}.",
            facet,
        )
    meetings = sparse.count * plan.counts[per]
    if meetings < plan.counts[facet]:
        return [
            f"This plan cannot be carried out: {sparse.count:g} {facet} per {per} leaves some "
            f"{facet} with no {per}. The figure is that of the formula. Raise {facet} per {per}."
        ]
    if meetings % plan.counts[facet]:
        return [
            f"Not every {facet} can have the same count of {per}, as the formula assumes, "
            "so the reliability will be a little lower."
        ]
    return []
