"""Small unbalanced studies with gaps, for the tests of the likelihood estimators."""

import numpy as np

from sclang.estimators.between_case.terms import HierarchicalModel, Term
from sclang.estimators.panel import Panel

LEVEL, TREATMENT, TREND = Term(), Term(treatment=1), Term(trend=1)
TREATMENT_TREND, DECAYING = Term(treatment_trend=1), Term(decaying=1)
STEP, TRENDS = (LEVEL, TREATMENT), (LEVEL, TREATMENT, TREND, TREATMENT_TREND)
MB1 = HierarchicalModel(STEP, (("case", (LEVEL,)),), "ar1")
MB2 = HierarchicalModel(STEP, (("case", STEP),), "ar1")
MB4 = HierarchicalModel(TRENDS, (("case", (LEVEL, TREND)),), "ar1")


def regular_panel(cases, sessions, clusters=1):
    case, occasion = np.divmod(np.arange(cases * sessions), sessions)
    starts = np.linspace(0.25 * sessions, 0.75 * sessions, cases).round()
    everywhere = np.ones(len(case), dtype=bool)
    treated = occasion >= starts[case]
    return Panel(case * clusters // cases, case, case, occasion + 1.0, treated, everywhere)


def ragged_panel(generator, cases=6, most_series=2):
    """Three clusters of unequal size; series of unequal length, with sessions left out."""
    rows = []
    for case, cluster in enumerate(np.sort([0, 1, 2, *generator.integers(3, size=cases - 3)])):
        for _ in range(generator.integers(1, most_series + 1)):
            series = rows[-1][2] + 1 if rows else 0
            times = np.cumsum(generator.choice([1, 1, 1, 1, 2, 3], generator.integers(7, 13)))
            start = generator.integers(3, len(times) - 2)
            rows += [(cluster, case, series, time, time >= times[start]) for time in times]
    cluster, case, series, time, treated = np.array(rows).T
    observed = generator.random(len(rows)) > 0.08
    return Panel(cluster, case, series, time.astype(float), treated == 1, observed)


def draw(panel, generator, batch=1, autocorrelation=0.3):
    """Outcomes with a treatment effect of one, and some variation of every kind."""
    outcomes = generator.normal(size=(len(panel.time), batch))
    for row in np.flatnonzero(np.diff(panel.series) == 0) + 1:
        link = autocorrelation ** int(panel.time[row] - panel.time[row - 1])
        outcomes[row] = link * outcomes[row - 1] + np.sqrt(1 - link**2) * outcomes[row]
    outcomes += panel.treated[:, None]
    for units in panel.cluster, panel.case, panel.series:
        for column in 0.6 + 0 * panel.time, 0.4 * panel.treated, 0.05 * panel.time:
            outcomes += column[:, None] * generator.normal(size=(units.max() + 1, batch))[units]
    return outcomes[panel.observed]
