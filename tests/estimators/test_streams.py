"""Distributions, simulated sessions and their exact moments."""

import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from sclang.estimators.streams import (
    Constant,
    ContinuousRecording,
    EventCounting,
    Exponential,
    Gamma,
    Mixture,
    MomentarySampling,
    PartialInterval,
    Stream,
    StreamError,
    Weibull,
    WholeInterval,
    expected_outcome,
    latent_ar1,
    outcome_variance,
    simulate_outcomes,
)
from sclang.estimators.streams.moments import NO_CLOSED_VARIANCE
from sclang.estimators.streams.poisson import outcome_distribution
from tests.shared import needs_shared, reference, settings_of

MEASURES = (
    "event_counting",
    "continuous_recording",
    "momentary_time_sampling",
    "partial_interval",
    "whole_interval",
)
MIXED = Mixture((Gamma(4, 2), Weibull(40, 3), Constant(9)), (0.5, 0.3, 0.2))
POISSON = Stream(Exponential(20), Exponential(35))
INSTANT = Stream(Constant(0), Exponential(25))
STREAMS = [
    POISSON,
    INSTANT,
    Stream(Gamma(6, 2), Gamma(12, 3)),
    Stream(Gamma(30, 0.4), Weibull(25, 0.7)),
    Stream(Constant(18), MIXED),
    Stream(MIXED, Constant(17)),
    Stream(Constant(22), Constant(18)),
    Stream(Mixture((Constant(0), Exponential(40)), (0.5, 0.5)), Gamma(30, 7.5)),
]


def procedures(active=15, rest=5, intervals=6):
    length = (active + rest) * intervals
    return [
        EventCounting(length),
        ContinuousRecording(length),
        MomentarySampling(length, intervals),
        PartialInterval(active, rest, intervals),
        WholeInterval(active, rest, intervals),
    ]


def assert_mean(draws, expected):
    assert abs(draws.mean() - expected) <= 4 * draws.std() / np.sqrt(draws.size) + 1e-12


def read_distribution(text):
    if text == "0":
        return Constant(0)
    if found := re.fullmatch(r"exponential\(mean (\d+)\)", text):
        return Exponential(float(found[1]))
    terms = re.findall(r"(?:([\d.]+)\*)?gamma\(shape (\d+), scale (\d+)\)", text)
    parts = tuple(Gamma(int(shape) * int(scale), int(shape)) for _, shape, scale in terms)
    return Mixture(parts, tuple(float(term[0]) for term in terms)) if parts[1:] else parts[0]


@needs_shared
@pytest.mark.parametrize(
    "row",
    [row for row in reference("behavior_stream") if row["measure"] in MEASURES],
    ids=lambda row: f"{row['case']}-{row['measure']}-{row['quantity']}",
)
def test_reference_moments(row):
    settings = settings_of(row)
    stream = Stream(read_distribution(settings["duration"]), read_distribution(settings["interim"]))
    intervals, active = int(settings["intervals"]), float(settings["active_length"])
    rest = float(settings["session_length"]) / intervals - active
    longer = 10**9 if row["quantity"] == "variance_large_K" else 1
    procedure = procedures(active, rest, intervals * longer)[MEASURES.index(row["measure"])]
    if row["quantity"] == "mean":
        value = expected_outcome(stream, procedure)
    else:
        value = outcome_variance(stream, procedure).value[0] * longer
    assert value == pytest.approx(float(row["value"]), abs=float(row["tolerance"]))


@pytest.mark.parametrize(
    ("distribution", "oracle"),
    [
        (Exponential(7), stats.expon(scale=7)),
        (Gamma(12, 3), stats.gamma(3, scale=4)),
        (Gamma(5, 0.5), stats.gamma(0.5, scale=10)),
        (Weibull(6, 0.5), stats.weibull_min(0.5, scale=3)),
        (Weibull(5 * np.sqrt(np.pi), 2), stats.weibull_min(2, scale=10)),
    ],
)
def test_distributions_match_scipy(distribution, oracle):
    times = np.array([0, 0.1, 4, 30])
    assert distribution.survivor(times) == pytest.approx(oracle.sf(times))
    areas = np.array([integrate.quad(oracle.sf, 0, time)[0] for time in times])
    assert distribution.survivor_integral(times) == pytest.approx(areas)
    assert distribution.excess(times) == pytest.approx(oracle.mean() - areas, abs=1e-7)
    draws = distribution.draw(np.random.default_rng(1), (20_000,))
    assert stats.kstest(draws, oracle.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    "distribution", [Exponential(7), Gamma(5, 0.5), Weibull(6, 2.5), Constant(4), MIXED]
)
def test_residual_times_follow_the_equilibrium_distribution(distribution):
    draws = distribution.draw_residual(np.random.default_rng(2), (20_000,))
    shares = distribution.survivor_integral(draws) / distribution.mean
    assert stats.kstest(shares, "uniform").pvalue > 0.001


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("procedure", [*procedures(), *procedures(10, 0, 1)])
def test_simulated_sessions_have_the_exact_moments(stream, procedure):
    factors = np.array([[1.0], [2.5]]), np.array([[1.0], [0.6]])
    draws = simulate_outcomes(np.random.default_rng(3), stream, procedure, (2, 20_000), *factors)
    means = expected_outcome(stream, procedure, *factors)
    for row in range(2):
        variances = outcome_variance(stream.scaled(*np.hstack(factors)[row]), procedure)
        assert_mean(draws[row], means[row, 0])
        if stream in (POISSON, INSTANT):
            assert_mean((draws[row] - means[row]) ** 2, variances.value[0])
        else:
            assert np.isnan(variances.value[0])
            assert variances.failures[NO_CLOSED_VARIANCE].all()


