"""The classroom study of Raudenbush et al. (2011), as pieces of specs."""

import pytest

from tests.shared import reference, settings_of

DESIGN = "design generalizability(object = class, facets = [rater, day, segment within class:day])"
STEADY = "var(rater:day) == 0, var(class:rater:day) == 0, var(rater:segment) == 0"


def variances(day=0.07, by_rater=0.12, daily=0.14, momentary=0.38):
    """Table 5, by default."""
    return f"""{DESIGN}
      variances {{
        class = 0.11; rater = 0.29; day = {day}; class:rater = {by_rater}
        class:day + rater:day + class:rater:day = {daily}; segment + rater:segment = {momentary}
      }}"""


def study(*statements):
    return "\n".join(["study s {", *statements, "}"])


def figures(dataset, *analyses):
    """Reference rows: the settings, the quantity and the value."""
    return [
        (
            settings_of(row),
            row["quantity"],
            pytest.approx(float(row["value"]), abs=float(row["tolerance"])),
        )
        for row in reference("reliability")
        if row["dataset"] == dataset and row["analysis"] in analyses
    ]


def bounds(row):
    return [row.bound_lower, row.bound_upper]
