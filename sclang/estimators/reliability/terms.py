"""The theoretical model: the variance components that an object and its facets imply.

A term is named by its facets in declared order, joined by colons, leaving out those that nesting
implies: with segments within class:day, `segment:rater:day` is `rater:segment`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

# Variation between ratings that agree on every term of a model.
RESIDUAL = "residual"


class ReliabilityError(ValueError):
    """Input from which no reliability follows. `names` are the terms, facets or claims at fault."""

    def __init__(self, message: str, *names: str) -> None:
        super().__init__(message)
        self.names = names


@dataclass(frozen=True)
class Facet:
    name: str
    within: tuple[str, ...] = ()
    fixed: bool = False


@dataclass(frozen=True)
class Design:
    """What is measured, and the conditions under which it is."""

    object: Facet
    facets: tuple[Facet, ...]

    def __post_init__(self) -> None:
        for name in self.names:
            if self.names.count(name) > 1:
                raise ReliabilityError(f"{name} is declared twice. Declare it once.", name)
            if name == RESIDUAL or ":" in name:
                raise ReliabilityError(f"A facet cannot be called {name}. Rename it.", name)
        if self.object.fixed:
            raise ReliabilityError("Only a facet can be fixed, not the object.", self.object.name)
        for facet in (self.object, *self.facets):
            if facet.name in self.closure(facet.within):
                raise ReliabilityError(
                    f"{facet.name} is nested within itself. Remove one `within`.", facet.name
                )

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(facet.name for facet in (self.object, *self.facets))

    @cached_property
    def measured(self) -> frozenset[str]:
        """The object and whatever it is nested in: differences in these are true differences."""
        return self.closure([self.object.name])

    @cached_property
    def fixed(self) -> frozenset[str]:
        return frozenset(facet.name for facet in self.facets if facet.fixed)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """Every random term, from main effects to the highest interaction."""
        sets = dict.fromkeys(
            frozenset(chosen)
            for size in range(1, len(self.names) + 1)
            for chosen in combinations(self.names, size)
            if self.closure(chosen) == set(chosen)
        )
        return tuple(self._name(facets) for facets in sets if not facets <= self.fixed)

    def closure(self, names: Iterable[str]) -> frozenset[str]:
        """These facets and all that they are nested in."""
        within = {facet.name: facet.within for facet in (self.object, *self.facets)}
        found: set[str] = set()
        waiting = list(names)
        while waiting:
            name = waiting.pop()
            if name not in within:
                raise ReliabilityError(
                    f"{name} is not in the design, which has {listed(self.names)}.", name
                )
            if name not in found:
                found.add(name)
                waiting.extend(within[name])
        return frozenset(found)

    def facets_of(self, term: str) -> frozenset[str]:
        """The facets that pick out one effect of a term."""
        if term == RESIDUAL:
            return frozenset(self.names)
        return self.closure(name.strip() for name in term.split(":"))

    def term(self, written: str) -> str:
        """The one name of a random term, however it was written."""
        if written == RESIDUAL:
            return RESIDUAL
        facets = self.facets_of(written)
        if facets <= self.fixed:
            raise ReliabilityError(f"{written} is fixed, so it has no variance. Omit it.", written)
        return self._name(facets)

    def _name(self, facets: frozenset[str]) -> str:
        implied = {*(self.closure([name]) - {name}) for name in facets}
        return ":".join(name for name in self.names if name in facets - implied)


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
