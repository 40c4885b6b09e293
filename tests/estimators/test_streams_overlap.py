"""Expected PND, PEM and NAP."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from sclang.estimators.case_level import nap, pem, pnd
from sclang.estimators.streams import (
    ContinuousRecording,
    EventCounting,
    Exponential,
    Gamma,
    PartialInterval,
    Stream,
    WholeInterval,
    expected_overlap,
)
from sclang.estimators.streams.overlap import exact_overlap
from tests.shared import needs_shared, reference, settings_of


@needs_shared
@pytest.mark.parametrize(
    "row",
    [
        row
        for row in reference("behavior_stream")
        if row["quantity"] == "mean" and "autocorrelation=0;" in row["settings"]
    ],
    ids=lambda row: f"{row['measure']}-{row['settings']}",
)
def test_finely_divided_normal_outcomes_give_the_formulas_of_section_7_4_3(row):
    settings = settings_of(row)
    values = np.linspace(-9, 11, 40_001)
    # The phases take alternate values, so that nothing ties.
    before = stats.norm.pdf(values) * (np.arange(len(values)) % 2)
    after = stats.norm.pdf(values, float(settings["delta"])) * (before == 0)
    found = exact_overlap(before / before.sum(), after / after.sum(), int(settings["n_baseline"]))
    value = getattr(found, row["measure"].lower()).value[0]
    assert value == pytest.approx(float(row["value"]), abs=float(row["tolerance"]))


@pytest.mark.parametrize("sessions", [1, 2, 3, 4, 6])
def test_exact_overlap_is_the_mean_over_every_possible_data_set(sessions):
    before, after = np.array([0.3, 0, 0.4, 0.2, 0.1]), np.array([0.1, 0.15, 0.2, 0.25, 0.3])
    data = np.array(list(product(range(5), repeat=sessions + 1))).T
    chances = before[data[:-1]].prod(axis=0) * after[data[-1]]
    for index, found in zip((pnd, pem, nap), exact_overlap(before, after, sessions), strict=True):
        assert found.value[0] == pytest.approx(
            chances @ index(1.0 * data[:-1], 1.0 * data[-1:]).value
        )


@pytest.mark.parametrize("increase", [True, False])
@pytest.mark.parametrize(
    "procedure", [EventCounting(300), PartialInterval(15, 5, 15), WholeInterval(10, 0, 30)]
)
def test_simulation_agrees_with_the_exact_answer(procedure, increase):
    def overlap(shape):
        streams = (Stream(Gamma(15, shape), Exponential(mean)) for mean in (30, 45))
        rng = np.random.default_rng(1)
        return expected_overlap(rng, *streams, procedure, (6, 4), increase=increase)

    for exact, simulated in zip(overlap(1), overlap(1 + 1e-9), strict=True):
        assert exact.se is None
        assert 0 < simulated.se[0] < 0.005
        assert abs(simulated.value[0] - exact.value[0]) < 4 * simulated.se[0]


def test_without_an_effect_pnd_depends_on_the_baseline_alone():
    stream = Stream(Gamma(6, 2), Gamma(12, 3))
    rng = np.random.default_rng(2)
    found = expected_overlap(rng, stream, stream, ContinuousRecording(120), (5, 10), increase=True)
    for index, expected in zip(found, (1 / 6, 0.5, 0.5), strict=True):
        assert abs(index.value[0] - expected) < 4 * index.se[0]
    # The variance of PND in footnote 8 of chapter 7.
    assert found.pnd.se[0] ** 2 * 10_000 == pytest.approx(5 * 16 / (10 * 36 * 7), rel=0.06)
