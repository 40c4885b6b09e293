"""Group designs. `answer` and `truth` run an `Analysis`, and each other routine builds one."""

from sclang.routines.groups.arms import (
    adjusted,
    conditional,
    difference,
    moderation,
    standardized,
    summarized,
)
from sclang.routines.groups.balancing import balanced, pairs, robustness, rosenbaum
from sclang.routines.groups.cutoffs import global_jump, local_jump, sharp_only
from sclang.routines.groups.exposures import (
    as_treated,
    bounds,
    compliers,
    dose_response,
    encouragement,
    intention_to_treat,
    per_protocol,
    simultaneous,
)
from sclang.routines.groups.periods import balanced_changes, changes, crossover
from sclang.routines.groups.routes import cross_lagged, mediation, paths
from sclang.routines.groups.running import answer, truth
from sclang.routines.groups.slopes import (
    contextual,
    corrected_slope,
    fitted_line,
    groupwise,
    mixed,
    partial_correlation,
    slope,
)

__all__ = [
    "adjusted",
    "answer",
    "as_treated",
    "balanced",
    "balanced_changes",
    "bounds",
    "changes",
    "compliers",
    "conditional",
    "contextual",
    "corrected_slope",
    "cross_lagged",
    "crossover",
    "difference",
    "dose_response",
    "encouragement",
    "fitted_line",
    "global_jump",
    "groupwise",
    "intention_to_treat",
    "local_jump",
    "mediation",
    "mixed",
    "moderation",
    "pairs",
    "partial_correlation",
    "paths",
    "per_protocol",
    "robustness",
    "rosenbaum",
    "sharp_only",
    "simultaneous",
    "slope",
    "standardized",
    "summarized",
    "truth",
]
