"""A file that mixes procedures gives what its series would give without the mixture."""

import numpy as np
import pytest

from tests.running import refusal, run

TIMED = "continuous(scale = percent)"
MIXED = f'by how {{ "timed" = {TIMED}; "glance" = momentary(intervals = 60, scale = percent) }}'
COUNTED = f'by how {{ "count" = event_count(scale = count); "timed" = {TIMED} }}'


def sessions(*procedures):
    """Each case starts treatment three sessions after the one before."""
    case, time = np.divmod(np.arange(20 * len(procedures)), 20)
    treated = time >= 4 + 3 * case
    noise = np.random.default_rng(8).integers(-5, 6, len(case))
    y = 60 - treated * (20 + time - 3 * case) + noise
    how = np.array(procedures)[case]
    return {"case": case, "time": time + 1, "phase": treated * 1, "y": y, "how": how}


def spec(recording, results, data=""):
    return f"""study s {{
      design multiple_baseline
      data {{ case = case; time = time; phase = phase; outcome = y; {data} }}
      phases {{ baseline = 0; treatment = 1 }}
      recording {recording}
      {results}
    }}"""


def estimates(results, name="s.e"):
    return [row.estimate for row in results[name].rows if row.primary]


def test_default_times_are_those_of_the_whole_study():
    data = sessions("timed", "timed", "glance")
    asked = "estimate e = log_prevalence_ratio(model = piecewise); estimate all = pool(e)"
    mixed, plain = (run(spec(recording, asked), s=data) for recording in (MIXED, TIMED))
    assert [row.estimate for row in mixed["s.e"].select(quantity="follow_up")] == [16] * 3
    assert estimates(mixed) == pytest.approx(estimates(plain))
    assert mixed["s.all"].estimate == pytest.approx(plain["s.all"].estimate)


@pytest.mark.parametrize(
    "condition",
    [
        'how == "timed"',
        '"Timed" == how',
        'how != "count"',
        'how not in ["count"]',
        'time > 0 and how in ["timed"]',
        'not (how == "count" or time < 0)',
    ],
)
def test_a_procedure_that_where_excludes_needs_no_claim(condition):
    data, asked = sessions("count", "timed", "timed"), "estimate e = log_prevalence_ratio()"
    found = run(spec(COUNTED, asked, f"where {condition}"), s=data)
    assert estimates(found) == pytest.approx(estimates(run(spec(TIMED, asked), s=data))[1:])
    assert "event" not in found.to_markdown().split("## Data")[0].replace(COUNTED, "")


def test_a_procedure_that_where_may_keep_needs_its_claim():
    text = spec(COUNTED, "estimate e = log_prevalence_ratio()", 'where how == "timed" or time > 0')
    assert [found.code for found in refusal(text, s=sessions("count", "timed"))] == [
        "not-identified"
    ]


def test_a_direction_that_where_excludes_does_not_stop_pooling():
    asked = """improvement by how { "count" = increase; "timed" = decrease }
      estimate e = log_response_ratio(); estimate all = pool(e)"""
    found = run(spec(TIMED, asked, 'where how == "timed"'), s=sessions("count", "timed", "timed"))
    assert min(estimates(found)) < found["s.all"].estimate < max(estimates(found))
