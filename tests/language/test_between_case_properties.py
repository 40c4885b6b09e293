"""The effect size does not depend on how a study happens to be written down."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.between_case import fitted, headline, own, simulated
from tests.running import figure

STEP = "fixed level + treatment; random level by case"
ANALYSES = {
    "MB2": ("estimate g = bc_smd(MB2)", {}, {}),
    "MB4": ("estimate g = bc_smd(MB4)", {}, {}),
    "twice": ("estimate g = bc_smd(MB3, correction = twice)", {}, {}),
    "HPS": ("estimate g = bc_smd(MB1, method = moments)", {}, {}),
    "moments with slopes": ("estimate g = bc_smd(MB4, method = moments)", {"cases": 12}, {}),
    "by phase": (own(f"{STEP}; errors ma1(by_phase = true)"), {}, {}),
    "moderator": (
        own("fixed level + treatment + treatment:cluster; random level by case"),
        {"clusters": 3},
        {},
    ),
    "nested": (
        own(f"{STEP}; random level by cluster; random level by series; errors ar1"),
        {"clusters": 3, "series": 2},
        {"roles": "cluster = cluster; series = series"},
    ),
    "decay": ("estimate g = bc_smd(TR3)", {"phases": "ABAB"}, {"design": "reversal"}),
}

each_analysis = pytest.mark.parametrize("name", ANALYSES)
briefly = settings(max_examples=15)
seeds = st.integers(0, 10_000)


def study(name, seed):
    table = simulated(seed=seed, **ANALYSES[name][1])
    return table[np.arange(len(table)) % 11 != 7]


def analysed(name, table, start=4, end=7):
    body, _, declared = ANALYSES[name]
    return fitted(table, f"times {{ A = {start}; B = {end} }}; {body}", **declared)


def alike(result):
    return pytest.approx(headline(result), rel=2e-4, abs=1e-6)


@each_analysis
@briefly
@given(seeds)
def test_row_order(name, seed):
    table = study(name, seed)
    shuffled = table.sample(frac=1, random_state=seed)
    assert headline(analysed(name, shuffled)) == headline(analysed(name, table))


@each_analysis
@briefly
@given(seeds)
def test_relabelling(name, seed):
    table, rng = study(name, seed), np.random.default_rng(seed)
    renamed = table.copy()
    for role in ("cluster", "case", "series"):
        labels = table[role].unique()
        renamed[role] = table[role].map(dict(zip(labels, rng.permutation(labels), strict=True)))
    assert headline(analysed(name, renamed)) == alike(analysed(name, table))


@each_analysis
@briefly
@given(seeds, st.sampled_from([(1e6, 0), (1e-6, 0), (1, 1e6), (-1, 100), (1.8, 32)]))
def test_units_of_the_outcome(name, seed, units):
    table, (scale, shift) = study(name, seed), units
    g, se, df = headline(analysed(name, table.assign(outcome=scale * table.outcome + shift)))
    assert (np.sign(scale) * g, se, df) == alike(analysed(name, table))


@each_analysis
@briefly
@given(seeds, st.sampled_from([(1, 2000), (7, 0), (0.5, -30), (7, 45_000), (0.25, 2000)]))
def test_origin_and_unit_of_time(name, seed, units):
    table, (stretch, shift) = study(name, seed), units
    moved = table.assign(time=stretch * table.time + shift)
    after = analysed(name, moved, 4 * stretch + shift, 7 * stretch + shift)
    before = analysed(name, table)
    assert headline(after) == alike(before)
    if before.method.startswith("REML"):
        assert figure(after, "log_likelihood") == pytest.approx(figure(before, "log_likelihood"))
