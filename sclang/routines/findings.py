"""What a routine answers: headline figures for a whole batch, and the rest only when asked."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sclang.diagnostics import Diagnostic
from sclang.diagnostics.refusals import Refusal, in_sentences
from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.estimate import Estimate
from sclang.tables.table import Table
from sclang.tables.units import Unit

if TYPE_CHECKING:  # As the type of a field, a lazy import would be resolved at once.
    from sclang.routines.exhibits.predictions import Predictions
    from sclang.routines.exhibits.sketches import Sketch
    from sclang.tables.observations import Observations

type Notes = tuple[str, ...]

_SHOWN = attrgetter(
    "value", "se", "df", "ci_lower", "ci_upper", "p_value", "bound_lower", "bound_upper"
)
_UNDEFINED = repeat(None)


class Figure(NamedTuple):
    """One quantity of one unit, in the data as given. None is undefined."""

    quantity: str
    unit: Unit
    value: float | None = None
    se: float | None = None
    df: float | None = None
    ci_lower: float | None = None
    ci_upper: float | None = None
    p_value: float | None = None
    bound_lower: float | None = None
    bound_upper: float | None = None
    notes: Notes = ()


class Origin(NamedTuple):
    """The rows that some findings came from, and the unit that owns each."""

    table: Table
    owners: Integers
    treated: Mask | None = None


@dataclass(frozen=True)
class Findings:
    """The headline quantity of some units, by one method. Arrays are units by batch.

    `improvement` is the sign that improvement has in each unit's figure, or 0 if that is unknown.
    `follow_up` is each unit's time in treatment, where a trend makes the figure depend on it.
    `boundary` marks fits with a singular covariance. `quantity` overrides the estimand's own.
    A simulation never asks for `notes`, which has an entry for each unit, or for `support`.
    Only figures ask for `sketches`, or for a model's `predictions` of the data as recorded.
    """

    units: Sequence[Unit]
    estimate: Estimate
    method: str | None
    improvement: Floats
    notes: Callable[[], Iterable[Notes]] = lambda: repeat(())
    support: Callable[[], Iterable[Figure]] = tuple
    assumptions: tuple[str, ...] = ()
    follow_up: Floats | None = None
    boundary: Mask | None = None
    is_fragile: Callable[[], bool] = bool
    quantity: str | None = None
    origin: Callable[[], Origin] | None = None
    refusal: Refusal | None = None
    sketches: Callable[[], Iterable[Sketch]] = tuple
    predictions: Callable[[Observations], Predictions] | None = None


type Answer = list[Findings]


class Each(dict[Unit, Any]):
    """A value, or a `Refusal`, for each study or measure in a file.

    The runtime calls a routine that is given one once for each.
    """


def gather(value: Answer | Each) -> Answer:
    if not isinstance(value, Each):
        return value
    return [
        *([refused(unit, own)] if isinstance(own, Refusal) else own) for unit, own in value.items()
    ]


def refused(unit: Unit, refusal: Refusal) -> Findings:
    reasons = {in_sentences(found): np.ones((1, 1), bool) for found in refusal.diagnostics}
    estimate = Estimate(np.full((1, 1), np.nan), failures=reasons)
    return Findings([unit], estimate, None, np.zeros(1), refusal=refusal)


def set_aside(faults: Mapping[Unit, Sequence[Diagnostic]]) -> Answer:
    return [refused(unit, Refusal(*found)) for unit, found in faults.items()]


def figures(quantity: str, units: Sequence[Unit], estimate: Estimate) -> Iterator[Figure]:
    """The figures of a batch of one. Each has the failures and cautions that concern it."""
    columns = [_UNDEFINED if own is None else _defined(own) for own in _SHOWN(estimate)]
    notes: list[Notes] = [()] * len(units)
    for reasons in (estimate.failures, estimate.cautions):
        for sentence, members in reasons.items():
            for at in members.ravel().nonzero()[0].tolist():
                notes[at] += (sentence,)
    return map(Figure, repeat(quantity), units, *columns, notes)


def figure(quantity: str, unit: Unit, estimate: Estimate | NDArray[Any]) -> Figure:
    if not isinstance(estimate, Estimate):
        return Figure(quantity, unit, *_defined(estimate))  # type: ignore[arg-type]
    if estimate.failures or estimate.cautions:
        return next(figures(quantity, [unit], estimate))
    numbers = [None if own is None else own.item(0) for own in _SHOWN(estimate)]
    return Figure._make((quantity, unit, *[n if n == n else None for n in numbers], ()))


def _defined(numbers: Floats) -> list[float | None]:
    return [number if number == number else None for number in numbers.ravel().tolist()]
