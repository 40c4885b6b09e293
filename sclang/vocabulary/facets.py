"""A spec's facets, plans and claims, as the reliability estimators take them. Needs no NumPy."""

from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import Any

from sclang import ir
lazy from sclang.estimators.reliability.plans import Plan, Sparse
lazy from sclang.estimators.reliability.terms import Design, Facet


def listed(call: ir.Call, argument: str) -> tuple[Any, ...]:
    return items.items if (items := call.get(argument)) else ()


def declared_facets(design: ir.Call | None) -> tuple[ir.Facet, ...]:
    """The object and then the facets; none for a design of another kind."""
    if design is None or not isinstance(design.get("object"), ir.Facet):
        return ()
    return design.get("object"), *listed(design, "facets")


def design_of(design: ir.Call) -> Design:
    fixed = {facet.name for facet in listed(design, "fixed")}
    first, *rest = (Facet(f.name, f.within, f.name in fixed) for f in declared_facets(design))
    return Design(first, tuple(rest))


def planned_facets(design: Design) -> list[str]:
    return [name for name in design.names if name not in design.measured]


def raters_of(design: ir.Call) -> str | None:
    """The facet that is declared or called `rater`, or else the only one."""
    facets = planned_facets(design_of(design))
    if declared := design.get("rater"):
        return declared.name
    return "rater" if "rater" in facets else facets[0] if len(facets) == 1 else None


def sparse_counts(design: Design) -> dict[str, tuple[str, str]]:
    """Arguments such as `day_per_rater`, for each pair of crossed facets."""
    return {
        f"{facet}_per_{per}": (facet, per)
        for facet, per in permutations(planned_facets(design), 2)
        if facet not in design.closure([per]) and per not in design.closure([facet])
    }


def unknowns(call: ir.Call) -> list[str]:
    return [binding.name for binding in call.arguments if isinstance(binding.value, ir.Unknown)]


def plan_of(design: Design, call: ir.Call, unknown: int) -> Plan:
    """The plan of a call of `reliability`, before any training. `unknown` stands for a `?`."""
    counts = {
        binding.name: int(binding.value) if isinstance(binding.value, float) else unknown
        for binding in call.arguments
        if isinstance(binding.value, float | ir.Unknown)
    }
    sparse = (Sparse(*pair, counts[n]) for n, pair in sparse_counts(design).items() if n in counts)
    within: dict[str, tuple[str, ...]] = {}
    for facet in listed(call, "nested"):
        within[facet.name] = within.get(facet.name, ()) + facet.within
    return Plan(
        {name: counts[name] for name in planned_facets(design) if name in counts},
        within,
        next(sparse, None),
        replicates=counts["replicates"],
    )


def on_variances(claims: Iterable[ir.Claim]) -> list[ir.Claim]:
    return [claim for claim in claims if claim.subject.name == "var"]


def weighted_terms(claim: ir.Claim) -> Iterator[tuple[str, Any]]:
    """The left side less the right. The term "" is a constant."""
    right: Any = claim.limit
    yield from claim.subject.get("terms").parts
    yield from ((term, -weight) for term, weight in right.parts)
