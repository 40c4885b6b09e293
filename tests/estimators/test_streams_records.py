"""Interval-by-interval records: their likelihood, its maximum, and recovery of the truth."""

from itertools import product

import numpy as np
import pytest
from scipy import linalg, optimize, special

from sclang.estimators.streams import (
    AugmentedInterval,
    Exponential,
    Gamma,
    IntervalRecords,
    MomentarySampling,
    PartialInterval,
    Stream,
    StreamError,
    WholeInterval,
    fit_records,
    record_fit,
    simulate_outcomes,
    simulate_records,
)
from sclang.estimators.streams.poisson import RecordLikelihood

STREAM = Stream(Exponential(30), Exponential(90))


def procedures(intervals, active=15, rest=5):
    return [
        MomentarySampling((active + rest) * intervals, intervals),
        PartialInterval(active, rest, intervals),
        WholeInterval(active, rest, intervals),
        AugmentedInterval(active, rest, intervals),
    ]


def log_likelihood(records, procedure, duration, interim, session):
    likelihood = RecordLikelihood(records.courses(), procedure.active, procedure.rest)
    return likelihood.log(*np.broadcast_arrays(1.0 * duration, 1.0 * interim, session))


def brute_force(records, session, procedure, duration, interim):
    """Sum over every hidden path of a chain on (state, whether it has changed in the interval)."""
    rates = np.array([[-1 / interim, 1 / interim], [1 / duration, -1 / duration]])
    staying = np.diag(np.diag(rates))
    watched = linalg.expm(
        procedure.active * np.block([[staying, rates - staying], [0 * rates, rates]])
    )
    paused = linalg.expm(procedure.rest * rates)
    total = 0
    for path in product(product((0, 1), repeat=3), repeat=procedure.intervals):
        arriving = np.array([interim, duration]) / (duration + interim)
        chance = 1
        for interval, (start, changed, end) in enumerate(path):
            seen = {"momentary": start, "partial": start | changed, "whole": start > changed}
            for kind, scores in records.kinds().items():
                chance *= scores[interval, session] != 1 - seen[kind]
            chance *= arriving[start] * watched[start, 2 * changed + end]
            arriving = paused[end]
        total += chance
    return total


@pytest.mark.parametrize("procedure", [*procedures(3), *procedures(3, 20, 0)])
def test_likelihood_matches_brute_force(procedure):
    records = simulate_records(np.random.default_rng(1), STREAM.scaled(0.7, 0.3), procedure, 8)
    records.kinds()[procedure.scores[0]][1, :2] = np.nan
    found = np.exp(log_likelihood(records, procedure, 11, 26, np.arange(8)))
    assert found == pytest.approx([brute_force(records, s, procedure, 11, 26) for s in range(8)])


@pytest.mark.parametrize("procedure", procedures(3))
def test_simulated_records_occur_as_often_as_their_likelihood(procedure):
    records = simulate_records(np.random.default_rng(2), STREAM.scaled(0.7, 0.3), procedure, 50_000)
    scores = np.concatenate(list(records.kinds().values()))
    codes = 2 ** np.arange(len(scores)) @ scores
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    expected = 50_000 * np.exp(log_likelihood(records, procedure, 21, 27, first))
    assert expected.sum() == pytest.approx(50_000)
    assert (np.abs(counts - expected) < 4 * np.sqrt(expected)).all()


@pytest.mark.parametrize("procedure", procedures(60)[:3])
def test_records_average_to_the_reported_outcome(procedure):
    stream, factor = Stream(Gamma(16, 2), Gamma(22, 3)), np.linspace(0.2, 3, 40)
    records = simulate_records(np.random.default_rng(3), stream, procedure, 40, factor)
    outcomes = simulate_outcomes(np.random.default_rng(3), stream, procedure, (40,), factor)
    assert records.kinds()[procedure.scores[0]].mean(axis=0) == pytest.approx(outcomes)


@pytest.mark.parametrize("procedure", procedures(60))
def test_estimates_and_limits_match_a_dense_search(procedure):
    factors = np.array([1, 1, 0.3, 3, 0.6]), np.array([1, 0.3, 1, 0.4, 0.5])
    records = simulate_records(np.random.default_rng(4), STREAM, procedure, 5, *factors)
    fit = fit_records(records, procedure)
    shares = special.expit(np.linspace(-9, 9, 451))[:, None]
    rates = np.geomspace(2e-4, 0.5, 301)
    for session in range(5):

        def deviance(share, rate, session=session):
            return -2 * log_likelihood(
                records, procedure, share / rate, (1 - share) / rate, session
            )

        surface = deviance(shares, rates)
        share, rate = fit.prevalence.value[session], fit.incidence.value[session]
        peak = deviance(np.clip(share, 1e-7, 1 - 1e-7), np.nan_to_num(rate, nan=10))
        assert peak < surface.min() + 1e-4
        inside = np.nonzero(surface < peak + 1.959964**2)
        ends = [fit.prevalence.ci_lower[session], fit.prevalence.ci_upper[session]]
        assert ends == pytest.approx(shares[inside[0][[0, -1]], 0], abs=0.012)
        if not np.isnan(rate):
            ends = [fit.incidence.ci_lower[session], min(fit.incidence.ci_upper[session], 0.5)]
            assert ends == pytest.approx(rates[[inside[1].min(), inside[1].max()]], rel=0.04)


