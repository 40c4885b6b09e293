"""Numbers are analysed without overflow, or else refused."""

import numpy as np
import pytest

from tests.running import refusal, run

SPEC = """study s {
  design randomized
  data { group = arm; pretest = x; outcome = y }
  groups { control = 0; treatment = 1 }
  estimate e = moderation()
}"""


def table(unit):
    x, noise = np.random.default_rng(2).normal(size=(2, 40))
    arm = np.arange(40) % 2
    return {"arm": arm, "x": x * unit, "y": (x * arm + noise) * unit}


@pytest.mark.filterwarnings("error")
def test_huge_units_change_nothing():
    huge, plain = (run(SPEC, s=table(unit))["s.e"] for unit in (1e29, 1))
    assert (huge.estimate, huge.se) == pytest.approx((plain.estimate, plain.se))


@pytest.mark.filterwarnings("error")
def test_numbers_that_would_overflow_are_refused():
    assert {found.code for found in refusal(SPEC, s=table(1e140))} == {"not-numbers"}
