"""What each recording procedure identifies, given which claims."""

from itertools import combinations, product
from math import exp, log

import numpy as np
import pytest

import sclang
from tests.language.cases import assert_same, estimate, simulated, study, table
from tests.running import notes, refusal, run

RECORDINGS = {
    "event_count": "event_count(scale = count)",
    "continuous": "continuous(scale = percent)",
    "momentary": "momentary(intervals = 60, scale = percent)",
    "partial_interval": "partial_interval(active = 10 s, intervals = 60, scale = percent)",
    "whole_interval": "whole_interval(active = 10 s, intervals = 60, scale = percent)",
}
PARTIAL = f"recording {RECORDINGS['partial_interval']}"
INCIDENCE, PREVALENCE, ODDS, INTERIM, DURATION = (
    f"log_{name}_ratio()"
    for name in ("incidence", "prevalence", "prevalence_odds", "interim", "duration")
)
ABSENCE = "log_prevalence_ratio(of = absence)"
U, V = "unchanged(mean_duration)", "unchanged(mean_interim)"
LONG, SHORT = ("mean_duration >= 5 s",), ("mean_duration <= 30 s", "P(interim < 10 s) <= 25%")
MEMORYLESS = (U, "exponential(interim)")


def mirrored(claims):
    return tuple(
        "duration".join(part.replace("duration", "interim") for part in claim.split("interim"))
        for claim in claims
    )


TIMED = {INCIDENCE: [(U,)], PREVALENCE: [()], ODDS: [()], INTERIM: [(U,)], DURATION: [(V,)]}
# The least sets of claims that give an answer. What is absent here is never identified.
TABLE = {
    "event_count": {
        INCIDENCE: [()],
        PREVALENCE: [(U,)],
        ODDS: [(U, "brief_events")],
        INTERIM: [(U, "brief_events")],
    },
    "continuous": TIMED | {ABSENCE: [()]},
    "momentary": TIMED | {ABSENCE: [()]},
    "partial_interval": {
        INCIDENCE: [SHORT],
        PREVALENCE: [LONG],
        ODDS: [LONG, MEMORYLESS],
        INTERIM: [MEMORYLESS],
    },
    "whole_interval": {
        INCIDENCE: [mirrored(SHORT)],
        ABSENCE: [mirrored(LONG)],
        ODDS: [mirrored(LONG), mirrored(MEMORYLESS)],
        DURATION: [mirrored(MEMORYLESS)],
    },
}
ONE_SIDE = (*LONG, "mean_duration <= 40 s", SHORT[1], *MEMORYLESS)
EVERY_CLAIM = ("brief_events", *ONE_SIDE, *mirrored(ONE_SIDE))
CELLS = list(product(RECORDINGS, (INCIDENCE, PREVALENCE, ABSENCE, ODDS, INTERIM, DURATION)))
ROUTES = [(rec, call, claims) for rec, call in CELLS for claims in TABLE[rec].get(call, ())]
DATA = simulated(cases=1)


def asking(recording, call, claims):
    given = f" given {', '.join(claims)}" if claims else ""
    return study(f"recording {RECORDINGS[recording]}", f"estimate e = {call}{given}")


@pytest.mark.parametrize(("recording", "call", "claims"), ROUTES)
def test_each_route_gives_a_point_or_bounds_and_needs_all_its_claims(recording, call, claims):
    results = run(asking(recording, call, claims), s=DATA)
    row = results["s.e"].row()
    assert (row.estimate is None) == recording.endswith("interval") == (row.bound_lower is not None)
    assert row.ci_lower < row.ci_upper
    assert set(row.assumptions) == set(claims)
    assert ("only approximates" in notes(row)) == ("brief_events" in claims)
    assert results.diagnostics == ()
    for fewer in combinations(claims, len(claims) - 1) if claims else ():
        (found,) = refusal(asking(recording, call, fewer), s=DATA)
        (lacking,) = set(claims) - set(fewer)
        assert found.code == "not-identified"
        assert f"`{lacking.split(' <= ')[0].split(' >= ')[0]}" in found.help
        assert found.help.count("would give") == len(TABLE[recording][call])


