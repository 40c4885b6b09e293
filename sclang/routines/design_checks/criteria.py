"""How closely each series of a changing-criterion design follows its criteria."""

from collections.abc import Iterator

import numpy as np

from sclang.estimators.design_checks import criterion_correlation, share_meeting_criterion
from sclang.estimators.estimate import assembled
from sclang.routines.case_level.pairs import compared, criteria
from sclang.routines.findings import Answer, Figure, figure
from sclang.tables.observations import Observations


def adherence(data: Observations) -> Answer:
    levels = np.where(data.observed, criteria(data), np.nan)
    series = [slice(*data.starts[at : at + 2]) for at in range(len(data.units))]
    increases = data.measurement.improvement > 0
    shares = [
        (np.array([at]), share_meeting_criterion(levels[rows], data.outcomes[rows], increases[at]))
        for at, rows in enumerate(series)
    ]

    def support() -> Iterator[Figure]:
        for unit, rows in zip(data.units, series, strict=True):
            correlation = criterion_correlation(levels[rows], data.outcomes[rows])
            yield figure("criterion_correlation", unit, correlation)

    return compared(data, "condition").answer(
        assembled(shares, len(series), data.outcomes.shape[1]),
        "share of sessions that equal or better their criterion",
        support=support,
        improvement=1,
    )
