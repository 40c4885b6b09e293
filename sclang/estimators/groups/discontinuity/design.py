"""The rows of a discontinuity study on either side of the cutoff, and the cutoff rule."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sclang.estimators.arrays import Floats, Integers, Mask
from sclang.estimators.groups.inputs import finite
from sclang.estimators.groups.least_squares import Columns
from sclang.estimators.groups.result import GroupError
from sclang.estimators.groups.sandwich import numbered


@dataclass(frozen=True)
class Cutoff:
    """The rule that assigns treatment. A row exactly at `value` counts as above."""

    running: str
    value: float
    treated: Literal["above", "below"] = "above"


@dataclass(frozen=True)
class Design:
    """Rows in order of `offset`, the running variable minus the cutoff.

    The first `below` rows are below the cutoff. `received` is None in a sharp design.
    `crossovers` counts the rows that break the rule, if the treatment received is known.
    """

    cutoff: Cutoff
    offset: Floats
    below: int
    outcome: Floats
    received: Floats | None
    received_name: str | None
    crossovers: int | None
    cluster: Integers | None

    @property
    def sign(self) -> int:
        """Turns above minus below into treated minus control."""
        return 1 if self.cutoff.treated == "above" else -1

    @property
    def kind(self) -> str:
        return "sharp" if self.received is None else "fuzzy"


def arranged(
    columns: Columns,
    outcome: str,
    cutoff: Cutoff,
    received: str | None,
    cluster: NDArray[Any] | None,
) -> Design:
    offset = finite(columns, cutoff.running) - cutoff.value
    order = np.argsort(offset)
    offset, values = offset[order], finite(columns, outcome)[order]
    above = offset >= 0
    taken, crossovers = None, None
    if received is not None:
        taken = finite(columns, received)[order]
        # Full compliance with a rule of "at or below" is a sharp design too.
        if np.array_equal(taken, _assigned(offset > 0, cutoff)):
            above = offset > 0
        crossovers = int(np.count_nonzero(taken != _assigned(above, cutoff)))
    below = len(above) - int(np.count_nonzero(above))
    if below in (0, len(above)):
        raise GroupError(
            f"No row has `{cutoff.running}` {'below' if below == 0 else 'above'} the cutoff of "
            f"{cutoff.value:g}, so one arm is empty. Check the cutoff and its units."
        )
    if values.min() == values.max():
        raise GroupError(
            f"`{outcome}` has the same value in every row, so no effect on it can be estimated. "
            "Check that it is the right column."
        )
    return Design(
        cutoff,
        offset,
        below,
        values - values.mean(),
        taken if crossovers else None,
        received,
        crossovers,
        None if cluster is None else numbered(cluster)[order],
    )


def _assigned(above: Mask, cutoff: Cutoff) -> Mask:
    return above if cutoff.treated == "above" else ~above


def distinct(ordered: Floats) -> Floats:
    """The different values of a sorted array."""
    return ordered[np.r_[True, ordered[1:] != ordered[:-1]]] if len(ordered) else ordered