@pytest.mark.parametrize(("recording", "call"), [c for c in CELLS if c[1] not in TABLE[c[0]]])
def test_no_claim_fills_the_empty_cells(recording, call):
    (found,) = refusal(asking(recording, call, EVERY_CLAIM), s=DATA)
    if (recording, call) == ("event_count", ABSENCE):
        assert found.code == "not-a-share"
        return
    assert found.code == "never-identified"
    offered = found.help.partition("it can be had from")[2]
    assert all((f"`{name}`" in offered) == (call in TABLE[name]) for name in RECORDINGS)


def expected_score(recording, duration, interim):
    """Table 5.3, for exponential periods."""
    cycle = duration + interim
    return {
        "event_count": 60_000 / cycle,
        "partial_interval": 100 * (1 - interim * exp(-10 / interim) / cycle),
        "whole_interval": 100 * duration * exp(-10 / duration) / cycle,
    }.get(recording, 100 * duration / cycle)


@pytest.mark.parametrize(("recording", "call", "claims"), ROUTES)
def test_each_route_recovers_the_effect_in_a_stream_that_obeys_it(recording, call, claims):
    streams = [(20, 50), (20 if U in claims else 12, 200)]
    if V in claims or recording == "whole_interval":
        streams = [(200, 20), (50, 20 if V in claims else 28)]
    if "brief_events" in claims:
        streams = [(0.001, 50), (0.001, 200)]
    quantity = {
        INCIDENCE: lambda d, i: 1 / (d + i),
        PREVALENCE: lambda d, i: d / (d + i),
        ABSENCE: lambda d, i: i / (d + i),
        ODDS: lambda d, i: d / i,
        INTERIM: lambda _, i: 1 / i,
        DURATION: lambda d, _: d,
    }[call]
    truth = log(quantity(*streams[1]) / quantity(*streams[0]))
    scores = np.repeat([expected_score(recording, *stream) for stream in streams], 20)
    row = run(asking(recording, call, claims), s=table(a=("A" * 20 + "B" * 20, scores)))["s.e"]
    if row.estimate is None:
        assert row.bound_lower < truth < row.bound_upper
    else:
        assert row.estimate == pytest.approx(truth, abs=1e-4)


@pytest.mark.parametrize(
    ("partial", "whole", "claims", "sign"),
    [
        (INCIDENCE, INCIDENCE, SHORT, 1),
        (PREVALENCE, ABSENCE, LONG + SHORT, 1),
        (ODDS, ODDS, LONG + SHORT + MEMORYLESS, -1),
        (INTERIM, DURATION, MEMORYLESS, -1),
    ],
)
def test_a_whole_interval_record_is_a_partial_one_of_absence(partial, whole, claims, sign):
    seen = run(asking("partial_interval", partial, claims), s=DATA)["s.e"]
    missed = run(asking("whole_interval", whole, mirrored(claims)), s=DATA.assign(y=100 - DATA.y))
    ends = [seen.ci_lower, seen.bound_lower, seen.bound_upper, seen.ci_upper]
    row = missed["s.e"].row()
    found = [row.ci_lower, row.bound_lower, row.bound_upper, row.ci_upper]
    assert found == pytest.approx(sorted(sign * end for end in ends))


def bounded(call, *claims):
    return estimate(f"{call} given {', '.join(claims)}", DATA, PARTIAL)


def test_units_convert_and_the_tightest_limit_counts():
    plain = bounded(INCIDENCE, *SHORT)
    longer = "P(interim < 1 min) <= 0.25", "P(interim < 2 s) <= 1%", "P(interim < 20 s) <= 40%"
    assert_same(bounded(INCIDENCE, "0.5 min >= mean_duration", *longer).rows, plain.rows)
    other = bounded(INCIDENCE, SHORT[0], "mean_duration < 1 h", "P(interim > 10 s) >= 75%")
    assert_same(other.rows, plain.rows)
    assert plain.bound_upper - plain.bound_lower == pytest.approx(2 * log(4 / 0.75))


def test_a_time_in_minutes_meets_the_same_time_in_seconds():
    described = "recording partial_interval(active = 123 s, scale = percent)"
    call = f"{INCIDENCE} given {SHORT[0]}, P(interim < 2.05 min) <= 25%"
    assert np.isfinite(estimate(call, DATA, described).bound_upper)


def test_a_claim_about_a_shorter_interim_is_no_use():
    (found,) = refusal(asking("partial_interval", INCIDENCE, (SHORT[0], "P(interim < 9 s) <= 1%")))
    assert "`P(interim < 10 s) <= ...%` would give bounds" in found.help