def test_momentary_fit_matches_a_markov_chain_fitted_to_its_transitions():
    procedure = MomentarySampling(8000, 400)
    records = simulate_records(np.random.default_rng(5), STREAM, procedure, 1)
    states = records.momentary[:, 0].astype(int)

    def deviance(point):
        share, rate = point
        kept = np.exp(-20 * rate / (share * (1 - share)))
        chances = np.r_[share, share + (states[:-1] - share) * kept]
        return -2 * np.log(np.where(states, chances, 1 - chances)).sum()

    best = optimize.minimize(deviance, [0.25, 0.008], method="Nelder-Mead", tol=1e-10).x
    fit = fit_records(records, procedure)
    assert [fit.prevalence.value[0], fit.incidence.value[0]] == pytest.approx(best, rel=2e-4)
    steps = np.diag(best * 1e-3)
    bends = [
        [
            sum(i * j * deviance(best + i * a + j * b) for i, j in product((1, -1), repeat=2))
            / (8 * a.sum() * b.sum())
            for a in steps
        ]
        for b in steps
    ]
    errors = np.sqrt(np.diag(np.linalg.inv(bends)))
    assert [fit.prevalence.se[0], fit.incidence.se[0]] == pytest.approx(errors, rel=1e-3)


@pytest.mark.parametrize("procedure", [procedures(240)[index] for index in (0, 1, 3)])
def test_recovery(procedure):
    fit = fit_records(simulate_records(np.random.default_rng(6), STREAM, procedure, 300), procedure)
    for found, truth in zip(fit, (STREAM.prevalence, STREAM.incidence), strict=True):
        assert not found.failures
        assert np.median(found.value) == pytest.approx(truth, rel=0.05)
        assert np.median(found.se) == pytest.approx(found.value.std(), rel=0.15)
        covered = (found.ci_lower < truth) & (truth < found.ci_upper)
        assert covered.mean() == pytest.approx(0.95, abs=0.04)


def columns(*sessions):
    scores = [[np.nan if mark == "." else int(mark) for mark in text] for text in sessions]
    return np.array(scores, dtype=float).T


def concerned(reasons):
    return {sentence: np.flatnonzero(members).tolist() for sentence, members in reasons.items()}


def test_momentary_boundaries():
    scores = columns("00000000", "111111.1", "01010010", "01......", "00021100")
    fit = fit_records(IntervalRecords(momentary=scores), MomentarySampling(160, 8))
    failures = {
        record_fit.NEVER_SEEN: [0],
        record_fit.ALWAYS_SEEN: [1],
        record_fit.TOO_FEW: [3],
        record_fit.NOT_SCORES: [4],
    }
    assert concerned(fit.prevalence.failures) == failures
    assert concerned(fit.incidence.failures) == {**failures, record_fit.TOO_FAST: [2]}
    assert np.isnan(fit.incidence.value).all()
    assert fit.prevalence.value[2] == pytest.approx(3 / 8, abs=1e-4)
    assert fit.prevalence.se[2] == pytest.approx(np.sqrt(3 / 8 * 5 / 8 / 8), abs=1e-4)


@pytest.mark.parametrize("rest", [0, 5])
def test_scattered_partial_scores_fit_events_that_take_no_time(rest):
    scores = columns("0100" * 10)
    fit = fit_records(IntervalRecords(partial=scores), PartialInterval(15, rest, 40))
    assert fit.prevalence.value[0] == fit.prevalence.ci_lower[0] == 0
    assert 0 < fit.prevalence.ci_upper[0] < 0.25
    assert fit.incidence.value[0] == pytest.approx(-np.log(0.75) / 15, rel=1e-3)
    assert np.isnan(fit.incidence.se[0])
    assert list(fit.prevalence.cautions) == [record_fit.AT_EDGE]
    mirrored = fit_records(IntervalRecords(whole=1 - scores), WholeInterval(15, rest, 40))
    assert mirrored.prevalence.ci_lower == pytest.approx(1 - fit.prevalence.ci_upper, abs=1e-4)


def test_augmented_boundaries():
    records = IntervalRecords(
        momentary=columns("0110", "0100", "0101"),
        partial=columns("1010", "0100", "1111"),
        whole=columns("0100", "0000", "0000"),
    )
    fit = fit_records(records, AugmentedInterval(20, 0, 4))
    assert concerned(fit.incidence.failures) == {
        record_fit.CONTRADICTORY: [0, 1],
        record_fit.TOO_FAST: [2],
    }
    assert fit.prevalence.value[2] == pytest.approx(0.5, abs=1e-3)
    with pytest.raises(StreamError, match="needs partial scores"):
        fit_records(records, PartialInterval(20, 0, 4))


def test_order_padding_and_units_do_not_matter():
    procedure = PartialInterval(15, 5, 60)
    scores = simulate_records(np.random.default_rng(7), STREAM, procedure, 6).partial
    padded = np.vstack([scores, np.full((5, 6), np.nan)])[:, ::-1]
    seconds = fit_records(IntervalRecords(partial=scores), procedure)
    minutes = fit_records(IntervalRecords(partial=padded), PartialInterval(1 / 4, 1 / 12, 65))
    for old, new, unit in zip(seconds, minutes, (1, 60), strict=True):
        for name in "value", "se", "ci_lower", "ci_upper":
            assert getattr(new, name)[::-1] == pytest.approx(getattr(old, name) * unit, rel=1e-3)


@pytest.mark.parametrize("marks", ["1" * 59 + "0", "1" * 30 + "0" + "1" * 29])
def test_one_empty_interval_does_not_rule_out_brief_frequent_events(marks):
    fit = fit_records(IntervalRecords(partial=columns(marks)), PartialInterval(2, 18, 60))
    assert fit.prevalence.ci_lower[0] == 0
    assert fit.incidence.ci_upper[0] > np.log(60) / 2
