"""What every source of single-case outcomes offers."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from sclang.estimators.arrays import Floats
from sclang.tables.observations import Observations

type Truth = tuple[Floats, Floats]


class Outcomes(NamedTuple):
    """`scores` are rows by batch, on the recorded scale.

    `truth` gives each row's true `score`, `prevalence`, `incidence`, `duration`, `interim` or
    `error_variance`, as it is and as it would be without treatment; None if that is not known.
    """

    scores: Floats
    truth: Callable[[str], Truth | None]


class Source(Protocol):
    @property
    def note(self) -> str: ...

    def draw(self, rng: np.random.Generator, batch: int) -> Outcomes: ...


def measured_by_score(layout: Observations, quantity: str) -> bool:
    """Whether every series' score is, but for its unit, that quantity (section 5.2)."""
    direct = {"incidence": {"event_count"}, "prevalence": {"continuous", "momentary"}}
    names = {call.name for call in layout.measurement.in_use()}
    return quantity == "score" or names <= direct.get(quantity, set())