def test_each_series_takes_the_claim_that_covers_its_interval():
    data = simulated().assign(length=lambda t: t.case.map({"c0": 10, "c1": 15, "c2": 30}))
    rows = estimate(
        f"{INCIDENCE} given {', '.join(SHORT)}, P(interim < 20 s) <= 50%",
        data,
        "recording partial_interval(active = seconds(length), scale = percent)",
    ).select()
    widths = [row.bound_upper - row.bound_lower for row in rows]
    assert widths == pytest.approx([2 * log(4 / 0.75), 2 * log(3 / 0.5), np.inf])
    assert "this series' interval" in notes(rows[2])


def test_several_rules_give_the_tightest_bounds():
    rivals = [bounded(ODDS, *claims) for claims in (LONG, LONG + SHORT, MEMORYLESS)]
    together = bounded(ODDS, *LONG, *SHORT, *MEMORYLESS)
    assert together.bound_lower == max(rival.bound_lower for rival in rivals)
    assert together.bound_upper == min(rival.bound_upper for rival in rivals)
    assert rivals[0].bound_lower < rivals[1].bound_lower


def test_bounds_that_miss_each_other_by_chance_still_give_a_result():
    data = table(a=("AAAABBBB", [50, 52, 48, 50, 0, 0, 0, 20]))
    limits = "mean_duration == 20 s", "P(interim < 10 s) <= 5%"
    limited, memoryless, both = (
        estimate(f"{ODDS} given {', '.join(claims)}", data, PARTIAL)
        for claims in (limits, MEMORYLESS, limits + MEMORYLESS)
    )
    assert limited.bound_upper < memoryless.bound_lower
    assert (both.bound_lower, both.bound_upper) == (limited.bound_upper, memoryless.bound_lower)
    assert "within sampling error" in notes(both)


@pytest.mark.parametrize(
    "claims",
    [
        ("mean_duration >= 1 min", "mean_duration <= 59 s"),
        ("P(interim < 5 s) >= 50%", "P(interim < 10 s) <= 20%"),
        ("mean_interim <= 5 s", "P(interim < 10 s) <= 20%"),
        ("exponential(interim)", "mean_interim <= 44 s", "P(interim < 10 s) <= 20%"),
        ("exponential(interim)", "mean_interim >= 45 s", "P(interim < 10 s) >= 20%"),
    ],
)
def test_contradictions_are_errors(claims):
    (found,) = refusal(asking("partial_interval", PREVALENCE, claims))
    assert found.code == "contradiction"


def test_limits_that_an_exponential_can_meet_are_accepted():
    claims = "mean_interim <= 45 s", "P(interim < 10 s) <= 20%", *MEMORYLESS
    assert bounded(INTERIM, *claims).bound_upper < 0


def test_a_negative_duration_is_refused_and_one_of_zero_bounds_nothing():
    (found,) = refusal(asking("partial_interval", PREVALENCE, ["mean_duration >= -1 s"]))
    assert "mean_duration" in found.message
    row = bounded(PREVALENCE, "mean_duration >= 0 s")
    assert (row.bound_lower, row.bound_upper) == (-np.inf, np.inf)
    assert "too weak" in notes(row)


def test_only_claims_that_no_result_uses_are_reported():
    spec = study(
        f"{PARTIAL}; assume all {{ {'; '.join((*LONG, *MEMORYLESS, 'brief_events'))} }}",
        f"estimate a = {PREVALENCE} given all; estimate b = {INTERIM} given all",
    )
    (found,) = sclang.compile(spec).diagnostics
    assert (found.severity, found.code) == ("warning", "idle-claim")
    assert "brief_events" in found.message


def test_each_series_rests_on_the_claims_of_its_own_procedure():
    described = f"""recording by case {{
      "c0" = {RECORDINGS["event_count"]}; "c1" = {RECORDINGS["continuous"]}
      "c2" = {RECORDINGS["partial_interval"]}
    }}"""
    rows = estimate(f"{PREVALENCE} given {U}, {LONG[0]}", simulated(), described).select()
    assert [row.assumptions for row in rows] == [(U,), (), LONG]


@pytest.mark.parametrize("recording", RECORDINGS)
def test_a_response_ratio_of_interval_scores_comes_with_a_warning(recording):
    row = run(asking(recording, "log_response_ratio()", ()), s=DATA)["s.e"]
    assert row.estimate < 0
    assert ("neither the prevalence nor" in notes(row)) == recording.endswith("interval")
