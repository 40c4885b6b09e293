"""Checks that rest on a study's design: randomisation tests, design standards and criteria."""

from sclang.estimators.design_checks.criterion import criterion_correlation, share_meeting_criterion
from sclang.estimators.design_checks.findings import (
    NOT_OFFICIAL,
    Finding,
    Rating,
    Rule,
    Screening,
    Series,
    Verdict,
)
from sclang.estimators.design_checks.randomization import (
    EXACT_LIMIT,
    RandomizationTest,
    randomization_test,
)
from sclang.estimators.design_checks.schemes import (
    Alternation,
    Blocks,
    ImpossibleAssignmentError,
    PermutedStarts,
    PhaseChanges,
    Scheme,
    StartPoints,
)
from sclang.estimators.design_checks.standards import screen_design

__all__ = [
    "EXACT_LIMIT",
    "NOT_OFFICIAL",
    "Alternation",
    "Blocks",
    "Finding",
    "ImpossibleAssignmentError",
    "PermutedStarts",
    "PhaseChanges",
    "RandomizationTest",
    "Rating",
    "Rule",
    "Scheme",
    "Screening",
    "Series",
    "StartPoints",
    "Verdict",
    "criterion_correlation",
    "randomization_test",
    "screen_design",
    "share_meeting_criterion",
]