@pytest.mark.parametrize("stream", [POISSON, INSTANT, POISSON.scaled(1e7, 1e7)])
@pytest.mark.parametrize("procedure", [procedures()[index] for index in (0, 2, 3, 4)])
def test_exact_distributions_agree_with_the_moments_and_with_simulation(stream, procedure):
    shares = outcome_distribution(stream, procedure)
    values = np.arange(len(shares)) / getattr(procedure, "intervals", 1)
    mean = shares @ values
    assert shares.sum() == pytest.approx(1)
    assert mean == pytest.approx(expected_outcome(stream, procedure), abs=1e-10)
    variance = outcome_variance(stream, procedure).value[0]
    assert shares @ (values - mean) ** 2 == pytest.approx(variance, abs=1e-9)
    draws = simulate_outcomes(np.random.default_rng(4), stream, procedure, (40_000,))
    assert (draws[:, None] == values).mean(axis=0) == pytest.approx(shares, abs=0.01)


@given(st.sampled_from(STREAMS[:6]), st.integers(0, 4), st.sampled_from([1 / 64, 0.5, 1024]))
def test_the_unit_of_time_does_not_matter(stream, index, unit):
    old = stream, procedures()[index]
    new = stream.scaled(unit, unit), procedures(15 * unit, 5 * unit)[index]
    assert expected_outcome(*new) == pytest.approx(expected_outcome(*old))
    draws = [simulate_outcomes(np.random.default_rng(5), *each, (3, 9)) for each in (old, new)]
    assert draws[0] == pytest.approx(draws[1])


@given(st.sampled_from(STREAMS), st.integers(0, 1000))
def test_one_seed_gives_one_stream_to_every_procedure(stream, seed):
    _, continuous, momentary, partial, whole = (
        simulate_outcomes(np.random.default_rng(seed), stream, procedure, (50,))
        for procedure in procedures(20, 0)
    )
    for between in continuous, momentary:
        assert ((whole <= between + 1e-12) & (between <= partial + 1e-12)).all()


def test_memory_does_not_grow_with_the_events():
    tracemalloc.start()
    stream = Stream(Exponential(0.01), Exponential(0.01))
    counts = simulate_outcomes(np.random.default_rng(6), stream, EventCounting(1200), (50,))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3e6
    assert_mean(counts, 60_000)


def test_no_sessions_give_no_outcomes():
    draws = simulate_outcomes(np.random.default_rng(0), POISSON, EventCounting(60), (0, 4))
    assert draws.shape == (0, 4)


def run(**factors):
    return simulate_outcomes(np.random.default_rng(0), POISSON, EventCounting(60), (2,), **factors)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: Exponential(0), "above zero"),
        (lambda: Gamma(np.nan, 2), "above zero"),
        (lambda: Weibull(3, 0), "shape"),
        (lambda: Constant(-1), "zero or more"),
        (lambda: Mixture((Constant(1), Constant(2)), (0.5, 0.6)), "add up to 1.1"),
        (lambda: Mixture((Constant(1), Constant(2)), (1.5, -0.5)), "weight"),
        (lambda: Stream(Exponential(1), Constant(0)), "mean interim"),
        (lambda: PartialInterval(15, -1, 60), "rest"),
        (lambda: MomentarySampling(600, 2.5), "whole number"),
        (lambda: run(duration_factor=1e-7, interim_factor=np.array([1, 1e-7])), "events"),
        (lambda: run(interim_factor=np.inf), "gentler trend"),
        (lambda: latent_ar1(np.random.default_rng(0), np.arange(3), 1, 1.2, 1), "between -1"),
        (lambda: latent_ar1(np.random.default_rng(0), np.array([0, 0.5]), 1, -0.2, 1), "negative"),
    ],
)
def test_refusals(attempt, words):
    with pytest.raises(StreamError, match=words):
        attempt()


@pytest.mark.parametrize(("times", "phi"), [([4, 1, 1.5, 9], 0.7), ([1, 2, 4, 7], -0.6)])
def test_latent_variation_decays_over_real_gaps(times, phi):
    times = np.array(times)
    draws = latent_ar1(np.random.default_rng(7), times, 0.5, phi, 200_000)
    assert np.cov(draws) == pytest.approx(0.5 * phi ** np.abs(times[:, None] - times), abs=0.006)
