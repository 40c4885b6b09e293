"""Effect sizes within one series: treatment against baseline, on the outcome as given.

Ratios, standardised differences and bounds take a `PhaseSummary` of each phase. The other
indices take the outcomes themselves, as observations x batch in time order.
"""

from sclang.estimators.case_level.all_pairs import nap, tau
from sclang.estimators.case_level.bounds import (
    StreamLimits,
    incidence_bounds,
    interim_bounds,
    intersect,
    prevalence_bounds,
    prevalence_odds_bounds,
)
from sclang.estimators.case_level.differences import (
    mean_difference,
    percent_of_goal,
    within_case_smd,
)
from sclang.estimators.case_level.medians import log_median_ratio
from sclang.estimators.case_level.overlap import ird, pand, pem, pnd
from sclang.estimators.case_level.ratios import log_odds_ratio, log_response_ratio, percent_change
from sclang.estimators.case_level.summary import PhaseSummary, combine, summarise
from sclang.estimators.case_level.trend_corrected import baseline_slope, tau_bc, tau_u
from sclang.estimators.case_level.truncation import TRUNCATED, Truncation

__all__ = [
    "TRUNCATED",
    "PhaseSummary",
    "StreamLimits",
    "Truncation",
    "baseline_slope",
    "combine",
    "incidence_bounds",
    "interim_bounds",
    "intersect",
    "ird",
    "log_median_ratio",
    "log_odds_ratio",
    "log_response_ratio",
    "mean_difference",
    "nap",
    "pand",
    "pem",
    "percent_change",
    "percent_of_goal",
    "pnd",
    "prevalence_bounds",
    "prevalence_odds_bounds",
    "summarise",
    "tau",
    "tau_bc",
    "tau_u",
    "within_case_smd",
]
