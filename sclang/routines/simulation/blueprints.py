"""What is known of a study that is to be simulated, and what a simulated study must offer."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from sclang import ir
from sclang.ir.spelling import spell
from sclang.routines.findings import Notes
from sclang.vocabulary import library


class Drawn(Protocol):
    """A batch of simulated data sets. `data` stands in for what `data.read` gives."""

    @property
    def data(self) -> Any: ...


class World(Protocol):
    """A study that can be drawn. It is sent to other processes, so it holds no open table.

    `batch` is the number of replicates that it likes to draw at once.
    """

    @property
    def batch(self) -> int: ...

    @property
    def notes(self) -> Notes: ...

    def draw(self, rng: np.random.Generator, batch: int) -> Drawn: ...

    def columns(self, rng: np.random.Generator) -> dict[str, list[Any]]:
        """One data set, as a file that the study could read."""


@dataclass(frozen=True, eq=False)
class Blueprint:
    """`data` fill in what the study does not state, and `formula` is the model to fit to them."""

    study: ir.Study
    data: Any
    formula: ir.Formula | None

    def world(self, columns: Collection[str] = ()) -> World:
        """`columns` are those of the data that the analysis reads, beyond the study's roles."""
        assert self.study.design is not None
        (simulator,) = library.word("design", self.study.design.name).words("simulator")
        return import_module(f"{__package__}.{simulator}").build(self, columns)

    def changed(self, cases: ir.Value, effect: ir.Value) -> Blueprint:
        study = self.study
        if cases is not None:
            study = study.scheduling(ir.Binding(name="cases", value=cases))
        if effect is not None:
            decays = any(factor.name == "decaying" for factor in self._factors)
            term = ir.Term(factors=(ir.Factor(name="decaying" if decays else "treatment"),))
            study = study.populating(
                ir.Parameter(name=spell(term), type="number", terms=(term,), value=effect)
            )
        return replace(self, study=study)

    @property
    def unknown(self) -> ir.Binding | ir.Parameter | None:
        schedule = self.study.schedule.arguments if self.study.schedule else ()
        entries: tuple[ir.Binding | ir.Parameter, ...] = (*schedule, *self.study.population)
        return next((entry for entry in entries if isinstance(entry.value, ir.Unknown)), None)

    def solved(self, value: float) -> Blueprint:
        if (unknown := self.unknown) is None:
            return self
        known = unknown.model_copy(update={"value": value})
        if isinstance(known, ir.Binding):
            return replace(self, study=self.study.scheduling(known))
        return replace(self, study=self.study.populating(known))

    @property
    def _factors(self) -> list[ir.Factor]:
        model = self.study.population if self.study.states_population else self.formula
        return [node for node in ir.walk(model) if isinstance(node, ir.Factor)]


def blueprint(study: ir.Study, data: Any, formula: ir.Formula | None) -> Blueprint:
    return Blueprint(study, data, formula)
