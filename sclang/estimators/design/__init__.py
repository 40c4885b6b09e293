"""Checks that rest on a study's design: randomisation tests, design standards and criteria."""

from sclang.estimators.design.criterion import criterion_correlation, share_meeting_criterion
from sclang.estimators.design.findings import (
    NOT_OFFICIAL,
    Finding,
    Rating,
    Rule,
    Screening,
    Series,
    Verdict,
)
from sclang.estimators.design.randomisation import (
    EXACT_LIMIT,
    RandomisationTest,
    randomisation_test,
)
from sclang.estimators.design.schemes import (
    Alternation,
    Blocks,
    ImpossibleAssignmentError,
    PermutedStarts,
    PhaseChanges,
    Scheme,
    StartPoints,
)
from sclang.estimators.design.standards import screen_design

__all__ = [
    "EXACT_LIMIT",
    "NOT_OFFICIAL",
    "Alternation",
    "Blocks",
    "Finding",
    "ImpossibleAssignmentError",
    "PermutedStarts",
    "PhaseChanges",
    "RandomisationTest",
    "Rating",
    "Rule",
    "Scheme",
    "Screening",
    "Series",
    "StartPoints",
    "Verdict",
    "criterion_correlation",
    "randomisation_test",
    "screen_design",
    "share_meeting_criterion",
]
