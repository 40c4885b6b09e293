"""What a host needs to add an estimand of its own. Every array here is read-only."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # As the type of a field, a lazy import would be resolved at once.
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Estimand:
    """`function(data, **arguments)` returns an `Estimate`, or raises `Refused`.

    The `declaration` says whether `data` is one `Series`, a study's tuple of them, or `Groups`.
    `true_value(truth, **arguments)` gives a simulation the number that is being estimated, from
    a series' `Truth` or from the `Groups` that are resampled.
    """

    declaration: str
    function: Callable[..., Estimate]
    true_value: Callable[..., float] | None = None


@dataclass(frozen=True)
class Estimate:
    """Without an `interval`, `se` gives one and a test: by Student's t with `df`, or else normal.

    `notes` are sentences for the reader. `pool` needs `se`.
    """

    value: float
    se: float | None = None
    _: KW_ONLY
    df: float | None = None
    interval: tuple[float, float] | None = None
    p_value: float | None = None
    notes: tuple[str, ...] = ()


class Refused(Exception):
    """These data allow no estimate. Say why in a sentence, and what to do in another."""


@dataclass(frozen=True, eq=False)
class Series:
    """The sessions of one series that have an outcome, in order of time.

    `improvement` is 1 if higher is better, -1 if lower is, and 0 if the study does not say.
    """

    outcome: NDArray[np.float64]
    time: NDArray[np.float64]
    treated: NDArray[np.bool_]
    improvement: int
    case: str | None
    series: str | None
    cluster: str | None

    @property
    def baseline(self) -> NDArray[np.float64]:
        return self.outcome[~self.treated]

    @property
    def treatment(self) -> NDArray[np.float64]:
        return self.outcome[self.treated]


@dataclass(frozen=True, eq=False)
class Groups:
    """The complete rows of one study of two groups.

    The last three are None unless the study has them and the declaration `uses` them.
    `covariates` are rows by columns, with a 0-or-1 column for each label but the first.
    `cluster` numbers the clusters, or the units that repeat, from 0.
    """

    outcome: NDArray[np.float64]
    treated: NDArray[np.bool_]
    improvement: int
    pretest: NDArray[np.float64] | None
    covariates: NDArray[np.float64] | None
    cluster: NDArray[np.intp] | None

    @property
    def control(self) -> NDArray[np.float64]:
        return self.outcome[~self.treated]

    @property
    def treatment(self) -> NDArray[np.float64]:
        return self.outcome[self.treated]


@dataclass(frozen=True)
class Truth:
    """A simulated series' expected outcome and error variance, averaged over its treated sessions.

    The `untreated` figures are what those sessions would have had without treatment. A variance
    is NaN unless the population is normal.
    """

    treated_mean: float
    untreated_mean: float
    treated_variance: float
    untreated_variance: float
    improvement: int
